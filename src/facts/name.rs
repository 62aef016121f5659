//! Interned strings. A name is four bytes and compares in one instruction.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::LazyLock;

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_64;

/// An interned string. Its number differs from process to process; its hash and its order do not.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Name(u32);

struct Interner {
    /// By the hash of the text or, where another text has that, by the next free number.
    names: DashMap<u32, Name, FxBuildHasher>,
    entries: boxcar::Vec<(&'static str, u64)>,
    /// What is left of the block that texts are copied to. Scattered among short-lived values, they would keep
    /// many pages from being freed.
    room: Mutex<&'static mut [u8]>,
}

const BLOCK_BYTES: usize = 64 << 10;

static INTERNER: LazyLock<Interner> = LazyLock::new(|| Interner {
    names: DashMap::from_iter([(xxh3_64(b"") as u32, Name::EMPTY)]),
    entries: boxcar::vec![("", 0)],
    room: Mutex::default(),
});

impl Interner {
    fn keep(&self, text: &str) -> &'static str {
        let mut room = self.room.lock();
        if room.len() < text.len() {
            *room = vec![0; text.len().max(BLOCK_BYTES)].leak();
        }
        let kept = room.split_off_mut(..text.len()).expect("there is room");
        kept.copy_from_slice(text.as_bytes());
        std::str::from_utf8(kept).expect("it is a copy of a text")
    }
}

const RECENT_NAMES: usize = 1024;

thread_local! {
    /// By hash. A file repeats its names, and a look at the shared table takes a lock and misses the cache.
    static RECENT: [Cell<(&'static str, Name)>; RECENT_NAMES] = const { [const { Cell::new(("", Name::EMPTY)) }; RECENT_NAMES] };
}

impl Name {
    pub const EMPTY: Name = Name(0);

    pub fn new(text: &str) -> Name {
        let digest = xxh3_64(text.as_bytes());
        RECENT.with(|recent| {
            let slot = &recent[digest as usize % RECENT_NAMES];
            if slot.get().0 != text {
                let name = Name::find(text, digest).unwrap_or_else(|| Name::add(text, digest));
                slot.set((name.as_str(), name));
            }
            slot.get().1
        })
    }

    fn add(text: &str, digest: u64) -> Name {
        let push = || Name(INTERNER.entries.push((INTERNER.keep(text), digest)) as u32);
        let mut names = keys(digest).map(|key| *INTERNER.names.entry(key).or_insert_with(push));
        names.find(|name| name.as_str() == text).expect("the keys never end")
    }

    /// The name, if any file has used it. Names last as long as the process, so a user's query must not make one.
    pub fn existing(text: &str) -> Option<Name> {
        Name::find(text, xxh3_64(text.as_bytes()))
    }

    fn find(text: &str, digest: u64) -> Option<Name> {
        let mut names = keys(digest).map_while(|key| Some(*INTERNER.names.get(&key)?));
        names.find(|name| name.as_str() == text)
    }

    /// How many this process has made.
    pub fn count() -> usize {
        INTERNER.entries.count()
    }

    pub fn as_str(self) -> &'static str {
        INTERNER.entries[self.0 as usize].0
    }

    pub fn is_empty(self) -> bool {
        self == Name::EMPTY
    }

    /// A hash of the text.
    pub fn digest(self) -> u64 {
        INTERNER.entries[self.0 as usize].1
    }

    /// A key for tables that live only in this process.
    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

fn keys(digest: u64) -> impl Iterator<Item = u32> {
    (0..).map(move |step| (digest as u32).wrapping_add(step))
}

/// The [`Name`] of a string literal, interned once.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::facts::Name> =
            std::sync::LazyLock::new(|| $crate::facts::Name::new($text));
        *NAME
    }};
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest());
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> std::cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}
