//! Whose code a declaration is: the product's, a test's, or a generator's.

use crate::facts::Flags;
use crate::index::{DeclRef, File, paths};
use crate::resolve::Resolver;

const ASIDE_FOLDERS: [&str; 11] = [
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
const GENERATED_FOLDERS: [&str; 3] = ["__generated__", "gen", "generated"];
const GENERATED_PARTS: [&str; 6] = [".gen.", ".generated.", ".pb.", "_generated.", "_pb2.", "_pb2_grpc."];

/// What a search should show first comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Product,
    /// An example, a benchmark, or a copy of another project.
    Aside,
    Test,
    Generated,
}

impl Standing {
    pub fn of(resolver: &Resolver, at: DeclRef) -> Standing {
        Standing::of_file(resolver, resolver.file(at.file)).within(resolver, at)
    }

    pub fn of_file(resolver: &Resolver, file: &File) -> Standing {
        let name = paths::file_name(&file.path);
        let is_under =
            |names: &[&str]| paths::folder(&file.path).split('/').any(|folder| names.contains(&folder));
        if resolver.is_test_code(file.id, None) {
            Standing::Test
        } else if file.outline().glossary.is_generated
            || is_under(&GENERATED_FOLDERS)
            || GENERATED_PARTS.iter().any(|part| name.contains(part))
        {
            Standing::Generated
        } else if is_under(&ASIDE_FOLDERS) || name.contains("_bench") {
            Standing::Aside
        } else {
            Standing::Product
        }
    }

    /// That of a declaration in a file of this standing, which may have a module of tests.
    pub fn within(self, resolver: &Resolver, at: DeclRef) -> Standing {
        let decl = resolver.decl(at);
        let is_in_tests = decl.scope.rsplit([':', '.']).any(|part| part == "tests")
            || !decl.condition.is_empty() && resolver.is_test_code(at.file, Some(at));
        if decl.has(Flags::TEST) || is_in_tests { Standing::Test } else { self }
    }
}
