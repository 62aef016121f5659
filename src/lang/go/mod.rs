//! Go, read without its toolchain: `extract` turns syntax into facts, `packages` follows imports, `builds` tells
//! which files go together, `typing` finds members, and `std.prelude` describes the standard library.

mod builds;
mod checks;
mod conventions;
mod dialect;
mod extract;
mod flags;
mod flow;
mod grammar;
mod http;
mod manifests;
mod packages;
mod runner;
mod typing;

use crate::facts::LanguageId;
use crate::index::language::{Language, Role};
use crate::resolve::Binder;
use crate::resolve::infer::Inferred;
use crate::syntax::manifest::manifest;

pub(super) static LANGUAGES: &[&Language] = &[&GO, &MANIFEST];

static GO: Language = Language {
    id: LanguageId(40),
    name: "go",
    family: "go",
    version: env!("CGD_GO_HASH"),
    extensions: &["go"],
    role: Role::Source,
    separator: ".",
    lexicon: &conventions::LEXICON,
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-go",
    prelude: include_str!("std.prelude"),
    expansion: None,
    regions: None,
    extract: extract::extract,
    binder: &Binder(&Inferred(dialect::Go)),
    blind_spots: "calls through function values, reflection and templates are not followed",
    lower: Some(flow::lower),
    routing: Some(&http::ROUTING),
};

static MANIFEST: Language =
    manifest(&GO, LanguageId(41), |name| matches!(name, "go.mod" | "go.work"), manifests::extract);
