//! `go test`.

use itertools::Itertools;

use crate::index::language::conventions::Words;
use crate::index::language::runners::{Command, Runner, Suite};

use crate::paths::folder;

pub const RUNNER: Runner =
    Runner { name: |test| test.decl.name.to_string(), manifests: Words("go.mod"), commands };

fn commands(suite: &Suite) -> Vec<Command> {
    let packages = suite.files.iter().into_group_map_by(|file| folder(suite.within(file.path)));
    let command = |(package, files): (&str, Vec<&crate::index::language::runners::TestFile>)| {
        let names = files.iter().flat_map(|file| &file.names).join("|");
        let words = [format!("./{package}"), "-run".into(), format!("^({names})$")];
        Command { folder: suite.folder().into(), ..Command::new("go test", words) }
    };
    packages.into_iter().sorted_by_key(|it| it.0).map(command).collect()
}
