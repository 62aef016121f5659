//! Binds one site: from what its name means to the one definition that a user should be shown.

use std::borrow::Cow;

use itertools::Itertools;

use super::Cpp;
use super::calls::Callee;
use super::conditions::Verdict;
use super::configuration::Pick;
use super::frame::Frame;
use super::lookup::{Found, Meaning, Sought};
use super::namespaces::Sight;
use super::overloads::{Call, Choice};
use super::ty::Ty;
use crate::facts::{Access, Flags, Kind, Name, Origin, Site, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::lang::cpp::flags;
use crate::resolve::{Basis, Binding};

const LIBRARY_FUNCTIONS: &str = include_str!("library_functions.txt");

impl Cpp<'_, '_> {
    pub(super) fn bind_site(&self, frame: &Frame, site: &Site) -> Binding {
        if site.origin == Origin::Implied {
            return self.bind_implied(frame, site).unwrap_or(Binding::unresolved(Basis::empty()));
        }
        let (written, is_braced) = match self.term(frame, site.term) {
            Term::Unary { op: UnaryOp::Braced, operand } => (operand, true),
            Term::Unary { op: UnaryOp::Tested, operand } => (operand, false),
            _ => (site.term, false),
        };
        let (named, binding) = match self.term(frame, written) {
            Term::Call { callee, args } if site.access == Access::Call => {
                (callee, self.bind_call(frame, site, callee, args))
            }
            Term::New { ty, args } | Term::Construct { ty, args } => {
                (ty, self.bind_construction(frame, site, ty, args, is_braced))
            }
            _ => (written, self.bind_name(frame, site, written)),
        };
        match self.term(frame, named) {
            Term::Name(name) => self.or_macro(frame, site, name, binding),
            _ => binding,
        }
    }

    fn bind_call(&self, frame: &Frame, site: &Site, callee: TermId, args: TermId) -> Binding {
        let call =
            Call { condition: site.condition, ..self.call_of(frame, callee, self.terms(frame).items(args)) };
        let is_member =
            matches!(self.term(frame, self.without_arguments(frame, callee)), Term::Member { .. });
        match self.callee(&call, callee) {
            Callee::Function(mut choice) => {
                // `p->Base::f()` comes as a member of a cast, and like `Base::f()` it runs that very method.
                let is_of_base = matches!(self.term(frame, callee), Term::Member { object, arrow: false, .. }
                    if matches!(self.term(frame, object), Term::Cast { ty, .. } if self.terms(frame).last_name(ty).is_some()));
                let is_qualified = is_of_base || choice.basis.contains(Basis::QUALIFIED_NAME);
                let is_virtual = !is_qualified && self.is_virtual(choice.member.decl);
                choice.basis.set(Basis::VIRTUAL_CALL, is_virtual);
                self.bind_choice(&call, choice)
            }
            Callee::Type(ty, Some(spelled)) if self.is_c(frame.file) || self.is_scalar(&ty) => {
                self.bind_to(frame, site.condition, spelled, Basis::empty()).with(Basis::CAST)
            }
            Callee::Type(ty, spelled) => self.bind_constructor(call, &ty, spelled),
            Callee::Value(value, variable) => {
                let through = variable
                    .and_then(|decl| self.bind_to(frame, site.condition, decl, Basis::empty()).target);
                let guess = if value.guessed { Basis::GUESSED_RECEIVER } else { Basis::empty() };
                Binding { through, ..Binding::unresolved(Basis::THROUGH_VARIABLE | guess) }
            }
            // What a library's pointer or container holds is its own, unless it was generated from the project.
            Callee::Outside if is_member && call.object.as_ref().is_some_and(|it| it.guessed) => {
                let namesakes = self.bind_by_name(frame, site, callee, Some(&call), Basis::empty());
                let rivals: Vec<DeclRef> = namesakes.target.into_iter().chain(namesakes.rivals).collect();
                if rivals.is_empty() {
                    Binding::external()
                } else {
                    Binding { rivals, ..Binding::unresolved(Basis::GUESSED_RECEIVER) }
                }
            }
            Callee::Outside if !self.is_in_macro(frame, callee) => Binding::external(),
            Callee::Dependent => self.bind_by_name(frame, site, callee, Some(&call), Basis::DEPENDENT_TYPE),
            Callee::Outside | Callee::Unknown => {
                self.bind_by_name(frame, site, callee, Some(&call), Basis::empty())
            }
        }
    }

    pub(super) fn bind_choice(&self, call: &Call, choice: Choice) -> Binding {
        let bind = |decl, basis| self.bind_to(call.frame, call.condition, decl, basis);
        let mut binding = bind(choice.special.unwrap_or(choice.member.decl), choice.basis);
        if binding.target.is_some() {
            let rivals = choice.rivals.iter().filter_map(|&rival| bind(rival, Basis::empty()).target);
            binding.rivals =
                rivals.chain(binding.rivals).filter(|&it| Some(it) != binding.target).unique().collect();
            binding.ambiguous = choice.ambiguous && !binding.rivals.is_empty();
        }
        binding
    }

    /// Binds to the definition that goes with a declaration.
    pub(super) fn bind_to(&self, frame: &Frame, condition: Name, decl: DeclRef, mut basis: Basis) -> Binding {
        // A shim for another platform leaves the name to this platform's library.
        if self.is_prelude(decl) || self.is_foreign_shim(frame, condition, decl, basis) {
            return Binding::external();
        }
        let entity = self.entity(decl);
        if basis.contains(Basis::NOT_INCLUDED)
            && entity.definitions.is_empty()
            && self.decl(decl).scope.is_empty()
        {
            return Binding::external();
        }
        let is_linked =
            entity.definitions.iter().all(|it| it.file != decl.file) && !entity.linkable.is_empty();
        let mut definitions = Cow::from(if is_linked { &entity.linkable } else { &entity.definitions });
        // A test's stand-in is not what the product runs.
        let is_stand_in = |&it: &DeclRef| it.file != decl.file && self.is_hidden_test(frame.file, it);
        if definitions.iter().any(is_stand_in) {
            definitions.to_mut().retain(|it| !is_stand_in(it));
        }
        let pick = match self.decl(decl).kind {
            Kind::Namespace => None,
            _ => self
                .pick(frame.file, condition, &definitions, &[decl])
                .map(|pick| self.over_weak(frame.file, condition, pick)),
        };
        let Some(Pick { best, rivals, is_sure }) = pick else {
            let listed = entity
                .declarations
                .iter()
                .copied()
                .filter(|it| self.decl(*it).is_listed() && !is_stand_in(it));
            let is_seen = |it: &DeclRef| *it == decl && self.decl(decl).kind != Kind::Namespace;
            return listed
                .min_by_key(|it| !is_seen(it))
                .map_or_else(Binding::external, |it| Binding::to(it, basis));
        };
        if !self.decl(best).is_listed() {
            return Binding::unresolved(basis);
        }
        if !is_sure {
            let is_conditional = !self.decl(best).condition.is_empty();
            basis |= if is_conditional { Basis::GUESSED_CONFIGURATION } else { Basis::GUESSED_DEFINITION };
        }
        Binding { rivals, ..Binding::to(best, basis) }
    }

    fn is_foreign_shim(&self, frame: &Frame, condition: Name, decl: DeclRef, basis: Basis) -> bool {
        let is_foreign = |&other: &DeclRef| {
            self.is_ruled_out(frame.file, condition, other)
                || basis.contains(Basis::NOT_INCLUDED) && !self.is_for_same_platform(frame.file, other)
        };
        let declared = self.decl(decl);
        declared.scope.is_empty()
            && declared.kind == Kind::Function
            && decl.file != frame.file
            && self.entity(decl).declarations.iter().all(is_foreign)
    }

    fn bind_name(&self, frame: &Frame, site: &Site, id: TermId) -> Binding {
        self.bind_meaning(frame, site, id, self.meaning_at(frame, site, id))
    }

    /// The meaning of a name that is not called.
    pub(super) fn meaning_at(&self, frame: &Frame, site: &Site, id: TermId) -> Meaning {
        let want = if site.access == Access::Type { Sought::Type } else { Sought::Anything };
        match self.meaning(frame, id, want) {
            // A template's argument looks like a type and may be a value.
            Meaning::Outside | Meaning::Unknown if want == Sought::Type => {
                self.meaning(frame, id, Sought::Anything)
            }
            meaning => meaning,
        }
    }

    pub(super) fn bind_meaning(&self, frame: &Frame, site: &Site, id: TermId, meaning: Meaning) -> Binding {
        match meaning {
            Meaning::Decls(found) => self.bind_found(frame, site, id, &found),
            Meaning::Outside if !self.is_in_macro(frame, id) => Binding::external(),
            Meaning::Type(_) => Binding::unresolved(Basis::DEPENDENT_TYPE),
            Meaning::Dependent => self.bind_by_name(frame, site, id, None, Basis::DEPENDENT_TYPE),
            _ => self.bind_by_name(frame, site, id, None, Basis::empty()),
        }
    }

    /// Binds a name that is not called, so that no argument tells its overloads apart.
    fn bind_found(&self, frame: &Frame, site: &Site, id: TermId, found: &Found) -> Binding {
        let bind = |decl, basis| self.bind_to(frame, site.condition, decl, basis);
        if let Some(ty) = self.type_among(frame, &found.members) {
            if !self.decl(ty.decl).specialises.is_known() {
                return bind(ty.decl, found.basis);
            }
            // The template itself is a library's.
            return match self.type_meant(frame, id, Meaning::Decls(found.clone())) {
                Ty::Named(special) if special.guessed => {
                    bind(special.decl, found.basis | Basis::GUESSED_DEFINITION)
                }
                Ty::Named(special) => bind(special.decl, found.basis),
                _ => Binding::external(),
            };
        }
        let distinct =
            found.members.iter().map(|member| member.decl).unique_by(|&it| self.entity(it).declarations[0]);
        match self.pick(frame.file, site.condition, &distinct.collect_vec(), &[]) {
            Some(Pick { best, is_sure: true, .. }) => bind(best, found.basis),
            Some(Pick { best, rivals, .. }) => {
                let rivals =
                    rivals.into_iter().filter_map(|rival| bind(rival, Basis::empty()).target).collect_vec();
                let ambiguous = !rivals.is_empty();
                Binding { rivals, ambiguous, ..bind(best, found.basis | Basis::GUESSED_OVERLOAD) }
            }
            None => Binding::unresolved(found.basis),
        }
    }

    /// Whether a name's meaning is settled only where a macro is used.
    fn is_in_macro(&self, frame: &Frame, id: TermId) -> bool {
        let is_member = matches!(self.term(frame, self.without_arguments(frame, id)), Term::Member { .. });
        let is_standard = || self.root_name(frame, id).is_some_and(|root| root.as_str() == "std");
        !is_member && frame.owner.is_some_and(|owner| self.decl(owner).kind == Kind::Macro) && !is_standard()
    }

    fn root_name(&self, frame: &Frame, id: TermId) -> Option<Name> {
        match self.term(frame, id) {
            Term::Scoped { scope, name } => self.root_name(frame, scope).or(Some(name)),
            Term::Apply { generic, .. } => self.root_name(frame, generic),
            Term::Name(name) => Some(name),
            _ => None,
        }
    }

    fn bind_by_name(
        &self,
        frame: &Frame,
        site: &Site,
        id: TermId,
        call: Option<&Call>,
        basis: Basis,
    ) -> Binding {
        let is_member = matches!(self.term(frame, self.without_arguments(frame, id)), Term::Member { .. });
        let fits = |kind: Kind| match (call, is_member) {
            (Some(_), true) => kind == Kind::Method,
            (Some(_), false) => kind.is_function() || kind.is_class(),
            (None, true) => kind == Kind::Field,
            (None, false) => Sought::Anything.accepts(kind) && !matches!(kind, Kind::Using | Kind::Namespace),
        };
        let (library, own): (Vec<DeclRef>, Vec<DeclRef>) =
            self.named(site.name).map(|entry| entry.decl).partition(|&decl| self.is_prelude(decl));
        if own.is_empty() {
            return Binding::external();
        }
        let mut namesakes = own;
        namesakes.retain(|&decl| {
            let declared = self.decl(decl);
            let takes_arguments =
                || call.is_none_or(|call| !declared.kind.is_function() || self.takes_count(call, decl));
            let is_repeat =
                declared.qualifier.is_known() || declared.has(Flags::OVERRIDE | Flags::CONSTRUCTOR);
            fits(declared.kind)
                && !is_repeat
                && takes_arguments()
                && self.can_see(frame.file, decl, Sight::Plausible)
        });
        if namesakes.iter().any(|&decl| self.can_see(frame.file, decl, Sight::Included)) {
            namesakes.retain(|&decl| self.can_see(frame.file, decl, Sight::Included));
        }
        let targets = namesakes
            .into_iter()
            .filter_map(|it| self.bind_to(frame, site.condition, it, Basis::empty()).target);
        let mut binding = self.guess(frame.file, targets.collect(), !library.is_empty(), basis);
        let is_virtual =
            |target| self.entity(target).declarations.iter().any(|&it| self.decl(it).has(flags::VIRTUAL));
        binding.basis.set(Basis::VIRTUAL_CALL, call.is_some() && binding.target.is_some_and(is_virtual));
        binding
    }

    /// Weighs a macro of the site's name against what lookup found, since the preprocessor runs first.
    fn or_macro(&self, frame: &Frame, site: &Site, name: Name, binding: Binding) -> Binding {
        let find = |sight| self.macro_named(frame, name, site.access == Access::Call, site.condition, sight);
        let is_found = binding.target.is_some() || binding.through.is_some();
        let (pick, mut basis) = match find(Sight::Included) {
            Some(pick) => (pick, Basis::MACRO),
            None if !is_found && let Some(pick) = find(Sight::Plausible) => {
                (pick, Basis::MACRO | Basis::NOT_INCLUDED)
            }
            None => return binding,
        };
        let is_foreign = basis.is_guess() && !self.is_for_same_platform(frame.file, pick.best);
        if is_foreign
            || self.is_ruled_out(frame.file, site.condition, pick.best)
            || is_found && self.is_later(frame, pick.best)
        {
            return binding;
        }
        let verdict = self.verdict(frame.file, site.condition, pick.best);
        let is_library = || {
            self.named(name).any(|entry| self.is_prelude(entry.decl) && entry.scope.is_empty())
                || !is_found && LIBRARY_FUNCTIONS.split_whitespace().any(|known| known == name.as_str())
        };
        if (basis.is_guess() || verdict == Verdict::OnRequest) && is_library() {
            return binding;
        }
        // Without the macro, a library may have a function of its name.
        if verdict == Verdict::OnRequest && name.contains(char::is_lowercase) {
            basis |= Basis::GUESSED_CONFIGURATION;
        }
        if is_found && verdict != Verdict::Always {
            if verdict == Verdict::OnRequest || self.decl(pick.best).has(flags::STUB) {
                let binding = binding.with(Basis::GUESSED_CONFIGURATION);
                return Binding { rivals: [binding.rivals, vec![pick.best]].concat(), ..binding };
            }
            basis |= Basis::GUESSED_CONFIGURATION;
        }
        basis
            .set(Basis::GUESSED_CONFIGURATION, basis.contains(Basis::GUESSED_CONFIGURATION) || !pick.is_sure);
        let rivals =
            pick.rivals.into_iter().chain(binding.target.filter(|_| verdict != Verdict::Always)).collect();
        Binding { rivals, ..Binding::to(pick.best, basis) }
    }
}
