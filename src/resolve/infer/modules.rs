//! The members of modules: declared, imported, passed on by a star, or files of a package.

mod stars;

use itertools::Itertools;
use smallvec::SmallVec;

use super::names::{Meaning, Want};
use super::ty::Member;
use super::{Infer, Module, Place};
use crate::facts::{Decl, DeclId, Kind, Name, Term, TermId};
use crate::index::language::Links;
use crate::index::{DeclRef, File, FileId, Link};
use crate::resolve::{Basis, Frame};

impl Infer<'_, '_> {
    pub fn find_module(&self, from: Place, specifier: Name) -> Option<Module> {
        self.memos.modules.get_or((from, specifier), || self.dialect.find_module(self, from, specifier))
    }

    /// The module that a name stands for, if it does.
    pub fn module_meant(&self, meaning: &Meaning) -> Option<Module> {
        let (members, basis) = match meaning {
            Meaning::Module(module) => return Some(*module),
            Meaning::Members(members, basis) => (members, basis),
            _ => return None,
        };
        let first = self.module_declared(members.first()?.decl)?;
        // The blocks of a namespace are one; modules of one name are rivals.
        let others =
            members[1..].iter().filter(|it| basis.is_guess() || self.decl(it.decl).kind == Kind::Module);
        let mut others = others.filter_map(|it| self.module_declared(it.decl)).peekable();
        match others.peek() {
            Some(_) => Module::one_of(self, std::iter::once(first).chain(others)),
            None => Some(if basis.is_guess() { first.or_outside(self) } else { first }),
        }
    }

    fn module_declared(&self, decl: DeclRef) -> Option<Module> {
        match self.decl(decl) {
            Decl { kind: Kind::Module | Kind::Namespace, ty: TermId::UNKNOWN, .. } => {
                Some(Module::Inline(decl))
            }
            Decl { kind: Kind::Module | Kind::Namespace | Kind::Import, .. } => {
                self.module_meant(&self.imported(decl, Want::Type))
            }
            _ => None,
        }
    }

    pub fn in_module(&self, module: Module, name: Name, want: Want, from: Place) -> Meaning {
        if let Module::OneOf(_) = module {
            return self
                .in_choices(module, |it| self.in_module(it, name, want, from).known())
                .unwrap_or_default();
        }
        if let Module::Spanning(key) = module {
            return self.dialect.in_spanning_scope(self, key, name, want);
        }
        let offered = || self.offered(module, name, want, &mut Vec::new(), &|_| true);
        let found = self.fuel.remember_if_whole(&self.memos.offered, (module, name, want), offered);
        found.unwrap_or_else(|| match module {
            // The prelude keeps no tree of modules, so each one inside it is the prelude again.
            Module::Prelude if self.dialect.is_standard_module(&name) && want != Want::Macro => {
                Meaning::Module(module)
            }
            Module::Prelude | Module::Outside | Module::SharedFolder(_) => Meaning::Outside,
            // An exported macro belongs to the root of its package, wherever it is written.
            _ if want == Want::Macro => self.global(from, name, want).unwrap_or_default(),
            _ if Some(name) == self.dialect.default_export() => Meaning::Module(module),
            _ if self.is_sketched(module) => Meaning::Outside,
            _ => (self.in_default(module, name, want, from))
                .or_else(|| self.in_description(module, name, want))
                .or_else(|| Some(self.in_module(self.library_passed_on(module)?, name, want, from)))
                .unwrap_or_default(),
        })
    }

    /// Whether a module is a library's, of which the prelude declares a part.
    pub fn is_sketched(&self, module: Module) -> bool {
        matches!(module, Module::Inline(decl) if self.is_prelude(decl))
    }

    pub fn in_default(&self, module: Module, name: Name, want: Want, from: Place) -> Option<Meaning> {
        let default = self.default_of(module)?;
        self.fuel.spend(|| self.member(&self.value_meant(&default), name, want, from)).known()
    }

    /// What only the file of a module's types declares: a type, or a name that the module gets unseen.
    fn in_description(&self, module: Module, name: Name, want: Want) -> Option<Meaning> {
        let Module::File(file) = module else { return None };
        let description = Module::File(self.dialect.description_of(self, file)?);
        let found = self.offered(description, name, want, &mut Vec::new(), &|_| true)?;
        let is_only_type = |it: &Member| matches!(self.decl(it.decl).kind, Kind::Interface | Kind::Type);
        let is_open = || {
            self.library_passed_on(module).is_some()
                || self.answers_any_name(module)
                || self.dialect.gains_members(self, file)
        };
        (found.members().first().is_some_and(is_only_type) || is_open()).then_some(found)
    }

