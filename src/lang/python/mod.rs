//! Python: `extract` turns its syntax tree into facts, `flow` lowers its bodies, and `modules`
//! finds what an import means.

mod bindings;
mod checks;
mod conventions;
mod dialect;
mod django;
mod extensions;
mod extract;
mod flags;
mod flow;
mod grammar;
mod http;
mod manifests;
mod modules;
mod pytest;
mod runner;
mod shapes;
mod stated_paths;
#[cfg(test)]
mod tests;

use crate::facts::LanguageId;
use crate::index::language::{Language, Role};
use crate::resolve::Binder;
use crate::resolve::infer::Inferred;
use crate::syntax::manifest::manifest;

pub(super) static LANGUAGES: &[&Language] = &[&PYTHON, &TOML, &INI, &REQUIREMENTS, &PYRIGHT];

pub(super) static PYTHON: Language = Language {
    id: LanguageId(20),
    name: "python",
    family: "python",
    version: env!("CGD_PYTHON_HASH"),
    extensions: &["py", "pyi", "pyw"],
    role: Role::Source,
    separator: ".",
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-python",
    prelude: include_str!("prelude.pyi"),
    binder: &Binder(&Inferred(dialect::Python)),
    blind_spots: "receivers that nothing annotates or constructs, `getattr`, monkey-patching and what a \
        decorator puts in a function's place are not seen",
    lexicon: &conventions::LEXICON,
    lower: Some(flow::lower),
    routing: Some(&http::ROUTING),
    expansion: None,
    regions: None,
    extract: extract::extract,
};

static TOML: Language = manifest(&PYTHON, LanguageId(21), manifests::is_toml, manifests::toml);

static INI: Language = manifest(&PYTHON, LanguageId(22), manifests::is_ini, manifests::ini);

static REQUIREMENTS: Language =
    manifest(&PYTHON, LanguageId(23), manifests::is_requirements, manifests::requirements);

static PYRIGHT: Language =
    manifest(&PYTHON, LanguageId(24), |name| name == "pyrightconfig.json", manifests::pyright);
