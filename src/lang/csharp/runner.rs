//! `dotnet test`.

use itertools::Itertools;

use crate::index::language::conventions::Words;
use crate::index::language::runners::{Command, Runner, Suite, TestCase, operand};

pub const RUNNER: Runner = Runner { name, manifests: Words("*.csproj"), commands };

/// `Shop.Outer+Inner.Method`.
fn name(test: &TestCase) -> String {
    let classes =
        std::iter::successors(test.decl.parent, |&id| test.outline[id].parent).map(|id| &test.outline[id]);
    let classes = classes.filter(|it| it.kind.is_type()).collect_vec();
    let namespace = classes
        .last()
        .map(|it| it.scope)
        .filter(|it| !it.is_empty())
        .map(|it| format!("{it}."))
        .unwrap_or_default();
    format!("{namespace}{}.{}", classes.iter().rev().map(|it| it.name).join("+"), test.decl.name)
}

fn commands(suite: &Suite) -> Vec<Command> {
    let filters = suite.files.iter().flat_map(|file| {
        file.names.iter().map(|name| match name.rsplit_once('.').filter(|_| file.is_whole) {
            Some((class, _)) => format!("FullyQualifiedName~{class}."),
            None => format!("FullyQualifiedName={name}"),
        })
    });
    let project = (!suite.manifest.0.is_empty()).then(|| operand(suite.manifest.0));
    vec![Command::new(
        "dotnet test",
        project.into_iter().chain(["--filter".into(), filters.unique().join("|")]),
    )]
}
