//! Finds the project that a graph tool's `repo` names.

use std::path::{Path, PathBuf};

use cgd::git::WorkTree;
use cgd::protocol::{Code, Error};

use crate::state::Daemon;

/// `owner/name` of a remote, of the default project or else of a loaded one; or else a path.
pub fn root(daemon: &Daemon, repo: &str, default: Option<&Path>) -> Result<PathBuf, Error> {
    let loaded = daemon.projects.statuses().into_iter().map(|status| PathBuf::from(status.root));
    let mut known = default.map(Path::to_owned).into_iter().chain(loaded);
    let by_remote = known.find(|root| WorkTree::around(root).is_some_and(|tree| tree.has_remote(repo)));
    let path = default.unwrap_or(Path::new("")).join(repo);
    match by_remote {
        Some(root) => Ok(root),
        None if path.is_absolute() && path.exists() => daemon.projects.root_around(&path, default),
        None => Err(Error::new(
            Code::RepoNotFound,
            "`repo` is neither a folder nor owner/name of a loaded project's remote; give the project's \
             absolute path, or leave it out",
        )),
    }
}
