//! Questions about commits: the grammar of revisions, unusual repositories, and the work that is not done.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use expect_test::expect;
use serde_json::{Value, json};

use crate::harness::{Sandbox, succeeded};

/// `main` has two commits, and the first is tagged. The live file differs from both.
fn three_versions() -> Sandbox {
    let project = Sandbox::with("//- pen.c\nvoid first(void) {}\n");
    project.commit();
    project.git("tag -a v1 -m one");
    project.write("pen.c", "void second(void) {}\n");
    project.commit();
    project.write("pen.c", "void live(void) {}\n");
    project
}

#[track_caller]
fn names_at(project: &Sandbox, rev: &str) -> Vec<String> {
    let row = |line: &str| {
        let row: Value = serde_json::from_str(line).unwrap();
        format!("{}:{}", row["path"].as_str().unwrap(), row["name"].as_str().unwrap())
    };
    project.stdout(&["export", "symbols", "--rev", rev]).lines().map(row).collect()
}

#[track_caller]
fn refusal(project: &Sandbox, rev: &str) -> String {
    let error = project.call_error("graph_symbols", json!({"path": "pen.c", "rev": rev}));
    format!("{}: {}", error["code"].as_str().unwrap(), error["message"].as_str().unwrap())
}

/// Every file below a folder, with its size and time.
pub fn all_files(folder: &Path) -> Vec<(PathBuf, u64, SystemTime)> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let stamp = |path: PathBuf| {
        let metadata = path.symlink_metadata().unwrap();
        (path, metadata.len(), metadata.modified().unwrap())
    };
    walk.map(|entry| stamp(entry.unwrap().into_path())).collect()
}

fn delete_object(project: &Sandbox, rev: &str) {
    let sha = project.sha(rev);
    project.remove(&format!(".git/objects/{}/{}", &sha[..2], &sha[2..]));
}

#[test]
fn every_form_of_revision_names_its_commit() {
    let project = three_versions();
    let sha = project.sha("HEAD~1");
    project.git("branch old HEAD~1");
    for name in ["pull/1/head", "merge-requests/2/head", "remotes/up/pr/3", "remotes/origin/theirs"] {
        project.git(&format!("update-ref refs/{name} HEAD~1"));
    }
    let forms =
        ["old", "branch:old", "v1", "HEAD~1", "main^", "@{1}", "theirs", "branch:theirs", "origin/theirs"];
    for _ in ["loose", "packed"] {
        for rev in forms.into_iter().chain([&*sha, &sha[..7], "pr:1:head", "pr:2:head", "pr:3:head"]) {
            let answer =
                project.call_json("graph_symbols", json!({"path": "pen.c", "rev": rev, "format": "json"}));
            assert_eq!(answer["rev"], json!({"requested": rev, "sha": sha}));
            assert_eq!(answer["result"]["symbols"][0]["name"], "first", "{rev}");
        }
        project.git("gc --quiet");
    }
    assert_eq!(names_at(&project, "HEAD"), ["pen.c:second"]);
    assert_eq!(names_at(&project, "worktree"), ["pen.c:live"]);
}

#[test]
fn a_sha_comes_before_a_branch_that_looks_like_it() {
    let project = three_versions();
    let lookalike = &project.sha("HEAD~1")[..8];
    project.git(&format!("branch {lookalike} HEAD"));
    assert_eq!(names_at(&project, lookalike), ["pen.c:first"]);
    assert_eq!(names_at(&project, &format!("branch:{lookalike}")), ["pen.c:second"]);
}

#[test]
fn a_branch_that_moves_is_followed() {
    let project = three_versions();
    assert_eq!(names_at(&project, "main"), ["pen.c:second"]);
    project.commit();
    assert_eq!(names_at(&project, "main"), ["pen.c:live"]);
}

#[test]
fn what_names_no_commit_is_refused_with_the_next_step() {
    let project = three_versions();
    let odd =
        ["^HEAD", "v1..main", "HEAD:pen.c", "HEAD^{tree}", "branch:", "branch:../../x", "\0", "@{", "é"];
    for rev in odd.into_iter().chain(["nothing", "HEAD~9", "branch:v1", "pr:x:head", "pr:1", &"f".repeat(64)])
    {
        assert!(refusal(&project, rev).starts_with("rev_unresolved: "), "{rev}");
    }
    assert!(refusal(&project, "pr:7:head").contains("git fetch origin pull/7/head:refs/pull/7/head"));
    assert!(refusal(&project, "v1..main").contains("is a range"));
    assert!(refusal(&project, &"a".repeat(301)).starts_with("invalid_argument"));
    assert!(refusal(&Sandbox::with("//- pen.c\n"), "HEAD").contains("is in no git repository"));
    assert_eq!(project.cgctl(&["status", "--rev", "HEAD"]).status.code(), Some(2));
}

