//! The languages, one to a folder. Each turns syntax into facts, and states its rules and its conventions.

mod cpp;
mod csharp;
mod go;
mod java;
mod light;
mod python;
mod rust;
#[cfg(test)]
mod tests;
mod typescript;

use std::sync::LazyLock;

use crate::index::language::{Language, Languages};

static FOLDERS: &[&[&Language]] = &[
    cpp::LANGUAGES,
    csharp::LANGUAGES,
    go::LANGUAGES,
    java::LANGUAGES,
    light::LANGUAGES,
    python::LANGUAGES,
    rust::LANGUAGES,
    typescript::LANGUAGES,
];

pub fn all() -> &'static Languages {
    static ALL: LazyLock<Languages> = LazyLock::new(|| Languages::new(FOLDERS.concat()));
    &ALL
}
