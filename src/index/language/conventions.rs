//! What a language says of its files and its tests by custom, for code that knows no language.

use super::runners::Runner;
use crate::facts::{Attribute, Decl, Flags, Outline};
use crate::index::{File, Snapshot};
use crate::paths::{file_name, folder};

pub struct Conventions {
    /// Whether a runner collects a declaration, by its name and its file's path.
    pub is_test: fn(&str, &Outline, &Decl) -> bool,
    pub runner: Option<Runner>,
    /// What makes a file of some statements, where they cannot stand at its top.
    pub around_statements: Option<(&'static str, &'static str)>,
    /// The names of files whose code a runner runs for all the tests below them.
    pub shared_test_files: Words,
    /// Whether an attribute makes a helper of tests run only for those that name it.
    pub is_requested: fn(&Attribute) -> bool,
    /// The names of what a runtime, a runner or a tool calls or reads with no use in the source.
    pub entry_names: Words,
    /// The attributes and decorators that register nothing.
    pub plain_attributes: Words,
    /// Whether code outside the project may use a declaration, as far as it and its place show.
    pub is_public: fn(&Snapshot, &File, &Decl) -> bool,
    /// The variables whose strings are the names that a module exports.
    pub export_lists: Words,
    /// Whether a tool or a user loads a file that nothing imports, for what it exports.
    pub has_entry_files: bool,
    /// Whether a file must have the name of its public type.
    pub names_files_after_types: bool,
    /// Whether a scope spans files, so that namesakes in two of them meet.
    pub shares_scopes: bool,
    /// Whether every name that needs no import is known.
    pub has_few_globals: bool,
    /// Whether its very spelling lets other packages use a name.
    pub exports_by_name: fn(&str) -> bool,
    /// `None` where no function can be marked so.
    pub deferral: Option<Deferral>,
    /// The names of files of tests and of their folders, beside those that all languages use.
    pub test_files: Words,
    pub test_folders: Words,
    /// The same for what a program wrote.
    pub generated_files: Words,
    pub generated_folders: Words,
    /// The names of folders that a package manager fills.
    pub dependency_folders: Words,
    /// The names of entries that make the folder around them an environment of installed packages.
    pub environment_markers: Words,
    /// What code inside a type may call that type, or its base.
    pub own_type_names: Words,
    /// Reads a function's signature, which has no comments.
    pub head: fn(&str, &Decl) -> Head,
    /// Whether an attribute of a type may give it members that the text does not show.
    pub writes_members: fn(&Attribute) -> bool,
    /// What may take the place of a file that is gone.
    pub stand_ins: &'static [StandIn],
    /// The names of files that tell a build what to make.
    pub build_files: Words,
    /// The words with which those files ask for a package.
    pub dependency_marks: Words,
    /// The names of files in other languages that may define what this one declares.
    pub linked_files: Words,
    /// The names of files that are read as a part of a source file, and that cgd does not parse.
    pub fragments: Words,
    /// The extensions of files that only describe code, and that nothing checks when it runs.
    pub stub_extensions: Words,
    /// Whether a path and a text are of this language, though the extension is another's.
    pub claims: fn(&str, &str) -> bool,
    /// Whether a file is any text at all, with code inside tags.
    pub is_template: bool,
    pub failures: Failures,
}

impl Conventions {
    pub const COMMON: Conventions = Conventions {
        is_test: |_, _, _| false,
        runner: None,
        around_statements: None,
        shared_test_files: Words::NONE,
        is_requested: |_| false,
        entry_names: Words("main"),
        plain_attributes: Words::NONE,
        is_public: |_, _, decl| decl.has(Flags::EXPORTED),
        export_lists: Words::NONE,
        has_entry_files: false,
        names_files_after_types: false,
        shares_scopes: false,
        has_few_globals: false,
        exports_by_name: |_| false,
        deferral: None,
        test_files: Words::NONE,
        test_folders: Words::NONE,
        generated_files: Words::NONE,
        generated_folders: Words::NONE,
        dependency_folders: Words::NONE,
        environment_markers: Words::NONE,
        own_type_names: Words::NONE,
        head: |_, function| Head::untyped(function),
        writes_members: |_| false,
        stand_ins: &[],
        build_files: Words::NONE,
        dependency_marks: Words::NONE,
        linked_files: Words::NONE,
        fragments: Words::NONE,
        stub_extensions: Words::NONE,
        claims: |_, _| false,
        is_template: false,
        failures: Failures::NONE,
    };

    pub fn is_test_path(&self, path: &str) -> bool {
        let name = file_name(path);
        folder(path)
            .split('/')
            .any(|it| matches!(it, "test" | "tests" | "spec" | "specs") || self.test_folders.has(it))
            || ["test_", "spec_"].iter().any(|start| name.starts_with(start))
            || [".test.", ".spec.", "_test.", "_spec.", "_unittest."].iter().any(|part| name.contains(part))
            || self.test_files.has(name)
    }

    pub fn is_generated_path(&self, path: &str) -> bool {
        let name = file_name(path);
        folder(path).split('/').any(|it| matches!(it, "gen" | "generated") || self.generated_folders.has(it))
            || [".gen.", ".generated.", ".pb.", "_generated."].iter().any(|part| name.contains(part))
            || self.generated_files.has(name)
    }
}

/// How a function is made to give a promise of its result.
#[derive(Clone, Copy)]
pub struct Deferral {
    /// The word before its name.
    pub mark: &'static str,
    /// The word by which a function gives its result.
    pub exit: &'static str,
    /// What shows that a caller waits for the result, or hands the promise on.
    pub waits: Words,
    /// The types of such a promise.
    pub promises: Words,
    /// Whether the function runs only once something waits.
    pub is_lazy: bool,
}

