//! The body being built: its terms, its sites, and the locals in scope.

use std::ops::Range;

use super::Extractor;
use super::grammar::Node;
use crate::facts::{Access, BlockUsing, LocalId, Marker, Name, Origin, Position, Site, Term, TermId};
use crate::syntax::body::BodyBuilder;
pub use crate::syntax::body::TermList;

#[derive(Default)]
pub struct Frame {
    pub builder: BodyBuilder,
    /// The declared result of the function or lambda being read.
    pub result: TermId,
    /// The values that it returns.
    pub returns: Vec<TermId>,
    /// The locals that a local class may use too, each with its type and the offset of its name.
    pub constants: Vec<(Name, TermId, usize)>,
    /// The places in `body.usings` of those whose block is still open.
    open_usings: Vec<usize>,
}

/// An identifier, and its offset in the text being walked.
#[derive(Clone, Copy)]
pub struct Spelled {
    pub name: Name,
    pub offset: usize,
}

impl Spelled {
    pub fn of(node: Node) -> Spelled {
        Spelled { name: Name::new(node.text()), offset: node.start() }
    }
}

impl Extractor<'_> {
    pub(super) fn add(&mut self, term: Term) -> TermId {
        self.frame.builder.add(term)
    }

    pub(super) fn list(&mut self, items: &[TermId]) -> TermId {
        self.frame.builder.list(items)
    }

    pub(super) fn term(&self, id: TermId) -> Term {
        self.frame.builder.body.terms.get(id)
    }

    /// Copies a term of the open body to the outline.
    pub(super) fn share(&mut self, id: TermId) -> TermId {
        self.facts.share(&self.frame.builder.body.terms, id)
    }

    /// Where the file spells the token at this offset, if it does.
    pub(super) fn written_position(&self, offset: usize) -> Option<Position> {
        match &self.fragment {
            _ if self.muted => None,
            Some(fragment) => Some(self.repaired.source_position(fragment.source_offset(offset)?)),
            None => self.repaired.is_written(offset).then(|| self.repaired.position(offset)),
        }
    }

    pub(super) fn site(&mut self, spelled: Spelled, access: Access, term: TermId) {
        if self.written_position(spelled.offset).is_some() {
            self.site_of(Origin::Written, spelled, access, term);
        } else if access == Access::Call && self.fragment.is_none() && !self.muted {
            self.site_of(Origin::Expanded, spelled, access, term);
        }
    }

    pub(super) fn site_of(
        &mut self,
        origin: Origin,
        Spelled { name, offset }: Spelled,
        access: Access,
        term: TermId,
    ) {
        let position = self.written_position(offset).unwrap_or_else(|| self.repaired.position(offset));
        let condition = match &self.fragment {
            _ if name.is_empty() => return,
            Some(_) if Self::is_pasted(name) => return,
            Some(fragment) => fragment.condition,
            None => self.repaired.condition(offset),
        };
        self.frame.builder.body.sites.push(Site { name, access, term, condition, position, origin });
    }

    pub(super) fn marker(&mut self, keyword: Name, node: Node) {
        if let Some(position) = self.written_position(node.start()) {
            self.frame.builder.body.markers.push(Marker { keyword, position });
        }
    }

    /// Adds a local, in scope from here to the end of its block.
    pub(super) fn bind(&mut self, name: Name, ty: TermId, value: TermId) -> LocalId {
        self.frame.builder.bind(name, ty, value)
    }

    pub(super) fn block_using(&mut self, name: Name, target: TermId) {
        let start = self.frame.builder.body.terms.next_id();
        self.frame.open_usings.push(self.frame.builder.body.usings.len());
        self.frame.builder.body.usings.push(BlockUsing { name, target, reach: start..start });
    }

    /// Runs `read`, then ends the scope of all that it brought in.
    pub(super) fn scoped<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let (locals, usings, generics) =
            (self.frame.builder.mark(), self.frame.open_usings.len(), self.generics.len());
        let result = read(self);
        let Frame { builder, open_usings, .. } = &mut self.frame;
        builder.restore(locals);
        for index in open_usings.drain(usings..) {
            builder.body.usings[index].reach.end = builder.body.terms.next_id();
        }
        self.generics.truncate(generics);
        result
    }

    /// Runs `read` with a new body open, which holds the given range of the text.
    pub(super) fn in_body<R>(&mut self, range: Range<usize>, read: impl FnOnce(&mut Self) -> R) -> R {
        self.catch_up(range.start);
        // An aside has no width, so one at the very start came before.
        self.catch_up_asides(range.start + 1);
        let (outer, container) = (std::mem::take(&mut self.frame), self.container);
        let result = self.scoped(read);
        self.catch_up(range.end);
        self.container = container;
        let Frame { builder, .. } = std::mem::replace(&mut self.frame, outer);
        self.facts.add_body(builder.body);
        result
    }

    pub(super) fn muted_if<R>(&mut self, muted: bool, read: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.muted;
        self.muted |= muted;
        let result = read(self);
        self.muted = before;
        result
    }
}
