//! Finds every way in which patterns fit a tree.

use std::cell::Cell;
use std::ops::Range;

use tree_sitter::{Language, Tree};

use super::marks::Mark;
use super::patterns::{self, Pattern};
use crate::index::language::Refusal;

/// Ordinary code takes a few for each node.
const STEPS_FOR_A_NODE: usize = 200;

pub struct Query {
    /// By the kind of their outermost node, each with its place in the query.
    patterns: Vec<Vec<(usize, Pattern)>>,
    is_named: Vec<bool>,
}

struct Node {
    kind: u16,
    field: u16,
    is_named: bool,
    start: u32,
    end: u32,
    /// The first node that is not a descendant.
    after: u32,
}

struct Search<'a> {
    text: &'a str,
    /// Each before its descendants, with no comments.
    nodes: Vec<Node>,
    steps_left: Cell<usize>,
}

type Then<'a> = &'a mut dyn FnMut(Mark);

impl Query {
    pub fn new(grammar: &Language, query: &'static str) -> Query {
        let is_named: Vec<bool> =
            (0..grammar.node_kind_count() as u16).map(|it| grammar.node_kind_is_named(it)).collect();
        let mut patterns: Vec<Vec<_>> = is_named.iter().map(|_| Vec::new()).collect();
        for (place, pattern) in patterns::parse(grammar, query).into_iter().enumerate() {
            patterns[usize::from(pattern.kind.expect("a pattern starts with a kind of node"))]
                .push((place, pattern));
        }
        Query { patterns, is_named }
    }

    /// A mark for each match, and the places where the parser skipped text or made up a token.
    pub fn run(&self, tree: &Tree, text: &str) -> Result<(Vec<Mark>, Vec<Range<usize>>), Refusal> {
        let (nodes, errors) = self.flatten(tree);
        let (search, mut marks) =
            (Search { text, steps_left: Cell::new(STEPS_FOR_A_NODE * nodes.len()), nodes }, Vec::new());
        for (at, node) in search.nodes.iter().enumerate() {
            for (place, pattern) in self.patterns.get(usize::from(node.kind)).into_iter().flatten() {
                search.node(pattern, at, &Mark::new(*place), &mut |mark| marks.push(mark));
            }
        }
        if search.steps_left.get() == 0 { Err(Refusal::TooMuchWork) } else { Ok((marks, errors)) }
    }

    fn flatten(&self, tree: &Tree) -> (Vec<Node>, Vec<Range<usize>>) {
        let (mut cursor, has_error) = (tree.walk(), tree.root_node().has_error());
        let (mut nodes, mut errors, mut open) =
            (Vec::<Node>::with_capacity(tree.root_node().descendant_count()), Vec::new(), Vec::new());
        loop {
            let node = cursor.node();
            let (kind, is_error) = (node.kind_id(), has_error && (node.is_error() || node.is_missing()));
            let is_named = self.is_named.get(usize::from(kind)).copied().unwrap_or(true);
            errors.extend(is_error.then(|| node.byte_range()));
            if !is_named || is_error || !node.is_extra() {
                let field = if is_named { cursor.field_id().map_or(0, |it| it.get()) } else { 0 };
                let (start, end, after) =
                    (node.start_byte() as u32, node.end_byte() as u32, nodes.len() as u32 + 1);
                nodes.push(Node { kind, field, is_named, start, end, after });
                if is_named && cursor.goto_first_child() {
                    open.push(nodes.len() - 1);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return (nodes, errors) };
                nodes[parent].after = nodes.len() as u32;
                cursor.goto_parent();
            }
        }
    }
}

impl Search<'_> {
    fn node(&self, pattern: &Pattern, at: usize, mark: &Mark, then: Then) {
        let node = &self.nodes[at];
        let (range, children) = (node.start as usize..node.end as usize, at + 1..node.after as usize);
        let fits =
            pattern.kind.map_or(node.is_named || !pattern.choices.is_empty(), |kind| kind == node.kind)
                && (pattern.field == 0
                    || pattern.field == node.field
                    || !node.is_named && pattern.kind.is_some())
                && (pattern.texts.is_empty()
                    || self.text.get(range.clone()).is_some_and(|it| pattern.texts.contains(&it)))
                && !pattern
                    .absent_fields
                    .iter()
                    .any(|&field| self.siblings(children.clone()).any(|it| self.nodes[it].field == field));
        if !fits {
            return;
        }
        let mut mark = mark.clone();
        pattern.captures.iter().for_each(|&(_, capture)| mark.take(capture, range.clone()));
        if pattern.choices.is_empty() {
            return self.sequence(&pattern.children, children, mark, then);
        }
        pattern.choices.iter().for_each(|choice| self.node(choice, at, &mark, then));
    }

    fn sequence(&self, patterns: &[Pattern], among: Range<usize>, mark: Mark, then: Then) {
        let Some((first, others)) = patterns.split_first() else { return then(mark) };
        let mut is_met = false;
        for at in self.siblings(among.clone()) {
            let later = self.nodes[at].after as usize..among.end;
            self.node(first, at, &mark, &mut |mark| {
                if !first.is_last || self.siblings(later.clone()).all(|it| !self.nodes[it].is_named) {
                    is_met = true;
                    self.sequence(others, later.clone(), mark, then);
                }
            });
            if first.is_next && self.nodes[at].is_named {
                break;
            }
        }
        if first.is_optional && !is_met {
            self.sequence(others, among, mark, then);
        }
    }

    /// Ends early once the work limit is reached.
    fn siblings(&self, mut among: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let at = among.next()?;
            self.steps_left.set(self.steps_left.get().checked_sub(1)?);
            among.start = self.nodes[at].after as usize;
            Some(at)
        })
    }
}
