//! Lowers statements.

use rustc_hash::FxHashMap;

use super::{Field, Lowering, Node, Syntax};
use crate::flow::{Arm, Lines, Loop, OpId, Try};

impl<'t> Lowering<'t> {
    pub(super) fn statement(&mut self, node: Node<'t>) -> OpId {
        use Syntax::*;
        match node.kind() {
            Block => {
                self.flow.braces(self.lines(node));
                self.scoped(|this| this.block(node))
            }
            If => self.if_chain(node),
            For | ForEach | While | Do => self.repetition(node, None),
            Switch => self.switch(node),
            Try => self.attempt(node),
            Labeled => self.labelled(node),
            With => {
                let header = self.header(node, node.field(Field::Body));
                let both = vec![self.clause(header, node.field(Field::Object)), self.body(node)];
                self.flow.sequence(both)
            }
            Ignored | Interface | Alias | Ambient => OpId::NOTHING,
            _ => self.clause(self.lines(node), Some(node)),
        }
    }

    /// A simple statement, or a part of a header.
    fn clause(&mut self, lines: Lines, node: Option<Node<'t>>) -> OpId {
        use Syntax::*;
        let Some(node) = node else { return OpId::NOTHING };
        let label = node.child(Label).map(Node::text);
        let inner = match node.kind() {
            Lexical | Var => self.declarators(node),
            Function | Class | Enum => {
                let value = match node.kind() {
                    Function => self.closure(node),
                    Class => self.expression(node),
                    _ => self.optional(node.field(Field::Body)),
                };
                node.field(Field::Name).map_or(value, |name| self.write(name, value))
            }
            Return => {
                let value = node.first().map(|value| self.expression(value));
                self.flow.leave(value)
            }
            Throw => {
                let value = self.optional(node.first());
                self.flow.throw(value)
            }
            Break => self.flow.break_out(label, OpId::NOTHING),
            Continue => self.flow.continue_loop(label),
            _ => self.expression(node),
        };
        self.flow.statement(lines, inner)
    }

    /// A function is hoisted, so it is lowered before the first statement that names it.
    fn block(&mut self, block: Node<'t>) -> OpId {
        block.children().for_each(|statement| self.declare_names(statement));
        let functions =
            block.children().filter(|it| it.kind() == Syntax::Function && it.field(Field::Body).is_some());
        let hoisted: FxHashMap<_, _> =
            functions.filter_map(|it| Some((it.field(Field::Name)?.text(), it))).collect();
        let (mut waiting, mut items) = (hoisted.clone(), Vec::new());
        for statement in block.children() {
            let name = statement.field(Field::Name).map_or("", Node::text);
            if hoisted.get(name) == Some(&statement) && waiting.remove(name).is_none() {
                continue;
            }
            let (mut needed, mut next) = (vec![statement], 0);
            while let Some(user) = needed.get(next).copied().filter(|_| !waiting.is_empty()) {
                let names = user.descendants().filter(|it| it.kind() == Syntax::Identifier);
                needed.extend(names.filter_map(|name| waiting.remove(name.text())));
                next += 1;
            }
            items.extend(needed.into_iter().rev().map(|statement| self.statement(statement)));
        }
        self.flow.sequence(items)
    }

    fn body(&mut self, node: Node<'t>) -> OpId {
        self.optional_statement(node.field(Field::Body))
    }

    fn optional_statement(&mut self, node: Option<Node<'t>>) -> OpId {
        node.map_or(OpId::NOTHING, |node| self.statement(node))
    }

    fn if_chain(&mut self, first: Node<'t>) -> OpId {
        let (mut arms, mut next) = (Vec::new(), Some(first));
        while let Some(node) = next.filter(|node| node.kind() == Syntax::If) {
            let consequence = node.field(Field::Consequence);
            let header = self.header(node, consequence);
            let test = self.clause(header, node.field(Field::Condition));
            arms.push(Arm { test, body: self.optional_statement(consequence) });
            next = node.field(Field::Alternative).and_then(|clause| {
                self.header(clause, clause.first());
                clause.first()
            });
        }
        let otherwise = self.optional_statement(next);
        self.flow.choice(arms, otherwise)
    }

    fn repetition(&mut self, node: Node<'t>, label: Option<&str>) -> OpId {
        self.scoped(|this| match node.kind() {
            Syntax::ForEach => this.for_each(node, label),
            _ => this.plain_loop(node, label),
        })
    }

