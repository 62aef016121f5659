//! Decorators with their plain arguments, and tests for an attribute.

use super::Extractor;
use crate::facts::{Allowance, DeclId, Name};
use crate::lang::python::grammar::{Field, Node, Syntax};

impl Extractor<'_> {
    pub(super) fn note_decorator(&mut self, owner: DeclId, decorator: Node) {
        let callee = decorator.field_of(Syntax::Call, Field::Value);
        let arguments = decorator.arguments().filter(|_| callee.is_some()).filter_map(plain);
        self.walk.facts.attribute(owner, callee.unwrap_or(decorator).last_word(), arguments);
    }

    /// A `hasattr` guards the innermost statement that holds it.
    pub(super) fn note_guards(&mut self, root: Node) {
        let is_test = |node: &Node| node.kind() == Syntax::Call && node.callee_word() == "hasattr";
        for test in root.descendants().filter(is_test) {
            let Some(name) = test.arguments().nth(1).filter(|it| it.kind() == Syntax::String) else {
                continue;
            };
            let statement = root.innermost_around(test, |parent| parent.kind() == Syntax::Block);
            let name = Name::new(plain(name).unwrap_or_default());
            self.walk.guard(name, statement.start()..statement.end_of_code(), Allowance::Absence);
        }
    }
}

fn plain(argument: Node<'_>) -> Option<&str> {
    match argument.kind() {
        Syntax::Identifier => Some(argument.text()),
        Syntax::String => argument.child(Syntax::StringContent).map(Node::text),
        _ => None,
    }
}
