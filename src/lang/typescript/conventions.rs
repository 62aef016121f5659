//! What the files of such projects look like by custom.

use crate::lang::conventions::{Conventions, Failures, StandIn, TEMPLATES, Words};

const MODULES: &str = "{}.ts {}.tsx {}.d.ts {}.js {}.jsx {}.mjs {}.cjs {}.mts {}.cts";

pub static CONVENTIONS: Conventions = Conventions {
    stand_ins: &[
        TEMPLATES,
        StandIn::found_instead(
            "{}.ts {}.tsx {}.d.ts {}.js {}.jsx {}.mjs {}.cjs {}/index.ts {}/index.tsx {}/index.js {}/index.jsx",
            "{}.json {}.json5 {}.node {}.wasm {}.vue {}.svelte {}.astro {}.mdx {}.marko {}.gjs {}.gts {}.coffee \
             {}.es6 {}.js {}.ts {}/index.json {}/index.node {}/index.vue {}/index.svelte {}/index.coffee",
        ),
        StandIn::named_after(
            "{}_pb.js {}_pb.ts {}_pb.d.ts {}_grpc_pb.js {}_grpc_pb.d.ts {}_connect.ts {}.pb.ts",
            "{}.proto",
        ),
        StandIn::named_after("{}.generated.ts {}.generated.tsx {}.graphql.ts", "{}.graphql {}.gql"),
        StandIn::named_after("{}.bs.js {}.res.js {}.res.mjs {}.gen.ts {}.gen.tsx", "{}.res {}.re {}.ml"),
        StandIn::named_after("{}Lexer.ts {}Lexer.js {}Parser.ts {}Parser.js", "{}.g4 {}Lexer.g4 {}Parser.g4"),
        StandIn::made_from(
            MODULES,
            "{}.pegjs {}.peggy {}.jison {}.ne {}.grammar {}.proto {}.coffee {}.civet",
        ),
        // It only described a file that a bundler loads, such as `logo.svg`.
        StandIn::found_instead("{}.d.ts", "{}"),
    ],
    build_files: Words("package.json Makefile codegen.yml codegen.yaml"),
    failures: Failures {
        expecting_calls: Words("throws throwsAsync rejects assertThrows assertRejects"),
        matchers: Words("toThrow* throw throws rejects rejected rejectedWith toBeRejected*"),
        negations: Words("not"),
        deferrals: Words("=> function"),
        failing_marks: Words("failing fails"),
        misfit_errors: Words("TypeError"),
        absence_errors: Words("TypeError ReferenceError"),
        general_errors: Words("Error"),
        refusing_calls: Words("expectError"),
        line_pragmas: Words("@ts-expect-error @ts-ignore $ExpectError $FlowExpectedError"),
        file_pragmas: Words("@ts-nocheck"),
        ..Failures::NONE
    },
    ..Conventions::NONE
};
