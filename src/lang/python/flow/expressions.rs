//! Lowers expressions and the targets of assignments.

use super::Lowering;
use crate::facts::Name;
use crate::flow::{Argument, Arm, Call, Loop, OpId, Passing};
use crate::lang::python::grammar::{Field, Node, Syntax};

impl Lowering<'_> {
    pub(super) fn value(&mut self, node: Option<Node>) -> OpId {
        node.map_or(OpId::NOTHING, |node| self.expression(node))
    }

    pub(super) fn expression(&mut self, node: Node) -> OpId {
        match node.kind() {
            Syntax::Identifier => self.read(node),
            Syntax::Attribute | Syntax::Subscript | Syntax::Call => self.chain(node),
            Syntax::Parenthesized | Syntax::ExpressionStatement if node.children().count() == 1 => {
                self.value(node.children().next())
            }
            Syntax::Keyword => self.value(node.field(Field::Value)),
            Syntax::Binary => {
                let operands = node.operands().into_iter().map(|(_, it)| self.expression(it)).collect();
                self.flow.compute(operands)
            }
            Syntax::Boolean => self.short_circuit(node),
            Syntax::Not => {
                let operand = self.value(node.first());
                self.flow.not(operand)
            }
            Syntax::Conditional => {
                let [body, test, otherwise] = [0, 1, 2].map(|index| self.value(node.children().nth(index)));
                self.flow.choice(vec![Arm { test, body }], otherwise)
            }
            Syntax::Assignment | Syntax::Walrus => self.assignment(node),
            Syntax::Augmented => {
                let (target, value) =
                    (self.value(node.field(Field::Left)), self.value(node.field(Field::Right)));
                self.flow.update(target, value)
            }
            Syntax::Yield => {
                let value = self.computed(node);
                self.flow.output(value)
            }
            Syntax::Lambda => self.closure(node, |this, parameters| {
                let result = this.value(node.field(Field::Body));
                let both = vec![parameters, this.flow.tail(result)];
                this.flow.sequence(both)
            }),
            kind if kind.is_comprehension() => self.comprehension(node),
            Syntax::Error => {
                let parts = node.children().map(|part| self.expression(part)).collect();
                self.flow.opaque(parts)
            }
            _ => self.computed(node),
        }
    }

    /// A value that depends on all the node's children.
    pub(super) fn computed(&mut self, node: Node) -> OpId {
        let operands = node.children().map(|operand| self.expression(operand)).collect();
        self.flow.compute(operands)
    }

    /// Assigns to a name, a part of an object, or a tuple of targets.
    pub(super) fn write(&mut self, target: Node, value: OpId) -> OpId {
        match target.kind() {
            Syntax::Tuple | Syntax::List | Syntax::Splat | Syntax::Parenthesized => {
                let kept = self.flow.keep(value);
                let mut items = vec![kept];
                for part in target.children() {
                    let value = self.flow.again(kept);
                    items.push(self.write(part, value));
                }
                items.push(self.flow.again(kept));
                self.flow.sequence(items)
            }
            _ => {
                let target =
                    if target.kind() == Syntax::Dotted { self.read(target) } else { self.expression(target) };
                self.flow.assign(target, value)
            }
        }
    }

    /// The defaults are computed outside it. `body` is given the definitions of the parameters.
    pub(super) fn closure(&mut self, node: Node, body: impl FnOnce(&mut Self, OpId) -> OpId) -> OpId {
        let mut parts: Vec<_> = node.parameters().map(|it| self.value(it.field(Field::Value))).collect();
        let mut names = Vec::new();
        node.parameters().for_each(|parameter| parameter.parameter_pattern().target_names(&mut names));
        self.flow.open_closure();
        let define = |name: Node| self.flow.define(name.text(), self.position(name), OpId::NOTHING);
        let parameters = names.into_iter().map(define).collect();
        let parameters = self.flow.sequence(parameters);
        let body = body(self, parameters);
        parts.push(self.flow.close_closure(body));
        self.flow.compute(parts)
    }

    fn assignment(&mut self, node: Node) -> OpId {
        // An annotation alone gives no value.
        let (Some(target), Some(right)) =
            (node.first(), node.field(Field::Right).or(node.field(Field::Value)))
        else {
            return OpId::NOTHING;
        };
        let value = self.expression(right);
        self.write(target, value)
    }

    fn chain(&mut self, node: Node) -> OpId {
        let (head, links) = node.links();
        let is_called = |index: usize| links.get(index).is_some_and(|link| link.kind() == Syntax::Call);
        let names_function =
            head.kind() == Syntax::Identifier && is_called(0) && self.flow.local(head.text()).is_none();
        let mut value =
            if names_function || head.kind().is_postfix() { OpId::NOTHING } else { self.expression(head) };
        for (index, &link) in links.iter().enumerate() {
            value = match link.kind() {
                Syntax::Call => self.call(link, value),
                Syntax::Attribute if is_called(index + 1) => value,
                _ => {
                    let indices = link.fields(Field::Subscript).map(|index| self.expression(index)).collect();
                    let index = self.flow.compute(indices);
                    self.flow.part(value, index)
                }
            };
        }
        value
    }

    /// `before` is the receiver of a method, or else the callee.
    fn call(&mut self, node: Node, before: OpId) -> OpId {
        let function = node.field(Field::Value).unwrap_or(node);
        let (callee, receiver) =
            if function.kind() == Syntax::Attribute { (OpId::NOTHING, Some(before)) } else { (before, None) };
        let named = function.field_of(Syntax::Subscript, Field::Value).unwrap_or(function);
        let position =
            self.position(named.last_identifier().or(node.field(Field::Arguments)).unwrap_or(node));
        let argument = |argument: Node| {
            let passing = match argument.field_of(Syntax::Keyword, Field::Name) {
                Some(name) => Passing::Named(Name::new(name.text())),
                None if argument.text().starts_with('*') => Passing::Spread,
                None => Passing::Positional,
            };
            Argument { value: self.expression(argument), passing }
        };
        let arguments = node.arguments().map(argument).collect();
        self.flow.call(Call { position, callee, receiver, arguments })
    }

    fn short_circuit(&mut self, node: Node) -> OpId {
        let operands = node.operands();
        let mut value = self.value(operands.first().map(|first| first.1));
        for run in operands.get(1..).unwrap_or_default().chunk_by(|one, other| one.0 == other.0) {
            let all = std::iter::once(value).chain(run.iter().map(|(_, it)| self.expression(*it))).collect();
            value = if run[0].0 == "and" { self.flow.all(all) } else { self.flow.any(all) };
        }
        value
    }

    fn comprehension(&mut self, node: Node) -> OpId {
        self.flow.open_scope();
        // A clause is a test, or the items of a loop with the write that starts each round.
        let (mut clauses, mut results) = (Vec::new(), Vec::new());
        for clause in node.children().filter(|it| it.role() != Field::Body) {
            let Some(target) = clause.field(Field::Left) else {
                clauses.push((self.computed(clause), None));
                continue;
            };
            let sources = clause.fields(Field::Right).map(|source| self.expression(source)).collect();
            let items = self.flow.compute(sources);
            let items = self.flow.keep(items);
            let mut names = Vec::new();
            target.target_names(&mut names);
            names.into_iter().for_each(|name| _ = self.flow.declare(name.text(), self.position(name)));
            let item = self.flow.again(items);
            clauses.push((items, Some(self.write(target, item))));
            results.push(self.flow.again(items));
            self.flow.open_loop(None);
        }
        let element = self.value(node.field(Field::Body));
        let mut body = self.flow.keep(element);
        results.push(self.flow.again(body));
        for (test, write) in clauses.into_iter().rev() {
            body = match write {
                None => self.flow.choice(vec![Arm { test, body }], OpId::NOTHING),
                Some(write) => {
                    let round = Loop::new(self.flow.again(test), self.flow.sequence(vec![write, body]));
                    let whole = vec![test, self.flow.close_loop(round)];
                    self.flow.sequence(whole)
                }
            };
        }
        self.flow.close_scope();
        let whole = vec![body, self.flow.compute(results)];
        self.flow.sequence(whole)
    }
}
