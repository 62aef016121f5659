//! Lowers statements.

use super::Lowering;
use crate::flow::{Arm, Lines, Loop, OpId};
use crate::lang::go::grammar::{self, Field, Node, Syntax, listed};

impl<'t> Lowering<'_, 't> {
    pub(super) fn statement(&mut self, node: Node<'t>) -> OpId {
        self.labelled(node, None)
    }

    fn labelled(&mut self, node: Node<'t>, label: Option<&str>) -> OpId {
        use Syntax::*;
        match node.kind() {
            Block => {
                self.flow.brace(node);
                self.scoped(|this| this.statements(node))
            }
            If => self.scoped(|this| this.if_chain(node)),
            For => self.scoped(|this| this.repetition(node, label)),
            Switch | TypeSwitch | Select => {
                self.flow.open_block(label.unwrap_or_default());
                let switch = self.scoped(|this| this.switch(node));
                self.flow.close_block(switch)
            }
            Labeled => {
                let (name, inner) = (node.first().map_or("", Node::text), node.children().nth(1));
                self.flow.header(node, inner);
                let both = vec![
                    self.flow.label(name),
                    inner.map_or(OpId::NOTHING, |it| self.labelled(it, Some(name))),
                ];
                self.flow.sequence(both)
            }
            Defer
                if node
                    .first()
                    .and_then(|call| call.field(Field::Operand))
                    .is_some_and(|it| it.kind() == Closure) =>
            {
                let call = self.simple(self.flow.lines(node), Some(node));
                self.deferred.push(call);
                OpId::NOTHING
            }
            Empty | Fallthrough => OpId::NOTHING,
            _ => self.simple(self.flow.lines(node), Some(node)),
        }
    }

    fn statements(&mut self, holder: Node<'t>) -> OpId {
        let items = grammar::statements(holder).map(|it| self.statement(it)).collect();
        self.flow.sequence(items)
    }

    /// A statement that holds no other, or a part of a header.
    fn simple(&mut self, lines: Lines, node: Option<Node<'t>>) -> OpId {
        use Syntax::*;
        let Some(node) = node else { return OpId::NOTHING };
        let label = node.child(Label).map(Node::text);
        let inner = match node.kind() {
            Group | Constants => self.declarations(node),
            Define | Assignment | Receive => {
                self.assignment(node, listed(node, Field::Left), listed(node, Field::Right))
            }
            Step | Send => {
                let (value, target) = (self.optional(node.field(Field::Value)), self.optional(node.first()));
                // Sending changes what a channel holds, and not which channel it is.
                let target = if node.kind() == Send { self.flow.part(target, OpId::NOTHING) } else { target };
                self.flow.update(target, value)
            }
            Return => {
                let value = node.first().map(|values| self.expression(values));
                let value = value.or_else(|| self.named_results(node));
                self.flow.leave(value)
            }
            Break => self.flow.break_out(label, OpId::NOTHING),
            Continue => self.flow.continue_loop(label),
            Goto => self.flow.goto(label.unwrap_or_default()),
            _ => self.expression(node),
        };
        self.flow.statement(lines, inner)
    }

    fn declarations(&mut self, group: Node<'t>) -> OpId {
        let one = |spec: Node<'t>| match spec.kind() {
            Syntax::Group => self.declarations(spec),
            Syntax::Variable => {
                self.assignment(spec, spec.fields(Field::Name).collect(), listed(spec, Field::Value))
            }
            _ => OpId::NOTHING,
        };
        let items = group.children().map(one).collect();
        self.flow.sequence(items)
    }

    /// All values are computed before any target changes.
    fn assignment(&mut self, node: Node<'t>, targets: Vec<Node<'t>>, values: Vec<Node<'t>>) -> OpId {
        let keep = |value: &Node<'t>| {
            let value = self.expression(*value);
            self.flow.keep(value)
        };
        let mut items: Vec<OpId> = values.iter().map(keep).collect();
        for (index, target) in targets.into_iter().enumerate() {
            let kept = items[..values.len()].get(index.min(values.len().saturating_sub(1))).copied();
            let value = kept.map_or(OpId::NOTHING, |kept| self.flow.again(kept));
            items.push(self.write(node, target, value));
        }
        self.flow.sequence(items)
    }

    fn write(&mut self, node: Node<'t>, target: Node<'t>, value: OpId) -> OpId {
        let declares = node.kind() == Syntax::Variable
            || node.has_token(":=") && !self.flow.is_declared_here(target.text());
        match target.text() {
            "_" => value,
            _ if declares => self.flow.define_at(target, value),
            _ => {
                let target = self.expression(target);
                if node.has_token("=") || node.has_token(":=") {
                    self.flow.assign(target, value)
                } else {
                    self.flow.update(target, value)
                }
            }
        }
    }

    fn if_chain(&mut self, first: Node<'t>) -> OpId {
        let (mut arms, mut next) = (Vec::new(), Some(first));
        while let Some(node) = next.filter(|it| it.kind() == Syntax::If) {
            self.flow.open_scope();
            let header = self.flow.header(node, node.field(Field::Body));
            let parts = vec![
                self.simple(header, node.field(Field::Initializer)),
                self.simple(header, node.field(Field::Condition)),
            ];
            let test = if parts[0] == OpId::NOTHING { parts[1] } else { self.flow.sequence(parts) };
            arms.push(Arm {
                test,
                body: node.field(Field::Body).map_or(OpId::NOTHING, |it| self.statement(it)),
            });
            next = node.field(Field::Alternative);
        }
        let otherwise = next.map_or(OpId::NOTHING, |block| self.statement(block));
        arms.iter().for_each(|_| self.flow.close_scope());
        self.flow.choice(arms, otherwise)
    }

    fn repetition(&mut self, node: Node<'t>, label: Option<&str>) -> OpId {
        let (body, clause) = (node.field(Field::Body), node.first().filter(|it| it.role() != Field::Body));
        let header = self.flow.header(node, body);
        let (start, test, bound, step) = match clause.map(|it| (it.kind(), it)) {
            Some((Syntax::Range, range)) => {
                let subject = self.optional(range.field(Field::Right));
                let subject = self.flow.keep(subject);
                let write = |target| {
                    let item = self.flow.again(subject);
                    self.write(range, target, item)
                };
                let writes = listed(range, Field::Left).into_iter().map(write).collect();
                let (test, bound) = (self.flow.again(subject), self.flow.sequence(writes));
                (
                    self.flow.statement(header, subject),
                    test,
                    self.flow.statement(header, bound),
                    OpId::NOTHING,
                )
            }
            Some((Syntax::ForClause, clause)) => {
                let start = self.simple(header, clause.field(Field::Initializer));
                (
                    start,
                    self.test(clause.field(Field::Condition)),
                    OpId::NOTHING,
                    self.simple(header, clause.field(Field::Update)),
                )
            }
            _ => (OpId::NOTHING, self.test(clause), OpId::NOTHING, OpId::NOTHING),
        };
        let test = self.flow.statement(header, test);
        self.flow.open_loop(label);
        let round = vec![bound, body.map_or(OpId::NOTHING, |body| self.statement(body))];
        let body = self.flow.sequence(round);
        let whole = vec![start, self.flow.close_loop(Loop { test, body, step, tests_last: false })];
        self.flow.sequence(whole)
    }

    fn test(&mut self, condition: Option<Node<'t>>) -> OpId {
        condition.filter(|it| it.text() != "true").map_or(OpId::ALWAYS, |it| self.expression(it))
    }

    fn switch(&mut self, node: Node<'t>) -> OpId {
        let brace = node.children_and_tokens().find(|it| it.text() == "{");
        let header = self.flow.header(node, brace);
        self.flow.brace(node);
        let start = self.simple(header, node.field(Field::Initializer));
        let subject = self.optional(node.field(Field::Value));
        let subject = self.flow.keep(subject);
        self.flow.open_switch();
        let cases = node.children().filter(|it| it.kind() == Syntax::Case);
        let mut cases: Vec<OpId> =
            cases.map(|case| self.scoped(|this| this.case(node, case, subject, header))).collect();
        // A `select` waits for one of its cases, so nothing gets past them all.
        if node.kind() == Syntax::Select && !cases.is_empty() {
            let unreachable = self.flow.case(None);
            cases.insert(0, unreachable);
        }
        let body = self.flow.sequence(cases);
        let whole = vec![start, self.flow.close_switch(header, subject, body)];
        self.flow.sequence(whole)
    }

    fn case(&mut self, switch: Node<'t>, case: Node<'t>, subject: OpId, header: Lines) -> OpId {
        let lines = self.flow.header(case, case.child(Syntax::Statements));
        let test = (case.token() == "case").then(|| self.optional(case.field(Field::Value)));
        let place = self.flow.case(test);
        let mut items =
            vec![self.flow.statement(lines, place), self.simple(lines, case.field(Field::Communication))];
        for alias in listed(switch, Field::Alias) {
            let value = self.flow.again(subject);
            let bound = self.flow.define_at(alias, value);
            items.push(self.flow.statement(header, bound));
        }
        items.push(self.statements(case));
        if grammar::statements(case).last().is_none_or(|it| it.kind() != Syntax::Fallthrough) {
            items.push(self.flow.end_case());
        }
        self.flow.sequence(items)
    }
}
