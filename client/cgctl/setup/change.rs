//! A change to one file: worked out first, so that it can be shown, and then made in one step.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cgd::platform;
use serde::Serialize;
use similar::TextDiff;
use tempfile::NamedTempFile;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// Ends each file that is all cgd's. Without it, the file is the user's.
const SIGNATURE: &str =
    "`cgctl install` wrote this file and replaces it. Delete this line to keep your edits.";

pub struct Change {
    pub path: PathBuf,
    before: Option<String>,
    after: Option<String>,
    /// The file is the user's own version of one of cgd's.
    is_kept: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Create,
    Update,
    Remove,
    None,
    Keep,
}

impl Change {
    pub fn of_settings(path: PathBuf, before: Option<String>, after: Option<String>) -> Self {
        Self { path, before, after, is_kept: false }
    }

    pub fn none(path: PathBuf) -> Result<Self> {
        read(&path).map(|text| Self::of_settings(path, text.clone(), text))
    }

    /// Adds an edit. A file that it empties is removed, unless that is a link.
    pub fn then(self, edit: impl Fn(&str) -> Result<String>) -> Result<Self> {
        let text = self.after.as_deref().unwrap_or_default();
        let edited = edit(text)
            .with_context(|| format!("cannot use {} until it is corrected", self.path.display()))?;
        if edited == text {
            return Ok(self);
        }
        Ok(Self { after: Some(edited).filter(|it| !it.is_empty() || self.path.is_symlink()), ..self })
    }

    /// Writes or removes a file that is all cgd's. `comment` opens and closes a comment in it.
    pub fn of_own_file(path: PathBuf, content: Option<&str>, comment: (&str, &str)) -> Result<Self> {
        let before = read(&path)?;
        let is_kept = before.as_ref().is_some_and(|text| !text.contains(SIGNATURE));
        let signed = content.map(|content| format!("{content}\n{}{SIGNATURE}{}\n", comment.0, comment.1));
        let after = if is_kept { before.clone() } else { signed };
        Ok(Self { path, before, after, is_kept })
    }

    pub fn action(&self) -> Action {
        match (&self.before, &self.after) {
            _ if self.is_kept => Action::Keep,
            (before, after) if before == after => Action::None,
            (None, _) => Action::Create,
            (_, None) => Action::Remove,
            _ => Action::Update,
        }
    }

    /// With no lines of context: those around an entry hold other servers' secrets.
    pub fn diff(&self) -> String {
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default());
        let diff = TextDiff::from_lines(before, after);
        diff.unified_diff().context_radius(0).missing_newline_hint(false).to_string()
    }

    pub fn apply(&self) -> Result<()> {
        let path = self.path.display();
        match &self.after {
            after if *after == self.before => Ok(()),
            Some(after) => self.replace(after).with_context(|| format!("cannot write {path}")),
            None => fs::remove_file(&self.path).with_context(|| format!("cannot remove {path}")),
        }
    }

    fn replace(&self, text: &str) -> Result<()> {
        let target = follow_links(&self.path)?;
        let folder = target.parent().context("it is in no folder")?;
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::with_prefix_in(".cgd-", folder)?;
        draft.write_all(text.as_bytes())?;
        if let Ok(original) = target.metadata() {
            ensure!(
                !original.permissions().readonly(),
                "it is read-only; make it writable, or make the change that --dry-run shows"
            );
            platform::copy_owner(&original, draft.as_file()).context("its owner would change")?;
            draft.as_file().set_permissions(original.permissions())?;
        }
        draft.as_file().sync_all()?;
        // A running host writes its own settings too.
        ensure!(read(&self.path)? == self.before, "another program has just changed it; try again");
        draft.persist(&target).map_err(|failure| failure.error)?;
        Ok(())
    }
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let shown = path.display();
    let metadata = match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        found => found.with_context(|| format!("cannot read {shown}"))?,
    };
    ensure!(metadata.is_file(), "{shown} is not a regular file; move it away");
    ensure!(
        metadata.len() <= MAX_FILE_BYTES,
        "{shown} has over {} MB; edit it by hand",
        MAX_FILE_BYTES >> 20
    );
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            bail!("{shown} is not UTF-8; save it as UTF-8")
        }
        text => Ok(Some(text.with_context(|| format!("cannot read {shown}"))?)),
    }
}

/// Where a link leads, even if nothing is there yet. Reading has refused a loop.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    while path.is_symlink() {
        path = path.with_file_name(path.read_link()?);
    }
    Ok(path)
}
