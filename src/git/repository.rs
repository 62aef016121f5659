//! An open repository, and its trees and blobs. Nothing is fetched, so a missing object is an error.

use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use gix::bstr::ByteSlice;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryKind;
use gix::odb::memory::Storage;
use gix::{ObjectId, ThreadSafeRepository};
use itertools::Itertools;
use parking_lot::Mutex;

use super::{TabledRefs, WorkTree};
use crate::protocol::{Code, Error};

/// The name of a commit, a tree or a blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub(super) ObjectId);

impl Id {
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The files of a commit, or of a merge.
#[derive(Clone, Debug)]
pub struct Tree {
    pub id: Id,
    /// The objects that a merge made, which the repository does not have.
    pub(super) unwritten: Arc<Storage>,
}

/// One name in a folder of a tree.
pub struct Item {
    pub name: String,
    pub kind: ItemKind,
    pub id: Id,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    File,
    Folder,
    Link,
    Submodule,
}

/// It reads the configuration once and keeps packs mapped, so open one for each job.
pub struct Repository {
    pub(super) work_tree: WorkTree,
    shared: ThreadSafeRepository,
    /// A handle serves one thread at a time, and remembers the deltas that it has undone.
    idle: Mutex<Vec<gix::Repository>>,
    tabled_refs: OnceLock<io::Result<Option<TabledRefs>>>,
}

impl Repository {
    pub fn open(work_tree: &WorkTree) -> Result<Repository, Error> {
        let shared = open_with(work_tree, gix::open::Options::isolated())?;
        Ok(Repository {
            work_tree: work_tree.clone(),
            shared,
            idle: Mutex::default(),
            tabled_refs: OnceLock::new(),
        })
    }

    pub fn work_tree(&self) -> &WorkTree {
        &self.work_tree
    }

    pub fn tree_of(&self, commit: Id) -> Result<Tree, Error> {
        let id = self.read(|repository| Ok(repository.find_commit(commit.0)?.tree_id()?.detach()));
        let id = id.map_err(|cause| self.lacks(&format!("the commit {commit}"), &cause))?;
        Ok(Tree { id: Id(id), unwritten: Arc::default() })
    }

    /// What a folder of the tree holds, less the names that no checkout could have or cgd cannot spell.
    pub fn items(&self, tree: &Tree, folder: Id) -> Result<Vec<Item>, Error> {
        let unreadable = |cause: gix::Error| self.lacks(&format!("the tree {folder}"), &cause);
        let bytes = self.object(tree, folder).map_err(unreadable)?;
        let mut items = Vec::new();
        for entry in TreeRefIter::from_bytes(&bytes, folder.0.kind()) {
            let entry = entry.map_err(unreadable)?;
            let kind = match entry.mode.kind() {
                EntryKind::Blob | EntryKind::BlobExecutable => ItemKind::File,
                EntryKind::Tree => ItemKind::Folder,
                EntryKind::Link => ItemKind::Link,
                EntryKind::Commit => ItemKind::Submodule,
            };
            let is_plain = |name: &&str| !["", ".", ".."].contains(name) && !name.contains('/');
            let name = entry.filename.to_str().ok().filter(is_plain);
            items.extend(name.map(|name| Item { name: name.to_owned(), kind, id: Id(entry.oid.to_owned()) }));
        }
        Ok(items)
    }

    /// The size of the blob at `path`, which is not unpacked for it.
    pub fn size(&self, tree: &Tree, blob: Id, path: &str) -> Result<u64, Error> {
        match tree.unwritten.get(&blob.0) {
            Some((_, bytes)) => Ok(bytes.len() as u64),
            None => self.read(|repository| Ok(repository.find_header(blob.0)?.size())),
        }
        .map_err(|cause| self.lacks(&format!("the content of {path}"), &cause))
    }

    /// The blob at `path` as it is stored: no filter runs.
    pub fn blob(&self, tree: &Tree, blob: Id, path: &str) -> Result<Vec<u8>, Error> {
        self.object(tree, blob).map_err(|cause| self.lacks(&format!("the content of {path}"), &cause))
    }

    fn object(&self, tree: &Tree, id: Id) -> gix::Result<Vec<u8>> {
        match tree.unwritten.get(&id.0) {
            Some((_, bytes)) => Ok(bytes.clone()),
            None => self.read(|repository| Ok(repository.find_object(id.0)?.detach().data)),
        }
    }

    pub(super) fn read<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let idle = self.idle.lock().pop();
        let handle = idle.unwrap_or_else(|| self.shared.to_thread_local());
        let result = work(&handle);
        self.idle.lock().push(handle);
        result
    }

    /// `None` if the refs are files.
    pub(super) fn tabled_refs(&self) -> Result<Option<&TabledRefs>, Error> {
        let read = || self.work_tree.has_reftable().then(|| TabledRefs::read(&self.work_tree)).transpose();
        self.tabled_refs.get_or_init(read).as_ref().map(Option::as_ref).map_err(|cause| {
            let top = self.work_tree.top.display();
            let message = format!("cannot read the refs of {top} ({cause}); see what `git status` says");
            Error::new(Code::RevUnresolved, message)
        })
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.work_tree.common_folder.join("shallow").is_file()
    }

    /// The error for something that should be in the repository and cannot be read.
    pub(super) fn lacks(&self, what: &str, cause: &gix::Error) -> Error {
        let is_partial = self.read(|repository| {
            let config = repository.config_snapshot();
            let mut remotes = config.plumbing().sections_by_name("remote").into_iter().flatten();
            remotes.any(|remote| remote.value("promisor").is_some())
        });
        let advice = if is_partial {
            "this is a partial clone and cgd fetches nothing, so check the commit out once, or run \
             `git fetch --refetch --no-filter`"
        } else if self.is_shallow() {
            "this is a shallow clone, so run `git fetch --unshallow`"
        } else {
            "`git fsck` tells whether the repository is damaged"
        };
        Error::new(Code::RevUnresolved, format!("cannot read {what} ({}); {advice}", explain(cause)))
    }
}

pub(super) fn open_with(
    work_tree: &WorkTree,
    options: gix::open::Options,
) -> Result<ThreadSafeRepository, Error> {
    let top = work_tree.top.display();
    ThreadSafeRepository::open_opts(&work_tree.top, options).map_err(|cause| {
        let cause = explain(&cause);
        let message = format!("cannot open the repository at {top} ({cause}); see what `git status` says");
        Error::new(Code::RevUnresolved, message)
    })
}

/// The causes on one line, without the places in gix's source that it would add.
pub(super) fn explain(error: &gix::Error) -> String {
    error.iter_errors_with_locations().map(|cause| format!("{cause:#}")).dedup().join(": ")
}
