//! TypeScript beyond its rules of lookup: manifests that change, long chains, and flow graphs.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::Sandbox;

const PROJECT: &str = r#"
//- old/pen.ts
export function draw() {}
//- new/pen.ts
export function draw() {}
//- main.ts
import { draw } from "kit/pen";
export function run() { draw(); }
"#;

fn tsconfig(folder: &str) -> String {
    json!({"compilerOptions": {"paths": {"kit/*": [format!("./{folder}/*")]}}}).to_string()
}

/// Where the one call leads. The stored graph of its caller must agree with the export.
#[track_caller]
fn target(sandbox: &Sandbox) -> Option<String> {
    let target = sandbox.export("calls")[0]["target"]["path"].as_str().map(str::to_owned);
    let graph = sandbox.call("get_function_body_graph", json!({"symbolId": "run"}));
    for draw in sandbox.export("symbols").iter().filter(|it| it["kind"] == "function" && it["name"] == "draw")
    {
        let is_target = draw["path"].as_str() == target.as_deref();
        assert_eq!(graph.contains(draw["symbolId"].as_str().unwrap()), is_target, "{graph}");
    }
    target
}

/// Each use of one of these names, with the line that it leads to.
fn uses(fixture: &str, names: &[&str]) -> Vec<String> {
    let rows = Sandbox::with(fixture).export("references");
    let wanted =
        rows.iter().filter(|row| row["access"] != "import" && names.iter().any(|&it| row["name"] == it));
    let describe = |row: &Value| {
        let (name, class) = (row["name"].as_str().unwrap(), row["class"].as_str().unwrap());
        format!("{name} {class} {}", row["target"]["startLine"])
    };
    wanted.map(describe).collect()
}

#[test]
fn the_fields_of_an_alias_bind() {
    let fixture = "//- main.ts
type Point = { x: number };
type Solid = Point & { z: number };
type Box<T> = { item: T };
export function run(point: Point, solid: Solid, box: Box<Point>) {
  point.x;
  solid.z;
  box.item;
}
";
    assert_eq!(uses(fixture, &["x", "z", "item"]), ["x precise 1", "z precise 2", "item precise 3"]);
}

#[test]
fn a_read_finds_what_an_object_gathers() {
    let fixture = "//- users.ts
export function list() {}
export class Store {}
export default { list, Store };
//- main.ts
import users from './users';
export function run() {
  users.list;
  users.Store;
}
";
    // Each is read once to be gathered, and once through the object.
    let found = uses(fixture, &["list", "Store"]).into_iter().sorted().collect_vec();
    assert_eq!(found, ["Store precise 2", "Store precise 2", "list precise 1", "list precise 1"]);
}

