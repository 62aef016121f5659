//! Statements: their control markers, their scopes, and which of them may not run.

use super::{Context, Extractor, Field, Node, Syntax};
use crate::facts::{Name, Term, TermId};
use crate::name;
use crate::syntax::walk::Round;
use crate::syntax::walk::details::Detail;

impl<'t> Extractor<'t> {
    pub(super) fn statement(&mut self, node: Node<'t>) {
        use Syntax::*;
        if let Some(keyword) = marker(node.kind()) {
            let test = node.field(Field::Condition).filter(|_| node.kind() == Do);
            self.walk.marker(keyword, test.unwrap_or(node).start());
        }
        match node.kind() {
            Block => self.block(node),
            If => self.conditional(node),
            Switch => self.switch(node),
            For | While | Do => self.repetition(node),
            ForEach => self.for_each(node),
            Catch => self.catch(node),
            Return => self.returned(node.first()),
            Import => self.import(node),
            Export => self.export(node),
            Lexical | Var | Function | Class | Interface | Alias | Enum | Namespace | Ambient
            | ImportAlias => {
                self.declaration(node, node);
            }
            ExpressionStatement if node.first().is_some_and(|first| self.prototype_change(first)) => {}
            Try => self.attempt(node),
            ExpressionStatement | Finally | Throw | Labeled | With | Error => self.parts(node),
            _ => _ = self.expression(node),
        }
    }

    pub(super) fn parts(&mut self, node: Node<'t>) {
        node.children().for_each(|part| self.statement(part));
    }

    pub(super) fn returned(&mut self, value: Option<Node<'t>>) {
        let Some(value) = value else { return };
        let expected = self.returns.as_ref().map_or(TermId::UNKNOWN, |returns| returns.expected);
        let value = self.expression_in(value, Context { expected, ..Context::default() });
        self.walk.give(value);
        if let Some(returns) = &mut self.returns {
            returns.values.push(value);
        }
    }

    /// Follows a chain of `else if` in a loop.
    fn conditional(&mut self, mut node: Node<'t>) {
        let mut else_branches = Vec::new();
        loop {
            let (condition, consequence) = (node.field(Field::Condition), node.field(Field::Consequence));
            self.optional(condition);
            self.note_tests(condition, node);
            let (branch, exits) = (self.walk.branch(), consequence.is_some_and(leaves));
            self.scoped(|this| {
                this.assume(condition, true);
                consequence.into_iter().for_each(|statement| this.statement(statement));
            });
            self.walk.join(branch, exits);

            let alternative = node.field(Field::Alternative).and_then(Node::first);
            // After an arm that leaves, the rest of the block is in effect the `else`.
            if !exits {
                let is_last = alternative.is_some_and(|it| it.kind() != Syntax::If && leaves(it));
                else_branches.push((self.walk.branch(), is_last));
            }
            self.assume(condition, false);
            match alternative {
                Some(next) if next.kind() == Syntax::If => {
                    self.walk.marker(name!("if"), next.start());
                    node = next;
                }
                Some(last) => break self.scoped(|this| this.statement(last)),
                None => break,
            }
        }
        else_branches.into_iter().rev().for_each(|(branch, exits)| self.walk.join(branch, exits));
    }

    fn switch(&mut self, node: Node<'t>) {
        self.optional(node.field(Field::Value));
        let Some(body) = node.field(Field::Body) else { return };
        self.scoped(|this| {
            this.hoist(body, body.children().flat_map(Node::children), false);
            for case in body.children() {
                let branch = this.walk.branch();
                this.parts(case);
                this.walk.join(branch, false);
            }
        });
    }

    fn repetition(&mut self, node: Node<'t>) {
        self.scoped(|this| {
            this.hoist(node, node.fields(Field::Initializer), false);
            node.fields(Field::Initializer).for_each(|part| this.statement(part));
            let (round, branch) = (this.open_round(node), this.walk.branch());
            for part in node.children().filter(|part| part.role() != Field::Initializer) {
                this.statement(part);
                if part.role() == Field::Condition {
                    this.assume(Some(part), true);
                }
            }
            this.walk.close_round(round);
            this.walk.join(branch, false);
        });
    }

