//! Finds the file that a specifier means: by path, by `tsconfig.json`, or as a package of the project.

use super::dialect::TypeScript;
use super::manifests::{Key, package_key};
use crate::facts::{Flags, Kind, Name};
use crate::index::File;
use crate::index::paths::{self, folder, join};
use crate::resolve::Resolver;
use crate::resolve::infer::{Module, Modules, Place};

/// How many configurations are read for one file.
const MAX_CONFIGURATIONS: usize = 16;

/// What a specifier may leave out, best first. A declaration file wins over the script that it describes.
const EXTENSIONS: [&str; 7] = ["ts", "tsx", "d.ts", "js", "jsx", "mjs", "cjs"];

/// The sources that a specifier with the extension of a compiler's output may mean.
const SOURCES: [(&str, &[&str]); 7] = [
    (".js", &["ts", "tsx", "d.ts", "js", "jsx"]),
    (".jsx", &["tsx", "jsx"]),
    (".mjs", &["mts", "d.mts", "mjs"]),
    (".cjs", &["cts", "d.cts", "cjs"]),
    (".d.ts", &["ts", "tsx", "d.ts"]),
    (".d.mts", &["mts", "d.mts"]),
    (".d.cts", &["cts", "d.cts"]),
];

impl Modules for TypeScript {
    /// The empty specifier is the module in which it is written.
    fn find_module(&self, resolver: &Resolver, from: Place, specifier: Name) -> Option<Module> {
        if specifier.is_empty() {
            return Some(Module::File(from.file));
        }
        let search = Search { resolver, folder: folder(&resolver.file(from.file).path) };
        let found = |file: &File| Module::File(file.id);
        if specifier.starts_with('.') {
            return search.module_at(search.folder, &specifier).map(found);
        }
        let mapped = search.by_configuration(&specifier).or_else(|| search.by_package_imports(&specifier));
        if let Some(module) = mapped.map(found).or_else(|| search.ambient(&specifier)) {
            return Some(module);
        }
        match search.package(&specifier) {
            Some((manifest, subpath)) => search.in_package(manifest, subpath).map(found),
            None => is_package_name(&specifier).then_some(Module::Outside),
        }
    }
}

struct Search<'r, 's> {
    resolver: &'r Resolver<'s>,
    /// That of the importing file.
    folder: &'s str,
}

