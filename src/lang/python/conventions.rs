//! How the language is written, and what the files of its projects look like by custom.

use crate::facts::{Decl, Outline};
use crate::index::language::conventions::{Conventions, Deferral, Failures, StandIn, TEMPLATES, Words};
use crate::index::language::lexicon::{BlockComments, Lexicon, Quote};
use crate::index::{File, Snapshot};
use crate::paths::file_name;
use crate::syntax::heads;

pub static LEXICON: Lexicon = Lexicon {
    keywords: Words(
        "and as assert async await break class continue def del elif else except False finally for from global if \
         import in is lambda match None nonlocal not or pass raise return self True try while with yield",
    ),
    indents_blocks: true,
    attribute_marks: &["@"],
    line_comment: "#",
    block_comments: BlockComments::None,
    quotes: &[Quote::Documenting("\"\"\""), Quote::Documenting("'''"), Quote::Line("\""), Quote::Line("'")],
    prefixes: &["r", "b", "f", "t", "u", "rb", "br", "rf", "fr", "rt", "tr"],
    special: |_, _| None,
};

pub static CONVENTIONS: Conventions = Conventions {
    generated_files: Words("*_pb2.py *_pb2.pyi *_pb2_grpc.py *_pb2_grpc.pyi"),
    environment_markers: Words("pyvenv.cfg conda-meta"),
    own_type_names: Words("cls __class__ super Self"),
    head: |text, function| heads::read(text, function, |_, rest| heads::after("->", rest)),
    writes_members: |decorator| &*decorator.name != "dataclass",
    is_test,
    stand_ins: &[
        TEMPLATES,
        StandIn::found_instead(
            "{}.py {}.pyi {}/__init__.py {}/__init__.pyi",
            "{}.pyx {}.pyx.in {}.pyx.tp {}.so {}.pyd {}.cpython-*.so {}.abi3.so {}.cp*.pyd {}.pypy*.so {}.pyc \
             {}.pyf {}.py {}/__init__.pyx {}/__init__.py",
        ),
        StandIn::named_after("{}_pb2.py {}_pb2.pyi {}_pb2_grpc.py {}_pb2_grpc.pyi {}_grpc.py", "{}.proto"),
        StandIn::named_after("ui_{}.py {}_ui.py Ui_{}.py", "{}.ui"),
        StandIn::named_after("rc_{}.py {}_rc.py", "{}.qrc"),
        StandIn::named_after(
            "{}Lexer.py {}Parser.py {}Listener.py {}Visitor.py",
            "{}.g4 {}Lexer.g4 {}Parser.g4",
        ),
        StandIn::made_from("{}.py", "{}.pyx {}module.c {}module.cpp {}.i {}.ui {}.gram {}.ksy"),
    ],
    build_files: Words("setup.py setup.cfg pyproject.toml meson.build CMakeLists.txt Cargo.toml Makefile"),
    stub_extensions: Words("pyi"),
    failures: Failures {
        expecting_calls: Words("raises assertRaises* assert_raises* failUnlessRaises"),
        deferrals: Words("lambda"),
        failing_marks: Words("xfail expectedFailure"),
        plain_mark_arguments: Words("reason strict"),
        handlers: Some(("try", "except")),
        catching_calls: Words("suppress"),
        misfit_errors: Words("TypeError"),
        absence_errors: Words("AttributeError ImportError ModuleNotFoundError NameError"),
        general_errors: Words("Exception BaseException"),
        ..Failures::NONE
    },
    shared_test_files: Words("conftest.py __init__.py"),
    is_requested: |it| it.name.ends_with("fixture") && !it.arguments.iter().any(|it| it.contains("autouse")),
    has_few_globals: true,
    runner: Some(super::runner::RUNNER),
    entry_names: Words(
        "main __*__ pytest_* pytestmark setUp* tearDown* setup* teardown* load_tests collect_ignore* _*_",
    ),
    plain_attributes: Words(
        "staticmethod classmethod *property *dataclass abstractmethod overload final *cache *contextmanager *.setter",
    ),
    is_public,
    export_lists: Words("__all__"),
    deferral: Some(Deferral {
        mark: "async",
        exit: "return",
        waits: Words("await async asyncio run* gather create_task"),
        promises: Words("Awaitable Coroutine Future Task"),
        is_lazy: true,
    }),
    ..Conventions::COMMON
};

/// As pytest and unittest collect them by default.
fn is_test(path: &str, outline: &Outline, decl: &Decl) -> bool {
    let is_suite = |class: &Decl| {
        let mut bases = outline.terms.items(class.bases).iter().filter_map(|&it| outline.terms.last_name(it));
        class.kind.is_class() && (class.name.starts_with("Test") || bases.any(|base| base.contains("Test")))
    };
    decl.kind.is_function()
        && decl.name.starts_with("test")
        && Words("test_*.py *_test.py tests.py").has(file_name(path))
        && decl.parent.is_none_or(|parent| is_suite(&outline[parent]))
}

/// Any module of a package that is built for others may be imported.
fn is_public(snapshot: &Snapshot, file: &File, decl: &Decl) -> bool {
    let has = |folder: &str, name| {
        crate::paths::join(folder, name).is_some_and(|path| snapshot.file_at(&path).is_some())
    };
    let is_built =
        |folder: &str| ["pyproject.toml", "setup.py", "setup.cfg"].into_iter().any(|name| has(folder, name));
    let is_package = has("", "__init__.py");
    !decl.name.starts_with('_')
        && (is_package || crate::paths::and_above(crate::paths::folder(&file.path)).any(is_built))
}
