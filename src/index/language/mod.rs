//! What a language tells the engine. The folders of `lang/` fill this in, and only the daemon names them.

pub mod comments;
pub mod conventions;
mod expansion;
mod leftovers;
pub mod lexicon;
pub mod runners;
mod table;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use smallvec::SmallVec;

use super::{File, Link, Snapshot};
use crate::facts::http::Routing;
use crate::facts::{Decl, Facts, LanguageId};
use crate::flow::Form;
use conventions::Conventions;
pub use expansion::{Context, Expander, Expansion, Expansions, Scan, Scans};
use lexicon::Lexicon;
pub use table::Languages;

const LARGE_TEXT_BYTES: usize = 2 << 20;

pub struct Language {
    pub id: LanguageId,
    /// As users write it in `[extensions]`, and as a fence is labelled.
    pub name: &'static str,
    /// Names bind only between languages of one family.
    pub family: &'static str,
    /// A hash of its folder, so that an edit to one language keeps the facts of the others.
    pub version: &'static str,
    /// A file has one of these in any case, unless another language lists that very spelling.
    pub extensions: &'static [&'static str],
    pub role: Role,
    /// What stands between the parts of a qualified name.
    pub separator: &'static str,
    pub lexicon: &'static Lexicon,
    pub conventions: &'static Conventions,
    pub parser_id: &'static str,
    /// As much of the standard library as typing needs, in the first language of the family.
    pub prelude: &'static str,
    /// `None` if a file can be parsed with no knowledge of the others.
    pub expansion: Option<&'static Expansion>,
    /// For a language that only holds another's code: that code alone, each part on its true line.
    pub regions: Option<fn(&str) -> String>,
    pub extract: Extract,
    /// A `resolve::Binder`.
    pub binder: &'static dyn Linker,
    /// What binding its calls cannot see, as the end of the sentence "Calls are bound from source alone, so …".
    pub blind_spots: &'static str,
    /// `None` for a language whose bodies have no flow graphs.
    pub lower: Option<Lower>,
    /// `None` for a language whose routes are not read.
    pub routing: Option<&'static Routing>,
}

/// Each function says whether a file's name is that of one.
#[derive(Clone, Copy)]
pub enum Role {
    Source,
    /// Steers lookups, and declares nothing.
    Manifest(fn(&str) -> bool),
    /// Read only in case it is a manifest. Most such files are data, and no part of the project.
    PossibleManifest(fn(&str) -> bool),
}

/// The share of a language's rules that a snapshot needs. The floor above finds the rest behind it.
pub trait Linker: Any + Sync {
    /// The project's files that an import, or a module declaration, makes visible.
    fn links(&self, snapshot: &Snapshot, from: &File, import: &Decl) -> Links;

    /// The same for all of a file's imports.
    fn all_links(&self, snapshot: &Snapshot, from: &File) -> Box<[Link]>;
}

pub type Links = SmallVec<[Link; 1]>;

/// Parses a file once. Its result depends on the source alone.
pub type Extract = fn(&Source) -> Result<Facts, Refusal>;

/// Parses a file again, and lowers some of its functions as [`crate::flow::Builder`] describes. Each is
/// found by [`Decl::position`], and gives `None` if it has no body.
pub type Lower = fn(&Source, &[&Decl]) -> Result<Vec<Option<Form>>, Refusal>;

/// All that a file's facts are made from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub language: &'static Language,
    pub text: &'a str,
    /// Saves scanning the text again.
    pub scan: &'a Scan,
    pub context: &'a Context,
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

impl Language {
    pub fn is_manifest(&self) -> bool {
        !matches!(self.role, Role::Source)
    }

    /// The part of a file's text that is code.
    pub fn code<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.regions.map_or(text.into(), |regions| regions(text).into())
    }

    pub fn is_speculative(&self) -> bool {
        matches!(self.role, Role::PossibleManifest(_))
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl<'a> Source<'a> {
    /// A text that owes nothing to other files.
    pub fn alone(language: &'static Language, text: &'a str) -> Source<'a> {
        Source { language, text, scan: &Scan::NONE, context: &Context::NONE }
    }

    pub fn facts(&self) -> Result<Facts, Refusal> {
        // A tree takes many times the memory of its text, so the process holds one large tree at a time.
        static LARGE: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _turn = (self.text.len() > LARGE_TEXT_BYTES).then(|| LARGE.lock());
        let (lexicon, text) = (self.language.lexicon, &*self.language.code(self.text));
        let mut facts = (self.language.extract)(&Source { text, ..*self })?;
        let accounted = *facts.accounted.take().unwrap_or_default();
        if !self.language.is_manifest() {
            let passages = lexicon::passages(lexicon, text);
            facts.outline.leftovers = leftovers::find(lexicon, text, &passages, accounted);
            facts.outline.comment_words = comments::words(text, &passages, &facts.outline);
        }
        Ok(facts)
    }
}