/// A function's parameters and its result, as they are written.
#[derive(Default)]
pub struct Head {
    /// Each name and type.
    pub params: Vec<(String, String)>,
    pub result: Option<String>,
}

impl Head {
    pub fn untyped(function: &Decl) -> Head {
        let params = function.params.iter().map(|param| (param.name.to_string(), String::new()));
        Head { params: params.collect(), result: None }
    }
}

/// In both lists of patterns, `{}` stands for the same text.
pub struct StandIn {
    gone: Words,
    others: Words,
    pub way: Way,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// An import that spells no extension finds the other file. The patterns are of whole paths.
    FoundInstead,
    /// A build makes the file from the other. Their names might agree by chance, so the other must be new
    /// or lie beside it.
    MadeFrom,
    /// The same, with names that would not agree by chance.
    NamedAfter,
}

/// How code says that it expects to fail.
pub struct Failures {
    /// Calls that expect an error of the function that they are given, or of the block that they open.
    pub expecting_calls: Words,
    /// Members that expect an error of the function given to the call before them, unless negated.
    pub matchers: Words,
    pub negations: Words,
    /// What starts a function among the arguments of a call.
    pub deferrals: Words,
    /// Decorators and calls that mark a whole test as failing.
    pub failing_marks: Words,
    /// The arguments that leave such a mark in force everywhere.
    pub plain_mark_arguments: Words,
    /// What opens a block whose errors are caught, and what opens a handler, where blocks are indented.
    pub handlers: Option<(&'static str, &'static str)>,
    /// Calls that open a block and catch its errors.
    pub catching_calls: Words,
    /// What a call that does not fit raises.
    pub misfit_errors: Words,
    /// What the use of a missing name raises.
    pub absence_errors: Words,
    /// What every error is.
    pub general_errors: Words,
    /// Calls whose argument must not compile.
    pub refusing_calls: Words,
    /// Comments that make a compiler accept the next line.
    pub line_pragmas: Words,
    /// Comments that make it accept the whole file.
    pub file_pragmas: Words,
    /// Comments in a test that must not compile.
    pub refusal_marks: Words,
    /// The names of such tests, and of folders of them.
    pub refused_names: Words,
    /// The extension of the file beside such a test that holds the compiler's words.
    pub refusal_extension: Option<&'static str>,
}

impl Failures {
    /// False only if a text has none of the words that start an expectation.
    pub fn may_be_spelt_in(&self, text: &str) -> bool {
        let calls = [
            self.expecting_calls,
            self.matchers,
            self.failing_marks,
            self.catching_calls,
            self.refusing_calls,
        ];
        let comments = [self.line_pragmas, self.file_pragmas, self.refusal_marks];
        let mut words =
            calls.into_iter().chain(comments).flat_map(Words::iter).chain(self.handlers.map(|it| it.0));
        words.any(|word| {
            word.split('*').all(|part| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some())
        })
    }

    pub const NONE: Failures = Failures {
        expecting_calls: Words::NONE,
        matchers: Words::NONE,
        negations: Words::NONE,
        deferrals: Words::NONE,
        failing_marks: Words::NONE,
        plain_mark_arguments: Words::NONE,
        handlers: None,
        catching_calls: Words::NONE,
        misfit_errors: Words::NONE,
        absence_errors: Words::NONE,
        general_errors: Words::NONE,
        refusing_calls: Words::NONE,
        line_pragmas: Words::NONE,
        file_pragmas: Words::NONE,
        refusal_marks: Words::NONE,
        refused_names: Words::NONE,
        refusal_extension: None,
    };
}

/// Words with spaces between them. One `*` in a word stands for any text.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

impl Words {
    pub const NONE: Words = Words("");

    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub fn has(self, text: &str) -> bool {
        self.iter().any(|word| fits(word, text))
    }

    pub fn occur_in(self, text: &str) -> bool {
        self.iter().any(|word| text.contains(word))
    }
}

impl StandIn {
    pub const fn found_instead(gone: &'static str, others: &'static str) -> StandIn {
        StandIn { gone: Words(gone), others: Words(others), way: Way::FoundInstead }
    }

    pub const fn made_from(gone: &'static str, others: &'static str) -> StandIn {
        StandIn { gone: Words(gone), others: Words(others), way: Way::MadeFrom }
    }

    pub const fn named_after(gone: &'static str, others: &'static str) -> StandIn {
        StandIn { gone: Words(gone), others: Words(others), way: Way::NamedAfter }
    }

    /// The patterns of what may stand in for a file.
    pub fn patterns_for(&self, gone: &str) -> Vec<String> {
        let stems = self.gone.iter().filter_map(|pattern| match pattern.split_once("{}") {
            Some((start, end)) => gone.strip_prefix(start)?.strip_suffix(end),
            None => (pattern == gone).then_some(""),
        });
        stems.flat_map(|stem| self.others.iter().map(move |other| other.replace("{}", stem))).collect()
    }
}

/// Whether a text is the pattern, in which one `*` stands for any text.
pub fn fits(pattern: &str, text: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == text,
    }
}

/// Any file may be filled in from a template of its own name.
pub const TEMPLATES: StandIn = StandIn::named_after(
    "{}",
    "{}.in {}.cmake {}.cmakein {}.cmake.in {}.in.cmake {}.meson {}.meson.in {}.template {}.tmpl {}.tpl \
         {}.j2 {}.jinja {}.jinja2 {}.mako {}.erb {}.ejs {}.hbs {}.mustache {}.m4 {}.tp {}.src {}.pump {}.gyb \
         {}.dist {}.example {}.sample",
);
