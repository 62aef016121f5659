//! Java, read with no JDK and no jar: `shapes` and `extract` turn syntax into facts, `scopes` follows imports and
//! modules, `typing` converts values, and `std.prelude` describes the standard library.

mod conventions;
mod extract;
mod grammar;
mod http;
mod manifests;
mod runner;
mod scopes;
mod shapes;
mod typing;

use crate::facts::{Flags, LanguageId};
use crate::index::language::{Language, Role};
use crate::resolve::Binder;
use crate::resolve::infer::Inferred;
use crate::resolve::infer::nominal::Classes;
use crate::syntax::manifest::manifest;
use crate::syntax::nominal;

pub(super) static LANGUAGES: &[&Language] = &[&JAVA, &MAVEN, &GRADLE];

/// A class whose first base is, or may be, a class.
const EXTENDS: Flags = Flags::own(21);

static JAVA: Language = Language {
    id: LanguageId(50),
    name: "java",
    family: "java",
    version: env!("CGD_JAVA_HASH"),
    extensions: &["java"],
    role: Role::Source,
    separator: ".",
    lexicon: &conventions::LEXICON,
    conventions: &conventions::CONVENTIONS,
    parser_id: "tree-sitter-java",
    prelude: include_str!("std.prelude"),
    expansion: None,
    regions: None,
    extract: extract::extract,
    binder: &Binder(&Inferred(Classes(typing::Java))),
    blind_spots: "calls through reflection, proxies and generated code are not followed",
    lower: Some(|source, functions| {
        Ok(nominal::lower(source, grammar::parse(source.text)?.root(), functions))
    }),
    routing: Some(&http::ROUTING),
};

static MAVEN: Language = manifest(&JAVA, LanguageId(51), |name| name == "pom.xml", manifests::maven);

static GRADLE: Language = manifest(&JAVA, LanguageId(52), manifests::is_gradle_build, manifests::gradle);
