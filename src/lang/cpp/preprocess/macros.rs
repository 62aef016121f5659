//! A macro as the repair needs it, and what its body is to a parser.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::directive::Definition;
use super::lexer::{Kind, Token};
use super::tokens::Tokens;

/// Stands for a name in scans and in the table. Two names with one key only cost a needless lookup.
pub(super) type Key = u32;

pub(super) fn key(name: &str) -> Key {
    xxh3_64(name.as_bytes()) as Key
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Shape {
    /// Nothing, or attributes alone.
    Blank,
    /// One other name, or one use of it. It is whatever that name is.
    Forward,
    /// A name or a type that is made of its arguments.
    Name,
    /// `(*name)`, which declares a pointer to a function where parameters follow.
    Pointer,
    /// Declarations, specifiers or a type.
    Declaration,
    /// Whole statements, or whole uses of other macros, one after another.
    Sequence,
    /// What is whole only with the text around it: a loop's head, a brace, some items of a list.
    Fragment,
}

/// A macro whose use may not parse as it stands. Constants, expressions and statements are never one.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Macro {
    pub name: Box<str>,
    pub params: Option<Vec<Box<str>>>,
    pub variadic: bool,
    pub body: Box<str>,
    pub shape: Shape,
    /// The names in its body, in order, less its parameters.
    pub mentions: Vec<Key>,
}

impl Macro {
    /// `None` if every use of it parses as a name or a call.
    pub fn of(definition: &Definition) -> Option<Arc<Macro>> {
        shape(definition).map(|shape| Macro::with_shape(definition, shape))
    }

    /// A macro that is expanded whatever its body is.
    pub fn forced(definition: &Definition) -> Arc<Macro> {
        let shape = shape(definition).filter(|&shape| shape == Shape::Blank);
        Macro::with_shape(definition, shape.unwrap_or(Shape::Fragment))
    }

    fn with_shape(definition: &Definition, shape: Shape) -> Arc<Macro> {
        let body = if shape == Shape::Blank { &[] } else { &definition.body[..] };
        let names = body.iter().filter(|token| token.is_name() && !is_param(definition, token));
        Arc::new(Macro {
            name: definition.name.into(),
            params: definition
                .params
                .as_ref()
                .map(|params| params.iter().map(|&param| param.into()).collect()),
            variadic: definition.variadic,
            body: body.spelling().into(),
            shape,
            mentions: names.map(|name| key(name.text)).collect(),
        })
    }

    /// The name that a [`Shape::Forward`] macro stands for.
    pub fn target(&self) -> &str {
        self.body.split([' ', '(']).next().unwrap_or_default()
    }
}

fn is_param(definition: &Definition, token: &Token) -> bool {
    definition.params.iter().flatten().any(|param| *param == token.text)
}

/// The index after the attribute at `index`, if one stands there.
pub(super) fn after_attribute(tokens: &[Token], index: usize) -> Option<usize> {
    let token = tokens.token(index);
    match token.kind {
        Kind::Attribute => Some(match token.text {
            "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas" | "_Pragma"
            | "__pragma" => tokens.after_use(index),
            _ => index + 1,
        }),
        Kind::Open if token.text == "[" && tokens.token(index + 1).text == "[" => tokens
            .closer(index)
            .filter(|&close| tokens.closer(index + 1) == Some(close - 1))
            .map(|close| close + 1),
        _ => None,
    }
}

fn shape(definition: &Definition) -> Option<Shape> {
    match written_shape(definition) {
        None | Some(Shape::Sequence) if makes_callee(definition) => Some(Shape::Fragment),
        shape => shape,
    }
}

/// Whether only a use tells what it calls: it pastes that name together, or is a list for another macro to read.
fn makes_callee(definition: &Definition) -> bool {
    let body = &definition.body[..];
    let callees = || (0..body.len()).filter(|&index| body.token(index + 1).text == "(");
    let is_list = body.first().is_some_and(|first| is_param(definition, first))
        && callees().filter(|&index| body[index].text == body[0].text).count() > 1;
    is_list || callees().any(|index| body.before(index).text == "##" && body[index].is_word())
}

