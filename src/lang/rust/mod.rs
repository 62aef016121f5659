//! Rust, read without Cargo or a compiler: `extract` turns syntax into facts, `modules` and `crates`
//! follow paths to files, `cfg` tells what is built, and `std.prelude` describes the standard library.

mod arms;
mod attributes;
mod cfg;
mod conventions;
mod crates;
mod dialect;
mod expansion;
mod extract;
mod features;
mod flags;
mod flow;
mod grammar;
mod http;
mod inputs;
mod macro_scope;
mod macros;
mod manifests;
mod modules;
mod platform;
mod respelling;
mod runner;
mod tokens;
mod traits;
mod typing;

use crate::facts::LanguageId;
use crate::index::language::{Expansion, Language, Role};
use crate::resolve::Binder;
use crate::resolve::infer::Inferred;
use crate::syntax::manifest::manifest;

pub(super) static LANGUAGES: &[&Language] = &[&RUST, &CARGO, &CARGO_CONFIGURATION];

pub(super) static RUST: Language = Language {
    id: LanguageId(30),
    name: "rust",
    family: "rust",
    version: env!("CGD_RUST_HASH"),
    extensions: &["rs"],
    role: Role::Source,
    separator: "::",
    lexicon: &conventions::LEXICON,
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-rust",
    prelude: include_str!("std.prelude"),
    binder: &Binder(&Inferred(dialect::Rust)),
    blind_spots: "what procedural macros and derives generate is not seen, and a trait's method is not followed to its impls",
    lower: Some(flow::lower),
    routing: Some(&http::ROUTING),
    expansion: Some(&Expansion::by::<expansion::MacroTable>()),
    regions: None,
    extract: extract::extract,
};

pub(super) static CARGO: Language =
    manifest(&RUST, LanguageId(31), |name| name == manifests::MANIFEST, manifests::extract);

static CARGO_CONFIGURATION: Language =
    manifest(&RUST, LanguageId(32), |name| name == manifests::CONFIGURATION, manifests::extract_flags);
