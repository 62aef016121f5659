//! The project's macros, and the share of them that each file's repair rests on.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::directive::Definition;
use super::lexer::is_macro_like;
use super::macros::{Key, Macro, Shape, key};
use super::scan::{Offer, Scan};
use crate::facts::LanguageId;
use crate::index::language::Expander;
use crate::index::{IncludePaths, PathSet};
use crate::lang::cpp::includes::find_include;
use crate::paths::{file_name, shared_folders};

/// How many macros that only name another are followed.
pub(super) const MAX_FORWARDS: usize = 16;

/// A place in [`MacroTable::files`]. It depends on the order of updates, so no answer may.
type Slot = usize;

#[derive(Clone, Debug)]
struct File {
    path: Arc<str>,
    /// `None` once the file is gone.
    scan: Option<Arc<Scan>>,
    includes: Vec<Slot>,
}

/// The project's macros: a pure function of all its scans, its include paths and its configuration.
#[derive(Clone, Debug, Default)]
pub struct MacroTable {
    files: Vec<File>,
    slots: FxHashMap<Arc<str>, Slot>,
    paths: PathSet,
    include_paths: Arc<IncludePaths>,
    offers: FxHashMap<Key, SmallVec<[(Slot, Offer); 1]>>,
    configuration: BTreeMap<String, String>,
    configured: FxHashMap<Key, Arc<Macro>>,
}

/// All that one file's parse takes from the rest of the project.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct MacroContext {
    /// In the order of their names, each with whether the configuration gives it.
    pub(super) macros: Vec<(Arc<Macro>, bool)>,
}

/// What an update changed.
#[derive(Default)]
struct Changes {
    macros: FxHashSet<Key>,
    /// Files whose includes must be sought again.
    includers: Vec<Slot>,
    /// The last components of the paths that came or went.
    file_names: FxHashSet<Box<str>>,
}

impl Expander for MacroTable {
    type Scan = Scan;
    type Context = MacroContext;

    fn scan(language: LanguageId, text: &str) -> Scan {
        super::scan(language, text)
    }

    fn update(
        &mut self,
        scans: BTreeMap<Arc<str>, Option<Arc<Scan>>>,
        include_paths: &Arc<IncludePaths>,
        configured: &BTreeMap<String, String>,
    ) -> Vec<Arc<str>> {
        let had_files = !self.files.is_empty();
        let mut changes = Changes::default();
        for (path, scan) in &scans {
            self.replace(path, scan.clone(), &mut changes);
        }
        if *configured != self.configuration {
            self.configure(configured, &mut changes);
        }
        if self.include_paths != *include_paths {
            changes.includers = (0..self.files.len()).collect();
        } else if had_files && !changes.file_names.is_empty() {
            changes.includers.extend(self.includers_of(&changes.file_names));
        }
        self.include_paths = include_paths.clone();
        let relinked = self.link(changes.includers);
        if !had_files || (relinked.is_empty() && changes.macros.is_empty()) {
            return Vec::new();
        }
        let mut affected = self.with_includers(relinked);
        affected.extend(self.users(changes.macros));
        let files = affected.ones().map(|slot| &self.files[slot]);
        let others = files.filter(|file| file.scan.is_some() && !scans.contains_key(&file.path));
        let mut paths: Vec<_> = others.map(|file| file.path.clone()).collect();
        paths.sort_unstable();
        paths
    }

    /// The table's answer for each name of the file's scan, and for the names in those answers.
    fn context(&self, path: &str) -> MacroContext {
        let Some((slot, scan)) =
            self.slots.get(path).and_then(|&slot| Some((slot, self.files[slot].scan.as_ref()?)))
        else {
            return MacroContext::default();
        };
        let viewer = Viewer { table: self, slot, is_cpp: scan.is_cpp, sees: OnceCell::new() };
        let is_defined = |name: &&Key| self.offers.contains_key(name) || self.configured.contains_key(name);
        let mut pending: Vec<Key> = scan.names.iter().filter(is_defined).copied().collect();
        let (mut seen, mut macros) = (FxHashSet::default(), Vec::new());
        while let Some(name) = pending.pop() {
            if seen.insert(name)
                && let Some(definition) = viewer.answer(name).filter(|found| viewer.matters(found))
            {
                pending.extend(&definition.mentions);
                macros.push((definition.clone(), self.configured.contains_key(&name)));
            }
        }
        macros.sort_unstable_by(|one, other| one.0.name.cmp(&other.0.name));
        MacroContext { macros }
    }
}

