//! Walks the project's folders and keeps a watch on each. It reads no source file.
//!
//! A folder is watched before it is listed, so each file is either in the listing or raises an event.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirEntry, FileType};
use std::io;
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::Shared;
use super::checkout::{ATTRIBUTES_FILE, Checkout, IGNORE_FILE, MAX_IGNORE_FILE_BYTES};
use super::notices::{Look, Notices};
use super::texts::Sort;
use crate::index::language::Language;
use crate::paths::and_above;
use crate::paths::{file_name, folder as parent_of};
use crate::platform::inode;
use crate::source::{self, Scope, Selection, Skip, Stamp};

pub(super) struct Tree {
    shared: Arc<Shared>,
    folders: BTreeMap<String, Folder>,
    /// How many of them are watched.
    watches: usize,
    checkouts: BTreeMap<String, Checkout>,
}

struct Folder {
    identity: Identity,
    is_watched: bool,
    /// The rules for its entries.
    scope: Scope,
    /// Its own and those of its files of rules, from before they were read.
    stamps: Vec<(String, Option<Stamp>)>,
}

/// Tells a folder from another that later takes its path. Inodes alone are reused.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Identity(u64, Option<SystemTime>);

impl Identity {
    fn of(folder: &Path) -> io::Result<Identity> {
        let metadata = fs::symlink_metadata(folder)?;
        if !metadata.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Identity(inode(&metadata), metadata.created().ok()))
    }
}

/// All the source files at or below some paths.
#[derive(Default)]
pub(super) struct Survey {
    pub regions: BTreeSet<String>,
    pub found: BTreeMap<Arc<str>, Result<&'static Language, Skip>>,
    /// The other files.
    pub texts: BTreeMap<Arc<str>, Sort>,
}

/// A survey under way.
struct Walk<'a> {
    config: &'a Selection,
    survey: Survey,
    pending: Vec<(String, Scope)>,
    listed: BTreeSet<String>,
    encodings: BTreeMap<Arc<str>, Arc<str>>,
}

impl Tree {
    pub fn new(shared: Arc<Shared>) -> Tree {
        Tree { shared, folders: BTreeMap::new(), watches: 0, checkouts: BTreeMap::new() }
    }

    /// Notes the changes that raise no event: another root, and what git keeps outside the tree.
    pub fn check(&mut self, notices: &mut Notices) -> io::Result<()> {
        let root = &self.shared.root;
        let identity = Identity::of(root)?;
        if self.folders.get("").is_none_or(|known| known.identity != identity) {
            fs::read_dir(root)?;
            notices.look("", Look::Afresh);
        }
        for (folder, checkout) in self.checkouts.iter_mut().filter(|(_, checkout)| !checkout.holds()) {
            let current = Checkout::read(root, folder, Checkout::locate(root, folder));
            if current.digest != checkout.digest {
                notices.look(folder, Look::Again);
            }
            *checkout = current;
        }
        Ok(())
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.checkouts.values().filter_map(|checkout| checkout.warning.clone())
    }

    pub fn folders(&self) -> Vec<String> {
        self.folders.keys().cloned().collect()
    }

    pub fn stamps(&self) -> impl Iterator<Item = (&str, Option<Stamp>)> {
        self.folders.values().flat_map(|it| &it.stamps).map(|(path, stamp)| (&**path, *stamp))
    }

    /// The folders of submodules and nested clones.
    pub fn nested_repositories(&self) -> Vec<String> {
        self.checkouts.keys().filter(|folder| !folder.is_empty()).cloned().collect()
    }

    pub fn survey(&mut self, config: &Selection, notices: &Notices) -> Survey {
        let regions = self.regions(config, notices);
        // All before any new watch: a watch follows its folder, so dropping the old name of a renamed
        // folder later would drop the new one.
        for (region, _) in regions.iter().filter(|&(_, look)| look == Look::Afresh) {
            self.forget(region, |_| true);
        }
        let mut walk = Walk {
            config,
            survey: Survey::default(),
            pending: Vec::new(),
            listed: BTreeSet::new(),
            encodings: BTreeMap::new(),
        };
        for (region, _) in regions.iter() {
            if and_above(region).any(|above| walk.survey.regions.contains(above)) {
                continue;
            }
            self.start(&mut walk, region);
            while let Some((folder, scope)) = walk.pending.pop() {
                match self.list(&mut walk, &folder, scope) {
                    Ok(()) => drop(walk.listed.insert(folder)),
                    Err(error) if source::is_absent(&error) => {}
                    Err(error) => drop(walk.survey.found.insert(folder.into(), Err(error.into()))),
                }
            }
            self.forget(region, |folder| !walk.listed.contains(folder));
            walk.survey.regions.insert(region.to_owned());
        }
        let mut encodings = self.shared.encodings.write();
        for region in &walk.survey.regions {
            let surveyed: Vec<Arc<str>> = keys_in(&encodings, region).cloned().collect();
            surveyed.iter().for_each(|path| drop(encodings.remove(path)));
        }
        encodings.extend(walk.encodings);
        drop(encodings);
        if !self.shared.trusts_watcher() {
            // They prove nothing now, and the user's editor may need them.
            self.unwatch_all();
        }
        walk.survey
    }

