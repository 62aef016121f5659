//! Searches source text, telling strings and comments from code. No index is kept: a file is lexed
//! only if it holds the text or one of its words.

mod formats;
mod unparsed;

use std::ops::Range;

use itertools::Itertools;
use regex::{Regex, RegexBuilder};

use crate::facts::Position;
use crate::index::File;
use crate::index::language::lexicon::{self, Passage, PassageKind};
use formats::{Format, Message};
pub use unparsed::PlainSearch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Within {
    Strings,
    Comments,
    All,
}

/// Surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HitKind {
    String,
    Comment,
    Code,
    /// A string with placeholders that can have made the text.
    Format,
    /// A string that is a good part of the text.
    Piece,
}

pub struct Hit<'s> {
    pub file: &'s File,
    pub position: Position,
    pub kind: HitKind,
    offset: usize,
    /// How many of the text's letters a format or a piece accounts for.
    evidence: usize,
}

pub struct TextSearch {
    within: Within,
    whole: Regex,
    /// What a string must hold to have had a part in the text.
    any_word: Option<Regex>,
    message: Message,
}

impl TextSearch {
    /// The text is taken literally, and in either case unless it has a capital.
    pub fn new(text: &str, within: Within) -> Result<TextSearch, regex::Error> {
        let ignores_case = !text.contains(char::is_uppercase);
        let build = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(ignores_case).build();
        let message = Message::new(text);
        let words = message.words().unique().map(regex::escape).join("|");
        let seeks_formats = within != Within::Comments && !words.is_empty();
        Ok(TextSearch {
            within,
            whole: build(&pattern_of(text))?,
            any_word: seeks_formats.then(|| build(&words)).transpose()?,
            message,
        })
    }

    /// The hits in one file, at most one to a line, in order.
    pub fn hits<'s>(&self, file: &'s File, source: &str) -> Vec<Hit<'s>> {
        let exact = self.whole.find_iter(source).map(|found| found.range()).collect_vec();
        let any_word = self.any_word.as_ref().filter(|words| words.is_match(source));
        if exact.is_empty() && any_word.is_none() {
            return Vec::new();
        }
        let passages = lexicon::passages(file.language().lexicon, source);
        let hit =
            |offset, kind, evidence| Hit { file, position: Position::default(), offset, kind, evidence };
        let mut hits = Vec::new();
        hits.extend(
            exact.iter().filter_map(|range| Some(hit(range.start, self.kind_of(range, &passages)?, 0))),
        );
        if let Some(words) = any_word {
            for strings in formats::joined(source, &passages) {
                let (start, end) = (strings[0].whole.start, strings[strings.len() - 1].whole.end);
                let next_exact = exact.get(exact.partition_point(|range| range.start < start));
                if next_exact.is_none_or(|range| range.start >= end) && words.is_match(&source[start..end]) {
                    let found = self.likeness(&Format::read(source, strings));
                    hits.extend(found.map(|(kind, evidence)| hit(start, kind, evidence)));
                }
            }
        }
        number_lines(source, hits)
    }

    /// `None` for a match in a kind of text that is not wanted.
    fn kind_of(&self, range: &Range<usize>, passages: &[Passage]) -> Option<HitKind> {
        let last_begun = passages[..passages.partition_point(|it| it.whole.start <= range.start)].last();
        let around = last_begun.filter(|passage| range.end <= passage.whole.end).map(|passage| passage.kind);
        match (around, self.within) {
            (Some(PassageKind::Comment | PassageKind::Docstring), Within::Comments | Within::All) => {
                Some(HitKind::Comment)
            }
            (Some(PassageKind::String | PassageKind::Docstring), Within::Strings | Within::All) => {
                Some(HitKind::String)
            }
            (None, Within::All) => Some(HitKind::Code),
            _ => None,
        }
    }

    fn likeness(&self, format: &Format) -> Option<(HitKind, usize)> {
        if format.parts().iter().any(|part| self.whole.is_match(part)) {
            return Some((HitKind::String, 0));
        }
        let kind = if format.parts().len() > 1 { HitKind::Format } else { HitKind::Piece };
        self.message.explained_by(format).map(|evidence| (kind, evidence))
    }
}

fn number_lines<'s>(source: &str, mut hits: Vec<Hit<'s>>) -> Vec<Hit<'s>> {
    hits.sort_by_key(|hit| hit.offset);
    let mut line_ends = memchr::memchr_iter(b'\n', source.as_bytes()).peekable();
    let (mut line, mut line_start) = (1, 0);
    for hit in &mut hits {
        while let Some(end) = line_ends.next_if(|&end| end < hit.offset) {
            (line, line_start) = (line + 1, end + 1);
        }
        hit.position = Position { line, column: (hit.offset - line_start) as u32 };
    }
    hits.sort_by_key(|hit| (hit.position.line, hit.kind));
    hits.dedup_by_key(|hit| hit.position.line);
    hits
}

/// Drops the strings that explain far less of the text than others do, and puts the rest first, the
/// likeliest foremost: they are few, and what a pasted message is after.
pub fn rank(hits: &mut Vec<Hit>) {
    let best = hits.iter().map(|hit| hit.evidence).max().unwrap_or(0);
    let is_spelled_out = hits.iter().any(|hit| hit.kind == HitKind::String);
    hits.retain(|hit| match hit.kind {
        HitKind::Piece if is_spelled_out => false,
        HitKind::Format | HitKind::Piece => hit.evidence * 3 > best * 2,
        _ => true,
    });
    hits.sort_by_key(|hit| std::cmp::Reverse(hit.evidence));
}

/// Any white space may stand for that between the words.
fn pattern_of(text: &str) -> String {
    text.split_whitespace().map(regex::escape).join(r"\s+")
}

/// A line without its indentation. Of a long one, the part around a column.
pub fn quote(line: &str, column: usize, max_bytes: usize) -> String {
    if line.trim().len() <= max_bytes {
        return line.trim().into();
    }
    let start = line.floor_char_boundary(column.saturating_sub(max_bytes / 4));
    let end = line.floor_char_boundary(start + max_bytes);
    let cut = |rest: &str| if rest.trim().is_empty() { "" } else { "…" };
    format!("{}{}{}", cut(&line[..start]), line[start..end].trim(), cut(&line[end..]))
}
