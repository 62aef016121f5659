//! The paths of a project, arranged for finding what an include or an import means.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::PersistentMap;

/// A set of paths relative to the project root, with `/`. Cloning is free.
#[derive(Clone, Debug, Default)]
pub struct PathSet {
    by_file_name: PersistentMap<Arc<str>, Arc<Vec<Arc<str>>>>,
}

impl PathSet {
    pub fn insert(&mut self, path: &Arc<str>) {
        let paths = Arc::make_mut(self.by_file_name.entry(file_name(path).into()).or_default());
        if let Err(place) = paths.binary_search(path) {
            paths.insert(place, path.clone());
        }
    }

    pub fn remove(&mut self, path: &str) {
        let Some(paths) = self.by_file_name.get_mut(file_name(path)) else { return };
        Arc::make_mut(paths).retain(|other| **other != *path);
        if paths.is_empty() {
            self.by_file_name.remove(file_name(path));
        }
    }

    pub fn get(&self, path: &str) -> Option<&Arc<str>> {
        let paths = self.by_file_name.get(file_name(path))?;
        paths.binary_search_by(|other| (**other).cmp(path)).ok().map(|place| &paths[place])
    }

    /// The paths that end in `tail` at the start of a component, in order.
    pub fn ending_in<'a>(&'a self, tail: &str) -> impl Iterator<Item = &'a Arc<str>> {
        let namesakes = self.by_file_name.get(file_name(tail)).into_iter().flat_map(|paths| paths.iter());
        namesakes.filter(move |path| {
            path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
        })
    }
}

/// The folders in which includes are sought, relative to the project root (which is `""`).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct IncludePaths {
    /// For files that a compilation database names.
    pub by_file: BTreeMap<String, Arc<[String]>>,
    /// For every file, after its own.
    pub common: Vec<String>,
}

impl IncludePaths {
    pub fn of(&self, path: &str) -> impl Iterator<Item = &str> {
        self.by_file.get(path).into_iter().flat_map(|own| own.iter()).chain(&self.common).map(String::as_str)
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder of a path; `""` for the root.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `relative` seen from `folder`, in normal form. `None` if it leads out of the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// How many leading folders two paths share.
pub fn shared_folders(one: &str, other: &str) -> usize {
    let folders = |path| folder(path).split('/').filter(|part| !part.is_empty());
    folders(one).zip(folders(other)).take_while(|(one, other)| one == other).count()
}

/// Whether a path is that of a test, by the usual names of folders and files.
pub fn is_test_path(path: &str) -> bool {
    let name = file_name(path);
    folder(path).split('/').any(|folder| ["test", "tests", "__tests__", "spec", "specs"].contains(&folder))
        || ["test_", "spec_"].iter().any(|start| name.starts_with(start))
        || [".test.", ".spec.", "_test.", "_spec.", "_unittest."].iter().any(|part| name.contains(part))
}
