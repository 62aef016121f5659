//! Maven and Gradle.

use itertools::Itertools;

use crate::index::language::conventions::Words;
use crate::index::language::runners::{Command, Runner, Suite, TestCase, operand};

pub const RUNNER: Runner =
    Runner { name, manifests: Words("pom.xml build.gradle build.gradle.kts"), commands };

/// `shop.Outer$Inner#method`.
fn name(test: &TestCase) -> String {
    let classes =
        std::iter::successors(test.decl.parent, |&id| test.outline[id].parent).map(|id| &test.outline[id]);
    let classes = classes.filter(|it| it.kind.is_type()).collect_vec();
    let package = classes
        .last()
        .map(|it| it.scope)
        .filter(|it| !it.is_empty())
        .map(|it| format!("{it}."))
        .unwrap_or_default();
    format!("{package}{}#{}", classes.iter().rev().map(|it| it.name).join("$"), test.decl.name)
}

fn commands(suite: &Suite) -> Vec<Command> {
    let chosen = suite.files.iter().flat_map(|file| {
        file.names
            .iter()
            .map(|name| if file.is_whole { name.split('#').next().unwrap_or(name) } else { name })
    });
    if !suite.manifest.0.contains("build.gradle") {
        let module =
            (!suite.folder().is_empty()).then(|| ["-pl".into(), operand(suite.folder()), "-am".into()]);
        let options = [
            format!("-Dtest={}", chosen.unique().join(",")),
            "-Dsurefire.failIfNoSpecifiedTests=false".into(),
        ];
        return vec![Command::new("mvn test", module.into_iter().flatten().chain(options))];
    }
    let program = (suite.find_above)(Words("gradlew")).map_or("gradle".into(), |path| format!("./{path}"));
    let project = (!suite.folder().is_empty()).then(|| ["-p".into(), operand(suite.folder())]);
    let filters = chosen.unique().flat_map(|name| ["--tests".into(), name.replace('#', ".")]);
    let words =
        [program].into_iter().chain(project.into_iter().flatten()).chain(["test".into()]).chain(filters);
    vec![Command { folder: String::new(), words: words.collect() }]
}
