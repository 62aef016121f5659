//! Macros that are used like calls, among statements and items. Each stays a call, with its arguments.

use std::ops::Range;

use super::super::lexer::{Kind, Token};
use super::super::output::Place;
use super::super::tokens::Tokens;
use super::Mender;

impl Mender<'_, '_> {
    /// For what starts at `index` in a block.
    pub(super) fn mend_statement(&mut self, index: usize) {
        let name = self.token(index);
        let end = self.tokens.after_use(index);
        let next = self.token(end);
        let is_mended = name.is_name() && if end > index + 1 { self.mend_call_statement(index, end) } else { self.mend_bare_statement(index, &next) };
        if !is_mended {
            self.mend_declaration(index);
        }
    }

    fn mend_bare_statement(&mut self, index: usize, next: &Token) -> bool {
        let name = self.token(index);
        let after = self.token(index + 2);
        let is_declared = next.is_name() && matches!(after.text, ";" | "," | "[");
        match name.text {
            "emit" if self.is_cpp && (next.is_name() || next.text == "this") && !is_declared => self.erase(index..index + 1),
            "__try" | "__finally" if next.text == "{" => self.strike(index..index + 1),
            _ if next.text == "{" && (name.is_macro_like() || name.text == "forever") => self.wrap(index..index + 1, &["while", "("], &[")"]),
            _ if next.kind == Kind::Control || next.text == "}" && name.is_macro_like() => self.wrap(index..index + 1, &[], &[";"]),
            _ if name.is_macro_like() && next.starts_line && next.is_word() && !is_declared => self.erase(index..index + 1),
            _ => return false,
        }
        true
    }

    fn mend_call_statement(&mut self, index: usize, end: usize) -> bool {
        let (name, next) = (self.token(index), self.token(end));
        if !(next.is_word() || matches!(next.text, "{" | "}" | "::" | "*" | "++" | "--")) || next.kind == Kind::Keyword && !next.starts_line {
            return false;
        }
        let is_loop = ["each", "Each", "EACH"].iter().any(|word| name.text.contains(word));
        let is_type = matches!(next.kind, Kind::Name | Kind::Specifier | Kind::Operator) && !next.starts_line && !is_loop && self.token(end + 1).text != "(";
        if is_type || (next.kind == Kind::Operator && !(next.starts_line && (is_loop || name.is_macro_like() && next.text != "*"))) {
            return false;
        }
        let arguments = self.tokens.arguments(index + 1, end - 1);
        let column = |token: Token| self.repaired.source_position(token.at as usize).column;
        if let ("foreach", [first, _], true) = (name.text, &arguments[..], self.is_cpp) && first.len() > 1 {
            self.repaired.erase(&name, true);
            self.replace(index, "for");
            self.replace(first.end, ":");
        } else if next.text == "{" || (next.text != "}" && next.text != "else" && (is_loop || (next.starts_line && column(next) > column(name)))) {
            self.wrap(index..end, &["while", "("], &[")"]);
        } else {
            self.wrap(index..end, &[], &[";"]);
        }
        true
    }

    /// For what starts at `index` among enumerators or initialisers.
    pub(super) fn mend_item(&mut self, index: usize) {
        let end = self.tokens.after_use(index);
        let (name, next) = (self.token(index), self.token(end));
        let is_unfinished = name.is_macro_like() && (next.is_name() || next.text == "{" || next.text == ".") && next.starts_line;
        if name.is_name() && self.output.frame.place == Place::Enum && end > index + 1 {
            self.erase(index..end + usize::from(next.text == ","));
        } else if is_unfinished && self.output.frame.place == Place::Enum {
            self.erase(index..end);
        } else if is_unfinished {
            self.wrap(index..end, &[], &[","]);
        }
    }

