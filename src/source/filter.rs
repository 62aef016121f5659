//! The rules for which paths count. They read no file, so they serve a commit as well as a folder.
//!
//! First to last: `.git`, a name for secrets and `exclude` keep a path out; `include` brings it in; a folder of dependencies is out;
//! what git tracks is in; and the ignore files decide the rest.

use std::borrow::Cow;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Selection;
use super::encodings::{self, EncodingRule};
use crate::paths::{file_name, folder};

/// The classes of characters that git's patterns may name inside brackets.
const NAMED_CLASSES: [(&str, &str); 8] = [
    ("[:alnum:]", "0-9A-Za-z"),
    ("[:alpha:]", "A-Za-z"),
    ("[:blank:]", " \t"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:space:]", " \t"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "0-9A-Fa-f"),
];

/// The rules of a `.gitignore`, or of a file of the same form.
#[derive(Debug)]
pub struct IgnoreFile {
    rules: Gitignore,
    /// The length of the part of a project path that leads to the file's folder.
    folder_bytes: usize,
    /// For a file above the project, the way down to the root, with a final `/`.
    way_down: String,
}

impl IgnoreFile {
    /// Rules for a folder of the project.
    pub fn within(folder: &str, text: &str, ignores_case: bool) -> IgnoreFile {
        let mut rules = GitignoreBuilder::new(".");
        rules.case_insensitive(ignores_case).ok();
        for line in text.lines() {
            // Git too passes over a pattern that it cannot read.
            rules.add_line(None, &as_glob(line)).ok();
        }
        IgnoreFile {
            rules: rules.build().unwrap_or_else(|_| Gitignore::empty()),
            folder_bytes: if folder.is_empty() { 0 } else { folder.len() + 1 },
            way_down: String::new(),
        }
    }

    /// Rules for a folder above the project, from which `way_down` leads to the root.
    pub fn above(way_down: &str, text: &str, ignores_case: bool) -> IgnoreFile {
        IgnoreFile { way_down: format!("{way_down}/"), ..IgnoreFile::within("", text, ignores_case) }
    }

    /// `None` if no rule speaks of the path.
    pub(super) fn ignores(&self, path: &str, is_folder: bool) -> Option<bool> {
        let path = match &*self.way_down {
            "" => Cow::Borrowed(path.get(self.folder_bytes..)?),
            way_down => Cow::Owned(format!("{way_down}{path}")),
        };
        self.rules.matched(&*path, is_folder).inner().map(|rule| !rule.is_whitelist())
    }
}

/// A pattern of git's as `globset` must be given it: braces mean nothing, and classes have no names.
fn as_glob(pattern: &str) -> Cow<'_, str> {
    if !pattern.contains(['{', '}', ':']) {
        return pattern.into();
    }
    let spelled = NAMED_CLASSES.iter().fold(pattern.to_owned(), |text, (name, set)| text.replace(name, set));
    let (mut glob, mut is_escaped, mut is_in_class) = (String::new(), false, false);
    for character in spelled.chars() {
        match character {
            _ if is_escaped => {}
            '[' | ']' => is_in_class = character == '[',
            '{' | '}' if !is_in_class => glob.push('\\'),
            _ => {}
        }
        is_escaped = !is_escaped && character == '\\';
        glob.push(character);
    }
    glob.into()
}

/// The paths that git tracks, relative to the project root.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Tracked(Vec<Box<str>>);

impl FromIterator<String> for Tracked {
    fn from_iter<I: IntoIterator<Item = String>>(paths: I) -> Tracked {
        let mut paths: Vec<Box<str>> = paths.into_iter().map(Box::from).collect();
        paths.sort_unstable();
        Tracked(paths)
    }
}

impl Tracked {
    fn contains(&self, path: &str) -> bool {
        self.0.binary_search_by(|tracked| (**tracked).cmp(path)).is_ok()
    }

