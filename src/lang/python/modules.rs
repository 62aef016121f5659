//! Finds the module that an import means, with no interpreter to ask for `sys.path`.

mod absolute;
mod search_path;

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::search_path::SearchPath;
use super::dialect::Python;
use super::manifests::Key;
use crate::facts::{Name, Term};
use crate::index::{File, FileId};
use crate::name;
use crate::paths::{file_name, folder, join};
use crate::resolve::Resolver;
use crate::resolve::infer::{Module, Modules, Place};

/// What may follow a module's path, in order of preference.
const ENDINGS: [&str; 5] = ["/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyw"];

/// The condition of a star that may not run.
pub const PERHAPS: &str = "if";
/// That of a star which runs only when something else has failed.
pub const FALLBACK: &str = "except";

static STANDARD_MODULES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("standard_modules.txt").split_whitespace().collect());

pub fn is_standard(top: &str) -> bool {
    STANDARD_MODULES.contains(top)
}

impl Modules for Python {
    fn find_module(&self, resolver: &Resolver, from: Place, specifier: Name) -> Option<Module> {
        let importer = resolver.file(from.file);
        match specifier.starts_with('.') {
            true => relative(resolver, importer, &specifier),
            false => absolute::find(resolver, importer, &specifier),
        }
    }

    fn is_stated_library(&self, resolver: &Resolver, from: Place, specifier: Name) -> bool {
        let top = specifier.split('.').next().unwrap_or_default();
        let is_required = || SearchPath::of(resolver, resolver.file(from.file)).requires(resolver, top);
        (is_standard(top) || is_required())
            && matches!(self.find_module(resolver, from, specifier), Some(Module::Prelude | Module::Outside))
    }

    fn gains_members(&self, resolver: &Resolver, file: FileId) -> bool {
        resolver.file_at(&resolver.file(file).path).is_some_and(|it| Key::Open.is_in(it))
    }

    fn submodule(&self, resolver: &Resolver, module: Module, name: Name) -> Option<Module> {
        match module {
            Module::Prelude => matches!(&*name, "abc" | "path" | "futures").then_some(module),
            _ => child(resolver, module, &name),
        }
    }

    fn is_standard_module(&self, name: &str) -> bool {
        name.starts_with(char::is_lowercase)
    }

    fn catch_all_export(&self) -> Option<Name> {
        Some(name!("__getattr__"))
    }

    fn later_star_wins(&self) -> bool {
        true
    }

    fn star_takes(&self, resolver: &Resolver, module: Module, name: Name) -> bool {
        let Module::File(file) = module else { return !name.starts_with('_') };
        let listed = resolver.file_at(&resolver.file(file).path).and_then(|it| Key::All.lists_in(it).next());
        listed.is_none_or(|names| names.contains(&name.as_str()))
    }

    fn star_brings_modules(&self) -> bool {
        false
    }

    fn implementation_of(&self, resolver: &Resolver, file: FileId) -> Option<FileId> {
        let stem = resolver.file(file).path.strip_suffix(".pyi")?;
        Some(resolver.file_at(&format!("{stem}.py"))?.id)
    }

    fn description_of(&self, resolver: &Resolver, file: FileId) -> Option<FileId> {
        let stem = resolver.file(file).path.strip_suffix(".py")?;
        Some(resolver.file_at(&format!("{stem}.pyi"))?.id)
    }

    fn is_built(&self, _: &Resolver, _: FileId, condition: Name) -> Option<bool> {
        match &*condition {
            PERHAPS => None,
            other => Some(other != FALLBACK),
        }
    }
}

fn relative(resolver: &Resolver, importer: &File, specifier: &str) -> Option<Module> {
    let names = specifier.trim_start_matches('.');
    let upwards = "../".repeat(specifier.len() - names.len() - 1);
    let path = join(folder(&importer.path), &(upwards + &names.replace('.', "/")))?;
    let found = if names.is_empty() { package_at(resolver, &path) } else { module_at(resolver, &path) };
    found.or_else(|| Some(Module::Folder(Name::new(&path))))
}

/// The module at a dotted path inside another.
fn descend(resolver: &Resolver, top: Module, path: &str) -> Option<Module> {
    path.split('.').filter(|name| !name.is_empty()).try_fold(top, |outer, name| {
        let inner = outer.choices(resolver).into_iter().filter_map(|outer| {
            // What the project's portions lack may be in a library's.
            let is_shared =
                || matches!(outer, Module::SharedFolder(_)) || extended_package(resolver, outer).is_some();
            child(resolver, outer, name).or_else(|| is_shared().then(|| shared_folder([])))
        });
        Module::one_of(resolver, inner)
    })
}

/// A file or a folder in a package.
fn child(resolver: &Resolver, package: Module, name: &str) -> Option<Module> {
    let folders: Vec<&str> = match package {
        Module::Folder(path) => vec![path.as_str()],
        Module::SharedFolder(paths) => paths.as_str().lines().collect(),
        Module::File(file) => {
            let path = &resolver.file(file).path;
            vec![file_name(path).starts_with("__init__.").then(|| folder(path))?]
        }
        _ => return None,
    };
    let paths = folders.into_iter().filter_map(|folder| join(folder, name)).collect_vec();
    let in_other_portion = || {
        let outer = file_name(extended_package(resolver, package)?);
        let files =
            ENDINGS.iter().flat_map(|ending| resolver.files_ending_in(&format!("{outer}/{name}{ending}")));
        Some(Module::one_of(resolver, files.map(|it| Module::File(it.id)))?.or_outside(resolver))
    };
    paths.iter().find_map(|path| module_at(resolver, path)).or_else(in_other_portion).or_else(|| {
        let mut portions = paths.into_iter().filter(|path| resolver.has_folder(path)).peekable();
        let first = portions.peek()?;
        Some(match package {
            Module::SharedFolder(_) => shared_folder(portions),
            _ => Module::Folder(Name::new(first)),
        })
    })
}

/// The folder of a package that sets its `__path__`, as `pkgutil.extend_path` has it do.
fn extended_package<'s>(resolver: &Resolver<'s>, package: Module) -> Option<&'s str> {
    let Module::File(file) = package else { return None };
    let is_extended = !resolver.declared_under(file, None, name!("__path__")).is_empty();
    is_extended.then(|| folder(&resolver.file(file).path))
}

fn shared_folder(portions: impl IntoIterator<Item = String>) -> Module {
    Module::SharedFolder(Name::new(&portions.into_iter().join("\n")))
}

fn module_at(resolver: &Resolver, path: &str) -> Option<Module> {
    let found = ENDINGS.iter().find_map(|ending| resolver.file_at(&format!("{path}{ending}")));
    found.map(|file| Module::File(file.id))
}

fn package_at(resolver: &Resolver, path: &str) -> Option<Module> {
    let found = ["__init__.py", "__init__.pyi"].iter().find_map(|name| resolver.file_at(&join(path, name)?));
    found.map(|file| Module::File(file.id))
}

/// The module of each import of a file, with the member that it takes, if any.
fn imported_paths(file: &File) -> impl Iterator<Item = (&'static str, &'static str)> {
    let outline = file.outline();
    file.imports.iter().filter_map(|&id| match outline.terms.get(outline[id].ty) {
        Term::Module(module) => Some((module.as_str(), "")),
        Term::Scoped { scope, name } => match outline.terms.get(scope) {
            Term::Module(module) => Some((module.as_str(), name.as_str())),
            _ => None,
        },
        _ => None,
    })
}
