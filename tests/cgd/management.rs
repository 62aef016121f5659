//! Counting and pruning the cache, through `cgctl manage` and `cgctl cache`.

use std::fs::{self, File};

use cgd::store::{Kind, Store};
use expect_test::expect;
use serde_json::{Value, json};

use crate::harness::Sandbox;

pub const STATS: &str = "function_graph_cache_stats";
pub const PRUNE: &str = "function_graph_cache_prune_versions";

const TREE: &str = "
//- pen.h
void draw();
inline void twice() { draw(); draw(); }
//- main.cc
#include \"pen.h\"
int main() { draw(); twice(); return 0; }
";

/// A project with two stored graphs, of three edges and of two.
pub fn with_graphs() -> Sandbox {
    let sandbox = Sandbox::with(TREE);
    graph(&sandbox, "main", "compute_if_missing");
    graph(&sandbox, "twice", "compute_if_missing");
    sandbox
}

fn graph(sandbox: &Sandbox, name: &str, mode: &str) -> Value {
    sandbox.call_json("get_function_body_graph", json!({"symbolId": name, "mode": mode}))
}

#[track_caller]
fn manage(sandbox: &Sandbox, command: &str, mut payload: Value) -> Value {
    payload["command"] = json!(command);
    let mut answer: Value = serde_json::from_str(&sandbox.stdout(&["manage", &payload.to_string()])).unwrap();
    answer["functionGraphCache"].take()
}

fn stats(sandbox: &Sandbox) -> Value {
    manage(sandbox, STATS, json!({}))["stats"].take()
}

/// Graphs, edges and parsed files.
fn counts(stats: &Value) -> [u64; 3] {
    ["graphResults", "graphEdges", "astExtracts"].map(|name| stats[name].as_u64().unwrap())
}

#[track_caller]
fn prune(sandbox: &Sandbox, arguments: Value) -> [u64; 3] {
    let pruned = manage(sandbox, PRUNE, arguments)["pruned"].take();
    ["graphResultsPruned", "graphEdgesPruned", "astExtractsPruned"].map(|name| pruned[name].as_u64().unwrap())
}

