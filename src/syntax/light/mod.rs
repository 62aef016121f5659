//! The light tier: a file's facts from a grammar and one query, with no code of the language's own.
//!
//! A query marks a declaration with the name of its kind, such as `@class`, beside `@name` and perhaps `@owner`.
//! `docs/languages/light.md` lists all the captures.

mod build;
mod marks;

use std::sync::OnceLock;

use tree_sitter::Language;

use crate::facts::Facts;
use crate::index::language::conventions::Words;
use crate::index::language::{Refusal, Source};
use marks::Marker;

/// How one language is read.
pub struct Reader {
    grammar: fn() -> Language,
    query: &'static str,
    /// The words before a name that keep it to its file.
    private_words: Words,
    marker: OnceLock<Marker>,
}

impl Reader {
    pub const fn new(grammar: fn() -> Language, query: &'static str, private_words: Words) -> Reader {
        Reader { grammar, query, private_words, marker: OnceLock::new() }
    }

    pub fn extract(&self, source: &Source) -> Result<Facts, Refusal> {
        let grammar = (self.grammar)();
        let tree = super::parse_within_limit(&grammar, source.text.as_bytes())?;
        let marks =
            self.marker.get_or_init(|| Marker::new(&grammar, self.query)).marks(&tree, source.text)?;
        build::facts(source, self.private_words, marks, marks::errors(&tree))
    }
}
