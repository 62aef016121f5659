//! Tries a call's arguments on each overload, as far as that takes no lambda's body.

use std::rc::Rc;

use itertools::Itertools;

use super::callees::{Callees, Candidate};
use super::contexts::bare;
use super::conversions::worst;
use super::inference::{Inference, mentions};
use super::{Constant, Converted, Rank, Typing, is_vague, key_of, sure, surely, unsure};
use crate::facts::{Name, Param, Term, TermId};
use crate::resolve::Frame;
use crate::resolve::infer::{Instance, Meaning, Member, Type, Want};
use crate::resolve::overloads::Conversion;

#[derive(Clone, Default)]
pub(super) struct Argument {
    pub name: Name,
    pub is_reference: bool,
    pub given: Given,
}

#[derive(Clone, Default)]
pub(super) enum Given {
    Value(Type, Constant),
    Lambda(TermId),
    /// A method, named and not called.
    Method(TermId),
    /// A call whose type arguments depend on its place or on its lambdas, with its type as far as they do not.
    Pending(TermId, Type),
    /// Has whatever type is wanted.
    #[default]
    Free,
    /// Has a type that is wanted, if that holds items.
    Items,
}

/// An overload that may take a call's arguments. An extension's receiver is the first of those.
#[derive(Clone)]
pub struct Trial {
    pub member: Member,
    /// As [`Candidate::level`].
    pub(super) level: usize,
    /// Whether its last parameter takes several arguments, or none.
    pub is_expanded: bool,
    pub(super) uses_defaults: bool,
    /// For each argument, with the call's own type parameters left in it.
    pub params: Vec<Type>,
    pub conversions: Vec<Conversion<Rank>>,
    /// For each function among the arguments, what it gives, once that is known.
    pub(super) results: Vec<Option<Type>>,
    pub(super) inference: Inference,
}

#[derive(Default)]
pub(super) struct Applicable {
    /// The receiver first.
    pub arguments: Vec<Argument>,
    /// Likeliest first.
    pub trials: Vec<Trial>,
}

impl Argument {
    pub fn of(ty: Type) -> Argument {
        let given = if ty == Type::Nothing { Given::Free } else { Given::Value(ty, Constant::No) };
        Argument { given, ..Argument::default() }
    }
}

impl Trial {
    /// Its share of a list that starts with the receiver.
    pub(super) fn own<'a>(&self, arguments: &'a [Argument]) -> &'a [Argument] {
        &arguments[usize::from(self.level == 0)..]
    }

    /// The type of the parameter for an argument, with the type arguments put in.
    pub fn settled(&self, argument: usize) -> Type {
        self.inference.fill(&self.params[argument])
    }

    pub(super) fn doubts(&self) -> usize {
        self.conversions
            .iter()
            .filter(|it| !it.is_sure)
            .map(|it| if it.rank == Rank::Custom { 3 } else { 1 })
            .sum()
    }
}

