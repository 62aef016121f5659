//! Vitest, Jest, and the other runners that a package names.

use itertools::Itertools;

use crate::index::language::conventions::Words;
use crate::index::language::runners::{Command, Runner, Suite, TestCase, operand};

pub const RUNNER: Runner = Runner { name, manifests: Words("package.json"), commands };

/// The titles of its groups, then its own.
fn name(test: &TestCase) -> String {
    format!("{} {}", test.decl.scope, test.decl.name).trim_start().to_owned()
}

fn commands(suite: &Suite) -> Vec<Command> {
    let runners = [
        ("vitest", "npx vitest run", "--testNamePattern"),
        ("jest", "npx jest --runTestsByPath", "--testNamePattern"),
        ("mocha", "npx mocha", "--grep"),
        ("playwright", "npx playwright test", "--grep"),
        ("node --test", "node --test", "--test-name-pattern"),
    ];
    let is_named = |runner: &str| suite.manifest.1.contains(runner);
    let has_settings = |runner: &str| match runner {
        "vitest" => (suite.find_above)(Words("vitest.*")).is_some(),
        _ => runner == "jest" && (suite.find_above)(Words("jest.config.*")).is_some(),
    };
    let runner =
        runners.iter().find(|it| is_named(it.0)).or_else(|| runners.iter().find(|it| has_settings(it.0)));
    let (_, start, filter) = runner.unwrap_or(&("", "npm test --", "--testNamePattern"));
    let (whole, partial): (Vec<_>, Vec<_>) = suite.files.iter().partition(|file| file.is_whole);
    let titles = partial.iter().flat_map(|file| &file.names).map(|title| pattern(title)).unique().join("|");
    let groups = [(whole, Vec::new()), (partial, vec![format!("{filter}={titles}")])];
    let command = |(files, filter): (Vec<&_>, Vec<String>)| {
        let paths = files
            .iter()
            .map(|file: &&crate::index::language::runners::TestFile| operand(suite.within(file.path)));
        Command { folder: suite.folder().into(), ..Command::new(start, filter.into_iter().chain(paths)) }
    };
    groups.into_iter().filter(|it| !it.0.is_empty()).map(command).collect()
}

/// A title may have slots that a template or a table fills.
fn pattern(title: &str) -> String {
    static SLOT: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"\$\{[^}]*\}|\$[\w.]+|%[sdifjop#]").expect("a valid pattern")
    });
    let escaped = |text: &str| {
        text.chars()
            .flat_map(|it| r"\^$.|?*+()[]{}".contains(it).then_some('\\').into_iter().chain([it]))
            .collect::<String>()
    };
    SLOT.split(title).map(escaped).join(".*") + "$"
}
