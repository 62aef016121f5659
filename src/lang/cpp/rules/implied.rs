//! Binds the calls that the language makes by itself. `extract::implied` says what their sites hold.

use std::rc::Rc;

use super::Cpp;
use super::conditions::Verdict;
use super::conversions::UserConversions;
use super::frame::Frame;
use super::lookup::{Meaning, Member};
use super::overloads::{Arguments, Call, Choice};
use super::ty::{Instance, Ty, Value};
use crate::facts::{Flags, Kind, Name, Site, Term, TermId, UnaryOp};
use crate::lang::cpp::flags;
use crate::name;
use crate::resolve::{Basis, Binding, Certainty, Fault, MemberSort};

/// A place at which calls are implied.
#[derive(Clone, Copy)]
pub(super) struct At<'f> {
    pub frame: &'f Frame,
    pub condition: Name,
}

impl Cpp<'_, '_> {
    pub(super) fn bind_implied(&self, frame: &Frame, site: &Site) -> Option<Binding> {
        let at = At { frame, condition: site.condition };
        match self.term(frame, site.term) {
            _ if site.name == name!("operator bool") => self.truth(at, &self.value(frame, site.term)),
            _ if site.name.starts_with("operator") && !site.name[8..].starts_with(char::is_alphanumeric) => {
                self.operation(at, site)
            }
            Term::Unary { op: UnaryOp::Destroy, operand } => {
                let is_deleted = matches!(self.term(frame, operand), Term::Unary { op: UnaryOp::Deref, .. });
                self.destruction(at, &self.value(frame, operand), is_deleted)
            }
            Term::Construct { ty, args } => {
                let arguments = Arguments::Terms(self.terms(frame).items(args));
                self.construction(at, &self.type_of(frame, self.type_name(frame, ty)), arguments)
            }
            Term::Cast { ty, value } => {
                let value = self.value(frame, value);
                let is_inferred = self.has_auto(frame, ty);
                let wanted = if is_inferred {
                    self.inferred_type(frame, ty, &value.ty)
                } else {
                    self.type_of(frame, ty)
                };
                self.conversion(at, &value, &wanted)
            }
            _ => None,
        }
    }

    pub(super) fn implied_fault(&self, frame: &Frame, site: &Site) -> Option<Fault> {
        match self.term(frame, site.term) {
            Term::Construct { ty, args } => self.construction_misfit(
                frame,
                site,
                &self.type_of(frame, self.type_name(frame, ty)),
                args,
                true,
            ),
            // The compiler supplies `=` and may rewrite comparisons.
            Term::Binary { .. } | Term::Index { .. } if site.name != name!("operator=") => {
                let operands = self.operands(frame, site.term);
                let class = self.own_class(frame, &operands.first()?.ty)?;
                let converts =
                    self.members(class.decl, MemberSort::Flagged(flags::CONVERSION.bits())).next().is_some();
                let is_closed = !converts
                    && !self.has_unknown_base(&class, frame.file)
                    && !operands.iter().any(|it| it.ty.is_vague());
                (is_closed && self.bind_implied(frame, site).is_none())
                    .then(|| Fault::missing(Certainty::Likely))
            }
            _ => None,
        }
    }

    fn declares(&self, name: Name) -> bool {
        self.memos.own_names.get_or(name, || self.named(name).any(|entry| !self.is_prelude(entry.decl)))
    }

    /// The class of a value, if the project defines it.
    pub(super) fn own_class(&self, frame: &Frame, ty: &Ty) -> Option<Rc<Instance>> {
        let class =
            ty.instance().filter(|it| !self.is_prelude(it.decl) && self.decl(it.decl).kind.is_class())?;
        Some(self.complete(class, frame.file))
    }

    /// Unlike a written call, it is no sign that this build has its callee.
    fn implied_binding(&self, at: At, call: &Call, mut choice: Choice, is_guess: bool) -> Option<Binding> {
        let decl = choice.member.decl;
        if !choice.fits
            || self.decl(decl).has(Flags::DELETED)
            || self.verdict(at.frame.file, at.condition, decl) < Verdict::ByDefault
        {
            return None;
        }
        choice.basis.set(Basis::CONSTRUCTOR, self.decl(decl).has(Flags::CONSTRUCTOR));
        choice.basis.set(Basis::VIRTUAL_CALL, self.is_virtual(decl));
        let guess = if is_guess { Basis::GUESSED_RECEIVER } else { Basis::empty() };
        Some(self.bind_choice(call, choice).with(guess))
    }

