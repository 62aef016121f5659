//! The questions, one to a file. Each reads a snapshot and gives a typed result; none renders it.

pub mod api;
pub mod calls;
pub mod dependencies;
pub mod explore;
pub mod export;
pub mod flow;
pub mod impact;
pub mod kinds;
pub mod locate;
pub mod map;
pub mod module;
pub mod names;
pub mod page;
pub mod paths;
pub mod reach;
pub mod relevance;
pub mod rename;
pub mod search;
pub mod suggest;
pub mod tests;
pub mod text;
pub mod unreferenced;
pub mod unseen;
pub mod uses;

use std::iter::successors;
use std::sync::Arc;

use itertools::Itertools;

use crate::facts::{Decl, Flags, Kind};
use crate::index::{DeclRef, File, Snapshot};
use crate::resolve::{Edge, Resolver, Symbol};

/// A symbol, and the one of its declarations that an answer is about.
#[derive(Clone)]
pub struct Found<'s> {
    pub symbol: Arc<Symbol>,
    pub file: &'s File,
    pub decl: &'s Decl,
    pub at: DeclRef,
}

impl<'s> Found<'s> {
    /// This very declaration.
    pub fn at(resolver: &Resolver<'s>, at: DeclRef) -> Found<'s> {
        Found::new(resolver.snapshot(), resolver.symbol(at), at)
    }

    /// The symbol's definition, where it has one.
    pub fn primary(snapshot: &'s Snapshot, symbol: Arc<Symbol>) -> Found<'s> {
        let at = symbol.primary;
        Found::new(snapshot, symbol, at)
    }

    /// The symbol that a site is written in; `None` at the top of a file.
    pub fn around(resolver: &Resolver<'s>, edge: &Edge) -> Option<Found<'s>> {
        let outline = resolver.snapshot().file(edge.file).outline();
        let id = successors(edge.body.owner, |&id| outline[id].parent).find(|&id| outline[id].is_listed())?;
        Some(Found::at(resolver, DeclRef { file: edge.file, id }))
    }

    fn new(snapshot: &'s Snapshot, symbol: Arc<Symbol>, at: DeclRef) -> Found<'s> {
        Found { symbol, file: snapshot.file(at.file), decl: snapshot.decl(at), at }
    }

    pub fn path(&self) -> &'s str {
        &self.file.path
    }

    /// The line of the name.
    pub fn line(&self) -> u32 {
        self.decl.position.line
    }

    /// Whether it can have calls of its own: a function, or a macro that stands for code.
    pub fn is_callable(&self) -> bool {
        let is_code = self.decl.has(Flags::FUNCTION_LIKE) || self.decl.body.is_some();
        self.symbol.kind.is_function()
            || self.symbol.kind == Kind::Test
            || (self.symbol.kind == Kind::Macro && is_code)
    }

    /// Whether a runner takes it for a test, and not just for a helper of tests.
    pub fn is_test(&self) -> bool {
        self.decl.has(Flags::TEST)
            || (self.file.language().conventions.is_test)(&self.file.path, self.file.outline(), self.decl)
    }

    pub fn signature(&self) -> &'s str {
        self.file.outline().signature(self.decl)
    }
}

/// The listed declarations of a file, by start line, each before those inside it.
pub fn outline<'s>(resolver: &Resolver<'s>, file: &File) -> Vec<Found<'s>> {
    listed(file).map(|(at, _)| Found::at(resolver, at)).collect()
}

/// The same declarations with only their kinds, which spares a look at all their namesakes.
pub fn sketch<'f>(resolver: &Resolver, file: &'f File) -> Vec<(&'f Decl, Kind)> {
    // Only a qualified name leaves it open whether a class or a namespace holds it.
    let kind = |at, decl: &Decl| if decl.qualifier.is_known() { resolver.symbol(at).kind } else { decl.kind };
    listed(file).map(|(at, decl)| (decl, kind(at, decl))).collect()
}

fn listed(file: &File) -> impl Iterator<Item = (DeclRef, &Decl)> {
    let listed = file.outline().decls().filter(|(_, decl)| decl.is_listed());
    listed.map(|(id, decl)| (DeclRef { file: file.id, id }, decl)).sorted_by_key(|(_, decl)| decl.start_line)
}
