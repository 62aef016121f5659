//! A text as the tokens that a formatter leaves alone, so that two versions of a declaration can be compared.

use xxhash_rust::xxh3::xxh3_64;

use crate::facts::{Decl, Kind, Position, digest};
use crate::index::language::lexicon::{self, Lexicon, PassageKind};

pub struct Tokens {
    tokens: Vec<Token>,
    indents_blocks: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    /// What follows a function's parameters.
    Body,
}

#[derive(Clone, Copy)]
struct Token {
    position: Position,
    /// Its character, if it is punctuation.
    mark: Option<char>,
    digest: u64,
}

impl Tokens {
    pub fn of(lexicon: &Lexicon, text: &str) -> Tokens {
        let line_starts: Vec<usize> = std::iter::once(0)
            .chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1))
            .collect();
        let token = |offset: usize, mark, digest| {
            let line = line_starts.partition_point(|&start| start <= offset);
            Token {
                position: Position { line: line as u32, column: (offset - line_starts[line - 1]) as u32 },
                mark,
                digest,
            }
        };
        let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
        let mut passages = lexicon::passages(lexicon, text).into_iter().peekable();
        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some(first) = text[at..].chars().next() {
            if let Some(passage) = passages.next_if(|passage| passage.whole.start <= at) {
                if passage.kind == PassageKind::String {
                    tokens.push(token(
                        at,
                        None,
                        !xxh3_64(text[passage.content].replace('\r', "").as_bytes()),
                    ));
                }
                at = at.max(passage.whole.end);
                continue;
            }
            let rest = &text[at..passages.peek().map_or(text.len(), |passage| passage.whole.start)];
            let length = if is_letter(first) {
                rest.find(|it| !is_letter(it)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            if !first.is_whitespace() && first != '\\' {
                tokens.push(token(
                    at,
                    Some(first).filter(|&it| !is_letter(it)),
                    xxh3_64(&rest.as_bytes()[..length]),
                ));
            }
            at += length;
        }
        Tokens { tokens, indents_blocks: lexicon.indents_blocks }
    }

    /// Covers a declaration from its name on, and the attributes above it. Of what holds other
    /// declarations it covers nothing.
    pub fn digest_of(&self, decl: &Decl, part: Part) -> u64 {
        if decl.kind.is_class() || matches!(decl.kind, Kind::Enum | Kind::Module) {
            return 0;
        }
        let from = |position: Position| self.tokens.partition_point(|token| token.position < position);
        let line_start = |line: u32| from(Position { line, column: 0 });
        let above =
            self.tokens.get(line_start(decl.start_line)..line_start(decl.position.line)).unwrap_or_default();
        let attributes =
            if above.first().is_some_and(|it| matches!(it.mark, Some('@' | '#'))) { above } else { &[] };
        let own = self.tokens.get(from(decl.position)..line_start(decl.end_line + 1)).unwrap_or_default();
        let own = &own[..length_of(decl, own)];
        let closing = || {
            let depths = own.iter().scan(0, |depth, token| {
                *depth += token.nesting();
                Some(*depth)
            });
            depths.zip(own).position(|(depth, token)| depth == 0 && token.mark == Some(')'))
        };
        let own = if part == Part::Body { &own[closing().map_or(0, |at| at + 1)..] } else { own };
        let blocks = self.indents_blocks.then(|| indentation(own));
        digest(&(significant(attributes), significant(own), blocks))
    }
}

impl Token {
    fn nesting(&self) -> i32 {
        match self.mark {
            Some('(' | '[' | '{') => 1,
            Some(')' | ']' | '}') => -1,
            _ => 0,
        }
    }
}

/// How many tokens are the declaration's own, since others may follow on its last line.
fn length_of(decl: &Decl, tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        depth += token.nesting();
        let goes_on = || tokens.get(index + 1).is_some_and(|next| matches!(next.mark, Some('{' | ',' | '=')));
        match token.mark {
            _ if token.position.line < decl.end_line || decl.kind == Kind::Macro || depth > 0 => {}
            _ if depth < 0 => return index,
            Some(';') => return index,
            Some(',') if matches!(decl.kind, Kind::EnumMember | Kind::Field) => return index,
            Some('}') if decl.kind.is_function() && !goes_on() => return index + 1,
            _ => {}
        }
    }
    tokens.len()
}

/// Without the separators that a formatter may add or drop.
fn significant(tokens: &[Token]) -> Vec<u64> {
    let is_optional = |index: usize| match tokens[index].mark {
        Some(';') => true,
        Some(',') => tokens.get(index + 1).is_none_or(|next| next.nesting() < 0),
        _ => false,
    };
    (0..tokens.len()).filter(|&index| !is_optional(index)).map(|index| tokens[index].digest).collect()
}

/// How many blocks are open at each statement after the first line.
fn indentation(tokens: &[Token]) -> Vec<usize> {
    let (mut depth, mut open, mut levels) = (0, Vec::new(), Vec::new());
    for (previous, token) in tokens.iter().zip(tokens.iter().skip(1)) {
        depth += previous.nesting();
        if depth == 0 && token.position.line > previous.position.line {
            open.retain(|&column| column < token.position.column);
            open.push(token.position.column);
            levels.push(open.len());
        }
    }
    // Statements at the first level say nothing that their tokens do not.
    if levels.iter().all(|&level| level == 1) { Vec::new() } else { levels }
}
