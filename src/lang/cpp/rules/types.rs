//! The types that terms spell.

use std::rc::Rc;

use super::Cpp;
use super::frame::Frame;
use super::lookup::{Found, Meaning, Member, Sought};
use super::ty::{Instance, Signature, Ty};
use crate::facts::{Kind, Term, TermId};
use crate::index::DeclRef;
use crate::name;

impl Cpp<'_, '_> {
    pub(super) fn type_of(&self, frame: &Frame, id: TermId) -> Ty {
        let inner = |id| self.type_of(frame, id);
        self.fuel.spend(|| match self.term(frame, id) {
            Term::Builtin(digits) if digits.starts_with(|first: char| first.is_ascii_digit()) => {
                Ty::Constant(digits)
            }
            Term::Builtin(name) => Ty::Builtin(name),
            Term::Const(of) => inner(of).constant(),
            Term::Pointer(to) => inner(to).pointer(),
            Term::Array(of) => Ty::Array(Rc::new(inner(of))),
            Term::Reference(to) => Ty::Reference(Rc::new(inner(to).referent().clone())),
            Term::RvalueReference(to) => match inner(to) {
                reference @ (Ty::Reference(_) | Ty::RvalueReference(_)) => reference,
                other => Ty::RvalueReference(Rc::new(other)),
            },
            Term::TypeOf(operand) => match (self.value(frame, operand).ty, self.term(frame, operand)) {
                // C's `typeof` takes a type as well.
                (Ty::Unknown, Term::Name(_)) if self.is_c(frame.file) => inner(operand),
                (ty, _) => ty,
            },
            Term::Unary { operand, .. } => inner(operand),
            Term::Function { params, result } | Term::Call { callee: result, args: params } => {
                Ty::Function(Rc::new(Signature {
                    params: self.types_of(frame, params),
                    result: inner(result),
                }))
            }
            Term::Name(name) => {
                let is_own = |owner| self.decl(owner).kind == Kind::Type && self.decl(owner).name == name;
                let want = if frame.owner.is_some_and(is_own) { Sought::Tag } else { Sought::Type };
                self.type_meant(frame, id, self.meaning(frame, id, want))
            }
            Term::Scoped { .. } | Term::Apply { .. } => {
                self.type_meant(frame, id, self.meaning(frame, id, Sought::Type))
            }
            _ => Ty::Unknown,
        })
    }

    pub(super) fn types_of(&self, frame: &Frame, list: TermId) -> Vec<Ty> {
        self.terms(frame).items(list).iter().map(|&item| self.type_of(frame, item)).collect()
    }

    /// The type arguments that a name is written with, if any.
    pub(super) fn type_arguments(&self, frame: &Frame, id: TermId) -> Option<Vec<Ty>> {
        match self.term(frame, id) {
            Term::Apply { args, .. } => Some(self.types_of(frame, args)),
            _ => None,
        }
    }

    /// The type that the name `id` spells, given what lookup made of it.
    pub(super) fn type_meant(&self, frame: &Frame, id: TermId, meaning: Meaning) -> Ty {
        let name = self.terms(frame).last_name(id).unwrap_or_default();
        match meaning {
            Meaning::Decls(found) => match self.type_among(frame, &found.members) {
                Some(member) => match self.instantiate(frame, member, self.type_arguments(frame, id)) {
                    Ty::Named(class) => {
                        Ty::Named(class.guessed_if(self.is_guessed_type(frame, &found, member)))
                    }
                    other => other,
                },
                None => self.constant(frame, id).unwrap_or_default(),
            },
            Meaning::Outside | Meaning::Unknown if let Some(constant) = self.constant(frame, id) => constant,
            Meaning::Type(ty) => ty,
            Meaning::Outside if name == name!("nullptr_t") => Ty::Null,
            // A value among type arguments is no type, yet no stranger either.
            Meaning::Outside
                if self.named(name).any(|entry| entry.kind.is_data() || entry.kind == Kind::Macro) =>
            {
                Ty::Unknown
            }
            // A library's `some_t<T>` or `some<T>::type` may well be `T`.
            Meaning::Outside
                if name == name!("type")
                    || name.ends_with("_t") && matches!(self.term(frame, id), Term::Apply { .. }) =>
            {
                Ty::Unknown
            }
            Meaning::Outside => Ty::Outside(name, self.type_arguments(frame, id).unwrap_or_default().into()),
            Meaning::Dependent => Ty::Dependent(name),
            Meaning::Namespace(_) | Meaning::Unknown => Ty::Unknown,
        }
    }

