//! Macros that are used like calls, among statements and items. Each stays a call, with its arguments.

use std::ops::Range;

use super::super::lexer::{Kind, Token};
use super::super::output::Place;
use super::super::tokens::Tokens;
use super::Mender;

impl Mender<'_, '_> {
    /// For what starts at `index` in a block.
    pub(super) fn mend_statement(&mut self, index: usize) {
        self.mend_local_pointer(index);
        let name = self.token(index);
        let end = self.tokens.after_use(index);
        let next = self.token(end);
        let is_mended = name.is_name()
            && if end > index + 1 {
                self.mend_call_statement(index, end)
            } else {
                self.mend_bare_statement(index, &next)
            };
        if !is_mended {
            self.mend_declaration(index);
        }
    }

    fn mend_bare_statement(&mut self, index: usize, next: &Token) -> bool {
        let name = self.token(index);
        let after = self.token(index + 2);
        let is_declared = next.is_name() && matches!(after.text, ";" | "," | "[");
        match name.text {
            "emit" if self.is_cpp && (next.is_name() || next.text == "this") && !is_declared => {
                self.erase(index..index + 1)
            }
            "__try" | "__finally" if next.text == "{" => self.strike(index..index + 1),
            _ if next.text == "{" && (name.is_macro_like() || name.text == "forever") => {
                self.wrap(index..index + 1, &["while", "("], &[")"])
            }
            _ if next.kind == Kind::Control || next.text == "}" && name.is_macro_like() => {
                self.wrap(index..index + 1, &[], &[";"])
            }
            _ if name.is_macro_like() && next.starts_line && next.is_word() && !is_declared => {
                self.erase(index..index + 1)
            }
            _ => return false,
        }
        true
    }

    fn mend_call_statement(&mut self, index: usize, end: usize) -> bool {
        let (name, next) = (self.token(index), self.token(end));
        if next.text == ";" {
            return name.is_macro_like() && name.text.contains("ASSIGN") && self.mend_assignment(index, end);
        }
        if !(next.is_word() || matches!(next.text, "{" | "}" | "::" | "*" | "++" | "--"))
            || next.kind == Kind::Keyword && !next.starts_line
        {
            return false;
        }
        let is_loop = ["each", "Each", "EACH"].iter().any(|word| name.text.contains(word));
        let is_type = matches!(next.kind, Kind::Name | Kind::Specifier | Kind::Operator)
            && !next.starts_line
            && !is_loop
            && self.token(end + 1).text != "(";
        if is_type
            || (next.kind == Kind::Operator
                && !(next.starts_line && (is_loop || name.is_macro_like() && next.text != "*")))
        {
            return false;
        }
        let arguments = self.tokens.arguments(index + 1, end - 1);
        let column = |token: Token| self.repaired.source_position(token.at as usize).column;
        if let ("foreach", [first, _], true) = (name.text, &arguments[..], self.is_cpp)
            && first.len() > 1
        {
            self.repaired.erase(&name, true);
            self.replace(index, "for");
            self.replace(first.end, ":");
        } else if next.text == "{"
            || (next.text != "}"
                && next.text != "else"
                && (is_loop || (next.starts_line && column(next) > column(name))))
        {
            self.wrap(index..end, &["while", "("], &[")"]);
        } else {
            self.wrap(index..end, &[], &[";"]);
        }
        true
    }

    /// Turns `ASSIGN_OR_RETURN(auto name, value)` into the declaration that it is.
    fn mend_assignment(&mut self, index: usize, end: usize) -> bool {
        let [declared, _] = &self.tokens.arguments(index + 1, end - 1)[..] else { return false };
        let found = self.tokens.before(declared.end).is_name()
            && matches!(self.read_argument(declared.clone()), Argument::Statements);
        if found {
            self.erase(index..index + 2);
            self.replace(declared.end, "=");
            self.strike(end - 1..end);
        }
        found
    }

    /// For what starts at `index` among enumerators or initialisers.
    pub(super) fn mend_item(&mut self, index: usize) {
        let end = self.tokens.after_use(index);
        let (name, next) = (self.token(index), self.token(end));
        let is_unfinished = name.is_macro_like()
            && (next.is_name() || next.text == "{" || next.text == ".")
            && next.starts_line;
        if name.is_name() && self.output.frame.place == Place::Enum && end > index + 1 {
            self.erase(index..end + usize::from(next.text == ","));
        } else if is_unfinished && self.output.frame.place == Place::Enum {
            self.erase(index..end);
        } else if is_unfinished {
            self.wrap(index..end, &[], &[","]);
        }
    }

    /// Erases a macro that touches another operand, as a piece of a string or a unit does.
    pub(super) fn strike_beside_operand(&mut self, index: usize) -> bool {
        let (output, name, next) = (&self.output, &self.tokens[index], self.tokens.token(index + 1));
        let previous = output.last();
        let is_macro = || output.frame.in_expression && name.is_macro_like();
        let follows_operand = match previous.kind {
            Kind::String => {
                let is_suffix = previous.end() == name.at && !name.text.starts_with("PRI");
                !is_suffix
                    && !matches!(output.tokens.before(output.tokens.len() - 1).text, "extern" | "operator")
            }
            Kind::Number => is_macro(),
            Kind::Name => is_macro() && previous.is_macro_like() && !matches!(next.text, "=" | ":"),
            Kind::Close => {
                is_macro() && previous.text == ")" && output.tokens.before(output.closed.open).is_macro_like()
            }
            _ => false,
        };
        let found = follows_operand
            || next.kind == Kind::String
            || (next.text == "("
                && name.is_macro_like()
                && self.token(self.tokens.after_use(index)).kind == Kind::String);
        if found {
            self.erase(index..self.tokens.after_use(index));
        }
        found
    }

