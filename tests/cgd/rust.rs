//! What is particular to Rust and is no rule of lookup: manifests, odd source, and flow.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::Sandbox;

const WORKSPACE: &str = r#"
//- app/Cargo.toml
[package]
name = "app"
[dependencies]
engine = { path = "../steam" }
//- app/src/main.rs
fn main() { engine::start(); }
//- steam/Cargo.toml
[package]
name = "engine"
//- steam/src/lib.rs
pub fn start() {}
//- diesel/Cargo.toml
[package]
name = "engine"
//- diesel/src/lib.rs
pub fn start() {}
"#;

/// The file that each call of a name binds to.
fn targets(project: &Sandbox, name: &str) -> Vec<Value> {
    let calls = project.export("calls").into_iter();
    calls.filter(|call| call["name"] == name).map(|call| call["target"]["path"].clone()).collect()
}

#[test]
fn editing_a_manifest_rebinds_an_untouched_caller() {
    let project = Sandbox::with(WORKSPACE);
    let callees = || project.call("graph_callees", json!({"at": "app/src/main.rs:1"}));
    assert!(callees().contains("steam/src/lib.rs"), "{}", callees());
    project.write("app/Cargo.toml", "[package]\nname = 'app'\n[dependencies.engine]\npath = '../diesel'\n");
    assert!(callees().contains("diesel/src/lib.rs"), "{}", callees());
    project.write("app/Cargo.toml", "[package]\nname = 'app'\n[dependencies]\nengine = '1'\n");
    assert_eq!(targets(&project, "start"), [Value::Null]);
}

#[test]
fn a_malformed_manifest_is_named_and_indexing_goes_on() {
    let project = Sandbox::with(WORKSPACE);
    project.write("diesel/Cargo.toml", "[package]\nname = \n");
    assert_eq!(targets(&project, "start"), ["steam/src/lib.rs"]);
    let skipped = project.skipped().join("\n");
    assert!(skipped.starts_with("diesel/Cargo.toml") && skipped.contains("line 2"), "{skipped}");
}

#[test]
fn long_chains_deep_macros_and_broken_source_keep_their_calls() {
    let project = Sandbox::new();
    let bodies = [
        format!("1{};", " + 1".repeat(5000)),
        format!("x{};", ".y()?".repeat(5000)),
        format!("if a {{}}{}", " else if a {}".repeat(5000)),
        format!("match x {{ A{} => {{}} }}", " | A".repeat(5000)),
        format!("{}x{};", "m!(".repeat(5000), ")".repeat(5000)),
        "let = ; m!(é => 'é' r#\"(\"# $ /* ) */);".to_owned(),
    ];
    for (number, body) in bodies.iter().enumerate() {
        project.write(&format!("{number}.rs"), format!("fn end() {{}}\nfn f() {{ {body}\nend(); }}\n"));
    }
    let own_files = (0..bodies.len()).map(|number| format!("{number}.rs")).collect_vec();
    assert_eq!(targets(&project, "end"), own_files);
}

#[test]
fn current_syntax_leaves_no_line_unread() {
    let project = Sandbox::new();
    let sources = [
        "fn f() { if let Some(a) = g() && let Ok(b) = h(a) {} let Some(c) = g() else { return }; }",
        "fn f(c: impl async Fn()) -> impl Sized + use<> { let p = &raw const c; async |x| for<'a> |y: &'a u8| x }",
        "unsafe extern \"C\" { pub safe fn a(); pub safe static B: u8; unsafe static C: u8; }",
        "gen fn f() -> u8 { let a = gen { yield 1; }; let b = async gen { yield 2; }; r.gen(); }",
        "fn f() { let S { #[cfg(a)] b, .. } = s; S { a, .. } = s; let c = |#[allow(x)] d| 1; }",
        "fn f(a: Box<dyn 'static + A>) where (): Sized { try!(g()); check(str![[1]]); }",
        "auto trait A {} impl const B for C { default type D = u8; } fn f<T: [const] B>() {}",
    ];
    for source in sources {
        project.write("f.rs", source);
        let outline: Value = serde_json::from_str(&project.stdout(&["symbols", "f.rs", "--json"])).unwrap();
        assert_eq!(outline["unreadLines"], json!([]), "{source}");
    }
}

const LOOM: &str = r#"
//- Cargo.toml
[package]
name = "hand-loom"
edition = "2021"
//- src/lib.rs
pub mod warp;
pub mod weft;
#[cfg(all(test, unix))]
mod bench;
pub use warp::{Beam, wind as thread};
pub fn weave() { warp::wind(); }
#[cfg(any(test, feature = "demo"))]
pub fn demo() { warp::wind(); }
#[test]
fn winds() { warp::wind(); }
#[cfg(test)]
mod checks {
    fn helper() { crate::warp::wind(); }
}
pub fn finish() {
    #[cfg(test)]
    thread();
}
//- src/bench.rs
mod frame;
//- src/bench/frame.rs
fn set_up() { crate::warp::wind(); }
//- src/warp.rs
pub fn wind() {}
pub struct Beam;
impl Beam { pub fn turn(&self) {} }
//- src/weft.rs
pub fn wind() {}
pub struct Beam;
impl Beam { pub fn turn(&self) {} }
pub trait Beat { fn beat(&self); }
impl Beat for Beam { fn beat(&self) {} }
"#;

