//! The light languages. Each is a grammar, a query and a row: an outline, and calls bound by name and scope.

mod lexicons;

use crate::facts::{Decl, LanguageId, Outline};
use crate::index::language::conventions::{Conventions, Words};
use crate::index::language::{Language, Role};
use crate::resolve::{Binder, ByName};
use crate::syntax::light::Reader;

/// The query is in the file of the language's name. `private` lists the words that keep a name to its file.
macro_rules! rows {
    ($($row:ident = $id:literal, $name:literal, $extensions:expr, $grammar:path, $separator:literal,
        private $private:literal, $conventions:ident, $rules:ident;)*) => {
        pub(super) static LANGUAGES: &[&Language] = &[$(&$row),*];
        $(static $row: Language = Language {
            id: LanguageId($id),
            name: $name,
            family: $name,
            version: env!("CGD_LIGHT_HASH"),
            extensions: &$extensions,
            role: Role::Source,
            separator: $separator,
            lexicon: &lexicons::$row,
            conventions: &$conventions,
            parser_id: concat!("tree-sitter-", $name),
            prelude: "",
            expansion: None,
            regions: None,
            extract: |source| {
                static READER: Reader = Reader::new(|| $grammar.into(), include_str!(concat!($name, ".scm")), Words($private));
                READER.extract(source)
            },
            binder: &Binder(&$rules),
            blind_spots: concat!("in ", $name, ", which is read without imports or types, every edge is a guess"),
            lower: None,
            routing: None,
        };)*
    };
}

rows! {
    BASH = 100, "bash", ["sh", "bash", "bats"], tree_sitter_bash::LANGUAGE, ".",
        private "", PLAIN_CUSTOMS, FUNCTIONS;
    DART = 101, "dart", ["dart"], tree_sitter_dart::LANGUAGE, ".",
        private "", THIS_CUSTOMS, METHODS;
    ELIXIR = 102, "elixir", ["ex", "exs"], tree_sitter_elixir::LANGUAGE, ".",
        private "defp defmacrop", ELIXIR_CUSTOMS, FUNCTIONS;
    KOTLIN = 103, "kotlin", ["kt", "kts"], tree_sitter_kotlin_ng::LANGUAGE, ".",
        private "private", THIS_CUSTOMS, ON_JVM;
    LUA = 104, "lua", ["lua"], tree_sitter_lua::LANGUAGE, ".",
        private "local", SELF_CUSTOMS, FUNCTIONS;
    OBJC = 105, "objc", ["m", "mm"], tree_sitter_objc::LANGUAGE, ".",
        private "", OBJC_CUSTOMS, OBJC_RULES;
    PHP = 106, "php", ["php"], tree_sitter_php::LANGUAGE_PHP, "::",
        private "private", PHP_CUSTOMS, FUNCTIONS;
    PROTOBUF = 107, "protobuf", ["proto"], tree_sitter_proto::LANGUAGE, ".",
        private "", PLAIN_CUSTOMS, FUNCTIONS;
    RUBY = 108, "ruby", ["rb", "rake"], tree_sitter_ruby::LANGUAGE, "::",
        private "", SELF_CUSTOMS, RUBY_RULES;
    SCALA = 109, "scala", ["scala", "sc"], tree_sitter_scala::LANGUAGE, ".",
        private "", THIS_CUSTOMS, ON_JVM;
    SWIFT = 110, "swift", ["swift"], tree_sitter_swift::LANGUAGE, ".",
        private "private fileprivate", SELF_CUSTOMS, SWIFT_RULES;
    ZIG = 111, "zig", ["zig"], tree_sitter_zig::LANGUAGE, ".",
        private "", SELF_CUSTOMS, METHODS;
}

const PLAIN_CUSTOMS: Conventions = Conventions {
    is_test,
    test_files: Words(
        "*Test.kt *Tests.kt *Test.php *Spec.scala *Suite.scala *Test.scala *Tests.swift *Tests.m *.bats",
    ),
    test_folders: Words("Tests androidTest commonTest jvmTest"),
    generated_files: Words("*.g.dart *.freezed.dart"),
    ..Conventions::COMMON
};
const THIS_CUSTOMS: Conventions = Conventions { own_type_names: Words("this super"), ..PLAIN_CUSTOMS };
const SELF_CUSTOMS: Conventions = Conventions { own_type_names: Words("self Self super"), ..PLAIN_CUSTOMS };
const OBJC_CUSTOMS: Conventions = Conventions {
    claims: |path, text| {
        path.ends_with(".h")
            && (text.contains("\n@interface ") || text.contains("\n@protocol "))
            && !text.contains("__OBJC__")
    },
    ..SELF_CUSTOMS
};
const PHP_CUSTOMS: Conventions =
    Conventions { own_type_names: Words("$this self static parent"), is_template: true, ..PLAIN_CUSTOMS };
const ELIXIR_CUSTOMS: Conventions = Conventions { own_type_names: Words("__MODULE__"), ..PLAIN_CUSTOMS };

const FUNCTIONS: ByName = ByName {
    has_implicit_receiver: false,
    reopens_types: false,
    neighbours: &[],
    common_names: Words(
        "add all any append apply call clear close concat contains count delete each equals fetch filter find first \
         flatMap forEach format get hash hashCode include? init insert isEmpty join key keys last length let map match \
         max merge min name new next open pop push put read reduce remove replace run select send set size sort split \
         sub toString to_a to_h to_s value values write",
    ),
};
const METHODS: ByName = ByName { has_implicit_receiver: true, ..FUNCTIONS };
const ON_JVM: ByName = ByName { neighbours: &["java", "kotlin", "scala"], ..METHODS };
const RUBY_RULES: ByName = ByName { reopens_types: true, ..METHODS };
const OBJC_RULES: ByName = ByName { reopens_types: true, neighbours: &["c", "swift"], ..FUNCTIONS };
const SWIFT_RULES: ByName = ByName { neighbours: &["c", "objc"], ..METHODS };

fn is_test(path: &str, _: &Outline, decl: &Decl) -> bool {
    decl.kind.is_function() && decl.name.starts_with("test") && PLAIN_CUSTOMS.is_test_path(path)
}
