//! Lambdas, and methods that are named and not called, as values of the types that stand for functions.

use std::rc::Rc;

use super::callees::{Callees, Candidate};
use super::choice::Choice;
use super::contexts::returned;
use super::conversions::worst;
use super::inference::Inference;
use super::trials::{Argument, Trial};
use super::{Constant, Converted, Known, Rank, Sought, Typing, is_vague, place_of, sure, surely, unsure};
use crate::facts::{Flags, Term, TermId, UnaryOp};
use crate::resolve::Frame;
use crate::resolve::infer::{Fit, Meaning, Member, Signature, Type, Want};

impl Typing<'_, '_, '_> {
    /// The signature of the functions that may stand for a type.
    pub fn signature(&self, ty: &Type) -> Option<Rc<Signature>> {
        self.fuel.spend(|| match surely(ty).0 {
            Type::Function(signature) => Some(signature.clone()),
            Type::Named(class) => self.language.function_of(self, class),
            Type::Both(parts) => parts.iter().find_map(|it| self.signature(it)),
            ty @ Type::Param(..) => self.signature(&self.upper_bound(ty)),
            _ => None,
        })
    }

    /// The signature of the method that `find` picks in a class, as it is for one instance.
    pub fn signature_by(
        &self,
        class: &Rc<crate::resolve::infer::Instance>,
        find: impl FnOnce() -> Option<Member>,
    ) -> Option<Rc<Signature>> {
        let own = self.fuel.remember(&self.known.functions, class.decl, || {
            let method = find()?;
            let declared = self.decl(method.decl);
            let params = declared.params.iter().map(|it| self.type_of_member(&method, it.ty)).collect();
            Some(Rc::new(Signature {
                params,
                result: self.type_of_member(&method, declared.ty),
                count: None,
            }))
        })?;
        match self.within(&Type::Function(own), class) {
            Type::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The types that a lambda's parameters state.
    fn stated_parameters(&self, frame: &Frame, params: TermId) -> Vec<Option<Type>> {
        let stated = |&param: &TermId| {
            let Term::Local(id) = self.term(frame, param) else { return None };
            let written = frame.body.as_ref()?.local(id)?.ty;
            written.is_known().then(|| self.type_of(frame, written))
        };
        self.terms(frame).items(params).iter().map(stated).collect()
    }

    /// The type of a lambda that nothing is wanted of.
    pub(super) fn natural_type(&self, frame: &Frame, params: TermId, result: TermId) -> Type {
        let value = returned(self.terms(frame), result)
            .map_or(self.known_type(Known::Void), |it| self.value(frame, it));
        let result = if self.is_async(frame, result) { self.language.promise_of(self, value) } else { value };
        let params =
            self.stated_parameters(frame, params).into_iter().map(Option::unwrap_or_default).collect();
        Type::Function(Rc::new(Signature { params, result, count: None }))
    }

    fn is_async(&self, frame: &Frame, result: TermId) -> bool {
        matches!(self.term(frame, result), Term::Unary { op: UnaryOp::Await, .. })
    }

    /// What a lambda's body must return for it to have a result. `None` if it cannot have that.
    pub(super) fn to_be_returned(&self, frame: &Frame, function: TermId, result: &Type) -> Option<Type> {
        match self.term(frame, function) {
            _ if is_vague(result) || *result == Type::Nothing || self.is(result, Known::Void) => {
                Some(result.clone())
            }
            Term::Lambda { result: own, .. } if self.is_async(frame, own) => {
                self.language.promised_by(self, result)
            }
            _ => Some(result.clone()),
        }
    }

    pub(super) fn wanted_from_lambda(&self, frame: &Frame, lambda: TermId, wanted: &Type) -> Type {
        let result = self.signature(wanted).and_then(|it| self.to_be_returned(frame, lambda, &it.result));
        result.map_or(Type::Unknown, |it| if self.is(&it, Known::Void) { Type::Nothing } else { it })
    }

    pub(super) fn learn_from_head(
        &self,
        inference: &mut Inference,
        frame: &Frame,
        lambda: TermId,
        param: &Type,
    ) {
        let Term::Lambda { params, .. } = self.term(frame, lambda) else { return };
        let stated = self.stated_parameters(frame, params);
        let Some(signature) = stated.iter().any(Option::is_some).then(|| self.signature(param)).flatten()
        else {
            return;
        };
        for (pattern, stated) in signature.params.iter().zip(stated) {
            stated.iter().for_each(|it| self.learn(inference, pattern, it));
        }
    }

    /// Whether a lambda or a method has the form of a signature, whatever it returns.
    pub(super) fn fits_signature(&self, frame: &Frame, id: TermId, signature: &Signature) -> Converted {
        let Term::Lambda { params, mut result } = self.term(frame, id) else {
            return match self.meaning(frame, id, Want::Value) {
                Meaning::Members(members, _) => match self.referenced(frame, id, &signature.params) {
                    Some(_) => sure(Rank::Widened),
                    None if self.is_prelude(members[0].decl) || self.decl(members[0].decl).kind.is_type() => {
                        if signature.params.is_empty() {
                            sure(Rank::Widened)
                        } else {
                            unsure(Rank::Custom)
                        }
                    }
                    None => None,
                },
                _ => unsure(Rank::Widened),
            };
        };
        let wanted = self.to_be_returned(frame, id, &signature.result)?;
        // An asynchronous lambda that returns nothing still has a result, which a type parameter may stand for.
        let is_promised = signature.result == Type::Nothing && self.is_async(frame, result);
        if let Term::Unary { op: UnaryOp::Await, operand } = self.term(frame, result) {
            result = operand;
        }
        let has_form = match self.term(frame, result) {
            Term::Builtin(_) => self.is(&wanted, Known::Void) || is_promised,
            Term::TypeOf(_) => !self.is(&wanted, Known::Void),
            _ => true,
        };
        // A lambda with no list of parameters takes any.
        let stated = self.stated_parameters(frame, params);
        let agrees = |(stated, passed): (&Option<Type>, &Type)| match stated {
            Some(ty) if *passed != Type::Nothing && self.sameness(ty, passed) == Fit::No => {
                self.subtype(passed, ty).or(self.subtype(ty, passed)).and(unsure(Rank::Widened))
            }
            _ => sure(Rank::Widened),
        };
        let has_count = !params.is_known() || stated.len() == signature.params.len();
        worst(stated.iter().zip(&signature.params).map(agrees).chain([sure(Rank::Widened)]))
            .filter(|_| has_form && has_count)
    }

    /// Learns what a function among the arguments gives, and says whether the overload may still take it.
    pub(super) fn learn_from_function(
        &self,
        frame: &Frame,
        trial: &mut Trial,
        at: usize,
        id: TermId,
    ) -> bool {
        let param = trial.params[at].clone();
        let Some(pattern) = self.signature(&param).or_else(|| self.signature(&trial.settled(at))) else {
            let given = if param.is_from_library() { self.value(frame, id) } else { Type::Unknown };
            let given = self.part_of_library(&Type::Foreign([given].into()));
            trial
                .inference
                .open_in(&param)
                .iter()
                .for_each(|it| self.learn(&mut trial.inference, it, &given));
            return true;
        };
        let given = match self.term(frame, id) {
            Term::Lambda { result, .. } => {
                let value = returned(self.terms(frame), result).filter(|&it| self.has_own_type(frame, it));
                let value = value.map(|it| self.value(frame, it));
                if self.is_async(frame, result) && trial.inference.slot(&pattern.result).is_some() {
                    let promise =
                        self.language.promise_of(self, value.unwrap_or(self.known_type(Known::Void)));
                    self.learn(&mut trial.inference, &pattern.result, &promise);
                    return true;
                }
                value
            }
            _ => Some(self.result_of_method(frame, trial, id, &pattern)),
        };
        let wanted = self.to_be_returned(frame, id, &pattern.result).filter(|it| !self.is(it, Known::Void));
        let (Some(given), Some(wanted)) = (given, wanted) else { return true };
        if self.is(&given, Known::Void) {
            return false;
        }
        self.learn(&mut trial.inference, &wanted, &given);
        let is_variable = trial.inference.slot(&wanted).is_some();
        let converted = self.convert(&given, &trial.inference.fill(&wanted), Constant::Other);
        trial.conversions[at].is_sure &=
            is_variable && !is_vague(&given) || converted.is_some_and(|it| it.is_sure);
        trial.results[at] = Some(given);
        converted.is_some()
    }

    fn result_of_method(&self, frame: &Frame, trial: &mut Trial, id: TermId, pattern: &Signature) -> Type {
        let passed: Vec<Type> = pattern.params.iter().map(|it| trial.inference.fill(it)).collect();
        let Some((choice, receiver)) = self.referenced(frame, id, &passed) else {
            return match self.meaning(frame, id, Want::Value) {
                Meaning::Members(class, _) if self.decl(class[0].decl).kind.is_type() => {
                    class[0].this.clone()
                }
                Meaning::Unknown => Type::Unknown,
                _ => self.part_of_library(&Type::Outside(Default::default(), passed.into())),
            };
        };
        let taken =
            receiver.into_iter().chain((0..choice.best.params.len()).map(|at| choice.best.settled(at)));
        for (pattern, taken) in pattern.params.iter().zip(taken) {
            if !trial.inference.open_in(pattern).is_empty() {
                self.learn(&mut trial.inference, pattern, &taken);
            }
        }
        let result = |it: &Trial| it.inference.fill(&self.result_pattern(it));
        result(&choice.best).guessed_if(choice.rivals.iter().any(|it| result(it) != result(&choice.best)))
    }

    /// The overload that a name means as a function of some parameters, and its class if the first is its receiver.
    pub(super) fn referenced(
        &self,
        frame: &Frame,
        id: TermId,
        params: &[Type],
    ) -> Option<(Choice, Option<Type>)> {
        let meaning = self.meaning(frame, id, Want::Value);
        let first = meaning.members().first().filter(|it| self.decl(it.decl).kind.is_function())?;
        let is_static = |it: &Member| self.decl(it.decl).has(Flags::STATIC);
        let is_construction = self.decl(first.decl).has(Flags::CONSTRUCTOR);
        let among = |members: Vec<Member>, params: &[Type]| {
            let callees = Callees {
                candidates: members.into_iter().map(|member| Candidate { member, level: 0 }).collect(),
                infers_class: is_construction && first.this.instance() != first.holder.as_ref(),
                type_arguments: self.type_arguments(frame, id).into_iter().map(|it| it.1).collect(),
                ..Callees::default()
            };
            self.choose_for(frame, &callees, params)
        };
        let is_unbound = first.through_type && matches!(self.term(frame, id), Term::Scoped { .. });
        let bound = meaning.members().iter().filter(|it| !is_unbound || is_static(it)).cloned().collect();
        let unbound = || {
            let (receiver, rest) = params.split_first().filter(|_| is_unbound)?;
            let (class, name) = (first.this.instance()?, self.decl(first.decl).name);
            // The receiver may know the type arguments that the name of its class leaves out.
            let seen = self
                .as_instances(surely(receiver).0, class.decl)
                .pop()
                .map_or(first.this.clone(), Type::Named);
            let found = self.member_of(&seen, name, Sought::any(Want::Callee), place_of(frame));
            Some((
                among(found.members().iter().filter(|it| !is_static(it)).cloned().collect(), rest)?,
                Some(seen),
            ))
        };
        let both = among(bound, params).map(|it| (it, None)).into_iter().chain(unbound());
        both.min_by_key(|it| it.0.best.doubts() + usize::from(it.0.best.is_expanded))
    }

    /// The best of some overloads for values of some types.
    pub(super) fn choose_for(&self, frame: &Frame, callees: &Callees, types: &[Type]) -> Option<Choice> {
        let receiver = callees.receiver.clone().unwrap_or_default();
        let arguments: Vec<Argument> = [receiver].iter().chain(types).cloned().map(Argument::of).collect();
        self.choose(frame, TermId::UNKNOWN, self.try_all(frame, callees, &arguments), &arguments)
    }

    /// What the best of some methods gives for values of some types, as for an operator.
    pub fn result_among(&self, frame: &Frame, methods: &[Member], types: &[Type]) -> Option<Type> {
        let candidates = methods.iter().map(|it| Candidate { member: it.clone(), level: 0 }).collect();
        let choice = self.choose_for(frame, &Callees { candidates, ..Callees::default() }, types)?;
        Some(
            choice
                .best
                .inference
                .fill(&self.result_pattern(&choice.best))
                .guessed_if(!choice.rivals.is_empty()),
        )
    }

    /// The property that code outside a type gives it, and its value.
    pub(super) fn extension_property(
        &self,
        receiver: &Type,
        name: crate::facts::Name,
        from: crate::resolve::infer::Place,
    ) -> Option<(Choice, Type)> {
        let mut candidates = self.extensions_for(receiver, name, from);
        candidates.retain(|it| self.decl(it.member.decl).has(Flags::PROPERTY));
        let receiver = Some(if let Type::Class(of) = receiver { (**of).clone() } else { receiver.clone() });
        let frame = Frame::of_decl(candidates.first()?.member.decl);
        let choice = self.choose_for(&frame, &Callees { candidates, receiver, ..Callees::default() }, &[])?;
        let ty = choice
            .best
            .inference
            .fill(&self.result_pattern(&choice.best))
            .guessed_if(choice.best.doubts() > 0);
        Some((choice, ty))
    }
}
