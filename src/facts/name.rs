//! Interned strings. A name is four bytes and compares in one instruction.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_64;

/// An interned string. Its number differs from process to process; its hash and its order do not.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Name(u32);

struct Interner {
    names: DashMap<&'static str, Name, FxBuildHasher>,
    entries: boxcar::Vec<(&'static str, u64)>,
}

static INTERNER: LazyLock<Interner> = LazyLock::new(|| Interner {
    names: DashMap::from_iter([("", Name::EMPTY)]),
    entries: boxcar::vec![("", 0)],
});

impl Name {
    pub const EMPTY: Name = Name(0);

    pub fn new(text: &str) -> Name {
        Name::existing(text).unwrap_or_else(|| {
            let text: &'static str = Box::leak(text.into());
            let push = || Name(INTERNER.entries.push((text, xxh3_64(text.as_bytes()))) as u32);
            *INTERNER.names.entry(text).or_insert_with(push)
        })
    }

    /// The name, if any file has used it. Names live forever, so a user's query must not make one.
    pub fn existing(text: &str) -> Option<Name> {
        INTERNER.names.get(text).map(|name| *name)
    }

    pub fn as_str(self) -> &'static str {
        INTERNER.entries[self.0 as usize].0
    }

    pub fn is_empty(self) -> bool {
        self == Name::EMPTY
    }

    /// A key for sorted tables that live only in this process.
    pub(super) fn number(self) -> u32 {
        self.0
    }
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
        state.write_u64(INTERNER.entries[self.0 as usize].1);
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
