//! Reads one directive.

use std::ops::Range;

use super::lexer::{Kind, Lexer, Token};
use super::tokens::{Tokens, touch};

/// The macro that the two sides of a merge conflict are taken to test.
const CONFLICT_TEST: &str = "MERGE_CONFLICT_THEIRS";

/// A macro with more than about half this many parameters is ignored.
const MAX_HEAD_TOKENS: usize = 2048;

pub(super) enum Line<'a> {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Include { path: &'a str, angled: bool },
    Define(Definition<'a>),
    Undef(&'a str),
    Other,
}

/// What must hold, or must not, for an arm to be compiled.
pub(super) struct Test {
    pub text: String,
    pub holds: bool,
}

pub(super) struct Definition<'a> {
    pub name: &'a str,
    pub params: Option<Vec<&'a str>>,
    pub variadic: bool,
    /// From the name to the end of the parameters.
    pub head: &'a str,
    pub body: Vec<Token<'a>>,
}

impl<'a> Line<'a> {
    pub fn read(text: &'a str, is_cpp: bool) -> Line<'a> {
        let rest = match text.as_bytes()[0] {
            b'#' => &text[1..],
            b'<' => return Line::If(Test::defined(CONFLICT_TEST, false)),
            b'|' => return Line::Elif(Test { text: "0".into(), holds: true }),
            b'=' => return Line::Else,
            _ => return Line::Endif,
        };
        let mut lexer = Lexer::fragment(rest, is_cpp);
        let Some(word) = lexer.next() else { return Line::Other };
        let mut operand = || lexer.next().map_or("", |token| token.text);
        match word.text {
            "ifdef" | "ifndef" => Line::If(Test::defined(operand(), word.text == "ifdef")),
            "elifdef" | "elifndef" => Line::Elif(Test::defined(operand(), word.text == "elifdef")),
            "undef" => Line::Undef(operand()),
            "if" => Line::If(Test::read(&lexer.collect::<Vec<_>>())),
            "elif" => Line::Elif(Test::read(&lexer.collect::<Vec<_>>())),
            "else" => Line::Else,
            "endif" => Line::Endif,
            "include" | "include_next" | "import" => {
                let found = lexer.next().and_then(|first| included(&rest[first.at as usize..]));
                found.map_or(Line::Other, |(path, angled)| Line::Include { path, angled })
            }
            "define" => {
                Definition::read(&rest[word.end() as usize..], is_cpp).map_or(Line::Other, Line::Define)
            }
            _ => Line::Other,
        }
    }
}

/// The path that `text` starts with, and whether it stands in angle brackets.
pub(super) fn included(text: &str) -> Option<(&str, bool)> {
    let angled = text.starts_with('<');
    let (path, _) = text.strip_prefix(['<', '"'])?.split_once(if angled { '>' } else { '"' })?;
    (!path.is_empty()).then_some((path, angled))
}

impl Test {
    fn defined(name: &str, holds: bool) -> Test {
        Test { text: format!("defined({name})"), holds }
    }

    fn read(tokens: &[Token]) -> Test {
        let is_negated = tokens.token(0).text == "!";
        let words: Vec<&str> = tokens.iter().skip(is_negated.into()).map(|token| token.text).collect();
        match words[..] {
            ["defined", name] | ["defined", "(", name, ")"] => Test::defined(name, !is_negated),
            [word] => Test { text: word.into(), holds: !is_negated },
            _ => Test { text: tokens.spelling().replace('\n', " "), holds: true },
        }
    }
}

impl<'a> Definition<'a> {
    /// Reads what follows `#define`.
    pub fn read(text: &'a str, is_cpp: bool) -> Option<Definition<'a>> {
        let mut tokens: Vec<Token> = Lexer::fragment(text, is_cpp).collect();
        let name = *tokens.first().filter(|name| name.is_word())?;
        let has_params = tokens.token(1).text == "(" && touch(&name, &tokens[1]);
        let last = if has_params {
            tokens.iter().take(MAX_HEAD_TOKENS).position(|token| token.text == ")")?
        } else {
            0
        };
        let params = has_params.then(|| {
            let named = |range: Range<usize>| match tokens[range].token(0).text {
                "..." => "__VA_ARGS__",
                name => name,
            };
            tokens.arguments(1, last).into_iter().map(named).collect()
        });
        let variadic = tokens.before(last).text == "...";
        let head = &text[name.at as usize..tokens[last].end() as usize];
        tokens.drain(..=last);
        Some(Definition { name: name.text, params, variadic, head, body: tokens })
    }

    /// Whether it stands for several arguments where it is passed to a function.
    pub fn is_list(&self) -> bool {
        let rest = self.params.iter().flatten().last().filter(|_| self.variadic);
        let mut angles_end = 0;
        self.body.outermost().any(|(index, token)| {
            if token.text == "<" && index >= angles_end {
                angles_end = self.body.after_angles(index).unwrap_or(0);
            }
            index >= angles_end && (token.text == "," || rest == Some(&token.text))
        })
    }

    /// Whether it does nothing, as the stand-in for a function that is compiled out does.
    pub fn is_stub(&self) -> bool {
        let is_param = |token: &Token| self.params.iter().flatten().any(|param| *param == token.text);
        let is_idle = |token: &Token| {
            matches!(token.text, "(" | ")" | "{" | "}" | ";" | "," | "-" | "do" | "while" | "void")
                || matches!(token.text, "NULL" | "nullptr" | "true" | "false")
                || token.kind == Kind::Number
                || is_param(token)
        };
        self.body.is_empty() || (self.params.is_some() && self.body.iter().all(is_idle))
    }
}
