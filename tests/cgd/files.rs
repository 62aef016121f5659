//! Which files count, how they are decoded, and what is skipped.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use expect_test::{Expect, expect};
use serde_json::json;

use crate::harness::{Sandbox, succeeded};

/// A project of these files, each with a symbol.
fn tree_of(paths: &str) -> Sandbox {
    let tree = Sandbox::new();
    for path in paths.split_whitespace() {
        tree.write(path, "int value;\n");
    }
    tree
}

#[test]
fn ignore_files_apply_with_and_without_a_repository() {
    let tree = tree_of("a.c a.gen.c out/b.c lib/out/c.c lib/keep.gen.c lib/local.c build/d.c .hidden/e.c");
    tree.write(".gitignore", "\u{feff}/out/\r\n*.gen.c\r\n");
    tree.write("lib/.gitignore", "!keep.gen.c\n/local.c");
    let kept = [".hidden/e.c", "a.c", "build/d.c", "lib/keep.gen.c", "lib/out/c.c"];
    assert_eq!(tree.indexed(), kept);
    tree.commit();
    assert_eq!(tree.stranger().indexed(), kept);
}

#[test]
fn a_tracked_file_counts_though_a_rule_ignores_it() {
    let tree = tree_of("a.c out/deep/b.c");
    tree.commit();
    tree.write(".gitignore", "*.c\nout/\n!out/deep/c.c");
    tree.write("out/deep/c.c", "int value;");
    assert_eq!(tree.indexed(), ["a.c", "out/deep/b.c"]);
}

#[test]
fn the_users_own_ignore_file_applies() {
    let tree = tree_of("a.c scratch.c");
    fs::create_dir_all(tree.user.join(".config/git")).unwrap();
    fs::write(tree.user.join(".config/git/ignore"), "scratch.*").unwrap();
    assert_eq!(tree.indexed(), ["a.c"]);
}

#[test]
fn a_root_below_the_top_obeys_the_rules_above_it() {
    let mut tree = tree_of("libs/pen/a.c libs/pen/b.c libs/pen/c.c libs/pen/d.c out/e.c");
    tree.write(".gitignore", "/libs/pen/b.c\nd.c\nout/");
    tree.write("libs/.gitignore", "pen/c.c");
    tree.git("init");
    tree.git("add -f libs/pen/d.c");
    let top = tree.root.clone();
    tree.root = top.join("libs/pen");
    assert_eq!(tree.indexed(), ["a.c", "d.c"]);

    // A root that is itself ignored is no part of the repository.
    fs::write(top.join(".gitignore"), "*").unwrap();
    tree.root = top.join("out");
    assert_eq!(tree.indexed(), ["e.c"]);
}

#[test]
fn dependencies_and_virtual_environments_are_left_out_even_if_tracked() {
    let tree = tree_of("a.c web/node_modules/x/b.c env/include/c.h env/pyvenv.cfg venv/d.c");
    tree.commit();
    assert_eq!(tree.indexed(), ["a.c", "venv/d.c"]);
}

#[test]
fn a_nested_clone_belongs_to_the_project_under_its_own_rules() {
    let tree = tree_of("a.c a.h inner/b.h inner/c.c inner/d.c");
    tree.write(".gitignore", "*.h");
    tree.write("inner/.gitignore", "*.c");
    tree.git("init");
    tree.git("init inner");
    tree.git("-C inner add -f c.c");
    assert_eq!(tree.indexed(), ["a.c", "inner/b.h", "inner/c.c"]);
}

#[test]
fn a_nested_linked_worktree_is_a_project_of_its_own() {
    let mut tree = tree_of("a.c");
    tree.commit();
    assert_eq!(tree.indexed(), ["a.c"]);
    tree.git("worktree add trees/other");
    tree.write(".cgd.toml", "include = ['*.c']");
    assert_eq!(tree.indexed(), ["a.c"]);
    tree.root.push("trees/other");
    assert_eq!(tree.indexed(), ["a.c"]);
}

#[test]
fn the_configuration_overrides_the_rules_either_way() {
    let tree = tree_of(
        "a.c vendor/b.c vendor/ours/c.c out/gen/d.c out/gen/e_test.c out/f.c node_modules/x/g.c node_modules/y/h.c",
    );
    tree.write(".gitignore", "out/");
    tree.commit();
    tree.write(
        ".cgd.toml",
        "include = ['./out/gen/', 'node_modules/x']\nexclude = ['vendor/*', '!./vendor/ours', '*_test.c']",
    );
    assert_eq!(tree.indexed(), ["a.c", "node_modules/x/g.c", "out/gen/d.c", "vendor/ours/c.c"]);
}

#[test]
fn extensions_are_known_in_either_case_and_can_be_added() {
    let tree = tree_of("A.CPP b.cu c.h.in d.in e.txt");
    tree.write(".cgd.toml", "[extensions]\ncu = 'cpp'\n'.h.in' = 'c'");
    assert_eq!(tree.indexed(), ["A.CPP", "b.cu", "c.h.in"]);
}

