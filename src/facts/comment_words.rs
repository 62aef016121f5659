//! The words of a file's comments and messages. The text is not kept.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::words::Stem;

/// A word counts no more often.
const MAX_REPEATS: usize = 2;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CommentWords {
    stems: Box<[u8]>,
    /// Whether the head of the file says that a program wrote it.
    pub is_generated: bool,
}

impl CommentWords {
    pub fn new(stems: impl Iterator<Item = Stem>, is_generated: bool) -> CommentWords {
        let numbers = stems.map(|Stem([first, second, third])| u32::from_be_bytes([0, first, second, third]));
        let counted = numbers.sorted_unstable().dedup_with_count();
        let kept = counted.flat_map(|(count, number)| std::iter::repeat_n(number, count.min(MAX_REPEATS)));
        let bytes = kept.flat_map(|number| number.to_be_bytes().into_iter().skip(1)).collect_vec();
        CommentWords { stems: bytes.as_slice().into(), is_generated }
    }

    pub fn stems(&self) -> impl Iterator<Item = Stem> {
        self.stems.as_chunks().0.iter().copied().map(Stem)
    }
}
