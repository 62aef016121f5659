//! Whether a request's URL fits a route's path.

use super::values::HOLE;
use crate::facts::http::{Routing, Segment};
use crate::index::File;

/// A route's path, by segments. Parameters keep no names, so equal patterns take the same URLs.
#[derive(Clone, PartialEq, Eq)]
pub struct Pattern {
    segments: Vec<Segment>,
    ignores_case: bool,
}

/// The segments of a request's path.
pub struct Url<'u>(Vec<&'u str>);

impl Url<'_> {
    pub fn new(url: &str) -> Url<'_> {
        let path = url.split(['?', '#']).next().unwrap_or_default();
        let mut given: Vec<&str> = segments(path.trim_start_matches('/')).collect();
        // What is appended to the last word with no slash is a query.
        if let Some(last) = given.last_mut().filter(|last| last.chars().any(|it| it != HOLE)) {
            *last = last.trim_end_matches(HOLE);
        }
        Url(given)
    }
}

impl Pattern {
    /// `file` registers it, and so gives the notation. A prefix that is not known is taken to be empty if a
    /// literal follows; any other such path has no pattern.
    pub fn new(file: &File, path: &str) -> Option<Pattern> {
        let Routing { segment: classify, ignores_case, .. } = *file.language().routing?;
        let segment = |text: &str| {
            if text.chars().eq([HOLE]) { Segment::Parameters(vec![String::new(); 2]) } else { classify(text) }
        };
        let known = path.trim_start_matches(HOLE);
        let pattern =
            Pattern { segments: segments(known.strip_prefix('/')?).map(segment).collect(), ignores_case };
        (known == path || pattern.starts_with_literal()).then_some(pattern)
    }

    /// How many of its first segments the base must supply for a URL to fit. A base that is known supplies none.
    pub fn base_length(&self, url: &Url, has_unknown_base: bool) -> Option<usize> {
        if !has_unknown_base {
            return self.fits(0, url).then_some(0);
        }
        let literals = self.segments.iter().take_while(|it| matches!(it, Segment::Literal(_))).count();
        (0..literals).find(|&skipped| self.fits(skipped, url))
    }

    fn is_spelled(&self, literal: &str, text: &str) -> bool {
        match text.strip_prefix(HOLE) {
            // The name of a service follows its package.
            Some(name) => name.starts_with('.') && literal.ends_with(name),
            None => {
                !text.contains(HOLE)
                    && (text == literal || self.ignores_case && text.eq_ignore_ascii_case(literal))
            }
        }
    }

    fn fits(&self, skipped: usize, url: &Url) -> bool {
        let mut given = url.0.iter().copied();
        for segment in &self.segments[skipped..] {
            match (segment, given.next()) {
                (Segment::Rest, first) => return first.is_some(),
                (Segment::Optional, _) => {}
                (Segment::Parameters(around), Some(text)) if is_framed(text, around) => {}
                (Segment::Number, Some(text)) if text.chars().all(|it| it == HOLE || it.is_ascii_digit()) => {
                }
                (Segment::Literal(literal), Some(text)) if self.is_spelled(literal, text) => {}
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
        self.segments.iter().map(rank).chain([u8::MAX]).collect()
    }

    pub fn starts_with_literal(&self) -> bool {
        matches!(self.segments.first(), Some(Segment::Literal(_)))
    }

    pub fn is_literal(&self) -> bool {
        self.segments.iter().all(|segment| matches!(segment, Segment::Literal(_)))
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
