//! Impls that join the project and a library: of its traits for a library's types, and the reverse.

use itertools::Itertools;

use super::Typing;
use crate::facts::{Kind, Name, Term, TermId};
use crate::index::DeclRef;
use crate::lang::rust::flags;
use crate::resolve::infer::{Call, Fit, Meaning, Member, Place, Side, Target, Type, Want};
use crate::resolve::{Basis, Binding};

impl Typing<'_, '_, '_> {
    /// Whether a method is in an impl of a library's trait.
    pub fn implements_for_library(&self, method: DeclRef) -> bool {
        let block = self
            .parent(method)
            .filter(|&it| self.decl(it).kind == Kind::Impl && self.decl(it).bases.is_known());
        block.is_some_and(|block| self.trait_of(block).is_none_or(|of| self.is_prelude(of)))
    }

    /// A method of one of the project's traits, where that is in scope and may be implemented for a library's
    /// type. It is a guess, since a method of the library's own would come first.
    pub fn in_extension_trait(&self, ty: &Type, name: Name, side: Side, from: Place) -> Option<Meaning> {
        let class = if let Type::Outside(class, _) = ty { *class } else { Name::EMPTY };
        // The type may go by another name, or lead to the one that has the impl.
        let may_be_any = side == Side::Instance || class.is_empty();
        let mut is_doubtful = false;
        let methods = self.named(name).filter(|it| it.kind == Kind::Method).map(|it| it.decl);
        let in_trait = |method: DeclRef| {
            let of = self
                .parent(method)
                .filter(|&it| self.decl(it).kind == Kind::Trait && !self.is_prelude(it))?;
            if !side.offers(self.decl(method)) || !self.is_in_scope(of, from) {
                return None;
            }
            let blocks = self.impls_of(of).into_iter().map(|it| (it, self.declared(it, self.decl(it).ty)));
            let (named, others): (Vec<_>, Vec<_>) = blocks
                .filter(|(_, target)| self.is_library(target) || matches!(target, Type::Param(..)))
                .partition(
                    |(_, target)| matches!(target, Type::Outside(it, _) if *it == class && !class.is_empty()),
                );
            let mut blocks = if named.is_empty() && may_be_any { others } else { named };
            if self.is_common(name) {
                is_doubtful |= !blocks.is_empty();
                blocks.retain(|(_, target)| match target {
                    Type::Outside(it, _) => *it == class,
                    _ => class.is_empty(),
                });
            }
            let own = |(block, _): &(DeclRef, Type)| self.declared_under(block.file, Some(block.id), name);
            let bodies = blocks.iter().flat_map(own).collect_vec();
            // An impl that calls a method of its own name passes the call on to the library's.
            if blocks.is_empty() || from.owner.is_some_and(|owner| bodies.contains(&owner)) {
                return None;
            }
            let decl = if let ([only], 1) = (&bodies[..], blocks.len()) { *only } else { method };
            Some(Member { this: ty.clone(), ..Member::free(decl) })
        };
        let found = methods.filter_map(in_trait).sorted_by_key(|it| self.nearness(from.file, it.decl));
        let found = Meaning::of(found).map(|it| it.with(Basis::GUESSED_RECEIVER));
        found.or(is_doubtful.then_some(Meaning::Unknown))
    }

    /// A library's own method comes before one of the project's trait, so only an impl of its own trait is sure.
    pub fn in_impls_for_library(
        &self,
        ty: &Type,
        name: Name,
        want: Want,
        side: Side,
        from: Place,
    ) -> Option<Meaning> {
        let is_of_library = |it: &Member| self.is_prelude(it.decl) || self.implements_for_library(it.decl);
        self.in_impls(ty, name, want, side, from).filter(|found| found.members().iter().all(is_of_library))
    }

    /// Whether a method is in one of many impls of a library's trait, such as one that converts. The library, or a
    /// derive, may have the one that the arguments select.
    fn is_one_of_many(&self, method: DeclRef) -> bool {
        let Some(block) = self.parent(method).filter(|&it| self.decl(it).kind == Kind::Impl) else {
            return false;
        };
        let terms = &self.file(block.file).outline().terms;
        let has_argument = |&base: &TermId| match terms.get(base) {
            Term::Apply { args, .. } => {
                terms.items(args).iter().any(|&it| !matches!(terms.get(it), Term::Named { .. }))
            }
            _ => false,
        };
        terms.items(self.decl(block).bases).iter().any(has_argument) && self.implements_for_library(method)
    }

    /// Whether all targets are such methods, for a type that has more impls than the project shows.
    pub fn may_run_unseen_impl(&self, targets: &[Target]) -> bool {
        let is_closed = |class: DeclRef| !self.is_prelude(class) && !self.decl(class).has(flags::OPEN);
        targets.iter().all(|Target { member, .. }| {
            self.is_one_of_many(member.decl) && !member.this.instance().is_some_and(|it| is_closed(it.decl))
        })
    }

    /// The binding of a call that may be for an impl which the project does not show.
    pub fn bind_past_own_impls(&self, call: &Call, targets: &[Target], basis: Basis) -> Option<Binding> {
        if !targets.iter().all(|target| self.is_one_of_many(target.member.decl)) {
            return None;
        }
        match targets.iter().map(|target| self.fit_of(call, target)).max()? {
            Fit::No => Some(Binding::external()),
            Fit::Maybe if self.may_run_unseen_impl(targets) => {
                let rivals = targets.iter().filter_map(|it| self.shown(it.member.decl)).collect();
                Some(Binding { rivals, ..Binding::unresolved(basis) })
            }
            _ => None,
        }
    }
}
