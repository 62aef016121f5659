//! What a function's body does with other symbols: its calls, data accesses and control keywords.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Found;
use crate::facts::{Access, Marker, Position};
use crate::index::{DeclRef, Snapshot};
use crate::project::GraphOptions;
use crate::resolve::{Basis, Binding, Class, Edge, FunctionGraph, Relative, Resolver};

/// One edge of a function graph.
pub enum Step {
    Call(Edge),
    Read(Edge),
    Write(Edge),
    Control(Marker),
}

impl Step {
    pub fn position(&self) -> Position {
        match self {
            Step::Call(edge) | Step::Read(edge) | Step::Write(edge) => edge.site.position,
            Step::Control(marker) => marker.position,
        }
    }

    /// `None` for a name that is neither called nor data of the project.
    fn of(snapshot: &Snapshot, edge: Edge) -> Option<Step> {
        let is_data = match edge.binding.target {
            Some(target) => snapshot.decl(target).kind.is_data(),
            None => edge.binding.class == Class::Unresolved,
        };
        match edge.site.access {
            _ if is_call(snapshot, &edge) => Some(Step::Call(edge)),
            Access::Write | Access::Init => is_data.then_some(Step::Write(edge)),
            _ => is_data.then_some(Step::Read(edge)),
        }
    }
}

pub fn is_call(snapshot: &Snapshot, edge: &Edge) -> bool {
    Resolver::new(snapshot).is_call(edge)
}

/// The calls in a body, in source order.
pub fn callees(snapshot: &Snapshot, owner: DeclRef, graph: &FunctionGraph) -> Vec<Edge> {
    graph.edges(snapshot, owner).into_iter().filter(|edge| is_call(snapshot, edge)).collect()
}

/// The steps that the options let through, in source order, and how many there were before the limit.
/// The limit keeps calls first, then data, then markers.
pub fn steps(
    snapshot: &Snapshot,
    owner: DeclRef,
    graph: &FunctionGraph,
    options: &GraphOptions,
) -> (Vec<Step>, usize) {
    let edges = graph.edges(snapshot, owner).into_iter().filter_map(|edge| Step::of(snapshot, edge));
    let markers = FunctionGraph::markers(snapshot, owner).into_iter().map(Step::Control);
    let priority = |step: &Step| match step {
        Step::Call(edge) => (options.include_external || edge.binding.class != Class::External).then_some(0),
        Step::Read(_) | Step::Write(_) => options.include_data_access.then_some(1),
        Step::Control(_) => options.include_control_flow.then_some(2),
    };
    let mut steps: Vec<Step> = edges.chain(markers).filter(|step| priority(step).is_some()).collect();
    let total = steps.len();
    steps.sort_by_key(priority);
    steps.truncate(options.max_edges);
    steps.sort_by_key(Step::position);
    (steps, total)
}

/// Finds what else a call may reach. A body often calls one virtual method many times, so it remembers.
pub struct Alternatives<'r, 's> {
    resolver: &'r Resolver<'s>,
    implementations: RefCell<FxHashMap<DeclRef, Vec<Relative>>>,
}

impl<'r, 's> Alternatives<'r, 's> {
    pub fn new(resolver: &'r Resolver<'s>) -> Self {
        Alternatives { resolver, implementations: RefCell::default() }
    }

    /// The rivals of a call's target, then what may run in its place.
    pub fn of(&self, edge: &Edge) -> Vec<Found<'s>> {
        let (binding, instances) = (&edge.binding, self.resolver.instances(edge));
        let rivals = if instances.is_empty() { &binding.rivals } else { &instances };
        let mut found: Vec<_> = rivals.iter().map(|&rival| Found::at(self.resolver, rival)).collect();
        if let Some(slot) = dispatched_on(binding) {
            let mut known = self.implementations.borrow_mut();
            let find = || self.resolver.implementations(&self.resolver.symbol(slot));
            let implementations = known.entry(slot).or_insert_with(find);
            found.extend(implementations.iter().map(|each| Found::at(self.resolver, each.at)));
        }
        found.into_iter().unique_by(|each| each.at).collect()
    }
}

/// The virtual method or the function pointer whose implementations a call may run.
pub fn dispatched_on(binding: &Binding) -> Option<DeclRef> {
    let pointer = binding.through.filter(|_| binding.basis.contains(Basis::THROUGH_VARIABLE));
    pointer.or(binding.target.filter(|_| binding.basis.contains(Basis::VIRTUAL_CALL)))
}