    /// A local that states its type keeps it, whatever a loop assigns.
    fn open_round(&mut self, node: Node<'t>) -> Round {
        let targets = assigned_targets(node).filter(|target| target.kind() == Syntax::Identifier);
        let builder = self.walk.builder();
        let is_untyped = |name: &Name| {
            builder.local(*name).and_then(|id| builder.body.local(id)).is_some_and(|it| !it.ty.is_known())
        };
        let names: Vec<_> = targets.map(Node::as_name).filter(is_untyped).collect();
        self.walk.open_round(&names)
    }

    fn for_each(&mut self, node: Node<'t>) {
        let subject = self.optional(node.field(Field::Right));
        if !node.has_token("in") {
            let method = if node.has_token("await") {
                name!("[Symbol.asyncIterator]")
            } else {
                name!("[Symbol.iterator]")
            };
            self.walk.imply(subject, method, node.start());
        }
        let item = if node.has_token("in") {
            self.walk.add(Term::Text { of: name!("String") })
        } else if node.has_token("await") {
            let next = self.next_item(subject, name!("[Symbol.asyncIterator]"));
            let next = self.awaited(next);
            self.member(next, name!("value"))
        } else {
            self.element(subject)
        };
        let declares = ["const", "let", "var", "using"].iter().any(|keyword| node.has_token(keyword));
        self.scoped(|this| {
            let (round, branch) = (this.open_round(node), this.walk.branch());
            match node.field(Field::Left) {
                Some(pattern) if declares => this.bind_pattern(pattern, TermId::UNKNOWN, item),
                Some(target) => this.assign_pattern(target, item),
                None => {}
            }
            node.fields(Field::Body).for_each(|body| this.statement(body));
            this.walk.close_round(round);
            this.walk.join(branch, false);
        });
    }

    /// What iterating over a value gives.
    pub(super) fn element(&mut self, iterable: TermId) -> TermId {
        let next = self.next_item(iterable, name!("[Symbol.iterator]"));
        let item = self.member(next, name!("value"));
        self.walk.describe(item, Detail::Item(iterable))
    }

    fn next_item(&mut self, iterable: TermId, method: Name) -> TermId {
        let iterator = self.walk.implied_call(iterable, method, &[]);
        self.walk.implied_call(iterator, name!("next"), &[])
    }

    /// What follows the block may run though the block ran only in part, unless its handler leaves.
    fn attempt(&mut self, node: Node<'t>) {
        let handler = node.field(Field::Handler).and_then(|it| it.field(Field::Body));
        let may_go_on = node.field(Field::Finalizer).is_some() || !handler.is_some_and(leaves);
        for part in node.children() {
            let branch = (may_go_on && part.role() == Field::Body).then(|| self.walk.branch());
            self.statement(part);
            branch.into_iter().for_each(|branch| self.walk.join(branch, false));
        }
    }

    fn catch(&mut self, node: Node<'t>) {
        self.scoped(|this| {
            let (branch, ty) = (this.walk.branch(), this.annotation(node));
            node.fields(Field::Parameter).for_each(|pattern| this.bind_pattern(pattern, ty, TermId::UNKNOWN));
            node.fields(Field::Body).for_each(|body| this.statement(body));
            this.walk.join(branch, node.field(Field::Body).is_some_and(leaves));
        });
    }
}

/// The left side of each plain assignment inside a node.
pub(super) fn assigned_targets<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    node.descendants().filter(|it| it.kind() == Syntax::Assignment).filter_map(|it| it.field(Field::Left))
}

fn marker(kind: Syntax) -> Option<Name> {
    Some(match kind {
        Syntax::If => name!("if"),
        Syntax::Switch => name!("switch"),
        Syntax::For | Syntax::ForEach => name!("for"),
        Syntax::While | Syntax::Do => name!("while"),
        Syntax::Return => name!("return"),
        Syntax::Throw => name!("throw"),
        Syntax::Try => name!("try"),
        Syntax::Catch => name!("catch"),
        _ => return None,
    })
}

/// Whether control plainly does not reach the end of a statement.
fn leaves(statement: Node) -> bool {
    match statement.kind() {
        Syntax::Return | Syntax::Throw | Syntax::Break | Syntax::Continue => true,
        Syntax::Block => statement.children().last().is_some_and(leaves),
        _ => false,
    }
}
