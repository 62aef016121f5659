//! Reads git's own files. It runs no program and writes nothing.

mod clean;
mod merge;
mod names;
mod reftable;
mod repository;
mod settings;
mod tabled_refs;

use crate::platform::RealPath;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::discover::path::{from_gitdir_file, from_plain_file_relative_to_file};
use gix::filter::plumbing::worktree::{encode_to_git, encoding};
use gix::hash::Kind;
use gix::index::Entry;
use gix::index::entry::Flags;

pub use clean::CleanFiles;
pub use merge::{Conflict, Merge};
pub use repository::{Id, Item, ItemKind, Repository, Tree};
pub use settings::Settings;
use tabled_refs::TabledRefs;

/// One working tree of a repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WorkTree {
    /// The folder that holds `.git`.
    pub top: PathBuf,
    /// Holds what is this tree's own: `HEAD` and the index.
    pub git_folder: PathBuf,
    /// Holds what all the trees of the repository share: objects and refs.
    pub common_folder: PathBuf,
}

impl WorkTree {
    /// The tree whose top is exactly this folder.
    pub fn at(top: &Path) -> Option<WorkTree> {
        let dot_git = top.join(".git");
        let git_folder = match dot_git.metadata().ok()? {
            found if found.is_dir() => dot_git,
            found if found.is_file() => real(from_gitdir_file(&dot_git).ok()?),
            _ => return None,
        };
        let pointer = Some(git_folder.join("commondir")).filter(|pointer| pointer.is_file());
        let common = pointer.and_then(|pointer| from_plain_file_relative_to_file(&pointer)?.ok());
        Some(WorkTree {
            top: top.to_owned(),
            common_folder: common.map_or_else(|| git_folder.clone(), real),
            git_folder,
        })
    }

    /// The nearest tree at or above a folder.
    pub fn around(folder: &Path) -> Option<WorkTree> {
        folder.ancestors().find_map(WorkTree::at)
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked(&self) -> bool {
        self.git_folder != self.common_folder
    }

    /// A folder that stands for the whole repository. `git init` does not change it for the top.
    pub fn repository(&self) -> &Path {
        let common = &*self.common_folder;
        common.parent().filter(|_| common.ends_with(".git")).unwrap_or(common)
    }

    /// The path from the top to a folder in the tree, with a `/` after each name.
    pub fn way_down(&self, folder: &Path) -> String {
        let names = folder.strip_prefix(&self.top).into_iter().flatten();
        names.map(|name| format!("{}/", name.display())).collect()
    }

    /// Whether the address of one of the repository's remotes ends in this `owner/name`.
    pub fn has_remote(&self, name: &str) -> bool {
        let path = self.common_folder.join("config");
        let Ok(config) = gix::config::File::from_path_no_includes(path, gix::config::Source::Local) else {
            return false;
        };
        let bare = |text: &str| text.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
        let mut addresses =
            config.sections_by_name("remote").into_iter().flatten().filter_map(|it| it.value("url"));
        addresses.any(|address| {
            let address = bare(&address.to_str_lossy());
            name.contains('/')
                && address.strip_suffix(&bare(name)).is_some_and(|host| host.ends_with(['/', ':']))
        })
    }

    pub fn index_file(&self) -> PathBuf {
        self.git_folder.join("index")
    }

    pub fn exclude_file(&self) -> PathBuf {
        self.common_folder.join("info/exclude")
    }

    pub fn attributes_file(&self) -> PathBuf {
        self.common_folder.join("info/attributes")
    }

    fn has_reftable(&self) -> bool {
        self.common_folder.join(reftable::LIST_FILE).is_file()
    }

    /// The files of which one changes when another branch is checked out.
    fn head_files(&self) -> [PathBuf; 2] {
        ["HEAD", reftable::LIST_FILE].map(|name| self.git_folder.join(name))
    }

    /// The full name of the branch that is checked out.
    fn branch(&self) -> Option<String> {
        if self.has_reftable() {
            return TabledRefs::read(self).ok()?.referent("HEAD");
        }
        let head = Some(self.git_folder.join("HEAD")).filter(|head| head.is_file())?;
        Some(std::fs::read_to_string(head).ok()?.strip_prefix("ref:")?.trim().to_owned())
    }

    /// The paths in the index, relative to the top. A submodule is one path.
    pub fn tracked(&self) -> Result<Vec<String>, String> {
        self.index_paths(|_| true)
    }

    /// Those that the index names, checked out or not.
    pub fn submodules(&self) -> Vec<String> {
        self.index_paths(|entry| entry.mode.is_submodule()).unwrap_or_default()
    }

    /// The files and folders that a sparse checkout leaves out, relative to the top.
    pub fn not_checked_out(&self) -> Vec<String> {
        let is_sparse = self.git_folder.join("info/sparse-checkout").is_file();
        let is_left_out = |entry: &Entry| entry.flags.contains(Flags::SKIP_WORKTREE);
        if is_sparse { self.index_paths(is_left_out).unwrap_or_default() } else { Vec::new() }
    }

    fn index_paths(&self, is_wanted: impl Fn(&Entry) -> bool) -> Result<Vec<String>, String> {
        let path = self.index_file();
        if !path.is_file() {
            return Ok(Vec::new());
        }
        // Only the repository's configuration names its hash, and the wrong one fails the checksum.
        let open = |hash| gix::index::File::at(&path, hash, false, gix::index::decode::Options::default());
        let index = catch_unwind(|| {
            open(Kind::Sha1).or_else(|first| open(Kind::Sha256).map_err(|_| first.to_string()))
        })
        .unwrap_or_else(|_| Err("it is damaged".to_owned()))?;
        Ok(index
            .entries()
            .iter()
            .filter(|entry| is_wanted(entry))
            .filter_map(|entry| entry.path(&index).to_str().ok())
            .map(|path| path.trim_end_matches('/').to_owned())
            .collect())
    }
}

/// The UTF-8 that git makes of a file under `working-tree-encoding`. `None` if git would refuse the file.
pub fn as_stored(bytes: &[u8], encoding: &str) -> Option<Vec<u8>> {
    let (mut stored, encoding) = (Vec::new(), encoding::for_label(encoding).ok()?);
    encode_to_git(bytes, encoding, &mut stored, encode_to_git::RoundTripCheck::Skip).ok()?;
    Some(stored)
}

fn real(path: PathBuf) -> PathBuf {
    path.real_path().unwrap_or(path)
}

/// The name that a repository of the usual kind gives a file's content.
pub fn blob_name(bytes: &[u8]) -> String {
    gix::objs::compute_hash(gix::hash::Kind::Sha1, gix::objs::Kind::Blob, bytes)
        .map(|id| id.to_string())
        .unwrap_or_default()
}
