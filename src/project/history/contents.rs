//! All that a tree holds, whether cgd indexes it or not. It is listed on first need, and none of it is shown.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use super::Commit;
use super::listing::{MAX_PATH_BYTES, MAX_PATHS, root_folder};
use crate::git::{Id, ItemKind, Repository, WorkTree};
use crate::index::Snapshot;
use crate::paths::and_above;
use crate::paths::{folder, join};
use crate::platform::RealPath;
use crate::project::Project;
use crate::project::checkout::IGNORE_FILE;
use crate::project::texts::MAX_TEXT_BYTES;
use crate::source::{self, Scope};

const MAX_LINKS: usize = 16;

pub struct Contents<'p> {
    project: &'p Project,
    /// `None` for the working tree.
    commit: Option<Arc<Commit>>,
    repository: OnceCell<Option<Repository>>,
    /// Folders are left out, and only what a commit holds has an id.
    entries: OnceCell<BTreeMap<String, (ItemKind, Option<Id>)>>,
    submodules: OnceCell<Vec<String>>,
}

/// What is at a path, with links followed.
pub enum Held {
    Nothing,
    /// Something that cannot be read as text from here, or a submodule that may hold it.
    Unseen,
    Text(String),
}

impl Project {
    /// The contents of the tree that a snapshot was made from.
    pub fn contents(&self, snapshot: &Snapshot) -> Contents<'_> {
        let commit = self.commit_of(snapshot);
        Contents {
            project: self,
            commit,
            repository: OnceCell::new(),
            entries: OnceCell::new(),
            submodules: OnceCell::new(),
        }
    }
}

