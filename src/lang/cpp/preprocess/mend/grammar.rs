//! Rewrites standard code that the grammars cannot read into code that says the same of names.

use super::super::lexer::{Kind, Token};
use super::super::output::Place;
use super::super::tokens::Tokens;
use super::Mender;

/// Stands where the grammar wants a name and the code needs none.
const PLACEHOLDER: &str = "_";

impl Mender<'_, '_> {
    /// For any token but a name. Returns whether it is gone.
    pub(super) fn mend_grammar(&mut self, index: usize) -> bool {
        match self.tokens[index].kind {
            Kind::Operator => self.mend_operator(index),
            Kind::Control => self.mend_control(index),
            Kind::Keyword | Kind::Specifier | Kind::Type | Kind::Tag => {
                self.mend_extension(index);
                if self.is_cpp {
                    self.mend_keyword(index);
                }
            }
            _ => {}
        }
        self.tokens[index].kind == Kind::Nothing
    }

    fn mend_operator(&mut self, index: usize) {
        let output = &self.output;
        let (previous, next) = (output.last(), self.tokens.token(index + 1));
        match self.tokens[index].text {
            ";" if !self.is_cpp && output.is_at_start() && output.frame.place == Place::Class => {
                self.strike(index..index + 1)
            }
            "->*" | ".*" if previous.text != "operator" => self.replace(index, "%"),
            ">=" if !output.frame.in_expression
                && output.holds_declarations()
                && !matches!(previous.text, "operator" | ">") =>
            {
                self.replace(index, "!=")
            }
            "," if output.tokens.before(output.frame.open).text == "decltype"
                && !output.head().iter().any(|token| token.text == "<") =>
            {
                self.replace(index, "||")
            }
            "=" if self.is_cpp && output.frame.place == Place::Brackets => self.mend_default(index),
            ":" if next.kind == Kind::Number && output.frame.place == Place::Class => {
                self.mend_padding(index)
            }
            "~" if matches!(previous.text, "." | "->") && self.token(index + 2).text == "<" => {
                self.strike(index + 2..self.tokens.after_angles(index + 2).unwrap_or(0));
            }
            "..." if output.head().token(0).text == "using" && next.text == ";" => {
                self.strike(index..index + 1)
            }
            "..." => self.mend_range(index),
            "<<" | "<" if self.is_cpp && previous.text != "operator" => self.mend_launch(index),
            _ => {}
        }
    }

    fn mend_control(&mut self, index: usize) {
        let next = self.token(index + 1);
        match self.tokens[index].text {
            "if" if matches!(next.text, "consteval" | "!") => {
                let end = index + 2 + usize::from(next.text == "!");
                self.strike(index + 1..end);
                self.insert(end, &["(", "true", ")"], next.at);
            }
            "if" | "while" | "switch" if next.is_name() => {
                self.wrap(index + 1..self.tokens.after_use(index + 1), &["("], &[")"]);
            }
            "goto" if next.text == "*" => self.strike(index..index + 2),
            _ => {}
        }
    }

    fn mend_keyword(&mut self, index: usize) {
        let output = &self.output;
        let (previous, next) = (*output.last(), self.token(index + 1));
        let is_evaluated = output.frame.in_expression || output.frame.place == Place::Block;
        match self.tokens[index].text {
            "inline" | "static" if next.text == "friend" => self.strike(index..index + 1),
            "const" if previous.text == "*" && next.text == "=" => self.strike(index..index + 1),
            "template" if next.text == "<" => self.mend_template_defaults(index + 1),
            "this" if previous.text == "(" && next.is_word() && next.kind != Kind::Keyword => {
                self.strike(index..index + 1)
            }
            "using" if next.text == "enum" => self.replace(index + 1, "namespace"),
            "typename" => {
                let end = self.after_name(index + 1);
                let is_value = matches!(self.token(end).text, "(" | "{") && !self.token(end + 1).is_pointer();
                if matches!(previous.text, "using" | "friend") && self.token(end).text == ";"
                    || (is_value && end > index + 2)
                {
                    self.strike(index..index + 1);
                }
            }
            "operator" if is_evaluated && !self.is_member() => self.mend_operator_call(index),
            "new"
                if next.text == "("
                    && matches!(self.token(self.tokens.after_use(index)).text, ";" | ")" | ",")
                    && previous.text != "operator" =>
            {
                let end = self.tokens.after_use(index);
                self.strike(index + 1..index + 2);
                self.strike(end - 1..end);
            }
            "typeid"
                if matches!(self.token(index + 2).kind, Kind::Type | Kind::Specifier)
                    || self.tokens.before(self.tokens.after_use(index) - 1).is_pointer() =>
            {
                self.replace(index, "sizeof");
            }
            "unsigned" | "long" | "short"
                if is_evaluated
                    && previous.kind != Kind::Type
                    && matches!(next.text, "{" | "(")
                    && self.token(index + 2).text != "*" =>
            {
                self.replace(index, "int");
            }
            "decltype"
                if output.frame.in_expression
                    && matches!(self.token(self.tokens.after_use(index)).text, "(" | "{")
                    && previous.text != "->" =>
            {
                self.strike(index + 1..self.tokens.after_use(index));
                self.replace(index, PLACEHOLDER);
            }
            _ => {}
        }
    }

