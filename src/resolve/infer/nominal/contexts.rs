//! The type that its place wants of a value: what types a lambda, a `new()`, or a generic call with no other clue.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Typing, key_of, place_of};
use crate::facts::{Body, LocalId, Name, Term, TermId, UnaryOp};
use crate::resolve::Frame;
use crate::resolve::infer::Type;

/// Where a value stands.
#[derive(Clone, Copy)]
pub(super) enum Context {
    Argument {
        call: TermId,
        index: usize,
    },
    /// Where a value of this type is needed.
    Typed(TermId),
    CastTo(TermId),
    ResultOf(TermId),
    /// One arm of this choice.
    ArmOf(TermId),
    ItemOf(TermId),
    PartOf {
        tuple: TermId,
        index: usize,
    },
}

#[derive(Default)]
pub(super) struct Contexts {
    pub of_values: FxHashMap<TermId, Context>,
    /// The lambda of each local that is its parameter, and its place there.
    parameters: FxHashMap<LocalId, (TermId, usize)>,
    /// The conditions of the calls that have one.
    pub conditions: FxHashMap<TermId, Name>,
}

impl Contexts {
    fn of(body: &Body) -> Contexts {
        let (mut all, terms) = (Contexts::default(), &body.terms);
        let mut note = |value: TermId, context| _ = all.of_values.insert(bare(terms, value), context);
        for id in terms.ids() {
            match terms.get(id) {
                Term::Call { args, .. } | Term::New { args, .. } | Term::Index { index: args, .. } => {
                    (0..)
                        .zip(terms.items(args))
                        .for_each(|(index, &it)| note(it, Context::Argument { call: id, index }));
                }
                Term::Construct { args, .. } => {
                    terms.items(args).iter().for_each(|&it| note(it, Context::ItemOf(id)))
                }
                // A list that is no tuple is followed by what holds it, which then has the last word.
                Term::List { .. } => {
                    (0..)
                        .zip(terms.items(id))
                        .for_each(|(index, &it)| note(it, Context::PartOf { tuple: id, index }));
                }
                Term::Unpack { value, pattern } => note(value, Context::Typed(pattern)),
                Term::Cast { ty, value } => note(value, Context::CastTo(ty)),
                Term::Either(one, other) => {
                    [one, other].into_iter().for_each(|it| note(it, Context::ArmOf(id)))
                }
                Term::Lambda { params, result } => {
                    returned(terms, result).into_iter().for_each(|it| note(it, Context::ResultOf(id)));
                    for (index, &param) in terms.items(params).iter().enumerate() {
                        if let Term::Local(local) = terms.get(param) {
                            all.parameters.insert(local, (id, index));
                        }
                    }
                }
                _ => {}
            }
        }
        body.locals.iter().filter(|it| it.ty.is_known()).for_each(|it| note(it.value, Context::Typed(it.ty)));
        all.of_values.remove(&TermId::UNKNOWN);
        all.conditions = body
            .sites
            .iter()
            .filter(|it| !it.condition.is_empty())
            .map(|it| (it.term, it.condition))
            .collect();
        all
    }
}

/// An argument without its name, and the mark of a reference.
pub(super) fn bare(terms: &crate::facts::Terms, argument: TermId) -> TermId {
    match terms.get(argument) {
        Term::Named { value, .. } | Term::Reference(value) => bare(terms, value),
        _ => argument,
    }
}

/// The value in a lambda's result.
pub(super) fn returned(terms: &crate::facts::Terms, result: TermId) -> Option<TermId> {
    match terms.get(result) {
        Term::Unary { op: UnaryOp::Await, operand: inner } | Term::Either(inner, _) => returned(terms, inner),
        Term::TypeOf(value) => Some(value),
        _ => None,
    }
}

impl Typing<'_, '_, '_> {
    pub(super) fn contexts(&self, frame: &Frame) -> Rc<Contexts> {
        let Some(body) = &frame.body else { return Rc::default() };
        self.known.contexts.get_or((frame.file, body.owner), || Rc::new(Contexts::of(body)))
    }

    /// What may be wanted of a value, as far as is known without its own type: one for each overload that is left.
    pub(super) fn wanted(&self, frame: &Frame, id: TermId) -> Vec<Type> {
        self.fuel.remember(&self.known.wanted, key_of(frame, id), || self.wanted_by_context(frame, id, false))
    }

    /// What is wanted of a value that has no say in the choice of an overload.
    pub fn settled(&self, frame: &Frame, id: TermId) -> Type {
        agreed(self.fuel.spend(|| self.wanted_by_context(frame, id, true)))
    }

    fn wanted_by_context(&self, frame: &Frame, id: TermId, is_settled: bool) -> Vec<Type> {
        let of =
            |outer| if is_settled { vec![self.settled(frame, outer)] } else { self.wanted(frame, outer) };
        let mapped = |outer, read: &dyn Fn(&Type) -> Type| {
            let one = |ty: Type| {
                let (ty, is_guess) = super::surely(&ty);
                read(ty).guessed_if(is_guess)
            };
            of(outer).into_iter().map(one).collect()
        };
        match self.contexts(frame).of_values.get(&id).copied() {
            None => Vec::new(),
            Some(Context::Argument { call, index }) => self.expected(frame, call, index, is_settled),
            Some(Context::Typed(ty) | Context::CastTo(ty)) => vec![self.type_of(frame, ty)],
            Some(Context::ArmOf(choice)) => of(choice),
            Some(Context::ResultOf(lambda)) => {
                mapped(lambda, &|it| self.wanted_from_lambda(frame, lambda, it))
            }
            Some(Context::PartOf { tuple, index }) => mapped(tuple, &|it| self.nth_part(it, index)),
            Some(Context::ItemOf(list)) => {
                let item = |it: &Type| {
                    self.item_of_array(it).unwrap_or_else(|| self.language.item_of(self, it, place_of(frame)))
                };
                match self.term(frame, list) {
                    // An array may have the type of its first item.
                    Term::Construct { ty, .. } if self.term(frame, ty) != Term::Infer => {
                        match self.term(frame, ty) {
                            Term::Array(of) if matches!(self.term(frame, of), Term::TypeOf(_)) => Vec::new(),
                            _ => vec![item(&self.type_of(frame, ty))],
                        }
                    }
                    _ => mapped(list, &item),
                }
            }
        }
    }

    /// The type of a lambda's parameter that does not state it. `None` for any other local.
    pub(super) fn passed_to_lambda(&self, frame: &Frame, local: LocalId) -> Option<Type> {
        frame.body.as_ref()?.local(local).filter(|it| !it.ty.is_known() && !it.value.is_known())?;
        let (lambda, index) = *self.contexts(frame).parameters.get(&local)?;
        let passed = |wanted: &Type| match self.signature(wanted) {
            Some(signature) => Some(signature.params.get(index)?.clone().guessed_if(super::surely(wanted).1)),
            None => wanted.is_from_library().then(|| self.passed_by_library(wanted)),
        };
        let all = self.wanted(frame, lambda).iter().filter_map(passed).collect_vec();
        Some(Some(agreed(all)).filter(|it| *it != Type::Nothing).unwrap_or_default())
    }
}

/// The first of some types, which is a guess unless they are all one.
fn agreed(types: Vec<Type>) -> Type {
    let is_guess = !types.iter().all_equal();
    types.into_iter().next().unwrap_or_default().guessed_if(is_guess)
}
