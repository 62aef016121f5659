//! Packages: the folder that an import means, and what the files of a folder declare together.

use std::cmp::Reverse;

use itertools::Itertools;

use super::builds::{self, Build};
use super::dialect::Go;
use super::flags::RENAMED;
use super::manifests::Key;
use crate::facts::{Flags, Kind, Name, Term};
use crate::index::{DeclRef, File, FileId};
use crate::paths::and_above;
use crate::paths::{folder, join};
use crate::resolve::infer::{Infer, Meaning, Member, Module, Modules, Place, Want};
use crate::resolve::{Basis, Memo, Resolver};
use crate::syntax::manifest::below;

/// A package of the project, as some file sees it.
#[derive(Clone, Copy)]
pub struct Package<'s> {
    pub folder: &'s str,
    pub name: Name,
    pub build: Build,
    pub has_tests: bool,
}

#[derive(Default)]
struct Memos {
    names: Memo<String, Option<Name>>,
    imports: Memo<(FileId, Name), Option<Module>>,
}

impl<'s> Package<'s> {
    /// The package of a declaration, as code at a place sees it.
    pub fn around(resolver: &Resolver<'s>, decl: DeclRef, from: FileId) -> Package<'s> {
        let scope = resolver.decl(decl).scope;
        let name = scope.split_once('.').map_or(scope, |(package, _)| Name::new(package));
        Package::seen(resolver, folder(&resolver.file(decl.file).path), name, from)
    }

    pub fn of_file(resolver: &Resolver<'s>, file: FileId) -> Package<'s> {
        let path = &resolver.file(file).path;
        let name = resolver.file_at(path).and_then(|it| Key::Package.first_in(it));
        Package::seen(resolver, folder(path), Name::new(name.unwrap_or_default()), file)
    }

    fn seen(resolver: &Resolver, place: &'s str, name: Name, from: FileId) -> Package<'s> {
        let path = &resolver.file(from).path;
        let has_tests = is_test_file(path) && folder(path) == place;
        Package { folder: place, name, build: Build::of(resolver, from), has_tests }
    }

    fn key(self) -> Name {
        Name::new(&format!("{}\n{}\n{}\n{}", self.name, self.has_tests, self.build.write(), self.folder))
    }

    /// `None` for a key that is the path of a standard package.
    fn of_key(key: Name) -> Option<Package<'static>> {
        let (name, has_tests, build, folder) = key.as_str().splitn(4, '\n').collect_tuple()?;
        Some(Package {
            folder,
            name: Name::new(name),
            build: Build::read(build)?,
            has_tests: has_tests == "true",
        })
    }

    /// What it declares at its top under a name.
    pub fn member(self, infer: &Infer, name: Name) -> Option<Meaning> {
        let (decls, basis) = self.declared(infer, self.name, name);
        let is_symbol = |decl: &DeclRef| infer.decl(*decl).kind != Kind::Import;
        Some(Meaning::of(decls.into_iter().filter(is_symbol).map(Member::free))?.with(basis))
    }

    /// Its declarations of a name in a scope. Of twins, those that are built with the file that asks.
    pub fn declared(self, infer: &Infer, scope: Name, name: Name) -> (Vec<DeclRef>, Basis) {
        let is_own = |decl: &DeclRef| {
            let path = &infer.file(decl.file).path;
            folder(path) == self.folder
                && (self.has_tests || !is_test_file(path))
                && infer.parent(*decl).is_none()
                && !infer.is_prelude(*decl)
        };
        let all =
            infer.named(name).filter(|it| it.scope == scope && it.kind != Kind::Import).map(|it| it.decl);
        let all = all.filter(is_own).filter(|it| !builds::stands_alone(infer, it.file));
        let all = all.sorted_by_key(|&it| infer.stable_order(it)).collect_vec();
        let is_here = self.build == Build::here();
        if is_here && infer.build > 0 {
            return (infer.in_this_build(all, |&it| it), Basis::empty());
        }
        let built = all.iter().copied().filter(|it| self.build.has(infer, it.file)).collect_vec();
        // Another build than this machine's is only one of those that have the file.
        if built.is_empty() && !is_here {
            (all, Basis::GUESSED_CONFIGURATION)
        } else {
            (built, Basis::empty())
        }
    }
}

pub fn is_test_file(path: &str) -> bool {
    path.ends_with("_test.go")
}

pub fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// The name that a package has by custom, for `gopkg.in/yaml.v3` or `example.com/go-redis/v9`.
pub fn customary_name(path: &str) -> &str {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    let last = path.rsplit('/').take(2).find(|part| !is_version(part)).unwrap_or(path);
    let last = last.strip_prefix("go-").or_else(|| last.strip_prefix("go.")).unwrap_or(last);
    last.split(['.', '-']).next().unwrap_or(last)
}

/// The import that gives a file a name.
pub fn import_named(infer: &Infer, file: FileId, name: Name) -> Option<DeclRef> {
    let holder = infer.file_at(&infer.file(file).path)?;
    let imports = holder.imports.iter().map(|&id| DeclRef { file, id });
    let imports = imports.filter(|&it| infer.decl(it).kind == Kind::Import);
    let gives_it = |&import: &DeclRef| {
        let declared = infer.decl(import);
        let Term::Module(path) = holder.outline().terms.get(declared.ty) else { return false };
        if declared.has(RENAMED) {
            return declared.name == name;
        }
        let module = infer.find_module(Place { file, owner: None }, path);
        match module.into_iter().flat_map(|it| it.choices(infer)).next() {
            Some(Module::Spanning(key)) if let Some(package) = Package::of_key(key) => package.name == name,
            // A folder such as `api/v1` may be a package of that name.
            _ => declared.name == name || path.rsplit('/').next() == Some(&name),
        }
    };
    imports.into_iter().find(gives_it)
}

impl Modules for Go {
    fn find_module(&self, resolver: &Resolver, from: Place, path: Name) -> Option<Module> {
        resolver
            .memos::<Memos>()
            .imports
            .get_or((from.file, path), || Importer { resolver, file: from.file }.find(&path))
    }

    fn is_stated_library(&self, resolver: &Resolver, from: Place, path: Name) -> bool {
        let manifest = Importer { resolver, file: from.file }.nearest("go.mod");
        let mut required = manifest.into_iter().flat_map(|it| Key::Require.all_in(it)).flatten();
        required.any(|module| below(module, &path).is_some())
    }

    fn in_spanning_scope(&self, infer: &Infer, key: Name, name: Name, want: Want) -> Meaning {
        match Package::of_key(key) {
            Some(package) => package.member(infer, name).unwrap_or_default().with(Basis::IMPORT),
            None => {
                let known = Name::existing(&format!("{}_{name}", key.replace('/', "_")));
                known.and_then(|it| infer.in_prelude(it, want)).unwrap_or(Meaning::Outside)
            }
        }
    }

    fn files_of(&self, resolver: &Resolver, key: Name) -> Vec<FileId> {
        let Some(package) = Package::of_key(key) else { return Vec::new() };
        let is_part = |file: &&File| Key::Package.first_in(file) == Some(&package.name);
        let mut files = sources_in(resolver, package.folder).filter(is_part).map(|it| it.id).collect_vec();
        files.sort_by_key(|&file| !package.build.has(resolver, file));
        files
    }

    fn is_built(&self, resolver: &Resolver, file: FileId, _: Name) -> Option<bool> {
        Some(Build::here().has(resolver, file))
    }

    fn is_test_code(&self, resolver: &Resolver, place: Place) -> bool {
        resolver.file(place.file).has_test_path
    }

    fn can_reach(&self, resolver: &Resolver, from: Place, decl: DeclRef) -> bool {
        let [user, home] = [from.file, decl.file].map(|file| folder(&resolver.file(file).path));
        let declared = resolver.decl(decl);
        let is_member = declared.kind == Kind::Method || declared.parent.is_some();
        let guardian = and_above(home).find(|it| it.rsplit('/').next() == Some("internal")).map(folder);
        user == home
            || declared.has(Flags::EXPORTED)
                && (is_member || guardian.is_none_or(|it| below(it, user).is_some()))
    }
}

/// The files that an importer of a folder may get.
fn sources_in<'s>(resolver: &Resolver<'s>, place: &str) -> impl Iterator<Item = &'s File> {
    let files = resolver.files_in(place).into_iter().filter(|it| it.language().id == super::GO.id);
    let files = files.filter(|it| !is_test_file(&it.path)).filter_map(|it| resolver.file_at(&it.path));
    files.filter(|it| !builds::stands_alone(resolver, it.id))
}

