//! Lowers statements, and the patterns of `match`.

use super::Lowering;
use crate::flow::{Arm, Loop, OpId, Try};
use crate::lang::python::bindings::bindings;
use crate::lang::python::grammar::{Field, Node, Syntax};

impl Lowering<'_> {
    /// The block of a clause, with whatever in the clause could not be parsed.
    pub(super) fn block(&mut self, clause: Node) -> OpId {
        let mut items = Vec::new();
        for part in clause.children() {
            match part.kind() {
                Syntax::Block => items.extend(part.children().map(|statement| self.statement(statement))),
                Syntax::Error => items.push(self.statement(part)),
                _ => {}
            }
        }
        items.push(OpId::NOTHING);
        self.flow.sequence(items)
    }

    fn statement(&mut self, node: Node) -> OpId {
        let simple = match node.kind() {
            Syntax::If => return self.if_statement(node),
            Syntax::While => return self.while_statement(node),
            Syntax::For => return self.for_statement(node),
            Syntax::Try => return self.try_statement(node),
            Syntax::With => return self.with_statement(node),
            Syntax::Match => return self.match_statement(node),
            Syntax::Function | Syntax::Class | Syntax::Decorated => return self.definition(node),
            Syntax::Return => {
                let value = node.first().map(|value| self.expression(value));
                self.flow.leave(value)
            }
            Syntax::Raise => {
                let error = self.computed(node);
                self.flow.throw(error)
            }
            Syntax::Break => self.flow.break_out(None, OpId::NOTHING),
            Syntax::Continue => self.flow.continue_loop(None),
            Syntax::Assert => self.assertion(node),
            Syntax::Delete => self.delete(node),
            Syntax::Import | Syntax::ImportFrom => {
                let writes = node.imported_names().map(|name| self.write(name, OpId::NOTHING)).collect();
                self.flow.sequence(writes)
            }
            Syntax::Global | Syntax::Nonlocal | Syntax::FutureImport => OpId::NOTHING,
            _ => self.expression(node),
        };
        self.flow.statement(self.lines(node), simple)
    }

    fn if_statement(&mut self, node: Node) -> OpId {
        let mut arms = Vec::new();
        for clause in std::iter::once(node).chain(node.children().filter(|it| it.kind() == Syntax::Elif)) {
            // Each test frames the clauses after it too, which run only if it fails.
            let header = self.head_lines(clause);
            self.flow.frame(header, self.lines(node).last);
            let test = self.value(clause.field(Field::Condition));
            arms.push(Arm { test: self.flow.statement(header, test), body: self.block(clause) });
        }
        let otherwise = self.clause(node, Syntax::Else);
        self.flow.choice(arms, otherwise)
    }

    /// The block of a statement's `else` or `finally`.
    fn clause(&mut self, statement: Node, kind: Syntax) -> OpId {
        let Some(clause) = statement.child(kind) else { return OpId::NOTHING };
        self.header(clause);
        self.block(clause)
    }

    fn while_statement(&mut self, node: Node) -> OpId {
        let header = self.header(node);
        let test = match node.field(Field::Condition).map(Node::bare) {
            Some(condition) if matches!(condition.text(), "True" | "1") => OpId::ALWAYS,
            condition => self.value(condition),
        };
        let test = self.flow.statement(header, test);
        self.loop_over(node, test, OpId::NOTHING)
    }

    fn for_statement(&mut self, node: Node) -> OpId {
        let (header, items) = (self.header(node), self.value(node.field(Field::Right)));
        let items = self.flow.keep(items);
        let (more, item) = (self.flow.again(items), self.flow.again(items));
        let write = node.field(Field::Left).map_or(item, |target| self.write(target, item));
        let [start, test, write] = [items, more, write].map(|op| self.flow.statement(header, op));
        let whole = vec![start, self.loop_over(node, test, write)];
        self.flow.sequence(whole)
    }

    fn loop_over(&mut self, node: Node, test: OpId, first: OpId) -> OpId {
        self.flow.open_loop(None);
        let round = vec![first, self.block(node)];
        let body = self.flow.sequence(round);
        let closed = self.flow.close_loop(Loop::new(test, body));
        let otherwise = self.clause(node, Syntax::Else);
        self.flow.loop_else(closed, otherwise);
        closed
    }

    fn try_statement(&mut self, node: Node) -> OpId {
        self.header(node);
        let body = self.block(node);
        let (mut handlers, mut catches_all) = (Vec::new(), false);
        for handler in node.children().filter(|it| it.kind() == Syntax::Except) {
            let (header, mut test) = (self.header(handler), Vec::new());
            catches_all = handler.field(Field::Value).is_none();
            for caught in handler.fields(Field::Value) {
                let (classes, target) = caught.value_and_alias();
                catches_all |= classes.text() == "BaseException";
                test.push(self.expression(classes));
                test.extend(target.or(handler.field(Field::Alias)).map(|it| self.write(it, OpId::NOTHING)));
            }
            let test = self.flow.compute(test);
            handlers.push(Arm { test: self.flow.statement(header, test), body: self.block(handler) });
        }
        let (otherwise, finally) = (self.clause(node, Syntax::Else), self.clause(node, Syntax::Finally));
        self.flow.attempt(Try { body, handlers, catches_all, otherwise, finally })
    }

    fn with_statement(&mut self, node: Node) -> OpId {
        let (header, mut entries, mut swallows) = (self.header(node), Vec::new(), false);
        for item in node.child(Syntax::WithClause).into_iter().flat_map(Node::children) {
            let (manager, target) = item.value_and_alias();
            swallows |= swallows_exceptions(manager);
            let manager = self.expression(manager);
            entries.push(target.map_or(manager, |target| self.write(target, manager)));
        }
        let entries = self.flow.sequence(entries);
        let (entries, mut body) = (self.flow.statement(header, entries), self.block(node));
        if swallows {
            let (otherwise, finally) = (OpId::NOTHING, OpId::NOTHING);
            let handlers =
                vec![Arm { test: self.flow.statement(header, OpId::NOTHING), body: OpId::NOTHING }];
            body = self.flow.attempt(Try { body, handlers, catches_all: false, otherwise, finally });
        }
        let whole = vec![entries, body];
        self.flow.sequence(whole)
    }

    fn match_statement(&mut self, node: Node) -> OpId {
        let header = self.header(node);
        let subjects = node.fields(Field::Subject).map(|subject| self.expression(subject)).collect();
        let subject = self.flow.compute(subjects);
        let subject = self.flow.keep(subject);
        let (mut arms, mut otherwise) = (Vec::new(), OpId::NOTHING);
        let mut cases = node.field(Field::Body).into_iter().flat_map(Node::children).peekable();
        while let Some(case) = cases.next() {
            let arm = Arm { test: self.case_test(case, subject), body: self.block(case) };
            if cases.peek().is_none() && takes_anything(case) {
                otherwise = self.flow.sequence(vec![arm.test, arm.body]);
            } else {
                arms.push(arm);
            }
        }
        let whole = vec![self.flow.statement(header, subject), self.flow.choice(arms, otherwise)];
        self.flow.sequence(whole)
    }

    fn case_test(&mut self, case: Node, subject: OpId) -> OpId {
        let header = self.header(case);
        let mut parts = vec![self.flow.again(subject)];
        for pattern in case.children().filter(|it| it.kind() == Syntax::Pattern) {
            let constants =
                pattern.descendants().filter(|it| it.kind() == Syntax::Dotted && it.has_token("."));
            parts.extend(constants.filter_map(Node::first).map(|head| self.read(head)));
            for (name, _) in bindings(pattern) {
                let part = self.flow.again(subject);
                parts.push(self.write(name, part));
            }
        }
        let mut test = self.flow.compute(parts);
        if let Some(guard) = case.field(Field::Guard).and_then(Node::first) {
            let both = vec![test, self.expression(guard)];
            test = self.flow.all(both);
        }
        self.flow.statement(header, test)
    }

    fn assertion(&mut self, node: Node) -> OpId {
        let (test, message) = (self.value(node.first()), self.value(node.children().nth(1)));
        let failure = self.flow.throw(message);
        self.flow.choice(vec![Arm { test, body: OpId::NOTHING }], failure)
    }

    fn delete(&mut self, node: Node) -> OpId {
        match node.kind() {
            Syntax::Identifier => self.flow.unset(node.text(), self.position(node)),
            kind if kind.is_postfix() => self.write(node, OpId::NOTHING),
            _ => {
                let each = node.children().map(|target| self.delete(target)).collect();
                self.flow.sequence(each)
            }
        }
    }

    /// A nested function or class is a closure, which is then given its name.
    fn definition(&mut self, whole: Node) -> OpId {
        let node = whole.field(Field::Definition).unwrap_or(whole);
        let mut header = self.head_lines(node);
        header.first = self.position(whole).line;
        self.flow.frame(header, self.lines(whole).last);
        let mut inputs: Vec<_> =
            whole.decorators().chain(node.arguments()).map(|it| self.expression(it)).collect();
        inputs.push(self.closure(node, |this, parameters| {
            let both = vec![this.flow.statement(header, parameters), this.function_body(node)];
            this.flow.sequence(both)
        }));
        let value = self.flow.compute(inputs);
        let named = node.field(Field::Name).map_or(value, |name| self.write(name, value));
        self.flow.statement(header, named)
    }
}

/// The managers of `contextlib`, `unittest` and `pytest` that are there to stop an exception.
fn swallows_exceptions(manager: Node) -> bool {
    let word = manager.callee_word();
    matches!(word, "suppress" | "raises" | "assert_raises" | "subTest") || word.starts_with("assertRaises")
}

fn takes_anything(case: Node) -> bool {
    let is_open = |pattern: Node| pattern.text() == "_" || pattern.capture().is_some();
    case.field(Field::Guard).is_none() && !case.has_token(",") && case.first().is_some_and(is_open)
}
