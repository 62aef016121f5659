//! Whether a call fits anything that its name means. Binding takes a sole candidate on trust; this does not.

use super::calls::{Call, Target};
use super::names::Meaning;
use super::ty::Type;
use super::unify::{Fit, Unifier};
use super::{Infer, Special, Strictness};
use crate::facts::{Decl, Flags, Kind, Name, Param, Passing, Term, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::{Certainty, Fault, FaultKind};

impl Infer<'_, '_> {
    pub fn call_misfit(&self, call: &Call, meaning: &Meaning) -> Option<Fault> {
        let named = self.decl(meaning.members().first()?.decl);
        let is_direct = named.kind.is_function() || named.kind.is_type() || named.kind == Kind::EnumMember;
        if !is_direct || named.has(Flags::PROPERTY) || self.is_wrapped_component(meaning.members()[0].decl) {
            return None;
        }
        let targets = self.targets(&self.callee_type(call, meaning), call.form);
        if self.dialect.may_run_another(self, &targets) {
            return None;
        }
        // Beside its overloads, an implementation's own signature cannot be called.
        let has_overloads = targets.iter().any(|target| !self.decl(target.member.decl).is_definition());
        let is_compiled = self.strictness(call.frame.file) == Strictness::Compiled;
        let is_hidden = |target: &&Target| {
            let is_sibling =
                |other: &Target| self.parent(other.member.decl) == self.parent(target.member.decl);
            is_compiled
                && has_overloads
                && self.decl(target.member.decl).is_definition()
                && targets.iter().all(is_sibling)
        };
        Fault::of_all(targets.iter().filter(|target| !is_hidden(target)).map(|target| {
            let is_configured = self.decl(target.member.decl).has(Flags::CONFIGURED);
            self.misfit(call, target).map(|fault| fault.doubtful_if(is_configured))
        }))
    }

    fn misfit(&self, call: &Call, target: &Target) -> Option<Fault> {
        let (decl, declared) = (target.member.decl, self.decl(target.member.decl));
        let is_spread = |&id| matches!(self.term(call.frame, id), Term::Unary { op: UnaryOp::Spread, .. });
        let is_loose = |file| self.strictness(file) == Strictness::Loose;
        if self.is_prelude(decl)
            || is_loose(call.frame.file)
            || is_loose(decl.file)
            || call.arguments.iter().any(is_spread)
        {
            return None;
        }
        let is_compiled = self.strictness(decl.file) == Strictness::Compiled;
        if self.has_other_parameters(decl) {
            return None;
        }
        if let Some(held_as) = self.held_as(decl) {
            let Type::Function(signature) = &held_as else { return None };
            let takes_void =
                signature.params.iter().skip(call.arguments.len()).all(|it| *it == Type::Nothing);
            let count = signature.count.as_ref()?;
            let fits =
                count.contains(&call.arguments.len()) || call.arguments.len() < *count.start() && takes_void;
            return (!fits).then(|| Fault::at(FaultKind::Count, decl, Certainty::Sure));
        }
        if !self.dialect.takes(self, call, target) {
            // A decorator may supply arguments.
            let known =
                (declared.flags & (Flags::STATIC | Flags::ABSTRACT | Flags::OVERRIDE)).bits().count_ones();
            let is_decorated = declared.kind.is_function()
                && self.file(decl.file).outline().attributes(decl.id).len() > known as usize;
            return Some(Fault::at(FaultKind::Count, decl, Certainty::sure_if(is_compiled || !is_decorated)));
        }
        let is_wrong = |index: usize| {
            let wanted = self.parameter_type(call, target, index).unwrap_or_default();
            self.dialect.refuses(self, &self.value(call.frame, call.arguments[index]), &wanted)
        };
        (is_compiled && (0..call.arguments.len()).any(is_wrong))
            .then(|| Fault::at(FaultKind::Types, decl, Certainty::Sure))
    }

    pub fn argument_names<'a>(&'a self, call: &'a Call) -> impl Iterator<Item = Name> + 'a {
        call.arguments.iter().filter_map(|&id| match self.term(call.frame, id) {
            Term::Named { name, .. } => Some(name),
            _ => None,
        })
    }

    /// Whether each required parameter gets an argument, by place or by name, and each argument a parameter.
    pub fn fills_parameters(&self, call: &Call, target: &Target) -> bool {
        let declared = self.decl(target.member.decl);
        let names: Vec<Name> = self.argument_names(call).collect();
        let Some(placed) = (call.arguments.len() - names.len()).checked_sub(self.receiver_count(target))
        else {
            return false;
        };
        let has_place = |param: &&Param| !param.variadic && param.passing != Passing::ByName;
        let by_place = placed.min(declared.params.iter().take_while(has_place).count());
        let rest = &declared.params[by_place..];
        let takes_any = |how: Passing| {
            rest.iter().any(|param| param.variadic && [how, Passing::Any].contains(&param.passing))
        };
        let is_for = |param: &Param, name: Name| param.name == name && param.passing != Passing::ByPlace;
        let may_omit =
            |param: &Param| param.optional || param.variadic || self.dialect.may_omit(self, target, param);
        rest.iter().all(|param| may_omit(param) || names.iter().any(|&name| is_for(param, name)))
            && (placed == by_place || takes_any(Passing::ByPlace))
            && (takes_any(Passing::ByName)
                || names.iter().all(|&name| rest.iter().any(|it| is_for(it, name))))
    }

    pub fn has_allocator(&self, class: DeclRef) -> bool {
        let declares =
            |class: DeclRef, name| !self.declared_under(class.file, Some(class.id), name).is_empty();
        let lineage = || self.lineage(&self.own_instance(class)).into_iter().map(|it| it.decl);
        let allocator = self.dialect.name_of(Special::Allocator);
        allocator.is_some_and(|name| lineage().any(|it| !self.is_prelude(it) && declares(it, name)))
    }

    /// Whether a value of one class is none of another. Most of what converts is not described, so only two
    /// known classes are compared, and only if `are_comparable` says so.
    pub fn are_unrelated(
        &self,
        given: &Type,
        wanted: &Type,
        are_comparable: impl Fn(&Decl, &Decl) -> bool,
    ) -> bool {
        let (Some(from), Some(to)) = (given.instance(), wanted.instance()) else { return false };
        let (source, goal) = (self.decl(from.decl), self.decl(to.decl));
        are_comparable(source, goal)
            && source.name != goal.name
            && (from.args.is_empty() || to.args.is_empty())
            && Unifier::new(self, &[]).unify(wanted, given) == Fit::No
    }
}
