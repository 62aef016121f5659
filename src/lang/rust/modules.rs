//! The module tree: which file a `mod` means, and which modules lie above a file.

use std::fmt;

use super::crates;
use super::dialect::Rust;
use crate::facts::{Flags, Kind, Name, Term};
use crate::index::{DeclRef, File};
use crate::resolve::Resolver;
use crate::resolve::infer::{Module, Modules, Place};

/// Ends the climb to a crate's root where `#[path]` attributes make a ring.
const MAX_MODULE_DEPTH: usize = 64;

/// What a `Term::Module` can say. Paths hold the folders of the inline modules around the `mod`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specifier<'s> {
    /// `crate`.
    Root,
    /// `self`, or that many `super`s.
    Up(usize),
    /// `::name`.
    Crate(&'s str),
    /// A module that is declared here, else a crate.
    Named(&'s str),
    /// `mod name;`.
    Child(&'s str),
    /// A `#[path]` at the top of a file, which starts from the file's folder.
    Beside(&'s str),
    /// A `#[path]` in an inline module, which starts where the file's children are.
    Below(&'s str),
}

impl<'s> Specifier<'s> {
    pub fn read(text: &'s str) -> Option<Specifier<'s>> {
        Some(match text.split_once(' ') {
            None if text == "crate" => Specifier::Root,
            None => Specifier::Up(text.matches("super").count()),
            Some(("extern", name)) => Specifier::Crate(name),
            Some(("use", name)) => Specifier::Named(name),
            Some(("mod", path)) => Specifier::Child(path),
            Some(("beside", path)) => Specifier::Beside(path),
            Some(("below", path)) => Specifier::Below(path),
            Some(_) => return None,
        })
    }
}

impl fmt::Display for Specifier<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Specifier::Root => write!(formatter, "crate"),
            Specifier::Up(0) => write!(formatter, "self"),
            Specifier::Up(levels) => write!(formatter, "super{}", "::super".repeat(levels - 1)),
            Specifier::Crate(name) => write!(formatter, "extern {name}"),
            Specifier::Named(name) => write!(formatter, "use {name}"),
            Specifier::Child(path) => write!(formatter, "mod {path}"),
            Specifier::Beside(path) => write!(formatter, "beside {path}"),
            Specifier::Below(path) => write!(formatter, "below {path}"),
        }
    }
}

/// The name of the setting inside a `mod` with a `#[path]`, by which its file finds it.
pub fn path_key(path: &str) -> Name {
    Name::new(&format!("module in {}", split(path).1))
}

impl Modules for Rust {
    /// An item without `pub` is seen in its module, and in the modules inside that.
    fn can_reach(&self, resolver: &Resolver, from: Place, decl: DeclRef) -> bool {
        let home = module_at(resolver, around(resolver, decl));
        let outwards = std::iter::successors(Some(module_at(resolver, from)), |&it| parent(resolver, it));
        resolver.decl(decl).has(Flags::EXPORTED | Flags::HIDDEN)
            || resolver.decl(decl).kind == Kind::Macro
            || outwards.take(MAX_MODULE_DEPTH).any(|module| module == home)
    }

    fn find_module(&self, resolver: &Resolver, from: Place, specifier: Name) -> Option<Module> {
        let file = resolver.file(from.file);
        match Specifier::read(&specifier)? {
            Specifier::Root => Some(Module::File(crate_root(resolver, file).id)),
            Specifier::Up(levels) => {
                (0..levels).try_fold(module_at(resolver, from), |module, _| parent(resolver, module))
            }
            Specifier::Crate(name) => Some(crates::find(resolver, file, name).unwrap_or(Module::Outside)),
            Specifier::Named(name) => child(resolver, module_at(resolver, from), name)
                .or_else(|| crates::find(resolver, file, name))
                .or(Some(Module::Outside)),
            declared => Some(Module::File(declared_file(resolver, file, declared)?.id)),
        }
    }

    fn ambient_module(&self, resolver: &Resolver, from: Place, name: Name) -> Option<Module> {
        crates::find(resolver, resolver.file(from.file), &name)
    }
}

pub fn crate_root<'s>(resolver: &Resolver<'s>, file: &'s File) -> &'s File {
    let above = |file: &&'s File| Some(resolver.file(declarer(resolver, file)?.file));
    std::iter::successors(Some(file), above).take(MAX_MODULE_DEPTH).last().unwrap_or(file)
}

/// The module that `holder` declares under a name.
pub fn child(resolver: &Resolver, holder: Module, name: &str) -> Option<Module> {
    let modules = resolver.entries(Name::new(name)).iter().filter(|entry| entry.kind == Kind::Module);
    let decl = modules
        .map(|entry| entry.decl)
        .find(|&decl| module_at(resolver, around(resolver, decl)) == holder)?;
    if is_inline(resolver, decl) {
        return Some(Module::Inline(decl));
    }
    Some(Module::File(file_of(resolver, decl)?.id))
}

/// The folder and the name of a path.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// A relative path, as one from the project's root. `None` if it leads out of the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

fn is_inline(resolver: &Resolver, decl: DeclRef) -> bool {
    let decl = resolver.decl(decl);
    decl.kind == Kind::Module && !decl.ty.is_known()
}

fn around(resolver: &Resolver, decl: DeclRef) -> Place {
    Place { file: decl.file, owner: resolver.parent(decl) }
}

fn module_at(resolver: &Resolver, place: Place) -> Module {
    let mut owners = std::iter::successors(place.owner, |&owner| resolver.parent(owner));
    owners.find(|&owner| is_inline(resolver, owner)).map_or(Module::File(place.file), Module::Inline)
}

fn parent(resolver: &Resolver, module: Module) -> Option<Module> {
    let place = match module {
        Module::Inline(decl) => around(resolver, decl),
        Module::File(file) => declarer(resolver, resolver.file(file))?,
        _ => return None,
    };
    Some(module_at(resolver, place))
}

/// The file of a `mod name;`.
fn file_of<'s>(resolver: &Resolver<'s>, module: DeclRef) -> Option<&'s File> {
    let from = resolver.file(module.file);
    let Term::Module(specifier) = from.outline().terms.get(resolver.decl(module).ty) else { return None };
    declared_file(resolver, from, Specifier::read(&specifier)?)
}

