//! Repairs small projects, and compares the text that the parser is given.

mod conditionals;
mod definitions;
mod properties;
mod shapes;
mod table;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use expect_test::Expect;
use itertools::Itertools;

use super::{MacroTable, Repaired, Scan, repair, scan};
use crate::facts::LanguageId;
use crate::index::language::Expander;
use crate::lang::cpp::{C, CPP, HEADER};

fn language(path: &str) -> LanguageId {
    match path.rsplit('.').next() {
        Some("c") => C.id,
        Some("h") => HEADER.id,
        _ => CPP.id,
    }
}

/// The files of a text in which `//- path` lines start each.
fn files(fixture: &str) -> Vec<(&str, &str)> {
    fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()).collect()
}

fn scans(files: &[(&str, &str)]) -> BTreeMap<Arc<str>, Option<Arc<Scan>>> {
    files.iter().map(|&(path, text)| (path.into(), Some(Arc::new(scan(language(path), text))))).collect()
}

fn update(table: &mut MacroTable, files: &[(&str, &str)]) -> Vec<Arc<str>> {
    table.update(scans(files), &Arc::default(), &BTreeMap::new())
}

fn repair_in(table: &MacroTable, (path, text): (&str, &str)) -> Repaired {
    repair(language(path), text, &scan(language(path), text), &table.context(path))
}

/// Repairs the last file of a fixture.
fn repair_last(fixture: &str) -> (Repaired, &str) {
    let (files, mut table) = (files(fixture), MacroTable::default());
    update(&mut table, &files);
    let last = files[files.len() - 1];
    (repair_in(&table, last), last.1)
}

/// The repaired text of the last file must parse without an error.
fn check(fixture: &str, expected: Expect) {
    let (repaired, source) = repair_last(fixture);
    let mut shown = repaired.text.lines().map(str::trim).join("\n") + "\n";
    for aside in &repaired.asides {
        writeln!(shown, "aside: {}", &source[aside.source.clone()]).unwrap();
    }
    for test in &repaired.tests {
        writeln!(shown, "test: {} in {:?}", repaired.text[test.head.clone()].trim(), test.fixture).unwrap();
    }
    for range in &repaired.exports {
        writeln!(shown, "export: {}", repaired.text[range.clone()].trim()).unwrap();
    }
    expected.assert_eq(&shown);
    let grammar = if repaired.language == C.id { tree_sitter_c::LANGUAGE } else { tree_sitter_cpp::LANGUAGE };
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&grammar.into()).unwrap();
    assert!(!parser.parse(&repaired.text, None).unwrap().root_node().has_error(), "{shown}");
}
