//! TypeScript and JavaScript, with or without JSX: one family, read by one extractor.

mod checks;
mod components;
mod conventions;
mod dialect;
mod extract;
mod flags;
mod flow;
mod grammar;
mod http;
mod manifests;
mod modules;
mod options;
mod runner;
mod shapes;

use crate::facts::LanguageId;
use crate::index::language::{Language, Role};
use crate::resolve::Binder;
use crate::resolve::infer::Inferred;
use crate::syntax::manifest::manifest;

/// The name of the method that makes an object callable.
const CALL_METHOD: &str = "()";
const CONSTRUCTOR: &str = "constructor";

pub(super) static LANGUAGES: &[&Language] = &[
    &TYPESCRIPT,
    &TSX,
    &JAVASCRIPT,
    &VUE,
    &SVELTE,
    &ASTRO,
    &TSCONFIG,
    &PACKAGE,
    &LERNA,
    &PNPM_WORKSPACE,
    &ANY_JSON,
];

pub(super) static TYPESCRIPT: Language = Language {
    id: LanguageId(10),
    name: "typescript",
    family: "javascript",
    version: env!("CGD_TYPESCRIPT_HASH"),
    extensions: &["ts", "mts", "cts"],
    role: Role::Source,
    separator: ".",
    lexicon: &conventions::LEXICON,
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-typescript",
    prelude: include_str!("prelude.d.ts"),
    binder: &Binder(&Inferred(dialect::TypeScript)),
    blind_spots: "calls through `any`, computed keys, callbacks and the types of libraries may be missing or \
        guessed",
    lower: Some(flow::lower),
    routing: Some(&http::ROUTING),
    expansion: None,
    regions: None,
    extract: extract::extract,
};

pub(super) static TSX: Language = Language {
    id: LanguageId(11),
    name: "tsx",
    extensions: &["tsx"],
    parser_id: "tree-sitter-tsx",
    ..TYPESCRIPT
};

pub(super) static JAVASCRIPT: Language = Language {
    id: LanguageId(12),
    name: "javascript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    parser_id: "tree-sitter-javascript",
    ..TYPESCRIPT
};

static VUE: Language = Language {
    id: LanguageId(70),
    name: "vue",
    extensions: &["vue"],
    regions: Some(components::vue),
    ..TYPESCRIPT
};

static SVELTE: Language = Language {
    id: LanguageId(71),
    name: "svelte",
    extensions: &["svelte"],
    regions: Some(components::svelte),
    ..TYPESCRIPT
};

static ASTRO: Language = Language {
    id: LanguageId(72),
    name: "astro",
    extensions: &["astro"],
    regions: Some(components::astro),
    ..TYPESCRIPT
};

pub(super) static TSCONFIG: Language =
    manifest(&TYPESCRIPT, LanguageId(13), manifests::is_tsconfig, manifests::tsconfig);

pub(super) static PACKAGE: Language =
    manifest(&TYPESCRIPT, LanguageId(14), |name| name == "package.json", manifests::package);

static LERNA: Language = manifest(&TYPESCRIPT, LanguageId(16), |name| name == "lerna.json", manifests::lerna);

static PNPM_WORKSPACE: Language = manifest(
    &TYPESCRIPT,
    LanguageId(17),
    |name| name == manifests::PNPM_WORKSPACE,
    manifests::pnpm_workspace,
);

static ANY_JSON: Language = Language {
    role: Role::PossibleManifest(manifests::may_be_extended),
    ..manifest(&TYPESCRIPT, LanguageId(15), manifests::may_be_extended, manifests::extended)
};
