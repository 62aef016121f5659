//! Text that is fit to parse, and the way back from it to the text as saved.

use std::ops::Range;

use crate::facts::{LanguageId, Name, Position};

/// Offsets in the methods are into `text`.
#[derive(Debug, Default)]
pub struct Repaired {
    /// C or C++, never the undecided header.
    pub language: LanguageId,
    /// Has no directives, and no module syntax: those are in `directives`.
    pub text: String,
    /// In source order.
    pub directives: Vec<Directive>,
    /// Macro uses that `text` no longer spells, since they were blanked or expanded. In source order.
    pub erased: Vec<ErasedUse>,
    /// The ranges of `text` that a module exports, in order.
    pub exports: Vec<Range<usize>>,
    /// Functions that test macros define, in order. Each stands in `text` as `void name()` at its range.
    pub tests: Vec<TestFunction>,
    /// Code that cannot stand in `text`: an `#if` arm that would unbalance it. In source order.
    pub asides: Vec<Aside>,
    line_starts: Vec<usize>,
}

#[derive(Debug)]
pub struct Directive {
    pub kind: DirectiveKind,
    /// The macro, the path, or the module as `a.b` or `a.b:part` (an imported `:part` is spelled in full).
    pub name: Name,
    pub position: Position,
    pub start_line: u32,
    pub end_line: u32,
    /// Its head as written, for a signature.
    pub head: String,
    pub condition: Name,
}

#[derive(Debug)]
pub enum DirectiveKind {
    /// An `#include`, or the import of a header unit.
    Include {
        angled: bool,
    },
    /// `params` is `None` for an object-like macro; `...` is named `__VA_ARGS__`. `body` is a range of
    /// the text as saved.
    Define {
        params: Option<Vec<Name>>,
        variadic: bool,
        body: Range<usize>,
        is_stub: bool,
    },
    Module {
        exported: bool,
    },
    Import {
        exported: bool,
    },
}

#[derive(Debug)]
pub struct ErasedUse {
    pub name: Name,
    pub position: Position,
    /// Where it stood in `text`.
    pub offset: usize,
    pub has_arguments: bool,
}

#[derive(Debug)]
pub struct TestFunction {
    pub head: Range<usize>,
    /// The suite or fixture that the macro's arguments name, if any.
    pub fixture: Option<Name>,
    /// The macro's use as written.
    pub signature: String,
}

/// A piece of source that is parsed by itself, for the names that it uses.
#[derive(Debug)]
pub struct Aside {
    /// Where it stood in `text`.
    pub offset: usize,
    /// Its range in the text as saved.
    pub source: Range<usize>,
    pub condition: Name,
}

impl Repaired {
    pub(super) fn verbatim(language: LanguageId, text: &str) -> Repaired {
        let line_starts =
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        Repaired {
            language,
            text: text.to_owned(),
            line_starts: line_starts.collect(),
            ..Repaired::default()
        }
    }

    /// The offset in the text as saved. What a macro's body supplied stands at the macro's use.
    pub fn source_offset(&self, offset: usize) -> usize {
        offset
    }

    /// The position of an offset of the text as saved.
    pub fn source_position(&self, source_offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= source_offset);
        Position { line: line as u32, column: (source_offset - self.line_starts[line - 1]) as u32 }
    }

    pub fn position(&self, offset: usize) -> Position {
        self.source_position(self.source_offset(offset))
    }

    /// Whether the file spells this token here, for the first time if a macro repeats its argument.
    /// Only such a token is a site.
    pub fn is_written(&self, _offset: usize) -> bool {
        true
    }

    /// The `#if` arms around an offset, in the form of [`crate::facts::Decl::condition`].
    pub fn condition(&self, _offset: usize) -> Name {
        Name::EMPTY
    }
}
