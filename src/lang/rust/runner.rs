//! `cargo test`.

use itertools::Itertools;

use crate::index::language::conventions::Words;
use crate::index::language::runners::{Command, Runner, Suite, TestCase};

pub const RUNNER: Runner = Runner { name, manifests: Words("Cargo.toml"), commands };

/// The option that picks a file's crate, and the modules from its root down, by Cargo's usual layout.
fn place(path: &str) -> (Vec<String>, Vec<&str>) {
    let parts = path.trim_end_matches(".rs").split('/').collect_vec();
    let root = parts
        .iter()
        .rposition(|&it| it == "src")
        .or_else(|| parts.iter().rposition(|it| matches!(*it, "tests" | "benches" | "examples")));
    let (target, modules) = match &parts[root.unwrap_or(parts.len().saturating_sub(1))..] {
        ["src", "bin", name, rest @ ..] => (vec!["--bin", name], rest),
        ["src", rest @ ..] => (Vec::new(), rest),
        // A folder with no root of its own holds modules that several crates share.
        ["tests", name, rest @ ..] if rest.is_empty() || rest == ["main"] => (vec!["--test", name], rest),
        [_, _, rest @ ..] => (Vec::new(), rest),
        _ => (Vec::new(), &[][..]),
    };
    (
        target.into_iter().map(str::to_owned).collect(),
        modules.iter().copied().filter(|it| !matches!(*it, "mod" | "lib" | "main")).collect(),
    )
}

fn name(test: &TestCase) -> String {
    let modules = place(test.path).1.join("::");
    if modules.is_empty() || test.qualified_name.starts_with(&format!("{modules}::")) {
        return test.qualified_name.to_owned();
    }
    format!("{modules}::{}", test.qualified_name)
}

fn commands(suite: &Suite) -> Vec<Command> {
    let command = |(target, files): (Vec<String>, Vec<&crate::index::language::runners::TestFile>)| {
        let package = (!suite.folder().is_empty()).then(|| format!("--manifest-path={}", suite.manifest.0));
        let is_whole = !target.is_empty() && files.iter().all(|file| file.is_whole);
        let names = files.iter().flat_map(|file| match place(file.path).1 {
            modules if file.is_whole && !modules.is_empty() => vec![modules.join("::") + "::"],
            _ => file.names.clone(),
        });
        let filters = ["--".to_owned()].into_iter().chain(names).filter(|_| !is_whole);
        Command::new("cargo test", package.into_iter().chain(target).chain(filters))
    };
    suite
        .files
        .iter()
        .into_group_map_by(|file| place(file.path).0)
        .into_iter()
        .sorted_by(|one, other| one.0.cmp(&other.0))
        .map(command)
        .collect()
}
