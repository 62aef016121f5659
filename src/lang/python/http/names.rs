//! Collects what gives each name of a file its value.

use super::{Field, Node, Syntax};
use crate::syntax::http::{Binding, Scopes, Sort, Source};

const ANY_BLOCK: &[Sort] = &[Sort::File, Sort::Class, Sort::Function];

/// Looks into functions only if it `is_deep`.
pub fn collect(root: Node<'_>, is_deep: bool) -> Scopes<'_, Syntax> {
    let (mut scopes, mut skipped_to) = (Scopes::default(), 0);
    for node in root.descendants() {
        match node.kind() {
            _ if node.start() < skipped_to => {}
            Syntax::Function if is_deep => function(&mut scopes, node),
            Syntax::Function => skipped_to = node.end(),
            Syntax::Class => scopes.open(node, Sort::Class),
            Syntax::Return => node.first().into_iter().for_each(|value| scopes.give(value)),
            Syntax::Assignment | Syntax::Augmented | Syntax::For | Syntax::As => {
                _ = assignment(&mut scopes, node)
            }
            Syntax::Import | Syntax::ImportFrom => {
                for item in node.fields(Field::Name) {
                    let module = node.field(Field::Module).map_or("", Node::text);
                    let source =
                        Source::Import { module, name: item.field(Field::Name).unwrap_or(item).text() };
                    let name = item.field(Field::Alias).or(item.first()).unwrap_or(item);
                    scopes.bind(ANY_BLOCK, Binding { name, source, from: Some(node.end()) });
                }
            }
            _ => {}
        }
    }
    scopes
}

fn function<'t>(scopes: &mut Scopes<'t, Syntax>, function: Node<'t>) {
    let from = Some(function.start());
    let name = function.field(Field::Name);
    name.into_iter()
        .for_each(|name| scopes.bind(ANY_BLOCK, Binding { name, source: Source::Value(function), from }));
    scopes.open(function, Sort::Function);
    let parameters =
        function.parameters().filter(|it| !matches!(it.parameter_pattern().text(), "self" | "cls"));
    for (index, parameter) in (0..).zip(parameters) {
        let annotation = parameter.field(Field::Type).map_or("", Node::text);
        let (name, source) =
            (parameter.parameter_pattern(), Source::Parameter { function, index, annotation });
        scopes.bind(ANY_BLOCK, Binding { name, source, from });
    }
}

fn assignment<'t>(scopes: &mut Scopes<'t, Syntax>, node: Node<'t>) -> Option<()> {
    let (target, value) = match node.kind() {
        Syntax::As => (node.field(Field::Alias)?.bare(), node.first()?),
        _ => (node.field(Field::Left)?, node.field(Field::Right)?),
    };
    if target.field_of(Syntax::Attribute, Field::Value).is_some_and(|object| object.text() == "self") {
        let name = target.field(Field::Attribute)?;
        scopes.bind(&[Sort::Class], Binding { name, source: Source::Value(value), from: None });
        return Some(());
    }
    let source = match node.kind() {
        _ if target.kind() != Syntax::Identifier => Source::Opaque,
        Syntax::Augmented => Source::Opaque,
        Syntax::For => Source::Item(value),
        _ => Source::Value(value),
    };
    let mut names = Vec::new();
    target.target_names(&mut names);
    names
        .into_iter()
        .for_each(|name| scopes.bind(ANY_BLOCK, Binding { name, source, from: Some(value.end()) }));
    Some(())
}
