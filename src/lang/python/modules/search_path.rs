//! Which folders are on `sys.path` when a file runs, as far as the project says.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;

use super::{imported_paths, package_at};
use crate::facts::{Kind, Name, Term};
use crate::index::{DeclRef, File, FileId};
use crate::lang::python::conventions::CONVENTIONS;
use crate::lang::python::manifests::{Key, imported_key, normalized};
use crate::paths::and_above;
use crate::paths::{file_name, folder, join};
use crate::resolve::{Memo, Resolver};
use crate::syntax::manifest::{below, fits_glob};

/// How many projects are followed through their links.
const MAX_LINKED: usize = 64;

pub struct SearchPath {
    importer: FileId,
    /// The folder above the importer's outermost package, or its own if it is in none.
    pub own_root: String,
    /// Whether it shows that it is run, by a user or by pytest, which puts `own_root` first.
    pub is_run: bool,
    /// The manifests in the folders above the importer, nearest first.
    manifests: Vec<FileId>,
    stated: OnceCell<Stated>,
    linked: OnceCell<Vec<FileId>>,
}

/// The folders that the project puts on the path.
#[derive(Default)]
pub struct Stated {
    /// Groups of folders, first to last. Within one, nothing says which comes first.
    pub groups: Vec<Vec<String>>,
    /// Packages that are installed from a folder of another name.
    pub packages: Vec<(&'static str, String)>,
}

#[derive(Default)]
struct SearchPaths(Memo<FileId, Rc<SearchPath>>);

impl SearchPath {
    pub fn of(resolver: &Resolver, importer: &File) -> Rc<SearchPath> {
        resolver.memos::<SearchPaths>().0.get_or(importer.id, || {
            let mut folders = and_above(folder(&importer.path));
            let own_root = folders.find(|it| package_at(resolver, it).is_none()).unwrap_or_default();
            let name = file_name(&importer.path);
            // Its own settings are read here too.
            resolver.file_at(&importer.path);
            Rc::new(SearchPath {
                importer: importer.id,
                own_root: own_root.into(),
                is_run: is_collected(name) || name == "__main__.py" || Key::Script.is_in(importer),
                manifests: manifests(resolver, |it| below(it, &importer.path).is_some()),
                stated: OnceCell::new(),
                linked: OnceCell::new(),
            })
        })
    }

    pub fn is_test(&self, resolver: &Resolver) -> bool {
        let path = &resolver.file(self.importer).path;
        CONVENTIONS.is_test_path(path) || is_collected(file_name(path))
    }

    /// Whether pytest loads the importer, and leaves the path as it is.
    pub fn is_loaded_by_path(&self, resolver: &Resolver) -> bool {
        is_collected(file_name(&resolver.file(self.importer).path))
            && self.manifests.iter().any(|&id| Key::LeavesPath.is_in(resolver.file(id)))
    }

