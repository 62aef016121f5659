//! Turns a survey into the next snapshot: scans what changed, updates the expansions, parses what that
//! touches, and saves what a restart needs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use super::Shared;
use super::ledger::{Candidate, Content, Entry, Ledger, Outcome};
use super::notices::Notices;
use super::records::{Key, Manifest, Records};
use super::settings::Settings;
use super::tree::{Survey, keys_in};
use crate::index::language::{Context, Expansions, Scans};
use crate::index::{Change, Snapshot};
use crate::protocol::Phase;
use crate::source::{Selection, Skip};
use crate::store::Epoch;

/// A batch of at most this many files keeps its text from the scan to the parse.
const FILES_KEPT_IN_MEMORY: usize = 16;
/// A larger one keeps this much, and reads the rest again.
const TEXT_BYTES_KEPT: usize = 12 << 20;

pub(super) struct Indexer {
    /// Shared only while the first load is parsing, so changing it seldom copies it.
    pub ledger: Arc<Ledger>,
    /// The key of each file's facts, or of their refusal.
    keys: FxHashMap<Arc<str>, Key>,
    pub skipped: imbl::OrdMap<Arc<str>, Skip>,
    /// `None` before the first load.
    pub snapshot: Option<Arc<Snapshot>>,
    /// How many snapshots there have been.
    pub updates: u64,
    /// The stretch of the store's life in which it was given all of this tree's records.
    filled: Option<Epoch>,
    is_manifest_saved: bool,
}

/// One update under way.
#[derive(Default)]
struct Batch {
    /// What an earlier process saw. Only the first load needs it.
    manifest: Manifest,
    /// Not yet given to the expansions.
    scans: Scans,
    /// The files whose facts may be out of date.
    due: BTreeSet<Arc<str>>,
    texts: FxHashMap<Arc<str>, String>,
    changes: BTreeMap<Arc<str>, Change>,
}

impl Indexer {
    pub fn new(shared: Arc<Shared>, records: Arc<Records>) -> Indexer {
        Indexer {
            filled: records.store.epoch(),
            ledger: Arc::new(Ledger {
                shared,
                records,
                entries: BTreeMap::new(),
                expansions: Expansions::default(),
            }),
            keys: FxHashMap::default(),
            skipped: imbl::OrdMap::new(),
            snapshot: None,
            updates: 0,
            is_manifest_saved: true,
        }
    }

    pub fn update(&mut self, survey: Survey, notices: &Notices, settings: &Settings) -> Arc<Snapshot> {
        let mut batch = Batch::default();
        if self.snapshot.is_none() {
            batch.manifest = self.ledger.records.manifest(&self.ledger.shared.root);
        }
        let mut candidates = self.take_survey(&mut batch, survey, notices);
        let mut keep_text = candidates.len() <= FILES_KEPT_IN_MEMORY;
        loop {
            self.scan(&mut batch, &candidates, &settings.config, keep_text);
            let expansions = &mut Arc::make_mut(&mut self.ledger).expansions;
            let scans = mem::take(&mut batch.scans);
            batch.due.extend(expansions.update(&scans, &settings.include_paths, &settings.config.macros));
            candidates = self.parse(&mut batch);
            if candidates.is_empty() {
                break;
            }
            // These changed under us. With its text kept, none can do so twice, so the loop ends.
            keep_text = true;
        }

        let previous =
            self.snapshot.clone().unwrap_or_else(|| Snapshot::empty(self.ledger.shared.languages).into());
        let holds =
            batch.changes.is_empty() && std::ptr::eq(previous.include_paths(), &*settings.include_paths);
        self.ledger.shared.meter.start(Phase::Linking, 0);
        let next =
            if holds { previous } else { Arc::new(previous.apply(batch.changes, &settings.include_paths)) };
        self.updates += u64::from(!holds);
        self.snapshot.insert(next).clone()
    }

    /// Takes in all that needs no look at a file, and returns the rest.
    fn take_survey(&mut self, batch: &mut Batch, survey: Survey, notices: &Notices) -> Vec<Candidate> {
        let known = survey.regions.iter().flat_map(|region| keys_in(&self.ledger.entries, region));
        let gone: Vec<Arc<str>> = known.filter(|path| !survey.found.contains_key(*path)).cloned().collect();
        for path in gone {
            self.set_entry(batch, &path, None);
        }
        let mut candidates = Vec::new();
        for (path, found) in survey.found {
            match found {
                Ok(language) => {
                    candidates.push(Candidate { must_read: notices.is_afresh(&path), path, language })
                }
                Err(skip) => self.set_entry(batch, &path, Some(Entry::skipped(skip))),
            }
        }
        candidates
    }

    fn scan(&mut self, batch: &mut Batch, candidates: &[Candidate], config: &Selection, keep_text: bool) {
        let (ledger, bytes_read) = (&self.ledger, AtomicUsize::new(0));
        let fits = |text: &String| {
            bytes_read.fetch_add(text.len(), Ordering::Relaxed) + text.len() < TEXT_BYTES_KEPT
        };
        let examined = ledger.shared.meter.map(Phase::Scanning, candidates, |file| {
            let (entry, text) =
                ledger.examine(file, &batch.manifest, config.max_file_bytes(file.language))?;
            if file.language.is_speculative() && entry.content.is_err() {
                return None;
            }
            Some((entry, text.filter(|it| keep_text || fits(it))))
        });
        for (file, examined) in candidates.iter().zip(examined) {
            let (entry, text) =
                examined.unwrap_or_else(|| Some((Entry::skipped(panicked(&file.path)), None))).unzip();
            batch.texts.extend(text.flatten().map(|text| (file.path.clone(), text)));
            self.set_entry(batch, &file.path, entry);
        }
    }

