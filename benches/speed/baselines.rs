//! What cgd is compared with: parsing each file once, and one text search.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use cgd::index::language::Source;
use cgd::{lang, source};
use serde_json::Value;
use tree_sitter::{Language, Parser};

use crate::common::run;
use crate::table::median;
use crate::usage::{cpu_seconds, timed};

const SEARCHES: usize = 15;

/// The CPU seconds of reading and parsing the files that an index holds, given its status.
pub fn floor(root: &Path, status: &Value) -> f64 {
    let skipped = status["skipped"].as_array().expect("a list of skipped files");
    let skipped: BTreeSet<_> =
        skipped.iter().filter_map(|row| Some(root.join(row["path"].as_str()?))).collect();
    let walk = ignore::WalkBuilder::new(root).hidden(false).parents(false).require_git(false).build();
    let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let paths = files
        .map(ignore::DirEntry::into_path)
        .filter(|path| !skipped.contains(path) && !source::holds_secrets(&path.to_string_lossy()));
    let files: Vec<_> = paths.filter_map(|path| Some((grammar(&path)?, path))).collect();
    assert_eq!(status["files"], files.len(), "cgd and the floor read the same files");

    let mut parser = Parser::new();
    let before = cpu_seconds(std::process::id());
    for (grammar, path) in &files {
        parser.set_language(grammar).expect("the grammar suits the parser");
        let text = std::fs::read(path).expect("the corpus is readable");
        std::hint::black_box(parser.parse(text, None));
    }
    cpu_seconds(std::process::id()) - before
}

/// The one that cgd uses, which for a header depends on its text.
fn grammar(path: &Path) -> Option<Language> {
    let language = lang::all().by_file_name(path.file_name()?.to_str()?).filter(|it| !it.is_manifest())?;
    let read_as = || {
        let text = source::decode(&std::fs::read(path).expect("the corpus is readable"));
        let claimed = lang::all().claiming(&path.to_string_lossy(), &text);
        let facts = Source::alone(claimed.unwrap_or(language), &text).facts();
        facts.map_or(language, |facts| lang::all().by_id(facts.outline.language))
    };
    let language = if language.name == "c-or-cpp" { read_as() } else { language };
    Some(match language.parser_id {
        "tree-sitter-cpp" => tree_sitter_cpp::LANGUAGE.into(),
        "tree-sitter-c" => tree_sitter_c::LANGUAGE.into(),
        "tree-sitter-c-sharp" => tree_sitter_c_sharp::LANGUAGE.into(),
        "tree-sitter-java" => tree_sitter_java::LANGUAGE.into(),
        "tree-sitter-go" => tree_sitter_go::LANGUAGE.into(),
        "tree-sitter-rust" => tree_sitter_rust::LANGUAGE.into(),
        "tree-sitter-typescript" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        "tree-sitter-tsx" => tree_sitter_typescript::LANGUAGE_TSX.into(),
        "tree-sitter-javascript" => tree_sitter_javascript::LANGUAGE.into(),
        "tree-sitter-python" => tree_sitter_python::LANGUAGE.into(),
        "tree-sitter-bash" => tree_sitter_bash::LANGUAGE.into(),
        "tree-sitter-dart" => tree_sitter_dart::LANGUAGE.into(),
        "tree-sitter-elixir" => tree_sitter_elixir::LANGUAGE.into(),
        "tree-sitter-kotlin" => tree_sitter_kotlin_ng::LANGUAGE.into(),
        "tree-sitter-lua" => tree_sitter_lua::LANGUAGE.into(),
        "tree-sitter-objc" => tree_sitter_objc::LANGUAGE.into(),
        "tree-sitter-php" => tree_sitter_php::LANGUAGE_PHP.into(),
        "tree-sitter-protobuf" => tree_sitter_proto::LANGUAGE.into(),
        "tree-sitter-ruby" => tree_sitter_ruby::LANGUAGE.into(),
        "tree-sitter-scala" => tree_sitter_scala::LANGUAGE.into(),
        "tree-sitter-swift" => tree_sitter_swift::LANGUAGE.into(),
        "tree-sitter-zig" => tree_sitter_zig::LANGUAGE.into(),
        other => panic!("the floor has no grammar for {other}"),
    })
}

/// The seconds that ripgrep takes to find a word in the warm tree.
pub fn grep(root: &Path, word: &str) -> f64 {
    let search = || timed(|| run(Command::new("rg").args(["-j2", "-w", word, "."]).current_dir(root))).1;
    median(std::iter::repeat_with(search).take(SEARCHES))
}
