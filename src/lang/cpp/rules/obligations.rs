//! What a declaration owes to others: to match what it overrides or defines, and to be the only definition.

use itertools::Itertools;

use super::Cpp;
use super::conditions::Verdict;
use super::configuration::suits_platform;
use super::lookup::Member;
use super::redeclarations::Sort;
use super::scopes::Scope;
use super::ty::Ty;
use crate::facts::{Flags, Kind, Name, Param};
use crate::index::paths::Footing;
use crate::index::{DeclRef, Entry, FileId};
use crate::lang::cpp::conventions::CONVENTIONS;
use crate::lang::cpp::flags::{self, ENDED, WEAK};
use crate::name;
use crate::resolve::{Certainty, Fault, FaultKind};

/// Words in a head, or in the name of a macro there, that let a linker keep one of several definitions.
const REPEATABLE: &[&str] = &["consteval", "constexpr", "forceinline", "inline", "weak"];

/// A shorter name may stand inside another by chance.
const MIN_PASTED_LETTERS: usize = 7;

impl Cpp<'_, '_> {
    pub(super) fn fault_of_declaration(&self, decl: DeclRef) -> Option<Fault> {
        let declared = self.decl(decl);
        if !declared.kind.is_function() || declared.has(Flags::TEST | flags::FRIEND | flags::TEMPLATE) {
            return None;
        }
        if self.is_c(decl.file) {
            return self.against_prototype(decl);
        }
        let Some(Scope::Class(class)) = self.home_of(decl) else { return None };
        let fault = match declared.qualifier.is_known() {
            true => self.undeclared(decl, class),
            false if declared.has(Flags::CONSTRUCTOR | Flags::STATIC) => None,
            false => self.stale_override(decl, class),
        };
        Some(fault?.doubtful_if(!self.is_built(decl.file, declared.condition)))
    }

    /// C has no overloads, so a definition must agree with the prototype that it sees.
    fn against_prototype(&self, definition: DeclRef) -> Option<Fault> {
        let (declared, view) = (self.decl(definition), self.view(definition.file));
        if !declared.is_definition() || declared.has(flags::UNPROTOTYPED) || self.is_header(definition.file) {
            return None;
        }
        let is_binding = |&other: &DeclRef| {
            !self.decl(other).is_definition()
                && view.sees_natively(other.file)
                && self.verdict(definition.file, declared.condition, other) >= Verdict::ByDefault
        };
        let against = |prototype: DeclRef| {
            let promised = self.decl(prototype);
            // A header may have been read as C++, where `f()` takes nothing.
            let is_open = promised.has(flags::UNPROTOTYPED)
                || promised.params.is_empty()
                    && !self.file(prototype.file).outline().signature(promised).contains("(void)");
            let differs = |(own, theirs): (&Param, &Param)| {
                let own = self.declared_type(definition, own.ty, None).decayed();
                let theirs = self.declared_type(prototype, theirs.ty, None).decayed();
                self.conflicts_in_c(&own, &theirs)
            };
            let kind = match declared.params.len() == promised.params.len() {
                _ if is_open => return None,
                true => {
                    declared.params.iter().zip(&promised.params).any(differs).then_some(FaultKind::Types)?
                }
                false => FaultKind::Count,
            };
            let is_sure = view.footing(prototype.file) == Footing::Sure
                && self.is_built(definition.file, declared.condition);
            Some(Fault::at(kind, prototype, Certainty::sure_if(is_sure)))
        };
        Fault::of_all(self.entity(definition).declarations.iter().copied().filter(is_binding).map(against))
    }

    /// Whether two types differ in every build. The width of a number may not.
    fn conflicts_in_c(&self, one: &Ty, other: &Ty) -> bool {
        let is_known = |ty: &Ty| self.is_scalar(ty) || self.is_class(ty);
        match (one.pointee(), other.pointee()) {
            (Some(one), Some(other)) => self.conflicts_in_c(one, other),
            (None, None) if !self.is_class(one) && !self.is_class(other) => false,
            _ => is_known(one) && is_known(other) && self.same_type(one.bare(), other.bare()) == Some(false),
        }
    }

    /// A definition outside its class must repeat a declaration inside it.
    fn undeclared(&self, definition: DeclRef, class: DeclRef) -> Option<Fault> {
        let declared = self.decl(definition);
        if declared.has(flags::CONVERSION) || !self.decl(class).is_definition() {
            return None;
        }
        let own = Member::free(definition);
        let inside = self.declared_in(class, declared.name).filter(|entry| entry.kind.is_function());
        let inside: Vec<Member> = inside.map(|entry| Member::free(entry.decl)).collect();
        if inside.is_empty() {
            return Some(Fault::missing(Certainty::Sure));
        }
        Fault::of_all(inside.iter().map(|other| self.differs(&own, other)))
    }

