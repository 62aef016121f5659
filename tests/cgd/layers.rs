//! Holds the layer invariants of `docs/architecture.md`, by the paths and the words in each source file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use cgd::index::language::lexicon::{PassageKind, passages};
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// The folders of `src/`, lowest first. Each may use its own floor and those below.
const FLOORS: &[&[&str]] = &[
    &["cancel", "paths", "platform", "protocol", "config"],
    &["facts", "flow"],
    &["index", "resolve"],
    &["syntax"],
    &["lang"],
    &["project", "source", "store", "git"],
    &["query", "review"],
    &["tools"],
];

/// A crate, by its name or the start of it, and the folders that may name it.
const CONFINED_CRATES: &[(&str, &[&str])] = &[
    ("tree_sitter", &["src/syntax/", "src/lang/"]),
    ("sled", &["src/store/"]),
    ("gix", &["src/git/"]),
    ("tokio", &["daemon/"]),
    ("rmcp", &["daemon/"]),
    ("notify", &["daemon/"]),
];

const CLIENT_MODULES: &[&str] = &["protocol", "config", "platform"];

/// Where a string that is a keyword can only be about some language. Above these, such words are also those of
/// arguments and results.
const READERS_OF_CODE: &[&str] =
    &["src/index/", "src/resolve/", "src/syntax/walk/", "src/syntax/recovery/", "src/review/"];
/// Words that only one language or its tools have, beside the names of the languages.
const FOREIGN_WORDS: &[&str] =
    &["cls", "crate", "derive", "hasattr", "node_modules", "prototype", "pyvenv", "setattr", "Self"];
/// It reads the command lines of compilers, which no language's files hold.
const COMPILERS_OWN: &str = "src/project/compile_commands/";

fn floor(module: &str) -> Option<usize> {
    FLOORS.iter().position(|floor| floor.contains(&module))
}

/// The folder of `src/` that a file is in.
fn module_of(file: &str) -> Option<&str> {
    file.strip_prefix("src/")?.split(['/', '.']).next()
}

/// What a file uses that its layer may not.
fn forbidden_paths(file: &str, text: &str) -> Vec<String> {
    let is_under = |folders: &[&str]| folders.iter().any(|folder| file.starts_with(folder));
    let is_forbidden = |path: &Vec<&str>| match path[..] {
        ["cgd", module, ..] if is_under(&["client/"]) => !CLIENT_MODULES.contains(&module),
        // What the clients use must not bring in the rest of the library.
        ["crate", module, ..] if is_under(&["src/protocol/", "src/platform/"]) => {
            !CLIENT_MODULES.contains(&module)
        }
        ["crate", "lang", language, ..] => !file.starts_with(&format!("src/lang/{language}/")),
        ["crate", "lang"] => true,
        ["crate", module, ..] => module_of(file).is_some_and(|own| floor(module) > floor(own)),
        [first, ..] => CONFINED_CRATES.iter().any(|(name, folders)| {
            first.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
                && !is_under(folders)
        }),
        [] => false,
    };
    paths(text).into_iter().filter(is_forbidden).map(|path| format!("{file}: {}", path.join("::"))).collect()
}

/// The words of some language that shared code has, outside its comments.
fn foreign_words(file: &str, text: &str) -> Vec<String> {
    if module_of(file).is_none_or(|module| module == "lang") || file.starts_with(COMPILERS_OWN) {
        return Vec::new();
    }
    let languages = cgd::lang::all();
    let reads_code = READERS_OF_CODE.iter().any(|folder| file.starts_with(folder));
    let is_language = |word: &str| word.len() > 2 && languages.by_name(&word.to_lowercase()).is_some();
    let is_foreign_word = |word: &str| {
        FOREIGN_WORDS.contains(&word) || word.starts_with("__") || reads_code && is_language(word)
    };
    let is_foreign = |string: &&str| {
        languages.by_name(string).is_some()
            || string.strip_prefix('.').is_some_and(|it| languages.by_extension(it).is_some())
            || reads_code && languages.sources().any(|language| language.lexicon.keywords.has(string))
            || string.split(|it| !is_word(it)).any(is_foreign_word)
    };
    let (mut code, mut strings, mut end) = (String::new(), Vec::new(), 0);
    for passage in passages(languages.by_name("rust").unwrap().lexicon, text) {
        code.extend([&text[end..passage.whole.start], " "]);
        strings.extend((passage.kind == PassageKind::String).then(|| &text[passage.content]));
        end = passage.whole.end;
    }
    code += &text[end..];
    let names =
        code.split(|it: char| !it.is_alphanumeric()).filter(|word| is_language(word) && *word != "rust");
    strings.into_iter().filter(is_foreign).chain(names).map(|word| format!("{file}: {word}")).collect()
}

