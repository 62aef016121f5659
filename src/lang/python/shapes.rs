//! Reads the shapes in Python's syntax tree that both extraction and lowering need.

use super::grammar::{Field, Node, Syntax};

impl<'t> Node<'t> {
    /// The node without the brackets and other wrappers around it.
    pub(super) fn bare(mut self) -> Node<'t> {
        while let Some(inner) = self.first().filter(|_| self.kind() == Syntax::Parenthesized) {
            self = inner;
        }
        self
    }

    /// A field of this node, if the node is of a kind.
    pub(super) fn field_of(self, kind: Syntax, field: Field) -> Option<Node<'t>> {
        if self.kind() == kind { self.field(field) } else { None }
    }

    /// The colon that ends the head of a compound statement or a clause.
    pub(super) fn colon(self) -> Option<Node<'t>> {
        self.children_and_tokens().find(|it| it.kind() == Syntax::Token && it.text() == ":")
    }

    /// The grammar gives a block the comments that follow it.
    pub(super) fn end_of_code(mut self) -> usize {
        while let Some(last) = self.children_and_tokens().filter(|it| it.start() < it.end()).last() {
            self = last;
        }
        self.end()
    }

    pub(super) fn decorators(self) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(|it| it.kind() == Syntax::Decorator).filter_map(Node::first)
    }

    /// The parameters of a function or a lambda.
    pub(super) fn parameters(self) -> impl Iterator<Item = Node<'t>> {
        let listed = self.field(Field::Parameters).into_iter().flat_map(Node::children);
        listed.filter(|it| !matches!(it.kind(), Syntax::Separator | Syntax::Error))
    }

    /// The identifiers that an import statement binds.
    pub(super) fn imported_names(self) -> impl Iterator<Item = Node<'t>> {
        self.fields(Field::Name).filter_map(|it| it.field(Field::Alias).or(it.first()))
    }

    /// `c` in `a.b.c` or `c`.
    pub(super) fn last_identifier(self) -> Option<Node<'t>> {
        match self.kind() {
            Syntax::Identifier => Some(self),
            Syntax::Attribute | Syntax::MemberType | Syntax::Dotted => self.children().last(),
            _ => None,
        }
    }

    /// The text of [`Self::last_identifier`], or none.
    pub(super) fn last_word(self) -> &'t str {
        self.last_identifier().map_or("", Node::text)
    }

    /// The last word of what a call calls; none for any other node.
    pub(super) fn callee_word(self) -> &'t str {
        self.field(Field::Value).filter(|_| self.kind() == Syntax::Call).map_or("", Node::last_word)
    }

    /// The arguments of a call, or the bases of a class.
    pub(super) fn arguments(self) -> impl Iterator<Item = Node<'t>> {
        let list = self.field(Field::Arguments);
        let generator = list.filter(|list| list.kind() == Syntax::Generator);
        list.filter(|_| generator.is_none()).into_iter().flat_map(Node::children).chain(generator)
    }

    pub(super) fn positional_arguments(self) -> impl Iterator<Item = Node<'t>> {
        self.arguments().filter(|it| it.kind() != Syntax::Keyword)
    }

    pub(super) fn keyword_argument(self, keyword: &str) -> Option<Node<'t>> {
        let is_it =
            |it: &Node| it.field_of(Syntax::Keyword, Field::Name).is_some_and(|name| name.text() == keyword);
        self.arguments().find(is_it)?.field(Field::Value)
    }

    /// What stands between the quotes of a string that has no fields.
    pub(super) fn string_content(self) -> Option<Node<'t>> {
        let is_plain = self.kind() == Syntax::String && self.children().count() == 3;
        self.child(Syntax::StringContent).filter(|_| is_plain)
    }

    /// The operands of a chain such as `a + b - c`, in order, each with the operator before it.
    pub(super) fn operands(self) -> Vec<(&'t str, Node<'t>)> {
        let (mut operands, mut next) = (Vec::new(), Some(self));
        while let Some(link) = next.filter(|link| link.kind() == self.kind()) {
            operands.extend(link.field(Field::Right).map(|right| (link.token(), right)));
            next = link.field(Field::Left);
        }
        operands.extend(next.map(|first| ("", first)));
        operands.reverse();
        operands
    }

    /// What a chain such as `a.b()[c]` starts with, and its links from the first to this one.
    pub(super) fn links(self) -> (Node<'t>, Vec<Node<'t>>) {
        let (mut head, mut links) = (self, Vec::new());
        while let Some(inner) = head.field(Field::Value).filter(|_| head.kind().is_postfix()) {
            links.push(head);
            head = inner;
        }
        links.reverse();
        (head, links)
    }

    /// The name of a parameter, with any stars before it.
    pub(super) fn parameter_pattern(self) -> Node<'t> {
        self.first().filter(|_| self.kind() == Syntax::Parameter).unwrap_or(self)
    }

    /// The value and the target of a `with` item or an `except` clause's `value as target`.
    pub(super) fn value_and_alias(self) -> (Node<'t>, Option<Node<'t>>) {
        let node = self.bare();
        match node.first() {
            Some(value) if node.kind() == Syntax::As => (value, node.field(Field::Alias)),
            _ => (node, None),
        }
    }

    /// The identifiers that an assignment to this target binds.
    pub(super) fn target_names(self, names: &mut Vec<Node<'t>>) {
        match self.kind() {
            Syntax::Identifier => names.push(self),
            Syntax::Tuple | Syntax::List | Syntax::Splat | Syntax::DoubleSplat | Syntax::Parenthesized => {
                self.children().for_each(|part| part.target_names(names));
            }
            _ => {}
        }
    }

    /// The identifier that this part of a `case` pattern captures into, its own parts aside.
    pub(super) fn capture(self) -> Option<Node<'t>> {
        let last = self.children().last()?;
        let name = match (self.kind(), last.kind()) {
            (Syntax::Pattern | Syntax::KeywordPattern, Syntax::Dotted) if last.children().count() == 1 => {
                last
            }
            (Syntax::SplatPattern | Syntax::As, Syntax::Identifier) => last,
            _ => return None,
        };
        (name.text() != "_").then_some(name)
    }
}
