//! The calls that lead to a function, or from it, in one or two hops.

use itertools::Itertools;

use super::{Found, calls, flow, uses};
use crate::project::{Project, Stale};
use crate::protocol::Selection;
use crate::protocol::unlisted::Unlisted;
use crate::resolve::{Class, Edge, Resolver, Use, Via};

/// One call, and the function at its far end.
pub struct Reached<'s> {
    /// `None` for code at the top of a file.
    pub function: Option<Found<'s>>,
    pub edge: Edge,
    pub class: Class,
    /// Whether the function is named there without being called.
    pub is_reference: bool,
    /// Whether the call is of a base's method, which the symbol asked about overrides.
    pub is_through_base: bool,
    /// The function that a second hop went through.
    pub via: Option<Found<'s>>,
}

pub struct Reach<'s> {
    /// The first hop before the second.
    pub rows: Vec<Reached<'s>>,
    /// Whether the second hop was given up, since enough rows were found.
    pub is_hop_cut: bool,
}

impl<'s> Reached<'s> {
    pub fn by(resolver: &Resolver<'s>, used: Use) -> Reached<'s> {
        let (function, is_reference) = (Found::around(resolver, &used.edge), !used.is_call());
        let is_through_base = matches!(used.via, Via::Base(_));
        Reached { function, class: used.class, is_reference, is_through_base, edge: used.edge, via: None }
    }
}

pub fn callers_of<'s>(resolver: &Resolver<'s>, callee: &Found, selection: &Selection) -> Vec<Reached<'s>> {
    uses::callers(resolver.snapshot(), &callee.symbol, selection)
        .into_iter()
        .map(|it| Reached::by(resolver, it))
        .collect()
}

/// The same, and what the list lacks.
pub fn listed_callers<'s>(
    project: &Project,
    resolver: &Resolver<'s>,
    callee: &Found,
    selection: &Selection,
) -> Result<(Vec<Reached<'s>>, Unlisted), Stale> {
    let page = uses::page(project, resolver.snapshot(), &callee.symbol, selection, |it| {
        uses::is_caller(&callee.symbol, it)
    })?;
    Ok((
        page.rows.into_iter().map(|it| Reached::by(resolver, it)).collect(),
        page.unlisted.unwrap_or_default(),
    ))
}

/// The calls that are bound in the project, and the others.
pub fn callees_of<'s>(
    project: &Project,
    resolver: &Resolver<'s>,
    caller: &Found,
) -> (Vec<Reached<'s>>, Vec<Edge>) {
    let snapshot = resolver.snapshot();
    let edges =
        flow::edges(project, snapshot, caller).into_iter().filter(|edge| calls::is_call(snapshot, edge));
    let (bound, unbound): (Vec<_>, _) = edges.partition(|edge| edge.binding.target.is_some());
    let reached = |edge: Edge| Reached {
        function: edge.binding.target.map(|target| Found::at(resolver, target)),
        class: edge.binding.class,
        is_reference: false,
        is_through_base: false,
        edge,
        via: None,
    };
    let place = |row: &Reached| row.function.as_ref().map(|found| snapshot.place(found.at));
    (bound.into_iter().map(reached).sorted_by_key(place).collect(), unbound)
}

impl<'s> Reach<'s> {
    /// Goes on from each function of the first hop, until there are `enough` rows.
    pub fn widen(&mut self, start: &Found, enough: usize, next: impl Fn(&Found<'s>) -> Vec<Reached<'s>>) {
        let called = self.rows.iter().filter(|row| !row.is_reference).filter_map(|row| row.function.clone());
        let middles = called.filter(|it| it.is_callable() && it.symbol.id != start.symbol.id);
        for middle in middles.unique_by(|it| it.at).collect_vec() {
            if self.rows.len() >= enough {
                self.is_hop_cut = true;
                return;
            }
            self.rows
                .extend(next(&middle).into_iter().map(|row| Reached { via: Some(middle.clone()), ..row }));
        }
    }
}
