//! The [`Builder`]'s branches, loops, jumps, handlers and closures. Loops become labels and jumps here.

use super::Builder;
use super::form::{Label, Lines, Op, OpId};
use crate::facts::Name;

/// One test of a chain, and what runs if it holds.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub test: OpId,
    pub body: OpId,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// The header's statement. Put [`OpId::ALWAYS`] in it for a test that is missing or literally true.
    pub test: OpId,
    pub body: OpId,
    /// Runs after the body and after `continue`: the third part of a C `for`, as a statement.
    pub step: OpId,
    /// Whether the body runs once before the first test.
    pub tests_last: bool,
}

impl Loop {
    pub fn new(test: OpId, body: OpId) -> Loop {
        Loop { test, body, step: OpId::NOTHING, tests_last: false }
    }
}

/// Any statement of `body` may throw. Parts that are missing are [`OpId::NOTHING`].
#[derive(Clone, Debug)]
pub struct Try {
    pub body: OpId,
    /// Each test is the statement of a handler's header, which defines its variable from `NOTHING`.
    pub handlers: Vec<Arm>,
    /// Whether the last handler takes every exception.
    pub catches_all: bool,
    /// Python's `else`: runs after a body that threw nothing, out of the handlers' reach.
    pub otherwise: OpId,
    /// Runs on every way out.
    pub finally: OpId,
}

/// Something that `break` can leave.
pub(super) struct Target {
    name: Option<Name>,
    end: Label,
    kind: TargetKind,
}

enum TargetKind {
    Loop { next: Label },
    Switch { cases: Vec<Label>, tests: Vec<OpId>, has_default: bool },
    Block,
}

impl Builder {
    pub fn not(&mut self, operand: OpId) -> OpId {
        self.add(Op::Not(operand))
    }

    /// Runs the operands until one is false.
    pub fn all(&mut self, operands: Vec<OpId>) -> OpId {
        self.add(Op::ShortCircuit { operands, stops_at: false })
    }

    /// Runs the operands until one is true.
    pub fn any(&mut self, operands: Vec<OpId>) -> OpId {
        self.add(Op::ShortCircuit { operands, stops_at: true })
    }

    /// Runs the first arm whose test holds, else `otherwise`, and has the value of what ran.
    pub fn choice(&mut self, arms: Vec<Arm>, otherwise: OpId) -> OpId {
        self.add(Op::Choice { arms, otherwise })
    }

    fn new_label(&mut self) -> Label {
        self.last_label.0 += 1;
        self.last_label
    }

    fn open(&mut self, name: Option<&str>, kind: TargetKind) {
        let end = self.new_label();
        self.targets.push(Target { name: name.map(Name::new), end, kind });
    }

    /// Call before lowering the body. `name` is the loop's label.
    pub fn open_loop(&mut self, name: Option<&str>) {
        let next = self.new_label();
        self.open(name, TargetKind::Loop { next });
    }

    /// Has the value that a `break` gives.
    pub fn close_loop(&mut self, parts: Loop) -> OpId {
        let Some(Target { end, kind: TargetKind::Loop { next }, .. }) = self.targets.pop() else {
            unreachable!("a lowering closes what it opened last");
        };
        let (top, start) = (self.new_label(), self.new_label());
        let round = vec![
            self.add(Op::Place(start)),
            parts.body,
            self.add(Op::Place(next)),
            parts.step,
            self.implied_jump(top),
        ];
        let body = self.sequence(round);
        let whole = vec![
            if parts.tests_last { self.implied_jump(start) } else { OpId::NOTHING },
            self.add(Op::Place(top)),
            self.choice(vec![Arm { test: parts.test, body }], OpId::NOTHING),
            self.add(Op::Place(end)),
        ];
        self.sequence(whole)
    }

    /// Gives a closed loop an `else`, which runs when its test fails and not after a `break`.
    pub fn loop_else(&mut self, closed_loop: OpId, otherwise: OpId) {
        if let Op::Sequence(items) = &mut self.form.ops[closed_loop.0 as usize] {
            items.insert(items.len().saturating_sub(1), otherwise);
        }
    }

    fn implied_jump(&mut self, label: Label) -> OpId {
        self.add(Op::Jump { label, value: OpId::NOTHING, written: false })
    }

    /// Opens a labelled statement that is no loop. Only a `break` with its name leaves it.
    pub fn open_block(&mut self, name: &str) {
        self.open(Some(name), TargetKind::Block);
    }

    /// Has the value of `body`, or that of a `break`.
    pub fn close_block(&mut self, body: OpId) -> OpId {
        let target = self.targets.pop().expect("a lowering closes what it opened last");
        let end = self.add(Op::Place(target.end));
        self.compute(vec![body, end])
    }

    pub fn open_switch(&mut self) {
        self.open(None, TargetKind::Switch { cases: Vec::new(), tests: Vec::new(), has_default: false });
    }

    /// Where the innermost switch may go; control also falls in from above. `None` is `default`. Wrap
    /// the result in the label's statement, and put that before the statements that follow the label.
    pub fn case(&mut self, test: Option<OpId>) -> OpId {
        let label = self.new_label();
        for target in self.targets.iter_mut().rev() {
            if let TargetKind::Switch { cases, tests, has_default } = &mut target.kind {
                cases.push(label);
                tests.extend(test);
                *has_default |= test.is_none();
                break;
            }
        }
        self.add(Op::Place(label))
    }

