//! Finds the words of a source file that are no declaration, site, local or keyword, and are in no comment.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::lexicon::{Lexicon, Passage, PassageKind};
use crate::facts::leftovers::{Accounted, Leftovers, Shape, Word, words_in};

/// A longer string with no space in it is data.
const MAX_PATH_BYTES: usize = 200;

struct Search<'t> {
    text: &'t str,
    keywords: FxHashSet<Word>,
    names: FxHashSet<(Word, u32)>,
    /// Both sorted, with no overlaps.
    locals: Vec<(Word, u32, u32)>,
    lines: Vec<(u32, u32)>,
    line: u32,
    /// The end of that line.
    line_end: usize,
    found: Vec<(Word, u32, Shape)>,
}

pub fn find(lexicon: &Lexicon, text: &str, passages: &[Passage], accounted: Accounted) -> Leftovers {
    let Accounted { names, locals, lines } = accounted;
    let locals =
        locals.into_iter().sorted_unstable().coalesce(|one, next| match one.0 == next.0 && next.1 <= one.2 {
            true => Ok((one.0, one.1, one.2.max(next.2))),
            false => Err((one, next)),
        });
    let mut search = Search {
        text,
        keywords: lexicon.keywords.iter().map(Word::of).collect(),
        names: names.into_iter().collect(),
        locals: locals.collect(),
        lines: lines.into_iter().sorted_unstable().collect(),
        line: 1,
        line_end: text.find('\n').unwrap_or(text.len()),
        found: Vec::new(),
    };
    let mut start = 0;
    for passage in passages {
        words_in(text, start..passage.whole.start).for_each(|word| search.take(word, Shape::empty()));
        if passage.kind == PassageKind::String {
            search.string(passage.content.clone());
        }
        start = passage.whole.end;
    }
    words_in(text, start..text.len()).for_each(|word| search.take(word, Shape::empty()));
    search.found.into_iter().collect()
}

impl Search<'_> {
    /// A string may name code if it is a path with no spaces, or is itself code or a template.
    fn string(&mut self, content: Range<usize>) {
        let (text, string) = (self.text, &self.text[content.clone()]);
        let is_path = string.len() <= MAX_PATH_BYTES && !string.contains(char::is_whitespace);
        // An address, or the title of the code that follows it.
        let is_label = string.starts_with('/')
            || string.contains("://")
            || text[content.end..].get(1..).is_some_and(|it| it.starts_with(", ()"));
        if is_label && is_path || !is_path && !string.contains([';', '=', '{', '<', '\\', '$']) {
            return;
        }
        for word in words_in(text, content) {
            let is_escape = text[..word.start].ends_with('\\');
            let is_filled_in = || text[..word.start].trim_end_matches(' ').ends_with(['{', '$']);
            let is_code =
                || Shape::at(text, &word).contains(Shape::MEMBER) || text[word.end..].starts_with('(');
            if !is_escape && (is_path || is_code() || is_filled_in()) {
                self.take(word, Shape::IN_STRING);
            }
        }
    }

    fn take(&mut self, range: Range<usize>, place: Shape) {
        while range.start > self.line_end {
            let rest = &self.text.as_bytes()[self.line_end + 1..];
            self.line_end += 1 + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            self.line += 1;
        }
        let (word, line) = (Word::of(&self.text[range.clone()]), self.line);
        if self.names.contains(&(word, line)) || place.is_empty() && self.keywords.contains(&word) {
            return;
        }
        let shape = Shape::at(self.text, &range) | place;
        let is_local = || {
            let before = &self.locals[..self.locals.partition_point(|it| (it.0, it.1) <= (word, line))];
            before.last().is_some_and(|it| it.0 == word && line <= it.2)
        };
        let is_in_import = || {
            self.lines[..self.lines.partition_point(|it| it.0 <= line)].last().is_some_and(|it| line <= it.1)
        };
        // A string that is a local's name alone may still be handed to a lookup.
        let may_be_local = !shape.contains(Shape::MEMBER)
            && (place.is_empty() || self.text[..range.start].ends_with(['{', '$']));
        if !(may_be_local && is_local() || is_in_import()) {
            self.found.push((word, line, shape));
        }
    }
}
