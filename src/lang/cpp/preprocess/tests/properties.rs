//! Whatever the text, repair ends, and every offset leads back to the right place.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::super::lexer::Lexer;
use super::repair_last;

const WORDS: &str = "( ) ( ) ( ) { } { } [ ] < > ; ; , , * & = : :: ... ~ . -> ->* ## # ' \" \"s\" R\"( \\ /* */ // é 1 \
    a b a b A B F G F( G( TEST( API __x int void const static struct class enum namespace template typename \
    operator new using if else for case return asm typeof decltype requires export import module public this \
    foreach emit __attribute__ ASSIGN_A( Q_D( extern friend";

const LINES: &[&str] = &[
    "",
    "",
    "#if A",
    "#if 0",
    "#ifndef B",
    "#elif B",
    "#else",
    "#endif",
    "#undef A",
    "#include <a>",
    "#define B",
    "#define A namespace a {",
    "#define F(x, ...) int x##x G(__VA_ARGS__) x #x",
    "#define G(x) for (x; x;)",
    "<<<<<<< a",
    "=======",
    ">>>>>>> b",
];

fn text() -> impl Strategy<Value = String> {
    let word = prop::sample::select(WORDS.split(' ').collect::<Vec<_>>());
    let piece = prop_oneof![
        12 => (word, prop::sample::select(&[" ", " ", ""][..])).prop_map(|(word, gap)| format!("{word}{gap}")),
        2 => prop::sample::select(LINES).prop_map(|line| format!("\n{line}\n")),
        1 => Just("\n#define G(x) ".to_owned()),
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1024, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn offsets_are_true(text in text(), path in prop::sample::select(&["a.c", "a.cc", "a.h"][..])) {
        let fixture = format!("//- {path}\n{text}");
        let (repaired, source) = repair_last(&fixture);
        for token in Lexer::fragment(&repaired.text, true) {
            let (offset, first) = (token.at as usize, token.text.as_bytes()[0]);
            let at = repaired.source_offset(offset);
            prop_assert!(at <= source.len());
            prop_assert!(!repaired.is_written(offset) || source.as_bytes()[at] == first, "{}", repaired.text);
        }
        for erased in &repaired.erased {
            let line = source.split('\n').nth(erased.position.line as usize - 1).unwrap();
            prop_assert!(line[erased.position.column as usize..].starts_with(erased.name.as_str()));
            prop_assert!(erased.offset <= repaired.text.len());
        }
        prop_assert!(repaired.asides.iter().all(|aside| source.get(aside.source.clone()).is_some()));
    }
}
