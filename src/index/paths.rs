//! The paths of a project, arranged for finding what an include or an import means.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::PersistentMap;
use crate::paths::file_name;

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

/// What shows that an import means a file. Surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Footing {
    Sure,
    /// It means one of several files of the project, and this is the nearest.
    Nearest,
    /// It may well mean a file outside the project.
    Unbacked,
}

/// What the project states of its build. Folders are relative to the project root (which is `""`).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct IncludePaths {
    /// For files that a compilation database names.
    pub by_file: BTreeMap<String, Arc<Command>>,
    /// For the rest, which are compiled as part of those.
    pub usual: Arc<Command>,
    /// The folders of the configuration.
    pub configured: Vec<String>,
    /// Those, and then the folders of every command.
    pub common: Vec<String>,
}

/// How a file is compiled.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Command {
    pub folders: Vec<String>,
    /// For each file that is read before the first line, the paths at which it is sought.
    pub forced: Vec<Vec<String>>,
    pub macros: BTreeMap<String, Define>,
    /// The programs and libraries that it is part of.
    pub targets: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    /// `None` for a macro that is undefined.
    pub text: Option<String>,
    /// False where some commands say otherwise.
    pub is_sure: bool,
}

impl IncludePaths {
    pub fn of_commands(by_file: BTreeMap<String, Arc<Command>>) -> IncludePaths {
        let mut usual = Command::common_to(by_file.values().unique_by(|&it| Arc::as_ptr(it)).map(|it| &**it));
        let common = std::mem::take(&mut usual.folders);
        usual.targets.clear();
        IncludePaths { by_file, usual: Arc::new(usual), configured: Vec::new(), common }
    }

    pub fn command(&self, path: &str) -> &Arc<Command> {
        self.by_file.get(path).unwrap_or(&self.usual)
    }

    /// The folders that the project itself gives for a file.
    pub fn stated_for(&self, path: &str) -> impl Iterator<Item = &str> {
        self.command(path).folders.iter().chain(&self.configured).map(String::as_str)
    }
}

impl Command {
    /// What holds for code that any of these commands may compile.
    pub fn common_to<'c>(commands: impl Iterator<Item = &'c Command>) -> Command {
        let commands = commands.collect_vec();
        let mut votes = BTreeMap::<&String, Vec<&Define>>::new();
        for (name, define) in commands.iter().flat_map(|command| &command.macros) {
            votes.entry(name).or_default().push(define);
        }
        let usual = |(name, defines): (&String, Vec<&Define>)| {
            let is_sure = defines.len() == commands.len() && defines[0].is_sure && defines.iter().all_equal();
            (2 * defines.len() >= commands.len())
                .then(|| (name.clone(), Define { is_sure, ..defines[0].clone() }))
        };
        let mut forced = commands.first().map(|first| first.forced.clone()).unwrap_or_default();
        forced.retain(|header| commands.iter().all(|command| command.forced.contains(header)));
        Command {
            folders: commands.iter().flat_map(|command| &command.folders).unique().cloned().collect(),
            forced,
            macros: votes.into_iter().filter_map(usual).collect(),
            targets: commands.iter().flat_map(|command| &command.targets).unique().cloned().collect(),
        }
    }

    /// Those of its forced files that are the project's.
    pub fn forced_among<'p>(&self, paths: &'p PathSet) -> impl Iterator<Item = &'p Arc<str>> {
        self.forced.iter().filter_map(|candidates| candidates.iter().find_map(|path| paths.get(path)))
    }
}
