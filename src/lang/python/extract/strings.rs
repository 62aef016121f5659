//! Strings, and the texts that are made of them.

use super::Extractor;
use crate::facts::{Term, TermId};
use crate::lang::python::grammar::{Node, Syntax};
use crate::name;
use crate::syntax::walk::details::{Detail, Piece};

impl Extractor<'_> {
    pub(super) fn string(&mut self, node: Node) -> TermId {
        let mut pieces = Vec::new();
        self.pieces(node, &mut pieces);
        let prefix = node.text().split(['"', '\'']).next().unwrap_or_default();
        let term = self
            .walk
            .add(Term::Text { of: if prefix.contains(['b', 'B']) { name!("bytes") } else { name!("str") } });
        let detail = match &pieces[..] {
            [] => Detail::Text(0..0),
            [Piece::Text(range)] => Detail::Text(range.clone()),
            _ => Detail::Join(pieces),
        };
        self.walk.describe(term, detail)
    }

    fn pieces(&mut self, string: Node, pieces: &mut Vec<Piece>) {
        for part in string.children() {
            match (part.kind(), part.first()) {
                (Syntax::String, _) => self.pieces(part, pieces),
                // A doubled brace stands for one.
                (Syntax::StringContent, _) if string.text().starts_with(['f', 'F']) => {
                    let mut start = self.quoted_at + part.start();
                    for run in part.text().split_inclusive("{{").flat_map(|it| it.split_inclusive("}}")) {
                        let doubled = usize::from(run.ends_with("{{") || run.ends_with("}}"));
                        pieces.push(Piece::Text(start..start + run.len() - doubled));
                        start += run.len();
                    }
                }
                (Syntax::StringContent, _) => {
                    pieces.push(Piece::Text(self.quoted_at + part.start()..self.quoted_at + part.end()))
                }
                (_, Some(inner)) => {
                    pieces.push(Piece::Value(self.expression(inner)));
                    part.children().skip(1).for_each(|it| self.visit(it));
                }
                _ => {}
            }
        }
    }

    /// Describes `template % values`, with nothing known of what fills its slots.
    pub(super) fn describe_formatting(&mut self, term: TermId, template: Node) {
        let Some(content) = template.child(Syntax::StringContent).filter(|it| it.text().contains('/')) else {
            return;
        };
        let (mut pieces, mut start) = (Vec::new(), self.quoted_at + content.start());
        for (index, run) in content.text().split('%').enumerate() {
            let slot = if index == 0 {
                0
            } else {
                run.find(')').filter(|_| run.starts_with('(')).map_or(1, |end| end + 2)
            };
            pieces.extend((index > 0).then_some(Piece::Value(TermId::UNKNOWN)));
            pieces.push(Piece::Text(start + slot.min(run.len())..start + run.len()));
            start += run.len() + 1;
        }
        self.walk.describe(term, Detail::Join(pieces));
    }
}
