//! What gives variables their values: parameters, declarations and patterns.

use super::{Field, Lowering, Node, Syntax};
use crate::facts::Name;
use crate::flow::{OpId, Slot};

impl<'t> Lowering<'t> {
    /// Only the function being lowered has a caller. A closure's parameters come from nothing.
    pub(super) fn parameters(&mut self, function: Node<'t>, has_caller: bool) -> Vec<OpId> {
        let mut definitions = Vec::new();
        for parameter in function.parameters() {
            let (pattern, default) = parameter.pattern_and_default();
            let slot = match pattern.kind() {
                Syntax::This => continue,
                Syntax::Rest => Slot::Rest,
                Syntax::Identifier => Slot::Next(pattern.as_name()),
                _ => Slot::Next(Name::EMPTY),
            };
            let passed = if has_caller { self.flow.parameter(slot) } else { OpId::NOTHING };
            let value = vec![passed, self.optional(default)];
            let value = self.flow.compute(value);
            self.declare_pattern(pattern);
            definitions.push(self.write(pattern, value));
        }
        definitions
    }

    /// Declares what a statement binds in its block. A closure may name it before that statement.
    pub(super) fn declare_names(&mut self, statement: Node<'t>) {
        let names = match statement.kind() {
            Syntax::Lexical => statement.children().filter_map(|it| it.field(Field::Name)).collect(),
            Syntax::Function | Syntax::Class | Syntax::Enum => Vec::from_iter(statement.field(Field::Name)),
            _ => return,
        };
        for pattern in names {
            match pattern.kind() {
                Syntax::TypeName => _ = self.flow.declare(pattern.text(), self.position(pattern)),
                _ => self.declare_pattern(pattern),
            }
        }
    }

    pub(super) fn declare_pattern(&mut self, pattern: Node<'t>) {
        let mut names = Vec::new();
        pattern.bound_names(&mut names);
        for name in names {
            self.flow.declare(name.text(), self.position(name));
        }
    }

    pub(super) fn declarators(&mut self, node: Node<'t>) -> OpId {
        let mut writes = Vec::new();
        for declarator in node.children() {
            match (declarator.field(Field::Name), declarator.field(Field::Value)) {
                (Some(pattern), Some(value)) => {
                    let value = self.expression(value);
                    writes.push(self.write(pattern, value));
                }
                // Each round of a loop has a new `let`; a `var` keeps its value.
                (Some(name), None) if node.kind() == Syntax::Lexical => {
                    writes.push(self.flow.unset(name.text(), self.position(name)));
                }
                _ => {}
            }
        }
        self.flow.sequence(writes)
    }

    /// Gives a value to a pattern or a place whose variables are declared already.
    pub(super) fn write(&mut self, target: Node<'t>, value: OpId) -> OpId {
        match (target.kind(), target.first()) {
            (Syntax::ObjectPattern | Syntax::ArrayPattern, _) => {
                let kept = self.flow.keep(value);
                let mut writes = vec![kept];
                for entry in target.children() {
                    let part = self.flow.again(kept);
                    writes.push(self.write(entry, part));
                }
                writes.push(self.flow.again(kept));
                self.flow.sequence(writes)
            }
            (Syntax::Rest, Some(inner)) => self.write(inner, value),
            (Syntax::Pair, Some(key)) => self.write_with(target.field(Field::Value), value, Some(key)),
            (Syntax::Defaulted, inner) => self.write_with(inner, value, target.field(Field::Right)),
            (Syntax::TypeName, _) => {
                let place = self.read(target);
                self.flow.assign(place, value)
            }
            _ => {
                let place = self.expression(target);
                self.flow.assign(place, value)
            }
        }
    }

    /// A write whose value also depends on a computed key or on a default.
    fn write_with(&mut self, target: Option<Node<'t>>, value: OpId, more: Option<Node<'t>>) -> OpId {
        let operands = vec![value, self.optional(more)];
        let value = self.flow.compute(operands);
        target.map_or(value, |target| self.write(target, value))
    }
}
