//! Lowers Go functions to the form of `flow/`.

mod expressions;
mod statements;

use super::grammar::{self, Field, Node, Syntax};
use crate::facts::{Decl, Name};
use crate::flow::{Form, OpId, Slot, Try};
use crate::index::language::{Refusal, Source};
use crate::syntax::lowering::{Flow, lower_each};

pub(super) fn lower(source: &Source, functions: &[&Decl]) -> Result<Vec<Option<Form>>, Refusal> {
    let tree = grammar::parse(source.text)?;
    let lower = |flow: Flow, decl: &Decl, node| {
        Lowering { flow, results: Vec::new(), deferred: Vec::new() }.function(decl, node)
    };
    Ok(lower_each(
        source,
        tree.root(),
        functions,
        |node| node.field(Field::Name).filter(|_| node.kind() == Syntax::Function),
        lower,
    ))
}

struct Lowering<'f, 't> {
    flow: Flow<'f>,
    /// The named results of the innermost function or closure.
    results: Vec<Node<'t>>,
    /// The closures that the statement being lowered defers.
    deferred: Vec<OpId>,
}

impl<'t> Lowering<'_, 't> {
    fn function(mut self, decl: &Decl, node: Node<'t>) -> Option<Form> {
        let body = node.field(Field::Body)?;
        self.flow.trust_signatures();
        let parameters = self.parameters(node);
        let code = self.body(body);
        Some(self.flow.finish(decl, [node, body], parameters, code))
    }

    fn closure(&mut self, node: Node<'t>) -> OpId {
        self.flow.open_closure();
        let outer = (std::mem::take(&mut self.results), std::mem::take(&mut self.deferred));
        let (header, parameters) = (self.flow.header(node, node.field(Field::Body)), self.parameters(node));
        let parameters = self.flow.sequence(parameters);
        let code = vec![
            self.flow.statement(header, parameters),
            node.field(Field::Body).map_or(OpId::NOTHING, |it| self.body(it)),
        ];
        let code = self.flow.sequence(code);
        (self.results, self.deferred) = outer;
        self.flow.close_closure(code)
    }

    /// Defines the receiver, the parameters and the named results.
    fn parameters(&mut self, function: Node<'t>) -> Vec<OpId> {
        let mut definitions = Vec::new();
        for list in function.children().filter(|it| it.kind() == Syntax::Parameters) {
            for group in list.children() {
                let unnamed = group.field(Field::Name).is_none().then_some(None);
                for name in group.fields(Field::Name).map(Some).chain(unnamed) {
                    let value = match list.role() {
                        _ if function.kind() == Syntax::Closure => OpId::NOTHING,
                        Field::Receiver => self.flow.parameter(Slot::Receiver),
                        Field::Parameters if group.kind() == Syntax::Variadic => {
                            self.flow.parameter(Slot::Rest)
                        }
                        Field::Parameters => {
                            self.flow.parameter(Slot::Next(Name::new(name.map_or("", Node::text))))
                        }
                        _ => OpId::NOTHING,
                    };
                    let name = name.filter(|it| it.text() != "_");
                    self.results.extend(name.filter(|_| list.role() == Field::Result));
                    definitions.push(name.map_or(value, |name| self.flow.define_at(name, value)));
                }
            }
        }
        definitions
    }

    /// A deferred closure runs on every way out of all that follows it.
    fn body(&mut self, block: Node<'t>) -> OpId {
        self.flow.brace(block);
        let (mut before, mut after, mut deferred) = (Vec::new(), Vec::new(), Vec::new());
        for node in grammar::statements(block) {
            let statement = self.statement(node);
            deferred.append(&mut self.deferred);
            if deferred.is_empty() { before.push(statement) } else { after.push(statement) }
        }
        if !deferred.is_empty() {
            deferred.reverse();
            // What they leave in a named result is what the caller gets.
            let results = self.named_results(block.children_and_tokens().last().unwrap_or(block));
            deferred.extend(results.map(|value| self.flow.output(value)));
            let (body, finally) = (self.flow.sequence(after), self.flow.sequence(deferred));
            let parts =
                Try { body, handlers: Vec::new(), catches_all: false, otherwise: OpId::NOTHING, finally };
            before.push(self.flow.attempt(parts));
        }
        self.flow.sequence(before)
    }

    /// The values of the named results, as read at a node.
    fn named_results(&mut self, at: Node<'t>) -> Option<OpId> {
        let position = self.flow.position(at);
        let values: Vec<OpId> =
            self.results.iter().map(|name| self.flow.read(name.text(), position)).collect();
        (!values.is_empty()).then(|| self.flow.compute(values))
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> OpId) -> OpId {
        self.flow.open_scope();
        let op = lower(self);
        self.flow.close_scope();
        op
    }
}
