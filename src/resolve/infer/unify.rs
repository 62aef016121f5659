//! Works out type arguments by matching what is declared against what is given.

use std::rc::Rc;

use super::Infer;
use super::ty::{Instance, Member, Type};
use crate::facts::{Flags, Kind};
use crate::index::DeclRef;
use crate::resolve::MemberSort;

/// Whether a value suits a type. Worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    #[default]
    Maybe,
    Yes,
}

#[derive(Clone)]
pub struct Unifier<'i, 'r, 's> {
    infer: &'i Infer<'r, 's>,
    /// The declarations whose type parameters are being worked out, and each parameter so far.
    unknowns: Vec<(DeclRef, Vec<Option<Type>>)>,
    /// Whether a bound that is not seen to be met rules a type out. A prelude cannot list every impl.
    pub checks_bounds: bool,
}

impl<'i, 'r, 's> Unifier<'i, 'r, 's> {
    pub fn new(infer: &'i Infer<'r, 's>, generic: &[DeclRef]) -> Self {
        Unifier {
            infer,
            checks_bounds: true,
            unknowns: generic.iter().map(|&it| (it, vec![None; infer.decl(it).generics.len()])).collect(),
        }
    }

    /// Fixes the leading parameters of a declaration, but for those given as unknown.
    pub fn give(&mut self, of: DeclRef, args: impl IntoIterator<Item = Type>) {
        for (index, arg) in args.into_iter().enumerate().filter(|(_, arg)| *arg != Type::Unknown) {
            if let Some(slot) = self.slot(of, index) {
                *slot = Some(arg);
            }
        }
    }

    /// A declaration with its arguments as they now stand.
    pub fn instance(&self, of: DeclRef, outer: Option<Rc<Instance>>) -> Rc<Instance> {
        let slots = self.unknowns.iter().filter(|(decl, _)| *decl == of).flat_map(|(_, slots)| slots);
        let defaults =
            self.infer.decl(of).generics.iter().map(|generic| self.infer.declared(of, generic.default));
        Instance::new(
            of,
            slots.zip(defaults).map(|(slot, default)| slot.clone().unwrap_or(default)).collect(),
            outer,
        )
    }

    /// Lets a type parameter that an earlier argument settled stand for another argument's class too.
    pub fn widen(&mut self, pattern: &Type, given: &Type) {
        let (infer, Type::Param(of, index)) = (self.infer, pattern) else { return };
        let Some(Some(known)) = self.slot(*of, *index) else { return };
        let is_covered = |ty: &Type| {
            known
                .alternatives()
                .iter()
                .filter_map(Type::instance)
                .any(|it| infer.upcast(ty, it.decl).is_some())
        };
        let others = given.alternatives().iter().filter(|it| it.instance().is_some() && !is_covered(it));
        *known = Type::union(std::iter::once(known.clone()).chain(others.cloned()).collect::<Vec<_>>());
    }

    fn slot(&mut self, of: DeclRef, index: usize) -> Option<&mut Option<Type>> {
        self.unknowns.iter_mut().find(|(decl, _)| *decl == of)?.1.get_mut(index)
    }

