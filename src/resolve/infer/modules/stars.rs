//! Imports of all that a module offers, and which of several supplies a name.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::inside;
use crate::facts::{Decl, DeclId, Flags, Kind, Name, Term};
use crate::index::DeclRef;
use crate::resolve::infer::names::{Meaning, Want};
use crate::resolve::infer::ty::Type;
use crate::resolve::infer::{Infer, Module, Place};
use crate::resolve::{Basis, Frame};

/// The path of a star may start with a name that another star brings in, and so on this many times.
const MAX_STAR_DEPTH: usize = 4;

impl Infer<'_, '_> {
    /// A name that a star import of this scope brings in.
    pub fn through_stars(
        &self,
        place: Place,
        scope: Option<DeclId>,
        name: Name,
        want: Want,
    ) -> Option<Meaning> {
        if !self.dialect.star_brings_in() {
            return None;
        }
        let mut stars = self.directives_under(place.file, scope);
        let is_own = stars.extract_if(.., |star| Some(*star) == place.owner).count() > 0;
        if is_own || stars.is_empty() {
            return self.in_stars(stars, name, want, &mut Vec::new());
        }
        self.fuel.remember_if_whole(&self.memos.starred, (place.file, scope, name, want), || {
            self.in_stars(stars, name, want, &mut Vec::new())
        })
    }

    /// `own`, the meaning of a scope's declarations of a name, or else what a later star puts in their place.
    pub fn unless_rebound(
        &self,
        own: Meaning,
        declared: &[DeclRef],
        want: Want,
        visited: &mut Vec<Module>,
    ) -> Meaning {
        let Some(&last) = declared.last().filter(|_| self.dialect.later_star_wins()) else { return own };
        let (mut found, is_settled) =
            self.last_bindings(self.directives_after(last), self.decl(last).name, want, visited);
        // Which names a library has, and which of its files a package has loaded, is not known.
        found.retain(|it| it.members().iter().any(|it| !self.is_prelude(it.decl)));
        if found.is_empty() {
            return own;
        }
        found.extend((!is_settled).then_some(own));
        self.likeliest(found, true).unwrap_or_default().with(Basis::IMPORT)
    }

    /// `stars` are in source order.
    pub fn in_stars(
        &self,
        stars: Vec<DeclRef>,
        name: Name,
        want: Want,
        visited: &mut Vec<Module>,
    ) -> Option<Meaning> {
        let found = match self.dialect.later_star_wins() {
            true => self.last_bindings(stars, name, want, visited).0,
            false => self.rival_bindings(stars, name, want, visited),
        };
        Some(self.likeliest(found, true)?.with(Basis::IMPORT))
    }

    /// What the stars may leave a name bound to, likeliest first, and whether one of them surely binds it.
    fn last_bindings(
        &self,
        mut stars: Vec<DeclRef>,
        name: Name,
        want: Want,
        visited: &mut Vec<Module>,
    ) -> (Vec<Meaning>, bool) {
        stars.reverse();
        stars.sort_by_key(|&star| self.is_under_built_condition(star) == Some(false));
        let (mut found, mut later) = (Vec::new(), Vec::new());
        for star in stars {
            let Some(meaning) = self.in_star(star, name, want, visited) else {
                let is_taken = |module| self.dialect.star_takes(self, module, name);
                later.extend(self.source_of(star).is_some_and(is_taken).then_some(star));
                continue;
            };
            // The prelude does not say which standard module has a name.
            let is_sure = self.is_under_built_condition(star) == Some(true)
                && self.source_of(star) != Some(Module::Prelude);
            found.push(meaning);
            if later.drain(..).any(|star| self.library_behind(vec![star]) == Some(Module::Outside)) {
                found.push(Meaning::Outside);
            }
            if is_sure {
                return (found, true);
            }
        }
        (found, false)
    }

