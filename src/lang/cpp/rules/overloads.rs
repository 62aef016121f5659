//! Chooses among overloads: by count, then by how well each argument converts.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Cpp;
use super::conditions::Verdict;
use super::conversions::{Fit, Rank, UserConversions};
use super::frame::Frame;
use super::lookup::Member;
use super::namespaces::Sight;
use super::ty::{Ty, Value};
use crate::facts::{Flags, Kind, Name, Param, Term, TermId};
use crate::index::DeclRef;
use crate::lang::cpp::flags::{self, CONSTRAINED};
use crate::resolve::Basis;
use crate::resolve::overloads::{self, Conversion, Ranking};

/// Terms are typed only if the choice, or the result, depends on them.
#[derive(Clone, Copy)]
pub(super) enum Arguments<'a> {
    Terms(&'a [TermId]),
    Values(&'a [Value]),
}

pub(super) struct Call<'a> {
    pub frame: &'a Frame,
    pub arguments: Arguments<'a>,
    pub object: Option<Value>,
    pub type_arguments: Option<Vec<Ty>>,
    /// The `#if` arms that the call is in.
    pub condition: Name,
    /// Whether even a sole candidate must fit the argument types, since something undeclared may be meant.
    pub checks_only_candidate: bool,
    pub user_conversions: UserConversions,
}

impl<'a> Call<'a> {
    pub fn new(frame: &'a Frame, arguments: Arguments<'a>) -> Call<'a> {
        Call {
            frame,
            arguments,
            object: None,
            type_arguments: None,
            condition: Name::EMPTY,
            checks_only_candidate: false,
            user_conversions: UserConversions::Allowed,
        }
    }
}

pub(super) struct Choice {
    pub member: Member,
    /// False when no candidate can take the arguments, and this is only the nearest.
    pub fits: bool,
    /// False when it fits only because too little is known of an argument.
    pub is_sure: bool,
    /// The explicit specialisation of `member` that runs.
    pub special: Option<DeclRef>,
    pub basis: Basis,
    /// The candidates that could not be ruled out.
    pub rivals: Vec<DeclRef>,
    pub ambiguous: bool,
}

impl Choice {
    fn of(member: &Member, basis: Basis) -> Choice {
        Choice {
            member: member.clone(),
            fits: true,
            is_sure: true,
            special: None,
            basis,
            rivals: Vec::new(),
            ambiguous: false,
        }
    }

    fn misfit(member: &Member) -> Choice {
        Choice { fits: false, ..Choice::of(member, Basis::GUESSED_OVERLOAD) }
    }
}

/// A candidate that may take the arguments.
struct Viable<'m> {
    member: &'m Member,
    /// For the object, then for each argument.
    fits: Vec<Fit>,
    params: Vec<Ty>,
}

impl Cpp<'_, '_> {
    pub(super) fn argument_values(&self, call: &Call) -> Vec<Value> {
        match call.arguments {
            Arguments::Terms(terms) => terms.iter().map(|&term| self.value(call.frame, term)).collect(),
            Arguments::Values(values) => values.to_vec(),
        }
    }

    /// The function that a call means. `None` only when no candidate is a function.
    pub(super) fn choose(&self, call: &Call, candidates: &[Member]) -> Option<Choice> {
        let mut general = self.distinct(candidates);
        narrow(&mut general, |member| !self.is_explicit_specialisation(member.decl));
        let mut choice = self.choose_as_built(call, general)?;
        self.prefer_specialisation(call, &mut choice);
        Some(choice)
    }

