//! The shapes of syntax that extraction and lowering both read.

use smallvec::SmallVec;

use super::grammar::{Field, Node, Syntax};
use crate::facts::Name;

impl<'t> Node<'t> {
    /// The text of an identifier or a key, or of a string without its quotes.
    pub(super) fn unquoted(self) -> &'t str {
        let text = self.text();
        if self.kind() == Syntax::String {
            text.get(1..text.len().saturating_sub(1)).unwrap_or("")
        } else {
            text
        }
    }

    pub(super) fn as_name(self) -> Name {
        Name::new(self.unquoted())
    }

    pub(super) fn is_function_value(self) -> bool {
        matches!(self.kind(), Syntax::Arrow | Syntax::FunctionValue)
    }

    /// What parentheses, a cast or `!` hold.
    pub(super) fn wrapped(self) -> Option<Node<'t>> {
        use Syntax::*;
        match self.kind() {
            Parenthesized | NonNull | As | Satisfies => self.first(),
            Assertion => self.children().last(),
            _ => None,
        }
    }

    /// The expression without its parentheses, casts and `!`.
    pub(super) fn bare(self) -> Node<'t> {
        std::iter::successors(Some(self), |node| node.wrapped()).last().unwrap_or(self)
    }

    /// The type that a cast or `satisfies` names. `as const` names none.
    pub(super) fn cast_type(self) -> Option<Node<'t>> {
        match self.kind() {
            Syntax::As | Syntax::Satisfies => self.children().nth(1),
            Syntax::Assertion => self.first()?.first(),
            _ => None,
        }
    }

    /// Where a chain of members and calls starts, and its links from the last to the first.
    pub(super) fn links(mut self) -> (Node<'t>, SmallVec<[Node<'t>; 8]>) {
        use Syntax::*;
        let mut links = SmallVec::<[Node; 8]>::new();
        loop {
            let inner = match self.kind() {
                Member | Subscript => self.field(Field::Object),
                Call | New => self.field(Field::Callee),
                Instantiation => self.first(),
                // The grammar reads `await f<T>(x)` and `!f!(x)` as calls of `await f` and `(!f)!`.
                Await | Unary
                    if links
                        .last()
                        .is_some_and(|outer| matches!(outer.kind(), Call | NonNull | Await | Unary)) =>
                {
                    self.first()
                }
                _ if matches!(self.bare().kind(), Object | Array | Arrow | FunctionValue) => None,
                _ => self.wrapped(),
            };
            let Some(inner) = inner else { return (self, links) };
            links.push(std::mem::replace(&mut self, inner));
        }
    }

    /// The name in a JSX tag, unless it is that of a plain element such as `div`.
    pub(super) fn component(self) -> Option<Node<'t>> {
        let name = self.field(Field::Name)?;
        (name.kind() == Syntax::Member || !name.text().starts_with(char::is_lowercase)).then_some(name)
    }

    /// The leftmost operand of a run of binary operators, and each operation from the inside out.
    pub(super) fn operations(self) -> (Option<Node<'t>>, Vec<Node<'t>>) {
        let (mut operand, mut operations) = (Some(self), Vec::new());
        while let Some(operation) = operand.filter(|node| node.kind() == Syntax::Binary) {
            operations.push(operation);
            operand = operation.field(Field::Left);
        }
        operations.reverse();
        (operand, operations)
    }

    /// The identifiers that a pattern binds, in order.
    pub(super) fn bound_names(self, names: &mut Vec<Node<'t>>) {
        match self.kind() {
            Syntax::Identifier => names.push(self),
            Syntax::ObjectPattern | Syntax::ArrayPattern | Syntax::Rest => {
                self.children().for_each(|part| part.bound_names(names));
            }
            Syntax::Pair => self.fields(Field::Value).for_each(|part| part.bound_names(names)),
            Syntax::Defaulted => self.fields(Field::Left).for_each(|part| part.bound_names(names)),
            _ => {}
        }
    }

    /// The identifiers that `var` binds anywhere in a function's body, whose scope is all of it.
    pub(super) fn var_names(self) -> Vec<Node<'t>> {
        use Syntax::*;
        let (mut names, mut pending) = (Vec::new(), self.children().collect::<Vec<_>>());
        while let Some(node) = pending.pop() {
            match node.kind() {
                Var => {
                    let patterns = node.children().filter_map(|declarator| declarator.field(Field::Name));
                    patterns.for_each(|pattern| pattern.bound_names(&mut names));
                }
                Switch => pending.extend(node.fields(Field::Body).flat_map(Node::children)),
                Block | If | Else | Case | For | ForEach | While | Do | Try | Catch | Finally | With
                | Labeled => {
                    let pattern = node.field(Field::Left).filter(|_| node.has_token("var"));
                    pattern.into_iter().for_each(|pattern| pattern.bound_names(&mut names));
                    pending.extend(node.children());
                }
                _ => {}
            }
        }
        names
    }

    /// The parameters of a function of any form.
    pub(super) fn parameters(self) -> impl Iterator<Item = Node<'t>> {
        let listed = self.fields(Field::Parameters).flat_map(Node::children);
        let all = listed.chain(self.field(Field::Parameter));
        all.filter(|node| !matches!(node.kind(), Syntax::Decorator | Syntax::Error))
    }

    /// The pattern of a parameter, and its default.
    pub(super) fn pattern_and_default(self) -> (Node<'t>, Option<Node<'t>>) {
        match self.kind() {
            Syntax::Parameter => (self.field(Field::Pattern).unwrap_or(self), self.field(Field::Value)),
            Syntax::Defaulted => (self.field(Field::Left).unwrap_or(self), self.field(Field::Right)),
            _ => (self, None),
        }
    }
}
