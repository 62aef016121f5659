//! What git's configuration and attributes say of which files count, how they are read and how they merge.

use std::fs;

use serde_json::{Value, json};

use crate::harness::Sandbox;

fn repository_of(paths: &str) -> Sandbox {
    let tree = Sandbox::new();
    paths.split(' ').for_each(|path| tree.write(path, "int value;\n"));
    tree.git("init");
    tree
}

#[test]
fn the_excludes_file_of_the_strongest_level_applies_to_the_next_question() {
    let tree = repository_of("a.c b.c c.c d.c");
    fs::write(tree.user.join("mine"), "a.c").unwrap();
    tree.write(".git/ours", "b.c");
    tree.write(".git/here", "c.c");
    assert_eq!(tree.indexed(), ["a.c", "b.c", "c.c", "d.c"]);
    tree.git("config --global core.excludesFile ~/mine");
    assert_eq!(tree.indexed(), ["b.c", "c.c", "d.c"]);
    tree.git("config core.excludesFile .git/ours");
    assert_eq!(tree.indexed(), ["a.c", "c.c", "d.c"]);
    tree.git("config extensions.worktreeConfig true");
    tree.git("config --worktree core.excludesFile .git/here");
    assert_eq!(tree.indexed(), ["a.c", "b.c", "d.c"]);
    tree.write(".git/here", "[cd].c");
    assert_eq!(tree.indexed(), ["a.c", "b.c"]);
}

#[test]
fn included_configuration_applies_while_its_condition_holds() {
    for format in ["files", "reftable"] {
        let tree = Sandbox::with("//- a.c\nint a;\n//- b.c\nint b;\n");
        tree.git(&format!("init --ref-format={format}"));
        tree.git("commit --allow-empty -m start");
        for name in ["a", "b"] {
            fs::write(tree.user.join(name), format!("{name}.c")).unwrap();
        }
        tree.git("config --global includeIf.gitdir:project/.path work");
        tree.git("config includeIf.onbranch:secret/.path ~/secret");
        assert_eq!(tree.indexed(), ["a.c", "b.c"]);
        fs::write(tree.user.join("work"), "[core]\nexcludesFile = ~/a").unwrap();
        fs::write(tree.user.join("secret"), "[core]\nexcludesFile = ~/b").unwrap();
        assert_eq!(tree.indexed(), ["b.c"]);
        tree.git("symbolic-ref HEAD refs/heads/secret/plan");
        assert_eq!(tree.indexed(), ["a.c"]);
    }
}

#[test]
fn a_nested_clone_has_its_own_settings() {
    let tree = repository_of("key.c inner/key.c inner/lock.c");
    tree.git("init inner");
    tree.write("inner/.git/private", "/key.c");
    tree.git("-C inner config core.excludesFile .git/private");
    assert_eq!(tree.indexed(), ["inner/lock.c", "key.c"]);
}

#[test]
fn patterns_ignore_case_where_git_does() {
    let tree = repository_of("Keys/a.c lib/Local.c lib/b.c Token.c");
    tree.write(".gitignore", "keys/");
    tree.write("lib/.gitignore", "LOCAL.*");
    tree.write(".git/info/exclude", "token.c");
    tree.git("config core.ignorecase false");
    assert_eq!(tree.indexed().len(), 4);
    tree.git("config core.ignorecase true");
    assert_eq!(tree.indexed(), ["lib/b.c"]);
}

#[test]
fn braces_and_named_classes_mean_what_they_do_to_git() {
    let tree = repository_of("a.c {a,b}.c {{name}}/c.c key1.c keys.c");
    tree.write(".gitignore", "{a,b}.c\n{{name}}/\nkey[[:digit:]].c");
    assert_eq!(tree.indexed(), ["a.c", "keys.c"]);
}

#[test]
fn a_file_is_read_in_the_encoding_that_git_checks_it_out_in() {
    let tree = repository_of("plain.c");
    let wide = "int wide(void) { return 1; }\n".encode_utf16().flat_map(u16::to_be_bytes);
    tree.write("win/wide.c", wide.collect::<Vec<u8>>());
    tree.write("win/latin.c", b"char *greet(void) { return \"ol\xe1\"; }\n");
    tree.let_stamp_settle("win/latin.c");
    assert_eq!(tree.indexed(), ["plain.c", "win/latin.c"]);

    tree.write(".gitattributes", "*.c text working-tree-encoding=UTF-16BE\nplain.c -working-tree-encoding");
    tree.write("win/.gitattributes", "latin.c working-tree-encoding=ISO-8859-1");
    assert!(tree.stdout(&["show", "greet"]).contains("olá"));
    assert_eq!(tree.indexed(), ["plain.c", "win/latin.c", "win/wide.c"]);
    tree.commit();
    assert!(tree.stdout(&["check"]).starts_with("Symbols edited since HEAD: 0\nFindings: 0"));

    tree.remove(".gitattributes");
    assert_eq!(tree.indexed(), ["plain.c", "win/latin.c"]);
}

/// Whether the review of `side` passes, and the class and the file of each finding.
fn review(tree: &Sandbox) -> (bool, Value) {
    let output = tree.cgctl(&["review", "side", "--onto", "main", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let findings = report["findings"].as_array().unwrap().iter().map(|it| json!([it["class"], it["file"]]));
    (output.status.success(), findings.collect())
}

#[test]
fn lines_that_clash_only_warn_where_a_driver_is_configured() {
    let tree = Sandbox::with("//- .gitattributes\n*.lock merge=relock\n//- deps.lock\n1\n");
    tree.commit();
    tree.git("branch side");
    for branch in ["side", "main"] {
        tree.git(&format!("checkout {branch}"));
        tree.write("deps.lock", branch);
        tree.commit();
    }
    assert_eq!(review(&tree), (false, json!([["blocking", "deps.lock"]])));
    tree.git("config --global merge.relock.driver true");
    assert_eq!(review(&tree), (true, json!([["warning", "deps.lock"]])));

    // No driver is asked about a file that one side deleted.
    tree.remove("deps.lock");
    tree.commit();
    assert_eq!(review(&tree), (false, json!([["blocking", "deps.lock"]])));
}

#[test]
fn a_merge_follows_as_many_edited_renames_as_git_does() {
    let tree = Sandbox::new();
    let text = |number: usize| format!("line of note {number}\n").repeat(12);
    (0..1100).for_each(|number| tree.write(&format!("notes/{number}.txt"), text(number)));
    tree.commit();
    tree.git("checkout -b side");
    tree.write("notes/7.txt", text(7) + "the end\n");
    tree.commit();
    tree.git("checkout main");
    tree.remove("notes");
    (0..1100).for_each(|number| tree.write(&format!("old-{number}.md"), format!("#\n{}", text(number))));
    tree.commit();
    assert_eq!(review(&tree), (true, json!([])));
    tree.git("config --global diff.renameLimit 10");
    assert!(!review(&tree).0);
}
