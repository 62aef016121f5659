//! The nodes and edges of a control-flow graph, and the steps by which a slice leaves its function.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Flow;
use super::form::{Effect, Occurrence, OpId, Passing, Slot};
use crate::facts::Position;

/// A step's place in its graph. The first is the entry, and the last is the exit.
pub type StepId = usize;

/// The steps that a value comes from.
pub(super) type Value = SmallVec<[StepId; 2]>;

pub(super) struct Step {
    pub kind: StepKind,
    /// `None` for a step that only joins or parts paths.
    pub statement: Option<OpId>,
    pub inputs: Value,
}

pub(super) enum StepKind {
    Plain,
    Read(Occurrence),
    Write(Occurrence, Effect),
    Parameter(Slot),
    Call(Box<CallStep>),
    /// Hands a value to the function's caller.
    Output,
}

pub struct CallStep {
    pub position: Position,
    pub operands: Vec<Operand>,
}

/// A call's receiver or one of its arguments.
#[derive(Clone, Copy)]
pub struct Operand {
    pub step: StepId,
    /// `None` for the receiver.
    pub passing: Option<Passing>,
    /// The step at which the call may define the operand's variable.
    pub written: Option<StepId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EdgeKind {
    Flow,
    /// An exception that nothing in the source asks for. It carries definitions and decides nothing,
    /// or every statement in a `try` would control all that follow it.
    Exception,
    /// Stands for such exceptions in control dependence, and carries no definition.
    Handling,
    /// Where control would go if a jump were not there.
    Skipped,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: StepId,
    pub to: StepId,
    pub kind: EdgeKind,
}

impl Flow {
    pub fn steps_of(&self, statements: &[OpId]) -> Vec<StepId> {
        let wanted: rustc_hash::FxHashSet<_> = statements.iter().collect();
        self.steps.iter().positions(|step| step.statement.is_some_and(|it| wanted.contains(&it))).collect()
    }

    /// The statements that have steps.
    pub fn statements(&self) -> impl Iterator<Item = OpId> {
        self.steps.iter().filter_map(|step| step.statement).dedup()
    }

    pub fn outputs(&self) -> impl Iterator<Item = StepId> {
        self.steps.iter().positions(|step| matches!(step.kind, StepKind::Output))
    }

    /// A call in a `finally` block comes once for each way through it.
    pub fn calls(&self) -> impl Iterator<Item = (StepId, &CallStep)> {
        self.steps.iter().enumerate().filter_map(|(id, step)| match &step.kind {
            StepKind::Call(call) => Some((id, &**call)),
            _ => None,
        })
    }

    pub fn parameters(&self) -> impl Iterator<Item = (StepId, Slot)> {
        self.steps.iter().enumerate().filter_map(|(id, step)| match step.kind {
            StepKind::Parameter(slot) => Some((id, slot)),
            _ => None,
        })
    }

    /// Each operand of a call of this function, with each parameter that it may fill.
    pub fn bindings(&self, call: &CallStep) -> Vec<(Operand, StepId)> {
        let (receivers, mut slots): (Vec<_>, Vec<_>) =
            self.parameters().partition(|&(_, slot)| slot == Slot::Receiver);
        let is_open = slots.iter().any(|&(_, slot)| slot == Slot::Rest);
        // As in `Type::method(object, …)`.
        if !is_open
            && call.operands.len() > slots.len()
            && call.operands.iter().all(|it| it.passing.is_some())
        {
            slots.splice(..0, receivers.iter().copied());
        }
        let rest = || slots.iter().filter(|&&(_, slot)| slot == Slot::Rest).copied().collect();
        let (mut pairs, mut next) = (Vec::new(), 0);
        for &operand in &call.operands {
            let filled: Vec<_> = match operand.passing {
                None => receivers.clone(),
                Some(Passing::Spread) => slots[next..].to_vec(),
                Some(Passing::Named(name)) => slots
                    .iter()
                    .find(|&&(_, slot)| slot == Slot::Next(name))
                    .map_or_else(rest, |&it| vec![it]),
                Some(Passing::Positional) => {
                    let slot = slots.get(next).copied();
                    next += usize::from(slot.is_some_and(|(_, slot)| slot != Slot::Rest));
                    slot.into_iter().collect()
                }
            };
            pairs.extend(filled.into_iter().map(|(parameter, _)| (operand, parameter)));
        }
        pairs
    }

    /// The writes of a parameter's variable, its first value aside.
    pub fn writes_of_parameter(&self, parameter: StepId) -> &[StepId] {
        match self.steps.get(parameter + 1).map(|step| &step.kind) {
            Some(StepKind::Write(target, _)) => &self.reaching.writes_of(target.variable)[1..],
            _ => &[],
        }
    }
}
