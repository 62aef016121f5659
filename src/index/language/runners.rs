//! How a language's tests are named and run. cgd only writes the commands.

use super::conventions::Words;
use crate::facts::{Decl, Outline};

pub struct Runner {
    /// As the runner knows a test.
    pub name: fn(&TestCase) -> String,
    /// The names of the files that make a package. Each package has its own commands.
    pub manifests: Words,
    pub commands: fn(&Suite) -> Vec<Command>,
}

pub struct TestCase<'s> {
    pub path: &'s str,
    pub outline: &'s Outline,
    pub decl: &'s Decl,
    pub qualified_name: &'s str,
}

/// The chosen tests under one manifest.
pub struct Suite<'s> {
    /// Its path and its text. Both are empty if there is none.
    pub manifest: (&'s str, String),
    pub files: Vec<TestFile<'s>>,
    /// The nearest file of one of these names, in the manifest's folder or above it.
    pub find_above: &'s dyn Fn(Words) -> Option<&'s str>,
}

pub struct TestFile<'s> {
    pub path: &'s str,
    pub names: Vec<String>,
    /// Whether those are all its tests, or it is to be run in full anyway.
    pub is_whole: bool,
}

pub struct Command {
    /// Where it runs. Empty for the project's root.
    pub folder: String,
    pub words: Vec<String>,
}

impl Command {
    pub fn new(start: &str, rest: impl IntoIterator<Item = String>) -> Command {
        Command { folder: String::new(), words: start.split(' ').map(str::to_owned).chain(rest).collect() }
    }

    /// One line for a POSIX shell.
    pub fn line(&self) -> String {
        let quoted = |word: &str| {
            let is_plain = word.chars().all(|it| it.is_ascii_alphanumeric() || "-_./:=,+@".contains(it));
            if is_plain && !word.is_empty() {
                word.to_owned()
            } else {
                format!("'{}'", word.replace('\'', r"'\''"))
            }
        };
        let line = self.words.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" ");
        if self.folder.is_empty() {
            line
        } else {
            format!("(cd {} && {line})", quoted(&operand(&self.folder)))
        }
    }
}

impl<'s> Suite<'s> {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|file| &file.names).map(String::as_str)
    }

    pub fn folder(&self) -> &'s str {
        crate::paths::folder(self.manifest.0)
    }

    /// A path as it is seen from the manifest's folder.
    pub fn within(&self, path: &'s str) -> &'s str {
        path.strip_prefix(self.folder()).unwrap_or(path).trim_start_matches('/')
    }
}

/// A path that no program takes for an option.
pub fn operand(path: &str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() }
}
