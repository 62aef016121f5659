//! Blocks, statements, and the expressions that steer control.

use super::Extractor;
use super::items::for_each_item;
use crate::facts::{Name, Term, TermId};
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;

/// All arms have one type, so a few are enough to find it.
const ARMS_KEPT: usize = 4;

impl Extractor<'_> {
    /// Reads what a file, a list of members or a block holds, and gives the value at its end.
    pub(super) fn statements(&mut self, list: Node) -> TermId {
        let mut last = TermId::EMPTY;
        for_each_item(list, |item| {
            let node = item.node;
            last = match node.kind() {
                Syntax::Ignored | Syntax::Label => last,
                kind if kind.is_item() => {
                    self.item(item);
                    TermId::EMPTY
                }
                Syntax::Let => self.let_statement(node),
                Syntax::Statement => match node.first().map_or(TermId::EMPTY, |inner| self.value(inner)) {
                    value if node.has_token(";") && self.walk.term(value) != Term::Null => TermId::EMPTY,
                    value => value,
                },
                _ => self.value(node),
            };
        });
        last
    }

    /// A `let`, as a statement or as a condition. Its variables last to the end of the open scope.
    pub(super) fn let_statement(&mut self, node: Node) -> TermId {
        let value = self.value_in(node, Field::Value);
        let ty = self.type_in(node, Field::Type);
        let ty = self.fill_holes(ty, value);
        self.expect_type(value, ty);
        if node.field(Field::Alternative).is_some() {
            self.mark(name!("if"), node);
            self.value_in(node, Field::Alternative);
        }
        let (name, local) = self.bind_whole(node.field(Field::Pattern), ty, value);
        if let (Term::Local(local), Some(pattern)) =
            (self.walk.term(local), node.field(Field::Pattern).filter(|_| !name.is_empty()))
        {
            self.owned.push((local, self.start(pattern)));
        }
        TermId::EMPTY
    }

    pub(super) fn conditional(&mut self, first: Node) -> TermId {
        let mut arms = TermList::new();
        let mut next = Some(first);
        while let Some(node) = next.filter(|node| node.kind() == Syntax::If) {
            self.mark(name!("if"), node);
            arms.push(self.guarded(node, Field::Consequence));
            next = node.field(Field::Alternative).and_then(Node::first);
        }
        arms.push(next.map_or(TermId::EMPTY, |last| self.value(last)));
        self.either(&arms)
    }

    pub(super) fn match_expression(&mut self, node: Node) -> TermId {
        self.mark(name!("switch"), node);
        self.arms(node)
    }

    pub(super) fn arms(&mut self, node: Node) -> TermId {
        let value = self.value_in(node, Field::Value);
        let value = self.walk.bind(Name::EMPTY, TermId::UNKNOWN, value);
        let arms: TermList =
            node.listed(Field::Body).map(|arm| self.scoped(|this| this.arm(arm, value))).collect();
        self.either(&arms)
    }

    pub(super) fn repetition(&mut self, node: Node) -> TermId {
        if node.kind() != Syntax::For {
            self.mark(name!("while"), node);
            self.guarded(node, Field::Body);
            return if node.kind() == Syntax::Loop { TermId::UNKNOWN } else { TermId::EMPTY };
        }
        self.mark(name!("for"), node);
        let sequence = self.value_in(node, Field::Value);
        let element = self.element_of(sequence);
        ["for", "for next"]
            .into_iter()
            .for_each(|syntax| self.imply(syntax, self.start(node), [sequence, TermId::UNKNOWN]));
        self.scoped(|this| {
            this.bind_whole(node.field(Field::Pattern), TermId::UNKNOWN, element);
            this.value_in(node, Field::Body);
        });
        TermId::EMPTY
    }

    /// `return`, `break` or `continue`.
    pub(super) fn jump(&mut self, node: Node) -> TermId {
        if node.kind() == Syntax::Return {
            self.mark(name!("return"), node);
        }
        for value in self.values(node.operands()) {
            if node.kind() == Syntax::Return {
                self.walk.give(value);
            }
            if node.kind() == Syntax::Return && matches!(self.walk.term(value), Term::Call { .. }) {
                let ty = self.walk.add(Term::Infer);
                self.walk.add(Term::Cast { ty, value });
            }
        }
        self.walk.add(Term::Null)
    }

    pub(super) fn element_of(&mut self, sequence: TermId) -> TermId {
        let methods = [name!("into_iter"), name!("next"), name!("unwrap")];
        methods.into_iter().fold(sequence, |object, method| self.walk.implied_call(object, method, &[]))
    }

    pub(super) fn mark(&mut self, keyword: Name, node: Node) {
        self.walk.marker(keyword, self.start(node));
    }

    /// A body in the scope of its condition.
    fn guarded(&mut self, node: Node, body: Field) -> TermId {
        self.scoped(|this| {
            this.value_in(node, Field::Condition);
            this.value_in(node, body)
        })
    }

    fn arm(&mut self, arm: Node, value: TermId) -> TermId {
        let Some(head) = arm.field(Field::Pattern).filter(|_| arm.kind() == Syntax::Arm) else {
            return self.value(arm);
        };
        if let Some(pattern) = head.first().filter(|first| first.role() != Field::Condition) {
            self.pattern(pattern, value);
        }
        self.value_in(head, Field::Condition);
        self.value_in(arm, Field::Value)
    }

    fn either(&mut self, arms: &[TermId]) -> TermId {
        let returning: TermList =
            arms.iter().copied().filter(|&arm| self.walk.term(arm) != Term::Null).collect();
        if returning.is_empty() {
            return self.walk.add(Term::Null);
        }
        if returning.contains(&TermId::EMPTY) {
            return TermId::EMPTY;
        }
        let known = returning.into_iter().filter(|arm| arm.is_known()).take(ARMS_KEPT);
        known.reduce(|one, other| self.walk.add(Term::Either(one, other))).unwrap_or_default()
    }
}
