//! Decorators with their plain arguments, and tests for a member.

use super::{Extractor, Field, Node, Syntax};
use crate::facts::{Allowance, DeclId};

impl<'t> Extractor<'t> {
    pub(super) fn note_decorator(&mut self, owner: DeclId, decorator: Node<'t>) {
        let Some(applied) = decorator.first() else { return };
        let callee = applied.field(Field::Callee).unwrap_or(applied);
        let arguments = applied.field(Field::Arguments).into_iter().flat_map(Node::children);
        let arguments = arguments.filter_map(|argument| match argument.kind() {
            Syntax::Identifier => Some(argument.text()),
            Syntax::String => Some(argument.unquoted()),
            _ => None,
        });
        self.walk.facts.attribute(owner, callee.field(Field::Name).unwrap_or(callee).text(), arguments);
    }

    /// Notes the members that a part of `guarded` asks about. In JavaScript, reading one that is missing is no error.
    pub(super) fn note_tests(&mut self, tested: Option<Node<'t>>, guarded: Node<'t>) {
        let mut pending = Vec::from_iter(tested.filter(|_| self.is_javascript));
        while let Some(node) = pending.pop().map(Node::bare) {
            match (node.kind(), node.token()) {
                (Syntax::Member, _) if let Some(name) = node.field(Field::Name) => {
                    self.walk.guard(name.as_name(), guarded.start()..guarded.end(), Allowance::Absence);
                }
                (Syntax::Unary, "!" | "typeof") | (Syntax::Binary, "&&" | "||" | "??") => {
                    pending.extend(node.children())
                }
                (Syntax::Binary, "==" | "===" | "!=" | "!==") => {
                    pending.extend(node.children().filter(|it| it.kind() == Syntax::Unary));
                }
                _ => {}
            }
        }
    }
}
