//! How the language is written, and what the files of its projects look like by custom.

use itertools::Itertools;

use crate::facts::{Decl, Flags};
use crate::index::language::conventions::{Conventions, Failures, StandIn, TEMPLATES, Words};
use crate::index::language::lexicon::{Lexicon, Special, character};
use crate::index::{File, Snapshot};
use crate::syntax::heads;

pub static LEXICON: Lexicon = Lexicon {
    keywords: Words(
        "auto bool break case catch char class const constexpr continue default delete do double else enum explicit \
         extern false final float for friend goto if inline int long namespace new noexcept nullptr NULL operator \
         override private protected public return short signed sizeof static struct switch template this throw true \
         try typedef typename union unsigned using virtual void volatile while",
    ),
    prefixes: &["l", "u", "u8"],
    special: |word, rest| match rest.strip_prefix('"') {
        Some(inside) if matches!(word, "R" | "LR" | "uR" | "UR" | "u8R") => {
            let tag = &inside[..inside.bytes().take(17).position(|byte| byte == b'(')?];
            Some(Special::Raw(tag.len() + 2, format!("){tag}\"")))
        }
        _ => character(rest),
    },
    ..Lexicon::BRACED
};

pub static CONVENTIONS: Conventions = Conventions {
    around_statements: Some(("int main() {", "}")),
    head: |text, function| heads::read(text, function, result),
    stand_ins: &[
        TEMPLATES,
        StandIn::named_after("{}.h {}.hpp", "{}.hin {}.in.h {}.in.hpp {}_cmake.h.in {}-cmake.h.in"),
        StandIn::named_after(
            "{}.pb.h {}.pb.cc {}.pb.c {}.grpc.pb.h {}.grpc.pb.cc {}.pb-c.h {}.pb-c.c",
            "{}.proto",
        ),
        StandIn::named_after("{}_generated.h", "{}.fbs"),
        StandIn::named_after("{}.capnp.h {}.capnp.c++", "{}.capnp"),
        StandIn::named_after("{}_types.h {}_types.cpp {}_constants.h {}_constants.cpp", "{}.thrift"),
        StandIn::named_after("ui_{}.h", "{}.ui"),
        StandIn::named_after(
            "{}.tab.h {}.tab.c {}.tab.hh {}.tab.cc {}.tab.hpp {}.tab.cpp",
            "{}.y {}.yy {}.ypp",
        ),
        StandIn::named_after("{}.yy.h {}.yy.c {}.yy.cc {}.yy.cpp {}.lex.h {}.lex.c", "{}.l {}.ll {}.lpp"),
        StandIn::named_after("{}Lexer.h {}Lexer.cpp {}Parser.h {}Parser.cpp", "{}.g4 {}Lexer.g4 {}Parser.g4"),
        StandIn::named_after("{}-client-protocol.h {}-server-protocol.h {}-protocol.c", "{}.xml"),
        StandIn::made_from("y.tab.h y.tab.c lex.yy.c lex.yy.cc", "*.y *.yy *.l *.ll"),
        StandIn::made_from(
            "{}.h {}.hh {}.hpp {}.hxx {}.c {}.cc {}.cpp {}.cxx",
            "{}.y {}.yy {}.ypp {}.yxx {}.l {}.ll {}.lpp {}.lxx {}.lemon {}.re {}.rl {}.gperf {}.idl {}.x \
             {}.pyx {}.kcfg {}.in {}.cmake",
        ),
        // A header may be found from any folder, such as one that is excluded.
        StandIn::made_from("{}", "{}"),
    ],
    build_files: Words(
        "CMakeLists.txt *.cmake Makefile* GNUmakefile *.mk meson.build configure.ac *.pro *.pri BUILD \
         BUILD.bazel *.gn SConstruct SConscript",
    ),
    linked_files: Words("*.s *.S *.asm *.m *.mm *.cu *.hip *.f *.f90 *.F90 *.rs *.go *.zig *.y *.l *.in"),
    fragments: Words("*.inc *.def *.tbl *.in *.cuh"),
    failures: Failures {
        refusal_marks: Words("expected-error dg-error"),
        refused_names: Words(
            "compile-fail* compile_fail* *.fail.cpp *.fail.cc *.fail.c *.verify.cpp *_compile_fail.cpp \
             *.compile-fail.cpp",
        ),
        ..Failures::NONE
    },
    shares_scopes: true,
    runner: Some(super::runner::RUNNER),
    entry_names: Words(
        "main wmain *WinMain DllMain LLVMFuzzer* _* Java_* JNI_* PyInit_* luaopen_* *_Handler *_IRQHandler setup loop begin end swap",
    ),
    is_public,
    ..Conventions::COMMON
};

fn result(before: &str, after: &str) -> String {
    const MODIFIERS: Words = Words("static virtual inline extern constexpr consteval explicit friend \"C\"");
    if after.contains("->") {
        return heads::after("->", after);
    }
    let mut before = before.trim_start();
    if before.starts_with("template") {
        let end = heads::nesting(before).find(|&(_, character, depth)| character == '>' && depth == 0);
        before = &before[end.map_or(0, |(at, ..)| at + 1)..];
    }
    if before.ends_with("::") {
        let end = heads::nesting(before).filter(|&(_, it, depth)| depth == 0 && " *&".contains(it)).last();
        before = &before[..end.map_or(0, |(at, ..)| at + 1)];
    }
    before.split_whitespace().filter(|word| !MODIFIERS.has(word)).join(" ")
}

/// What a header in an `include` folder declares, or any header of a project that has no such folder and no `main`.
fn is_public(snapshot: &Snapshot, file: &File, decl: &Decl) -> bool {
    let is_header = file.path.rsplit('.').next().is_some_and(|it| it.starts_with(['h', 'i']));
    let is_program = || {
        let mut mains = snapshot.entries(crate::name!("main")).iter().map(|it| snapshot.file(it.decl.file));
        mains.any(|it| !it.has_test_path && it.language().family == file.language().family)
    };
    let is_exported =
        ["API", "EXPORT", "extern \"C\""].iter().any(|mark| file.outline().signature(decl).contains(mark));
    !decl.has(Flags::PRIVATE)
        && (is_exported || is_header && (file.path.split('/').any(|it| it == "include") || !is_program()))
}
