//! Builds a commit's snapshot by applying only its differences to the nearest snapshot at hand.
//!
//! A blob is read only if no snapshot has it, git's index does not show it in the working tree, and the
//! store has not seen it; or if it must be parsed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashSet;

use super::listing::Listing;
use super::{Commit, Live, Recipe};
use crate::facts::packed::{pack, unpack};
use crate::git::{CleanFiles, Id, Repository};
use crate::index::language::{Language, Scans};
use crate::index::{Change, Snapshot};
use crate::project::ledger::{Content, Entry, Ledger, Outcome};
use crate::project::records::Key;
use crate::project::texts::{Sort, TextTable};
use crate::project::tree::keys_in;
use crate::project::workers::Meter;
use crate::protocol::{Code, Error, Phase};
use crate::source::{self, Skip, Stamp};
use crate::store::Kind;

type Entries = BTreeMap<Arc<str>, Entry>;

/// What the store keeps of a blob: its size, and the hash of its content or why it is no source.
type BlobRecord = (u64, Result<u128, Skip>);

pub(super) struct Builder<'a> {
    pub repository: &'a Repository,
    pub live: &'a Live,
    pub recipe: &'a Recipe,
    pub meter: &'a Meter,
}

impl Builder<'_> {
    pub fn build(&self, others: &[Arc<Commit>]) -> Result<Commit, Error> {
        let (live, Recipe { config, include_paths, .. }) = (self.live, self.recipe);
        self.meter.start(Phase::Listing, 0);
        let mut listing = Listing::of(self.repository, &live.ledger.shared.root, self.recipe)?;
        let entries = self.entries(&mut listing, others)?;

        let starts = others.iter().map(|other| (&other.ledger, &other.snapshot));
        let starts =
            starts.map(|(ledger, snapshot)| (ledger, snapshot, differences(&ledger.entries, &entries)));
        let from_live = (&*live.ledger, &live.snapshot, differences(&live.ledger.entries, &entries));
        let (before, snapshot, scans) =
            starts.fold(from_live, |best, next| if next.2.len() < best.2.len() { next } else { best });

        let mut due: BTreeSet<Arc<str>> = scans.keys().cloned().collect();
        let Ledger { shared, records, .. } = &*live.ledger;
        let mut ledger = Ledger {
            shared: shared.clone(),
            records: records.clone(),
            entries,
            expansions: before.expansions.clone(),
        };
        due.extend(ledger.expansions.update(&scans, include_paths, &config.macros));
        let changes = self.changes(&ledger, &mut listing, due, (before, snapshot))?;
        self.meter.start(Phase::Linking, 0);
        let snapshot = Arc::new(snapshot.apply(changes, include_paths));
        let listed = std::mem::take(&mut listing.texts);
        let skipped = listing
            .skipped
            .iter()
            .filter_map(|(path, skip)| Some((path, listing.files.get(path)?.0, Sort::of_skipped(skip)?)));
        let files = listed.iter().map(|(path, id, sort)| (path, *id, *sort)).chain(skipped);
        let texts = TextTable::of_blobs(files, &others.iter().map(|it| &it.texts).collect_vec());
        Ok(Commit { snapshot, recipe: self.recipe.clone(), listing, ledger, texts })
    }

    /// The content of each file. One that is no source goes to the listing's skips.
    fn entries(&self, listing: &mut Listing, others: &[Arc<Commit>]) -> Result<Entries, Error> {
        let borrowed = self.live.files_in(&self.recipe.borrowed.0);
        let mut contents: Vec<_> = borrowed.map(|(path, content)| (path.clone(), content.clone())).collect();
        let mut unknown = Vec::new();
        for (path, &(blob, language)) in &listing.files {
            let alike = others.iter().filter(|other| Arc::ptr_eq(&other.recipe.config, &self.recipe.config));
            let mut alike =
                alike.filter(|other| other.listing.files.get(path).is_some_and(|it| it.0 == blob));
            match alike.find_map(|other| other.ledger.content_at(path)) {
                Some(content) => contents.push((path.clone(), content.clone())),
                None => unknown.push((path, blob, language)),
            }
        }

        let way_down = self.repository.work_tree().way_down(&self.live.ledger.shared.root);
        let wanted: FxHashSet<String> = unknown.iter().map(|file| format!("{way_down}{}", file.0)).collect();
        let clean = self.repository.clean_files(|path| wanted.contains(path));
        let found = self.meter.map(Phase::Scanning, &unknown, |&(path, blob, language)| {
            let checked_out = self.checked_out(&clean, &format!("{way_down}{path}"), path, blob);
            checked_out.map_or_else(|| self.content(path, blob, language), |content| Ok(Ok(content)))
        });
        for ((path, _, language), found) in unknown.into_iter().zip(found) {
            // A partial clone may lack data that no question needs.
            if language.is_speculative() && !matches!(found, Some(Ok(Ok(_)))) {
                continue;
            }
            match found.unwrap_or(Ok(Err(Skip::Panicked)))? {
                Ok(content) => contents.push((path.clone(), content)),
                Err(skip) => drop(listing.skipped.insert(path.clone(), skip)),
            }
        }
        Ok(contents
            .into_iter()
            .map(|(path, content)| (path, Entry { stamp: None, content: Ok(content) }))
            .collect())
    }

    /// The working tree's content, if it is that of the blob.
    fn checked_out(&self, clean: &CleanFiles, from_top: &str, path: &str, blob: Id) -> Option<Content> {
        let Ledger { shared, entries, .. } = &*self.live.ledger;
        let (entry, metadata) = (entries.get(path)?, fs::symlink_metadata(shared.root.join(path)).ok()?);
        let is_same = entry.stamp? == Stamp::of(&metadata)? && clean.holds(from_top, blob, &metadata);
        entry.content.clone().ok().filter(|_| is_same)
    }

    fn content(
        &self,
        path: &str,
        blob: Id,
        language: &'static Language,
    ) -> Result<Result<Content, Skip>, Error> {
        let (ledger, tree) = (&self.live.ledger, &self.recipe.tree);
        let key = [blob.as_bytes(), &[u8::from(language.conventions.is_template)]].concat();
        let seen: Option<BlobRecord> =
            ledger.records.store.get(Kind::Blob, &key).and_then(|record| unpack(&record));
        let size = seen.as_ref().map_or_else(|| self.repository.size(tree, blob, path), |seen| Ok(seen.0))?;
        let content = |hash: Result<u128, Skip>, text| match hash {
            Ok(hash) => ledger.content(language, size, hash, text),
            Err(skip) => Some(Err(skip)),
        };
        if let Err(skip) = source::check_size(size, self.recipe.config.max_file_bytes(language)) {
            return Ok(Err(skip));
        }
        if let Some(content) = seen.and_then(|(_, hash)| content(hash, None)) {
            return Ok(content);
        }
        let bytes = self.repository.blob(tree, blob, path)?;
        let text = source::decode(&bytes);
        let record: BlobRecord =
            (size, source::check_text(&text, language).map(|()| source::content_hash(&bytes)));
        ledger.records.store.put(Kind::Blob, &key, &pack(&record));
        Ok(content(record.1, Some(&text)).unwrap_or(Err(Skip::Panicked)))
    }

    /// What becomes of each file that is due, given the ledger and the snapshot that the build starts from.
    fn changes(
        &self,
        ledger: &Ledger,
        listing: &mut Listing,
        due: BTreeSet<Arc<str>>,
        (before, snapshot): (&Ledger, &Snapshot),
    ) -> Result<BTreeMap<Arc<str>, Change>, Error> {
        let (mut changes, mut files) = (BTreeMap::new(), Vec::new());
        for path in due {
            match ledger.content_at(&path) {
                Some(content) => files.push((path, content)),
                None => drop(changes.insert(path, Change::Remove)),
            }
        }
        // Largest first, so that no core is left alone with a large file at the end.
        files.sort_by_key(|(_, content)| Reverse(content.size));
        let outcomes = self.meter.map(Phase::Parsing, &files, |(path, content)| {
            let known = before.content_at(path).zip(snapshot.file_at(path));
            let known = known.map(|(content, file)| Key::of_facts(content.key(), file.context.digest()));
            match (ledger.facts(path, content, None, known), listing.files.get(path)) {
                (Outcome::Outdated, Some(&(blob, _))) => {
                    let bytes = self.repository.blob(&self.recipe.tree, blob, path)?;
                    // Facts are stored by this hash for every tree, so it must be that of their text.
                    let is_expected = source::content_hash(&bytes) == content.hash;
                    let text = is_expected.then(|| source::decode(&bytes));
                    Ok(ledger.facts(path, content, text.as_deref(), known))
                }
                (outcome, _) => Ok::<_, Error>(outcome),
            }
        });
        for ((path, content), outcome) in files.into_iter().zip(outcomes) {
            let skip = match outcome.transpose()? {
                Some(Outcome::Same) => continue,
                Some(Outcome::Outdated) => return Err(moved(&path)),
                Some(Outcome::New(_, parsed, _)) if content.is_no_manifest(&parsed) => {
                    changes.insert(path, Change::Remove);
                    continue;
                }
                Some(Outcome::New(_, Ok(facts), context)) => {
                    changes.insert(path, Change::Put { content_hash: content.hash, facts, context });
                    continue;
                }
                Some(Outcome::New(_, Err(skip), _)) => skip,
                None => Skip::Panicked,
            };
            listing.skipped.insert(path.clone(), skip);
            changes.insert(path, Change::Remove);
        }
        Ok(changes)
    }
}

