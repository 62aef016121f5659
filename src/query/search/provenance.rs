//! Whose code a declaration is: the product's, a test's, or a generator's.

use crate::facts::Flags;
use crate::index::{DeclRef, File};
use crate::paths;
use crate::resolve::Resolver;

const ASIDE_FOLDERS: [&str; 15] = [
    "_vendor",
    "doc",
    "docs",
    "extern",
    "bench",
    "benches",
    "benchmarks",
    "demo",
    "deps",
    "example",
    "examples",
    "third-party",
    "third_party",
    "vendor",
    "vendored",
];

/// What a search should show first comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provenance {
    Product,
    /// An example, a benchmark, or a copy of another project.
    Aside,
    Test,
    Generated,
}

impl Provenance {
    pub fn of(resolver: &Resolver, at: DeclRef) -> Provenance {
        Provenance::of_file(resolver, resolver.file(at.file)).within(resolver, at)
    }

    pub fn of_file(resolver: &Resolver, file: &File) -> Provenance {
        let name = paths::file_name(&file.path);
        let is_under =
            |names: &[&str]| paths::folder(&file.path).split('/').any(|folder| names.contains(&folder));
        if resolver.is_test_code(file.id, None) {
            Provenance::Test
        } else if file.outline().comment_words.is_generated
            || file.language().conventions.is_generated_path(&file.path)
        {
            Provenance::Generated
        } else if is_under(&ASIDE_FOLDERS) || name.contains("_bench") {
            Provenance::Aside
        } else {
            Provenance::Product
        }
    }

    /// That of a declaration in a file of this provenance, which may have a module of tests.
    pub fn within(self, resolver: &Resolver, at: DeclRef) -> Provenance {
        let decl = resolver.decl(at);
        let is_in_tests = decl.scope.rsplit([':', '.']).any(|part| part == "tests")
            || !decl.condition.is_empty() && resolver.is_test_code(at.file, Some(at));
        if decl.has(Flags::TEST) || is_in_tests { Provenance::Test } else { self }
    }
}
