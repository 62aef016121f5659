//! Carries a slice into other functions: arguments into parameters, and results into call sites.
//!
//! A slice that went down into a callee never comes up into that one's other callers.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Function;
use super::slice::{Line, Role};
use crate::facts::Position;
use crate::flow::{CallStep, Direction, Flow, Slice, StepId};
use crate::index::DeclRef;
use crate::project::{Project, Stale};
use crate::protocol::Selection;
use crate::query::Found;
use crate::query::uses::callers;
use crate::resolve::{Class, Resolver};

/// How many callers, and how many callees, one hop follows.
pub const FUNCTIONS_PER_HOP: usize = 16;

/// A slice of one function, from which the next hop starts.
pub(super) struct Visit {
    pub direction: Direction,
    pub slice: Slice,
    pub may_ascend: bool,
    /// Whether the seed is the whole function, whose callers matter even if they pass nothing.
    pub is_whole: bool,
    /// That of the least sure call on the way here.
    pub class: Class,
}

/// A call by which a slice may leave a function.
struct Crossing<'v, 's> {
    from: &'v Flow,
    visit: &'v Visit,
    into: Found<'s>,
    way: Way<'v>,
    class: Class,
}

enum Way<'v> {
    Down(&'v CallStep),
    Up(Position),
}

impl Crossing<'_, '_> {
    fn role(&self) -> Role {
        if matches!(self.way, Way::Down(_)) { Role::Callee } else { Role::Caller }
    }
}

/// Adds the parts of each hop, nearest first. Says whether any function was left out.
pub(super) fn follow<'s>(
    project: &Project,
    resolver: &Resolver<'s>,
    start: &Function<'s>,
    visits: Vec<Visit>,
    hops: usize,
    parts: &mut Vec<Vec<Line<'s>>>,
) -> Result<bool, Stale> {
    let (mut loaded, mut is_cut) = (Vec::new(), false);
    // Each visit with its function's place in `loaded`; the start has none.
    let mut level: Vec<(Option<usize>, Visit)> = visits.into_iter().map(|visit| (None, visit)).collect();
    for _ in 0..hops {
        let function = |index: Option<usize>| index.map_or(start, |index| &loaded[index]);
        let mut crossings = level
            .iter()
            .flat_map(|(index, visit)| crossings(resolver, function(*index), visit))
            .collect_vec();
        let is_in_tests = |at: DeclRef| resolver.is_test_code(at.file, Some(at));
        crossings.sort_by_cached_key(|it| (it.role(), it.class, is_in_tests(it.into.at)));
        let mut wanted = Vec::new();
        for role in [Role::Callee, Role::Caller] {
            let mut functions =
                crossings.iter().filter(|it| it.role() == role).map(|it| &it.into).unique_by(|it| it.at);
            wanted.extend(functions.by_ref().take(FUNCTIONS_PER_HOP).cloned());
            is_cut |= functions.next().is_some();
        }
        let entered =
            Function::load(project, resolver.snapshot(), wanted.into_iter().unique_by(|it| it.at).collect())?;
        let next = enter(&entered, &crossings, parts);
        (loaded, level) = (entered, next);
    }
    Ok(is_cut)
}

fn crossings<'v, 's>(
    resolver: &Resolver<'s>,
    function: &'v Function,
    visit: &'v Visit,
) -> Vec<Crossing<'v, 's>> {
    let (Ok(from), snapshot) = (&function.flow, resolver.snapshot()) else { return Vec::new() };
    let crossing = |into: Found<'s>, way, class: Class| {
        let has_body = into.symbol.kind.is_function() && into.decl.is_definition();
        has_body.then_some(Crossing { from, visit, into, way, class: class.max(visit.class) })
    };
    let calls = from.calls().filter(|&(step, _)| visit.slice.contains(step));
    let down = calls.filter_map(|(_, call)| {
        let binding = &function.call_at(snapshot, call.position)?.binding;
        crossing(Found::at(resolver, binding.target?), Way::Down(call), binding.class)
    });
    let mut found = down.collect_vec();

    let is_reached = |step| visit.slice.contains(step);
    let mut parameters = from.parameters().map(|(step, _)| step);
    let leaves = match visit.direction {
        Direction::Back => visit.is_whole || parameters.any(is_reached),
        Direction::Forward => from
            .outputs()
            .chain(parameters.flat_map(|it| from.writes_of_parameter(it)).copied())
            .any(is_reached),
    };
    if visit.may_ascend && leaves {
        let calls = callers(snapshot, &function.found.symbol, &Selection::default());
        found.extend(calls.iter().filter(|caller| caller.is_call()).filter_map(|caller| {
            crossing(Found::around(resolver, &caller.edge)?, Way::Up(caller.edge.site.position), caller.class)
        }));
    }
    found
}

