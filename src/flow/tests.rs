//! Checks the analyses against walks along the paths of small random programs.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::facts::Position;

const NAMES: [&str; 3] = ["a", "b", "c"];

/// Variables are indices into [`NAMES`].
#[derive(Clone, Debug)]
enum Shape {
    Assign(usize),
    AssignField(usize),
    Break,
    Continue,
    Return,
    Throw,
    If(Vec<Statement>, Vec<Statement>),
    While {
        body: Vec<Statement>,
        tests_last: bool,
        is_endless: bool,
    },
    /// The last is `default`, and each falls into the next.
    Switch(Vec<Vec<Statement>>),
    Try {
        body: Vec<Statement>,
        handler: Vec<Statement>,
        finally: Vec<Statement>,
    },
}

#[derive(Clone, Debug)]
struct Statement {
    line: u32,
    reads: usize,
    shape: Shape,
}

fn programs(with_exceptions: bool) -> impl Strategy<Value = Vec<Statement>> {
    let variable = || 0..NAMES.len();
    let statement = move |(reads, shape)| Statement { line: 0, reads, shape };
    let simple = prop_oneof![
        8 => variable().prop_map(Shape::Assign),
        2 => variable().prop_map(Shape::AssignField),
        1 => Just(Shape::Break),
        1 => Just(Shape::Continue),
        1 => Just(Shape::Return),
        1 => Just(if with_exceptions { Shape::Throw } else { Shape::Return }),
    ];
    let any_statement = (variable(), simple).prop_map(statement).prop_recursive(3, 24, 4, move |inner| {
        let block = || prop::collection::vec(inner.clone(), 0..4);
        let looped = |(body, kind)| Shape::While { body, tests_last: kind == 0, is_endless: kind == 1 };
        let tried = move |(body, handler, finally)| match with_exceptions {
            true => Shape::Try { body, handler, finally },
            false => Shape::If(body, Vec::new()),
        };
        let compound = prop_oneof![
            (block(), block()).prop_map(|(yes, no)| Shape::If(yes, no)),
            (block(), 0..4).prop_map(looped),
            prop::collection::vec(block(), 1..4).prop_map(Shape::Switch),
            (block(), block(), block()).prop_map(tried),
        ];
        (variable(), compound).prop_map(statement)
    });
    prop::collection::vec(any_statement, 1..6).prop_map(|mut program| {
        number(&mut program, &mut 1, false);
        program
    })
}

/// Gives each statement a line after the signature's, and takes out jumps with no loop around them.
fn number(block: &mut [Statement], last_line: &mut u32, in_loop: bool) {
    for statement in block {
        *last_line += 1;
        statement.line = *last_line;
        let in_loop = in_loop || matches!(statement.shape, Shape::While { .. });
        let blocks = match &mut statement.shape {
            Shape::If(yes, no) => vec![yes, no],
            Shape::While { body, .. } => vec![body],
            Shape::Switch(cases) => cases.iter_mut().collect(),
            Shape::Try { body, handler, finally } => vec![body, handler, finally],
            shape @ (Shape::Break | Shape::Continue) if !in_loop => {
                *shape = Shape::Assign(0);
                vec![]
            }
            _ => vec![],
        };
        blocks.into_iter().for_each(|block| number(block, last_line, in_loop));
    }
}

fn lower(program: &[Statement]) -> Form {
    let mut builder = Builder::default();
    let parameters = NAMES.map(|name| builder.define(name, Position { line: 1, column: 0 }, OpId::NOTHING));
    let body = lower_block(&mut builder, program);
    builder.finish(Lines::one(1), parameters.into(), body)
}

fn lower_block(builder: &mut Builder, block: &[Statement]) -> OpId {
    let items = block.iter().map(|statement| lower_statement(builder, statement)).collect();
    builder.sequence(items)
}

