//! The types of literals and the normal spelling of keyword types, where `long` has 64 bits.

use crate::facts::{Name, Term};
use crate::name;

/// The digits of an integer literal without separators, their radix, and the suffix in lower case.
fn split_integer(text: &str) -> (String, u32, String) {
    let mut digits = text.to_ascii_lowercase();
    digits.retain(|character| character != '\'');
    let suffix = digits.split_off(digits.trim_end_matches(['u', 'l', 'z']).len());
    let (radix, prefix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, 2),
        [b'0', b'b', ..] => (2, 2),
        [b'0', _, ..] => (8, 1),
        _ => (10, 0),
    };
    digits.drain(..prefix);
    (digits, radix, suffix)
}

pub fn integer_value(text: &str) -> Option<u64> {
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (digits, radix, _) = split_integer(text);
    u64::from_str_radix(&digits, radix).ok()
}

pub fn number(text: &str) -> Term {
    let text = text.trim_start_matches(['-', '+']);
    if text.len() < 10 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Term::Literal { ty: name!("int"), zero: text == "0" };
    }
    let (digits, radix, suffix) = split_integer(text);
    let Ok(value) = u64::from_str_radix(&digits, radix) else {
        let ty = match text.chars().last() {
            Some('f' | 'F') => name!("float"),
            Some('l' | 'L') => name!("long double"),
            _ => name!("double"),
        };
        return Term::Literal { ty, zero: false };
    };
    let fits = |bits: u32| value >> bits == 0;
    let is_long =
        suffix.contains(['l', 'z']) || !fits(if radix == 10 && suffix.is_empty() { 31 } else { 32 });
    let is_unsigned = suffix.contains('u') || !fits(if is_long { 63 } else { 31 });
    let longs = if suffix.contains("ll") { 2 } else { usize::from(is_long) };
    Term::Literal { ty: integer_type(is_unsigned, longs), zero: value == 0 }
}

fn integer_type(is_unsigned: bool, longs: usize) -> Name {
    match (is_unsigned, longs) {
        (false, 0) => name!("int"),
        (false, 1) => name!("long"),
        (false, _) => name!("long long"),
        (true, 0) => name!("unsigned int"),
        (true, 1) => name!("unsigned long"),
        (true, _) => name!("unsigned long long"),
    }
}

/// The type of the characters in a string or character literal.
pub fn character_type(text: &str) -> Name {
    match text.as_bytes() {
        [b'L', ..] => name!("wchar_t"),
        [b'u', b'8', ..] => name!("char"),
        [b'u', ..] => name!("char16_t"),
        [b'U', ..] => name!("char32_t"),
        _ => name!("char"),
    }
}

/// The type that one word names, if the word is a keyword.
pub fn keyword_type(word: &str, is_c: bool) -> Option<Name> {
    match word {
        "void" | "bool" | "char" | "int" | "float" | "double" | "__int128" => Some(Name::new(word)),
        "wchar_t" | "char8_t" | "char16_t" | "char32_t" if !is_c => Some(Name::new(word)),
        "_Bool" => Some(name!("bool")),
        _ => None,
    }
}

/// The type that words such as `long unsigned int` name together.
pub fn sized_type(text: &str) -> Name {
    let count = |wanted: &str| text.split_whitespace().filter(|&word| word == wanted).count();
    let has = |word: &str| count(word) > 0;
    match has("unsigned") {
        true if has("char") => name!("unsigned char"),
        true if has("short") => name!("unsigned short"),
        true if has("__int128") => name!("unsigned __int128"),
        false if has("char") => name!("signed char"),
        false if has("short") => name!("short"),
        false if has("double") => name!("long double"),
        is_unsigned => integer_type(is_unsigned, count("long")),
    }
}
