//! An answer about uses says what it could not see, and gives a use one class.

use expect_test::expect;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::Sandbox;
use crate::harness::random::Random;

const SHOP: &str = r#"
//- shop.py
class Door:
    def latch(self): pass
class Lid:
    def latch(self): pass
class Tap:
    def latch(self): pass
def night(thing, lid: Lid, door: Door):
    # A latch in a comment.
    thing.latch()
    lid.latch()
    door.latch()
    getattr(thing, "latch")
    print("the latch is stuck", latch=1)
//- page.html
<!-- door.latch() -->
<p>Lift the latch to open the door {{ 1 }}</p>
<p>{{ door.latch() }}</p>
//- plan.yaml
latch: true
hook: shop.Door.latch
//- README.md
Call `door.latch()`.
//- poetry.lock
door.latch()
"#;

fn json_of(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&sandbox.stdout(&[arguments, &["--json"]].concat())).unwrap()
}

fn places(answer: &Value) -> Vec<String> {
    let row = |it: &Value| {
        format!("{}:{} {}", it["path"].as_str().unwrap(), it["line"], it["why"].as_str().unwrap())
    };
    answer["unseen"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn every_list_of_uses_has_the_same_places() {
    let sandbox = Sandbox::with(SHOP);
    expect![[r#"
        Callers of Door.latch (shop.py:2): 1 site
          shop.py:11  night
        Not ruled out: 4
          shop.py:9  unbound  thing.latch()
          page.html:3  unread  <p>{{ door.latch() }}</p>
          plan.yaml:2  unread  hook: shop.Door.latch
          shop.py:12  string  getattr(thing, "latch")
    "#]]
    .assert_eq(&sandbox.stdout(&["callers", "Door.latch"]));
    let expected = places(&json_of(&sandbox, &["callers", "Door.latch"]));
    assert_eq!(expected.len(), 4);
    let answers = [
        json_of(&sandbox, &["refs", "Door.latch"]),
        json_of(&sandbox, &["impact", "Door.latch"]),
        sandbox.call_json("get_call_xrefs_to", json!({"symbolId": "Door.latch"})),
        sandbox.call_json("get_symbol_neighborhood", json!({"symbolId": "Door.latch"})),
        sandbox.call_json("graph_callers", json!({"at": "Door.latch", "format": "json"}))["result"].take(),
    ];
    for answer in answers {
        assert_eq!((places(&answer), &answer["unseenTotal"]), (expected.clone(), &json!(4)));
        assert_ne!(answer["complete"], true);
    }
    let texts = [
        ("codegraph_callers", json!({"symbol": "Door.latch"})),
        ("codegraph_node", json!({"symbol": "Door.latch"})),
        ("codegraph_impact", json!({"symbol": "Door.latch"})),
        ("graph_callers", json!({"at": "Door.latch"})),
        ("find_references", json!({"symbol": "Door.latch"})),
        ("codebase_edit_context", json!({"query": "Door.latch"})),
    ];
    for (tool, arguments) in texts {
        assert!(sandbox.call(tool, arguments).contains("Not ruled out: 4\n  shop.py:9  unbound"), "{tool}");
    }
    assert_eq!(
        places(&json_of(&sandbox, &["callers", "Door.latch", "--path-prefix", "pla"])),
        ["plan.yaml:2 unread"]
    );
}

#[test]
fn places_follow_writes_and_revisions() {
    let sandbox = Sandbox::with("//- a.c\nvoid push(void) {}\n//- parse.y\ne: { push(); }\n");
    sandbox.commit();
    let at = |rev| places(&json_of(&sandbox, &["callers", "push", "--rev", rev]));
    assert_eq!(at("worktree"), ["parse.y:1 unread"]);
    sandbox.write("parse.y", "e: { pull(); }\n");
    assert_eq!(at("worktree"), [""; 0]);
    sandbox.write("new/lex.l", "\n. { push(); }\n");
    assert_eq!(
        (at("worktree"), at("HEAD")),
        (vec!["new/lex.l:2 unread".into()], vec!["parse.y:1 unread".into()])
    );
    sandbox.rename("new", "old");
    assert_eq!(at("worktree"), ["old/lex.l:2 unread"]);
    assert_eq!(sandbox.project_status()["unread"], json!({"l": 1, "y": 1}));
}

#[test]
fn a_check_and_a_review_say_where_an_old_name_lingers() {
    let sandbox = Sandbox::with(SHOP);
    sandbox.commit();
    let base = sandbox.sha("HEAD");
    sandbox.git("checkout -q -b topic");
    let shop = std::fs::read_to_string(sandbox.root.join("shop.py")).unwrap();
    sandbox.write("shop.py", shop.replacen("latch", "bolt", 1).replace("door.latch", "door.bolt"));
    let checked = json_of(&sandbox, &["check"]);
    sandbox.commit();
    for answer in [checked, json_of(&sandbox, &["review", "topic", "--onto", &base])] {
        let expected = ["page.html:3 unread", "plan.yaml:2 unread", "shop.py:12 string", "shop.py:9 unbound"];
        assert_eq!(places(&answer).into_iter().sorted().collect_vec(), expected);
        assert_eq!(answer["unseen"][0]["symbol"], "Door.latch");
    }
}

#[test]
fn an_operator_is_its_own_unseen_place() {
    let sandbox = Sandbox::with("//- a.cc\nstruct Pen {\n  ~Pen() {}\n};\n");
    assert_eq!(places(&json_of(&sandbox, &["callers", "a.cc:2"])), ["a.cc:2 implicit"]);
}

#[test]
fn all_text_is_searched_but_secrets() {
    let sandbox =
        Sandbox::with("//- keys.py\ndef rotate(): pass\n//- db/a.sql\ncall rotate();\ncall\n  rotate();\n");
    for secret in
        [".env.local", "ops/a.PEM", "id_rsa", "credentials.json", ".aws/config", "config/secrets.yml"]
    {
        sandbox.write(secret, "x = rotate() hush");
    }
    sandbox.write("deploy.json", "rotate() hush\n-----BEGIN PRIVATE KEY-----");
    sandbox.write("logo.png", "\0rotate() hush");
    sandbox.commit();
    for rev in ["worktree", "HEAD"] {
        let lines =
            "Lines with \"call rotate\": 2\n  db/a.sql:1  text  call rotate();\n  db/a.sql:2  text  call\n";
        assert_eq!(sandbox.stdout(&["text", "call rotate", "--rev", rev]), lines);
        assert_eq!(json_of(&sandbox, &["text", "hush", "--rev", rev])["total"], 0);
        assert_eq!(places(&json_of(&sandbox, &["callers", "rotate", "--rev", rev])).len(), 2);
    }
}

#[test]
fn guesses_come_last_and_many_are_summed_up() {
    let guesses = (0..30).map(|it| format!("def guess{it}(it): it.latch()\n")).join("");
    let sandbox = Sandbox::with(
        "//- door.py\nclass Door:\n    def latch(self): pass\n    def shut(self): self.latch()\n",
    );
    sandbox.write("any.py", guesses);
    expect![[r#"
        Callers of Door.latch (door.py:2): 6 sites
          door.py:3  Door.shut
          any.py:1   guess0  [guess: virtual_call name_only]
          any.py:2   guess1  [guess: virtual_call name_only]
          any.py:3   guess2  [guess: virtual_call name_only]
          any.py:4   guess3  [guess: virtual_call name_only]
          any.py:5   guess4  [guess: virtual_call name_only]
        25 more guesses (name_only) in 1 file; minClass syntactic, or --guesses, lists them
    "#]]
    .assert_eq(&sandbox.stdout(&["callers", "latch"]));
    expect![[r#"
        References to Door.latch (method, door.py:2): 1
        door.py:3  call  Door.shut  def shut(self): self.latch()
        Guesses left out: 30
    "#]]
    .assert_eq(&sandbox.call("find_references", json!({"symbol": "latch", "minClass": "precise"})));
    assert_eq!(json_of(&sandbox, &["callers", "latch"])["total"], 31);
    assert_eq!(sandbox.stdout(&["refs", "latch", "--guesses"]).lines().count(), 32);
    assert_eq!(json_of(&sandbox, &["impact", "latch", "--precise"])["guessesLeftOut"], 30);
}

#[test]
fn one_use_has_one_class_in_every_tool() {
    let (sandbox, mut random) = (Sandbox::new(), Random::seeded());
    let classes = "class Base:\n    def draw(self): pass\nclass Pen(Base):\n    def draw(self): pass\n";
    let receivers = ["it: Base", "it: Pen", "it", "it: 'Pen | Other'", "it=Pen()"];
    for _ in 0..4 {
        let other = random.pick(&["", "class Other:\n    def draw(self): pass\n"]);
        let users =
            (0..8).map(|it| format!("def use{it}({}): it.draw()\n", random.pick(&receivers))).join("");
        sandbox.write("a.py", format!("{classes}{users}{other}"));
        let classes_in = |rows: &Value, line: &str, class: &str| {
            let row =
                |it: &Value| (it.pointer(line).unwrap().as_u64(), it.pointer(class).unwrap().to_string());
            rows.as_array().unwrap().iter().map(row).sorted().collect_vec()
        };
        let expected = classes_in(&json_of(&sandbox, &["callers", "Pen.draw"])["rows"], "/line", "/class");
        assert!(!expected.is_empty());
        let graph = sandbox
            .call_json("graph_callers", json!({"at": "Pen.draw", "format": "json", "max_tokens": 8000}));
        let xrefs = sandbox.call_json("get_call_xrefs_to", json!({"symbolId": "Pen.draw"}));
        assert_eq!(
            classes_in(&json_of(&sandbox, &["refs", "Pen.draw"])["rows"], "/line", "/class"),
            expected
        );
        assert_eq!(
            classes_in(&json_of(&sandbox, &["impact", "Pen.draw"])["affected"], "/siteLine", "/class"),
            expected
        );
        assert_eq!(classes_in(&xrefs["edges"], "/line", "/class"), expected);
        assert_eq!(classes_in(&graph["result"]["rows"], "/site/line", "/provenance/class"), expected);
        let exported = classes_in(&json!(sandbox.export("calls")), "/line", "/class");
        assert!(expected.iter().all(|it| exported.contains(it)));
        let context = sandbox.call("codebase_edit_context", json!({"query": "Pen.draw", "callerLimit": 20}));
        for (line, class) in &expected {
            let word = if class.contains("precise") { "resolved" } else { "syntactic" };
            assert!(context.contains(&format!("a.py:{} (MethodCall, {word})", line.unwrap())), "{context}");
        }
    }
}

#[test]
fn the_map_opens_a_folder_that_holds_most_of_the_project() {
    let sandbox = Sandbox::with("//- tools/a.c\n//- schema.sql\n");
    (0..40).for_each(|it| sandbox.write(&format!("src/main/part{it}/deep/a.c"), ""));
    let map = sandbox.stdout(&["deps"]);
    assert!(map.contains("src/main/part7/") && map.contains("not parsed: 1 file (1 .sql)"), "{map}");
}

#[test]
fn an_inherited_constructor_is_a_use_of_the_class_that_is_named() {
    let sandbox = Sandbox::with(
        "//- a.cc\nstruct Tool { Tool(int); };\nstruct Pen : Tool { using Tool::Tool; };\nvoid f() { new Pen(1); }\n",
    );
    assert_eq!(json_of(&sandbox, &["callers", "Pen"])["rows"][0]["line"], 3);
}

#[test]
fn a_title_an_address_and_the_mocks_of_other_tests_are_ruled_out() {
    let sandbox = Sandbox::with(
        "
//- a.spec.js
it('login', () => { const mock = { login() {} }; go('/login', mock); });
//- b.js
export function go(to, auth) { auth.login(); }
//- c.js
export const one = { login() {} }, two = { login() {} }, three = { login() {} };
",
    );
    assert_eq!(places(&json_of(&sandbox, &["callers", "a.spec.js:login"])), [""; 0]);
    assert_eq!(places(&json_of(&sandbox, &["callers", "one.login"])), ["b.js:1 unbound"]);
}
