//! Chooses between a template and its specialisations.

use std::rc::Rc;

use super::Cpp;
use super::conditions::Verdict;
use super::lookup::Member;
use super::namespaces::Sight;
use super::overloads::{Call, Choice};
use super::scopes::Scope;
use super::ty::{Instance, Ty};
use crate::facts::{Flags, Name, Term, TermId, digest};
use crate::index::{DeclRef, FileId};
use crate::lang::cpp::flags;
use crate::resolve::Basis;

impl Cpp<'_, '_> {
    /// The specialisation of a class template that its arguments select, else the instance itself.
    pub(super) fn specialise(&self, general: Rc<Instance>, viewer: FileId) -> Rc<Instance> {
        match self.specialisation_for(&general, viewer) {
            Some(special) if special.is_sure || !self.decl(general.decl).is_definition() => special.instance,
            Some(_) => general.guessed_if(true),
            None => general,
        }
    }

    pub(super) fn specialisation_for(&self, general: &Instance, viewer: FileId) -> Option<Special> {
        if general.args.is_empty() {
            return None;
        }
        let declared = self.decl(general.decl);
        let namesakes =
            self.named(declared.name).filter(|entry| entry.kind.is_class() && entry.scope == declared.scope);
        let verdict = |decl| self.verdict(viewer, Name::EMPTY, decl);
        let mut matches: Vec<_> = namesakes
            .map(|entry| entry.decl)
            .filter(|&decl| self.decl(decl).specialises.is_known() && self.decl(decl).is_definition())
            .filter(|&decl| verdict(decl) != Verdict::Never)
            .filter_map(|decl| Some((decl, self.match_specialisation(decl, &general.args)?)))
            .collect();
        let rank = |(decl, (args, is_sure)): &(DeclRef, (Vec<Ty>, bool))| {
            let is_seen = self.can_see(viewer, *decl, Sight::Included);
            (
                !is_sure,
                args.len(),
                std::cmp::Reverse((self.depth_of_patterns(*decl), is_seen, verdict(*decl))),
            )
        };
        matches.sort_by_cached_key(|found| (rank(found), self.stable_order(found.0)));
        let is_tied = matches!(&matches[..], [best, next, ..] if rank(best) == rank(next));
        let (decl, (args, is_sure)) = matches.into_iter().next()?;
        let guessed = general.guessed || !is_sure || is_tied;
        Some(Special {
            instance: Rc::new(Instance { decl, args, outer: general.outer.clone(), guessed }),
            is_sure,
        })
    }

    /// How much a specialisation spells out: `T *const` says more than `T *`.
    fn depth_of_patterns(&self, special: DeclRef) -> usize {
        let terms = &self.file(special.file).outline().terms;
        let inner = |&id: &TermId| match terms.get(id) {
            Term::Const(inner) | Term::Pointer(inner) | Term::Reference(inner) | Term::Array(inner) => {
                Some(inner)
            }
            Term::Apply { args, .. } => terms.items(args).first().copied(),
            _ => None,
        };
        let patterns = terms.items(self.decl(special).specialises).iter();
        patterns.map(|&pattern| std::iter::successors(Some(pattern), inner).count()).sum()
    }

    /// Whether a function is `template <>`, which takes no part in the choice among overloads.
    pub(super) fn is_explicit_specialisation(&self, function: DeclRef) -> bool {
        self.decl(function).has(flags::TEMPLATE) && self.decl(function).generics.is_empty()
    }

    /// Turns the choice of a template, or of a template's member, to the specialisation that runs.
    pub(super) fn prefer_specialisation(&self, call: &Call, choice: &mut Choice) {
        let (general, declared) = (choice.member.decl, self.decl(choice.member.decl));
        let is_generic =
            !declared.generics.is_empty() || choice.member.class.as_ref().is_some_and(|it| it.is_generic());
        if !is_generic || self.is_prelude(general) {
            return;
        }
        let specials =
            self.memos.specialisations.get_or_acyclic(general, || self.specialisations_of(general));
        // One that no header declares is linked only where the template has no definition to offer.
        let is_offered = |&&special: &&DeclRef| {
            self.can_see(call.frame.file, special, Sight::Included)
                || declared.has(Flags::DELETED)
                || self.entity(general).definitions.is_empty()
        };
        let mut offered = specials.iter().filter(is_offered).peekable();
        if offered.peek().is_none() {
            return;
        }
        let explicit = call.type_arguments.as_deref().unwrap_or_default();
        let arguments = self.argument_values(call);
        let Some(chosen) = self.deduce_call(&choice.member, explicit, &arguments) else { return };
        if explicit.len() < declared.generics.len() && arguments.iter().any(|argument| argument.guessed) {
            choice.basis |= Basis::GUESSED_OVERLOAD;
        }
        let mut possible = Vec::new();
        for &special in offered.filter(|&&it| !self.is_ruled_out(call.frame.file, call.condition, it)) {
            match self.specialises_for(special, &choice.member, &chosen) {
                Some(true) => return choice.special = Some(special),
                Some(false) => {}
                None => possible.push(special),
            }
        }
        choice.basis.set(
            Basis::GUESSED_OVERLOAD,
            choice.basis.contains(Basis::GUESSED_OVERLOAD) || !possible.is_empty(),
        );
        choice.rivals.extend(possible);
    }

