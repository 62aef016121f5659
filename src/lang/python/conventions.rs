//! What the files of such projects look like by custom.

use crate::facts::{Decl, Outline};
use crate::index::paths::file_name;
use crate::lang::conventions::{Conventions, Failures, StandIn, TEMPLATES, Words};

pub static CONVENTIONS: Conventions = Conventions {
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
    ..Conventions::NONE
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
