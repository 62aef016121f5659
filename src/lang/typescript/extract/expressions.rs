//! Expressions, but for names, members and calls: each is cut down to a term that can be typed.

use super::{Context, Extractor, Field, Node, Syntax};
use crate::facts::{Access, Name, Term, TermId};
use crate::name;
use crate::syntax::walk::details::{Detail, MAX_ITEMS, Piece};

/// An array holds any of the types of its first items; a table of thousands says no more.
const MAX_TYPED_ITEMS: usize = 8;

impl<'t> Extractor<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> TermId {
        self.expression_in(node, Context::default())
    }

    pub(super) fn optional(&mut self, node: Option<Node<'t>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| self.expression(node))
    }

    pub(super) fn expression_in(&mut self, node: Node<'t>, context: Context) -> TermId {
        use Syntax::*;
        match node.kind() {
            Identifier | Member | Subscript | Call | New | Instantiation => self.chain(node, Access::Read),
            Parenthesized | NonNull | As | Satisfies | Assertion => self.wrapper(node, context),
            This => self.this(),
            Super => self.walk.add(Term::Super),
            Null => self.walk.add(Term::Null),
            Number => self.literal(name!("Number")),
            Boolean => self.literal(name!("Boolean")),
            Regex => self.literal(name!("RegExp")),
            String | Template => self.string(node),
            Array => self.array(node, context),
            Object => self.object(node, context),
            Arrow | FunctionValue => self.function_value(node, context),
            ClassValue => self.class_value(node, context),
            Await => {
                let promise = self.optional(node.first());
                self.awaited(promise)
            }
            Unary => self.unary(node),
            Update => node.first().map_or(TermId::UNKNOWN, |target| self.chain(target, Access::Write)),
            Binary => self.binary(node),
            Ternary => self.ternary(node, context),
            Assignment | CompoundAssignment => self.assignment(node),
            Sequence | JsxExpression => {
                node.children().fold(TermId::UNKNOWN, |_, part| self.expression(part))
            }
            JsxTag => self.jsx_tag(node),
            TypeName | WrappedType => self.ty(node),
            _ => {
                self.parts(node);
                TermId::UNKNOWN
            }
        }
    }

    pub(super) fn awaited(&mut self, promise: TermId) -> TermId {
        let value = self.walk.prelude_call(name!("__await"), &[promise]);
        self.walk.describe(value, Detail::Awaited(promise))
    }

    fn string(&mut self, node: Node<'t>) -> TermId {
        let is_plain = node.kind() == Syntax::String || node.children().all(|part| part.first().is_none());
        let mut piece = |part: Node<'t>| {
            part.first().map_or(Piece::Text(part.range()), |inner| Piece::Value(self.expression(inner)))
        };
        let pieces = (!is_plain).then(|| node.children().map(&mut piece).collect());
        let term = self.walk.add(Term::Text { of: name!("String") });
        match pieces {
            Some(pieces) => self.walk.describe(term, Detail::Join(pieces)),
            None => self.walk.describe_string(term, node.text(), node.start()),
        }
    }

    pub(super) fn literal(&mut self, ty: Name) -> TermId {
        self.walk.add(Term::Literal { ty, zero: false })
    }

    fn this(&mut self) -> TermId {
        let (super::scopes::Meaning::Local(this) | super::scopes::Meaning::Declared(this)) =
            self.meaning(name!("this"));
        if self.walk.term(this) == Term::Name(name!("this")) { self.walk.add(Term::This) } else { this }
    }

    fn wrapper(&mut self, node: Node<'t>, context: Context) -> TermId {
        let Some(inner) = node.wrapped() else { return TermId::UNKNOWN };
        let Some(ty) = node.cast_type() else { return self.expression_in(inner, context) };
        let ty = self.ty(ty);
        let expected = self.value_of(ty);
        let value = self.expression_in(inner, Context { expected, ..context });
        if node.kind() == Syntax::Satisfies { value } else { self.walk.add(Term::Cast { ty, value }) }
    }

    fn array(&mut self, node: Node<'t>, context: Context) -> TermId {
        let expected =
            if context.expected.is_known() { self.element(context.expected) } else { context.expected };
        let mut items = Vec::new();
        for item in node.children() {
            let value = if item.kind() == Syntax::Spread {
                let spread = self.optional(item.first());
                self.walk.imply(spread, name!("[Symbol.iterator]"), item.start());
                self.element(spread)
            } else {
                self.expression_in(item, Context { expected, ..context })
            };
            items.extend((items.len() < MAX_ITEMS).then_some(value));
        }
        let (listed, mut items) = (items.clone(), items);
        items.truncate(MAX_TYPED_ITEMS);
        items.dedup_by(|one, other| self.walk.term(*one) == self.walk.term(*other));
        let item = items.into_iter().reduce(|one, other| self.walk.add(Term::Either(one, other)));
        let array = self.walk.prelude_call(name!("__array"), item.as_slice());
        self.walk.describe(array, Detail::List(listed))
    }

    fn unary(&mut self, node: Node<'t>) -> TermId {
        let access = if node.token() == "delete" { Access::Write } else { Access::Read };
        node.first().map(|operand| self.chain(operand, access));
        self.note_tests(Some(node), node);
        match node.token() {
            "!" | "delete" => self.literal(name!("Boolean")),
            "typeof" => self.walk.add(Term::Text { of: name!("String") }),
            "void" => self.walk.add(Term::Null),
            _ => self.literal(name!("Number")),
        }
    }

    fn binary(&mut self, node: Node<'t>) -> TermId {
        let (mut tested, operations) = node.operations();
        let mut left = self.optional(tested);
        let (mut branch, mut last_operator) = (self.walk.branch(), "");
        for operation in operations {
            let (operator, right_node) = (operation.token(), operation.field(Field::Right));
            let right = if matches!(operator, "&&" | "||" | "??") {
                // In a run of one operator, all but the last operand have been assumed already.
                if operator != last_operator {
                    self.walk.join(branch, false);
                    (branch, tested) = (self.walk.branch(), operation.field(Field::Left));
                }
                self.note_tests(tested, node);
                self.assume(tested.filter(|_| operator != "??"), operator == "&&");
                self.optional(right_node)
            } else {
                self.optional(right_node)
            };
            (tested, last_operator) = (right_node, operator);
            left = self.operation(operator, left, right);
        }
        self.walk.join(branch, false);
        left
    }

    fn operation(&mut self, operator: &str, left: TermId, right: TermId) -> TermId {
        let is_text = |term| matches!(self.walk.term(term), Term::Text { .. });
        match operator {
            "&&" => right,
            "||" | "??" => {
                let either = self.walk.add(Term::Either(left, right));
                self.walk.describe(either, Detail::Or(left, right))
            }
            "+" => self.walk.sum(if is_text(right) { right } else { left }, left, right),
            "==" | "===" | "!=" | "!==" | "<" | "<=" | ">" | ">=" | "in" | "instanceof" => {
                self.literal(name!("Boolean"))
            }
            _ => self.literal(name!("Number")),
        }
    }

    fn ternary(&mut self, node: Node<'t>, context: Context) -> TermId {
        let condition = node.field(Field::Condition);
        self.optional(condition);
        self.note_tests(condition, node);
        let [one, other] = [(Field::Consequence, true), (Field::Alternative, false)].map(|(arm, holds)| {
            let branch = self.walk.branch();
            self.assume(condition, holds);
            let value = node.field(arm).map_or(TermId::UNKNOWN, |arm| self.expression_in(arm, context));
            self.walk.join(branch, false);
            value
        });
        self.walk.add(Term::Either(one, other))
    }

    fn assignment(&mut self, node: Node<'t>) -> TermId {
        let (Some(target), Some(source)) = (node.field(Field::Left), node.field(Field::Right)) else {
            self.parts(node);
            return TermId::UNKNOWN;
        };
        if let Some(exported) = self.commonjs_export(node, target, source) {
            return exported;
        }
        if matches!(target.kind(), Syntax::ObjectPattern | Syntax::ArrayPattern) {
            let value = self.expression(source);
            self.assign_pattern(target, value);
            return value;
        }
        let old = self.chain(target, Access::Write);
        let last_name =
            if target.kind() == Syntax::Identifier { Some(target) } else { target.field(Field::Name) };
        let holder = last_name.map_or(Name::EMPTY, Node::as_name);
        let new = self.expression_in(source, Context { holder, expected: old });
        let value = match node.token() {
            "=" => new,
            "||=" | "??=" | "&&=" => self.walk.add(Term::Either(old, new)),
            "+=" => {
                let sum = self.walk.sum(old, old, new);
                self.walk.assigned(old, sum);
                return old;
            }
            _ => return old,
        };
        if !matches!(self.walk.term(old), Term::Local(_)) {
            self.walk.assigned(old, value);
        }
        match target.kind() {
            Syntax::Identifier => self.assign(holder, value),
            _ => self.assigned_field(node, target, value),
        }
        value
    }
}
