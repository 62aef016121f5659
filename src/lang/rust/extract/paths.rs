//! Paths, in types, values, patterns and imports alike.

use super::{Extractor, name_of};
use crate::facts::{Access, Name, Term, TermId};
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::lang::rust::modules::Specifier;
use crate::name;

impl Extractor<'_> {
    /// A path that is used as a whole, with a site for its last name unless that is a local.
    pub(super) fn used_path(&mut self, node: Node, access: Access) -> TermId {
        let term = if access == Access::Type { self.item_path(node) } else { self.value_path(node) };
        let named = match self.walk.term(term) {
            Term::Apply { generic, .. } => generic,
            _ => term,
        };
        if let (Term::Name(_) | Term::Scoped { .. }, Some(name)) = (self.walk.term(named), node.last_name()) {
            self.site(name, access, named);
        }
        term
    }

    /// A path that may be a local. Its last name gets no site.
    pub(super) fn value_path(&mut self, node: Node) -> TermId {
        match node.text() {
            _ if node.kind() != Syntax::Identifier => self.item_path(node),
            "self" if !self.walk.is_local(name!("self")) => TermId::UNKNOWN,
            text if text == "Self" || text.starts_with('$') => self.item_path(node),
            _ => self.walk.name(name_of(node)),
        }
    }

    /// A path that no local can shadow. Its last name gets no site.
    pub(super) fn item_path(&mut self, node: Node) -> TermId {
        match node.kind() {
            Syntax::Identifier => self.segment(None, node),
            Syntax::Scoped => {
                let Some(name) = node.field(Field::Name) else { return TermId::UNKNOWN };
                let Some(path) = node.field(Field::Path) else {
                    return self.module(Specifier::Crate(&name_of(name)));
                };
                let scope = self.ty(path);
                self.segment(Some(scope), name)
            }
            Syntax::Generic => {
                let generic = node.first().map_or(TermId::UNKNOWN, |first| self.item_path(first));
                self.with_type_arguments(generic, node)
            }
            _ => self.ty(node),
        }
    }

    /// One more name of a path, or its first.
    pub(super) fn segment(&mut self, scope: Option<TermId>, name: Node) -> TermId {
        match (scope, name.text()) {
            (None, "crate" | "$crate") => self.module(Specifier::Root),
            (None, "self") => self.module(Specifier::Up(0)),
            (None, "super") => self.module(Specifier::Up(1)),
            (None, "Self") if !self.in_template => self.walk.add(Term::This),
            (None, "Self") => TermId::UNKNOWN,
            (_, text) if text.starts_with('$') => TermId::UNKNOWN,
            (Some(scope), "self") => scope,
            (Some(scope), "super") => match self.walk.term(scope) {
                Term::Module(specifier) => match Specifier::read(&specifier) {
                    Some(Specifier::Up(levels)) => self.module(Specifier::Up(levels + 1)),
                    _ => TermId::UNKNOWN,
                },
                _ => TermId::UNKNOWN,
            },
            (Some(scope), _) => self.walk.add(Term::Scoped { scope, name: name_of(name) }),
            (None, _) => self.walk.add(Term::Name(name_of(name))),
        }
    }

    pub(super) fn module(&mut self, specifier: Specifier) -> TermId {
        self.walk.add(Term::Module(Name::new(&specifier.to_string())))
    }
}
