//! What all of `cgctl`'s commands share: the choice of project, global flags, errors and exit codes.

use std::fs;
use std::path::Path;
use std::process::Output;

use expect_test::expect;
use serde_json::{Value, json};

use crate::harness::{CGCTL, Sandbox, succeeded};

const PEN: &str = "//- .cgd.toml\n//- src/pen.c\nvoid draw(void) {}\n";

fn run_in(sandbox: &Sandbox, folder: &Path, arguments: &[&str]) -> Output {
    sandbox.command(CGCTL).current_dir(folder).args(arguments).output().unwrap()
}

#[track_caller]
fn root_of(output: Output) -> Value {
    serde_json::from_str::<Value>(&succeeded(output)).unwrap()["root"].take()
}

#[track_caller]
fn failure(output: Output, code: i32) -> String {
    assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_project_is_the_nearest_marked_folder_unless_one_is_named() {
    let sandbox = Sandbox::with(PEN);
    let inner = sandbox.root.join("src");
    assert_eq!(root_of(run_in(&sandbox, &inner, &["index", "--json"])), json!(sandbox.root));
    assert_eq!(root_of(run_in(&sandbox, &inner, &["--json", "index", "-C", "."])), json!(inner));
    assert_eq!(root_of(run_in(&sandbox, &inner, &["--root", "..", "index", "--json"])), json!(sandbox.root));
}

#[test]
fn two_spellings_of_a_folder_are_one_project() {
    let sandbox = Sandbox::with(PEN);
    std::os::unix::fs::symlink(&sandbox.root, sandbox.user.join("link")).unwrap();
    assert_eq!(
        root_of(run_in(&sandbox, &sandbox.user, &["index", "--json", "-C", "link/"])),
        json!(sandbox.root)
    );
}

#[test]
fn the_home_folder_is_indexed_only_when_named() {
    let sandbox = Sandbox::new();
    for folder in [&sandbox.user, Path::new("/")] {
        assert!(failure(run_in(&sandbox, folder, &["index"]), 1).contains("too wide"));
    }
    assert_eq!(
        root_of(run_in(&sandbox, &sandbox.user, &["index", "--json", "-C", "."])),
        json!(sandbox.user)
    );
}

#[test]
fn a_root_that_is_no_folder_is_refused() {
    let sandbox = Sandbox::with(PEN);
    let refusal = |root| failure(run_in(&sandbox, &sandbox.root, &["index", "-C", root]), 1);
    assert!(refusal("missing").starts_with("error: cannot open missing: "));
    assert_eq!(refusal("src/pen.c"), "error: src/pen.c is not a folder; name the project's folder\n");
}

#[test]
fn bad_usage_exits_with_two_and_starts_nothing() {
    let sandbox = Sandbox::with(PEN);
    assert!(failure(sandbox.cgctl(&["stats"]), 2).contains("'status'"));
    assert!(failure(sandbox.cgctl(&["call", "find_symbol", "{query"]), 2).contains("write an object"));
    assert!(!sandbox.home.exists());
}

#[test]
fn an_error_reads_well_with_its_suggestions() {
    let sandbox = Sandbox::with(PEN);
    let text = failure(sandbox.cgctl(&["callers", "drew"]), 1);
    assert!(text.starts_with("error: ") && text.ends_with("did you mean:\n  src/pen.c:1  draw\n"), "{text}");
    let error = sandbox.call_error("read_symbol", json!({"symbolId": "drew"}));
    assert_eq!(error["code"], "symbol_not_found");
    assert_eq!(error["suggestions"], json!([{"text": "draw", "path": "src/pen.c", "line": 1}]));
}

#[test]
fn index_and_status_describe_the_project() {
    let sandbox = Sandbox::with(PEN);
    sandbox.write("blob.c", [0; 64]);
    let described = sandbox.stdout(&["index"]);
    assert!(sandbox.stdout(&["status"]).ends_with(&described));
    expect![[r#"
        ROOT  ready
          index    1 file, 1 symbol
          unread   1 file (1 .toml)
          work     1 file parsed, 0 graphs computed
          changes  watched
          skipped  blob.c: binary: it holds NUL bytes
    "#]]
    .assert_eq(&described.replace(sandbox.root.to_str().unwrap(), "ROOT"));
    assert!(sandbox.status()["daemon"]["rssBytes"].as_u64().unwrap() > 0 || !cfg!(target_os = "linux"));
}

#[test]
fn names_and_source_cannot_command_a_terminal() {
    let sandbox = Sandbox::with("//- pen.c\nvoid draw(void) { /* \x1b]0;title\x07 \u{9b}2J */ }\n");
    fs::write(sandbox.root.join("\x1b]0;title\x07.c"), [0; 64]).unwrap();
    let read = ["call", "read_symbol", r#"{"symbolId": "draw"}"#];
    for arguments in [&["index"][..], &read, &["show", "draw"], &["show", "draw", "--json"]] {
        // With colour forced, nothing is stripped on the way out.
        let text =
            succeeded(sandbox.command(CGCTL).env("CLICOLOR_FORCE", "1").args(arguments).output().unwrap());
        assert!(text.contains("]0;title"), "{text}");
        assert!(!text.contains("\x1b]") && !text.contains(['\x07', '\u{9b}']), "{text:?}");
    }
}

#[test]
fn direction_overrides_are_spelt_out_in_text_and_in_diagrams() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a\u{202e}b.js", "function pay() { ledger['\u{2067}'].add('\u{200f}\u{202e}'); }\npay();\n");
    for command in [
        "show pay",
        "callers pay",
        "callees pay",
        "search pay",
        "text ledger",
        "context pay",
        "export symbols",
        "show pay --json",
        "callers pay --format dot",
        "callees pay --format mermaid",
        "impact pay --format dot",
    ] {
        let text = sandbox.stdout(&command.split(' ').collect::<Vec<_>>());
        assert!(
            text.contains("202e") && !text.contains(['\u{202e}', '\u{2067}', '\u{200f}']),
            "{command}: {text:?}"
        );
    }
}

#[test]
fn a_pipe_gets_no_colour_and_no_progress() {
    let sandbox = Sandbox::with(PEN);
    let output = sandbox.cgctl(&["index"]);
    assert!(output.stderr.is_empty() && !output.stdout.contains(&0x1b), "{output:?}");
    let forced = sandbox.command(CGCTL).env("CLICOLOR_FORCE", "1").arg("index").output().unwrap();
    assert!(forced.stdout.contains(&0x1b));
}