    fn set_entry(&mut self, batch: &mut Batch, path: &Arc<str>, entry: Option<Entry>) {
        let entries = &mut Arc::make_mut(&mut self.ledger).entries;
        let old = match &entry {
            Some(entry) => entries.insert(path.clone(), entry.clone()),
            None => entries.remove(path),
        };
        let saved = old.as_ref().map_or_else(|| batch.manifest.get(path).cloned(), Entry::summary);
        self.is_manifest_saved &= saved == entry.as_ref().and_then(Entry::summary);
        if old.as_ref().map(Entry::key) == entry.as_ref().map(Entry::key) {
            return;
        }

        self.keys.remove(path);
        self.skipped.remove(path);
        match entry.map(|entry| entry.content) {
            Some(Ok(content)) => {
                batch.scans.insert(path.clone(), Some((content.language, content.scan)));
                batch.due.insert(path.clone());
            }
            absent => {
                self.skipped.extend(absent.and_then(Result::err).map(|skip| (path.clone(), skip)));
                if old.is_some_and(|old| old.content.is_ok()) {
                    batch.scans.insert(path.clone(), None);
                    batch.changes.insert(path.clone(), Change::Remove);
                }
            }
        }
    }

    /// Brings the facts of the files that are due up to date. Returns those that changed meanwhile.
    fn parse(&mut self, batch: &mut Batch) -> Vec<Candidate> {
        let ledger = self.ledger.clone();
        let with_content = |path: Arc<str>| ledger.content_at(&path).map(|content| (path, content));
        let mut due: Vec<(Arc<str>, &Content)> =
            mem::take(&mut batch.due).into_iter().filter_map(with_content).collect();
        // Largest first, so that no core is left alone with a large file at the end.
        due.sort_by_key(|(_, content)| Reverse(content.size));

        *ledger.shared.first_scans.lock() = self.snapshot.is_none().then(|| ledger.clone());
        let outcomes = ledger.shared.meter.map(Phase::Parsing, &due, |(path, content)| {
            ledger.facts(
                path,
                content,
                batch.texts.get(path).map(String::as_str),
                self.keys.get(path).copied(),
            )
        });
        ledger.shared.first_scans.lock().take();

        let mut outdated = Vec::new();
        for ((path, content), outcome) in due.into_iter().zip(outcomes) {
            let (parsed, context) = match outcome {
                Some(Outcome::Same) => continue,
                Some(Outcome::Outdated) => {
                    batch.due.insert(path.clone());
                    outdated.push(Candidate { path, language: content.language, must_read: true });
                    continue;
                }
                Some(Outcome::New(key, parsed, context)) => {
                    self.keys.insert(path.clone(), key);
                    (parsed, context)
                }
                None => {
                    self.keys.remove(&path);
                    (Err(panicked(&path)), Context::NONE)
                }
            };
            if content.is_no_manifest(&parsed) {
                let was_one =
                    self.snapshot.as_ref().is_some_and(|snapshot| snapshot.file_at(&path).is_some());
                batch.changes.remove(&path);
                batch.changes.extend(was_one.then_some((path, Change::Remove)));
                continue;
            }
            match &parsed {
                Ok(_) => self.skipped.remove(&path),
                Err(skip) => self.skipped.insert(path.clone(), skip.clone()),
            };
            let put = |facts| Change::Put { content_hash: content.hash, facts, context };
            batch.changes.insert(path, parsed.map_or(Change::Remove, put));
        }
        outdated
    }

    /// Gives the store what it lacks for a restart that reads no source.
    pub fn save(&mut self) {
        let Some(snapshot) = &self.snapshot else { return };
        let Ledger { shared, records, entries, .. } = &*self.ledger;
        records.store.reconnect();
        let Some(epoch) = records.store.epoch() else { return };
        if self.filled.replace(epoch) != Some(epoch) {
            self.is_manifest_saved = false;
            for content in
                entries.values().flat_map(|entry| &entry.content).filter(|it| it.language.expansion.is_some())
            {
                records.put_scan(content.key(), &content.scan);
            }
            for (path, &key) in &self.keys {
                let facts = snapshot.file_at(path).map(|file| Ok(file.facts.clone()));
                if let Some(parsed) = facts.or_else(|| self.skipped.get(path).cloned().map(Err)) {
                    records.put_facts(key, &parsed);
                }
            }
        }
        if !mem::replace(&mut self.is_manifest_saved, true) {
            let rows = entries.iter().filter_map(|(path, entry)| Some((path.clone(), entry.summary()?)));
            records.put_manifest(&shared.root, &rows.collect());
        }
    }
}

fn panicked(path: &str) -> Skip {
    tracing::error!("skipping {path}: reading it panicked");
    Skip::Panicked
}
