//! What the projects of one process share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::cache::Measured;
use super::quarantine::Quarantine;
use super::records::Records;
use super::{FolderWatch, Project};
use crate::git::WorkTree;
use crate::index::language::Languages;
use crate::store::Store;

/// Clones share everything.
#[derive(Clone)]
pub struct Engine {
    pub(super) languages: &'static Languages,
    pub(super) cache_folder: PathBuf,
    pub(super) user_config_file: PathBuf,
    /// Holds what cannot be rebuilt.
    pub(super) data_folder: PathBuf,
    /// By repository. A store closes with the last project that uses it.
    pub(super) records: Arc<Mutex<FxHashMap<PathBuf, Weak<Records>>>>,
    pub(super) quarantine: Arc<Quarantine>,
    pub(super) measured: Arc<Mutex<Measured>>,
}

impl Engine {
    pub fn new(
        languages: &'static Languages,
        cache_folder: impl Into<PathBuf>,
        data_folder: impl Into<PathBuf>,
        user_config_file: impl Into<PathBuf>,
    ) -> Engine {
        let cache_folder = cache_folder.into();
        Engine {
            quarantine: Arc::new(Quarantine::new(&cache_folder)),
            languages,
            measured: Arc::default(),
            cache_folder,
            user_config_file: user_config_file.into(),
            data_folder: data_folder.into(),
            records: Arc::default(),
        }
    }

    /// Reads nothing until the first sync. `root` must be canonical.
    pub fn open(&self, root: impl Into<PathBuf>, watch: Box<dyn FolderWatch>) -> Arc<Project> {
        Arc::new(Project::new(self.clone(), root.into(), watch))
    }

    pub(super) fn records_for(&self, root: &Path) -> Arc<Records> {
        let work_tree = WorkTree::around(root);
        let repository = work_tree.as_ref().map_or(root, WorkTree::repository);
        let mut open = self.records.lock();
        open.retain(|_, records| records.strong_count() > 0);
        let records = open.get(repository).and_then(Weak::upgrade).unwrap_or_else(|| {
            let store = Store::unopened(&self.cache_folder, repository);
            let records = Arc::new(Records::new(store, self.quarantine.clone()));
            open.insert(repository.to_owned(), Arc::downgrade(&records));
            records
        });
        // A store that is slow to open must hold up no other.
        drop(open);
        records.store.await_open();
        records
    }
}