    fn stale_override(&self, method: DeclRef, class: DeclRef) -> Option<Fault> {
        let (declared, own) = (self.decl(method), Member::free(method));
        let instance = self.own_instance(class);
        let bases = self.lineage(&instance, method.file).into_iter().skip(1);
        let namesakes = bases.flat_map(|(base, _)| {
            let methods =
                self.declared_in(base.decl, declared.name).filter(|entry| entry.kind == Kind::Method);
            methods.map(move |entry| Member { decl: entry.decl, class: Some(base.clone()) })
        });
        let virtuals: Vec<Member> = namesakes.filter(|other| self.is_virtual(other.decl)).collect();
        let insists = declared.has(Flags::OVERRIDE);
        if virtuals.is_empty() {
            let certainty = if self.has_unknown_base(&instance, method.file) {
                Certainty::Likely
            } else {
                Certainty::Sure
            };
            return (insists && !declared.name.starts_with('~')).then(|| Fault::missing(certainty));
        }
        // Without `override` it compiles, and is no longer called; but a pure method is left open.
        let leaves_open = |base: &Member| {
            let mut siblings = self.declared_in(class, declared.name).map(|entry| Member::free(entry.decl));
            self.decl(base.decl).has(Flags::ABSTRACT)
                && siblings.all(|sibling| self.same_parameters(&sibling, base) == Some(false))
        };
        // A stale override between the two hides nothing: the first declaration decides.
        let is_root = |base: &&Member| !self.decl(base.decl).has(Flags::OVERRIDE);
        let has_root = virtuals.iter().any(|base| is_root(&base));
        let roots = virtuals.iter().filter(|base| is_root(base) || !has_root);
        let fault = Fault::of_all(roots.map(|base| self.differs(&own, base)))?;
        Some(fault.doubtful_if(!insists && !virtuals.iter().any(leaves_open)))
    }

    fn differs(&self, own: &Member, other: &Member) -> Option<Fault> {
        let result = |it: &Member| self.declared_type(it.decl, self.decl(it.decl).ty, it.class.clone());
        // A pointer or a reference to a class may be narrowed.
        let is_fixed = |ty: &Ty| matches!(ty, Ty::Builtin(_) | Ty::Named(_));
        let (ours, theirs) = (result(own), result(other));
        let differs = self.same_parameters(own, other) == Some(false)
            || (is_fixed(&ours) || is_fixed(&theirs)) && self.same_type(&ours, &theirs) == Some(false);
        let is_as_long = self.decl(own.decl).params.len() == self.decl(other.decl).params.len();
        let kind = if is_as_long { FaultKind::Types } else { FaultKind::Count };
        differs.then(|| Fault::at(kind, other.decl, Certainty::Sure))
    }

    pub(super) fn clashes_of(&self, decl: DeclRef) -> Vec<Fault> {
        let scope = |decl: DeclRef| {
            let outline = self.file(decl.file).outline();
            outline[outline.holder(decl.id)].scope
        };
        if !self.must_be_unique(decl) {
            return Vec::new();
        }
        let own_scope = scope(decl);
        let namesakes = self.named(self.decl(decl).name).filter(|entry| entry.scope == own_scope);
        let rivals =
            namesakes.map(|entry| entry.decl).filter(|&other| other != decl && self.must_be_unique(other));
        let rivals: Vec<DeclRef> = rivals.filter(|&other| self.is_same_thing(decl, other)).collect();
        let clash = |&other: &DeclRef| {
            let certainty = self.meet(decl, other, rivals.len())?;
            // A compiler only warns of a macro's second definition, and C's `int x;` may be repeated.
            let is_tolerated = self.decl(decl).kind == Kind::Macro
                || self.decl(decl).kind == Kind::Variable
                    && self.is_c(decl.file)
                    && self.is_header(decl.file);
            Some(Fault::at(FaultKind::Duplicate, other, certainty).doubtful_if(is_tolerated))
        };
        rivals.iter().filter(|_| !self.is_pasted_from_macro(decl)).filter_map(clash).collect()
    }

