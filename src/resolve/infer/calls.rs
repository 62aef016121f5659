//! What a call may run, and what it gives.

use std::rc::Rc;

use itertools::Itertools;

use super::names::{Meaning, Want};
use super::ty::{Instance, Member, Signature, Type};
use super::{Infer, Place, Special};
use crate::facts::{Kind, Term, TermId};
use crate::index::DeclRef;
use crate::resolve::Frame;

pub struct Call<'a> {
    pub frame: &'a Frame,
    pub id: TermId,
    pub callee: TermId,
    pub arguments: &'a [TermId],
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    New,
    /// The callee is written as a type, with its fields for arguments.
    Literal,
}

/// One thing that a call may run.
pub struct Target {
    /// A function, a constructor, a variant, or a class that has no constructor.
    pub member: Member,
    /// The instance that is made, with the arguments that are known before the call's.
    pub makes: Option<Rc<Instance>>,
}

impl<'s> Infer<'_, 's> {
    pub fn call_at<'a>(&self, frame: &'a Frame, id: TermId) -> Option<Call<'a>>
    where
        's: 'a,
    {
        let (callee, args, form) = match self.term(frame, id) {
            Term::Call { callee, args } => (callee, args, Form::Plain),
            Term::New { ty, args } => (ty, args, Form::New),
            Term::Construct { ty, args } => (ty, args, Form::Literal),
            _ => return None,
        };
        Some(Call { frame, id, callee, arguments: self.terms(frame).items(args), form })
    }

    pub fn callee_meaning(&self, call: &Call) -> Meaning {
        match self.term(call.frame, call.callee) {
            Term::Super => {
                let this = self.this_type(call.frame.owner);
                Meaning::Type(
                    this.instance()
                        .and_then(|class| self.bases(class).into_iter().next())
                        .unwrap_or_default(),
                )
            }
            Term::This if !self.dialect.has_static_types() && call.form != Form::Literal => {
                Meaning::Value(self.value(call.frame, call.callee))
            }
            _ if let Some(narrowed) = self.dialect.narrowed_callee(self, call) => {
                self.dialect.callee(self, call, narrowed)
            }
            _ => match self.meaning(
                call.frame,
                call.callee,
                if call.form == Form::Literal { Want::Type } else { Want::Callee },
            ) {
                Meaning::Module(module) => self.default_of(module).unwrap_or(Meaning::Module(module)),
                meaning => self.dialect.callee(self, call, meaning),
            },
        }
    }

    /// The callee as a value.
    pub fn callee_type(&self, call: &Call, meaning: &Meaning) -> Type {
        let is_type = |member: &Member| self.decl(member.decl).kind.is_type() || call.form == Form::Literal;
        match meaning.members().first() {
            Some(first) if is_type(first) => self.type_meant(call.frame, call.callee, meaning).class(),
            _ => self.value_meant(meaning),
        }
    }

    /// What calling a value of a type may run, in the order in which overloads are tried.
    pub fn targets(&self, callee: &Type, form: Form) -> Vec<Target> {
        let functions = |members: &[Member]| members.iter().map(|it| self.function_target(it)).collect();
        let method = if form == Form::New { Special::Constructor } else { Special::CallMethod };
        match callee {
            Type::Declared(members) => functions(members),
            Type::Union(all) | Type::Both(all) => all.iter().flat_map(|it| self.targets(it, form)).collect(),
            Type::Class(made) => match &**made {
                Type::Named(class) => self.construction_targets(class, form),
                Type::Union(all) => {
                    all.iter().flat_map(|it| self.targets(&it.clone().class(), form)).collect()
                }
                Type::Both(all) => self.targets(&all[0].clone().class(), form),
                Type::Param(..) => self.fuel.spend(|| self.targets(&self.bound(made).class(), form)),
                _ => Vec::new(),
            },
            Type::Named(class) if let Some(method) = self.dialect.name_of(method) => {
                functions(self.member(callee, method, Want::Callee, place_of(class)).members())
            }
            _ => Vec::new(),
        }
    }

    fn function_target(&self, member: &Member) -> Target {
        let is_variant = self.decl(member.decl).kind == Kind::EnumMember;
        let makes = is_variant.then(|| member.holder.clone().or_else(|| self.enum_of(member.decl))).flatten();
        Target { member: member.clone(), makes }
    }

    fn construction_targets(&self, class: &Rc<Instance>, form: Form) -> Vec<Target> {
        if self.decl(class.decl).kind == Kind::EnumMember {
            return vec![Target { member: Member::free(class.decl), makes: class.outer.clone() }];
        }
        // Found from the class's own point of view, a base's parameters are in terms of the class's.
        let own = Type::Named(self.own_instance(class.decl));
        let found = match self.dialect.name_of(Special::Constructor).filter(|_| form != Form::Literal) {
            Some(name) => self.member(&own, name, Want::Callee, place_of(class)),
            None => Meaning::Unknown,
        };
        let is_constructor = |it: &&Member| {
            self.is_prelude(it.decl) == self.is_prelude(class.decl) && self.decl(it.decl).kind.is_function()
        };
        let mut members: Vec<Member> = found.members().iter().filter(is_constructor).cloned().collect();
        if members.is_empty() {
            members.push(Member::free(class.decl));
        }
        members.into_iter().map(|member| Target { member, makes: Some(class.clone()) }).collect()
    }

    pub fn call_result(&self, frame: &Frame, id: TermId) -> Type {
        let Some(call) = self.call_at(frame, id) else { return Type::Unknown };
        let meaning = self.callee_meaning(&call);
        if self.may_be_of_library(&call, &meaning) {
            return self.result_from_library(&call, None);
        }
        let callee = self.callee_type(&call, &meaning);
        Type::union(callee.alternatives().iter().map(|callee| self.result_of(&call, callee)))
    }

    fn result_of(&self, call: &Call, callee: &Type) -> Type {
        let targets = self.targets(callee, call.form);
        let best = self.best_targets(call, &targets);
        let receivers: Vec<Type> = best.iter().map(|(target, _)| target.member.this.clone()).collect();
        // Of the prelude's overloads the first that fits is meant. The project's may differ in what types here
        // do not tell, such as a literal, so any of them may be. Each part of a union adds its own.
        let is_first = |at: usize| !receivers[..at].contains(&receivers[at]);
        let chosen = best
            .into_iter()
            .enumerate()
            .filter(|(at, (target, _))| is_first(*at) || !self.is_prelude(target.member.decl));
        let results: Vec<Type> = chosen
            .map(|(_, (target, unifier))| {
                let result = match &target.makes {
                    Some(made) => Type::Named(self.own_instance(made.decl)),
                    None => self.declared_result(target.member.decl),
                };
                let result = self.finish(call, target, unifier, call.arguments.len(), &result);
                self.decorated_result(target.member.decl, result)
            })
            .collect();
        match callee {
            Type::Class(made) if results.is_empty() || matches!(**made, Type::Param(..) | Type::Both(_)) => {
                (**made).clone()
            }
            Type::Outside(..) | Type::Foreign(_) => self.result_from_library(call, Some(callee)),
            _ if results.is_empty() => {
                self.signature_of(callee).map(|it| it.result.clone()).unwrap_or_default()
            }
            // An overload whose result is not known is no reason to doubt the first.
            _ if receivers.iter().all_equal() => Type::union(
                results
                    .into_iter()
                    .enumerate()
                    .filter(|(at, it)| *at == 0 || !it.says_nothing())
                    .map(|(_, it)| it),
            ),
            _ => Type::union(results),
        }
    }

    /// Whether a component may be one that wrappers make, which has no parameters to show.
    pub fn is_wrapped_component(&self, decl: DeclRef) -> bool {
        self.decl(decl).kind == Kind::Component && self.decl(decl).params.is_empty()
    }

    /// The declared type of the constant that holds a function, through which it is called.
    pub fn held_as(&self, function: DeclRef) -> Option<Type> {
        let declared = self.decl(function);
        (declared.kind.is_function() && declared.specialises.is_known())
            .then(|| self.declared(function, declared.specialises))
    }

    pub fn declared_parameter(&self, function: DeclRef, index: usize) -> Type {
        match self.decl(function).params.get(index) {
            Some(param) if param.ty.is_known() => self.declared(function, param.ty),
            _ => {
                let signature = self.held_as(function).and_then(|ty| self.signature_of(&ty));
                signature.and_then(|it| it.params.get(index).cloned()).unwrap_or_default()
            }
        }
    }

    /// The parameters and the result of anything that can be called.
    pub fn signature_of(&self, ty: &Type) -> Option<Rc<Signature>> {
        self.fuel.spend(|| match ty {
            Type::Function(signature) => Some(signature.clone()),
            Type::Union(all) | Type::Both(all) => all.iter().find_map(|it| self.signature_of(it)),
            Type::Subset(subset) => self.signature_of(&subset.of),
            Type::Param(..) | Type::Projection(..) => self.signature_of(&self.bound(ty)),
            Type::Class(made) => {
                Some(Rc::new(Signature { params: Vec::new(), result: (**made).clone(), count: None }))
            }
            Type::Named(_) if let Some(target) = self.deref_target(ty) => self.signature_of(&target),
            _ => {
                let Target { member, makes } = self.targets(ty, Form::Plain).into_iter().next()?;
                let declared = self.decl(member.decl);
                if self.is_wrapped_component(member.decl)
                    && let Some(wrapped) = self.signature_of(&self.declared_result(member.decl))
                {
                    return Some(wrapped);
                }
                let open = Instance::new(
                    member.decl,
                    vec![Type::Unknown; declared.generics.len()],
                    member.holder.clone(),
                );
                let read = |ty: Type| self.substitute(&ty, Some(&open), &member.this);
                let params = (0..declared.params.len())
                    .map(|at| read(self.declared_parameter(member.decl, at)))
                    .collect();
                let result = makes.map_or_else(|| read(self.declared_result(member.decl)), Type::Named);
                Some(Rc::new(Signature { params, result, count: None }))
            }
        })
    }
}

fn place_of(class: &Instance) -> Place {
    Place { file: class.decl.file, owner: Some(class.decl) }
}
