//! How the language is written, and what the files of its projects look like by custom.

use crate::index::language::conventions::{Conventions, Failures, StandIn, TEMPLATES, Words};
use crate::index::language::lexicon::{BlockComments, Lexicon, Quote, Special, character};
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
    ..Conventions::COMMON
};

pub const STANDARD_DERIVES: Words = Words("Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd");
