//! Binds one site.

use itertools::Itertools;

use super::calls::{Call, Target};
use super::members::Side;
use super::names::{Meaning, Want};
use super::ty::{Member, Type};
use super::{Infer, Module, Place, Strictness};
use crate::facts::{Access, Flags, Kind, Name, Origin, Site, Term, TermId};
use crate::index::DeclRef;
use crate::resolve::{Basis, Binding, Frame};

impl Infer<'_, '_> {
    pub fn bind_site(&self, frame: &Frame, site: &Site) -> Binding {
        self.with_twins(frame, site, self.bind_in_this_build(frame, site))
    }

    pub fn bind_in_this_build(&self, frame: &Frame, site: &Site) -> Binding {
        if let Some(call) = self.call_at(frame, site.term) {
            return self.bind_call(&call, site);
        }
        let wants: &[Want] = match site.access {
            Access::Type => &[Want::Type],
            Access::Import => &[Want::Value, Want::Macro],
            _ => &[Want::Value],
        };
        let mut meanings = wants.iter().map(|&want| self.meaning(frame, site.term, want));
        match meanings.find_map(Meaning::known).unwrap_or_default() {
            Meaning::Value(ty)
                if site.access == Access::Read
                    && let Some(decl) = self.gathered(frame, site.term, &ty) =>
            {
                self.bind_members([decl], Basis::THROUGH_VARIABLE)
            }
            // A key means a member only where the type that is wanted there is known.
            Meaning::Members(members, basis)
                if site.access == Access::Init && basis.contains(Basis::GUESSED_RECEIVER) =>
            {
                Binding {
                    rivals: members.iter().filter_map(|it| self.shown(it.decl)).unique().collect(),
                    ..Binding::unresolved(Basis::empty())
                }
            }
            Meaning::Members(members, basis) => {
                // Writing a property runs its setter, which is the same symbol as its getter.
                self.bind_members(members.iter().map(|member| member.decl), basis)
            }
            Meaning::Outside | Meaning::Module(Module::Outside | Module::Prelude) => Binding::external(),
            Meaning::Unknown if site.origin == Origin::Framework => Binding::unresolved(Basis::empty()),
            Meaning::Unknown => self.bind_by_name(frame, site, site.term, None),
            Meaning::Type(_) | Meaning::Value(_) | Meaning::Module(_) => Binding::unresolved(Basis::empty()),
        }
    }

    /// Whether the project declares anything of a name.
    pub fn declares(&self, name: Name) -> bool {
        self.named(name).any(|entry| !self.is_prelude(entry.decl))
    }

    /// Binds a site that [`Term::Member`] stands for. It is never guessed by its name.
    pub fn bind_implied_method(&self, frame: &Frame, site: &Site) -> Option<Binding> {
        let meaning = self.declares(site.name).then(|| self.meaning(frame, site.term, Want::Callee))?;
        let Meaning::Members(members, basis) = meaning else { return None };
        Some(self.bind_members(members.iter().map(|it| it.decl), basis | Basis::VIRTUAL_CALL))
    }

    pub fn referent_of(&self, frame: &Frame, term: TermId) -> Option<DeclRef> {
        let meaning = match self.call_at(frame, term) {
            Some(call) => self.callee_meaning(&call),
            None => self.meaning(frame, term, Want::Value),
        };
        match meaning {
            Meaning::Value(ty) => self.shown(self.gathered(frame, term, &ty)?),
            meaning => self.declaration_behind(meaning),
        }
    }

    /// The function or the class that a record holds under its own name, as `{ list }` does. Under any
    /// other name, the part may only have the same type.
    fn gathered(&self, frame: &Frame, part: TermId, ty: &Type) -> Option<DeclRef> {
        let Term::Member { name, .. } = self.term(frame, part) else { return None };
        let decl = match ty {
            Type::Declared(functions) => functions.first()?.decl,
            Type::Class(of) => of.instance()?.decl,
            _ => return None,
        };
        (self.decl(decl).name == name).then_some(decl)
    }

