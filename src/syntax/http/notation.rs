//! How parameters are written in the paths of routes.

use crate::facts::http::Segment;

/// Reads `{id}` and `:id`, with what most frameworks add to those.
pub fn segment(text: &str) -> Segment {
    let lone = text.strip_prefix('{').and_then(|it| it.strip_suffix('}')).filter(|it| !it.contains('{'));
    match lone {
        Some(name) if name.starts_with('*') || name.ends_with("...") || name.ends_with(":.*") => {
            Segment::Rest
        }
        Some(name) if name.ends_with('?') || name.contains('=') || name == "$" => Segment::Optional,
        Some(name) if [":int", ":long", ":[0-9]+", r":\\d+"].iter().any(|it| name.ends_with(it)) => {
            Segment::Number
        }
        _ if text.starts_with('*') => Segment::Rest,
        _ if text.starts_with(':') => Segment::Parameters(vec![String::new(); 2]),
        _ if text.contains('{') => bracketed(text, '{', '}'),
        _ => Segment::Literal(text.to_owned()),
    }
}

/// A segment whose parameters stand in brackets.
pub fn bracketed(text: &str, open: char, close: char) -> Segment {
    let mut parts = text.split(open);
    let first = parts.next().unwrap_or_default();
    let others = parts.map(|part| part.rsplit_once(close).map_or("", |(_, after)| after));
    Segment::Parameters(std::iter::once(first).chain(others).map(str::to_owned).collect())
}