impl Contents<'_> {
    /// In the working tree, some may be only in git's index.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries().keys().map(String::as_str)
    }

    pub fn lists(&self, path: &str) -> bool {
        self.entries().contains_key(path)
    }

    pub fn submodules(&self) -> impl Iterator<Item = &str> {
        let list = || match &self.commit {
            Some(commit) => commit.submodules().map(str::to_owned).collect(),
            None => self.in_index(WorkTree::submodules),
        };
        self.submodules.get_or_init(list).iter().map(String::as_str)
    }

    /// True only if two commits have the same content at a path.
    pub fn shares(&self, other: &Contents, path: &str) -> bool {
        let blob = |tree: &Contents| tree.entries().get(path)?.1;
        blob(self).is_some_and(|id| blob(other) == Some(id))
    }

    pub fn held(&self, path: &str) -> Held {
        match &self.commit {
            _ if source::holds_secrets(path) => {
                if self.lists(path) {
                    Held::Unseen
                } else {
                    Held::Nothing
                }
            }
            Some(commit) => self.committed(commit, path, MAX_LINKS),
            None => self.on_disk(path),
        }
    }

    pub fn text(&self, path: &str) -> Option<String> {
        match self.held(path) {
            Held::Text(text) => Some(text),
            Held::Nothing | Held::Unseen => None,
        }
    }

    /// Whether the tree's own ignore files name a path, as they do what a build makes.
    pub fn ignores(&self, path: &str) -> bool {
        let (mut scope, way) = (Scope::default(), and_above(path).collect::<Vec<_>>());
        way.windows(2).rev().any(|step| {
            if let Some(rules) = join(step[1], IGNORE_FILE).and_then(|file| self.text(&file)) {
                scope.add_ignore_file(step[1], &rules);
            }
            scope.ignores(step[0], step[0] != path)
        })
    }

    fn on_disk(&self, path: &str) -> Held {
        let root = self.project.root();
        match root.join(path).real_path() {
            Ok(real) if real.is_dir() => Held::Nothing,
            Ok(real) if real.starts_with(root) => as_text(source::read(&real, MAX_TEXT_BYTES).ok()),
            Ok(_) => Held::Unseen,
            Err(_) if self.submodules().any(|it| and_above(path).any(|above| above == it)) => Held::Unseen,
            Err(_) => Held::Nothing,
        }
    }

    fn committed(&self, commit: &Commit, path: &str, links_left: usize) -> Held {
        let bytes = |id: Id| {
            let (repository, tree) = (self.repository()?, &commit.recipe.tree);
            repository.size(tree, id, path).ok().filter(|&size| size <= MAX_TEXT_BYTES)?;
            repository.blob(tree, id, path).ok()
        };
        match and_above(path).find_map(|above| Some((above, *self.entries().get(above)?))) {
            Some((_, (ItemKind::Submodule, _))) => Held::Unseen,
            Some((file, (ItemKind::File, id))) if file == path => as_text(id.and_then(bytes)),
            Some((link, (ItemKind::Link, id))) if links_left > 0 => {
                let target =
                    id.and_then(bytes).map(|it| source::decode(&it)).filter(|it| !it.starts_with('/'));
                let real = target.and_then(|target| join(folder(link), &(target + &path[link.len()..])));
                real.map_or(Held::Unseen, |real| self.committed(commit, &real, links_left - 1))
            }
            _ => Held::Nothing,
        }
    }

    fn repository(&self) -> Option<&Repository> {
        self.repository.get_or_init(|| self.project.repository().ok()).as_ref()
    }

    fn entries(&self) -> &BTreeMap<String, (ItemKind, Option<Id>)> {
        self.entries.get_or_init(|| match &self.commit {
            Some(commit) => self.list_commit(commit).unwrap_or_default(),
            None => self.list_disk(),
        })
    }

    fn list_commit(&self, commit: &Commit) -> Option<BTreeMap<String, (ItemKind, Option<Id>)>> {
        let repository = self.repository()?;
        let root = root_folder(repository, self.project.root(), &commit.recipe).ok()??;
        let (mut entries, mut pending, mut met) = (BTreeMap::new(), vec![(String::new(), root)], 0);
        while let Some((start, id)) = pending.pop().filter(|_| met < MAX_PATHS) {
            for item in repository.items(&commit.recipe.tree, id).unwrap_or_default() {
                met += 1;
                match (format!("{start}{}", item.name), item.kind) {
                    (path, ItemKind::Folder) if path.len() < MAX_PATH_BYTES => {
                        pending.push((path + "/", item.id))
                    }
                    (path, kind) => drop(entries.insert(path, (kind, Some(item.id)))),
                }
            }
        }
        Some(entries)
    }

    /// What is in the folders that are indexed, and what git tracks in the others.
    fn list_disk(&self) -> BTreeMap<String, (ItemKind, Option<Id>)> {
        let (root, mut entries) = (self.project.root(), BTreeMap::new());
        let folders = self.project.loaded.lock().as_ref().map(|loaded| loaded.folders()).unwrap_or_default();
        for folder in folders {
            let listed = fs::read_dir(root.join(&folder)).into_iter().flatten().flatten();
            let files = listed.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
            let paths = files.filter_map(|entry| join(&folder, entry.file_name().to_str()?));
            entries.extend(paths.map(|path| (path, (ItemKind::File, None))));
        }
        let tracked = self.in_index(|work_tree| work_tree.tracked().unwrap_or_default());
        entries.extend(tracked.into_iter().map(|path| (path, (ItemKind::File, None))));
        entries
    }

    /// Those of some paths of git's index that are in the project.
    fn in_index(&self, paths: impl Fn(&WorkTree) -> Vec<String>) -> Vec<String> {
        let Some(work_tree) = WorkTree::around(self.project.root()) else { return Vec::new() };
        let way_down = work_tree.way_down(self.project.root());
        paths(&work_tree).iter().filter_map(|path| path.strip_prefix(&way_down)).map(str::to_owned).collect()
    }
}

fn as_text(bytes: Option<Vec<u8>>) -> Held {
    bytes.and_then(|bytes| source::quotable(&bytes)).map_or(Held::Unseen, Held::Text)
}