    fn has_any_below(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let first = self.0.partition_point(|tracked| **tracked < *prefix);
        self.0.get(first).is_some_and(|tracked| tracked.starts_with(&prefix))
    }
}

/// What a folder hands down to its entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Inclusion {
    #[default]
    Kept,
    /// `include` names it, so no ignore file has a say below it.
    Included,
    /// Ignored, and entered only for what is tracked or included below it.
    Ignored,
    /// Other people's code, entered only for what is included below it.
    Foreign,
}

/// What one repository says of the files in a folder.
#[derive(Clone, Debug, Default)]
pub struct RepositoryRules {
    /// Weakest first.
    pub ignore_files: Vec<Arc<IgnoreFile>>,
    pub encodings: Vec<Arc<EncodingRule>>,
    pub tracked: Arc<Tracked>,
    pub ignores_case: bool,
}

/// The rules in force inside one folder.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    inclusion: Inclusion,
    git: RepositoryRules,
}

impl Scope {
    /// At the top of a repository, the rules of the one around it end.
    pub fn start_repository(&mut self, rules: RepositoryRules) {
        self.git = rules;
    }

    pub fn add_ignore_file(&mut self, folder: &str, text: &str) {
        self.git.ignore_files.push(Arc::new(IgnoreFile::within(folder, text, self.git.ignores_case)));
    }

    pub fn add_attributes_file(&mut self, folder: &str, text: &str) {
        let rules = EncodingRule::all_in(text, |it| IgnoreFile::within(folder, it, self.git.ignores_case));
        self.git.encodings.extend(rules.into_iter().map(Arc::new));
    }

    /// The encoding in which git checks a file out, if that is not the one in which it stores it.
    pub fn encoding_of(&self, path: &str) -> Option<Arc<str>> {
        encodings::encoding_of(&self.git.encodings, path)
    }

    /// Takes the folder for a virtual environment or the like, unless `include` names it.
    pub fn mark_foreign(&mut self, config: &Selection, folder: &str) {
        if !config.includes(folder, true) {
            self.inclusion = Inclusion::Foreign;
        }
    }

    /// Whether a file directly in this folder counts.
    pub fn keeps_file(&self, config: &Selection, path: &str) -> bool {
        matches!(self.judge(config, path, false), Some(Inclusion::Kept | Inclusion::Included))
            && !super::holds_secrets(path)
    }

    /// The scope of a folder directly in this one. `None` if nothing in it can count.
    pub fn enter(&self, config: &Selection, folder: &str) -> Option<Scope> {
        let inclusion = self.judge(config, folder, true)?;
        let may_hold_files = match inclusion {
            Inclusion::Kept | Inclusion::Included => true,
            Inclusion::Ignored => self.git.tracked.has_any_below(folder) || config.may_include_below(folder),
            Inclusion::Foreign => config.may_include_below(folder),
        };
        may_hold_files.then(|| Scope { inclusion, ..self.clone() })
    }

    fn judge(&self, config: &Selection, path: &str, is_folder: bool) -> Option<Inclusion> {
        let name = file_name(path);
        if name == ".git" || config.excludes(path, is_folder) {
            return None;
        }
        // The top of a foreign folder is listed only to learn what it is, not because a pattern leads there.
        let is_reached = self.inclusion != Inclusion::Foreign || config.may_include_below(folder(path));
        if is_reached && config.includes(path, is_folder) {
            return Some(Inclusion::Included);
        }
        Some(match self.inclusion {
            _ if is_folder && config.is_dependency_folder(name) => Inclusion::Foreign,
            Inclusion::Included | Inclusion::Foreign => self.inclusion,
            Inclusion::Kept if !self.ignores(path, is_folder) => Inclusion::Kept,
            _ if self.git.tracked.contains(path) => Inclusion::Kept,
            _ => Inclusion::Ignored,
        })
    }

    /// What the ignore files alone say of a path.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        self.git.ignore_files.iter().rev().find_map(|file| file.ignores(path, is_folder)).unwrap_or(false)
    }
}