    /// An enum member among the arguments of a template.
    fn constant(&self, frame: &Frame, id: TermId) -> Option<Ty> {
        let name = self.terms(frame).last_name(id)?;
        self.named(name).find(|entry| entry.kind == Kind::EnumMember)?;
        let member = self.meaning(frame, id, Sought::Anything).into_members().pop()?;
        (self.decl(member.decl).kind == Kind::EnumMember).then_some(Ty::Constant(name))
    }

    /// Whether a type's name may as well mean something other than `chosen`.
    fn is_guessed_type(&self, frame: &Frame, found: &Found, chosen: &Member) -> bool {
        let declared = self.decl(chosen.decl);
        let is_rival = |other: &&Member| {
            let theirs = self.decl(other.decl);
            other.decl != chosen.decl
                && theirs.kind.is_type()
                && theirs.is_definition()
                && !theirs.specialises.is_known()
                && !self.is_prelude(other.decl)
                && (theirs.kind == Kind::Type) == (declared.kind == Kind::Type)
                && (theirs.kind != Kind::Type || {
                    let target =
                        |it: &Member| self.declared_type(it.decl, self.decl(it.decl).ty, it.class.clone());
                    self.same_type(&target(other), &target(chosen)) == Some(false)
                })
        };
        let has_rival = || {
            let rivals = found.members.iter().filter(is_rival).map(|it| it.decl);
            let all: Vec<DeclRef> = rivals.chain([chosen.decl]).collect();
            let condition = frame.owner.map(|owner| self.decl(owner).condition).unwrap_or_default();
            self.pick(frame.file, condition, &all, &[])
                .is_some_and(|pick| !pick.is_sure || pick.best != chosen.decl)
        };
        found.basis.is_guess() || found.members.len() > 1 && declared.is_definition() && has_rival()
    }

