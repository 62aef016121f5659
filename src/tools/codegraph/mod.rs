//! The `codegraph` family: answers in plain text, where finding nothing is no error.

mod file_symbols;

pub(super) use file_symbols::FileSymbols;

/// No answer of this family is longer.
const MAX_ANSWER_BYTES: usize = 15_000;
