//! Works out the type arguments of a call.

use super::{Constant, Typing, is_vague, surely};
use crate::index::DeclRef;
use crate::resolve::infer::Type;

/// The type parameters of some declarations, each with what is known of it so far.
#[derive(Clone, Default)]
pub(super) struct Inference(Vec<(DeclRef, Vec<Option<Type>>)>);

impl Inference {
    pub fn add(&mut self, of: DeclRef, slots: Vec<Option<Type>>) {
        self.0.extend((!slots.is_empty()).then_some((of, slots)));
    }

    pub fn variables(&self) -> impl Iterator<Item = (Type, Option<&Type>)> {
        self.0
            .iter()
            .flat_map(|(of, slots)| (0..).zip(slots).map(|(at, slot)| (Type::Param(*of, at), slot.as_ref())))
    }

    pub fn is_settled(&self) -> bool {
        self.variables().all(|it| it.1.is_some())
    }

    /// `None` for a type that is no variable.
    pub fn slot(&self, ty: &Type) -> Option<&Option<Type>> {
        let Type::Param(of, index) = ty else { return None };
        self.0.iter().find(|it| it.0 == *of)?.1.get(*index)
    }

    fn set(&mut self, variable: &Type, value: Type) {
        let Type::Param(of, index) = variable else { return };
        if let Some(slot) = self.0.iter_mut().find(|it| it.0 == *of).and_then(|it| it.1.get_mut(*index)) {
            *slot = Some(value);
        }
    }

    /// The variables in a type that are not settled.
    pub fn open_in(&self, ty: &Type) -> Vec<Type> {
        if self.is_settled() {
            return Vec::new();
        }
        self.variables().filter(|it| it.1.is_none() && mentions(ty, &it.0)).map(|it| it.0).collect()
    }

    /// A type with what is known put in. What is not fits anything.
    pub fn fill(&self, ty: &Type) -> Type {
        self.fill_with(ty, &|_| Type::Nothing)
    }

    pub fn fill_with(&self, ty: &Type, open: &dyn Fn(&Type) -> Type) -> Type {
        match self.slot(ty) {
            _ if self.0.is_empty() => ty.clone(),
            Some(slot) => slot.clone().unwrap_or_else(|| open(ty)),
            None => ty.map(&|inner| self.fill_with(inner, open)),
        }
    }
}

pub(super) fn mentions(ty: &Type, param: &Type) -> bool {
    let any = |types: &[Type]| types.iter().any(|it| mentions(it, param));
    match ty {
        Type::Named(it) => any(&it.args) || it.outer.as_ref().is_some_and(|it| any(&it.args)),
        Type::Outside(_, all) | Type::Union(all) | Type::Both(all) => any(all),
        Type::Tuple(parts) => parts.iter().any(|it| mentions(&it.1, param)),
        _ => ty == param,
    }
}

impl Typing<'_, '_, '_> {
    /// Learns from a value that is given where a pattern is wanted.
    pub(super) fn learn(&self, inference: &mut Inference, pattern: &Type, given: &Type) {
        if inference.0.is_empty() || *given == Type::Nothing {
            return;
        }
        if let Some(known) = inference.slot(pattern) {
            let merged = self.merged(known.as_ref(), self.language.as_type_argument(self, given));
            return inference.set(pattern, merged);
        }
        let ((shaped, is_guess), pattern) = (surely(given), surely(pattern).0);
        let pairs = self.fuel.spend(|| self.corresponding(pattern, shaped));
        for (pattern, given) in pairs.iter().flatten() {
            self.learn(inference, pattern, &given.clone().guessed_if(is_guess && *given != Type::Nothing));
        }
        if pairs.is_none() && self.is_open(shaped) {
            let part = if shaped.is_from_library() { self.part_of_library(shaped) } else { Type::Unknown };
            inference.open_in(pattern).iter().for_each(|it| inference.set(it, part.clone()));
        }
    }

    /// The type arguments of a pattern, each with what a type has in its place.
    fn corresponding(&self, pattern: &Type, given: &Type) -> Option<Vec<(Type, Type)>> {
        let zipped =
            |own: &[Type], theirs: &[Type]| Some(own.iter().cloned().zip(theirs.iter().cloned()).collect());
        match (pattern, given) {
            (Type::Named(wanted), _) if wanted.args.is_empty() && wanted.outer.is_none() => Some(Vec::new()),
            (Type::Named(wanted), _) => match self.as_instances(given, wanted.decl).first() {
                Some(seen) => {
                    let outer = wanted.outer.clone().zip(seen.outer.clone());
                    let outer = outer.map(|(wanted, seen)| (Type::Named(wanted), Type::Named(seen)));
                    Some(wanted.args.iter().cloned().zip(seen.args.iter().cloned()).chain(outer).collect())
                }
                // A view of an array, or a wrapper, is made by a conversion.
                None if self.is_value_type(pattern) => {
                    let own = given.instance().filter(|it| it.args.len() == wanted.args.len())?;
                    zipped(&wanted.args, &own.args)
                }
                None => None,
            },
            (Type::Outside(name, wanted), Type::Outside(own, args)) if name == own => zipped(wanted, args),
            (Type::Outside(name, wanted), Type::Named(class)) => {
                let libraries = self.ancestry(class.decl).libraries.clone();
                let base =
                    libraries.iter().find(|it| matches!(it, Type::Outside(base, _) if base == name))?;
                let Type::Outside(_, args) = self.within(base, class) else { return None };
                zipped(wanted, &args)
            }
            (Type::Tuple(wanted), Type::Tuple(own)) => Some(
                wanted
                    .iter()
                    .zip(own.iter())
                    .map(|(wanted, own)| (wanted.1.clone(), own.1.clone()))
                    .collect(),
            ),
            _ => None,
        }
    }

    /// What a variable is, once it must take one more type.
    fn merged(&self, known: Option<&Type>, given: Type) -> Type {
        let converts = |from, to| self.convert(from, to, Constant::No).is_some();
        match known {
            None => given,
            Some(known) if is_vague(&given) => known.clone(),
            Some(known) if is_vague(known) || mentions(known, &Type::Nothing) && converts(known, &given) => {
                given
            }
            Some(known) if converts(&given, known) => known.clone(),
            Some(known) if converts(known, &given) => given,
            Some(known) => self.language.common_type(self, known, &given).unwrap_or_else(|| known.clone()),
        }
    }

    /// Settles what is still open in a call's result by the type that is wanted of it.
    pub(super) fn aim(&self, inference: &mut Inference, result: &Type, wanted: &Type) {
        let (shaped, is_guess) = surely(wanted);
        let seen = shaped.instance().and_then(|it| self.as_instances(result, it.decl).into_iter().next());
        let seen =
            seen.filter(|_| inference.slot(result).is_none()).map_or_else(|| result.clone(), Type::Named);
        let mut aimed = Inference::default();
        inference.0.iter().for_each(|(of, slots)| aimed.add(*of, vec![None; slots.len()]));
        self.learn(&mut aimed, &seen, &shaped.clone().guessed_if(is_guess));
        for variable in inference.open_in(result) {
            aimed.slot(&variable).cloned().flatten().into_iter().for_each(|it| inference.set(&variable, it));
        }
    }
}
