//! Lowers expressions, and the statements that hold no other.

use super::Lowering;
use crate::facts::{Name, UnaryOp};
use crate::flow::{Argument, Arm, Call, OpId, Passing};
use crate::syntax::Node;
use crate::syntax::nominal::{Mode, Shape, Shaped, Step, Steps, chain, operations};

impl<'t, K: Shaped> Lowering<'_, 't, K> {
    pub(super) fn optional(&mut self, node: Option<Node<'t, K>>) -> OpId {
        node.map_or(OpId::NOTHING, |node| self.expression(node))
    }

    fn all_of(&mut self, nodes: impl IntoIterator<Item = Node<'t, K>>) -> Vec<OpId> {
        nodes.into_iter().map(|it| self.expression(it)).collect()
    }

    pub(super) fn expression(&mut self, node: Node<'t, K>) -> OpId {
        match K::shape(node) {
            Shape::Damaged => {
                let parts = self.all_of(node.children());
                self.flow.opaque(parts)
            }
            Shape::Own | Shape::Tuple(_) => {
                let parts = self.all_of(K::operands(node));
                self.flow.compute(parts)
            }
            Shape::Name(it) => self.flow.read_at(it.name),
            Shape::This | Shape::Super => self.receiver(node),
            Shape::Literal(_) if node.text() == "true" => OpId::ALWAYS,
            Shape::Literal(_) if node.text() == "false" => OpId::NEVER,
            Shape::Nothing | Shape::Declaration | Shape::Null | Shape::Literal(_) => OpId::NOTHING,
            Shape::Postfix { operand, steps } => self.postfix(operand, steps),
            Shape::Guarded { subject, rest } => {
                let subject = self.optional(subject);
                let subject = self.flow.keep(subject);
                self.guarded.push(subject);
                let rest = self.optional(rest);
                self.guarded.pop();
                self.flow.all(vec![subject, rest])
            }
            Shape::Inner(inner) | Shape::Evaluate(inner) | Shape::Cast { value: inner, .. } => {
                self.optional(inner)
            }
            Shape::Assign { target, value, is_update } => {
                let value = self.optional(value);
                match target {
                    Some(target) if !is_update => self.write(target, value, false),
                    _ => {
                        let target = self.optional(target);
                        self.flow.update(target, value)
                    }
                }
            }
            Shape::Unary { op, operand } => self.unary(op, operand),
            Shape::Binary { .. } => self.binary(node),
            Shape::Choice { test, then, otherwise } => {
                let arm = Arm { test: self.optional(test), body: self.optional(then) };
                let otherwise = self.optional(otherwise);
                self.flow.choice(vec![arm], otherwise)
            }
            Shape::Match { value, pattern } => {
                let value = self.optional(value);
                let value = self.flow.keep(value);
                let parts = vec![value, pattern.map_or(OpId::NOTHING, |it| self.matched(it, value))];
                self.flow.compute(parts)
            }
            Shape::New { name, arguments } => {
                let mut parts = vec![self.call(name.unwrap_or(node), OpId::NOTHING, None, arguments)];
                let is_value = |it: &Node<'t, K>| {
                    !matches!(K::shape(*it), Shape::Name(_)) || self.flow.local(it.text()).is_some()
                };
                let operands: Vec<_> = K::operands(node).into_iter().filter(is_value).collect();
                parts.extend(self.all_of(operands));
                if parts.len() == 1 { parts[0] } else { self.flow.compute(parts) }
            }
            Shape::Lambda { params, body, .. } => self.closure(node, &params.unwrap_or_default(), body),
            Shape::Declared { target, .. } => target.map_or(OpId::NOTHING, |it| {
                self.declare(it);
                self.flow.read_at(it)
            }),
            Shape::Variables(variables) => {
                let mut items = Vec::new();
                for (name, value) in variables.iter().filter_map(|it| Some((it.name?, it.value))) {
                    match value.map(|it| self.expression(it)) {
                        Some(value) => items.push(self.flow.define_at(name, value)),
                        None => self.declare(name),
                    }
                }
                self.flow.sequence(items)
            }
            Shape::Switch { subject, cases } => self.scoped(|this| this.switch(node, subject, cases, true)),
            Shape::Return(value) => {
                let value = value.map(|it| self.expression(it));
                self.flow.leave(value)
            }
            Shape::Yield(value) => {
                let value = self.optional(value);
                self.flow.output(value)
            }
            Shape::Give(value) => {
                let (value, name) = (self.optional(value), self.innermost_switch());
                self.flow.break_out(Some(&name), value)
            }
            Shape::Throw(value) => {
                let value = self.optional(value);
                self.flow.throw(value)
            }
            Shape::Break(label) => self.flow.break_out(label, OpId::NOTHING),
            Shape::Continue(label) => self.flow.continue_loop(label),
            Shape::Goto(label) => self.flow.goto(label),
            Shape::Block
            | Shape::If { .. }
            | Shape::Loop { .. }
            | Shape::Each { .. }
            | Shape::Holding { .. }
            | Shape::Try { .. }
            | Shape::Labeled { .. } => self.statement(node),
        }
    }

    fn declare(&mut self, name: Node<'t, K>) {
        let position = self.flow.position(name);
        self.flow.declare(name.text(), position);
    }

    fn receiver(&mut self, keyword: Node<'t, K>) -> OpId {
        let position = self.flow.position(keyword);
        self.flow.read("this", position)
    }

    /// Defines the variables of a pattern from a value that was kept.
    pub(super) fn matched(&mut self, pattern: Node<'t, K>, subject: OpId) -> OpId {
        let define = |name| {
            let value = self.flow.again(subject);
            self.flow.define_at(name, value)
        };
        let definitions = K::bindings(pattern).into_iter().map(define).collect();
        self.flow.compute(definitions)
    }

    pub(super) fn write(&mut self, target: Node<'t, K>, value: OpId, declares: bool) -> OpId {
        match K::shape(target) {
            Shape::Tuple(parts) => {
                let mut items = vec![self.flow.keep(value)];
                for part in parts {
                    let value = self.flow.again(items[0]);
                    items.push(self.write(part, value, declares));
                }
                self.flow.sequence(items)
            }
            Shape::Declared { target: Some(inner), .. } => self.write(inner, value, true),
            _ if target.text() == "_" => value,
            Shape::Name(it) if declares => self.flow.define_at(it.name, value),
            _ => {
                let target = self.expression(target);
                self.flow.assign(target, value)
            }
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: Option<Node<'t, K>>) -> OpId {
        let operand = self.optional(operand);
        match op {
            UnaryOp::Not => self.flow.not(operand),
            UnaryOp::Step => self.flow.update(operand, OpId::NOTHING),
            UnaryOp::AddressOf => self.flow.address(operand),
            UnaryOp::Deref => self.flow.part(operand, OpId::NOTHING),
            _ => self.flow.compute(vec![operand]),
        }
    }

    fn postfix(&mut self, operand: Option<Node<'t, K>>, steps: Steps<Node<'t, K>>) -> OpId {
        let (start, steps) = chain(operand, steps);
        let is_call = |place: usize| matches!(steps.get(place), Some(Step::Call(_)));
        let (mut name, mut receiver) = (start, None);
        let mut value = match start.map(|it| (it, K::shape(it))) {
            // A method is no variable.
            Some((_, Shape::Name(it))) if is_call(0) && self.flow.local(it.name.text()).is_none() => {
                OpId::NOTHING
            }
            Some((start, _)) => self.expression(start),
            None => self.guarded.last().copied().map_or(OpId::NOTHING, |it| self.flow.again(it)),
        };
        for (place, &step) in steps.iter().enumerate() {
            value = match step {
                Step::Member(it) if is_call(place + 1) => {
                    (name, receiver) = (Some(it.name), Some(value));
                    OpId::NOTHING
                }
                Step::Method(it) => {
                    name = Some(it.name);
                    OpId::NOTHING
                }
                Step::Member(_) => self.flow.part(value, OpId::NOTHING),
                Step::Keyword(keyword) => self.receiver(keyword),
                Step::Call(list) => {
                    self.call(name.take().unwrap_or(list), value, receiver.take(), Some(list))
                }
                Step::Index(list) => {
                    let indices =
                        self.all_of(K::indices(list).into_iter().filter_map(|it| K::argument(it).value));
                    let index = self.flow.compute(indices);
                    self.flow.part(value, index)
                }
            };
        }
        value
    }

    fn call(
        &mut self,
        name: Node<'t, K>,
        callee: OpId,
        receiver: Option<OpId>,
        list: Option<Node<'t, K>>,
    ) -> OpId {
        let argument = |node| {
            let given = K::argument(node);
            let value = self.optional(given.value);
            Argument {
                value: if given.mode == Mode::Value { value } else { self.flow.address(value) },
                passing: given.name.map_or(Passing::Positional, |it| Passing::Named(Name::new(it.text()))),
            }
        };
        let arguments = list.into_iter().flat_map(Node::children).map(argument).collect();
        let position = self.flow.position(name);
        self.flow.call(Call { position, callee, receiver, arguments })
    }

    fn binary(&mut self, node: Node<'t, K>) -> OpId {
        let (first, operations) = operations(node);
        let mut value = self.optional(first);
        let sort = |operator: &'t str| Some(operator).filter(|it| matches!(*it, "&&" | "||" | "??"));
        for run in operations.chunk_by(|one, other| sort(one.0) == sort(other.0)) {
            let operands = [value].into_iter().chain(run.iter().map(|it| self.optional(it.1))).collect();
            value = match sort(run[0].0) {
                Some("&&") => self.flow.all(operands),
                Some(_) => self.flow.any(operands),
                None => self.flow.compute(operands),
            };
        }
        value
    }
}
