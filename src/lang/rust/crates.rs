//! Crates: what a `Cargo.toml` says, and which library a name means in the files of its package.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::modules::{self, join, split};
use crate::facts::{Facts, FactsBuilder, LanguageId, Name};
use crate::index::File;
use crate::lang::{MacroContext, Refusal, Scan};
use crate::resolve::Resolver;
use crate::resolve::infer::Module;

pub const MANIFEST: &str = "Cargo.toml";

/// Common crates whose types stand in for standard ones, so that the prelude describes them too.
const LIKE_STD: [&str; 9] =
    ["ahash", "anyhow", "eyre", "fnv", "hashbrown", "indexmap", "once_cell", "rustc_hash", "smallvec"];

/// The settings of a manifest. Most are about one crate, whose name completes the key.
#[derive(Clone, Copy)]
enum Key<'n> {
    /// The root of the package's library.
    Library,
    /// The package of the library that code calls by this name.
    LibraryNamed(&'n str),
    /// Its path, or [`ELSEWHERE`].
    Dependency(&'n str),
    /// What a workspace offers its members, or a patch: the path.
    Shared(&'n str),
    /// The root of a target that is not in a usual place.
    Target,
    /// Set where `use` paths start at the crate's root.
    Edition2015,
}

impl Key<'_> {
    fn name(self) -> Name {
        let (sort, name) = match self {
            Key::Library => ("library", ""),
            Key::LibraryNamed(name) => ("library named", name),
            Key::Dependency(name) => ("dependency", name),
            Key::Shared(name) => ("shared", name),
            Key::Target => ("target", ""),
            Key::Edition2015 => ("edition 2015", ""),
        };
        Name::new(&format!("cargo {sort} {}", name.replace('-', "_")))
    }

    fn values_in(self, resolver: &Resolver, manifest: &File) -> Vec<&'static str> {
        let own = resolver.settings(self.name()).into_iter().filter(|(file, _)| file.id == manifest.id);
        own.flat_map(|(_, values)| values).collect()
    }
}

type Dependencies = BTreeMap<String, toml::Value>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    package: Option<Package>,
    lib: Target,
    bin: Vec<Target>,
    test: Vec<Target>,
    bench: Vec<Target>,
    example: Vec<Target>,
    workspace: Tables,
    target: BTreeMap<String, Tables>,
    patch: BTreeMap<String, Dependencies>,
    #[serde(flatten)]
    tables: Tables,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    edition: Option<toml::Value>,
}

#[derive(Default, Deserialize)]
struct Target {
    name: Option<String>,
    path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Tables {
    dependencies: Dependencies,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: Dependencies,
    #[serde(alias = "build_dependencies")]
    build_dependencies: Dependencies,
}

pub fn extract(language: LanguageId, text: &str, _: &Scan, _: &MacroContext) -> Result<Facts, Refusal> {
    let manifest: Manifest = toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Refusal::Malformed(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
    })?;
    let mut facts = FactsBuilder::new(language, text);
    let mut set = |key: Key, values: &[&str]| facts.setting(key.name(), values);
    if let Some(package) = &manifest.package {
        set(Key::Library, &[manifest.lib.path.as_deref().unwrap_or("src/lib.rs")]);
        set(Key::LibraryNamed(manifest.lib.name.as_ref().unwrap_or(&package.name)), &[&package.name]);
        if package.edition.as_ref().is_none_or(|edition| edition.as_str() == Some("2015")) {
            set(Key::Edition2015, &["yes"]);
        }
    }
    let targets = [&manifest.bin, &manifest.test, &manifest.bench, &manifest.example].into_iter().flatten();
    for path in targets.chain([&manifest.lib]).filter_map(|target| target.path.as_deref()) {
        set(Key::Target, &[path]);
    }
    for tables in manifest.target.values().chain([&manifest.tables]) {
        for (name, source) in
            [&tables.dependencies, &tables.dev_dependencies, &tables.build_dependencies].into_iter().flatten()
        {
            set(Key::Dependency(name), &[path_of(source).unwrap_or(ELSEWHERE)]);
        }
    }
    for (name, source) in manifest.patch.values().chain([&manifest.workspace.dependencies]).flatten() {
        if let Some(path) = path_of(source) {
            set(Key::Shared(name), &[path]);
        }
    }
    Ok(facts.finish())
}

