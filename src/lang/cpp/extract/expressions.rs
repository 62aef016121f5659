//! Lowers expressions to terms, giving each name that they use its site.

use smallvec::SmallVec;

use super::Extractor;
use super::frame::Spelled;
use super::grammar::{Field, Node, Syntax};
use super::literals::{character_type, number};
use super::paths::{Before, Path, unqualified};
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::lang::cpp::preprocess::LAUNCH;
use crate::name;

impl Extractor<'_> {
    pub(super) fn expression(&mut self, node: Node) -> TermId {
        self.accessed(node, Access::Read)
    }

    pub(super) fn operand(&mut self, node: Option<Node>) -> TermId {
        node.map(|node| self.expression(node)).unwrap_or_default()
    }

    /// Finds the sites of an expression whose value is not needed, making few terms.
    pub(super) fn discard(&mut self, mut node: Node) {
        if !self.is_c && node.kind() != Syntax::Identifier {
            self.expression(node);
            return;
        }
        if node.kind() == Syntax::Binary {
            let mut links = SmallVec::<[Node; 8]>::new();
            while let Some(left) = node.field(Field::Left).filter(|_| node.kind() == Syntax::Binary) {
                links.push(node);
                node = left;
            }
            if !links.is_empty() {
                self.item(node);
            }
            let operands = links.iter().rev().flat_map(|link| link.children());
            return operands.filter(|it| it.role() != Field::Left).for_each(|operand| self.item(operand));
        }
        match node.kind() {
            Syntax::Unary if node.token() == "!" => self.items(node),
            Syntax::Identifier if self.frame.builder.local(Name::new(node.text())).is_some() => {}
            _ => _ = self.expression(node),
        }
    }

    fn accessed(&mut self, node: Node, access: Access) -> TermId {
        let path = self.value_path(node, access);
        self.used(path, access)
    }

    /// Lowers an expression but for the site of the name that it ends in. `access` is how it is used.
    pub(super) fn value_path(&mut self, node: Node, access: Access) -> Path {
        if node.kind().is_path() {
            return self.path(node, Before::Value);
        }
        let term = match node.kind() {
            Syntax::Number if node.text() == "{}" => return TermId::EMPTY.into(),
            Syntax::Number => number(node.text()),
            Syntax::Character => Term::Literal { ty: character_type(node.text()), zero: false },
            Syntax::Boolean => Term::Literal { ty: name!("bool"), zero: false },
            Syntax::String => Term::Text { of: character_type(node.text()) },
            Syntax::Strings => {
                self.items(node);
                Term::Text { of: character_type(node.child(Syntax::String).map_or("", Node::text)) }
            }

            Syntax::Null => Term::Null,
            Syntax::This => Term::This,
            Syntax::Member => return self.member(node, access),
            Syntax::Parenthesized => {
                self.errors_in(node);
                return node.first().map(|inner| self.value_path(inner, access)).unwrap_or_default();
            }
            _ => return self.compound(node, access).into(),
        };
        self.add(term).into()
    }

    /// Lowers an expression that is made of others, and does not end in a name.
    fn compound(&mut self, node: Node, access: Access) -> TermId {
        let lower = match node.kind() {
            Syntax::Binary => return self.binary_chain(node),
            Syntax::Comma => return self.comma_chain(node),
            Syntax::InitializerList => return self.arguments_for(TermId::UNKNOWN, node),
            Syntax::Subscript => return self.subscript(node, access),
            Syntax::Call => Self::call,
            Syntax::Unary => Self::unary,
            Syntax::Assignment => Self::assignment,
            Syntax::Conditional => Self::conditional,
            Syntax::Cast => Self::cast,
            Syntax::Sizeof | Syntax::Offsetof => Self::size,
            Syntax::New => Self::new_expression,
            Syntax::CompoundLiteral => Self::compound_literal,
            Syntax::Lambda => Self::lambda,
            Syntax::PackExpansion => Self::type_or_value,
            _ => {
                self.item(node);
                return TermId::UNKNOWN;
            }
        };
        self.errors_in(node);
        lower(self, node)
    }

    fn member(&mut self, node: Node, access: Access) -> Path {
        self.errors_in(node);
        let operator = node.token();
        let arrow = operator == "->";
        let access = if arrow { Access::Read } else { access };
        let object = node.field(Field::Argument).map(|it| self.accessed(it, access)).unwrap_or_default();
        let Some(member) = node.field(Field::Member) else { return Path::default() };
        if operator == ".*" {
            let right = self.expression(member);
            return self.add(Term::Binary { op: name!(".*"), left: object, right }).into();
        }
        if member.kind() != Syntax::Qualified {
            return self.path(member, Before::Object { object, arrow });
        }
        // `object.Base::name` looks the name up in the base.
        let (ty, last) = (self.qualifier(member), unqualified(member));
        let object = self.add(Term::Cast { ty, value: object });
        self.path(last, Before::Object { object, arrow: false })
    }

    fn subscript(&mut self, node: Node, access: Access) -> TermId {
        self.errors_in(node);
        let object = node.field(Field::Argument).map(|it| self.accessed(it, access)).unwrap_or_default();
        let index = match node.field(Field::Indices) {
            Some(indices) => indices.children().map(|it| self.expression(it)).last().unwrap_or_default(),
            None => self.operand(node.field(Field::Index)),
        };
        let item = self.add(Term::Index { object, index });
        self.imply_subscript(node.field(Field::Indices).unwrap_or(node).start(), item, object);
        item
    }

    fn call(&mut self, node: Node) -> TermId {
        let (Some(function), Some(arguments)) = (node.field(Field::Function), node.field(Field::Arguments))
        else {
            return TermId::UNKNOWN;
        };
        if let Some(ty) = self.cast_target(function) {
            let value = arguments.children().map(|it| self.expression(it)).last().unwrap_or_default();
            return self.add(Term::Cast { ty, value });
        }
        let mut callee = self.callee(function, node);
        if function.kind() == Syntax::Parenthesized && matches!(self.term(callee.term), Term::Name(_)) {
            callee.term = self.add(Term::Unary { op: UnaryOp::Parenthesised, operand: callee.term });
        }
        let args = self.arguments_for(TermId::UNKNOWN, arguments);
        if let Some(name) = callee.last.filter(|_| !self.is_c) {
            self.imply_forwarding(name, callee.term, args);
            self.python_class(callee.term, arguments);
            self.python_member(callee.term, args, arguments);
        }
        self.called(callee, Term::Call { callee: callee.term, args })
    }

    fn callee(&mut self, mut function: Node, call: Node) -> Path {
        // `(*pointer)(…)` calls what the pointer names.
        if let (Syntax::Parenthesized, Some(inner)) = (function.kind(), function.first())
            && inner.kind() == Syntax::Unary
            && inner.token() == "*"
        {
            function = inner.field(Field::Argument).unwrap_or(function);
        }
        let is_launch = |it: &Node| it.first().is_some_and(|first| first.text() == LAUNCH);
        if let Some(configuration) = function.field(Field::Indices).filter(is_launch) {
            self.items(configuration);
            function = function.field(Field::Argument).unwrap_or(function);
        }
        let path = self.value_path(function, Access::Read);
        let is_operator =
            |last: Spelled| matches!(&*last.name, "typeid" | "noexcept" | "_Static_assert" | "static_assert");
        if call.start() == function.start() && path.last.is_some_and(is_operator) {
            Path::default()
        } else {
            path
        }
    }

    /// The type to which `static_cast<T>`, `int` or `(T)` converts, when it stands as a callee.
    fn cast_target(&mut self, function: Node) -> Option<TermId> {
        match function.kind() {
            Syntax::Primitive => Some(self.named_type(function)),
            Syntax::TemplateFunction => {
                let keyword = function.field(Field::Name)?.text().strip_suffix("_cast")?;
                let ty = function.field(Field::Arguments)?.first()?;
                matches!(keyword, "static" | "dynamic" | "const" | "reinterpret")
                    .then(|| self.type_or_value(ty))
            }
            Syntax::Parenthesized => {
                let name = function.first().filter(|name| self.is_known_type(*name))?;
                Some(self.named_type(name))
            }
            _ => None,
        }
    }

    fn cast(&mut self, node: Node) -> TermId {
        let (Some(ty), Some(value)) = (node.field(Field::Type), node.field(Field::Value)) else {
            return TermId::UNKNOWN;
        };
        if let Some(term) = self.false_cast(ty, value) {
            return term;
        }
        let (ty, value) = (self.described_type(ty), self.expression(value));
        self.add(Term::Cast { ty, value })
    }

    fn unary(&mut self, node: Node) -> TermId {
        let (op, access) = match node.token() {
            "*" => (UnaryOp::Deref, Access::Read),
            "&" => (UnaryOp::AddressOf, Access::Address),
            "!" | "not" => (UnaryOp::Not, Access::Read),
            "++" | "--" => (UnaryOp::Step, Access::Write),
            "co_await" => {
                self.marker(name!("co_await"), node);
                (UnaryOp::Await, Access::Read)
            }
            _ => (UnaryOp::Arithmetic, Access::Read),
        };
        let operand = node.field(Field::Argument).map(|it| self.accessed(it, access)).unwrap_or_default();
        let result = self.add(Term::Unary { op, operand });
        // The form that follows its operand takes a number too.
        let is_postfix =
            op == UnaryOp::Step && !self.is_c && node.first().is_some_and(|it| it.start() == node.start());
        let right = is_postfix.then(|| self.add(Term::Literal { ty: name!("int"), zero: false }));
        let operation = right.map_or(result, |right| {
            self.add(Term::Binary { op: Name::new(node.token()), left: operand, right })
        });
        self.imply_operator(node, operation, &[operand]);
        result
    }

    fn binary_chain(&mut self, last: Node) -> TermId {
        let is_link = |node: &Node| node.kind() == Syntax::Binary;
        let links: SmallVec<[Node; 8]> =
            std::iter::successors(Some(last), |link| link.field(Field::Left).filter(is_link)).collect();
        let mut left = self.operand(links.last().and_then(|first| first.field(Field::Left)));
        for &link in links.iter().rev() {
            self.errors_in(link);
            let right = self.operand(link.field(Field::Right));
            let operation = self.add(Term::Binary { op: Name::new(link.token()), left, right });
            self.imply_operator(link, operation, &[left, right]);
            left = operation;
        }
        left
    }

    fn comma_chain(&mut self, node: Node) -> TermId {
        let operands = comma_operands(node);
        let Some((&last, earlier)) = operands.split_last() else { return TermId::UNKNOWN };
        earlier.iter().for_each(|&operand| self.item(operand));
        self.expression(last)
    }

    fn assignment(&mut self, node: Node) -> TermId {
        let left = node.field(Field::Left).map(|it| self.accessed(it, Access::Write)).unwrap_or_default();
        let right = match node.field(Field::Right) {
            Some(list) if list.kind() == Syntax::InitializerList => self.braced(left, list),
            right => self.operand(right),
        };
        let operation = self.add(Term::Binary { op: Name::new(node.token()), left, right });
        self.imply_operator(node, operation, &[left]);
        operation
    }

    /// Reads a condition.
    pub(super) fn test(&mut self, node: Node) {
        if self.is_c || !(node.kind().is_path() || node.kind() == Syntax::Member) {
            return self.item(node);
        }
        let value = self.expression(node);
        self.imply_test(node.start(), value);
    }

    fn conditional(&mut self, node: Node) -> TermId {
        node.fields(Field::Condition).for_each(|condition| self.test(condition));
        let first = self.operand(node.field(Field::Consequence));
        let second = self.operand(node.field(Field::Alternative));
        self.add(Term::Either(first, second))
    }

    /// Lowers `sizeof`, `alignof` and `offsetof`.
    fn size(&mut self, node: Node) -> TermId {
        let ty = node.field(Field::Type).map(|ty| self.type_or_value(ty)).unwrap_or_default();
        for value in node.fields(Field::Value) {
            match value
                .first()
                .filter(|&name| value.kind() == Syntax::Parenthesized && self.is_known_type(name))
            {
                Some(name) => _ = self.named_type(name),
                None => self.item(value),
            }
        }
        if let Some(member) = node.field(Field::Member) {
            let object = self.add(Term::Construct { ty, args: TermId::EMPTY });
            let path = self.path(member, Before::Object { object, arrow: false });
            self.used(path, Access::Address);
        }
        self.add(Term::Literal { ty: name!("unsigned long"), zero: false })
    }
}

/// The operands of `a, b, c`, or the node itself if it has no comma.
pub fn comma_operands(node: Node) -> SmallVec<[Node; 8]> {
    let mut operands = SmallVec::new();
    let mut rest = Some(node);
    while let Some(link) = rest.filter(|it| it.kind() == Syntax::Comma) {
        operands.extend(link.children().filter(|it| it.role() != Field::Right));
        rest = link.field(Field::Right);
    }
    operands.extend(rest);
    operands
}