    /// Leaves the innermost switch, at the end of a case that does not fall through.
    pub fn end_case(&mut self) -> OpId {
        let switch =
            self.targets.iter().rev().find(|target| matches!(target.kind, TargetKind::Switch { .. }));
        switch.map(|it| it.end).map_or(OpId::NOTHING, |end| self.implied_jump(end))
    }

    /// `subject` is not yet a statement: this makes one of it, on the lines of `header`.
    pub fn close_switch(&mut self, header: Lines, subject: OpId, body: OpId) -> OpId {
        let Some(Target { end, kind: TargetKind::Switch { mut cases, mut tests, has_default }, .. }) =
            self.targets.pop()
        else {
            unreachable!("a lowering closes what it opened last");
        };
        cases.extend((!has_default).then_some(end));
        tests.insert(0, subject);
        let subject = self.compute(tests);
        let dispatch = self.add(Op::Dispatch { subject, labels: cases });
        let whole = vec![self.statement(header, dispatch), body, self.add(Op::Place(end))];
        self.sequence(whole)
    }

    /// `break`. With nothing to leave, as in broken code, it is opaque.
    pub fn break_out(&mut self, name: Option<&str>, value: OpId) -> OpId {
        let fits = |target: &&Target| match name {
            Some(name) => target.name.as_deref() == Some(name),
            None => !matches!(target.kind, TargetKind::Block),
        };
        let label = self.targets.iter().rev().find(fits).map(|target| target.end);
        self.jump(label, value)
    }

    pub fn continue_loop(&mut self, name: Option<&str>) -> OpId {
        let label = self.targets.iter().rev().find_map(|target| match target.kind {
            TargetKind::Loop { next } if name.is_none() || target.name.as_deref() == name => Some(next),
            _ => None,
        });
        self.jump(label, OpId::NOTHING)
    }

    fn jump(&mut self, label: Option<Label>, value: OpId) -> OpId {
        match label {
            Some(label) => self.add(Op::Jump { label, value, written: true }),
            None => self.opaque(vec![value]),
        }
    }

    fn named_label(&mut self, name: &str) -> Label {
        let unused = self.new_label();
        *self.named_labels.entry(Name::new(name)).or_insert(unused)
    }

    /// Where a `goto` of this name arrives.
    pub fn label(&mut self, name: &str) -> OpId {
        let label = self.named_label(name);
        self.add(Op::Place(label))
    }

    /// A label that is never placed stands for the end of the function.
    pub fn goto(&mut self, name: &str) -> OpId {
        let label = self.named_label(name);
        self.jump(Some(label), OpId::NOTHING)
    }

    /// A computed `goto`, which may arrive at any of these labels.
    pub fn goto_any(&mut self, subject: OpId, names: &[&str]) -> OpId {
        let labels = names.iter().map(|name| self.named_label(name)).collect();
        self.add(Op::Dispatch { subject, labels })
    }

    /// Hands a value to the caller and goes on: `yield`.
    pub fn output(&mut self, value: OpId) -> OpId {
        self.add(Op::Output(value))
    }

    /// `return`, from the innermost closure or else from the function. A bare one has no value.
    pub fn leave(&mut self, value: Option<OpId>) -> OpId {
        let output = value.map_or(OpId::NOTHING, |value| self.output(value));
        let both = vec![output, self.jump(Some(Label::RETURN), OpId::NOTHING)];
        self.sequence(both)
    }

    pub fn throw(&mut self, value: OpId) -> OpId {
        self.jump(Some(Label::THROW), value)
    }

    /// Rust's `?`: either returns the value or has it.
    pub fn propagate(&mut self, value: OpId) -> OpId {
        let test = self.keep(value);
        let (returned, otherwise) = (self.again(test), self.again(test));
        let body = self.leave(Some(returned));
        self.choice(vec![Arm { test, body }], otherwise)
    }

    /// Makes the value of a body its result, just as if each of its tail expressions said `return`.
    pub fn tail(&mut self, body: OpId) -> OpId {
        let mut open = vec![body];
        while let Some(id) = open.pop() {
            match self.form.op(id) {
                Op::Sequence(items) => open.extend(items.last()),
                Op::Choice { arms, otherwise } => {
                    open.extend(arms.iter().map(|arm| arm.body).chain([*otherwise]));
                }
                Op::Nothing | Op::Truth(_) | Op::Jump { .. } => {}
                &Op::Statement { lines, inner } => {
                    self.form.ops[id.0 as usize] = Op::Statement { lines, inner: self.output(inner) };
                }
                other => {
                    let moved = self.add(other.clone());
                    self.form.ops[id.0 as usize] = Op::Output(moved);
                }
            }
        }
        body
    }

    pub fn attempt(&mut self, parts: Try) -> OpId {
        self.add(Op::Try(Box::new(parts)))
    }

    /// Opens the scope of a closure's parameters.
    pub fn open_closure(&mut self) {
        self.open_function_scope();
    }

    /// `body` defines the parameters first. It is taken to run where it is written, any number of times;
    /// its value depends on what it captures and on what it returns.
    pub fn close_closure(&mut self, body: OpId) -> OpId {
        let scope = self.scopes.pop().and_then(|scope| scope.function_start);
        self.add(Op::Closure { body, first_own: scope.expect("a lowering closes what it opened last") })
    }
}
