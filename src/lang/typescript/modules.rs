//! Finds the file that a specifier means: by path, by `tsconfig.json`, or as a package of the project.

mod configs;
mod entries;
mod files;
mod outputs;
mod packages;
mod versions;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::dialect::TypeScript;
use super::manifests::Key;
use crate::facts::{Decl, Flags, Kind, Name};
use crate::index::{File, FileId};
use crate::name;
use crate::paths::{folder, join};
use crate::resolve::Resolver;
use crate::resolve::infer::{Module, Modules, Place};

/// Starts the specifier of a `require`, since a package may answer it with another file.
pub const REQUIRED: &str = "require ";
/// Starts that of an `import()`, which stays an import whatever its file is compiled to.
pub const LOADED: &str = "import ";

/// Each extension of a declaration file, with those of the scripts that it may describe.
const DESCRIBED: [(&str, &[&str]); 3] =
    [(".d.ts", &[".js", ".jsx"]), (".d.mts", &[".mjs"]), (".d.cts", &[".cjs"])];

const ASSETS: [&str; 26] = [
    "avif", "css", "csv", "gif", "gql", "graphql", "html", "ico", "jpeg", "jpg", "json", "less", "md", "mp3",
    "mp4", "png", "sass", "scss", "svg", "ttf", "txt", "webp", "woff", "woff2", "yaml", "yml",
];

const ALIASES: [(&str, &[&str]); 3] =
    [("@/", &["src", "."]), ("~/", &["src", "app", "."]), ("$lib/", &["src/lib"])];

static BUILT_IN: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("modules/built_in.txt").split_whitespace().collect());

impl Modules for TypeScript {
    /// The empty specifier is the module in which it is written.
    fn find_module(&self, resolver: &Resolver, from: Place, specifier: Name) -> Option<Module> {
        if specifier.is_empty() {
            return Some(Module::File(from.file));
        }
        let (search, specifier) = Search::of(resolver, from, specifier);
        search.find(specifier)
    }

    fn offers(&self, decl: &Decl) -> bool {
        decl.has(Flags::EXPORTED)
    }

    fn default_export(&self) -> Option<Name> {
        Some(name!("default"))
    }

    fn star_brings_in(&self) -> bool {
        false
    }

    fn is_standard_module(&self, name: &str) -> bool {
        name.starts_with(char::is_lowercase)
    }

    fn is_stated_library(&self, resolver: &Resolver, from: Place, specifier: Name) -> bool {
        let (search, specifier) = Search::of(resolver, from, specifier);
        let is_stated =
            BUILT_IN.contains(specifier) || search.dependency(split_package(specifier).0).is_some();
        is_stated && search.find(specifier).is_some()
    }

    fn is_loaded_by(&self, resolver: &Resolver, importer: FileId, file: FileId) -> bool {
        resolver.file(importer).language().id != super::JAVASCRIPT.id
            || DESCRIBED.iter().all(|(extension, _)| !resolver.file(file).path.ends_with(extension))
    }

    fn implementation_of(&self, resolver: &Resolver, file: FileId) -> Option<FileId> {
        let path = &resolver.file(file).path;
        let (stem, scripts) =
            DESCRIBED.iter().find_map(|(own, scripts)| Some((path.strip_suffix(own)?, scripts)))?;
        Some(scripts.iter().find_map(|script| resolver.file_at(&format!("{stem}{script}")))?.id)
    }

    fn description_of(&self, resolver: &Resolver, file: FileId) -> Option<FileId> {
        let path = &resolver.file(file).path;
        let described = DESCRIBED.iter().find_map(|(extension, scripts)| {
            Some(format!("{}{extension}", scripts.iter().find_map(|script| path.strip_suffix(script))?))
        });
        Some(resolver.file_at(&described?)?.id)
    }
}

/// How a module is asked for.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Static,
    Dynamic,
    Require,
}

struct Search<'r, 's> {
    resolver: &'r Resolver<'s>,
    importer: &'s File,
    form: Form,
}

impl<'r, 's> Search<'r, 's> {
    /// The search for a term's specifier, and that specifier as it is written.
    fn of(resolver: &'r Resolver<'s>, from: Place, specifier: Name) -> (Search<'r, 's>, &'static str) {
        let specifier = specifier.as_str();
        let (form, written) = match (specifier.strip_prefix(REQUIRED), specifier.strip_prefix(LOADED)) {
            (Some(rest), _) => (Form::Require, rest),
            (_, Some(rest)) => (Form::Dynamic, rest),
            _ => (Form::Static, specifier),
        };
        (Search { resolver, importer: resolver.file(from.file), form }, written)
    }

    fn find(&self, specifier: &str) -> Option<Module> {
        // The loader makes the module of an asset, so none of the project's symbols is in it.
        self.code(specifier).or_else(|| is_asset(specifier).then_some(Module::Outside))
    }

