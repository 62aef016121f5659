//! C and C++, read without a build: `preprocess` repairs the text, `extract` turns its syntax tree
//! into facts, and `rules` binds names.

mod conventions;
mod extract;
mod flags;
mod flow;
mod includes;
mod preprocess;
mod rules;
mod runner;

use crate::facts::LanguageId;
use crate::index::language::{Expansion, Language, Role};
use crate::resolve::Binder;

pub(super) static LANGUAGES: &[&Language] = &[&CPP, &C, &HEADER];

pub(super) static CPP: Language = Language {
    id: LanguageId(0),
    name: "cpp",
    family: "c",
    version: env!("CGD_CPP_HASH"),
    extensions: &[
        "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tcc", "tpp", "txx", "cppm",
        "ccm", "cxxm", "c++m", "ixx", "mpp", "cu", "cuh",
    ],
    role: Role::Source,
    separator: "::",
    lexicon: &conventions::LEXICON,
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-cpp",
    prelude: include_str!("rules/prelude.hpp"),
    binder: &Binder(&rules::CppRules),
    blind_spots: "calls through function pointers, virtual dispatch, template parameters and macros that \
        paste names may be missing or guessed",
    lower: Some(flow::lower),
    routing: None,
    expansion: Some(&Expansion::by::<preprocess::MacroTable>()),
    regions: None,
    extract: extract::extract,
};

pub(super) static C: Language =
    Language { id: LanguageId(1), name: "c", extensions: &["c"], parser_id: "tree-sitter-c", ..CPP };

/// A file that its scan finds to be C or C++. Its facts carry one of those two ids. By a custom of Unix
/// compilers an upper-case `.C` is C++, and by that of DOS it is C.
pub(super) static HEADER: Language =
    Language { id: LanguageId(2), name: "c-or-cpp", extensions: &["h", "C"], ..CPP };