    /// What each of a module's choices gives, as one meaning.
    fn in_choices(&self, module: Module, find: impl FnMut(Module) -> Option<Meaning>) -> Option<Meaning> {
        let found: Vec<Option<Meaning>> = module.choices(self).into_iter().map(find).collect();
        let is_in_all = found.iter().all(Option::is_some);
        self.likeliest(found.into_iter().flatten().collect(), is_in_all)
    }

    /// The first of the project's among some meanings, with the others as its rivals. It is a guess unless
    /// they are all one, and are all that there can be.
    pub fn likeliest(&self, mut meanings: Vec<Meaning>, is_complete: bool) -> Option<Meaning> {
        let is_library = |it: &Meaning| match it {
            Meaning::Members(members, _) => members.iter().all(|it| self.is_prelude(it.decl)),
            other => matches!(other, Meaning::Outside | Meaning::Module(Module::Outside | Module::Prelude)),
        };
        if is_complete
            && (meanings.iter().all(is_library)
                || meanings.iter().tuple_windows().all(|(one, other)| self.is_same(one, other)))
        {
            return meanings.into_iter().next();
        }
        meanings.retain(|it| !is_library(it));
        Some(match meanings.first()? {
            Meaning::Members(_, basis) => {
                let members = meanings.iter().flat_map(Meaning::members).unique_by(|it| it.decl);
                Meaning::Members(members.cloned().collect(), *basis | Basis::GUESSED_CONFIGURATION)
            }
            Meaning::Module(_) => {
                let modules = meanings.iter().filter_map(|it| self.module_meant(it));
                match Module::one_of(self, modules)? {
                    several @ Module::OneOf(_) => Meaning::Module(several),
                    only => Meaning::Module(only.or_outside(self)),
                }
            }
            Meaning::Value(ty) => Meaning::Value(ty.clone().guessed_if(true)),
            Meaning::Type(ty) => Meaning::Type(ty.clone().guessed_if(true)),
            Meaning::Outside | Meaning::Unknown => Meaning::Unknown,
        })
    }

    fn is_same(&self, one: &Meaning, other: &Meaning) -> bool {
        match (one, other) {
            (Meaning::Members(one, _), Meaning::Members(other, why)) if one == other => !why.is_guess(),
            (Meaning::Type(one), Meaning::Type(other)) | (Meaning::Value(one), Meaning::Value(other)) => {
                one == other
            }
            _ => self.module_meant(one).is_some_and(|module| self.module_meant(other) == Some(module)),
        }
    }

    /// What a module stands for when it is used as a value.
    pub fn default_of(&self, module: Module) -> Option<Meaning> {
        if let Module::OneOf(_) = module {
            return self.in_choices(module, |it| self.default_of(it));
        }
        let (file, parent) = inside(module)?;
        self.follow(
            self.declared_under(file, parent, self.dialect.default_export()?).into_iter(),
            Want::Value,
        )
    }

    /// `visited` ends a circle of stars. `takes` says which of the module's own declarations count.
    pub fn offered(
        &self,
        module: Module,
        name: Name,
        want: Want,
        visited: &mut Vec<Module>,
        takes: &dyn Fn(&Decl) -> bool,
    ) -> Option<Meaning> {
        match module {
            Module::Prelude => return self.in_prelude(name, want),
            Module::Outside => return None,
            Module::Spanning(key) => return self.dialect.in_spanning_scope(self, key, name, want).known(),
            _ if visited.contains(&module) => return None,
            _ => visited.push(module),
        }
        if let Module::OneOf(_) = module {
            return self.in_choices(module, |it| self.offered(it, name, want, &mut visited.clone(), takes));
        }
        let submodule = || self.dialect.submodule(self, module, name).map(Meaning::Module);
        let Some((file, parent)) = inside(module) else { return submodule() };
        let is_offered = |decl: &DeclRef| {
            let declared = self.decl(*decl);
            takes(declared) && self.dialect.offers(declared)
        };
        let blocks = self.blocks(module, file, parent).into_iter();
        let declared = blocks.flat_map(|it| self.declared_under(file, it, name)).filter(is_offered);
        let declared: SmallVec<[DeclRef; 2]> = declared.collect();
        match self.follow(declared.iter().copied(), want) {
            // An import that leads back to itself, as `from . import a` does in a package, means a file.
            own @ (Some(Meaning::Unknown) | None) => {
                let stars = self.directives_under(file, parent).into_iter();
                let stars =
                    stars.filter(|star| Some(name) != self.dialect.default_export() && is_offered(star));
                match self.in_stars(stars.collect(), name, want, visited) {
                    Some(Meaning::Outside) => submodule().or(own).or(Some(Meaning::Outside)),
                    found => found.or_else(submodule).or(own),
                }
            }
            Some(own) => Some(self.unless_rebound(own, &declared, want, visited)),
        }
    }

