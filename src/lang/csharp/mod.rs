//! C#, read with no SDK and no assembly: `directives` prepares the text, `shapes` and `extract` turn syntax into
//! facts, `scopes` follows usings and projects, `typing` converts values, and `std.prelude` describes .NET.

mod conventions;
mod directives;
mod extract;
mod grammar;
mod http;
mod manifests;
mod runner;
mod scopes;
mod shapes;
mod typing;

use crate::facts::LanguageId;
use crate::index::language::{Language, Role};
use crate::resolve::Binder;
use crate::resolve::infer::Inferred;
use crate::resolve::infer::nominal::Classes;
use crate::syntax::manifest::manifest;
use crate::syntax::nominal;

pub(super) static LANGUAGES: &[&Language] = &[&CSHARP, &PROJECT, &SHARED_SETTINGS];

static CSHARP: Language = Language {
    id: LanguageId(60),
    name: "csharp",
    family: "csharp",
    version: env!("CGD_CSHARP_HASH"),
    extensions: &["cs"],
    role: Role::Source,
    separator: ".",
    lexicon: &conventions::LEXICON,
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-c-sharp",
    prelude: include_str!("std.prelude"),
    expansion: None,
    regions: None,
    extract: extract::extract,
    binder: &Binder(&Inferred(Classes(typing::CSharp))),
    blind_spots: "calls through delegates, `dynamic`, reflection and generated code are not followed",
    lower: Some(|source, functions| {
        Ok(nominal::lower(source, grammar::parse(source.text)?.0.root(), functions))
    }),
    routing: Some(&http::ROUTING),
};

static PROJECT: Language =
    manifest(&CSHARP, LanguageId(61), |name| name.ends_with(".csproj"), manifests::project);

static SHARED_SETTINGS: Language = manifest(
    &CSHARP,
    LanguageId(62),
    |name| matches!(name, "Directory.Build.props" | "Directory.Build.targets"),
    manifests::shared,
);
