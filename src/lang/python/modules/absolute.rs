//! Finds the module of an absolute import: on the search path, and else, as a guess, by its path's tail.

use itertools::Itertools;

use super::search_path::{SearchPath, holds_stand_ins, project_of};
use super::{ENDINGS, descend, imported_paths, is_standard, module_at, package_at, shared_folder};
use crate::index::File;
use crate::lang::python::conventions::CONVENTIONS;
use crate::lang::python::manifests::Key;
use crate::paths::and_above;
use crate::paths::{file_name, folder, join, shared_folders};
use crate::resolve::Resolver;
use crate::resolve::infer::Module;
use crate::syntax::manifest::below;

/// Each folder that has a module of the name is compared with every manifest.
const MAX_NAMESAKES: usize = 32;

/// Loaded before any folder is searched, so that no file can stand in for them.
const BUILT_IN: [&str; 16] = [
    "_thread",
    "abc",
    "atexit",
    "builtins",
    "codecs",
    "encodings",
    "errno",
    "gc",
    "io",
    "itertools",
    "marshal",
    "os",
    "posix",
    "stat",
    "sys",
    "time",
];

pub fn find(resolver: &Resolver, importer: &File, specifier: &str) -> Option<Module> {
    let (top, rest) = specifier.split_once('.').unwrap_or((specifier, ""));
    if BUILT_IN.contains(&top) {
        return Some(Module::Prelude);
    }
    let path = SearchPath::of(resolver, importer);
    let search = Search { resolver, importer, path: &path, specifier, top, rest };
    if is_standard(top) { Some(search.standard()) } else { search.other() }
}

struct Search<'a, 's> {
    resolver: &'a Resolver<'s>,
    importer: &'a File,
    path: &'a SearchPath,
    specifier: &'a str,
    top: &'a str,
    rest: &'a str,
}

