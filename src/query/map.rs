//! A first look at a project: its folders, where it starts, and what it uses most.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Found, dependencies, export};
use crate::facts::{Access, Decl, Flags, Kind, Name};
use crate::index::{DeclRef, File, Snapshot};
use crate::paths;
use crate::resolve::{Class, Resolver};

/// With more folders than this, the smallest are counted with their parents.
const MAX_FOLDERS: usize = 32;
/// Binding every site would take seconds, so only the names that most files mention are bound…
const NAMES_BOUND: usize = 64;
/// …and each at this many sites of a file.
const SITES_BOUND: usize = 3;

pub struct Folder<'s> {
    pub path: &'s str,
    pub files: usize,
    /// The most imported first.
    pub uses: Vec<&'s str>,
}

pub struct EntryPoint<'s> {
    pub file: &'s File,
    pub line: u32,
    /// `None` where the file as a whole is the way in.
    pub function: Option<Name>,
}

/// In order of path.
pub fn folders(snapshot: &Snapshot) -> Vec<Folder<'_>> {
    let opened = opened_folders(snapshot);
    let folder_of = |path| listed_folder(path, &opened);
    let mut by_folder = BTreeMap::<&str, Vec<&File>>::new();
    snapshot.files().for_each(|file| by_folder.entry(folder_of(&file.path)).or_default().push(file));
    let folder = |(path, files): (_, Vec<&File>)| {
        let links = files.iter().flat_map(|file| snapshot.links(file.id));
        let imported = links.map(|link| folder_of(&snapshot.file(link.file).path));
        let counts = imported.filter(|&other| other != path).counts().into_iter();
        let ranked = counts.sorted_by_key(|&(other, count)| (Reverse(count), other));
        Folder { path, files: files.len(), uses: ranked.map(|(other, _)| other).collect() }
    };
    by_folder.into_iter().map(folder).collect()
}

/// The folders whose subfolders are listed one by one: the largest first, while there is room, and always one that
/// holds most of the project.
fn opened_folders(snapshot: &Snapshot) -> FxHashSet<&str> {
    let mut sizes = FxHashMap::<&str, usize>::default();
    snapshot
        .files()
        .flat_map(|file| folders_above(&file.path))
        .for_each(|it| *sizes.entry(it).or_default() += 1);
    let inner = sizes.keys().counts_by(|it| paths::folder(it));
    let direct: FxHashSet<&str> = snapshot.files().map(|file| paths::folder(&file.path)).collect();
    let growth =
        |folder: &str| inner.get(folder).copied().unwrap_or(0) + usize::from(direct.contains(folder));
    let (mut opened, mut listed) = (FxHashSet::from_iter([""]), growth(""));
    // A folder is no smaller than those inside it, and sorts before them.
    for (&folder, &size) in sizes.iter().sorted_by_key(|&(folder, size)| (Reverse(size), folder)) {
        let fits = listed + growth(folder) - 1 <= MAX_FOLDERS || 2 * size > snapshot.file_count();
        if fits && opened.contains(paths::folder(folder)) {
            opened.insert(folder);
            listed += growth(folder) - 1;
        }
    }
    opened
}

fn listed_folder<'s>(path: &'s str, opened: &FxHashSet<&str>) -> &'s str {
    folders_above(path).find(|it| !opened.contains(it)).unwrap_or(paths::folder(path))
}

/// Outermost first, without the root.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// The `main` functions, then the files that nothing imports and that run code or pass imports on.
/// Tests are left out.
pub fn entry_points(snapshot: &Snapshot) -> Vec<EntryPoint<'_>> {
    let (importers, resolver) = (dependencies::importers(snapshot), Resolver::new(snapshot));
    let entry = |file| {
        let outline = File::outline(file);
        let mut top = outline.decls().map(|(_, decl)| decl).filter(|decl| decl.parent.is_none());
        if let Some(main) =
            top.find(|it| it.kind == Kind::Function && it.is_definition() && *it.name == *"main")
        {
            return Some(EntryPoint { file, line: main.position.line, function: Some(main.name) });
        }
        if importers.contains_key(&file.id) || snapshot.links(file.id).is_empty() {
            return None;
        }
        let line = first_statement(&resolver, file).or_else(|| first_export(file))?;
        Some(EntryPoint { file, line, function: None })
    };
    let entries = snapshot.files().filter(|file| !resolver.is_test_code(file.id, None)).filter_map(entry);
    entries.sorted_by_key(|it| (it.file.path.matches('/').count(), it.function.is_none())).collect()
}

