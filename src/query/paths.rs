//! The chains of calls that lead from one function to another, shortest first.
//!
//! The graph is bound one ring of callees at a time, and only until it holds enough paths.

use std::collections::VecDeque;
use std::sync::Arc;

use dashmap::DashMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::calls::dispatched_on;
use crate::facts::Kind;
use crate::index::{DeclRef, Snapshot};
use crate::resolve::{Class, Relative, Resolver, Symbol, ask_of_each};

/// No path has more calls.
pub const MAX_LENGTH: usize = 64;
/// The search binds no further ring once it has bound this many functions.
const MAX_FUNCTIONS: usize = 100_000;
/// Recursion makes walks that look short and turn out to repeat a function. This ends the sifting.
const MAX_TRIES: usize = 1_000_000;

/// One call, written in `caller`.
#[derive(Clone, Copy)]
pub struct Step {
    pub caller: DeclRef,
    pub line: u32,
    pub callee: DeclRef,
    pub class: Class,
    /// The virtual method or the function pointer that is named, if the call is indirect.
    pub through: Option<DeclRef>,
}

pub struct Paths {
    pub found: Vec<Vec<Step>>,
    /// False if a limit on the work ended the search before it had the paths wanted, or all there are.
    pub is_thorough: bool,
}

/// A function, and whether the way to it has been through the one that is asked for.
type State = (DeclRef, bool);

type Implementations = DashMap<DeclRef, Arc<[Relative]>>;

/// The calls of the functions that have been bound so far.
pub struct CallGraph<'a> {
    resolver: Resolver<'a>,
    calls: FxHashMap<DeclRef, Vec<Step>>,
    implementations: Implementations,
}

struct Search<'a> {
    graph: CallGraph<'a>,
    to: &'a Symbol,
    via: Option<&'a Symbol>,
    /// The states that lead to each state seen so far.
    arrivals: FxHashMap<State, Vec<State>>,
}

/// At most `wanted` paths, none of which repeats a function on one side of `via`. Runs on the current
/// rayon pool.
pub fn paths(snapshot: &Snapshot, from: DeclRef, to: &Symbol, via: Option<&Symbol>, wanted: usize) -> Paths {
    let mut search = Search { graph: CallGraph::new(snapshot), to, via, arrivals: FxHashMap::default() };
    let start = search.enter(via.is_none(), from);
    search.arrivals.insert(start, Vec::new());
    let (mut ring, mut walk) = (vec![start], Walk { wanted, ..Walk::default() });
    for length in 1..=MAX_LENGTH {
        ring = search.widen(&ring);
        walk.distances = search.distances_to_goal();
        walk.extend(&search, &mut vec![start], length);
        if walk.is_over() || search.graph.calls.len() > MAX_FUNCTIONS {
            break;
        }
    }
    let is_thorough = walk.found.len() == wanted || (ring.is_empty() && walk.tries < MAX_TRIES);
    Paths { found: walk.found, is_thorough }
}

impl Search<'_> {
    fn enter(&self, has_passed: bool, function: DeclRef) -> State {
        (function, has_passed || self.via.is_some_and(|via| via.declarations.contains(&function)))
    }

    fn is_goal(&self, (function, has_passed): State) -> bool {
        has_passed && self.to.declarations.contains(&function)
    }

    /// Binds the calls of a ring of functions, and gives the next ring.
    fn widen(&mut self, ring: &[State]) -> Vec<State> {
        self.graph.bind(ring.iter().map(|state| state.0));
        let mut next = Vec::new();
        for &state in ring {
            for step in self.graph.calls(state.0) {
                let reached = self.enter(state.1, step.callee);
                if !self.arrivals.contains_key(&reached) && !self.is_goal(reached) {
                    next.push(reached);
                }
                self.arrivals.entry(reached).or_default().push(state);
            }
        }
        next
    }

    fn distances_to_goal(&self) -> FxHashMap<State, usize> {
        let mut distances: FxHashMap<_, _> = self.to.declarations.iter().map(|&it| ((it, true), 0)).collect();
        let mut pending: VecDeque<State> = distances.keys().copied().collect();
        while let Some(state) = pending.pop_front() {
            let distance = distances[&state] + 1;
            for &earlier in self.arrivals.get(&state).into_iter().flatten() {
                distances.entry(earlier).or_insert_with(|| {
                    pending.push_back(earlier);
                    distance
                });
            }
        }
        distances
    }
}