    /// A namespace may be written in several blocks.
    fn blocks(&self, module: Module, file: FileId, parent: Option<DeclId>) -> Vec<Option<DeclId>> {
        let Module::Inline(decl) = module else { return vec![parent] };
        let declared = self.decl(decl);
        let is_block = |it: &DeclRef| {
            self.decl(*it).kind == declared.kind && self.decl(*it).condition == declared.condition
        };
        let namesakes = self.declared_under(file, declared.parent, declared.name).into_iter();
        namesakes.filter(is_block).map(|it| Some(it.id)).collect()
    }

    /// The files that an import depends on: those of the last module on its path.
    pub fn links_of(&self, from: &File, import: &Decl) -> Links {
        let Some(id) = from.imports.iter().copied().find(|&id| std::ptr::eq(&from.outline()[id], import))
        else {
            return Links::new();
        };
        let import = DeclRef { file: from.id, id };
        if let Some(files) = self.dialect.imported_files(self, import) {
            return files
                .into_iter()
                .filter(|&it| it != from.id && !self.file(it).is_prelude)
                .map(Link::to)
                .collect();
        }
        let Some(module) = self.module_imported(import) else { return Links::new() };
        let files_of = |module| match module {
            Module::Spanning(key) => Some(self.dialect.files_of(self, key)),
            _ => inside(module).map(|(file, _)| vec![file]),
        };
        let is_needed = |&file: &FileId| {
            file != from.id && !self.file(file).is_prelude && self.dialect.is_loaded_by(self, from.id, file)
        };
        let files =
            module.choices(self).into_iter().find_map(files_of).into_iter().flatten().filter(is_needed);
        files.map(|file| Link { is_native: !matches!(module, Module::OneOf(_)), ..Link::to(file) }).collect()
    }

    fn module_imported(&self, import: DeclRef) -> Option<Module> {
        let (frame, import) = (Frame::of_decl(import), self.decl(import));
        let outer = |&path: &TermId| match self.term(&frame, path) {
            Term::Scoped { scope: outer, .. } | Term::Member { object: outer, .. } => Some(outer),
            _ => None,
        };
        // Looking for an item through every star of a project only to learn that it is no module would be slow.
        let may_be_module = |&path: &TermId| match self.term(&frame, path) {
            Term::Scoped { name, .. } if self.dialect.declares_every_module() => self.named(name).any(|it| {
                let term = self.file(it.decl.file).outline().terms.get(self.decl(it.decl).ty);
                it.kind == Kind::Module
                    || it.kind == Kind::Import
                        && !matches!(term, Term::Scoped { name: own, .. } if own == name)
            }),
            _ => true,
        };
        let paths = std::iter::successors(Some(import.ty).filter(|ty| ty.is_known()), outer);
        paths
            .filter(may_be_module)
            .find_map(|path| self.module_meant(&self.meaning(&frame, path, Want::Type)))
    }

    pub fn is_of_stated_library(&self, import: DeclRef) -> bool {
        let terms = &self.file(import.file).outline().terms;
        let mut path = std::iter::successors(Some(terms.get(self.decl(import).ty)), |term| match *term {
            Term::Scoped { scope: outer, .. } | Term::Member { object: outer, .. } => Some(terms.get(outer)),
            _ => None,
        });
        let from = Place { file: import.file, owner: Some(import) };
        path.any(|it| matches!(it, Term::Module(name) if self.dialect.is_stated_library(self, from, name)))
    }
}

/// The file and the parent that a module's declarations have.
pub fn inside(module: Module) -> Option<(FileId, Option<DeclId>)> {
    match module {
        Module::File(file) => Some((file, None)),
        Module::Inline(decl) => Some((decl.file, Some(decl.id))),
        _ => None,
    }
}
