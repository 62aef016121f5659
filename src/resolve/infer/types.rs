//! The types that terms spell, and the substitution of type parameters in them.

use std::ops::RangeInclusive;
use std::rc::Rc;

use itertools::Itertools;

use super::Infer;
use super::names::{Meaning, Want};
use super::ty::{Instance, Member, Selection, Signature, Subset, Type};
use crate::facts::{Flags, Kind, Name, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::Frame;

/// A larger type comes only of recursion.
const MAX_TYPE_SIZE: usize = 400;

impl Infer<'_, '_> {
    pub fn type_of(&self, frame: &Frame, id: TermId) -> Type {
        let inner = |id| self.type_of(frame, id);
        let items = |list| self.terms(frame).items(list).iter().copied();
        self.fuel.spend(|| match self.term(frame, id) {
            _ if let Some(own) = self.dialect.spelt_type(self, frame, id) => own,
            Term::Name(_)
            | Term::Builtin(_)
            | Term::Scoped { .. }
            | Term::Member { .. }
            | Term::Apply { .. } => self.type_meant(frame, id, &self.meaning(frame, id, Want::Type)),
            Term::This if frame.body.is_some() => self.this_type(frame.owner),
            Term::This => Type::This,
            Term::Null => Type::Nothing,
            Term::Either(one, other) => Type::union([inner(one), inner(other)]),
            Term::Both(one, other) => Type::both([inner(one), inner(other)]),
            Term::ClassOf(of) => inner(of).class(),
            Term::TypeOf(value) => self.value(frame, value),
            Term::Local(_) => self.as_type(&self.value(frame, id)),
            Term::Literal { ty: name, .. } | Term::Text { of: name } => self.builtin(name),
            Term::List { .. } => Type::Tuple(items(id).map(|item| self.part(frame, item, inner)).collect()),
            Term::Function { params, result } => Type::Function(Rc::new(Signature {
                params: items(params).map(inner).collect(),
                result: inner(result),
                count: Some(self.argument_count(frame, params)),
            })),
            Term::Binary { op, left, right } => self.subset(frame, inner(left), op, right),
            Term::Cast { value, .. } => inner(value),
            Term::Const(of) | Term::Pointer(of) | Term::Reference(of) | Term::Named { value: of, .. } => {
                inner(of)
            }
            Term::Unary { operand, .. } => inner(operand),
            _ => Type::Unknown,
        })
    }

    fn argument_count(&self, frame: &Frame, params: TermId) -> RangeInclusive<usize> {
        let params = self.terms(frame).items(params);
        let marks = params.iter().map(|&param| match self.term(frame, param) {
            Term::Unary { op, .. } => Some(op),
            _ => None,
        });
        let most = if marks.clone().contains(&Some(UnaryOp::Spread)) { usize::MAX } else { params.len() };
        marks.take_while(Option::is_none).count()..=most
    }

    fn subset(&self, frame: &Frame, of: Type, op: Name, keys: TermId) -> Type {
        let how = match op.as_str() {
            "&" => Selection::Only,
            "-" => Selection::Without,
            _ => Selection::Spread,
        };
        let terms = self.terms(frame);
        let names = || terms.items(keys).iter().filter_map(|&key| terms.last_name(key)).collect();
        Type::Subset(Rc::new(Subset { of, how, keys: keys.is_known().then(names) }))
    }

    /// An item of a tuple or a record, with its name if it has one.
    pub fn part(&self, frame: &Frame, item: TermId, read: impl Fn(TermId) -> Type) -> (Name, Type) {
        match self.term(frame, item) {
            Term::Named { name, value } => (name, read(value)),
            _ => (Name::EMPTY, read(item)),
        }
    }

    /// An instance of one of the prelude's classes.
    pub fn builtin(&self, name: Name) -> Type {
        let found = self.in_prelude(name, Want::Type).unwrap_or_default();
        found.members().first().map_or_else(Type::outside, |class| self.instantiate(class, &[]))
    }

    /// The type arguments that a name is written with, each with its name if it has one.
    pub fn type_arguments(&self, frame: &Frame, id: TermId) -> Vec<(Name, Type)> {
        let Term::Apply { args, .. } = self.term(frame, id) else { return Vec::new() };
        self.terms(frame)
            .items(args)
            .iter()
            .map(|&arg| self.part(frame, arg, |it| self.type_of(frame, it)))
            .collect()
    }

    /// The type that the name `id` spells, given what lookup made of it.
    pub fn type_meant(&self, frame: &Frame, id: TermId, meaning: &Meaning) -> Type {
        match meaning {
            Meaning::Members(members, basis) => {
                let args = self.type_arguments(frame, id);
                // An interface may be declared in several parts.
                let is_merged =
                    members.iter().all(|member| {
                        self.decl(member.decl).kind.is_class() && member.decl.file == members[0].decl.file
                    }) && members.iter().any(|member| self.decl(member.decl).kind == Kind::Interface);
                let types = members.iter().map(|member| self.instantiate(member, &args));
                if is_merged { Type::both(types) } else { Type::union(types) }.guessed_if(basis.is_guess())
            }
            Meaning::Type(ty) => ty.clone(),
            Meaning::Value(ty) => self.as_type(ty),
            Meaning::Module(module) if let Some(default) = self.default_of(*module) => {
                self.as_type(&self.value_meant(&default))
            }
            Meaning::Outside | Meaning::Module(_) => {
                let args = self.type_arguments(frame, id).into_iter().map(|(_, ty)| ty);
                Type::Outside(self.name_in_library(frame, id), args.collect())
            }
            Meaning::Unknown => Type::Unknown,
        }
    }

    /// The instances of a class that is held as a value.
    fn as_type(&self, value: &Type) -> Type {
        Type::union(value.alternatives().iter().map(|alternative| match alternative {
            Type::Class(instance) => (**instance).clone(),
            Type::Outside(..) | Type::Nothing => alternative.clone(),
            Type::Foreign(given) if given.is_empty() => Type::outside(),
            _ => Type::Unknown,
        }))
    }

    pub fn instantiate(&self, member: &Member, written: &[(Name, Type)]) -> Type {
        let declared = self.decl(member.decl);
        if declared.kind.is_data() && declared.kind != Kind::EnumMember {
            return self.as_type(&self.member_type(member));
        }
        let positional = written.iter().filter(|(name, _)| name.is_empty()).map(|(_, ty)| ty);
        let mut positional = positional.cloned();
        let mut args = Vec::new();
        for (index, generic) in declared.generics.iter().enumerate() {
            let named = written.iter().find(|(name, _)| *name == generic.name).map(|(_, ty)| ty.clone());
            args.push(named.or_else(|| positional.next()).unwrap_or_else(|| {
                if generic.default.is_known() {
                    let known = Instance::new(member.decl, args.clone(), None);
                    self.substitute(&self.declared(member.decl, generic.default), Some(&known), &Type::This)
                } else if declared.kind == Kind::Trait {
                    // What is not said of an associated type leaves it with its bound.
                    Type::Param(member.decl, index)
                } else {
                    Type::Unknown
                }
            }));
        }
        let outer = member.holder.clone().or_else(|| self.enum_of(member.decl));
        let instance = Instance::new(member.decl, args, outer);
        match declared.kind {
            Kind::Type if !declared.has(Flags::NOMINAL) => {
                let this = if member.holder.is_some() { &member.this } else { &Type::This };
                self.substitute(&self.declared(member.decl, declared.ty), Some(&instance), this)
            }
            Kind::Module | Kind::Namespace => Type::Unknown,
            _ => Type::Named(instance),
        }
    }

    /// The enum of a variant that was named without it.
    pub fn enum_of(&self, variant: DeclRef) -> Option<Rc<Instance>> {
        let parent = self.parent(variant).filter(|_| self.decl(variant).kind == Kind::EnumMember)?;
        Some(Instance::new(parent, vec![Type::Unknown; self.decl(parent).generics.len()], None))
    }

    /// A declaration as it sees itself.
    pub fn own_instance(&self, decl: DeclRef) -> Rc<Instance> {
        Instance::new(
            decl,
            (0..self.decl(decl).generics.len()).map(|index| Type::Param(decl, index)).collect(),
            None,
        )
    }

    /// The type of the receiver, for code inside `owner`.
    pub fn this_type(&self, owner: Option<DeclRef>) -> Type {
        let mut around = std::iter::successors(owner, |&decl| self.parent(decl));
        let holds_methods = |&decl: &DeclRef| {
            self.decl(decl).kind.is_class() || matches!(self.decl(decl).kind, Kind::Impl | Kind::Enum)
        };
        match around.find(holds_methods) {
            Some(decl) if self.decl(decl).kind == Kind::Impl => self.declared(decl, self.decl(decl).ty),
            Some(decl) => Type::Named(self.own_instance(decl)),
            None => Type::Unknown,
        }
    }

    /// A term of a declaration, with its type parameters left in it.
    pub fn declared(&self, decl: DeclRef, id: TermId) -> Type {
        if !id.is_known() {
            return Type::Unknown;
        }
        self.fuel.remember(&self.memos.declared, (decl, id), || self.type_of(&Frame::of_decl(decl), id))
    }

    /// What a variable holds or a function returns, with its type parameters left in it.
    pub fn declared_result(&self, decl: DeclRef) -> Type {
        let declared = self.decl(decl);
        if declared.ty.is_known() || !declared.has(Flags::INFERRED) {
            return self.declared(decl, declared.ty);
        }
        self.fuel.remember(&self.memos.inferred, decl, || match self.results_of(decl) {
            Some((frame, results)) => Type::union(results.iter().map(|&result| self.value(&frame, result))),
            None => Type::Unknown,
        })
    }

    pub fn substitute(&self, ty: &Type, instance: Option<&Rc<Instance>>, this: &Type) -> Type {
        let replaced = self.replace_parameters(ty, instance, this);
        if replaced.is_larger_than(&mut { MAX_TYPE_SIZE }) { Type::Unknown } else { replaced }
    }

    fn replace_parameters(&self, ty: &Type, instance: Option<&Rc<Instance>>, this: &Type) -> Type {
        let inner = |ty: &Type| self.replace_parameters(ty, instance, this);
        match ty {
            Type::Param(of, index) => instance.and_then(|it| it.argument(*of, *index)).unwrap_or(ty).clone(),
            Type::This => this.clone(),
            Type::Projection(of, name) => self.fuel.spend(|| self.project(&inner(of), *name)),
            _ => ty.map(&inner),
        }
    }
}
