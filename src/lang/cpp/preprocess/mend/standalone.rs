//! Macros that stand where a whole declaration would: test heads, registrations and markers.

use itertools::Itertools;

use super::super::lexer::{Kind, Token, TokenSource};
use super::super::output::Place;
use super::super::repaired::TestFunction;
use super::super::tokens::Tokens;
use super::Mender;
use crate::facts::Name;

/// A name that is made from a test's title has this many words at most.
const MAX_TITLE_WORDS: usize = 24;

impl Mender<'_, '_> {
    /// For what starts at `index` in a namespace or a class.
    pub(super) fn mend_outer_declaration(&mut self, index: usize) {
        if self.mend_section_label(index) || self.mend_counted_mock(index) || self.mend_standalone(index) {
            return;
        }
        if !self.is_cpp && self.output.frame.place == Place::Namespace {
            self.mend_old_style(index);
        }
        self.mend_declaration(index);
    }

    /// Qt's `signals:` and `public slots:`.
    fn mend_section_label(&mut self, index: usize) -> bool {
        let (first, second) = (self.token(index), self.token(index + 1));
        if !self.is_cpp || self.output.frame.place != Place::Class {
            return false;
        }
        if matches!(first.text, "public" | "protected" | "private")
            && second.is_name()
            && self.token(index + 2).text == ":"
        {
            self.erase(index + 1..index + 2);
            return true;
        }
        let is_label = first.is_name()
            && second.text == ":"
            && self.token(index + 2).kind != Kind::Number
            && !self.token(index + 3).text.starts_with(';');
        if is_label {
            self.repaired.erase(&first, false);
            self.replace(index, "public");
        }
        is_label
    }

    /// Turns gMock's `MOCK_CONST_METHOD1(name, int(char))` into `int name(char) const`.
    fn mend_counted_mock(&mut self, index: usize) -> bool {
        let (word, name, end) = (self.token(index).text, self.token(index + 2), self.tokens.after_use(index));
        let count = word.strip_prefix("MOCK_METHOD").or(word.strip_prefix("MOCK_CONST_METHOD"));
        let is_mock = count.is_some_and(|count| count.trim_end_matches("_T").parse::<u8>().is_ok())
            && name.is_name()
            && self.token(index + 3).text == ","
            && self.tokens.before(end - 1).text == ")";
        let Some(open) =
            is_mock.then(|| self.tokens.opener(end - 2)).flatten().filter(|&open| open > index + 4)
        else {
            return false;
        };
        self.erase(index..index + 4);
        self.insert_token(open, name);
        if word.contains("CONST") {
            self.replace(end - 1, "const")
        } else {
            self.strike(end - 1..end)
        }
        self.judged_until = end;
        true
    }

    fn mend_standalone(&mut self, start: usize) -> bool {
        let specifiers =
            self.tokens[start..].iter().take(8).take_while(|token| token.kind == Kind::Specifier).count();
        let (index, end) = (start + specifiers, self.tokens.after_use(start + specifiers));
        let (name, next) = (self.token(index), self.token(end));
        if !name.is_name() || name.text == self.output.frame.class_name {
            return false;
        }
        if end == index + 1 {
            let ends = matches!(next.text, "" | "}") || (next.text == ";" && self.is_cpp);
            let is_marker = specifiers == 0
                && name.is_macro_like()
                && (ends || (next.starts_line && self.is_standalone(end)));
            if is_marker {
                self.erase(index..end + usize::from(next.text == ";"));
            }
            return is_marker;
        }
        let is_in_class = self.output.frame.place == Place::Class;
        let may_be_function = !name.is_macro_like()
            && if self.is_cpp { is_in_class } else { self.has_parameters(index + 1, end - 1) };
        if may_be_function && !next.starts_line || self.token(index + 2).is_pointer() {
            return false;
        }
        match next.text {
            "{" if !may_be_function => self.define_test(index, end),
            ";" if !may_be_function => {
                self.strike(start..index);
                self.set_aside(index..end);
                self.strike(end..end + 1);
            }
            "=" | "." | "->" | "<<" | "[" if name.is_macro_like() => {
                let Some(semicolon) = self.semicolon(end) else { return false };
                self.strike(start..index);
                self.set_aside(index..semicolon);
                self.strike(semicolon..semicolon + 1);
            }
            _ if specifiers == 0 && !may_be_function && self.follows_standalone(end) => {
                self.set_aside(index..end)
            }
            _ => return false,
        }
        true
    }

