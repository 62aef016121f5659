//! The stems of all the words of a file: those of its names, its comments and its messages.

use itertools::Itertools;

use crate::facts::Outline;
use crate::facts::words::{self, Stem};

#[derive(Debug)]
pub struct Vocabulary {
    /// Each stem with the number of names and comments that have it.
    pub counts: Box<[(Stem, u8)]>,
    pub length: usize,
}

impl Vocabulary {
    pub(super) fn new(outline: &Outline) -> Vocabulary {
        let declared =
            outline.decls().flat_map(|(_, decl)| decl.params.iter().map(|it| it.name).chain([decl.name]));
        let names = declared
            .chain(outline.mentioned().iter().copied())
            .sorted_unstable_by_key(|it| it.number())
            .dedup();
        let of_names = names.flat_map(|name| words::parts(name.as_str()).filter_map(Stem::of));
        let stems = of_names.chain(outline.comment_words.stems()).sorted_unstable();
        let length = stems.len();
        let counts =
            stems.dedup_with_count().map(|(count, stem)| (stem, u8::try_from(count).unwrap_or(u8::MAX)));
        Vocabulary { counts: counts.collect_vec().as_slice().into(), length }
    }
}
