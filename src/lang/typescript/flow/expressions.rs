//! Lowers expressions.

use itertools::Itertools;

use super::{Field, Lowering, Node, Syntax};
use crate::flow::{Arm, OpId};

impl<'t> Lowering<'t> {
    pub(super) fn optional(&mut self, node: Option<Node<'t>>) -> OpId {
        node.map_or(OpId::NOTHING, |node| self.expression(node))
    }

    pub(super) fn expression(&mut self, node: Node<'t>) -> OpId {
        use Syntax::*;
        match node.kind() {
            Identifier | This => self.read(node),
            Super => self.flow.read("this", self.position(node)),
            Member | Subscript | Call | New | Instantiation => self.chain(node),
            Parenthesized | NonNull | As | Satisfies | Assertion => self.optional(node.wrapped()),
            ExpressionStatement if node.children().count() == 1 => self.optional(node.children().next()),
            Arrow | FunctionValue | Method => self.closure(node),
            ClassValue | Class => self.class(node),
            Unary => self.unary(node),
            Update => {
                let target = self.optional(node.first());
                self.flow.update(target, OpId::NOTHING)
            }
            Binary => self.binary(node),
            Ternary => self.ternary(node),
            Assignment | CompoundAssignment => self.assignment(node),
            Sequence => {
                let items = node.children().map(|item| self.expression(item)).collect();
                self.flow.sequence(items)
            }
            Yield => {
                let value = self.optional(node.first());
                self.flow.output(value)
            }
            JsxTag => self.jsx_tag(node),
            Error => self.unreadable(node),
            _ => {
                let operands = node.children().map(|part| self.expression(part)).collect();
                self.flow.compute(operands)
            }
        }
    }

    /// Reads the locals that are named in broken syntax.
    pub(super) fn unreadable(&mut self, node: Node<'t>) -> OpId {
        let is_local = |it: &Node| it.kind() == Syntax::Identifier && self.flow.local(it.text()).is_some();
        let names = node.descendants().filter(is_local).collect_vec();
        let reads = names.into_iter().map(|name| self.read(name)).collect();
        self.flow.opaque(reads)
    }

    /// A class is its base, and a closure for each member that has code.
    fn class(&mut self, node: Node<'t>) -> OpId {
        let heritage = node.child(Syntax::Heritage).and_then(Node::first);
        let base = heritage.filter(|it| it.kind() != Syntax::Supertypes);
        let mut parts = vec![self.optional(base.map(|it| it.field(Field::Value).unwrap_or(it)))];
        for member in node.fields(Field::Body).flat_map(Node::children) {
            parts.push(match member.kind() {
                Syntax::Method | Syntax::StaticBlock => self.closure(member),
                _ => self.optional(member.field(Field::Value)),
            });
        }
        self.flow.compute(parts)
    }

    fn unary(&mut self, node: Node<'t>) -> OpId {
        let operand = self.optional(node.first());
        match node.token() {
            "!" => self.flow.not(operand),
            "delete" => self.flow.update(operand, OpId::NOTHING),
            _ => self.flow.compute(vec![operand]),
        }
    }

    fn binary(&mut self, node: Node<'t>) -> OpId {
        let (first, operations) = node.operations();
        let mut left = self.optional(first);
        let short_circuit =
            |node: &Node<'t>| Some(node.token()).filter(|it| matches!(*it, "&&" | "||" | "??"));
        for run in operations.chunk_by(|one, next| short_circuit(one) == short_circuit(next)) {
            let rest = run.iter().map(|operation| self.optional(operation.field(Field::Right)));
            let operands = std::iter::once(left).chain(rest).collect();
            left = match short_circuit(&run[0]) {
                Some("&&") => self.flow.all(operands),
                Some(_) => self.flow.any(operands),
                None => self.flow.compute(operands),
            };
        }
        left
    }

    fn ternary(&mut self, node: Node<'t>) -> OpId {
        let (mut arms, mut next) = (Vec::new(), Some(node));
        while let Some(node) = next.filter(|it| it.kind() == Syntax::Ternary) {
            let test = self.optional(node.field(Field::Condition));
            arms.push(Arm { test, body: self.optional(node.field(Field::Consequence)) });
            next = node.field(Field::Alternative);
        }
        let otherwise = self.optional(next);
        self.flow.choice(arms, otherwise)
    }

    fn assignment(&mut self, node: Node<'t>) -> OpId {
        let Some(target) = node.field(Field::Left) else { return self.unreadable(node) };
        let value = self.optional(node.field(Field::Right));
        if node.kind() == Syntax::Assignment {
            return self.write(target, value);
        }
        let place = self.expression(target);
        if !matches!(node.token(), "&&=" | "||=" | "??=") {
            return self.flow.update(place, value);
        }
        // The place is evaluated once, and written only if the test lets it be.
        let test = self.flow.keep(place);
        let place =
            if target.kind() == Syntax::Identifier { self.read(target) } else { self.flow.again(test) };
        let operands = vec![test, self.flow.assign(place, value)];
        if node.token() == "&&=" { self.flow.all(operands) } else { self.flow.any(operands) }
    }
}
