//! Crates: which package a file is in, which files are roots, and which library a name means.

use super::manifests::{Dependency, Key, MANIFEST, WORKSPACE};
use super::modules;
use crate::facts::Name;
use crate::index::{File, FileId};
use crate::paths::{file_name, folder, join};
use crate::resolve::infer::Module;
use crate::resolve::{Memo, Resolver};

/// Common crates whose types stand in for standard ones, so that the prelude describes them too.
const LIKE_STD: [&str; 9] =
    ["ahash", "anyhow", "eyre", "fnv", "hashbrown", "indexmap", "once_cell", "rustc_hash", "smallvec"];

/// Where Cargo takes each file, and the `main.rs` of each folder, for a crate.
const TARGET_FOLDERS: [&str; 4] = ["src/bin", "tests", "benches", "examples"];

#[derive(Default)]
struct Memos {
    packages: Memo<FileId, Option<FileId>>,
    roots: Memo<FileId, bool>,
    crates: Memo<(FileId, Name), Option<Module>>,
}

/// The crate that a name means in a file.
pub fn find<'s>(resolver: &Resolver<'s>, from: &'s File, name: &str) -> Option<Module> {
    let memos = resolver.memos::<Memos>();
    resolver
        .fuel
        .remember_if_whole(&memos.crates, (from.id, Name::new(name)), || by_any_name(resolver, from, name))
}

fn by_any_name<'s>(resolver: &Resolver<'s>, from: &'s File, name: &str) -> Option<Module> {
    let aliases = resolver.settings(alias_key(name)).into_iter();
    let mut aliases = aliases.filter(|(root, _)| modules::crate_roots(resolver, from).contains(&root.id));
    match aliases.find_map(|(root, values)| Some((root, *values.first()?))) {
        Some((root, "self")) => Some(Module::File(root.id)),
        Some((_, original)) => Some(by_own_name(resolver, from, original).unwrap_or(Module::Outside)),
        None => by_own_name(resolver, from, name),
    }
}

fn by_own_name<'s>(resolver: &Resolver<'s>, from: &'s File, name: &str) -> Option<Module> {
    if matches!(name, "std" | "core" | "alloc") {
        let replaced = package_of(resolver, from).and_then(|package| dependency(resolver, package, name)?);
        return Some(replaced.and_then(|package| library_of(resolver, package)).unwrap_or(Module::Prelude));
    }
    let found = match package_of(resolver, from) {
        Some(package) => in_package(resolver, package, from, name),
        None => without_manifest(resolver, name),
    };
    match found {
        None | Some(Module::Outside) if LIKE_STD.contains(&name) => Some(Module::Prelude),
        found => found,
    }
}

fn in_package<'s>(resolver: &Resolver<'s>, package: &'s File, from: &'s File, name: &str) -> Option<Module> {
    if let Some(found) = dependency(resolver, package, name) {
        return Some(found.and_then(|found| library_of(resolver, found)).unwrap_or(Module::Outside));
    }
    for (owner, values) in Key::LibraryNamed(name).everywhere(resolver) {
        let depended_on = || dependency(resolver, package, values.first()?)?;
        if owner.id == package.id || depended_on().is_some_and(|found| found.id == owner.id) {
            return library_of(resolver, owner);
        }
    }
    if !Key::Edition2015.is_in(resolver, package) {
        return None;
    }
    let roots = modules::crate_roots(resolver, from);
    Module::one_of(
        resolver,
        roots.iter().flat_map(|&root| modules::children(resolver, Module::File(root), name)),
    )
}

/// The roots of the libraries and programs that go by a name. `crate` may be any of them.
pub fn roots_named<'s>(resolver: &Resolver<'s>, name: &str) -> Vec<&'s File> {
    let at = |(manifest, values): (&File, Vec<&str>)| beside(resolver, manifest, values.first()?);
    if name == "crate" {
        let usual = ["lib.rs", "main.rs"].into_iter().flat_map(|name| resolver.files_ending_in(name));
        let listed = Key::Library.everywhere(resolver).into_iter();
        return usual.filter(|file| is_root(resolver, file)).chain(listed.filter_map(at)).collect();
    }
    let libraries = Key::LibraryNamed(name)
        .everywhere(resolver)
        .into_iter()
        .filter_map(|(manifest, _)| at((manifest, Key::Library.all_in(resolver, manifest).next()?)));
    libraries.chain(Key::ProgramNamed(name).everywhere(resolver).into_iter().filter_map(at)).collect()
}

