//! Binds one site.

use itertools::Itertools;

use super::callees::Callees;
use super::choice::Choice;
use super::trials::{Argument, places};
use super::{Typing, is_vague, place_of, surely};
use crate::facts::modifiers::SEALED;
use crate::facts::{Access, Flags, Kind, Site, Term, TermId};
use crate::index::DeclRef;
use crate::resolve::infer::{Meaning, Module, Type, Want};
use crate::resolve::{Basis, Binding, Frame};

impl Typing<'_, '_, '_> {
    pub(super) fn bind(&self, frame: &Frame, site: &Site) -> Binding {
        let (binding, named) = match self.term(frame, site.term) {
            Term::Call { callee, .. } => (self.bind_call(frame, site), callee),
            Term::New { .. } | Term::Index { .. } => (self.bind_call(frame, site), site.term),
            _ => (self.bind_name(frame, site), site.term),
        };
        let is_virtual = site.access != Access::Import
            && binding.target.is_some_and(|it| self.is_dispatched(frame, named, it));
        binding.with(if is_virtual { Basis::VIRTUAL_CALL } else { Basis::empty() })
    }

    /// Binds an operator of either operand's class, or a method that takes no argument.
    pub(super) fn bind_implied(&self, frame: &Frame, site: &Site) -> Option<Binding> {
        let (holders, arguments) = match self.term(frame, site.term) {
            Term::Member { object, .. } => (vec![self.value(frame, object)], Vec::new()),
            Term::Binary { left, right, .. } => {
                let operands = vec![self.value(frame, left), self.value(frame, right)];
                (operands.clone(), operands)
            }
            _ => return None,
        };
        let of = |ty: &Type| self.member_of(ty, site.name, super::Sought::any(Want::Callee), place_of(frame));
        let found =
            holders.iter().filter(|it| surely(it).0.instance().is_some()).dedup().map(of).collect_vec();
        let members =
            found.iter().flat_map(Meaning::members).filter(|it| self.decl(it.decl).kind.is_function());
        let candidates = members
            .unique_by(|it| it.decl)
            .map(|it| super::callees::Candidate { member: it.clone(), level: 0 })
            .collect();
        let choice = self.choose_for(frame, &Callees { candidates, ..Callees::default() }, &arguments)?;
        let mut basis = Basis::RECEIVER_TYPE;
        basis.set(Basis::GUESSED_RECEIVER, holders.iter().any(|it| surely(it).1));
        basis.set(Basis::VIRTUAL_CALL, self.is_dispatched(frame, site.term, choice.best.member.decl));
        Some(self.bound_by(&choice, basis))
    }

    fn bind_name(&self, frame: &Frame, site: &Site) -> Binding {
        let want = if site.access == Access::Type { Want::Type } else { Want::Value };
        match self.meaning(frame, site.term, want) {
            Meaning::Members(members, basis) if site.access == Access::Import => {
                let all = members.iter().map(|it| it.decl).collect_vec();
                Binding {
                    ambiguous: all.len() > 1,
                    rivals: all[1..].to_vec(),
                    ..self.bound_to(&all[..1], basis)
                }
            }
            Meaning::Members(members, basis) => {
                let is_overloaded = members.len() > 1 && self.decl(members[0].decl).kind.is_function();
                let wanted = is_overloaded.then(|| self.signature(&self.settled(frame, site.term))).flatten();
                match wanted.and_then(|it| self.referenced(frame, site.term, &it.params)) {
                    Some((choice, _)) => self.bound_by(&choice, basis | Basis::ARGUMENT_TYPES),
                    None => self.bound_to(&members.iter().map(|it| it.decl).collect_vec(), basis),
                }
            }
            Meaning::Outside | Meaning::Unknown if let Some(choice) = self.extended(frame, site.term) => self
                .bound_by(
                    &choice,
                    if choice.best.doubts() > 0 { Basis::GUESSED_RECEIVER } else { Basis::RECEIVER_TYPE },
                ),
            Meaning::Module(Module::Spanning(path)) => {
                let scope = path.rsplit_once('.').map_or("", |it| it.0);
                let mut blocks =
                    self.named(site.name).filter(|it| it.kind == Kind::Namespace && &*it.scope == scope);
                let is_own = blocks.any(|it| !self.is_prelude(it.decl));
                if is_own { Binding::unresolved(Basis::QUALIFIED_NAME) } else { Binding::external() }
            }
            Meaning::Outside | Meaning::Module(_) => Binding::external(),
            Meaning::Unknown => self.bind_by_name(frame, site, site.term, None),
            Meaning::Type(_) | Meaning::Value(_) => Binding::unresolved(Basis::empty()),
        }
    }

    fn extended(&self, frame: &Frame, member: TermId) -> Option<Choice> {
        let Term::Member { object, name, .. } = self.term(frame, member) else { return None };
        Some(self.extension_property(&self.value(frame, object), name, place_of(frame))?.0)
    }

    fn bind_call(&self, frame: &Frame, site: &Site) -> Binding {
        let callees = self.callees(frame, site.term);
        let (basis, all) =
            (callees.basis(), callees.candidates.iter().map(|it| it.member.decl).collect_vec());
        if callees.held.is_some() {
            let through = callees.meaning.members().first().and_then(|it| self.shown(it.decl));
            return Binding { through, ..Binding::unresolved(Basis::THROUGH_VARIABLE) };
        }
        if let [class] = callees.meaning.members()
            && self.decl(class.decl).kind.is_type()
        {
            return self.bound_to(&[class.decl], basis);
        }
        if all.iter().all(|&it| self.is_prelude(it)) {
            return self.bind_unfit(frame, site, &callees);
        }
        let counted = self.by_count(frame, site.term, &callees);
        match counted[..] {
            // A sole candidate is taken on trust, so that its arguments need no types.
            [(only, 0)] if !callees.is_open => {
                self.bound_to(&[only], if all.len() > 1 { basis | Basis::ARGUMENT_COUNT } else { basis })
            }
            _ => match self.chosen(frame, site.term) {
                Some(choice) => {
                    let is_hidden = choice.best.level > 0
                        && (!choice.best.conversions[0].is_sure
                            || callees.receiver.as_ref().is_some_and(|it| is_vague(it) || surely(it).1));
                    let mut basis =
                        if choice.best.level > 0 { self.basis_of_extension(frame, &choice) } else { basis };
                    basis.set(Basis::ARGUMENT_TYPES, all.len() > 1);
                    let doubt = if is_hidden { Basis::GUESSED_RECEIVER } else { Basis::empty() };
                    self.bound_by(&choice, basis | doubt)
                }
                None => self.bind_unfit(frame, site, &callees),
            },
        }
    }

    fn basis_of_extension(&self, frame: &Frame, choice: &Choice) -> Basis {
        let is_seen = self.distance(frame.file, choice.best.member.decl.file).is_some();
        Basis::RECEIVER_TYPE | if is_seen { Basis::USING_NAMESPACE } else { Basis::NOT_INCLUDED }
    }

    /// The candidates that take the number and the names of a call's arguments, each with its level.
    pub(super) fn by_count(&self, frame: &Frame, id: TermId, callees: &Callees) -> Vec<(DeclRef, usize)> {
        let named = |&it: &TermId| match self.term(frame, it) {
            Term::Named { name, .. } => Argument { name, ..Argument::default() },
            _ => Argument::default(),
        };
        let arguments = [Argument::default()]
            .into_iter()
            .chain(self.written_arguments(frame, id).iter().map(named))
            .collect_vec();
        let takes = |&(decl, level): &(DeclRef, usize)| {
            let params = &self.decl(decl).params;
            let is_variadic = params.last().is_some_and(|it| it.variadic);
            places(params, &arguments[usize::from(level == 0)..], is_variadic, self.is_prelude(decl))
                .is_some()
        };
        callees.candidates.iter().map(|it| (it.member.decl, it.level)).filter(takes).collect()
    }

    /// Binds a call that none of the project's overloads is known to take.
    fn bind_unfit(&self, frame: &Frame, site: &Site, callees: &Callees) -> Binding {
        let own = |&(decl, level): &(DeclRef, usize)| (level == 0 && !self.is_prelude(decl)).then_some(decl);
        let all = callees.candidates.iter().map(|it| (it.member.decl, it.level)).collect_vec();
        let (call, place) = (self.call_at(frame, site.term), place_of(frame));
        let counted = self.by_count(frame, site.term, callees);
        if !callees.is_open && all.iter().any(|it| own(it).is_some()) {
            let is_default = self.written_arguments(frame, site.term).is_empty();
            if let Some(class) = callees
                .made
                .as_ref()
                .filter(|it| is_default && self.is_value_type(it))
                .and_then(Type::instance)
            {
                return self.bound_to(&[class.decl], callees.basis());
            }
            let nearest =
                if counted.is_empty() { &all } else { &counted }.iter().filter_map(own).collect_vec();
            let may_be_added =
                callees.receiver.is_some() && self.language.extensions(self, place, site.name).is_some();
            let doubt = if may_be_added { Basis::GUESSED_OVERLOAD } else { Basis::empty() };
            if !nearest.is_empty() {
                return self.bound_to(&nearest, callees.basis() | doubt);
            }
        }
        let is_closed = match (&callees.receiver, &callees.meaning) {
            (_, Meaning::Value(_)) => true,
            (Some(receiver), Meaning::Outside) => {
                !callees.is_open
                    && !self.is_library(receiver)
                    && self.language.extensions(self, place, site.name).is_none()
            }
            (None, Meaning::Outside) => callees.made.is_none() && !self.may_be_unseen(frame, site.name),
            _ => false,
        };
        match (&callees.meaning, &call) {
            (Meaning::Unknown, Some(call)) => self.bind_by_name(frame, site, call.callee, Some(call)),
            (Meaning::Unknown, None) => Binding::unresolved(Basis::empty()),
            _ if is_closed => Binding::unresolved(Basis::empty()),
            _ => Binding::external(),
        }
    }

    /// Whether a library may give a bare call its method.
    fn may_be_unseen(&self, frame: &Frame, name: crate::facts::Name) -> bool {
        let place = place_of(frame);
        self.classes_around(place).any(|it| self.ancestry(it).is_open)
            || self.language.imports_unknown_members(self, place)
            || self.in_frame(frame, name, super::Sought::any(Want::Callee)).is_some()
    }

    /// Whether an override may run in place of the method that was chosen.
    fn is_dispatched(&self, frame: &Frame, callee: TermId, method: DeclRef) -> bool {
        let named = if let Term::Apply { generic, .. } = self.term(frame, callee) { generic } else { callee };
        let is_of_base = match self.term(frame, named) {
            Term::Member { object, .. } | Term::Scoped { scope: object, .. } | Term::Index { object, .. } => {
                let own_names = self.file(frame.file).language().conventions.own_type_names;
                self.term(frame, object) == Term::Super
                    || matches!(self.term(frame, object), Term::Member { name, .. } if own_names.has(&name))
                        && self
                            .classes_around(place_of(frame))
                            .all(|it| Some(it) != self.value(frame, object).instance().map(|it| it.decl))
            }
            _ => false,
        };
        let declared = self.decl(method);
        let is_fixed = declared.has(Flags::PRIVATE | Flags::CONSTRUCTOR | SEALED)
            || declared.has(Flags::STATIC) && !declared.has(Flags::ABSTRACT);
        declared.is_overridable() && !is_fixed && !is_of_base
    }

    fn bound_by(&self, choice: &Choice, basis: Basis) -> Binding {
        let decls = [&choice.best].into_iter().chain(&choice.rivals).map(|it| it.member.decl).collect_vec();
        let mut binding = self.bound_to(&decls, basis);
        if self.is_prelude(decls[0]) && binding.target.is_some() {
            let rivals = binding.target.into_iter().chain(binding.rivals).collect();
            return Binding { rivals, ..Binding::unresolved(Basis::empty()) };
        }
        binding.ambiguous |= !choice.twins.is_empty();
        binding.rivals.extend(choice.twins.iter().filter_map(|it| self.shown(it.member.decl)));
        binding
    }

    /// Binds to the first of some declarations. What the text only implies gives way to what implies it.
    fn bound_to(&self, decls: &[DeclRef], basis: Basis) -> Binding {
        let written = |&decl: &DeclRef| match self.decl(decl) {
            implied if implied.flags.contains(Flags::HIDDEN | Flags::CONSTRUCTOR) => {
                self.parent(decl).unwrap_or(decl)
            }
            _ => decl,
        };
        let first = written(&decls[0]);
        match self.made_from(first) {
            Some(field) => {
                let binding = self.bind_members([field], basis | Basis::THROUGH_VARIABLE);
                Binding { through: binding.target, ..Binding::unresolved(binding.basis) }
            }
            None if self.decl(first).has(Flags::HIDDEN) => Binding::external(),
            None => self.bind_members(decls.iter().map(written), basis),
        }
    }

    /// The field that a generator makes a method of.
    fn made_from(&self, method: DeclRef) -> Option<DeclRef> {
        let declared = self.decl(method);
        let name = self.file(method.file).outline().terms.last_name(declared.specialises)?;
        let mut holders = std::iter::successors(self.parent(method), |&it| self.parent(it));
        holders.find_map(|it| {
            self.declared_by(it, name).into_iter().find(|&it| self.decl(it).kind == Kind::Field)
        })
    }
}
