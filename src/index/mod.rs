//! The snapshot: an immutable view of one tree, with its name tables. It reads no file and binds no name.
//!
//! A snapshot shares structure with its predecessor, so applying a save costs in proportion to the
//! file saved. The working tree and a commit are both just snapshots.

mod catalog;
mod files;
pub mod language;
mod names;
pub mod paths;
mod table;
mod trigrams;
mod views;
mod vocabulary;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use crate::facts::{Decl, DeclId, Facts, Name};
pub use catalog::Catalog;
pub use files::{File, FileId};
use language::{Context, Languages};
pub use names::Entry;
use names::{NameEdits, NameTable};
pub use paths::{IncludePaths, PathSet};
use table::FileTable;
use views::Views;
pub use views::{Link, View};

type PersistentMap<K, V> = imbl::GenericHashMap<K, V, FxBuildHasher, imbl::shared_ptr::DefaultSharedPtr>;

/// A declaration of one snapshot. Means nothing in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeclRef {
    pub file: FileId,
    pub id: DeclId,
}

/// What became of one path.
#[derive(Clone, Debug)]
pub enum Change {
    Put { content_hash: u128, facts: Arc<Facts>, context: Context },
    Remove,
}

#[derive(Clone, Debug)]
pub struct Snapshot {
    languages: &'static Languages,
    files: FileTable,
    by_path: imbl::OrdMap<Arc<str>, FileId>,
    preludes: Vec<&'static str>,
    paths: PathSet,
    include_paths: Arc<IncludePaths>,
    names: NameTable,
    catalog: OnceLock<Catalog>,
    views: Arc<Views>,
    annex: OnceLock<Arc<dyn Any + Send + Sync>>,
    file_count: usize,
    symbol_count: usize,
    digest: u64,
}

impl Snapshot {
    pub fn empty(languages: &'static Languages) -> Snapshot {
        Snapshot {
            languages,
            files: FileTable::default(),
            by_path: imbl::OrdMap::new(),
            preludes: Vec::new(),
            paths: PathSet::default(),
            include_paths: Arc::default(),
            names: NameTable::default(),
            catalog: OnceLock::new(),
            views: Arc::new(Views::new(0)),
            annex: OnceLock::new(),
            file_count: 0,
            symbol_count: 0,
            digest: 0,
        }
    }

    /// The snapshot that follows from these changes.
    #[must_use]
    pub fn apply(&self, changes: BTreeMap<Arc<str>, Change>, include_paths: &Arc<IncludePaths>) -> Snapshot {
        let mut next =
            Snapshot { include_paths: include_paths.clone(), annex: OnceLock::new(), ..self.clone() };
        let mut views_hold = self.include_paths == *include_paths;
        let (mut edits, mut new_names) = (NameEdits::default(), Vec::new());

        for file in changes.keys().filter_map(|path| self.file_at(path)) {
            edits.remove(file);
            next.symbol_count -= file.symbol_count();
            next.file_count -= usize::from(!file.language().is_manifest());
            next.digest = next.digest.wrapping_sub(content_digest(file));
        }
        for (path, change) in changes {
            let old = self.file_at(&path);
            match change {
                Change::Put { content_hash, facts, context } => {
                    let id = old.map_or_else(|| next.add_path(&path), |old| old.id);
                    let file = File { context, ..File::new(self.languages, id, path, content_hash, facts) };
                    views_hold &= old.is_some_and(|old| steering_digest(old) == steering_digest(&file));
                    views_hold &= !next.add_prelude(&file, &mut edits);
                    next.symbol_count += file.symbol_count();
                    next.file_count += usize::from(!file.language().is_manifest());
                    next.digest = next.digest.wrapping_add(content_digest(&file));
                    edits.add(&file);
                    next.files.set(file);
                    if edits.are_many() {
                        new_names.extend(next.names.apply(std::mem::take(&mut edits)));
                    }
                }
                Change::Remove => {
                    let Some(old) = old else { continue };
                    views_hold = false;
                    next.files.remove(old.id);
                    next.by_path.remove(&path);
                    next.paths.remove(&path);
                }
            }
        }
        new_names.extend(next.names.apply(edits));
        let carried = next.catalog.take().and_then(|catalog| catalog.with(new_names));
        next.catalog = carried.map(OnceLock::from).unwrap_or_default();
        if !views_hold {
            next.views = Arc::new(Views::new(next.files.id_limit()));
        }
        next
    }

    fn add_path(&mut self, path: &Arc<str>) -> FileId {
        let id = self.files.new_id();
        self.by_path.insert(path.clone(), id);
        self.paths.insert(path);
        id
    }

    /// Adds the standard library of the file's language, and says whether it was missing.
    fn add_prelude(&mut self, user: &File, edits: &mut NameEdits) -> bool {
        let family = user.language().family;
        if self.preludes.contains(&family) || user.language().is_manifest() {
            return false;
        }
        self.preludes.push(family);
        let facts = self.languages.prelude(user.language());
        let file = File {
            is_prelude: true,
            ..File::new(self.languages, self.files.new_id(), format!("<{family}>").into(), 0, facts)
        };
        edits.add(&file);
        self.files.set(file);
        true
    }

