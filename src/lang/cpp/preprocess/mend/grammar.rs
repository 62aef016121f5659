//! Rewrites valid code that the grammars cannot read into code that says the same of names.

use super::super::lexer::Kind;
use super::super::output::Place;
use super::super::tokens::Tokens;
use super::Mender;

impl Mender<'_, '_> {
    /// For a keyword or an operator. Returns whether it is gone.
    pub(super) fn mend_grammar(&mut self, index: usize) -> bool {
        let (token, next) = (self.token(index), self.tokens.token(index + 1).text);
        let previous = self.output.last().text;
        match (token.kind, token.text) {
            (Kind::Operator, "->*" | ".*") if previous != "operator" => self.replace(index, "%"),
            (Kind::Operator, "=") if next == "{" && self.output.frame.place == Place::Brackets => self.mend_default_list(index),
            (Kind::Operator, ";") if self.output.is_at_start() && self.output.holds_declarations() => self.strike(index..index + 1),
            (Kind::Operator, "...") if self.output.head().token(0).text == "case" || self.output.frame.place == Place::Brackets && self.is_range(index) => {
                self.replace(index, "+");
            }
            (Kind::Specifier, "__inline" | "__inline__" | "__forceinline") => self.replace(index, "inline"),
            (Kind::Specifier, "extern") if next == "template" => self.strike_statement(index),
            (Kind::Type, "_Bool") => self.replace(index, "bool"),
            (Kind::Type, name) if name.starts_with("__int") => self.replace(index, "long"),
            (Kind::Control, "if") => self.mend_consteval(index),
            (Kind::Control, "goto") if next == "*" => self.strike(index..index + 2),
            (Kind::Keyword, "template") if next != "<" && self.output.is_at_start() && self.output.holds_declarations() => {
                self.strike_statement(index);
            }
            (Kind::Keyword, "this") if previous == "(" && !self.output.frame.in_expression && self.token(index + 1).is_word() => {
                self.strike(index..index + 1);
            }
            (Kind::Keyword, "using") if next == "enum" => self.replace(index + 1, "namespace"),
            (Kind::Keyword, "asm" | "__asm" | "__asm__") => self.mend_assembly(index),
            (Kind::Keyword, "typeof" | "__typeof" | "__typeof__" | "__decltype") if next == "(" => self.mend_typeof(index),
            (Kind::Keyword, "_Atomic") => self.mend_atomic(index),
            (Kind::Keyword, "_Static_assert" | "static_assert") if !self.is_cpp && self.output.holds_declarations() => self.strike_statement(index),
            (Kind::Keyword, "_Static_assert") => self.replace(index, "static_assert"),
            _ => {}
        }
        self.tokens[index].kind == Kind::Nothing
    }

    fn strike_statement(&mut self, index: usize) {
        if let Some(end) = self.semicolon(index) {
            self.strike(index..end + 1);
        }
    }

    /// `[1 ... 5] =`
    fn is_range(&self, index: usize) -> bool {
        self.output.tokens.token(self.output.frame.open).text == "[" && !self.output.is_at_start() && self.token(index + 1).kind == Kind::Number
            || !self.is_cpp && self.output.tokens.token(self.output.frame.open).text == "["
    }

    /// A default argument in braces.
    fn mend_default_list(&mut self, index: usize) {
        let in_parameters = !self.output.frame.in_expression || self.token(index + 2).text == "}";
        if self.is_cpp && in_parameters && let Some(close) = self.tokens.closer(index + 1) {
            if close == index + 2 {
                self.insert(close, &["0"], self.token(close).at);
            }
            self.replace(index + 1, "(");
            self.replace(close, ")");
        }
    }

    fn mend_consteval(&mut self, index: usize) {
        let word = index + 1 + usize::from(self.token(index + 1).text == "!");
        if self.token(word).text == "consteval" {
            self.strike(index + 1..word + 1);
            self.insert(word, &["(", "true", ")"], self.token(word).at);
        }
    }

    /// The operands of assembly stay, as a statement. A label or a block of it goes.
    fn mend_assembly(&mut self, index: usize) {
        let qualifiers = self.tokens[index + 1..].iter().take(3).take_while(|token| token.is_word()).count();
        let open = index + 1 + qualifiers;
        let Some(close) = self.tokens.closer(open) else { return };
        let is_statement = self.output.frame.place == Place::Block && self.output.is_at_start() && self.token(open).text == "(";
        let mut from = index;
        let mut inner = open + 1;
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
        let end = self.tokens.after_use(index);
        let holds_type = matches!(self.token(index + 2).kind, Kind::Type | Kind::Tag | Kind::Specifier);
        if holds_type && end > index + 2 {
            self.strike(index..index + 2);
            self.strike(end - 1..end);
        } else if self.is_cpp {
            self.replace(index, "decltype");
        } else {
            self.replace(index, "__auto_type");
            self.strike(index + 1..end);
        }
    }

    fn mend_atomic(&mut self, index: usize) {
        let end = self.tokens.after_use(index);
        self.strike(index..end.min(index + 2));
        self.strike(end - 1..end);
    }

    /// `Widget::*` becomes a plain pointer.
    pub(super) fn mend_member_pointer(&mut self, index: usize) {
        if self.output.last().text != "::" {
            self.strike(index..index + 2);
        }
    }
}