/// The groups of folders that use each other.
fn cycles(files: &[(String, String)]) -> Vec<String> {
    let mut graph = DiGraph::<&str, ()>::new();
    let nodes = FLOORS.concat().into_iter().map(|module| (module, graph.add_node(module))).collect_vec();
    let node = |module: &str| nodes.iter().find(|(name, _)| *name == module).map(|(_, node)| *node);
    for (file, text) in files {
        let used = paths(text).into_iter().filter(|path| path[0] == "crate").filter_map(|path| node(path[1]));
        for to in used.collect::<BTreeSet<_>>() {
            graph.extend_with_edges(module_of(file).and_then(node).map(|from| (from, to)));
        }
    }
    let groups = kosaraju_scc(&graph).into_iter().filter(|group| group.len() > 1);
    groups.map(|group| group.into_iter().map(|node| graph[node]).sorted().join(" ")).collect()
}

/// Each path with a `::` in it, with the groups of `use` lines spelt out.
fn paths(text: &str) -> Vec<Vec<&str>> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let (mut found, mut groups, mut path) = (Vec::new(), Vec::<Vec<&str>>::new(), Vec::new());
    let mut previous = "";
    for token in code.flat_map(tokens) {
        match token {
            "::" => {}
            "{" if previous == "::" => groups.push(std::mem::take(&mut path)),
            _ if previous == "::" && token.starts_with(is_word) && !path.is_empty() => path.push(token),
            _ => {
                found.extend(Some(std::mem::take(&mut path)).filter(|path| path.len() > 1));
                if token == "}" {
                    groups.pop();
                } else if token.starts_with(is_word) {
                    path = groups.last().into_iter().flatten().copied().chain([token]).collect();
                }
            }
        }
        previous = token;
    }
    found
}

/// Words, `::` and single marks.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let first = line.chars().next()?;
        let length = match first {
            ':' if line.starts_with("::") => 2,
            _ if is_word(first) => line.find(|next| !is_word(next)).unwrap_or(line.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, line) = line.split_at(length);
        Some(token)
    })
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Each path and text of the product, without its tests.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = Vec::new();
    for folder in ["src", "daemon", "client"] {
        for path in ignore::Walk::new(root.join(folder)).map(|entry| entry.unwrap().into_path()) {
            let file = path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
            if file.ends_with(".rs") && !file.ends_with("/tests.rs") {
                let text = fs::read_to_string(&path).unwrap();
                files.push((file, text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()));
            }
        }
        assert!(files.last().unwrap().0.starts_with(folder), "{folder} has moved");
    }
    files
}

#[test]
fn each_layer_keeps_to_what_it_may_use() {
    let files = sources();
    let modules = files.iter().filter_map(|(file, _)| module_of(file)).filter(|&module| module != "lib");
    assert_eq!(
        modules.filter(|module| floor(module).is_none()).collect_vec(),
        [""; 0],
        "these have no floor"
    );
    assert_eq!(files.iter().flat_map(|(file, text)| forbidden_paths(file, text)).collect_vec(), [""; 0]);
}

#[test]
fn no_folders_use_each_other() {
    assert_eq!(cycles(&sources()), [""; 0]);
}

#[test]
fn shared_code_has_no_word_of_a_language() {
    assert_eq!(sources().iter().flat_map(|(file, text)| foreign_words(file, text)).collect_vec(), [""; 0]);
}

#[test]
fn a_breach_is_seen_however_it_is_written() {
    for (file, text) in [
        ("src/query/a.rs", "use tree_sitter::Node;"),
        ("src/index/a.rs", "fn f(db: sled::Db) {}"),
        ("src/project/a.rs", "use {std::fs, gix_index::File};"),
        ("client/a.rs", "use cgd::{protocol::{Code, Error},\n index::Snapshot};"),
        ("src/protocol/a.rs", "use crate::facts::Facts;"),
        ("src/tools/a.rs", "use crate::lang::cpp::CPP;"),
        ("src/project/a.rs", "use crate::lang;"),
        ("src/lang/python/a.rs", "use crate::lang::rust::RUST;"),
        ("src/index/a.rs", "use crate::syntax::Tree;"),
    ] {
        assert_eq!(forbidden_paths(file, text).len(), 1, "{text}");
    }
    for (file, text) in [
        ("src/query/a.rs", r#"if language.name == "c" {}"#),
        ("src/query/a.rs", r#"path.ends_with(".py")"#),
        ("src/resolve/a.rs", r#"name!("default")"#),
        ("src/review/a.rs", r#"line.contains("hasattr(")"#),
        ("src/source/a.rs", r#"["__pycache__"]"#),
        ("src/flow/a.rs", "// Python\nlet is_python = true;"),
    ] {
        assert_eq!(foreign_words(file, text).len(), 1, "{text}");
    }
    let files =
        [("src/index/a.rs", "use crate::resolve::Rules;"), ("src/resolve/a.rs", "use crate::index::File;")];
    assert_eq!(cycles(&files.map(|(file, text)| (file.into(), text.into()))), ["index resolve"]);
}
