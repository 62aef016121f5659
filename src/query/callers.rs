//! Who calls a symbol. Every tool and command that lists callers asks here.

use super::calls::is_call;
use super::testing;
use crate::facts::{Access, Kind};
use crate::index::Snapshot;
use crate::protocol::Selection;
use crate::resolve::{Edge, Resolver, Symbol, Via, uses_of};

/// A call of the symbol, or a place where a function is handed on without being called.
pub struct Caller {
    pub edge: Edge,
    pub via: Via,
    pub is_reference: bool,
}

/// Some rows of a longer list.
pub struct Page<T> {
    pub rows: Vec<T>,
    pub offset: usize,
    pub total: usize,
    /// Whether there may be more that the index cannot see, such as the uses of an operator.
    pub has_unseen: bool,
}

impl<T> Page<T> {
    pub fn of(rows: Vec<T>, offset: usize, limit: Option<usize>) -> Page<T> {
        let total = rows.len();
        Page {
            rows: rows.into_iter().skip(offset).take(limit.unwrap_or(total)).collect(),
            offset,
            total,
            has_unseen: false,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.rows.len() == self.total && !self.has_unseen
    }

    /// The offset of the next page, if there is one.
    pub fn next_offset(&self) -> Option<usize> {
        Some(self.offset.saturating_add(self.rows.len())).filter(|&next| next < self.total)
    }
}

/// The callers that are selected and that `keep` accepts, in order of path and line. The selection's
/// prefix must be in normal form.
pub fn callers(
    snapshot: &Snapshot,
    symbol: &Symbol,
    selection: &Selection,
    mut keep: impl FnMut(&Edge) -> bool,
) -> Page<Caller> {
    let can_be_handed_on = symbol.kind.is_function() || symbol.kind == Kind::Macro;
    let resolver = Resolver::new(snapshot);
    let caller = |(edge, via): (Edge, Via)| {
        let path = &snapshot.file(edge.file).path;
        let is_selected =
            selection.path_prefix.as_ref().is_none_or(|prefix| path.starts_with(prefix.as_str()))
                && !(selection.exclude_tests && testing::holds_use(&resolver, &edge));
        let is_reference = !is_call(snapshot, &edge);
        let counts = !is_reference || (can_be_handed_on && edge.site.access != Access::Import);
        (is_selected && counts && keep(&edge)).then_some(Caller { edge, via, is_reference })
    };
    let rows = uses_of(snapshot, symbol).into_iter().filter_map(caller).collect();
    let has_unseen = resolver.is_called_implicitly(symbol);
    Page { has_unseen, ..Page::of(rows, selection.offset, selection.limit) }
}
