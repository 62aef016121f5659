//! The uses of a symbol that a question selects. Every tool and command that lists callers or references asks here.

use itertools::Itertools;

use super::page::Page;
use super::unseen;
use crate::facts::{Access, Kind};
use crate::index::Snapshot;
use crate::project::{Project, Stale};
use crate::protocol::Selection;
use crate::protocol::unlisted::{MinClass, SummedGuesses, Unlisted};
use crate::resolve::{Basis, Class, Resolver, Symbol, Use, Via, testing, uses_of};

/// With more guesses of one cause than this, only the first few are listed for reading.
const MANY_GUESSES: usize = 20;
const GUESSES_SHOWN: usize = 5;

/// Whether a use calls a symbol, or hands a function on without calling it.
pub fn is_caller(symbol: &Symbol, used: &Use) -> bool {
    let can_be_handed_on = symbol.kind.is_function() || symbol.kind == Kind::Macro;
    used.is_call() || can_be_handed_on && used.access != Access::Import
}

/// The callers in the selected files, with no look at what was unseen.
pub fn callers(snapshot: &Snapshot, symbol: &Symbol, selection: &Selection) -> Vec<Use> {
    select(snapshot, symbol, selection, |it| is_caller(symbol, it)).0
}

/// The selected uses that `keep` accepts: the precise and then the guesses, each in order of path and line. The
/// selection's prefix must be in normal form.
pub fn page(
    project: &Project,
    snapshot: &Snapshot,
    symbol: &Symbol,
    selection: &Selection,
    keep: impl FnMut(&Use) -> bool,
) -> Result<Page<Use>, Stale> {
    let (mut rows, guesses_left_out) = select(snapshot, symbol, selection, keep);
    let sums = selection.is_for_reading && selection.min_class.is_none();
    let guesses_summed = if sums { sum_guesses(&mut rows) } else { Vec::new() };
    let unlisted =
        Unlisted { guesses_left_out, guesses_summed, ..unseen::of(project, snapshot, symbol, selection)? };
    Ok(Page { unlisted: Some(unlisted), ..Page::of(rows, selection.offset, selection.limit) })
}

/// With how many were left out for being guesses.
fn select(
    snapshot: &Snapshot,
    symbol: &Symbol,
    selection: &Selection,
    mut keep: impl FnMut(&Use) -> bool,
) -> (Vec<Use>, usize) {
    let (resolver, prefix) = (Resolver::new(snapshot), selection.path_prefix.as_deref().unwrap_or_default());
    let is_selected = |used: &&Use| {
        snapshot.file(used.edge.file).path.starts_with(prefix)
            && !(selection.exclude_tests && testing::holds_use(&resolver, &used.edge))
            && keep(used)
    };
    let uses = uses_of(snapshot, symbol);
    let (mut rows, guesses): (Vec<Use>, Vec<Use>) =
        uses.found.iter().filter(is_selected).cloned().partition(|it| it.class == Class::Precise);
    if selection.min_class == Some(MinClass::Precise) {
        return (rows, guesses.len());
    }
    // A guess between twins or overloads is still a use of one of them.
    rows.extend(guesses.into_iter().sorted_by_key(|it| weak_cause(it).is_some()));
    (rows, 0)
}

/// Why a use may well be one of something else altogether.
fn weak_cause(used: &Use) -> Option<&'static str> {
    let basis = used.edge.binding.basis;
    match used.class {
        Class::Precise => None,
        // A bare name that only one declaration has is seldom another's.
        _ if !used.edge.is_on_object() && !used.edge.binding.ambiguous => None,
        _ if basis.contains(Basis::NAME_ONLY) => Some("name_only"),
        _ if basis.contains(Basis::GUESSED_RECEIVER) => Some("guessed_receiver"),
        _ => (used.via == Via::Rival).then_some("ambiguous"),
    }
}

fn sum_guesses(rows: &mut Vec<Use>) -> Vec<SummedGuesses> {
    let many = rows.iter().filter_map(weak_cause).counts().into_iter().filter(|it| it.1 > MANY_GUESSES);
    let sum = |(cause, count): (&str, usize)| {
        let mut met = 0;
        let is_beyond = |it: &mut Use| {
            met += usize::from(weak_cause(it) == Some(cause));
            met > GUESSES_SHOWN && weak_cause(it) == Some(cause)
        };
        let files = rows.extract_if(.., is_beyond).map(|it| it.edge.file).unique().count();
        SummedGuesses { cause: cause.into(), count: count - GUESSES_SHOWN, files }
    };
    many.sorted().map(sum).collect()
}