    /// A module stands for its default export, which may be another module.
    fn declaration_behind(&self, meaning: Meaning) -> Option<DeclRef> {
        match meaning {
            Meaning::Module(module) => self.fuel.spend(|| self.declaration_behind(self.default_of(module)?)),
            Meaning::Members(members, basis) if !basis.is_guess() => {
                members.iter().find_map(|member| self.shown(member.decl))
            }
            _ => None,
        }
    }

    fn bind_call(&self, call: &Call, site: &Site) -> Binding {
        let meaning = self.callee_meaning(call);
        let (named, basis) = match &meaning {
            Meaning::Members(members, basis) => (members.first().map(|member| member.decl), *basis),
            Meaning::Outside if self.is_undeclared(call) => {
                return self.bind_by_name(call.frame, site, call.callee, Some(call));
            }
            Meaning::Outside | Meaning::Module(Module::Outside | Module::Prelude) => {
                return Binding::external();
            }
            Meaning::Unknown => return self.bind_by_name(call.frame, site, call.callee, Some(call)),
            Meaning::Type(_) | Meaning::Value(_) | Meaning::Module(_) => (None, Basis::empty()),
        };
        let kind = named.map(|decl| self.decl(decl).kind);
        let is_property = named.is_some_and(|decl| self.decl(decl).has(Flags::PROPERTY));
        if kind.is_some_and(|kind| matches!(kind, Kind::Macro | Kind::EnumMember))
            || named.is_some_and(|it| self.is_prelude(it))
        {
            return self.bind_members(meaning.members().iter().map(|member| member.decl), basis);
        }
        let callee = self.callee_type(call, &meaning);
        let is_direct = kind.is_some_and(|kind| kind.is_function() || kind.is_type()) && !is_property;
        let through = named.filter(|_| !is_direct || kind == Some(Kind::Type)).and_then(|it| self.shown(it));
        // A class or a function that a variable holds is still that class or function; what a call of
        // any other value runs is not known.
        let holds_declaration =
            callee.alternatives().iter().any(|it| matches!(it, Type::Class(_) | Type::Declared(_)));
        let targets = if holds_declaration { self.targets(&callee, call.form) } else { Vec::new() };
        if targets.is_empty() {
            return match (&callee, named) {
                (Type::Class(of), _) if matches!(**of, Type::Outside(..)) => {
                    Binding { through, ..Binding::external() }
                }
                (_, Some(constant)) if kind == Some(Kind::Variable) && self.dialect.calls_variables() => {
                    self.bind_members([constant], basis | Basis::THROUGH_VARIABLE)
                }
                (_, None) if let Some(field) = self.selected_field(call.frame, call.callee) => field,
                _ => Binding { through, ..Binding::unresolved(Basis::THROUGH_VARIABLE) },
            };
        }
        if basis.contains(Basis::GUESSED_RECEIVER)
            && self.strictness(call.frame.file) != Strictness::Loose
            && kind.is_some_and(Kind::is_function)
            && !targets.iter().any(|it| self.takes_count(call, it))
        {
            return Binding::unresolved(Basis::empty());
        }
        // Any code may put another function in a field.
        let is_replaceable = kind == Some(Kind::Field) && matches!(callee, Type::Declared(_));
        let is_guess = is_replaceable
            || callee.alternatives().iter().any(|it| !matches!(it, Type::Class(_) | Type::Declared(_)));
        let guess = if is_guess { Basis::GUESSED_RECEIVER } else { Basis::empty() };
        let mut binding = self.bind_targets(call, &targets, basis | guess);
        binding.basis.set(Basis::THROUGH_VARIABLE, !is_direct && !matches!(meaning, Meaning::Type(_)));
        // A constructor that is inherited is a use of the class that was named, too.
        let made = targets[0].makes.as_ref().filter(|_| is_direct).and_then(|made| self.shown(made.decl));
        Binding {
            through: through.or(made.filter(|_| self.decl(targets[0].member.decl).kind.is_function())),
            ..binding
        }
    }