    pub fn unify(&mut self, pattern: &Type, given: &Type) -> Fit {
        let infer = self.infer;
        infer.fuel.spend(|| match (pattern, given) {
            (_, Type::Unknown | Type::Nothing) | (Type::Unknown | Type::This | Type::Projection(..), _) => {
                Fit::Maybe
            }
            (Type::Subset(wanted), _) => self.unify(&wanted.of, given).max(Fit::Maybe),
            (Type::Param(of, index), _) => self.bind(*of, *index, given),
            (Type::Union(patterns), _) => self.any_of(patterns, given),
            (Type::Both(patterns), _) => {
                patterns.iter().map(|it| self.unify(it, given)).min().unwrap_or_default()
            }
            (_, Type::Union(all)) => self.each_of(pattern, all),
            (_, Type::Subset(given)) => self.unify(pattern, &given.of).max(Fit::Maybe),
            (Type::Function(wanted), _) => match infer.signature_of(given) {
                Some(given) => {
                    let params =
                        wanted.params.iter().zip(&given.params).map(|(it, given)| self.unify(it, given));
                    params.for_each(drop);
                    self.unify(&wanted.result, &given.result).max(Fit::Maybe)
                }
                None if matches!(given, Type::Named(_) | Type::Tuple(_)) => Fit::No,
                None => Fit::Maybe,
            },
            (Type::Class(wanted), Type::Class(given)) => self.unify(wanted, given),
            (Type::Tuple(wanted), Type::Tuple(given)) => {
                let is_same = |&(index, (name, _)): &(usize, &(crate::facts::Name, Type)), at: usize| {
                    *name == given[at].0 && (!name.is_empty() || index == at)
                };
                let pairs = wanted.iter().enumerate().filter_map(|it| {
                    Some((&it.1.1, &given[(0..given.len()).find(|&at| is_same(&it, at))?].1))
                });
                pairs.map(|(it, given)| self.unify(it, given)).min().unwrap_or_default()
            }
            (Type::Tuple(_), _) if let Some(record) = infer.as_record(given) => self.unify(pattern, &record),
            (_, Type::Tuple(_)) if let Some(record) = infer.as_record(pattern) => self.unify(&record, given),
            (Type::Named(wanted), _) => self.instance_of(wanted, given),
            (Type::Outside(name, wanted), Type::Outside(given_name, given)) => {
                let is_same = name == given_name && !name.is_empty();
                self.all(wanted, given).min(if is_same { Fit::Yes } else { Fit::Maybe })
            }
            (Type::Outside(_, args), Type::Named(given))
                if args.is_empty() && infer.dialect.is_only_itself(infer, given.decl) =>
            {
                infer.deref_target(&Type::Named(given.clone())).map_or(Fit::No, |_| Fit::Maybe)
            }
            (Type::Nothing, _) => Fit::No,
            _ => Fit::Maybe,
        })
    }

    fn all(&mut self, patterns: &[Type], given: &[Type]) -> Fit {
        let fits = patterns.iter().zip(given).map(|(pattern, given)| match self.unify(pattern, given) {
            // An argument that is not known takes nothing from what is known of the rest.
            Fit::Maybe => Fit::Yes,
            fit => fit,
        });
        fits.min().unwrap_or(Fit::Yes)
    }

    fn bind(&mut self, of: DeclRef, index: usize, given: &Type) -> Fit {
        let Some(slot) = self.slot(of, index) else {
            return if Type::Param(of, index) == *given { Fit::Yes } else { Fit::Maybe };
        };
        if slot.as_ref().is_some_and(|known| {
            !known.says_nothing() && !has_gaps(known) && !matches!(known, Type::Foreign(_))
        }) || slot.as_ref() == Some(given)
        {
            return Fit::Yes;
        }
        *slot = Some(given.clone());
        // A bound such as `F: Fn() -> T` tells of other parameters.
        match self.infer.decl(of).generics[index].ty {
            bound if bound.is_known() => {
                let fit = self.unify(&self.infer.declared(of, bound), given);
                if self.checks_bounds { fit } else { Fit::Yes }
            }
            _ => Fit::Yes,
        }
    }

    /// A parameter stands for whatever any alternative makes of it.
    fn each_of(&mut self, pattern: &Type, alternatives: &[Type]) -> Fit {
        let (start, mut best) = (self.clone(), Fit::No);
        for alternative in alternatives {
            let mut attempt = start.clone();
            best = best.max(attempt.unify(pattern, alternative));
            let found = attempt.unknowns.into_iter().flat_map(|(_, slots)| slots);
            for (slot, found) in self.unknowns.iter_mut().flat_map(|(_, slots)| slots).zip(found) {
                *slot = match (slot.take(), found) {
                    (Some(one), Some(other)) if !one.says_nothing() => Some(Type::union([one, other])),
                    (one, other) => other.or(one),
                };
            }
        }
        best.min(Fit::Maybe)
    }

