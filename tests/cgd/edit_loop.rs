//! `tests`, `rename` and `unreferenced`.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::harness::Sandbox;

const SHOP: &str = "
//- shop/__init__.py
//- shop/cart.py
def total(prices):
    return sum(prices)

def receipt(prices):
    return str(total(prices))

def label():
    return 'cart'

def _ping():
    _pong()

def _pong():
    _ping()
//- tests/conftest.py
import pytest
from shop.cart import receipt

@pytest.fixture
def paper():
    return receipt([1])
//- tests/test_cart.py
from shop.cart import label, total

def test_total():
    assert total([1]) == 1

def test_paper(paper):
    assert paper

def test_label():
    assert label()
";

fn ask(sandbox: &Sandbox, words: &[&str]) -> Value {
    serde_json::from_str(&sandbox.stdout(&[words, &["--json"]].concat())).unwrap()
}

fn names(answer: &Value) -> String {
    answer["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap().trim_start_matches("tests/test_cart.py::"))
        .join(" ")
}

fn rename(sandbox: &Sandbox, symbol: &str, new: &str) {
    fs::write(sandbox.root.join(".git/rename"), sandbox.cgctl(&["rename", symbol, new]).stdout).unwrap();
    sandbox.git("apply .git/rename");
}

#[test]
fn tests_are_named_nearest_first_and_through_fixtures() {
    let answer = ask(&Sandbox::with(SHOP), &["tests", "total"]);
    assert_eq!(names(&answer), "test_total test_paper");
    assert!(answer["commands"][0].as_str().unwrap().contains("tests/test_cart.py::test_paper"), "{answer}");
}

#[test]
fn an_edit_names_its_own_tests_and_a_setting_widens_to_all() {
    let sandbox = Sandbox::with(SHOP);
    sandbox.commit();
    let cart = fs::read_to_string(sandbox.root.join("shop/cart.py")).unwrap();
    sandbox.write("shop/cart.py", cart.replace("'cart'", "'basket'"));
    assert_eq!(names(&ask(&sandbox, &["tests"])), "test_label");
    sandbox.write("pytest.ini", "[pytest]\n");
    assert_eq!(ask(&sandbox, &["tests"])["total"], 3);
}

#[test]
fn a_rename_keeps_line_ends_and_encodings() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "int ring(void) {\r\n  return 1; /* ring */\r\n}");
    sandbox.write("b.c", wide("\u{feff}int ring(void);\nint door(void) { return ring(); }\n"));
    sandbox.commit();
    rename(&sandbox, "ring", "chime");
    let read = |path: &str| fs::read(sandbox.root.join(path)).unwrap();
    assert_eq!(read("a.c"), b"int chime(void) {\r\n  return 1; /* ring */\r\n}");
    assert_eq!(read("b.c"), wide("\u{feff}int chime(void);\nint door(void) { return chime(); }\n"));
}

#[test]
fn a_class_takes_its_file_with_it_where_the_language_wants_that() {
    let sandbox = Sandbox::with(
        "//- Bell.java\npublic class Bell { Bell() {} }\n//- Door.java\nclass Door { Bell it = new Bell(); }\n",
    );
    sandbox.commit();
    rename(&sandbox, "Bell", "Gong");
    let read = |path: &str| fs::read_to_string(sandbox.root.join(path)).unwrap();
    assert_eq!(read("Gong.java"), "public class Gong { Gong() {} }\n");
    assert_eq!(read("Door.java"), "class Door { Gong it = new Gong(); }\n");
}

#[test]
fn a_clash_is_refused_and_a_key_that_may_fit_is_listed() {
    let sandbox = Sandbox::with(SHOP);
    let refusal = String::from_utf8(sandbox.cgctl(&["rename", "total", "label"]).stderr).unwrap();
    assert!(refusal.contains("shop/cart.py:7"), "{refusal}");
    sandbox.write("a.ts", "interface Clock { now(): number }\nfunction make() { return { now() { return 1; } }; }\nexport const clock: Clock = make();\n");
    let plan = ask(&sandbox, &["rename", "Clock.now", "time"]);
    assert!(plan["total"] == 2 || plan["unseen"][0]["line"] == 2, "{plan}");
}

#[test]
fn a_rename_lists_an_assignment_that_makes_a_function_fit() {
    let sandbox = Sandbox::with(
        "//- a.ts
interface Ask { (): void; drop(): void }
export const ask: Ask = (() => {
  const made = () => {};
  made.drop = () => {};
  return made;
})();
",
    );
    let plan = ask(&sandbox, &["rename", "Ask.drop", "remove"]);
    assert_eq!(plan["unseen"][0]["line"], 4, "{plan}");
}

#[test]
fn an_enum_is_renamed_in_the_imports_of_its_variants() {
    let code = "pub enum Mood { A, B }\nmod m { use crate::Mood::{A, B}; }\nfn f() { use crate::Mood::A; }\nfn g() { use Mood::*; }\n";
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\"\n");
    sandbox.write("src/lib.rs", code);
    sandbox.commit();
    rename(&sandbox, "Mood", "Temper");
    assert_eq!(fs::read_to_string(sandbox.root.join("src/lib.rs")).unwrap(), code.replace("Mood", "Temper"));
}

#[test]
fn a_rename_lists_the_macros_that_may_call_or_paste_the_name() {
    let sandbox = Sandbox::with(
        "//- a.c
#define twice(x) (2 * (x))
#define apply(op, x) op(x)
#define jump(to) if (code == to) goto at_##to
enum { STOP };
int run(int code) {
  jump(STOP);
  return apply(twice, 1);
at_STOP:
  return 0;
}
",
    );
    for (name, line) in [("twice", 7), ("STOP", 3)] {
        let plan = ask(&sandbox, &["rename", name, "other"]);
        assert_eq!(plan["unseen"][0]["line"], line, "{plan}");
    }
}

#[test]
fn a_type_that_serves_without_being_named_is_not_listed() {
    let sandbox = Sandbox::with(
        "//- a.c
enum Mood { CALM };
enum Idle { NAP };
static struct Pair {
  int left;
} pair;
int main(void) { return CALM + pair.left; }
",
    );
    assert_eq!(names(&ask(&sandbox, &["unreferenced", "--include-public"])), "Idle");
}

#[test]
fn symbols_that_only_use_each_other_are_a_group() {
    let answer = ask(&Sandbox::with(SHOP), &["unreferenced"]);
    assert_eq!(names(&answer), "_ping _pong");
    assert!(answer["rows"][0]["group"].is_u64() && answer["rows"][0]["group"] == answer["rows"][1]["group"]);
}