#[test]
fn a_configured_macro_applies_to_the_next_question() {
    let tree = Sandbox::with("//- a.cc\nBEGIN_MODULE(art)\nvoid run() {}\n}\n");
    let run = || tree.export("symbols").into_iter().find(|row| row["name"] == "run").unwrap();
    assert_eq!(run()["qualifiedName"], "run");
    tree.write(".cgd.toml", "[macros]\n'BEGIN_MODULE(name)' = 'namespace name {'");
    assert_eq!(run()["qualifiedName"], "art::run");
}

#[test]
fn the_projects_file_is_laid_over_the_users() {
    let tree = tree_of("a.c b.c c.c");
    fs::create_dir_all(&tree.home).unwrap();
    fs::write(tree.home.join("config.toml"), "exclude = ['a.c', 'b.c']").unwrap();
    tree.write(".cgd.toml", "exclude = ['!b.c']");
    assert_eq!(tree.indexed(), ["b.c", "c.c"]);
}

#[test]
fn a_bad_configuration_is_reported_with_its_line_until_it_is_corrected() {
    let tree = tree_of("a.c");
    let check = |text: &str, expected: Expect| {
        tree.write(".cgd.toml", text);
        let error = tree.call_error("list_file_symbols", json!({"file": "a.c"}));
        let message = error["message"].as_str().unwrap();
        assert!(tree.stdout(&["status"]).contains(message));
        expected.assert_eq(message.strip_prefix(tree.root.to_str().unwrap()).unwrap());
    };
    check(
        "\nexlude = []",
        expect![
            "/.cgd.toml:2: unknown field `exlude`, expected one of `include`, `exclude`, `include_paths`, `extensions`, `macros`, `limits`; correct line 2 and ask again"
        ],
    );
    check(
        "include = 'src'",
        expect![[
            r#"/.cgd.toml:1: invalid type: string "src", expected a sequence; correct line 1 and ask again"#
        ]],
    );
    check(
        "exclude = [\n'ok',\n'[z-a]']",
        expect![
            "/.cgd.toml:3: error parsing glob '[z-a]': invalid range; 'z' > 'a'; correct line 3 and ask again"
        ],
    );
    check(
        "[extensions]\n\ncu = 'cobol'",
        expect![
            "/.cgd.toml:3: unknown language `cobol`, expected one of `cpp`, `c`, `c-or-cpp`, `csharp`, `go`, `java`, `bash`, `dart`, `elixir`, `kotlin`, `lua`, `objc`, `php`, `protobuf`, `ruby`, `scala`, `swift`, `zig`, `python`, `rust`, `typescript`, `tsx`, `javascript`, `vue`, `svelte`, `astro`; correct line 3 and ask again"
        ],
    );
    check(
        "include_paths = ['../up']",
        expect![
            "/.cgd.toml:1: the include path `../up` must be relative to the project root, and inside it; correct line 1 and ask again"
        ],
    );
    check(
        "[limits]\nmax_file_bytes = 0",
        expect!["/.cgd.toml:2: `max_file_bytes` must be from 1 to 268435456; correct line 2 and ask again"],
    );
    tree.write(".cgd.toml", "");
    assert_eq!(tree.indexed(), ["a.c"]);
}

/// Why a project with this configuration gets no answer.
fn refusal_of(tree: &Sandbox, configuration: &str) -> String {
    tree.write(".cgd.toml", configuration);
    tree.call_error("list_file_symbols", json!({"file": "a.c"}))["message"].as_str().unwrap().to_owned()
}

#[test]
fn a_configured_path_that_could_match_nothing_is_refused() {
    let tree = tree_of("a.c");
    for (configuration, cause) in [
        (r"exclude = ['vendor\zlib']", "must have `/`"),
        (r"include = ['.\out']", "must have `/`"),
        ("include = ['../shared']", "no `..`"),
        (r"include_paths = ['C:\sdk']", "must be relative"),
        (r"include_paths = ['\sdk']", "must be relative"),
        ("include_paths = ['~/sdk']", "must be relative"),
    ] {
        let message = refusal_of(&tree, configuration);
        assert!(message.contains(".cgd.toml:1:") && message.contains(cause), "{message}");
    }
    tree.write(".cgd.toml", r"exclude = ['\[id\].c', 'a\\b.c']");
    assert_eq!(tree.indexed(), ["a.c"]);
}

#[test]
fn a_configured_macro_must_be_a_name_with_any_parameters() {
    let tree = tree_of("a.c");
    for head in ["", "-DAPI", "API=1", "BEGIN (name)", "BEGIN(name", "2D"] {
        let message = refusal_of(&tree, &format!("[macros]\n'{head}' = ''"));
        assert!(message.contains(&format!(".cgd.toml:2: the macro `{head}`")), "{message}");
    }
    tree.write(".cgd.toml", "[macros]\nAPI_2 = ''\n'NONE()' = ''\n'LOG(level, ...)' = ''");
    assert_eq!(tree.indexed(), ["a.c"]);
}

