//! Names, members and calls: the expressions that have sites. A chain of them is read in a loop.

use super::scopes::Meaning;
use super::{Context, Extractor, Field, Node, Syntax, imports, variables};
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::lang::body::TermList;
use crate::name;

/// Declarations inside an argument are typed by the callee up to this one. Each costs a copy of the list.
const MAX_CONTEXTUAL_ARGUMENTS: usize = 8;

/// The part of a chain that has been read.
#[derive(Clone, Copy, Default)]
struct Operand {
    value: TermId,
    /// The name that it ends in. What follows decides whether that is a call.
    last: Option<LastName>,
}

#[derive(Clone, Copy)]
struct LastName {
    name: Name,
    at: usize,
    /// Differs from the operand's value after a cast.
    term: TermId,
    is_local: bool,
}

impl From<TermId> for Operand {
    fn from(value: TermId) -> Operand {
        Operand { value, last: None }
    }
}

impl<'t> Extractor<'t> {
    /// Reads any expression. `access` is for its names after the last call.
    pub(super) fn chain(&mut self, node: Node<'t>, access: Access) -> TermId {
        let (operand, access) = self.operand(node, access);
        self.settle(operand, access)
    }

    pub(super) fn decorator(&mut self, decorator: Node<'t>) {
        match decorator.first() {
            Some(call) if call.kind() == Syntax::Call => _ = self.expression(call),
            Some(name) => self.implicit_call(name, &[]),
            None => {}
        }
    }

    /// A tag that names a component calls it with its attributes.
    pub(super) fn jsx_tag(&mut self, tag: Node<'t>) -> TermId {
        let mut attributes = TermList::new();
        for attribute in tag.fields(Field::Attribute) {
            let mut parts = attribute.children();
            match (attribute.kind(), parts.next(), parts.next()) {
                (Syntax::JsxAttribute, Some(key), Some(value)) => {
                    let value = self.expression(value);
                    attributes.push(self.walk.add(Term::Named { name: key.as_name(), value }));
                }
                _ => self.parts(attribute),
            }
        }
        self.type_arguments(tag);
        if let Some(component) = tag.component() {
            let properties = self.walk.list(&attributes);
            self.implicit_call(component, &[properties]);
        }
        TermId::UNKNOWN
    }

    fn implicit_call(&mut self, callee: Node<'t>, arguments: &[TermId]) {
        if let Some(last) = self.operand(callee, Access::Read).0.last {
            let call = self.walk.call(last.term, arguments);
            self.walk.site(last.name, last.at, Access::Call, call);
        }
    }

    fn operand(&mut self, node: Node<'t>, access: Access) -> (Operand, Access) {
        let (node, links) = node.links();
        let last_call = links.iter().position(|link| matches!(link.kind(), Syntax::Call | Syntax::New));
        let mut operand = self.start(node);
        let mut prefix = None;
        for (place, &link) in links.iter().enumerate().rev() {
            let access = if last_call.is_some_and(|call| call < place) { Access::Read } else { access };
            if matches!(link.kind(), Syntax::Await | Syntax::Unary) {
                prefix = Some(link.kind());
            } else {
                operand = self.link(operand, link, access);
            }
        }
        if let Some(prefix) = prefix {
            let value = self.settle(operand, access);
            operand = if prefix == Syntax::Await { self.awaited(value) } else { TermId::UNKNOWN }.into();
        }
        (operand, access)
    }

    fn start(&mut self, node: Node<'t>) -> Operand {
        use Syntax::*;
        match node.kind() {
            Identifier => {
                let name = node.as_name();
                let (term, is_local) = match self.meaning(name) {
                    Meaning::Local(term) => (term, true),
                    Meaning::Declared(_) if name == name!("exports") => return self.own_module().into(),
                    Meaning::Declared(term) => (term, false),
                };
                Operand { value: term, last: Some(LastName { name, at: node.start(), term, is_local }) }
            }
            // These have a first link unless they are broken.
            Member | Subscript | Call | New | Instantiation => {
                self.parts(node);
                Operand::default()
            }
            _ => self.expression(node).into(),
        }
    }

    fn link(&mut self, operand: Operand, link: Node<'t>, access: Access) -> Operand {
        match link.kind() {
            Syntax::Call | Syntax::New => self.call(operand, link).into(),
            Syntax::Member if link.text() == "module.exports" => self.own_module().into(),
            Syntax::Member => {
                let object = self.settle(operand, access);
                link.field(Field::Name).map_or(Operand::default(), |name| self.named_member(object, name))
            }
            Syntax::Subscript => {
                let object = self.settle(operand, access);
                link.field(Field::Index).map_or(Operand::default(), |index| self.subscript(object, index))
            }
            Syntax::Instantiation => Operand { value: self.applied(operand.value, link), ..operand },
            _ => match link.cast_type().map(|ty| self.ty(ty)) {
                Some(ty) if link.kind() != Syntax::Satisfies => {
                    Operand { value: self.walk.add(Term::Cast { ty, value: operand.value }), ..operand }
                }
                _ => operand,
            },
        }
    }

