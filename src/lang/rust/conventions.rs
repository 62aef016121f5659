//! How the language is written, and what the files of its projects look like by custom.

use crate::facts::{Decl, Flags};
use crate::index::language::conventions::{Conventions, Deferral, Failures, StandIn, TEMPLATES, Words};
use crate::index::language::lexicon::{BlockComments, Lexicon, Quote, Special, character};
use crate::index::{File, Snapshot};
use crate::syntax::heads;

pub static LEXICON: Lexicon = Lexicon {
    keywords: Words(
        "as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod \
         move mut pub ref return self Self static struct super trait true type union unsafe use where while",
    ),
    attribute_marks: &["#["],
    block_comments: BlockComments::Nested,
    quotes: &[Quote::Block("\"")],
    prefixes: &["b", "c"],
    special: |word, rest| {
        if !matches!(word, "r" | "br" | "cr") {
            return character(rest);
        }
        let hashes = rest.find(|it| it != '#')?;
        rest[hashes..].starts_with('"').then(|| Special::Raw(hashes + 1, format!("\"{}", &rest[..hashes])))
    },
    ..Lexicon::BRACED
};

pub static CONVENTIONS: Conventions = Conventions {
    around_statements: Some(("fn main() {", "}")),
    own_type_names: Words("Self"),
    head: |text, function| {
        heads::read(text, function, |_, rest| {
            heads::after("->", rest.split(" where ").next().unwrap_or(rest))
        })
    },
    writes_members: |attribute| &*attribute.name == "derive",
    stand_ins: &[
        TEMPLATES,
        StandIn::named_after("{}_generated.rs", "{}.fbs"),
        StandIn::named_after("{}_capnp.rs", "{}.capnp"),
        StandIn::named_after("{}_grpc.rs {}.pb.rs", "{}.proto"),
        StandIn::made_from("{}.rs", "{}.lalrpop {}.rustpeg {}.proto {}.y {}.l {}.rl"),
    ],
    build_files: Words("build.rs Makefile"),
    failures: Failures {
        refusal_marks: Words("//~"),
        refused_names: Words("compile-fail* compile_fail*"),
        refusal_extension: Some("stderr"),
        ..Failures::NONE
    },
    has_few_globals: true,
    runner: Some(super::runner::RUNNER),
    plain_attributes: Words(
        "derive inline cold doc must_use cfg repr deprecated track_caller non_exhaustive",
    ),
    is_public,
    deferral: Some(Deferral {
        mark: "async",
        exit: "return",
        waits: Words("await block_on spawn* join select pin boxed"),
        promises: Words("*Future"),
        is_lazy: true,
    }),
    ..Conventions::COMMON
};

pub const STANDARD_DERIVES: Words = Words("Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd");

/// What says `pub` in a package that has a library.
fn is_public(snapshot: &Snapshot, file: &File, decl: &Decl) -> bool {
    let has = |folder: &str, name| {
        crate::paths::join(folder, name).is_some_and(|path| snapshot.file_at(&path).is_some())
    };
    let package =
        crate::paths::and_above(crate::paths::folder(&file.path)).find(|folder| has(folder, "Cargo.toml"));
    let is_restricted = file.outline().signature(decl).starts_with("pub(");
    decl.has(Flags::EXPORTED)
        && !is_restricted
        && package.is_none_or(|it| has(it, "src/lib.rs") || !has(it, "src/main.rs"))
}
