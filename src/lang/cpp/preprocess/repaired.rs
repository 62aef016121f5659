//! Text that is fit to parse, and the way back from it to the text as saved.

use std::cell::Cell;
use std::ops::Range;

use super::lexer::{Token, TokenSource};
use super::tokens::{nesting, touch};
use crate::facts::{LanguageId, Name, Position};

const MAX_INDENTATION: usize = 256;

/// The name of a type that stands for `typeof(…)`, which the grammar of C cannot read.
pub const TYPEOF: &str = "typeof_";
/// The first index of what stands for the launch of a kernel. It is a literal, so that it names nothing.
pub const LAUNCH: &str = "0xC0DA";

/// Offsets in the methods are into `text`.
#[derive(Debug, Default)]
pub struct Repaired {
    /// C or C++, never the undecided header.
    pub language: LanguageId,
    /// Has no comments, directives or module syntax: the last two are in `directives`.
    pub text: String,
    /// In source order.
    pub directives: Vec<Directive>,
    /// Macro uses that `text` no longer spells, since they were blanked or expanded. In source order.
    pub erased: Vec<ErasedUse>,
    /// The ranges of `text` that a module exports, in order.
    pub exports: Vec<Range<usize>>,
    /// Functions that test macros define, in order. Each stands in `text` as `void name()` at its range.
    pub tests: Vec<TestFunction>,
    /// Code that cannot stand in `text`: an `#if` arm that would unbalance it, or the use of an unknown
    /// macro in a declaration's place. In source order.
    pub asides: Vec<Aside>,
    /// For each `typeof` of C that has a [`TYPEOF`] in its place: where it stood, and its operand, in the text as saved.
    pub typeofs: Vec<(usize, Range<usize>)>,
    /// The offsets of the text as saved that spell `weak`, or a macro named for it. In order.
    pub weak_marks: Vec<usize>,
    /// The offsets of the text as saved at which the condition changes.
    pub(super) conditions: Vec<(u32, Name)>,
    line_starts: Vec<usize>,
    pieces: Vec<Piece>,
    last_line: Bookmark,
    last_piece: Bookmark,
}

/// Where the last search of a list ended. The next one mostly ends there, or just after.
#[derive(Debug, Default)]
struct Bookmark(Cell<usize>);

impl Bookmark {
    fn partition_point<T>(&self, items: &[T], is_before: impl Fn(&T) -> bool) -> usize {
        let last = self.0.get();
        let near = last.checked_sub(1).and_then(|from| items.get(from..last + 3));
        let found = near
            .map(|near| near.iter().take_while(|it| is_before(it)).count())
            .filter(|it| (1..4).contains(it));
        self.0.set(found.map_or_else(|| items.partition_point(&is_before), |count| last - 1 + count));
        self.0.get()
    }
}

