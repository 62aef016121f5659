//! Patches for the one place in a file where the typing stopped, which indentation gives away.
//!
//! Either brackets are left open there, and the next line is too far left to be inside them; or a line
//! stops short of its end. The patches finish the statement, and failing that drop it.

use std::ops::Range;

use itertools::Itertools;

use super::{Patch, touch};
use crate::syntax::{Node, NodeKind, Tree};

/// Each place that is tried costs up to three parses.
const MAX_PLACES: usize = 3;
/// A file with more errors than this, or more open brackets, has some other trouble.
const MAX_ERRORS: usize = 8;
const MAX_UNCLOSED: usize = 32;

/// A line that has code.
struct Line<'t, K: NodeKind> {
    indentation: usize,
    range: Range<usize>,
    leaves: Vec<Node<'t, K>>,
}

/// A bracket that is open.
#[derive(Clone, Copy)]
struct Opening {
    closer: u8,
    line: usize,
    /// That of its statement. `None` once it is known that what it holds is not indented.
    indentation: Option<usize>,
}

/// The brackets that are open after some lines.
#[derive(Default)]
struct Nesting {
    open: Vec<Opening>,
    /// The line on which the present statement began.
    statement: Option<usize>,
}

/// The likeliest first.
pub(super) fn patches<K: NodeKind>(tree: &Tree<K>, column: impl Fn(usize) -> usize) -> Vec<Patch> {
    let lines = lines(tree, column);
    let brackets = || lines.iter().flat_map(|line| &line.leaves).flat_map(|&leaf| brackets(leaf));
    let opened = brackets().filter(|&bracket| closer_of(bracket).is_some()).count();
    match opened.checked_sub(brackets().count() - opened) {
        Some(0) if tree.errors.len() <= MAX_ERRORS => finish_line(&lines, &tree.errors),
        Some(unclosed @ 1..=MAX_UNCLOSED) => close_brackets(&lines, unclosed),
        _ => Vec::new(),
    }
}

fn close_brackets<K: NodeKind>(lines: &[Line<K>], unclosed: usize) -> Vec<Patch> {
    let mut places = Vec::new();
    let mut nesting = Nesting::default();
    for last in 0..lines.len() {
        if places.len() == MAX_PLACES || nesting.read(lines, last).is_none() {
            break;
        }
        let Some(kept) = nesting.open.len().checked_sub(unclosed) else { continue };
        if lines.get(last + 1).is_none_or(|next| next.is_outside(nesting.open[kept])) {
            nesting.open[kept].indentation = None;
            places.push((last, kept, first_line(&nesting.open[kept..]).unwrap_or(last)));
        }
    }
    let patches = |(last, kept, statement): (usize, usize, usize)| {
        [last + 1, last, statement].into_iter().dedup().filter_map(move |cut| {
            let nesting = Nesting::before(lines, cut)?;
            let closers = nesting.open.get(kept..)?.iter().rev().map(|it| it.closer);
            Some(patch(lines, last, cut, closers.collect()))
        })
    };
    places.into_iter().flat_map(patches).collect()
}

/// Errors are found late, at the token that cannot follow, and may start well before the cause.
fn finish_line<K: NodeKind>(lines: &[Line<K>], errors: &[Range<usize>]) -> Vec<Patch> {
    let stops_short = |&last: &usize| {
        let (line, next) = (&lines[last], &lines[last + 1]);
        !matches!(line.last_word(), ";" | "{" | "}" | "," | "(" | "[")
            && line.indentation >= next.indentation
            && !next.first_word().starts_with([')', ']', '}', '{', '.'])
    };
    let distance = |last: usize| {
        let pair = lines[last].range().start..lines[last + 1].range().end;
        let near = errors.iter().filter(|error| touch(error, &pair));
        let end = lines[last].range().end;
        near.map(|error| error.start.abs_diff(end).min(error.end.abs_diff(end))).min()
    };
    let places = (0..lines.len().saturating_sub(1)).filter(stops_short);
    let nearest = places.filter_map(|last| Some((distance(last)?, last))).k_smallest(MAX_PLACES);
    let patches = |(_, last)| {
        let statement = Nesting::before(lines, last).and_then(|nesting| first_line(&nesting.open));
        let cuts = [last + 1, last].into_iter().chain(statement);
        cuts.map(move |cut| patch(lines, last, cut, Vec::new()))
    };
    nearest.flat_map(patches).collect()
}

/// Where the innermost statement starts, if that is at a bracket: the first since the last brace.
fn first_line(open: &[Opening]) -> Option<usize> {
    open.iter().rev().take_while(|opening| opening.closer != b'}').last().map(|opening| opening.line)
}

