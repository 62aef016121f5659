//! The names that a block binds, which Python settles before it runs the block.

use super::grammar::{Field, Node, Syntax};

/// How a block binds a name. Where it does so in several ways, the last of these counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    Import,
    Function,
    Class,
    Assigned,
    Nonlocal,
    Global,
}

/// Each identifier that a block binds, in source order. Scopes inside it are left out.
pub fn bindings<'t>(block: Node<'t>) -> Vec<(Node<'t>, Bound)> {
    let (mut found, mut targets, mut skipped_to) = (Vec::new(), Vec::new(), 0);
    for node in std::iter::once(block).chain(block.descendants()) {
        if node.start() < skipped_to {
            continue;
        }
        let mut target =
            |field| node.field(field).into_iter().for_each(|it: Node<'t>| it.target_names(&mut targets));
        match node.kind() {
            Syntax::Function | Syntax::Class | Syntax::Lambda => {
                let how = if node.kind() == Syntax::Class { Bound::Class } else { Bound::Function };
                found.extend(node.field(Field::Name).map(|name| (name, how)));
                skipped_to = node.end();
            }
            Syntax::Import | Syntax::ImportFrom => {
                found.extend(node.imported_names().map(|name| (name, Bound::Import)));
            }
            Syntax::Global => found.extend(node.children().map(|name| (name, Bound::Global))),
            Syntax::Nonlocal => found.extend(node.children().map(|name| (name, Bound::Nonlocal))),
            Syntax::Assignment | Syntax::Augmented | Syntax::For => target(Field::Left),
            Syntax::Walrus => target(Field::Name),
            Syntax::Except => target(Field::Alias),
            Syntax::As if node.capture().is_none() => target(Field::Alias),
            Syntax::As | Syntax::Pattern | Syntax::KeywordPattern | Syntax::SplatPattern => {
                targets.extend(node.capture());
            }
            _ => continue,
        }
        found.extend(targets.drain(..).map(|name| (name, Bound::Assigned)));
    }
    found
}
