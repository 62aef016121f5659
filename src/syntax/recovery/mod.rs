//! Reads a file that was saved in the middle of an edit or of a merge.
//!
//! Left to itself, a grammar takes the declarations that follow the damage for a part of it. So a file
//! with errors is parsed again with a likely patch, which is kept only if it leaves that place clean.

mod conflicts;
mod unfinished;

use std::ops::Range;

use super::{Grammar, NodeKind, Tree};

/// A change to what the parser is shown. The offsets of nodes stay those of the text.
#[derive(Default)]
struct Patch {
    blanked: Vec<Range<usize>>,
    inserted: Vec<u8>,
    inserted_at: usize,
    /// What is still reported as not read.
    gaps: Vec<Range<usize>>,
    /// The patch has failed if an error touches this.
    must_be_clean: Range<usize>,
}

/// A file as its grammar first read it.
pub struct Draft<'a, 't, K: NodeKind> {
    pub grammar: &'a Grammar<K>,
    pub tree: &'a Tree<'t, K>,
    pub text: &'t str,
    pub shown: &'a [u8],
}

/// Parses a whole file whose text stands at the columns where it was saved.
pub fn parse<'t, K: NodeKind>(
    grammar: &Grammar<K>,
    text: &'t str,
    shown: &[u8],
) -> Result<Tree<'t, K>, crate::index::language::Refusal> {
    Ok(recover(grammar, grammar.parse(text, shown)?, text, shown))
}

/// The tree, or a better one.
pub fn recover<'t, K: NodeKind>(
    grammar: &Grammar<K>,
    tree: Tree<'t, K>,
    text: &'t str,
    shown: &[u8],
) -> Tree<'t, K> {
    let column = |at| at - memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |newline| newline + 1);
    Draft { grammar, tree: &tree, text, shown }.recovered(column).unwrap_or(tree)
}

impl<'t, K: NodeKind> Draft<'_, 't, K> {
    /// `None` if nothing is wrong, or no patch helps. `column` tells how far an offset was indented.
    pub fn recovered(&self, column: impl Fn(usize) -> usize) -> Option<Tree<'t, K>> {
        if self.tree.errors.is_empty() {
            return None;
        }
        let merges = conflicts::patches(self.text).into_iter().filter_map(|patch| self.apply(patch));
        merges.min_by_key(unread_bytes).or_else(|| {
            unfinished::patches(self.tree, column).into_iter().find_map(|patch| self.apply(patch))
        })
    }

    fn apply(&self, patch: Patch) -> Option<Tree<'t, K>> {
        let mut shown = self.shown.to_vec();
        for range in &patch.blanked {
            shown[range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        let at = patch.inserted_at;
        shown.splice(at..at, patch.inserted.iter().copied());
        let mut tree = self.grammar.parse_padded(self.text, &shown, at..at + patch.inserted.len()).ok()?;
        let has_failed = !patch.must_be_clean.is_empty()
            && (unread_bytes(&tree) > unread_bytes(self.tree)
                || tree.errors.iter().any(|error| touch(error, &patch.must_be_clean)));
        tree.errors.extend(patch.gaps);
        tree.errors.sort_by_key(|error| error.start);
        (!has_failed).then_some(tree)
    }
}

/// A token that the parser made up counts as one.
fn unread_bytes<K: NodeKind>(tree: &Tree<K>) -> usize {
    tree.errors.iter().map(|error| error.len() + 1).sum()
}

fn touch(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}
