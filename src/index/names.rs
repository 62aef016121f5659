//! The table from a short name to all that is declared under it.

use std::sync::{Arc, OnceLock};

use itertools::{EitherOrBoth, Itertools};

use super::{DeclRef, File, FileId};
use crate::facts::{Kind, LanguageId, Name};

/// Slots in a page, and pages in a volume.
const WIDTH: usize = 64;
const MAX_PENDING: usize = 500_000;

/// A declaration, with enough beside it for a lookup to pass it over without following it.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub decl: DeclRef,
    /// The scope in which an unqualified name finds it.
    pub scope: Name,
    pub kind: Kind,
    pub language: LanguageId,
}

/// Most names are declared once, and take no more room than their entry.
#[derive(Clone, Debug)]
enum Slot {
    Empty,
    One(Entry),
    Many(Arc<Namesakes>),
}

#[derive(Debug)]
struct Namesakes {
    /// Sorted by declaration, so those of one file are adjacent.
    entries: Box<[Entry]>,
    digest: OnceLock<u64>,
}

type Page = Option<Arc<[Slot; WIDTH]>>;
type Volume = Option<Arc<[Page; WIDTH]>>;

/// Indexed by the number of a name, so a lookup hashes nothing. Snapshots share the pages that are
/// unchanged, and those that only other projects' names would fill are never made.
#[derive(Clone, Debug, Default)]
pub(super) struct NameTable(Vec<Volume>);

/// Changes to a table, gathered so that each name is rewritten once.
#[derive(Default)]
pub(super) struct NameEdits {
    added: Vec<(Name, Entry)>,
    vacated: Vec<Name>,
    removed_files: Vec<FileId>,
}

impl NameTable {
    pub fn entries(&self, name: Name) -> &[Entry] {
        self.slot(name).map_or(&[], Slot::entries)
    }

    /// The sum of the entries' keys, which no order of edits can change.
    pub fn digest(&self, name: Name, key_of: impl Fn(DeclRef) -> u64) -> u64 {
        let sum = || self.entries(name).iter().fold(0u64, |sum, entry| sum.wrapping_add(key_of(entry.decl)));
        match self.slot(name) {
            Some(Slot::Many(namesakes)) => *namesakes.digest.get_or_init(sum),
            _ => sum(),
        }
    }

    /// One entry for each name that is declared.
    pub fn samples(&self) -> impl Iterator<Item = &Entry> {
        let pages = self.0.iter().flatten().flat_map(|volume| volume.iter().flatten());
        pages.flat_map(|page| page.iter()).filter_map(|slot| slot.entries().first())
    }

    /// Gives the names that were not declared before.
    pub fn apply(&mut self, NameEdits { mut added, mut vacated, mut removed_files }: NameEdits) -> Vec<Name> {
        added.sort_unstable_by_key(|(name, entry)| (name.number(), entry.decl));
        vacated.sort_unstable_by_key(|name| name.number());
        removed_files.sort_unstable();
        let mut new = Vec::new();
        let groups = added.chunk_by(|one, other| one.0 == other.0);
        for edit in groups
            .merge_join_by(vacated.iter().dedup(), |group, name| group[0].0.number().cmp(&name.number()))
        {
            let (name, added) = match edit {
                EitherOrBoth::Left(group) | EitherOrBoth::Both(group, _) => (group[0].0, group),
                EitherOrBoth::Right(&name) => (name, &[][..]),
            };
            let slot = self.slot_mut(name);
            new.extend(slot.entries().is_empty().then_some(name));
            let kept =
                slot.entries().iter().filter(|entry| removed_files.binary_search(&entry.decl.file).is_err());
            let entries =
                kept.merge_by(added.iter().map(|(_, entry)| entry), |one, other| one.decl < other.decl);
            *slot = match entries.copied().at_most_one() {
                Ok(entry) => entry.map_or(Slot::Empty, Slot::One),
                Err(entries) => {
                    Slot::Many(Arc::new(Namesakes { entries: entries.collect(), digest: OnceLock::new() }))
                }
            };
        }
        new
    }

    fn slot(&self, name: Name) -> Option<&Slot> {
        let [volume, page, slot] = place(name);
        Some(&self.0.get(volume)?.as_ref()?[page].as_ref()?[slot])
    }

    fn slot_mut(&mut self, name: Name) -> &mut Slot {
        let [volume, page, slot] = place(name);
        self.0.resize(self.0.len().max(volume + 1), None);
        let volume = Arc::make_mut(self.0[volume].get_or_insert_with(|| Arc::new([const { None }; WIDTH])));
        &mut Arc::make_mut(volume[page].get_or_insert_with(|| Arc::new([const { Slot::Empty }; WIDTH])))[slot]
    }
}

fn place(name: Name) -> [usize; 3] {
    let number = name.number() as usize;
    [number / (WIDTH * WIDTH), number / WIDTH % WIDTH, number % WIDTH]
}

impl Slot {
    fn entries(&self) -> &[Entry] {
        match self {
            Slot::Empty => &[],
            Slot::One(entry) => std::slice::from_ref(entry),
            Slot::Many(namesakes) => &namesakes.entries,
        }
    }
}

impl NameEdits {
    pub fn add(&mut self, file: &File) {
        let outline = file.outline();
        for (id, decl) in outline.decls().filter(|(_, decl)| !decl.name.is_empty()) {
            let entry = Entry {
                decl: DeclRef { file: file.id, id },
                scope: outline[outline.holder(id)].scope,
                kind: decl.kind,
                language: outline.language,
            };
            self.added.push((decl.name, entry));
        }
    }

    /// Whether it is time to apply them, so that a first load does not hold every entry twice.
    pub fn are_many(&self) -> bool {
        self.added.len() > MAX_PENDING
    }

    pub fn remove(&mut self, file: &File) {
        self.vacated
            .extend(file.outline().decls().map(|(_, decl)| decl.name).filter(|name| !name.is_empty()));
        self.removed_files.push(file.id);
    }
}
