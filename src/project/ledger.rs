//! What each file of the project held when it was last read, and the work done on one file.
//!
//! Not all text is kept between the scan and the parse of a large batch: the parse reads it again and checks
//! its hash.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Shared;
use super::records::{Key, Manifest, Parsed, Records};
use crate::config::LARGEST_MAX_FILE_BYTES;
use crate::index::language::{Context, Expansions, Language, Scan, Source};
use crate::index::{Change, Snapshot};
use crate::source::{self, Skip, Stamp};

#[derive(Clone)]
pub(super) struct Ledger {
    pub shared: Arc<Shared>,
    pub records: Arc<Records>,
    pub entries: BTreeMap<Arc<str>, Entry>,
    pub expansions: Expansions,
}

#[derive(Clone)]
pub(super) struct Entry {
    /// `None` if only reading the file again can tell that it is unchanged.
    pub stamp: Option<Stamp>,
    pub content: Result<Content, Skip>,
}

#[derive(Clone)]
pub(super) struct Content {
    pub language: &'static Language,
    pub size: u64,
    pub hash: u128,
    pub scan: Arc<Scan>,
}

impl Content {
    pub fn key(&self) -> Key {
        Key::of_scan(self.hash, self.language)
    }

    /// Whether it was read only in case it held settings, and holds none. Such a file is no part of the project.
    pub fn is_no_manifest(&self, parsed: &Parsed) -> bool {
        self.language.is_speculative()
            && !parsed.as_ref().is_ok_and(|facts| facts.outline.decls().next().is_some())
    }
}

impl Entry {
    pub fn skipped(skip: Skip) -> Entry {
        Entry { stamp: None, content: Err(skip) }
    }

    pub fn key(&self) -> Result<Key, &Skip> {
        self.content.as_ref().map(Content::key)
    }

    /// The entry's row of a manifest.
    pub fn summary(&self) -> Option<(Stamp, Result<u128, Skip>)> {
        Some((self.stamp?, self.content.as_ref().map(|content| content.hash).map_err(Skip::clone)))
    }
}

/// A file to look at.
pub(super) struct Candidate {
    pub path: Arc<str>,
    pub language: &'static Language,
    pub must_read: bool,
}

/// What a file's facts are now.
pub(super) enum Outcome {
    /// Those that the caller has.
    Same,
    New(Key, Parsed, Context),
    /// The file no longer holds what was scanned.
    Outdated,
}

impl Ledger {
    /// The file's entry, and its text if that had to be read. `None` if it is gone.
    pub fn examine(
        &self,
        file: &Candidate,
        manifest: &Manifest,
        limit: u64,
    ) -> Option<(Entry, Option<String>)> {
        let absolute = self.shared.root.join(&*file.path);
        if self.shared.trusts_watcher() {
            self.shared.hard_links.guard(&file.path, &absolute);
        }
        let metadata = match fs::symlink_metadata(&absolute) {
            Ok(metadata) if metadata.is_dir() => return None,
            Ok(metadata) => metadata,
            Err(error) if source::is_absent(&error) => return None,
            Err(error) => return Some((Entry::skipped(error.into()), None)),
        };
        if crate::platform::is_hard_linked(&metadata)
            && self.shared.hard_links.note_linked(&file.path)
            && file.must_read
        {
            // Its other name may be in the tree, and has had no event.
            self.shared.notices.lock().sweep();
        }
        // No stamp shows that a file's encoding has been declared anew.
        let is_converted = self.shared.encodings.read().contains_key(&file.path);
        let (stamp, size) = (Stamp::of(&metadata).filter(|_| !is_converted), metadata.len());
        if size <= limit
            && let Some(content) = stamp.and_then(|stamp| self.recall(file, stamp, size, manifest))
        {
            return Some((Entry { stamp, content }, None));
        }
        let bytes = match self.shared.read(&file.path, limit) {
            Ok(bytes) => bytes,
            Err(skip) => return Some((Entry::skipped(skip), None)),
        };
        let (hash, text) = (source::content_hash(&bytes), source::decode(&bytes));
        self.shared.kept_texts.offer(hash, &bytes);
        let content = match source::check_text(&text, file.language) {
            Ok(()) => self.content(file.language, bytes.len() as u64, hash, Some(&text))?,
            Err(skip) => Err(skip),
        };
        Some((Entry { stamp, content }, Some(text)))
    }

    /// What the file held when it last had this stamp, in this process or an earlier one.
    fn recall(
        &self,
        file: &Candidate,
        stamp: Stamp,
        size: u64,
        manifest: &Manifest,
    ) -> Option<Result<Content, Skip>> {
        let known = self
            .entries
            .get(&file.path)
            .and_then(Entry::summary)
            .or_else(|| manifest.get(&file.path).cloned());
        match known.filter(|(known, _)| *known == stamp && !file.must_read)?.1 {
            Ok(hash) => self.content(file.language, size, hash, None),
            Err(skip) => Some(Err(skip)),
        }
    }

    pub fn content(
        &self,
        language: &'static Language,
        size: u64,
        hash: u128,
        text: Option<&str>,
    ) -> Option<Result<Content, Skip>> {
        let key = Key::of_scan(hash, language);
        let scan =
            self.records.scan(key, language, || Some(self.records.quarantine.scan(key, language, text?)))?;
        Some(scan.map(|scan| Content { language, size, hash, scan }))
    }

    /// `text` is that of `content`, if it was kept; `known` is the key of the facts that the caller has.
    pub fn facts(&self, path: &str, content: &Content, text: Option<&str>, known: Option<Key>) -> Outcome {
        let context = self.expansions.context(content.language, path);
        let key = Key::of_facts(content.key(), context.digest());
        if known == Some(key) {
            return Outcome::Same;
        }
        let parse = |text: &str| {
            self.shared
                .files_parsed
                .fetch_add(u64::from(!content.language.is_speculative()), Ordering::Relaxed);
            let own = Source { language: content.language, text, scan: &content.scan, context: &context };
            let source = self.shared.languages.claiming(path, text).map_or(own, |it| Source::alone(it, text));
            self.records.quarantine.extract(key, &source)
        };
        let parsed = self.records.facts(key, || match text {
            Some(text) => Some(parse(text)),
            None => Some(parse(&self.reread(path, content)?)),
        });
        parsed.map_or(Outcome::Outdated, |parsed| Outcome::New(key, parsed, context))
    }

    fn reread(&self, path: &str, content: &Content) -> Option<String> {
        let bytes = self.shared.read(path, LARGEST_MAX_FILE_BYTES).ok()?;
        (source::content_hash(&bytes) == content.hash).then(|| source::decode(&bytes))
    }

    pub fn content_at(&self, path: &str) -> Option<&Content> {
        self.entries.get(path)?.content.as_ref().ok()
    }

    /// A snapshot of one file alone, if it still holds what was scanned.
    pub fn snapshot_of(&self, path: &str) -> Option<Snapshot> {
        let content = self.content_at(path)?;
        let text = self.reread(path, content)?;
        let Outcome::New(_, Ok(facts), context) = self.facts(path, content, Some(&text), None) else {
            return None;
        };
        let change = Change::Put { content_hash: content.hash, facts, context };
        Some(
            Snapshot::empty(self.shared.languages)
                .apply(BTreeMap::from([(path.into(), change)]), &Arc::default()),
        )
    }
}
