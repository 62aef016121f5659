//! Shows the C++ grammar something that it can parse in place of valid code that it cannot.
//! These are the forms whose true spelling is needed, which a rewrite by the repair would lose.
//!
//! A disguise has the length of what it covers, and nodes still give the true text. None adds or
//! removes a quote, a line break or a comment's end, so one inside a string or comment does no harm.

use std::ops::Range;

use memchr::memmem;

use super::paths::is_word;

/// A range of the text, and the bytes that are repeated to fill it.
type Cover = (Range<usize>, &'static [u8]);

/// Takes the text and the range of a match.
type Disguise = fn(&str, Range<usize>) -> Option<Cover>;

const DISGUISES: &[(&str, Disguise)] = &[
    ("operator", operator_call),
    ("{}", braced_default),
    ("* =", unnamed_pointer_default),
    ("*[", array_of_pointers),
    ("* [", array_of_pointers),
    ("template ", explicit_instantiation),
    ("enum :", unnamed_enum_base),
];

pub fn disguise(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (pattern, disguise) in DISGUISES {
        let matches = memmem::find_iter(text.as_bytes(), pattern).map(|start| start..start + pattern.len());
        for (range, filling) in matches.filter_map(|found| disguise(text, found)) {
            bytes[range].iter_mut().zip(filling.iter().cycle()).for_each(|(byte, new)| *byte = *new);
        }
    }
    bytes
}

/// No disguise looks further than this many characters, so that their cost is linear.
const REACH: usize = 80;

fn end_of_run(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> usize {
    start + text[start..].chars().take(REACH).take_while(|&it| belongs(it)).map(char::len_utf8).sum::<usize>()
}

fn start_of_run(text: &str, end: usize, belongs: impl Fn(char) -> bool) -> usize {
    end - text[..end]
        .chars()
        .rev()
        .take(REACH)
        .take_while(|&it| belongs(it))
        .map(char::len_utf8)
        .sum::<usize>()
}

/// `x.operator=(y)` and `p = operator new(n)` get ordinary names.
fn operator_call(text: &str, found: Range<usize>) -> Option<Cover> {
    let qualifier = start_of_run(text, found.start, |it| is_word(it) || it == ':');
    let before = text[..qualifier].trim_end_matches(' ');
    let is_call = [".", "->", "!", "?", "=", "(", "&&", "return"].iter().any(|lead| before.ends_with(lead));
    if !is_call
        || before.ends_with("...")
        || text[..found.start].ends_with(is_word)
        || text[found.end..].starts_with(is_word)
    {
        return None;
    }
    let end = match &text[found.end..] {
        rest if rest.starts_with("()(") => found.end + 2,
        rest if rest.starts_with("/(") || rest.starts_with("/=(") => {
            end_of_run(text, found.end, |it| it != '(')
        }
        _ => end_of_run(text, found.end, |it| is_word(it) || " +-*%^&|~!=<>[]:".contains(it)),
    };
    text[end..].starts_with('(').then_some((found.end..end, b"_"))
}

/// The default argument `= {}` becomes a number.
fn braced_default(text: &str, found: Range<usize>) -> Option<Cover> {
    let is_default =
        text[..found.start].trim_end().ends_with('=') && text[found.end..].starts_with([',', ')']);
    is_default.then_some((found, b"0"))
}

/// The parameter `T* = nullptr` gets a name.
fn unnamed_pointer_default(_: &str, found: Range<usize>) -> Option<Cover> {
    Some((found.start + 1..found.end - 1, b"_"))
}

/// `new T*[n]` loses its stars.
fn array_of_pointers(text: &str, found: Range<usize>) -> Option<Cover> {
    let stars = start_of_run(text, found.start, |it| it == '*');
    let start = start_of_run(text, stars, |it| is_word(it) || " :<>,*".contains(it));
    text[start..stars].split(' ').any(|word| word == "new").then_some((stars..found.start + 1, b" "))
}

/// `extern template class V<int>;` becomes a statement that names the template.
fn explicit_instantiation(text: &str, found: Range<usize>) -> Option<Cover> {
    let start = text[..found.start].strip_suffix("extern ").map_or(found.start, str::len);
    let keyword = ["class ", "struct "].into_iter().find(|keyword| text[found.end..].starts_with(keyword));
    let end = keyword.map_or(found.start, |keyword| found.end + keyword.len());
    (!text[..start].ends_with(is_word)).then_some((start..end, b" "))
}

/// `enum : int {` loses its underlying type.
fn unnamed_enum_base(text: &str, found: Range<usize>) -> Option<Cover> {
    let end = end_of_run(text, found.end, |it| is_word(it) || " :".contains(it));
    let is_keyword = !text[..found.start].ends_with(is_word);
    (is_keyword && text[end..].starts_with(['{', '\n', '\r'])).then_some((found.end - 1..end, b" "))
}