    /// Whether a name holds that of a macro, such as `__LINE__`, whose value a compiler would have pasted.
    fn is_pasted_from_macro(&self, decl: DeclRef) -> bool {
        let name = self.decl(decl).name.as_str();
        let is_macro = |part: &str| {
            let is_constant =
                |it: &Entry| it.kind == Kind::Macro && !self.decl(it.decl).has(Flags::FUNCTION_LIKE);
            matches!(part, "__LINE__" | "__COUNTER__")
                || Name::existing(part).is_some_and(|it| self.named(it).any(is_constant))
        };
        let is_capital = |it: char| it.is_ascii_uppercase() || it == '_';
        let mut runs = name.split(|it| !is_capital(it)).filter(|run| run.len() < name.len());
        runs.any(|run| {
            (0..run.len())
                .tuple_combinations()
                .any(|(first, last)| last - first >= MIN_PASTED_LETTERS && is_macro(&run[first..=last]))
        })
    }

    fn must_be_unique(&self, decl: DeclRef) -> bool {
        let declared = self.decl(decl);
        let holder = self.parent(decl).map(|parent| self.decl(parent).kind);
        let is_member = holder.is_some_and(Kind::is_class) && !declared.kind.is_type();
        declared.is_listed()
            && !self.is_prelude(decl)
            && (declared.is_definition() || is_member)
            && !holder.is_some_and(Kind::is_function)
            && !matches!(declared.kind, Kind::Namespace | Kind::Module | Kind::Import | Kind::Type)
    }

    fn is_same_thing(&self, one: DeclRef, other: DeclRef) -> bool {
        let (this, that) = (self.decl(one), self.decl(other));
        let is_member = |decl| self.parent(decl).is_some_and(|parent| self.decl(parent).kind.is_class());
        let signature = |decl: DeclRef| self.file(decl.file).outline().signature(self.decl(decl));
        let is_twin = || signature(one) == signature(other);
        if Sort::of(this.kind) != Sort::of(that.kind)
            || this.condition != that.condition
            || this.has(ENDED)
            || that.has(ENDED)
        {
            return false;
        }
        if is_member(one) && is_member(other) && self.parent(one) != self.parent(other)
            || is_member(one) != is_member(other)
                && !(this.is_definition() && that.is_definition() && this.kind.is_function())
        {
            return false;
        }
        if this.has(flags::TEMPLATE | Flags::TEST | flags::CONVERSION)
            || that.has(flags::TEMPLATE)
            || !this.generics.is_empty()
        {
            return is_twin() && !signature(one).ends_with('…');
        }
        if !this.kind.is_function() || self.is_c(one.file) && self.is_c(other.file) {
            return true;
        }
        let same = self.same_parameters(&Member::free(one), &Member::free(other));
        is_twin() || same == Some(true) && self.signature_digest(one) == self.signature_digest(other)
    }

    /// How sure it is that a compiler or a linker sees both, where `rivals` others define the same.
    fn meet(&self, one: DeclRef, other: DeclRef, rivals: usize) -> Option<Certainty> {
        let sees = |viewer: FileId, seen: DeclRef| self.view(viewer).sees_natively(seen.file);
        if one.file == other.file {
            return Some(Certainty::Sure);
        }
        if self.is_header(one.file) || self.is_header(other.file) {
            let sees_both = self.snapshot().files().any(|file| sees(file.id, one) && sees(file.id, other));
            return sees_both.then_some(Certainty::Likely);
        }
        let links = |decl: DeclRef| {
            let declared = self.decl(decl);
            let is_storage = declared.kind.is_function()
                && self.parent(decl).is_none_or(|it| !self.decl(it).kind.is_class())
                || declared.kind == Kind::Variable
                    && !self.file(decl.file).outline().signature(declared).contains("const");
            is_storage && !declared.has(flags::INTERNAL | Flags::TEST | flags::TEMPLATE)
        };
        // Programs, tests and platforms each have definitions of their own.
        let is_library = |decl: DeclRef, beside: DeclRef| {
            let path = &self.file(decl.file).path;
            let is_program = self.named(name!("main")).any(|entry| entry.decl.file == decl.file);
            !is_program
                && !CONVENTIONS.is_test_path(path)
                && suits_platform(path, &self.file(beside.file).path)
        };
        let may_repeat = |decl: DeclRef| {
            let declared = self.decl(decl);
            let head = self.file(decl.file).outline().signature(declared);
            let mut words = head.split(|it: char| !it.is_alphanumeric());
            declared.has(WEAK) || words.any(|word| REPEATABLE.iter().any(|it| word.eq_ignore_ascii_case(it)))
        };
        if rivals != 1 || !links(one) || !links(other) || !is_library(one, other) || !is_library(other, one) {
            return None;
        }
        // Plugins, and a choice of back ends, each define the same names.
        match self.are_linked(one.file, other.file) {
            Some(false) => None,
            Some(true) if !may_repeat(one) && !may_repeat(other) => Some(Certainty::Likely),
            _ => Some(Certainty::Doubtful),
        }
    }
}
