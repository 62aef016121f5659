//! Macros that the project defines.

use expect_test::expect;

use super::{check, repair_last};

#[test]
fn specifiers_types_and_namespaces_are_expanded() {
    check(
        r#"
//- api.h
#define API __attribute__((visibility("default")))
#define PUBLIC(type) extern API type
#define no_return void __attribute__((noreturn))
#define NS shop
#define NS_OPEN namespace NS { inline namespace v1 {
#define NS_CLOSE } }
//- a.cc
#include "api.h"
NS_OPEN
class API Till {};
PUBLIC(const char *) name();
no_return fail();
NS_CLOSE
NS::Till till;
"#,
        expect![[r#"
            namespace shop { inline namespace v1 {
            class Till {};
            extern const char * name();
            void fail();
            } }
            shop ::Till till;
        "#]],
    );
}

#[test]
fn declarations_are_pasted_together() {
    check(
        r#"
//- a.cc
#define GETTER(type, name) type get_##name() const { return name##_; }
#define CALL(name, ...) void name() { log(#name __VA_OPT__(,) __VA_ARGS__); }
#define COLOURS(X) X(Red) X(Green)
#define ITEM(name) k##name,
struct Box { GETTER(int, size) CALL(shut) CALL(open, 1, 2) };
enum Colour { COLOURS(ITEM) };
"#,
        expect![[r#"
            struct Box { int get_size () const { return size_ ; } void shut () { log( "" ); } void open () { log( "" , 1, 2 ); } };
            enum Colour { kRed , kGreen , };
        "#]],
    );
}

#[test]
fn expressions_and_statements_stay_calls() {
    check(
        r#"
//- a.c
#define TRACE(x)
#define CHECK(x) if (!(x)) return
#define TWICE(x) ((x) + (x))
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define cast(type, x) ((type)(x))
void run(void) {
  TRACE(name());
  CHECK(ready());
  EACH(i, count()) use(TWICE(next()), cast(char *, i));
}
"#,
        expect![[r#"
            void run(void) {
            TRACE(name());
            CHECK(ready());
            for (int i = 0; i < ( count() ); i ++) use(TWICE(next()), cast( sizeof ( char * ) , i));
            }
        "#]],
    );
}

#[test]
fn definitions_hold_in_order_and_in_their_own_arm() {
    check(
        r#"
//- a.c
int local;
#define local static
local int first;
#undef local
int *local;
#ifdef SMALL
#define WORD short
WORD narrow;
#else
#define WORD long
#endif
WORD chosen;
"#,
        expect![[r#"
            int local;
            static int first;
            int *local;
            short narrow;
            long chosen;
        "#]],
    );
}

#[test]
fn a_function_keeps_the_name_of_its_stub() {
    check(
        r#"
//- log.h
#define note(text)
//- a.c
#include "log.h"
void note(const char *text) {}
"#,
        expect![[r#"
            void note(const char *text) {}
        "#]],
    );
}

#[test]
fn a_namesake_of_an_unseen_macro_keeps_its_name() {
    check(
        r#"
//- other.h
#define BYTE unsigned char
#define WORD short
#define OUT
//- a.c
typedef char BYTE;
enum size { WORD, OUT };
int is_word(int size) { return size == WORD || size == OUT; }
"#,
        expect![[r#"
            typedef char BYTE;
            enum size { WORD, OUT };
            int is_word(int size) { return size == WORD || size == OUT; }
        "#]],
    );
}

#[test]
fn a_test_is_named_by_its_argument() {
    check(
        r#"
//- a.cc
#define CASE(suite, name) struct suite##_##name : suite { void Body(); }; void suite##_##name::Body()
#define STEP(name) static void step_##name()
CASE(Doors, Open) { go(); }
STEP(shut) { go(); }
"#,
        expect![[r#"
            void Open ( ) { go(); }
            static void step_shut () { go(); }
            test: void Open ( ) in Some("Doors")
        "#]],
    );
}

#[test]
fn a_macro_that_uses_itself_ends() {
    check(
        r#"
//- a.c
#define ONE static TWO
#define TWO const ONE
ONE int x;
"#,
        expect![[r#"
            static const int x;
        "#]],
    );
}

#[test]
fn an_expansion_past_the_limit_is_given_up() {
    let levels = (1..30).map(|level| format!("#define M{level} int M{0} M{0}\n", level - 1));
    let fixture = format!("//- a.c\n#define M0 int\n{}M29 x;\n", levels.collect::<String>());
    assert_eq!(repair_last(&fixture).0.text, "M29 x;\n");
}

#[test]
fn a_repeated_argument_is_written_once() {
    let (repaired, _) = repair_last("//- a.c\n#define BOTH(x) int a = x, b = x;\n  BOTH(\n next())\n");
    let uses =
        repaired.text.match_indices("next").map(|(at, _)| (repaired.position(at), repaired.is_written(at)));
    let uses: Vec<_> =
        uses.map(|(position, is_written)| (position.line, position.column, is_written)).collect();
    assert_eq!(uses, [(3, 1, true), (3, 1, false)]);
    let erased = &repaired.erased[0];
    assert_eq!((erased.name.as_str(), erased.position.line, erased.position.column), ("BOTH", 2, 2));
}
