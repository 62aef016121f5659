//! What holds of every language, and how their lexicons differ.

use crate::index::language::lexicon::passages;

#[test]
fn preludes_parse_whole() {
    for language in super::all().sources() {
        assert_eq!(super::all().prelude(language).outline.gaps, [], "{}", language.name);
    }
}

#[track_caller]
fn check(language: &str, text: &str, expected: &[&str]) {
    let lexicon = super::all().by_name(language).unwrap().lexicon;
    let found: Vec<&str> = passages(lexicon, text).into_iter().map(|it| &text[it.whole]).collect();
    assert_eq!(found, expected);
}

#[test]
fn quotes_in_characters_and_numbers_open_nothing() {
    check("c", r#"f('"', 1'000, '\'', L"a\"//"); // it's"#, &[r#"L"a\"//""#, "// it's"]);
    check("rust", r#"fn f<'a>(x: &'a str) { g('"', "b") }"#, &[r#""b""#]);
}

#[test]
fn raw_strings_end_at_their_own_mark() {
    check("c", r#"R"x(a)" \)x" /* /* */ b"#, &[r#"R"x(a)" \)x""#, "/* /* */"]);
    check("csharp", r##"@"a\""b" + """c"d""" + @e"##, &[r#"@"a\""b""#, r#""""c"d""""#]);
    check("rust", r##"r#"a" \"# r#type /* /* */ */ b"##, &[r##"r#"a" \"#"##, "/* /* */ */"]);
}

#[test]
fn templates_nest_and_a_stray_quote_costs_one_line() {
    check("javascript", "`a${b(`c${d}`)}` + /\\/\\'/ + it's\n'e'", &["`a${b(`c${d}`)}`", "'s", "'e'"]);
    check("python", "a // f'#{b}' # 'c'\n'''d\n'e'''", &["f'#{b}'", "# 'c'", "'''d\n'e'''"]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_gives_ordered_passages(text in r#"[Rr@#"'`\\/*${}()é \n]{0,24}"#) {
        for lexicon in super::all().sources().map(|language| language.lexicon) {
            let mut end = 0;
            for passage in passages(lexicon, &text) {
                assert!(end <= passage.whole.start && text[passage.whole.clone()].contains(&text[passage.content]));
                end = passage.whole.end;
            }
        }
    }
}
