//! Tells the code of tests from that of the product, where one file may hold both.

use crate::facts::Position;
use crate::index::{DeclRef, File};
use crate::resolve::{Edge, Resolver};

/// Whether a use exists only for tests.
pub fn holds_use(resolver: &Resolver, edge: &Edge) -> bool {
    let (file, condition) = (edge.file, edge.site.condition);
    resolver.is_test_code(file, edge.body.owner.map(|id| DeclRef { file, id }))
        || !condition.is_empty() && resolver.file(file).rules().is_only_for_tests(resolver, file, condition)
}

/// Whether a place lies in a declaration that exists only for tests.
pub fn holds_place(resolver: &Resolver, file: &File, position: Position) -> bool {
    let decls = file.outline().decls();
    let around = decls.filter(|(_, decl)| decl.is_listed() || decl.is_definition());
    let innermost = around.rev().find(|(_, decl)| (decl.start_line..=decl.end_line).contains(&position.line));
    resolver.is_test_code(file.id, innermost.map(|(id, _)| DeclRef { file: file.id, id }))
}
