//! Manifests: files such as `Cargo.toml`, which steer lookups and declare nothing.
//!
//! Their facts are settings, so that an edit to one rebinds calls like an edit to any other file.

use super::{Language, MacroContext, Refusal, Scan};
use crate::facts::{Facts, LanguageId};

/// The row of the language table for a kind of manifest of the language `of`.
pub(super) const fn manifest(
    of: &Language,
    id: LanguageId,
    matches: fn(&str) -> bool,
    extract: fn(LanguageId, &str, &Scan, &MacroContext) -> Result<Facts, Refusal>,
) -> Language {
    Language { id, extensions: &[], manifest_name: Some(matches), extract, ..*of }
}