    /// The explicit specialisations of a function's name in its class or namespace.
    fn specialisations_of(&self, general: DeclRef) -> Rc<[DeclRef]> {
        let declared = self.decl(general);
        let holder = declared.scope.as_str().rsplit("::").next().unwrap_or_default();
        let namesakes =
            self.named(declared.name).filter(|it| it.kind.is_function() && it.scope.ends_with(holder));
        let mut specials: Vec<DeclRef> = namesakes
            .map(|entry| entry.decl)
            .filter(|&decl| self.is_explicit_specialisation(decl))
            .filter(|&decl| self.container_name(decl) == self.container_name(general))
            .collect();
        specials.sort_by_key(|&decl| self.stable_order(decl));
        specials.into()
    }

    /// Whether an explicit specialisation is that of `general` for the arguments of `chosen`.
    fn specialises_for(&self, special: DeclRef, general: &Member, chosen: &Rc<Instance>) -> Option<bool> {
        let (declared, template) = (self.decl(special), self.decl(general.decl));
        let same_class = match (self.class_arguments(special), &general.class) {
            (Some(written), Some(class)) => self.all_same(&written, &class.args),
            _ => Some(true),
        };
        let instance = Member { decl: general.decl, class: Some(chosen.clone()) };
        let result = |function: &Member| {
            self.declared_type(function.decl, self.decl(function.decl).ty, function.class.clone())
        };
        let own = Member::free(special);
        let has_results =
            declared.ty.is_known() && !declared.has(Flags::INFERRED) && !template.has(Flags::INFERRED);
        // A result tells only where nothing else gives the arguments.
        let same_result = match self.same_type(&result(&own), &result(&instance)).filter(|_| has_results) {
            None if declared.specialises.is_known() || !declared.params.is_empty() || !has_results => {
                Some(true)
            }
            same => same,
        };
        let written = self.written_types(special, declared.specialises);
        let same_arguments =
            self.all_same(&written, &chosen.args).filter(|&same| !same || !written.iter().any(Ty::is_vague));
        let verdicts = [same_class, same_arguments, self.same_parameters(&own, &instance), same_result];
        if verdicts.contains(&Some(false)) {
            Some(false)
        } else {
            verdicts.iter().all(Option::is_some).then_some(true)
        }
    }

    fn written_types(&self, decl: DeclRef, list: TermId) -> Vec<Ty> {
        let items = self.file(decl.file).outline().terms.items(list).iter();
        items.map(|&item| self.declared_type(decl, item, None)).collect()
    }

    /// The `int` of `Box<int>::open`.
    fn class_arguments(&self, member: DeclRef) -> Option<Vec<Ty>> {
        match self.file(member.file).outline().terms.get(self.decl(member).qualifier) {
            Term::Apply { args, .. } => Some(self.written_types(member, args)),
            _ => None,
        }
    }

    /// Tells the members of a class's specialisations from each other, and from those of its template.
    pub(super) fn variant_of(&self, member: DeclRef) -> Option<u64> {
        let declared = self.decl(member);
        let class = match self.file(member.file).outline().terms.get(declared.qualifier) {
            Term::Apply { .. } if self.is_explicit_specialisation(member) => {
                return Some(digest(&(self.digest_all(&self.class_arguments(member)?), true)));
            }
            Term::Apply { .. } if let Some(Scope::Class(class)) = self.home_of(member) => class,
            _ => self.parent(member).filter(|_| !declared.has(flags::FRIEND))?,
        };
        let is_special = self.decl(class).kind.is_class() && self.decl(class).specialises.is_known();
        is_special.then(|| self.signature_digest(class))
    }
}

pub(super) struct Special {
    pub instance: Rc<Instance>,
    /// False if the arguments match only because too little is known of them.
    pub is_sure: bool,
}
