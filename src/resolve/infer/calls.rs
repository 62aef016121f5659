//! What a call calls: the choice among overloads, their type arguments, and the result.

use std::rc::Rc;

use super::names::{Meaning, Want};
use super::ty::{Instance, Member, Signature, Type};
use super::unify::{Fit, Unifier};
use super::{Infer, Place};
use crate::facts::{Flags, Kind, Name, Param, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::Frame;

pub(super) struct Call<'a> {
    pub frame: &'a Frame,
    pub callee: TermId,
    pub arguments: &'a [TermId],
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Plain,
    New,
    /// The callee is written as a type, with its fields for arguments.
    Literal,
}

/// One thing that a call may run.
pub(super) struct Target {
    /// A function, a constructor, a variant, or a class that has no constructor.
    pub member: Member,
    /// The instance that is made, with the arguments that are known before the call's.
    pub makes: Option<Rc<Instance>>,
}

impl<'r, 's> Infer<'r, 's> {
    pub(super) fn call_at<'a>(&self, frame: &'a Frame, id: TermId) -> Option<Call<'a>>
    where
        's: 'a,
    {
        let (callee, args, form) = match self.term(frame, id) {
            Term::Call { callee, args } => (callee, args, Form::Plain),
            Term::New { ty, args } => (ty, args, Form::New),
            Term::Construct { ty, args } => (ty, args, Form::Literal),
            _ => return None,
        };
        Some(Call { frame, callee, arguments: self.terms(frame).items(args), form })
    }

    pub(super) fn callee_meaning(&self, call: &Call) -> Meaning {
        match self.term(call.frame, call.callee) {
            Term::Super => {
                let this = self.this_type(call.frame.owner);
                Meaning::Type(
                    this.instance()
                        .and_then(|class| self.bases(class).into_iter().next())
                        .unwrap_or_default(),
                )
            }
            Term::This if self.traits.deref_trait.is_none() && call.form != Form::Literal => {
                Meaning::Value(self.value(call.frame, call.callee))
            }
            _ => match self.meaning(
                call.frame,
                call.callee,
                if call.form == Form::Literal { Want::Type } else { Want::Callee },
            ) {
                Meaning::Module(module) => self.default_of(module).unwrap_or(Meaning::Module(module)),
                meaning => meaning,
            },
        }
    }

    /// The callee as a value.
    pub(super) fn callee_type(&self, call: &Call, meaning: &Meaning) -> Type {
        let is_type = |member: &Member| self.decl(member.decl).kind.is_type() || call.form == Form::Literal;
        match meaning.members().first() {
            Some(first) if is_type(first) => self.type_meant(call.frame, call.callee, meaning).class(),
            _ => self.value_meant(meaning),
        }
    }

    /// What calling a value of a type may run, in the order in which overloads are tried.
    pub(super) fn targets(&self, callee: &Type, form: Form) -> Vec<Target> {
        let functions = |members: &[Member]| members.iter().map(|it| self.function_target(it)).collect();
        let method = if form == Form::New { self.traits.constructor } else { self.traits.call_method };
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
            Type::Named(class) if !method.is_empty() => {
                functions(self.member(callee, Name::new(method), Want::Callee, place_of(class)).members())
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
        let found = match self.traits.constructor {
            name if name.is_empty() || form == Form::Literal => Meaning::Unknown,
            name => self.member(&own, Name::new(name), Want::Callee, place_of(class)),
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

    /// The targets that suit the arguments best, each with its type arguments as far as arguments that
    /// are no lambdas tell them.
    pub(super) fn best_targets<'t>(
        &self,
        call: &Call,
        targets: &'t [Target],
    ) -> Vec<(&'t Target, Unifier<'_, 'r, 's>)> {
        // Beside its overloads, an implementation's own signature cannot be called.
        let is_hidden = |target: &Target| {
            let declared = self.decl(target.member.decl);
            let is_overload = |other: &Target| {
                let theirs = self.decl(other.member.decl);
                !theirs.is_definition()
                    && other.member.decl.file == target.member.decl.file
                    && theirs.parent == declared.parent
            };
            declared.is_definition() && targets.iter().any(is_overload)
        };
        let tried = targets.iter().map(|target| {
            let mut unifier = self.unifier_for(call, target);
            let mut fit =
                if self.takes_count(call, target) && !is_hidden(target) { Fit::Yes } else { Fit::No };
            let is_moot = targets.len() == 1 && !self.is_generic(target);
            for index in (0..call.arguments.len()).filter(|&it| !is_moot && !self.is_lambda(call, it)) {
                fit = fit.min(self.pass(call, target, index, &mut unifier));
            }
            (fit, target, unifier)
        });
        let mut tried: Vec<_> = tried.collect();
        let best = tried.iter().map(|it| it.0).max();
        tried.retain(|it| Some(it.0) == best);
        tried.into_iter().map(|(_, target, unifier)| (target, unifier)).collect()
    }

    fn is_generic(&self, target: &Target) -> bool {
        !self.decl(target.member.decl).generics.is_empty()
            || target.makes.as_ref().is_some_and(|it| !it.args.is_empty())
    }

    fn is_lambda(&self, call: &Call, index: usize) -> bool {
        let value = match self.term(call.frame, call.arguments[index]) {
            Term::Named { value, .. } => value,
            _ => call.arguments[index],
        };
        let is_lambda = |id| matches!(self.term(call.frame, id), Term::Lambda { .. });
        let holds_one = |&item: &TermId| matches!(self.term(call.frame, item), Term::Named { value, .. } if is_lambda(value));
        is_lambda(value) || self.terms(call.frame).items(value).iter().any(holds_one)
    }

    fn unifier_for(&self, call: &Call, target: &Target) -> Unifier<'_, 'r, 's> {
        let function = target.member.decl;
        let made = target.makes.as_ref().map(|made| made.decl).filter(|&made| made != function);
        // Through a type, as in `Vec::from(x)`, the impl's parameters are still open.
        let holder =
            target.member.holder.as_ref().filter(|_| target.member.through_type && target.makes.is_none());
        let generic: Vec<DeclRef> =
            [function].into_iter().chain(made).chain(holder.map(|it| it.decl)).collect();
        let mut unifier = Unifier::new(self, &generic);
        for known in target.makes.iter().chain(holder) {
            unifier.give(known.decl, known.args.iter().cloned());
        }
        if target.makes.is_none() {
            unifier
                .give(function, self.type_arguments(call.frame, call.callee).into_iter().map(|(_, ty)| ty));
        }
        unifier
    }

    /// How many leading arguments are the receiver, as in `Base.__init__(self)`.
    fn receiver_count(&self, target: &Target) -> usize {
        let declared = self.decl(target.member.decl);
        let takes_receiver =
            declared.kind == Kind::Method && !declared.has(Flags::STATIC) && target.makes.is_none();
        usize::from(self.traits.explicit_receiver && target.member.through_type && takes_receiver)
    }

    pub(super) fn takes_count(&self, call: &Call, target: &Target) -> bool {
        let params = &self.decl(target.member.decl).params;
        let is_spread =
            |&it: &TermId| matches!(self.term(call.frame, it), Term::Unary { op: UnaryOp::Spread, .. });
        let count = call.arguments.len().saturating_sub(self.receiver_count(target));
        let required = params.iter().filter(|param| !param.optional && !param.variadic).count();
        let is_open = params.iter().any(|param| param.variadic);
        let has_room = is_open || count <= params.len();
        if call.arguments.iter().any(is_spread) {
            is_open || params.len() >= count
        } else {
            count >= required && has_room
        }
    }

    /// The declared type of the parameter, or the field, that an argument is for.
    fn parameter_type(&self, call: &Call, target: &Target, index: usize) -> Option<Type> {
        let (decl, params) = (target.member.decl, &self.decl(target.member.decl).params);
        let rest = || params.iter().find(|param| param.variadic);
        let param: Option<&Param> = match self.term(call.frame, *call.arguments.get(index)?) {
            Term::Named { name, .. } if !self.decl(decl).kind.is_function() => {
                return self
                    .declared_under(decl.file, Some(decl.id), name)
                    .first()
                    .map(|&it| self.declared_result(it));
            }
            Term::Named { name, .. } => params.iter().find(|param| param.name == name),
            _ => {
                let position = index.checked_sub(self.receiver_count(target))?;
                params.iter().take_while(|param| !param.variadic).nth(position).or_else(rest)
            }
        };
        let ty = self.declared(decl, param?.ty);
        let is_open = target.member.through_type
            || target.makes.as_ref().is_some_and(|made| Some(made) == target.member.holder.as_ref());
        Some(self.substitute(&ty, target.member.holder.as_ref().filter(|_| !is_open), &target.member.this))
    }

    fn pass(&self, call: &Call, target: &Target, index: usize, unifier: &mut Unifier) -> Fit {
        let Some(param) = self.parameter_type(call, target, index) else { return Fit::Maybe };
        let given = self.value(call.frame, call.arguments[index]);
        match self.term(call.frame, call.arguments[index]) {
            Term::Unary { op: UnaryOp::Spread, .. } => {
                let items = given.instance().and_then(|it| it.args.first()).cloned().unwrap_or_default();
                unifier.unify(&param, &items).max(Fit::Maybe)
            }
            _ => unifier.unify(&param, &given),
        }
    }

    /// Learns from the lambdas before argument `end`, then replaces the parameters in `ty`.
    fn finish(&self, call: &Call, target: &Target, mut unifier: Unifier, end: usize, ty: &Type) -> Type {
        if self.is_generic(target) || target.member.through_type {
            for index in (0..end).filter(|&index| self.is_lambda(call, index)) {
                self.pass(call, target, index, &mut unifier);
            }
        }
        let Member { decl, holder, this, through_type } = &target.member;
        let outer = match (&target.makes, holder) {
            (Some(made), _) => Some(unifier.instance(made.decl, made.outer.clone())),
            (None, Some(holder)) if *through_type => Some(unifier.instance(holder.decl, None)),
            (None, holder) => holder.clone(),
        };
        let this = match &outer {
            Some(block) if *through_type && self.decl(block.decl).kind == Kind::Impl => {
                self.substitute(&self.declared(block.decl, self.decl(block.decl).ty), Some(block), this)
            }
            _ => this.clone(),
        };
        self.substitute(ty, Some(&unifier.instance(*decl, outer)), &this)
    }

    pub(super) fn expected_argument(&self, frame: &Frame, id: TermId, index: usize) -> Type {
        let Some(call) = self.call_at(frame, id) else { return Type::Unknown };
        let callee = self.callee_type(&call, &self.callee_meaning(&call));
        let targets = self.targets(&callee, call.form);
        let takes_function = |(target, _): &(&Target, Unifier)| {
            let param = self.parameter_type(&call, target, index).unwrap_or_default();
            param.alternatives().iter().any(|it| self.signature_of(it).is_some())
        };
        let mut best = self.best_targets(&call, &targets);
        if best.is_empty() {
            return self
                .signature_of(&callee)
                .and_then(|it| it.params.get(index).cloned())
                .unwrap_or_default();
        }
        let (target, unifier) = best.swap_remove(best.iter().position(takes_function).unwrap_or(0));
        let param = match self.parameter_type(&call, target, index).unwrap_or_default() {
            // For `F: Fn(T)` it is the bound that tells the lambda what it gets.
            param @ Type::Param(of, _) if of == target.member.decl => self.substitute(
                &self.bound_in_declaration(&param),
                target.member.holder.as_ref(),
                &target.member.this,
            ),
            param => param,
        };
        self.finish(&call, target, unifier, index, &param)
    }

    fn bound_in_declaration(&self, param: &Type) -> Type {
        let Type::Param(of, index) = *param else { return Type::Unknown };
        self.declared(of, self.decl(of).generics[index].ty)
    }

    pub(super) fn call_result(&self, frame: &Frame, id: TermId) -> Type {
        let Some(call) = self.call_at(frame, id) else { return Type::Unknown };
        let meaning = self.callee_meaning(&call);
        if matches!(meaning, Meaning::Outside | Meaning::Module(_)) {
            return self.result_from_outside(&call);
        }
        let callee = self.callee_type(&call, &meaning);
        Type::union(callee.alternatives().iter().map(|callee| self.result_of(&call, callee)))
    }

    fn result_of(&self, call: &Call, callee: &Type) -> Type {
        let targets = self.targets(callee, call.form);
        let best = self.best_targets(call, &targets);
        let receivers: Vec<Type> = best.iter().map(|(target, _)| target.member.this.clone()).collect();
        // Of one receiver's overloads the first that fits is meant; each part of a union adds its own.
        let chosen =
            best.into_iter().enumerate().filter(|(at, _)| !receivers[..*at].contains(&receivers[*at]));
        let results: Vec<Type> = chosen
            .map(|(_, (target, unifier))| {
                let result = match &target.makes {
                    Some(made) => Type::Named(self.own_instance(made.decl)),
                    None => self.declared_result(target.member.decl),
                };
                self.finish(call, target, unifier, call.arguments.len(), &result)
            })
            .collect();
        match callee {
            Type::Class(made) if results.is_empty() || matches!(**made, Type::Param(..) | Type::Both(_)) => {
                (**made).clone()
            }
            Type::Outside(_) => self.result_from_outside(call),
            _ if results.is_empty() => {
                self.signature_of(callee).map(|it| it.result.clone()).unwrap_or_default()
            }
            _ => Type::union(results),
        }
    }

    /// A library gives something of its own when it is given nothing of the project's, or constructs.
    fn result_from_outside(&self, call: &Call) -> Type {
        let callee = match self.term(call.frame, call.callee) {
            Term::Apply { .. } if call.form == Form::Literal => return self.type_of(call.frame, call.callee),
            Term::Apply { .. } => return Type::Unknown,
            callee => callee,
        };
        let constructs = self
            .terms(call.frame)
            .last_name(call.callee)
            .is_some_and(|it| it.starts_with(char::is_uppercase));
        let has_own_receiver = match callee {
            Term::Member { object, .. } => self.is_library(&self.value(call.frame, object)),
            Term::Scoped { scope, .. } => self.is_library(&self.type_of(call.frame, scope)),
            _ => true,
        };
        let has_own_arguments =
            || call.arguments.iter().all(|&it| self.is_all_outside(&self.value(call.frame, it)));
        match callee {
            // A type's derived constructor, such as `default`, gives that type.
            Term::Scoped { scope, .. } if !has_own_receiver => {
                self.type_of(call.frame, scope).guessed_if(!call.arguments.is_empty())
            }
            _ if has_own_receiver && (constructs || has_own_arguments()) => Type::outside(),
            _ => Type::Unknown,
        }
    }

    /// The parameters and the result of anything that can be called.
    pub(super) fn signature_of(&self, ty: &Type) -> Option<Rc<Signature>> {
        self.fuel.spend(|| match ty {
            Type::Function(signature) => Some(signature.clone()),
            Type::Union(all) | Type::Both(all) => all.iter().find_map(|it| self.signature_of(it)),
            Type::Param(..) | Type::Projection(..) => self.signature_of(&self.bound(ty)),
            Type::Class(made) => Some(Rc::new(Signature { params: Vec::new(), result: (**made).clone() })),
            Type::Named(_) if let Some(target) = self.deref_target(ty) => self.signature_of(&target),
            _ => {
                let Target { member, makes } = self.targets(ty, Form::Plain).into_iter().next()?;
                let declared = self.decl(member.decl);
                let open = Instance::new(
                    member.decl,
                    vec![Type::Unknown; declared.generics.len()],
                    member.holder.clone(),
                );
                let read = |ty: Type| self.substitute(&ty, Some(&open), &member.this);
                let params =
                    declared.params.iter().map(|param| read(self.declared(member.decl, param.ty))).collect();
                let result = makes.map_or_else(|| read(self.declared_result(member.decl)), Type::Named);
                Some(Rc::new(Signature { params, result }))
            }
        })
    }
}

fn place_of(class: &Instance) -> Place {
    Place { file: class.decl.file, owner: Some(class.decl) }
}
