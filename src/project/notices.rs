//! The paths to look at again, gathered between two syncs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Past this many paths, looking at everything is no slower, and takes no memory to remember.
const MAX_PATHS: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// Something happened to the file or folder at this absolute path.
    Path(PathBuf),
    /// Events were lost.
    Rescan,
}

/// How closely to look at a path and all that is below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Look {
    /// Trust watches and stamps.
    Again,
    /// An event named it: a folder's watches may have lapsed, and a file is read whatever its stamp.
    Afresh,
}

/// By path relative to the root, which is `""`.
#[derive(Debug, Default)]
pub(super) struct Notices(BTreeMap<String, Look>);

impl Notices {
    pub fn add(&mut self, root: &Path, notice: &Notice) {
        let Notice::Path(path) = notice else { return self.look("", Look::Afresh) };
        let Ok(relative) = path.strip_prefix(root) else { return };
        match crate::platform::slashed(relative) {
            _ if self.0.len() >= MAX_PATHS => {
                self.0.clear();
                self.look("", Look::Afresh);
            }
            Some(path) => self.look(&path, Look::Afresh),
            None => self.look(relative.ancestors().find_map(Path::to_str).unwrap_or_default(), Look::Again),
        }
    }

    pub fn sweep(&mut self) {
        self.look("", Look::Again);
    }

    pub fn look(&mut self, path: &str, look: Look) {
        let noted = self.0.entry(path.to_owned()).or_insert(look);
        *noted = look.max(*noted);
    }

    pub fn extend(&mut self, other: &Notices) {
        other.iter().for_each(|(path, look)| self.look(path, look));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_afresh(&self, path: &str) -> bool {
        self.0.get(path) == Some(&Look::Afresh)
    }

    /// Each folder comes before what is in it.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Look)> {
        self.0.iter().map(|(path, look)| (path.as_str(), *look))
    }
}
