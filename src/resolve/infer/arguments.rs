//! Matches arguments to parameters: which overloads fit, and what their type arguments are.

use super::calls::{Call, Target};
use super::ty::{Member, Type};
use super::unify::{Fit, Unifier};
use super::{Infer, Special};
use crate::facts::{Flags, Kind, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::Frame;

impl<'r, 's> Infer<'r, 's> {
    /// The targets that suit the arguments best, each with its type arguments as far as arguments that
    /// are no lambdas tell them.
    pub fn best_targets<'t>(
        &self,
        call: &Call,
        targets: &'t [Target],
    ) -> Vec<(&'t Target, Unifier<'_, 'r, 's>)> {
        let has_overloads = targets.iter().any(|it| !self.decl(it.member.decl).is_definition());
        // Beside its overloads, an implementation's own signature cannot be called.
        let is_hidden = |target: &Target| {
            let declared = self.decl(target.member.decl);
            let is_overload = |other: &Target| {
                let theirs = self.decl(other.member.decl);
                !theirs.is_definition()
                    && other.member.decl.file == target.member.decl.file
                    && theirs.parent == declared.parent
            };
            has_overloads && declared.is_definition() && targets.iter().any(is_overload)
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

    /// How well the arguments suit one target.
    pub fn fit_of(&self, call: &Call, target: &Target) -> Fit {
        let mut unifier = self.unifier_for(call, target);
        let passed = (self.receiver_count(target)..call.arguments.len())
            .map(|index| self.pass(call, target, index, &mut unifier));
        // A parameter that takes anything says nothing of which impl is meant.
        let is_open = |index| matches!(self.declared_parameter(target.member.decl, index), Type::Param(..));
        let tells = !(0..self.decl(target.member.decl).params.len()).all(is_open);
        passed.min().unwrap_or(Fit::Yes).min(if tells { Fit::Yes } else { Fit::Maybe })
    }

    fn is_generic(&self, target: &Target) -> bool {
        !self.decl(target.member.decl).generics.is_empty()
            || target.makes.as_ref().is_some_and(|it| !it.args.is_empty())
            || target.member.through_type
                && target.member.holder.as_ref().is_some_and(|it| !it.args.is_empty())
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

    pub fn unifier_for(&self, call: &Call, target: &Target) -> Unifier<'_, 'r, 's> {
        let function = target.member.decl;
        let made = target.makes.as_ref().map(|made| made.decl).filter(|&made| made != function);
        // Through a type, the holder's parameters are still open.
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

    /// How many leading arguments are the receiver.
    pub fn receiver_count(&self, target: &Target) -> usize {
        let declared = self.decl(target.member.decl);
        let takes_receiver =
            declared.kind == Kind::Method && !declared.has(Flags::STATIC) && target.makes.is_none();
        let is_allocator = self.dialect.name_of(Special::Allocator) == Some(declared.name);
        usize::from(
            is_allocator
                || self.dialect.passes_receiver_through_type()
                    && target.member.through_type
                    && takes_receiver,
        )
    }

    pub fn takes_count(&self, call: &Call, target: &Target) -> bool {
        let params = &self.decl(target.member.decl).params;
        let is_spread =
            |&it: &TermId| matches!(self.term(call.frame, it), Term::Unary { op: UnaryOp::Spread, .. });
        let count = call.arguments.len().saturating_sub(self.receiver_count(target));
        let required = params.iter().filter(|param| !param.optional && !param.variadic).count();
        let is_open = params.iter().any(|param| param.variadic);
        let has_room = is_open || count <= params.len();
        match call.arguments.iter().filter(|it| is_spread(it)).count() {
            0 => count >= required && has_room,
            spreads => is_open || params.len() + spreads >= count,
        }
    }

    /// The declared type of the parameter, or the field, that an argument is for.
    pub fn parameter_type(&self, call: &Call, target: &Target, index: usize) -> Option<Type> {
        let (decl, params) = (target.member.decl, &self.decl(target.member.decl).params);
        let rest = || params.iter().position(|param| param.variadic);
        let param = match self.term(call.frame, *call.arguments.get(index)?) {
            Term::Named { name, .. } if !self.decl(decl).kind.is_function() => {
                return self
                    .declared_under(decl.file, Some(decl.id), name)
                    .first()
                    .map(|&it| self.declared_result(it));
            }
            Term::Named { name, .. } => params.iter().position(|param| param.name == name),
            _ if index < self.receiver_count(target) => {
                let block = self.parent(decl).filter(|&it| self.decl(it).kind == Kind::Impl)?;
                return Some(self.declared(block, self.decl(block).ty));
            }
            _ => {
                let position = index.checked_sub(self.receiver_count(target))?;
                Some(position).filter(|&it| it < rest().unwrap_or(params.len())).or_else(rest)
            }
        };
        let ty = self.declared_parameter(decl, param?);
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
            // The receiver was matched when the method was found, and only adds to what is known.
            _ if index < self.receiver_count(target) => unifier.unify(&param, &given).max(Fit::Yes),
            _ => {
                let is_written = matches!(self.term(call.frame, call.callee), Term::Apply { .. });
                if !is_written && !self.dialect.has_static_types() {
                    unifier.widen(&param, &given);
                }
                unifier.unify(&param, &given)
            }
        }
    }

    /// Learns from the lambdas before argument `end`, then replaces the parameters in `ty`.
    pub fn finish(&self, call: &Call, target: &Target, mut unifier: Unifier, end: usize, ty: &Type) -> Type {
        if self.is_generic(target) {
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

    pub fn expected_argument(&self, frame: &Frame, id: TermId, index: usize) -> Type {
        let Some(call) = self.call_at(frame, id) else { return Type::Unknown };
        let meaning = self.callee_meaning(&call);
        let callee = self.callee_type(&call, &meaning);
        if self.may_be_of_library(&call, &meaning) || matches!(callee, Type::Outside(..) | Type::Foreign(_)) {
            return self.expected_by_library(&call, index);
        }
        let targets = self.targets(&callee, call.form);
        let takes_function = |(target, _): &(&Target, Unifier)| {
            let param = self.parameter_type(&call, target, index).unwrap_or_default();
            param.alternatives().iter().any(|it| self.signature_of(it).is_some())
        };
        let mut best = self.best_targets(&call, &targets);
        best.retain(|(target, _)| !self.is_wrapped_component(target.member.decl));
        if best.is_empty() {
            return self
                .signature_of(&callee)
                .and_then(|it| it.params.get(index).cloned())
                .unwrap_or_default();
        }
        if let Some(place) = best.iter().position(takes_function) {
            best = vec![best.swap_remove(place)];
        }
        Type::union(best.into_iter().map(|(target, unifier)| self.expected_by(&call, target, unifier, index)))
    }

    fn expected_by(&self, call: &Call, target: &Target, unifier: Unifier, index: usize) -> Type {
        let param = match self.parameter_type(call, target, index).unwrap_or_default() {
            // For `F: Fn(T)` it is the bound that tells the lambda what it gets.
            param @ Type::Param(of, _) if of == target.member.decl => {
                let Member { holder, this, .. } = &target.member;
                // The argument may have more than the bound asks for.
                Type::both([
                    self.substitute(&self.bound_in_declaration(&param), holder.as_ref(), this),
                    param,
                ])
            }
            param => param,
        };
        self.finish(call, target, unifier, index, &param)
    }

    fn bound_in_declaration(&self, param: &Type) -> Type {
        let Type::Param(of, index) = *param else { return Type::Unknown };
        self.declared(of, self.decl(of).generics[index].ty)
    }
}