impl MacroTable {
    fn replace(&mut self, path: &Arc<str>, scan: Option<Arc<Scan>>, changes: &mut Changes) {
        if scan.is_none() && !self.slots.contains_key(path) {
            return;
        }
        let slot = *self.slots.entry(path.clone()).or_insert_with(|| {
            self.files.push(File { path: path.clone(), scan: None, includes: Vec::new() });
            self.files.len() - 1
        });
        let previous = std::mem::replace(&mut self.files[slot].scan, scan.clone());
        let is_added_or_gone = previous.is_some() != scan.is_some();
        if is_added_or_gone {
            if scan.is_some() {
                self.paths.insert(path)
            } else {
                self.paths.remove(path)
            }
            changes.file_names.insert(file_name(path).into());
        }
        let (old, new) = (previous.unwrap_or_default(), scan.unwrap_or_default());
        if old.includes != new.includes || is_added_or_gone {
            changes.includers.push(slot);
        }
        for offer in missing(&old.offers, &new.offers) {
            let name = key(&offer.definition.name);
            let rivals = self.offers.entry(name).or_default();
            rivals.retain(|rival| rival.0 != slot || rival.1 != *offer);
            if rivals.is_empty() {
                self.offers.remove(&name);
            }
            changes.macros.insert(name);
        }
        for offer in missing(&new.offers, &old.offers) {
            let name = key(&offer.definition.name);
            self.offers.entry(name).or_default().push((slot, offer.clone()));
            changes.macros.insert(name);
        }
    }

    fn configure(&mut self, configuration: &BTreeMap<String, String>, changes: &mut Changes) {
        changes.macros.extend(self.configured.drain().map(|(name, _)| name));
        for (head, body) in configuration {
            if let Some(definition) = Definition::read(&format!("{head} {body}"), true) {
                self.configured.insert(key(definition.name), Macro::forced(&definition));
            }
        }
        changes.macros.extend(self.configured.keys());
        self.configuration = configuration.clone();
    }

    fn scans(&self) -> impl Iterator<Item = (Slot, &Scan)> {
        self.files.iter().enumerate().filter_map(|(slot, file)| Some((slot, file.scan.as_deref()?)))
    }

    fn includers_of(&self, file_names: &FxHashSet<Box<str>>) -> Vec<Slot> {
        let is_named =
            |path: &str| path.rsplit(['/', '\\']).next().is_some_and(|name| file_names.contains(name));
        let forces_one = |slot: Slot| {
            self.include_paths
                .command(&self.files[slot].path)
                .forced
                .iter()
                .flatten()
                .any(|path| is_named(path))
        };
        let includers = self
            .scans()
            .filter(|&(slot, scan)| scan.includes.iter().any(|(path, _)| is_named(path)) || forces_one(slot));
        includers.map(|(slot, _)| slot).collect()
    }

    /// Seeks the includes of some files. Returns those that now include other files.
    fn link(&mut self, slots: Vec<Slot>) -> Vec<Slot> {
        let seek = |slot: Slot| {
            let file = &self.files[slot];
            let found = file.scan.iter().flat_map(|scan| &scan.includes).filter_map(|(path, angled)| {
                find_include(&self.paths, &self.include_paths, &file.path, path, *angled).map(|found| found.0)
            });
            let forced = self.include_paths.command(&file.path).forced_among(&self.paths);
            let found = found.chain(forced.filter(|_| file.scan.is_some()));
            let includes: Vec<Slot> = found.filter_map(|path| self.slots.get(path).copied()).collect();
            (includes != file.includes).then_some((slot, includes))
        };
        let changed: Vec<_> = slots.into_par_iter().with_min_len(256).filter_map(seek).collect();
        let slots = changed.iter().map(|(slot, _)| *slot).collect();
        changed.into_iter().for_each(|(slot, includes)| self.files[slot].includes = includes);
        slots
    }

