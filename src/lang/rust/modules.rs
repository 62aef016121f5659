//! The module tree: which file a `mod` means, and which modules lie above a file.

use std::fmt;

use itertools::Itertools;
use smallvec::SmallVec;

use super::dialect::Rust;
use super::{cfg, crates, inputs};
use crate::facts::{Flags, Kind, Name, Site, Term};
use crate::index::{DeclRef, File, FileId};
use crate::paths::{file_name, folder, join};
use crate::resolve::infer::{Module, Modules, Place};
use crate::resolve::{Memo, Resolver};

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

/// The name of the setting inside a `mod` with a `#[path]`, or of an `include!`, by which its file finds it.
pub fn path_key(path: &str) -> Name {
    Name::new(&format!("module in {}", file_name(path)))
}

/// The name of the setting that says that a macro's rules hold `mod name;`.
pub fn template_key(name: &str) -> Name {
    Name::new(&format!("module {name} of a macro"))
}

#[derive(Default)]
struct Memos {
    declarers: Memo<FileId, SmallVec<[DeclRef; 2]>>,
    roots: Memo<FileId, SmallVec<[FileId; 2]>>,
}

impl Modules for Rust {
    /// An item without `pub` is seen in its module, and in the modules inside that.
    fn can_reach(&self, resolver: &Resolver, from: Place, decl: DeclRef) -> bool {
        resolver.decl(decl).has(Flags::EXPORTED | Flags::HIDDEN)
            || resolver.decl(decl).kind == Kind::Macro
            || {
                let home = module_at(resolver, around(resolver, decl));
                let start = module_at(resolver, from);
                start == home || outwards(resolver, start).contains(&home)
            }
    }

    fn find_module(&self, resolver: &Resolver, from: Place, specifier: Name) -> Option<Module> {
        let file = resolver.file(from.file);
        match Specifier::read(&specifier)? {
            Specifier::Root => {
                Module::one_of(resolver, crate_roots(resolver, file).into_iter().map(Module::File))
            }
            Specifier::Up(levels) => {
                let climb = |all: Vec<Module>, _| {
                    all.into_iter().flat_map(|it| parents(resolver, it)).unique().collect()
                };
                Module::one_of(resolver, (0..levels).fold(vec![module_at(resolver, from)], climb))
            }
            Specifier::Crate(name) => Some(crates::find(resolver, file, name).unwrap_or(Module::Outside)),
            Specifier::Named(name) => {
                Module::one_of(resolver, children(resolver, module_at(resolver, from), name))
                    .or_else(|| crates::find(resolver, file, name))
                    .or(Some(Module::Outside))
            }
            declared => Some(Module::File(declared_file(resolver, file, declared)?.id)),
        }
    }

    fn is_standard_module(&self, name: &str) -> bool {
        name.starts_with(char::is_lowercase)
    }

    fn keeps_types_apart(&self) -> bool {
        true
    }

    /// A module sees all of the modules around it.
    fn star_sees_private(&self, specifier: Name) -> bool {
        specifier.starts_with("super") || Specifier::read(&specifier) == Some(Specifier::Root)
    }

    fn ambient_module(&self, resolver: &Resolver, from: Place, name: Name) -> Option<Module> {
        crates::find(resolver, resolver.file(from.file), &name)
    }

    fn declares_every_module(&self) -> bool {
        true
    }

    fn is_built(&self, resolver: &Resolver, file: FileId, condition: Name) -> Option<bool> {
        cfg::is_built(resolver, file, condition)
    }

    fn is_code(&self, resolver: &Resolver, file: FileId, site: &Site) -> bool {
        inputs::is_code(resolver, resolver.file(file), site)
    }

    fn is_test_code(&self, resolver: &Resolver, place: Place) -> bool {
        let condition = place.owner.map_or(Name::EMPTY, |owner| resolver.decl(owner).condition);
        resolver.is_marked_as_test(place.file, place.owner)
            || cfg::is_only_for_tests(resolver, place.file, condition)
    }

    /// A path starts at a crate or, failing that, at any module of the name.
    fn top_modules(&self, resolver: &Resolver, name: Name) -> Vec<Module> {
        let roots = crates::roots_named(resolver, &name);
        if !roots.is_empty() {
            return roots.into_iter().map(|root| Module::File(root.id)).unique().collect();
        }
        let declared = modules_named(resolver, name).sorted_by_key(|&decl| resolver.stable_order(decl));
        declared.filter_map(|decl| module_of(resolver, decl)).unique().collect()
    }
}

