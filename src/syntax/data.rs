//! Hides long tables of numbers from the parser, whose tree takes some seventy bytes for each of theirs.

use std::borrow::Cow;
use std::ops::Range;

/// A shorter text is not looked at.
const MIN_TEXT_BYTES: usize = 64 << 10;
const MIN_TABLE_BYTES: usize = 4 << 10;

/// The text with spaces for the middle of each table. Its first and last items stay, and so does every line end.
pub(super) fn without_tables(text: &[u8]) -> Cow<'_, [u8]> {
    let mut shown = Cow::Borrowed(text);
    // A table covers one of these stretches, and other code shows within a few bytes that it is none.
    let starts_word = |pair: &[u8]| pair[1].is_ascii_alphabetic() && pair[0].is_ascii_whitespace();
    let may_have_table = text.len() >= MIN_TEXT_BYTES
        && text.chunks_exact(MIN_TABLE_BYTES / 2).any(|it| !it.windows(2).any(starts_word));
    for table in if may_have_table { tables(text) } else { Vec::new() } {
        shown.to_mut()[table].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    shown
}

/// The same for a pass ahead of the parser.
pub fn text_without_tables(text: &str) -> Cow<'_, str> {
    match without_tables(text.as_bytes()) {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(shown) => Cow::Owned(String::from_utf8(shown).expect("a table is all ASCII")),
    }
}

/// Each lies between two commas of one list, and has nothing but numbers and balanced brackets.
fn tables(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut commas, mut depth, mut is_in_number) =
        (Vec::new(), None::<Range<usize>>, 0usize, false);
    for (at, &byte) in text.iter().chain(b";").enumerate() {
        is_in_number = byte.is_ascii_digit()
            || is_in_number && (byte.is_ascii_alphabetic() || matches!(byte, b'.' | b'_'));
        match byte {
            _ if is_in_number => {}
            b' ' | b'\t' | b'\n' | b'-' | b'+' => {}
            b',' if depth == 0 => commas.get_or_insert(at..at).end = at,
            b'{' | b'[' | b'(' if commas.is_some() => depth += 1,
            b'}' | b']' | b')' if depth > 0 => depth -= 1,
            b',' => {}
            _ => {
                found.extend(commas.take().filter(|it| it.len() >= MIN_TABLE_BYTES));
                depth = 0;
            }
        }
    }
    found
}