/// Stands for the path of a dependency that gives none.
const ELSEWHERE: &str = "?";

fn path_of(dependency: &toml::Value) -> Option<&str> {
    dependency.get("path")?.as_str()
}

/// The crate that a name means in a file.
pub fn find<'s>(resolver: &Resolver<'s>, from: &'s File, name: &str) -> Option<Module> {
    if matches!(name, "std" | "core" | "alloc") {
        return Some(Module::Prelude);
    }
    match by_manifests(resolver, from, name) {
        None | Some(Module::Outside) if LIKE_STD.contains(&name) => Some(Module::Prelude),
        found => found,
    }
}

fn by_manifests<'s>(resolver: &Resolver<'s>, from: &'s File, name: &str) -> Option<Module> {
    let Some(manifest) = manifests_above(resolver, from).next() else {
        return without_manifest(resolver, name);
    };
    if let Some(dependency) = dependency(resolver, manifest, name) {
        return Some(dependency);
    }
    for (owner, package) in resolver.settings(Key::LibraryNamed(name).name()) {
        let library = library_of(resolver, owner);
        if owner.id == manifest.id || dependency(resolver, manifest, package.first()?) == library {
            return library;
        }
    }
    if Key::Edition2015.values_in(resolver, manifest).is_empty() {
        return None;
    }
    modules::child(resolver, Module::File(modules::crate_root(resolver, from).id), name)
}

/// Whether Cargo would compile a file as a crate, if no `mod` names it.
pub fn is_root(resolver: &Resolver, file: &File) -> bool {
    let (folder, name) = split(&file.path);
    let is_listed = |manifest: &File| {
        let mut targets = Key::Target.values_in(resolver, manifest).into_iter();
        targets.any(|target| join(split(&manifest.path).0, target).is_some_and(|path| *path == *file.path))
    };
    matches!(name, "lib.rs" | "main.rs" | "build.rs")
        || matches!(split(folder).1, "bin" | "tests" | "benches" | "examples")
        || manifests_above(resolver, file).next().is_some_and(is_listed)
}

/// The manifests of a file's folder and of those above it, nearest first.
fn manifests_above<'s>(resolver: &Resolver<'s>, file: &File) -> impl Iterator<Item = &'s File> {
    let folders = std::iter::successors(Some(split(&file.path).0), |folder| {
        (!folder.is_empty()).then(|| split(folder).0)
    });
    folders.filter_map(|folder| resolver.file_at(&join(folder, MANIFEST)?))
}

fn dependency(resolver: &Resolver, manifest: &File, name: &str) -> Option<Module> {
    let (holder, path) = match *Key::Dependency(name).values_in(resolver, manifest).first()? {
        ELSEWHERE => {
            let shared = |above| Some((above, *Key::Shared(name).values_in(resolver, above).first()?));
            let Some(found) = manifests_above(resolver, manifest).find_map(shared) else {
                return Some(Module::Outside);
            };
            found
        }
        path => (manifest, path),
    };
    let package =
        join(split(&holder.path).0, &format!("{path}/{MANIFEST}")).and_then(|path| resolver.file_at(&path));
    Some(package.and_then(|package| library_of(resolver, package)).unwrap_or(Module::Outside))
}

fn library_of(resolver: &Resolver, manifest: &File) -> Option<Module> {
    let root = join(split(&manifest.path).0, Key::Library.values_in(resolver, manifest).first()?)?;
    Some(Module::File(resolver.file_at(&root)?.id))
}

/// With no manifest, a library goes by its folder.
fn without_manifest(resolver: &Resolver, name: &str) -> Option<Module> {
    if !name.starts_with(char::is_lowercase) {
        return None;
    }
    let mut roots = [name, &name.replace('_', "-")].map(|folder| format!("{folder}/src/lib.rs")).into_iter();
    roots.find_map(|root| Some(Module::File(resolver.files_ending_in(&root).first()?.id)))
}