    /// Erases a macro that stands for a string beside another.
    pub(super) fn strike_beside_string(&mut self, index: usize) -> bool {
        let (previous, name) = (self.output.last(), self.token(index));
        let follows_string = previous.kind == Kind::String
            && (previous.end() != name.at || name.text.starts_with("PRI"))
            && !matches!(self.output.tokens.before(self.output.tokens.len() - 1).text, "extern" | "operator");
        let precedes_string = name.is_macro_like() && self.token(self.tokens.after_use(index)).kind == Kind::String
            || self.token(index + 1).kind == Kind::String
            || self.output.frame.in_expression && name.is_macro_like() && self.token(index + 1).is_macro_like() && self.token(index + 2).kind == Kind::String;
        let is_constraint = self.token(index + 1).text == "(" && self.token(index + 2).text == ")" && !name.is_macro_like();
        let found = (follows_string || precedes_string) && !is_constraint;
        if found {
            self.erase(index..self.tokens.after_use(index));
        }
        found
    }

    /// Makes an expression of each argument that is a type, a statement, an operator or nothing.
    pub(super) fn mend_arguments(&mut self, index: usize) {
        let (output, open) = (&self.output, index + 1);
        let previous = output.last();
        let is_evaluated = output.frame.in_expression || output.frame.place == Place::Block;
        let is_declared = matches!(previous.kind, Kind::Name | Kind::Type | Kind::Specifier) || matches!(previous.text, ">" | "." | "->" | "::" | "new") && self.is_cpp;
        if !is_evaluated || is_declared {
            return;
        }
        let Some(close) = self.tokens.closer(open).filter(|&close| self.token(close + 1).text != ">" || previous.text != "<") else { return };
        let mut skip_to = 0;
        for argument in self.tokens.arguments(open, close) {
            if argument.start >= skip_to {
                let end = self.argument_end(argument.clone(), close);
                skip_to = end;
                self.mend_argument(argument.start..end);
            }
        }
    }

    /// Where an argument ends, if the commas of template arguments and of statements do not count.
    fn argument_end(&self, argument: Range<usize>, close: usize) -> usize {
        let tokens = &self.tokens[argument.clone()];
        let angle = tokens.outermost().find(|(_, token)| token.text == "<").filter(|_| self.is_cpp);
        let after = angle.and_then(|(open, _)| self.tokens.after_angles(argument.start + open)).filter(|&after| after > argument.end);
        after.map_or(argument.end, |after| {
            let comma = self.tokens[after..close].outermost().find(|(_, token)| token.text == ",");
            comma.map_or(close, |(length, _)| after + length)
        })
    }

    fn mend_argument(&mut self, range: Range<usize>) {
        let tokens = &self.tokens[range.clone()];
        let (first, last) = (tokens.token(0), tokens.before(tokens.len()));
        if tokens.len() <= 2 && tokens.iter().all(|token| token.kind == Kind::Operator) || tokens.len() == 1 && first.kind == Kind::Control {
            self.insert(range.start, &["0"], self.token(range.start).at);
            return self.strike(range);
        }
        let is_cast = first.kind == Kind::Type && matches!(tokens.token(1).text, "(" | "{") && tokens.token(2).text != "*" && self.is_cpp;
        let starts_as_type = matches!(first.kind, Kind::Type | Kind::Tag | Kind::Specifier) && !is_cast && first.text != "typename";
        let has_two_names = tokens.len() > 1 && last.is_name() && (tokens[tokens.len() - 2].is_name() && !first.is_macro_like() && first.kind != Kind::String || starts_as_type && !matches!(tokens[tokens.len() - 2].kind, Kind::Tag | Kind::Specifier) && tokens[tokens.len() - 2].text != "::");
        let is_statement = first.kind == Kind::Control || tokens.outermost().any(|(_, token)| token.text == ";" || (token.text == "=" && starts_as_type));
        if is_statement || has_two_names && tokens.iter().all(|token| token.kind != Kind::String) {
            let after: &[&str] = if matches!(last.text, ";") { &["}"] } else { &[";", "}"] };
            self.wrap(range, &["{"], after);
        } else if starts_as_type || last.is_pointer() || last.kind == Kind::Specifier {
            if tokens.iter().all(|token| token.kind == Kind::Specifier) {
                self.insert(range.start, &["0"], first.at);
                return self.strike(range);
            }
            self.wrap(range, &["sizeof", "("], &[")"]);
        }
    }
}
