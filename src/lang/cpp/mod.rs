//! C and C++, read without a build: `preprocess` repairs the text, `extract` turns its syntax tree
//! into facts, and `rules` binds names.

mod conventions;
mod extract;
mod flags;
mod flow;
mod includes;
pub(super) mod preprocess;
mod rules;

use super::Language;
use crate::facts::LanguageId;

pub(super) static LANGUAGES: &[&Language] = &[&CPP, &C, &HEADER];

pub(super) static CPP: Language = Language {
    id: LanguageId(0),
    name: "cpp",
    family: "c",
    extensions: &[
        "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tcc", "tpp", "txx", "cppm",
        "ccm", "cxxm", "c++m", "ixx", "mpp",
    ],
    manifest_name: None,
    separator: "::",
    lexicon: &super::prose::C,
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-cpp",
    rules: &rules::CppRules,
    blind_spots: "calls through function pointers, virtual dispatch, template parameters and macros that \
        paste names may be missing or guessed",
    lower: Some(flow::lower),
    route_segment: None,
    scan: preprocess::scan,
    extract: extract::extract,
};

pub(super) static C: Language =
    Language { id: LanguageId(1), name: "c", extensions: &["c"], parser_id: "tree-sitter-c", ..CPP };

/// A file that its scan finds to be C or C++. Its facts carry one of those two ids.
pub(super) static HEADER: Language =
    Language { id: LanguageId(2), name: "c-or-cpp", extensions: &["h"], ..CPP };