    fn code(&self, specifier: &str) -> Option<Module> {
        if specifier.starts_with('.') {
            let found = self.module_at(self.folder(), specifier).or_else(|| self.in_root_dirs(specifier));
            return self.with_customary_source(specifier, found);
        }
        let mapped = self.by_configuration(specifier).or_else(|| self.by_package_imports(specifier));
        mapped.or_else(|| self.installed(specifier)).or_else(|| self.by_customary_alias(specifier))
    }

    /// A bundler's aliases are in its configuration, which is code, and a framework's in one that it generates.
    fn by_customary_alias(&self, specifier: &str) -> Option<Module> {
        let (rest, roots) =
            ALIASES.iter().find_map(|(alias, roots)| Some((specifier.strip_prefix(alias)?, roots)))?;
        let package = self.manifests().next().filter(|_| !self.is_alias(specifier))?;
        let found = roots.iter().find_map(|root| self.module_at(&join(folder(&package.path), root)?, rest));
        Some(found?.or_outside(self.resolver))
    }

    /// What a bare specifier means where nothing maps it.
    fn installed(&self, specifier: &str) -> Option<Module> {
        if BUILT_IN.contains(specifier) || specifier.contains(':') {
            return self.ambient(specifier).or(Some(Module::Outside));
        }
        let (name, subpath) = split_package(specifier);
        let found = self.package(name);
        if found.folders.is_empty() {
            let is_library = found.may_be_library && is_package_name(name) && !self.is_alias(specifier);
            return self.ambient(specifier).or(is_library.then_some(Module::Outside));
        }
        let own = found.folders.iter().filter_map(|folder| self.in_package(folder, subpath));
        self.one_of(own.chain(found.may_be_library.then_some(Module::Outside)))
            .or_else(|| self.ambient(specifier))
    }

    /// A script's `declare module "name"`. In a module, the same words only add to a library.
    fn ambient(&self, specifier: &str) -> Option<Module> {
        let entries = self.resolver.entries(Name::new(&format!("\"{specifier}\""))).iter();
        let namespaces = entries.filter(|entry| entry.kind == Kind::Namespace).map(|entry| entry.decl);
        let is_prelude = |file| self.resolver.file(file).is_prelude;
        let declared =
            namespaces.filter(|&it| self.resolver.decl(it).has(Flags::GLOBAL) || is_prelude(it.file));
        declared
            .min_by_key(|&it| (!is_prelude(it.file), self.resolver.nearness(self.importer.id, it)))
            .map(Module::Inline)
    }

    fn folder(&self) -> &'s str {
        folder(&self.importer.path)
    }

    /// Whether the compiler reads the importer. Else only what runs counts.
    fn is_typed(&self) -> bool {
        self.importer.language().id != super::JAVASCRIPT.id
    }

    /// Whether any configuration has an option. Most projects then need no search for a file's own.
    fn is_ever_stated(&self, key: Key) -> bool {
        !self.resolver.entries(key.name()).is_empty()
    }

    fn one_of(&self, modules: impl IntoIterator<Item = Module>) -> Option<Module> {
        Module::one_of(self.resolver, modules)
    }
}

/// The name of the package that a specifier starts with, and the rest with its slash.
fn split_package(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    specifier.split_at(slash.map_or(specifier.len(), |(at, _)| at))
}

/// `@/a`, `~/a` and `#a` cannot be packages, so they are aliases for the project's own files.
fn is_package_name(specifier: &str) -> bool {
    specifier.strip_prefix('@').unwrap_or(specifier).starts_with(char::is_alphanumeric)
}

/// Whether a specifier names data, or has a query such as `?raw` that makes data of its file.
fn is_asset(specifier: &str) -> bool {
    specifier.contains('?')
        || specifier.rsplit_once('.').is_some_and(|(_, extension)| ASSETS.contains(&extension))
}

/// One of the lists that start with a pattern.
struct Mapping<'a> {
    pattern: &'static str,
    /// What stands for the pattern's `*`.
    starred: &'a str,
    values: Vec<&'static str>,
}

/// The mapping that fits best: an exact one, or else the one with the longest prefix.
fn best_mapping<'a>(key: Key, manifest: &File, specifier: &'a str) -> Option<Mapping<'a>> {
    let fits = key.lists_in(manifest).filter_map(|list| {
        let (&pattern, values) = list.split_first()?;
        let (rank, starred) = match pattern.split_once('*') {
            Some((prefix, suffix)) => (prefix.len(), specifier.strip_prefix(prefix)?.strip_suffix(suffix)?),
            None => (pattern == specifier).then_some((usize::MAX, ""))?,
        };
        Some(((rank, pattern.len()), Mapping { pattern, starred, values: values.to_vec() }))
    });
    fits.max_by_key(|(rank, _)| *rank).map(|(_, mapping)| mapping)
}
