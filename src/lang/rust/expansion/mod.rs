//! `macro_rules!`: `table` finds the definitions that a file uses, and `rules` applies one.

mod fragments;
mod rules;
mod table;

pub use rules::{Expanded, expand};
pub use table::{Definition, MacroContext, MacroTable};
