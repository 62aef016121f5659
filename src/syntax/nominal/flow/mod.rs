//! Lowers functions to the form of `flow/`.

mod expressions;
mod statements;

use std::marker::PhantomData;

use super::{Function, Shape, Shaped, Variable};
use crate::facts::{Decl, Name};
use crate::flow::{Arm, Form, OpId, Slot};
use crate::index::language::Source;
use crate::syntax::Node;
use crate::syntax::lowering::{Flow, lower_each};

/// As [`crate::index::language::Lower`], given the root of the file's tree.
pub fn lower<K: Shaped>(source: &Source, root: Node<K>, functions: &[&Decl]) -> Vec<Option<Form>> {
    let one = |flow: Flow, decl: &Decl, node| {
        Lowering { flow, guarded: Vec::new(), switches: 0, nodes: PhantomData }.function(decl, node)
    };
    lower_each(source, root, functions, |node| Some(K::function(node)?.name), one)
}

struct Lowering<'f, 't, K: Shaped> {
    flow: Flow<'f>,
    /// The subject of each `?.` that is open.
    guarded: Vec<OpId>,
    /// How many `switch` expressions are open.
    switches: usize,
    nodes: PhantomData<Node<'t, K>>,
}

impl<'t, K: Shaped> Lowering<'_, 't, K> {
    fn function(mut self, decl: &Decl, node: Node<'t, K>) -> Option<Form> {
        let function = K::function(node)?;
        let first = function.delegation.or(function.bodies.first().copied())?;
        let mut parameters = Vec::new();
        for param in &function.params {
            let name = Name::new(param.name.map_or("", Node::text));
            let value = self.flow.parameter(if param.is_variadic { Slot::Rest } else { Slot::Next(name) });
            parameters.push(param.name.map_or(value, |name| self.flow.define_at(name, value)));
        }
        let code = self.code(&function);
        Some(self.flow.finish(decl, [node, first], parameters, code))
    }

    fn code(&mut self, function: &Function<Node<'t, K>>) -> OpId {
        let delegation = function.delegation.map_or(OpId::NOTHING, |it| self.statement(it));
        let mut bodies: Vec<OpId> = function.bodies.iter().map(|&it| self.statement(it)).collect();
        // Each use of a property runs one of its accessors.
        let last = bodies.pop().unwrap_or(OpId::NOTHING);
        let arms: Vec<Arm> = bodies.into_iter().map(|body| Arm { test: OpId::NOTHING, body }).collect();
        let body = if arms.is_empty() { last } else { self.flow.choice(arms, last) };
        self.flow.sequence(vec![delegation, body])
    }

    fn closure(
        &mut self,
        node: Node<'t, K>,
        params: &[Variable<Node<'t, K>>],
        body: Option<Node<'t, K>>,
    ) -> OpId {
        self.flow.open_closure();
        let header = self.flow.header(node, body);
        let defined =
            params.iter().filter_map(|it| it.name).map(|it| self.flow.define_at(it, OpId::NOTHING)).collect();
        let defined = self.flow.sequence(defined);
        let code = match body.map(|it| (it, K::shape(it))) {
            Some((body, Shape::Block | Shape::Return(_))) => {
                vec![self.flow.statement(header, defined), self.statement(body)]
            }
            _ => {
                let value = self.optional(body);
                vec![defined, self.flow.tail(value)]
            }
        };
        let code = self.flow.sequence(code);
        self.flow.close_closure(code)
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> OpId) -> OpId {
        self.flow.open_scope();
        let op = lower(self);
        self.flow.close_scope();
        op
    }
}
