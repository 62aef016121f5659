//! Questions about a list of tokens: brackets, arguments and spelling.

use std::ops::Range;

use smallvec::SmallVec;

use super::lexer::{Kind, Token};

/// How far a search for a bracket goes, so that unclosed ones cost no more than linear time.
const MAX_GROUP_TOKENS: usize = 8192;

/// How many tokens a list of template arguments is taken to hold at most.
const MAX_ANGLE_TOKENS: usize = 512;

pub(super) trait Tokens<'a> {
    /// [`Token::NOTHING`] beyond the end.
    fn token(&self, index: usize) -> &Token<'a>;
    fn before(&self, index: usize) -> &Token<'a>;
    fn closer(&self, open: usize) -> Option<usize>;
    /// The bracket that is open just before `index`.
    fn opener(&self, index: usize) -> Option<usize>;
    /// The index after a name and the parentheses that follow it, if any do.
    fn after_use(&self, name: usize) -> usize;
    /// The index after the `>` that closes a `<`, if that can be one of template arguments.
    fn after_angles(&self, open: usize) -> Option<usize>;
    /// What stands between the commas of the parentheses at `open` and `close`.
    fn arguments(&self, open: usize, close: usize) -> SmallVec<[Range<usize>; 4]>;
    /// The tokens outside all brackets, and the outermost opening brackets.
    fn outermost<'s>(&'s self) -> impl Iterator<Item = (usize, &'s Token<'a>)>
    where
        'a: 's;
    fn is_balanced(&self) -> bool;
    /// The text, with one space wherever tokens stood apart.
    fn spelling(&self) -> String;
}

impl<'a> Tokens<'a> for [Token<'a>] {
    fn token(&self, index: usize) -> &Token<'a> {
        self.get(index).unwrap_or(&Token::NOTHING)
    }

    fn before(&self, index: usize) -> &Token<'a> {
        self.token(index.wrapping_sub(1))
    }

    fn closer(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        let mut tokens = self.get(open..)?.iter().take(MAX_GROUP_TOKENS);
        let length = tokens.position(|token| {
            depth += nesting(token);
            depth <= 0
        });
        let close = open + length?;
        matches!((self[open].text, self[close].text), ("(", ")") | ("[", "]") | ("{", "}")).then_some(close)
    }

    fn opener(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        let distance = self.get(..index)?.iter().rev().take(MAX_GROUP_TOKENS).position(|token| {
            depth += nesting(token);
            depth > 0
        });
        distance.map(|distance| index - 1 - distance)
    }

    fn after_use(&self, name: usize) -> usize {
        let close = if self.token(name + 1).text == "(" { self.closer(name + 1) } else { None };
        close.unwrap_or(name) + 1
    }

    fn after_angles(&self, open: usize) -> Option<usize> {
        let (mut depth, mut index) = (0, open);
        while index < open + MAX_ANGLE_TOKENS {
            match self.get(index)?.text {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(index + 1),
                ">" => depth -= 1,
                "(" | "[" | "{" => index = self.closer(index)?,
                ")" | "]" | "}" | ";" => return None,
                _ => {}
            }
            index += 1;
        }
        None
    }

    fn arguments(&self, open: usize, close: usize) -> SmallVec<[Range<usize>; 4]> {
        let mut arguments = SmallVec::new();
        let (mut start, mut depth) = (open + 1, 0);
        for (index, token) in self.iter().enumerate().take(close).skip(start) {
            depth += nesting(token);
            if depth == 0 && token.text == "," {
                arguments.push(start..index);
                start = index + 1;
            }
        }
        if close > open + 1 {
            arguments.push(start..close);
        }
        arguments
    }

    fn outermost<'s>(&'s self) -> impl Iterator<Item = (usize, &'s Token<'a>)>
    where
        'a: 's,
    {
        let mut depth = 0;
        self.iter().enumerate().filter(move |(_, token)| {
            let is_outside = depth <= 0;
            depth += nesting(token);
            is_outside
        })
    }

    fn is_balanced(&self) -> bool {
        let deepen = |depth: i32, token| Some(depth + nesting(token)).filter(|&depth| depth >= 0);
        self.iter().try_fold(0, deepen) == Some(0)
    }

    fn spelling(&self) -> String {
        let mut text = String::new();
        for (index, token) in self.iter().enumerate() {
            if index > 0 && !touch(&self[index - 1], token) {
                text.push(' ');
            }
            text.push_str(token.text);
        }
        text
    }
}

pub(super) fn nesting(token: &Token) -> i32 {
    i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close)
}

/// Whether one text spells the two with nothing between them.
pub(super) fn touch(first: &Token, second: &Token) -> bool {
    first.text.as_bytes().as_ptr_range().end == second.text.as_ptr()
        && (first.kind != Kind::Name || !second.is_word())
}
