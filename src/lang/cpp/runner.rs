//! GoogleTest, through CTest.

use itertools::Itertools;

use crate::index::language::conventions::Words;
use crate::index::language::runners::{Command, Runner, Suite, TestCase};

pub const RUNNER: Runner = Runner { name, manifests: Words::NONE, commands };

/// `Suite.Name`, from a head such as `TEST_F(Suite, Name)`.
fn name(test: &TestCase) -> String {
    let inside =
        test.outline.signature(test.decl).split_once('(').map_or("", |it| it.1.trim_end_matches(')'));
    match inside.split_once(',') {
        Some((suite, name)) if !suite.contains('"') => format!("{}.{}", suite.trim(), name.trim()),
        _ if inside.is_empty() => test.decl.name.to_string(),
        _ => inside.split('"').nth(1).unwrap_or(inside).to_owned(),
    }
}

/// Every binary of tests obeys the variable, so none need be named. Parameters and types add to a test's name.
fn commands(suite: &Suite) -> Vec<Command> {
    let forms = |(group, name): (&str, &str)| format!("{group}.{name}:*/{group}.{name}/*:*{group}/*.{name}");
    let filter = suite.names().filter_map(|name| name.split_once('.')).map(forms).join(":");
    let words = [format!("GTEST_FILTER={filter}"), "ctest".into(), "--test-dir".into(), "build".into()];
    Vec::from_iter((!filter.is_empty()).then(|| Command::new("env", words)))
}
