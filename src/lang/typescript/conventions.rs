//! How the language is written, and what the files of its projects look like by custom.

use crate::index::language::conventions::{Conventions, Deferral, Failures, StandIn, TEMPLATES, Words};
use crate::index::language::lexicon::{Lexicon, Quote};
use crate::syntax::heads;

const MODULES: &str = "{}.ts {}.tsx {}.d.ts {}.js {}.jsx {}.mjs {}.cjs {}.mts {}.cts";

pub static LEXICON: Lexicon = Lexicon {
    keywords: Words(
        "abstract as async await break case catch class const continue default delete do else enum export extends \
         false finally for from function if implements import in instanceof interface let namespace new null of \
         override private protected public readonly return static super switch this throw true try type typeof \
         undefined var void while yield",
    ),
    attribute_marks: &["@"],
    quotes: &[Quote::Template("`"), Quote::Line("\""), Quote::Line("'")],
    special: |_, _| None,
    ..Lexicon::BRACED
};

pub static CONVENTIONS: Conventions = Conventions {
    test_folders: Words("__tests__"),
    generated_folders: Words("__generated__"),
    dependency_folders: Words("node_modules"),
    own_type_names: Words("this super"),
    head: |text, function| {
        heads::read(text, function, |_, rest| heads::after(":", rest.trim_end().trim_end_matches("=>")))
    },
    writes_members: |_| true,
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
    shared_test_files: Words("setup* *.setup.ts *.setup.js"),
    has_entry_files: true,
    runner: Some(super::runner::RUNNER),
    entry_names: Words("default prototype toJSON toString valueOf then render [Symbol.*"),
    is_public: |_, _, _| false,
    deferral: Some(Deferral {
        mark: "async",
        exit: "return",
        waits: Words("await then catch finally void Promise yield resolves rejects"),
        promises: Words("Promise PromiseLike"),
        is_lazy: false,
    }),
    ..Conventions::COMMON
};
