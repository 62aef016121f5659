//! Puts the source of the chosen symbols in the order in which an answer should take it in, so that a
//! budget can stop anywhere: the heart of each symbol first, and then more of the best ones.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{Exploration, Pick, Role};
use crate::index::language::comments::{Note, Topic};
use crate::query::Found;

/// A symbol this short is shown whole or not at all.
const WHOLE_LINES: usize = 26;
/// A longer one starts with this many of its lines…
const HEART_LINES: usize = 16;
/// …and grows by this many, up to more than any answer holds.
const PIECE_LINES: usize = 6;
const MAX_LINES: usize = 800;
/// How much of a doc comment is worth its place.
const DOC_LINES: u32 = 4;
/// How much of a line's interest passes to the next.
const SPREAD: f32 = 0.8;
/// A line that is always shown has this interest, or more.
const ESSENTIAL: f32 = 100.0;

/// Some lines of one of an exploration's picks.
pub struct Piece {
    pub pick: usize,
    pub lines: Vec<u32>,
    /// The pieces of all picks are taken in this order.
    pub turn: f32,
}

/// A file's text by line, and its comments.
pub struct Text<'t> {
    pub lines: Vec<&'t str>,
    pub notes: Vec<Note>,
}

/// The pieces of one pick, in order.
pub fn pieces(exploration: &Exploration, number: usize, text: &Text) -> Vec<Piece> {
    let Pick { found, role } = &exploration.picks[number];
    let earlier = exploration.picks[..number].iter().filter(|pick| pick.role != Role::Step).count() as f32;
    let (delay, slowness) = match role {
        Role::Named => (0.0, 1.0),
        Role::Step => (1.0, 3.0),
        Role::Described | Role::Related => (10.0 * earlier, 1.0 + 0.4 * earlier),
    };
    let lines = by_interest(exploration, found, text);
    let (heart, rest) = lines.split_at(if lines.len() <= WHOLE_LINES { lines.len() } else { HEART_LINES });
    let piece = |(step, lines): (usize, &[u32])| {
        let before = if step == 0 { 0 } else { HEART_LINES + (step - 1) * PIECE_LINES };
        Piece { pick: number, lines: lines.to_vec(), turn: delay + slowness * before as f32 }
    };
    std::iter::once(heart).chain(rest.chunks(PIECE_LINES)).enumerate().map(piece).collect()
}

/// The lines of a symbol and the start of its doc comment. Its head and its end come first, then what lies
/// around the calls on the path and the words of the question.
fn by_interest(exploration: &Exploration, found: &Found, text: &Text) -> Vec<u32> {
    let (start, end) = (found.decl.start_line, found.decl.end_line.max(found.decl.start_line));
    let doc =
        text.notes.iter().find(|note| note.topic == Topic::Summary(found.at.id)).map(|note| &note.lines);
    let is_long_doc =
        |line: u32| doc.is_some_and(|doc| doc.contains(&line) && line >= doc.start() + DOC_LINES);
    let hidden = member_bodies(found);
    let is_hidden = |line: &u32| {
        let before = &hidden[..hidden.partition_point(|body| body.start() <= line)];
        before.last().is_some_and(|body| body.contains(line))
    };
    let numbers = (start..=end).filter(|line| !is_hidden(line) || *line == end).collect_vec();
    let calls =
        exploration.flow.steps().filter(|step| step.caller == found.at).map(|step| step.line).collect_vec();
    let own_interest = |&line: &u32| match text.lines.get((line as usize).wrapping_sub(1)) {
        _ if calls.contains(&line) => 6.0,
        _ if line == found.line() => 2.0,
        Some(source) if !is_long_doc(line) => exploration.question.overlap(source),
        _ => 0.0,
    };
    let mut interests = spread(numbers.iter().map(own_interest).collect());
    for (interest, &line) in interests.iter_mut().zip(&numbers) {
        if [start, found.line(), end].contains(&line) {
            *interest += ESSENTIAL;
        } else if is_long_doc(line) {
            *interest = -1.0;
        }
    }
    let above = doc.filter(|doc| *doc.end() < start && doc.end() - doc.start() < 2 * DOC_LINES);
    let above = above.into_iter().flat_map(|doc| *doc.start()..start).map(|line| (line, 1.0));
    let ranked =
        numbers.into_iter().zip(interests).chain(above).sorted_by(|one, other| other.1.total_cmp(&one.1));
    ranked.take(MAX_LINES).map(|(line, _)| line).collect()
}

/// What a long class leaves out: the lines of each method after that of its name. In order.
fn member_bodies(class: &Found) -> Vec<RangeInclusive<u32>> {
    let is_long = class.decl.end_line.saturating_sub(class.decl.start_line) as usize > 2 * WHOLE_LINES;
    if !(is_long && class.symbol.kind.is_type()) {
        return Vec::new();
    }
    let methods = class.file.outline().children(class.at.id).filter(|(_, decl)| decl.kind.is_function());
    let bodies =
        methods.map(|(_, decl)| decl.position.line + 1..=decl.end_line).filter(|body| !body.is_empty());
    bodies.sorted_by_key(|body| *body.start()).collect()
}

/// Gives each line some of its neighbours' interest, so that what is shown is runs and not stray lines.
fn spread(own: Vec<f32>) -> Vec<f32> {
    let fading = |carried: &mut f32, own: &f32| {
        *carried = *carried * SPREAD + own;
        Some(*carried)
    };
    let from_below = own.iter().rev().scan(0.0, fading).collect_vec();
    let from_above = own.iter().scan(0.0, fading);
    from_above
        .zip(from_below.iter().rev())
        .zip(&own)
        .map(|((above, below), own)| above + below - own)
        .collect()
}