    /// Lets the next survey, which must be of the whole tree, try to watch it under new limits.
    pub fn watch_anew(&mut self) {
        self.unwatch_all();
        self.shared.sweep_reason.lock().take();
    }

    fn unwatch_all(&mut self) {
        for (folder, known) in self.folders.iter_mut().filter(|(_, known)| known.is_watched) {
            self.shared.watch.unwatch(&absolute(&self.shared.root, folder));
            known.is_watched = false;
        }
        self.watches = 0;
    }

    /// Widens each notice to an entry of a known folder, or to the folder whose rules it changes.
    fn regions(&self, config: &Selection, notices: &Notices) -> Notices {
        let mut regions = Notices::default();
        for (path, look) in notices.iter() {
            let entry = and_above(path).find(|path| self.folders.contains_key(parent_of(path))).unwrap_or("");
            let name = file_name(entry);
            let holds_rules = [IGNORE_FILE, ATTRIBUTES_FILE, ".git"].contains(&name);
            if entry == path && (holds_rules || config.environment_markers().any(|it| it == name)) {
                regions.look(parent_of(entry), Look::Again);
            }
            regions.look(entry, look);
        }
        regions
    }

    fn start(&self, walk: &mut Walk, region: &str) {
        if region.is_empty() {
            return walk.pending.push((String::new(), Scope::default()));
        }
        let Some(parent) = self.folders.get(parent_of(region)) else { return };
        let absolute = self.shared.root.join(region);
        match fs::symlink_metadata(&absolute) {
            Ok(metadata) => walk.take(&parent.scope, region, metadata.file_type(), &absolute),
            Err(error) if source::is_absent(&error) => {}
            Err(error) => walk.take_file(&parent.scope, region, Some(error.into())),
        }
    }

    fn list(&mut self, walk: &mut Walk, folder: &str, inherited: Scope) -> io::Result<()> {
        let absolute = self.shared.root.join(folder);
        let watch_failure = self.watch(walk.config, folder, Identity::of(&absolute)?).err();
        let mut stamps = vec![(folder.to_owned(), Stamp::of_folder(&fs::symlink_metadata(&absolute)?))];
        let entries: Vec<DirEntry> = fs::read_dir(&absolute)?.collect::<io::Result<_>>()?;
        if let Some(error) = watch_failure.filter(|error| !source::is_absent(error)) {
            self.shared.distrust_watcher(format!("cannot watch {}: {error}", absolute.display()));
        }

        let names: Vec<_> = entries.iter().map(DirEntry::file_name).collect();
        for name in
            [IGNORE_FILE, ATTRIBUTES_FILE].into_iter().filter(|&name| names.iter().any(|it| it == name))
        {
            let stamp = fs::symlink_metadata(absolute.join(name)).ok().and_then(|it| Stamp::of(&it));
            stamps.extend(crate::paths::join(folder, name).map(|path| (path, stamp)));
        }
        let scope =
            self.scope_of(walk.config, folder, inherited, |name| names.iter().any(|entry| entry == name));
        for (entry, name) in entries.iter().zip(&names) {
            let path = if folder.is_empty() {
                name.to_string_lossy()
            } else {
                format!("{folder}/{}", name.display()).into()
            };
            match entry.file_type() {
                Ok(kind) if name.to_str().is_some() => walk.take(&scope, &path, kind, &entry.path()),
                Ok(kind) => walk.take_misnamed(&scope, &path, kind),
                Err(error) if source::is_absent(&error) => {}
                Err(error) => walk.take_file(&scope, &path, Some(error.into())),
            }
        }
        self.folders
            .entry(folder.to_owned())
            .and_modify(|known| (known.scope, known.stamps) = (scope, stamps));
        self.shared.meter.advance();
        Ok(())
    }

    fn watch(&mut self, config: &Selection, folder: &str, identity: Identity) -> io::Result<()> {
        if self.folders.get(folder).is_some_and(|known| known.identity != identity) {
            self.forget(folder, |_| true);
        }
        let new = || Folder { identity, is_watched: false, scope: Scope::default(), stamps: Vec::new() };
        let known = self.folders.entry(folder.to_owned()).or_insert_with(new);
        if !known.is_watched && self.shared.trusts_watcher() {
            if let Some(limit) = config.max_watches.filter(|&limit| self.watches >= limit) {
                return Err(io::Error::other(format!("`max_watches` under [limits] is {limit}")));
            }
            self.shared.watch.watch(&absolute(&self.shared.root, folder))?;
            self.watches += 1;
            known.is_watched = true;
        }
        Ok(())
    }

