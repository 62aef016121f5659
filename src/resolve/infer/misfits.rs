//! Whether a call fits anything that its name means. Binding takes a sole candidate on trust; this does not.

use super::calls::{Call, Form, Target};
use super::names::Meaning;
use super::ty::Type;
use super::unify::{Fit, Unifier};
use super::{Infer, Strictness};
use crate::facts::{Decl, Flags, Kind, Name, Param, Passing, Term, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::{Certainty, Fault, FaultKind};

impl Infer<'_, '_> {
    pub(super) fn call_misfit(&self, call: &Call, meaning: &Meaning) -> Option<Fault> {
        let named = self.decl(meaning.members().first()?.decl);
        let is_direct = named.kind.is_function() || named.kind.is_type() || named.kind == Kind::EnumMember;
        if !is_direct || named.has(Flags::PROPERTY) || self.is_wrapped_component(meaning.members()[0].decl) {
            return None;
        }
        let targets = self.targets(&self.callee_type(call, meaning), call.form);
        if self.may_run_unseen_impl(&targets) {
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
        let fits = match call.form {
            Form::Literal => !self.traits.is_statically_typed || self.sets_all_fields(call, decl),
            _ if declared.kind.is_function() || self.traits.is_statically_typed => self.takes(call, target),
            // With no constructor written, a decorator or a base may make one from the fields.
            _ if self.has_foreign_base(decl) || self.has_allocator(decl) => true,
            _ if is_compiled => call.arguments.is_empty(),
            _ => {
                self.argument_names(call).all(|name| self.has_member(decl, name))
                    && self.fills_record(call, decl)
            }
        };
        if !fits {
            // A decorator may supply arguments.
            let known =
                (declared.flags & (Flags::STATIC | Flags::ABSTRACT | Flags::OVERRIDE)).bits().count_ones();
            let is_decorated =
                declared.kind.is_function() && declared.start_line + known < declared.position.line;
            return Some(Fault::at(FaultKind::Count, decl, Certainty::sure_if(is_compiled || !is_decorated)));
        }
        let is_wrong = |index: usize| {
            let wanted = self.parameter_type(call, target, index).unwrap_or_default();
            self.cannot_pass(&self.value(call.frame, call.arguments[index]), &wanted)
        };
        (is_compiled && (0..call.arguments.len()).any(is_wrong))
            .then(|| Fault::at(FaultKind::Types, decl, Certainty::Sure))
    }

    fn argument_names<'a>(&'a self, call: &'a Call) -> impl Iterator<Item = Name> + 'a {
        call.arguments.iter().filter_map(|&id| match self.term(call.frame, id) {
            Term::Named { name, .. } => Some(name),
            _ => None,
        })
    }

    /// Whether each required parameter gets an argument, by place or by name, and each argument a parameter.
    fn takes(&self, call: &Call, target: &Target) -> bool {
        let declared = self.decl(target.member.decl);
        let lacks_receiver = declared.kind == Kind::Method
            && declared.has(Flags::STATIC)
            && matches!(self.term(call.frame, call.callee), Term::Member { .. });
        if self.traits.is_statically_typed && lacks_receiver {
            return false;
        }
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
        let may_omit = |param: &Param| param.optional || param.variadic || self.takes_void(target, param);
        rest.iter().all(|param| may_omit(param) || names.iter().any(|&name| is_for(param, name)))
            && (placed == by_place || takes_any(Passing::ByPlace))
            && (takes_any(Passing::ByName)
                || names.iter().all(|&name| rest.iter().any(|it| is_for(it, name))))
    }

    /// Whether a parameter needs no argument because its type may be `void`. Types do not tell that from `null`.
    fn takes_void(&self, target: &Target, param: &Param) -> bool {
        let member = &target.member;
        if self.traits.is_statically_typed || self.strictness(member.decl.file) != Strictness::Compiled {
            return false;
        }
        let outline = self.file(member.decl.file).outline();
        let head = outline.signature(self.decl(member.decl));
        let is_alternative = matches!(outline.terms.get(param.ty), Term::Either(..))
            && (head.contains("| void") || head.contains("void |"));
        let ty = self.declared(member.decl, param.ty);
        is_alternative || self.substitute(&ty, member.holder.as_ref(), &member.this) == Type::Nothing
    }

    fn sets_all_fields(&self, call: &Call, record: DeclRef) -> bool {
        let names: Vec<Name> = self.argument_names(call).collect();
        let mut fields = self.file(record.file).outline().children(record.id).map(|(_, decl)| decl);
        self.decl(record).kind == Kind::Union
            || fields.all(|it| {
                it.kind != Kind::Field
                    || !it.is_listed()
                    || it.condition != self.decl(record).condition
                    || names.contains(&it.name)
            })
    }

    /// Whether a constructor that is made from fields gets enough arguments, and not too many.
    fn fills_record(&self, call: &Call, class: DeclRef) -> bool {
        let lineage = self.lineage(&self.own_instance(class));
        let mut members: Vec<&Decl> = Vec::new();
        for holder in lineage.iter().map(|it| it.decl).filter(|&it| !self.is_prelude(it)) {
            if !self.decl(holder).has(Flags::RECORD) {
                return true;
            }
            members.extend(self.file(holder.file).outline().children(holder.id).map(|(_, member)| member));
        }
        let names: Vec<Name> = self.argument_names(call).collect();
        // Another member of the name may be its default.
        let is_alone = |name: Name| members.iter().filter(|it| it.name == name).count() == 1;
        let needed = members
            .iter()
            .filter(|it| it.has(Flags::REQUIRED) && !names.contains(&it.name) && is_alone(it.name));
        let fields = members.iter().filter(|it| it.kind == Kind::Field && !it.has(Flags::STATIC));
        (needed.count()..=fields.count()).contains(&(call.arguments.len() - names.len()))
    }

    pub(super) fn has_allocator(&self, class: DeclRef) -> bool {
        let declares = |class: DeclRef, name| {
            !self.declared_under(class.file, Some(class.id), Name::new(name)).is_empty()
        };
        let lineage = || self.lineage(&self.own_instance(class)).into_iter().map(|it| it.decl);
        self.traits
            .allocator
            .is_some_and(|name| lineage().any(|it| !self.is_prelude(it) && declares(it, name)))
    }

    fn has_member(&self, class: DeclRef, name: Name) -> bool {
        let lineage = self.lineage(&self.own_instance(class));
        lineage.iter().any(|it| !self.declared_under(it.decl.file, Some(it.decl.id), name).is_empty())
    }

    /// Only two known classes are compared, since most of what converts is not described.
    pub(super) fn cannot_pass(&self, given: &Type, wanted: &Type) -> bool {
        let (Some(from), Some(to)) = (given.instance(), wanted.instance()) else { return false };
        let (source, goal) = (self.decl(from.decl), self.decl(to.decl));
        let is_concrete = |kind| match self.traits.is_statically_typed {
            true => matches!(kind, Kind::Struct | Kind::Enum | Kind::Union),
            false => kind == Kind::Class,
        };
        is_concrete(source.kind)
            && is_concrete(goal.kind)
            && source.name != goal.name
            && (from.args.is_empty() || to.args.is_empty())
            && !self.dialect.may_convert(&source.name, &goal.name)
            && Unifier::new(self, &[]).unify(wanted, given) == Fit::No
    }
}
