//! Slices: the steps that some seeds depend on, or that depend on them.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::Flow;
use super::blocks::BlockId;
use super::form::{OpId, VariableId};
use super::steps::{EdgeKind, StepId, StepKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Back,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Seed,
    Data(VariableId),
    /// A value that passes between statements with no variable, as a block's does.
    Value,
    Control,
}

/// Why a statement is in a slice.
#[derive(Clone, Copy, Debug)]
pub struct Reason {
    pub statement: OpId,
    pub cause: Cause,
    /// The statement that brought it in.
    pub from: Option<OpId>,
}

pub struct Slice {
    steps: FixedBitSet,
    /// Nearest to the seeds first. A statement may come more than once.
    pub reasons: Vec<Reason>,
}

impl Slice {
    pub fn contains(&self, step: StepId) -> bool {
        self.steps.contains(step)
    }
}

/// A breadth-first walk in which only data and control dependences count as distance.
struct Walk<'f> {
    flow: &'f Flow,
    slice: Slice,
    /// The steps at the present distance, each with the cause and the statement that it comes from.
    queue: VecDeque<(StepId, Cause, Option<OpId>)>,
    by_data: Vec<(StepId, Cause, Option<OpId>)>,
    by_control: Vec<(StepId, Cause, Option<OpId>)>,
    queued: FixedBitSet,
    blocks_done: FixedBitSet,
}

impl Flow {
    pub fn slice(&self, seeds: &[StepId], direction: Direction) -> Slice {
        let steps = FixedBitSet::with_capacity(self.steps.len());
        let mut walk = Walk {
            flow: self,
            queued: steps.clone(),
            slice: Slice { steps, reasons: Vec::new() },
            queue: seeds.iter().map(|&seed| (seed, Cause::Seed, None)).collect(),
            by_data: Vec::new(),
            by_control: Vec::new(),
            blocks_done: FixedBitSet::with_capacity(self.blocks.count()),
        };
        let users = if direction == Direction::Forward { self.users() } else { Vec::new() };
        while !walk.queue.is_empty() {
            while let Some((step, cause, from)) = walk.queue.pop_front() {
                crate::cancel::checkpoint();
                if walk.slice.steps.put(step) {
                    continue;
                }
                let here = walk.note(step, cause, from);
                match direction {
                    Direction::Back => walk.back(step, cause, here),
                    Direction::Forward => walk.forward(step, cause, here, &users[step]),
                }
            }
            // Of two causes as near, looking back a header is control, and looking on a use is data.
            let (first, second) = match direction {
                Direction::Back => (&mut walk.by_control, &mut walk.by_data),
                Direction::Forward => (&mut walk.by_data, &mut walk.by_control),
            };
            walk.queue.extend(first.drain(..).chain(second.drain(..)));
        }
        walk.slice
    }

    /// All that depends on the function's entry.
    pub fn whole(&self) -> Slice {
        let mut steps = FixedBitSet::with_capacity(self.steps.len());
        steps.insert_range(..);
        Slice { steps, reasons: Vec::new() }
    }

    /// For each step, those that take its value.
    fn users(&self) -> Vec<Vec<StepId>> {
        let mut users = vec![Vec::new(); self.steps.len()];
        for (user, step) in self.steps.iter().enumerate() {
            step.inputs.iter().for_each(|&input| users[input].push(user));
        }
        users
    }

    fn is_jump(&self, block: BlockId) -> bool {
        self.blocks.successors(block, &[EdgeKind::Skipped]).next().is_some()
    }
}

impl Walk<'_> {
    /// Records the step's statement, and returns the nearest statement on the way to the step.
    fn note(&mut self, step: StepId, cause: Cause, from: Option<OpId>) -> Option<OpId> {
        let statement = self.flow.steps[step].statement;
        if let Some(statement) = statement.filter(|&statement| Some(statement) != from) {
            self.slice.reasons.push(Reason { statement, cause, from });
        }
        statement.or(from)
    }

    fn follow_value(&mut self, next: StepId, writer: StepId, cause: Cause, here: Option<OpId>) {
        let cause = match (&self.flow.steps[writer].kind, cause) {
            (StepKind::Write(target, _), _) => Cause::Data(target.variable),
            (_, Cause::Seed) => Cause::Value,
            (_, cause) => cause,
        };
        self.queue.push_back((next, cause, here));
    }

    fn follow_data(
        &mut self,
        next: impl IntoIterator<Item = StepId>,
        variable: VariableId,
        here: Option<OpId>,
    ) {
        let new = next.into_iter().filter(|&step| !self.queued.put(step));
        self.by_data.extend(new.map(|step| (step, Cause::Data(variable), here)));
    }

    fn back(&mut self, step: StepId, cause: Cause, here: Option<OpId>) {
        let flow = self.flow;
        flow.steps[step].inputs.iter().for_each(|&input| self.follow_value(input, step, cause, here));
        if let StepKind::Read(read) = flow.steps[step].kind {
            self.follow_data(flow.reaching.definitions(read.variable, step), read.variable, here);
        }
        let block = flow.blocks.of(step);
        // What decides whether a kept jump runs is in the slice already, if it matters to the seeds.
        let is_kept_jump =
            cause == Cause::Control && flow.is_jump(block) && flow.blocks.last_step(block) == step;
        if !is_kept_jump && !self.blocks_done.put(block) {
            let controllers = flow.control.controllers(block).map(|it| flow.blocks.last_step(it));
            self.by_control.extend(controllers.map(|step| (step, Cause::Control, here)));
        }
    }

    fn forward(&mut self, step: StepId, cause: Cause, here: Option<OpId>, users: &[StepId]) {
        let flow = self.flow;
        users.iter().for_each(|&user| self.follow_value(user, user, cause, here));
        if let StepKind::Write(target, _) = flow.steps[step].kind {
            self.follow_data(flow.reaching.uses(target.variable, step), target.variable, here);
        }
        let block = flow.blocks.of(step);
        if flow.blocks.last_step(block) == step && (cause == Cause::Seed || !flow.is_jump(block)) {
            let new = flow.control.dependents(block).filter(|&it| !self.blocks_done.put(it));
            let steps = new.flat_map(|it| flow.blocks.steps(it));
            self.by_control.extend(steps.map(|step| (step, Cause::Control, here)));
        }
    }
}
