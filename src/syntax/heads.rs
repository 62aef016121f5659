//! Takes a signature's text apart, for a language to say which piece is what. It runs only on the few functions
//! that a comparison shows, so facts need not keep the text of every type.

use std::ops::Range;

use crate::facts::{Decl, Flags};
use crate::index::language::conventions::Head;

/// For a head in which the name is followed by one piece for each parameter. `result` is given the text before
/// the name, and that after the parameters.
pub fn read(text: &str, function: &Decl, result: fn(&str, &str) -> String) -> Head {
    let name = find_word(text, &function.name).unwrap_or(0..0);
    let Some((pieces, tail)) = parameter_list(&text[name.end..]) else { return Head::untyped(function) };
    // A receiver is written, and is no parameter.
    let has_receiver = pieces.len() > function.params.len();
    let mut pieces = pieces.into_iter().enumerate();
    let params = function.params.iter().map(|param| {
        let is_its = |&(index, piece): &(usize, &str)| match param.name.is_empty() {
            true => index > 0 || !has_receiver,
            false => find_word(piece, &param.name).is_some(),
        };
        let ty = pieces.find(is_its).map(|(_, piece)| type_in(piece, &param.name));
        (param.name.to_string(), ty.unwrap_or_default())
    });
    let has_result = function.ty.is_known() && !function.has(Flags::CONSTRUCTOR);
    let result = has_result.then(|| result(&text[..name.start], tail)).filter(|result| !result.is_empty());
    Head { params: params.collect(), result }
}

/// What follows a mark.
pub fn after(mark: &str, text: &str) -> String {
    text.split_once(mark).map_or("", |(_, rest)| rest.trim()).to_owned()
}

pub fn find_word(text: &str, word: &str) -> Option<Range<usize>> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let stands_alone = |range: &Range<usize>| {
        let rest = &text[range.end..];
        !text[..range.start].ends_with(is_letter) && !rest.starts_with(is_letter) && !rest.starts_with("::")
    };
    text.match_indices(word).map(|(start, _)| start..start + word.len()).find(stands_alone)
}

/// Each character with the number of brackets around it. A bracket is outside itself.
pub fn nesting(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let mut depth = 0usize;
    text.char_indices().map(move |(offset, character)| {
        let closes =
            matches!(character, ')' | ']' | '}') || character == '>' && !text[..offset].ends_with(['-', '=']);
        depth = depth.saturating_sub(closes.into());
        let around = depth;
        depth += usize::from(matches!(character, '(' | '[' | '{' | '<'));
        (offset, character, around)
    })
}

/// The parameters in the first parentheses, and what follows those.
pub fn parameter_list(text: &str) -> Option<(Vec<&str>, &str)> {
    let mut characters = nesting(text);
    let mut start = characters.find(|&(_, character, depth)| character == '(' && depth == 0)?.0 + 1;
    let mut pieces = Vec::new();
    for (offset, character, depth) in characters {
        if depth == 0 || character == ',' && depth == 1 {
            pieces.extend(Some(text[start..offset].trim()).filter(|piece| !piece.is_empty()));
            start = offset + 1;
        }
        if depth == 0 {
            return Some((pieces, &text[start..]));
        }
    }
    Some((pieces, ""))
}

/// The type in `name: type = default` or in `type name = default`.
fn type_in(parameter: &str, name: &str) -> String {
    let outermost = |text: &str, wanted: char, unless: fn(&str, &str) -> bool| {
        let is_it = |&(at, character, depth): &(usize, char, usize)| {
            character == wanted && depth == 0 && !unless(&text[..at], &text[at + 1..])
        };
        nesting(text).find(is_it).map(|(at, ..)| at)
    };
    let written =
        &parameter[..outermost(parameter, '=', |_, rest| rest.starts_with('>')).unwrap_or(parameter.len())];
    if let Some(colon) = outermost(written, ':', |head, rest| head.ends_with(':') || rest.starts_with(':')) {
        return written[colon + 1..].trim().to_owned();
    }
    match written.rfind(name).filter(|_| !name.is_empty()) {
        Some(at) => format!("{}{}", &written[..at], &written[at + name.len()..]).trim().to_owned(),
        None => written.trim().to_owned(),
    }
}
