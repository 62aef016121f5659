//! Loops: a local that one assigns starts each round with its first value, or with what a round left.
//!
//! What a round leaves is typed as of the first, so that `node = node.next` does not depend on itself.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Walk;
use crate::facts::{Local, LocalId, Name, Term, TermId};
use crate::syntax::body::TermList;

/// Past these, what a round leaves is unknown.
const MAX_DEPTH: usize = 64;
const MAX_TERMS: usize = 2048;

/// The locals that a loop assigns.
pub struct Round(Vec<Carried>);

struct Carried {
    name: Name,
    before: LocalId,
    /// What the top of the loop sees.
    entry: LocalId,
}

/// What stands for each local and term in the first round.
struct FirstRound {
    /// Locals older than this owe nothing to the loop.
    start: usize,
    locals: FxHashMap<LocalId, LocalId>,
    terms: FxHashMap<TermId, TermId>,
}

impl Walk<'_> {
    /// Call ahead of a loop's test, with the names that the loop assigns. It counts as assigning them.
    pub fn open_round(&mut self, names: &[Name]) -> Round {
        let carry = |&name: &Name| {
            let (before, local) = self.own_local(name)?;
            self.assign(name, local.value);
            Some(Carried { name, before, entry: self.own_local(name)?.0 })
        };
        Round(names.iter().unique().filter_map(carry).collect())
    }

    /// Call at the end of the loop's body.
    pub fn close_round(&mut self, Round(carried): Round) {
        let Some(start) = carried.first().map(|it| it.entry.index()) else { return };
        let locals = carried.iter().map(|it| (it.entry, it.before)).collect();
        let mut first = FirstRound { start, locals, terms: FxHashMap::default() };
        for Carried { name, before, entry } in carried {
            let Some((end, _)) = self.own_local(name).filter(|(end, _)| *end != entry) else { continue };
            let end = self.local_in(&mut first, end, 0);
            let either = Term::Either(self.add(Term::Local(before)), self.add(Term::Local(end)));
            let value = self.add(either);
            if let Some(local) = self.builder().body.local_mut(entry) {
                local.value = value;
            }
        }
    }

    fn local_in(&mut self, first: &mut FirstRound, id: LocalId, depth: usize) -> LocalId {
        if let Some(&known) = first.locals.get(&id) {
            return known;
        }
        let Some(&local) = self.body().local(id).filter(|_| id.index() >= first.start) else { return id };
        first.locals.insert(id, id);
        let value = self.term_in(first, local.value, depth + 1);
        let copy =
            if value == local.value { id } else { self.builder().body.add_local(Local { value, ..local }) };
        first.locals.insert(id, copy);
        copy
    }

    fn term_in(&mut self, first: &mut FirstRound, id: TermId, depth: usize) -> TermId {
        if let Some(&known) = first.terms.get(&id) {
            return known;
        }
        if depth > MAX_DEPTH || first.terms.len() > MAX_TERMS {
            return TermId::UNKNOWN;
        }
        first.terms.insert(id, id);
        let copy = match self.term(id) {
            Term::List { .. } => {
                let items = TermList::from_slice(self.body().terms.items(id));
                let copies: TermList =
                    items.iter().map(|&item| self.term_in(first, item, depth + 1)).collect();
                if copies == items { id } else { self.list(&copies) }
            }
            term => {
                let copy = match term {
                    Term::Local(local) => Term::Local(self.local_in(first, local, depth)),
                    _ => term.map_children(|child| self.term_in(first, child, depth + 1)),
                };
                if copy == term { id } else { self.add(copy) }
            }
        };
        first.terms.insert(id, copy);
        copy
    }
}
