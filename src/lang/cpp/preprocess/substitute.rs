//! Puts a use's arguments into a macro's body: one step of an expansion.

use smallvec::SmallVec;

use super::lexer::{Kind, Lexer, Token, TokenSource};
use super::macros::Macro;
use super::tokens::Tokens;
use crate::facts::Name;

/// No name that is pasted together grows longer than this.
const MAX_PASTED_BYTES: usize = 256;

/// `None` if the arguments do not fit, or if `budget` tokens are not enough, which leaves it at zero.
pub(super) fn substitute<'a>(
    definition: &'a Macro,
    used: &[Token<'a>],
    is_cpp: bool,
    budget: &mut usize,
) -> Option<Vec<Token<'a>>> {
    let params = definition.params.as_deref().unwrap_or_default();
    let arguments = arguments(definition, used)?;
    let supply = |token| Token { at: used[0].at, origin: TokenSource::Supplied, starts_line: false, ..token };
    let body: Vec<Token> = Lexer::fragment(&definition.body, is_cpp).map(supply).collect();

    let body =
        resolve_options(&body, definition.variadic && arguments.last().is_some_and(|rest| !rest.is_empty()));
    let param = |token: &Token| params.iter().position(|param| **param == *token.text);
    let mut is_spelled: SmallVec<[bool; 8]> = params.iter().map(|_| false).collect();
    let mut result: Vec<Token> = Vec::with_capacity(body.len() + used.len());
    // Where the operand on the left of a `##` starts.
    let mut left = 0;
    for (index, token) in body.iter().enumerate().filter(|(_, token)| !matches!(token.text, "#" | "##")) {
        let start = result.len();
        let operator = body.before(index).text;
        match param(token) {
            Some(_) if operator == "#" => result.push(Token::supplied("\"\"", token.at)),
            Some(place) => {
                let is_pasted = operator == "##" || body.token(index + 1).text == "##";
                result.extend(
                    arguments[place]
                        .iter()
                        .map(|&token| if is_spelled[place] { derived(token) } else { token }),
                );
                is_spelled[place] |= !is_pasted || arguments[place].len() > 1;
            }
            None => result.push(*token),
        }
        if operator != "##" {
            left = start;
        } else if start > left {
            paste(&mut result, start);
        }
        if result.len() >= *budget {
            *budget = 0;
            return None;
        }
    }
    if definition.params.is_none() {
        result.extend_from_slice(&used[1..]);
    }
    *budget = budget.saturating_sub(result.len().max(body.len()) + 1);
    Some(result)
}

fn derived(token: Token) -> Token {
    Token {
        origin: if token.origin == TokenSource::Written { TokenSource::Derived } else { token.origin },
        ..token
    }
}

/// One list of tokens for each parameter.
fn arguments<'t, 'a>(definition: &Macro, used: &'t [Token<'a>]) -> Option<SmallVec<[&'t [Token<'a>]; 4]>> {
    let Some(params) = &definition.params else { return Some(SmallVec::new()) };
    let close = used.len() - 1;
    let mut ranges = used.arguments(1, close);
    if definition.variadic && ranges.len() > params.len() {
        ranges.truncate(params.len());
        ranges.last_mut()?.end = close;
    }
    if ranges.len() + 1 == params.len() && (definition.variadic || ranges.is_empty()) {
        ranges.push(close..close);
    }
    (ranges.len() == params.len()).then(|| ranges.into_iter().map(|range| &used[range]).collect())
}

/// Keeps or drops what each `__VA_OPT__` holds.
fn resolve_options<'a>(body: &[Token<'a>], keeps: bool) -> Vec<Token<'a>> {
    let (mut resolved, mut index) = (Vec::with_capacity(body.len()), 0);
    while let Some(token) = body.get(index) {
        if token.text == "__VA_OPT__" {
            let end = body.after_use(index);
            resolved.extend_from_slice(body.get(index + 2..end - 1).filter(|_| keeps).unwrap_or_default());
            index = end;
        } else {
            resolved.push(*token);
            index += 1;
        }
    }
    resolved
}

/// Joins the tokens on either side of `joint`.
fn paste(tokens: &mut Vec<Token>, joint: usize) {
    let (left, right) = (tokens[joint - 1], *tokens.token(joint));
    if left.text == "," && right.kind == Kind::Nothing {
        tokens.pop();
        return;
    }
    let text = [left.text, right.text].concat();
    let is_one_token =
        Lexer::fragment(&text, true).next().is_some_and(|token| token.text.len() == text.len());
    if right.kind != Kind::Nothing && is_one_token && text.len() <= MAX_PASTED_BYTES {
        let source = derived(if left.origin == TokenSource::Supplied { right } else { left });
        tokens[joint - 1] =
            Token { origin: source.origin, ..Token::supplied(Name::new(&text).as_str(), source.at) };
        tokens.remove(joint);
    }
}
