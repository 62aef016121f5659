//! Reads macros that have no known definition by their position and shape, and rewrites what the
//! grammars get wrong.
//!
//! Rules look at the token that is about to be copied. They strike out tokens ahead of it, or ask
//! for text to be put before one.

mod annotations;
mod calls;
mod declarations;
mod extensions;
mod grammar;
mod old_style;
mod standalone;

use std::ops::Range;

use super::lexer::{Kind, Token, TokenSource};
use super::output::{Output, Place};
use super::repaired::{Aside, Repaired};
use super::tokens::Tokens;

struct Mender<'a, 'r> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    is_cpp: bool,
    output: Output<'a>,
    /// Tokens to put before an index, the next one last.
    insertions: Vec<(usize, Token<'a>)>,
    /// Where the words that start the current declaration end. They have been judged together.
    judged_until: usize,
    repaired: &'r mut Repaired,
}

pub(super) fn mend<'a>(
    source: &'a str,
    tokens: Vec<Token<'a>>,
    is_cpp: bool,
    repaired: &mut Repaired,
) -> Vec<Token<'a>> {
    let output = Output::with_capacity(tokens.len() + tokens.len() / 16);
    let mut mender =
        Mender { source, tokens, is_cpp, output, insertions: Vec::new(), judged_until: 0, repaired };
    for index in 0..mender.tokens.len() {
        mender.insert_due(index);
        mender.output.starts_line |= mender.tokens[index].starts_line;
        if mender.tokens[index].kind != Kind::Nothing && !mender.output.is_too_deep() {
            mender.examine(index);
            mender.insert_due(index);
        }
        if mender.tokens[index].kind != Kind::Nothing {
            mender.output.push(mender.tokens[index]);
        }
    }
    mender.insert_due(usize::MAX);
    mender.output.tokens
}

impl<'a> Mender<'a, '_> {
    fn examine(&mut self, index: usize) {
        let token = self.tokens[index];
        if !token.is_name() && self.mend_grammar(index) {
            return;
        }
        if index >= self.judged_until && self.output.is_at_start() && (token.is_word() || token.text == "::")
        {
            match self.output.frame.place {
                Place::Namespace | Place::Class => self.mend_outer_declaration(index),
                Place::Block => self.mend_statement(index),
                Place::Brackets => self.mend_declaration(index),
                Place::Enum | Place::List => self.mend_item(index),
            }
        }
        if self.tokens[index].is_name() {
            self.mend_name(index);
        }
    }

    fn mend_name(&mut self, index: usize) {
        if self.strike_beside_operand(index) || index >= self.judged_until && self.strike_trailing(index) {
            return;
        }
        match self.token(index + 1).text {
            "(" if index + 1 != self.judged_until
                || self.output.frame.in_expression
                || self.output.is_at_start() =>
            {
                self.mend_arguments(index);
            }
            "::" if self.token(index + 2).text == "*" => self.mend_member_pointer(index),
            "<" if self.is_cpp
                && (self.output.frame.in_expression || self.output.frame.place == Place::Block) =>
            {
                self.mend_template_call(index);
            }
            _ => {}
        }
    }

    fn token(&self, index: usize) -> Token<'a> {
        *self.tokens.token(index)
    }

    fn insert_due(&mut self, index: usize) {
        while let Some((_, token)) = self.insertions.pop_if(|(due, _)| *due <= index) {
            self.output.push(token);
        }
    }

    /// Puts words before a token, after any that are already due there.
    fn insert(&mut self, index: usize, words: &[&'a str], at: u32) {
        for word in words {
            self.insert_token(index, Token::supplied(word, at));
        }
    }

    fn insert_token(&mut self, index: usize, token: Token<'a>) {
        let place = self.insertions.partition_point(|(due, _)| *due > index);
        self.insertions.insert(place, (index, token));
    }

    /// Puts words around some tokens, inside any that were put around them before.
    fn wrap(&mut self, range: Range<usize>, before: &[&'a str], after: &[&'a str]) {
        self.insert(range.start, before, self.token(range.start).at);
        let at = self.tokens.before(range.end).at;
        for word in after.iter().rev() {
            let place = self.insertions.partition_point(|(due, _)| *due >= range.end);
            self.insertions.insert(place, (range.end, Token::supplied(word, at)));
        }
    }

    fn strike(&mut self, range: Range<usize>) {
        for token in self.tokens.iter_mut().take(range.end).skip(range.start) {
            (token.kind, token.text) = (Kind::Nothing, "");
        }
    }

    fn replace(&mut self, index: usize, text: &'a str) {
        let Token { at, starts_line, .. } = self.tokens[index];
        self.tokens[index] = Token { starts_line, ..Token::supplied(text, at) };
    }

    /// Strikes out a macro's use.
    fn erase(&mut self, range: Range<usize>) {
        self.repaired.erase(&self.tokens[range.start], range.len() > 1);
        self.strike(range);
    }

    /// Strikes out a macro's use whose arguments may name things, and keeps it to be read by itself.
    fn set_aside(&mut self, range: Range<usize>) {
        let (first, last) = (self.token(range.start), self.token(range.end - 1));
        let names_things = self.tokens[range.clone()].iter().skip(1).any(Token::is_name);
        if !(names_things
            && first.origin == TokenSource::Written
            && last.origin == TokenSource::Written
            && first.at < last.at)
        {
            return self.erase(range);
        }
        let condition = self.repaired.source_condition(first.at as usize);
        self.repaired.asides.push(Aside {
            offset: 0,
            source: first.at as usize..last.end() as usize,
            condition,
        });
        self.strike(range);
    }

    /// The `;` that ends the statement at `index`, if its enclosing bracket does not end first.
    fn semicolon(&self, index: usize) -> Option<usize> {
        let ahead = &self.tokens[index..self.tokens.len().min(index + 4096)];
        let end = ahead.outermost().find(|(_, token)| token.text == ";" || token.kind == Kind::Close);
        end.filter(|(_, token)| token.text == ";").map(|(length, _)| index + length)
    }
}