    /// Makes an expression of each argument that is a type, a statement, an operator or nothing.
    pub(super) fn mend_arguments(&mut self, index: usize) {
        let (output, open) = (&self.output, index + 1);
        let previous = output.last();
        let is_evaluated = output.frame.in_expression
            || (output.frame.place == Place::Block && output.head().token(0).text != "using");
        let is_declared = matches!(previous.kind, Kind::Name | Kind::Type | Kind::Specifier)
            || matches!(previous.text, ">" | "." | "->" | "::" | "new") && self.is_cpp;
        if !is_evaluated || is_declared {
            return;
        }
        let Some(close) = self
            .tokens
            .closer(open)
            .filter(|&close| self.token(close + 1).text != ">" || previous.text != "<")
        else {
            return;
        };
        if self.token(open + 1).is_pointer() && matches!(self.token(close + 1).text, "(" | "[") {
            return;
        }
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
        let after =
            angle.and_then(|(open, _)| self.tokens.after_angles(argument.start + open)).filter(|&after| {
                // In `a < b, c > d`, an operand follows.
                after > argument.end
                    && after <= close
                    && !matches!(self.token(after).kind, Kind::Name | Kind::Number)
            });
        after.map_or(argument.end, |after| {
            let comma = self.tokens[after..close].outermost().find(|(_, token)| token.text == ",");
            comma.map_or(close, |(length, _)| after + length)
        })
    }

    fn read_argument(&self, range: Range<usize>) -> Argument {
        let after = self.after_name(range.start);
        let is_compared = self.tokens[range.start..after.min(range.end)]
            .iter()
            .any(|token| token.kind == Kind::Operator && !matches!(token.text, "::" | "<" | ">" | "," | "*"));
        let declares = range.start < after
            && after < range.end
            && !is_compared
            && self.token(after).is_name()
            && !self.token(after).is_macro_like()
            && !self.token(range.start).is_macro_like();
        if declares { Argument::Statements } else { read_argument(&self.tokens[range], self.is_cpp) }
    }

    fn mend_argument(&mut self, range: Range<usize>) {
        let at = self.token(range.start).at;
        match self.read_argument(range.clone()) {
            Argument::Expression => {}
            Argument::Type => self.wrap(range, &["sizeof", "("], &[")"]),
            Argument::Statements if self.token(range.end - 1).text == ";" => self.wrap(range, &["{"], &["}"]),
            Argument::Statements => self.wrap(range, &["{"], &[";", "}"]),
            Argument::List => self.insert(range.start, &["(", "int", ")"], at),
            Argument::Other => {
                self.insert(range.start, &["0"], at);
                self.strike(range);
            }
        }
    }
}

/// Whether the grammar takes the name for a keyword.
fn is_builtin_alias(name: &str) -> bool {
    let stem = name.strip_suffix("_t").map(|stem| stem.trim_end_matches(|last: char| last.is_ascii_digit()));
    matches!(stem, Some("size" | "ssize" | "ptrdiff" | "intptr" | "uintptr" | "int" | "uint" | "char"))
}

enum Argument {
    Expression,
    Type,
    /// Or a declaration.
    Statements,
    /// An initialiser in braces, which C takes only after a type.
    List,
    /// Nothing, an operator or a keyword.
    Other,
}

fn read_argument(tokens: &[Token], is_cpp: bool) -> Argument {
    let (first, second, last) = (tokens.token(0), tokens.token(1), tokens.before(tokens.len()));
    if tokens.iter().all(|token| matches!(token.kind, Kind::Operator | Kind::Specifier)) {
        return Argument::Other;
    }
    if first.text == "{" {
        let is_list = !is_cpp && tokens.len() > 2 && tokens.iter().all(|token| token.text != ";");
        return if is_list { Argument::List } else { Argument::Expression };
    }
    let is_cast = is_cpp && matches!(second.text, "(" | "{") && tokens.token(2).text != "*";
    let starts_as_type = match first.kind {
        Kind::Type => !is_cast,
        Kind::Tag | Kind::Specifier => first.text != "typename",
        Kind::Name => is_cpp && tokens.len() == 1 && is_builtin_alias(first.text),
        _ => false,
    };
    let is_declaration = last.is_name()
        && match tokens.before(tokens.len() - 1) {
            before if before.is_name() => first.is_word() && !last.is_macro_like(),
            before => {
                starts_as_type && (before.kind == Kind::Type || before.is_pointer() || before.text == ">")
            }
        };
    let ends_statement =
        |(_, token): (usize, &Token)| token.text == ";" || (token.text == "=" && starts_as_type);
    if first.kind == Kind::Control || is_declaration || tokens.outermost().any(ends_statement) {
        Argument::Statements
    } else if starts_as_type || last.is_pointer() || last.kind == Kind::Specifier {
        Argument::Type
    } else {
        Argument::Expression
    }
}