    /// What stars with no order among them offer. Two that differ are an error to a compiler, so one that
    /// the project shows rules out those that a library may have.
    fn rival_bindings(
        &self,
        mut stars: Vec<DeclRef>,
        name: Name,
        want: Want,
        visited: &mut Vec<Module>,
    ) -> Vec<Meaning> {
        let is_off = |star: DeclRef| self.is_under_built_condition(star) == Some(false);
        stars.sort_by_cached_key(|&star| is_off(star));
        let mut found = Vec::new();
        for star in stars {
            let Some(meaning) = self.in_star(star, name, want, visited) else { continue };
            let rank = match &meaning {
                Meaning::Members(members, _) => members
                    .first()
                    .and_then(|it| Some((!self.is_prelude(it.decl), want.rank(self.decl(it.decl).kind)?))),
                Meaning::Outside | Meaning::Module(Module::Outside | Module::Prelude) => None,
                Meaning::Module(_) => want.rank(Kind::Module).map(|rank| (true, rank)),
                _ => Some((true, 0)),
            };
            found.push(((!is_off(star), rank), meaning));
        }
        found.into_iter().max_set_by_key(|(rank, _)| *rank).into_iter().map(|(_, meaning)| meaning).collect()
    }

    /// What the path of a star means. Stars may need each other for that, and nothing that rests on a cycle could be
    /// remembered. So the path is resolved one level down, where the same holds, and at the last level no star counts.
    fn starred_by(&self, star: DeclRef) -> Meaning {
        if self.star_depth == MAX_STAR_DEPTH {
            return Meaning::Unknown;
        }
        let memos = self.memos.for_star_paths.get_or_init(Default::default).clone();
        Infer { star_depth: self.star_depth + 1, memos, ..*self }.imported(star, Want::Type)
    }

    fn in_star(&self, star: DeclRef, name: Name, want: Want, visited: &mut Vec<Module>) -> Option<Meaning> {
        let source = self.starred_by(star);
        let found = match self.module_meant(&source) {
            Some(module) if !self.dialect.star_takes(self, module, name) => return None,
            Some(module) => {
                let sees_private = self.sees_private(star, module);
                let takes = |decl: &Decl| sees_private || decl.has(Flags::EXPORTED) || decl.name.is_empty();
                self.fuel.spend(|| self.offered(module, name, want, visited, &takes))?
            }
            None => {
                let of = source.members().first()?.decl;
                self.declared_under(of.file, Some(of.id), name).first()?;
                let ty = self.type_meant(&Frame::of_decl(star), self.decl(star).ty, &source);
                self.member(&Type::class(ty), name, want, Place { file: star.file, owner: Some(star) })
            }
        };
        found.known()
    }

    /// What [`super::super::Modules::is_built`] says of a declaration's own condition.
    pub fn is_under_built_condition(&self, decl: DeclRef) -> Option<bool> {
        let condition = self.decl(decl).condition;
        if condition.is_empty() {
            Some(true)
        } else {
            self.fuel.remember_if_whole(&self.memos.built, decl, || {
                self.dialect.is_built(self, decl.file, condition)
            })
        }
    }

    /// A module sees all of the modules around it.
    fn sees_private(&self, star: DeclRef, module: Module) -> bool {
        let terms = &self.file(star.file).outline().terms;
        let is_outer =
            matches!(terms.get(self.decl(star).ty), Term::Module(it) if self.dialect.star_sees_private(it));
        is_outer || inside(module).is_some_and(|(file, _)| file == star.file)
    }

    fn source_of(&self, star: DeclRef) -> Option<Module> {
        match self.starred_by(star) {
            Meaning::Outside => Some(Module::Outside),
            source => self.module_meant(&source),
        }
    }

    /// The library whose names a module passes on, by however many stars.
    pub fn library_passed_on(&self, module: Module) -> Option<Module> {
        self.library_behind(self.exported_stars(module))
    }

    /// [`Module::Prelude`] only if all libraries that these stars lead to are standard.
    fn library_behind(&self, mut pending: Vec<DeclRef>) -> Option<Module> {
        let mut seen = FxHashSet::default();
        while let Some(star) = pending.pop() {
            for module in self.source_of(star).into_iter().flat_map(|it| it.choices(self)) {
                if self.is_sketched(module) {
                    return Some(Module::Outside);
                }
                if seen.insert(module) {
                    pending.extend(self.exported_stars(module));
                }
            }
        }
        [Module::Outside, Module::Prelude].into_iter().find(|library| seen.contains(library))
    }

    fn exported_stars(&self, module: Module) -> Vec<DeclRef> {
        let stars = inside(module).into_iter().flat_map(|(file, parent)| self.directives_under(file, parent));
        stars.filter(|&star| self.decl(star).has(Flags::EXPORTED)).collect()
    }
}