#[test]
fn editing_an_extended_tsconfig_rebinds() {
    let sandbox = Sandbox::with(PROJECT);
    assert_eq!(target(&sandbox), None);
    sandbox.write("tsconfig.json", r#"{"extends": "./tsconfig.base.json"}"#);
    sandbox.write("tsconfig.base.json", tsconfig("old"));
    assert_eq!(target(&sandbox).as_deref(), Some("old/pen.ts"));
    sandbox.write("tsconfig.base.json", tsconfig("new"));
    assert_eq!(target(&sandbox).as_deref(), Some("new/pen.ts"));
    sandbox.remove("tsconfig.json");
    assert_eq!(target(&sandbox), None);
}

#[test]
fn renaming_a_package_rebinds() {
    let sandbox = Sandbox::with(PROJECT);
    sandbox.write("old/package.json", r#"{"name": "kit"}"#);
    assert_eq!(target(&sandbox).as_deref(), Some("old/pen.ts"));
    sandbox.write("old/package.json", r#"{"name": "retired"}"#);
    sandbox.write("new/package.json", r#"{"name": "kit"}"#);
    assert_eq!(target(&sandbox).as_deref(), Some("new/pen.ts"));
}

#[test]
fn a_file_of_any_name_that_is_extended_rebinds() {
    let sandbox = Sandbox::with(PROJECT);
    sandbox.write("tsconfig.json", r#"{"extends": "./aliases.json"}"#);
    sandbox.write("aliases.json", "{}");
    assert_eq!(target(&sandbox), None);
    sandbox.write("aliases.json", tsconfig("old"));
    assert_eq!(target(&sandbox).as_deref(), Some("old/pen.ts"));
    sandbox.write("aliases.json", tsconfig("new"));
    assert_eq!(target(&sandbox).as_deref(), Some("new/pen.ts"));
}

#[test]
fn changing_the_members_of_a_workspace_rebinds() {
    let sandbox = Sandbox::with(PROJECT);
    sandbox.write("old/package.json", r#"{"name": "kit"}"#);
    sandbox.write("new/package.json", r#"{"name": "kit"}"#);
    for member in ["old", "new"] {
        sandbox.write("package.json", json!({"workspaces": [member]}).to_string());
        assert_eq!(target(&sandbox), Some(format!("{member}/pen.ts")));
    }
    sandbox.write("package.json", r#"{"workspaces": ["new"], "dependencies": {"kit": "github:some/kit"}}"#);
    assert_eq!(target(&sandbox), None);
}

#[test]
fn reordering_stars_rebinds() {
    let sandbox = Sandbox::with("//- old.py\ndef draw(): ...\n//- new.py\ndef draw(): ...\n");
    sandbox.write("main.py", "from kit import draw\ndef run(): draw()\n");
    let orders = [
        ("from old import *\nfrom new import *\n", "new.py"),
        ("from new import *\nfrom old import *\n", "old.py"),
        ("from new import draw\nfrom old import *\n", "old.py"),
        ("from old import *\nfrom new import draw\n", "new.py"),
    ];
    for (imports, winner) in orders {
        sandbox.write("kit.py", imports);
        assert_eq!(target(&sandbox).as_deref(), Some(winner), "{imports}");
    }
}

#[test]
fn a_script_and_its_declarations_have_one_symbol_and_all_callers() {
    let sandbox = Sandbox::with(
        "//- pen.js
exports.draw = function draw() {};
//- pen.d.ts
export function draw(): void;
//- typed.ts
import { draw } from './pen';
draw();
//- plain.js
require('./pen').draw();
",
    );
    for symbol in ["draw", "pen.js:draw", "pen.d.ts:draw"] {
        let callers = sandbox.stdout(&["callers", symbol]);
        assert!(callers.contains("typed.ts:2") && callers.contains("plain.js:1"), "{symbol}: {callers}");
    }
}

#[test]
fn malformed_manifests_are_named_and_indexing_goes_on() {
    let sandbox = Sandbox::with(PROJECT);
    sandbox.write("tsconfig.json", "{\n  \"compilerOptions\": {\n  ]\n}");
    sandbox.write("new/package.json", "[".repeat(100_000));
    sandbox.write("old/package.json", "\u{feff}{\"name\": \"kit\"}\r\n");
    assert_eq!(target(&sandbox).as_deref(), Some("old/pen.ts"));
    let status = sandbox.stdout(&["status"]);
    let line_of =
        |path| status.lines().find(|line| line.contains(path)).unwrap_or_else(|| panic!("{status}"));
    assert!(line_of("tsconfig.json").contains("line 3"), "{status}");
    assert!(line_of("new/package.json").contains("malformed"), "{status}");

    sandbox.write("tsconfig.json", tsconfig("new"));
    assert_eq!(target(&sandbox).as_deref(), Some("new/pen.ts"));
}

#[test]
fn long_chains_are_ordinary_code() {
    const LINKS: usize = 3000;
    let chains = [
        format!("let sum = 0{};", " + step()".repeat(LINKS)),
        format!("let all = sum{};", " && step()".repeat(LINKS)),
        format!("if (sum) {{}}{}", " else if (step()) {}".repeat(LINKS)),
        format!("sum{};", ".step()".repeat(LINKS)),
        format!("let kind: 0{};", " | 'a'".repeat(LINKS)),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("main.ts", format!("function step() {{}}\nfunction run() {{\n{}\n}}", chains.join("\n")));
    assert_eq!(sandbox.export("calls").len(), 4 * LINKS);
}

/// Each case is the body of `f(x, y)`, and the line of each definition of `x` in it with the line of
/// each use that it reaches. The parameters are on line 0.
#[track_caller]
fn check_chains(cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    for (number, (body, expected)) in cases.iter().enumerate() {
        for extension in ["tsx", "js"] {
            let path = format!("case{number}.{extension}");
            sandbox.write(&path, format!("export const f = async (x, y) => {{\n{body}\n}};"));
            let question = json!({"var": "x", "in": format!("{path}:f"), "format": "json"});
            let answer = sandbox.call_json("graph_def_use", question);
            let line = |end: &serde_json::Value| end["line"].as_u64().unwrap() - 1;
            let chains = answer["result"]["chains"].as_array().unwrap().iter();
            let found = chains.map(|it| format!("{}>{}", line(&it["def"]), line(&it["use"]))).join(" ");
            assert_eq!(found, *expected, "in {path}:\n{body}");
        }
    }
}

#[test]
fn definitions_follow_branches_loops_and_handlers() {
    check_chains(&[
        ("if (y) x = 1;\nelse if (g()) x = 2;\nelse return;\ng(x);", "1>4 2>4"),
        (
            "switch (y) {\ncase 1: x = 1;\ncase 2: g(x); break;\ndefault: x = 2; }\ng(x);",
            "0>3 0>5 2>3 2>5 4>5",
        ),
        ("do {\nx = 1;\n} while (y);\ng(x);", "2>4"),
        ("for (;;) {\nx = 1;\nif (y) break; }\ng(x);", "2>4"),
        ("out: for (const a of y) { while (a) {\nx = 1;\ncontinue out; }\ng(x); x = 2; }", "0>4 2>4 4>4"),
        ("done: { if (y) break done;\nx = 1; }\ng(x);", "0>3 2>3"),
        ("try { g();\nx = 1; return; }\ncatch (x) { g(x); }\nfinally { g(x); }", "0>4 2>4 3>3"),
    ]);
}

#[test]
fn definitions_follow_operators_and_patterns() {
    check_chains(&[
        ("y && (x = 1);\ng(x);", "0>2 1>2"),
        ("y?.g(x = 1);\ng(x);", "0>2 1>2"),
        ("x ??= 1;\ng(x);", "0>1 0>2 1>2"),
        ("x++;\ng(`${x}`);", "0>1 1>2"),
        ("x.a = 1;\nreturn <p>{x}</p>;", "0>1 0>2 1>2"),
        ("({ a: [x = 1] } = y);\ng({ x });", "1>2"),
    ]);
}

#[test]
fn variables_are_bindings_and_closures_use_what_they_capture() {
    check_chains(&[
        ("{ const x = 1;\ng(x); }\ng(x);", "0>3 1>2"),
        ("if (y) { var x = 1; }\ng(x);", "0>2 1>2"),
        ("y.map((x) => x);\ny.map(() => x);", "0>2 1>1"),
        ("x = 1;\nreturn late();\nfunction late() { return x; }", "1>3"),
    ]);
}

#[test]
fn only_a_file_that_must_be_a_tsconfig_is_reported_as_malformed() {
    let project = Sandbox::new();
    project.write("main.ts", "export function run() {}\n");
    project.write("tsconfig.json", "{ \"extends\": ] }");
    project.write("data/base.json", "{ \"extends\": ] }");
    project.export("symbols");
    let status = project.stdout(&["status"]);
    assert!(status.contains("tsconfig.json") && !status.contains("base.json"), "{status}");
}
