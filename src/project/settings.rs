//! Keeps the configuration and the include paths current. Their files are checked by stat, not watched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::compile_commands::Database;
use crate::config::{MAX_CONFIG_BYTES, PROJECT_FILE};
use crate::index::IncludePaths;
use crate::index::language::Languages;
use crate::platform::RealPath;
use crate::protocol::Error;
use crate::source::{self, Probe, Selection, Skip};

pub(super) struct Settings {
    root: PathBuf,
    user_file: PathBuf,
    /// Empty unless the files were sound when last read.
    probes: Vec<Probe>,
    texts: [String; 2],
    database: Database,
    pub config: Arc<Selection>,
    pub include_paths: Arc<IncludePaths>,
}

/// What differs since the last refresh that succeeded.
pub(super) struct Changed {
    pub config: bool,
    pub include_paths: bool,
}

impl Settings {
    pub fn new(root: &Path, user_file: &Path, languages: &'static Languages) -> Settings {
        Settings {
            root: root.to_owned(),
            user_file: user_file.to_owned(),
            probes: Vec::new(),
            texts: Default::default(),
            database: Database::default(),
            config: Arc::new(Selection::new(languages)),
            include_paths: Arc::default(),
        }
    }

    pub fn refresh(&mut self) -> Result<Changed, Error> {
        let config = self.refresh_config()?;
        let mut include_paths = false;
        if self.database.refresh(&self.root) || config {
            let listed = &self.database.include_paths;
            let common = self.config.include_paths.iter().chain(&listed.common).unique().cloned().collect();
            let next =
                IncludePaths { configured: self.config.include_paths.clone(), common, ..listed.clone() };
            include_paths = next != *self.include_paths;
            if include_paths {
                self.include_paths = Arc::new(next);
            }
        }
        Ok(Changed { config, include_paths })
    }

    pub fn warning(&self) -> Option<String> {
        self.database.warning.clone()
    }

    fn refresh_config(&mut self) -> Result<bool, Error> {
        if !self.probes.is_empty() && self.probes.iter().all(Probe::holds) {
            return Ok(false);
        }
        self.probes.clear();
        let [user, project] = [self.user_file.clone(), self.root.join(PROJECT_FILE)].map(Probe::new);
        // A fault quotes the file, so a project must not be able to point this at any other.
        if project.path().real_path().is_ok_and(|real| !real.starts_with(&self.root)) {
            return Err(unusable(project.path(), "it is a link that leads out of the project"));
        }
        let texts = [read(user.path())?, read(project.path())?];
        let changed = texts != self.texts;
        if changed {
            let config = overlay(Selection::new(self.config.languages()), user.path(), &texts[0])?;
            self.config = Arc::new(overlay(config, project.path(), &texts[1])?);
            self.texts = texts;
        }
        self.probes = vec![user, project];
        Ok(changed)
    }
}

fn read(path: &Path) -> Result<String, Error> {
    source::read_linked(path, MAX_CONFIG_BYTES).map(Option::unwrap_or_default).map_err(|skip| match skip {
        Skip::TooLarge { limit, .. } => unusable(path, &format!("it is larger than {limit} bytes")),
        other => unusable(path, &other.to_string()),
    })
}

fn overlay(config: Selection, path: &Path, text: &str) -> Result<Selection, Error> {
    config.overlay(text).map_err(|fault| {
        let place = format!("{}:{}", path.display(), fault.line);
        Error::invalid(format!("{place}: {}; correct line {} and ask again", fault.message, fault.line))
    })
}

fn unusable(path: &Path, reason: &str) -> Error {
    Error::invalid(format!("{}: {reason}; replace or remove it and ask again", path.display()))
}