    /// The one type that several declarations of a name stand for.
    pub(super) fn type_among<'m>(&self, frame: &Frame, members: &'m [Member]) -> Option<&'m Member> {
        if let [only] = members {
            return self.decl(only.decl).kind.is_type().then_some(only);
        }
        let worth = |member: &Member| {
            let declared = self.decl(member.decl);
            let is_general = !declared.specialises.is_known();
            (is_general, !self.is_prelude(member.decl), declared.kind != Kind::Type, declared.is_definition())
        };
        let types = members.iter().filter(|member| self.decl(member.decl).kind.is_type());
        let best = types.clone().map(worth).max()?;
        let rivals: Vec<DeclRef> =
            types.filter(|member| worth(member) == best).map(|member| member.decl).collect();
        let condition = frame.owner.map(|owner| self.decl(owner).condition).unwrap_or_default();
        let chosen = self.pick(frame.file, condition, &rivals, &[])?.best;
        members.iter().find(|member| member.decl == chosen)
    }

    fn instantiate(&self, frame: &Frame, member: &Member, args: Option<Vec<Ty>>) -> Ty {
        let declared = self.decl(member.decl);
        let mut outer = member.class.clone();
        if let Some(own) = outer.clone().filter(|class| class.decl == member.decl) {
            match args {
                None => return Ty::Named(own),
                Some(_) => outer = own.outer.clone(),
            }
        }
        let library_type = |args: Vec<Ty>| Ty::Outside(declared.name, args.into());
        if declared.specialises.is_known()
            && let Some(args) = &args
        {
            // Lookup found no template, so that is a library's, or this is the class that the name stands in.
            let general = self.template_of(frame, member.decl);
            let args =
                general.map_or(args.clone(), |general| self.with_defaults(general, args.clone(), &outer));
            let instance = Instance::new(general.unwrap_or(member.decl), args.clone(), outer);
            return match general {
                Some(_) => Ty::Named(self.specialise(instance, frame.file)),
                None => self
                    .specialisation_for(&instance, frame.file)
                    .filter(|it| it.is_sure)
                    .map_or_else(|| library_type(args), |it| Ty::Named(it.instance)),
            };
        }
        let args = self.with_defaults(member.decl, args.unwrap_or_default(), &outer);
        let instance = Instance::new(member.decl, args, outer);
        if declared.kind == Kind::Type {
            return self.declared_type(member.decl, declared.ty, Some(instance));
        }
        // With one definition there is nothing for a later viewer to choose.
        let is_settled = declared.is_definition() || self.entity(member.decl).definitions.len() == 1;
        let class = self
            .specialise(if is_settled { self.complete(&instance, frame.file) } else { instance }, frame.file);
        // A declaration says that a class exists, not whose it is.
        let is_undefined =
            !self.decl(class.decl).is_definition() && self.entity(class.decl).definitions.is_empty();
        if is_undefined && !self.is_c(member.decl.file) {
            library_type(class.args.clone())
        } else {
            Ty::Named(class)
        }
    }

    /// The project's template that a class specialises.
    fn template_of(&self, frame: &Frame, special: DeclRef) -> Option<DeclRef> {
        let declared = self.decl(special);
        let namesakes =
            self.named(declared.name).filter(|it| it.kind.is_class() && it.scope == declared.scope);
        let general =
            namesakes.map(|entry| entry.decl).filter(|&decl| !self.decl(decl).specialises.is_known());
        general.min_by_key(|&decl| (!self.decl(decl).is_definition(), self.nearness(frame.file, decl)))
    }

    /// A term of a declaration, as a type.
    pub(super) fn declared_type(&self, decl: DeclRef, id: TermId, instance: Option<Rc<Instance>>) -> Ty {
        let frame = Frame::of_decl(decl, instance);
        match frame.instance {
            Some(_) => self.type_of(&frame, id),
            None => self.fuel.remember(&self.memos.declared_types, (decl, id), || self.type_of(&frame, id)),
        }
    }

    /// Whether a declared type leaves something to be worked out from an initialiser.
    pub(super) fn has_auto(&self, frame: &Frame, id: TermId) -> bool {
        match self.term(frame, id) {
            Term::Infer => true,
            Term::Const(inner)
            | Term::Pointer(inner)
            | Term::Reference(inner)
            | Term::RvalueReference(inner)
            | Term::TypeOf(inner) => self.has_auto(frame, inner),
            _ => false,
        }
    }

    /// A declared type with its `auto` worked out from the type of the initialiser.
    pub(super) fn inferred_type(&self, frame: &Frame, id: TermId, from: &Ty) -> Ty {
        // Under a reference or a pointer, `auto` keeps the initialiser's `const`.
        let referent = |id, from: &Ty| match self.term(frame, id) {
            Term::Infer => from.clone(),
            _ => self.inferred_type(frame, id, from),
        };
        match self.term(frame, id) {
            Term::Const(of) => self.inferred_type(frame, of, from).constant(),
            Term::Pointer(to) => referent(to, from.pointee().unwrap_or(&Ty::Unknown)).pointer(),
            Term::Reference(to) | Term::RvalueReference(to) => Ty::Reference(Rc::new(referent(to, from))),
            Term::TypeOf(_) => from.clone(),
            _ => from.decayed(),
        }
    }
}