impl Typing<'_, '_, '_> {
    pub(super) fn applicable(&self, frame: &Frame, id: TermId) -> Rc<Applicable> {
        self.fuel.remember(&self.known.applicable, key_of(frame, id), || {
            let callees = self.callees(frame, id);
            let arguments =
                if callees.candidates.is_empty() { Vec::new() } else { self.arguments(frame, id, &callees) };
            Rc::new(Applicable { trials: self.try_all(frame, &callees, &arguments), arguments })
        })
    }

    pub(super) fn try_all(&self, frame: &Frame, callees: &Callees, arguments: &[Argument]) -> Vec<Trial> {
        let best_form = |candidate: &Candidate| {
            let is_variadic = self.decl(candidate.member.decl).params.last().is_some_and(|it| it.variadic);
            let forms = [false, true].into_iter().take(1 + usize::from(is_variadic));
            forms
                .filter_map(|it| self.trial(frame, callees, candidate, arguments, it))
                .min_by_key(Trial::doubts)
        };
        let mut trials = callees.candidates.iter().filter_map(best_form).collect_vec();
        trials.sort_by_key(|it| (it.level > 0, it.doubts(), it.level, it.is_expanded));
        trials
    }

    pub(super) fn written_arguments<'a>(&'a self, frame: &'a Frame, id: TermId) -> &'a [TermId] {
        match self.term(frame, id) {
            Term::Call { args, .. } | Term::New { args, .. } | Term::Index { index: args, .. } => {
                self.terms(frame).items(args)
            }
            _ => &[],
        }
    }

    pub(super) fn arguments(&self, frame: &Frame, id: TermId, callees: &Callees) -> Vec<Argument> {
        let receiver = match callees.receiver.clone().unwrap_or_default() {
            Type::Class(of) => (*of).clone(),
            value => value,
        };
        let one = |&written: &TermId| {
            let (name, value) = match self.term(frame, written) {
                Term::Named { name, value } => (name, value),
                _ => (Name::EMPTY, written),
            };
            let is_reference = matches!(self.term(frame, value), Term::Reference(_));
            Argument { name, is_reference, given: self.given(frame, bare(self.terms(frame), value)) }
        };
        [Argument::of(receiver)]
            .into_iter()
            .chain(self.written_arguments(frame, id).iter().map(one))
            .collect()
    }

    fn given(&self, frame: &Frame, id: TermId) -> Given {
        match self.term(frame, id) {
            Term::Lambda { .. } => Given::Lambda(id),
            Term::Scoped { scope, .. } if self.term(frame, scope) != Term::Root => Given::Method(id),
            Term::Construct { .. } if !self.has_own_type(frame, id) => Given::Items,
            _ if id.is_known() && !self.has_own_type(frame, id) => Given::Free,
            Term::Call { .. } | Term::New { .. } if let Some(ty) = self.provisional(frame, id) => {
                Given::Pending(id, ty)
            }
            Term::Either(one, other) => match [one, other].map(|it| self.given(frame, it)) {
                [Given::Lambda(_) | Given::Method(_), _] | [_, Given::Lambda(_) | Given::Method(_)] => {
                    Given::Free
                }
                [Given::Pending(_, ty), _] | [_, Given::Pending(_, ty)] => {
                    Given::Pending(id, if mentions(&ty, &Type::Nothing) { Type::Nothing } else { ty })
                }
                _ => Given::Value(self.value(frame, id), Constant::No),
            },
            Term::Literal { zero, .. } => {
                Given::Value(self.value(frame, id), if zero { Constant::Zero } else { Constant::Other })
            }
            _ => match self.value(frame, id) {
                Type::Declared(_) => Given::Method(id),
                ty => Given::Value(
                    self.constant_of_library(frame, id).filter(|_| is_vague(&ty)).unwrap_or(ty),
                    Constant::No,
                ),
            },
        }
    }

    /// A member of a library's class is most often a constant of that class.
    fn constant_of_library(&self, frame: &Frame, id: TermId) -> Option<Type> {
        let Term::Member { object, .. } = self.term(frame, id) else { return None };
        let Term::Name(class) = self.term(frame, object) else { return None };
        matches!(self.meaning(frame, object, Want::Value), Meaning::Outside)
            .then(|| Type::Outside(class, [].into()).guessed_if(true))
    }

    /// The type of a call that has type arguments still to be settled.
    fn provisional(&self, frame: &Frame, id: TermId) -> Option<Type> {
        let callees = self.callees(frame, id);
        let is_generic = |it: &Candidate| !self.decl(it.member.decl).generics.is_empty();
        if callees.infers_class && callees.candidates.is_empty() {
            let class = surely(callees.made.as_ref()?).0;
            return Some(class.map(&|_| Type::Nothing));
        }
        if self.may_infer_in_library(&callees) {
            return Some(Type::outside());
        }
        let applicable = (callees.infers_class || callees.candidates.iter().any(is_generic))
            .then(|| self.applicable(frame, id))?;
        applicable.trials.iter().find(|it| !it.inference.is_settled())?;
        let results = applicable.trials.iter().map(|it| it.inference.fill(&self.result_pattern(it)));
        let class = results.clone().map(|it| it.instance().map(|it| it.decl)).all_equal_value();
        Some(match results.clone().all_equal_value() {
            Ok(only) => only,
            Err(_) if matches!(class, Ok(Some(_))) => {
                results.take(1).map(|it| it.map(&|_| Type::Nothing)).next()?
            }
            Err(_) => Type::Nothing,
        })
    }

    /// Whether a callee is a library's static method, which may take type arguments from where it stands.
    pub(super) fn may_infer_in_library(&self, callees: &Callees) -> bool {
        self.language.infers_from_target()
            && matches!(callees.meaning, Meaning::Outside)
            && callees.made.is_none()
            && callees.receiver.as_ref().is_none_or(|it| *it == Type::outside())
    }

    /// What an overload gives, with the call's own type parameters left in it.
    pub(super) fn result_pattern(&self, trial: &Trial) -> Type {
        let declared = self.decl(trial.member.decl);
        match &trial.member.holder {
            Some(made) if declared.has(crate::facts::Flags::CONSTRUCTOR) => Type::Named(made.clone()),
            _ => self.type_of_member(&trial.member, declared.ty),
        }
    }

    fn trial(
        &self,
        frame: &Frame,
        callees: &Callees,
        Candidate { member, level }: &Candidate,
        arguments: &[Argument],
        is_expanded: bool,
    ) -> Option<Trial> {
        let (declared, arguments) = (self.decl(member.decl), arguments.get(usize::from(*level == 0)..)?);
        let places = places(&declared.params, arguments, is_expanded, self.is_prelude(member.decl))?;
        let terms = &self.file(member.decl.file).outline().terms;
        let param = |(at, &place): (usize, &usize)| {
            let param = declared.params[place];
            let is_reference = matches!(terms.get(param.ty), Term::Reference(_));
            let ty = self.type_of_member(member, param.ty);
            let item =
                || surely(&ty).0.instance().and_then(|it| it.args.first()).cloned().unwrap_or_default();
            (is_reference == arguments[at].is_reference || *level > 0 && at == 0)
                .then(|| if is_expanded && param.variadic { item() } else { ty.clone() })
        };
        let mut trial = Trial {
            member: member.clone(),
            level: *level,
            is_expanded,
            uses_defaults: (0..declared.params.len())
                .any(|at| !places.contains(&at) && !declared.params[at].variadic),
            params: places.iter().enumerate().map(param).collect::<Option<_>>()?,
            conversions: Vec::new(),
            results: vec![None; arguments.len()],
            inference: Inference::default(),
        };
        self.open_variables(&mut trial, callees)?;
        for (argument, param) in arguments.iter().zip(&trial.params) {
            match &argument.given {
                Given::Value(ty, _) if callees.type_arguments.is_empty() => {
                    self.learn(&mut trial.inference, param, ty)
                }
                Given::Lambda(lambda) => self.learn_from_head(&mut trial.inference, frame, *lambda, param),
                _ => {}
            }
        }
        let passed =
            arguments.iter().enumerate().map(|(at, argument)| self.pass(frame, &trial, at, argument));
        trial.conversions = passed.collect::<Option<_>>()?;
        self.meet_bounds(&mut trial).then_some(trial)
    }

    /// `None` if the overload cannot have the type arguments that it needs.
    fn open_variables(&self, trial: &mut Trial, callees: &Callees) -> Option<()> {
        let (decl, written) = (trial.member.decl, &callees.type_arguments);
        let (count, is_lenient) = (self.decl(decl).generics.len(), self.language.infers_from_target());
        let is_told = |at| trial.params.iter().any(|it| mentions(it, &Type::Param(decl, at)));
        let slots = match written.len() {
            0 if is_lenient || (0..count).all(is_told) => vec![None; count],
            given if given == count => written.iter().cloned().map(Some).collect(),
            _ if is_lenient && count == 0 => Vec::new(),
            _ => return None,
        };
        trial.inference.add(decl, slots);
        if let Some(class) = trial.member.holder.as_ref().filter(|_| callees.infers_class) {
            trial.inference.add(class.decl, vec![None; class.args.len()]);
        }
        Some(())
    }

    fn pass(&self, frame: &Frame, trial: &Trial, at: usize, argument: &Argument) -> Converted {
        let (param, wanted) = (&trial.params[at], trial.settled(at));
        let is_variable = trial.inference.slot(param).is_some();
        match &argument.given {
            Given::Value(ty, _) if is_variable && (is_vague(ty) || surely(ty).1) => sure(Rank::Widened),
            Given::Value(ty, _) if argument.is_reference => {
                self.convert(ty, &wanted, Constant::No).filter(|it| it.rank == Rank::Exact || !it.is_sure)
            }
            // No code of a type's own is run to make a receiver.
            Given::Value(ty, _) if trial.level > 0 && at == 0 && !surely(ty).1 => {
                self.subtype(ty, &wanted).or_else(|| {
                    let is_view = self.is_value_type(&wanted) && self.item_of_array(ty).is_some();
                    self.convert(ty, &wanted, Constant::No).filter(|_| is_view)
                })
            }
            Given::Value(ty, constant) => self.convert(ty, &wanted, *constant),
            Given::Free | Given::Pending(_, Type::Nothing) => sure(Rank::Widened),
            Given::Pending(_, ty) => self.convert(ty, &wanted, Constant::No),
            Given::Items => {
                let is_sequence =
                    |class: &Rc<Instance>| self.is_prelude(class.decl) && !class.args.is_empty();
                let holds_items = |it: &Rc<Instance>| self.ancestry(it.decl).classes.iter().any(is_sequence);
                match wanted.instance().is_some_and(holds_items) && self.signature(&wanted).is_none() {
                    true => sure(Rank::Widened),
                    false => unsure(Rank::Widened).filter(|_| self.is_open(&wanted)),
                }
            }
            Given::Lambda(id) | Given::Method(id) => match self.signature(&wanted) {
                Some(signature) => self.fits_signature(frame, *id, &signature),
                None if wanted == Type::Nothing => unsure(Rank::Custom),
                None => self.convert(&Type::Function(Rc::default()), &wanted, Constant::No),
            },
        }
    }

    /// Whether each type argument may be within its bound. One that only may be casts doubt on its arguments.
    pub(super) fn meet_bounds(&self, trial: &mut Trial) -> bool {
        let within = |(variable, value): (Type, Option<&Type>)| {
            let Type::Param(of, index) = variable else { return None };
            let written = Some(self.decl(of).generics[index].ty).filter(|it| it.is_known())?;
            let bound = trial
                .inference
                .fill(&self.type_of_member(&Member { decl: of, ..trial.member.clone() }, written));
            let parts =
                if let Type::Both(parts) = &bound { &parts[..] } else { std::slice::from_ref(&bound) };
            let (value, is_guess) = surely(value?);
            let met = worst(parts.iter().map(|it| self.subtype(value, it)));
            Some((variable, if is_guess { unsure(Rank::Widened) } else { met }))
        };
        for (variable, met) in trial.inference.variables().filter_map(within).collect_vec() {
            let Some(met) = met else { return false };
            let passed =
                trial.params.iter().zip(&mut trial.conversions).filter(|it| mentions(it.0, &variable));
            passed.for_each(|it| it.1.is_sure &= met.is_sure);
        }
        true
    }
}

/// The place of each argument's parameter, if each that needs an argument has one. The prelude has no names.
pub(super) fn places(
    params: &[Param],
    arguments: &[Argument],
    is_expanded: bool,
    is_unnamed: bool,
) -> Option<Vec<usize>> {
    let last = params.len().saturating_sub(1);
    let place = |(at, argument): (usize, &Argument)| match argument.name.is_empty() || is_unnamed {
        true if is_expanded => Some(at.min(last)),
        true => (at < params.len()).then_some(at),
        false => params.iter().position(|it| it.name == argument.name),
    };
    let places: Vec<usize> = arguments.iter().enumerate().map(place).collect::<Option<_>>()?;
    let is_filled = |(at, param): (usize, &Param)| match places.iter().filter(|it| **it == at).count() {
        _ if is_expanded && param.variadic => true,
        0 => param.optional,
        count => count == 1,
    };
    params.iter().enumerate().all(is_filled).then_some(places)
}
