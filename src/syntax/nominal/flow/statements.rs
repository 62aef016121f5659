//! Lowers statements.

use super::Lowering;
use crate::flow::{Arm, Lines, Loop, OpId, Try};
use crate::syntax::Node;
use crate::syntax::nominal::{Case, Handler, Shape, Shaped};

impl<'t, K: Shaped> Lowering<'_, 't, K> {
    pub(super) fn statement(&mut self, node: Node<'t, K>) -> OpId {
        self.labelled(node, None)
    }

    fn maybe(&mut self, node: Option<Node<'t, K>>) -> OpId {
        node.map_or(OpId::NOTHING, |it| self.statement(it))
    }

    fn labelled(&mut self, node: Node<'t, K>, label: Option<&str>) -> OpId {
        match K::shape(node) {
            Shape::Nothing => OpId::NOTHING,
            Shape::Block => {
                self.flow.brace(node);
                self.scoped(|this| {
                    let items = node.children().map(|it| this.statement(it)).collect();
                    this.flow.sequence(items)
                })
            }
            Shape::If { .. } => self.if_chain(node),
            Shape::Loop { .. } | Shape::Each { .. } => self.scoped(|this| this.repetition(node, label)),
            Shape::Holding { heads, body } => self.holding(node, heads, body),
            Shape::Try { heads, body, handlers, finally } => {
                let body = self.holding(node, heads, body);
                let catches_all =
                    handlers.last().is_some_and(|it| it.variable.is_none() && it.filter.is_none());
                let handlers = handlers.into_iter().map(|it| self.handler(it)).collect();
                finally.into_iter().for_each(|it| _ = self.flow.header(it, it.first()));
                let finally = self.maybe(finally.and_then(Node::first));
                self.flow.attempt(Try { body, handlers, catches_all, otherwise: OpId::NOTHING, finally })
            }
            Shape::Switch { subject, cases } => self.scoped(|this| this.switch(node, subject, cases, false)),
            Shape::Labeled { label, body } => {
                self.flow.header(node, body);
                let place = self.flow.label(label);
                self.flow.open_block(label);
                let body = body.map_or(OpId::NOTHING, |it| self.labelled(it, Some(label)));
                let both = vec![place, self.flow.close_block(body)];
                self.flow.sequence(both)
            }
            Shape::Declaration => match K::function(node) {
                Some(function) => {
                    let closure = self.closure(node, &function.params, function.bodies.first().copied());
                    let defined = self.flow.define_at(function.name, closure);
                    let header = self.flow.lines_before(node, function.bodies.first().copied());
                    self.flow.statement(header, defined)
                }
                None => OpId::NOTHING,
            },
            _ => self.simple(self.flow.lines(node), &[node]),
        }
    }

    /// Statements that hold no other, or parts of a header.
    fn simple(&mut self, lines: Lines, nodes: &[Node<'t, K>]) -> OpId {
        let inner = match nodes {
            [] => return OpId::NOTHING,
            [only] => self.expression(*only),
            _ => {
                let items = nodes.iter().map(|&it| self.expression(it)).collect();
                self.flow.sequence(items)
            }
        };
        self.flow.statement(lines, inner)
    }

    fn holding(&mut self, node: Node<'t, K>, heads: Vec<Node<'t, K>>, body: Option<Node<'t, K>>) -> OpId {
        self.scoped(|this| {
            let header = this.flow.header(node, body);
            let mut parts = vec![this.simple(header, &heads), this.maybe(body)];
            // Letting go of what is held may throw too.
            parts.extend((!heads.is_empty()).then(|| this.flow.statement(header, OpId::NOTHING)));
            this.flow.sequence(parts)
        })
    }

    fn handler(&mut self, handler: Handler<Node<'t, K>>) -> Arm {
        self.flow.open_scope();
        let header = self.flow.header(handler.whole, handler.body);
        let name = handler.variable.and_then(|it| it.name);
        let parts = vec![
            name.map_or(OpId::NOTHING, |it| self.flow.define_at(it, OpId::NOTHING)),
            self.optional(handler.filter),
        ];
        let test = self.flow.compute(parts);
        let arm = Arm { test: self.flow.statement(header, test), body: self.maybe(handler.body) };
        self.flow.close_scope();
        arm
    }

    fn if_chain(&mut self, first: Node<'t, K>) -> OpId {
        let (mut arms, mut next) = (Vec::new(), Some(first));
        while let Some((node, Shape::If { test, then, otherwise })) = next.map(|it| (it, K::shape(it))) {
            let header = self.flow.header(node, then);
            arms.push(Arm { test: self.simple(header, test.as_slice()), body: self.maybe(then) });
            if let Some(keyword) = node.children_and_tokens().find(|it| it.text() == "else") {
                let (line, last) = (self.flow.lines(keyword), self.flow.lines(node).last);
                self.flow.frame(line, last);
            }
            next = otherwise;
        }
        let otherwise = self.maybe(next);
        self.flow.choice(arms, otherwise)
    }

    fn repetition(&mut self, node: Node<'t, K>, label: Option<&str>) -> OpId {
        let (start, bound, body, parts) = match K::shape(node) {
            Shape::Loop { start, test, step, body, tests_last } => {
                let header = self.flow.header(node, body);
                let start = self.simple(header, &start);
                let lines = test.filter(|_| tests_last).map_or(header, |it| self.flow.lines(it));
                let test = test.map_or(OpId::ALWAYS, |it| self.expression(it));
                let (test, step) = (self.flow.statement(lines, test), self.simple(header, &step));
                (start, OpId::NOTHING, body, Loop { test, body: OpId::NOTHING, step, tests_last })
            }
            Shape::Each { ty, target, subject, body } => {
                let (header, subject) = (self.flow.header(node, body), self.optional(subject));
                let subject = self.flow.keep(subject);
                let (test, item) = (self.flow.again(subject), self.flow.again(subject));
                let bound = target.map_or(OpId::NOTHING, |it| self.write(it, item, ty.is_some()));
                let [start, test, bound] = [subject, test, bound].map(|it| self.flow.statement(header, it));
                (start, bound, body, Loop::new(test, OpId::NOTHING))
            }
            _ => return OpId::NOTHING,
        };
        self.flow.open_loop(label);
        let round = vec![bound, self.maybe(body)];
        let body = self.flow.sequence(round);
        let whole = vec![start, self.flow.close_loop(Loop { body, ..parts })];
        self.flow.sequence(whole)
    }

    /// The name of the block that the innermost `switch` expression leaves with its value.
    pub(super) fn innermost_switch(&self) -> String {
        self.switches.to_string()
    }

    pub(super) fn switch(
        &mut self,
        node: Node<'t, K>,
        subject: Option<Node<'t, K>>,
        cases: Vec<Case<Node<'t, K>>>,
        is_value: bool,
    ) -> OpId {
        let list = node.children_and_tokens().find(|it| it.text().starts_with('{'));
        let header = self.flow.header(node, list);
        self.flow.brace(node);
        list.into_iter().for_each(|it| self.flow.brace(it));
        let subject = self.optional(subject);
        let subject = self.flow.keep(subject);
        if is_value {
            self.switches += 1;
            let name = self.innermost_switch();
            self.flow.open_block(&name);
        }
        self.flow.open_switch();
        // An expression covers every value, so nothing gets past all its cases.
        let unreachable = is_value.then(|| self.flow.case(None));
        let cases = cases.into_iter().map(|case| self.case(case, subject, is_value));
        let body: Vec<OpId> = unreachable.into_iter().chain(cases).collect();
        let body = self.flow.sequence(body);
        let whole = self.flow.close_switch(header, subject, body);
        if !is_value {
            return whole;
        }
        self.switches -= 1;
        self.flow.close_block(whole)
    }

    fn case(&mut self, case: Case<Node<'t, K>>, subject: OpId, is_value: bool) -> OpId {
        let lines = self.flow.header(case.whole, case.body.first().copied());
        let mut head = vec![self.flow.case((!case.is_default).then_some(OpId::NOTHING))];
        head.extend(case.patterns.iter().map(|&it| self.matched(it, subject)).collect::<Vec<_>>());
        let head = self.flow.sequence(head);
        let spelt = case.patterns.first().map_or("", |it| it.text());
        let mut items = vec![self.flow.statement(lines, head), self.flow.label(spelt)];
        let test = case.guard.map(|it| self.simple(lines, &[it]));
        let mut body = Vec::new();
        for node in case.body {
            let is_result =
                is_value && case.is_arm && !matches!(K::shape(node), Shape::Block | Shape::Throw(_));
            body.push(if is_result { self.result_of_arm(node) } else { self.statement(node) });
        }
        body.extend(case.is_arm.then(|| self.flow.end_case()));
        let body = self.flow.sequence(body);
        items.push(test.map_or(body, |test| self.flow.choice(vec![Arm { test, body }], OpId::NOTHING)));
        self.flow.sequence(items)
    }

    fn result_of_arm(&mut self, node: Node<'t, K>) -> OpId {
        let (value, name) = (self.expression(node), self.innermost_switch());
        let jump = self.flow.break_out(Some(&name), value);
        self.flow.statement_at(node, jump)
    }
}
