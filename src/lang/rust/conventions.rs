//! What the files of such projects look like by custom.

use crate::lang::conventions::{Conventions, Failures, StandIn, TEMPLATES, Words};

pub static CONVENTIONS: Conventions = Conventions {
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
    ..Conventions::NONE
};