    /// A bare parameter takes only what no other alternative does.
    fn any_of(&mut self, patterns: &[Type], given: &Type) -> Fit {
        let (bare, shaped): (Vec<&Type>, Vec<&Type>) =
            patterns.iter().partition(|it| matches!(it, Type::Param(..)));
        let mut best = (Fit::No, None);
        for pattern in shaped.into_iter().chain(bare) {
            let mut attempt = self.clone();
            let fit = attempt.unify(pattern, given);
            if fit > best.0 {
                best = (fit, Some(attempt));
            }
            if fit == Fit::Yes {
                break;
            }
        }
        if let Some(attempt) = best.1 {
            *self = attempt;
        }
        best.0
    }

    fn instance_of(&mut self, wanted: &Rc<Instance>, given: &Type) -> Fit {
        let infer = self.infer;
        if let Some(seen) = infer.upcast(given, wanted.decl) {
            return self.all(&wanted.args, &seen.args);
        }
        let declared = infer.decl(wanted.decl);
        // A derived or a marker trait has no impl to find.
        let is_open = declared.has(Flags::STRUCTURAL)
            || declared.kind == Kind::Trait && (wanted.args.is_empty() || !infer.is_prelude(wanted.decl));
        match given {
            Type::Function(_) | Type::Declared(_) => match infer.signature_of(&Type::Named(wanted.clone())) {
                Some(signature) => self.unify(&Type::Function(signature), given),
                None if declared.kind == Kind::Trait => Fit::Maybe,
                None => Fit::No,
            },
            Type::Tuple(parts) if parts.iter().all(|(name, _)| name.is_empty()) && wanted.args.len() == 1 => {
                self.unify(&wanted.args[0], &Type::union(parts.iter().map(|(_, ty)| ty.clone())));
                Fit::Maybe
            }
            Type::Named(_) if let Some(target) = infer.deref_target(given) => {
                self.unify(&Type::Named(wanted.clone()), &target).min(Fit::Maybe)
            }
            Type::Named(class) => {
                let has_unknown_base = || {
                    infer
                        .lineage(class)
                        .iter()
                        .any(|it| infer.bases(it).iter().any(|base| base.instance().is_none()))
                };
                let converts = infer.dialect.converts(&infer.decl(class.decl).name, &declared.name);
                if is_open || converts || infer.is_type_literal(class.decl) || has_unknown_base() {
                    Fit::Maybe
                } else {
                    Fit::No
                }
            }
            Type::Outside(name, args)
                if !name.is_empty()
                    && args.is_empty()
                    && infer.dialect.is_only_itself(infer, wanted.decl) =>
            {
                Fit::No
            }
            Type::Outside(..) | Type::Foreign(_) if infer.is_prelude(wanted.decl) => {
                let part = infer.part_of_library(given);
                wanted.args.iter().for_each(|arg| _ = self.unify(arg, &part));
                Fit::Maybe
            }
            _ => Fit::Maybe,
        }
    }
}

impl Infer<'_, '_> {
    fn is_type_literal(&self, class: DeclRef) -> bool {
        self.decl(class).flags.contains(Flags::HIDDEN | Flags::STRUCTURAL)
    }

    /// The fields of a type literal, to be matched with those of a record.
    fn as_record(&self, ty: &Type) -> Option<Type> {
        let class = ty.instance().filter(|it| self.is_type_literal(it.decl))?;
        let part = |field: DeclRef| (self.decl(field).name, self.member_type(&Member::of(field, class, ty)));
        let parts: Vec<_> = self.members(class.decl, MemberSort::Fields).map(part).collect();
        (!parts.is_empty()).then(|| Type::Tuple(parts.into()))
    }
}

/// Whether a type is that of an empty collection or the like, which a later argument may say more of.
fn has_gaps(ty: &Type) -> bool {
    ty.instance().is_some_and(|it| !it.args.is_empty() && it.args.iter().all(Type::says_nothing))
}
