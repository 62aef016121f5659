//! Path arguments: their normal form, and why one names no indexed file. Reads no file's content.

use std::path::Path;

use itertools::Itertools;

use super::Context;
use super::arguments::excerpt;
use crate::index::File;
use crate::paths;
use crate::platform;
use crate::platform::RealPath;
use crate::protocol::{Code, Error, Selection, Suggestion};
use crate::query::suggest;

/// A path as the index spells it: relative to the root, with `/`. One that leads outside is refused.
pub fn normal_path(root: &Path, given: &str) -> Result<String, Error> {
    let slashed = given.replace('\\', "/");
    let path = Path::new(&slashed);
    let relative = if path.is_absolute() {
        path.strip_prefix(root).ok().and_then(Path::to_str)
    } else {
        Some(&*slashed)
    };
    // The root may be reached through a link, or by way of `..`.
    let by_disk = || real_path(root, path).ok();
    relative
        .and_then(|relative| paths::join("", relative))
        .or_else(by_disk)
        .ok_or_else(|| outside(root, given))
}

struct Outside;

/// Where a path leads once the links in the part of it that exists are followed.
fn real_path(root: &Path, path: &Path) -> Result<String, Outside> {
    let whole = root.join(path);
    let follow = |head: &Path| Some(head.real_path().ok()?.join(whole.strip_prefix(head).ok()?));
    let real = whole.ancestors().find_map(follow).ok_or(Outside)?;
    let relative = real.strip_prefix(root).ok().and_then(platform::slashed).ok_or(Outside)?;
    paths::join("", &relative).ok_or(Outside)
}

fn outside(root: &Path, given: &str) -> Error {
    Error::invalid(format!(
        "`{}` is outside the project at {}; give a path inside it, or name the other project with `projectPath` or `-C`",
        excerpt(given),
        root.display(),
    ))
}

impl<'a> Context<'a> {
    /// The indexed file that a path argument names.
    pub(super) fn file(&self, given: &str) -> Result<&'a File, Error> {
        let root = self.project.root();
        let path = normal_path(root, given)?;
        // As it is given, too: a name may have a backslash of its own.
        if let Some(file) = self.snapshot.file_at(&path).or_else(|| self.snapshot.file_at(given)) {
            return Ok(file);
        }
        let real = real_path(root, Path::new(&path)).map_err(|Outside| outside(root, given))?;
        self.snapshot.file_at(&real).ok_or_else(|| self.missing(&path))
    }

    /// The file that a path names, or else all whose paths end in it.
    pub(super) fn files_like(&self, given: &str) -> Result<Vec<&'a File>, Error> {
        self.file(given).map(|file| vec![file]).or_else(|error| {
            let tail = normal_path(self.project.root(), given)?;
            let paths = self.snapshot.paths().ending_in(&tail);
            let files: Vec<_> = paths.filter_map(|path| self.snapshot.file_at(path)).collect();
            // A file that was skipped is not to be taken for its namesake in another folder.
            let is_absent = error.code == Code::FileNotFound && self.project.skip_reason(&tail).is_none();
            if files.is_empty() || !is_absent { Err(error) } else { Ok(files) }
        })
    }

    /// The file that a path names, or else the only one whose path ends in it.
    pub(super) fn one_file_like(&self, path: &str) -> Result<&'a File, Error> {
        self.files_like(path)?.into_iter().exactly_one().map_err(|files| {
            let choices = files.map(|file| &file.path).join("\n  ");
            Error::invalid(format!(
                "ambiguous: several paths end in `{}`; give one of:\n  {choices}",
                excerpt(path)
            ))
        })
    }

    /// The selection with its prefix in normal form. A closing `/` stays, since it makes a whole folder.
    pub(super) fn normal_selection(&self, selection: Selection) -> Result<Selection, Error> {
        let normal = |given: &str| {
            let prefix = normal_path(self.project.root(), given)?;
            Ok(if given.ends_with(['/', '\\']) && !prefix.is_empty() { prefix + "/" } else { prefix })
        };
        Ok(Selection { path_prefix: selection.path_prefix.as_deref().map(normal).transpose()?, ..selection })
    }

    /// Why a path that exists is not in the index.
    pub(super) fn why_unindexed(&self, path: &str) -> Option<String> {
        if let Some(commit) = self.project.commit_of(self.snapshot) {
            return commit.why_unindexed(path);
        }
        let on_disk = self.project.root().join(path);
        let unlisted = "it is ignored, or in no language that cgd reads; `include` and `[extensions]` in .cgd.toml can add it";
        let reason = if on_disk.is_dir() { "it is a folder; name a file in it" } else { unlisted };
        self.project.skip_reason(path).or_else(|| on_disk.exists().then(|| reason.into()))
    }

    fn missing(&self, path: &str) -> Error {
        let shown = excerpt(path);
        if let Some(reason) = self.why_unindexed(path) {
            return Error::new(Code::FileNotFound, format!("`{shown}` is not indexed: {reason}"));
        }
        let suggestion =
            |file: &File| Suggestion { text: file.path.to_string(), path: file.path.to_string(), line: 1 };
        let root = self.project.root().display();
        let absence = match self.project.commit_of(self.snapshot) {
            Some(_) => format!("no source file `{shown}` at that revision"),
            None => format!("no file `{shown}` in the project"),
        };
        Error::new(Code::FileNotFound, format!("{absence}; paths are relative to {root}"))
            .with_suggestions(suggest::files(self.snapshot, path).into_iter().map(suggestion).collect())
    }
}
