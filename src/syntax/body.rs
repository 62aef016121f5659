//! A body as it is being built: terms of bounded depth, and the locals in scope.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::facts::{Body, Local, LocalId, Name, Term, TermId};
use crate::name;

/// Parts of a term that lie deeper are cut to unknown, since the resolver recurses over terms.
const MAX_TERM_DEPTH: u8 = 200;
/// A chain goes on from a local of its own at this depth, so that it may have any length.
const MAX_CHAIN_DEPTH: u8 = 100;
/// A call's name and arguments lie this far below it, and are kept for the sake of its site.
const CALL_DEPTH: u8 = 3;

pub type TermList = SmallVec<[TermId; 8]>;

#[derive(Default)]
pub struct BodyBuilder {
    pub body: Body,
    depths: Vec<u8>,
    visible: FxHashMap<Name, LocalId>,
    /// What each local in scope took the place of.
    shadowed: Vec<(Name, Option<LocalId>)>,
}

/// The locals that were in scope at some point.
#[derive(Clone, Copy)]
pub struct ScopeMark(usize);

impl BodyBuilder {
    pub fn add(&mut self, mut term: Term) -> TermId {
        if let Term::Member { object: start, .. }
        | Term::Index { object: start, .. }
        | Term::Part { whole: start, .. }
        | Term::Binary { left: start, .. } = &mut term
            && self.depth(*start) >= MAX_CHAIN_DEPTH
        {
            let so_far =
                self.body.add_local(Local { name: name!("(…)"), ty: TermId::UNKNOWN, value: *start });
            *start = self.add(Term::Local(so_far));
        }
        let limit = match term {
            Term::Call { .. } | Term::New { .. } | Term::Construct { .. } => MAX_TERM_DEPTH + CALL_DEPTH,
            Term::Apply { .. } => MAX_TERM_DEPTH + 1,
            _ => MAX_TERM_DEPTH,
        };
        let mut deepest = 0;
        let term = term.map_children(|child| self.keep(child, limit, &mut deepest));
        let id = self.body.terms.add(term);
        self.note_depth(id, deepest + 1)
    }

    pub fn list(&mut self, items: &[TermId]) -> TermId {
        let mut deepest = 0;
        let items: TermList =
            items.iter().map(|&item| self.keep(item, MAX_TERM_DEPTH - 1, &mut deepest)).collect();
        let id = self.body.terms.add_list(&items);
        self.note_depth(id, deepest + 1)
    }

    pub fn local(&self, name: Name) -> Option<LocalId> {
        self.visible.get(&name).copied()
    }

    /// Adds a local, in scope from here to the end of its block. One with no name is never in scope.
    pub fn bind(&mut self, name: Name, ty: TermId, value: TermId) -> LocalId {
        let id = self.body.add_local(Local { name, ty, value });
        if !name.is_empty() {
            let earlier = self.visible.insert(name, id);
            self.shadowed.push((name, earlier));
        }
        id
    }

    /// Makes a name that is in scope mean another local, until the block that declared it ends.
    pub fn rebind(&mut self, name: Name, id: LocalId) {
        self.visible.entry(name).and_modify(|current| *current = id);
    }

    pub fn mark(&self) -> ScopeMark {
        ScopeMark(self.shadowed.len())
    }

    pub fn is_bound_since(&self, mark: ScopeMark, name: Name) -> bool {
        self.shadowed.get(mark.0..).is_some_and(|bound| bound.iter().rev().any(|(other, _)| *other == name))
    }

    /// Ends the scope of all that was bound since the mark.
    pub fn restore(&mut self, mark: ScopeMark) {
        for (name, earlier) in self.shadowed.drain(mark.0.min(self.shadowed.len())..).rev() {
            match earlier {
                Some(earlier) => self.visible.insert(name, earlier),
                None => self.visible.remove(&name),
            };
        }
    }

    /// The child, or unknown if it is too deep. Raises `deepest` to the depth of what it returns.
    fn keep(&self, child: TermId, limit: u8, deepest: &mut u8) -> TermId {
        let depth = self.depth(child);
        if depth >= limit {
            return TermId::UNKNOWN;
        }
        *deepest = depth.max(*deepest);
        child
    }

    fn depth(&self, id: TermId) -> u8 {
        self.depths.get(id.index()).copied().unwrap_or(0)
    }

    fn note_depth(&mut self, id: TermId, depth: u8) -> TermId {
        if id.index() >= self.depths.len() {
            self.depths.resize(id.index(), 0);
            self.depths.push(depth);
        }
        id
    }
}
