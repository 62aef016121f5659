//! Locals whose type follows the flow of a body: assigned, narrowed, captured, or typed by a callee.
//!
//! Each assignment or narrowing makes a new local, so that a use is typed by what reaches it.

use super::Walk;
use crate::facts::{DeclId, Local, LocalId, Name, Term, TermId};
use crate::syntax::body::TermList;

/// A captured local is copied with the locals that it is computed from, but not without end.
const MAX_COPY_DEPTH: usize = 64;
const MAX_CAPTURED: usize = 256;

/// The start of code that may not run.
#[derive(Clone, Copy)]
pub struct BranchMark(usize);

impl Walk<'_> {
    /// Adds a local, in scope until `builder().restore`. With no `ty` it has the type of `value`.
    pub fn bind(&mut self, name: Name, ty: TermId, value: TermId) -> TermId {
        let id = self.builder().bind(name, ty, value);
        self.add(Term::Local(id))
    }

    /// The term for an unqualified name: a local of this body or of one around it, else a [`Term::Name`].
    pub fn name(&mut self, name: Name) -> TermId {
        let term = self.find_local(name).map_or(Term::Name(name), Term::Local);
        self.add(term)
    }

    /// Says that the open class has a member of this name, so that no local from outside it is meant.
    pub fn hide(&mut self, name: Name) {
        if self.is_local(name) {
            self.top_mut().hiding.push(name);
        }
    }

    pub fn is_local(&self, name: Name) -> bool {
        self.open.iter().any(|open| open.builder.local(name).is_some())
    }

    /// Gives a local of this body a new value, and says whether there is one. A declared type stays.
    pub fn assign(&mut self, name: Name, value: TermId) -> bool {
        let Some((old, local)) = self.own_local(name) else { return false };
        self.replace(old, Local { value, ..local }, true);
        true
    }

    /// Says that a local has the type `ty` from here to the end of the branch.
    pub fn narrow(&mut self, name: Name, ty: TermId) {
        if self.builder().local(name).is_none()
            && let Some(captured) = self.find_local(name)
        {
            let value = self.add(Term::Local(captured));
            self.builder().bind(name, TermId::UNKNOWN, value);
        }
        let Some((old, local)) = self.own_local(name) else { return };
        let value = self.add(Term::Local(old));
        let narrowed = self.add(Term::Unpack { value, pattern: ty });
        self.replace(old, Local { value: narrowed, ..local }, false);
    }

    pub fn branch(&self) -> BranchMark {
        BranchMark(self.top().replaced.len())
    }

    /// Ends a branch: its narrowings lapse, and what it assigned has either value. A branch that
    /// `leaves`, by a return or a throw, gives nothing to the code after it.
    pub fn join(&mut self, mark: BranchMark, leaves: bool) {
        let start = mark.0.min(self.top().replaced.len());
        let replaced = self.top_mut().replaced.split_off(start);
        let mut before = rustc_hash::FxHashMap::<Name, (usize, LocalId, bool)>::default();
        for (order, (name, old, is_assigned)) in replaced.into_iter().enumerate() {
            before.entry(name).or_insert((order, old, false)).2 |= is_assigned;
        }
        let mut before: Vec<_> = before.into_iter().collect();
        before.sort_by_key(|(_, (order, ..))| *order);
        for (name, (_, old, is_assigned)) in before {
            let Some((new, local)) = self.own_local(name) else { continue };
            // The name may have been declared in the branch, and mean an outer local again by now.
            if new.index() < old.index() {
                continue;
            }
            self.builder().rebind(name, old);
            if is_assigned && !leaves {
                let (one, other) = (self.add(Term::Local(old)), self.add(Term::Local(new)));
                let value = self.add(Term::Either(one, other));
                self.replace(old, Local { value, ..local }, true);
            }
        }
    }

    /// A call, whose callee gives the parameters of any lambda among the arguments their types.
    pub fn call(&mut self, callee: TermId, arguments: &[TermId]) -> TermId {
        self.with_arguments(arguments, |args| Term::Call { callee, args })
    }

    /// As [`Self::call`], for a [`Term::New`] or any other term that passes arguments.
    pub fn with_arguments(&mut self, arguments: &[TermId], term: impl FnOnce(TermId) -> Term) -> TermId {
        let args = self.list(arguments);
        let call = self.add(term(args));
        for (argument, &value) in (0..).zip(arguments) {
            if self.holds_lambda(value) {
                let expected = self.add(Term::Expected { call, argument });
                let value = if let Term::Named { value, .. } = self.term(value) { value } else { value };
                self.expect(value, expected);
            }
        }
        call
    }

    /// Types the parameters of the lambdas in `value` by `expected`, a value of the type that is wanted
    /// there: for an annotated variable or a declared result, a [`Term::Cast`] to it.
    pub fn expect(&mut self, value: TermId, expected: TermId) {
        match self.term(value) {
            Term::Lambda { params, result } => {
                for (index, param) in (0..).zip(self.body().terms.items(params).to_vec()) {
                    let Term::Local(id) = self.term(param) else { continue };
                    let passed = self.add(Term::ParamOf { function: expected, index });
                    if let Some(local) = self.builder().body.local_mut(id).filter(|it| !it.value.is_known()) {
                        local.value = passed;
                    }
                }
                if let Term::TypeOf(returned) = self.term(result)
                    && self.holds_lambda(returned)
                {
                    let expected = self.add(Term::Call { callee: expected, args: TermId::EMPTY });
                    self.expect(returned, expected);
                }
            }
            Term::List { .. } => {
                for item in self.body().terms.items(value).to_vec() {
                    if let Term::Named { name, value } = self.term(item) {
                        let expected = self.add(Term::Member { object: expected, name, arrow: false });
                        self.expect(value, expected);
                    }
                }
            }
            _ => {}
        }
    }

    fn holds_lambda(&self, value: TermId) -> bool {
        match self.term(value) {
            Term::Lambda { .. } => true,
            Term::Named { value, .. } => self.holds_lambda(value),
            _ => self.body().terms.items(value).iter().any(|&item| self.holds_lambda(item)),
        }
    }

    pub(super) fn own_local(&self, name: Name) -> Option<(LocalId, Local)> {
        let id = self.top().builder.local(name)?;
        Some((id, *self.body().local(id)?))
    }

    fn replace(&mut self, old: LocalId, local: Local, is_assigned: bool) {
        let new = self.builder().body.add_local(local);
        self.builder().rebind(local.name, new);
        self.top_mut().replaced.push((local.name, old, is_assigned));
    }

    fn find_local(&mut self, name: Name) -> Option<LocalId> {
        let holders = self.open.iter().enumerate().rev().take_while(|(_, open)| !open.hiding.contains(&name));
        let (level, id) =
            holders.into_iter().find_map(|(level, open)| Some((level, open.builder.local(name)?)))?;
        Some(if level + 1 == self.open.len() { id } else { self.copy_local(level, id, 0) })
    }

    /// Bodies are self-contained, so a nested function gets a copy of each local that it captures.
    fn copy_local(&mut self, level: usize, id: LocalId, depth: usize) -> LocalId {
        if let Some(&copy) = self.top().captured.get(&(level, id)) {
            return copy;
        }
        let unknown = Local { name: Name::EMPTY, ty: TermId::UNKNOWN, value: TermId::UNKNOWN };
        let original = self.open[level].builder.body.local(id).copied().unwrap_or(unknown);
        let copy = self.builder().body.add_local(Local { name: original.name, ..unknown });
        self.top_mut().captured.insert((level, id), copy);
        let source = super::details::Source::Captured(self.open[level].builder.body.owner, id);
        self.details().of_locals.push((copy, source));
        if self.top().captured.len() <= MAX_CAPTURED {
            let [ty, value] = [original.ty, original.value].map(|term| self.copy_term(level, term, depth));
            if let Some(local) = self.builder().body.local_mut(copy) {
                (local.ty, local.value) = (ty, value);
            }
        }
        copy
    }

    /// The innermost class around the body that is open at a level.
    fn class_at(&self, level: usize) -> Option<DeclId> {
        let outline = self.facts.outline();
        let mut around = std::iter::successors(self.open[level].builder.body.owner, |&id| outline[id].parent);
        around.find(|&id| outline[id].kind.is_class())
    }

    pub(super) fn copy_term(&mut self, level: usize, id: TermId, depth: usize) -> TermId {
        let terms = &self.open[level].builder.body.terms;
        let copy = match terms.get(id) {
            _ if depth > MAX_COPY_DEPTH => Term::Unknown,
            // In a method of another class, the captured receiver is no longer `this`.
            Term::This
                if let Some(class) =
                    self.class_at(level).filter(|&it| Some(it) != self.class_at(self.open.len() - 1)) =>
            {
                let name = self.facts.outline()[class].name;
                Term::Cast { ty: self.add(Term::Name(name)), value: TermId::UNKNOWN }
            }
            Term::Local(local) => Term::Local(self.copy_local(level, local, depth + 1)),
            Term::List { .. } => {
                let items = TermList::from_slice(terms.items(id));
                let items: TermList =
                    items.into_iter().map(|item| self.copy_term(level, item, depth + 1)).collect();
                return self.list(&items);
            }
            term => term.map_children(|child| self.copy_term(level, child, depth + 1)),
        };
        self.add(copy)
    }
}
