//! How the language is written, and what the files of its projects look like by custom.

use crate::facts::{Decl, Flags, Kind, Outline};
use crate::index::language::conventions::{Conventions, Head, StandIn, TEMPLATES, Words};
use crate::index::language::lexicon::{Lexicon, Quote, Special, character};
use crate::index::{File, Snapshot};
use crate::syntax::heads;

pub static LEXICON: Lexicon = Lexicon {
    keywords: Words(
        "break case chan const continue default defer else fallthrough false for func go goto if import interface \
         iota map nil package range return select struct switch true type var",
    ),
    quotes: &[Quote::Line("\""), Quote::Block("`")],
    special: |_, rest| {
        if rest.starts_with('`') { Some(Special::Raw(1, "`".into())) } else { character(rest) }
    },
    ..Lexicon::BRACED
};

pub static CONVENTIONS: Conventions = Conventions {
    around_statements: Some(("package main\nfunc main() {", "}")),
    is_test,
    test_folders: Words("testdata"),
    generated_files: Words("zz_generated* *_gen.go"),
    head,
    stand_ins: &[
        TEMPLATES,
        StandIn::named_after("{}.pb.go {}_grpc.pb.go {}.pb.gw.go {}.connect.go", "{}.proto"),
        StandIn::named_after("{}_templ.go", "{}.templ"),
        StandIn::made_from("{}.go", "{}.y {}.rl {}.peg {}.proto {}.sql"),
    ],
    build_files: Words("Makefile *.mk BUILD BUILD.bazel"),
    shared_test_files: Words("*_test.go"),
    shares_scopes: true,
    exports_by_name: super::packages::is_exported,
    has_few_globals: true,
    runner: Some(super::runner::RUNNER),
    entry_names: Words("main init TestMain"),
    is_public,
    ..Conventions::COMMON
};

/// As `go test` collects them.
fn is_test(path: &str, _: &Outline, decl: &Decl) -> bool {
    let starts_with =
        |word| decl.name.strip_prefix(word).is_some_and(|it| !it.starts_with(char::is_lowercase));
    path.ends_with("_test.go")
        && decl.kind == Kind::Function
        && &*decl.name != "TestMain"
        && ["Test", "Benchmark", "Fuzz", "Example"].into_iter().any(starts_with)
}

/// Names may share a type, and a receiver stands before the function's name.
fn head(text: &str, function: &Decl) -> Head {
    // The arrow of a channel is no bracket.
    let text = text.replace("<-", "←");
    let rest =
        text.strip_prefix("func ").or_else(|| text.strip_prefix("func").filter(|it| it.starts_with('(')));
    let rest = match rest {
        Some(rest) if rest.starts_with('(') => heads::parameter_list(rest).map_or(rest, |(_, after)| after),
        _ => &text,
    };
    let Some((pieces, result)) = heads::parameter_list(rest) else { return Head::untyped(function) };
    let (mut params, mut shared) = (Vec::new(), "");
    for (param, piece) in function.params.iter().zip(pieces).rev() {
        let own = piece.strip_prefix(param.name.as_str()).unwrap_or(piece).trim();
        shared = if own.is_empty() { shared } else { own };
        params.push((param.name.to_string(), shared.replace('←', "<-")));
    }
    params.reverse();
    Head { params, result: Some(result.trim().replace('←', "<-")).filter(|it| !it.is_empty()) }
}

/// Nothing imports a command or, from outside, an internal package. Reflection finds any exported method.
fn is_public(_: &Snapshot, file: &File, decl: &Decl) -> bool {
    let is_closed = &*decl.scope == "main" || file.path.split('/').any(|folder| folder == "internal");
    decl.has(Flags::EXPORTED) && (!is_closed || decl.kind == Kind::Method)
}
