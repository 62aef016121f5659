//! Statements: their control markers, their scopes, and the locals that they declare.

use super::{At, Reader, Reading};
use crate::facts::{Local, Name, Term, TermId, UnaryOp};
use crate::index::language::conventions::Words;
use crate::syntax::body::TermList;
use crate::syntax::nominal::{Case, Handler, Shape, Shaped};

const MARKERS: Words = Words("if for foreach while do switch try return throw");

/// The variables of a test's patterns, by where they are in scope.
#[derive(Default)]
pub(super) struct Outcomes {
    pub holds: Vec<Local>,
    pub fails: Vec<Local>,
}

impl<L: Reading> Reader<'_, L> {
    pub fn statement(&mut self, node: At<L>) {
        self.expression(node);
    }

    pub(super) fn control(&mut self, node: At<L>, shape: Shape<At<L>>) -> TermId {
        if MARKERS.has(node.token()) {
            self.walk.marker(Name::new(node.token()), node.start());
        }
        match shape {
            Shape::Block => self.scoped(|this| node.children().for_each(|it| this.statement(it))),
            Shape::Evaluate(Some(head))
                if node.token() == "using" || node.token() == "await" && node.has_token("using") =>
            {
                self.hold(head, true)
            }
            Shape::Evaluate(inner) | Shape::Labeled { body: inner, .. } | Shape::Throw(inner) => {
                _ = self.optional(inner)
            }
            Shape::Variables(variables) => {
                let written = self.ty(variables.first().and_then(|it| it.ty));
                for variable in &variables {
                    self.variable(variable, Some(written));
                }
            }
            Shape::If { .. } => self.if_chain(node),
            Shape::Loop { start, test, step, body, tests_last } => self.scoped(|this| {
                start.into_iter().for_each(|it| this.statement(it));
                let (before, after) = if tests_last { (body, None) } else { (None, body) };
                this.optional(before);
                let outcomes = this.test(test);
                this.introduce(&outcomes.holds);
                step.into_iter().chain(after).for_each(|it| this.statement(it));
            }),
            Shape::Each { ty, target, subject, body } => self.scoped(|this| {
                let (declared, operand) = (ty.map(|it| L::ty(this, it)), this.optional(subject));
                let item = this.walk.add(Term::Unary { op: UnaryOp::Element, operand });
                this.imply(operand, L::protocols().iterate, node);
                // A loop casts each item to the type that it declares.
                let item = declared.filter(|it| it.is_known()).map_or(item, |ty| this.instance(ty));
                target.into_iter().for_each(|it| this.write(it, item, declared.map(|_| TermId::UNKNOWN)));
                this.optional(body);
            }),
            Shape::Holding { heads, body } => self.holding(heads, body, node.has_token("using")),
            Shape::Try { heads, body, handlers, finally } => {
                self.holding(heads, body, true);
                handlers.into_iter().for_each(|it| self.handler(it));
                self.optional(finally.and_then(|it| it.first()));
            }
            Shape::Switch { subject, cases } => return self.switch(subject, cases),
            Shape::Return(Some(value)) => self.returned(value, false),
            Shape::Yield(Some(value)) => self.returned(value, true),
            Shape::Give(value) => {
                let value = self.optional(value);
                self.given.last_mut().into_iter().for_each(|given| given.push(value));
            }
            _ => {}
        }
        TermId::UNKNOWN
    }

    fn holding(&mut self, heads: Vec<At<L>>, body: Option<At<L>>, releases: bool) {
        self.scoped(|this| {
            heads.into_iter().for_each(|head| this.hold(head, releases));
            this.optional(body);
        });
    }

    fn hold(&mut self, head: At<L>, releases: bool) {
        let (known, value) = (self.walk.body().locals.len(), self.expression(head));
        let declared = self.walk.body().local_ids().skip(known).last().filter(|_| !value.is_known());
        if releases {
            let resource = declared.map_or(value, |local| self.walk.add(Term::Local(local)));
            self.imply(resource, L::protocols().release, head);
        }
    }

    fn handler(&mut self, handler: Handler<At<L>>) {
        self.scoped(|this| {
            handler.variable.iter().for_each(|it| _ = this.variable(it, None));
            handler.filter.into_iter().chain(handler.body).for_each(|it| this.statement(it));
        });
    }

    fn if_chain(&mut self, first: At<L>) {
        let (mut next, mut after, mut failed) = (Some(first), Vec::new(), Vec::new());
        let mut all_leave = true;
        while let Some((node, Shape::If { test, then, otherwise })) = next.map(|it| (it, L::Kind::shape(it)))
        {
            if node != first {
                self.walk.marker(Name::new(node.token()), node.start());
            }
            let outcomes = if failed.is_empty() {
                self.test(test)
            } else {
                self.within(&failed, |this| this.test(test))
            };
            self.within(&[&failed[..], &outcomes.holds].concat(), |this| this.optional(then));
            all_leave &= leaves(then);
            if all_leave {
                after.extend(&outcomes.fails);
            } else if node == first && leaves(otherwise) {
                after.extend(&outcomes.holds);
            }
            failed.extend(outcomes.fails);
            next = otherwise;
        }
        self.within(&failed, |this| this.optional(next));
        self.introduce(&after);
    }

    /// Reads a condition.
    pub(super) fn test(&mut self, node: Option<At<L>>) -> Outcomes {
        let Some(node) = node else { return Outcomes::default() };
        match L::Kind::shape(node) {
            Shape::Inner(inner) => self.test(inner),
            Shape::Unary { op: UnaryOp::Not, operand } => {
                let Outcomes { holds, fails } = self.test(operand);
                Outcomes { holds: fails, fails: holds }
            }
            Shape::Match { value, pattern } => {
                let subject = self.optional(value);
                let holds = pattern.map(|it| L::pattern(self, it, subject)).unwrap_or_default();
                Outcomes { holds, fails: Vec::new() }
            }
            Shape::Binary { .. } => self.binary(node).1,
            _ => {
                self.expression(node);
                Outcomes::default()
            }
        }
    }

    fn introduce(&mut self, locals: &[Local]) {
        locals.iter().for_each(|it| _ = self.walk.builder().bind(it.name, it.ty, it.value));
    }

    /// Reads with some more variables in scope. With none, what it binds stays in scope.
    pub(super) fn within<T>(&mut self, locals: &[Local], read: impl FnOnce(&mut Self) -> T) -> T {
        if locals.is_empty() {
            return read(self);
        }
        self.scoped(|this| {
            this.introduce(locals);
            read(this)
        })
    }

    fn switch(&mut self, subject: Option<At<L>>, cases: Vec<Case<At<L>>>) -> TermId {
        let subject = self.optional(subject);
        self.given.push(TermList::new());
        // The cases of a statement share one block.
        self.scoped(|this| {
            for case in cases {
                if case.is_arm {
                    this.scoped(|this| this.case(case, subject))
                } else {
                    this.case(case, subject)
                }
            }
        });
        let values = self.given.pop().unwrap_or_default();
        self.one_of(&values)
    }

    fn case(&mut self, case: Case<At<L>>, subject: TermId) {
        let bound: Vec<Local> = case.patterns.iter().flat_map(|&it| L::pattern(self, it, subject)).collect();
        self.within(&bound, |this| {
            let outcomes = this.test(case.guard);
            this.introduce(&outcomes.holds);
            for node in case.body {
                let inner =
                    if let Shape::Evaluate(inner) = L::Kind::shape(node) { inner } else { Some(node) };
                let value = this.optional(inner);
                if let Some(given) = this.given.last_mut().filter(|_| case.is_arm && value.is_known()) {
                    given.push(value);
                }
            }
        });
    }
}

/// Whether control never gets past a statement.
fn leaves<K: Shaped>(mut node: Option<crate::syntax::Node<K>>) -> bool {
    while let Some(block) = node.filter(|&it| matches!(K::shape(it), Shape::Block)) {
        node = block.children().last();
    }
    matches!(
        node.map(K::shape),
        Some(Shape::Return(_) | Shape::Throw(_) | Shape::Break(_) | Shape::Continue(_) | Shape::Give(_))
    )
}