impl<'s> Search<'_, 's> {
    /// The source at a path, which may leave out its extension or name a folder.
    fn module_at(&self, base: &str, relative: &str) -> Option<&'s File> {
        let path = join(base, relative)?;
        let names_folder = relative.ends_with(['/', '.']);
        let file = if names_folder { None } else { self.file_at(&path) };
        file.or_else(|| self.entry(self.resolver.file_at(&join(&path, "package.json")?)?))
            .or_else(|| self.file_at(&join(&path, "index")?))
    }

    fn file_at(&self, path: &str) -> Option<&'s File> {
        let source = |path: &str| {
            let file = self.resolver.file_at(path)?;
            (file.language().family == super::TYPESCRIPT.family && !file.language().is_manifest())
                .then_some(file)
        };
        let with = |stem: &str, extensions: &[&str]| {
            extensions.iter().find_map(|extension| source(&format!("{stem}.{extension}")))
        };
        match SOURCES.iter().find_map(|(output, sources)| Some((path.strip_suffix(output)?, sources))) {
            Some((stem, sources)) => with(stem, sources),
            None => with(path, &EXTENSIONS).or_else(|| source(path)),
        }
    }

    fn nearest(&self, names: &[&str]) -> Option<&'s File> {
        let mut folders =
            std::iter::successors(Some(self.folder), |&it| (!it.is_empty()).then(|| folder(it)));
        folders.find_map(|folder| names.iter().find_map(|name| self.resolver.file_at(&join(folder, name)?)))
    }

    /// By the nearest configuration, or by one that it refers to: a solution's own is often empty.
    fn by_configuration(&self, specifier: &str) -> Option<&'s File> {
        let nearest = self.nearest(&["tsconfig.json", "jsconfig.json"])?;
        let referred = Key::References.of(nearest).concat().into_iter();
        let referred = referred.filter_map(|path| self.configuration_at(folder(&nearest.path), path));
        let beside = referred.filter(|other| folder(&other.path) == folder(&nearest.path));
        std::iter::once(nearest).chain(beside).find_map(|root| self.by_options(root, specifier))
    }

    fn by_options(&self, root: &'s File, specifier: &str) -> Option<&'s File> {
        let lineage = self.lineage(root);
        // Each option is relative to the file that states it, unless it says `${configDir}`.
        let locate = |base: &str, path: &str| match path.strip_prefix("${configDir}") {
            Some(rest) => join(folder(&root.path), rest),
            None => join(base, path),
        };
        let base_url =
            lineage.iter().find_map(|it| locate(folder(&it.path), Key::BaseUrl.of(it).concat().first()?));
        let mapped = lineage.iter().find(|it| !Key::Paths.of(it).is_empty()).and_then(|holder| {
            let base = base_url.as_deref().unwrap_or(folder(&holder.path));
            let targets = targets(&Key::Paths.of(holder), specifier);
            targets.iter().find_map(|target| self.module_at("", &locate(base, target)?))
        });
        mapped.or_else(|| self.module_at(base_url.as_deref()?, specifier))
    }

    /// A configuration and all that it extends, each before those that it overrides.
    fn lineage(&self, root: &'s File) -> Vec<&'s File> {
        let (mut lineage, mut pending) = (Vec::new(), vec![root]);
        while let Some(next) = pending.pop().filter(|_| lineage.len() < MAX_CONFIGURATIONS) {
            if lineage.iter().any(|seen: &&File| seen.id == next.id) {
                continue;
            }
            lineage.push(next);
            pending.extend(Key::Extends.of(next).concat().into_iter().filter_map(|base| {
                if base.starts_with('.') {
                    return self.configuration_at(folder(&next.path), base);
                }
                let (manifest, subpath) = self.package(base)?;
                self.configuration_at(folder(&manifest.path), subpath)
            }));
        }
        lineage
    }

    fn configuration_at(&self, base: &str, path: &str) -> Option<&'s File> {
        let endings = ["", ".json", "/tsconfig.json"];
        endings.iter().find_map(|ending| self.resolver.file_at(&join(base, &format!("{path}{ending}"))?))
    }

    /// `#name`, which the `imports` of the nearest package map.
    fn by_package_imports(&self, specifier: &str) -> Option<&'s File> {
        let manifest = specifier.starts_with('#').then(|| self.nearest(&["package.json"]))??;
        targets(&Key::Subpath.of(manifest), specifier)
            .iter()
            .find_map(|target| self.source_of(manifest, target))
    }

    /// A script's `declare module "name"`. In a module, the same words only add to a library.
    fn ambient(&self, specifier: &str) -> Option<Module> {
        let entries = self.resolver.entries(Name::new(&format!("\"{specifier}\""))).iter();
        let namespaces = entries.filter(|entry| entry.kind == Kind::Namespace).map(|entry| entry.decl);
        let declared = namespaces.filter(|&decl| self.resolver.decl(decl).has(Flags::GLOBAL));
        declared.min_by_key(|decl| &self.resolver.file(decl.file).path).map(Module::Inline)
    }

    /// The nearest package of the project that a specifier names, and the rest of the specifier.
    fn package<'a>(&self, specifier: &'a str) -> Option<(&'s File, &'a str)> {
        let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        let (name, subpath) = specifier.split_at(slash.map_or(specifier.len(), |(at, _)| at));
        let importer = format!("{}/", self.folder);
        let manifests = self.resolver.settings(package_key(name)).into_iter().map(|(manifest, _)| manifest);
        // The fixtures of tests often borrow the names of real libraries.
        let usable = manifests.filter(|it| !paths::is_test_path(&it.path) || paths::is_test_path(&importer));
        usable
            .rev()
            .max_by_key(|it| paths::shared_folders(&it.path, &importer))
            .map(|manifest| (manifest, subpath))
    }

    fn in_package(&self, manifest: &'s File, subpath: &str) -> Option<&'s File> {
        let exported = targets(&Key::Subpath.of(manifest), &format!(".{subpath}"));
        let root = folder(&manifest.path);
        (exported.iter().find_map(|target| self.source_of(manifest, target)))
            .or_else(|| self.module_at(root, &format!(".{subpath}")))
            .or_else(|| self.module_at(root, &format!("src{subpath}")))
    }

    fn entry(&self, manifest: &'s File) -> Option<&'s File> {
        Key::Entries.of(manifest).concat().into_iter().find_map(|entry| self.source_of(manifest, entry))
    }

    /// A package names what its build writes, such as `dist/esm/a.js`. If that is not there, this is `src/a`.
    fn source_of(&self, manifest: &'s File, target: &str) -> Option<&'s File> {
        let at = |path: &str| {
            let path = join(folder(&manifest.path), path)?;
            self.file_at(&path).or_else(|| self.file_at(&join(&path, "index")?))
        };
        let target = target.trim_start_matches("./");
        let stem = SOURCES.iter().find_map(|(output, _)| target.strip_suffix(output)).unwrap_or(target);
        at(target)
            .or_else(|| stem.match_indices('/').find_map(|(slash, _)| at(&format!("src{}", &stem[slash..]))))
    }
}

/// The targets of the mapping that fits best: an exact one, or else the one with the longest prefix.
fn targets(mappings: &[Vec<&str>], specifier: &str) -> Vec<String> {
    let fits = mappings.iter().filter_map(|mapping| {
        let (pattern, targets) = mapping.split_first()?;
        match pattern.split_once('*') {
            Some((prefix, suffix)) => Some((
                (prefix.len(), suffix.len()),
                specifier.strip_prefix(prefix)?.strip_suffix(suffix)?,
                targets,
            )),
            None => (*pattern == specifier).then_some(((usize::MAX, 0), "", targets)),
        }
    });
    let Some((_, starred, targets)) = fits.max_by_key(|(rank, ..)| *rank) else { return Vec::new() };
    targets.iter().map(|target| target.replace('*', starred)).collect()
}

/// `@/a`, `~/a` and `#a` cannot be packages, so they are aliases for the project's own files.
fn is_package_name(specifier: &str) -> bool {
    specifier.strip_prefix('@').unwrap_or(specifier).starts_with(char::is_alphanumeric)
}
