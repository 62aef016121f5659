//! Statements: their control markers, their scopes, and the locals that they declare.

use super::{Extractor, name_of};
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::lang::go::grammar::{Field, Node, Syntax, bare, listed};
use crate::name;
use crate::syntax::body::{ScopeMark, TermList};

impl Extractor<'_> {
    pub(super) fn statement(&mut self, node: Node) {
        use Syntax::*;
        if let Some(keyword) = marker(node.kind()) {
            self.walk.marker(keyword, node.start());
        }
        match node.kind() {
            Group | Constants => self.group(node),
            Function if self.walk.owner().is_none() => self.function(node),
            Block | For | Switch | Select | Case => self.scoped(|this| this.parts(node)),
            Statements => {
                let block = self.walk.builder().mark();
                self.statements(node.children(), block);
            }
            If => self.scoped(|this| this.if_chain(node)),
            TypeSwitch => self.scoped(|this| this.type_switch(node)),
            Define | Receive | Assignment => self.assignment(node, None),
            Range => self.range(node),
            Step => node.children().for_each(|target| _ = self.place(target, Access::Write)),
            Return => self.returned(node),
            Label | Empty | Fallthrough => {}
            _ => _ = self.expression(node),
        }
    }

    pub(super) fn parts(&mut self, node: Node) {
        node.children().for_each(|part| self.statement(part));
    }

    /// `block` is where their scope starts.
    pub(super) fn statements<'n>(&mut self, list: impl Iterator<Item = Node<'n>>, block: ScopeMark) {
        for node in list {
            if node.kind() == Syntax::Define {
                self.assignment(node, Some(block))
            } else {
                self.statement(node)
            }
        }
    }

    fn if_chain(&mut self, first: Node) {
        let mut next = Some(first);
        while let Some(node) = next {
            next = node.field(Field::Alternative).filter(|it| it.kind() == Syntax::If);
            node.children().filter(|&part| Some(part) != next).for_each(|part| self.statement(part));
            next.into_iter().for_each(|it| self.walk.marker(name!("if"), it.start()));
        }
    }

    fn type_switch(&mut self, node: Node) {
        node.fields(Field::Initializer).for_each(|it| self.statement(it));
        let (alias, subject) =
            (listed(node, Field::Alias).first().map(|&it| name_of(it)), self.value_in(node, Field::Value));
        for case in node.children().filter(|it| matches!(it.kind(), Syntax::Case | Syntax::Error)) {
            self.scoped(|this| {
                let written = case.fields(Field::Type).filter(|it| it.text() != "nil");
                let types: TermList = written.map(|ty| this.ty(ty)).collect();
                let only = types.first().filter(|_| case.fields(Field::Type).count() == 1);
                let value = only.map_or(subject, |&ty| this.instance(ty));
                this.walk.bind(alias.unwrap_or_default(), TermId::UNKNOWN, value);
                case.children().filter(|it| it.role() != Field::Type).for_each(|part| this.statement(part));
            });
        }
    }

    /// The value for each of `count` variables.
    pub(super) fn assigned(&mut self, given: &[Node], count: usize) -> TermList {
        let mut values: TermList = given.iter().map(|&value| self.expression(value)).collect();
        let is_call = |node: Node| matches!(node.kind(), Syntax::Call | Syntax::Conversion);
        if let ([node], &[whole]) = (given, &*values) {
            if is_call(bare(*node)) && matches!(self.walk.term(whole), Term::Call { .. }) {
                let parts: TermList =
                    (0..count as u32).map(|index| self.walk.add(Term::Part { whole, index })).collect();
                return if count == 1 { values } else { parts };
            }
            // An index, an assertion or a receive also says whether it worked.
            values.extend(
                (count == 2).then(|| self.walk.add(Term::Literal { ty: name!("bool"), zero: false })),
            );
        }
        values.resize(count, TermId::UNKNOWN);
        values
    }

    /// `block` is the start of the block, if the statement stands directly in one.
    fn assignment(&mut self, node: Node, block: Option<ScopeMark>) {
        let targets = listed(node, Field::Left);
        let values = self.assigned(&listed(node, Field::Right), targets.len());
        self.assign(node, &targets, &values, block);
    }

    fn assign(&mut self, node: Node, targets: &[Node], values: &[TermId], block: Option<ScopeMark>) {
        for (&target, &value) in targets.iter().zip(values) {
            if node.has_token(":=") {
                // A name that the block has already is assigned, and keeps its type.
                let is_old = targets.len() > 1
                    && block.is_some_and(|block| self.walk.builder().is_bound_since(block, name_of(target)));
                if !is_old && target.text() != "_" {
                    self.walk.bind(name_of(target), TermId::UNKNOWN, value);
                }
            } else {
                let place = self.place(target, Access::Write);
                if node.kind() == Syntax::Assignment && node.has_token("=") && place.is_known() {
                    self.walk.assigned(place, value);
                    let ty = self.walk.add(Term::TypeOf(place));
                    self.demand(value, ty);
                }
            }
        }
    }

    fn range(&mut self, node: Node) {
        let operand = self.value_in(node, Field::Right);
        let whole = self.walk.add(Term::Unary { op: UnaryOp::Element, operand });
        let values = [0, 1].map(|index| self.walk.add(Term::Part { whole, index }));
        self.assign(node, &listed(node, Field::Left), &values, None);
    }

    fn returned(&mut self, node: Node) {
        let values: TermList =
            node.children().flat_map(Node::children).map(|it| self.expression(it)).collect();
        self.walk.give(values.first().copied().unwrap_or_default());
        match *values {
            [only] => self.demand(only, self.results),
            _ => {
                let types = TermList::from_slice(self.walk.body().terms.items(self.results));
                values.iter().zip(types).for_each(|(&value, ty)| self.demand(value, ty));
            }
        }
    }
}

fn marker(kind: Syntax) -> Option<Name> {
    Some(match kind {
        Syntax::If => name!("if"),
        Syntax::For => name!("for"),
        Syntax::Switch | Syntax::TypeSwitch | Syntax::Select => name!("switch"),
        Syntax::Return => name!("return"),
        _ => return None,
    })
}