    /// The method of a name that takes some arguments, with the call of it.
    pub(super) fn method<'a>(
        &self,
        at: At<'a>,
        object: &Value,
        name: Name,
        arguments: Arguments<'a>,
    ) -> Option<(Call<'a>, Choice)> {
        let Meaning::Decls(found) = self.member_of(at.frame, object, name) else { return None };
        let call = Call {
            object: Some(object.clone()),
            condition: at.condition,
            checks_only_candidate: true,
            ..Call::new(at.frame, arguments)
        };
        let choice = self.choose(&call, &found.members).filter(|choice| choice.fits)?;
        Some((call, choice))
    }

    pub(super) fn method_call(
        &self,
        at: At,
        object: &Value,
        name: Name,
        arguments: Arguments,
    ) -> Option<Binding> {
        self.own_class(at.frame, &object.ty)?;
        let (call, choice) = self.method(at, object, name, arguments)?;
        self.implied_binding(at, &call, choice, object.guessed)
    }

    pub(super) fn operands(&self, frame: &Frame, operation: TermId) -> Vec<Value> {
        match self.term(frame, operation) {
            Term::Binary { left, right, .. } | Term::Index { object: left, index: right } => {
                vec![self.value(frame, left), self.value(frame, right)]
            }
            Term::Unary { operand, .. } => vec![self.value(frame, operand)],
            _ => Vec::new(),
        }
    }

    fn operation(&self, at: At, site: &Site) -> Option<Binding> {
        // Since C++20, two operators stand for all the comparisons.
        let stand_in = match &site.name[8..] {
            "!=" => name!("operator=="),
            "<" | ">" | "<=" | ">=" => name!("operator<=>"),
            "!" => name!("operator bool"),
            _ => site.name,
        };
        let names = [site.name, stand_in].into_iter().filter(|&name| self.declares(name));
        let operands = std::cell::LazyCell::new(|| self.operands(at.frame, site.term));
        itertools::Itertools::dedup(names).find_map(|name| self.operator(at, name, &operands))
    }

    pub(super) fn operator(&self, at: At, name: Name, operands: &[Value]) -> Option<Binding> {
        let (call, choice) = self.overload(at, name, operands)?;
        self.implied_binding(at, &call, choice, operands[0].guessed)
    }

    pub(super) fn overload<'a>(
        &self,
        at: At<'a>,
        name: Name,
        operands: &'a [Value],
    ) -> Option<(Call<'a>, Choice)> {
        let is_own = |value: &Value| value.ty.instance().is_some_and(|it| !self.is_prelude(it.decl));
        let (first, rest) = operands.split_first().filter(|_| operands.iter().any(is_own))?;
        if name == name!("operator=") && !self.takes_assignment(at, first, rest.first()?) {
            return None;
        }
        let member = is_own(first).then(|| self.method(at, first, name, Arguments::Values(rest))).flatten();
        // With an operand of no known type, only the other can show that a function is meant.
        let is_shown = |(_, choice): &(Call, Choice)| {
            let function = &choice.member;
            let takes = |(param, operand): (&crate::facts::Param, &Value)| {
                let ty = self.declared_type(function.decl, param.ty, function.class.clone());
                is_own(operand) && ty.instance().is_some()
            };
            self.decl(function.decl).params.iter().zip(operands).any(takes)
                && (choice.is_sure
                    || self.is_class(&first.ty)
                    || operands.iter().all(|it| !self.is_scalar(&it.ty)))
        };
        member.or_else(|| self.free_operator(at.frame, name, operands).filter(is_shown))
    }

    /// Whether an object's own class declares the assignment. One that the compiler supplies hides those of bases.
    fn takes_assignment(&self, at: At, object: &Value, value: &Value) -> bool {
        let Some(class) = self.own_class(at.frame, &object.ty) else { return false };
        let mut own = self
            .declared_in(class.decl, name!("operator="))
            .map(|it| Member { decl: it.decl, class: Some(class.clone()) });
        let is_copy = self.same_type(object.ty.bare(), value.ty.bare()) == Some(true);
        own.any(|member| !is_copy || self.is_copy_constructor(&member, &object.ty))
    }

    fn truth(&self, at: At, value: &Value) -> Option<Binding> {
        self.declares(name!("operator bool"))
            .then(|| self.method_call(at, value, name!("operator bool"), Arguments::Values(&[])))?
    }

    /// An object that is deleted, or that a pointer owns, may be of a derived class.
    fn destruction(&self, at: At, object: &Value, is_deleted: bool) -> Option<Binding> {
        let ty = if let Ty::Array(element) = object.ty.bare() { element } else { &object.ty };
        let is_owner =
            |it: &&Rc<Instance>| self.is_prelude(it.decl) && self.decl(it.decl).name == name!("unique_ptr");
        let held =
            ty.instance().filter(is_owner).filter(|_| !is_deleted).and_then(|owner| owner.args.first());
        let class = self.own_class(at.frame, held.unwrap_or(ty))?;
        let name = Name::new(&format!("~{}", self.decl(class.decl).name));
        let destructor = self.declared_in(class.decl, name).find(|entry| entry.kind == Kind::Method)?.decl;
        let call = Call { condition: at.condition, ..Call::new(at.frame, Arguments::Values(&[])) };
        let choice = self.choose(&call, &[Member { decl: destructor, class: Some(class.clone()) }])?;
        let mut binding = self.implied_binding(at, &call, choice, object.guessed || class.guessed)?;
        binding.basis.set(
            Basis::VIRTUAL_CALL,
            binding.basis.contains(Basis::VIRTUAL_CALL) && (is_deleted || held.is_some()),
        );
        Some(binding)
    }

    /// Only a constructor that the project declares counts.
    pub(super) fn construction(&self, at: At, ty: &Ty, arguments: Arguments) -> Option<Binding> {
        let (call, choice) = self.constructor(at, ty, arguments)?;
        self.implied_binding(at, &call, choice, self.own_class(at.frame, ty)?.guessed)
    }

    pub(super) fn constructor<'a>(
        &self,
        at: At<'a>,
        ty: &Ty,
        arguments: Arguments<'a>,
    ) -> Option<(Call<'a>, Choice)> {
        let mut constructors = self.constructors_of(&self.own_class(at.frame, ty)?);
        let call = Call { condition: at.condition, ..Call::new(at.frame, arguments) };
        let only = Some(&call)
            .filter(|_| !constructors.is_empty())
            .map(|call| self.argument_values(call))
            .filter(|all| all.len() == 1);
        let is_copy = only.is_some_and(|only| self.same_type(only[0].ty.bare(), ty.bare()) == Some(true));
        constructors.retain(|member| !is_copy || self.is_copy_constructor(member, ty));
        let choice = self.choose(&call, &constructors)?;
        Some((call, choice))
    }

    /// The constructor or the operator by which a value becomes a variable, a parameter or a result.
    pub(super) fn conversion(&self, at: At, value: &Value, wanted: &Ty) -> Option<Binding> {
        if value.ty.is_vague() || wanted.is_vague() {
            return None;
        }
        let (given, made) = (self.own_class(at.frame, &value.ty), self.own_class(at.frame, wanted));
        let is_reference = matches!(wanted, Ty::Reference(_) | Ty::RvalueReference(_));
        if let (Some(given), Some(made)) = (&given, &made)
            && self.distance(given, made, at.frame.file).is_some()
        {
            // A temporary is made in its place.
            let is_copied = !is_reference && (value.is_place || value.is_moved);
            return is_copied
                .then(|| self.construction(at, wanted, Arguments::Values(std::slice::from_ref(value))))?;
        }
        if let Ty::List(items) = &value.ty {
            return self.construction(at, wanted, Arguments::Values(items));
        }
        let by_constructor = made.and_then(|class| {
            let mut constructors = self.constructors_of(&class);
            constructors.retain(|it| {
                !self.decl(it.decl).has(flags::EXPLICIT) && !self.is_copy_constructor(it, wanted)
            });
            let call = Call {
                condition: at.condition,
                checks_only_candidate: true,
                user_conversions: UserConversions::Spent,
                ..Call::new(at.frame, Arguments::Values(std::slice::from_ref(value)))
            };
            let choice = self.choose(&call, &constructors)?;
            let is_guess = value.guessed || !choice.is_sure;
            self.implied_binding(at, &call, choice, is_guess)
        });
        by_constructor.or_else(|| self.conversion_operator(at, value, &given?, wanted))
    }

    fn conversion_operator(
        &self,
        at: At,
        value: &Value,
        class: &Rc<Instance>,
        wanted: &Ty,
    ) -> Option<Binding> {
        let lineage = self.lineage(class, at.frame.file).into_iter();
        let operators = lineage.flat_map(|(class, _)| {
            self.members(class.decl, MemberSort::Flagged(flags::CONVERSION.bits()))
                .map(move |decl| Member { decl, class: Some(class.clone()) })
        });
        let fit = |member: Member| {
            let result = self.declared_value(&member, member.class.clone());
            Some((self.fit(at.frame, &result, wanted, UserConversions::Spent)?, self.decl(member.decl).name))
        };
        let (_, name) =
            operators.filter(|it| !self.decl(it.decl).has(flags::EXPLICIT)).filter_map(fit).min()?;
        self.method_call(at, value, name, Arguments::Values(&[]))
    }
}
