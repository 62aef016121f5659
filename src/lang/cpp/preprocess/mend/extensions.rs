//! Rewrites compilers' extensions, and C's newer keywords, into what the grammars read.

use super::super::lexer::Kind;
use super::super::output::Place;
use super::super::tokens::Tokens;
use super::Mender;

impl Mender<'_, '_> {
    pub(super) fn mend_extension(&mut self, index: usize) {
        match self.tokens[index].text {
            "__inline" | "__inline__" | "__forceinline" => self.replace(index, "inline"),
            "_Bool" => self.replace(index, "bool"),
            "__int8" | "__int16" | "__int32" | "__int64" | "__int128" => self.replace(index, "long"),
            "asm" | "__asm" | "__asm__" => self.mend_assembly(index),
            "typeof" | "__typeof" | "__typeof__" | "__decltype" if self.token(index + 1).text == "(" => {
                self.mend_typeof(index)
            }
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
            self.strike(index + 1..self.tokens.after_use(index));
            self.replace(index, "__auto_type");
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