    pub fn file(&self, id: FileId) -> &File {
        self.files.get(id).expect("a file id is used only with the snapshot that gave it")
    }

    pub fn file_at(&self, path: &str) -> Option<&File> {
        self.by_path.get(path).map(|&id| self.file(id))
    }

    /// The project's source files, in order of path. Manifests are left out.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.by_path.values().map(|&id| self.file(id)).filter(|file| !file.language().is_manifest())
    }

    /// The files whose paths start with `prefix`, manifests too, in order of path.
    pub fn files_starting_with<'s>(&'s self, prefix: &str) -> impl Iterator<Item = &'s File> + use<'s> {
        let prefix = Arc::<str>::from(prefix);
        let from_there = self.by_path.range(prefix.clone()..);
        from_there.take_while(move |(path, _)| path.starts_with(&*prefix)).map(|(_, &id)| self.file(id))
    }

    /// The files directly in a folder, manifests too, in order of path.
    pub fn files_in(&self, folder: &str) -> Vec<&File> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let (mut files, mut from) = (Vec::new(), Arc::<str>::from(&*prefix));
        'listing: loop {
            for (path, &id) in self.by_path.range(from.clone()..) {
                match path.strip_prefix(&prefix).map(|rest| rest.split_once('/')) {
                    Some(None) => files.push(self.file(id)),
                    // The character after `/` sorts just past all that is in a subfolder.
                    Some(Some((subfolder, _))) => {
                        from = format!("{prefix}{subfolder}0").into();
                        continue 'listing;
                    }
                    None => break,
                }
            }
            return files;
        }
    }

    /// Those of [`Self::files`] that pass a test, in no stated order. It is the quicker way when few do.
    pub fn files_where(&self, passes: impl Fn(&File) -> bool) -> impl Iterator<Item = &File> {
        self.files
            .iter()
            .filter(move |file| passes(file) && !file.is_prelude && !file.language().is_manifest())
    }

    /// How many [`Self::files`] there are.
    pub fn file_count(&self) -> usize {
        self.file_count
    }

    /// Those of [`Self::files`] with a site of one of these names, in the same order.
    pub fn files_mentioning(&self, names: &[Name]) -> Vec<&File> {
        let mut files = self.files.mentioning(names);
        files.retain(|file| !file.is_prelude);
        files.sort_unstable_by_key(|&file| &file.path);
        files
    }

    /// Those of [`Self::files`] that have a word left over, in no stated order.
    pub fn files_leaving(&self, word: crate::facts::leftovers::Word) -> impl Iterator<Item = &File> {
        self.files.leaving(word).into_iter().filter(|file| !file.is_prelude && !file.language().is_manifest())
    }

    pub fn paths(&self) -> &PathSet {
        &self.paths
    }

    pub fn include_paths(&self) -> &IncludePaths {
        &self.include_paths
    }

    pub fn shared_include_paths(&self) -> &Arc<IncludePaths> {
        &self.include_paths
    }

    pub fn decl(&self, decl: DeclRef) -> &Decl {
        &self.file(decl.file).outline()[decl.id]
    }

    /// Whether users see this declaration as a symbol of the project.
    pub fn is_listed(&self, decl: DeclRef) -> bool {
        !self.file(decl.file).is_prelude && self.decl(decl).is_listed()
    }

    /// The key of a declaration in the order that users see.
    pub fn place(&self, decl: DeclRef) -> (&str, crate::facts::Position, DeclId) {
        (&self.file(decl.file).path, self.decl(decl).position, decl.id)
    }

    /// All that is declared under a short name, listed or not, grouped by file in no stated order.
    pub fn entries(&self, name: Name) -> &[Entry] {
        self.names.entries(name)
    }

    /// Every short name that is declared, and perhaps some that were.
    pub fn catalog(&self) -> &Catalog {
        self.catalog
            .get_or_init(|| Catalog::new(self.names.samples().map(|entry| self.decl(entry.decl).name)))
    }

    /// Changes when anything declared under the name does, but not when it moves within its file.
    pub fn name_digest(&self, name: Name) -> u64 {
        self.names.digest(name, |decl| self.file(decl.file).key_of(self.decl(decl)))
    }

    /// Room for the one thing that the floor above remembers of this snapshot, and of no later one.
    pub(crate) fn annex<T: Any + Default + Send + Sync>(&self) -> &T {
        self.annex.get_or_init(|| Arc::new(T::default())).downcast_ref().expect("the annex has one tenant")
    }

    pub fn languages(&self) -> &'static Languages {
        self.languages
    }

    /// How many listed declarations the project has.
    pub fn symbol_count(&self) -> usize {
        self.symbol_count
    }

    /// Covers every path and its content.
    pub fn digest(&self) -> u64 {
        self.digest
    }
}

fn content_digest(file: &File) -> u64 {
    crate::facts::digest(&(file.path_digest, file.content_hash))
}

/// Covers all that views depend on in a file.
fn steering_digest(file: &File) -> u64 {
    file.digest_of(&file.imports).wrapping_add(file.digest_of(&file.directives))
}
