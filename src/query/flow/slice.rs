//! A slice as lines of source: the core within a function, its context, and hops into other functions.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;

use super::Function;
use super::hops::{self, Visit};
use crate::facts::{Kind, Name};
use crate::flow::{Cause, Direction, Flow, Lines, OpId, Slice};
use crate::index::{DeclRef, File};
use crate::name;
use crate::project::{Project, Stale};
use crate::resolve::{Class, Resolver};

/// Lines of the seed's statement that lie further than this from the seed may be dropped.
const SEED_REACH: u32 = 12;

/// Of two roles of one line, the earlier holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Seed,
    Data(Name),
    Control,
    Structure,
    Callee,
    Caller,
    Interacter,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Role::Seed => "seed",
            Role::Data(variable) => return write!(formatter, "data_dep:{variable}"),
            Role::Control => "ctrl_dep",
            Role::Structure => "structure",
            Role::Callee => "callee",
            Role::Caller => "caller",
            Role::Interacter => "interacter",
        })
    }
}

#[derive(Clone, Copy)]
pub struct Line<'s> {
    pub file: &'s File,
    pub number: u32,
    pub role: Role,
    pub class: Class,
}

/// A definition on one line of the function, which reaches a use on another.
#[derive(Clone, Copy)]
pub struct Link {
    pub defined: u32,
    pub used: u32,
    pub variable: Name,
}

pub struct Request<'r> {
    /// A line that has a statement, or `None` for the whole function.
    pub line: Option<u32>,
    pub directions: &'r [Direction],
    pub hops: usize,
}

pub struct Sliced<'s> {
    /// What no budget drops.
    pub seed: Vec<Line<'s>>,
    /// The rest, in the order in which it is worth keeping. None is empty.
    pub parts: Vec<Vec<Line<'s>>>,
    /// Nearest to the seed first.
    pub links: Vec<(Direction, Link)>,
    /// Whether a hop led to more functions than were followed.
    pub is_hop_cut: bool,
}

/// The lines of the core, each with the role by which the slice first came to it.
#[derive(Default)]
struct Core {
    roles: BTreeMap<u32, Role>,
    links: Vec<(Direction, Link)>,
}

impl Core {
    fn add(&mut self, lines: &[u32], role: Role) {
        lines.iter().for_each(|&line| _ = self.roles.entry(line).or_insert(role));
    }

    fn add_slice(&mut self, function: &Function, slice: &Slice, direction: Direction) {
        for reason in &slice.reasons {
            let lines = function.layout.lines(reason.statement);
            let role = match reason.cause {
                Cause::Data(variable) => Role::Data(function.form.variable(variable).name),
                Cause::Value => Role::Data(name!("value")),
                // The seeds that are not on the seed's lines are the results of a whole function.
                Cause::Seed => Role::Data(name!("return")),
                Cause::Control => Role::Control,
            };
            self.add(lines, role);
            if let (Cause::Data(_), Role::Data(variable), Some(from)) = (reason.cause, role, reason.from) {
                let (far, near) = (lines[0], function.layout.lines(from)[0]);
                let (defined, used) = if direction == Direction::Back { (far, near) } else { (near, far) };
                self.links.push((direction, Link { defined, used, variable }));
            }
        }
    }
}

