//! What patterns and assignments define.

use super::Lowering;
use crate::flow::{Arm, OpId};
use crate::lang::rust::grammar::{Field, Node, Syntax};

impl Lowering<'_> {
    /// Runs `value`, and defines each variable of a pattern from it.
    pub(super) fn bind(&mut self, pattern: Option<Node>, value: OpId) -> OpId {
        match pattern {
            Some(name) if name.kind() == Syntax::Identifier && name.is_binding() => {
                self.flow.define(name.identifier(), self.position(name), value)
            }
            _ => self.matching(pattern, value),
        }
    }

    /// As [`Self::bind`], as a test that depends on the value.
    pub(super) fn matching(&mut self, pattern: Option<Node>, value: OpId) -> OpId {
        let kept = self.flow.keep(value);
        let mut steps = vec![kept];
        for name in pattern.map(variables).unwrap_or_default() {
            let part = self.flow.again(kept);
            steps.push(self.flow.define(name.identifier(), self.position(name), part));
        }
        steps.push(self.flow.again(kept));
        self.flow.sequence(steps)
    }

    /// The pattern of an arm, and then its guard.
    pub(super) fn arm_test(&mut self, head: Option<Node>, subject: OpId) -> OpId {
        let pattern = head.and_then(Node::first).filter(|first| first.role() != Field::Condition);
        let mut tests = vec![self.matching(pattern, subject)];
        tests.extend(head.and_then(|head| head.field(Field::Condition)).map(|guard| self.expression(guard)));
        self.flow.all(tests)
    }

    pub(super) fn let_statement(&mut self, node: Node) -> OpId {
        let pattern = node.field(Field::Pattern);
        let Some(value) = node.field(Field::Value) else {
            for name in pattern.map(variables).unwrap_or_default() {
                self.flow.declare(name.identifier(), self.position(name));
            }
            return self.flow.statement(self.lines(node), OpId::NOTHING);
        };
        let value = self.expression(value);
        let Some(failure) = node.field(Field::Alternative) else {
            let bound = self.bind(pattern, value);
            return self.flow.statement(self.lines(node), bound);
        };
        // The `else` does not see the pattern's variables.
        let otherwise = self.expression(failure);
        let (header, test) = (self.header(node, Some(failure)), self.matching(pattern, value));
        let test = self.flow.statement(header, test);
        self.flow.choice(vec![Arm { test, body: OpId::NOTHING }], otherwise)
    }

    /// Assigns to a place, or to each place of a tuple, an array or a struct.
    pub(super) fn assign(&mut self, target: Node, value: OpId) -> OpId {
        let parts: Vec<Node> = match target.kind() {
            Syntax::Tuple | Syntax::Array | Syntax::Shorthand => target.operands().collect(),
            Syntax::Call => target.listed(Field::Arguments).collect(),
            Syntax::Construction => target.listed(Field::Body).collect(),
            Syntax::FieldValue => target.fields(Field::Value).collect(),
            _ => {
                let place = self.expression(target);
                return self.flow.assign(place, value);
            }
        };
        let kept = self.flow.keep(value);
        let mut steps = vec![kept];
        for part in parts {
            let value = self.flow.again(kept);
            steps.push(self.assign(part, value));
        }
        self.flow.sequence(steps)
    }
}

/// The identifiers that a pattern binds. Alternatives bind the same ones, so the first speaks for all.
fn variables(pattern: Node<'_>) -> Vec<Node<'_>> {
    let (mut pending, mut found) = (vec![pattern], Vec::new());
    while let Some(node) = pending.pop() {
        match node.kind() {
            Syntax::Identifier => found.extend(node.is_binding().then_some(node)),
            Syntax::OrPattern => pending.extend(node.first()),
            Syntax::FieldPattern if node.has_token(":") => pending.extend(node.field(Field::Pattern)),
            Syntax::FieldPattern
            | Syntax::WrappedPattern
            | Syntax::TuplePattern
            | Syntax::SlicePattern
            | Syntax::VariantPattern
            | Syntax::StructPattern => {
                pending.extend(node.operands().filter(|inner| inner.role() != Field::Type));
            }
            _ => {}
        }
    }
    found.reverse();
    found
}
