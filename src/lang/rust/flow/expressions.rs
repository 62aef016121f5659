//! Values, calls and macros.

use super::Lowering;
use crate::flow::{Argument, Call, OpId};
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::lang::rust::macros::{self, Form, Fragment};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, mut node: Node) -> OpId {
        self.depth += 1;
        let mut links = Vec::new();
        while let Some(inner) = node.chained() {
            links.push(node);
            node = inner;
        }
        let mut value = self.operand(node);
        links.reverse();
        let is_same_operator = |one: &Node, other: &Node| {
            [one.kind(), other.kind()] == [Syntax::Binary; 2] && short_circuit(*one) == short_circuit(*other)
        };
        for run in links.chunk_by(is_same_operator) {
            value = if run[0].kind() == Syntax::Binary {
                self.operation(run, value)
            } else {
                self.link(run[0], value)
            };
        }
        self.depth -= 1;
        value
    }

    pub(super) fn expression_in(&mut self, node: Node, field: Field) -> OpId {
        node.field(field).map_or(OpId::NOTHING, |inner| self.expression(inner))
    }

    fn operands(&mut self, node: Node) -> Vec<OpId> {
        node.operands().map(|operand| self.expression(operand)).collect()
    }

    fn operation(&mut self, run: &[Node], first: OpId) -> OpId {
        let mut operands = vec![first];
        operands.extend(run.iter().map(|&link| self.expression_in(link, Field::Right)));
        match short_circuit(run[0]) {
            Some("&&") => self.flow.all(operands),
            Some(_) => self.flow.any(operands),
            None => self.flow.compute(operands),
        }
    }

    fn link(&mut self, node: Node, object: OpId) -> OpId {
        match node.kind() {
            Syntax::Member => self.flow.part(object, OpId::NOTHING),
            Syntax::Call => self.call(node, OpId::NOTHING, Some(object)),
            Syntax::Try => self.flow.propagate(object),
            _ => self.flow.compute(vec![object]),
        }
    }

    fn operand(&mut self, node: Node) -> OpId {
        use Syntax::*;
        match node.kind() {
            Identifier | Scoped => self.variable(node),
            Generic | Integer | Float | Character | Boolean | String | Primitive => OpId::NOTHING,
            Call => {
                let callee = self.expression_in(node, Field::Function);
                self.call(node, callee, None)
            }
            Macro => self.invocation(node),
            Closure | DeferredBlock => self.closure(node),
            Cast | FieldValue => self.expression_in(node, Field::Value),
            Construction => self.expression_in(node, Field::Body),
            Parenthesized | WrappedBlock | Unary | Reference | Yield => self.prefixed(node),
            Index => match self.operands(node)[..] {
                [whole, index] => self.flow.part(whole, index),
                ref others => self.flow.opaque(others.to_vec()),
            },
            Assignment | Update => self.assignment(node),
            Tuple | Array | Range | FieldValues | Shorthand => {
                let operands = self.operands(node);
                self.flow.compute(operands)
            }
            LetCondition => {
                let value = self.expression_in(node, Field::Value);
                self.matching(node.field(Field::Pattern), value)
            }
            LetChain => {
                let operands = self.operands(node);
                self.flow.all(operands)
            }
            Block => self.block(node),
            If => self.conditional(node),
            Match => self.match_expression(node),
            While | Loop => self.repetition(node),
            For => self.iteration(node),
            Return | Break | Continue => self.jump(node),
            _ => {
                let operands = self.operands(node);
                self.flow.opaque(operands)
            }
        }
    }

    /// A local, or a static or a constant. Any other name is a function's or a variant's.
    fn variable(&mut self, path: Node) -> OpId {
        let Some(name) = path.last_name() else { return OpId::NOTHING };
        let text = name.identifier();
        let is_global = text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
        if is_global || (name == path && self.flow.local(text).is_some()) {
            self.flow.read(text, self.position(name))
        } else {
            OpId::NOTHING
        }
    }

    fn prefixed(&mut self, node: Node) -> OpId {
        let operand = node.operands().last().map_or(OpId::NOTHING, |inner| self.expression(inner));
        match node.token() {
            "!" => self.flow.not(operand),
            "*" => self.flow.part(operand, OpId::NOTHING),
            "-" => self.flow.compute(vec![operand]),
            "yield" => self.flow.output(operand),
            _ if node.child(Syntax::Mutable).is_some() => self.flow.address(operand),
            _ => operand,
        }
    }

    fn assignment(&mut self, node: Node) -> OpId {
        let value = self.expression_in(node, Field::Right);
        match node.field(Field::Left) {
            Some(target) if node.kind() == Syntax::Assignment => self.assign(target, value),
            _ => {
                let target = self.expression_in(node, Field::Left);
                self.flow.update(target, value)
            }
        }
    }

    fn call(&mut self, node: Node, callee: OpId, receiver: Option<OpId>) -> OpId {
        let position = self.position(node.field(Field::Function).and_then(Node::last_name).unwrap_or(node));
        let arguments =
            node.listed(Field::Arguments).map(|argument| self.expression(argument).into()).collect();
        self.flow.call(Call { position, callee, receiver, arguments })
    }

    fn invocation(&mut self, node: Node) -> OpId {
        let name = macros::name_of(node);
        let fragment = (self.depth < macros::MAX_DEPTH).then(|| Fragment::arguments(node)).flatten();
        let mut values = fragment.map(|fragment| self.fragment(&fragment)).unwrap_or_default();
        if let ("write" | "writeln", Some(sink)) = (name, values.first_mut()) {
            *sink = self.flow.address(*sink);
        }
        for (offset, captured) in macros::captures(node) {
            if self.flow.local(captured).is_some() {
                values.push(self.flow.read(captured, self.places.position(self.offset + offset)));
            }
        }
        let position = self.position(node.field(Field::Name).and_then(Node::last_name).unwrap_or(node));
        let arguments = values.into_iter().map(Argument::from).collect();
        let call = self.flow.call(Call { position, callee: OpId::NOTHING, receiver: None, arguments });
        if macros::diverges(name) { self.flow.throw(call) } else { call }
    }

    fn fragment(&mut self, fragment: &Fragment) -> Vec<OpId> {
        self.offset += fragment.offset;
        let node = fragment.node();
        let values = match (fragment.form, node.kind()) {
            (Form::List, Syntax::Array) => {
                node.operands().map(|it| self.expression(macros::unlabelled(it))).collect()
            }
            (Form::Match, Syntax::Match) => self.scoped(|this| vec![this.pattern_test(node)]),
            _ => vec![self.expression(node)],
        };
        self.offset -= fragment.offset;
        values
    }

    /// `matches!`, which was parsed as a `match` with one arm.
    fn pattern_test(&mut self, node: Node) -> OpId {
        let head = node.listed(Field::Body).find_map(|arm| arm.field(Field::Pattern));
        let subject = self.expression_in(node, Field::Value);
        self.arm_test(head, subject)
    }
}

fn short_circuit(binary: Node<'_>) -> Option<&str> {
    Some(binary.token()).filter(|operator| matches!(*operator, "&&" | "||"))
}