impl<'s> Search<'_, 's> {
    /// A module of the project hides a standard one only from a folder that is searched first. Whether it is
    /// depends on how the program is started, so that takes more evidence than a name.
    fn standard(&self) -> Module {
        let is_in_use = |root: &&str| package_at(self.resolver, root).is_none();
        let own = self.is_script().then_some(&*self.path.own_root);
        let stated = self.path.stated(self.resolver).groups.iter().flatten().map(String::as_str);
        let found = own.into_iter().chain(stated).find_map(|root| Some((root, self.regular(root)?)));
        let Some((root, top)) = found.filter(|(root, _)| is_in_use(root)) else { return Module::Prelude };
        let is_inside = join(root, self.top).is_some_and(|it| below(&it, &self.importer.path).is_some());
        match descend(self.resolver, top, self.rest) {
            Some(module) if is_inside || !self.rest.is_empty() => module,
            Some(module) => Module::one_of(self.resolver, [module, Module::Prelude]).unwrap_or(module),
            None => Module::Prelude,
        }
    }

    fn other(&self) -> Option<Module> {
        let inserted = self.path.inserted(self.resolver);
        if let Some(top) = inserted.iter().find_map(|root| self.regular(root)) {
            return descend(self.resolver, top, self.rest);
        }
        let own = self.regular(&self.path.own_root).filter(|_| self.searches_own_root());
        if let Some(module) = own.and_then(|top| descend(self.resolver, top, self.rest)) {
            return Some(module);
        }
        let stated = self.path.stated(self.resolver);
        for (package, path) in &stated.packages {
            let rest = self.specifier.strip_prefix(package).filter(|it| it.is_empty() || it.starts_with('.'));
            if let Some(rest) = rest {
                let top = package_at(self.resolver, path).unwrap_or_else(|| shared_folder([path.clone()]));
                return descend(self.resolver, top, rest.trim_start_matches('.'));
            }
        }
        for group in &stated.groups {
            let tops = group.iter().filter_map(|root| self.regular(root));
            if let Some(top) = Module::one_of(self.resolver, tops) {
                let tops = self.nearer_namesakes().into_iter().chain([top]);
                return descend(self.resolver, Module::one_of(self.resolver, tops)?, self.rest);
            }
        }
        if own.is_some()
            && own == join(&self.path.own_root, self.top).and_then(|it| package_at(self.resolver, &it))
        {
            return None;
        }
        // The importer's own packages need no `__init__.py`.
        let around =
            and_above(folder(&self.importer.path)).filter(|it| file_name(it) == self.top).map(folder);
        let around =
            around.filter(|it| package_at(self.resolver, it).is_none() && self.regular(it).is_none());
        let own_root = self.path.is_run.then_some(&*self.path.own_root);
        let roots = inserted.iter().chain(stated.groups.iter().flatten()).map(String::as_str);
        self.beyond_path(around.chain(own_root).chain(roots).unique().collect())
    }

    /// A service may be started from any folder above a file, though no manifest marks that folder.
    fn nearer_namesakes(&self) -> Vec<Module> {
        let project = self.path.project(self.resolver);
        let above = and_above(&self.path.own_root).skip(1).take_while(|it| it.len() > project.len());
        let roots =
            above.filter(|it| !self.path.is_test(self.resolver) && package_at(self.resolver, it).is_none());
        let is_package =
            |root: &&str| join(root, self.top).is_some_and(|it| package_at(self.resolver, &it).is_some());
        roots.filter(is_package).filter_map(|root| self.regular(root)).collect()
    }

    /// Where no folder of the path has a regular package: a namespace package, a linked project, or a guess.
    fn beyond_path(&self, roots: Vec<&str>) -> Option<Module> {
        let portion = |root: &str| join(root, self.top).filter(|it| self.resolver.has_folder(it));
        let mut portions = roots.iter().filter_map(|root| portion(root)).collect_vec();
        let in_portions = |portions: &[String]| {
            let top = (!portions.is_empty()).then(|| shared_folder(portions.iter().cloned()))?;
            Some(descend(self.resolver, top, self.rest))
        };
        if let Some(found @ Some(Module::File(_))) = in_portions(&portions) {
            return found;
        }
        let mut elsewhere = self.roots_by_tail();
        elsewhere.retain(|root| !roots.contains(root));
        let (linked, mut unlinked): (Vec<&str>, Vec<&str>) =
            elsewhere.into_iter().partition(|root| self.path.is_linked(self.resolver, root));
        if let Some(top) = Module::one_of(self.resolver, linked.iter().filter_map(|root| self.regular(root)))
        {
            return descend(self.resolver, top, self.rest);
        }
        portions.extend(linked.iter().filter_map(|root| portion(root)));
        let on_path = in_portions(&portions);
        if let Some(found @ (Some(Module::File(_) | Module::Folder(_)) | None)) = on_path {
            return found;
        }

        unlinked.retain(|root| self.may_be_searched(root));
        let guesses = unlinked.iter().filter_map(|root| {
            let top = self.regular(root).or_else(|| Some(shared_folder([portion(root)?])))?;
            descend(self.resolver, top, self.rest)
        });
        match Module::one_of(self.resolver, guesses) {
            Some(guess) => Module::one_of(
                self.resolver,
                [on_path.flatten(), Some(guess), Some(Module::Outside)].into_iter().flatten(),
            ),
            None => on_path.unwrap_or(Some(Module::Outside)),
        }
    }

    /// The top module, if a folder has it as a file or as a regular package.
    fn regular(&self, root: &str) -> Option<Module> {
        let Module::File(id) = module_at(self.resolver, &join(root, self.top)?)? else { return None };
        let file = self.resolver.file(id);
        // A module that imports its own name wraps a library. Only a script has cause to import itself.
        let is_wrapper = || {
            !Key::Script.is_in(file)
                && imported_paths(file).any(|(module, _)| module.split('.').next() == Some(self.top))
        };
        (file_name(&file.path).starts_with("__init__.") || !is_wrapper()).then_some(Module::File(id))
    }

    fn is_script(&self) -> bool {
        self.path.own_root == folder(&self.importer.path) && Key::Script.is_in(self.importer)
    }

    /// A folder is on the path of a file that is run from it, and is not if its files are imported from above.
    fn searches_own_root(&self) -> bool {
        let is_in_package = self.path.own_root != folder(&self.importer.path);
        let is_own_package =
            join(&self.path.own_root, self.top).is_some_and(|it| below(&it, &self.importer.path).is_some());
        let is_started = self.is_script() || self.path.is_run && !Key::Script.is_in(self.importer);
        if is_started {
            return !self.path.is_loaded_by_path(self.resolver);
        }
        (is_own_package || is_in_package || !self.path.requires(self.resolver, self.top))
            && !self.path.is_within_package(self.resolver, self.top)
    }

    /// Whether it is worth a guess that something puts a folder on the path.
    fn may_be_searched(&self, root: &str) -> bool {
        let is_for_tests = (CONVENTIONS.is_test_path(&format!("{root}/")) || holds_stand_ins(root))
            && !self.path.is_test(self.resolver);
        let is_near = below(root, &self.importer.path).is_some();
        let is_importable = |above: &str| {
            package_at(self.resolver, above).is_some() && !above.is_empty()
                || file_name(above) == "src" && project_of(self.resolver, above).is_some()
        };
        // What lies in a package already has a longer name.
        let has_other_name = || and_above(root).skip(1).any(is_importable);
        let is_around = join(root, self.top).is_some_and(|it| below(&it, &self.importer.path).is_some());
        (is_near || !is_for_tests)
            && (is_near && !is_around || !has_other_name())
            && (!self.path.requires(self.resolver, self.top) || project_of(self.resolver, root).is_some())
    }

    /// The folders from which the specifier would lead to a file, likeliest first.
    fn roots_by_tail(&self) -> Vec<&'s str> {
        let mut roots = self.roots_of(self.top);
        if !self.rest.is_empty() {
            roots.extend(self.roots_of(self.specifier));
        }
        // A folder with no `__init__.py` shows in the paths of the modules that are imported from it.
        if roots.is_empty() {
            for (module, member) in imported_paths(self.importer).unique() {
                match module.strip_prefix(self.specifier) {
                    Some("") if !member.is_empty() => {
                        roots.extend(self.roots_of(&format!("{module}.{member}")))
                    }
                    Some(rest) if rest.starts_with('.') => roots.extend(self.roots_of(module)),
                    _ => {}
                }
            }
        }
        // A script in a package still has its own folder on the path.
        let is_own_folder =
            |root: &str| root == folder(&self.importer.path) && Key::Script.is_in(self.importer);
        let is_open = |root: &&str| {
            package_at(self.resolver, root).is_none() || matches!(*root, "src" | "lib") || is_own_folder(root)
        };
        let distance = |root: &&'s str| {
            let shared = shared_folders(&format!("{root}/"), &self.importer.path);
            (
                below(root, &self.importer.path).is_none(),
                std::cmp::Reverse(shared),
                root.matches('/').count(),
                *root,
            )
        };
        roots
            .into_iter()
            .unique()
            .filter(is_open)
            .sorted_by_cached_key(distance)
            .take(MAX_NAMESAKES)
            .collect()
    }

    fn roots_of(&self, module: &str) -> Vec<&'s str> {
        let path = module.replace('.', "/");
        let roots = ENDINGS.iter().flat_map(|ending| {
            let tail = format!("{path}{ending}");
            let files = self.resolver.files_ending_in(&tail).into_iter();
            files.map(move |file| file.path[..file.path.len() - tail.len()].trim_end_matches('/'))
        });
        roots.collect()
    }
}
