//! The body being built: its terms, its sites, and the locals in scope.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Extractor;
use super::grammar::Node;
use crate::facts::{Access, BlockUsing, Body, Local, LocalId, Marker, Name, Position, Site, Term, TermId};

/// Parts of a term that lie deeper are cut to unknown, since the resolver recurses over terms.
const MAX_TERM_DEPTH: u8 = 200;
/// A call's name and arguments lie this far below it, and are kept for the sake of its site.
const CALL_DEPTH: u8 = 3;

pub type TermList = SmallVec<[TermId; 8]>;

#[derive(Default)]
pub struct Frame {
    pub body: Body,
    /// The declared result of the function or lambda being read.
    pub result: TermId,
    /// The values that it returns.
    pub returns: Vec<TermId>,
    depths: Vec<u8>,
    visible: FxHashMap<Name, LocalId>,
    /// What each local in scope took the place of.
    shadowed: Vec<(Name, Option<LocalId>)>,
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

impl Frame {
    pub fn local(&self, name: Name) -> Option<LocalId> {
        self.visible.get(&name).copied()
    }

    /// The child, or unknown if it is too deep. Raises `deepest` to the depth of what it returns.
    fn keep(&self, child: TermId, limit: u8, deepest: &mut u8) -> TermId {
        let depth = self.depths.get(child.index()).copied().unwrap_or(0);
        if depth >= limit {
            return TermId::UNKNOWN;
        }
        *deepest = depth.max(*deepest);
        child
    }

    fn note_depth(&mut self, id: TermId, depth: u8) -> TermId {
        if id.index() >= self.depths.len() {
            self.depths.resize(id.index(), 0);
            self.depths.push(depth);
        }
        id
    }
}

impl Extractor<'_> {
    pub(super) fn add(&mut self, term: Term) -> TermId {
        let limit = match term {
            Term::Call { .. } | Term::New { .. } | Term::Construct { .. } => MAX_TERM_DEPTH + CALL_DEPTH,
            Term::Apply { .. } => MAX_TERM_DEPTH + 1,
            _ => MAX_TERM_DEPTH,
        };
        let mut deepest = 0;
        let term = term.map_children(|child| self.frame.keep(child, limit, &mut deepest));
        let id = self.frame.body.terms.add(term);
        self.frame.note_depth(id, deepest + 1)
    }

    pub(super) fn list(&mut self, items: &[TermId]) -> TermId {
        let mut deepest = 0;
        let items: TermList =
            items.iter().map(|&item| self.frame.keep(item, MAX_TERM_DEPTH - 1, &mut deepest)).collect();
        let id = self.frame.body.terms.add_list(&items);
        self.frame.note_depth(id, deepest + 1)
    }

    pub(super) fn term(&self, id: TermId) -> Term {
        self.frame.body.terms.get(id)
    }

    /// Copies a term of the open body to the outline.
    pub(super) fn share(&mut self, id: TermId) -> TermId {
        self.facts.share(&self.frame.body.terms, id)
    }

    /// Where the file spells the token at this offset, if it does.
    fn written_position(&self, offset: usize) -> Option<Position> {
        match &self.fragment {
            _ if self.muted => None,
            Some(fragment) => Some(self.repaired.source_position(fragment.source_offset(offset)?)),
            None => self.repaired.is_written(offset).then(|| self.repaired.position(offset)),
        }
    }

    pub(super) fn site(&mut self, Spelled { name, offset }: Spelled, access: Access, term: TermId) {
        let Some(position) = self.written_position(offset).filter(|_| !name.is_empty()) else { return };
        let condition = match &self.fragment {
            Some(_) if Self::is_pasted(name) => return,
            Some(fragment) => fragment.condition,
            None => self.repaired.condition(offset),
        };
        self.frame.body.sites.push(Site { name, access, term, condition, position });
    }

    pub(super) fn marker(&mut self, keyword: Name, node: Node) {
        if let Some(position) = self.written_position(node.start()) {
            self.frame.body.markers.push(Marker { keyword, position });
        }
    }

    /// Adds a local, in scope from here to the end of its block.
    pub(super) fn bind(&mut self, name: Name, ty: TermId, value: TermId) -> LocalId {
        let id = self.frame.body.add_local(Local { name, ty, value });
        if !name.is_empty() {
            let earlier = self.frame.visible.insert(name, id);
            self.frame.shadowed.push((name, earlier));
        }
        id
    }

    pub(super) fn block_using(&mut self, name: Name, target: TermId) {
        let start = self.frame.body.terms.next_id();
        self.frame.open_usings.push(self.frame.body.usings.len());
        self.frame.body.usings.push(BlockUsing { name, target, reach: start..start });
    }

    /// Runs `read`, then ends the scope of all that it brought in.
    pub(super) fn scoped<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let (locals, usings, generics) =
            (self.frame.shadowed.len(), self.frame.open_usings.len(), self.generics.len());
        let result = read(self);
        let Frame { body, visible, shadowed, open_usings, .. } = &mut self.frame;
        for (name, earlier) in shadowed.drain(locals..).rev() {
            match earlier {
                Some(earlier) => visible.insert(name, earlier),
                None => visible.remove(&name),
            };
        }
        for index in open_usings.drain(usings..) {
            body.usings[index].reach.end = body.terms.next_id();
        }
        self.generics.truncate(generics);
        result
    }

    /// Runs `read` with a new body open, which holds the given range of the text.
    pub(super) fn in_body<R>(&mut self, range: Range<usize>, read: impl FnOnce(&mut Self) -> R) -> R {
        self.catch_up(range.start);
        let (outer, container) = (std::mem::take(&mut self.frame), self.container);
        let result = self.scoped(read);
        self.catch_up(range.end);
        self.container = container;
        let Frame { body, .. } = std::mem::replace(&mut self.frame, outer);
        self.facts.add_body(body);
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
