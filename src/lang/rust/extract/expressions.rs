//! Expressions: their sites, and the terms that say their types.

use smallvec::SmallVec;

use super::{Extractor, name_of};
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::details::Detail;

impl Extractor<'_> {
    /// An expression whose value is taken, so that a variable which stands alone there is given away.
    pub(super) fn value(&mut self, node: Node) -> TermId {
        let value = self.expression(node, Access::Read);
        if let (Syntax::Identifier, Term::Local(local)) = (node.kind(), self.walk.term(value)) {
            self.moved.insert((self.walk.owner(), local));
        }
        value
    }

    pub(super) fn value_in(&mut self, node: Node, field: Field) -> TermId {
        node.field(field).map_or(TermId::UNKNOWN, |inner| self.value(inner))
    }

    pub(super) fn values<'n>(&mut self, nodes: impl Iterator<Item = Node<'n>>) -> TermList {
        nodes.map(|node| self.value(node)).collect()
    }

    /// `access` is what is done to the place that the expression names, and to the places that hold it.
    pub(super) fn expression(&mut self, mut node: Node, mut access: Access) -> TermId {
        self.depth += 1;
        let mut links = SmallVec::<[(Node, Access); 4]>::new();
        while let Some(inner) = node.chained() {
            links.push((node, access));
            if (node.kind(), access) != (Syntax::Member, Access::Write) {
                access = Access::Read;
            }
            node = inner;
        }
        let start = self.operand(node, access);
        let value =
            links.into_iter().rev().fold(start, |object, (link, access)| self.link(link, object, access));
        self.depth -= 1;
        value
    }

    fn link(&mut self, node: Node, object: TermId, access: Access) -> TermId {
        match node.kind() {
            Syntax::Member => {
                let Some(name) = node.field(Field::Name) else { return TermId::UNKNOWN };
                let field = self.member(object, name_of(name));
                self.site(name, access, field);
                field
            }
            Syntax::Call => self.method_call(node, object),
            Syntax::Try | Syntax::Await => {
                let (lowered, method) = if node.kind() == Syntax::Try {
                    (name!("unwrap"), "?")
                } else {
                    (name!("__await"), "await")
                };
                let value = self.walk.implied_call(object, lowered, &[]);
                self.imply(method, self.range(node).end - 1, [object, TermId::UNKNOWN]);
                value
            }
            _ => {
                let right = self.value_in(node, Field::Right);
                self.imply_operator(node, node.token(), [object, right]);
                match node.token() {
                    "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => self.literal(name!("bool")),
                    op => self.walk.add(Term::Binary { op: Name::new(op), left: object, right }),
                }
            }
        }
    }

    fn operand(&mut self, node: Node, access: Access) -> TermId {
        match node.kind() {
            kind if kind.is_path() => self.used_path(node, access),
            Syntax::Integer | Syntax::Float => self.literal(number_type(node)),
            Syntax::Boolean => self.literal(name!("bool")),
            Syntax::Character => {
                self.literal(if node.text().starts_with('b') { name!("u8") } else { name!("char") })
            }
            Syntax::String if node.text().starts_with('b') => {
                let byte = self.literal(name!("u8"));
                self.walk.prelude_call(name!("__array"), &[byte])
            }
            Syntax::String => {
                let term = self.literal(name!("str"));
                self.walk.describe_string(term, node.text(), self.start(node))
            }
            Syntax::Call => self.call(node),
            Syntax::Macro => self.invocation(node),
            Syntax::Construction => self.construction(node),
            Syntax::Closure => self.closure(node),
            Syntax::Index => self.index(node, access),
            Syntax::Assignment | Syntax::Update => self.assignment(node),
            Syntax::Unary if node.token() == "*" => {
                let operand = node.first().map_or(TermId::UNKNOWN, |inner| self.expression(inner, access));
                let pointee = self.walk.add(Term::Unary { op: UnaryOp::Deref, operand });
                self.imply_operator(
                    node,
                    if access == Access::Read { "unary *" } else { "unary * =" },
                    [operand, TermId::UNKNOWN],
                );
                pointee
            }
            Syntax::Unary if let Some(inner) = node.first() => {
                let left = self.expression(inner, access);
                let op = if node.token() == "!" { name!("unary !") } else { name!("unary -") };
                self.imply_operator(node, &op, [left, TermId::UNKNOWN]);
                self.walk.add(Term::Binary { op, left, right: TermId::UNKNOWN })
            }
            Syntax::Unary | Syntax::Parenthesized | Syntax::WrappedBlock => {
                node.first().map_or(TermId::UNKNOWN, |inner| self.expression(inner, access))
            }
            Syntax::Reference => {
                let access =
                    if node.child(Syntax::Mutable).is_some() { Access::Address } else { Access::Read };
                node.field(Field::Value).map_or(TermId::UNKNOWN, |inner| self.expression(inner, access))
            }
            Syntax::Cast => {
                let (value, ty) = (self.value_in(node, Field::Value), self.type_in(node, Field::Type));
                self.walk.add(Term::Cast { ty, value })
            }
            Syntax::Tuple => {
                let items: TermList = node.operands().map(|item| self.expression(item, access)).collect();
                self.walk.list(&items)
            }
            Syntax::Array | Syntax::Range => {
                let first = self.values(node.operands()).first().copied().unwrap_or_default();
                let maker = if node.kind() == Syntax::Array { name!("__array") } else { name!("__range") };
                self.walk.prelude_call(maker, &[first])
            }
            Syntax::Block => self.scoped(|this| this.statements(node)),
            Syntax::DeferredBlock => {
                let value = node.first().map_or(TermId::UNKNOWN, |block| self.value(block));
                let output = self.walk.add(Term::TypeOf(value));
                let ty = if node.token() == "async" { self.future_of(output) } else { TermId::UNKNOWN };
                self.instance(ty)
            }
            Syntax::LetCondition => self.let_statement(node),
            Syntax::If => self.conditional(node),
            Syntax::Match => self.match_expression(node),
            Syntax::While | Syntax::Loop | Syntax::For => self.repetition(node),
            Syntax::Return | Syntax::Break | Syntax::Continue => self.jump(node),
            _ => {
                self.statements(node);
                TermId::UNKNOWN
            }
        }
    }

    fn call(&mut self, node: Node) -> TermId {
        let Some(function) = node.field(Field::Function) else { return TermId::UNKNOWN };
        let callee = if function.kind().is_path() {
            self.value_path(function)
        } else {
            // Through a local, so that `(self.hook)()` is not taken for a method.
            let value = self.value(function);
            self.walk.bind(Name::EMPTY, TermId::UNKNOWN, value)
        };
        let arguments = self.values(node.listed(Field::Arguments));
        let call = self.walk.call(callee, &arguments);
        self.walk.describe(call, Detail::End(self.range(node).end));
        if let Some(name) = function.last_name() {
            self.site(name, Access::Call, call);
            if let ("drop", &[value]) = (name.text(), &*arguments) {
                self.imply("drop", self.start(name), [value, TermId::UNKNOWN]);
            }
        }
        call
    }

    fn method_call(&mut self, node: Node, object: TermId) -> TermId {
        let Some(function) = node.field(Field::Function) else { return TermId::UNKNOWN };
        let Some(name) = function.last_name() else { return TermId::UNKNOWN };
        let method = self.member(object, name_of(name));
        let callee = self.with_type_arguments(method, function);
        let arguments = self.values(node.listed(Field::Arguments));
        let call = self.walk.call(callee, &arguments);
        self.site(name, Access::Call, call);
        if arguments.is_empty() {
            self.imply_by_method(name, object, callee);
        } else {
            self.walk.describe(call, Detail::End(self.range(node).end));
        }
        self.learn_from_insertion(object, name.text(), &arguments);
        if matches!(name.text(), "get" | "get_mut")
            && node.listed(Field::Arguments).any(|it| it.kind() == Syntax::Range)
        {
            let part = self.walk.implied_call(object, name!("__get_part"), &[]);
            return self.walk.add(Term::Either(part, call));
        }
        self.collected(callee, call).unwrap_or(call)
    }

    fn construction(&mut self, node: Node) -> TermId {
        let Some(path) = node.field(Field::Name) else { return TermId::UNKNOWN };
        let ty = self.item_path(path);
        let (mut names, mut fields) = (Vec::new(), TermList::new());
        for field in node.listed(Field::Body) {
            let (name, value) = match field.kind() {
                Syntax::FieldValue => (field.field(Field::Name), field.field(Field::Value)),
                Syntax::Shorthand => (field.operands().last(), field.operands().last()),
                _ if field.text().starts_with("..") => (None, field.first()),
                _ => (None, Some(field)),
            };
            let value = value.map_or(TermId::UNKNOWN, |value| self.value(value));
            if let Some(name) = name {
                names.push(name);
                fields.push(self.walk.add(Term::Named { name: name_of(name), value }));
            } else if field.text().starts_with("..") {
                fields.push(self.walk.add(Term::Unary { op: UnaryOp::Spread, operand: value }));
            }
        }
        let value = self.walk.with_arguments(&fields, |args| Term::Construct { ty, args });
        if let Some(name) = path.last_name() {
            self.site(name, Access::Init, value);
        }
        let opened = self.walk.add(Term::Unpack { value, pattern: ty });
        for name in names {
            let field = self.member(opened, name_of(name));
            self.site(name, Access::Init, field);
        }
        value
    }

    fn index(&mut self, node: Node, access: Access) -> TermId {
        let mut operands = node.operands();
        let (Some(object), Some(index)) = (operands.next(), operands.last()) else { return TermId::UNKNOWN };
        let object = self.expression(object, if access == Access::Write { access } else { Access::Read });
        let key = self.value(index);
        let element = self.walk.implied_call(object, name!("index"), &[key]);
        self.imply_operator(
            node,
            if matches!(access, Access::Write | Access::Address) { "[]=" } else { "[]" },
            [object, key],
        );
        if index.kind() != Syntax::Range {
            return element;
        }
        let part = self.walk.implied_call(object, name!("__part"), &[]);
        self.walk.add(Term::Either(part, element))
    }

    fn assignment(&mut self, node: Node) -> TermId {
        let value = self.value_in(node, Field::Right);
        if let Some(left) = node.field(Field::Left).filter(|left| left.text() != "_") {
            let target = self.expression(left, Access::Write);
            if node.kind() == Syntax::Assignment && matches!(self.walk.term(value), Term::Call { .. }) {
                self.walk.add(Term::Binary { op: name!("="), left: target, right: value });
            }
            if node.kind() == Syntax::Update {
                self.imply_operator(node, node.token(), [target, value]);
            }
            if node.kind() == Syntax::Assignment {
                self.walk.assigned(target, value);
            }
            self.learn_from_assignment(target, value);
        }
        TermId::EMPTY
    }
}

/// The suffix of a number, else the type that the language falls back to.
fn number_type(number: Node) -> Name {
    let text = number.text();
    match text.find(|it| matches!(it, 'u' | 'i') || (it == 'f' && !text.starts_with("0x"))) {
        Some(suffix) => Name::new(&text[suffix..]),
        None if number.kind() == Syntax::Float => name!("f64"),
        None => name!("i32"),
    }
}