impl<'a> CallGraph<'a> {
    pub fn new(snapshot: &'a Snapshot) -> CallGraph<'a> {
        CallGraph {
            resolver: Resolver::new(snapshot),
            calls: FxHashMap::default(),
            implementations: DashMap::new(),
        }
    }

    /// Runs on the current rayon pool.
    pub fn bind(&mut self, functions: impl Iterator<Item = DeclRef>) {
        let unbound = functions.filter(|it| !self.calls.contains_key(it)).sorted().dedup();
        let (unbound, known) = (unbound.collect_vec(), &self.implementations);
        let bound =
            ask_of_each(&self.resolver, &unbound, |resolver, function| calls_of(resolver, function, known));
        self.calls.extend(unbound.into_iter().zip(bound));
    }

    /// None for a function that has not been bound.
    pub fn calls(&self, function: DeclRef) -> &[Step] {
        self.calls.get(&function).map_or(&[], Vec::as_slice)
    }
}

/// One step for each function that a body may call: by the surest call, and of those the first.
fn calls_of(resolver: &Resolver, caller: DeclRef, known: &Implementations) -> Vec<Step> {
    let (file, decl) = (resolver.file(caller.file), resolver.decl(caller));
    let edges = match decl.body.and_then(|id| file.facts.bodies().get(id).cloned()) {
        Some(body) => resolver.edges_of(file.id, &body, |site| resolver.may_call(site)),
        None if decl.kind == Kind::Route => resolver.edges_in(file, |site| {
            (decl.start_line..=decl.end_line).contains(&site.position.line) && decl.position < site.position
        }),
        None => Vec::new(),
    };
    let mut steps = Vec::new();
    for edge in edges {
        if !resolver.is_call(&edge) {
            continue;
        }
        let (binding, line) = (&edge.binding, edge.site.position.line);
        let (through, class) = (dispatched_on(binding), binding.named().1);
        let step = |callee, least: Class| Step { caller, line, callee, class: class.max(least), through };
        let rivals = binding.rivals.iter().filter(|_| binding.ambiguous);
        steps.extend(binding.target.iter().chain(rivals).map(|&callee| step(callee, Class::Precise)));
        steps.extend(
            resolver
                .instances(&edge)
                .into_iter()
                .map(|callee| Step { class: Class::Syntactic, ..step(callee, class) }),
        );
        if let Some(slot) = through {
            steps.extend(implementations(resolver, slot, known).iter().map(|it| step(it.at, it.class)));
        }
    }
    steps.sort_by_key(|step| (step.class, step.through.is_some()));
    steps.into_iter().unique_by(|step| step.callee).collect()
}

fn implementations(resolver: &Resolver, slot: DeclRef, known: &Implementations) -> Arc<[Relative]> {
    known.get(&slot).map(|it| it.clone()).unwrap_or_else(|| {
        let found: Arc<[Relative]> = resolver.implementations(&resolver.symbol(slot)).into();
        known.insert(slot, found.clone());
        found
    })
}

/// Lists the paths of one length after another.
#[derive(Default)]
struct Walk {
    wanted: usize,
    distances: FxHashMap<State, usize>,
    steps: Vec<Step>,
    found: Vec<Vec<Step>>,
    tries: usize,
}

impl Walk {
    fn is_over(&self) -> bool {
        self.found.len() == self.wanted || self.tries >= MAX_TRIES
    }

    /// Finds each way to go on from the last of `visited` to the goal in exactly `length` more calls.
    fn extend(&mut self, search: &Search, visited: &mut Vec<State>, length: usize) {
        let Some(&(function, has_passed)) = visited.last() else { return };
        for &step in search.graph.calls(function) {
            let state = search.enter(has_passed, step.callee);
            if self.is_over() || self.distances.get(&state).is_none_or(|&distance| distance >= length) {
                continue;
            }
            self.tries += 1;
            self.steps.push(step);
            if length == 1 {
                self.found.push(self.steps.clone());
            } else if !search.is_goal(state) && !visited.contains(&state) {
                visited.push(state);
                self.extend(search, visited, length - 1);
                visited.pop();
            }
            self.steps.pop();
        }
    }
}
