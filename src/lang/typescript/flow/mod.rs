//! Lowers functions to the form of `flow/`.

mod bindings;
mod chains;
mod expressions;
mod statements;

use rustc_hash::FxHashMap;

use super::grammar::{self, Field, Node, Syntax};
use crate::facts::{Decl, Position};
use crate::flow::{Builder, Form, Lines, OpId};
use crate::index::language::{Refusal, Source};
use crate::syntax::walk::Walk;

pub(super) fn lower(source: &Source, functions: &[&Decl]) -> Result<Vec<Option<Form>>, Refusal> {
    let tree = grammar::parse(source.language.id, source.text)?;
    let places = Walk::new(source.language, source.text);
    let key = |position: Position| (position.line, position.column);
    let named = tree.root().descendants().filter_map(named_function);
    let by_name: FxHashMap<_, _> = named.map(|(at, function)| (key(places.position(at)), function)).collect();
    let lower_one = |decl: &&Decl| {
        let lowering = Lowering { places: &places, flow: Builder::default() };
        lowering.function(decl, *by_name.get(&key(decl.position))?)
    };
    Ok(functions.iter().map(lower_one).collect())
}

/// The function that a node declares or holds, and where the name of that declaration stands.
fn named_function(node: Node<'_>) -> Option<(usize, Node<'_>)> {
    use Syntax::*;
    let (name, mut value) = match node.kind() {
        Function | Method | FunctionValue => return Some((node.field(Field::Name)?.start(), node)),
        Declarator | FieldDefinition | Pair => (node.field(Field::Name)?, node.field(Field::Value)?),
        Assignment => {
            let key = node.field(Field::Left).filter(|it| it.text() != "module.exports");
            (key.and_then(|it| it.field(Field::Name)).unwrap_or(node), node.field(Field::Right)?)
        }
        Export => (node, node.field(Field::Value).or(node.first())?),
        _ => return None,
    };
    // It may be exported on the way, or be a component inside wrappers.
    while !value.bare().is_function_value() {
        value = match value.bare() {
            call if call.kind() == Call => call.field(Field::Arguments)?.first()?,
            other => other.field(Field::Right).filter(|_| other.kind() == Assignment)?,
        };
    }
    Some((name.start(), value.bare()))
}

struct Lowering<'t> {
    places: &'t Walk<'t>,
    flow: Builder,
}

impl<'t> Lowering<'t> {
    fn function(mut self, decl: &Decl, node: Node<'t>) -> Option<Form> {
        let body = node.field(Field::Body)?;
        let parameters = self.parameters(node, true);
        let code = self.function_body(body);
        let signature = Lines::new(decl.start_line, self.lines_before(node, Some(body)).last);
        Some(self.flow.finish(signature, parameters, code))
    }

    fn closure(&mut self, node: Node<'t>) -> OpId {
        self.flow.open_closure();
        if let Some(name) = node.field(Field::Name).filter(|_| node.kind() == Syntax::FunctionValue) {
            self.flow.declare(name.text(), self.position(name));
        }
        let body = node.field(Field::Body);
        let (header, parameters) = (self.header(node, body), self.parameters(node, false));
        let parameters = self.flow.sequence(parameters);
        let code = vec![
            self.flow.statement(header, parameters),
            body.map_or(OpId::NOTHING, |body| self.function_body(body)),
        ];
        let code = self.flow.sequence(code);
        self.flow.close_closure(code)
    }

    fn function_body(&mut self, body: Node<'t>) -> OpId {
        if body.kind() != Syntax::Block {
            let value = self.expression(body);
            let statement = self.flow.statement(self.lines(body), value);
            return self.flow.tail(statement);
        }
        for name in body.var_names().into_iter().rev() {
            self.flow.hoist(name.text(), self.position(name));
        }
        self.statement(body)
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> OpId) -> OpId {
        self.flow.open_scope();
        let op = lower(self);
        self.flow.close_scope();
        op
    }

    fn read(&mut self, name: Node) -> OpId {
        self.flow.read(name.text(), self.position(name))
    }

    fn position(&self, node: Node) -> Position {
        self.places.position(node.start())
    }

    fn lines(&self, node: Node) -> Lines {
        self.lines_between(node, node)
    }

    fn lines_between(&self, first: Node, last: Node) -> Lines {
        Lines::new(self.position(first).line, self.places.position(last.end().saturating_sub(1)).line)
    }

    fn lines_before(&self, node: Node<'t>, body: Option<Node<'t>>) -> Lines {
        let last = node.children_and_tokens().take_while(|&child| Some(child) != body).last();
        self.lines_between(node, last.unwrap_or(node))
    }

    /// The lines of a compound statement that come before its body. They frame all of it.
    fn header(&mut self, node: Node<'t>, body: Option<Node<'t>>) -> Lines {
        let header = self.lines_before(node, body);
        self.flow.frame(header, self.lines(node).last);
        header
    }
}
