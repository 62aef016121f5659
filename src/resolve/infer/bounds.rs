//! A type as one of its bases or bounds, and the types that those name.

use std::rc::Rc;

use super::{Infer, Instance, Type};
use crate::facts::{Kind, Name};
use crate::index::DeclRef;

impl Infer<'_, '_> {
    /// `ty` seen as one of its bases, bounds or traits.
    pub fn upcast(&self, ty: &Type, to: DeclRef) -> Option<Rc<Instance>> {
        let declared = match ty {
            Type::Named(class) => self.lineage(class).into_iter().find(|base| base.decl == to),
            Type::Subset(subset) => self.upcast(&subset.of, to),
            Type::Both(parts) => parts.iter().find_map(|part| self.fuel.spend(|| self.upcast(part, to))),
            Type::Param(..) | Type::Projection(..) => self.fuel.spend(|| self.upcast(&self.bound(ty), to)),
            _ => None,
        };
        declared.or_else(|| self.dialect.conformance(self, ty, to))
    }

    /// `ty::name`, which stays a projection while nothing more is known.
    pub fn project(&self, ty: &Type, name: Name) -> Type {
        match ty {
            Type::This => Type::Projection(Rc::new(Type::This), name),
            Type::Union(alternatives) => Type::union(alternatives.iter().map(|it| self.project(it, name))),
            _ => self.associated(ty, name),
        }
    }

    pub fn associated(&self, ty: &Type, name: Name) -> Type {
        let from_trait = |class: &Rc<Instance>| {
            let is_named = |base: &Rc<Instance>| {
                let index = self.decl(base.decl).generics.iter().position(|generic| generic.name == name)?;
                base.args.get(index).cloned().filter(|_| self.decl(base.decl).kind == Kind::Trait)
            };
            self.lineage(class).iter().find_map(is_named)
        };
        let declared = match ty {
            Type::Named(class) => from_trait(class),
            Type::Both(parts) => parts.iter().filter_map(Type::instance).find_map(from_trait),
            Type::Param(..) | Type::Projection(..) => {
                Some(self.fuel.spend(|| self.associated(&self.bound(ty), name)))
                    .filter(|it| *it != Type::Unknown)
            }
            Type::Outside(..) | Type::Foreign(_) => Some(self.part_of_library(ty)),
            _ => None,
        };
        declared
            .or_else(|| self.fuel.spend(|| self.dialect.associated_type(self, ty, name)))
            .unwrap_or_default()
    }

    /// What a pointer or a wrapper leads to.
    pub fn deref_target(&self, ty: &Type) -> Option<Type> {
        self.dialect.pointee(self, ty)
    }

    /// All that is known of a type parameter.
    pub fn bound(&self, ty: &Type) -> Type {
        match ty {
            Type::Param(of, index) => {
                let generic = self.decl(*of).generics.get(*index);
                self.substitute(&generic.map(|it| self.declared(*of, it.ty)).unwrap_or_default(), None, ty)
            }
            Type::Projection(of, name) => match self.fuel.spend(|| self.associated(of, *name)) {
                Type::Projection(..) => Type::Unknown,
                resolved => resolved,
            },
            _ => Type::Unknown,
        }
    }
}
