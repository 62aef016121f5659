//! Reads what can be read inside a syntax error, and records where the errors are.

use std::ops::Range;

use itertools::Itertools;

use super::Extractor;
use super::frame::Spelled;
use super::functions::is_keyword;
use super::grammar::{Node, Syntax};
use super::outline::Level;
use super::paths::Before;
use crate::facts::{Access, Term, TermId};

impl Extractor<'_> {
    pub(super) fn errors_in(&mut self, node: Node) {
        node.children().filter(|child| child.kind() == Syntax::Error).for_each(|error| self.salvage(error));
    }

    pub(super) fn salvage(&mut self, error: Node) {
        let pieces: Vec<Node> = error.children_and_tokens().collect();
        for (index, &piece) in pieces.iter().enumerate() {
            let before = index.checked_sub(1).map_or("", |index| pieces[index].text());
            match piece.kind() {
                kind if kind.is_identifier() => {
                    self.loose_name(piece, before, pieces.get(index + 1).copied())
                }
                _ => self.item(piece),
            }
        }
    }

    /// Gives a site to an identifier in a block, going by the tokens on either side.
    fn loose_name(&mut self, node: Node, before: &str, after: Option<Node>) {
        if self.container.level != Level::Block || is_keyword(node.text()) {
            return;
        }
        let before = match before {
            "." | "->" => Before::Object { object: TermId::UNKNOWN, arrow: before == "->" },
            "::" => Before::Scope(TermId::UNKNOWN),
            _ => Before::Value,
        };
        let path = self.name(Spelled::of(node), before);
        if after.is_some_and(|after| after.text().starts_with('(')) {
            self.called(path, Term::Call { callee: path.term, args: TermId::UNKNOWN });
        } else {
            self.used(path, Access::Read);
        }
    }

    pub(super) fn misparse(&mut self, range: Range<usize>) {
        if self.fragment.is_none() {
            self.misparsed.push((self.repaired.position(range.start).line, self.last_line(&range)));
        }
    }

    /// Records the lines of all errors and misparses, joining those that touch.
    pub(super) fn record_gaps(&mut self, errors: &[Range<usize>]) {
        errors.iter().for_each(|error| self.misparse(error.clone()));
        let join =
            |a: (u32, u32), b: (u32, u32)| if b.0 <= a.1 + 1 { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) };
        for (first, last) in std::mem::take(&mut self.misparsed).into_iter().sorted().coalesce(join) {
            self.facts.gap(first, last);
        }
    }
}
