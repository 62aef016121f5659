//! Blocks, branches, loops and jumps.

use super::Lowering;
use crate::flow::{Arm, Loop, OpId};
use crate::lang::rust::grammar::{Field, Node, Syntax};

impl Lowering<'_> {
    pub(super) fn block(&mut self, node: Node) -> OpId {
        self.flow.braces(self.lines(node));
        let Some(label) = label_of(node) else { return self.statements(node) };
        self.flow.open_block(label);
        let body = self.statements(node);
        self.flow.close_block(body)
    }

    pub(super) fn statements(&mut self, list: Node) -> OpId {
        let code = || list.operands().filter(|node| !node.kind().is_item());
        let mut steps: Vec<OpId> = self.scoped(|this| code().map(|node| this.statement(node)).collect());
        if code().last().is_some_and(|last| last.has_token(";") && last.kind() != Syntax::Array) {
            steps.push(OpId::NOTHING);
        }
        self.flow.sequence(steps)
    }

    /// A statement, or an expression that stands alone: a block's tail, an arm's value, a closure's body.
    pub(super) fn statement(&mut self, node: Node) -> OpId {
        use Syntax::*;
        let inner = if node.kind() == Statement { node.first().unwrap_or(node) } else { node };
        match inner.kind() {
            Let => self.let_statement(inner),
            If | Match | While | Loop | For | Block | WrappedBlock => self.expression(inner),
            _ => {
                let value = self.expression(inner);
                self.flow.statement(self.lines(node), value)
            }
        }
    }

    pub(super) fn conditional(&mut self, first: Node) -> OpId {
        let mut arms = Vec::new();
        let mut next = Some(first);
        while let Some(node) = next.filter(|node| node.kind() == Syntax::If) {
            arms.push(self.guarded(node, Field::Consequence));
            let otherwise = node.field(Field::Alternative);
            next = otherwise.and_then(Node::first);
            if let Some(otherwise) = otherwise {
                self.header(otherwise, next);
            }
        }
        let otherwise = next.map_or(OpId::NOTHING, |last| self.expression(last));
        self.flow.choice(arms, otherwise)
    }

    pub(super) fn match_expression(&mut self, node: Node) -> OpId {
        let (header, subject) =
            (self.header(node, node.field(Field::Body)), self.expression_in(node, Field::Value));
        let kept = self.flow.keep(subject);
        let head = self.flow.statement(header, kept);
        node.fields(Field::Body).for_each(|body| self.flow.braces(self.lines(body)));
        let written = || node.listed(Field::Body).filter(|arm| arm.kind() == Syntax::Arm);
        let mut arms: Vec<Arm> = written().map(|arm| self.scoped(|this| this.arm(arm, kept))).collect();
        // A `match` is exhaustive, so a last arm with no guard cannot fail.
        let last_pattern = written().last().and_then(|arm| arm.field(Field::Pattern));
        let is_sure = last_pattern.is_some_and(|pattern| pattern.field(Field::Condition).is_none());
        let otherwise = arms
            .pop_if(|_| is_sure)
            .map_or(OpId::NOTHING, |last| self.flow.sequence(vec![last.test, last.body]));
        let choice = self.flow.choice(arms, otherwise);
        self.flow.sequence(vec![head, choice])
    }

    /// `while` or `loop`.
    pub(super) fn repetition(&mut self, node: Node) -> OpId {
        self.flow.open_loop(label_of(node));
        let Arm { test, body } = self.guarded(node, Field::Body);
        self.flow.close_loop(Loop::new(test, body))
    }

    pub(super) fn iteration(&mut self, node: Node) -> OpId {
        let (header, sequence) =
            (self.header(node, node.field(Field::Body)), self.expression_in(node, Field::Value));
        let kept = self.flow.keep(sequence);
        let head = self.flow.statement(header, kept);
        self.flow.open_loop(label_of(node));
        let (more, element) = (self.flow.again(kept), self.flow.again(kept));
        let test = self.flow.statement(header, more);
        let round = self.scoped(|this| {
            let bound = this.bind(node.field(Field::Pattern), element);
            vec![this.flow.statement(header, bound), this.expression_in(node, Field::Body)]
        });
        let body = self.flow.sequence(round);
        let repeated = self.flow.close_loop(Loop::new(test, body));
        self.flow.sequence(vec![head, repeated, OpId::NOTHING])
    }

    pub(super) fn jump(&mut self, node: Node) -> OpId {
        let value = node.operands().next().map(|value| self.expression(value));
        match node.kind() {
            Syntax::Return => self.flow.leave(value),
            Syntax::Break => self.flow.break_out(label_of(node), value.unwrap_or(OpId::NOTHING)),
            _ => self.flow.continue_loop(label_of(node)),
        }
    }

    /// A condition, which holds if there is none, and a body in its scope.
    fn guarded(&mut self, node: Node, body: Field) -> Arm {
        let header = self.header(node, node.field(body));
        self.scoped(|this| {
            let condition = node.field(Field::Condition).filter(|condition| condition.text() != "true");
            let test = condition.map_or(OpId::ALWAYS, |condition| this.expression(condition));
            Arm { test: this.flow.statement(header, test), body: this.expression_in(node, body) }
        })
    }

    fn arm(&mut self, arm: Node, subject: OpId) -> Arm {
        let (head, value) = (arm.field(Field::Pattern), arm.field(Field::Value));
        let subject = self.flow.again(subject);
        let (header, test) = (self.header(arm, value), self.arm_test(head, subject));
        Arm {
            test: self.flow.statement(header, test),
            body: value.map_or(OpId::NOTHING, |value| self.statement(value)),
        }
    }
}

fn label_of(node: Node<'_>) -> Option<&str> {
    node.child(Syntax::Label).map(Node::text)
}