fn declared_file<'s>(resolver: &Resolver<'s>, from: &File, specifier: Specifier) -> Option<&'s File> {
    let (folder, name) = split(&from.path);
    // The children of `a.rs` are in `a/`, unless it is a crate's root or was named by a `#[path]`.
    let nested = from.path.strip_suffix(".rs").filter(|_| !matches!(name, "mod.rs" | "lib.rs" | "main.rs"));
    let (nested, paths) = match specifier {
        Specifier::Child(path) => (nested, vec![format!("{path}.rs"), format!("{path}/mod.rs")]),
        Specifier::Below(path) => (nested, vec![path.to_owned()]),
        Specifier::Beside(path) => (None, vec![path.to_owned()]),
        _ => return None,
    };
    let candidates =
        nested.into_iter().chain([folder]).flat_map(|base| paths.iter().filter_map(|path| join(base, path)));
    candidates.filter_map(|path| resolver.file_at(&path)).find(|file| file.id != from.id)
}

/// Where the `mod` of a file stands.
fn declarer(resolver: &Resolver, file: &File) -> Option<Place> {
    let module_path =
        file.path.strip_suffix("/mod.rs").or(file.path.strip_suffix(".rs")).unwrap_or(&file.path);
    let (folder, name) = split(module_path);
    let by_name = resolver.entries(Name::new(name)).iter().filter(|entry| entry.kind == Kind::Module);
    let is_above = |decl: &DeclRef| folder.starts_with(split(&resolver.file(decl.file).path).0);
    let by_path =
        resolver.entries(path_key(&file.path)).iter().filter_map(|entry| resolver.parent(entry.decl));
    let modules = by_name.map(|entry| entry.decl).filter(is_above).chain(by_path);
    let declaring =
        modules.filter(|&module| file_of(resolver, module).is_some_and(|found| found.id == file.id));
    match declaring.min_by_key(|&module| resolver.stable_order(module)) {
        Some(module) => Some(around(resolver, module)),
        None if crates::is_root(resolver, file) => None,
        // A macro may write the `mod`, or the user is about to.
        None => {
            let usual = [
                format!("{folder}.rs"),
                format!("{folder}/mod.rs"),
                format!("{folder}/lib.rs"),
                format!("{folder}/main.rs"),
            ];
            let holder = usual.iter().find_map(|path| resolver.file_at(path.trim_start_matches('/')))?;
            Some(Place { file: holder.id, owner: None })
        }
    }
}