#[test]
fn source_comes_from_the_commit() {
    let project = Sandbox::with("//- a.py\ndef area(side):\n    square = side * side\n    return square\n");
    project.commit();
    project.remove("a.py");
    project.write("b.py", "");
    for command in ["show", "explore", "context"] {
        assert!(project.stdout(&[command, "area", "--rev", "HEAD"]).contains("side * side"), "{command}");
    }
    assert!(project.call("graph_slice", json!({"at": "a.py:3", "rev": "HEAD"})).contains("side * side"));
    assert!(project.stdout(&["text", "return square", "--rev", "HEAD"]).contains("a.py:3"));
    let error = project.call_error("graph_symbols", json!({"path": "b.py", "rev": "HEAD"}));
    assert!(error["message"].as_str().unwrap().starts_with("no source file `b.py` at that revision"));
}

#[test]
fn each_commit_exports_what_a_checkout_of_it_does() {
    let project = Sandbox::with(
        "//- api.h\n#define MAKE(name) void name##_old(void) {}\n//- use.c\n#include \"api.h\"\nMAKE(pen)\n\
         //- a.py\ndef f(): pass\n//- b.py\nfrom a import f\nf()\n//- node_modules/x.js\nfunction x() {}\n\
         //- env/pyvenv.cfg\n//- env/y.py\ndef y(): pass\n//- .cgd.toml\nexclude = [\"gen\"]\n//- gen/z.c\nint z;\n",
    );
    project.link("link.py", "a.py");
    project.write("binary.c", "int b;\0");
    let edits: [&dyn Fn(); 4] = [
        &|| {},
        &|| project.write("api.h", "#define MAKE(name) void name##_new(void) {}\n"),
        &|| project.rename("a.py", "lib/a.py"),
        &|| project.remove("api.h"),
    ];
    let exports = |project: &Sandbox, rev: &str| {
        ["symbols", "references"].map(|rows| project.stdout(&["export", rows, "--rev", rev]))
    };
    let expected = edits.map(|edit| {
        edit();
        project.commit();
        (project.sha("HEAD"), exports(&project, "worktree"))
    });
    assert!(expected[1].1[0].contains("pen_new"));
    for asker in [&project, &project.stranger()] {
        for (sha, rows) in &expected {
            assert_eq!(&exports(asker, sha), rows);
        }
    }
}

fn many_files(count: usize) -> Sandbox {
    let project = Sandbox::new();
    for number in 0..count {
        project.write(&format!("f{number}.c"), format!("int f{number}(void) {{ return {number}; }}\n"));
    }
    project
}

#[test]
fn only_content_that_is_new_is_parsed() {
    let project = many_files(30);
    project.commit();
    for number in 0..10 {
        project.write(&format!("f{number}.c"), format!("int g{number};\n"));
    }
    project.rename("f20.c", "moved.c");
    project.commit();
    assert_eq!(project.files_parsed(), 30);
    names_at(&project, "HEAD");
    assert_eq!(project.files_parsed(), 30);
    assert!(names_at(&project, "HEAD~1").contains(&"f3.c:f3".into()));
    assert_eq!(project.files_parsed(), 40);

    // The store remembers what each blob holds.
    project.stop();
    delete_object(&project, "HEAD~1:f3.c");
    assert!(names_at(&project, "HEAD~1").contains(&"f3.c:f3".into()));
    assert_eq!(project.files_parsed(), 0);
}

#[test]
fn a_blob_that_is_checked_out_is_not_read() {
    let project = many_files(2);
    project.let_stamp_settle("f1.c");
    project.commit();
    delete_object(&project, "HEAD:f0.c");
    assert_eq!(names_at(&project, "HEAD"), ["f0.c:f0", "f1.c:f1"]);

    project.write("f0.c", "int h0(void) { return 0; }\n");
    let error = project.stranger().call_error("graph_symbols", json!({"path": "f0.c", "rev": "HEAD"}));
    assert!(error["message"].as_str().unwrap().starts_with("cannot read the content of f0.c"), "{error}");
}

#[test]
fn a_file_that_a_filter_rewrites_does_not_stand_for_its_blob() {
    let project = Sandbox::with("//- .gitattributes\n*.c filter=lower\n//- pen.c\nint LOUD;\n");
    project.write("../lower", "tr A-Z a-z\n");
    project.git("init");
    succeeded(project.command("git").args(["config", "filter.lower.clean", "sh ../lower"]).output().unwrap());
    project.let_stamp_settle("pen.c");
    project.commit();
    assert_eq!(names_at(&project, "HEAD"), ["pen.c:loud"]);
}

