//! The languages: each turns syntax into facts, and states its lookup rules.
//!
//! A file goes through [`scan`], the project's [`MacroTable`], and then [`extract`].

pub mod allocator;
mod body;
pub mod comments;
pub mod conventions;
mod cpp;
mod manifest;
mod mending;
pub mod prose;
mod python;
mod rust;
mod syntax;
mod typescript;
mod walk;
mod wiring;

use crate::facts::wiring::Segment;
use crate::facts::{Decl, Facts, LanguageId};
use crate::flow::Form;
use crate::resolve::Rules;
pub use cpp::preprocess::{MacroContext, MacroTable, Scan};

/// Names what made a file's facts. Facts of another version are never used.
pub const PARSER_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("CGD_PARSER_HASH"));

pub struct Language {
    pub id: LanguageId,
    /// As users write it in `[extensions]`, and as a fence is labelled.
    pub name: &'static str,
    /// Names bind only between languages of one family.
    pub family: &'static str,
    /// In lower case.
    pub extensions: &'static [&'static str],
    /// For a manifest, which steers lookups and is no source: whether a file's name is that of one.
    manifest_name: Option<fn(&str) -> bool>,
    /// What stands between the parts of a qualified name.
    pub separator: &'static str,
    /// One of those in [`prose`].
    pub lexicon: &'static prose::Lexicon,
    pub conventions: &'static conventions::Conventions,
    pub parser_id: &'static str,
    pub rules: &'static dyn Rules,
    /// What binding its calls cannot see, as the end of the sentence "Calls are bound from source alone, so …".
    pub blind_spots: &'static str,
    /// `None` for a language whose bodies have no flow graphs.
    pub lower: Option<Lower>,
    /// Reads one segment of a route's path. `None` for a language whose routes are not read.
    pub route_segment: Option<fn(&str) -> Segment>,
    scan: fn(LanguageId, &str) -> Scan,
    extract: fn(LanguageId, &str, &Scan, &MacroContext) -> Result<Facts, Refusal>,
}

impl Language {
    pub fn is_manifest(&self) -> bool {
        self.manifest_name.is_some()
    }

    /// Whether its files are read only in case they are manifests. Most are data, and no part of the project.
    pub fn is_speculative(&self) -> bool {
        self.id == typescript::ANY_JSON.id
    }
}

static FOLDERS: &[&[&Language]] =
    &[cpp::LANGUAGES, python::LANGUAGES, rust::LANGUAGES, typescript::LANGUAGES];

/// Parses a file again, and lowers some of its functions as [`crate::flow::Builder`] describes. Each is
/// found by [`Decl::position`], and gives `None` if it has no body.
pub type Lower = fn(&Source, &[&Decl]) -> Result<Vec<Option<Form>>, Refusal>;

/// All that a file's facts were made from.
pub struct Source<'a> {
    pub language: LanguageId,
    pub text: &'a str,
    pub macros: &'a MacroContext,
}

/// Why a file has no facts at all. A syntax error is no such reason.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("nested more than {0} levels deep")]
    TooDeep(usize),
    #[error("the parser's work limit was reached")]
    TooMuchWork,
    #[error("malformed: {0}")]
    Malformed(String),
}

pub fn all() -> impl Iterator<Item = &'static Language> {
    FOLDERS.iter().flat_map(|rows| rows.iter().copied())
}

pub fn by_id(id: LanguageId) -> &'static Language {
    all().find(|language| language.id == id).expect("facts carry the id of a language of this build")
}

pub fn by_name(name: &str) -> Option<&'static Language> {
    all().find(|language| language.name == name && !language.is_manifest())
}

pub fn by_file_name(name: &str) -> Option<&'static Language> {
    let manifest = all().find(|language| language.manifest_name.is_some_and(|matches| matches(name)));
    manifest.or_else(|| by_extension(name.rsplit_once('.')?.1))
}

/// The language for a file extension, in either case.
pub fn by_extension(extension: &str) -> Option<&'static Language> {
    // By a custom of Unix compilers, an upper-case `.C` is C++; DOS names say it is C. Let the text decide.
    if extension == "C" {
        return Some(&cpp::HEADER);
    }
    all().find(|language| language.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

/// The scan of a language that has no preprocessor.
fn no_scan(_: LanguageId, _: &str) -> Scan {
    Scan::default()
}

/// The facts of a language's description of its standard library.
fn prelude(language: &Language, text: &str) -> std::sync::Arc<Facts> {
    let facts = extract(language, text, &scan(language, text), &MacroContext::default());
    facts.expect("a prelude is within every limit").into()
}

/// The lexical pass. Its result depends on the language and the text alone.
pub fn scan(language: &Language, text: &str) -> Scan {
    (language.scan)(language.id, text)
}

/// Parses a file once. Its result depends on the language, the text and the context's digest alone.
pub fn extract(
    language: &Language,
    text: &str,
    scan: &Scan,
    context: &MacroContext,
) -> Result<Facts, Refusal> {
    let mut facts = (language.extract)(language.id, text, scan, context)?;
    if !language.is_manifest() {
        facts.outline.glossary = comments::glossary(language.lexicon, text, &facts.outline);
    }
    Ok(facts)
}

#[cfg(test)]
mod tests {
    #[test]
    fn preludes_parse_whole() {
        for language in super::all().filter(|language| !language.is_manifest()) {
            assert_eq!(language.rules.prelude().outline.gaps, [], "{}", language.name);
        }
    }
}
