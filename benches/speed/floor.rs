//! The floor: reading and parsing each source file once, and nothing else.

use std::path::Path;

use tree_sitter::{Language, Parser};

use crate::usage::Usage;

/// How many files there were, and the CPU seconds that they took.
pub fn parse_all(root: &Path) -> (usize, f64) {
    let walk = ignore::WalkBuilder::new(root).hidden(false).parents(false).require_git(false).build();
    let paths = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let files: Vec<_> = paths.filter_map(|entry| Some((grammar(entry.path())?, entry.into_path()))).collect();

    let mut parser = Parser::new();
    let before = Usage::of_self();
    for (grammar, path) in &files {
        parser.set_language(grammar).expect("the grammar suits the parser");
        let text = std::fs::read(path).expect("the corpus is readable");
        std::hint::black_box(parser.parse(text, None));
    }
    (files.len(), Usage::of_self().cpu_seconds - before.cpu_seconds)
}

fn grammar(path: &Path) -> Option<Language> {
    match cgd::lang::by_extension(path.extension()?.to_str()?)?.parser_id {
        "tree-sitter-c" => Some(tree_sitter_c::LANGUAGE.into()),
        "tree-sitter-cpp" => Some(tree_sitter_cpp::LANGUAGE.into()),
        "tree-sitter-rust" => Some(tree_sitter_rust::LANGUAGE.into()),
        "tree-sitter-typescript" => Some(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        "tree-sitter-tsx" => Some(tree_sitter_typescript::LANGUAGE_TSX.into()),
        "tree-sitter-javascript" => Some(tree_sitter_javascript::LANGUAGE.into()),
        "tree-sitter-python" => Some(tree_sitter_python::LANGUAGE.into()),
        other => panic!("the floor has no grammar for {other}"),
    }
}