#[track_caller]
fn refusal(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.cgctl(arguments);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn an_empty_cache_is_counted_without_loading_the_project() {
    let sandbox = Sandbox::with(TREE);
    let answer = manage(&sandbox, STATS, json!({}));
    assert_eq!(answer["indexRoot"], json!(sandbox.root));
    let empty = json!({
        "graphResults": 0, "graphEdges": 0, "astExtracts": 0, "oldestUpdatedAt": null, "newestUpdatedAt": null,
        "parserVersions": [], "resolverVersions": [], "edgeCountsByGraph": [],
    });
    assert_eq!(answer["stats"], empty);
    assert_eq!(sandbox.status()["projects"], json!([]));
}

#[test]
fn stats_describe_each_graph_as_its_tool_did() {
    let started = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(1);
    let sandbox = with_graphs();
    let stats = stats(&sandbox);
    assert_eq!(counts(&stats), [2, 5, 2]);

    let rows = stats["edgeCountsByGraph"].as_array().unwrap();
    for (row, name) in rows.iter().zip(["main", "twice"]) {
        let graph = graph(&sandbox, name, "cache_only");
        let expected = json!({
            "functionSymbolId": graph["symbolId"], "graphFingerprint": graph["fingerprints"]["graph"],
            "parserVersion": graph["parser"]["version"], "resolverVersion": graph["resolver"]["version"],
            "updatedAt": row["updatedAt"], "edgeCount": graph["edges"].as_array().unwrap().len(),
        });
        assert_eq!(*row, expected);
        let time: jiff::Timestamp = row["updatedAt"].as_str().unwrap().parse().unwrap();
        assert!(started <= time && time <= jiff::Timestamp::now());
    }
    let (oldest, newest) = (&rows[0]["updatedAt"], &rows[1]["updatedAt"]);
    assert_eq!((&stats["oldestUpdatedAt"], &stats["newestUpdatedAt"]), (oldest, newest));
    for (list, field) in [("parserVersions", "parserVersion"), ("resolverVersions", "resolverVersion")] {
        let row = json!({
            "version": rows[0][field], "graphResults": 2, "oldestUpdatedAt": oldest, "newestUpdatedAt": newest,
        });
        assert_eq!(stats[list], json!([row]));
    }
}

#[test]
fn a_refresh_replaces_a_graph_and_other_options_add_one() {
    let sandbox = with_graphs();
    graph(&sandbox, "main", "refresh");
    sandbox.stdout(&["callees", "main"]);
    assert_eq!(counts(&stats(&sandbox)), [2, 5, 2]);
    sandbox.call("get_function_body_graph", json!({"symbolId": "main", "maxEdges": 1}));
    sandbox.stop();
    assert_eq!(counts(&stats(&sandbox)), [3, 6, 2]);
}

#[test]
fn a_prune_is_a_dry_run_unless_told_otherwise() {
    let sandbox = with_graphs();
    let before = stats(&sandbox);
    let answer = manage(&sandbox, PRUNE, json!({"keepParserVersions": ["other"], "dryRun": null}));
    assert_eq!((&answer["dryRun"], &answer["keepCurrent"]), (&json!(true), &json!(false)));
    assert_eq!(
        answer["pruned"],
        json!({"astExtractsPruned": 2, "graphResultsPruned": 2, "graphEdgesPruned": 5})
    );
    assert_eq!((&answer["before"], &answer["after"], &stats(&sandbox)), (&before, &before, &before));
}

#[test]
fn pruned_graphs_stay_gone_and_answers_stay_right() {
    let sandbox = with_graphs();
    let calls = sandbox.export("calls");
    let answer = manage(&sandbox, PRUNE, json!({"keepParserVersions": ["other"], "dryRun": false}));
    assert_eq!((counts(&answer["before"]), counts(&answer["after"])), ([2, 5, 2], [0, 0, 0]));
    assert_eq!(graph(&sandbox, "main", "cache_only")["status"], "cache_miss");
    assert_eq!(sandbox.export("calls"), calls);
    sandbox.stop();
    assert_eq!(graph(&sandbox, "main", "compute_if_missing")["fromCache"], false);
    assert_eq!(sandbox.export("calls"), calls);
}

#[test]
fn keep_current_joins_both_lists() {
    let sandbox = with_graphs();
    let answer =
        manage(&sandbox, PRUNE, json!({"keepCurrent": true, "keepParserVersions": ["x"], "dryRun": false}));
    let current = &answer["currentVersions"];
    assert_eq!(answer["keepParserVersions"], json!([current["parserVersions"][0], "x"]));
    assert_eq!(answer["keepResolverVersions"], current["resolverVersions"]);
    assert_eq!(counts(&answer["after"]), [2, 5, 2]);
}

#[test]
fn a_prune_with_nothing_to_keep_is_refused() {
    let sandbox = with_graphs();
    for mut payload in [
        json!({}),
        json!({"dryRun": false}),
        json!({"dryRun": false, "keepCurrent": false, "keepParserVersions": [], "keepResolverVersions": [" "]}),
    ] {
        payload["command"] = json!(PRUNE);
        assert!(refusal(&sandbox, &["manage", &payload.to_string()]).contains("keepCurrent"), "{payload}");
    }
    assert!(refusal(&sandbox, &["cache", "prune", "--apply"]).contains("--keep-current"));
    assert_eq!(counts(&stats(&sandbox)), [2, 5, 2]);
}

#[test]
fn a_bad_payload_is_told_what_is_wrong() {
    let sandbox = Sandbox::new();
    for (payload, says) in [
        (json!({}), "`command` must be one of"),
        (json!({"command": "function_graph_cache_stat"}), "did you mean `function_graph_cache_stats`"),
        (json!({"command": PRUNE, "keepCurrent": true, "dry_run": false}), "did you mean `dryRun`"),
        (json!({"command": PRUNE, "keepCurrent": true, "dryRun": 0}), "must be true or false"),
        (json!({"command": STATS, "keepCurrent": true}), "unknown argument"),
        (json!({"command": STATS, "projectPath": 1}), "absolute path"),
    ] {
        let message = refusal(&sandbox, &["manage", &payload.to_string()]);
        assert!(message.contains(says), "{payload}: {message}");
    }
    assert_eq!(sandbox.cgctl(&["manage", "{"]).status.code(), Some(2));
}

#[test]
fn management_is_no_tool() {
    let sandbox = Sandbox::new();
    for command in [STATS, PRUNE] {
        assert_eq!(sandbox.call_error(command, json!({}))["code"], "invalid_argument");
    }
}

#[test]
fn the_cache_commands_lay_out_the_same_answers() {
    let sandbox = with_graphs();
    let payload = json!({"command": STATS}).to_string();
    assert_eq!(sandbox.stdout(&["cache", "stats", "--json"]), sandbox.stdout(&["manage", &payload]));

    let commands: [&[&str]; 4] = [
        &["cache", "stats"],
        &["cache", "prune", "--keep-current"],
        &["cache", "prune", "--keep-resolver", "other"],
        &["cache", "prune", "--keep-resolver", "other", "--apply"],
    ];
    let text = commands.map(|command| sandbox.stdout(command)).concat();
    let varying = regex::Regex::new(r"\S+\+[0-9a-f]{16}|[0-9a-f]{12}|\d{4}-\S+Z").unwrap();
    expect![[r#"
        ROOT
          stored    2 graphs, 5 edges, 2 parsed files
          parser    _  current  2 graphs  _ to _
          resolver  _  current  2 graphs  _ to _
          graph     main@_: 3 edges
          graph     twice@_: 2 edges
        ROOT
          stored  2 graphs, 5 edges, 2 parsed files
        a dry run: there is nothing to remove
        ROOT
          stored        2 graphs, 5 edges, 2 parsed files
          would remove  2 graphs, 5 edges, 0 parsed files
        a dry run: add --apply to remove them
        ROOT
          removed  2 graphs, 5 edges, 0 parsed files
          left     0 graphs, 0 edges, 2 parsed files
    "#]]
    .assert_eq(&varying.replace_all(&text.replace(sandbox.root.to_str().unwrap(), "ROOT"), "_"));
}

#[test]
fn a_graph_without_a_label_is_of_an_unknown_version() {
    let sandbox = with_graphs();
    sandbox.stop();
    let store = Store::open(&sandbox.home.join("cache"), &sandbox.root);
    assert!(store.put(Kind::Graph, b"key", b"\x07packed\nbytes"));
    store.flush();
    drop(store);

    assert_eq!(stats(&sandbox)["parserVersions"][1]["version"], "unknown");
    assert_eq!(prune(&sandbox, json!({"keepCurrent": true, "dryRun": false})), [1, 0, 0]);
    assert_eq!(counts(&stats(&sandbox)), [2, 5, 2]);
}

/// Takes the store's lock, as another daemon would.
pub fn hold_store(sandbox: &Sandbox) -> File {
    sandbox.stop();
    let store = fs::read_dir(sandbox.home.join("cache/stores")).unwrap().next().unwrap().unwrap();
    let lock = File::open(store.path().join("lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn a_store_that_is_held_elsewhere_is_reported_and_not_pruned() {
    let sandbox = with_graphs();
    let _lock = hold_store(&sandbox);
    graph(&sandbox, "twice", "compute_if_missing");
    let answer = manage(&sandbox, STATS, json!({}));
    assert_eq!(counts(&answer["stats"]), [1, 2, 0]);
    assert!(answer["warning"].as_str().unwrap().contains("another process"));
    assert!(refusal(&sandbox, &["cache", "prune", "--keep-current"]).contains("another process"));
}

/// Other builds are copies of `cgd` with a version overwritten. An optimised build folds its versions
/// into the code, and other systems refuse a program that was changed.
#[cfg(all(target_os = "linux", debug_assertions))]
mod other_builds {
    use std::os::unix::fs::PermissionsExt;

    use cgd::facts::PARSER_VERSION;
    use cgd::resolve::RESOLVER_VERSION;

    use super::*;
    use crate::harness::daemon::Foreground;
    use crate::harness::{CGD, succeeded};

    /// Stores the graph of `main` with a build in which `version` differs, and gives what it is there.
    fn store_with_another(sandbox: &Sandbox, version: &str) -> String {
        let other = format!("{}x", &version[..version.len() - 1]);
        let mut bytes = fs::read(CGD).unwrap();
        for start in memchr::memmem::find_iter(&bytes, version).collect::<Vec<_>>() {
            bytes[start..][..other.len()].copy_from_slice(other.as_bytes());
        }
        let (draft, program) = (sandbox.user.join("draft"), sandbox.user.join(&other));
        fs::write(&draft, bytes).unwrap();
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o700)).unwrap();
        // A file that this process wrote may still be open in another test's child, and then cannot run.
        succeeded(sandbox.command("cp").arg(&draft).arg(&program).output().unwrap());

        sandbox.stop();
        let mut daemon = Foreground::start(sandbox.command(&program).arg("--service"));
        assert_eq!(graph(sandbox, "main", "compute_if_missing")["fromCache"], false);
        sandbox.stop();
        daemon.wait();
        other
    }

    #[test]
    fn their_graphs_are_counted_and_pruned_by_version() {
        let sandbox = with_graphs();
        let parser = store_with_another(&sandbox, PARSER_VERSION);
        let resolver = store_with_another(&sandbox, RESOLVER_VERSION);

        let all = stats(&sandbox);
        assert_eq!(counts(&all), [4, 11, 4]);
        let graphs = |list: &str| crate::fixtures::columns(&all[list], &["version", "graphResults"]);
        assert_eq!(graphs("parserVersions"), format!("{PARSER_VERSION} 3\n{parser} 1\n"));
        assert_eq!(graphs("resolverVersions"), format!("{RESOLVER_VERSION} 3\n{resolver} 1\n"));

        for (arguments, pruned) in [
            (json!({"keepCurrent": true}), [2, 6, 2]),
            (json!({"keepParserVersions": [PARSER_VERSION]}), [1, 3, 2]),
            (json!({"keepResolverVersions": [RESOLVER_VERSION]}), [1, 3, 0]),
            (json!({"keepResolverVersions": [resolver]}), [3, 8, 0]),
            (json!({"keepParserVersions": [parser], "keepResolverVersions": [resolver]}), [4, 11, 2]),
            (json!({"keepCurrent": true, "keepParserVersions": [parser]}), [1, 3, 0]),
        ] {
            assert_eq!(prune(&sandbox, arguments.clone()), pruned, "{arguments}");
        }

        assert_eq!(prune(&sandbox, json!({"keepCurrent": true, "dryRun": false})), [2, 6, 2]);
        sandbox.stop();
        assert_eq!(counts(&stats(&sandbox)), [2, 5, 2]);
        assert_eq!(graph(&sandbox, "main", "cache_only")["fromCache"], true);
        assert_eq!(sandbox.files_parsed(), 0);
    }
}
