//! The last resort: a binding by name alone, labelled as the guess that it is.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Basis, Binding, Resolver};
use crate::index::{DeclRef, FileId};
use crate::paths::shared_folders;

/// With more namesakes than this, the best of them is more often wrong than right.
const MAX_TO_CHOOSE_FROM: usize = 2;
pub(super) const MAX_RIVALS: usize = 8;

impl<'s> Resolver<'s> {
    /// Chooses among namesakes, the nearest to `from` first. When the name is one that a library uses
    /// too (`is_common`), or there are many, it lists them and chooses none. Product code is never taken
    /// to mean a test.
    pub fn guess(&self, from: FileId, namesakes: Vec<DeclRef>, is_common: bool, basis: Basis) -> Binding {
        let is_in_test = self.is_test_code(from, None);
        let namesakes = namesakes
            .into_iter()
            .filter(|&it| is_in_test || it.file == from || !self.is_marked_as_test(it.file, None));
        let order = |&decl: &DeclRef| self.nearness(from, decl);
        let mut ranked = namesakes.unique().sorted_by_cached_key(order).take(MAX_RIVALS).collect_vec();
        if ranked.is_empty() || is_common || ranked.len() > MAX_TO_CHOOSE_FROM {
            return Binding { rivals: ranked, ..Binding::unresolved(basis) };
        }
        let best = ranked.remove(0);
        Binding {
            ambiguous: !ranked.is_empty(),
            rivals: ranked,
            ..Binding::to(best, basis | Basis::NAME_ONLY)
        }
    }

    /// Some declarations that are in [`Self::stable_order`], in the order of [`Self::nearness`] instead. Taking a few
    /// costs no look at the rest.
    pub fn nearest_first(&self, from: FileId, sorted: &[DeclRef]) -> impl Iterator<Item = DeclRef> {
        let (path_of, own) = (|it: &DeclRef| &*self.file(it.file).path, &*self.file(from).path);
        let folders = own.rmatch_indices('/').map(|(slash, _)| &own[..=slash]).chain([""]);
        let below = move |start: &'s str| {
            let rest = &sorted[sorted.partition_point(|it| path_of(it) < start)..];
            rest.iter().take_while(move |it| path_of(it).starts_with(start))
        };
        below(own).take_while(move |it| it.file == from).chain(folders.flat_map(below)).copied().unique()
    }

    /// Sorts the declarations that are nearest to a file first.
    pub fn nearness(&self, from: FileId, decl: DeclRef) -> impl Ord + use<'s> {
        let shared = shared_folders(&self.file(decl.file).path, &self.file(from).path);
        (decl.file != from, Reverse(shared), self.stable_order(decl))
    }
}
