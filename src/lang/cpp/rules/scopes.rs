//! The scopes that an unqualified name is sought in, innermost first.

use std::rc::Rc;

use super::Cpp;
use super::frame::Frame;
use super::lookup::Meaning;
use super::ty::{Instance, Ty};
use crate::facts::{Flags, Kind, Name};
use crate::index::DeclRef;
use crate::lang::cpp::flags;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scope {
    /// The types and prototypes declared inside a function.
    Block(DeclRef),
    Generics(DeclRef),
    Class(DeclRef),
    /// By its qualified name, which is empty for the global one.
    Namespace(Name),
    /// A class that the project does not have, whose members cannot be known.
    Opaque,
}

impl Scope {
    pub fn namespace(&self) -> Option<Name> {
        match self {
            Scope::Namespace(path) => Some(*path),
            _ => None,
        }
    }
}

impl Cpp<'_, '_> {
    pub(super) fn scopes_of(&self, frame: &Frame) -> Rc<[Scope]> {
        match frame.owner {
            Some(owner) if frame.in_head => self
                .scopes_inside(owner)
                .iter()
                .copied()
                .filter(|&scope| scope != Scope::Class(owner))
                .collect(),
            Some(owner) => self.scopes_inside(owner),
            None => Rc::new([Scope::Namespace(Name::EMPTY)]),
        }
    }

    fn scopes_inside(&self, decl: DeclRef) -> Rc<[Scope]> {
        if let Some(known) = self.memos.scopes.get(&decl) {
            return known;
        }
        let declared = self.decl(decl);
        if declared.kind == Kind::Namespace && !declared.ty.is_known() {
            return self.memos.scopes.get_or(decl, || namespace_scopes(self.namespace_path(decl)).collect());
        }
        let own = match declared.kind {
            kind if kind.is_function() => Some(Scope::Block(decl)),
            kind if kind.is_class() || kind == Kind::Enum => Some(Scope::Class(decl)),
            _ => None,
        };
        let generics = (!declared.generics.is_empty()).then_some(Scope::Generics(decl));
        let lexical = match self.parent(decl) {
            Some(parent) => self.scopes_of_holder(|| parent),
            None => Rc::new([Scope::Namespace(Name::EMPTY)]),
        };
        let chain =
            |outer: &[Scope]| own.into_iter().chain(generics).chain(outer.iter().copied()).collect::<Rc<_>>();
        if !declared.qualifier.is_known() {
            return self.memos.scopes.get_or(decl, || chain(&lexical));
        }
        // The qualifier is read from where the declaration is written, and then takes that place.
        self.memos.scopes.set(decl, generics.into_iter().chain(lexical.iter().copied()).collect());
        let scopes = match self.qualifier_of(decl) {
            Meaning::Namespace(path) => chain(&namespace_scopes(path).collect::<Vec<_>>()),
            Meaning::Type(Ty::Named(class)) => {
                chain(&self.scopes_of_holder(|| self.complete(&class, decl.file).decl))
            }
            _ if declared.has(Flags::TEST) => chain(&lexical),
            _ => chain(&[&[Scope::Opaque], &*lexical].concat()),
        };
        self.memos.scopes.set(decl, scopes.clone());
        scopes
    }

    /// Scopes are remembered, so a question that has run out of steps must leave them unknown and not empty.
    fn scopes_of_holder(&self, holder: impl FnOnce() -> DeclRef) -> Rc<[Scope]> {
        let scopes = self.fuel.spend(|| Some(self.scopes_inside(holder())));
        scopes.unwrap_or_else(|| Rc::new([Scope::Opaque, Scope::Namespace(Name::EMPTY)]))
    }

    fn qualifier_of(&self, decl: DeclRef) -> Meaning {
        let frame = Frame::of_head(decl, None);
        match self.container(&frame, self.decl(decl).qualifier) {
            Meaning::Type(ty) => Meaning::Type(ty.bare().clone()),
            other => other,
        }
    }

    /// The class or namespace that a declaration is a member of, wherever it is written.
    pub(super) fn home_of(&self, decl: DeclRef) -> Option<Scope> {
        let is_own = |scope: &Scope| match *scope {
            Scope::Block(of) | Scope::Generics(of) | Scope::Class(of) => of == decl,
            _ => false,
        };
        self.scopes_inside(decl).iter().copied().find(|scope| !is_own(scope))
    }

    /// The qualified name of a namespace. An inline one goes by that of its parent.
    pub(super) fn namespace_path(&self, namespace: DeclRef) -> Name {
        let declared = self.decl(namespace);
        if declared.has(flags::INLINE) { declared.scope } else { qualify(declared.scope, declared.name) }
    }

    /// A class as it is seen from `frame`, which is somewhere inside it.
    pub(super) fn enclosing_instance(&self, frame: &Frame, class: DeclRef) -> Rc<Instance> {
        let given = frame.instance.as_ref().and_then(|instance| instance.find(class));
        given.cloned().unwrap_or_else(|| self.own_instance(class))
    }

    /// A template as it sees itself, with every argument dependent.
    pub(super) fn own_instance(&self, decl: DeclRef) -> Rc<Instance> {
        Instance::new(decl, vec![Ty::Dependent(Name::EMPTY); self.decl(decl).generics.len()], None)
    }

    /// The type of `*this`.
    pub(super) fn this_type(&self, frame: &Frame) -> Ty {
        let is_const = frame.owner.is_some_and(|owner| self.decl(owner).has(Flags::CONST));
        let class = self.scopes_of(frame).iter().find_map(|scope| match *scope {
            Scope::Class(class) => Some(Ty::Named(self.enclosing_instance(frame, class))),
            Scope::Opaque => Some(Ty::Unknown),
            _ => None,
        });
        class.unwrap_or_default().constant_if(is_const)
    }
}

pub(super) fn qualify(scope: Name, name: Name) -> Name {
    if scope.is_empty() { name } else { Name::new(&format!("{scope}::{name}")) }
}

/// A qualified name, then each that encloses it, down to the empty one.
pub(super) fn enclosing_paths(path: Name) -> impl Iterator<Item = Name> {
    let parent = |path: &Name| {
        (!path.is_empty())
            .then(|| path.rsplit_once("::").map_or(Name::EMPTY, |(parent, _)| Name::new(parent)))
    };
    std::iter::successors(Some(path), parent)
}

fn namespace_scopes(path: Name) -> impl Iterator<Item = Scope> {
    enclosing_paths(path).map(Scope::Namespace)
}
