//! Conditionals, merge conflicts and module syntax.

use expect_test::expect;

use super::super::condition::{MacroState, evaluate, platform_macro};
use super::{check, repair_last};

#[test]
fn whole_arms_all_stay() {
    check(
        r#"
//- a.c
#if FAST
int pace(void) { return 2; }
#else
int pace(void) { return 1; }
#endif
int sizes[] = {
#ifdef WIDE
8,
#else
4,
#endif
};
"#,
        expect![[r#"
            int pace(void) { return 2; }
            int pace(void) { return 1; }
            int sizes[] = {
            8,
            4,
            };
        "#]],
    );
}

#[test]
fn of_arms_that_split_something_the_compiled_one_stays() {
    check(
        r#"
//- a.c
#ifdef __BORLANDC__
int open_door(long far_key)
#else
int open_door(int key)
#endif
{
#ifndef NO_LOCK
  if (fits(key)) {
#else
  if (always()) {
#endif
    turn(
#if 1
    left(),
#elif OTHER
    right(),
#endif
    key);
  }
}
"#,
        expect![[r#"
            int open_door(int key)
            {
            if (fits(key)) {
            turn(
            left(),
            key);
            }
            }
            aside: int open_door(long far_key)
            aside: if (always()) {
        "#]],
    );
}

#[test]
fn lone_braces_under_opposite_tests_are_not_both_kept() {
    check(
        r#"
//- a.c
void run(void) {
#ifdef EAGER
  while (more()) {
#endif
#ifndef EAGER
  if (more()) {
#endif
  }
}
"#,
        expect![[r#"
            void run(void) {
            if (more()) {
            }
            }
            aside: while (more()) {
        "#]],
    );
}

#[test]
fn a_switched_off_arm_stays_only_if_it_is_code() {
    check(
        r#"
//- a.c
#if 0
This isn't ready, so don't use it.
#endif
#if 0
int spare(void) { return 0; }
#endif
"#,
        expect![[r#"
            int spare(void) { return 0; }
        "#]],
    );
}

#[test]
fn both_sides_of_a_conflict_stay() {
    check(
        r#"
//- a.c
int count(void) {
<<<<<<< ours
  return one();
=======
  return two();
>>>>>>> theirs
}
"#,
        expect![[r#"
            int count(void) {
            return one();
            return two();
            }
        "#]],
    );
}

#[test]
fn module_syntax_goes() {
    check(
        r#"
//- a.cppm
module;
#include <vector>
export module shop.till:cash;
import :coins;
export int total();
export { int tax(); }
namespace shop { export struct Till { int sum; }; int hidden(); }
module :private;
"#,
        expect![[r#"
            int total(); int tax();
            namespace shop { struct Till { int sum; }; int hidden(); }
            export: int total();
            export: int tax();
            export: struct Till { int sum; };
        "#]],
    );
}

#[test]
fn conditions_name_every_arm_but_the_guard() {
    let (repaired, _) = repair_last(
        "//- a.h\n#ifndef A_H\n#define A_H\nint a;\n#if !defined X\nint b;\n#elif N > 1 /* many */\nint c;\n#else\nint d;\n#endif\n#endif",
    );
    let condition = |name| repaired.condition(repaired.text.find(name).unwrap()).as_str();
    assert_eq!(
        ["a;", "b;", "c;", "d;"].map(condition),
        ["", "-defined(X)", "+defined(X)\n+N > 1", "+defined(X)\n-N > 1"]
    );
}

#[test]
fn an_imported_partition_is_named_in_full() {
    let (repaired, _) = repair_last("//- a.cppm\nexport module a.b:c;\nexport import :d;\nimport <map>;\n");
    let names: Vec<_> = repaired.directives.iter().map(|directive| directive.name.as_str()).collect();
    assert_eq!(names, ["a.b:c", "a.b:d", "map"]);
}

#[test]
fn tests_have_three_values() {
    let macros = &mut |name: &str| match name {
        "TWO" => MacroState::Defined(Some(2)),
        "NONE" => MacroState::Undefined,
        _ => MacroState::Unknown,
    };
    for (test, value) in [
        ("defined(TWO) && !defined NONE", Some(true)),
        ("TWO * 3 + 1 == 7 && 0x10 >> TWO == 4", Some(true)),
        ("NONE ? 1 : TWO < 2", Some(false)),
        ("OTHER || TWO", Some(true)),
        ("has(<x.h>) && NONE", Some(false)),
        ("OTHER && TWO", None),
        ("1 / NONE", None),
        ("(TWO", None),
        (&"(".repeat(100_000), None),
    ] {
        assert_eq!(evaluate(test, macros), value, "{test}");
    }
}

#[test]
fn the_platform_is_known_by_its_usual_names() {
    let state = |is_set| if is_set { MacroState::Defined(Some(1)) } else { MacroState::Undefined };
    for name in ["_WIN32", "WIN32", "OS_WIN", "Q_OS_WIN", "APP_PLATFORM_WINDOWS"] {
        assert_eq!(platform_macro(name), state(cfg!(windows)), "{name}");
    }
    assert_eq!(platform_macro("__linux__"), state(cfg!(target_os = "linux")));
    assert_eq!(platform_macro("HAVE_LINUX"), MacroState::Unknown);
}
