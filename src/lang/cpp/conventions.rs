//! What the files of such projects look like by custom.

use crate::lang::conventions::{Conventions, Failures, StandIn, TEMPLATES, Words};

pub static CONVENTIONS: Conventions = Conventions {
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
    ..Conventions::NONE
};
