//! Rewrites compilers' extensions, and C's newer keywords, into what the grammars read.

use super::super::lexer::{Kind, Token, TokenSource};
use super::super::output::Place;
use super::super::repaired::{LAUNCH, TYPEOF};
use super::super::tokens::Tokens;
use super::Mender;

const MAX_LAUNCH_TOKENS: usize = 256;

impl Mender<'_, '_> {
    pub(super) fn mend_extension(&mut self, index: usize) {
        match self.tokens[index].text {
            "__inline" | "__inline__" | "__forceinline" => self.replace(index, "inline"),
            "_Bool" => self.replace(index, "bool"),
            "__int8" | "__int16" | "__int32" | "__int64" | "__int128" => self.replace(index, "long"),
            "asm" | "__asm" | "__asm__" => self.mend_assembly(index),
            "typeof" | "typeof_unqual" | "__typeof" | "__typeof__" | "__decltype"
                if self.token(index + 1).text == "(" =>
            {
                self.mend_typeof(index)
            }
            "auto" if !self.is_cpp && self.is_inferred(index) => self.replace(index, "__auto_type"),
            "enum" if !self.is_cpp => self.strike_enum_base(index),
            "_Atomic" => self.unwrap(index),
            "_Static_assert" | "static_assert" if !self.is_cpp && self.output.holds_declarations() => {
                self.strike_statement(index)
            }
            "_Static_assert" => self.replace(index, "static_assert"),
            _ => {}
        }
    }

    /// `case 1 ... 5:` and `[1 ... 5] =`
    pub(super) fn mend_range(&mut self, index: usize) {
        let is_designator = self.output.tokens.token(self.output.frame.open).text == "["
            && (!self.is_cpp || self.token(index + 1).kind == Kind::Number);
        if is_designator || self.output.head().token(0).text == "case" {
            self.replace(index, "+");
        }
    }

    /// CUDA's `kernel<<<grid, block>>>` becomes `kernel[LAUNCH, grid, block]`.
    pub(super) fn mend_launch(&mut self, index: usize) {
        let spells = |token: &Token, mark| {
            token.origin == TokenSource::Written
                && self.source.get(token.at as usize..).is_some_and(|it| it.starts_with(mark))
        };
        if !spells(&self.tokens[index], "<<<") {
            return;
        }
        let mut ahead = self.tokens[index..].iter().take(MAX_LAUNCH_TOKENS).take_while(|it| it.text != ";");
        let Some(close) = ahead.position(|it| spells(it, ">>>")).map(|it| index + it) else { return };
        let end_of = |start: usize| {
            start
                + self.tokens[start..]
                    .iter()
                    .take(3)
                    .take_while(|it| it.at < self.tokens[start].at + 3)
                    .count()
        };
        let (inner, end) = (end_of(index), end_of(close));
        for (start, end, bracket, kind) in [(index, inner, "[", Kind::Open), (close, end, "]", Kind::Close)] {
            self.strike(start + 1..end);
            self.replace(start, bracket);
            self.tokens[start].kind = kind;
        }
        self.insert(inner, &[LAUNCH, ","], self.token(inner).at);
    }

    /// The operands of assembly stay, as a statement. A label or a block of it goes.
    fn mend_assembly(&mut self, index: usize) {
        let qualifiers = self.tokens[index + 1..].iter().take(3).take_while(|token| token.is_word()).count();
        let open = index + 1 + qualifiers;
        let Some(close) = self.tokens.closer(open).filter(|_| self.token(open).kind == Kind::Open) else {
            return;
        };
        let is_statement = self.output.frame.place == Place::Block
            && self.output.is_at_start()
            && self.token(open).text == "(";
        let (mut from, mut inner) = (index, open + 1);
        while is_statement && inner < close {
            let end = self.tokens.closer(inner).unwrap_or(inner);
            if self.token(inner).text == "(" && self.tokens.before(inner).kind == Kind::String {
                self.strike(from..inner);
                if from > index {
                    self.insert(inner, &[","], self.token(inner).at);
                }
                from = end + 1;
            }
            inner = end + 1;
        }
        self.strike(from..close + 1);
    }

    fn mend_typeof(&mut self, index: usize) {
        if matches!(self.token(index + 2).kind, Kind::Type | Kind::Tag | Kind::Specifier) {
            self.unwrap(index);
        } else if self.is_cpp {
            self.replace(index, "decltype");
        } else {
            let (word, close) = (self.token(index), self.tokens.after_use(index) - 1);
            let is_written =
                self.tokens[index..=close].iter().all(|token| token.origin == TokenSource::Written);
            if is_written && close > index + 1 && self.token(index + 1).at < self.token(close).at {
                let operand = self.token(index + 1).end() as usize..self.token(close).at as usize;
                self.repaired.typeofs.push((word.at as usize, operand));
            }
            // It takes the last place, so that the declarator still follows it.
            self.strike(index..close);
            self.tokens[close] = Token::supplied(TYPEOF, word.at);
        }
    }

    /// Whether C's `auto` stands for a type, and not before one.
    fn is_inferred(&self, index: usize) -> bool {
        let name = index
            + 1
            + self.tokens[index + 1..]
                .iter()
                .take(4)
                .take_while(|it| matches!(it.text, "*" | "const"))
                .count();
        self.token(name).is_name()
            && self.token(name + 1).text == "="
            && self.output.last().kind != Kind::Type
    }

    /// The grammar of C takes only one word as the underlying type of an enum, and only after a name.
    fn strike_enum_base(&mut self, index: usize) {
        let colon = index + 1 + usize::from(self.token(index + 1).is_name());
        let words = self.tokens.iter().skip(colon + 1).take(8).take_while(|token| token.is_word()).count();
        let end = colon + 1 + words;
        let ends = self.token(end).text == "{"
            || self.token(end).text == ";" && self.output.frame.place != Place::Class;
        if self.token(colon).text == ":" && words > 0 && ends {
            self.strike(colon..end);
        }
    }

    fn strike_statement(&mut self, index: usize) {
        if let Some(end) = self.semicolon(index) {
            self.strike(index..end + 1);
        }
    }

    /// Strikes out a word and its parentheses, and leaves what they hold.
    fn unwrap(&mut self, index: usize) {
        let end = self.tokens.after_use(index);
        self.strike(index..end.min(index + 2));
        self.strike(end - 1..end);
    }
}
