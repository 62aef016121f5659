//! Whether a request's URL fits a route's path.

use super::values::HOLE;
use crate::facts::http::Segment;
use crate::index::File;

/// A route's path, by segments. Parameters keep no names, so equal patterns take the same URLs.
#[derive(PartialEq, Eq)]
pub struct Pattern(Vec<Segment>);

impl Pattern {
    /// `file` registers it, and so gives the notation. A prefix that is not known is taken to be empty if a
    /// literal follows; any other such path has no pattern.
    pub fn new(file: &File, path: &str) -> Option<Pattern> {
        let classify = file.language().route_segment?;
        let segment = |text: &str| {
            if text.chars().eq([HOLE]) { Segment::Parameters(vec![String::new(); 2]) } else { classify(text) }
        };
        let known = path.trim_start_matches(HOLE);
        let pattern = Pattern(segments(known.strip_prefix('/')?).map(segment).collect());
        (known == path || pattern.starts_with_literal()).then_some(pattern)
    }

    pub fn fits(&self, url: &str) -> bool {
        let path = url.split(['?', '#']).next().unwrap_or_default();
        let mut given: Vec<&str> = segments(path.trim_start_matches('/')).collect();
        // What is appended to the last word with no slash is a query.
        if let Some(last) = given.last_mut().filter(|last| last.chars().any(|it| it != HOLE)) {
            *last = last.trim_end_matches(HOLE);
        }
        let mut given = given.into_iter();
        for segment in &self.0 {
            match (segment, given.next()) {
                (Segment::Rest, first) => return first.is_some(),
                (Segment::Optional, _) => {}
                (Segment::Parameters(around), Some(text)) if is_framed(text, around) => {}
                (Segment::Number, Some(text)) if text.chars().all(|it| it == HOLE || it.is_ascii_digit()) => {
                }
                (Segment::Literal(literal), Some(text)) if text == literal && !text.contains(HOLE) => {}
                _ => return false,
            }
        }
        given.next().is_none()
    }

    /// Of two that fit a URL, the one with the greater key spells more of it out.
    pub fn specificity(&self) -> Vec<u8> {
        let rank = |segment: &Segment| match segment {
            Segment::Literal(_) => 4,
            Segment::Parameters(around) if around.iter().any(|text| !text.is_empty()) => 3,
            Segment::Parameters(_) | Segment::Number => 2,
            Segment::Optional => 1,
            Segment::Rest => 0,
        };
        self.0.iter().map(rank).chain([u8::MAX]).collect()
    }

    pub fn starts_with_literal(&self) -> bool {
        matches!(self.0.first(), Some(Segment::Literal(_)))
    }

    pub fn is_literal(&self) -> bool {
        self.0.iter().all(|segment| matches!(segment, Segment::Literal(_)))
    }
}

/// Whether a text starts with the first of some others, ends with the last, and has the rest between.
fn is_framed(text: &str, around: &[String]) -> bool {
    let [first, between @ .., last] = around else { return false };
    let inside = text.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
    let Some(inside) = inside else { return false };
    between.iter().try_fold(inside, |rest, part| rest.split_once(part.as_str()).map(|it| it.1)).is_some()
}

/// A closing slash makes no segment.
fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split_terminator('/')
}