/// Whether Cargo compiles a file as a crate. With no manifest, its name decides.
pub fn is_root(resolver: &Resolver, file: &File) -> bool {
    resolver.memos::<Memos>().roots.get_or(file.id, || {
        let Some(package) = package_of(resolver, file) else {
            return matches!(file_name(&file.path), "lib.rs" | "main.rs" | "build.rs")
                || matches!(file_name(folder(&file.path)), "bin" | "tests" | "benches" | "examples")
                || is_listed(resolver, file);
        };
        let path = path_in(package, file);
        let is_searched = |within: &str| {
            TARGET_FOLDERS.contains(&within)
                && !Key::Unsearched.all_in(resolver, package).any(|values| values == [within])
        };
        path == "src/main.rs"
            || is_searched(folder(path))
            || file_name(path) == "main.rs" && is_searched(folder(folder(path)))
            || [Key::Library, Key::BuildScript]
                .into_iter()
                .any(|key| key.first_in(resolver, package) == Some([path]))
            || is_listed(resolver, file)
    })
}

/// The features without which Cargo does not build the crate that has this root.
pub fn required_features(resolver: &Resolver, package: &File, root: &File) -> Vec<&'static str> {
    let listed = Key::Target(file_name(&root.path))
        .all_in(resolver, package)
        .find(|values| is_named_first(package, values, root));
    listed.into_iter().flatten().skip(1).collect()
}

/// Whether a root is that of a test, by where it lies in its package.
pub fn is_test_root(resolver: &Resolver, root: &File) -> bool {
    package_of(resolver, root).is_some_and(|package| path_in(package, root).starts_with("tests/"))
}

pub fn has_build_script(resolver: &Resolver, package: &File) -> bool {
    Key::BuildScript
        .first_in(resolver, package)
        .is_some_and(|[path]| beside(resolver, package, path).is_some())
}

/// The manifest of the nearest package around a file.
pub fn package_of<'s>(resolver: &Resolver<'s>, file: &File) -> Option<&'s File> {
    let find = || {
        Some(files_above(resolver, file, MANIFEST).next().filter(|it| Key::Package.is_in(resolver, it))?.id)
    };
    resolver.memos::<Memos>().packages.get_or(file.id, find).map(|id| resolver.file(id))
}

/// The manifest at the root of a package's workspace. A package outside all of them is its own.
pub fn workspace_of<'s>(resolver: &Resolver<'s>, package: &'s File) -> &'s File {
    let named = Key::Package.first_in(resolver, package).filter(|[_, _, path]| !path.is_empty());
    let holds = |above: &&File| {
        Key::Workspace.all_in(resolver, above).any(|excluded| {
            let mut folders = excluded.iter().filter_map(|it| join(folder(&above.path), it));
            !folders.any(|excluded| package.path.starts_with(&format!("{excluded}/")))
        })
    };
    let named = named.and_then(|[_, _, path]| package_at(resolver, package, path));
    named.or_else(|| files_above(resolver, package, MANIFEST).find(holds)).unwrap_or(package)
}

/// The files at a relative path from a file's folder and from those above it, nearest first.
pub fn files_above<'s>(resolver: &Resolver<'s>, file: &File, path: &str) -> impl Iterator<Item = &'s File> {
    let folders = std::iter::successors(Some(folder(&file.path)), |it| (!it.is_empty()).then(|| folder(it)));
    folders.filter_map(move |folder| resolver.file_at(&join(folder, path)?))
}