/// The roots of the crates that a file is compiled in.
pub fn crate_roots(resolver: &Resolver, file: &File) -> SmallVec<[FileId; 2]> {
    resolver.memos::<Memos>().roots.get_or(file.id, || {
        let files = outwards(resolver, Module::File(file.id)).into_iter().filter_map(|module| match module {
            Module::File(file) => Some(file),
            _ => None,
        });
        let is_top = |&file: &FileId| {
            crates::is_root(resolver, resolver.file(file)) || parents(resolver, Module::File(file)).is_empty()
        };
        let mut roots: SmallVec<_> = files.filter(is_top).collect();
        // A file that is both a module and a root, as `tests/common.rs` is, was written as the former.
        roots.sort_by_key(|&root| root == file.id);
        if roots.is_empty() { [file.id].into_iter().collect() } else { roots }
    })
}

/// The modules that `holder` declares under a name, less those that a build leaves out for another.
pub fn children(resolver: &Resolver, holder: Module, name: &str) -> Vec<Module> {
    let is_held = |&decl: &DeclRef| module_at(resolver, around(resolver, decl)) == holder;
    let mut twins = modules_named(resolver, Name::new(name)).filter(is_held).collect_vec();
    if twins.len() > 1 {
        twins.sort_by_key(|&decl| resolver.stable_order(decl));
        let is_left_out =
            |it: &DeclRef| cfg::is_built(resolver, it.file, resolver.decl(*it).condition) == Some(false);
        twins = twins.into_iter().min_set_by_key(is_left_out);
    }
    twins.into_iter().filter_map(|decl| module_of(resolver, decl)).collect()
}

/// Each `mod` or `include!` that names a file.
pub fn declarers(resolver: &Resolver, file: &File) -> SmallVec<[DeclRef; 2]> {
    resolver.memos::<Memos>().declarers.get_or(file.id, || {
        let by_path =
            resolver.entries(path_key(&file.path)).iter().map(|entry| path_holder(resolver, entry.decl));
        let is_it = |&module: &DeclRef| file_of(resolver, module).is_some_and(|found| found.id == file.id);
        let all = namesakes_above(resolver, file).chain(by_path).unique().filter(is_it);
        all.sorted_by_key(|&module| resolver.stable_order(module)).collect()
    })
}

pub fn declarations_of(resolver: &Resolver, module: Module) -> SmallVec<[DeclRef; 2]> {
    match module {
        Module::Inline(decl) => [decl].into_iter().collect(),
        Module::File(file) => declarers(resolver, resolver.file(file)),
        _ => SmallVec::new(),
    }
}

pub fn may_be_declared_by_macro(resolver: &Resolver, file: &File) -> bool {
    !resolver.entries(template_key(file_name(module_path(file)))).is_empty()
}

fn modules_named<'s>(resolver: &Resolver<'s>, name: Name) -> impl Iterator<Item = DeclRef> + use<'s> {
    let is_module = |kind, language| kind == Kind::Module && language == super::RUST.id;
    resolver.entries(name).iter().filter(move |it| is_module(it.kind, it.language)).map(|entry| entry.decl)
}

/// The declarations of modules that have a file's name, and that stand where they could mean it.
fn namesakes_above(resolver: &Resolver, file: &File) -> impl Iterator<Item = DeclRef> {
    let path = module_path(file);
    let is_above = move |decl: &DeclRef| folder(path).starts_with(folder(&resolver.file(decl.file).path));
    modules_named(resolver, Name::new(file_name(path))).filter(is_above)
}

fn module_path(file: &File) -> &str {
    file.path.strip_suffix("/mod.rs").or(file.path.strip_suffix(".rs")).unwrap_or(&file.path)
}

/// The setting of an `include!` holds its path itself.
fn path_holder(resolver: &Resolver, setting: DeclRef) -> DeclRef {
    resolver.parent(setting).filter(|_| !resolver.decl(setting).ty.is_known()).unwrap_or(setting)
}

fn is_inline(resolver: &Resolver, decl: DeclRef) -> bool {
    let decl = resolver.decl(decl);
    decl.kind == Kind::Module && !decl.ty.is_known()
}

pub fn around(resolver: &Resolver, decl: DeclRef) -> Place {
    Place { file: decl.file, owner: resolver.parent(decl) }
}

