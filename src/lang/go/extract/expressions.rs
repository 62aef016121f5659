//! Expressions: their terms, and the sites of the names in them.

use super::{Extractor, name_of};
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::index::language::conventions::Words;
use crate::lang::go::grammar::{Field, Node, Syntax, bare, links, operations};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::details::Detail;

/// A call of one of these converts, since no package would give the name to a function.
const PREDECLARED_TYPES: Words = Words(
    "any bool byte complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 \
     uint32 uint64 uintptr",
);

/// The part of a chain that has been read.
#[derive(Clone, Copy)]
struct Operand<'n> {
    value: TermId,
    /// The name that it ends in, and the term of that. What follows decides whether it is called.
    last: Option<(Node<'n>, TermId)>,
}

impl Extractor<'_> {
    pub(super) fn value_in(&mut self, node: Node, field: Field) -> TermId {
        node.field(field).map_or(TermId::UNKNOWN, |value| self.expression(value))
    }

    pub(super) fn expression(&mut self, node: Node) -> TermId {
        self.place(node, Access::Read)
    }

    /// Reads an expression. `access` is for its names after the last call.
    pub(super) fn place(&mut self, node: Node, access: Access) -> TermId {
        let (start, links) = links(node);
        let last_call = links.iter().rposition(|link| link.kind() == Syntax::Call);
        let access_at =
            |place: usize| if last_call.is_some_and(|call| place <= call) { Access::Read } else { access };
        let mut operand = self.start(start, access_at(0));
        for (place, &link) in links.iter().enumerate() {
            operand = self.link(operand, link, access_at(place));
        }
        self.settle(operand, access)
    }

    /// Records the operand's last name as a use that is no call.
    fn settle(&mut self, operand: Operand, access: Access) -> TermId {
        if let Some((identifier, term)) =
            operand.last.filter(|it| !matches!(self.walk.term(it.1), Term::Local(_)))
        {
            self.site(identifier, access, term);
        }
        operand.value
    }

    fn start<'n>(&mut self, node: Node<'n>, access: Access) -> Operand<'n> {
        use Syntax::*;
        let node = bare(node);
        let value = match node.kind() {
            Identifier if node.text() == "_" => TermId::UNKNOWN,
            Identifier => {
                let value = self.walk.name(name_of(node));
                return Operand { value, last: Some((node, value)) };
            }
            // In parentheses, a qualified name may be that of a type which is converted to.
            Selector | Qualified if node.field(Field::Operand).is_some_and(|it| it.kind() == Identifier) => {
                let object = node.field(Field::Operand).map_or(TermId::UNKNOWN, |it| self.place(it, access));
                return self.selector(object, node);
            }
            Selector | Index | Slicing | Assertion | Call if node.field(Field::Operand).is_some() => {
                self.place(node, access)
            }
            Generic | Instantiation => return self.instantiation(node),
            Conversion => self.conversion(node),
            Composite => self.composite(node),
            Closure => {
                self.walk.open_lambda(Name::EMPTY, node.range());
                let (params, result) = self.code(node);
                let ty = self.function_type(&params, result);
                let closure = self.instance(ty);
                self.walk.close_lambda(closure)
            }
            Unary => self.unary(node),
            Binary => self.binary(node),
            Spread => {
                let operand = node.first().map_or(TermId::UNKNOWN, |it| self.expression(it));
                self.walk.add(Term::Unary { op: UnaryOp::Spread, operand })
            }
            Number => self.constant(name!("__untyped_number")),
            String => {
                let term = self.constant(name!("__untyped_string"));
                self.walk.describe_string(term, node.text(), node.start())
            }
            Truth => self.constant(name!("__untyped_bool")),
            Nil => self.walk.add(Term::Null),
            Slice | Array | Map | Channel | FunctionType | Struct | Interface => {
                let ty = self.ty(node);
                self.instance(ty)
            }
            _ => {
                self.parts(node);
                TermId::UNKNOWN
            }
        };
        Operand { value, last: None }
    }

    fn link<'n>(&mut self, operand: Operand<'n>, link: Node<'n>, access: Access) -> Operand<'n> {
        let index = link.field(Field::Index);
        let value = match link.kind() {
            Syntax::Call => {
                let given = link.field(Field::Arguments).into_iter().flat_map(Node::children);
                let types = self.type_arguments(link);
                let callee = if types.is_empty() { operand.value } else { self.apply(operand.value, &types) };
                let call = self.call(Operand { value: callee, ..operand }, given);
                self.walk.describe(call, Detail::End(link.end()))
            }
            Syntax::Index if let Some(index) = index.filter(|&it| self.may_instantiate(operand, it)) => {
                let argument = self.expression(index);
                return Operand { value: self.apply(operand.value, &[argument]), ..operand };
            }
            kind => {
                // Taking the address of a part is no such use of the whole.
                let object =
                    self.settle(operand, if access == Access::Address { Access::Read } else { access });
                if kind == Syntax::Selector {
                    return self.selector(object, link);
                }
                self.postfix(object, link)
            }
        };
        Operand { value, last: None }
    }

    fn postfix(&mut self, object: TermId, link: Node) -> TermId {
        if link.kind() == Syntax::Assertion {
            let ty = self.type_in(link, Field::Type);
            return self.instance(ty);
        }
        link.children().skip(1).for_each(|part| _ = self.expression(part));
        if link.kind() == Syntax::Index {
            self.walk.add(Term::Index { object, index: TermId::UNKNOWN })
        } else {
            object
        }
    }

    fn selector<'n>(&mut self, object: TermId, node: Node<'n>) -> Operand<'n> {
        let Some(name) = node.field(Field::Name) else {
            return Operand { value: TermId::UNKNOWN, last: None };
        };
        let value = self.member(object, name_of(name));
        Operand { value, last: Some((name, value)) }
    }

    /// Whether `operand[argument]` may give a generic function a type: both are names, and neither starts at a local.
    fn may_instantiate(&self, operand: Operand, argument: Node) -> bool {
        let is_declared = |term| matches!(self.walk.term(term), Term::Name(_));
        let is_function = match self.walk.term(operand.value) {
            Term::Member { object, .. } => is_declared(object),
            _ => is_declared(operand.value),
        };
        let argument = argument.first().filter(|_| argument.kind() == Syntax::Union).unwrap_or(argument);
        let first = bare(
            bare(argument)
                .field(Field::Operand)
                .filter(|_| argument.kind() != Syntax::Call)
                .unwrap_or(argument),
        );
        is_function
            && match first.kind() {
                Syntax::Identifier => !self.walk.is_local(name_of(first)),
                kind => {
                    !kind.is_postfix()
                        && !matches!(kind, Syntax::Number | Syntax::String | Syntax::Binary | Syntax::Unary)
                }
            }
    }

    /// What the grammar takes for a generic type, which may be a generic function or an item of a collection.
    fn instantiation<'n>(&mut self, node: Node<'n>) -> Operand<'n> {
        let Some(generic) = node.field(Field::Type) else {
            return Operand { value: TermId::UNKNOWN, last: None };
        };
        let operand = self.start(generic, Access::Read);
        let arguments: Vec<Node> =
            node.field(Field::TypeArguments).unwrap_or(node).children().filter(|&it| it != generic).collect();
        if let [only] = arguments[..]
            && !self.may_instantiate(operand, only)
        {
            let object = self.settle(operand, Access::Read);
            self.parts(only);
            return Operand {
                value: self.walk.add(Term::Index { object, index: TermId::UNKNOWN }),
                last: None,
            };
        }
        let arguments: TermList = arguments.into_iter().map(|it| self.ty(it)).collect();
        Operand { value: self.apply(operand.value, &arguments), ..operand }
    }

    fn conversion(&mut self, node: Node) -> TermId {
        let operand = node.field(Field::Operand);
        match node.field(Field::Type).map(bare) {
            Some(named)
                if matches!(named.kind(), Syntax::Generic | Syntax::Identifier | Syntax::Qualified) =>
            {
                let callee = self.start(named, Access::Read);
                self.call(callee, operand.into_iter())
            }
            _ => {
                let (ty, _) = (self.type_in(node, Field::Type), self.value_in(node, Field::Operand));
                self.instance(ty)
            }
        }
    }

    fn call<'n>(&mut self, callee: Operand, given: impl Iterator<Item = Node<'n>>) -> TermId {
        let arguments: TermList = given.map(|argument| self.expression(argument)).collect();
        if matches!(self.walk.term(callee.value), Term::Name(name) if PREDECLARED_TYPES.has(&name)) {
            let ty = self.settle(callee, Access::Type);
            return self.instance(ty);
        }
        let call = self.walk.call(callee.value, &arguments);
        callee.last.into_iter().for_each(|(identifier, _)| self.site(identifier, Access::Call, call));
        call
    }

    fn constant(&mut self, ty: Name) -> TermId {
        self.walk.add(Term::Literal { ty, zero: false })
    }

    fn unary(&mut self, node: Node) -> TermId {
        let access = if node.token() == "&" { Access::Address } else { Access::Read };
        let operand = node.field(Field::Operand).map_or(TermId::UNKNOWN, |it| self.place(it, access));
        if node.token() == "<-" {
            self.walk.add(Term::Unary { op: UnaryOp::Await, operand })
        } else {
            operand
        }
    }

    fn binary(&mut self, node: Node) -> TermId {
        let (first, operations) = operations(node);
        if first.kind() == Syntax::Binary {
            return TermId::UNKNOWN;
        }
        let mut left = self.expression(first);
        for operation in operations {
            let right = self.value_in(operation, Field::Right);
            left = match operation.token() {
                "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => self.constant(name!("__untyped_bool")),
                op => self.walk.add(Term::Binary { op: Name::new(op), left, right }),
            };
        }
        left
    }
}
