//! How Go types its values. Pointers are no part of a type here: a selector sees through them.

mod interfaces;
mod selectors;
mod values;

use std::ops::Deref;

use super::packages::Package;
use crate::facts::{Flags, Kind, Name, Term};
use crate::index::DeclRef;
use crate::resolve::infer::{Infer, Type, Want};

pub struct Typing<'i, 'r, 's>(pub &'i Infer<'r, 's>);

impl<'r, 's> Deref for Typing<'_, 'r, 's> {
    type Target = Infer<'r, 's>;

    fn deref(&self) -> &Infer<'r, 's> {
        self.0
    }
}

impl Typing<'_, '_, '_> {
    /// The struct, the interface or the built-in type that a type is made of. Of a constraint, what its types share.
    pub fn underlying(&self, ty: &Type) -> Type {
        self.fuel.spend(|| match ty {
            Type::Named(it) if self.decl(it.decl).has(Flags::NOMINAL) => self.underlying(&self.made_of(ty)),
            Type::Param(..) => match self.bound(ty) {
                bound if bound.instance().is_some_and(|it| self.decl(it.decl).kind == Kind::Interface) => {
                    Some(self.underlying(&self.made_of(&bound)))
                        .filter(|it| *it != Type::Unknown)
                        .unwrap_or(bound)
                }
                bound => self.underlying(&bound),
            },
            _ => ty.clone(),
        })
    }

    /// The type on the right of a definition.
    fn made_of(&self, ty: &Type) -> Type {
        let Some(it) = ty.instance() else { return Type::Unknown };
        self.substitute(&self.declared(it.decl, self.decl(it.decl).ty), Some(it), ty)
    }

    /// The name of a type of the prelude.
    pub fn built_in(&self, ty: &Type) -> Option<&'static str> {
        ty.instance().filter(|it| self.is_prelude(it.decl)).map(|it| self.decl(it.decl).name.as_str())
    }

    /// The type that a method is declared on.
    pub fn receiver_of_method(&self, method: DeclRef) -> Option<DeclRef> {
        let name = self.file(method.file).outline().terms.last_name(self.decl(method).qualifier)?;
        let found = match self.is_prelude(method) {
            true => self.in_prelude(name, Want::Type)?,
            false => Package::around(self, method, method.file).member(self, name)?,
        };
        // It may be named by an alias.
        Some(self.instantiate(found.members().first()?, &[]).instance()?.decl)
    }

    /// A method gives the type parameters of its receiver names of its own.
    pub fn parameter_of_receiver(&self, method: DeclRef, name: Name) -> Option<Type> {
        let terms = &self.file(method.file).outline().terms;
        let Term::Apply { args, .. } = terms.get(self.decl(method).qualifier) else { return None };
        let index = terms.items(args).iter().position(|&it| terms.last_name(it) == Some(name))?;
        Some(Type::Param(self.receiver_of_method(method)?, index))
    }
}