    fn named_member(&mut self, object: TermId, key: Node<'t>) -> Operand {
        let name = key.as_name();
        let term = self.member(object, name);
        Operand { value: term, last: Some(LastName { name, at: key.start(), term, is_local: false }) }
    }

    fn subscript(&mut self, object: TermId, index: Node<'t>) -> Operand {
        if index.kind() == Syntax::String {
            return self.named_member(object, index);
        }
        self.expression(index);
        self.indexed(object, index).into()
    }

    /// The item of an object at an index that is not a string.
    pub(super) fn indexed(&mut self, object: TermId, index: Node<'t>) -> TermId {
        match index.text().parse() {
            Ok(index) => self.walk.add(Term::Part { whole: object, index }),
            Err(_) => self.walk.implied_call(object, name!("[]"), &[]),
        }
    }

    /// Records the operand's last name as a use that is no call.
    fn settle(&mut self, operand: Operand, access: Access) -> TermId {
        if let Some(last) = operand.last.filter(|last| !last.is_local) {
            self.walk.site(last.name, last.at, access, last.term);
        }
        operand.value
    }

    fn call(&mut self, mut callee: Operand, node: Node<'t>) -> TermId {
        if self.walk.term(callee.value) == Term::Super {
            let term = self.member(callee.value, name!("constructor"));
            let last = LastName { name: name!("super"), at: node.start(), term, is_local: false };
            callee = Operand { value: term, last: Some(last) };
        }
        let function = self.applied(callee.value, node);
        let form = |callee, args| match node.kind() {
            Syntax::New => Term::New { ty: callee, args },
            _ => Term::Call { callee, args },
        };
        let arguments = self.arguments(node, |args| form(function, args));
        let call = self.walk.with_arguments(&arguments, |args| form(function, args));
        if let Some(last) = callee.last {
            let is_cast = last.term != callee.value;
            let named = if is_cast {
                self.walk.with_arguments(&arguments, |args| form(last.term, args))
            } else {
                call
            };
            self.walk.site(last.name, last.at, Access::Call, named);
        }
        let Some(specifier) = imports::loaded_specifier(node) else { return call };
        let module = self.dependency(specifier, node);
        if callee.last.is_some() { module } else { self.walk.prelude_call(name!("__promise"), &[module]) }
    }

    fn arguments(&mut self, call: Node<'t>, form: impl Fn(TermId) -> Term) -> TermList {
        let Some(list) = call.field(Field::Arguments) else { return TermList::new() };
        let mut values = TermList::new();
        if list.kind() == Syntax::Template {
            values.push(TermId::UNKNOWN);
            values.extend(list.children().filter_map(Node::first).map(|part| self.expression(part)));
            return values;
        }
        values.resize(list.children().count(), TermId::UNKNOWN);
        for (place, argument) in list.children().enumerate() {
            let mut context = Context::default();
            // A declaration is closed before the call is whole, so it is typed by the arguments so far.
            if place < MAX_CONTEXTUAL_ARGUMENTS && needs_context(argument) {
                let so_far = self.walk.list(&values);
                let call = self.walk.add(form(so_far));
                context.expected = self.walk.add(Term::Expected { call, argument: place as u32 });
            }
            values[place] = if argument.kind() == Syntax::Spread {
                let spread = self.optional(argument.first());
                let operand = self.element(spread);
                self.walk.add(Term::Unary { op: UnaryOp::Spread, operand })
            } else {
                self.expression_in(argument, context)
            };
        }
        values
    }
}

/// Whether an argument has functions that the finished call cannot type: a literal's methods, a named
/// function inside a callback, or a choice of callbacks.
fn needs_context(argument: Node) -> bool {
    let declares = |node: Node| match node.kind() {
        Syntax::Function | Syntax::Method => true,
        Syntax::Declarator | Syntax::Pair => node.field(Field::Value).is_some_and(variables::is_held),
        _ => false,
    };
    let argument = argument.bare();
    if argument.kind() == Syntax::Ternary {
        return argument.children().any(|arm| arm.bare().is_function_value());
    }
    (argument.is_function_value() || argument.kind() == Syntax::Object)
        && argument.descendants().any(declares)
}