/// Where any import is passed on, as in Python, that says something only of a file with no code of its own.
fn first_export(file: &File) -> Option<u32> {
    let mut decls = file.outline().decls().map(|(_, decl)| decl);
    let has_code = file.outline().decls().any(|(_, decl)| is_landmark(decl.kind));
    let passes_on = |kind| matches!(kind, Kind::Using | Kind::Module) || (kind == Kind::Import && !has_code);
    decls.find(|decl| passes_on(decl.kind) && decl.has(Flags::EXPORTED)).map(|decl| decl.start_line)
}

/// The line of the first call of one of the project's functions from outside every declaration.
fn first_statement(resolver: &Resolver, file: &File) -> Option<u32> {
    let bodies = file.facts.bodies();
    bodies.iter().filter(|body| body.owner.is_none()).find_map(|body| {
        let mut calls = body.spelled_sites().filter(|site| site.access == Access::Call);
        let is_function = |target| resolver.decl(target).kind.is_function();
        let call = calls.find(|site| resolver.bind(file.id, body, site).target.is_some_and(is_function))?;
        Some(call.position.line)
    })
}

/// Types and functions, each with how many other files were seen to use it, the most used first. Tests
/// are left out. Runs on the current rayon pool.
pub fn most_used<'s>(resolver: &Resolver<'s>) -> Vec<(Found<'s>, usize)> {
    let snapshot = resolver.snapshot();
    let names = most_mentioned(snapshot);
    let mut users = FxHashMap::<DeclRef, usize>::default();
    let count = |used: FxHashSet<DeclRef>| {
        used.into_iter().for_each(|symbol| *users.entry(symbol).or_default() += 1);
        ControlFlow::Continue(())
    };
    let _ = export::each_file(snapshot, |resolver, file| used_by(resolver, file, &names), count);
    let ranked = users.into_iter().sorted_by_key(|&(at, files)| (Reverse(files), snapshot.place(at)));
    ranked.map(|(at, files)| (Found::at(resolver, at), files)).collect()
}

fn most_mentioned(snapshot: &Snapshot) -> FxHashSet<Name> {
    let mut files = FxHashMap::<Name, usize>::default();
    for file in snapshot.files().filter(|file| !file.has_test_path) {
        file.outline().mentioned().iter().for_each(|&name| *files.entry(name).or_default() += 1);
    }
    let ranked = files.into_iter().sorted_unstable_by_key(|&(name, files)| (Reverse(files), name));
    let is_declared = |&name: &Name| {
        snapshot.entries(name).iter().any(|entry| is_landmark(entry.kind) && snapshot.is_listed(entry.decl))
    };
    ranked.map(|(name, _)| name).filter(is_declared).take(NAMES_BOUND).collect()
}

fn is_landmark(kind: Kind) -> bool {
    kind.is_type() || kind.is_function()
}

fn used_by(resolver: &Resolver, file: &File, names: &FxHashSet<Name>) -> FxHashSet<DeclRef> {
    let (mut used, mut bound) = (FxHashSet::default(), FxHashMap::<Name, usize>::default());
    if resolver.is_test_code(file.id, None) {
        return used;
    }
    let is_in_tests = |id| resolver.is_test_code(file.id, Some(DeclRef { file: file.id, id }));
    for body in file.facts.bodies().iter().filter(|body| !body.owner.is_some_and(is_in_tests)) {
        for site in body.spelled_sites().filter(|site| names.contains(&site.name)) {
            let times = bound.entry(site.name).or_default();
            *times += 1;
            let binding = (*times <= SITES_BOUND).then(|| resolver.bind(file.id, body, site));
            let target = binding.filter(|it| it.class == Class::Precise).and_then(|it| it.target);
            let counts = |decl: &Decl| is_landmark(decl.kind) && !decl.has(Flags::CONSTRUCTOR);
            used.extend(target.filter(|&it| it.file != file.id && counts(resolver.decl(it))));
        }
    }
    used
}
