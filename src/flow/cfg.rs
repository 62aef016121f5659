//! Wires a form into a control-flow graph of single reads, writes, calls and branches.
//!
//! Jumps wait in a list until the construct that holds their label ends. So a `finally` block sees
//! just those that leave it, and is copied once for each of their labels.

mod regions;

use std::mem;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::form::{Call, Effect, Form, Label, Op, OpId};
use super::steps::{CallStep, Edge, EdgeKind, Operand, Step, StepId, StepKind, Value};
use super::{Arm, MAX_DEPTH, MAX_STEPS, TooLarge};
use crate::facts::Position;

/// For each call whose target's signature tells, what it may write.
#[derive(Default)]
pub struct Mutations(FxHashMap<Position, (bool, Vec<usize>)>);

impl Mutations {
    pub fn insert(&mut self, call: Position, receiver: bool, arguments: Vec<usize>) {
        self.0.insert(call, (receiver, arguments));
    }
}

/// An edge that has no end yet.
type Exit = (StepId, EdgeKind);

struct Jump {
    label: Label,
    from: Exit,
    value: Option<StepId>,
}

/// The two ways out of a test, and the branches that choose between them.
#[derive(Default)]
struct Outcome {
    yes: Vec<Exit>,
    no: Vec<Exit>,
    branches: Value,
}

struct CfgBuilder<'a> {
    form: &'a Form,
    mutations: &'a Mutations,
    steps: Vec<Step>,
    edges: Vec<Edge>,
    /// What leads to the next step.
    exits: Vec<Exit>,
    jumps: Vec<Jump>,
    places: Vec<(Label, StepId)>,
    kept: FxHashMap<OpId, StepId>,
    statement: Option<OpId>,
    /// Whether a handler or a `finally` block would see an exception.
    is_guarded: bool,
    /// What the innermost closure returns; `None` outside closures.
    closure_outputs: Option<Value>,
    depth: usize,
    refusal: Option<TooLarge>,
}

pub(super) fn wire(form: &Form, mutations: &Mutations) -> Result<(Vec<Step>, Vec<Edge>), TooLarge> {
    let mut builder = CfgBuilder {
        form,
        mutations,
        steps: Vec::new(),
        edges: Vec::new(),
        exits: Vec::new(),
        jumps: Vec::new(),
        places: Vec::new(),
        kept: FxHashMap::default(),
        statement: None,
        is_guarded: false,
        closure_outputs: None,
        depth: 0,
        refusal: None,
    };
    let start = builder.mark();
    builder.plain(Value::new());
    builder.run(form.root);
    let leaving = builder.settle(start);
    builder.arrive(leaving);
    builder.refusal.map_or(Ok((builder.steps, builder.edges)), Err)
}

