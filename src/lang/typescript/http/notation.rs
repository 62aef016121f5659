//! Parameters in paths, as Express and its kin write them.

use crate::facts::http::Segment;

pub fn segment(text: &str) -> Segment {
    // A brace that ends a segment opens an optional one.
    let text = text.trim_end_matches('{');
    let before = text.split(':').next().unwrap_or_default();
    let is_lone = before.is_empty() && text.matches(':').count() == 1;
    match text {
        _ if text.starts_with(['*', '(']) || text.starts_with("{*") => Segment::Rest,
        _ if before == text => Segment::Literal(text.to_owned()),
        _ if text.ends_with(['*', '+']) || text.ends_with("*)") => Segment::Rest,
        _ if is_lone && text.ends_with(['?', '}']) => Segment::Optional,
        _ if is_lone && (text.ends_with(r"(\\d+)") || text.ends_with("([0-9]+)")) => Segment::Number,
        // In `export.:format?`, the dot is optional too.
        _ if text.ends_with(['?', '}']) => {
            Segment::Parameters(vec![before.trim_end_matches(['.', '-', '{']).to_owned(), String::new()])
        }
        _ => with_parameters(text),
    }
}

/// A segment with colons, each of which starts a parameter unless it is escaped.
fn with_parameters(text: &str) -> Segment {
    let (head, constraint) = text.split_once('(').unwrap_or((text, ""));
    let unconstrained = format!("{head}{}", constraint.rsplit_once(')').map_or("", |(_, tail)| tail));
    let mut parts = unconstrained.split(':');
    let (mut texts, mut last) = (Vec::new(), parts.next().unwrap_or_default().to_owned());
    for part in parts {
        if last.ends_with('\\') {
            last = format!("{}:{part}", last.trim_end_matches('\\'));
        } else {
            let after_name = part.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
            texts.push(std::mem::replace(&mut last, after_name.to_owned()));
        }
    }
    if texts.is_empty() {
        return Segment::Literal(last);
    }
    texts.push(last);
    Segment::Parameters(texts)
}
