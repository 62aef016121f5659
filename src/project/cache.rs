//! The cache as a whole: holds the stores under their cap, and clears them. Nothing here can reach the
//! data folder, where the review runs are.

use std::mem;
use std::sync::{Arc, Weak};

use super::Engine;
use super::records::Records;
use crate::config::MAX_CONFIG_BYTES;
use crate::protocol::management::Cleared;
use crate::source::{self, Selection};
use crate::store::StoreFolder;

/// Measuring lists every store, so it waits until this part of the cap has been put.
const MEASURINGS_PER_CAP: u64 = 256;

/// When the stores were last measured.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Measured {
    cap: u64,
    bytes_put: u64,
}

impl Engine {
    /// Deletes every store that no other process has open. The projects that are open work from memory
    /// from now on, so open them anew.
    pub fn clear_cache(&self) -> Cleared {
        let mut open = self.records.lock();
        for records in mem::take(&mut *open).values().filter_map(Weak::upgrade) {
            records.store.close("the cache was cleared");
        }
        self.quarantine.clear();
        let mut cleared = Cleared::default();
        for folder in StoreFolder::all(&self.cache_folder) {
            match folder.delete() {
                Ok(()) => {
                    cleared.stores_deleted += 1;
                    cleared.bytes_freed += folder.bytes;
                }
                Err(reason) => cleared.stores_kept.push(format!("{}: {reason}", folder.path.display())),
            }
        }
        cleared
    }

    /// For the end of the process: a store that is left in the middle of a call counts as damaged.
    pub fn freeze_stores(&self) {
        self.open_records().iter().for_each(|records| records.store.freeze());
    }

    /// Brings the stores under the cap, by the least loss that does it. `refill` must flush each project.
    pub fn enforce_cap(&self, refill: impl Fn()) {
        let mut measured = self.measured.lock();
        let open = self.open_records();
        let cap = self.cap();
        let bytes_put = || open.iter().map(|records| records.store.bytes_put()).sum::<u64>();
        if measured.cap == cap && bytes_put().abs_diff(measured.bytes_put) < cap / MEASURINGS_PER_CAP {
            return;
        }
        // What has only old versions of files to lose is emptied first, and given up only if it still
        // does not fit.
        let empty = |records: &Records| {
            tracing::info!("emptying {}, to fit the cache's cap", records.store.folder().display());
            records.store.empty();
            refill();
        };
        let give_up = |records: &Records| {
            records.store.close(&format!("it does not fit in {cap} bytes; raise `max_cache_bytes`"));
            let folder = StoreFolder { path: records.store.folder().to_owned(), bytes: 0 };
            folder.delete().ok();
        };
        if self.evict_unused(cap, &open) > cap && !self.shrink_until_fitting(cap, &open, empty) {
            self.shrink_until_fitting(cap, &open, give_up);
        }
        tracing::debug!("measured the cache");
        *measured = Measured { cap, bytes_put: bytes_put() };
    }

    /// Deletes the stores that have been unused for longest, and returns the size of those that remain.
    fn evict_unused(&self, cap: u64, open: &[Arc<Records>]) -> u64 {
        let folders = StoreFolder::all(&self.cache_folder);
        let mut total = folders.iter().map(|folder| folder.bytes).sum();
        for folder in folders.iter().filter(|folder| opened_in(folder, open).is_none()) {
            if total > cap && folder.delete().is_ok() {
                tracing::info!("deleted {}, to fit the cache's cap", folder.path.display());
                total -= folder.bytes;
            }
        }
        total
    }

    /// Applies `shrink` to the open stores, largest first. Says whether they came to fit. A store that
    /// could not be evicted is another process's to shrink, and does not count.
    fn shrink_until_fitting(&self, cap: u64, open: &[Arc<Records>], shrink: impl Fn(&Records)) -> bool {
        let sizes = || {
            let folders = StoreFolder::all(&self.cache_folder).into_iter();
            folders.filter_map(|folder| Some((folder.bytes, opened_in(&folder, open)?))).collect::<Vec<_>>()
        };
        let fits = || sizes().iter().map(|&(bytes, _)| bytes).sum::<u64>() <= cap;
        let mut by_size = sizes();
        by_size.sort_by_key(|&(bytes, _)| bytes);
        while !fits() {
            let Some((_, largest)) = by_size.pop() else { return false };
            shrink(largest);
        }
        true
    }

    /// A fault in the user's file is for a question to report.
    fn cap(&self) -> u64 {
        let text = source::read_linked(&self.user_config_file, MAX_CONFIG_BYTES).ok().flatten();
        let selection = text.and_then(|text| Selection::new(self.languages).overlay(&text).ok());
        selection.unwrap_or_else(|| Selection::new(self.languages)).max_cache_bytes()
    }

    fn open_records(&self) -> Vec<Arc<Records>> {
        self.records.lock().values().filter_map(Weak::upgrade).collect()
    }
}

fn opened_in<'a>(folder: &StoreFolder, open: &'a [Arc<Records>]) -> Option<&'a Records> {
    open.iter().map(Arc::as_ref).find(|records| records.store.folder() == folder.path)
}
