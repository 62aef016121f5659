//! Whether two types, or two parameter lists, are the same.

use super::Cpp;
use super::lookup::Member;
use super::ty::{Instance, Ty};
use crate::facts::{Flags, Name, digest};
use crate::index::DeclRef;
use crate::lang::cpp::flags;

/// What a member function may be qualified with, to tell it from an overload.
pub(super) const QUALIFIERS: Flags = Flags::CONST.union(flags::LVALUE).union(flags::RVALUE);

impl Cpp<'_, '_> {
    /// `None` when too little is known to say.
    pub(super) fn same_type(&self, one: &Ty, other: &Ty) -> Option<bool> {
        match (one, other) {
            (Ty::Const(one), Ty::Const(other))
            | (Ty::Pointer(one), Ty::Pointer(other))
            | (Ty::Array(one), Ty::Array(other))
            | (Ty::Reference(one), Ty::Reference(other))
            | (Ty::RvalueReference(one), Ty::RvalueReference(other)) => self.same_type(one, other),
            _ if one.is_vague() || other.is_vague() => None,
            (Ty::Named(one), Ty::Named(other)) => self.same_class(one, other),
            (Ty::Function(one), Ty::Function(other)) => (one.params.len() != other.params.len())
                .then_some(false)
                .or(self.all_same(&one.params, &other.params)),
            (Ty::Outside(one, these), Ty::Outside(other, those)) if one == other => {
                self.all_same(these, those)
            }
            (Ty::Outside(name, _), Ty::Named(class)) | (Ty::Named(class), Ty::Outside(name, _))
                if *name == self.decl(class.decl).name =>
            {
                None
            }
            (Ty::Constant(one), Ty::Constant(other)) => {
                let is_number = |value: &Name| value.starts_with(|first: char| first.is_ascii_digit());
                (is_number(one) == is_number(other)).then_some(one == other)
            }
            (Ty::Constant(_), _) | (_, Ty::Constant(_)) => None,
            // A library's name may be an alias of a builtin type.
            (Ty::Outside(..), Ty::Builtin(_)) | (Ty::Builtin(_), Ty::Outside(..)) => None,
            _ => Some(one == other),
        }
    }

    pub(super) fn same_class(&self, one: &Instance, other: &Instance) -> Option<bool> {
        let (this, that) = (self.decl(one.decl), self.decl(other.decl));
        let is_redeclared = || {
            let may_be_one = !this.is_definition() || !that.is_definition() || this.scope == that.scope;
            this.name == that.name
                && may_be_one
                && self.container_name(one.decl) == self.container_name(other.decl)
        };
        if one.decl == other.decl || is_redeclared() {
            self.all_same(&one.args, &other.args)
        } else {
            Some(false)
        }
    }

    pub(super) fn all_same(&self, these: &[Ty], those: &[Ty]) -> Option<bool> {
        let mut verdict = Some(true);
        for (one, other) in these.iter().zip(those) {
            match self.same_type(one, other) {
                Some(false) => return Some(false),
                // Values among type arguments are not kept, and two that are unknown are most often equal.
                None if one != other => verdict = None,
                _ => {}
            }
        }
        verdict
    }

    pub(super) fn same_parameters(&self, one: &Member, other: &Member) -> Option<bool> {
        let shape = |member: &Member| {
            (self.decl(member.decl).params.len(), self.decl(member.decl).flags & QUALIFIERS)
        };
        if shape(one) != shape(other) {
            return Some(false);
        }
        self.all_same(&self.parameter_types(one), &self.parameter_types(other))
    }

    /// As they count for overloading: without an outermost `const`, and arrays as pointers.
    fn parameter_types(&self, function: &Member) -> Vec<Ty> {
        let adjusted =
            |ty: Ty| if matches!(ty, Ty::Reference(_) | Ty::RvalueReference(_)) { ty } else { ty.decayed() };
        let params = self.decl(function.decl).params.iter();
        params
            .map(|param| adjusted(self.declared_type(function.decl, param.ty, function.class.clone())))
            .collect()
    }

    /// Covers all that tells a function from its overloads, or a specialisation from its template.
    pub(super) fn signature_digest(&self, decl: DeclRef) -> u64 {
        let declared = self.decl(decl);
        let specialised = self.file(decl.file).outline().terms.items(declared.specialises).iter();
        let mut specialised: Vec<_> = specialised.map(|&arg| self.declared_type(decl, arg, None)).collect();
        // The result may be all that gives an explicit specialisation its arguments.
        if declared.kind.is_function() && self.is_explicit_specialisation(decl) && specialised.is_empty() {
            specialised.push(self.declared_type(decl, declared.ty, None));
        }
        let params =
            if declared.kind.is_function() { self.parameter_types(&Member::free(decl)) } else { Vec::new() };
        digest(&(self.digest_all(&params), self.digest_all(&specialised), declared.flags & QUALIFIERS))
    }

    pub(super) fn digest_all(&self, types: &[Ty]) -> u64 {
        types.iter().fold(0, |before, ty| digest(&(before, self.type_digest(ty))))
    }

    fn type_digest(&self, ty: &Ty) -> u64 {
        let (name, inner) = match ty {
            Ty::Builtin(name) | Ty::Constant(name) | Ty::Dependent(name) => (*name, 0),
            Ty::Outside(name, args) => (*name, self.digest_all(args)),
            Ty::Named(class) => (
                self.decl(class.decl).name,
                digest(&(self.container_name(class.decl), self.digest_all(&class.args))),
            ),
            Ty::Const(inner)
            | Ty::Pointer(inner)
            | Ty::Array(inner)
            | Ty::Reference(inner)
            | Ty::RvalueReference(inner) => (Name::EMPTY, self.type_digest(inner)),
            Ty::Function(signature) => (Name::EMPTY, self.digest_all(&signature.params)),
            Ty::Unknown | Ty::Null | Ty::List(_) => (Name::EMPTY, 0),
        };
        digest(&(std::mem::discriminant(ty), name, inner))
    }
}
