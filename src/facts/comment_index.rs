//! Which declarations of a file have which words in their comments and strings. The text is not kept.

use serde::{Deserialize, Serialize};

use super::DeclId;
use super::words::Stem;

/// A stem, and then two bytes for its topic.
const ENTRY_BYTES: usize = 5;
/// The topic of the file itself. Declarations past the 32,000th have no number below it, and no words.
const FILE: u16 = u16::MAX;

/// What a word was written about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// It opens a declaration's doc comment.
    Summary(DeclId),
    /// It is further on in that comment, or in a comment or a string inside the declaration.
    Remark(DeclId),
    /// It is in a comment at the head of the file.
    File,
}

/// Sorted entries of five bytes. They are searched as they are stored, so a project needs no index of them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CommentIndex {
    entries: Box<[u8]>,
    /// Whether the head of the file says that a program wrote it.
    pub is_generated: bool,
}

impl CommentIndex {
    pub fn new(words: impl IntoIterator<Item = (Stem, Topic)>, is_generated: bool) -> CommentIndex {
        let entry = |(Stem([first, second, third]), topic): (Stem, Topic)| {
            let [high, low] = topic.number()?.to_be_bytes();
            Some(u64::from_be_bytes([first, second, third, high, low, 0, 0, 0]))
        };
        let mut entries: Vec<u64> = words.into_iter().filter_map(entry).collect();
        entries.sort_unstable();
        entries.dedup();
        let mut bytes = Vec::with_capacity(entries.len() * ENTRY_BYTES);
        entries.iter().for_each(|entry| bytes.extend_from_slice(&entry.to_be_bytes()[..ENTRY_BYTES]));
        CommentIndex { entries: bytes.into(), is_generated }
    }

    pub fn topics(&self, stem: Stem) -> impl Iterator<Item = Topic> {
        let (entries, _) = self.entries.as_chunks::<ENTRY_BYTES>();
        let from_first = &entries[entries.partition_point(|entry| entry[..3] < stem.0[..])..];
        let of_stem = from_first.iter().take_while(move |entry| entry[..3] == stem.0);
        of_stem.map(|&[.., high, low]| Topic::numbered(u16::from_be_bytes([high, low])))
    }
}

impl Topic {
    fn number(self) -> Option<u16> {
        let number = match self {
            Topic::Summary(id) => 2 * id.index(),
            Topic::Remark(id) => 2 * id.index() + 1,
            Topic::File => return Some(FILE),
        };
        u16::try_from(number).ok().filter(|&number| number != FILE)
    }

    fn numbered(number: u16) -> Topic {
        let id = DeclId::at(usize::from(number / 2));
        match number {
            FILE => Topic::File,
            _ if number.is_multiple_of(2) => Topic::Summary(id),
            _ => Topic::Remark(id),
        }
    }
}