pub fn slice<'s>(
    project: &Project,
    resolver: &Resolver<'s>,
    function: &Function<'s>,
    request: &Request,
) -> Result<Sliced<'s>, Stale> {
    let anchor = request.line.unwrap_or(function.form.signature.first);
    let statements = function.layout.statements_at(anchor);
    let mut core = Core::default();
    statements.iter().for_each(|&statement| core.add(function.layout.lines(statement), Role::Seed));
    let (visits, class) = match &function.flow {
        Ok(flow) => (walk(function, flow, &statements, request, &mut core), Class::Precise),
        Err(_) => {
            approximate(function, anchor, request.directions, &mut core);
            (Vec::new(), Class::Syntactic)
        }
    };

    let file = function.found.file;
    let by_distance = |line: &Line| line.number.abs_diff(anchor);
    let lines = core.roles.iter().map(|(&number, &role)| Line { file, number, role, class });
    let (seed, rest): (Vec<_>, Vec<_>) =
        lines.partition(|it| it.role == Role::Seed && by_distance(it) <= SEED_REACH);
    let shown: BTreeSet<u32> = core.roles.keys().copied().collect();
    let framed = function.form.framed(&shown | &function.form.declarations(&shown));
    let structure =
        framed.difference(&shown).map(|&number| Line { file, number, role: Role::Structure, class });
    let single_lines =
        rest.into_iter().sorted_by_key(by_distance).chain(structure.sorted_by_key(by_distance));
    let mut parts = single_lines.map(|line| vec![line]).collect_vec();
    parts.extend(interacters(resolver, function, &shown, anchor));
    let is_hop_cut = hops::follow(project, resolver, function, visits, request.hops, &mut parts)?;
    Ok(Sliced { seed, parts, links: core.links, is_hop_cut })
}

/// A whole function looks back from its results, and on from its entry, on which all of it depends.
fn walk(
    function: &Function,
    flow: &Flow,
    statements: &[OpId],
    request: &Request,
    core: &mut Core,
) -> Vec<Visit> {
    let is_whole = request.line.is_none();
    let mut visits = Vec::new();
    // For a whole function, "depends on this parameter" says more than "feeds the result".
    let order = request.directions.iter().sorted_by_key(|&&it| (it == Direction::Back) == is_whole);
    for &direction in order {
        let mut seeds = flow.steps_of(statements);
        seeds.extend(flow.outputs().filter(|_| is_whole && direction == Direction::Back));
        let mut slice = flow.slice(&seeds, direction);
        core.add_slice(function, &slice, direction);
        if is_whole && direction == Direction::Forward {
            slice = flow.whole();
        }
        visits.push(Visit { direction, slice, may_ascend: true, is_whole, class: Class::Precise });
    }
    if is_whole && request.directions.contains(&Direction::Forward) {
        flow.statements().for_each(|statement| core.add(function.layout.lines(statement), Role::Control));
    }
    visits
}

fn approximate(function: &Function, anchor: u32, directions: &[Direction], core: &mut Core) {
    let (first, last) = core.roles.keys().copied().minmax().into_option().unwrap_or((anchor, anchor));
    for &direction in directions {
        for (line, variable) in function.form.nearby(Lines::new(first, last), direction) {
            core.add(&[line], Role::Data(function.form.variable(variable).name));
        }
    }
}

/// The head of each declaration outside the function that the core names, nearest use first.
fn interacters<'s>(
    resolver: &Resolver<'s>,
    function: &Function,
    shown: &BTreeSet<u32>,
    anchor: u32,
) -> Vec<Vec<Line<'s>>> {
    let (snapshot, own) = (resolver.snapshot(), &function.found);
    let edges = function.edges.iter().filter(|edge| shown.contains(&edge.site.position.line));
    let edges = edges.sorted_by_key(|edge| edge.site.position.line.abs_diff(anchor));
    let targets = edges.filter_map(|edge| Some((edge.binding.target?, edge.binding.class)));
    let head = |(target, class): (DeclRef, Class)| {
        let (decl, file) = (snapshot.decl(target), snapshot.file(target.file));
        let is_inside = file.id == own.file.id
            && Lines::new(own.decl.start_line, own.decl.end_line).contains(decl.position.line);
        let line = Line { file, number: decl.position.line, role: Role::Interacter, class };
        (!is_inside && !matches!(decl.kind, Kind::Namespace | Kind::Module)).then(|| vec![line])
    };
    targets.unique_by(|&(target, _)| target).filter_map(head).collect()
}
