//! The code of languages that have C's statements, and classes with overloads.
//!
//! A language says which [`Shape`] each of its nodes has. From that, [`Reader`] makes the facts of a body and
//! [`lower`] its flow, so a language reads only its declarations, its types and its patterns by itself.
//! `resolve::infer::nominal` says what the terms mean.

mod flow;
mod read;
mod shapes;

pub use flow::lower;
pub use read::{Protocols, Reader, Reading};
pub use shapes::*;

use super::heads;
use crate::facts::{Decl, Flags};
use crate::index::language::conventions::{Head, Words};

/// Reads a signature in which the result stands before the name, after any of these modifiers.
pub fn head(text: &str, function: &Decl, modifiers: Words) -> Head {
    let before = heads::find_word(text, &function.name).map_or("", |name| &text[..name.start]);
    let words = before.split_whitespace().skip_while(|word| modifiers.has(word));
    let result = Some(words.collect::<Vec<_>>().join(" "));
    Head {
        result: result.filter(|it| !it.is_empty() && !function.has(Flags::CONSTRUCTOR)),
        ..heads::read(text, function, |_, _| String::new())
    }
}
