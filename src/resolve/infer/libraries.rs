//! What passes through a library, of which only the project's side is seen.
//!
//! A library gives back something of its own, or something that it was given. So a member of its result is
//! never guessed by its name alone: it is sought in what went in, and in what the project adds to libraries.

use super::calls::{Call, Form};
use super::names::{Meaning, Want};
use super::ty::{Member, Type};
use super::{Infer, Module, Place};
use crate::facts::{Kind, Name, Term, TermId};
use crate::index::DeclRef;
use crate::resolve::{Basis, Frame};

/// Past this many types, what a library holds of the project's is as good as unknown.
const MAX_CARRIED: usize = 6;

impl Infer<'_, '_> {
    /// The name that a library has for the type that a path spells. Only static types need it.
    pub fn name_in_library(&self, frame: &Frame, path: TermId) -> Name {
        let written = self.terms(frame).last_name(path).filter(|_| self.dialect.has_static_types());
        let Some(written) = written else { return Name::EMPTY };
        let imports = self.declared_under(frame.file, None, written);
        let original =
            |&import: &DeclRef| self.file(frame.file).outline().terms.last_name(self.decl(import).ty);
        imports.iter().filter(|&&it| self.decl(it).kind == Kind::Import).find_map(original).unwrap_or(written)
    }

    /// The project's types that values of these types hand to a library, and `Unknown` if they may hand any.
    fn carried(&self, types: impl IntoIterator<Item = Type>) -> Vec<Type> {
        let mut found = Vec::new();
        types.into_iter().for_each(|ty| self.carry(&ty, &mut found));
        found
    }

    fn carry(&self, ty: &Type, found: &mut Vec<Type>) {
        let mut all = |types: &[Type]| types.iter().for_each(|it| self.carry(it, found));
        match ty {
            Type::Nothing | Type::Module(Module::Outside | Module::Prelude) => {}
            Type::Outside(_, types) | Type::Foreign(types) | Type::Union(types) | Type::Both(types) => {
                all(types)
            }
            Type::Named(it)
                if it.args.is_empty()
                    && self.is_prelude(it.decl)
                    && self.decl(it.decl).kind == Kind::Trait =>
            {
                all(&[Type::Unknown])
            }
            Type::Named(it) if self.is_prelude(it.decl) => all(&it.args),
            Type::Tuple(parts) => parts.iter().for_each(|(_, part)| self.carry(part, found)),
            Type::Class(of) => self.carry(of, found),
            Type::Subset(subset) => self.carry(&subset.of, found),
            Type::Function(function) => self.carry(&function.result, found),
            Type::Declared(_) => self.fuel.spend(|| {
                self.carry(&self.signature_of(ty).map(|it| it.result.clone()).unwrap_or_default(), found);
            }),
            _ => {
                let is_telling = matches!(ty, Type::Named(_) | Type::Param(..)) && found.len() < MAX_CARRIED;
                let kept = if is_telling { ty } else { &Type::Unknown };
                if !found.contains(kept) {
                    found.push(kept.clone());
                }
            }
        }
    }

    /// What a library's value has inside it: a field, an item, or what it passes to a callback.
    pub fn part_of_library(&self, whole: &Type) -> Type {
        match self.carried([whole.clone()]) {
            carried if carried.is_empty() && !matches!(whole, Type::Foreign(_)) => Type::outside(),
            carried => Type::Foreign(carried.into()),
        }
    }

    /// What a library passes to a function that it was given in the place `expected`.
    pub fn passed_by_library(&self, expected: &Type) -> Type {
        match self.dialect.has_static_types() {
            true => self.part_of_library(expected),
            // Anyone may have handed an object to a library before, as to an emitter of events.
            false => Type::Foreign(self.carried([expected.clone()]).into()),
        }
    }

    /// The value of a member that a library declares, be it for a base of one of the project's classes.
    pub fn attribute_from_library(&self, object: &Type) -> Type {
        match object {
            Type::Named(class) | Type::Super(class) if !self.is_prelude(class.decl) => {
                let bases = self.lineage(class).into_iter().flat_map(|it| self.bases(&it));
                Type::Foreign(self.carried(bases.filter(Type::is_from_library)).into())
            }
            Type::Module(_) => Type::outside(),
            Type::Declared(_) | Type::Function(_) => Type::Foreign(self.carried([object.clone()]).into()),
            _ => self.part_of_library(object),
        }
    }

    /// The object or the type that a callee is a member of.
    pub fn receiver_of(&self, frame: &Frame, callee: TermId) -> Option<Type> {
        match self.term(frame, callee) {
            Term::Apply { generic, .. } => self.receiver_of(frame, generic),
            Term::Member { object, .. } => Some(self.value(frame, object)),
            Term::Scoped { scope, .. } if self.dialect.has_static_types() => {
                Some(self.type_of(frame, scope).class())
            }
            _ => None,
        }
    }

    /// Whether a callee is a library's, or a member of something that came out of one.
    pub fn may_be_of_library(&self, call: &Call, meaning: &Meaning) -> bool {
        match meaning {
            Meaning::Outside | Meaning::Module(_) => true,
            Meaning::Unknown => {
                self.receiver_of(call.frame, call.callee).is_some_and(|it| it.is_from_library())
            }
            _ => false,
        }
    }