fn written_shape(definition: &Definition) -> Option<Shape> {
    let start = std::iter::successors(Some(0), |&index| after_attribute(&definition.body, index)).last()?;
    let body = &definition.body[start..];
    let (Some(first), Some(last)) = (body.first(), body.last()) else { return Some(Shape::Blank) };
    if !body.is_balanced() || is_open_ended(body) {
        return Some(Shape::Fragment);
    }
    // A macro that names itself wraps a call of its namesake.
    if first.text == definition.name && definition.params.is_some() && body.token(1).is_name() {
        return None;
    }
    if first.is_name() && body.after_use(0) == body.len() && !is_param(definition, first) {
        return (first.text != definition.name).then_some(Shape::Forward);
    }
    if let [open, convention @ .., star, name, _] = body
        && (open.text, star.text) == ("(", "*")
        && is_param(definition, name)
        && convention.iter().all(|token| token.is_word() && !is_param(definition, token))
    {
        return Some(Shape::Pointer);
    }
    if is_made_of_names(body) && body.iter().any(|token| is_param(definition, token)) {
        return Some(Shape::Name);
    }
    if body.outermost().any(|(index, token)| token.kind == Kind::Control && body.before(index).text != "=") {
        return None;
    }
    if body.iter().any(|token| token.kind == Kind::String)
        && body.iter().all(|token| matches!(token.kind, Kind::String | Kind::Name))
    {
        return None;
    }
    if body.outermost().any(|(_, token)| token.kind == Kind::String) && !declares(body) && last.text != "," {
        return None;
    }
    if declares(body) {
        return Some(Shape::Declaration);
    }
    let follows_use = |index| body.before(index).text == ")" && first.is_name();
    if body.outermost().any(|(index, token)| token.text == ";" || (token.is_name() && follows_use(index))) {
        return Some(Shape::Sequence);
    }
    let is_cut_off = last.kind == Kind::Operator && !matches!(last.text, "++" | "--" | ">");
    (is_cut_off || matches!(first.text, "," | "=" | ":")).then_some(Shape::Fragment)
}

/// Whether it ends where a statement must follow.
fn is_open_ended(body: &[Token]) -> bool {
    let last = body.len() - 1;
    match body[last].text {
        "else" | "do" | "try" | ":" => true,
        ")" => body.opener(last).is_some_and(|open| match body.before(open).text {
            "for" | "if" | "switch" | "catch" => true,
            "while" => !body.outermost().any(|(_, token)| token.text == "do"),
            _ => false,
        }),
        _ => false,
    }
}

fn is_made_of_names(body: &[Token]) -> bool {
    let is_joint = |index: usize| matches!(body.token(index).text, "##" | "::");
    let fits = |(index, token): (usize, &Token)| match index % 2 {
        0 => token.is_word() || (index > 0 && token.kind == Kind::Number),
        _ => is_joint(index),
    };
    body.len() % 2 == 1 && body.iter().enumerate().all(fits)
}

fn declares(body: &[Token]) -> bool {
    let mut outermost =
        body.outermost().take_while(|(_, token)| !matches!(token.text, "=" | "new" | "<<" | "?"));
    let mut angles_end = 0;
    outermost.any(|(index, token)| {
        let (previous, next) = (body.before(index), body.token(index + 1));
        if token.text == "<" && previous.is_name() && index >= angles_end {
            angles_end = body.after_angles(index).unwrap_or(0);
        }
        index >= angles_end
            && match token.kind {
                Kind::Type => {
                    next.text != "("
                        || body.token(index + 2).text == "*"
                        || body.len() > body.after_use(index)
                }
                Kind::Specifier | Kind::Tag | Kind::Attribute => true,
                Kind::Keyword => matches!(
                    token.text,
                    "namespace"
                        | "template"
                        | "using"
                        | "operator"
                        | "public"
                        | "private"
                        | "protected"
                        | "override"
                        | "final"
                        | "noexcept"
                        | "decltype"
                        | "requires"
                        | "export"
                ),
                Kind::Name => previous.is_name() || (index > 0 && index == angles_end),
                _ => token.text == "{" && previous.text == ")" && body[0].is_name(),
            }
    })
}