    /// Whether a macro's use that has no type before it starts at `index`.
    fn is_standalone(&self, index: usize) -> bool {
        let end = self.tokens.after_use(index);
        let next = self.token(end);
        let name = self.token(index);
        let is_upper = name.is_macro_like() && !name.text.bytes().any(|byte| byte.is_ascii_lowercase());
        is_upper
            && end > index + 1
            && (next.starts_line || matches!(next.text, ";" | "{"))
            && !self.has_typed_parameters(index)
    }

    /// Whether what starts at `index` needs no type from the macro before it.
    fn follows_standalone(&self, index: usize) -> bool {
        let (first, second) = (self.token(index), self.token(index + 1));
        let is_declarator = first.is_name() && matches!(second.text, "(" | ";" | "=" | "[" | ",");
        let is_macro = second.text == "("
            && !self.has_typed_parameters(index)
            && (first.is_macro_like() || self.token(self.tokens.after_use(index)).is_word());
        matches!(first.text, "" | "}")
            || (first.starts_line
                && first.is_word()
                && (!is_declarator || is_macro || first.text == self.output.frame.class_name))
            || self.is_standalone(index)
    }

    /// Whether parentheses hold what a C function with no return type could have.
    fn has_parameters(&self, open: usize, close: usize) -> bool {
        let next = self.token(close + 1);
        let is_parameter =
            |token: &Token| token.is_word() || matches!(token.text, "*" | "," | "[" | "]" | "...");
        self.tokens[open + 1..close].iter().all(is_parameter)
            && (next.text == "{" || self.old_style_body(open, close).is_some())
    }

    /// Turns `TEST(Suite, Name)` into `void Name()`.
    fn define_test(&mut self, index: usize, end: usize) {
        let used = &self.tokens[index..end];
        let arguments: Vec<&[Token]> =
            used.arguments(1, used.len() - 1).into_iter().map(|range| &used[range]).collect();
        let word = |place: usize| {
            arguments
                .get(place)
                .filter(|tokens| tokens.len() == 1 && (tokens[0].is_word() || tokens[0].kind == Kind::Number))
                .map(|tokens| tokens[0])
        };
        let title = arguments
            .iter()
            .take(2)
            .filter_map(|tokens| tokens.first())
            .find(|token| token.kind == Kind::String);
        let macro_name = used[0].text;
        let names_suite_first =
            (arguments.len() == 2 || macro_name.contains("TEST") || macro_name.contains("BENCH"))
                && !macro_name.starts_with("BOOST_")
                && !macro_name.contains("MODULE");
        let (name, fixture) = match (title, word(0), word(1)) {
            (Some(title), first, _) => (*title, first),
            (None, Some(suite), Some(name)) if names_suite_first => (name, Some(suite)),
            (None, Some(name), second) => (name, second.filter(|_| macro_name.contains("FIXTURE"))),
            _ => (used[0], None),
        };
        let (first, last) = (used[0], used[used.len() - 1]);
        let written = self
            .source
            .get(first.at as usize..last.end() as usize)
            .filter(|_| first.origin == TokenSource::Written);
        self.repaired.tests.push(TestFunction {
            head: first.at as usize..last.at.max(first.at) as usize + 1,
            fixture: fixture.map(|fixture| Name::new(fixture.text)),
            signature: written.map_or_else(|| used.spelling(), |text| text.split_whitespace().join(" ")),
        });
        self.erase(index..end);
        self.insert(index, &["void"], first.at);
        self.insert_token(index, function_name(name));
        self.insert(index, &["(", ")"], last.at);
    }
}

/// An identifier for a test that a title, a number or a keyword names.
fn function_name(name: Token) -> Token {
    if name.is_name() {
        return name;
    }
    let title = name.text.split_once('"').map_or(name.text, |(_, title)| title);
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut text = words.take(MAX_TITLE_WORDS).join("_");
    if !Token::supplied(&text, 0).is_name() {
        text.insert(0, '_');
    }
    Token { origin: TokenSource::Derived, ..Token::supplied(Name::new(&text).as_str(), name.at) }
}
