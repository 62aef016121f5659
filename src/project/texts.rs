//! The files of a tree that have no facts of source. Each is read on first need, and its words are then kept.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::notices::Notices;
use super::{Commit, Project};
use crate::facts::leftovers::{Leftovers, Shape, Word};
use crate::git::{Id, Repository};
use crate::index::Snapshot;
use crate::index::language::Language;
use crate::paths::and_above;
use crate::paths::file_name;
use crate::source::{self, Skip, Stamp, Unparsed};

/// A longer file is data, and is not searched.
pub const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Why a file has no facts of source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Unparsed,
    /// Parsed for its settings alone.
    Manifest,
    /// A copy of code that is elsewhere, so none of its words is a use.
    Minified,
}

impl Sort {
    /// `None` for a source file.
    pub fn of(language: Option<&Language>) -> Option<Sort> {
        match language.filter(|it| !it.is_speculative()) {
            Some(language) => language.is_manifest().then_some(Sort::Manifest),
            None => Some(Sort::Unparsed),
        }
    }

    /// `None` for a skipped file that cannot be read as text either.
    pub fn of_skipped(skip: &Skip) -> Option<Sort> {
        match skip {
            Skip::Minified => Some(Sort::Minified),
            Skip::TooLarge { .. }
            | Skip::Refused(_)
            | Skip::Panicked
            | Skip::Quarantined
            | Skip::OtherFormat(_) => Some(Sort::Unparsed),
            _ => None,
        }
    }
}

pub struct Text {
    pub path: Arc<str>,
    sort: Sort,
    /// `None` in the working tree.
    blob: Option<Id>,
    /// With the stamp that the file had before it was read. There are none in prose or in a binary file.
    words: OnceLock<(Option<Stamp>, Option<Leftovers>)>,
}

#[derive(Clone, Default)]
pub(super) struct TextTable(Arc<BTreeMap<Arc<str>, Arc<Text>>>);

impl TextTable {
    /// A commit's, which shares the words of each blob with other commits.
    pub fn of_blobs<'a>(
        files: impl Iterator<Item = (&'a Arc<str>, Id, Sort)>,
        others: &[&TextTable],
    ) -> TextTable {
        let text = |(path, id, sort): (&Arc<str>, Id, Sort)| {
            let known = others
                .iter()
                .filter_map(|it| it.0.get(path))
                .find(|it| (it.blob, it.sort) == (Some(id), sort));
            (path.clone(), known.cloned().unwrap_or_else(|| Text::new(path, sort, Some(id))))
        };
        TextTable(Arc::new(files.map(text).collect()))
    }

    /// `found` is all that the working tree now has in some regions.
    pub fn update(
        &mut self,
        root: &Path,
        regions: &BTreeSet<String>,
        found: BTreeMap<Arc<str>, Sort>,
        notices: &Notices,
    ) {
        let holds = |path: &Arc<str>, text: &Text| {
            let is_same = |(stamp, _): &(Option<Stamp>, _)| stamp.is_some() && *stamp == stamp_at(root, path);
            found.get(path) == Some(&text.sort)
                && !notices.is_afresh(path)
                && text.words.get().is_none_or(is_same)
        };
        let known = regions.iter().flat_map(|region| super::tree::keys_in(&self.0, region));
        let gone: Vec<Arc<str>> = known.filter(|&path| !holds(path, &self.0[path])).cloned().collect();
        for path in gone {
            Arc::make_mut(&mut self.0).remove(&path);
        }
        for (path, sort) in found {
            if and_above(&path).any(|it| regions.contains(it)) && !self.0.contains_key(&path) {
                Arc::make_mut(&mut self.0).insert(path.clone(), Text::new(&path, sort, None));
            }
        }
    }

    /// Of those whose words are kept.
    pub fn stamps(&self) -> impl Iterator<Item = (&str, Option<Stamp>)> {
        self.0
            .values()
            .filter_map(|it| it.words.get().filter(|it| it.1.is_some()).map(|words| (&*it.path, words.0)))
    }

    /// How many files are not parsed at all, by extension.
    pub fn unread(&self) -> BTreeMap<String, u64> {
        let mut counts = BTreeMap::new();
        for text in self.0.values().filter(|it| it.sort != Sort::Manifest) {
            let extension = Path::new(file_name(&text.path)).extension().unwrap_or_default();
            *counts.entry(extension.to_string_lossy().to_lowercase()).or_default() += 1;
        }
        counts
    }
}

impl Text {
    fn new(path: &Arc<str>, sort: Sort, blob: Option<Id>) -> Arc<Text> {
        Arc::new(Text { path: path.clone(), sort, blob, words: OnceLock::new() })
    }
}

fn stamp_at(root: &Path, path: &str) -> Option<Stamp> {
    Stamp::of(&fs::symlink_metadata(root.join(path)).ok()?)
}

/// Those of the tree that one snapshot was made from.
pub struct Texts<'p> {
    project: &'p Project,
    table: TextTable,
    commit: Option<Arc<Commit>>,
    repository: OnceLock<Option<Repository>>,
}

impl Project {
    pub fn texts(&self, snapshot: &Snapshot) -> Texts<'_> {
        let commit = self.commit_of(snapshot);
        let table = commit.as_ref().map_or_else(|| self.report.lock().texts.clone(), |it| it.texts.clone());
        Texts { project: self, table, commit, repository: OnceLock::new() }
    }
}

impl Texts<'_> {
    /// In order of path.
    pub fn all(&self) -> impl Iterator<Item = &Text> {
        self.table.0.values().map(|it| &**it)
    }

    pub fn unread(&self) -> BTreeMap<String, u64> {
        self.table.unread()
    }

    /// `None` for a file that is gone, binary or too long, or that holds a private key.
    pub fn read(&self, path: &str) -> Option<String> {
        crate::cancel::checkpoint();
        let bytes = match (&self.commit, self.table.0.get(path)?.blob) {
            (Some(commit), Some(id)) => {
                let repository = self.repository.get_or_init(|| self.project.repository().ok()).as_ref()?;
                repository.size(commit.tree(), id, path).ok().filter(|&size| size <= MAX_TEXT_BYTES)?;
                repository.blob(commit.tree(), id, path).ok()?
            }
            _ if source::starts_as_binary(&self.project.root().join(path)) => return None,
            _ => self.project.shared.read(path, MAX_TEXT_BYTES).ok()?,
        };
        source::quotable(&bytes)
    }

    /// The files that spell a word outside prose, with counts of lines. Runs on the current rayon pool.
    pub fn spelling(&self, word: Word) -> impl Iterator<Item = (&Arc<str>, u32, Shape)> {
        let unknown: Vec<&Text> = self.all().filter(|it| it.words.get().is_none()).collect();
        unknown.into_par_iter().for_each(|text| _ = self.words_of(text));
        self.all().flat_map(move |text| {
            self.words_of(text)
                .into_iter()
                .flat_map(move |it| it.of(word))
                .map(|(count, shape)| (&text.path, count, shape))
        })
    }

    fn words_of<'t>(&self, text: &'t Text) -> Option<&'t Leftovers> {
        let count = || {
            let stamp = text.blob.is_none().then(|| stamp_at(self.project.root(), &text.path)).flatten();
            let format = Unparsed::at(&text.path).filter(|_| text.sort != Sort::Minified);
            (stamp, format.and_then(|it| Some(it.count(&self.read(&text.path)?))))
        };
        text.words.get_or_init(count).1.as_ref()
    }
}
