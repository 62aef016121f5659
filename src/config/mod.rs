//! `.cgd.toml` and the user's file of the same form. Turns their text into settings; reads no file.

mod patterns;

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use crate::paths::{self};
use patterns::Patterns;

/// The name of a project's own file, in its root.
pub const PROJECT_FILE: &str = ".cgd.toml";

pub const MAX_CONFIG_BYTES: u64 = 1 << 20;

const DEFAULT_MAX_CACHE_BYTES: u64 = 2 << 30;
const DEFAULT_MAX_FILE_BYTES: u64 = 16 << 20;
/// Offsets in a file, and the size of its stored record, must fit 32 bits with room to spare.
pub const LARGEST_MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Config {
    include: Patterns,
    exclude: Patterns,
    /// Relative to the project root.
    pub include_paths: Vec<String>,
    /// By the ending of a name, in lower case and with its dot.
    extensions: BTreeMap<String, String>,
    pub macros: BTreeMap<String, String>,
    max_file_bytes: Option<u64>,
    /// A project with more folders than this is not watched.
    pub max_watches: Option<usize>,
    max_cache_bytes: Option<u64>,
}

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: usize,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    include: Vec<Spanned<String>>,
    exclude: Vec<Spanned<String>>,
    include_paths: Vec<Spanned<String>>,
    extensions: BTreeMap<String, Spanned<String>>,
    macros: BTreeMap<String, Spanned<String>>,
    limits: WrittenLimits,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenLimits {
    max_file_bytes: Option<Spanned<u64>>,
    max_watches: Option<usize>,
    max_cache_bytes: Option<u64>,
}

impl Config {
    /// Lays one file over the settings so far: its lists add to them, and its values win. `languages`
    /// are the names that `[extensions]` may give.
    pub fn overlay(mut self, text: &str, languages: &[&str]) -> Result<Config, Fault> {
        let fault = |span: Range<usize>, message: String| Fault {
            line: 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count(),
            message,
        };
        let written: Written = toml::from_str(text)
            .map_err(|error| fault(error.span().unwrap_or_default(), error.message().trim().to_owned()))?;

        self.include.extend(&written.include).map_err(|(span, message)| fault(span, message))?;
        self.exclude.extend(&written.exclude).map_err(|(span, message)| fault(span, message))?;
        for (place, folder) in written.include_paths.iter().enumerate() {
            let normal = include_path(folder.get_ref()).map_err(|message| fault(folder.span(), message))?;
            self.include_paths.insert(place, normal);
        }
        for (extension, name) in written.extensions {
            check_language(name.get_ref(), languages).map_err(|message| fault(name.span(), message))?;
            let ending = format!(".{}", extension.trim_start_matches(['*', '.']).to_ascii_lowercase());
            self.extensions.insert(ending, name.into_inner());
        }
        for (head, body) in written.macros {
            check_macro_head(&head).map_err(|message| fault(body.span(), message))?;
            self.macros.insert(head, body.into_inner());
        }
        self.max_cache_bytes = written.limits.max_cache_bytes.or(self.max_cache_bytes);
        if let Some(limit) = written.limits.max_file_bytes {
            if !(1..=LARGEST_MAX_FILE_BYTES).contains(limit.get_ref()) {
                let message = format!("`max_file_bytes` must be from 1 to {LARGEST_MAX_FILE_BYTES}");
                return Err(fault(limit.span(), message));
            }
            self.max_file_bytes = Some(limit.into_inner());
        }
        self.max_watches = written.limits.max_watches.or(self.max_watches);
        Ok(self)
    }

    pub fn max_file_bytes(&self) -> u64 {
        self.max_file_bytes.unwrap_or(DEFAULT_MAX_FILE_BYTES)
    }

    /// The cap on all stores together. Only the user's file is asked for it.
    pub fn max_cache_bytes(&self) -> u64 {
        self.max_cache_bytes.unwrap_or(DEFAULT_MAX_CACHE_BYTES)
    }

    /// Whether `include` names this very path, rather than a folder above it.
    pub fn includes(&self, path: &str, is_folder: bool) -> bool {
        self.include.name(path, is_folder)
    }

    /// Whether a pattern of `include` spells out a way into the folder.
    pub fn may_include_below(&self, folder: &str) -> bool {
        self.include.lead_into(folder)
    }

    /// Whether `exclude` names this very path, rather than a folder above it.
    pub fn excludes(&self, path: &str, is_folder: bool) -> bool {
        self.exclude.name(path, is_folder)
    }

    /// The name of the language that `[extensions]` gives a file.
    pub fn language_for(&self, file_name: &str) -> Option<&str> {
        let configured =
            |(dot, _): (usize, &str)| self.extensions.get(&file_name[dot..].to_ascii_lowercase());
        file_name.match_indices('.').find_map(configured).map(String::as_str)
    }
}

fn include_path(written: &str) -> Result<String, String> {
    let is_absolute = matches!(written.as_bytes(), [b'/' | b'\\', ..] | [b'~', b'/', ..] | [_, b':', ..]);
    paths::join("", written).filter(|_| !is_absolute).ok_or_else(|| {
        format!("the include path `{written}` must be relative to the project root, and inside it")
    })
}

/// Anything after the name but its parameters would become a part of the replacement.
fn check_macro_head(head: &str) -> Result<(), String> {
    let in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    let has_name = head.trim().starts_with(|first: char| in_word(first) && !first.is_ascii_digit());
    let rest = head.trim().trim_start_matches(in_word);
    let parameters = rest.strip_prefix('(').and_then(|list| list.strip_suffix(')'));
    let has_parameters =
        parameters.is_some_and(|list| list.chars().all(|it| in_word(it) || " ,.".contains(it)));
    if has_name && (rest.is_empty() || has_parameters) {
        return Ok(());
    }
    Err(format!(
        "the macro `{head}` must be written `NAME` or `NAME(a, b)`, with no space before the bracket"
    ))
}

fn check_language(name: &str, known: &[&str]) -> Result<(), String> {
    if known.contains(&name) {
        return Ok(());
    }
    let known = known.iter().map(|language| format!("`{language}`")).join(", ");
    Err(format!("unknown language `{name}`, expected one of {known}"))
}