/// A stretch of `text` that is copied from one place, or that stands for one place.
#[derive(Debug)]
struct Piece {
    start: u32,
    source: u32,
    origin: TokenSource,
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
        is_list: bool,
    },
    Undefine,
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
    /// Whether it is in an `#if` or an `#undef`.
    pub is_tested: bool,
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
    /// Until [`Repaired::spell`], every offset in it is one of the text as saved.
    pub(super) fn new(language: LanguageId, source: &str) -> Repaired {
        let line_starts = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at + 1);
        Repaired {
            language,
            line_starts: std::iter::once(0).chain(line_starts).collect(),
            ..Repaired::default()
        }
    }

    /// Notes that a macro's use is gone from the text, if the file spells it.
    pub(super) fn erase(&mut self, name: &Token, has_arguments: bool) {
        self.note_erased(name, has_arguments, false);
    }

    pub(super) fn note_tested(&mut self, name: &Token) {
        self.note_erased(name, false, true);
    }

    fn note_erased(&mut self, name: &Token, has_arguments: bool, is_tested: bool) {
        if name.origin == TokenSource::Written {
            let (offset, position) = (name.at as usize, self.source_position(name.at as usize));
            self.erased.push(ErasedUse {
                name: Name::new(name.text),
                position,
                offset,
                has_arguments,
                is_tested,
            });
        }
    }

    /// Keeps the datum that an erased annotation names, as `GUARDED_BY(state->lock)` does, to be read by itself.
    pub(super) fn keep_annotated(&mut self, used: &[Token]) {
        let [_, _, path @ .., close] = used else { return };
        let is_step = |token: &Token| token.is_name() || matches!(token.text, "." | "->" | "::");
        let is_written = used.iter().all(|token| token.origin == TokenSource::Written);
        if path.len() % 2 == 1 && path.iter().all(is_step) && is_written && path[0].at < close.at {
            let source = path[0].at as usize..close.at as usize;
            self.asides.push(Aside { offset: 0, condition: self.source_condition(source.start), source });
        }
    }

    /// Writes the text, and moves what was noted of the text as saved to its place in it.
    pub(super) fn spell(&mut self, source: &str, tokens: &[Token]) {
        // Indentation only slows the parser, but it tells where a missing brace belongs.
        let is_indented = tokens.iter().map(nesting).sum::<i32>() != 0;
        self.text.reserve(tokens.len() * 5);
        let mut previous = &Token::NOTHING;
        for token in tokens {
            let is_written = token.origin == TokenSource::Written && previous.origin == TokenSource::Written;
            let touches = touch(previous, token) && (token.at == previous.end() || !is_written);
            if !touches && !self.text.is_empty() {
                self.text.push(if token.starts_line { '\n' } else { ' ' });
            }
            let indentation = if is_indented && token.starts_line && !touches {
                self.indentation(source, token)
            } else {
                ""
            };
            self.text.push_str(indentation);
            let continues = if is_written {
                token.at == previous.end() + u32::from(!touches) + indentation.len() as u32
            } else {
                token.origin == TokenSource::Supplied
                    && previous.origin == TokenSource::Supplied
                    && token.at == previous.at
            };
            if !continues || self.pieces.is_empty() {
                self.pieces.push(Piece {
                    start: self.text.len() as u32,
                    source: token.at,
                    origin: token.origin,
                });
            }
            self.text.push_str(token.text);
            previous = token;
        }
        self.text.push('\n');
        self.move_offsets();
    }

    fn indentation<'s>(&self, source: &'s str, token: &Token) -> &'s str {
        let at = token.at as usize;
        let line = &source[at - self.source_position(at).column as usize..];
        &line[..line.bytes().take(MAX_INDENTATION).take_while(|byte| b" \t".contains(byte)).count()]
    }

    fn move_offsets(&mut self) {
        // An expansion may reorder its arguments, so search by the furthest offset yet reached.
        let reach = |furthest: &mut u32, piece: &Piece| {
            *furthest = piece.source.max(*furthest);
            Some(*furthest)
        };
        let reached: Vec<u32> = self.pieces.iter().scan(0, reach).collect();
        let place = |source: usize| {
            let next = reached.partition_point(|&reached| (reached as usize) < source);
            let limit = self.pieces.get(next).map_or(self.text.len(), |piece| piece.start as usize);
            match self.pieces[..next].last().filter(|piece| piece.origin == TokenSource::Written) {
                Some(piece) => limit.min(piece.start as usize + source - piece.source as usize),
                None => limit,
            }
        };
        self.erased.sort_by_key(|erased| erased.offset);
        self.erased.iter_mut().for_each(|erased| erased.offset = place(erased.offset));
        self.asides.sort_by_key(|aside| aside.source.start);
        self.asides.iter_mut().for_each(|aside| aside.offset = place(aside.source.start));
        let heads = self.tests.iter_mut().map(|test| &mut test.head);
        heads.chain(&mut self.exports).for_each(|range| *range = place(range.start)..place(range.end));
        self.directives.sort_by_key(|directive| directive.position);
    }

    fn piece(&self, offset: usize) -> Option<&Piece> {
        self.pieces[..self.last_piece.partition_point(&self.pieces, |piece| piece.start as usize <= offset)]
            .last()
    }

    /// The offset in the text as saved. What a macro's body supplied stands at the macro's use.
    pub fn source_offset(&self, offset: usize) -> usize {
        self.piece(offset).map_or(0, |piece| match piece.origin {
            TokenSource::Written => {
                piece.source as usize + offset.min(self.text.len() - 1) - piece.start as usize
            }
            TokenSource::Derived | TokenSource::Supplied => piece.source as usize,
        })
    }

    /// The position of an offset of the text as saved.
    pub fn source_position(&self, source_offset: usize) -> Position {
        let line = self.last_line.partition_point(&self.line_starts, |&start| start <= source_offset);
        Position { line: line as u32, column: (source_offset - self.line_starts[line - 1]) as u32 }
    }

    /// The reverse of [`Self::source_position`].
    pub fn source_offset_of(&self, position: Position) -> usize {
        self.line_starts[position.line as usize - 1] + position.column as usize
    }

    pub fn position(&self, offset: usize) -> Position {
        self.source_position(self.source_offset(offset))
    }

    /// Whether the file spells this token here, for the first time if a macro repeats its argument.
    /// Only such a token is a site.
    pub fn is_written(&self, offset: usize) -> bool {
        self.piece(offset).is_some_and(|piece| piece.origin == TokenSource::Written)
    }

    /// The `#if` arms around an offset, in the form of [`crate::facts::Decl::condition`].
    pub fn condition(&self, offset: usize) -> Name {
        if self.conditions.is_empty() {
            Name::EMPTY
        } else {
            self.source_condition(self.source_offset(offset))
        }
    }

    /// The `#if` arms around an offset of the text as saved.
    pub fn source_condition(&self, source_offset: usize) -> Name {
        let changes = self.conditions.partition_point(|&(at, _)| at as usize <= source_offset);
        self.conditions[..changes].last().map_or(Name::EMPTY, |&(_, condition)| condition)
    }
}
