//! Lowers statements.

use itertools::Itertools;

use super::Lowering;
use crate::flow::{Arm, Lines, Loop, OpId, Try};
use crate::lang::cpp::extract::grammar::{Field, Node, Syntax};

/// `#if` arms nested deeper than this are read as code that always runs.
const MAX_CONDITIONS: usize = 32;

/// A statement, and the `#if` arms that hold it.
type Conditioned = (OpId, &'static str);

impl<'t> Lowering<'t> {
    pub(super) fn statement(&mut self, node: Node<'t>) -> OpId {
        use Syntax::*;
        match (node.kind(), node.token()) {
            (Block, _) => {
                self.flow.braces(self.lines(node));
                self.scoped(|this| this.statements(node, node.children()))
            }
            (If, _) => self.scoped(|this| this.if_chain(node)),
            (Do, _) | (Control, "while" | "for") => self.scoped(|this| this.plain_loop(node)),
            (RangeFor, _) => self.scoped(|this| this.range_loop(node)),
            (Control, "switch") => self.scoped(|this| this.switch(node)),
            (Control, "try") => self.attempt(node),
            (Case | Labeled, _) => self.labelled(node),
            (Wrapper | Delete, _) => self.statements(node, node.children()),
            (Ignored, _) => OpId::NOTHING,
            _ => {
                let (asides, inner) = (self.asides_before(node.end()), self.simple(node));
                let statement = self.flow.statement(self.lines(node), inner);
                if asides == OpId::NOTHING { statement } else { self.flow.sequence(vec![asides, statement]) }
            }
        }
    }

    fn body(&mut self, node: Option<Node<'t>>) -> OpId {
        node.map_or(OpId::NOTHING, |node| self.scoped(|this| this.statement(node)))
    }

    pub(super) fn simple(&mut self, node: Node<'t>) -> OpId {
        use Syntax::*;
        let operand = node.first();
        match (node.kind(), node.token()) {
            (ExpressionStatement, _) => operand.map_or(OpId::NOTHING, |it| self.for_effect(it)),
            (Declaration, _) => self.declaration(node),
            (Return, _) | (Control, "co_return") => {
                let value = operand.map(|it| self.expression(it));
                self.flow.leave(value)
            }
            (Control, "throw") => {
                let value = self.operand(operand);
                self.flow.throw(value)
            }
            (Jump, "break") => self.flow.break_out(None, OpId::NOTHING),
            (Jump, "continue") => self.flow.continue_loop(None),
            (Jump, "goto") => self.goto(node),
            (Jump, _) => {
                let value = self.operand(operand);
                self.flow.output(value)
            }
            (Typedef | Alias | Using | NamespaceAlias | Class | Struct | Union | Enum | Template, _)
            | (Other, "static_assert") => OpId::NOTHING,
            // It has a graph of its own.
            (FunctionDefinition, _) => self.flow.opaque(Vec::new()),
            _ => self.expression(node),
        }
    }

    fn statements(&mut self, parent: Node<'t>, nodes: impl Iterator<Item = Node<'t>>) -> OpId {
        let mut items = Vec::new();
        for node in nodes {
            items.push((self.statement(node), self.repaired.condition(node.start()).as_str()));
        }
        let code = self.configurations(&items, self.repaired.condition(parent.start()).lines().count());
        let asides = self.asides_before(parent.end());
        if asides == OpId::NOTHING { code } else { self.flow.sequence(vec![code, asides]) }
    }

    /// The arms of an `#if` are those of a branch, so that none kills what another defines.
    fn configurations(&mut self, items: &[Conditioned], depth: usize) -> OpId {
        let arm_of = |item: &Conditioned| item.1.lines().nth(depth).filter(|_| depth < MAX_CONDITIONS);
        let is_same_test = |one: &Conditioned, next: &Conditioned| match (arm_of(one), arm_of(next)) {
            (Some(one), Some(next)) => one == next || one.starts_with('+') && one[1..] == next[1..],
            _ => false,
        };
        let mut sequence = Vec::new();
        for run in items.chunk_by(is_same_test) {
            if arm_of(&run[0]).is_none() {
                sequence.push(run[0].0);
                continue;
            }
            let (first, second) = run.split_at(run.partition_point(|item| arm_of(item) == arm_of(&run[0])));
            let [body, otherwise] = [first, second].map(|arm| self.configurations(arm, depth + 1));
            sequence.push(self.flow.choice(vec![Arm { test: OpId::NOTHING, body }], otherwise));
        }
        self.flow.sequence(sequence)
    }

    /// A condition in parentheses, with what it declares.
    fn condition(&mut self, node: Option<Node<'t>>) -> OpId {
        match node {
            Some(clause) if clause.kind() == Syntax::ConditionClause => {
                let parts = clause.children().map(|part| self.simple(part)).collect();
                self.flow.sequence(parts)
            }
            _ => self.operand(node),
        }
    }

    fn if_chain(&mut self, first: Node<'t>) -> OpId {
        let (mut arms, mut next) = (Vec::new(), Some(first));
        while let Some(node) = next.filter(|node| node.kind() == Syntax::If) {
            let consequence = node.field(Field::Consequence);
            let header = self.header(node, consequence);
            let test = self.condition(node.field(Field::Condition));
            arms.push(Arm { test: self.flow.statement(header, test), body: self.body(consequence) });
            next = node.field(Field::Alternative).and_then(|clause| {
                self.header(clause, clause.first());
                clause.first()
            });
        }
        let otherwise = self.body(next);
        self.flow.choice(arms, otherwise)
    }

    fn plain_loop(&mut self, node: Node<'t>) -> OpId {
        let (body, condition) = (node.field(Field::Body), node.field(Field::Condition));
        let tests_last = node.kind() == Syntax::Do;
        let mut header = self.header(node, body);
        let mut start = self.clause(header, node.field(Field::Initializer));
        if let Some(condition) = condition.filter(|_| tests_last) {
            start = self.flow.statement(header, OpId::NOTHING);
            header = self.lines(condition);
            self.flow.braces(self.lines(node));
        }
        let test = match condition.map(|it| it.text().trim_matches(['(', ')', ' '])) {
            None | Some("1" | "true" | "TRUE") => OpId::ALWAYS,
            Some("0" | "false" | "FALSE") => OpId::NEVER,
            Some(_) => self.condition(condition),
        };
        let test = self.flow.statement(header, test);
        let update = node.children().find(|it| it.role() == Field::Other && it.kind() != Syntax::Error);
        let step = self.clause(header, update);
        self.flow.open_loop(None);
        let body = self.body(body);
        let whole = vec![start, self.flow.close_loop(Loop { test, body, step, tests_last })];
        self.flow.sequence(whole)
    }

    /// The first or the third part of a `for`.
    fn clause(&mut self, header: Lines, node: Option<Node<'t>>) -> OpId {
        node.map_or(OpId::NOTHING, |node| {
            let inner = self.simple(node);
            self.flow.statement(header, inner)
        })
    }

    fn range_loop(&mut self, node: Node<'t>) -> OpId {
        let header = self.header(node, node.field(Field::Body));
        let start = self.clause(header, node.field(Field::Initializer));
        let range = self.operand(node.field(Field::Right));
        let range = self.flow.keep(range);
        let (test, element) = (self.flow.again(range), self.flow.again(range));
        let bound = self.bind(node.field(Field::Declarator), element);
        let [range, test, bound] = [range, test, bound].map(|op| self.flow.statement(header, op));
        self.flow.open_loop(None);
        let round = vec![bound, self.body(node.field(Field::Body))];
        let body = self.flow.sequence(round);
        let whole = vec![start, range, self.flow.close_loop(Loop::new(test, body))];
        self.flow.sequence(whole)
    }

    fn switch(&mut self, node: Node<'t>) -> OpId {
        let header = self.header(node, node.field(Field::Body));
        let subject = self.condition(node.field(Field::Condition));
        self.flow.open_switch();
        let body = self.body(node.field(Field::Body));
        self.flow.close_switch(header, subject, body)
    }

    fn labelled(&mut self, node: Node<'t>) -> OpId {
        let mut rest = node.children_and_tokens().skip_while(|child| child.text() != ":");
        let header = self.lines_between(node, rest.next().unwrap_or(node));
        self.flow.frame(header, self.lines(node).last);
        let place = match node.kind() {
            // A label is a constant.
            Syntax::Case => self.flow.case(node.field(Field::Value).map(|_| OpId::NOTHING)),
            _ => self.flow.label(node.first().map_or("", Node::text)),
        };
        let place = self.flow.statement(header, place);
        let both = vec![place, self.statements(node, rest.filter(|child| child.kind() != Syntax::Token))];
        self.flow.sequence(both)
    }

    /// A `goto` with no label of its name is computed.
    fn goto(&mut self, node: Node<'t>) -> OpId {
        let labels = self.labels.get_or_init(|| {
            let labelled = self.definition.descendants().filter(|it| it.kind() == Syntax::Labeled);
            labelled.filter_map(Node::first).map(Node::text).sorted().collect()
        });
        match node.first() {
            Some(label) if labels.binary_search(&label.text()).is_ok() => self.flow.goto(label.text()),
            _ if labels.is_empty() => self.flow.leave(None),
            _ => self.flow.goto_any(OpId::NOTHING, labels),
        }
    }

    fn attempt(&mut self, node: Node<'t>) -> OpId {
        self.flow.frame(Lines::one(self.position(node).line), self.lines(node).last);
        let body = vec![self.member_initializers(node), self.body(node.field(Field::Body))];
        let (mut handlers, mut catches_all) = (Vec::new(), false);
        for clause in node.children().filter(|child| child.kind() == Syntax::Catch) {
            catches_all = clause.field(Field::Parameters).is_some_and(|list| list.has_token("..."));
            let header = self.header(clause, clause.field(Field::Body));
            self.flow.open_scope();
            let caught = self.parameters(Some(clause), false);
            let caught = self.flow.compute(caught);
            let test = self.flow.statement(header, caught);
            handlers.push(Arm { test, body: self.body(clause.field(Field::Body)) });
            self.flow.close_scope();
        }
        let body = self.flow.sequence(body);
        self.flow.attempt(Try {
            body,
            handlers,
            catches_all,
            otherwise: OpId::NOTHING,
            finally: OpId::NOTHING,
        })
    }
}
