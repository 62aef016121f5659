//! The words of a text that nothing accounts for: each is a place where a name may be used unseen.

use std::ops::Range;

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const MAX_NUMBER: u32 = (1 << 24) - 1;

/// The hash of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u32);

impl Word {
    pub fn of(text: &str) -> Word {
        Word(xxh3_64(text.as_bytes()) as u32)
    }

    pub fn bits(self) -> u32 {
        self.0
    }
}

bitflags! {
    /// What the text around a word says of it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Shape: u8 {
        /// Before `:` or `=`, as a key or a named argument is.
        const KEY = 1;
        const IN_STRING = 1 << 1;
        /// After `.`, `->` or `::`.
        const MEMBER = 1 << 2;
        /// Before `(`.
        const CALLED = 1 << 3;
    }
}

impl Shape {
    pub fn at(text: &str, word: &Range<usize>) -> Shape {
        let after = &text.as_bytes()[word.end..];
        let after = after.strip_prefix(b"\"").or(after.strip_prefix(b"'")).unwrap_or(after);
        let is_member =
            matches!(&text.as_bytes()[..word.start], [.., b'.'] | [.., b'-', b'>'] | [.., b':', b':']);
        let ending = match after.strip_prefix(b" ").unwrap_or(after) {
            [b'(', ..] => Shape::CALLED,
            [b':', b':', ..] | [b'=', b'=', ..] => Shape::empty(),
            [b':' | b'=', ..] if !is_member => Shape::KEY,
            _ => Shape::empty(),
        };
        if is_member { ending | Shape::MEMBER } else { ending }
    }
}

/// Words, each with a number and a shape. In a source file the number is a line, and elsewhere a count of lines.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Leftovers(Box<[u64]>);

impl FromIterator<(Word, u32, Shape)> for Leftovers {
    fn from_iter<I: IntoIterator<Item = (Word, u32, Shape)>>(all: I) -> Leftovers {
        let pack = |(word, number, shape): (Word, u32, Shape)| {
            u64::from(word.0) << 32 | u64::from(number.min(MAX_NUMBER)) << 8 | u64::from(shape.bits())
        };
        let mut packed: Vec<u64> = all.into_iter().map(pack).collect();
        packed.sort_unstable();
        packed.dedup();
        Leftovers(packed.as_slice().into())
    }
}

impl Leftovers {
    /// With repeats.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.0.iter().map(|it| Word((it >> 32) as u32))
    }

    pub fn of(&self, word: Word) -> impl Iterator<Item = (u32, Shape)> {
        let from = self.0.partition_point(|it| it >> 32 < u64::from(word.0));
        let own = self.0[from..].iter().take_while(move |&it| it >> 32 == u64::from(word.0));
        own.map(|&it| (it as u32 >> 8, Shape::from_bits_retain(it as u8)))
    }
}

/// The names that an extractor gave a meaning to. It lasts only until the leftovers are found.
#[derive(Debug, Default)]
pub struct Accounted {
    /// Of declarations and sites, with their lines.
    pub names: Vec<(Word, u32)>,
    /// Of locals and parameters, with the first and the last line on which they may stand.
    pub locals: Vec<(Word, u32, u32)>,
    /// The lines of imports, whose other words name modules.
    pub lines: Vec<(u32, u32)>,
}

/// A name without the marks that a language writes around some.
pub fn bare(name: &str) -> &str {
    name.trim_start_matches(['#', '$', '@']).trim_end_matches(['?', '!', '$'])
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Where the whole words are in a part of a text. Numbers are left out.
pub fn words_in(text: &str, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (mut at, bytes) = (part.start, &text.as_bytes()[..part.end]);
    let next_is_word = move |at: usize| match *bytes.get(at)? {
        byte if byte.is_ascii() => Some((byte.is_ascii_alphanumeric() || byte == b'_', 1)),
        _ => text[at..].chars().next().map(|it| (is_in_word(it), it.len_utf8())),
    };
    let all = std::iter::from_fn(move || {
        while let (false, length) = next_is_word(at)? {
            at += length;
        }
        let start = at;
        while let Some((true, length)) = next_is_word(at) {
            at += length;
        }
        Some(start..at)
    });
    all.filter(move |word| !bytes[word.start].is_ascii_digit())
}
