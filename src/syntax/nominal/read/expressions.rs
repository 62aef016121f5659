//! Expressions: their terms, and the sites of the names in them.

use super::statements::Outcomes;
use super::{At, Reader, Reading};
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::syntax::body::TermList;
use crate::syntax::nominal::{Identifier, Mode, Shape, Shaped, Step, Steps, chain, operations};
use crate::syntax::walk::details::Detail;

/// The part of a chain that has been read.
#[derive(Clone, Copy)]
struct Operand<N> {
    value: TermId,
    /// The name that it ends in. What follows decides whether that is called.
    last: Option<N>,
}

impl<L: Reading> Reader<'_, L> {
    pub fn optional(&mut self, node: Option<At<L>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| self.expression(node))
    }

    pub fn expression(&mut self, node: At<L>) -> TermId {
        self.place(node, Access::Read)
    }

    /// Reads an expression. `access` is for its last name.
    pub fn place(&mut self, node: At<L>, access: Access) -> TermId {
        match L::Kind::shape(node) {
            Shape::Nothing => TermId::UNKNOWN,
            Shape::Damaged => {
                node.children().for_each(|part| self.statement(part));
                TermId::UNKNOWN
            }
            Shape::Own | Shape::Declaration | Shape::New { .. } | Shape::Tuple(_) => L::own(self, node),
            Shape::Name(_) => self.postfix(Some(node), Steps::new(), access),
            Shape::Postfix { operand, steps } => self.postfix(operand, steps, access),
            Shape::This => self.walk.add(Term::This),
            Shape::Super => self.walk.add(Term::Super),
            Shape::Null => self.walk.add(Term::Null),
            Shape::Literal(ty) => {
                let term = self.walk.add(Term::Literal { ty, zero: node.text() == "0" });
                if node.text().ends_with('"') {
                    self.walk.describe_string(term, node.text(), node.start())
                } else {
                    term
                }
            }
            Shape::Guarded { subject, rest } => {
                let operand = self.optional(subject);
                let present = self.walk.add(Term::Unary { op: UnaryOp::Tested, operand });
                self.guarded.push(present);
                let right = rest.map_or(TermId::UNKNOWN, |it| self.place(it, access));
                self.guarded.pop();
                self.walk.add(Term::Binary { op: Name::new("?."), left: TermId::UNKNOWN, right })
            }
            Shape::Inner(inner) => inner.map_or(TermId::UNKNOWN, |it| self.place(it, access)),
            Shape::Assign { target, value, .. } => self.assignment(target, value),
            Shape::Match { .. } | Shape::Unary { op: UnaryOp::Not, .. } => {
                self.test(Some(node));
                self.literal(L::truth())
            }
            Shape::Unary { op, operand } => {
                let access = match op {
                    UnaryOp::Step => Access::Write,
                    UnaryOp::AddressOf => Access::Address,
                    _ => Access::Read,
                };
                let operand = operand.map_or(TermId::UNKNOWN, |it| self.place(it, access));
                self.walk.add(Term::Unary { op, operand })
            }
            Shape::Binary { .. } => self.binary(node).0,
            Shape::Choice { test, then, otherwise } => {
                let Outcomes { holds, fails } = self.test(test);
                let one = self.within(&holds, |this| this.optional(then));
                let other = self.within(&fails, |this| this.optional(otherwise));
                self.walk.add(Term::Either(one, other))
            }
            Shape::Cast { ty, value } => {
                let (ty, value) = (self.ty(ty), self.optional(value));
                self.walk.add(Term::Cast { ty, value })
            }
            Shape::Lambda { params, body, is_async } => {
                self.walk.open_lambda(Name::EMPTY, node.range());
                let lambda = self.lambda(params.as_deref(), body, is_async);
                self.walk.close_lambda(lambda)
            }
            Shape::Declared { ty, target } => {
                let ty = self.ty(ty);
                let value = if ty.is_known() { self.instance(ty) } else { self.walk.add(Term::Infer) };
                target.into_iter().for_each(|it| self.write(it, value, Some(ty)));
                value
            }
            statement => self.control(node, statement),
        }
    }

    fn postfix<'n>(&mut self, operand: Option<At<'n, L>>, steps: Steps<At<'n, L>>, access: Access) -> TermId {
        let (start, steps) = chain(operand, steps);
        let mut operand = match start.map(|it| (it, L::Kind::shape(it))) {
            Some((_, Shape::Name(it))) if it.generics.is_none() => {
                Operand { value: self.walk.name(self.name_of(it.name)), last: Some(it.name) }
            }
            Some((_, Shape::Name(it))) => {
                let term = self.walk.add(Term::Name(self.name_of(it.name)));
                self.named(term, it)
            }
            Some((start, _)) => Operand { value: self.expression(start), last: None },
            None => Operand { value: self.guarded.last().copied().unwrap_or_default(), last: None },
        };
        // Writing an item changes what holds it.
        let indexed = steps.iter().rposition(|it| !matches!(it, Step::Index(_))).map_or(0, |at| at + 1);
        for (place, &step) in steps.iter().enumerate() {
            operand = self.step(operand, step, if place >= indexed { access } else { Access::Read });
        }
        self.settle(operand, access)
    }

    fn named<'n>(&mut self, term: TermId, identifier: Identifier<At<'n, L>>) -> Operand<At<'n, L>> {
        Operand { value: self.with_generics(term, identifier), last: Some(identifier.name) }
    }

    /// Records the operand's last name as a use that is no call.
    fn settle(&mut self, operand: Operand<At<L>>, access: Access) -> TermId {
        let is_local = matches!(self.walk.term(operand.value), Term::Local(_));
        if let Some(identifier) = operand.last.filter(|it| !is_local && it.text() != "_") {
            self.site(identifier, access, operand.value);
        }
        operand.value
    }

    fn step<'n>(
        &mut self,
        operand: Operand<At<'n, L>>,
        step: Step<At<'n, L>>,
        access: Access,
    ) -> Operand<At<'n, L>> {
        let value = match step {
            Step::Member(identifier) => {
                let object = self.settle(operand, Access::Read);
                let term = self.member(object, self.name_of(identifier.name));
                return self.named(term, identifier);
            }
            Step::Method(identifier) => {
                let term = self.walk.add(Term::Name(self.name_of(identifier.name)));
                return self.named(term, identifier);
            }
            Step::Keyword(keyword) => {
                let class = self.settle(operand, Access::Type);
                self.member(class, self.name_of(keyword))
            }
            Step::Call(list) => {
                let args = self.arguments(Some(list));
                let call = self.walk.add(Term::Call { callee: operand.value, args });
                operand.last.into_iter().for_each(|identifier| self.site(identifier, Access::Call, call));
                if args == TermId::EMPTY { call } else { self.walk.describe(call, Detail::End(list.end())) }
            }
            Step::Index(list) => {
                let object = self.settle(operand, access);
                self.index(object, list, access)
            }
        };
        Operand { value, last: None }
    }

    /// `list` holds the indices, in a language that has indexers. Otherwise it is the index.
    pub fn index(&mut self, object: TermId, list: At<L>, access: Access) -> TermId {
        let Some(name) = L::indexer() else {
            self.expression(list);
            return self.walk.add(Term::Index { object, index: TermId::EMPTY });
        };
        let index = self.arguments(Some(list));
        let term = self.walk.add(Term::Index { object, index });
        self.walk.site(name, list.start(), access, term);
        term
    }

    /// The list of a call's arguments.
    pub fn arguments(&mut self, list: Option<At<L>>) -> TermId {
        let one = |node| {
            let argument = L::Kind::argument(node);
            let mut value = match (argument.value, argument.mode) {
                (Some(discard), Mode::Out) if discard.text() == "_" => self.walk.add(Term::Infer),
                (Some(value), Mode::Out) => self.place(value, Access::Write),
                (Some(value), Mode::Reference) => self.place(value, Access::Address),
                (value, _) => self.optional(value),
            };
            if argument.mode != Mode::Value {
                value = self.walk.add(Term::Reference(value));
            }
            argument.name.map_or(value, |name| self.walk.add(Term::Named { name: self.name_of(name), value }))
        };
        let items: TermList = list.into_iter().flat_map(|it| it.children()).map(one).collect();
        self.walk.list(&items)
    }

    /// An array or a collection, whose items must fit it.
    pub fn collection<'n>(&mut self, ty: TermId, items: impl Iterator<Item = At<'n, L>>) -> TermId
    where
        L: 'n,
    {
        let computed = items.filter(|&it| !matches!(L::Kind::shape(it), Shape::Literal(_) | Shape::Null));
        let items: TermList = computed.map(|it| self.expression(it)).collect();
        let args = self.walk.list(&items);
        self.walk.add(Term::Construct { ty, args })
    }

    /// A construction, whose site stands at a name.
    pub fn construction(&mut self, ty: TermId, name: Option<At<L>>, arguments: Option<At<L>>) -> TermId {
        let args = self.arguments(arguments);
        let term = self.walk.add(Term::New { ty, args });
        name.into_iter().for_each(|name| self.site(name, Access::Call, term));
        term
    }

    fn assignment(&mut self, target: Option<At<L>>, value: Option<At<L>>) -> TermId {
        let value = self.optional(value);
        let Some(target) = target else { return value };
        if matches!(L::Kind::shape(target), Shape::Tuple(_) | Shape::Declared { .. }) {
            self.write(target, value, None);
            return value;
        }
        let place = self.place(target, Access::Write);
        self.walk.assigned(place, value);
        self.store(value, place);
        place
    }

    /// Gives a value to a target. With a `declared` type, which may be unknown, its names are new variables.
    pub fn write(&mut self, target: At<L>, value: TermId, declared: Option<TermId>) {
        match (L::Kind::shape(target), declared) {
            (Shape::Tuple(parts), _) => {
                let count = self.walk.list(&vec![TermId::UNKNOWN; parts.len()]);
                let whole = self.walk.add(Term::Binary { op: Name::new("()"), left: value, right: count });
                for (index, part) in (0..).zip(parts) {
                    let value = self.walk.add(Term::Part { whole, index });
                    self.write(part, value, declared);
                }
            }
            (Shape::Declared { ty, target: Some(inner) }, _) => {
                let ty = self.ty(ty);
                self.write(inner, value, Some(ty));
            }
            (Shape::Name(it), Some(ty)) => _ = self.walk.bind(self.name_of(it.name), ty, value),
            _ => _ = self.place(target, Access::Write),
        }
    }

    /// The value of `a + b + c`, and the variables of its patterns if it is a test.
    pub(super) fn binary(&mut self, node: At<L>) -> (TermId, Outcomes) {
        let (first, operations) = operations(node);
        let is_logical = |operator: &str| matches!(operator, "&&" | "||");
        let (mut left, mut outcomes) = match is_logical(operations[0].0) {
            true => (TermId::UNKNOWN, self.test(first)),
            false => (self.optional(first), Outcomes::default()),
        };
        for (operator, right) in operations {
            if is_logical(operator) {
                let Outcomes { holds, fails } = &mut outcomes;
                let (kept, lost) = if operator == "&&" { (holds, fails) } else { (fails, holds) };
                let more = self.within(kept, |this| this.test(right));
                kept.extend(if operator == "&&" { more.holds } else { more.fails });
                lost.clear();
                left = self.literal(L::truth());
                continue;
            }
            let (at, right) = (right, self.optional(right));
            self.imply_operator(operator, [left, right], at);
            left = match operator {
                "==" | "!=" | "<" | "<=" | ">" | ">=" => self.literal(L::truth()),
                "??" => {
                    let present = self.walk.add(Term::Unary { op: UnaryOp::Tested, operand: left });
                    self.store(right, present);
                    self.walk.add(Term::Binary { op: Name::new(operator), left, right })
                }
                _ => self.walk.add(Term::Binary { op: Name::new(operator), left, right }),
            };
        }
        (left, outcomes)
    }
}
