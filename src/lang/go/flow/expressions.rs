//! Lowers expressions.

use super::Lowering;
use crate::flow::{Argument, Call, OpId, Passing};
use crate::lang::go::grammar::{Field, Node, Syntax, bare, links, operations};

impl<'t> Lowering<'_, 't> {
    pub(super) fn optional(&mut self, node: Option<Node<'t>>) -> OpId {
        node.map_or(OpId::NOTHING, |node| self.expression(node))
    }

    pub(super) fn expression(&mut self, node: Node<'t>) -> OpId {
        use Syntax::*;
        match node.kind() {
            Identifier => self.flow.read_at(node),
            Selector | Index | Slicing | Assertion | Call if node.field(Field::Operand).is_some() => {
                self.chain(node)
            }
            Parenthesized | Evaluation | Defer | Spread => self.optional(node.first()),
            Closure => self.closure(node),
            Composite if node.field(Field::Type).is_some_and(|it| it.kind() == Map) => {
                let elements = node.field(Field::Body).into_iter().flat_map(Node::children);
                let parts = elements.flat_map(Node::children).map(|part| self.expression(part)).collect();
                self.flow.compute(parts)
            }
            Composite => self.optional(node.field(Field::Body)),
            Keyed => {
                // A bare key most often names a field.
                let key = node.field(Field::Key).filter(|key| bare(*key).kind() != Identifier);
                let parts = vec![self.optional(key), self.optional(node.field(Field::Value))];
                self.flow.compute(parts)
            }
            Conversion => match node.field(Field::Type).filter(|it| it.kind() == Generic) {
                Some(generic) => {
                    let (name, given) =
                        (generic.field(Field::Type).unwrap_or(generic), node.field(Field::Operand));
                    let callee = self.expression(generic);
                    self.call(name.field(Field::Name).unwrap_or(name), callee, None, given.into_iter())
                }
                None => self.optional(node.field(Field::Operand)),
            },
            // It may be an item of a collection, to the grammar's eye a type.
            Generic => {
                let names = node
                    .descendants()
                    .filter(|it| it.kind() == Identifier && self.flow.local(it.text()).is_some());
                let reads =
                    names.collect::<Vec<_>>().into_iter().map(|name| self.flow.read_at(name)).collect();
                self.flow.compute(reads)
            }
            Unary => {
                let operand = self.optional(node.field(Field::Operand));
                match node.token() {
                    "!" => self.flow.not(operand),
                    "&" => self.flow.address(operand),
                    "*" | "<-" => self.flow.part(operand, OpId::NOTHING),
                    _ => self.flow.compute(vec![operand]),
                }
            }
            Binary => self.binary(node),
            List | Elements | Error => {
                let parts = node.children().map(|part| self.expression(part)).collect();
                if node.kind() == Error { self.flow.opaque(parts) } else { self.flow.compute(parts) }
            }
            _ => OpId::NOTHING,
        }
    }

    fn chain(&mut self, node: Node<'t>) -> OpId {
        let (start, links) = links(node);
        let is_call = |place: usize| links.get(place).is_some_and(|link| link.kind() == Syntax::Call);
        // A function or a package is no variable.
        let is_declared = start.kind() == Syntax::Identifier && self.flow.local(start.text()).is_none();
        let mut value = if is_declared && is_call(0) { OpId::NOTHING } else { self.expression(start) };
        let (mut name, mut receiver) = (bare(start), None);
        for (place, &link) in links.iter().enumerate() {
            value = match link.kind() {
                Syntax::Call => {
                    let given = link.field(Field::Arguments).into_iter().flat_map(Node::children);
                    let call = self.call(name, value, receiver.take(), given);
                    if is_declared && place == 0 && start.text() == "panic" {
                        self.flow.throw(call)
                    } else {
                        call
                    }
                }
                Syntax::Selector if is_call(place + 1) => {
                    (name, receiver) = (link.field(Field::Name).unwrap_or(link), Some(value));
                    OpId::NOTHING
                }
                Syntax::Assertion => value,
                _ => {
                    let indices = link.children().skip(1).filter(|_| link.kind() != Syntax::Selector);
                    let indices = indices.map(|index| self.expression(index)).collect();
                    let index = self.flow.compute(indices);
                    self.flow.part(value, index)
                }
            };
        }
        value
    }

    fn call(
        &mut self,
        name: Node<'t>,
        callee: OpId,
        receiver: Option<OpId>,
        given: impl Iterator<Item = Node<'t>>,
    ) -> OpId {
        // These change their first argument, and the first takes a type for it.
        let (writes, takes_type) =
            (matches!(name.text(), "copy" | "delete" | "clear"), matches!(name.text(), "make" | "new"));
        let argument = |(index, node): (usize, Node<'t>)| {
            let is_first = index == 0 && receiver.is_none();
            let is_type = is_first
                && takes_type
                && self.flow.local(node.text()).is_none()
                && node.kind() == Syntax::Identifier;
            let value = if is_type { OpId::NOTHING } else { self.expression(node) };
            let value = if is_first && writes { self.flow.address(value) } else { value };
            Argument {
                value,
                passing: if node.kind() == Syntax::Spread { Passing::Spread } else { Passing::Positional },
            }
        };
        let arguments = given.enumerate().map(argument).collect();
        let position = self.flow.position(name);
        self.flow.call(Call { position, callee, receiver, arguments })
    }

    fn binary(&mut self, node: Node<'t>) -> OpId {
        let (first, operations) = operations(node);
        let mut value = if first.kind() == Syntax::Binary { OpId::NOTHING } else { self.expression(first) };
        let sort = |it: &Node<'t>| Some(it.token()).filter(|it| matches!(*it, "&&" | "||"));
        for run in operations.chunk_by(|one, other| sort(one) == sort(other)) {
            let operands = [value]
                .into_iter()
                .chain(run.iter().map(|it| self.optional(it.field(Field::Right))))
                .collect();
            value = match sort(&run[0]) {
                Some("&&") => self.flow.all(operands),
                Some(_) => self.flow.any(operands),
                None => self.flow.compute(operands),
            };
        }
        value
    }
}
