//! Python: `extract` turns its syntax tree into facts, `flow` lowers its bodies, and `modules`
//! finds what an import means.

mod bindings;
mod conventions;
mod dialect;
mod extract;
mod flow;
mod grammar;
mod manifests;
mod modules;
mod shapes;
mod stated_paths;
#[cfg(test)]
mod tests;
mod wiring;

use super::manifest::manifest;
use super::{Language, no_scan, prose};
use crate::facts::LanguageId;
use crate::resolve::infer::Inferred;

pub(super) static LANGUAGES: &[&Language] = &[&PYTHON, &TOML, &INI, &REQUIREMENTS, &PYRIGHT];

pub(super) static PYTHON: Language = Language {
    id: LanguageId(20),
    name: "python",
    family: "python",
    extensions: &["py", "pyi", "pyw"],
    manifest_name: None,
    separator: ".",
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-python",
    rules: &Inferred(dialect::Python),
    blind_spots: "receivers that nothing annotates or constructs, `getattr`, monkey-patching and what a \
        decorator puts in a function's place are not seen",
    lexicon: &prose::PYTHON,
    lower: Some(flow::lower),
    route_segment: Some(wiring::segment),
    scan: no_scan,
    extract: extract::extract,
};

static TOML: Language = manifest(&PYTHON, LanguageId(21), manifests::is_toml, manifests::toml);

static INI: Language = manifest(&PYTHON, LanguageId(22), manifests::is_ini, manifests::ini);

static REQUIREMENTS: Language =
    manifest(&PYTHON, LanguageId(23), manifests::is_requirements, manifests::requirements);

static PYRIGHT: Language =
    manifest(&PYTHON, LanguageId(24), |name| name == "pyrightconfig.json", manifests::pyright);
