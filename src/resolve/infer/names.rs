//! What a name or a path means where it is written.

use itertools::Itertools;
use smallvec::SmallVec;

use super::ty::{Member, Type};
use super::{Infer, Module, Place};
use crate::facts::{Flags, Kind, Name, Param, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::{Basis, Frame};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Want {
    Value,
    /// A value that is called: a method rather than a field of its name.
    Callee,
    /// A type or a module.
    Type,
    Macro,
}

impl Want {
    /// How well a kind of declaration suits, if at all. Within one scope the best hides the rest.
    pub fn rank(self, kind: Kind) -> Option<u8> {
        let is_module = matches!(kind, Kind::Module | Kind::Namespace);
        match self {
            Want::Macro => (kind == Kind::Macro).then_some(0),
            _ if matches!(kind, Kind::Macro | Kind::Impl | Kind::Setting | Kind::Route | Kind::Test) => None,
            Want::Type if kind.is_type() => Some(3),
            Want::Type => Some(if is_module { 2 } else { 1 }),
            Want::Callee if kind.is_function() => Some(5),
            _ if kind.is_function() || kind.is_data() => Some(4),
            _ if matches!(kind, Kind::Interface | Kind::Trait | Kind::Type) => Some(1),
            _ => Some(if is_module { 2 } else { 3 }),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Meaning {
    Members(SmallVec<[Member; 1]>, Basis),
    /// A type that has no declaration to point at: a parameter, or the receiver's.
    Type(Type),
    /// A value that has none: a local, or a part of a record.
    Value(Type),
    Module(Module),
    Outside,
    #[default]
    Unknown,
}

impl Meaning {
    pub fn of(members: impl IntoIterator<Item = Member>) -> Option<Meaning> {
        let members: SmallVec<_> = members.into_iter().collect();
        (!members.is_empty()).then(|| Meaning::Members(members, Basis::empty()))
    }

    pub fn with(mut self, more: Basis) -> Meaning {
        if let Meaning::Members(_, basis) = &mut self {
            *basis |= more;
        }
        self
    }

    pub fn members(&self) -> &[Member] {
        match self {
            Meaning::Members(members, _) => members,
            _ => &[],
        }
    }

    pub fn known(self) -> Option<Meaning> {
        (!matches!(self, Meaning::Unknown)).then_some(self)
    }
}

impl Infer<'_, '_> {
    pub fn meaning(&self, frame: &Frame, id: TermId, want: Want) -> Meaning {
        let place = Place { file: frame.file, owner: frame.owner };
        self.fuel.spend(|| match self.term(frame, id) {
            _ if let Some(own) = self.dialect.meaning(self, frame, id, want) => own,
            Term::Name(name) => self.visible(place, name, want),
            Term::Builtin(name) => self.in_prelude(name, want).unwrap_or(Meaning::Outside),
            Term::Module(specifier) => {
                self.find_module(place, specifier).map(Meaning::Module).unwrap_or_default()
            }
            Term::Apply { generic, .. } => self.meaning(frame, generic, want),
            Term::Unary { op: UnaryOp::Macro, operand } => self.meaning(frame, operand, Want::Macro),
            Term::Scoped { scope, name } => {
                self.in_container(frame, scope, name, want).with(Basis::QUALIFIED_NAME)
            }
            Term::Member { object, name, .. } if want == Want::Type => {
                self.in_container(frame, object, name, want)
            }
            Term::Member { object, name, .. } => self.member(&self.value(frame, object), name, want, place),
            Term::This if want != Want::Value => Meaning::Type(self.type_of(frame, id)),
            _ if want == Want::Type => Meaning::Type(self.type_of(frame, id)),
            _ => Meaning::Value(self.value(frame, id)),
        })
    }

    /// The meaning of `scope::name`.
    fn in_container(&self, frame: &Frame, scope: TermId, name: Name, want: Want) -> Meaning {
        let place = Place { file: frame.file, owner: frame.owner };
        let container = match self.term(frame, scope) {
            Term::Root => {
                return self
                    .dialect
                    .ambient_module(self, place, name)
                    .map_or(Meaning::Outside, Meaning::Module);
            }
            Term::Local(_) => Meaning::Value(self.value(frame, scope)),
            _ => self.meaning(frame, scope, Want::Type),
        };
        // A standard module may be named after a type, and the prelude keeps no modules.
        if let ([first, ..], Term::Scoped { .. }) = (container.members(), self.term(frame, scope))
            && self.is_prelude(first.decl)
            && self.dialect.is_standard_module(&self.decl(first.decl).name)
            && let Some(found) = self.in_prelude(name, want)
        {
            return found;
        }
        let is_value = container.members().first().is_some_and(|it| self.decl(it.decl).kind.is_data());
        let ty = match container {
            Meaning::Module(module) => Type::Module(module),
            Meaning::Value(ty) => ty,
            _ if is_value => self.value_meant(&container),
            _ => match self.module_meant(&container) {
                Some(module) => Type::Module(module),
                None => self.type_meant(frame, scope, &container).class(),
            },
        };
        self.member(&ty, name, want, place)
    }

    /// The symbols that some names lead to from a module, as a type, a value or a macro.
    pub fn along_path(&self, start: Module, path: &[Name], from: Place) -> Vec<DeclRef> {
        let Some((&last, steps)) = path.split_last() else { return Vec::new() };
        let step = |container: Type, &name: &Name| {
            let meaning = self.member(&container, name, Want::Type, from);
            match self.module_meant(&meaning) {
                Some(module) => Type::Module(module),
                None => Type::union(meaning.members().iter().map(|it| self.instantiate(it, &[]))).class(),
            }
        };
        let container = steps.iter().fold(Type::Module(start), step);
        let wants = [Want::Callee, Want::Value, Want::Type, Want::Macro];
        let meanings = wants.map(|want| self.member(&container, last, want, from));
        meanings.iter().flat_map(Meaning::members).filter_map(|it| self.shown(it.decl)).unique().collect()
    }

    pub fn visible(&self, place: Place, name: Name, want: Want) -> Meaning {
        self.fuel.remember(&self.memos.names, (place, name, want), || {
            // What a macro's body names is found where the macro is used.
            let is_in_macro = place.owner.is_some_and(|owner| self.decl(owner).kind == Kind::Macro);
            self.dialect.look_up(self, place, name, want).unwrap_or(if is_in_macro {
                Meaning::Unknown
            } else {
                Meaning::Outside
            })
        })
    }

    /// Looks in the declarations around a place, in its module, through its stars, and in the globals.
    pub fn in_lexical_scopes(&self, place: Place, name: Name, want: Want) -> Option<Meaning> {
        let mut scope = place.owner;
        while let Some(decl) = scope.filter(|&decl| !self.is_inline_module(decl)) {
            if let Some(found) = self.in_declaration(place, decl, name, want) {
                return Some(found.with(Basis::ENCLOSING_SCOPE));
            }
            scope = self.parent(decl);
        }
        let module = scope.map(|decl| decl.id);
        let mut own = self.declared_under(place.file, module, name);
        own.retain(|decl| self.decl(*decl).kind != Kind::Using);
        // What this build leaves out hides nothing.
        if self.build == 0
            && !own.is_empty()
            && own.iter().all(|&it| self.is_left_out(it))
            && place.owner.is_some_and(|it| !self.is_left_out(it))
            && let Some(found) =
                self.through_stars(place, module, name, want).or_else(|| self.in_prelude(name, want))
        {
            return Some(found);
        }
        self.follow(own.iter().copied(), want)
            .map(|found| self.unless_rebound(found.with(Basis::SAME_FILE), &own, want, &mut Vec::new()))
            .or_else(|| {
                self.dialect
                    .ambient_module(self, place, name)
                    .filter(|_| want == Want::Type)
                    .map(Meaning::Module)
            })
            .or_else(|| self.through_stars(place, module, name, want))
            .or_else(|| self.global(place, name, want))
            .or_else(|| self.in_prelude(name, want))
    }

    /// Whether a declaration is a module written in place, inside which outer names are not seen.
    pub fn is_inline_module(&self, decl: DeclRef) -> bool {
        self.decl(decl).kind == Kind::Module && !self.decl(decl).ty.is_known()
    }

    pub fn in_declaration(&self, place: Place, scope: DeclRef, name: Name, want: Want) -> Option<Meaning> {
        let declared = self.decl(scope);
        // An associated type has no bare name.
        let is_associated =
            |it: &Param| declared.kind == Kind::Trait && it.optional && !it.default.is_known();
        let generic = declared.generics.iter().position(|it| it.name == name && !is_associated(it));
        if let Some(index) = generic.filter(|_| want != Want::Macro) {
            return Some(Meaning::Type(Type::Param(scope, index)));
        }
        if declared.kind.is_class() || matches!(declared.kind, Kind::Enum | Kind::EnumMember | Kind::Impl) {
            // Members are not in scope, but a type that exists only for a member's sake is declared beside it.
            let own = self.declared_under(scope.file, Some(scope.id), name).into_iter();
            let is_seen =
                |&decl: &DeclRef| self.decl(decl).has(Flags::HIDDEN) && self.decl(decl).kind.is_class();
            return self.follow(own.filter(is_seen), want);
        }
        let own = self.declared_under(scope.file, Some(scope.id), name).into_iter();
        self.follow(own.filter(|&decl| self.decl(decl).kind != Kind::Using), want)
            .or_else(|| self.through_stars(place, Some(scope.id), name, want))
    }

    /// What one scope declares under a name, with imports followed to what they import.
    pub fn follow(&self, declared: impl Iterator<Item = DeclRef>, want: Want) -> Option<Meaning> {
        let declared: SmallVec<[DeclRef; 2]> = declared.collect();
        if declared.iter().map(|&it| self.decl(it).condition).all_equal() {
            return self.follow_all(&declared, want);
        }
        let built = self.in_this_build(declared.to_vec(), |&it| it);
        self.follow_all(&built, want).or_else(|| self.follow_all(&declared, want))
    }

    fn follow_all(&self, declared: &[DeclRef], want: Want) -> Option<Meaning> {
        let (mut members, mut basis, mut other) = (SmallVec::<[Member; 1]>::new(), Basis::empty(), None);
        for &decl in declared {
            if !matches!(self.decl(decl).kind, Kind::Import | Kind::Using) {
                members.push(Member::free(decl));
                continue;
            }
            match self.imported(decl, want) {
                Meaning::Members(imported, why) => {
                    basis |= why.difference(Basis::SAME_FILE | Basis::QUALIFIED_NAME) | Basis::IMPORT;
                    members
                        .extend(imported.into_iter().filter(|it| !members.contains(it)).collect::<Vec<_>>());
                }
                Meaning::Module(_) if want == Want::Macro => {}
                Meaning::Unknown if other.is_some() => {}
                Meaning::Outside if matches!(other, Some(Meaning::Module(_))) => {}
                // Of two imports under one name, a test of the platform or a failed import leaves one.
                Meaning::Module(module) if let Some(Meaning::Module(earlier)) = other => {
                    other = Module::one_of(self, [earlier, module]).map(Meaning::Module);
                }
                found => other = Some(found),
            }
        }
        let rank = |member: &Member| want.rank(self.decl(member.decl).kind);
        let best = members.iter().filter_map(rank).max();
        let is_module_better = matches!(other, Some(Meaning::Module(_))) && best < want.rank(Kind::Module);
        if best.is_none() || is_module_better {
            return other;
        }
        members.retain(|member| rank(member) == best);
        // An import from a library beside the project's own is a fallback, unless they name different sorts of thing.
        let are_rivals = || {
            !self.dialect.keeps_types_apart()
                || !declared.iter().map(|&it| self.decl(it).condition).all_equal()
        };
        if matches!(other, Some(Meaning::Outside)) && are_rivals() {
            basis |= Basis::GUESSED_CONFIGURATION;
        }
        Some(Meaning::Members(members, basis))
    }

    pub fn imported(&self, import: DeclRef, want: Want) -> Meaning {
        let meaning = || self.meaning(&Frame::of_decl(import), self.decl(import).ty, want);
        self.fuel.remember(&self.memos.imports, (import, want), meaning)
    }

    /// A name that every file sees. A macro may be one without saying so, by the order of modules.
    pub fn global(&self, place: Place, name: Name, want: Want) -> Option<Meaning> {
        let is_global =
            |decl: DeclRef| self.decl(decl).has(Flags::GLOBAL) || self.decl(decl).kind == Kind::Macro;
        let mut globals: Vec<DeclRef> = self
            .named(name)
            .map(|entry| entry.decl)
            .filter(|&decl| is_global(decl) && !self.is_prelude(decl))
            .collect();
        if globals.iter().any(|decl| decl.file == place.file) {
            globals.retain(|decl| decl.file == place.file);
        }
        // An interface only adds to the type of its name, which is still the platform's to construct.
        globals.retain(|&decl| want == Want::Type || self.decl(decl).kind != Kind::Interface);
        let is_for_tests =
            |&decl: &DeclRef| decl.file != place.file && self.is_test_code(decl.file, Some(decl));
        if globals.iter().any(is_for_tests) && !self.is_test_code(place.file, place.owner) {
            globals.retain(|decl| !is_for_tests(decl));
        }
        let may_miss = |&decl: &DeclRef| self.dialect.may_miss_global(self, place, decl);
        let is_guess = globals.iter().all(may_miss);
        if is_guess && self.in_prelude(name, want).is_some() {
            return None;
        }
        globals.retain(|decl| is_guess || !may_miss(decl));
        globals.sort_by_key(|&decl| self.nearness(place.file, decl));
        Some(self.follow(globals.into_iter(), want)?.with(if is_guess {
            Basis::NOT_INCLUDED
        } else {
            Basis::empty()
        }))
    }

    pub fn in_prelude(&self, name: Name, want: Want) -> Option<Meaning> {
        let prelude = self.named(name).map(|entry| entry.decl).find(|&decl| self.is_prelude(decl))?;
        self.follow(self.declared_under(prelude.file, None, name).into_iter(), want)
    }
}
