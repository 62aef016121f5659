//! Makes unpreprocessed text fit to parse, keeping a map back to the text as saved.
//!
//! A [`scan`] of each file feeds the project's [`MacroTable`]. With a file's share of that table,
//! [`repair`] rewrites its tokens in four passes: `select` takes out directives, `modules` takes out
//! module syntax, `expand` reads macros by their definitions, and `mend` reads the rest by position.

mod arms;
pub(super) mod condition;
mod dialect;
mod directive;
mod expand;
mod known;
mod lexer;
mod macros;
mod mend;
mod modules;
mod need;
mod output;
mod repaired;
mod scan;
mod select;
mod substitute;
mod table;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::Arc;

use crate::facts::LanguageId;
use crate::index::language::Source;
pub(super) use repaired::*;
pub use scan::Scan;
pub(super) use scan::scan;
pub use table::{MacroContext, MacroTable};

/// Scans the text if the source brings no scan.
pub(super) fn repair_source(source: &Source) -> Repaired {
    let Source { language, text, .. } = *source;
    let scanned = source.scan.get().unwrap_or_else(|| Arc::new(scan(language.id, text)));
    repair(language.id, text, &scanned, source.context.get().unwrap_or(&MacroContext::default()))
}

pub(super) fn repair(language: LanguageId, text: &str, scan: &Scan, context: &MacroContext) -> Repaired {
    let is_cpp = if language == super::HEADER.id { scan.is_cpp } else { language != super::C.id };
    let text = &*crate::syntax::data::text_without_tables(text);
    let mut repaired = Repaired::new(if is_cpp { super::CPP.id } else { super::C.id }, text);
    let mut selection = select::select(text, is_cpp, &mut repaired);
    if is_cpp {
        modules::take_out(text, &mut selection.tokens, &mut repaired);
    }
    let expanded = expand::expand(&selection, context, is_cpp, &mut repaired);
    let mended = mend::mend(text, expanded, is_cpp, &mut repaired);
    repaired.spell(text, &mended);
    repaired
}