    /// An overload that only some builds have loses to one that fits in a plain build.
    fn choose_as_built(&self, call: &Call, mut functions: Vec<&Member>) -> Option<Choice> {
        let is_built = |member: &Member| {
            let is_compiled =
                |&decl: &DeclRef| self.verdict(call.frame.file, call.condition, decl) >= Verdict::ByDefault;
            let is_seen = |decl: &&DeclRef| self.can_see(call.frame.file, **decl, Sight::Included);
            is_compiled(&member.decl)
                || self
                    .entity(member.decl)
                    .declarations
                    .iter()
                    .filter(is_seen)
                    .any(|it| is_compiled(it) && !self.decl(*it).qualifier.is_known())
        };
        let choice = self.choose_among(call, functions.clone())?;
        if functions.len() == 1 || is_built(&choice.member) {
            return Some(choice);
        }
        functions.retain(|member| is_built(member));
        let (object, type_arguments) = (call.object.clone(), call.type_arguments.clone());
        let checked = Call { checks_only_candidate: true, object, type_arguments, ..*call };
        let Some(mut plain) = self.choose_among(&checked, functions).filter(|plain| plain.fits) else {
            return Some(choice);
        };
        plain.basis |= Basis::GUESSED_CONFIGURATION;
        plain.rivals.push(choice.member.decl);
        Some(plain)
    }

    fn choose_among(&self, call: &Call, mut functions: Vec<&Member>) -> Option<Choice> {
        let mut basis = Basis::empty();
        if functions.len() > 1 {
            let all = functions.clone();
            narrow(&mut functions, |member| !all.iter().any(|other| self.hides(other, member, call.frame)));
            narrow(&mut functions, |member| {
                let is_possible = |&decl: &DeclRef| !self.is_ruled_out(call.frame.file, call.condition, decl);
                // One declaration stands for its twins in other arms.
                let is_twin = |decl: &&DeclRef| {
                    decl.file == member.decl.file
                        && self.decl(**decl).params.len() == self.decl(member.decl).params.len()
                };
                is_possible(&member.decl)
                    || member.class.is_none()
                        && self.entity(member.decl).declarations.iter().filter(is_twin).any(is_possible)
            });
            narrow(&mut functions, |member| {
                call.type_arguments.is_none() || self.decl(member.decl).has(flags::TEMPLATE)
            });
            narrow(&mut functions, |member| !self.is_declared_too_late(call.frame, member));
            basis |= Basis::ARGUMENT_COUNT;
        }
        let nearest = *functions.iter().min_by_key(|member| self.stable_order(member.decl))?;
        functions.retain(|member| self.takes_count(call, member.decl));
        match functions[..] {
            [] => Some(Choice::misfit(nearest)),
            [only] if !call.checks_only_candidate => Some(Choice::of(only, basis)),
            _ => Some(self.choose_by_types(call, &functions, basis)),
        }
    }