#[test]
fn a_checkout_with_crlf_shares_its_facts_with_its_commit() {
    let project = Sandbox::with("//- .gitattributes\n*.c text eol=crlf\n");
    project.write("pen.c", "int draw(int ink) {\r\n  return ink;\r\n}\r\n");
    project.commit();
    assert_eq!(project.stdout(&["diff"]), "no symbol, signature or call changed\n");
    assert_eq!(project.files_parsed(), 1);
    let shown = project.stdout(&["show", "draw"]);
    project.remove("pen.c");
    assert_eq!(project.stdout(&["show", "draw", "--rev", "HEAD"]), shown);
}

#[test]
fn more_commits_than_are_kept_all_answer() {
    let project = Sandbox::new();
    for number in 0..12 {
        project.write("pen.c", format!("int v{number};\n"));
        project.commit();
    }
    for number in (0..12).chain(0..12) {
        assert_eq!(names_at(&project, &format!("HEAD~{}", 11 - number)), [format!("pen.c:v{number}")]);
    }
    assert_eq!(project.files_parsed(), 12);
}

#[test]
fn a_linked_worktree_has_its_own_head_and_a_root_may_lie_below_the_top() {
    let project = Sandbox::with("//- top.c\nint top;\n");
    project.commit();
    project.write("app/pen.c", "int pen;\n");
    project.commit();
    project.git("worktree add ../linked HEAD~1");
    let mut other = project.stranger();
    other.root = project.root.with_file_name("linked");
    assert_eq!(names_at(&other, "HEAD"), ["top.c:top"]);
    assert_eq!(names_at(&other, "main"), ["app/pen.c:pen", "top.c:top"]);

    other.root = project.root.join("app");
    project.remove("app/pen.c");
    assert_eq!(names_at(&other, "HEAD"), ["pen.c:pen"]);
    assert_eq!(names_at(&other, "HEAD~1"), [""; 0]);
}

#[test]
fn a_shallow_clone_answers_about_what_it_has() {
    let project = three_versions();
    project.git("branch old HEAD~1");
    project.git(&format!("clone --depth 1 --no-single-branch file://{} ../shallow", project.root.display()));
    let mut clone = project.stranger();
    clone.root = project.root.with_file_name("shallow");
    assert_eq!(names_at(&clone, "HEAD"), ["pen.c:second"]);
    assert!(refusal(&clone, "HEAD~2").contains("git fetch --unshallow"));
}

#[test]
fn a_repository_of_sha256_is_read() {
    let project = Sandbox::with("//- pen.c\nint pen;\n");
    project.git("init --object-format=sha256");
    project.commit();
    project.remove("pen.c");
    assert_eq!(names_at(&project, &project.sha("HEAD")), ["pen.c:pen"]);
}

