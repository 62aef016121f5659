//! Lowers expressions.

use std::iter::successors;

use super::Lowering;
use crate::flow::{Argument, Arm, Call, OpId};
use crate::lang::cpp::extract::comma_operands;
use crate::lang::cpp::extract::grammar::{Field, Node, Syntax};
use crate::lang::cpp::extract::paths::last_identifier;

/// Functions of the standard libraries that never return.
fn never_returns(name: &str) -> bool {
    matches!(name, "abort" | "exit" | "_exit" | "_Exit" | "quick_exit" | "longjmp" | "siglongjmp")
        || matches!(name, "std::terminate" | "std::abort" | "std::exit" | "std::unreachable")
        || matches!(name, "std::rethrow_exception" | "__builtin_unreachable" | "__builtin_trap")
}

/// How many of its first arguments a function of the standard libraries takes by mutable reference.
fn references_taken(name: &str) -> usize {
    match name.strip_prefix("std::").unwrap_or(name) {
        "tie" => usize::MAX,
        "swap" | "getline" => 2,
        "exchange" | "advance" | "va_start" | "va_copy" | "va_arg" => 1,
        _ => 0,
    }
}

/// The links of `a + b + c` from the innermost out.
fn chain(node: Node) -> Vec<Node> {
    let links =
        successors(Some(node), |link| link.field(Field::Left).filter(|it| it.kind() == Syntax::Binary));
    let mut links: Vec<_> = links.collect();
    links.reverse();
    links
}

/// For `&&` and `||`, the value at which it stops.
fn stops_at(link: Node) -> Option<bool> {
    match link.token() {
        "&&" | "and" => Some(false),
        "||" | "or" => Some(true),
        _ => None,
    }
}

impl<'t> Lowering<'t> {
    pub(super) fn operand(&mut self, node: Option<Node<'t>>) -> OpId {
        node.map_or(OpId::NOTHING, |node| self.expression(node))
    }

    pub(super) fn expression(&mut self, node: Node<'t>) -> OpId {
        use Syntax::*;
        match node.kind() {
            Number | Character | String | Strings | Boolean | Null | Primitive | Sized | Auto | Specifier
            | Ignored | Sizeof | Offsetof | Decltype | RequiresExpression => OpId::NOTHING,
            Identifier | This | Qualified => self.read(node),
            TypeIdentifier | TypeDescriptor | TemplateType | TemplateFunction | Dependent => {
                self.locals_in(node)
            }
            Parenthesized => self.operand(node.first()),
            Cast => self.cast(node),
            Member | Subscript => self.part(node),
            Unary => self.unary(node),
            Binary => self.binary(node),
            Assignment => self.assignment(node),
            Comma => {
                let items = comma_operands(node).into_iter().map(|it| self.expression(it)).collect();
                self.flow.sequence(items)
            }
            Conditional => self.conditional(node),
            Call => self.call(node),
            New | CompoundLiteral => self.creation(node),
            InitializerPair => self.operand(node.field(Field::Value)),
            Lambda => self.lambda(node),
            Declaration | ExpressionStatement => self.simple(node),
            Block | If | Control | Do | RangeFor | Return | Jump | Case | Labeled => self.statement(node),
            Wrapper | Delete | Arguments | InitializerList | PackExpansion => {
                let parts = self.children(node);
                self.flow.compute(parts)
            }
            _ if node.first().is_none() && node.kind() != Error => OpId::NOTHING,
            _ => {
                let parts = self.children(node);
                self.flow.opaque(parts)
            }
        }
    }

    fn children(&mut self, node: Node<'t>) -> Vec<OpId> {
        node.children().map(|child| self.expression(child)).collect()
    }

    /// A shift whose value is dropped works on a stream: `out << x` may write `out`, and `in >> x` both.
    pub(super) fn for_effect(&mut self, node: Node<'t>) -> OpId {
        let links = if node.kind() == Syntax::Binary { chain(node) } else { Vec::new() };
        if links.is_empty() || !links.iter().all(|link| matches!(link.token(), "<<" | ">>")) {
            return self.expression(node);
        }
        let stream = self.operand(links[0].field(Field::Left));
        let mut arguments = vec![self.flow.address(stream).into()];
        for link in links {
            let value = self.operand(link.field(Field::Right));
            arguments.push(if link.token() == ">>" { self.flow.address(value) } else { value }.into());
        }
        let position = self.position(node.child(Syntax::Token).unwrap_or(node));
        self.flow.call(Call { position, callee: OpId::NOTHING, receiver: None, arguments })
    }

    /// The grammar also takes `(a) - b` for a cast.
    fn cast(&mut self, node: Node<'t>) -> OpId {
        match [self.operand(node.field(Field::Type)), self.operand(node.field(Field::Value))] {
            [OpId::NOTHING, value] => value,
            both => self.flow.compute(both.into()),
        }
    }

