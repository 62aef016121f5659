//! The shell lines that run some tests.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Reaching, cases_in};
use crate::index::language::conventions::Words;
use crate::index::language::runners::{Suite, TestCase, TestFile};
use crate::paths::{and_above, file_name, folder};
use crate::project::Contents;
use crate::query::Found;
use crate::resolve::Resolver;

/// With more tests of one file than this, all of that file are run.
const MAX_NAMED: usize = 40;

pub fn runner_name(test: &Found) -> String {
    let (path, qualified_name) = (test.path(), &*test.symbol.qualified_name);
    let case = TestCase { path, outline: test.file.outline(), decl: test.decl, qualified_name };
    test.file
        .language()
        .conventions
        .runner
        .as_ref()
        .map_or_else(|| qualified_name.to_owned(), |it| (it.name)(&case))
}

pub fn commands(resolver: &Resolver, tests: &[Reaching], tree: &Contents) -> Vec<String> {
    let by_folder: FxHashMap<&str, Vec<&str>> =
        tree.paths().into_group_map_by(|path| folder(path)).into_iter().collect();
    let find = |start: &str, names: Words| {
        and_above(start)
            .filter_map(|it| by_folder.get(it))
            .flatten()
            .copied()
            .find(|path| names.has(file_name(path)))
    };
    let by_file =
        tests.iter().map(|it| &it.test).sorted_by_key(|it| (it.path(), it.line())).chunk_by(|it| it.path());
    let files = by_file.into_iter().filter_map(|(path, tests)| {
        let tests = tests.collect_vec();
        let (file, names) = (tests[0].file, tests.iter().map(|it| runner_name(it)).unique().collect_vec());
        let (language, is_whole) =
            (file.language(), tests.len() > MAX_NAMED || tests.len() == cases_in(resolver, file).count());
        let manifest =
            find(folder(path), language.conventions.runner.as_ref()?.manifests).unwrap_or_default();
        Some(((language.family, manifest), (language, TestFile { path, names, is_whole })))
    });
    let lines = |((_, manifest), files): ((&str, &str), Vec<_>)| {
        let (languages, files): (Vec<&crate::index::language::Language>, _) = files.into_iter().unzip();
        let find_above = |names| find(folder(manifest), names);
        let suite = Suite {
            manifest: (manifest, tree.text(manifest).unwrap_or_default()),
            files,
            find_above: &find_above,
        };
        languages[0]
            .conventions
            .runner
            .iter()
            .flat_map(|runner| (runner.commands)(&suite))
            .map(|it| it.line())
            .collect_vec()
    };
    files.into_group_map().into_iter().sorted_by_key(|it| it.0).flat_map(lines).collect()
}