struct Importer<'r, 's> {
    resolver: &'r Resolver<'s>,
    file: FileId,
}

impl<'s> Importer<'_, 's> {
    fn find(&self, path: &str) -> Option<Module> {
        if path.starts_with('.') {
            return self.package_at(&join(self.folder(), path)?);
        }
        let manifest = self.nearest("go.mod");
        let in_module = |(module, root): (&str, String)| {
            // The standard library's own paths have no prefix.
            let place = join(&root, if module == "std" { path } else { below(module, path)? })?;
            let is_nested =
                and_above(&place).take_while(|it| *it != root).any(|it| self.at(it, "go.mod").is_some());
            (!is_nested).then_some((module.len(), place))
        };
        let places = manifest.into_iter().flat_map(|it| self.local_modules(it)).filter_map(in_module);
        let places = places.sorted_by_key(|(length, _)| Reverse(*length)).collect_vec();
        if let Some(found) =
            places.iter().find_map(|(_, place)| self.package_at(place)).or_else(|| self.vendored(path))
        {
            return Some(found);
        }
        // A module with a longer path may have the package, and is then a library.
        let required = manifest.into_iter().flat_map(|it| Key::Require.all_in(it)).flatten();
        let longest = required.filter(|module| below(module, path).is_some()).map(str::len).max();
        let has_host = path.split('/').next().is_some_and(|first| first.contains('.'));
        match places.first() {
            Some(&(length, _)) if longest <= Some(length) && path != "C" => None,
            _ if !has_host && longest.is_none() => Some(Module::Spanning(Name::new(path))),
            _ => Some(
                self.guess(path, manifest.is_some())
                    .map_or(Module::Outside, |it| it.or_outside(self.resolver)),
            ),
        }
    }

    /// Each module that a build takes from the project, with its folder.
    fn local_modules(&self, manifest: &'s File) -> Vec<(&'static str, String)> {
        let workspace = self.nearest("go.work").map(|work| {
            let used = Key::Use
                .all_in(work)
                .flatten()
                .filter_map(|it| self.at(&join(folder(&work.path), it)?, "go.mod"));
            (work, used.collect_vec())
        });
        let workspace = workspace.filter(|(_, members)| members.iter().any(|it| it.id == manifest.id));
        let (work, members) = workspace.unzip();
        let members = [manifest].into_iter().chain(members.into_iter().flatten()).collect_vec();
        let own =
            members.iter().filter_map(|it| Some((Key::Module.first_in(it)?, folder(&it.path).to_owned())));
        let replaced = work.into_iter().chain(members.iter().copied()).flat_map(|holder| {
            Key::Replace
                .all_in(holder)
                .filter_map(|pair| Some((*pair.first()?, join(folder(&holder.path), pair.get(1)?)?)))
        });
        own.chain(replaced).unique_by(|(module, _)| *module).collect()
    }

    fn vendored(&self, path: &str) -> Option<Module> {
        and_above(self.folder()).find_map(|above| self.package_at(&join(above, &format!("vendor/{path}"))?))
    }

    /// A package of the project that nothing ties to the import: in a module of that path, which the build takes
    /// from a release instead, or in a project with no manifest at all.
    fn guess(&self, path: &str, has_manifest: bool) -> Option<Module> {
        let modules = self.resolver.settings(Key::Module.name()).into_iter();
        let mut places =
            modules.filter_map(|(file, values)| join(folder(&file.path), below(values.first()?, path)?));
        let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|_| !has_manifest);
        places
            .find_map(|place| self.package_at(&place))
            .or_else(|| tails.into_iter().find_map(|it| self.package_at(it)))
    }

    fn package_at(&self, place: &str) -> Option<Module> {
        let name = self.resolver.memos::<Memos>().names.get_or(place.to_owned(), || {
            let files = sources_in(self.resolver, place);
            let named = files
                .filter_map(|it| Some((Key::Package.first_in(it)?, Build::here().has(self.resolver, it.id))));
            named.min_by_key(|&(name, is_built)| (name == "main", !is_built)).map(|(name, _)| Name::new(name))
        })?;
        Some(Module::Spanning(Package::seen(self.resolver, place, name, self.file).key()))
    }

    fn folder(&self) -> &'s str {
        folder(&self.resolver.file(self.file).path)
    }

    fn nearest(&self, name: &str) -> Option<&'s File> {
        and_above(self.folder()).find_map(|above| self.at(above, name))
    }

    fn at(&self, place: &str, name: &str) -> Option<&'s File> {
        self.resolver.file_at(&join(place, name)?)
    }
}
