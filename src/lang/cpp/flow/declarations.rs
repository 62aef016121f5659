//! Lowers what makes variables: declarations, parameters, member initialisers and lambdas.

use super::Lowering;
use crate::facts::Name;
use crate::flow::{Argument, Call, OpId, Slot};
use crate::lang::cpp::C;
use crate::lang::cpp::extract::declarators::{Shape, parts};
use crate::lang::cpp::extract::grammar::{Field, Node, Syntax};
use crate::lang::cpp::extract::paths::last_identifier;

fn has_part(declarator: Option<Node>, kind: Syntax) -> bool {
    parts(declarator).any(|part| part.kind() == kind)
}

impl<'t> Lowering<'t> {
    pub(super) fn declaration(&mut self, node: Node<'t>) -> OpId {
        if self.is_misread(node) {
            let read = self.locals_in(node);
            return self.construct(node, vec![read.into()]);
        }
        let items =
            node.fields(Field::Declarator).map(|declarator| self.declarator(node, declarator)).collect();
        self.flow.sequence(items)
    }

    /// Whether a declaration is really `a * b;` or `f(x);`.
    fn is_misread(&self, node: Node<'t>) -> bool {
        let is_local = |name: Option<Node>| name.is_some_and(|name| self.flow.local(name.text()).is_some());
        let declarator = node.field(Field::Declarator);
        is_local(node.field(Field::Type))
            || declarator.is_some_and(|it| it.kind() == Syntax::ParenthesizedDeclarator)
                && is_local(Shape::of(declarator).name)
    }

    fn declarator(&mut self, declaration: Node<'t>, declarator: Node<'t>) -> OpId {
        let shape = Shape::of(Some(declarator));
        let says =
            |word| declaration.children().any(|it| it.kind() == Syntax::Specifier && it.text() == word);
        let ty = declaration.field(Field::Type);
        let is_object = self.repaired.language != C.id && ty.is_some_and(|ty| ty.kind().is_path());
        let value = match declarator.field(Field::Value).or(declaration.field(Field::Value)) {
            Some(list) if list.kind() == Syntax::Arguments => {
                let arguments = self.arguments(Some(list));
                self.construct(declaration, arguments)
            }
            Some(value) => self.expression(value),
            None if says("extern") => return OpId::NOTHING,
            None => match (shape.function.and_then(|it| it.field(Field::Parameters)), shape.name) {
                // `Lock lock(mutex);` reads as a prototype, which a block seldom holds.
                (Some(list), _) if self.repaired.language != C.id && list.first().is_some() => {
                    let arguments = list.children().map(|it| self.misread_argument(it).into()).collect();
                    self.construct(declaration, arguments)
                }
                (None, _) if says("static") || is_object && shape.is_plain => OpId::NOTHING,
                (None, Some(name)) => return self.uninitialised(declarator, name),
                _ => return OpId::NOTHING,
            },
        };
        self.bind(Some(declarator), value)
    }

    fn misread_argument(&mut self, node: Node<'t>) -> OpId {
        match node.field(Field::Type) {
            Some(name) if name.kind().is_identifier() && name.text() == node.text() => self.read(name),
            _ => self.locals_in(node),
        }
    }

    fn uninitialised(&mut self, declarator: Node<'t>, name: Node<'t>) -> OpId {
        let sizes = parts(Some(declarator)).filter_map(|part| part.field(Field::Index));
        let mut items: Vec<_> = sizes.map(|size| self.expression(size)).collect();
        self.declare(name, Some(declarator));
        items.push(self.flow.unset(name.text(), self.position(name)));
        self.flow.sequence(items)
    }

    /// A name is declared twice in one scope only by two arms of an `#if`, and is then one variable.
    fn declare(&mut self, name: Node<'t>, declarator: Option<Node<'t>>) {
        if !self.flow.is_declared_here(name.text()) {
            let variable = self.flow.declare(name.text(), self.position(name));
            self.arrays.extend(has_part(declarator, Syntax::ArrayDeclarator).then_some(variable));
        }
    }

    /// Declares the name or the structured bindings of a declarator, with a value.
    pub(super) fn bind(&mut self, declarator: Option<Node<'t>>, value: OpId) -> OpId {
        let define = |this: &mut Self, name, value| {
            this.declare(name, declarator);
            let target = this.read(name);
            this.flow.assign(target, value)
        };
        match Shape::of(declarator).name {
            Some(bindings) if bindings.kind() == Syntax::Bindings => {
                let mut items = vec![self.flow.keep(value)];
                for name in bindings.children() {
                    let part = self.flow.again(items[0]);
                    items.push(define(self, name, part));
                }
                self.flow.sequence(items)
            }
            Some(name) => define(self, name, value),
            None => value,
        }
    }

    /// A call of the constructor of a node's type.
    pub(super) fn construct(&mut self, node: Node<'t>, arguments: Vec<Argument>) -> OpId {
        let position = self.position(node.field(Field::Type).map_or(node, last_identifier));
        self.flow.call(Call { position, callee: OpId::NOTHING, receiver: None, arguments })
    }

    /// Those of a lambda or a handler are not the function's own.
    pub(super) fn parameters(&mut self, owner: Option<Node<'t>>, are_own: bool) -> Vec<OpId> {
        let list = owner.and_then(|owner| owner.field(Field::Parameters));
        let lower = |node: Node<'t>| {
            // An old-style list has bare names.
            let declarator =
                if node.kind().is_identifier() { Some(node) } else { node.field(Field::Declarator) };
            let slot = match node.kind() {
                Syntax::ParameterPack | Syntax::Ellipsis => Slot::Rest,
                _ => Slot::Next(Name::EMPTY),
            };
            let value = if are_own { self.flow.parameter(slot) } else { OpId::NOTHING };
            self.bind(declarator, value)
        };
        list.into_iter().flat_map(Node::children).map(lower).collect()
    }

    pub(super) fn member_initializers(&mut self, owner: Node<'t>) -> OpId {
        let mut items = Vec::new();
        for initializer in owner.child(Syntax::MemberInitializers).into_iter().flat_map(Node::children) {
            let Some(name) = initializer.first().map(last_identifier) else { continue };
            let (position, arguments) = (self.position(name), self.arguments(initializer.children().last()));
            let mut op = self.flow.call(Call { position, callee: OpId::NOTHING, receiver: None, arguments });
            // In `size(size)`, the parameter hides the field from the rest of the function.
            if self.flow.local(name.text()).is_none() {
                let field = self.read(name);
                op = self.flow.assign(field, op);
            }
            items.push(self.flow.statement(self.lines(initializer), op));
        }
        self.flow.sequence(items)
    }

    pub(super) fn lambda(&mut self, node: Node<'t>) -> OpId {
        self.flow.open_scope();
        let mut parts = Vec::new();
        for capture in node.field(Field::Captures).into_iter().flat_map(Node::children) {
            parts.push(match capture.kind() {
                Syntax::InitCapture => {
                    let value = self.operand(capture.field(Field::Right));
                    self.bind(capture.field(Field::Left), value)
                }
                _ => self.locals_in(capture),
            });
        }
        self.flow.open_closure();
        let mut code = self.parameters(node.field(Field::Declarator), false);
        code.extend(node.field(Field::Body).map(|body| self.statement(body)));
        let code = self.flow.sequence(code);
        parts.push(self.flow.close_closure(code));
        self.flow.close_scope();
        self.flow.compute(parts)
    }
}