impl Live {
    pub(super) fn files_in<'a>(
        &'a self,
        places: &BTreeSet<String>,
    ) -> impl Iterator<Item = (&'a Arc<str>, &'a Content)> {
        let paths = places.iter().flat_map(|place| keys_in(&self.ledger.entries, place)).collect_vec();
        paths.into_iter().filter_map(|path| Some((path, self.ledger.content_at(path)?)))
    }
}

/// The scans that turn the expansions of one set of files into that of another.
fn differences(before: &Entries, after: &Entries) -> Scans {
    fn contents(entries: &Entries) -> impl Iterator<Item = (&Arc<str>, &Content)> {
        entries.iter().filter_map(|(path, entry)| Some((path, entry.content.as_ref().ok()?)))
    }
    let identity = |content: &Content| (content.hash, content.language.id);
    let pairs = contents(before).merge_join_by(contents(after), |old, new| old.0.cmp(new.0));
    let differing = pairs.filter_map(|pair| match pair {
        EitherOrBoth::Both(old, new) if identity(old.1) == identity(new.1) => None,
        EitherOrBoth::Left((path, _)) => Some((path.clone(), None)),
        EitherOrBoth::Both(_, (path, new)) | EitherOrBoth::Right((path, new)) => {
            Some((path.clone(), Some((new.language, new.scan.clone()))))
        }
    });
    differing.collect()
}

fn moved(path: &str) -> Error {
    let message = format!("{path} changed while the commit was being indexed; ask again");
    Error::new(Code::GraphUnavailable, message)
}
