//! Syntax that Rust has and the grammar lacks, shown to the parser as something of the same length.

use std::ops::Range;

use itertools::Itertools;

use super::tokens::{Sort, Token, Tokens};

/// The grammar takes these for keywords, so it lets no macro have their names.
const RESERVED: &str = "try str bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// How far the end of a bracket is sought, and how many errors are matched with attributes.
const MAX_TOKENS: isize = 64;
const MAX_ERRORS: usize = 256;

/// What to parse in place of `shown`, which gave `errors`. `None` if it holds no such syntax.
pub fn respelled(shown: &[u8], errors: &[Range<usize>]) -> Option<Vec<u8>> {
    if errors.is_empty() {
        return None;
    }
    let text = std::str::from_utf8(shown).ok()?;
    let tokens = Tokens::new(text).collect_vec();
    let mut better = shown.to_vec();
    for index in 0..tokens.len() {
        let Some((count, stand_in)) = replacement(text, &tokens, index, errors) else { continue };
        let range = tokens[index].range.start..tokens[index + count - 1].range.end;
        better[range.clone()].fill(b' ');
        better[range].iter_mut().zip(stand_in.bytes()).for_each(|(byte, new)| *byte = new);
    }
    (better != shown).then_some(better)
}

/// How many tokens to replace from an index on, and by what.
fn replacement(
    text: &str,
    tokens: &[Token],
    index: usize,
    errors: &[Range<usize>],
) -> Option<(usize, &'static str)> {
    let token = |steps: isize| index.checked_add_signed(steps).and_then(|at| tokens.get(at));
    let word = |steps| token(steps).and_then(|token| text.get(token.range.clone())).unwrap_or_default();
    let is_name = |steps| token(steps).is_some_and(|token| token.sort == Sort::Word);
    let count_to = |closer: &str| (1..MAX_TOKENS).find(|&steps| word(steps) == closer);
    Some(match (word(-1), word(0), word(1)) {
        (_, "safe" | "gen", "fn") | (_, "safe" | "unsafe", "static") | (_, "auto" | "const", "trait") => {
            (1, "")
        }
        (_, "default", "impl" | "type" | "const") | (_, "async", "Fn" | "FnMut" | "FnOnce") => (1, ""),
        ("impl", "const", _) | ("async", "gen", _) | (_, ":", ">") => (1, ""),
        (_, "box", _) if is_name(1) => (1, ""),
        (_, "become", _) => (1, "return"),
        (_, "~", "const") => (2, ""),
        (_, "[", "const") if word(2) == "]" => (3, ""),
        ("dyn", lifetime, "+") if lifetime.starts_with('\'') => (2, ""),
        ("where" | ",", "(", ")") if word(2) == ":" && word(3) != ":" => (2, "T"),
        (_, name, "!") if matches!(word(2), "(" | "[" | "{") && RESERVED.split(' ').contains(&name) => {
            (1, &"mmmmm"[..name.len()])
        }
        // The rest of a struct that is assigned to.
        ("," | "{", ".", ".") if [word(2), word(3)] == ["}", "="] && word(4) != ">" => (2, ""),
        // The lifetimes of a closure.
        (_, "for", "<") => {
            let last = count_to(">").filter(|&last| matches!(word(last + 1), "|" | "move" | "async"))?;
            (last.unsigned_abs() + 1, "")
        }
        // An attribute where the grammar has none: in a pattern, a tuple or a closure's parameters.
        ("{" | "," | "(" | "|" | "=", "#", "[") => {
            let last = count_to("]").filter(|&last| !(2..last).any(|steps| word(steps) == "["))?;
            let own = token(0)?.range.start..token(last)?.range.end;
            let is_blamed = errors.iter().take(MAX_ERRORS).any(|error| own.contains(&error.start));
            let binds = word(last + 1).starts_with(char::is_lowercase) && matches!(word(last + 2), "," | "}");
            let is_in_pattern =
                binds || word(last + 1) == "ref" || [word(last + 2), word(last + 3)] == [":", "_"];
            (is_blamed || is_in_pattern).then_some((last.unsigned_abs() + 1, ""))?
        }
        _ => return None,
    })
}
