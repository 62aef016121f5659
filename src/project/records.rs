//! Scans and facts by what made them, never by path: from memory, else from the store, else made anew.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::quarantine::Quarantine;
use super::stored_graphs::Unstored;
use crate::facts::Facts;
use crate::facts::packed::{pack, unpack};
use crate::index::language::{Language, Scan};
use crate::source::{Skip, Stamp};
use crate::store::{Kind, Store};

/// The first byte of a record of facts.
const PARSED: u8 = 0;
const REFUSED: u8 = 1;

/// The files of one tree as last seen: a stamp, and the hash of the content or what is wrong with it.
pub(super) type Manifest = BTreeMap<Arc<str>, (Stamp, Result<u128, Skip>)>;

/// What a parse comes to.
pub(super) type Parsed = Result<Arc<Facts>, Skip>;

/// Covers all that a record was made from. The store adds the parser's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key([u8; 16]);

impl Key {
    pub fn of_scan(content_hash: u128, language: &Language) -> Key {
        Key::of(&[&content_hash.to_le_bytes(), &language.id.0.to_le_bytes(), language.version.as_bytes()])
    }

    pub fn of_facts(scan: Key, context_digest: u64) -> Key {
        Key::of(&[&scan.0, &context_digest.to_le_bytes()])
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn of(parts: &[&[u8]]) -> Key {
        Key(xxh3_128(&parts.concat()).to_le_bytes())
    }
}

/// One repository's records, shared by all its trees.
pub(super) struct Records {
    pub store: Store,
    pub unstored: Unstored,
    /// Every scan and parse goes through it.
    pub quarantine: Arc<Quarantine>,
    scans: InUse<Scan>,
    facts: InUse<Facts>,
}

impl Records {
    pub fn new(store: Store, quarantine: Arc<Quarantine>) -> Records {
        Records {
            store,
            unstored: Unstored::default(),
            quarantine,
            scans: InUse::default(),
            facts: InUse::default(),
        }
    }

    /// `make` gives `None` if it has not the text at hand.
    pub fn scan(
        &self,
        key: Key,
        language: &Language,
        make: impl FnOnce() -> Option<Result<Scan, Skip>>,
    ) -> Option<Result<Arc<Scan>, Skip>> {
        if language.expansion.is_none() {
            return Some(Ok(Arc::new(Scan::NONE)));
        }
        let slot = self.scans.slot(key);
        let mut held = slot.lock();
        let stored = || Scan::from_bytes(language, &self.store.get(Kind::Scan, &key.0)?).map(Arc::new);
        let made = || Some(make()?.inspect(|scan| self.put_scan(key, scan)).map(Arc::new));
        let scan = held.upgrade().or_else(stored).map(Ok).or_else(made)?;
        *held = scan.as_ref().map(Arc::downgrade).unwrap_or_default();
        Some(scan)
    }

    /// `make` gives `None` if the text is no longer to be had.
    pub fn facts(&self, key: Key, make: impl FnOnce() -> Option<Parsed>) -> Option<Parsed> {
        let slot = self.facts.slot(key);
        let mut held = slot.lock();
        let made = || make().inspect(|parsed| self.put_facts(key, parsed));
        let parsed = held.upgrade().map(Ok).or_else(|| self.stored_facts(key)).or_else(made)?;
        *held = parsed.as_ref().map(Arc::downgrade).unwrap_or_default();
        Some(parsed)
    }

    fn stored_facts(&self, key: Key) -> Option<Parsed> {
        match self.store.get(Kind::Facts, &key.0)?.split_first()? {
            (&PARSED, facts) => Some(Ok(Arc::new(Facts::from_bytes(facts)?))),
            (_, skip) => Some(Err(unpack(skip)?)),
        }
    }

    pub fn put_scan(&self, key: Key, scan: &Scan) {
        self.store.put(Kind::Scan, &key.0, &scan.to_bytes());
    }

    pub fn put_facts(&self, key: Key, parsed: &Parsed) {
        let (tag, bytes) = match parsed {
            Ok(facts) => (PARSED, facts.to_bytes()),
            Err(skip) => (REFUSED, pack(skip)),
        };
        self.store.put(Kind::Facts, &key.0, &[&[tag][..], &bytes].concat());
    }

    pub fn manifest(&self, root: &Path) -> Manifest {
        self.store.get(Kind::Manifest, &root_key(root)).and_then(|record| unpack(&record)).unwrap_or_default()
    }

    pub fn put_manifest(&self, root: &Path, manifest: &Manifest) {
        self.store.put(Kind::Manifest, &root_key(root), &pack(manifest));
    }
}

/// Tells one tree's records from those of the repository's other trees.
pub(super) fn root_key(root: &Path) -> [u8; 16] {
    Key::of(&[root.as_os_str().as_encoded_bytes()]).0
}

/// Whoever fills a slot holds its lock, so that twin files that meet are parsed once.
type Slot<T> = Arc<Mutex<Weak<T>>>;

/// The values that some tree holds. It keeps none alive.
struct InUse<T>(Mutex<FxHashMap<Key, Slot<T>>>);

impl<T> Default for InUse<T> {
    fn default() -> InUse<T> {
        InUse(Mutex::default())
    }
}

impl<T> InUse<T> {
    fn slot(&self, key: Key) -> Slot<T> {
        let mut slots = self.0.lock();
        // Clearing out only when full, and then leaving room, makes it constant work for each key.
        if slots.len() == slots.capacity() {
            slots.retain(|_, slot| Arc::strong_count(slot) > 1 || slot.lock().strong_count() > 0);
            let live = slots.len();
            slots.reserve(live);
        }
        slots.entry(key).or_default().clone()
    }
}