    fn with_includers(&self, slots: Vec<Slot>) -> FixedBitSet {
        let mut includers = vec![Vec::new(); self.files.len()];
        for (slot, file) in self.files.iter().enumerate().filter(|_| !slots.is_empty()) {
            file.includes.iter().for_each(|&included| includers[included].push(slot));
        }
        reach(self.files.len(), slots, |slot| &includers[slot])
    }

    /// The files that name one of these macros, or a macro that leads to one.
    fn users(&self, mut names: FxHashSet<Key>) -> impl Iterator<Item = Slot> {
        let mut known = 0;
        while std::mem::replace(&mut known, names.len()) < names.len() {
            let offered = self.offers.values().flatten().map(|(_, offer)| &offer.definition);
            for definition in offered.chain(self.configured.values()) {
                if definition.mentions.iter().any(|name| names.contains(name)) {
                    names.insert(key(&definition.name));
                }
            }
        }
        let uses = move |scan: &Scan| match names.len() {
            0..32 => names.iter().any(|name| scan.names.binary_search(name).is_ok()),
            _ => scan.names.iter().any(|name| names.contains(name)),
        };
        self.scans().filter(move |(_, scan)| uses(scan)).map(|(slot, _)| slot)
    }
}

/// The offers of `these` that `those` lack. Both are in the order of their names.
fn missing<'a>(these: &'a [Offer], those: &'a [Offer]) -> impl Iterator<Item = &'a Offer> {
    these.iter().filter(|offer| {
        let start = those.partition_point(|other| other.definition.name < offer.definition.name);
        !those[start..].iter().take(2).any(|other| other == *offer)
    })
}

fn reach<'a>(count: usize, mut pending: Vec<Slot>, next: impl Fn(Slot) -> &'a Vec<Slot>) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(count);
    while let Some(slot) = pending.pop() {
        if !reached.put(slot) {
            pending.extend(next(slot));
        }
    }
    reached
}

/// The table as one file sees it.
struct Viewer<'a> {
    table: &'a MacroTable,
    slot: Slot,
    is_cpp: bool,
    sees: OnceCell<FixedBitSet>,
}

impl<'a> Viewer<'a> {
    fn sees(&self, slot: Slot) -> bool {
        let files = &self.table.files;
        self.sees
            .get_or_init(|| reach(files.len(), vec![self.slot], |slot| &files[slot].includes))
            .contains(slot)
    }

    /// The definition from another file. The repair follows the file's own, in their order.
    fn answer(&self, name: Key) -> Option<&'a Arc<Macro>> {
        let MacroTable { files, offers, configured, .. } = self.table;
        if let Some(definition) = configured.get(&name) {
            return Some(definition);
        }
        // A header often leans on what its includer has included, so a name that can only be a
        // macro is read by a definition that the file does not see.
        let is_public = |(slot, offer): &&(Slot, Offer)| {
            is_macro_like(&offer.definition.name) && is_header(&files[*slot].path)
        };
        let rivals = offers.get(&name)?.iter().filter(|(slot, offer)| {
            *slot != self.slot && if self.is_cpp { offer.to_cpp } else { offer.to_c }
        });
        let first = &rivals.clone().next()?.1.definition;
        if rivals.clone().all(|rival| rival.1.definition == *first)
            && rivals.clone().any(|rival| is_public(&rival))
        {
            return Some(first);
        }
        let usable = rivals.filter(|rival| is_public(rival) || self.sees(rival.0));
        let best = usable.max_by_key(|(slot, offer)| {
            let path = &files[*slot].path;
            let nearness = shared_folders(path, &files[self.slot].path);
            (self.sees(*slot), offer.chance, nearness, Reverse((path, &offer.definition.name)))
        });
        best.map(|(_, offer)| &offer.definition)
    }

    /// Whether it is more than a wrapper around a call.
    fn matters(&self, definition: &'a Arc<Macro>) -> bool {
        let chain = std::iter::successors(Some(definition), |link| self.answer(key(link.target())));
        definition.params.is_none() || chain.take(MAX_FORWARDS).any(|link| link.shape != Shape::Forward)
    }
}

fn is_header(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    !["c", "cc", "cpp", "cxx", "c++", "cppm", "ixx"]
        .iter()
        .any(|source| source.eq_ignore_ascii_case(extension))
}
