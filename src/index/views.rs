//! Which files each file sees through its imports. Worked out on first need, and shared between
//! snapshots until a path, an import or a `using` directive changes.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use quick_cache::sync::Cache;

use super::{FileId, Snapshot};

/// A file that an import names.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub file: FileId,
    /// Whether those who import the importer see this file too.
    pub passes_on: bool,
    /// False for an import in an `#if` arm that this platform does not compile.
    pub is_native: bool,
}

impl Link {
    /// An import that surely names `file`, on every platform.
    pub fn to(file: FileId) -> Link {
        Link { file, passes_on: true, is_native: true }
    }

    /// Whether this platform's build cannot do without the file.
    pub fn is_needed(self) -> bool {
        self.is_native
    }
}

/// The files that one file sees, itself included.
#[derive(Debug)]
pub struct View {
    files: FixedBitSet,
    native: FixedBitSet,
    /// Those that have `using` directives, in order of path.
    pub with_directives: Vec<FileId>,
    /// Covers the files' paths and directives, and nothing else in them.
    pub digest: u64,
}

impl View {
    pub fn sees(&self, file: FileId) -> bool {
        self.files.contains(file.index())
    }

    /// Whether it sees the file without another platform's imports.
    pub fn sees_natively(&self, file: FileId) -> bool {
        self.native.contains(file.index())
    }
}

/// A view takes a bit for each file of the project, so keeping them all would be quadratic.
const VIEWS_KEPT: usize = 4096;

#[derive(Debug)]
pub(super) struct Views {
    links: Vec<OnceLock<Box<[Link]>>>,
    views: Cache<FileId, Arc<View>>,
}

impl Views {
    pub fn new(id_limit: usize) -> Views {
        Views { links: (0..id_limit).map(|_| OnceLock::new()).collect(), views: Cache::new(VIEWS_KEPT) }
    }
}

impl Snapshot {
    /// The files that a file imports directly.
    pub fn links(&self, id: FileId) -> &[Link] {
        self.views.links[id.index()].get_or_init(|| {
            let file = self.file(id);
            let rules = file.language().rules;
            file.imports
                .iter()
                .filter_map(|&import| rules.link(self, file, &file.outline()[import]))
                .collect()
        })
    }

    pub fn view(&self, id: FileId) -> Arc<View> {
        self.views.views.get(&id).unwrap_or_else(|| {
            let view = Arc::new(self.follow_links(id));
            self.views.views.insert(id, view.clone());
            view
        })
    }

    fn follow_links(&self, start: FileId) -> View {
        let (files, native) = (self.reach(start, |_| true), self.reach(start, |link| link.is_native));
        let (mut with_directives, mut digest) = (Vec::new(), 0u64);
        for file in files.ones().map(|index| self.file(FileId(index as u32))) {
            let seen = file.path_digest.rotate_left(native.contains(file.id.index()).into());
            digest = digest.wrapping_add(seen).wrapping_add(file.digest_of(&file.directives));
            if !file.directives.is_empty() {
                with_directives.push(file.id);
            }
        }
        with_directives.sort_by_key(|&id| &self.file(id).path);
        View { files, native, with_directives, digest }
    }

    fn reach(&self, start: FileId, follows: impl Fn(&Link) -> bool) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.files.id_limit());
        let mut pending = vec![start];
        while let Some(id) = pending.pop() {
            if !reached.put(id.index()) {
                let links =
                    self.links(id).iter().filter(|link| (link.passes_on || id == start) && follows(link));
                pending.extend(links.map(|link| link.file));
            }
        }
        reached
    }
}