    /// One declaration for each function among the candidates: the one with the most defaults.
    pub(super) fn distinct<'m>(&self, candidates: &'m [Member]) -> Vec<&'m Member> {
        let mut functions: Vec<&Member> =
            candidates.iter().filter(|it| self.decl(it.decl).kind.is_function()).collect();
        if functions.len() > 1 && functions.iter().any(|member| member.class.is_none()) {
            let defaults =
                |member: &Member| self.decl(member.decl).params.iter().filter(|it| it.optional).count();
            let is_unprototyped = |member: &Member| self.decl(member.decl).has(flags::UNPROTOTYPED);
            functions
                .sort_by_key(|it| (Reverse(defaults(it)), !is_unprototyped(it), self.stable_order(it.decl)));
            // Twins in two `#if` arms may differ in count, and then each must be tried.
            let key = |member: &&Member| {
                (self.entity(member.decl).declarations[0], self.decl(member.decl).params.len())
            };
            functions = functions.into_iter().unique_by(key).collect();
        }
        functions
    }

    /// Whether a method hides one that a `using` brings in from a base, or a library's prototype is
    /// only repeated.
    fn hides(&self, own: &Member, other: &Member, frame: &Frame) -> bool {
        match (&own.class, &other.class) {
            (Some(derived), Some(base)) => {
                derived.decl != base.decl
                    && self.same_parameters(own, other) != Some(false)
                    && self.distance(derived, base, frame.file).is_some()
            }
            (None, None) if self.is_prelude(own.decl) => self.repeats_prototype(other),
            // C has no overloads: a project's own `read` is the only one.
            (None, None) => {
                self.is_prelude(other.decl) && self.is_c(frame.file) && !self.repeats_prototype(own)
            }
            _ => false,
        }
    }

    /// Whether the project only declares a global function, in terms that a library could use.
    fn repeats_prototype(&self, function: &Member) -> bool {
        let declared = self.decl(function.decl);
        let is_plain =
            |param: &Param| self.is_all_outside(&self.declared_type(function.decl, param.ty, None));
        !self.is_prelude(function.decl)
            && declared.scope.is_empty()
            && !declared.has(flags::TEMPLATE)
            && self.entity(function.decl).definitions.is_empty()
            && declared.params.iter().all(|param| param.variadic || is_plain(param))
    }

    fn is_declared_too_late(&self, frame: &Frame, member: &Member) -> bool {
        if member.class.is_some() || member.decl.file != frame.file {
            return false;
        }
        let entity = self.entity(member.decl);
        entity.declarations.iter().all(|decl| decl.file == frame.file)
            && entity.declarations.iter().all(|&decl| self.is_later(frame, decl))
    }

    pub(super) fn takes_count(&self, call: &Call, function: DeclRef) -> bool {
        let declared = self.decl(function);
        let (least, most) = match call.arguments {
            Arguments::Terms(terms) => {
                // Looking for a macro costs a lookup, so other names are tried only when the count is off.
                let is_off = terms.len() != declared.params.len()
                    && declared.params.last().is_none_or(|it| !it.optional && !it.variadic);
                let is_macro_like = |term| {
                    let named = if let Term::Call { callee, .. } = self.term(call.frame, term) {
                        callee
                    } else {
                        term
                    };
                    matches!(self.term(call.frame, named), Term::Name(name) if !name.contains(char::is_lowercase))
                };
                let spreads = |&&term: &&TermId| {
                    self.is_pack(call.frame, term)
                        || (is_off || is_macro_like(term)) && self.spreads(call.frame, term)
                };
                match terms.iter().filter(spreads).count() {
                    0 => (terms.len(), terms.len()),
                    lists => (terms.len() - lists, usize::MAX),
                }
            }
            Arguments::Values(values) => (values.len(), values.len()),
        };
        let required = declared.params.iter().filter(|param| !param.optional && !param.variadic).count();
        let is_open = declared.params.iter().any(|param| param.variadic);
        declared.has(flags::UNPROTOTYPED) || most >= required && (is_open || least <= declared.params.len())
    }

    fn choose_by_types(&self, call: &Call, functions: &[&Member], basis: Basis) -> Choice {
        let arguments = self.argument_values(call);
        let viable: Vec<_> =
            functions.iter().filter_map(|member| self.viable(call, member, &arguments)).collect();
        // In code that compiles the best is no worse in any argument, so sums put it first.
        let merit = |it: &Viable, against: &Viable| {
            let sum = |part: fn(&Fit) -> u32| it.fits.iter().map(part).sum::<u32>();
            // How a reference binds tells only against another reference.
            let bindings =
                it.fits.iter().zip(&against.fits).filter_map(|(own, theirs)| theirs.binding.and(own.binding));
            let detail = sum(|fit| fit.detail.into()) + bindings.map(u32::from).sum::<u32>();
            let is_template = !self.decl(it.member.decl).generics.is_empty();
            let specificity = if is_template { self.specificity(it.member.decl) } else { 0 };
            (sum(|fit| fit.rank as u32), detail, is_template, Reverse(specificity))
        };
        let order = |it: &Viable| {
            let suitability = self.suitability(call.frame.file, call.condition, it.member.decl, &[]);
            (Reverse(suitability), self.stable_order(it.member.decl))
        };
        let rules_out = |best: &Viable, other: &Viable| {
            !self.decl(best.member.decl).has(CONSTRAINED) && self.beats(best, other)
        };
        let Some(Ranking { best, rivals, is_tied }) = overloads::rank(viable, merit, order, rules_out) else {
            return Choice::misfit(functions[0]);
        };
        let is_guess =
            !rivals.is_empty() || functions.len() > 1 && arguments.iter().any(|argument| argument.guessed);
        Choice {
            is_sure: best.fits.iter().all(|fit| fit.is_sure()),
            ambiguous: is_tied,
            rivals: rivals.iter().map(|rival| rival.member.decl).collect(),
            ..Choice::of(
                best.member,
                basis | if is_guess { Basis::GUESSED_OVERLOAD } else { Basis::ARGUMENT_TYPES },
            )
        }
    }

    /// Whether nothing that is unknown could make `other` the better of the two.
    fn beats(&self, best: &Viable, other: &Viable) -> bool {
        let same_param =
            |index: usize| self.same_type(&best.params[index], &other.params[index]) == Some(true);
        let conversion = |fit: Fit| Conversion { rank: fit.rank, is_sure: fit.is_sure() };
        let differing = (0..best.fits.len()).filter(|&index| !same_param(index));
        let pairs = differing.map(|it| (conversion(best.fits[it]), conversion(other.fits[it])));
        overloads::stays_ahead(&pairs.collect_vec(), Rank::Exact)
    }

    fn viable<'m>(&self, call: &Call, member: &'m Member, arguments: &[Value]) -> Option<Viable<'m>> {
        let declared = self.decl(member.decl);
        let explicit = call.type_arguments.as_deref().unwrap_or_default();
        let instance = self
            .deduce_call(member, explicit, arguments)
            .filter(|_| self.is_deducible(member.decl, explicit))?;
        let object = Ty::Builtin(Name::EMPTY).constant_if(declared.has(Flags::CONST));
        let mut viable =
            Viable { member, fits: vec![self.object_fit(call, member.decl)?], params: vec![object] };
        for (index, argument) in arguments.iter().enumerate() {
            let param = declared.params.get(index).or(declared.params.last());
            let ty = param
                .map(|it| self.declared_type(member.decl, it.ty, Some(instance.clone())))
                .unwrap_or_default();
            viable.fits.push(match param {
                Some(pack) if pack.variadic && pack.ty.is_known() => {
                    self.pack_fit(member.decl, pack, argument)
                }
                Some(param) if !param.variadic => {
                    self.fit(call.frame, argument, &ty, call.user_conversions)?
                }
                // The prelude's `...` stands for real parameters, which take a number as it is.
                _ if self.is_prelude(member.decl) && matches!(argument.ty.bare(), Ty::Builtin(_)) => {
                    Fit::of(Rank::Conversion)
                }
                _ => Fit::of(Rank::Ellipsis),
            });
            viable.params.push(ty);
        }
        Some(viable)
    }

    fn pack_fit(&self, function: DeclRef, pack: &Param, argument: &Value) -> Fit {
        let binding = match self.file(function.file).outline().terms.get(pack.ty) {
            Term::RvalueReference(_) => Some(argument.ty.is_const()),
            Term::Reference(_) => Some(true),
            _ => None,
        };
        Fit { binding, ..Fit::of(Rank::Exact) }
    }

    fn object_fit(&self, call: &Call, method: DeclRef) -> Option<Fit> {
        let declared = self.decl(method);
        let Some(object) =
            call.object.as_ref().filter(|_| declared.kind == Kind::Method && !declared.has(Flags::STATIC))
        else {
            return Some(Fit::of(Rank::Exact));
        };
        let (is_const, takes_const) = (object.ty.is_const(), declared.has(Flags::CONST));
        let wrong_category = if object.is_place {
            flags::RVALUE
        } else if takes_const {
            Flags::empty()
        } else {
            flags::LVALUE
        };
        let fits = (takes_const || !is_const) && !declared.has(wrong_category);
        fits.then_some(Fit::of(Rank::Exact).worse_by(u8::from(takes_const && !is_const)))
    }
}

/// Keeps the items that pass a test, unless none does.
pub(super) fn narrow<T: Copy>(items: &mut Vec<T>, keep: impl Fn(T) -> bool) {
    let kept: Vec<T> = items.iter().copied().filter(|&item| keep(item)).collect();
    if !kept.is_empty() {
        *items = kept;
    }
}