fn lower_statement(builder: &mut Builder, &Statement { line, reads, ref shape }: &Statement) -> OpId {
    let (position, lines) = (Position { line, column: 0 }, Lines::one(line));
    let value = builder.read(NAMES[reads], position);
    let simple = match shape {
        &Shape::Assign(variable) | &Shape::AssignField(variable) => {
            let whole = builder.read(NAMES[variable], position);
            let target =
                if matches!(shape, Shape::Assign(_)) { whole } else { builder.part(whole, OpId::NOTHING) };
            builder.assign(target, value)
        }
        Shape::Break => builder.break_out(None, OpId::NOTHING),
        Shape::Continue => builder.continue_loop(None),
        Shape::Return => builder.leave(Some(value)),
        Shape::Throw => builder.throw(value),
        Shape::If(yes, no) => {
            let arm = Arm { test: builder.statement(lines, value), body: lower_block(builder, yes) };
            let otherwise = lower_block(builder, no);
            return builder.choice(vec![arm], otherwise);
        }
        &Shape::While { ref body, tests_last, is_endless } => {
            let test = builder.statement(lines, if is_endless { OpId::ALWAYS } else { value });
            builder.open_loop(None);
            let body = lower_block(builder, body);
            return builder.close_loop(Loop { tests_last, ..Loop::new(test, body) });
        }
        Shape::Switch(cases) => {
            builder.open_switch();
            let mut items = Vec::new();
            for (index, case) in cases.iter().enumerate() {
                items.push(builder.case((index + 1 < cases.len()).then_some(OpId::NOTHING)));
                items.push(lower_block(builder, case));
            }
            let body = builder.sequence(items);
            return builder.close_switch(lines, value, body);
        }
        Shape::Try { body, handler, finally } => {
            let [body, caught, finally] = [body, handler, finally].map(|block| lower_block(builder, block));
            let handlers =
                Vec::from_iter((!handler.is_empty()).then_some(Arm { test: OpId::NOTHING, body: caught }));
            return builder.attempt(Try {
                body,
                handlers,
                catches_all: true,
                otherwise: OpId::NOTHING,
                finally,
            });
        }
    };
    builder.statement(lines, simple)
}

/// The reference: one node for each statement on each way through the program. Node 0 is the exit.
#[derive(Default)]
struct Paths {
    nodes: Vec<Node>,
    entry: usize,
}

#[derive(Clone, Default)]
struct Node {
    line: u32,
    reads: Vec<usize>,
    /// The variable, and whether it is replaced.
    writes: Option<(usize, bool)>,
    next: Vec<usize>,
    /// Where it goes if it throws before doing anything.
    thrown: usize,
    is_jump: bool,
}

/// The nodes at which each way of ending a statement goes on.
#[derive(Clone, Copy, Default)]
struct After {
    normal: usize,
    broken: usize,
    continued: usize,
    returned: usize,
    thrown: usize,
}

impl Paths {
    fn new(program: &[Statement]) -> Paths {
        let mut paths = Paths { nodes: vec![Node::default()], entry: 0 };
        paths.entry = paths.block(program, After::default());
        paths
    }

    fn block(&mut self, block: &[Statement], after: After) -> usize {
        block
            .iter()
            .rfold(after.normal, |normal, statement| self.statement(statement, After { normal, ..after }))
    }

    fn statement(&mut self, &Statement { line, reads, ref shape }: &Statement, after: After) -> usize {
        let (own, mut entry) = (self.nodes.len(), self.nodes.len());
        self.nodes.push(Node::default());
        let mut node = Node { line, reads: vec![reads], thrown: after.thrown, ..Node::default() };
        node.is_jump = matches!(shape, Shape::Break | Shape::Continue | Shape::Return);
        match shape {
            &Shape::Assign(variable) => {
                (node.writes, node.next) = (Some((variable, true)), vec![after.normal])
            }
            &Shape::AssignField(variable) => {
                node.reads.push(variable);
                (node.writes, node.next) = (Some((variable, false)), vec![after.normal]);
            }
            Shape::Break => (node.reads, node.next) = (vec![], vec![after.broken]),
            Shape::Continue => (node.reads, node.next) = (vec![], vec![after.continued]),
            Shape::Return => node.next = vec![after.returned],
            Shape::Throw => node.next = vec![after.thrown],
            Shape::If(yes, no) => node.next = vec![self.block(yes, after), self.block(no, after)],
            &Shape::While { ref body, tests_last, is_endless } => {
                let start =
                    self.block(body, After { normal: own, continued: own, broken: after.normal, ..after });
                node.next = if is_endless { vec![start] } else { vec![start, after.normal] };
                node.reads.retain(|_| !is_endless);
                entry = if tests_last { start } else { own };
            }
            Shape::Switch(cases) => {
                cases.iter().rfold(after.normal, |normal, case| {
                    node.next.push(self.block(case, After { normal, broken: after.normal, ..after }));
                    node.next[node.next.len() - 1]
                });
            }
            Shape::Try { body, handler, finally } => {
                let ways = [after.normal, after.broken, after.continued, after.returned, after.thrown];
                let [normal, broken, continued, returned, thrown] =
                    ways.map(|normal| self.block(finally, After { normal, ..after }));
                let inside = After { normal, broken, continued, returned, thrown };
                let thrown = if handler.is_empty() { thrown } else { self.block(handler, inside) };
                return self.block(body, After { thrown, ..inside });
            }
        }
        self.nodes[own] = node;
        entry
    }

