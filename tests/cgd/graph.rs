//! The `graph` family's lists, names and envelope.

use expect_test::expect;
use serde_json::{Value, json};

use crate::harness::Sandbox;

const PENS: &str = "
//- pen.cc
struct Pen { void lift() {} };
void draw(int) {}
void draw(double);
void draw(double) {}
void stroke(Pen pen) { draw(1); pen.lift(); puts(\"\"); }
void paint(Pen pen) { stroke(pen); }
";

#[test]
fn lists_say_how_each_edge_was_bound() {
    let project = Sandbox::with(PENS);
    expect![[r#"
        # Callers of `Pen::lift` at `pen.cc:1`: 2
        - `stroke`, call at `pen.cc:5` (precise: receiver_type)
        - `paint`, call at `pen.cc:6`, via `stroke` (precise: same_file)

        Calls are bound from source alone, so calls through function pointers, virtual dispatch, template parameters and macros that paste names may be missing or guessed.
    "#]].assert_eq(&project.call("graph_callers", json!({"at": "lift", "hops": 2})));
    expect![[r#"
        # Callees of `stroke` at `pen.cc:5`: 2
        - `Pen::lift` at `pen.cc:1`, call at `pen.cc:5` (precise: receiver_type)
        - `draw` at `pen.cc:2`, call at `pen.cc:5` (precise: same_file, argument_count, argument_types)

        External or unresolved: `puts`

        Calls are bound from source alone, so calls through function pointers, virtual dispatch, template parameters and macros that paste names may be missing or guessed.
    "#]].assert_eq(&project.call("graph_callees", json!({"at": "stroke"})));
    expect![[r#"
        {"tool":"callers","rev":{"requested":"worktree","sha":null},"result":{"direction":"callers","method":{"file":"pen.cc","line":1,"line_end":1,"name":"lift","full_name":"pen.cc::Pen::lift","kind":"METHOD","key":"pen.cc::Pen::lift#METHOD","provenance":null},"rows":[{"node":{"file":"pen.cc","line":5,"line_end":5,"name":"stroke","full_name":"pen.cc::stroke","kind":"METHOD","key":"pen.cc::stroke#METHOD","provenance":{"class":"precise","resolver":"receiver"}},"site":{"file":"pen.cc","line":5,"line_end":5,"name":"lift","full_name":"pen.cc:5","kind":"CALL","key":"pen.cc:5#CALL","provenance":{"class":"precise","resolver":"receiver"}},"hop":1,"via":[],"provenance":{"class":"precise","resolver":"receiver"},"basis":["receiver_type"]}],"total":1,"unseen":[],"unseenTotal":0},"tokens":985,"truncated":false,"provenance_note":"Calls are bound from source alone, so calls through function pointers, virtual dispatch, template parameters and macros that paste names may be missing or guessed."}
    "#]].assert_eq(&project.call("graph_callers", json!({"at": "lift", "format": "json"})));
    assert!(project.call("graph_callers", json!({"at": "paint"})).contains("no callers found (syntactic)"));
}

#[test]
fn every_full_name_and_key_finds_its_own_symbol() {
    let project = Sandbox::with(PENS);
    let answer = project.call_json("graph_symbols", json!({"path": "pen.cc", "format": "json"}));
    let symbols = answer["result"]["symbols"].as_array().unwrap();
    assert_eq!(symbols.iter().map(|node| node["line"].clone()).collect::<Value>(), json!([1, 1, 2, 4, 5, 6]));
    for (node, name) in itertools::iproduct!(symbols, ["full_name", "key"]) {
        let callers = project.call_json("graph_callers", json!({"at": node[name], "format": "json"}));
        assert_eq!(&callers["result"]["method"], node);
    }
}

#[test]
fn a_long_list_is_cut_and_paged() {
    let project = Sandbox::new();
    let callers: String = (0..230).map(|index| format!("void f{index}() {{ g(); }}\n")).collect();
    project.write("a.c", format!("void g() {{}}\n{callers}void top() {{ f0(); }}"));
    let first = project.call("graph_callers", json!({"at": "g", "hops": 2, "max_tokens": 8000}));
    assert_eq!(first.matches("\n- ").count(), 200);
    assert!(first.contains("Truncated; dropped: hop, rows. Go on with offset 200"), "{first}");
    let rest = project.call("graph_callers", json!({"at": "g", "hops": 2, "offset": 200}));
    assert!(rest.matches("\n- ").count() == 31 && !rest.contains("Truncated"), "{rest}");
}

#[test]
fn only_the_merget_set_lists_its_names_and_sends_envelopes() {
    let project = Sandbox::with(PENS);
    let call = json!({"name": "merget_graph_callers", "arguments": {"at": "lift"}});
    let mut shim = project.shim(&["--tools", "merget"]);
    let listed = shim.ask("tools/list", json!({}));
    let mut names =
        listed["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
    assert!(names.len() >= 5 && names.all(|name| name.starts_with("merget_")), "{listed}");
    let structured = shim.ask("tools/call", call.clone());
    assert_eq!(structured["result"]["structuredContent"]["result"]["rows"][0]["node"]["name"], "stroke");
    let plain = project.shim(&[]).ask("tools/call", call);
    assert_eq!(plain["result"]["content"], structured["result"]["content"]);
    assert_eq!(plain["result"].get("structuredContent"), None);
}

#[test]
fn repo_is_a_path_or_the_name_of_a_remote() {
    let (project, other) = (Sandbox::with(PENS), Sandbox::with("//- ink.c\nvoid dip() {}\n"));
    other.write(".git/config", "[remote \"origin\"]\n\turl = git@example.com:Acme/ink.git\n");
    let ask = |repo: &str| json!({"path": "ink.c", "repo": repo});
    assert_eq!(project.call_error("graph_symbols", ask("acme/ink"))["code"], "repo_not_found");
    assert!(project.call("graph_symbols", ask(other.root.to_str().unwrap())).contains("ink.c::dip"));
    assert!(project.call("graph_symbols", ask("acme/ink")).contains("ink.c::dip"));
    let revision = json!({"path": "pen.cc", "rev": "no-such-branch"});
    assert_eq!(project.call_error("graph_symbols", revision)["code"], "rev_unresolved");
}
