//! Finds the module that an import means, with no interpreter to ask for `sys.path`.
//!
//! Any folder that is not itself a package may be on the path. Those around the importing file come
//! first, then the standard library, then the project's other packages.

use std::cmp::Reverse;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::dialect::Python;
use crate::facts::{Kind, Name, Term};
use crate::index::File;
use crate::index::paths::{file_name, folder, join, shared_folders};
use crate::resolve::Resolver;
use crate::resolve::infer::{Module, Modules, Place};

/// What may follow a module's path, in order of preference.
const ENDINGS: [&str; 5] = ["/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyw"];
/// Folders whose modules are by custom installed at the top level.
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];

static STANDARD_MODULES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("standard_modules.txt").split_whitespace().collect());

impl Modules for Python {
    fn find_module(&self, resolver: &Resolver, from: Place, specifier: Name) -> Option<Module> {
        let importer = resolver.file(from.file);
        if specifier.starts_with('.') {
            return relative(resolver, importer, &specifier);
        }
        Search { resolver, importer }.absolute(&specifier)
    }

    fn submodule(&self, resolver: &Resolver, module: Module, name: Name) -> Option<Module> {
        let package = match module {
            Module::Folder(path) => path.as_str(),
            Module::File(file) => {
                let path = &resolver.file(file).path;
                file_name(path).starts_with("__init__.").then(|| folder(path))?
            }
            Module::Prelude => return matches!(&*name, "abc" | "path" | "futures").then_some(module),
            _ => return None,
        };
        module_at(resolver, &join(package, &name)?)
    }
}

fn relative(resolver: &Resolver, importer: &File, specifier: &str) -> Option<Module> {
    let names = specifier.trim_start_matches('.');
    let upwards = "../".repeat(specifier.len() - names.len() - 1);
    let path = join(folder(&importer.path), &(upwards + &names.replace('.', "/")))?;
    let found = if names.is_empty() { package_at(resolver, &path) } else { module_at(resolver, &path) };
    found.or_else(|| Some(Module::Folder(Name::new(&path))))
}

fn module_at(resolver: &Resolver, path: &str) -> Option<Module> {
    ENDINGS
        .iter()
        .find_map(|ending| resolver.file_at(&format!("{path}{ending}")))
        .map(|it| Module::File(it.id))
}

fn package_at(resolver: &Resolver, path: &str) -> Option<Module> {
    let found = ["__init__.py", "__init__.pyi"].iter().find_map(|name| resolver.file_at(&join(path, name)?));
    found.map(|file| Module::File(file.id))
}

/// The search for one file's absolute imports.
struct Search<'r, 's> {
    resolver: &'r Resolver<'s>,
    importer: &'s File,
}

/// A file that an import would find if `root` were on the path.
struct Candidate<'s> {
    root: &'s str,
    file: &'s File,
}

impl<'s> Search<'_, 's> {
    fn absolute(&self, specifier: &str) -> Option<Module> {
        let top = specifier.split('.').next()?;
        if let Some(found) = self.best(specifier) {
            return Some(Module::File(found.file.id));
        }
        if STANDARD_MODULES.contains(top) {
            return Some(Module::Prelude);
        }
        if let Some(package) = self.namespace_package(specifier) {
            return Some(package);
        }
        // A script in some other folder is the project's if the path is set by hand, so it is not ruled out.
        let may_be_own = self.best(top).is_some() || self.candidates(top).any(|it| !self.is_package(it.root));
        (!may_be_own).then_some(Module::Outside)
    }

    fn best(&self, specifier: &str) -> Option<Candidate<'s>> {
        let reachable = self.candidates(specifier).filter(|it| self.is_on_path(it, specifier));
        reachable.min_by_key(|it| {
            let shared = shared_folders(&it.file.path, &self.importer.path);
            (!self.surrounds(it.root), Reverse(shared), it.root.matches('/').count())
        })
    }

    fn candidates(&self, specifier: &str) -> impl Iterator<Item = Candidate<'s>> {
        let path = specifier.replace('.', "/");
        ENDINGS.iter().flat_map(move |ending| {
            let tail = format!("{path}{ending}");
            self.resolver.files_ending_in(&tail).into_iter().map(move |file| Candidate {
                root: file.path[..file.path.len() - tail.len()].trim_end_matches('/'),
                file,
            })
        })
    }

    fn is_on_path(&self, &Candidate { root, file }: &Candidate, specifier: &str) -> bool {
        let top = specifier.split('.').next().unwrap_or_default();
        let has_package = join(root, top).is_some_and(|path| self.is_package(&path));
        if STANDARD_MODULES.contains(top) {
            let mut folders = std::iter::successors(Some(root), |&it| (!it.is_empty()).then(|| folder(it)));
            let is_near = root.is_empty() || root == folder(&self.importer.path);
            let is_regular = has_package || (top == specifier && file.id != self.importer.id);
            return is_near && is_regular && !folders.any(|folder| self.is_package(folder));
        }
        // A stray `__init__.py` at the top of a project or of its sources does not hide what is there.
        let is_customary = root.is_empty() || SOURCE_FOLDERS.contains(&file_name(root));
        if self.is_package(root) {
            return is_customary && !root.contains('/');
        }
        is_customary || has_package || top != specifier || self.surrounds(root)
    }

    /// A folder with no `__init__.py` shows only in the paths of the modules that are imported from it.
    fn namespace_package(&self, specifier: &str) -> Option<Module> {
        let outline = self.resolver.file_at(&self.importer.path)?.outline();
        let imports = outline.decls().filter(|(_, decl)| decl.kind == Kind::Import);
        let paths = imports.filter_map(|(_, decl)| match outline.terms.get(decl.ty) {
            Term::Module(module) => Some(module.to_string()),
            Term::Scoped { scope, name } => match outline.terms.get(scope) {
                Term::Module(module) if *module == *specifier => Some(format!("{module}.{name}")),
                _ => None,
            },
            _ => None,
        });
        let mut inside =
            paths.filter(|path| path.strip_prefix(specifier).is_some_and(|it| it.starts_with('.')));
        let root = inside.find_map(|path| self.best(&path))?.root;
        Some(Module::Folder(Name::new(&join(root, &specifier.replace('.', "/"))?)))
    }

    fn is_package(&self, path: &str) -> bool {
        package_at(self.resolver, path).is_some()
    }

    fn surrounds(&self, root: &str) -> bool {
        root.is_empty() || self.importer.path.strip_prefix(root).is_some_and(|rest| rest.starts_with('/'))
    }
}