impl CfgBuilder<'_> {
    fn step(&mut self, kind: StepKind, inputs: Value) -> StepId {
        let to = self.steps.len();
        self.steps.push(Step { kind, statement: self.statement, inputs });
        self.edges.extend(self.exits.drain(..).map(|(from, kind)| Edge { from, to, kind }));
        self.exits.push((to, EdgeKind::Flow));
        to
    }

    fn plain(&mut self, inputs: Value) -> StepId {
        self.step(StepKind::Plain, inputs)
    }

    /// Goes one level deeper, unless a limit is passed.
    fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth > MAX_DEPTH || self.steps.len() > MAX_STEPS {
            self.refusal.get_or_insert(if self.depth > MAX_DEPTH {
                TooLarge::Depth
            } else {
                TooLarge::Steps
            });
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn run(&mut self, id: OpId) -> Value {
        self.nested(|this| match this.form.op(id) {
            Op::Nothing | Op::Truth(_) => Value::new(),
            &Op::Address(inner) | &Op::Not(inner) => this.run(inner),
            &Op::Part { whole, index } => this.run_all(&[whole, index]),
            Op::Compute(operands) => this.run_all(operands),
            Op::Sequence(items) => this.run_in_turn(items),
            &Op::Again(kept) => this.kept.get(&kept).copied().into_iter().collect(),
            &Op::Statement { inner, .. } => this.in_statement(id, |this, start| {
                let mut value = match this.form.op(inner) {
                    Op::Call(call) => this.call(call, true),
                    _ => this.run(inner),
                };
                value.push(start);
                value
            }),
            Op::Call(call) => this.call(call, false),
            Op::ShortCircuit { operands, stops_at } => this.short_circuit_value(operands, *stops_at),
            Op::Choice { arms, otherwise } => this.choice(arms, *otherwise),
            Op::Try(parts) => this.attempt(parts),
            &Op::Closure { body, first_own } => this.closure(body, first_own),
            _ => this.single(id).into_iter().collect(),
        })
    }

    /// Runs an operation that is one step. A jump has no value.
    fn single(&mut self, id: OpId) -> Option<StepId> {
        let (kind, operand) = match *self.form.op(id) {
            Op::Read(occurrence) => (StepKind::Read(occurrence), OpId::NOTHING),
            Op::Write { target, effect, value } => (StepKind::Write(target, effect), value),
            Op::Parameter(slot) => (StepKind::Parameter(slot), OpId::NOTHING),
            Op::Output(value) if self.closure_outputs.is_none() => (StepKind::Output, value),
            Op::Output(value) | Op::Keep(value) => (StepKind::Plain, value),
            Op::Dispatch { subject, .. } => (StepKind::Plain, subject),
            Op::Jump { label, value, written } => {
                self.jump(label, value, written);
                return None;
            }
            _ => (StepKind::Plain, OpId::NOTHING),
        };
        let inputs = self.run(operand);
        let step = self.step(kind, inputs);
        match self.form.op(id) {
            Op::Keep(_) => _ = self.kept.insert(id, step),
            Op::Output(_) => self.closure_outputs.iter_mut().for_each(|outputs| outputs.push(step)),
            &Op::Place(label) => self.places.push((label, step)),
            Op::Dispatch { labels, .. } => {
                let from = (step, EdgeKind::Flow);
                self.jumps.extend(labels.iter().map(|&label| Jump { label, from, value: None }));
                self.exits.clear();
            }
            _ => {}
        }
        Some(step)
    }

    fn run_all(&mut self, operands: &[OpId]) -> Value {
        let mut value = Value::new();
        for &operand in operands {
            value.extend(self.run(operand));
        }
        value
    }

    fn run_in_turn(&mut self, items: &[OpId]) -> Value {
        let mut value = Value::new();
        for &item in items {
            value = self.run(item);
        }
        value
    }

    fn in_statement<T>(&mut self, statement: OpId, work: impl FnOnce(&mut Self, StepId) -> T) -> T {
        let outer = self.statement.replace(statement);
        let start = self.plain(Value::new());
        self.may_throw(None);
        let result = work(self, start);
        self.statement = outer;
        result
    }

    fn may_throw(&mut self, value: Option<StepId>) {
        if self.is_guarded {
            let from = (self.steps.len() - 1, EdgeKind::Exception);
            self.jumps.push(Jump { label: Label::THROW, from, value });
        }
    }

    /// The value has a step of its own, so that a slice can keep a jump without what it carries.
    fn jump(&mut self, label: Label, value: OpId, written: bool) {
        let value = (value != OpId::NOTHING).then(|| self.run(value)).map(|inputs| self.plain(inputs));
        let step = self.plain(Value::new());
        self.jumps.push(Jump { label, from: (step, EdgeKind::Flow), value });
        self.exits = Vec::from_iter(written.then_some((step, EdgeKind::Skipped)));
    }

    /// With no signature to tell, a method that is called for its effect alone may define its receiver.
    fn call(&mut self, call: &Call, is_for_effect: bool) -> Value {
        let (form, known) = (self.form, self.mutations.0.get(&call.position));
        let writes_receiver = known.map_or(is_for_effect, |&(receiver, _)| receiver);
        let arguments = call.arguments.iter().enumerate().map(|(index, argument)| {
            let is_written = matches!(form.op(argument.value), Op::Address(_))
                || known.is_some_and(|(_, arguments)| arguments.contains(&index));
            (argument.value, Some(argument.passing), is_written)
        });
        let mut inputs = self.run(call.callee);
        let (mut operands, mut targets) = (Vec::new(), Vec::new());
        for (op, passing, is_written) in
            call.receiver.map(|op| (op, None, writes_receiver)).into_iter().chain(arguments)
        {
            let value = self.run(op);
            operands.push(Operand { step: self.plain(value), passing, written: None });
            targets.push(form.root_of(op).filter(|_| is_written));
        }
        inputs.extend(operands.iter().map(|operand| operand.step));
        let step = self.plain(inputs);
        for (operand, target) in operands.iter_mut().zip(targets) {
            operand.written = target.map(|it| self.step(StepKind::Write(it, Effect::Amend), smallvec![step]));
        }
        self.steps[step].kind = StepKind::Call(Box::new(CallStep { position: call.position, operands }));
        self.may_throw(Some(step));
        smallvec![step]
    }

    fn choice(&mut self, arms: &[Arm], otherwise: OpId) -> Value {
        let (mut value, mut ends) = (Value::new(), Vec::new());
        for arm in arms {
            let outcome = self.test(arm.test);
            self.exits = outcome.yes;
            value.extend(outcome.branches.into_iter().chain(self.run(arm.body)));
            ends.append(&mut mem::replace(&mut self.exits, outcome.no));
        }
        value.extend(self.run(otherwise));
        self.exits.append(&mut ends);
        value
    }

    fn short_circuit_value(&mut self, operands: &[OpId], stops_at: bool) -> Value {
        let Some((&last, earlier)) = operands.split_last() else { return Value::new() };
        let Outcome { yes, no, mut branches } = self.short_circuit(earlier, stops_at);
        let (stopped, going) = if stops_at { (yes, no) } else { (no, yes) };
        self.exits = going;
        branches.extend(self.run(last));
        self.exits.extend(stopped);
        branches
    }

    fn short_circuit(&mut self, operands: &[OpId], stops_at: bool) -> Outcome {
        let (mut stopped, mut branches) = (Vec::new(), Value::new());
        for &operand in operands {
            let Outcome { yes, no, branches: more } = self.test(operand);
            let (stopping, going) = if stops_at { (yes, no) } else { (no, yes) };
            stopped.extend(stopping);
            branches.extend(more);
            self.exits = going;
        }
        let going = mem::take(&mut self.exits);
        let (yes, no) = if stops_at { (stopped, going) } else { (going, stopped) };
        Outcome { yes, no, branches }
    }

    /// Keeps the two outcomes apart through `&&`, `||` and `!`, so that no impossible path arises.
    fn test(&mut self, id: OpId) -> Outcome {
        self.nested(|this| match this.form.op(id) {
            Op::Truth(true) => Outcome { yes: mem::take(&mut this.exits), ..Outcome::default() },
            Op::Truth(false) => Outcome { no: mem::take(&mut this.exits), ..Outcome::default() },
            &Op::Not(inner) => {
                let outcome = this.test(inner);
                Outcome { yes: outcome.no, no: outcome.yes, ..outcome }
            }
            Op::ShortCircuit { operands, stops_at } => this.short_circuit(operands, *stops_at),
            &Op::Statement { inner, .. } => this.in_statement(id, |this, _| this.test(inner)),
            Op::Sequence(items) if !items.is_empty() => {
                this.run_in_turn(&items[..items.len() - 1]);
                this.test(items[items.len() - 1])
            }
            _ => {
                let inputs = this.run(id);
                let branch = this.plain(inputs);
                Outcome {
                    yes: this.exits.clone(),
                    no: mem::take(&mut this.exits),
                    branches: smallvec![branch],
                }
            }
        })
    }
}