/// Slices each function from all the crossings into it. The lines at which the slices enter are worth
/// more than the rest, so they come first.
fn enter<'s>(
    entered: &[Function<'s>],
    crossings: &[Crossing],
    parts: &mut Vec<Vec<Line<'s>>>,
) -> Vec<(Option<usize>, Visit)> {
    let key =
        |crossing: &Crossing| (crossing.into.at, crossing.role() == Role::Caller, crossing.visit.direction);
    let groups = crossings.iter().into_group_map_by(|crossing| key(crossing));
    let (mut visits, mut rests) = (Vec::new(), Vec::new());
    for first in crossings.iter().unique_by(|crossing| key(crossing)) {
        let Some((index, function)) = entered.iter().find_position(|it| it.found.at == first.into.at) else {
            continue;
        };
        let Ok(flow) = &function.flow else { continue };
        let seeds =
            groups[&key(first)].iter().flat_map(|crossing| seeds(crossing, flow)).unique().collect_vec();
        if seeds.is_empty() {
            continue;
        }
        let (direction, role, class) = (first.visit.direction, first.role(), first.class);
        let slice = flow.slice(&seeds, direction);
        let lines = |only_seeds: bool| -> BTreeSet<u32> {
            let reasons = slice.reasons.iter().filter(|reason| !only_seeds || reason.from.is_none());
            reasons.flat_map(|reason| function.layout.lines(reason.statement)).copied().collect()
        };
        let (mut entry, all) = (lines(true), lines(false));
        entry.extend(function.form.signature.first..=function.form.signature.last);
        let rest = &function.form.framed(all) - &entry;
        let line = |number| Line { file: function.found.file, number, role, class };
        parts.push(entry.into_iter().map(line).collect());
        rests.extend(Some(rest.into_iter().map(line).collect_vec()).filter(|rest| !rest.is_empty()));
        visits.push((
            Some(index),
            Visit { direction, slice, may_ascend: role == Role::Caller, is_whole: false, class },
        ));
    }
    parts.append(&mut rests);
    visits
}

/// The steps at which a slice goes on in the function that a crossing leads into.
fn seeds(crossing: &Crossing, into: &Flow) -> Vec<StepId> {
    let Crossing { from, visit, .. } = *crossing;
    let is_reached = |&step: &StepId| visit.slice.contains(step);
    match (&crossing.way, visit.direction) {
        (Way::Down(call), Direction::Forward) => {
            let passed = into.bindings(call).into_iter().filter(|(operand, _)| is_reached(&operand.step));
            passed.map(|(_, parameter)| parameter).collect()
        }
        (Way::Down(call), Direction::Back) => {
            let written =
                into.bindings(call).into_iter().filter(|(it, _)| it.written.as_ref().is_some_and(is_reached));
            let writes = written.flat_map(|(_, parameter)| into.writes_of_parameter(parameter));
            writes.copied().chain(into.outputs()).collect()
        }
        (&Way::Up(position), direction) => {
            let mut seeds = Vec::new();
            for (step, call) in into.calls().filter(|(_, call)| call.position == position) {
                let bindings = from.bindings(call).into_iter();
                if direction == Direction::Back {
                    seeds.extend(
                        bindings.filter(|(_, parameter)| is_reached(parameter)).map(|(it, _)| it.step),
                    );
                    seeds.extend(visit.is_whole.then_some(step));
                } else {
                    let written =
                        bindings.filter(|&(_, it)| from.writes_of_parameter(it).iter().any(is_reached));
                    seeds.extend(written.filter_map(|(operand, _)| operand.written));
                    seeds.extend(from.outputs().any(|output| is_reached(&output)).then_some(step));
                }
            }
            seeds
        }
    }
}