    /// The folder of the nearest project.
    pub fn project<'s>(&self, resolver: &Resolver<'s>) -> &'s str {
        self.manifests.first().map_or("", |&id| folder(&resolver.file(id).path))
    }

    /// The folders that the importer itself puts before all others.
    pub fn inserted(&self, resolver: &Resolver) -> Vec<String> {
        paths(resolver.file(self.importer), Key::SearchFirst).collect()
    }

    pub fn stated(&self, resolver: &Resolver) -> &Stated {
        self.stated.get_or_init(|| {
            let importer = resolver.file(self.importer);
            let is_test = self.is_test(resolver);
            let folders = and_above(folder(&importer.path)).filter(|_| is_test);
            let conftests =
                folders.filter_map(|it| resolver.file_at(&join(it, "conftest.py")?)).collect_vec();
            let mut stated = Stated::default();
            for conftest in &conftests {
                stated.add_each(paths(conftest, Key::SearchFirst));
                let home = SearchPath::of(resolver, conftest);
                stated.add_each((!home.is_loaded_by_path(resolver)).then(|| home.own_root.clone()));
            }
            let manifests = self.manifests.iter().map(|&id| resolver.file(id)).collect_vec();
            for project in manifests.chunk_by(|one, other| folder(&one.path) == folder(&other.path)) {
                // What stands in for a library during tests or type checks is not what the product imports.
                let is_for_it = |root: &String| match CONVENTIONS.is_test_path(&format!("{root}/")) {
                    true => is_test,
                    false => !holds_stand_ins(root),
                };
                stated.add_each(project.iter().flat_map(|it| paths(it, Key::SearchFirst)).filter(is_for_it));
                stated.add_project(folder(&project[0].path), project);
            }
            // Django's `manage.py` runs all that lies below it.
            let mut above = and_above(&self.own_root);
            let site =
                above.find(|it| join(it, "manage.py").is_some_and(|it| resolver.file_at(&it).is_some()));
            stated.add_each(site.map(str::to_owned));
            stated.add_project("", &[]);
            stated.add_each(conftests.iter().chain([&importer]).flat_map(|it| paths(it, Key::SearchLast)));
            stated
        })
    }

    /// Whether a project around the importer needs a distribution that is named like a package.
    pub fn requires(&self, resolver: &Resolver, package: &str) -> bool {
        let package = normalized(package);
        let spellings =
            [format!("py{package}"), format!("python_{package}"), format!("{package}_py"), package];
        let mut required = self.manifests.iter().flat_map(|&id| Key::Requires.values_in(resolver.file(id)));
        required.any(|name| spellings.iter().any(|it| it == name))
    }

    /// Whether a folder holds the packages of a project that is installed from source beside the importer's.
    pub fn is_linked(&self, resolver: &Resolver, root: &str) -> bool {
        let Some(project) = project_of(resolver, root) else { return false };
        let linked = self.linked.get_or_init(|| self.follow_links(resolver));
        let mut all = linked.iter().map(|&id| resolver.file(id));
        let links_to =
            |it: &File| Key::Links.values_in(it).any(|link| fits_glob(folder(&it.path), link, project));
        let shares_workspace = |it: &File| {
            let is_inside = |manifest: &File| {
                folder(&manifest.path) == folder(&it.path) || is_member(it, folder(&manifest.path))
            };
            let mut own = self.manifests.iter().map(|&id| resolver.file(id));
            is_member(it, project) && own.any(is_inside)
        };
        all.any(|it| links_to(it) || shares_workspace(it))
    }

    fn follow_links(&self, resolver: &Resolver) -> Vec<FileId> {
        let (mut linked, mut next) = (self.manifests.clone(), 0);
        while let Some(&manifest) = linked.get(next).filter(|_| next < MAX_LINKED) {
            let targets = paths(resolver.file(manifest), Key::Links).collect_vec();
            if !targets.is_empty() {
                let mut more = manifests(resolver, |it| targets.iter().any(|target| target == it));
                more.retain(|it| !linked.contains(it));
                linked.extend(more);
            }
            next += 1;
        }
        linked
    }

    /// Whether `own_root`, which has no `__init__.py`, is part of a package all the same: one lies above it,
    /// or imports lead through it. `top` is a module in it.
    pub fn is_within_package(&self, resolver: &Resolver, top: &str) -> bool {
        let project = self.project(resolver);
        let (importer, name) = (resolver.file(self.importer), file_name(&self.own_root));
        let is_namesake =
            || name == top && join(&self.own_root, top).is_some_and(|it| resolver.has_folder(&it));
        if self.own_root.len() <= project.len() || is_namesake() {
            return false;
        }
        let is_imported = |outer, inner| !resolver.entries(Name::new(&imported_key(outer, inner))).is_empty();
        let is_package =
            |path: &str| package_at(resolver, path).is_some() && !matches!(file_name(path), "src" | "lib");
        let mut outer = and_above(&self.own_root).take_while(|it| it.len() > project.len()).tuple_windows();
        let takes_top = |decl: DeclRef| {
            let terms = &resolver.file(decl.file).outline().terms;
            matches!(terms.get(resolver.decl(decl).ty), Term::Scoped { scope, .. }
                if matches!(terms.get(scope), Term::Module(it) if *it == *name))
        };
        let own_step = below(&self.own_root, &importer.path).and_then(|it| it.split(['/', '.']).next());
        let is_loose = self.own_root == folder(&importer.path);
        is_loose && imported_paths(importer).any(|(module, _)| module.starts_with('.'))
            || own_step.into_iter().chain([top]).any(|inner| is_imported(name, inner))
            || outer
                .any(|(inner, outer)| is_package(outer) || is_imported(file_name(outer), file_name(inner)))
            || resolver.entries(Name::new(top)).iter().any(|it| it.kind == Kind::Import && takes_top(it.decl))
    }
}

