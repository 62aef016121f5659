//! The files that may be written under another name, which raises no event in their folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::platform::LinkAlarm;

/// Saving one by a rename rings the alarm too, and all are then checked by stat.
const MAX_MARKED: usize = 10_000;

#[derive(Default)]
pub(super) struct HardLinks {
    linked: Mutex<BTreeSet<Arc<str>>>,
    /// Those of which the alarm tells.
    marked: Mutex<BTreeSet<Arc<str>>>,
    alarm: OnceLock<LinkAlarm>,
}

impl HardLinks {
    /// Call it before looking at a file, so that a link is either counted then or rings later.
    pub fn guard(&self, path: &Arc<str>, absolute: &Path) {
        let mut marked = self.marked.lock();
        if marked.len() < MAX_MARKED || marked.contains(path) {
            marked.insert(path.clone());
            drop(marked);
            self.alarm.get_or_init(LinkAlarm::open).mark(absolute);
        }
    }

    /// Whether that is news.
    pub fn note_linked(&self, path: &Arc<str>) -> bool {
        self.linked.lock().insert(path.clone())
    }

    /// Those of a project's files that must be checked by stat now.
    pub fn suspects<'f, T>(&self, files: &'f BTreeMap<Arc<str>, T>) -> Vec<(&'f Arc<str>, &'f T)> {
        let mut suspects = Vec::new();
        let has_rung = self.alarm.get().is_some_and(LinkAlarm::has_rung);
        for paths in std::iter::once(&self.linked).chain(has_rung.then_some(&self.marked)) {
            paths.lock().retain(|path| files.get_key_value(path).map(|file| suspects.push(file)).is_some());
        }
        suspects
    }
}
