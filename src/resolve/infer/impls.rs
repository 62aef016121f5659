//! Members that a type gets from outside its declaration, and the traits that it implements.

use std::rc::Rc;

use itertools::Itertools;

use super::names::{Meaning, Want};
use super::ty::{Instance, Member, Type};
use super::unify::{Fit, Unifier};
use super::{Infer, Place};
use crate::facts::{Kind, Name};
use crate::index::DeclRef;
use crate::resolve::Basis;

/// An impl that applies to some type.
struct Applied {
    instance: Rc<Instance>,
    /// Whether it is for all types that meet some bounds, and so gives way to one for this type.
    is_blanket: bool,
    fit: Fit,
}

impl Infer<'_, '_> {
    pub(super) fn in_impls(&self, ty: &Type, name: Name, want: Want, from: Place) -> Option<Meaning> {
        if !self.traits.is_statically_typed {
            return None;
        }
        let namesakes =
            self.named(name).filter(|entry| want.rank(entry.kind).is_some() && entry.kind != Kind::Import);
        let held = namesakes.filter_map(|entry| Some((entry.decl, self.parent(entry.decl)?)));
        let (mut found, mut provided) = (Vec::new(), Vec::new());
        for (decl, holder) in held.filter(|&(decl, _)| want != Want::Type || self.decl(decl).kind.is_type()) {
            match self.decl(holder).kind {
                Kind::Impl => found.extend(self.apply_impl(holder, ty).map(|applied| (decl, applied))),
                Kind::Trait => provided.push((decl, holder)),
                _ => {}
            }
        }
        let is_implemented = |found: &[(DeclRef, Applied)], of| {
            found.iter().any(|(_, it)| self.trait_of(it.instance.decl) == Some(of))
        };
        for (decl, of) in provided {
            if !is_implemented(&found, of) {
                found.extend(self.implementation(ty, of).map(|applied| (decl, applied)));
            }
        }
        let order = |(_, applied): &(DeclRef, Applied)| {
            let holder = applied.instance.decl;
            let of = if self.decl(holder).kind == Kind::Trait { Some(holder) } else { self.trait_of(holder) };
            let is_inherent = self.decl(holder).kind == Kind::Impl && !self.decl(holder).bases.is_known();
            (!is_inherent, applied.is_blanket, of.is_some_and(|of| !self.is_in_scope(of, from)))
        };
        let best = found.into_iter().min_set_by_key(order);
        let is_guess =
            best.iter().all(|(decl, it)| it.is_blanket && it.fit != Fit::Yes && !self.is_prelude(*decl));
        let members = best.iter().sorted_by_key(|(decl, _)| self.nearness(from.file, *decl));
        let meaning = Meaning::of(members.map(|(decl, applied)| Member::of(*decl, &applied.instance, ty)))?;
        Some(meaning.with(if is_guess { Basis::GUESSED_RECEIVER } else { Basis::empty() }))
    }

    fn is_in_scope(&self, of: DeclRef, from: Place) -> bool {
        let encloses =
            std::iter::successors(from.owner, |&it| self.parent(it)).any(|it| self.trait_of(it) == Some(of));
        encloses
            || self.visible(from, self.decl(of).name, Want::Type).members().iter().any(|it| it.decl == of)
    }

    /// The trait that an impl is of, with the impl's parameters in its arguments.
    fn implemented(&self, block: DeclRef) -> Type {
        let declared = self.decl(block);
        let bases = self.file(block.file).outline().terms.items(declared.bases);
        bases
            .first()
            .filter(|_| declared.kind == Kind::Impl)
            .map(|&base| self.declared(block, base))
            .unwrap_or_default()
    }

    pub(super) fn trait_of(&self, block: DeclRef) -> Option<DeclRef> {
        self.implemented(block).instance().map(|it| it.decl)
    }

