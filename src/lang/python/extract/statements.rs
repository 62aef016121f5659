//! Statements, and the walk over code whose value nothing needs.

use super::assignments::Assigned;
use super::scope::ScopeKind;
use super::{Extractor, name_of};
use crate::facts::{Access, LocalId, Name, Term, TermId};
use crate::lang::python::bindings::{Bound, bindings};
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::name;

impl Extractor<'_> {
    /// Records what a statement or an expression declares and uses.
    pub(super) fn visit(&mut self, node: Node) {
        use Syntax::*;
        match node.kind() {
            Function | Class | Decorated => self.definition(node),
            Import => self.import(node),
            ImportFrom => self.import_from(node),
            TypeAlias => self.type_alias(node),
            Augmented => self.augmented_assignment(node),
            If => self.if_statement(node),
            Match => self.match_statement(node),
            Try => self.try_statement(node),
            For | While => self.loop_statement(node),
            With => self.with_statement(node),
            Return => self.return_statement(node),
            Raise => {
                self.marker(name!("throw"), node);
                self.visit_children(node);
            }
            Assert => {
                self.visit_children(node);
                node.first().into_iter().for_each(|condition| self.assume(condition, true));
            }
            Delete => node.children().for_each(|target| self.delete(target)),
            Keyword => node.field(Field::Value).into_iter().for_each(|value| self.visit(value)),
            Global | Nonlocal => {}
            Comparison => self.comparison(node),
            Identifier
            | Attribute
            | Subscript
            | Call
            | Binary
            | Boolean
            | Conditional
            | Lambda
            | Yield
            | Assignment
            | Walrus
            | ListComprehension
            | SetComprehension
            | DictionaryComprehension
            | Generator => {
                self.expression(node);
            }
            _ => self.visit_children(node),
        }
    }

    pub(super) fn visit_children(&mut self, node: Node) {
        node.children().for_each(|child| self.visit(child));
    }

    /// Visits the block of a clause and whatever in the clause could not be parsed.
    pub(super) fn visit_block(&mut self, clause: Node) {
        let parts = clause.children().filter(|it| matches!(it.kind(), Syntax::Block | Syntax::Error));
        parts.for_each(|part| self.visit_children(part));
    }

    pub(super) fn marker(&mut self, keyword: Name, node: Node) {
        self.walk.marker(keyword, node.start());
    }

    fn return_statement(&mut self, node: Node) {
        self.marker(name!("return"), node);
        for value in node.children() {
            let value = self.expression(value);
            if self.scope().kind == ScopeKind::Function {
                self.scope_mut().returned.push(value);
                self.walk.give(value);
            }
        }
    }

    fn delete(&mut self, target: Node) {
        match target.kind() {
            Syntax::Tuple | Syntax::List | Syntax::Parenthesized => {
                target.children().for_each(|it| self.delete(it))
            }
            _ => {
                self.is_deleting = true;
                self.chain(target, Access::Write);
                self.is_deleting = false;
            }
        }
    }

    fn loop_statement(&mut self, node: Node) {
        self.marker(if node.kind() == Syntax::For { name!("for") } else { name!("while") }, node);
        let (condition, items) = (node.field(Field::Condition), self.value(node.field(Field::Right)));
        self.imply_loop(node, items);
        let assigned = bindings(node).into_iter().filter(|(_, how)| *how == Bound::Assigned);
        let names: Vec<_> = assigned.map(|(identifier, _)| name_of(identifier)).collect();
        let round = self.walk.open_round(&names);
        self.scope_mut().changed.extend(names.into_iter().map(|name| (name, true)));
        self.value(condition);
        let mut fork = self.fork();
        self.arm(&mut fork, true, |this| {
            if let Some(target) = node.field(Field::Left) {
                let value = this.element(items, node.token() == "async");
                this.assign(target, Assigned::value(target, value));
            }
            condition.into_iter().for_each(|condition| this.assume(condition, true));
            this.visit_block(node);
            this.walk.close_round(round);
        });
        self.arm(&mut fork, condition.is_none_or(|it| it.kind() != Syntax::True), |_| ());
        self.merge(fork);

        if let Some(otherwise) = node.field(Field::Alternative) {
            let mut fork = self.fork();
            self.clause(&mut fork, otherwise, |_| ());
            self.arm(&mut fork, true, |_| ());
            self.merge(fork);
        }
    }

    fn with_statement(&mut self, node: Node) {
        for item in node.child(Syntax::WithClause).into_iter().flat_map(Node::children) {
            let (manager, target) = item.value_and_alias();
            let manager = self.expression(manager);
            self.imply_with(node, item, manager);
            let Some(target) = target else { continue };
            let value = if node.token() == "async" {
                let entering = self.walk.implied_call(manager, name!("__aenter__"), &[]);
                self.awaited(entering)
            } else {
                self.walk.implied_call(manager, name!("__enter__"), &[])
            };
            self.assign(target, Assigned::value(item, value));
        }
        self.visit_block(node);
    }

    /// A handler sees what the block assigned, since it may have run in part.
    fn try_statement(&mut self, node: Node) {
        self.marker(name!("try"), node);
        let (mut fork, start) = (self.fork(), self.scope().history.len());
        self.arm(&mut fork, true, |this| this.visit_block(node));
        self.arm(&mut fork, true, |_| ());
        self.merge(fork);

        let (passing, mut fork) = (self.passing_values(start, 2), self.fork());
        for handler in node.children().filter(|it| it.kind() == Syntax::Except) {
            self.marker(name!("catch"), handler);
            self.clause(&mut fork, handler, |this| {
                for &(name, value) in &passing {
                    this.walk.assign(name, value);
                    this.scope_mut().changed.push((name, true));
                }
                this.catch(handler);
            });
        }
        match node.child(Syntax::Else) {
            Some(otherwise) => self.clause(&mut fork, otherwise, |_| ()),
            None => self.arm(&mut fork, true, |_| ()),
        }
        self.merge(fork);
        // It runs after a block that returned or raised, too.
        if let Some(clause) = node.child(Syntax::Finally) {
            for (name, value) in self.passing_values(start, 1) {
                self.walk.assign(name, value);
                self.scope_mut().changed.push((name, true));
            }
            self.visit_block(clause);
        }
    }

    /// All that a local has held, for each that was assigned at least `times` since a point of the history.
    fn passing_values(&mut self, start: usize, times: usize) -> Vec<(Name, TermId)> {
        let mut history = self.scope().history[start..].to_vec();
        history.sort_by_key(|(name, _)| *name);
        let repeated = history.chunk_by(|one, other| one.0 == other.0).filter(|run| run.len() >= times);
        let any_of = |run: &[(Name, LocalId)]| {
            let name = run[0].0;
            let locals = self.walk.builder().local(name).into_iter().chain(run.iter().map(|it| it.1));
            let values: Vec<_> = locals.map(|local| self.walk.add(Term::Local(local))).collect();
            (name, self.either(&values))
        };
        repeated.map(any_of).collect()
    }

    fn catch(&mut self, handler: Node) {
        for caught in handler.fields(Field::Value) {
            let (classes, target) = caught.value_and_alias();
            let ty = self.ty(classes);
            if let Some(target) = target.or(handler.field(Field::Alias)) {
                let value = if ty.is_known() { self.instance(ty) } else { TermId::UNKNOWN };
                self.assign(target, Assigned::value(caught, value));
            }
        }
    }
}
