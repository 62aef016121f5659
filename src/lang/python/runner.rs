//! pytest, which runs the tests of `unittest` too.

use crate::index::language::conventions::Words;
use crate::index::language::runners::{Command, Runner, Suite, TestCase, operand};

use crate::index::language::runners::TestFile;

pub const RUNNER: Runner = Runner { name, manifests: Words::NONE, commands };

fn name(test: &TestCase) -> String {
    format!("{}::{}", test.path, test.qualified_name.replace('.', "::"))
}

fn commands(suite: &Suite) -> Vec<Command> {
    let chosen = |file: &TestFile| match file.is_whole {
        true => vec![operand(file.path)],
        false => file.names.iter().map(|name| operand(name)).collect(),
    };
    vec![Command::new("pytest", suite.files.iter().flat_map(chosen))]
}