#[test]
fn tests_inside_a_source_file_can_be_left_out() {
    let project = Sandbox::with(LOOM);
    let places = |arguments: &[&str]| {
        let answer = project.stdout(&[arguments, &["--exclude-tests", "--json"]].concat());
        let answer: Value = serde_json::from_str(&answer).unwrap();
        let place = |row: &Value| format!("{}:{}", row["path"].as_str().unwrap(), row["line"]);
        answer["rows"].as_array().unwrap().iter().map(place).join(" ")
    };
    assert_eq!(places(&["callers", "src/warp.rs:wind"]), "src/lib.rs:6 src/lib.rs:8");
    assert_eq!(places(&["refs", "src/warp.rs:wind"]), "src/lib.rs:5 src/lib.rs:6 src/lib.rs:8");
    assert_eq!(places(&["text", "warp::wind()"]), "src/lib.rs:6 src/lib.rs:8");
    let tests = project.export("symbols").into_iter().filter(|symbol| symbol["test"] == true);
    assert_eq!(tests.map(|test| test["name"].clone()).collect_vec(), ["winds"]);
}

#[test]
fn a_path_names_a_symbol_as_code_would() {
    let project = Sandbox::with(LOOM);
    for (path, place) in [
        ("hand_loom::weft::wind", "src/weft.rs:1"),
        ("hand_loom::thread", "src/warp.rs:1"),
        ("crate::warp::wind", "src/warp.rs:1"),
        ("weft::Beam::turn", "src/weft.rs:3"),
        ("weft::Beam::beat", "src/weft.rs:5"),
        ("hand_loom::Beam::turn", "src/warp.rs:3"),
    ] {
        let answer = project.stdout(&["callers", path]);
        assert!(answer.lines().next().unwrap().contains(place), "{path}: {answer}");
    }
    assert!(!project.cgctl(&["callers", "hand_loom::weft::weave"]).status.success());
}

/// The chains of `x` in the function `f`, as `definition>use` lines.
#[track_caller]
fn check_chains(source: &str, expected: &str) {
    let project = Sandbox::new();
    project.write("f.rs", source);
    let answer = project.call_json("graph_def_use", json!({"var": "x", "in": "f", "format": "json"}));
    let chain = |chain: &Value| format!("{}>{}", chain["def"]["line"], chain["use"]["line"]);
    assert_eq!(answer["result"]["chains"].as_array().unwrap().iter().map(chain).join(" "), expected);
}

#[test]
fn patterns_define_variables_of_their_own_scope() {
    check_chains("fn f(x: T) {\nif let Some(x) = g() {\nh(x);\n} else {\nh(x);\n}\n}", "1>5 2>3");
    check_chains("fn f(x: T) {\nlet A { x, .. } = g() else {\nreturn h(x);\n};\nh(x);\n}", "1>3 2>5");
    check_chains("fn f() {\nmatch g() {\nA(x) | B(x)\nif k(x) => {}\n(_, [x]) =>\nh(x),\n}\n}", "3>4 5>6");
    check_chains("fn f() {\nlet x;\n(x, _) = g();\nfor x in all() {\nh(x);\n}\nh(x);\n}", "3>7 4>5");
}

#[test]
fn control_takes_every_path_and_no_other() {
    check_chains(
        "fn f() {\nlet mut x = 0;\n'a: loop {\nx = 1;\nloop { break 'a; }\nx = 2;\n}\nh(x);\n}",
        "4>8",
    );
    check_chains("fn f() {\nlet mut x = 0;\nmatch g() {\nA => x = 1,\n_ => x = 2,\n}\nh(x);\n}", "4>7 5>7");
    check_chains("fn f() {\nlet mut x = 0;\nif g() {\nx = 1;\npanic!();\n}\nh(x);\n}", "2>7");
    check_chains("fn f() {\nlet mut x = 0;\n'b: {\nif g() { break 'b; }\nx = 1;\n}\nh(x);\n}", "2>7 5>7");
}

#[test]
fn macros_closures_and_mutable_references_use_and_define() {
    check_chains(
        "fn f(x: T) {\nprintln!(\"{x}\");\nassert!(matches!(\nx, A(y) if\ny > x));\ng(||\nx);\n}",
        "1>2 1>4 1>5 1>7",
    );
    check_chains("fn f() {\nlet mut x = 0;\ng(&x);\ng(&mut x);\nh(x);\n}", "2>3 2>4 2>5 4>5");
    check_chains("wrap! {\nfn f(x: T) {\nh(x);\n}\n}", "2>3");
}
