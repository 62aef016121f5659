//! Input past a limit is refused with its reason, and costs nothing but itself.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use expect_test::expect;
use itertools::Itertools;
use serde_json::json;

use crate::harness::daemon::Foreground;
use crate::harness::{CGD, Sandbox};

/// What is skipped of these files. A file beside them must be indexed, by a daemon that has not died.
fn refusals(files: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let tree = Sandbox::with("//- sound.c\nint sound;\n");
    let daemon = tree.foreground(&[]);
    files.into_iter().for_each(|(path, text)| tree.write(path, text));
    assert!(tree.symbols().contains(&"sound.c:sound".to_owned()));
    assert_eq!(tree.daemon_pid(), daemon.pid());
    tree.skipped().join("\n")
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}1{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn two_hundred_thousand_nested_brackets_cost_that_file() {
    let starts = [
        ("a.c", "int x ="),
        ("a.cc", "int x ="),
        ("a.cs", "var x ="),
        ("a.go", "package a; var x ="),
        ("a.java", "int x ="),
        ("a.js", "x ="),
        ("a.py", "x ="),
        ("a.rs", "const X: u8 ="),
        ("a.ts", "x ="),
    ];
    let sources = starts.map(|(path, start)| (path, format!("{start} {};", nested("(", ")", 200_000))));
    let lists = nested("[", "]", 200_000);
    let manifests = [("Cargo.toml", format!("a = {lists}")), ("package.json", lists)];
    expect![[r#"
        Cargo.toml: malformed: line 1: cannot recurse further; max recursion depth met
        a.c: nested more than 2000 levels deep
        a.cc: nested more than 2000 levels deep
        a.cs: nested more than 2000 levels deep
        a.go: nested more than 2000 levels deep
        a.java: nested more than 2000 levels deep
        a.js: nested more than 2000 levels deep
        a.py: nested more than 2000 levels deep
        a.rs: nested more than 2000 levels deep
        a.ts: nested more than 2000 levels deep
        package.json: malformed: Maximum nesting depth exceeded on line 1 column 513"#]]
    .assert_eq(&refusals(sources.into_iter().chain(manifests)));
}

#[test]
fn nesting_just_within_the_limit_is_read_and_bound() {
    let tree = Sandbox::new();
    let calls = nested("f(", ")", 900);
    tree.write("a.cc", format!("int f(int);\nint run() {{ return {calls}; }}"));
    tree.write("a.py", format!("def f(x): pass\ndef run(): return {calls}"));
    tree.write("a.rs", format!("fn f(x: u8) {{}}\nfn run() {{ {calls} }}"));
    tree.write("a.ts", format!("function f(x) {{}}\nfunction run() {{ return {calls} }}"));
    assert_eq!(tree.export("calls").iter().filter(|call| call["target"]["startLine"] == 1).count(), 4 * 900);
}

#[test]
fn python_indented_six_hundred_deep_costs_that_file() {
    let indented = |depth| (0..depth).map(|level| format!("{}if x:\n", " ".repeat(level))).join("");
    let files = [("deep.py", indented(600)), ("legal.py", indented(100))];
    assert_eq!(refusals(files), "deep.py: nested more than 350 levels deep");
}

#[test]
fn macros_that_grow_without_end_cost_nothing() {
    let doubling = (1..64).map(|n| format!("#define M{n}(x) M{0}(x) M{0}(x)\n", n - 1)).join("");
    let growing = format!("#define M0(x) int x;\n{doubling}M63(a)\n");
    assert_eq!(
        refusals([("growing.c", growing), ("cyclic.c", "#define A B A\n#define B A B\nA a;".into())]),
        ""
    );
}

#[test]
fn a_file_of_eight_megabytes_is_read_and_one_past_the_limit_is_not() {
    let tree = Sandbox::new();
    let comments = format!("// {}\n", "x".repeat(1020)).repeat(8 << 10);
    tree.write("large.rs", comments + "fn last() {}");
    File::create(tree.root.join("huge.c")).unwrap().set_len(1 << 36).unwrap();
    assert_eq!(tree.export("symbols")[0]["line"], (8 << 10) + 1);
    assert!(
        tree.skipped()[0].starts_with("huge.c: too large: 68719476736 bytes, over the limit of 16777216")
    );
}

#[test]
fn rows_past_the_limit_are_counted_and_can_be_asked_for() {
    let tree = Sandbox::new();
    tree.write("a.c", format!("void f(void);\nvoid run(void) {{\n{}}}", "f();\n".repeat(1001)));
    let page = |offset: u32| {
        let page =
            tree.call_json("get_call_xrefs_to", json!({"symbolId": "f", "limit": 5000, "offset": offset}));
        (page["edges"].as_array().unwrap().len(), page["total"].clone(), page["truncated"] == true)
    };
    assert_eq!([page(0), page(1000)], [(1000, json!(1001), true), (1, json!(1001), false)]);
}

#[test]
fn what_cannot_be_read_is_skipped_until_it_can() {
    let tree = Sandbox::with("//- a.c\nint a;\n//- locked.c\nint b;\n//- vault/c.c\nint c;\n");
    let set_mode = |mode| {
        for path in ["locked.c", "vault"] {
            fs::set_permissions(tree.root.join(path), Permissions::from_mode(mode)).unwrap();
        }
    };
    set_mode(0o000);
    // Root reads any file, unless it gives up the capabilities for that.
    let is_privileged = File::open(tree.root.join("locked.c")).is_ok();
    let mut daemon = tree.command(if is_privileged { "setpriv" } else { "env" });
    daemon.args(is_privileged.then_some("--bounding-set=-dac_override,-dac_read_search")).arg(CGD);
    let _daemon = Foreground::start(&mut daemon);

    let denied = "unreadable: Permission denied (os error 13)";
    assert_eq!(tree.skipped(), [format!("locked.c: {denied}"), format!("vault: {denied}")]);
    for file in ["locked.c", "vault/c.c"] {
        let error = tree.call_error("list_file_symbols", json!({"file": file}));
        assert_eq!(error["message"], format!("`{file}` is not indexed: {denied}"));
    }
    set_mode(0o700);
    assert_eq!(tree.indexed(), ["a.c", "locked.c", "vault/c.c"]);
}
