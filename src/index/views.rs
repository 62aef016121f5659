//! Which files each file sees through its imports. Worked out on first need, and shared between
//! snapshots until a path, an import or a `using` directive changes.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use quick_cache::sync::Cache;

use super::paths::{Command, Footing};
use super::{FileId, Snapshot};
use crate::facts::digest;

/// A file that an import names.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub file: FileId,
    /// Whether those who import the importer see this file too.
    pub passes_on: bool,
    /// False for an import in an `#if` arm that this platform does not compile.
    pub is_native: bool,
    pub footing: Footing,
}

impl Link {
    /// An import that surely names `file`, on every platform.
    pub fn to(file: FileId) -> Link {
        Link { file, passes_on: true, is_native: true, footing: Footing::Sure }
    }

    /// Whether this platform's build cannot do without the file.
    pub fn is_needed(self) -> bool {
        self.is_native && self.footing != Footing::Unbacked
    }
}

/// The files that one file sees, itself included.
#[derive(Debug)]
pub struct View {
    files: FixedBitSet,
    native: FixedBitSet,
    /// Those that it sees on no better footing than [`Footing::Nearest`], and than [`Footing::Unbacked`].
    guessed: [FixedBitSet; 2],
    /// How the file is compiled.
    pub command: Arc<Command>,
    /// Those that have `using` directives, in order of path.
    pub with_directives: Vec<FileId>,
    /// Covers the command, the files' paths and directives, and nothing else in them.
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

    /// The footing of the best way to a file that it sees.
    pub fn footing(&self, file: FileId) -> Footing {
        match self.guessed.each_ref().map(|files| files.contains(file.index())) {
            [_, true] => Footing::Unbacked,
            [true, _] => Footing::Nearest,
            _ => Footing::Sure,
        }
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
        self.links_or(id, || self.file(id).language.binder.all_links(self, self.file(id)))
    }

    pub fn links_or(&self, id: FileId, find: impl FnOnce() -> Box<[Link]>) -> &[Link] {
        self.views.links[id.index()].get_or_init(find)
    }

    pub fn view(&self, id: FileId) -> Arc<View> {
        self.views.views.get(&id).unwrap_or_else(|| {
            let view = Arc::new(self.follow_links(id));
            self.views.views.insert(id, view.clone());
            view
        })
    }

    fn follow_links(&self, start: FileId) -> View {
        let command = self.include_paths().command(&self.file(start).path).clone();
        let forced = command.forced_among(self.paths()).filter_map(|path| self.file_at(path));
        let roots: Vec<FileId> = forced.map(|file| file.id).chain([start]).collect();
        let reach = |follows: &dyn Fn(&Link) -> bool| self.reach(start, roots.clone(), follows);
        let (files, native) = (reach(&|_| true), reach(&|link| link.is_native));
        let links = files.ones().flat_map(|index| self.links(FileId(index as u32)));
        let worst = links.map(|link| link.footing).max();
        let guessed = [Footing::Nearest, Footing::Unbacked].map(|footing| match worst >= Some(footing) {
            true => files.difference(&reach(&|link| link.footing < footing)).collect(),
            false => FixedBitSet::new(),
        });
        let digest = digest(&command.macros);
        let mut view = View { files, native, guessed, command, with_directives: Vec::new(), digest };
        for file in view.files.ones().map(|index| self.file(FileId(index as u32))) {
            let way = u32::from(view.sees_natively(file.id)) + 2 * view.footing(file.id) as u32;
            let seen = file.path_digest.rotate_left(way).wrapping_add(file.digest_of(&file.directives));
            view.digest = view.digest.wrapping_add(seen);
            if !file.directives.is_empty() {
                view.with_directives.push(file.id);
            }
        }
        view.with_directives.sort_by_key(|&id| &self.file(id).path);
        view
    }

    fn reach(&self, start: FileId, mut pending: Vec<FileId>, follows: impl Fn(&Link) -> bool) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.files.id_limit());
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
