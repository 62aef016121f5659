//! Lowers names, members and calls. A chain of them is followed in a loop.

use super::{Field, Lowering, Node, Syntax};
use crate::flow::{Argument, Call, OpId, Passing};

/// The part of a chain that has been lowered. What follows decides whether its last name is called.
#[derive(Clone, Copy)]
enum Operand<'t> {
    Name(Node<'t>),
    Member { object: OpId, key: Node<'t> },
    Value(OpId),
}

impl<'t> Lowering<'t> {
    pub(super) fn chain(&mut self, node: Node<'t>) -> OpId {
        let (operand, mut guards) = self.operand(node);
        let value = self.settle(operand);
        if guards.is_empty() {
            return value;
        }
        guards.push(value);
        self.flow.all(guards)
    }

    /// A tag that names a component calls it with its attributes.
    pub(super) fn jsx_tag(&mut self, tag: Node<'t>) -> OpId {
        let callee = tag.component().map(|component| self.operand(component).0);
        let attributes = tag.fields(Field::Attribute).map(|attribute| self.expression(attribute)).collect();
        let attributes = self.flow.compute(attributes);
        callee.map_or(attributes, |callee| self.call(callee, tag, vec![attributes.into()]))
    }

    /// Also returns the values that `?.` tests. The rest of the chain runs only if each is there.
    fn operand(&mut self, node: Node<'t>) -> (Operand<'t>, Vec<OpId>) {
        use Syntax::*;
        let (start, links) = node.links();
        let mut guards = Vec::new();
        let mut operand = match start.kind() {
            Identifier => Operand::Name(start),
            // These have a first link unless they are broken.
            Member | Subscript | Call | New | Instantiation => Operand::Value(self.unreadable(start)),
            _ => Operand::Value(self.expression(start)),
        };
        for link in links.into_iter().rev() {
            if link.children_and_tokens().any(|part| part.text() == "?.") {
                operand = self.guarded(operand, &mut guards);
            }
            operand = match (link.kind(), link.field(Field::Name).or(link.field(Field::Index))) {
                (Member | Subscript, Some(key)) => Operand::Member { object: self.settle(operand), key },
                (Call | New, _) => {
                    let arguments = self.arguments(link);
                    Operand::Value(self.call(operand, link, arguments))
                }
                _ => operand,
            };
        }
        (operand, guards)
    }

    fn guarded(&mut self, operand: Operand<'t>, guards: &mut Vec<OpId>) -> Operand<'t> {
        let tested = match operand {
            Operand::Member { object, .. } => object,
            _ => self.settle(operand),
        };
        let kept = self.flow.keep(tested);
        guards.push(kept);
        match operand {
            Operand::Member { key, .. } => Operand::Member { object: self.flow.again(kept), key },
            _ => Operand::Value(self.flow.again(kept)),
        }
    }

    fn settle(&mut self, operand: Operand<'t>) -> OpId {
        match operand {
            Operand::Name(name) => self.read(name),
            Operand::Member { object, key } => {
                let index = self.expression(key);
                self.flow.part(object, index)
            }
            Operand::Value(value) => value,
        }
    }

    fn call(&mut self, callee: Operand<'t>, node: Node<'t>, arguments: Vec<Argument>) -> OpId {
        let (at, callee, receiver) = match callee {
            Operand::Name(name) if self.flow.local(name.text()).is_none() => (name, OpId::NOTHING, None),
            Operand::Name(name) => (name, self.read(name), None),
            Operand::Member { object, key } => (key, self.expression(key), Some(object)),
            // Of these only `super(…)` has a site, and `f?.(…)`; each starts with its name.
            Operand::Value(value) if node.first().is_some_and(|it| it.first().is_none()) => {
                (node, value, None)
            }
            Operand::Value(value) => (node.field(Field::Arguments).unwrap_or(node), value, None),
        };
        self.flow.call(Call { position: self.position(at), callee, receiver, arguments })
    }

    fn arguments(&mut self, call: Node<'t>) -> Vec<Argument> {
        let Some(list) = call.field(Field::Arguments) else { return Vec::new() };
        // A tag is passed the strings of its template, and then each substitution.
        let strings = (list.kind() == Syntax::Template).then_some(OpId::NOTHING.into());
        let written = list.children().filter(|it| strings.is_none() || it.first().is_some());
        let argument = |node: Node<'t>| {
            let passing = if node.kind() == Syntax::Spread { Passing::Spread } else { Passing::Positional };
            Argument { value: self.expression(node), passing }
        };
        strings.into_iter().chain(written.map(argument)).collect()
    }
}
