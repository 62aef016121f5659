//! Code that may not run: what a condition says of locals, and what they hold where its arms meet.

use super::{Extractor, name_of};
use crate::facts::{LocalId, Name, Term, TermId, UnaryOp};
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::walk::BranchMark;

/// Beyond this many tests that failed, a chain of `elif`s teaches nothing more.
const MAX_CARRIED: usize = 32;

/// A choice between arms, of which one runs.
pub struct Fork {
    start: Mark,
    /// What each arm that goes on to the code after the fork left in the locals that it changed.
    ends: Vec<(Name, LocalId, bool)>,
    open_arms: usize,
    has_dead_end: bool,
}

#[derive(Clone, Copy)]
pub struct Mark(BranchMark, usize);

impl Extractor<'_> {
    pub(super) fn if_statement(&mut self, node: Node) {
        let mut fork = self.fork();
        for clause in std::iter::once(node).chain(node.fields(Field::Alternative)) {
            let Some(condition) = clause.field(Field::Condition) else { continue };
            self.marker(name!("if"), clause);
            self.visit(condition);
            self.clause(&mut fork, clause, |this| this.assume(condition, true));
            if self.scope().changed.len() < fork.start.1 + MAX_CARRIED {
                self.assume(condition, false);
            }
        }
        match node.child(Syntax::Else) {
            Some(otherwise) => self.clause(&mut fork, otherwise, |_| ()),
            None => self.arm(&mut fork, true, |_| ()),
        }
        self.merge(fork);
    }

    pub(super) fn fork(&mut self) -> Fork {
        Fork { start: self.mark(), ends: Vec::new(), open_arms: 0, has_dead_end: false }
    }

    /// An arm that is the block of a clause, after `enter`.
    pub(super) fn clause(&mut self, fork: &mut Fork, clause: Node, enter: impl FnOnce(&mut Self)) {
        self.arm(fork, !leaves(clause), |this| {
            enter(this);
            this.visit_block(clause);
        });
    }

    pub(super) fn arm(&mut self, fork: &mut Fork, goes_on: bool, read: impl FnOnce(&mut Self)) {
        let mark = self.mark();
        read(self);
        if goes_on {
            let mut changed = self.scope().changed[fork.start.1..].to_vec();
            changed.sort_unstable_by(|one, other| other.cmp(one));
            changed.dedup_by_key(|(name, _)| *name);
            let builder = self.walk.builder();
            fork.ends.extend(
                changed.into_iter().filter_map(|(name, how)| Some((name, builder.local(name)?, how))),
            );
        }
        fork.open_arms += usize::from(goes_on);
        fork.has_dead_end |= !goes_on;
        self.undo(mark);
    }

    pub(super) fn merge(&mut self, mut fork: Fork) {
        self.undo(fork.start);
        fork.ends.sort_by_key(|(name, ..)| *name);
        for ends in fork.ends.chunk_by(|one, other| one.0 == other.0) {
            let (name, is_everywhere) = (ends[0].0, ends.len() == fork.open_arms);
            // Narrowings alone add up to what was there before, unless an arm took its share away.
            if !(ends.iter().any(|end| end.2) || (fork.has_dead_end && is_everywhere)) {
                continue;
            }
            let before = self.walk.builder().local(name).filter(|_| !is_everywhere);
            let locals = before.into_iter().chain(ends.iter().map(|end| end.1));
            let values: Vec<_> = locals.map(|local| self.walk.add(Term::Local(local))).collect();
            let value = self.either(&values);
            self.walk.assign(name, value);
            self.scope_mut().changed.push((name, true));
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.walk.branch(), self.scope().changed.len())
    }

    /// Forgets what was assigned and narrowed since the mark.
    pub(super) fn undo(&mut self, mark: Mark) {
        self.walk.join(mark.0, true);
        self.scope_mut().changed.truncate(mark.1);
    }

    /// Ends the narrowings made since the mark. What `:=` assigned stays possible.
    pub(super) fn end_narrowing(&mut self, mark: Mark) {
        self.walk.join(mark.0, false);
        let changed = self.scope_mut().changed.split_off(mark.1);
        self.scope_mut().changed.extend(changed.into_iter().filter(|(_, is_assigned)| *is_assigned));
    }

    /// Narrows locals by a condition that has been read, and whose outcome is known.
    pub(super) fn assume(&mut self, condition: Node, holds: bool) {
        let condition = condition.bare();
        match condition.kind() {
            Syntax::Not => condition.first().into_iter().for_each(|inner| self.assume(inner, !holds)),
            Syntax::Boolean => {
                // Of `a and b or c`, whose chain is read from the left, only `c` is known to have failed.
                let decisive = if holds { "and" } else { "or" };
                for (operator, operand) in condition.operands().into_iter().rev() {
                    if !operator.is_empty() && operator != decisive {
                        break;
                    }
                    self.assume(operand, holds);
                }
            }
            Syntax::Call if condition.callee_word() == "isinstance" => {
                let mut arguments = condition.arguments();
                if let (Some(subject), Some(classes)) = (arguments.next(), arguments.next()) {
                    self.assume_instance(subject, classes, holds);
                }
            }
            Syntax::Comparison if holds && matches!(condition.token(), "is" | "==") => {
                let call = condition.first().filter(|it| it.callee_word() == "type");
                if let (Some(subject), Some(class)) =
                    (call.and_then(|it| it.arguments().next()), condition.children().nth(1))
                {
                    self.assume_instance(subject, class, true);
                }
            }
            _ => {}
        }
    }

    fn assume_instance(&mut self, subject: Node, classes: Node, holds: bool) {
        let is_plain = |it: Node| {
            !it.kind().is_comprehension()
                && !matches!(it.kind(), Syntax::Call | Syntax::Walrus | Syntax::Lambda)
        };
        if !is_plain(classes) || !classes.descendants().all(is_plain) {
            return;
        }
        // The classes were read as part of the condition, and have their sites.
        let sites = self.walk.body().sites.len();
        let ty = self.ty(classes);
        self.walk.builder().body.sites.truncate(sites);
        if ty.is_known() {
            let pattern =
                if holds { ty } else { self.walk.add(Term::Unary { op: UnaryOp::Not, operand: ty }) };
            self.narrow(subject, pattern);
        }
    }

    pub(super) fn narrow(&mut self, subject: Node, ty: TermId) {
        let subject = subject.bare();
        let subject =
            subject.field(Field::Name).filter(|_| subject.kind() == Syntax::Walrus).unwrap_or(subject);
        if subject.kind() == Syntax::Identifier {
            self.walk.narrow(name_of(subject), ty);
            self.scope_mut().changed.push((name_of(subject), false));
        }
    }
}

/// Whether a clause's block never reaches the code after its statement.
fn leaves(clause: Node) -> bool {
    let last = clause.child(Syntax::Block).and_then(|block| block.children().last());
    last.is_some_and(|last| match last.kind() {
        Syntax::Return | Syntax::Raise => true,
        // What these carry is wanted after the loop, so only a guard that assigns nothing is a dead end.
        Syntax::Break | Syntax::Continue => clause
            .child(Syntax::Block)
            .is_some_and(|block| block.descendants().all(|it| it.kind() != Syntax::Assignment)),
        Syntax::If => {
            last.child(Syntax::Else).is_some() && leaves(last) && last.fields(Field::Alternative).all(leaves)
        }
        _ => false,
    })
}
