//! Shows the grammars syntax that they do not know as syntax that they do, byte for byte.
//!
//! Nodes spell the text as it was saved, so a disguise inside a string or a comment changes nothing.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::Syntax;
use crate::facts::LanguageId;
use crate::lang::typescript::{JAVASCRIPT, TYPESCRIPT};
use crate::syntax::Tree;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

fn fill(shown: &mut Cow<[u8]>, range: Range<usize>, byte: u8) {
    shown.to_mut()[range].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = byte);
}

/// For what the grammars may misread without an error.
pub fn always(text: &str) -> Cow<'_, [u8]> {
    static USING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)(?:^|[;{(])[ \t]*(await[ \t]+)?(using)[ \t]+[\w$]+\s*(?:[=:]|of\s)"));
    static IMPORTED_TYPE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?:\btypeof\s+|<\s*)(import\((?:"[^"\n]*"|'[^'\n]*')\))"#));
    let mut shown = Cow::Borrowed(text.as_bytes());
    let holds = |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    for at in memchr::memmem::find_iter(text.as_bytes(), "export type *") {
        fill(&mut shown, at + "export".len()..at + "export type".len(), b' ');
    }
    for found in holds("using ").then(|| USING.captures_iter(text)).into_iter().flatten() {
        found.get(1).into_iter().for_each(|word| fill(&mut shown, word.range(), b' '));
        found.get(2).into_iter().for_each(|word| shown.to_mut()[word.range()].copy_from_slice(b"const"));
    }
    // As one identifier, which the extractor knows by its text.
    for found in holds("import(").then(|| IMPORTED_TYPE.captures_iter(text)).into_iter().flatten() {
        found.get(1).into_iter().for_each(|import| fill(&mut shown, import.range(), b'_'));
    }
    shown
}

/// Says whether anything was found to disguise.
pub fn after_errors(language: LanguageId, tree: &Tree<Syntax>, shown: &mut Cow<[u8]>) -> bool {
    let (text, before) = (tree.text_at(0..shown.len()), shown.to_vec());
    if language != JAVASCRIPT.id {
        blank_variance(text, shown);
    }
    if language == TYPESCRIPT.id {
        end_members(text, shown);
    } else {
        hide_ampersands(tree, shown);
    }
    **shown != *before
}

/// The `in` and `out` of `<in T, out U>`.
fn blank_variance(text: &str, shown: &mut Cow<[u8]>) {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[<,]\s*(?:const\s+)?(in\s+out|in|out)\s+([\w$]+)"));
    for found in MARKS.captures_iter(text) {
        // `out` may be a name too.
        let is_operator = matches!(&found[2], "as" | "in" | "of" | "instanceof" | "satisfies" | "extends");
        found.get(1).filter(|_| !is_operator).into_iter().for_each(|marks| fill(shown, marks.range(), b' '));
    }
}

/// In JSX the grammar takes each `&` to start an entity. Outside types, a `|` stands wherever an `&` can.
fn hide_ampersands(tree: &Tree<Syntax>, shown: &mut Cow<[u8]>) {
    let operations =
        tree.root().descendants().filter(|it| matches!(it.kind(), Syntax::IntersectionType | Syntax::Binary));
    let operators: FxHashSet<usize> =
        operations.filter_map(|it| Some(it.child(Syntax::Token)?.start())).collect();
    let text = tree.text_at(0..shown.len());
    for at in memchr::memchr_iter(b'&', text.as_bytes()) {
        let is_double = text[at + 1..].starts_with('&') || text[..at].ends_with('&');
        if !is_double && !operators.contains(&at) {
            shown.to_mut()[at] = b'|';
        }
    }
}

/// The grammar takes a line that starts with `<T>` to go on from the member above, unless that has a
/// semicolon. Supplies those.
fn end_members(text: &str, shown: &mut Cow<[u8]>) {
    let (mut offset, mut may_have_ended) = (0, false);
    for line in text.split_inclusive('\n') {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        let opens_generics = code.strip_prefix('<').is_some_and(|rest| !rest.starts_with([' ', '<', '=']));
        if may_have_ended && opens_generics && indent > 0 {
            shown.to_mut()[offset + indent - 1] = b';';
        }
        let code = code.split("//").next().unwrap_or_default().trim_end();
        if !code.is_empty() && !code.starts_with("/*") && !code.starts_with('*') {
            let is_last = |last: char| last.is_alphanumeric() || ">)]}\"'".contains(last);
            may_have_ended = code.ends_with(is_last) && !code.ends_with("=>");
        }
        offset += line.len();
    }
}
