//! Manifests: files such as `Cargo.toml`, which steer lookups and declare nothing.
//!
//! Their facts are settings, so that an edit to one rebinds calls like an edit to any other file.

use std::sync::{Arc, LazyLock};

use globset::{GlobBuilder, GlobMatcher};
use jsonc_parser::ParseOptions;
use quick_cache::sync::Cache;
use quick_xml::events::Event;

use crate::facts::{Kind, LanguageId, Name};
use crate::index::File;
use crate::index::language::{Extract, Language, Refusal, Role};
use crate::paths::join;

/// Patterns are relative to their manifests, so even a large project has few that differ.
const GLOBS_KEPT: usize = 256;
const MAX_GLOB_BYTES: usize = 200;
/// No manifest says anything deeper that steers a lookup.
const MAX_XML_DEPTH: usize = 8;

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

/// An element of an XML text.
pub struct Element {
    /// The names of those around it, and then its own.
    pub path: Vec<String>,
    pub attributes: Vec<(String, String)>,
    pub text: String,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|it| it.0 == name).map(|it| it.1.as_str())
    }
}

/// The elements near the top of an XML text, in the order of their ends.
pub fn parse_xml(text: &str) -> Result<Vec<Element>, Refusal> {
    let (mut reader, mut open, mut all) =
        (quick_xml::Reader::from_str(text), Vec::<Element>::new(), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().map_err(|error| Refusal::Malformed(error.to_string()))? {
            Event::Start(tag) if open.len() == MAX_XML_DEPTH => _ = reader.read_to_end(tag.name()),
            Event::Start(tag) => {
                let above = open.last().into_iter().flat_map(|it| it.path.clone());
                let pairs =
                    tag.attributes().flatten().map(|it| (it.key.as_ref().to_owned(), it.value.into_owned()));
                let path = above.chain([tag.local_name().as_ref().to_owned()]).collect();
                open.push(Element { path, attributes: pairs.collect(), text: String::new() });
            }
            Event::Text(text) => open.last_mut().into_iter().for_each(|it| it.text.push_str(text.trim())),
            Event::End(_) => all.extend(open.pop()),
            Event::Eof => return Ok(all),
            _ => {}
        }
    }
}

/// JSON that may have comments and trailing commas.
pub fn parse_json(text: &str) -> Result<serde_json::Value, Refusal> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| Refusal::Malformed(error.to_string()))
}
