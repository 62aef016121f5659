//! Chooses the best of the overloads that may take a call's arguments, and says what the call gives.

use std::cmp::Ordering;
use std::rc::Rc;

use itertools::Itertools;

use super::trials::{Argument, Given, Trial};
use super::{Constant, Known, Rank, Typing, is_vague, key_of, surely};
use crate::facts::{Name, Term, TermId};
use crate::resolve::Frame;
use crate::resolve::infer::{Fit, Instance, Meaning, Type};
use crate::resolve::overloads::{self, Conversion};

pub(super) struct Choice {
    pub best: Trial,
    /// Those that could not be ruled out.
    pub rivals: Vec<Trial>,
    /// Those that another build has in its place.
    pub twins: Vec<Trial>,
}

impl Typing<'_, '_, '_> {
    /// `None` if no overload fits.
    pub(super) fn chosen(&self, frame: &Frame, id: TermId) -> Option<Rc<Choice>> {
        self.fuel.remember(&self.known.chosen, key_of(frame, id), || {
            let applicable = self.applicable(frame, id);
            let mut trials = applicable.trials.clone();
            if trials.len() > 1 {
                let fits =
                    |trial: &mut Trial| self.look_into(frame, trial, &applicable.arguments, usize::MAX, true);
                let kept =
                    trials.iter().cloned().filter_map(|mut it| fits(&mut it).then_some(it)).collect_vec();
                if kept.is_empty() {
                    trials.iter_mut().flat_map(|it| &mut it.conversions).for_each(|it| it.is_sure = false);
                } else {
                    trials = kept;
                }
            }
            self.choose(frame, id, trials, &applicable.arguments).map(Rc::new)
        })
    }

    /// Looks into the functions and the pending calls among the arguments before `end`, and says whether they fit.
    /// Unless it `checks`, it does so only where a type argument may come of it.
    fn look_into(
        &self,
        frame: &Frame,
        trial: &mut Trial,
        arguments: &[Argument],
        end: usize,
        checks: bool,
    ) -> bool {
        let mut fits = true;
        for (at, argument) in trial.own(arguments).iter().enumerate().take(end) {
            let is_telling = || {
                let param = &trial.params[at];
                let is_partial = super::inference::mentions(&trial.settled(at), &Type::Nothing);
                !trial.inference.open_in(param).is_empty() || is_partial && trial.settled(at) != *param
            };
            match argument.given {
                Given::Lambda(_) | Given::Method(_) | Given::Pending(..) if !checks && !is_telling() => {}
                Given::Lambda(id) | Given::Method(id) => {
                    fits &= self.learn_from_function(frame, trial, at, id)
                }
                Given::Pending(id, _) => {
                    let given = self.value(frame, id);
                    self.learn(&mut trial.inference, &trial.params[at], &given);
                    let is_free = given == Type::Nothing
                        || is_vague(&given) && trial.inference.slot(&trial.params[at]).is_some();
                    match self.convert(&given, &trial.settled(at), Constant::No) {
                        _ if is_free => {}
                        Some(conversion) => trial.conversions[at] = conversion,
                        None => fits = false,
                    }
                    trial.results[at] = Some(given);
                }
                _ => {}
            }
        }
        fits && (!checks || self.meet_bounds(trial))
    }

    pub(super) fn choose(
        &self,
        frame: &Frame,
        id: TermId,
        trials: Vec<Trial>,
        arguments: &[Argument],
    ) -> Option<Choice> {
        let is_conditional = |it: &Trial| !self.condition_of(it).is_empty();
        let (mut trials, mut twins) = (trials, Vec::new());
        if trials.len() > 1 && trials.iter().any(is_conditional) {
            let around = self.contexts(frame).conditions.get(&id).copied().unwrap_or_default();
            let is_built = |it: &Trial| self.language.is_built(self.condition_of(it), around);
            if trials.iter().any(is_built) {
                (trials, twins) = trials.into_iter().partition(is_built);
            }
        }
        let merit = |one: &Trial, other: &Trial| {
            let loses = !std::ptr::eq(one, other)
                && self.compare(frame, one, other, arguments) == Some(Ordering::Greater);
            // Where something is not known, the arguments that are known say most.
            let is_guess = one.doubts() + other.doubts() > 0;
            let strained =
                |it: &&Conversion<Rank>| it.rank >= if it.is_sure { Rank::Boxed } else { Rank::Custom };
            let strain = if is_guess {
                one.conversions.iter().filter(strained).count() + usize::from(one.is_expanded)
            } else {
                0
            };
            (one.level > 0, strain, one.doubts(), one.level, loses)
        };
        let rules_out = |best: &Trial, other: &Trial| {
            let is_moot = |at: usize| {
                (best.level > 0) == (other.level > 0)
                    && !other.conversions[at].is_sure
                    && self.are_alike(&best.params[at], &other.params[at])
            };
            (0..best.params.len()).all(|at| best.conversions[at].is_sure || is_moot(at))
                && self.compare(frame, best, other, arguments) == Some(Ordering::Less)
        };
        // An overload more often calls another than itself, and a value is more often of a well-known type.
        let order = |it: &Trial| {
            let foreign = it.params.iter().filter(|it| it.is_from_library()).count();
            (it.is_expanded, frame.owner == Some(it.member.decl), foreign, self.stable_order(it.member.decl))
        };
        let ranking = overloads::rank(trials, merit, order, rules_out)?;
        twins.retain(|it| self.same_signature(&it.member, &ranking.best.member) == Fit::Yes);
        Some(Choice { best: ranking.best, rivals: ranking.rivals, twins })
    }

    fn condition_of(&self, trial: &Trial) -> Name {
        self.decl(trial.member.decl).condition
    }

    /// Whether two parameters take the same, each with the type parameters of its own method.
    fn are_alike(&self, one: &Type, other: &Type) -> bool {
        fn opened(typing: &Typing, ty: &Type) -> Type {
            match ty {
                Type::Param(of, _) if typing.decl(*of).kind.is_function() => typing.erasure(ty),
                _ => ty.map(&|it| opened(typing, it)),
            }
        }
        opened(self, one) == opened(self, other)
    }

    /// `Less` if the first is the better. `None` if that rests on something unknown, or each is better somewhere.
    fn compare(&self, frame: &Frame, one: &Trial, other: &Trial, arguments: &[Argument]) -> Option<Ordering> {
        let first = one.level.cmp(&other.level).then_with(|| self.language.precedence(self, one, other));
        if first.is_ne() {
            return Some(first);
        }
        let each = one
            .own(arguments)
            .iter()
            .enumerate()
            .map(|(at, it)| self.compare_at(frame, [one, other], at, it));
        let each = each.collect_vec();
        let has = |order| each.contains(&Some(order));
        match (has(Ordering::Less), has(Ordering::Greater)) {
            (true, true) => None,
            // In code that compiles, one that wins somewhere loses nowhere.
            (true, false) => Some(Ordering::Less),
            (false, true) => Some(Ordering::Greater),
            (false, false) if each.contains(&None) => None,
            (false, false) => Some(self.break_tie(one, other)),
        }
    }

    fn compare_at(
        &self,
        frame: &Frame,
        trials: [&Trial; 2],
        at: usize,
        argument: &Argument,
    ) -> Option<Ordering> {
        let [one, other] = trials.map(|it| self.language.as_in_choice(self, it, at));
        let given = match &argument.given {
            Given::Value(ty, _) => Some(ty),
            Given::Lambda(id) | Given::Method(id)
                if let [Some(own), Some(theirs)] = trials.map(|it| self.signature(&it.settled(at))) =>
            {
                let results = [own, theirs].map(|it| it.result.clone());
                let by_class = self.by_specificity(&one, &other);
                let is_one_class = one.instance().map(|it| it.decl) == other.instance().map(|it| it.decl);
                return match by_class {
                    Some(order) if order.is_ne() && !is_one_class => Some(order),
                    _ => self.compare_results(
                        frame,
                        *id,
                        results,
                        trials.iter().find_map(|it| it.results[at].as_ref()),
                    ),
                };
            }
            _ => trials[0].results[at].as_ref().filter(|_| matches!(argument.given, Given::Pending(..))),
        };
        if self.are_alike(&trials[0].params[at], &trials[1].params[at]) {
            return Some(Ordering::Equal);
        }
        self.compare_targets(given, &one, &other)
    }

    fn compare_results(
        &self,
        frame: &Frame,
        id: TermId,
        results: [Type; 2],
        given: Option<&Type>,
    ) -> Option<Ordering> {
        let [is_void, is_other_void] = [&results[0], &results[1]].map(|it| self.is(it, Known::Void));
        if is_void || is_other_void {
            return Some(is_void.cmp(&is_other_void));
        }
        if results[0] == results[1] {
            return Some(Ordering::Equal);
        }
        let [one, other] = results.map(|it| self.to_be_returned(frame, id, &it).unwrap_or(it));
        match [&one, &other].map(|it| self.is(it, Known::Void)) {
            [false, false] => self.compare_targets(given, &one, &other),
            [is_void, is_other_void] => Some(is_void.cmp(&is_other_void)),
        }
    }

    fn compare_targets(&self, given: Option<&Type>, one: &Type, other: &Type) -> Option<Ordering> {
        if self.sameness(one, other) == Fit::Yes {
            return Some(Ordering::Equal);
        }
        let is_exact = |wanted| given.is_some_and(|it| self.sameness(it, wanted) == Fit::Yes);
        match (is_exact(one), is_exact(other)) {
            (false, false) => self.by_specificity(one, other),
            (own, theirs) => Some(theirs.cmp(&own)),
        }
    }

    /// The type that converts to the other is the better.
    fn by_specificity(&self, one: &Type, other: &Type) -> Option<Ordering> {
        let is_own_class =
            |from: &Type, to: &Type| from.instance().map(|it| it.decl) == to.instance().map(|it| it.decl);
        let converts = |from: &Type, to: &Type| match (from, to) {
            (Type::Nothing, _) => Some(false),
            (Type::Named(own), Type::Named(theirs)) if is_own_class(from, to) && !own.args.is_empty() => {
                let mut pairs = own.args.iter().zip(&theirs.args);
                Some(pairs.all(|(own, theirs)| *own != Type::Nothing && self.subtype(own, theirs).is_some()))
            }
            _ => match self.convert(from, to, Constant::No).filter(|it| it.rank != Rank::Boxed) {
                Some(it) => it.is_sure.then_some(true),
                None => Some(false),
            },
        };
        match (converts(one, other), converts(other, one)) {
            (Some(true), Some(true)) | (Some(false), Some(false)) => Some(Ordering::Equal),
            (Some(true), _) => Some(Ordering::Less),
            (_, Some(true)) => Some(Ordering::Greater),
            _ => None,
        }
    }

    /// Between overloads whose parameters are as good.
    fn break_tie(&self, one: &Trial, other: &Trial) -> Ordering {
        fn detail(ty: &Type) -> usize {
            match ty {
                Type::Named(it) => 1 + it.args.iter().map(detail).sum::<usize>(),
                Type::Outside(_, args) => 1 + args.iter().map(detail).sum::<usize>(),
                Type::Param(..) => 0,
                _ => 1,
            }
        }
        let key = |it: &Trial| {
            let declared = self.decl(it.member.decl);
            let written =
                declared.params.iter().map(|param| detail(&self.declared(it.member.decl, param.ty)));
            let is_array =
                |param: &crate::facts::Param| self.is(&self.declared(it.member.decl, param.ty), Known::Array);
            (
                (!declared.generics.is_empty(), it.is_expanded, it.uses_defaults),
                std::cmp::Reverse((it.is_expanded.then_some(declared.params.len()), written.sum::<usize>())),
                it.is_expanded && declared.params.last().is_some_and(is_array),
            )
        };
        key(one).cmp(&key(other))
    }

    /// The type of a call, a construction or an index.
    pub(super) fn result_of_call(&self, frame: &Frame, id: TermId) -> Type {
        let callees = self.callees(frame, id);
        if let Some(made) = callees.made.as_ref().filter(|_| !callees.infers_class) {
            return made.clone();
        }
        if let Some(signature) = self.held_signature(&callees) {
            return signature.result.clone().guessed_if(callees.held.as_ref().is_some_and(|it| surely(it).1));
        }
        // Where no type argument is to be found and all give the same, the arguments do not matter.
        let is_plain =
            |it: &super::callees::Candidate| it.level == 0 && self.decl(it.member.decl).generics.is_empty();
        let declared =
            callees.candidates.iter().map(|it| self.type_of_member(&it.member, self.decl(it.member.decl).ty));
        let count = self.written_arguments(frame, id).len();
        let takes_count = |it: &super::callees::Candidate| self.decl(it.member.decl).params.len() == count;
        if !callees.infers_class
            && !callees.is_open
            && callees.candidates.iter().all(is_plain)
            && callees.candidates.iter().any(takes_count)
            && let Ok(result) = declared.clone().all_equal_value()
        {
            return result.guessed_if(callees.basis().is_guess());
        }
        let Some(choice) = self.chosen(frame, id) else {
            return self.result_of_unfit(frame, id, declared.clone().all_equal_value().ok());
        };
        let result = self.completed(frame, id, &choice.best);
        let class = |ty: &Type| surely(ty).0.instance().map(|it| it.decl);
        let differs = |rival: &Trial| {
            let theirs = rival.inference.fill(&self.result_pattern(rival));
            theirs != result
                && (class(&theirs) != class(&result) || !super::inference::mentions(&theirs, &Type::Nothing))
        };
        let is_receiver_guess = choice.best.level > 0 && !choice.best.conversions[0].is_sure;
        let is_guess = callees.basis().is_guess() || choice.rivals.iter().any(differs) || is_receiver_guess;
        if is_guess && result == Type::Nothing { Type::Unknown } else { result.guessed_if(is_guess) }
    }

    fn completed(&self, frame: &Frame, id: TermId, trial: &Trial) -> Type {
        let (mut trial, pattern) = (trial.clone(), self.result_pattern(trial));
        if super::inference::mentions(&trial.inference.fill(&pattern), &Type::Nothing) {
            self.look_into(frame, &mut trial, &self.applicable(frame, id).arguments, usize::MAX, false);
        }
        let has_target =
            trial.inference.open_in(&pattern).is_empty() || self.aim_at_context(frame, id, &mut trial);
        let result = trial
            .inference
            .fill_with(&pattern, &|open| if has_target { Type::Nothing } else { self.erasure(open) });
        self.substitute(&result, None, &Type::This)
    }

    /// Says whether a call stands where some type is wanted.
    fn aim_at_context(&self, frame: &Frame, id: TermId, trial: &mut Trial) -> bool {
        let (wanted, pattern) = (self.wanted(frame, id), self.result_pattern(trial));
        if let Ok(wanted) = wanted.iter().all_equal_value() {
            self.aim(&mut trial.inference, &pattern, wanted);
        }
        !wanted.is_empty()
    }

    /// The type of a call that no overload is known to take. `shared` is what they all give.
    fn result_of_unfit(&self, frame: &Frame, id: TermId, shared: Option<Type>) -> Type {
        let callees = self.callees(frame, id);
        if let Some(made) = &callees.made {
            let Type::Named(class) = made else { return made.clone() };
            let own =
                Instance::new(class.decl, self.own_instance(class.decl).args.clone(), class.outer.clone());
            let (mut inference, own) = (super::inference::Inference::default(), Type::Named(own));
            inference.add(class.decl, vec![None; class.args.len()]);
            self.wanted(frame, id).iter().take(1).for_each(|wanted| self.aim(&mut inference, &own, wanted));
            return inference.fill(&own);
        }
        let is_own = callees.candidates.iter().any(|it| it.level == 0) && !callees.is_open;
        let is_library =
            callees.receiver.as_ref().or(callees.held.as_ref()).is_some_and(Type::is_from_library);
        match (self.call_at(frame, id), &callees.meaning) {
            _ if is_own
                && !self.is_prelude(callees.candidates[0].member.decl)
                && let Some(shared) = shared.filter(|_| {
                    callees.candidates.iter().all(|it| self.decl(it.member.decl).generics.is_empty())
                }) =>
            {
                shared
            }
            (_, Meaning::Unknown | Meaning::Value(_)) if !is_library => Type::Unknown,
            (_, Meaning::Members(members, _)) if is_own && !self.is_prelude(members[0].decl) => Type::Unknown,
            (Some(call), _) => {
                let inherited = match self.term(frame, call.callee) {
                    Term::Name(_) => self
                        .classes_around(super::place_of(frame))
                        .next()
                        .map(|it| Type::Named(self.itself(it))),
                    _ => None,
                };
                let held = inherited.map(|it| self.left_to_library(&it)).or(callees.held.clone());
                self.with_target(frame, id, self.result_from_library(&call, held.as_ref()))
            }
            (None, _) => self.left_to_library(callees.receiver.as_ref().unwrap_or(&Type::Unknown)),
        }
    }

    /// What may be wanted of one of a call's arguments. If it `is_settled`, the arguments have all had their say.
    pub(super) fn expected(&self, frame: &Frame, id: TermId, index: usize, is_settled: bool) -> Vec<Type> {
        let (callees, applicable) = (self.callees(frame, id), self.applicable(frame, id));
        if let Some(signature) = self.held_signature(&callees) {
            return signature.params.get(index).cloned().into_iter().collect();
        }
        let choice = is_settled.then(|| self.chosen(frame, id)).flatten();
        let trials: Vec<&Trial> = match &choice {
            Some(choice) => [&choice.best].into_iter().chain(&choice.rivals).collect(),
            // What a scope further out has does not count beside an overload that surely fits.
            None => {
                let level =
                    applicable.trials.iter().find(|it| it.doubts() == 0).map_or(usize::MAX, |it| it.level);
                applicable.trials.iter().filter(|it| it.level <= level).collect()
            }
        };
        if trials.is_empty() {
            return vec![self.expected_by_unfit(frame, id, index)];
        }
        let of = |trial: &Trial| {
            let (mut trial, at) = (trial.clone(), index + usize::from(trial.level > 0));
            self.look_into(frame, &mut trial, &applicable.arguments, at, false);
            let param = trial.params.get(at)?.clone();
            let is_function =
                matches!(trial.own(&applicable.arguments)[at].given, Given::Lambda(_) | Given::Method(_));
            let passed = self
                .signature(&param)
                .filter(|_| is_function)
                .map_or(vec![param.clone()], |it| it.params.clone());
            if passed.iter().any(|it| !trial.inference.open_in(it).is_empty()) {
                self.aim_at_context(frame, id, &mut trial);
            }
            let is_guess = callees.basis().is_guess() || trial.level > 0 && !trial.conversions[0].is_sure;
            let wanted = trial.settled(at);
            Some(if wanted == Type::Nothing { wanted } else { wanted.guessed_if(is_guess) })
        };
        trials.into_iter().filter_map(of).collect()
    }

    fn expected_by_unfit(&self, frame: &Frame, id: TermId, index: usize) -> Type {
        let callees = self.callees(frame, id);
        // A delegate is made of a function.
        if let Some(made) = callees.made.as_ref().filter(|it| self.signature(it).is_some()) {
            return made.clone();
        }
        let is_library = matches!(callees.meaning, Meaning::Outside)
            || callees.receiver.as_ref().is_some_and(Type::is_from_library);
        let is_plain = |&it: &TermId| {
            matches!(
                self.term(frame, it),
                Term::Literal { .. } | Term::Local(_) | Term::Cast { .. } | Term::Name(_)
            )
        };
        let known =
            self.written_arguments(frame, id).iter().take(index).take_while(|it| is_plain(it)).count();
        let Some(call) = self.call_at(frame, id).filter(|_| is_library) else { return Type::Unknown };
        self.with_target(frame, id, self.expected_by_library(&call, known))
    }

    /// What a library has been handed, with the type that is wanted of its call.
    fn with_target(&self, frame: &Frame, id: TermId, handed: Type) -> Type {
        let wanted = if self.may_infer_in_library(&self.callees(frame, id)) {
            self.wanted(frame, id)
        } else {
            Default::default()
        };
        if wanted.is_empty() {
            return handed;
        }
        self.part_of_library(&Type::Outside(Name::EMPTY, [handed].into_iter().chain(wanted).collect()))
    }
}
