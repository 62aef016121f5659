//! The languages that an engine was given.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::conventions::{Conventions, Words};
use super::{Language, Role, Source};
use crate::facts::{Facts, LanguageId};
use crate::paths::file_name;

pub struct Languages {
    rows: Vec<&'static Language>,
    by_id: Vec<Option<Row>>,
}

struct Row {
    language: &'static Language,
    /// The first language of its family.
    head: LanguageId,
    prelude: OnceLock<Arc<Facts>>,
}

impl Languages {
    pub fn new(rows: impl IntoIterator<Item = &'static Language>) -> Languages {
        let rows: Vec<_> = rows.into_iter().collect();
        let mut by_id: Vec<Option<Row>> = (0..=u8::MAX).map(|_| None).collect();
        for &language in &rows {
            let head = rows.iter().find(|other| other.family == language.family).unwrap_or(&language).id;
            let row = Row { language, head, prelude: OnceLock::new() };
            let rival = by_id[usize::from(language.id.0)].replace(row);
            assert!(rival.is_none(), "two languages have the id {}", language.id.0);
        }
        Languages { rows, by_id }
    }

    pub fn all(&self) -> impl Iterator<Item = &'static Language> {
        self.rows.iter().copied()
    }

    /// Those that are no manifests.
    pub fn sources(&self) -> impl Iterator<Item = &'static Language> {
        self.all().filter(|language| !language.is_manifest())
    }

    pub fn by_id(&self, id: LanguageId) -> &'static Language {
        self.row(id).language
    }

    /// The same for all languages of a family.
    pub fn family_of(&self, id: LanguageId) -> LanguageId {
        self.row(id).head
    }

    pub fn by_name(&self, name: &str) -> Option<&'static Language> {
        self.sources().find(|language| language.name == name)
    }

    pub fn by_file_name(&self, name: &str) -> Option<&'static Language> {
        let sure = self.all().find(|it| matches!(it.role, Role::Manifest(matches) if matches(name)));
        sure.or_else(|| self.by_extension(name.rsplit_once('.')?.1)).or_else(|| {
            self.all().find(|it| matches!(it.role, Role::PossibleManifest(matches) if matches(name)))
        })
    }

    /// The language that a file's text shows it to be in, where its name suggests another.
    pub fn claiming(&self, path: &str, text: &str) -> Option<&'static Language> {
        self.sources().find(|language| (language.conventions.claims)(path, text))
    }

    pub fn by_extension(&self, extension: &str) -> Option<&'static Language> {
        let exact = self.all().find(|language| language.extensions.contains(&extension));
        exact.or_else(|| {
            self.all().find(|it| it.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)))
        })
    }

    /// Whether a path is that of a test, by the customs of the language that its name suggests.
    pub fn is_test_path(&self, path: &str) -> bool {
        self.by_file_name(file_name(path))
            .map_or(&Conventions::COMMON, |it| it.conventions)
            .is_test_path(path)
    }

    /// Whether any language has a word in one of its lists.
    pub fn any_lists(&self, list: fn(&Conventions) -> Words, word: &str) -> bool {
        self.sources().any(|language| list(language.conventions).has(word))
    }

    /// The facts of the standard library of a language's family.
    pub fn prelude(&self, of: &Language) -> Arc<Facts> {
        let Row { language, prelude, .. } = self.row(self.family_of(of.id));
        let read =
            || Source::alone(language, language.prelude).facts().expect("a prelude is within every limit");
        prelude.get_or_init(|| read().into()).clone()
    }

    fn row(&self, id: LanguageId) -> &Row {
        self.by_id[usize::from(id.0)].as_ref().expect("facts carry the id of a language of this build")
    }
}

impl fmt::Debug for Languages {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.sources()).finish()
    }
}
