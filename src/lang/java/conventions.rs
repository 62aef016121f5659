//! How the language is written, and what the files of its projects look like by custom.

use crate::facts::{Decl, Flags};
use crate::index::language::conventions::{Conventions, Head, StandIn, TEMPLATES, Words};
use crate::index::language::lexicon::{Lexicon, Quote};
use crate::syntax::nominal;

pub static LEXICON: Lexicon = Lexicon {
    keywords: Words(
        "abstract assert boolean break byte case catch char class continue default do double else enum extends false \
         final finally float for if implements import instanceof int interface long native new null package permits \
         private protected public record return sealed short static super switch synchronized this throw throws \
         transient true try var void volatile while yield",
    ),
    attribute_marks: &["@"],
    quotes: &[Quote::Block("\"\"\""), Quote::Line("\"")],
    ..Lexicon::BRACED
};

pub static CONVENTIONS: Conventions = Conventions {
    around_statements: Some(("class Main { void main() {", "}}")),
    is_test: |_, _, decl| decl.has(Flags::TEST),
    test_folders: Words("testFixtures androidTest integrationTest intTest functionalTest"),
    generated_folders: Words("generated-sources generated-test-sources"),
    own_type_names: Words("this super new"),
    head,
    stand_ins: &[
        TEMPLATES,
        StandIn::named_after("{}.java", "{}.kt {}.scala {}.groovy"),
        StandIn::made_from("{}.java", "{}.proto {}.avsc {}.thrift {}.aidl {}.jj {}.flex"),
        StandIn::named_after("{}Parser.java {}Lexer.java {}Visitor.java {}Listener.java", "{}.g4"),
    ],
    build_files: Words("BUILD BUILD.bazel build.xml pom.xml *.gradle *.gradle.kts"),
    dependency_marks: Words("dependency implementation api"),
    shares_scopes: true,
    runner: Some(super::runner::RUNNER),
    entry_names: Words("main premain agentmain serialVersionUID package-info"),
    plain_attributes: Words(
        "Deprecated SuppressWarnings SafeVarargs Nullable NonNull Nonnull NotNull FunctionalInterface VisibleForTesting",
    ),
    is_public: |_, file, decl| {
        decl.has(Flags::EXPORTED) || file.outline().signature(decl).split(' ').any(|it| it == "protected")
    },
    names_files_after_types: true,
    ..Conventions::COMMON
};

fn head(text: &str, function: &Decl) -> Head {
    let modifiers =
        Words("public protected private static final abstract default synchronized native strictfp @*");
    nominal::head(text, function, modifiers)
}