    fn plain_loop(&mut self, node: Node<'t>, label: Option<&str>) -> OpId {
        let condition = node.field(Field::Condition).filter(|it| it.kind() != Syntax::Ignored);
        let tests_last = node.kind() == Syntax::Do;
        let mut header = self.header(node, node.field(Field::Body));
        if let Some(condition) = condition.filter(|_| tests_last) {
            header = self.lines(condition);
            self.flow.braces(self.lines(node));
        }
        let initializer = node.field(Field::Initializer).filter(|it| it.kind() != Syntax::Ignored);
        initializer.into_iter().for_each(|initializer| self.declare_names(initializer));
        let start = self.clause(header, initializer);
        let test = match condition.map(|it| it.bare().text()) {
            None | Some("true" | "1") => OpId::ALWAYS,
            Some("false" | "0") => OpId::NEVER,
            Some(_) => self.optional(condition),
        };
        let test = self.flow.statement(header, test);
        let step = self.clause(header, node.field(Field::Increment));
        self.flow.open_loop(label);
        let body = self.body(node);
        let whole = vec![start, self.flow.close_loop(Loop { test, body, step, tests_last })];
        self.flow.sequence(whole)
    }

    fn for_each(&mut self, node: Node<'t>, label: Option<&str>) -> OpId {
        let header = self.header(node, node.field(Field::Body));
        let subject = self.optional(node.field(Field::Right));
        let subject = self.flow.keep(subject);
        let (test, item) = (self.flow.again(subject), self.flow.again(subject));
        let bound = node.field(Field::Left).map_or(item, |pattern| {
            if ["const", "let", "using"].iter().any(|keyword| node.has_token(keyword)) {
                self.declare_pattern(pattern);
            }
            self.write(pattern, item)
        });
        let [subject, test, bound] = [subject, test, bound].map(|op| self.flow.statement(header, op));
        self.flow.open_loop(label);
        let round = vec![bound, self.body(node)];
        let body = self.flow.sequence(round);
        let whole = vec![subject, self.flow.close_loop(Loop::new(test, body))];
        self.flow.sequence(whole)
    }

    fn labelled(&mut self, node: Node<'t>) -> OpId {
        let (Some(label), Some(body)) = (node.first(), node.field(Field::Body)) else { return OpId::NOTHING };
        self.header(node, Some(body));
        if matches!(body.kind(), Syntax::For | Syntax::ForEach | Syntax::While | Syntax::Do) {
            return self.repetition(body, Some(label.text()));
        }
        self.flow.open_block(label.text());
        let body = self.statement(body);
        self.flow.close_block(body)
    }

    fn switch(&mut self, node: Node<'t>) -> OpId {
        let Some(cases) = node.field(Field::Body) else { return self.unreadable(node) };
        let header = self.header(node, Some(cases));
        let subject = self.optional(node.field(Field::Value));
        self.flow.braces(self.lines(cases));
        self.flow.open_switch();
        let body = self.scoped(|this| {
            cases.children().flat_map(Node::children).for_each(|statement| this.declare_names(statement));
            let cases = cases.children().map(|case| this.case(case)).collect();
            this.flow.sequence(cases)
        });
        self.flow.close_switch(header, subject, body)
    }

    fn case(&mut self, case: Node<'t>) -> OpId {
        if case.kind() != Syntax::Case {
            return self.statement(case);
        }
        let header = self.header(case, case.field(Field::Body));
        let test = case.field(Field::Value).map(|value| self.expression(value));
        let place = self.flow.case(test);
        let mut items = vec![self.flow.statement(header, place)];
        items.extend(case.fields(Field::Body).map(|statement| self.statement(statement)));
        self.flow.sequence(items)
    }

    fn attempt(&mut self, node: Node<'t>) -> OpId {
        self.header(node, node.field(Field::Body));
        let body = self.body(node);
        let handlers = Vec::from_iter(node.field(Field::Handler).map(|clause| self.handler(clause)));
        let finally = node.field(Field::Finalizer).map_or(OpId::NOTHING, |clause| {
            self.header(clause, clause.field(Field::Body));
            self.body(clause)
        });
        let catches_all = !handlers.is_empty();
        self.flow.attempt(Try { body, handlers, catches_all, otherwise: OpId::NOTHING, finally })
    }

    fn handler(&mut self, clause: Node<'t>) -> Arm {
        let header = self.header(clause, clause.field(Field::Body));
        self.flow.open_scope();
        let caught = clause.field(Field::Parameter).map_or(OpId::NOTHING, |pattern| {
            self.declare_pattern(pattern);
            self.write(pattern, OpId::NOTHING)
        });
        let arm = Arm { test: self.flow.statement(header, caught), body: self.body(clause) };
        self.flow.close_scope();
        arm
    }
}
