//! The calls that lead to a function, or from it, in one or two hops.

use itertools::Itertools;

use super::callers::{Caller, callers};
use super::{Found, calls, flow};
use crate::project::Project;
use crate::protocol::Selection;
use crate::resolve::{Class, Edge, Resolver, Via};

/// One call, and the function at its far end.
pub struct Reached<'s> {
    /// `None` for code at the top of a file.
    pub function: Option<Found<'s>>,
    pub edge: Edge,
    pub class: Class,
    /// Whether the function is named there without being called.
    pub is_reference: bool,
    /// The function that a second hop went through.
    pub via: Option<Found<'s>>,
}

pub struct Reach<'s> {
    /// The first hop before the second.
    pub rows: Vec<Reached<'s>>,
    /// Whether the second hop was given up, since enough rows were found.
    pub is_hop_cut: bool,
}

/// A virtual call of a base's method only may arrive at the override.
pub(super) fn class_of(caller: &Caller) -> Class {
    if caller.via == Via::Direct { caller.edge.binding.class } else { Class::Syntactic }
}

pub fn callers_of<'s>(resolver: &Resolver<'s>, callee: &Found, selection: &Selection) -> Vec<Reached<'s>> {
    let reached = |caller: Caller| Reached {
        function: Found::around(resolver, &caller.edge),
        class: class_of(&caller),
        is_reference: caller.is_reference,
        edge: caller.edge,
        via: None,
    };
    callers(resolver.snapshot(), &callee.symbol, selection, |_| true).rows.into_iter().map(reached).collect()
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