    /// `this->size` is the variable `size`, unless a local hides that.
    fn part(&mut self, node: Node<'t>) -> OpId {
        let object = node.field(Field::Argument);
        let is_own = |field: &Node| {
            object.is_some_and(|it| it.kind() == Syntax::This) && self.flow.local(field.text()).is_none()
        };
        if let Some(field) = node.field(Field::Member).filter(is_own) {
            return self.read(field);
        }
        let whole = self.operand(object);
        let index = self.operand(node.field(Field::Index).or(node.field(Field::Indices)));
        self.flow.part(whole, index)
    }

    fn unary(&mut self, node: Node<'t>) -> OpId {
        let operand = self.operand(node.field(Field::Argument));
        match node.token() {
            "++" | "--" => self.flow.update(operand, OpId::NOTHING),
            "*" => self.flow.part(operand, OpId::NOTHING),
            "&" => self.flow.address(operand),
            "!" | "not" => self.flow.not(operand),
            _ => self.flow.compute(vec![operand]),
        }
    }

    fn binary(&mut self, node: Node<'t>) -> OpId {
        let links = chain(node);
        let mut left = self.operand(links[0].field(Field::Left));
        for run in links.chunk_by(|&one, &next| stops_at(one) == stops_at(next)) {
            let mut operands = vec![left];
            for link in run {
                operands.push(self.operand(link.field(Field::Right)));
            }
            left = match stops_at(run[0]) {
                Some(false) => self.flow.all(operands),
                Some(true) => self.flow.any(operands),
                // Pointer arithmetic stays within what the pointer points to.
                None if run.iter().all(|link| matches!(link.token(), "+" | "-")) => {
                    let offset = self.flow.compute(operands.split_off(1));
                    self.flow.part(left, offset)
                }
                None => self.flow.compute(operands),
            };
        }
        left
    }

    fn assignment(&mut self, node: Node<'t>) -> OpId {
        let left = node.field(Field::Left);
        let value = self.operand(node.field(Field::Right));
        let is_tie =
            |call: &Node| call.field(Field::Function).is_some_and(|it| last_identifier(it).text() == "tie");
        if let Some(targets) = left.filter(is_tie).and_then(|call| call.field(Field::Arguments)) {
            let mut items = vec![self.flow.keep(value)];
            for target in targets.children() {
                let (target, part) = (self.expression(target), self.flow.again(items[0]));
                items.push(self.flow.assign(target, part));
            }
            return self.flow.sequence(items);
        }
        let target = self.operand(left);
        if node.token() == "=" { self.flow.assign(target, value) } else { self.flow.update(target, value) }
    }

    fn conditional(&mut self, node: Node<'t>) -> OpId {
        let test = self.operand(node.field(Field::Condition));
        let body = self.operand(node.field(Field::Consequence));
        let otherwise = self.operand(node.field(Field::Alternative));
        self.flow.choice(vec![Arm { test, body }], otherwise)
    }

    pub(super) fn arguments(&mut self, list: Option<Node<'t>>) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for node in list.into_iter().flat_map(Node::children) {
            let value = self.expression(node);
            arguments.push(if self.is_array(node) { self.flow.address(value) } else { value }.into());
        }
        arguments
    }

    /// Whether an argument is a local array, or a place in one such as `buffer + 1`.
    fn is_array(&self, node: Node<'t>) -> bool {
        let is_offset = |node: &Node| node.kind() == Syntax::Binary && node.token() == "+";
        let base = successors(Some(node), |node| Some(*node).filter(is_offset)?.field(Field::Left)).last();
        let variable =
            base.filter(|it| it.kind() == Syntax::Identifier).and_then(|it| self.flow.local(it.text()));
        variable.is_some_and(|variable| self.arrays.contains(&variable))
    }

    fn creation(&mut self, node: Node<'t>) -> OpId {
        let list = node.field(Field::Arguments).or(node.field(Field::Value));
        let mut arguments = self.arguments(list);
        // The place and the length of a `new`.
        for other in node.children().filter(|&it| Some(it) != list && it.role() != Field::Type) {
            let parts = self.children(other);
            arguments.push(self.flow.compute(parts).into());
        }
        self.construct(node, arguments)
    }

    fn call(&mut self, node: Node<'t>) -> OpId {
        let Some(function) = node.field(Field::Function) else { return OpId::NOTHING };
        let (name, callee, receiver) = match function.kind() {
            Syntax::Member => {
                let receiver = self.operand(function.field(Field::Argument));
                (function.field(Field::Member).unwrap_or(function), OpId::NOTHING, Some(receiver))
            }
            Syntax::Qualified => (function, OpId::NOTHING, None),
            kind if kind.is_path() => (function, self.locals_in(function), None),
            _ => (function, self.expression(function), None),
        };
        let (name, mut arguments) = (last_identifier(name), self.arguments(node.field(Field::Arguments)));
        if let ([only], "static_cast" | "reinterpret_cast" | "const_cast") = (&arguments[..], name.text()) {
            return only.value;
        }
        for argument in arguments.iter_mut().take(references_taken(function.text())) {
            argument.value = self.flow.address(argument.value);
        }
        let call = self.flow.call(Call { position: self.position(name), callee, receiver, arguments });
        if never_returns(function.text()) { self.flow.throw(call) } else { call }
    }
}