/// `None` if a manifest has no such dependency; else the manifest of that, if it is the project's.
pub fn dependency<'s>(resolver: &Resolver<'s>, manifest: &'s File, name: &str) -> Option<Option<&'s File>> {
    let found = Dependency::of(resolver, manifest, Key::Dependency(name))?;
    Some(match found.source {
        WORKSPACE => shared(resolver, workspace_of(resolver, manifest), name),
        _ => locate(resolver, manifest, found),
    })
}

/// The project's package that a workspace offers to its members under a name.
pub fn shared<'s>(resolver: &Resolver<'s>, workspace: &'s File, name: &str) -> Option<&'s File> {
    locate(resolver, workspace, Dependency::of(resolver, workspace, Key::Shared(name))?)
}

fn locate<'s>(resolver: &Resolver<'s>, manifest: &'s File, wanted: Dependency) -> Option<&'s File> {
    match wanted.path {
        "" => patched(resolver, workspace_of(resolver, manifest), wanted),
        path => package_at(resolver, manifest, path),
    }
}

/// A patch holds for one source, and only if it has a version that the dependency accepts.
fn patched<'s>(resolver: &Resolver<'s>, workspace: &File, wanted: Dependency) -> Option<&'s File> {
    let paths =
        Key::Patch(wanted.package).all_in(resolver, workspace).filter_map(|values| match values[..] {
            [source, path] if source == wanted.source && !path.is_empty() => Some(path),
            _ => None,
        });
    paths.filter_map(|path| package_at(resolver, workspace, path)).find(|package| {
        Key::Package
            .first_in(resolver, package)
            .is_some_and(|[_, version]| may_accept(wanted.version, version))
    })
}

/// False only if the two differ up to the first number that is not zero, which no caret or tilde allows.
fn may_accept(requirement: &str, version: &str) -> bool {
    let numbers = |text: &str| text.split('.').map_while(|part| part.parse::<u64>().ok()).collect::<Vec<_>>();
    let mut pairs =
        numbers(requirement.trim_start_matches(['^', '~', '=', ' '])).into_iter().zip(numbers(version));
    pairs.find(|&pair| pair != (0, 0)).is_none_or(|(wanted, given)| wanted == given)
}

fn package_at<'s>(resolver: &Resolver<'s>, manifest: &File, path: &str) -> Option<&'s File> {
    beside(resolver, manifest, &format!("{path}/{MANIFEST}"))
}

fn library_of(resolver: &Resolver, package: &File) -> Option<Module> {
    let [root] = Key::Library.first_in(resolver, package)?;
    Some(Module::File(beside(resolver, package, root)?.id))
}

fn beside<'s>(resolver: &Resolver<'s>, manifest: &File, path: &str) -> Option<&'s File> {
    resolver.file_at(&join(folder(&manifest.path), path)?)
}

fn path_in<'f>(package: &File, file: &'f File) -> &'f str {
    &file.path[package.path.len() - MANIFEST.len()..]
}

fn is_named_first(manifest: &File, values: &[&str], file: &File) -> bool {
    values.first().and_then(|path| join(folder(&manifest.path), path)).is_some_and(|path| *path == *file.path)
}

/// Whether any manifest names a file as a root.
fn is_listed(resolver: &Resolver, file: &File) -> bool {
    let listed = Key::Target(file_name(&file.path)).everywhere(resolver);
    listed.iter().any(|(manifest, values)| is_named_first(manifest, values, file))
}

/// With no manifest, a library goes by its folder. Nothing shows that it is the one meant.
fn without_manifest(resolver: &Resolver, name: &str) -> Option<Module> {
    if !name.starts_with(char::is_lowercase) {
        return None;
    }
    let tails = [name, &name.replace('_', "-")].map(|folder| format!("{folder}/src/lib.rs"));
    let roots = tails.iter().flat_map(|tail| resolver.files_ending_in(tail));
    Some(Module::one_of(resolver, roots.map(|root| Module::File(root.id)))?.or_outside(resolver))
}

/// The name of the setting by which `extern crate` at a root gives a whole crate one more name.
pub fn alias_key(name: &str) -> Name {
    Name::new(&format!("extern crate as {name}"))
}
