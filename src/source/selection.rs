//! What the configuration and the languages together say of a path.

use std::ops::Deref;

use crate::config::{Config, Fault};
use crate::index::language::{Language, Languages};
use crate::paths::file_name;

/// Settings are short, and a longer file that might have held some is data.
const MAX_SPECULATIVE_BYTES: u64 = 256 << 10;

pub struct Selection {
    config: Config,
    languages: &'static Languages,
}

impl Selection {
    pub fn new(languages: &'static Languages) -> Selection {
        Selection { config: Config::default(), languages }
    }

    /// As [`Config::overlay`].
    pub fn overlay(self, text: &str) -> Result<Selection, Fault> {
        let names: Vec<&str> = self.languages.sources().map(|language| language.name).collect();
        Ok(Selection { config: self.config.overlay(text, &names)?, ..self })
    }

    pub fn languages(&self) -> &'static Languages {
        self.languages
    }

    /// `None` for a file that is not source.
    pub fn language_of(&self, path: &str) -> Option<&'static Language> {
        match self.config.language_for(file_name(path)) {
            Some(name) => self.languages.by_name(name),
            None => self.languages.by_file_name(file_name(path)),
        }
    }

    pub fn max_file_bytes(&self, language: &Language) -> u64 {
        let limit = self.config.max_file_bytes();
        if language.is_speculative() { limit.min(MAX_SPECULATIVE_BYTES) } else { limit }
    }

    pub fn is_dependency_folder(&self, name: &str) -> bool {
        self.languages.any_lists(|conventions| conventions.dependency_folders, name)
    }

    /// The names of entries that make the folder around them an environment of installed packages.
    pub fn environment_markers(&self) -> impl Iterator<Item = &'static str> {
        self.languages.sources().flat_map(|language| language.conventions.environment_markers.iter())
    }
}

impl Deref for Selection {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.config
    }
}