    /// For a `=` in parentheses: the grammar lacks default arguments in braces.
    fn mend_default(&mut self, index: usize) {
        if self.output.head().len() == 1
            && self.output.frame.start == self.output.frame.open + 1
            && self.output.last().is_name()
        {
            self.mend_assignment_before_comma(index);
        } else if self.token(index + 1).text == "{" && self.token(index + 2).text != "." {
            let Some(close) = self.tokens.closer(index + 1) else { return };
            if close == index + 2 {
                self.insert(close, &["0"], self.token(close).at);
            }
            self.replace(index + 1, "(");
            self.replace(close, ")");
        }
    }

    /// The grammar takes `(a = b, c)` for a fold.
    fn mend_assignment_before_comma(&mut self, index: usize) {
        let is_bare = !self.output.tokens.before(self.output.frame.open).is_word();
        let ahead = &self.tokens[index..self.tokens.len().min(index + 256)];
        let end = ahead.outermost().find(|(_, token)| token.text == "," || token.kind == Kind::Close);
        if is_bare && let Some((length, Token { text: ",", .. })) = end {
            let name = self.output.tokens.pop().unwrap_or(Token::NOTHING);
            self.wrap(index..index + length, &["("], &[")"]);
            self.insert_token(index, name);
        }
    }

    /// The default of a type parameter loses its `*`, `&` and `const`.
    fn mend_template_defaults(&mut self, open: usize) {
        let Some(end) = self.tokens.after_angles(open) else { return };
        let (mut index, mut is_type, mut in_default) = (open + 1, false, false);
        while index < end {
            let token = self.token(index);
            match token.text {
                "<" => index = self.tokens.after_angles(index).map_or(index, |after| after - 1),
                "(" => index = self.tokens.closer(index).unwrap_or(index),
                "," => (is_type, in_default) = (false, false),
                "typename" | "class" if !in_default => is_type = self.token(index + 2).text == "=",
                "=" => in_default = true,
                "*" | "&" | "&&" | "const" if is_type && in_default => self.strike(index..index + 1),
                _ => {}
            }
            index += 1;
        }
    }

    /// A bit-field that has no name, or has an initialiser, loses its width.
    fn mend_padding(&mut self, index: usize) {
        let (head, previous) = (self.output.head(), self.output.last());
        let has_comma = self.token(index + 2).text == ",";
        let is_unnamed = previous.kind == Kind::Type || head.len() == 1;
        if self.token(index + 2).text == "="
            || (is_unnamed && (has_comma || self.token(index + 2).text == ";"))
        {
            self.strike(index..index + 2 + usize::from(has_comma));
        }
    }

    /// Whether the name that comes next follows a `.` or `->`, with or without qualifiers.
    fn is_member(&self) -> bool {
        let mut before =
            self.output.head().iter().rev().skip_while(|token| token.is_name() || token.text == "::");
        before.next().is_some_and(|token| matches!(token.text, "." | "->"))
    }

    /// An operator that is called by its name alone becomes a call of nothing known.
    fn mend_operator_call(&mut self, index: usize) {
        let symbol = index + 1 + usize::from(self.token(index + 1).text == "(");
        let length = self.tokens[symbol..].iter().take(16).position(|token| token.text == "(");
        if let Some(length) = length.filter(|_| self.output.head().token(0).text != "using") {
            self.strike(index + 1..symbol + length);
            self.replace(index, PLACEHOLDER);
        }
    }

    /// The grammar takes `box.get<A<B<C>>>(x)` for comparisons and shifts, unless it is told otherwise.
    pub(super) fn mend_template_call(&mut self, index: usize) {
        let Some(end) = self.tokens.after_angles(index + 1).filter(|&end| self.token(end).text == "(") else {
            return;
        };
        let inside = &self.tokens[index + 2..end - 1];
        if inside.last().is_none_or(|last| last.text != ">")
            || inside.iter().any(|it| matches!(it.text, "&&" | "||"))
        {
            return;
        }
        let closers = inside.iter().rev().take_while(|token| token.text == ">").count();
        (end - 1 - closers..end).for_each(|place| self.replace(place, ">"));
        if matches!(self.output.last().text, "." | "->") {
            self.insert(index, &["template"], self.token(index).at);
        }
    }

    /// In a block, the grammar takes `int (*name)()` for a cast and a call, unless a specifier leads.
    pub(super) fn mend_local_pointer(&mut self, index: usize) {
        let (first, star, name) = (self.token(index), self.token(index + 2), self.token(index + 3));
        let is_declarator = self.token(index + 1).text == "("
            && star.is_pointer()
            && name.is_name()
            && self.token(index + 4).text == ")"
            && matches!(self.token(index + 5).text, "(" | "[");
        let is_assigned = || {
            self.token(index + 5).text == "("
                && (self.token(index + 6).kind == Kind::Type || self.token(index + 6).text == ")")
                && self.token(self.tokens.after_use(index + 4)).text == "="
        };
        if self.is_cpp && is_declarator && (first.kind == Kind::Type || first.is_name() && is_assigned()) {
            self.insert(index, &["register"], first.at);
        }
    }

    /// `Widget::*` becomes a plain pointer.
    pub(super) fn mend_member_pointer(&mut self, index: usize) {
        if self.output.last().text != "::" {
            self.strike(index..index + 2);
        }
    }
}
