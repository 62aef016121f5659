//! Makes unpreprocessed text fit to parse, keeping a map back to the text as saved.

mod repaired;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::facts::LanguageId;
use crate::index::IncludePaths;
pub(super) use repaired::{Aside, Directive, DirectiveKind, ErasedUse, Repaired, TestFunction};

/// What a lexical pass finds in one file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scan {}

pub(super) fn scan(_language: LanguageId, _text: &str) -> Scan {
    Scan::default()
}

/// The project's macros: a pure function of all its scans, its include paths and its configuration.
#[derive(Clone, Debug, Default)]
pub struct MacroTable {}

impl MacroTable {
    /// Takes in the scans that changed (`None` for a file that is gone) and the `[macros]` of the
    /// configuration. Returns the other files whose context may have changed.
    pub fn update(
        &mut self,
        _scans: BTreeMap<Arc<str>, Option<Arc<Scan>>>,
        _include_paths: &Arc<IncludePaths>,
        _configured: &BTreeMap<String, String>,
    ) -> Vec<Arc<str>> {
        Vec::new()
    }

    /// The table's answer for each name of the file's scan.
    pub fn context(&self, _path: &str) -> MacroContext {
        MacroContext::default()
    }
}

/// All that one file's parse takes from the rest of the project.
#[derive(Clone, Debug, Default)]
pub struct MacroContext {}

impl MacroContext {
    /// Equal for two contexts that repair a text alike.
    pub fn digest(&self) -> u64 {
        0
    }
}

pub(super) fn repair(language: LanguageId, text: &str, _scan: &Scan, _context: &MacroContext) -> Repaired {
    Repaired::verbatim(if language == super::C.id { language } else { super::CPP.id }, text)
}
