//! The light tier: a file's facts from a grammar and one query, with no code of the language's own.
//!
//! A query marks a declaration with the name of its kind, such as `@class`, beside `@name` and perhaps `@owner`.
//! `docs/languages/light.md` lists all the captures.

mod build;
mod marks;
mod matching;
mod patterns;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use tree_sitter::Language;

use crate::facts::Facts;
use crate::index::language::conventions::Words;
use crate::index::language::{Refusal, Source};
use matching::Query;

/// How one language is read.
pub struct Reader {
    grammar: fn() -> Language,
    query: &'static str,
    /// The words before a name that keep it to its file.
    private_words: Words,
    /// The query, and the words that name nothing.
    ready: OnceLock<(Query, FxHashSet<&'static str>)>,
}

impl Reader {
    pub const fn new(grammar: fn() -> Language, query: &'static str, private_words: Words) -> Reader {
        Reader { grammar, query, private_words, ready: OnceLock::new() }
    }

    pub fn extract(&self, source: &Source) -> Result<Facts, Refusal> {
        let grammar = (self.grammar)();
        let tree = super::parse_within_limit(&grammar, source.text.as_bytes())?;
        let (query, reserved) = self.ready.get_or_init(|| {
            let own_names = source.language.conventions.own_type_names.iter();
            (
                Query::new(&grammar, self.query),
                source.language.lexicon.keywords.iter().chain(own_names).collect(),
            )
        });
        let (mut marks, errors) = query.run(&tree, source.text)?;
        marks::settle(&mut marks);
        build::facts(source, self.private_words, reserved, marks, errors)
    }
}