pub fn module_at(resolver: &Resolver, place: Place) -> Module {
    let mut owners = std::iter::successors(place.owner, |&owner| resolver.parent(owner));
    owners.find(|&owner| is_inline(resolver, owner)).map_or(Module::File(place.file), Module::Inline)
}

fn module_of(resolver: &Resolver, decl: DeclRef) -> Option<Module> {
    if is_inline(resolver, decl) {
        Some(Module::Inline(decl))
    } else {
        Some(Module::File(file_of(resolver, decl)?.id))
    }
}

/// A module and all that it lies in, nearest first.
pub fn outwards(resolver: &Resolver, start: Module) -> Vec<Module> {
    let (mut found, mut next) = (vec![start], 0);
    while let Some(&module) = found.get(next) {
        for parent in parents(resolver, module) {
            if !found.contains(&parent) {
                found.push(parent);
            }
        }
        next += 1;
    }
    found
}

fn parents(resolver: &Resolver, module: Module) -> SmallVec<[Module; 2]> {
    let holder = |decl| module_at(resolver, around(resolver, decl));
    let file = match module {
        Module::Inline(decl) => return [holder(decl)].into_iter().collect(),
        Module::File(file) => resolver.file(file),
        _ => return SmallVec::new(),
    };
    let declarers = declarers(resolver, file);
    if !declarers.is_empty() || crates::is_root(resolver, file) {
        return declarers.into_iter().map(holder).collect();
    }
    // A macro may write the `mod`, or the user is about to.
    let above = folder(module_path(file));
    let usual = [".rs", "/mod.rs", "/lib.rs", "/main.rs"].map(|ending| format!("{above}{ending}"));
    let holders = usual.iter().filter_map(|path| resolver.file_at(path.trim_start_matches('/')));
    holders.filter(|holder| holder.id != file.id).map(|holder| Module::File(holder.id)).collect()
}

fn specifier_of(resolver: &Resolver, module: DeclRef) -> Option<Specifier<'static>> {
    match resolver.file(module.file).outline().terms.get(resolver.decl(module).ty) {
        Term::Module(specifier) => Specifier::read(specifier.as_str()),
        _ => None,
    }
}

/// The file of a `mod name;`.
fn file_of<'s>(resolver: &Resolver<'s>, module: DeclRef) -> Option<&'s File> {
    declared_file(resolver, resolver.file(module.file), specifier_of(resolver, module)?)
}

fn declared_file<'s>(resolver: &Resolver<'s>, from: &File, specifier: Specifier) -> Option<&'s File> {
    let (bases, paths) = match specifier {
        Specifier::Child(path) => {
            (child_folders(resolver, from), vec![format!("{path}.rs"), format!("{path}/mod.rs")])
        }
        Specifier::Below(path) => (child_folders(resolver, from), vec![path.to_owned()]),
        Specifier::Beside(path) => (vec![folder(&from.path)], vec![path.to_owned()]),
        _ => return None,
    };
    let candidates = bases.into_iter().flat_map(|base| paths.iter().filter_map(|path| join(base, path)));
    candidates.filter_map(|path| resolver.file_at(&path)).find(|file| file.id != from.id)
}

/// The children of `a.rs` are in `a/`, unless it is a crate's root or was named by a `#[path]`.
fn child_folders<'f>(resolver: &Resolver, file: &'f File) -> Vec<&'f str> {
    let (own, nested) = (folder(&file.path), module_path(file));
    if file_name(&file.path) == "mod.rs" {
        return vec![own];
    }
    let is_named_by_path = || {
        let holders =
            resolver.entries(path_key(&file.path)).iter().map(|entry| path_holder(resolver, entry.decl));
        holders.filter_map(|it| Some((it.file, specifier_of(resolver, it)?))).any(|(from, path)| match path {
            Specifier::Beside(path) => {
                join(folder(&resolver.file(from).path), path).is_some_and(|it| *it == *file.path)
            }
            Specifier::Below(path) => file.path.ends_with(path.rsplit("../").next().unwrap_or(path)),
            _ => false,
        })
    };
    let is_named = namesakes_above(resolver, file)
        .any(|it| matches!(specifier_of(resolver, it), Some(Specifier::Child(_))));
    match (crates::is_root(resolver, file) || is_named_by_path(), is_named) {
        (true, false) => vec![own],
        (true, true) => vec![own, nested],
        (false, true) => vec![nested],
        (false, false) => vec![nested, own],
    }
}
