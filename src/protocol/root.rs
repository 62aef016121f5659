//! Which project a path means. Roots are canonical, so that two spellings make one project.

use crate::platform::RealPath;
use std::env;
use std::path::{Path, PathBuf};

use super::{Code, Error};

const MARKERS: [&str; 2] = [".cgd.toml", ".git"];

/// The folder as given, or else the project around the current folder.
pub fn choose(named: Option<&Path>) -> Result<PathBuf, Error> {
    let Some(named) = named else { return around(&canonical(Path::new("."))?) };
    let root = canonical(named)?;
    if !root.is_dir() {
        return Err(Error::invalid(format!(
            "{} is not a folder; name the project's folder",
            named.display()
        )));
    }
    Ok(root)
}

/// The nearest marked folder at or above a canonical folder, else that folder.
pub fn around(folder: &Path) -> Result<PathBuf, Error> {
    refuse_too_wide(folder.ancestors().find(|folder| is_marked(folder)).unwrap_or(folder))
}

pub fn repository_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

pub fn is_marked(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).exists())
}

/// A client that happens to start in `/` or the home folder must not index all of it.
pub fn refuse_too_wide(root: &Path) -> Result<PathBuf, Error> {
    let is_home = env::home_dir().and_then(|home| home.real_path().ok()).is_some_and(|home| home == root);
    if is_home || root.parent().is_none() {
        return Err(Error::invalid(format!(
            "{} is too wide to index unasked; go to a project's folder, or name one with -C",
            root.display()
        )));
    }
    Ok(root.to_owned())
}

pub fn canonical(path: &Path) -> Result<PathBuf, Error> {
    let refuse = |why: &str| Error::new(Code::RepoNotFound, format!("cannot open {}: {why}", path.display()));
    let real = path.real_path().map_err(|cause| refuse(&format!("{cause}; name an existing folder")))?;
    if real.to_str().is_none() {
        return Err(refuse("its full path is not UTF-8; rename the folder that is not"));
    }
    Ok(real)
}
