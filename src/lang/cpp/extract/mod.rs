//! Turns the syntax tree of repaired text into facts.

use super::preprocess::{MacroContext, Scan};
use crate::facts::{Facts, FactsBuilder, LanguageId};
use crate::lang::Refusal;

pub(super) fn extract(
    language: LanguageId,
    text: &str,
    _: &Scan,
    _: &MacroContext,
) -> Result<Facts, Refusal> {
    Ok(FactsBuilder::new(language, text).finish())
}