impl Stated {
    fn add_each(&mut self, folders: impl IntoIterator<Item = String>) {
        folders.into_iter().for_each(|folder| self.add(vec![folder]));
    }

    fn add(&mut self, mut group: Vec<String>) {
        group.retain(|folder| !self.groups.iter().flatten().contains(folder));
        self.groups.extend((!group.is_empty()).then_some(group));
    }

    /// A project's tools are run from its folder, and build backends look there and in `src` unless told.
    fn add_project(&mut self, project: &str, manifests: &[&File]) {
        self.add(manifests.iter().flat_map(|it| paths(it, Key::PackageRoots)).unique().collect());
        self.add(["src", "."].into_iter().filter_map(|it| join(project, it)).collect());
        for mapping in manifests.iter().flat_map(|it| Key::PackageFolder.lists_in(it)) {
            if let [package, path] = mapping[..] {
                self.packages.extend(join(project, path).map(|path| (package, path)));
            }
        }
    }
}

/// The folder of the project that would install the packages in `root`.
pub fn project_of<'r>(resolver: &Resolver, root: &'r str) -> Option<&'r str> {
    let around = manifests(resolver, |it| below(it, root).is_some());
    around.into_iter().map(|id| resolver.file(id)).find_map(|manifest| {
        let project = &root[..folder(&manifest.path).len()];
        let is_usual = matches!(below(project, root), Some("" | "src"));
        (is_usual || paths(manifest, Key::PackageRoots).any(|it| it == root)).then_some(project)
    })
}

/// The manifests of the folders that are wanted, deepest first.
fn manifests(resolver: &Resolver, is_wanted: impl Fn(&str) -> bool) -> Vec<FileId> {
    let all = resolver.entries(Key::Project.name()).iter().map(|entry| resolver.file(entry.decl.file));
    let wanted = all.filter(|it| is_wanted(folder(&it.path)));
    let wanted = wanted.filter(|it| it.language().is_manifest() || file_name(&it.path) == "setup.py");
    let read = wanted.filter_map(|it| resolver.file_at(&it.path));
    read.sorted_by_key(|it| (std::cmp::Reverse(folder(&it.path).len()), &it.path)).map(|it| it.id).collect()
}

/// Whether a folder is named as those are that hold stubs or fakes of libraries.
pub fn holds_stand_ins(root: &str) -> bool {
    let mut words = root.split(['/', '_', '-', '.']);
    words.any(|word| matches!(word, "fakes" | "mocks" | "stubs" | "typeshed" | "typings"))
}

fn is_member(workspace: &File, project: &str) -> bool {
    let fits = |pattern| fits_glob(folder(&workspace.path), pattern, project);
    let patterns = || Key::Members.values_in(workspace);
    patterns().any(fits) && !patterns().filter_map(|it| it.strip_prefix('!')).any(fits)
}

fn paths(file: &File, key: Key) -> impl Iterator<Item = String> {
    key.values_in(file).filter_map(|path| join(folder(&file.path), path))
}

/// Whether pytest, as it is by default, imports a file of this name by its path.
fn is_collected(name: &str) -> bool {
    name == "conftest.py" || name.starts_with("test_") || name.ends_with("_test.py")
}
