//! Python's scopes: which names a block binds, and what an unqualified name means in it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Extractor, name_of};
use crate::facts::{Access, DeclId, LocalId, Name, Term, TermId};
use crate::lang::python::bindings::{Bound, bindings};
use crate::lang::python::grammar::{Node, Syntax};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ScopeKind {
    #[default]
    Module,
    Class,
    Enum,
    Function,
}

#[derive(Default)]
pub struct Scope {
    pub kind: ScopeKind,
    pub owner: Option<DeclId>,
    pub bound: FxHashMap<Name, Bound>,
    /// The assigned names, in source order.
    pub assigned: Vec<Name>,
    /// The variables and fields that have a listed declaration so far.
    pub listed: FxHashSet<Name>,
    /// The members that a class body has given a value so far.
    pub members: FxHashSet<Name>,
    pub generics: Vec<Name>,
    /// A method's `self` or `cls`.
    pub receiver: Name,
    pub returned: Vec<TermId>,
    pub yielded: Vec<TermId>,
    /// Each local that was assigned or narrowed in an open branch, and whether assigned.
    pub changed: Vec<(Name, bool)>,
    /// The local that each assignment made, in source order.
    pub history: Vec<(Name, LocalId)>,
    /// Where the nested functions start that are read last, when the locals that they use have values.
    pub deferred: Vec<usize>,
}

impl Scope {
    pub fn new(kind: ScopeKind, block: Option<Node>) -> Scope {
        let mut scope = Scope { kind, ..Scope::default() };
        for (identifier, how) in block.map(bindings).unwrap_or_default() {
            let name = name_of(identifier);
            let earlier = scope.bound.get(&name).copied();
            if earlier < Some(how) {
                scope.bound.insert(name, how);
                scope.assigned.extend((how == Bound::Assigned).then_some(name));
            }
        }
        scope.assigned.retain(|name| scope.bound[name] == Bound::Assigned);
        scope
    }

    pub fn is_class(&self) -> bool {
        matches!(self.kind, ScopeKind::Class | ScopeKind::Enum)
    }
}

impl Extractor<'_> {
    pub(super) fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    pub(super) fn scope_mut(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// The term for a use of an unqualified name, which is a site unless it is a local.
    pub(super) fn use_name(&mut self, identifier: Node, access: Access) -> TermId {
        let term = self.look_up(name_of(identifier), access);
        if !matches!(self.walk.term(term), Term::Local(_)) {
            self.site(identifier, access, term);
        }
        term
    }

    pub(super) fn look_up(&mut self, name: Name, access: Access) -> TermId {
        if self.walk.builder().local(name).is_some() {
            return self.walk.name(name);
        }
        if self.is_member_in_scope(name, access) {
            let class = self.class_path(self.scopes.len() - 1);
            return self.member(class, name);
        }
        let functions = self.scopes.iter().rev().filter(|scope| scope.kind == ScopeKind::Function);
        match functions.filter_map(|scope| scope.bound.get(&name)).find(|&&how| how != Bound::Nonlocal) {
            None | Some(Bound::Assigned) => self.walk.name(name),
            Some(_) => self.walk.add(Term::Name(name)),
        }
    }

    /// An annotation may name a nested class ahead of its definition, and never means a method.
    fn is_member_in_scope(&self, name: Name, access: Access) -> bool {
        let scope = self.scope();
        scope.is_class()
            && match (access, scope.bound.get(&name)) {
                (Access::Type, Some(Bound::Class)) => true,
                (Access::Type, Some(Bound::Function)) => false,
                _ => scope.members.contains(&name),
            }
    }

    /// The term that names the class whose scope is at a level: `Outer.Inner`.
    pub(super) fn class_path(&mut self, level: usize) -> TermId {
        let name =
            self.scopes[level].owner.map_or(Name::EMPTY, |class| self.walk.facts.outline()[class].name);
        if self.scopes[level - 1].is_class() {
            let outer = self.class_path(level - 1);
            return self.member(outer, name);
        }
        self.walk.add(Term::Name(name))
    }

    /// Whether the file gives a name a meaning of its own, so that it is not the standard one.
    pub(super) fn is_redefined(&self, word: &str) -> bool {
        let Some(name) = Name::existing(word) else { return false };
        let how = self.scopes[0].bound.get(&name);
        self.walk.is_local(name) || matches!(how, Some(Bound::Class | Bound::Function))
    }

    /// Whether a nested function mentions a local that holds nothing yet.
    pub(super) fn captures_unassigned(&mut self, function: Node) -> bool {
        if function.kind() != Syntax::Function || self.scope().kind != ScopeKind::Function {
            return false;
        }
        let builder = self.walk.builder();
        let identifiers = function.descendants().filter(|it| it.kind() == Syntax::Identifier);
        let mut locals = identifiers.filter_map(|it| builder.body.local(builder.local(name_of(it))?));
        locals.any(|local| builder.body.terms.get(local.value) == Term::Null)
    }

    /// Notes that a `def`, a `class` or an import has run.
    pub(super) fn note_declared(&mut self, name: Name) {
        if self.scope().is_class() {
            self.scope_mut().members.insert(name);
        } else if self.walk.builder().local(name).is_some() {
            let declared = self.walk.add(Term::Name(name));
            self.assign_local(name, declared);
        }
    }
}