    /// What a call hands to a library, but for its arguments from `end` on.
    fn handed(&self, call: &Call, holder: Option<&Type>, end: usize) -> Vec<Type> {
        let holder = holder.filter(|it| !matches!(it, Type::Module(_))).cloned();
        let written = self.type_arguments(call.frame, call.callee).into_iter().map(|(_, ty)| ty);
        let arguments = call.arguments.iter().take(end).map(|&it| self.value(call.frame, it));
        self.carried(holder.into_iter().chain(written).chain(arguments))
    }

    /// `held` is the callee's value, where a variable holds it.
    pub fn result_from_library(&self, call: &Call, held: Option<&Type>) -> Type {
        if call.form == Form::Literal {
            return self.type_of(call.frame, call.callee);
        }
        let receiver = self.receiver_of(call.frame, call.callee);
        let holder = held.or(receiver.as_ref());
        let carried = self.handed(call, holder, call.arguments.len());
        let name = self.terms(call.frame).last_name(call.callee).unwrap_or_default();
        let is_own_object = holder.is_none_or(|it| self.is_library(it));
        if (call.form == Form::New || self.dialect.names_constructor(&name)) && is_own_object {
            let class = match &receiver {
                Some(Type::Class(of)) if let Type::Outside(class, _) = **of => class,
                _ => Name::EMPTY,
            };
            return Type::Outside(class, carried.into());
        }
        if let Some(Type::Class(own)) = &receiver
            && self.dialect.has_static_types()
            && self.dialect.names_constructor(&name)
        {
            return (**own).clone();
        }
        let qualifier = match self.term(call.frame, call.callee) {
            Term::Member { object, .. } => self.terms(call.frame).last_name(object).unwrap_or_default(),
            _ => Name::EMPTY,
        };
        if carried.is_empty() && self.dialect.gives_any_object(&qualifier, &name) {
            return Type::Unknown;
        }
        // Where types are not checked, a function may fetch anything from a registry of its library's.
        let is_function = receiver.as_ref().is_none_or(|it| matches!(it, Type::Module(_)));
        let is_open = holder.is_some_and(|it| matches!(it, Type::Foreign(_)))
            || is_function && !self.dialect.has_static_types();
        if carried.is_empty() && !is_open { Type::outside() } else { Type::Foreign(carried.into()) }
    }

    /// What a library expects for an argument: something made of what it has been handed so far.
    pub fn expected_by_library(&self, call: &Call, index: usize) -> Type {
        let receiver = self.receiver_of(call.frame, call.callee);
        Type::Outside(Name::EMPTY, self.handed(call, receiver.as_ref(), index).into())
    }

    /// Whether a value is a library's own, whatever it holds.
    pub fn is_library(&self, ty: &Type) -> bool {
        match ty {
            Type::Class(of) => self.is_library(of),
            Type::Named(it) => self.is_prelude(it.decl),
            _ => matches!(ty, Type::Module(_) | Type::Outside(..) | Type::Foreign(_)),
        }
    }

    /// Whether the standard library has something of this name, as many other libraries then have.
    pub fn is_common(&self, name: Name) -> bool {
        self.named(name).any(|entry| self.is_prelude(entry.decl))
    }

    /// A member of one of the types that a library holds, which it may hand back or stand for.
    fn in_carried(&self, ty: &Type, name: Name, want: Want, from: Place) -> Option<Meaning> {
        let carried = self.carried([ty.clone()]);
        if carried.is_empty() || self.is_common(name) {
            return None;
        }
        let members = carried.iter().flat_map(|it| self.member(it, name, want, from).members().to_vec());
        // A wrapper is as likely as its content to implement a library's trait.
        let is_own =
            |it: &Member| !self.is_prelude(it.decl) && !self.dialect.is_called_implicitly(self, it.decl);
        Some(Meaning::of(members.filter(is_own))?.with(Basis::GUESSED_RECEIVER))
    }

    /// A member of a value that is a library's, or that came out of one.
    pub fn in_library(&self, ty: &Type, name: Name, want: Want, from: Place) -> Meaning {
        let found = self.in_carried(ty, name, want, from);
        let found = found.or_else(|| self.dialect.extension(self, ty, name, want, from));
        let is_closed = matches!(ty, Type::Outside(..)) && self.is_all_outside(ty);
        found.unwrap_or(if is_closed { Meaning::Outside } else { Meaning::Unknown })
    }

    pub fn is_all_outside(&self, ty: &Type) -> bool {
        match ty {
            Type::Nothing => true,
            Type::Outside(_, types) | Type::Union(types) => types.iter().all(|it| self.is_all_outside(it)),
            Type::Named(class) => {
                self.is_prelude(class.decl) && class.args.iter().all(|it| self.is_all_outside(it))
            }
            Type::Tuple(parts) => parts.iter().all(|(_, it)| self.is_all_outside(it)),
            _ => false,
        }
    }
}
