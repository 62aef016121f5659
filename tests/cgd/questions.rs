//! The commands of `cgctl` that ask about a project, and the ways to name a symbol.

use expect_test::expect;
use serde_json::{Value, json};

use crate::fixtures::{SHAPES, columns, without_hashes};
use crate::harness::{CGCTL, Sandbox, succeeded};

fn shown(sandbox: &Sandbox, locator: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.stdout(&["show", locator, "--json"])).unwrap()["symbol"].take()
}

fn located(sandbox: &Sandbox, locators: &[&str]) -> String {
    let fields = ["kind", "qualifiedName", "path", "line"];
    locators
        .iter()
        .map(|locator| format!("{locator} -> {}", columns(&json!([shown(sandbox, locator)]), &fields)))
        .collect()
}

#[test]
fn symbols_search_and_show_read_well() {
    let sandbox = Sandbox::with(SHAPES);
    expect![[r#"
        src/main.cc:1  import    shapes.h  #include "shapes.h"
        src/main.cc:2  macro     SUM       #define SUM(shape)
        src/main.cc:3  variable  measure   double (*measure)(const geo::Shape&)
        src/main.cc:4  function  main      int main()
    "#]]
    .assert_eq(&sandbox.stdout(&["symbols", "main.cc"]));
    expect![[r#"
        src/shapes.cc:5  method  geo::Circle::Circle  Circle::Circle(double radius)
        src/shapes.cc:6  method  geo::Circle::area    double Circle::area() const
        more symbols match; raise --limit, or narrow with --kind
    "#]]
    .assert_eq(&sandbox.stdout(&["search", "circle", "--kind", "method", "--limit", "2"]));
    expect![[r#"
        src/shapes.cc:8  method geo::Circle::grow
        src/shapes.h:11  declared here

         8  void Circle::grow(double by) {
         9    if (by < 0) return;
        10    radius_ = scale(by);
        11    grown++;
        12    printf("%f", area());
        13  }
    "#]]
    .assert_eq(&sandbox.stdout(&["show", "grow"]));
}

#[test]
fn callers_are_marked_by_how_they_reach_the_function() {
    let sandbox = Sandbox::with(SHAPES);
    expect![[r#"
        Callers of geo::Circle::area (src/shapes.cc:6): 2 sites
          src/shapes.cc:12  geo::Circle::grow
          src/shapes.cc:16  geo::total  [through geo::Shape::area]
    "#]]
    .assert_eq(&sandbox.stdout(&["callers", "Circle::area"]));
    expect![[r#"
        Callers of geo::total (src/shapes.cc:16): 3 sites
          src/main.cc:2  SUM
          src/main.cc:3  measure  [reference]
          src/main.cc:7  main
    "#]]
    .assert_eq(&sandbox.stdout(&["callers", "total"]));
    expect![[r#"
        Callers of geo::Circle::grow (src/shapes.cc:8): 3 sites
          src/main.cc:6  main
          2 more; go on with --offset 1
    "#]]
    .assert_eq(&sandbox.stdout(&["callers", "grow", "--limit", "1"]));
    expect![[r#"
        Callers of main (src/main.cc:4)
          no callers found (syntactic)
    "#]]
    .assert_eq(&sandbox.stdout(&["callers", "main"]));
}

#[test]
fn callees_show_targets_and_overrides() {
    let sandbox = Sandbox::with(SHAPES);
    expect![[r#"
        Calls in geo::Circle::grow (src/shapes.cc:8): 3 sites
          src/shapes.cc:10  geo::scale         src/shapes.cc:14
          src/shapes.cc:12  printf             [external]
          src/shapes.cc:12  geo::Circle::area  src/shapes.cc:6
    "#]]
    .assert_eq(&sandbox.stdout(&["callees", "grow"]));
    expect![[r#"
        Calls in geo::total (src/shapes.cc:16): 1 site
          src/shapes.cc:16  geo::Shape::area      src/shapes.h:4
                            or geo::Circle::area  src/shapes.cc:6
    "#]]
    .assert_eq(&sandbox.stdout(&["callees", "total"]));
}

#[test]
fn guess_is_marked() {
    let sandbox = Sandbox::with("//- a.cc\nvoid hidden() {}\n//- b.cc\nvoid run() { hidden(); }\n");
    let callers = sandbox.stdout(&["callers", "hidden"]);
    assert!(callers.contains("b.cc:1  run  [guess: "), "{callers}");
}

#[test]
fn every_form_of_locator_finds_its_symbol() {
    let sandbox = Sandbox::with(SHAPES);
    let id = shown(&sandbox, "grow")["symbolId"].as_str().unwrap().to_owned();
    let absolute = format!("{}/src/shapes.cc:10", sandbox.root.display());
    let forms = [
        "geo::Circle::grow",
        "::geo::Circle::grow",
        "Circle.grow",
        "grow()",
        "src/shapes.h:grow",
        "shapes.cc::Circle::grow",
        ".\\src\\shapes.cc:13",
        "shapes.h:11:8",
        &absolute,
        &id,
    ];
    for form in forms {
        assert_eq!(
            columns(&json!([shown(&sandbox, form)]), &["qualifiedName", "path", "line"]),
            "geo::Circle::grow src/shapes.cc 8\n",
            "{form}"
        );
    }
}

#[test]
fn namesakes_are_told_apart_without_asking() {
    let sandbox = Sandbox::with(
        "
//- pen.cc
struct Pen { Pen(); bool operator==(Pen); operator ink::Blue(); };
enum Side { Left, Right };
void draw() {}
namespace art { void draw() {} struct Pad { void draw(); }; }
struct Pad { void draw(); };
//- point.c
typedef struct point { int x; } point;
static void step(void) {}
//- walk.c
static void step(void) {}
",
    );
    let locators = [
        "Pen",
        "Pen::Pen",
        "Pen::operator==",
        "operator ink::Blue",
        "pen.cc:2",
        "Side::Left",
        "::Left",
        "::draw",
        "art::draw",
        "Pad::draw",
        "point",
        "walk.c:step",
    ];
    expect![[r#"
        Pen -> struct Pen pen.cc 1
        Pen::Pen -> method Pen::Pen pen.cc 1
        Pen::operator== -> method Pen::operator== pen.cc 1
        operator ink::Blue -> method Pen::operator ink::Blue pen.cc 1
        pen.cc:2 -> enum Side pen.cc 2
        Side::Left -> enum_member Side::Left pen.cc 2
        ::Left -> enum_member Side::Left pen.cc 2
        ::draw -> function draw pen.cc 3
        art::draw -> function art::draw pen.cc 4
        Pad::draw -> method Pad::draw pen.cc 5
        point -> struct point point.c 1
        walk.c:step -> function step walk.c 1
    "#]]
    .assert_eq(&located(&sandbox, &locators));
}

#[test]
fn line_picks_one_of_several_definitions() {
    let sandbox = Sandbox::with(
        "//- a.c\nvoid nap(void);\n#ifdef _WIN32\nvoid nap(void) { Sleep(1); }\n#else\nvoid nap(void) { usleep(1); }\n#endif\n",
    );
    assert!(sandbox.stdout(&["callees", "a.c:3"]).contains("Sleep"));
    assert!(sandbox.stdout(&["callees", "a.c:5"]).contains("usleep"));
}

#[test]
fn file_may_be_named_from_the_current_folder() {
    let sandbox = Sandbox::with("//- .cgd.toml\n//- a.c\nint outer;\n//- lib/a.c\nint inner;\n");
    let listed = |file| {
        succeeded(
            sandbox
                .command(CGCTL)
                .current_dir(sandbox.root.join("lib"))
                .args(["symbols", file])
                .output()
                .unwrap(),
        )
    };
    assert!(listed("a.c").starts_with("lib/a.c:1  variable  inner"));
    assert!(listed("../a.c").starts_with("a.c:1  variable  outer"));
}

#[test]
fn source_cannot_command_the_terminal() {
    let sandbox = Sandbox::with("//- a.c\nvoid f(void) { /* \u{1b}[2J */ }\n");
    assert!(sandbox.stdout(&["show", "f"]).ends_with("1  void f(void) { /* \\u{1b}[2J */ }\n"));
}

#[test]
fn exports_have_a_row_for_each_declaration_and_call() {
    let sandbox = Sandbox::with(
        "//- a.h\nstruct Later;\nint one();\n//- a.cc\n#include \"a.h\"\n// One.\nint\none() { return abs(1); }\nint two = one();\n",
    );
    expect![[r#"
        {"path":"a.cc","name":"a.h","qualifiedName":"a.h","kind":"import","line":1,"startLine":1,"endLine":1,"definition":false,"symbolId":"a.h@…"}
        {"path":"a.cc","name":"one","qualifiedName":"one","kind":"function","line":4,"startLine":3,"endLine":4,"definition":true,"symbolId":"one@…"}
        {"path":"a.cc","name":"two","qualifiedName":"two","kind":"variable","line":5,"startLine":5,"endLine":5,"definition":true,"symbolId":"two@…"}
        {"path":"a.h","name":"one","qualifiedName":"one","kind":"function","line":2,"startLine":2,"endLine":2,"definition":false,"symbolId":"one@…"}
    "#]].assert_eq(&without_hashes(&sandbox.stdout(&["export", "symbols"])));
    expect![[r#"
        a.cc 4 abs one external -
        a.cc 5 one two precise {"path":"a.cc","startLine":3,"endLine":4}
    "#]]
    .assert_eq(&columns(
        &json!(sandbox.export("calls")),
        &["path", "line", "name", "caller", "class", "target"],
    ));
}

#[test]
fn export_of_many_files_is_whole_and_in_order() {
    let sandbox = Sandbox::new();
    let paths: Vec<String> = (0..450).map(|number| format!("f{number:03}.c")).collect();
    for path in &paths {
        sandbox.write(path, "static void run(void) { go(); }\n");
    }
    assert_eq!(columns(&json!(sandbox.export("calls")), &["path"]), paths.join("\n") + "\n");
}

#[test]
fn search_does_not_list_the_members_of_a_class_that_matches() {
    let sandbox = Sandbox::with("//- a.cc\nstruct InkPot { int depth; };\nvoid refillInk();\n");
    let found: Value = serde_json::from_str(&sandbox.stdout(&["search", "ink", "--json"])).unwrap();
    assert_eq!(columns(&found["symbols"], &["qualifiedName"]), "InkPot\nrefillInk\n");
}

#[test]
fn callers_include_calls_through_a_name_that_holds_the_function() {
    let project = Sandbox::with(
        "//- a.py\ndef run(): ...\ngo = run\ndef main():\n    step = run\n    step()\n    go()\n",
    );
    let callers = project.stdout(&["callers", "run"]);
    assert!(callers.contains("a.py:5") && callers.contains("a.py:6"), "{callers}");
}

#[test]
fn the_callers_of_an_operator_are_not_said_to_be_complete() {
    let project = Sandbox::with("//- a.cc\nstruct V {};\nV operator+(V, V);\nV sum(V a) { return a + a; }\n");
    let answer = project.call_json("get_call_xrefs_to", serde_json::json!({"symbolId": "a.cc:2"}));
    assert_eq!(answer["complete"], false, "{answer}");
}

#[test]
fn a_macro_line_before_a_function_is_not_part_of_it() {
    let project = Sandbox::with(
        "//- a.c\nint start(void);\nmodule_init(start);\nSYSCALL_DEFINE0(sync) { return 0; }\n",
    );
    assert!(project.stdout(&["callers", "start"]).contains("a.c:2  (top level)"));
}