    /// The field that a local was given by a selector, as in `useStore((state) => state.save)`.
    fn selected_field(&self, frame: &Frame, callee: TermId) -> Option<Binding> {
        let Term::Local(local) = self.term(frame, callee) else { return None };
        let call = self.call_at(frame, frame.body.as_ref()?.local(local)?.value)?;
        let selected = call.arguments.iter().find_map(|&argument| match self.term(frame, argument) {
            Term::Lambda { result, .. } if let Term::TypeOf(value) = self.term(frame, result) => Some(value),
            _ => None,
        })?;
        let (Term::Member { .. }, Meaning::Members(members, basis)) =
            (self.term(frame, selected), self.meaning(frame, selected, Want::Value))
        else {
            return None;
        };
        let is_passed_on = matches!(self.value(frame, selected), ty if !ty.says_nothing() && ty == self.value(frame, callee));
        is_passed_on
            .then(|| self.bind_members(members.iter().map(|it| it.decl), basis | Basis::THROUGH_VARIABLE))
    }

    /// Whether a callee is a name that nothing declares or imports, where that is no sign of the platform's.
    fn is_undeclared(&self, call: &Call) -> bool {
        let place = Place { file: call.frame.file, owner: call.frame.owner };
        let Term::Name(name) = self.term(call.frame, call.callee) else { return false };
        self.dialect.lists_all_globals() && self.dialect.look_up(self, place, name, Want::Callee).is_none()
    }

    fn bind_targets(&self, call: &Call, targets: &[Target], mut basis: Basis) -> Binding {
        if let Some(own) = self.dialect.bind_targets(self, call, targets, basis) {
            return own;
        }
        let is_one_symbol = targets.iter().map(|target| self.shown(target.member.decl)).all_equal();
        let is_one_receiver = targets.iter().map(|target| &target.member.this).all_equal();
        let chosen: Vec<&Target> = match is_one_symbol || !is_one_receiver {
            true => targets.iter().collect(),
            false => self.best_targets(call, targets).into_iter().map(|(target, _)| target).collect(),
        };
        basis.set(Basis::ARGUMENT_TYPES, chosen.len() < targets.len());
        basis.set(Basis::CONSTRUCTOR, chosen[0].makes.is_some());
        basis.set(
            Basis::VIRTUAL_CALL,
            chosen[0].makes.is_none() && self.is_dispatched(call, &chosen[0].member),
        );
        self.bind_members(chosen.iter().map(|target| target.member.decl), basis)
    }

    /// Whether an override may run in place of the method that lookup found.
    fn is_dispatched(&self, call: &Call, method: &Member) -> bool {
        let holder = self.parent(method.decl).map(|holder| self.decl(holder).kind);
        let is_of_base = matches!(self.term(call.frame, call.callee), Term::Member { object, .. } if self.term(call.frame, object) == Term::Super);
        let is_on_instance = !method.through_type && !is_of_base && holder.is_some_and(Kind::is_class);
        match holder {
            Some(Kind::Trait) => {
                method.this.instance().is_none_or(|it| self.decl(it.decl).kind == Kind::Trait)
            }
            _ => is_on_instance && self.decl(method.decl).kind == Kind::Method,
        }
    }

