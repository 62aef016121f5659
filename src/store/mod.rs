//! One repository's cache on disk: checksummed, versioned records behind `get` and `put`.
//!
//! No call here fails. A store that cannot be had is one that remembers nothing, and a damaged one is
//! emptied. No record may assume that another exists.

mod disk;
mod folder;
mod lock;
mod record;
mod upkeep;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use parking_lot::RwLock;
use xxhash_rust::xxh3::xxh3_64;

use crate::facts::PARSER_VERSION;
pub use disk::StoreFolder;
use folder::{Contents, Database, Trouble};
pub use versions::ParserMark;

const STORES_FOLDER: &str = "stores";

/// Raise it when the layout of a key or a manifest changes.
const FORMAT: u8 = 1;
/// A disk that keeps damaging the store is left alone after this many fresh starts.
const MAX_REBUILDS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scan = 1,
    Facts = 2,
    Manifest = 3,
    Graph = 4,
    /// By git's id of a blob.
    Blob = 7,
}

/// Names one stretch of a store's life. What was put in another stretch may be gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Epoch(u32);

pub struct Store {
    folder: PathBuf,
    state: RwLock<State>,
    first_opening: Once,
    bytes_put: AtomicU64,
}

struct State {
    /// The error says why there is none.
    database: Result<Database, String>,
    epoch: Epoch,
    rebuilds: u32,
    /// Nothing opens it again.
    is_given_up: bool,
    bytes_put_at_opening: u64,
}

impl Store {
    /// Opens the store of a repository, which is named by any folder that stands for it.
    pub fn open(cache_folder: &Path, repository: &Path) -> Store {
        let store = Store::unopened(cache_folder, repository);
        store.await_open();
        store
    }

    /// Returns at once. The store remembers nothing until [`Store::await_open`].
    pub fn unopened(cache_folder: &Path, repository: &Path) -> Store {
        let name = repository.file_name().unwrap_or_default().to_string_lossy();
        let label: String = name.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        let hash = xxh3_64(repository.as_os_str().as_encoded_bytes());
        let folder = cache_folder.join(STORES_FOLDER).join(format!("{label}-{hash:016x}"));
        let state = State {
            database: Err("it is not open yet".to_owned()),
            epoch: Epoch::default(),
            rebuilds: 0,
            is_given_up: false,
            bytes_put_at_opening: 0,
        };
        Store { folder, state: RwLock::new(state), first_opening: Once::new(), bytes_put: AtomicU64::new(0) }
    }

    /// Makes the first attempt to open the store, or waits for whoever is making it.
    pub fn await_open(&self) {
        self.first_opening.call_once(|| self.reopen(&mut self.state.write(), Contents::Kept));
    }

    pub fn get(&self, kind: Kind, key: &[u8]) -> Option<Vec<u8>> {
        let key = full_key(kind, key);
        self.with(|tree| tree.get(&key)?.map_or(Ok(None), |value| record::read(&self.folder, &key, &value)))?
    }

    /// Whether the record was taken.
    pub fn put(&self, kind: Kind, key: &[u8], payload: &[u8]) -> bool {
        let key = full_key(kind, key);
        self.bytes_put.fetch_add((key.len() + payload.len()) as u64, Ordering::Relaxed);
        self.change(|tree| record::write(&self.folder, tree, &key, payload)).is_some()
    }

    /// The records whose keys start with `prefix`.
    pub fn list(&self, kind: Kind, prefix: &[u8]) -> Vec<Vec<u8>> {
        let read = |row: sled::Result<(sled::IVec, sled::IVec)>| {
            let (key, value) = row?;
            record::read(&self.folder, &key, &value)
        };
        let rows =
            self.with(|tree| tree.scan_prefix(full_key(kind, prefix)).map(read).flatten_ok().collect());
        rows.unwrap_or_default()
    }

    /// Until this returns, a crash may lose what was put.
    pub fn flush(&self) {
        self.with(|tree| Ok(tree.flush()?));
    }

    /// `None` while the store is not in use.
    pub fn epoch(&self) -> Option<Epoch> {
        let state = self.state.read();
        state.database.is_ok().then_some(state.epoch)
    }