#[test]
fn what_is_skipped_is_listed_with_its_reason() {
    let tree = tree_of("a.c");
    tree.write(".cgd.toml", "[limits]\nmax_file_bytes = 10_000");
    tree.write("binary.c", b"\x7fELF\0\0");
    tree.write("large.c", "\n".repeat(10_001));
    tree.write("minified.c", "int a;".repeat(1000));
    tree.write("table.c", format!("int table[] = {{{}}};", "1,".repeat(4000)));
    tree.link("link.c", "link.c");
    tree.link("loop", ".");
    fs::write(tree.root.join(OsStr::from_bytes(b"caf\xe9.c")), "int value;").unwrap();
    succeeded(tree.command("mkfifo").arg("fifo.c").output().unwrap());

    assert_eq!(tree.indexed(), ["a.c", "table.c"]);
    expect![[r#"
        binary.c: binary: it holds NUL bytes
        caf�.c: its name is not valid UTF-8
        fifo.c: not a regular file: a FIFO, a socket or a device
        large.c: too large: 10001 bytes, over the limit of 10000; raise `max_file_bytes` under [limits] in .cgd.toml
        link.c: a symbolic link, and links are not followed
        loop: a symbolic link, and links are not followed
        minified.c: minified: most of it is in lines of hundreds of statements"#]].assert_eq(&tree.skipped().join("\n"));

    for skip in tree.skipped() {
        let (file, reason) = skip.split_once(": ").unwrap();
        let error = tree.call_error("list_file_symbols", json!({"file": file}));
        assert_eq!(error["message"], format!("`{file}` is not indexed: {reason}"));
    }

    tree.write("binary.c", "int value;");
    tree.write(".cgd.toml", "");
    tree.remove("link.c");
    assert_eq!(tree.indexed(), ["a.c", "binary.c", "table.c"]);
    assert_eq!(tree.skipped().len(), 4);
}

#[test]
fn a_name_may_have_a_backslash() {
    let tree = tree_of("a\\b.c");
    assert_eq!(tree.call_json("list_file_symbols", json!({"file": "a\\b.c"}))[0]["relativePath"], "a\\b.c");
}

#[test]
fn other_formats_that_share_an_extension_are_skipped_unparsed() {
    let tree = Sandbox::with(
        r#"
//- lang/fr.ts
<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1"><context><name>Save(all)</name></context></TS>
//- lang/it.ts
<!-- Translators: keep(this) -->
<TS language="it" version="2.1"></TS>
//- maps/grass.tsx
<?xml version="1.0"?>
<tileset name="grass"/>
//- out/compiler_depend.ts
# CMAKE generated file: DO NOT EDIT!
//- cast.ts
<TS>make();
function make() {}
"#,
    );
    tree.write("clip.ts", b"G@\0\x10\0".repeat(400));
    tree.commit();
    expect![[r#"
        clip.ts: binary: it holds NUL bytes
        lang/fr.ts: not source: it is a Qt translation
        lang/it.ts: not source: it is a Qt translation
        maps/grass.tsx: not source: it is a Tiled tileset
        out/compiler_depend.ts: not source: it is a stamp file of CMake's"#]]
    .assert_eq(&tree.skipped().join("\n"));

    tree.remove("lang");
    let calls = tree.stdout(&["export", "calls", "--rev", "HEAD"]);
    assert_eq!((calls.lines().count(), tree.files_parsed()), (1, 1), "{calls}");
}

#[test]
fn data_that_might_have_been_settings_is_neither_indexed_nor_skipped() {
    let tree = tree_of("a.c");
    tree.write("small.json", "{}");
    tree.write("broken.json", "{");
    tree.write("binary.json", [0; 8]);
    tree.write("large.json", " ".repeat(300_000));
    tree.link("link.json", "small.json");
    tree.commit();
    assert_eq!((tree.skipped(), tree.files_parsed()), (Vec::new(), 1));
    for rev in ["worktree", "HEAD"] {
        let error = tree.call_error("graph_symbols", json!({"path": "small.json", "rev": rev}));
        assert_eq!(error["code"], "symbol_not_found", "{rev}");
    }
}

#[test]
fn a_python_test_is_what_a_runner_collects() {
    let tree = Sandbox::with(
        "
//- test_pen.py
def test_free(): ...
def helper(): ...
class TestPen:
    def test_named(self): ...
class Ink(unittest.TestCase):
    def test_derived(self): ...
class Fake:
    def test_connection(self): ...
//- pen.py
def test_nib(): ...
",
    );
    let tests = tree.export("symbols").into_iter().filter(|row| row["test"] == true);
    assert_eq!(
        tests.map(|row| row["name"].clone()).collect::<Vec<_>>(),
        ["test_free", "test_named", "test_derived"]
    );
}