    fn apply_impl(&self, block: DeclRef, ty: &Type) -> Option<Applied> {
        let target = self.declared(block, self.decl(block).ty);
        let is_blanket = matches!(target, Type::Param(..));
        let is_for_type = match (&target, ty) {
            (Type::Named(target), Type::Named(given)) => target.decl == given.decl,
            (Type::Tuple(target), Type::Tuple(given)) => target.len() == given.len(),
            _ => is_blanket,
        };
        if !is_for_type {
            return None;
        }
        let mut unifier = Unifier::new(self, &[block]);
        unifier.checks_bounds = is_blanket;
        let fit = self.fuel.spend(|| unifier.unify(&target, ty));
        let needed = if is_blanket && self.is_prelude(block) { Fit::Yes } else { Fit::Maybe };
        (fit >= needed).then(|| Applied { instance: unifier.instance(block, None), is_blanket, fit })
    }

    /// The impls of a trait, in no order that a position decides.
    pub(super) fn impls_of(&self, of: DeclRef) -> Vec<DeclRef> {
        let namesakes =
            self.named(Name::new(&format!("impl {}", self.decl(of).name))).map(|entry| entry.decl);
        namesakes
            .filter(|&block| self.trait_of(block) == Some(of))
            .sorted_by_key(|&it| self.stable_order(it))
            .collect()
    }

    /// The trait as a type implements it, with its arguments and associated types.
    fn implementation(&self, ty: &Type, of: DeclRef) -> Option<Applied> {
        let applied = self.impls_of(of).into_iter().filter_map(|block| self.apply_impl(block, ty));
        let applied = applied.min_by_key(|it| it.is_blanket)?;
        let instance = self.substitute(&self.implemented(applied.instance.decl), Some(&applied.instance), ty);
        Some(Applied { instance: instance.instance()?.clone(), ..applied })
    }

    /// `ty` seen as one of its bases, bounds or traits.
    pub(super) fn upcast(&self, ty: &Type, to: DeclRef) -> Option<Rc<Instance>> {
        let declared = match ty {
            Type::Named(class) => self.lineage(class).into_iter().find(|base| base.decl == to),
            Type::Both(parts) => parts.iter().find_map(|part| self.fuel.spend(|| self.upcast(part, to))),
            Type::Param(..) | Type::Projection(..) => self.fuel.spend(|| self.upcast(&self.bound(ty), to)),
            _ => None,
        };
        let implemented = || self.fuel.spend(|| self.implementation(ty, to)).map(|applied| applied.instance);
        declared.or_else(|| (self.decl(to).kind == Kind::Trait && !ty.says_nothing()).then(implemented)?)
    }

    /// `ty::name`, which stays a projection while nothing more is known.
    pub(super) fn project(&self, ty: &Type, name: Name) -> Type {
        match ty {
            Type::This => Type::Projection(Rc::new(Type::This), name),
            Type::Union(alternatives) => Type::union(alternatives.iter().map(|it| self.project(it, name))),
            _ => self.associated(ty, name),
        }
    }

    pub(super) fn associated(&self, ty: &Type, name: Name) -> Type {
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
            Type::Outside(_) if self.is_all_outside(ty) => Some(Type::outside()),
            _ => None,
        };
        let implemented = || {
            let aliases = self.named(name).filter(|entry| entry.kind == Kind::Type && !ty.says_nothing());
            let blocks = aliases.filter_map(|it| {
                Some((it.decl, self.parent(it.decl).filter(|&it| self.decl(it).kind == Kind::Impl)?))
            });
            let applied = blocks.filter_map(|(alias, block)| Some((alias, self.apply_impl(block, ty)?)));
            let (alias, applied) =
                applied.min_by_key(|(alias, it)| (it.is_blanket, self.stable_order(*alias)))?;
            Some(self.instantiate(&Member::of(alias, &applied.instance, ty), &[]))
        };
        declared.or_else(|| self.fuel.spend(implemented)).unwrap_or_default()
    }

    /// What a pointer or a wrapper leads to.
    pub(super) fn deref_target(&self, ty: &Type) -> Option<Type> {
        let deref = self.builtin(Name::new(self.traits.deref_trait?));
        let target = self.upcast(ty, deref.instance()?.decl)?.args.first()?.clone();
        (target != *ty).then_some(target)
    }
}