    /// Adds the folder's own rules to those from above.
    fn scope_of(
        &mut self,
        config: &Selection,
        folder: &str,
        mut scope: Scope,
        holds: impl Fn(&str) -> bool,
    ) -> Scope {
        let root = &self.shared.root;
        let is_root = folder.is_empty();
        let work_tree = if is_root || holds(".git") { Checkout::locate(root, folder) } else { None };
        let is_linked = work_tree.as_ref().is_some_and(|work_tree| work_tree.is_linked());
        let known = self.checkouts.remove(folder).filter(|known| known.work_tree == work_tree);
        if is_root || work_tree.is_some() {
            let checkout = known.unwrap_or_else(|| Checkout::read(root, folder, work_tree));
            checkout.start(&mut scope);
            self.checkouts.insert(folder.to_owned(), checkout);
        }
        if !is_root && (is_linked || config.environment_markers().any(&holds)) {
            scope.mark_foreign(config, folder);
        }
        let rules = |name: &str| {
            let bytes =
                holds(name).then(|| source::read(&root.join(folder).join(name), MAX_IGNORE_FILE_BYTES));
            Some(source::decode(&bytes?.ok()?))
        };
        if let Some(text) = rules(IGNORE_FILE) {
            scope.add_ignore_file(folder, &text);
        }
        if let Some(text) = rules(ATTRIBUTES_FILE) {
            scope.add_attributes_file(folder, &text);
        }
        scope
    }

    fn forget(&mut self, region: &str, is_gone: impl Fn(&str) -> bool) {
        let gone: Vec<String> =
            keys_in(&self.folders, region).filter(|folder| is_gone(folder)).cloned().collect();
        for folder in gone {
            self.checkouts.remove(&folder);
            if self.folders.remove(&folder).is_some_and(|known| known.is_watched) {
                self.shared.watch.unwatch(&absolute(&self.shared.root, &folder));
                self.watches -= 1;
            }
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.forget("", |_| true);
    }
}

impl Walk<'_> {
    fn take(&mut self, scope: &Scope, path: &str, kind: FileType, absolute: &Path) {
        if kind.is_dir() {
            self.pending.extend(scope.enter(self.config, path).map(|inner| (path.to_owned(), inner)));
        } else if !kind.is_symlink() {
            self.take_file(scope, path, (!kind.is_file()).then_some(Skip::Special));
        } else if absolute.is_file() {
            self.take_file(scope, path, Some(Skip::Link));
        } else if scope.keeps_file(self.config, path) {
            // It may stand for a whole folder of source, which the user will miss.
            self.survey.found.insert(path.into(), Err(Skip::Link));
        }
    }

    fn take_misnamed(&mut self, scope: &Scope, path: &str, kind: FileType) {
        if !kind.is_dir() {
            self.take_file(scope, path, Some(Skip::BadName));
        } else if scope.enter(self.config, path).is_some() {
            self.survey.found.insert(path.into(), Err(Skip::BadName));
        }
    }

    fn take_file(&mut self, scope: &Scope, path: &str, skip: Option<Skip>) {
        if !scope.keeps_file(self.config, path) {
            return;
        }
        let (language, skip) = (self.config.language_of(path), skip.or(source::check_path(path).err()));
        self.survey.texts.extend(Sort::of(language).filter(|_| skip.is_none()).map(|it| (path.into(), it)));
        self.encodings.extend(scope.encoding_of(path).map(|encoding| (path.into(), encoding)));
        if let Some(language) = language.filter(|it| skip.is_none() || !it.is_speculative()) {
            self.survey.found.insert(path.into(), skip.map_or(Ok(language), Err));
        }
    }
}

/// Unlike `join`, it gives the root without a final `/`.
fn absolute(root: &Path, folder: &str) -> std::path::PathBuf {
    root.join(folder).components().collect()
}

/// The keys that are at or below a path.
pub(super) fn keys_in<'a, K: Borrow<str> + Ord, V>(
    map: &'a BTreeMap<K, V>,
    region: &str,
) -> impl Iterator<Item = &'a K> {
    let prefix = if region.is_empty() { String::new() } else { format!("{region}/") };
    let after = map.range::<str, _>((Bound::Excluded(prefix.as_str()), Bound::Unbounded)).map(|(key, _)| key);
    let below = after.take_while(move |key| K::borrow(key).starts_with(&prefix));
    map.get_key_value(region).map(|(key, _)| key).into_iter().chain(below)
}