    /// The nodes that paths from `starts` come to. `passes` says whether a path goes on through a node.
    fn walk(&self, starts: &[usize], passes: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let (mut seen, mut open) = (BTreeSet::new(), starts.to_vec());
        while let Some(id) = open.pop() {
            if seen.insert(id) {
                open.extend(self.nodes[id].next.iter().filter(|_| passes(id)));
                open.extend(Some(self.nodes[id].thrown).filter(|&handler| handler != 0));
            }
        }
        seen
    }

    fn live(&self) -> BTreeSet<usize> {
        self.walk(&[self.entry], |_| true)
    }

    fn chains(&self, variable: usize) -> BTreeSet<(u32, u32)> {
        let nodes = self.live().into_iter().map(|id| &self.nodes[id]);
        let writes = nodes.filter(|node| node.writes.is_some_and(|(written, _)| written == variable));
        let mut chains = BTreeSet::new();
        for (line, next) in writes.map(|node| (node.line, node.next[0])).chain([(1, self.entry)]) {
            let reached = self.walk(&[next], |id| self.nodes[id].writes != Some((variable, true)));
            let uses =
                reached.into_iter().map(|id| &self.nodes[id]).filter(|node| node.reads.contains(&variable));
            chains.extend(uses.map(|node| (line, node.line)));
        }
        chains
    }

    /// Each branch, with each node that one of its ways must come to and that it need not come to itself.
    fn control(&self) -> BTreeSet<(u32, u32)> {
        let mut pairs = BTreeSet::new();
        for node in self.live().into_iter().filter(|&node| node != 0) {
            let must_pass = |&start: &usize| !self.walk(&[start], |id| id != node).contains(&0);
            let branches = self.live().into_iter().map(|id| &self.nodes[id]);
            let deciding =
                branches.filter(|it| it.next.iter().any(must_pass) && !it.next.iter().all(must_pass));
            pairs.extend(deciding.map(|branch| (branch.line, self.nodes[node].line)));
        }
        pairs
    }
}

fn closure(seed: u32, pairs: &BTreeSet<(u32, u32)>, direction: Direction) -> BTreeSet<u32> {
    let (mut lines, mut open) = (BTreeSet::new(), vec![seed]);
    while let Some(line) = open.pop() {
        if lines.insert(line) {
            let turned = pairs
                .iter()
                .map(|&(one, other)| if direction == Direction::Back { (other, one) } else { (one, other) });
            open.extend(turned.filter(|&(from, _)| from == line).map(|(_, to)| to));
        }
    }
    lines
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn chains_are_those_of_the_paths(program in programs(true)) {
        let (form, paths) = (lower(&program), Paths::new(&program));
        let flow = Flow::new(&form, &Mutations::default()).unwrap();
        let live: BTreeSet<u32> = paths.live().into_iter().map(|id| paths.nodes[id].line).collect();
        let is_live = |&(defined, used): &(u32, u32)| (defined == 1 || live.contains(&defined)) && live.contains(&used);
        for variable in 0..NAMES.len() {
            let ids = [VariableId(variable as u32)];
            let found: BTreeSet<_> = flow.chains(&ids).filter(is_live).collect();
            prop_assert_eq!(found, paths.chains(variable));
        }
    }

    #[test]
    fn slices_are_closed_under_the_dependences_of_the_paths(program in programs(false)) {
        let (form, paths) = (lower(&program), Paths::new(&program));
        let (flow, layout) = (Flow::new(&form, &Mutations::default()).unwrap(), Layout::new(&form));
        // Where a path cannot end, "every path to the exit" says nothing.
        prop_assume!(paths.live().into_iter().all(|id| paths.walk(&[id], |_| true).contains(&0)));
        let mut pairs = paths.control();
        pairs.extend((0..NAMES.len()).flat_map(|variable| paths.chains(variable)));
        let nodes = paths.live().into_iter().map(|id| &paths.nodes[id]);
        // The reference keeps no jump for its own sake.
        let compared: BTreeSet<u32> = nodes.filter(|node| node.line > 1 && !node.is_jump).map(|node| node.line).collect();
        for (&seed, direction) in itertools::iproduct!(&compared, [Direction::Back, Direction::Forward]) {
            let slice = flow.slice(&flow.steps_of(&layout.statements_at(seed)), direction);
            let found: BTreeSet<u32> = slice.reasons.iter().map(|reason| layout.lines(reason.statement)[0]).collect();
            prop_assert_eq!(&found & &compared, &closure(seed, &pairs, direction) & &compared, "{:?} from {}", direction, seed);
        }
    }
}