/// Drops the lines from `cut` to `last`, if there are any, and ends what is left open.
fn patch<K: NodeKind>(lines: &[Line<K>], last: usize, cut: usize, mut inserted: Vec<u8>) -> Patch {
    let unfinished = lines[cut.min(last)].range().start..lines[last].range().end;
    let is_ended = inserted.ends_with(b"}") && !K::SEMICOLON_AFTER_BLOCK;
    if !is_ended && (cut > last || !inserted.is_empty()) {
        inserted.push(b';');
    }
    Patch {
        blanked: Vec::from_iter((cut <= last).then(|| unfinished.clone())),
        inserted,
        inserted_at: unfinished.end,
        must_be_clean: unfinished.start..lines.get(last + 1).unwrap_or(&lines[last]).range().end,
        gaps: vec![unfinished],
    }
}

impl Nesting {
    fn before<K: NodeKind>(lines: &[Line<K>], number: usize) -> Option<Nesting> {
        let mut nesting = Nesting::default();
        (0..number).try_for_each(|line| nesting.read(lines, line))?;
        Some(nesting)
    }

    /// Takes in the next line. `None` if it closes a bracket that is not the innermost.
    fn read<K: NodeKind>(&mut self, lines: &[Line<K>], number: usize) -> Option<()> {
        let line = &lines[number];
        let (mut indentation, mut previous) = (line.indentation, "");
        for &leaf in &line.leaves {
            let statement = &lines[*self.statement.get_or_insert(number)];
            for bracket in brackets(leaf) {
                let Some(closer) = closer_of(bracket) else {
                    let closed = self.open.pop().filter(|opening| opening.closer == bracket)?;
                    indentation = indentation.min(lines[closed.line].indentation);
                    continue;
                };
                let is_block = bracket == b'{'
                    && !matches!(previous, "=" | "(" | "[" | "," | ":")
                    && !K::BEFORE_VALUES.contains(&previous);
                let own = if is_block { indentation.min(statement.indentation) } else { indentation };
                let is_flat = is_block && statement.opens_namespace();
                self.open.push(Opening { closer, line: number, indentation: (!is_flat).then_some(own) });
            }
            previous = leaf.text();
            self.statement.take_if(|_| matches!(previous, "{" | "}" | ";"));
        }
        self.statement.take_if(|_| line.is_label());
        Some(())
    }
}

impl<'t, K: NodeKind> Line<'t, K> {
    fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    fn first_word(&self) -> &'t str {
        self.leaves[0].text()
    }

    fn last_word(&self) -> &'t str {
        self.leaves[self.leaves.len() - 1].text()
    }

    /// Labels stand to the left of the block that they are in.
    fn is_label(&self) -> bool {
        K::LABELS.contains(&self.first_word()) || self.leaves.len() == 2 && self.last_word() == ":"
    }

    fn opens_namespace(&self) -> bool {
        let words = || self.leaves.iter().map(|leaf| leaf.text());
        words().any(|word| K::FLAT_BLOCKS.contains(&word)) && !words().contains("(")
    }

    fn is_outside(&self, opening: Opening) -> bool {
        let Some(indentation) = opening.indentation else { return false };
        match self.first_word().as_bytes() {
            [closer @ (b')' | b']' | b'}')] => {
                self.indentation < indentation || self.indentation == indentation && *closer != opening.closer
            }
            _ => self.indentation <= indentation && !self.is_label(),
        }
    }
}

fn lines<'t, K: NodeKind>(tree: &'t Tree<K>, column: impl Fn(usize) -> usize) -> Vec<Line<'t, K>> {
    let is_leaf = |node: &Node<K>| node.descendants().next().is_none() && !node.text().trim().is_empty();
    let mut lines: Vec<Line<K>> = Vec::new();
    for leaf in tree.root().descendants().filter(is_leaf) {
        match lines.last_mut().filter(|line| !tree.text_at(line.range.end..leaf.start()).contains('\n')) {
            Some(line) => {
                line.leaves.push(leaf);
                line.range.end = leaf.end();
            }
            None => lines.push(Line { indentation: 0, range: leaf.range(), leaves: vec![leaf] }),
        }
    }
    // A grammar may give no node to the words that it skips.
    let is_plain = |it: char| it.is_alphanumeric() || matches!(it, '_' | ' ' | '\t');
    for Line { indentation, range, .. } in &mut lines {
        let (before, after) = (tree.text_at(0..range.start), tree.text_from(range.end));
        range.start -= before[before.trim_end_matches(is_plain).len()..].trim_start().len();
        range.end += after[..after.len() - after.trim_start_matches(is_plain).len()].trim_end().len();
        *indentation = column(range.start);
    }
    lines
}

/// A token such as `${` or `]]` has brackets too.
fn brackets<K: NodeKind>(leaf: Node<K>) -> impl Iterator<Item = u8> {
    let punctuation = if [K::TOKEN, K::ERROR].contains(&leaf.kind()) { leaf.text() } else { "" };
    punctuation.bytes().filter(|byte| b"()[]{}".contains(byte))
}

fn closer_of(opener: u8) -> Option<u8> {
    match opener {
        b'(' => Some(b')'),
        b'[' => Some(b']'),
        b'{' => Some(b'}'),
        _ => None,
    }
}
