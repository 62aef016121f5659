//! What a value or a name shows of being a path, a router or a client.

use super::MAX_TEXT_BYTES;
use crate::facts::Name;
use crate::facts::http::{ANY_METHOD, Value};

/// The value of a string literal, given what stands between its quotes.
pub fn text(content: &str) -> Value {
    let before_query = content.split('?').next().unwrap_or_default();
    let is_plain = content.len() <= MAX_TEXT_BYTES && !content.contains(char::is_control);
    let (first, rest) = before_query.split_once(" /").unwrap_or(("", before_query));
    if is_plain && !rest.contains(' ') && first.bytes().all(|it| it.is_ascii_uppercase()) {
        Value::Text(content.into())
    } else {
        Value::Unknown
    }
}

/// The HTTP method that frameworks and clients name a function after.
pub fn method_named(word: &str) -> Option<Name> {
    match word {
        "get" | "post" | "put" | "patch" | "delete" | "head" | "options" | "trace" => {
            Some(Name::new(&word.to_ascii_uppercase()))
        }
        "all" | "any" => Some(Name::new(ANY_METHOD)),
        _ => None,
    }
}

pub fn is_address(text: &str) -> bool {
    (text.starts_with('/') && !text.starts_with("/*"))
        || text.starts_with("http://")
        || text.starts_with("https://")
}

/// Whether a value may turn out to be a router or a client.
pub fn may_be_made(value: &Value) -> bool {
    match value {
        Value::Either(choices) => choices.iter().any(may_be_made),
        Value::Or(one, other) => may_be_made(one) || may_be_made(other),
        Value::Unknown | Value::Text(_) | Value::Join(_) | Value::List(_) => false,
        Value::Record(_) | Value::Function(..) => false,
        _ => true,
    }
}

/// Whether the file itself shows a value to be of some sort, on any branch.
pub fn is_ever(value: &Value, is_of_sort: fn(&Value) -> bool) -> bool {
    match value {
        Value::Either(choices) => choices.iter().any(|it| is_ever(it, is_of_sort)),
        Value::Or(one, other) => is_ever(one, is_of_sort) || is_ever(other, is_of_sort),
        _ => is_of_sort(value),
    }
}

pub fn is_router(value: &Value) -> bool {
    is_ever(value, |it| matches!(it, Value::Router(_)))
}

/// Whether a value has a path in it, or is made of what another file may define as one.
pub fn may_be_path(value: &Value) -> bool {
    let has_slash = value.any(&mut |it| matches!(it, Value::Text(text) if text.contains(['/', '*'])));
    has_slash
        || (!matches!(value, Value::Text(_))
            && value.any(&mut |it| matches!(it, Value::Named(_) | Value::Field(..) | Value::Labelled(_))))
}

/// Whether the last word of an expression is one that people give to a router.
pub fn is_named_like_router(expression: &str) -> bool {
    let ends_in = |word: &str| {
        let tail = expression.get(expression.len().saturating_sub(word.len())..);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(word))
    };
    ["app", "application", "router", "routes", "server", "blueprint", "bp", "fastify"]
        .into_iter()
        .any(ends_in)
}

/// Whether the last word of an expression is one that people give to a client of their own server.
pub fn is_named_like_client(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let endings =
        ["client", "api", "http", "request", "requests", "axios", "agent", "fetcher", "server", "backend"];
    endings.iter().any(|it| word.ends_with(it))
}

/// Whether the file itself shows that a value starts as a path or a URL does, after any base.
pub fn is_path(value: &Value) -> bool {
    is_ever(value, |it| match it {
        Value::Text(text) => is_address(text),
        Value::Join(parts) => parts.iter().take(2).any(is_path),
        _ => false,
    })
}

pub fn is_client(value: &Value) -> bool {
    is_ever(value, |it| matches!(it, Value::Client(_)))
}

pub(super) fn is_larger(value: &Value, limit: usize) -> bool {
    let mut count = 0;
    value.any(&mut |_| {
        count += 1;
        count > limit
    })
}
