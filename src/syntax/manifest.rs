//! Manifests: files such as `Cargo.toml`, which steer lookups and declare nothing.
//!
//! Their facts are settings, so that an edit to one rebinds calls like an edit to any other file.

use std::sync::{Arc, LazyLock};

use globset::{GlobBuilder, GlobMatcher};
use jsonc_parser::ParseOptions;
use quick_cache::sync::Cache;

use crate::facts::{Kind, LanguageId, Name};
use crate::index::File;
use crate::index::language::{Extract, Language, Refusal, Role};
use crate::paths::{folder, join};

/// Patterns are relative to their manifests, so even a large project has few that differ.
const GLOBS_KEPT: usize = 256;
const MAX_GLOB_BYTES: usize = 200;

/// The row of the language table for a kind of manifest of the language `of`.
pub const fn manifest(
    of: &Language,
    id: LanguageId,
    matches: fn(&str) -> bool,
    extract: Extract,
) -> Language {
    Language { id, extensions: &[], role: Role::Manifest(matches), expansion: None, extract, ..*of }
}

/// Each list of values that a file gives to a key. The file must come from a recorded `file_at`.
pub fn settings_in(file: &File, key: Name) -> impl Iterator<Item = Vec<&'static str>> {
    let outline = file.outline();
    let all = file.imports.iter().map(|&id| &outline[id]);
    all.filter(move |decl| decl.name == key && decl.kind == Kind::Setting).map(|decl| {
        decl.params.iter().filter_map(|value| outline.terms.last_name(value.ty)).map(Name::as_str).collect()
    })
}

/// A folder and those above it, up to the root.
pub fn and_above(start: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(start), |&it| (!it.is_empty()).then(|| folder(it)))
}

/// The rest of a path that is in a folder, or is that folder.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether a path fits a pattern that a manifest in the folder `base` states. A malformed one fits nothing.
pub fn fits_glob(base: &str, pattern: &str, path: &str) -> bool {
    static GLOBS: LazyLock<Cache<String, Option<Arc<GlobMatcher>>>> =
        LazyLock::new(|| Cache::new(GLOBS_KEPT));
    let pattern = pattern.trim_end_matches('/');
    let wild = pattern.find(['*', '?', '[', '{']);
    let (fixed, glob) =
        pattern.split_at(wild.map_or(pattern.len(), |at| pattern[..at].rfind('/').map_or(0, |it| it + 1)));
    let Some(rest) = join(base, fixed).and_then(|start| below(&start, path)) else { return false };
    match glob {
        "" => rest.is_empty(),
        "*" => !rest.is_empty() && !rest.contains('/'),
        "**" | "**/*" => !rest.is_empty(),
        _ => {
            let matcher = GLOBS.get(glob).unwrap_or_else(|| {
                let built = GlobBuilder::new(glob).literal_separator(true).build().ok();
                // `compile_matcher` panics on a pattern that makes too large an automaton.
                let matcher =
                    built.filter(|_| glob.len() <= MAX_GLOB_BYTES).map(|it| Arc::new(it.compile_matcher()));
                GLOBS.insert(glob.to_owned(), matcher.clone());
                matcher
            });
            matcher.is_some_and(|matcher| matcher.is_match(rest))
        }
    }
}

/// JSON that may have comments and trailing commas.
pub fn parse_json(text: &str) -> Result<serde_json::Value, Refusal> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| Refusal::Malformed(error.to_string()))
}