    /// Binds to the first of some declarations, and is a guess if they are not all one symbol.
    pub fn bind_members(&self, decls: impl IntoIterator<Item = DeclRef>, mut basis: Basis) -> Binding {
        let decls: Vec<DeclRef> = decls.into_iter().collect();
        let mut shown = decls.iter().filter_map(|&decl| self.shown(decl)).unique();
        let Some(target) = shown.next() else {
            let is_library = decls.iter().any(|&decl| self.is_prelude(decl));
            return if is_library { Binding::external() } else { Binding::unresolved(basis) };
        };
        let rivals: Vec<DeclRef> = shown.collect();
        let ambiguous = !rivals.is_empty();
        if ambiguous || decls.iter().any(|&decl| self.is_prelude(decl)) {
            basis |= Basis::GUESSED_OVERLOAD;
        }
        let twins = self.rival_definitions(target);
        if !twins.is_empty() {
            basis |= Basis::GUESSED_DEFINITION;
        }
        Binding { rivals: [rivals, twins].concat(), ambiguous, ..Binding::to(target, basis) }
    }

    pub fn bind_by_name(&self, frame: &Frame, site: &Site, id: TermId, call: Option<&Call>) -> Binding {
        let term = match self.term(frame, id) {
            Term::Apply { generic, .. } => self.term(frame, generic),
            term => term,
        };
        let place = Place { file: frame.file, owner: frame.owner };
        let receiver = self.receiver_of(frame, id);
        let is_from_library = receiver.as_ref().is_some_and(Type::is_from_library);
        let (is_in_library, own) = self.memos.namesakes.get_or(site.name, || {
            let all = self
                .named(site.name)
                .filter(|it| self.is_prelude(it.decl) || !matches!(it.kind, Kind::Import | Kind::Using));
            let (library, own): (Vec<_>, Vec<_>) = all.map(|it| it.decl).partition(|&it| self.is_prelude(it));
            (!library.is_empty(), own.into_iter().sorted_by_key(|&it| self.stable_order(it)).collect())
        });
        let is_member = matches!(term, Term::Member { .. });
        let fits = |kind: Kind| match term {
            Term::Member { .. } if call.is_some() => kind == Kind::Method,
            Term::Member { .. } => matches!(kind, Kind::Field | Kind::Method),
            // A bare name is never a method.
            Term::Name(_)
                if kind == Kind::Method && frame.owner.is_none_or(|it| self.decl(it).kind != Kind::Macro) =>
            {
                false
            }
            _ => {
                Want::Value.rank(kind).is_some() && !matches!(kind, Kind::Import | Kind::Using | Kind::Field)
            }
        };
        if own.is_empty() {
            let may_be_added =
                !(is_in_library || is_from_library || self.dialect.has_static_types() && is_member);
            return if may_be_added { Binding::unresolved(Basis::empty()) } else { Binding::external() };
        }
        let takes_arguments = |decl: DeclRef| {
            let target = Target { member: Member::free(decl), makes: None };
            !is_member || call.is_none_or(|call| self.takes_count(call, &target))
        };
        let is_in_test = self.is_test_code(frame.file, frame.owner);
        let is_in_reach = |decl: DeclRef| {
            let is_offered =
                !is_member || !self.dialect.has_static_types() || Side::Instance.offers(self.decl(decl));
            let is_checked = self.dialect.has_static_types() && is_member;
            is_offered
                && (is_in_test || !self.is_test_code(decl.file, Some(decl)))
                && (!is_checked || self.dialect.can_reach(self, place, decl))
        };
        let namesakes = self.nearest_first(frame.file, &own).filter(|&it| fits(self.decl(it).kind));
        let roots = namesakes.filter(|&decl| {
            takes_arguments(decl)
                && is_in_reach(decl)
                && self.dialect.overridden(self, decl).iter().all(|&it| self.is_prelude(it))
        });
        let mut binding = self.guess(
            frame.file,
            roots
                .filter_map(|it| self.shown(it))
                .unique()
                .take(2 * crate::resolve::guess::MAX_RIVALS)
                .collect(),
            is_in_library || is_from_library || site.access == Access::Init,
            Basis::empty(),
        );
        let is_method = binding.target.is_some_and(|target| self.decl(target).kind == Kind::Method);
        binding.basis.set(Basis::VIRTUAL_CALL, call.is_some() && is_method);
        binding
    }
}