    /// Why the store is not in use. It never waits.
    pub fn problem(&self) -> Option<String> {
        let reason = self.state.try_read()?.database.as_ref().err()?.clone();
        Some(format!("working from memory, without the store in {}: {reason}", self.folder.display()))
    }

    /// Tries once more for a store that could not be had.
    pub fn reconnect(&self) {
        if self.epoch().is_some() {
            return;
        }
        let mut state = self.state.write();
        if state.database.is_err()
            && !state.is_given_up
            && let Ok(database) = Database::open(&self.folder, Contents::Kept)
        {
            state.database = Ok(database);
            state.epoch.0 += 1;
        }
    }

    /// For work that only reads or flushes.
    fn with<T>(&self, work: impl FnOnce(&sled::Tree) -> Result<T, Trouble>) -> Option<T> {
        let state = self.state.read();
        let (result, epoch) = (state.database.as_ref().ok()?.call(work), state.epoch);
        drop(state);
        result.map_err(|trouble| self.recover(&mut self.state.write(), epoch, &trouble)).ok()
    }

    /// A write that fails, as on a full disk, can hang every call beside it and after it. So none is.
    fn change<T>(&self, work: impl FnOnce(&sled::Tree) -> Result<T, Trouble>) -> Option<T> {
        self.epoch()?;
        let mut state = self.state.write();
        let (result, epoch) = (state.database.as_ref().ok()?.call(work), state.epoch);
        result.map_err(|trouble| self.recover(&mut state, epoch, &trouble)).ok()
    }

    fn recover(&self, state: &mut State, epoch: Epoch, trouble: &Trouble) {
        if state.epoch != epoch || state.database.is_err() {
            return;
        }
        if let Ok(database) = std::mem::replace(&mut state.database, Err(trouble.to_string())) {
            database.abandon();
        }
        state.epoch.0 += 1;
        state.rebuilds += 1;
        state.is_given_up = !matches!(trouble, Trouble::Damaged(_)) || state.rebuilds > MAX_REBUILDS;
        if state.is_given_up {
            tracing::warn!("giving up the store in {}: {trouble}", self.folder.display());
        } else {
            tracing::warn!("rebuilding the damaged store in {}: {trouble}", self.folder.display());
            self.reopen(state, Contents::Dropped);
        }
    }

    fn reopen(&self, state: &mut State, contents: Contents) {
        if state.is_given_up {
            return;
        }
        // The old one holds the lock.
        state.database = Err(String::new());
        state.bytes_put_at_opening = self.bytes_put();
        state.database = lock::patiently(|| Database::open(&self.folder, contents)).map_err(|trouble| {
            tracing::warn!("working from memory, without the store in {}: {trouble}", self.folder.display());
            trouble.to_string()
        });
    }
}

/// Each build of the parser has keys of its own.
fn full_key(kind: Kind, key: &[u8]) -> Vec<u8> {
    [&[FORMAT, kind as u8][..], &ParserMark::of(PARSER_VERSION).0, key].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(cache: &tempfile::TempDir) -> Store {
        Store::open(cache.path(), Path::new("/repository"))
    }

    #[test]
    fn a_busy_store_is_left_whole_and_taken_up_later() {
        let cache = tempfile::tempdir().unwrap();
        let first = open(&cache);
        assert!(first.put(Kind::Scan, b"key", b"value"));

        let second = open(&cache);
        assert!(second.problem().unwrap().contains("another process"));
        assert_eq!(second.get(Kind::Scan, b"key"), None);

        drop(first);
        while second.epoch().is_none() {
            second.reconnect();
        }
        assert_eq!(second.get(Kind::Scan, b"key").unwrap(), b"value");
    }

    #[test]
    fn a_record_that_fails_its_checksum_empties_the_store() {
        let cache = tempfile::tempdir().unwrap();
        let store = open(&cache);
        let before = store.epoch();
        store.put(Kind::Scan, b"sound", b"value");
        store.with(|tree| Ok(tree.insert(full_key(Kind::Scan, b"key"), b"not a real record")?));

        assert_eq!(store.get(Kind::Scan, b"key"), None);
        assert_eq!(store.get(Kind::Scan, b"sound"), None);
        assert_ne!(store.epoch(), before);
        assert!(store.put(Kind::Scan, b"key", b"value"));
    }
}