#[test]
fn submodules_are_said_to_be_missing_and_are_left_out_of_a_diff() {
    let project = Sandbox::with(
        "//- lib/ink.h\nvoid ink(void);\n//- pen.c\n#include \"lib/ink.h\"\nvoid pen(void) { ink(); }\n",
    );
    for command in ["init", "add -A", "commit -m ink"] {
        project.git(&format!("-C lib {command}"));
    }
    project.commit();
    project.write("lib/more.c", "void more(void) {}\n");
    assert_eq!(project.stdout(&["diff"]), "no symbol, signature or call changed\n");
    assert_eq!(names_at(&project, "HEAD"), ["pen.c:lib/ink.h", "pen.c:pen"]);
    let answer = project.call("graph_symbols", json!({"path": "pen.c", "rev": "HEAD"}));
    assert!(answer.contains("What is inside submodules is left out: lib."), "{answer}");
    let error = project.call_error("graph_symbols", json!({"path": "lib/ink.h", "rev": "HEAD"}));
    assert!(error["message"].as_str().unwrap().contains("in the submodule lib"));
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_removed() {
    let project = Sandbox::with("//- near/pen.c\nvoid pen(void) {}\n");
    project.commit();
    project.write("far/ink.c", "void ink(void) {}\n");
    project.commit();
    for index in ["--no-sparse-index", "--sparse-index"] {
        project.git(&format!("sparse-checkout set {index} near"));
        assert_eq!(project.indexed(), ["near/pen.c"]);
        assert_eq!(project.stdout(&["diff"]), "no symbol, signature or call changed\n");
        assert_eq!(project.stdout(&["diff", "HEAD~1", "HEAD"]), "+ far/ink.c:1  function ink\n");
    }
}

#[test]
fn a_slow_build_is_pending_and_goes_on() {
    let project = Sandbox::new();
    let body = "int a = 1; if (a) { a += g(a, 2); }\n".repeat(100);
    for number in 0..100 {
        project.write(&format!("old/f{number}.c"), format!("void f{number}(void) {{\n{body}}}\n"));
    }
    project.commit();
    fs::remove_dir_all(project.root.join("old")).unwrap();
    let _daemon = project.foreground(&["--deadline", "0.02"]);
    assert_eq!(project.files_parsed(), 0);
    let mut shim = project.shim(&[]);
    let mut ask = || shim.call("graph_symbols", json!({"path": "old/f7.c", "rev": "HEAD"}));
    assert_eq!(ask().unwrap_err()["code"], "graph_pending");
    let answer = loop {
        match ask() {
            Ok(answer) => break answer,
            Err(error) => assert_eq!(error["code"], "graph_pending"),
        }
    };
    assert!(answer.contains("old/f7.c::f7"));
    assert_eq!(project.files_parsed(), 100);
}

fn edited_since_a_commit() -> Sandbox {
    let project = Sandbox::with(
        "//- pen.py\ndef draw(x): pass\ndef lift(): pass\ndef run():\n    lift()\n//- ink.py\ndef dry(): pass\n",
    );
    project.commit();
    project.write("pen.py", "def draw(x, y): pass\ndef fill(): pass\ndef run():\n    fill()\n");
    project.remove("ink.py");
    project
}

#[test]
fn a_diff_is_laid_out_for_a_person_and_for_an_agent() {
    let project = edited_since_a_commit();
    expect![[r#"
        - ink.py:1  function dry
        - pen.py:2  function lift
        + pen.py:2  function fill
        ~ pen.py:1  function draw
            was def draw(x)
            now def draw(x, y)
        ~ pen.py:3  function run  (body)
        - pen.py:4  run calls pen.py::lift
        + pen.py:4  run calls pen.py::fill
    "#]]
    .assert_eq(&project.stdout(&["diff"]));
    expect![[r#"
        # Graph diff from `HEAD` to `worktree`
        1 symbol added, 2 symbols removed, 1 signature changed, 1 function edited, 1 call added, 1 call removed.
        ## Signatures changed
        - function `draw` at `pen.py:1`: `def draw(x, y)`, was `def draw(x)`
        ## Symbols removed
        - function `dry` at `ink.py:1`
        - function `lift` at `pen.py:2`
        ## Symbols added
        - function `fill` at `pen.py:2`
        ## Bodies changed
        - function `run` at `pen.py:3`
        ## Calls added
        - `run` at `pen.py:4` calls `pen.py::fill` (precise)
        ## Calls removed
        - `run` at `pen.py:4` calls `pen.py::lift` (precise)
    "#]]
    .assert_eq(&project.call("graph_diff", json!({"rev": "HEAD", "to": "worktree"})));
    assert_eq!(project.stdout(&["diff", "--rev", "HEAD", "worktree"]), project.stdout(&["diff"]));
}

#[test]
fn a_body_that_alone_changed_is_named_and_one_that_was_only_reformatted_is_not() {
    let project =
        Sandbox::with("//- fee.py\ndef late(n):\n    return n * 2\ndef early(n):\n    return 'no'\n");
    project.commit();
    project.git("checkout -b dearer");
    project.write("fee.py", "def early(n):\n    return \"no\"  # Free.\ndef late(n):\n    return n * 3\n");
    project.commit();
    assert_eq!(project.stdout(&["diff", "main"]), "~ fee.py:3  function late  (body)\n");
    let answer = project.call_json("graph_diff", json!({"rev": "main", "to": "dearer", "format": "json"}));
    assert_eq!(
        (&answer["result"]["bodies_changed"][0]["short"], &answer["result"]["total"]),
        (&json!("late"), &json!(1))
    );
    let review = project.stdout(&["review", "dearer"]);
    assert!(review.contains("`late` at `fee.py:3`") && !review.contains("early"), "{review}");
}

#[test]
fn a_diff_keeps_to_its_scope_and_its_budget() {
    let project = edited_since_a_commit();
    let ask = |scope: Value| json!({"rev": "HEAD", "to": "worktree", "scope": scope, "format": "json"});
    let removed = |scope| {
        let answer = project.call_json("graph_diff", ask(scope));
        answer["result"]["symbols_removed"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["short"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(removed(json!({"files": ["./ink.py"]})), ["dry"]);
    assert_eq!(removed(json!(r#"{"symbol": "lift"}"#)), ["lift"]);
    for (scope, code) in [
        (json!({"files": ["none.py"]}), "symbol_not_found"),
        (json!({"symbol": "none"}), "symbol_not_found"),
        (json!({"file": "ink.py"}), "invalid_argument"),
        (json!({"files": ["ink.py"], "symbol": "dry"}), "invalid_argument"),
        (json!(3), "invalid_argument"),
    ] {
        assert_eq!(project.call_error("graph_diff", ask(scope))["code"], code);
    }
    let cut = project.call("graph_diff", json!({"rev": "HEAD", "to": "worktree", "max_tokens": 100}));
    assert!(cut.contains("Signatures changed") && cut.contains("dropped: calls, symbols"), "{cut}");
}
