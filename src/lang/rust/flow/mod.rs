//! Lowers Rust functions to the form of `flow/`.

mod control;
mod expressions;
mod patterns;

use std::collections::BTreeMap;

use super::grammar::{self, Field, Node, Syntax};
use super::macros::{self, Fragment};
use crate::facts::{Decl, Name, Position};
use crate::flow::{Builder, Form, Lines, OpId, Slot};
use crate::index::language::{Refusal, Source};
use crate::syntax::walk::Walk;

pub(super) fn lower(source: &Source, functions: &[&Decl]) -> Result<Vec<Option<Form>>, Refusal> {
    let tree = grammar::parse(source.text)?;
    let mut search = Search {
        places: &Walk::new(&super::RUST, source.text),
        wanted: functions.iter().map(|&decl| (decl.position, decl)).collect(),
        forms: BTreeMap::new(),
    };
    search.tree(tree.root(), 0, 0);
    Ok(functions.iter().map(|decl| search.forms.remove(&decl.position)).collect())
}

/// Finds functions by the places of their names, in the arguments of macros too.
struct Search<'t> {
    places: &'t Walk<'t>,
    wanted: BTreeMap<Position, &'t Decl>,
    forms: BTreeMap<Position, Form>,
}

impl Search<'_> {
    fn tree(&mut self, root: Node, offset: usize, depth: usize) {
        let places = self.places;
        let at = |within: usize| places.position(offset + within);
        for node in root.descendants() {
            if node.kind() == Syntax::Function
                && let Some(decl) =
                    node.field(Field::Name).and_then(|name| self.wanted.get(&at(name.start())))
            {
                let lowering = Lowering { places, flow: Builder::default(), offset, depth: 0 };
                self.forms.extend(lowering.function(decl, node).map(|form| (decl.position, form)));
            } else if node.kind() == Syntax::Macro
                && depth < macros::MAX_DEPTH
                && self.wanted.range(at(node.start())..at(node.end())).next().is_some()
                && let Some(arguments) = Fragment::arguments(node)
            {
                self.tree(arguments.node(), offset + arguments.offset, depth + 1);
            }
        }
    }
}

struct Lowering<'t> {
    places: &'t Walk<'t>,
    flow: Builder,
    /// Where the tree that is being read starts in the file: a macro's arguments have their own.
    offset: usize,
    /// How many expressions are open, through all macros.
    depth: usize,
}

impl Lowering<'_> {
    fn function(mut self, decl: &Decl, node: Node) -> Option<Form> {
        let body = node.field(Field::Body)?;
        let parameters = node.listed(Field::Parameters).map(|parameter| self.parameter(parameter)).collect();
        let code = self.expression(body);
        // With no result type, the last expression is run for its effect alone.
        let code = if node.field(Field::Result).is_some() { self.flow.tail(code) } else { code };
        let signature = Lines::new(decl.start_line, self.lines_before(node, Some(body)).last);
        Some(self.flow.finish(signature, parameters, code))
    }

    fn parameter(&mut self, parameter: Node) -> OpId {
        let pattern = parameter.field(Field::Pattern).or(parameter.child(Syntax::Identifier));
        let slot = match pattern.filter(|pattern| pattern.kind() == Syntax::Identifier).map(Node::text) {
            Some("self") => Slot::Receiver,
            name => Slot::Next(Name::new(name.unwrap_or_default())),
        };
        let value = self.flow.parameter(slot);
        self.bind(pattern, value)
    }

    /// A closure, or a block that runs later.
    fn closure(&mut self, node: Node) -> OpId {
        self.flow.open_closure();
        let body = node.field(Field::Body).or(node.child(Syntax::Block));
        let patterns = node
            .listed(Field::Parameters)
            .map(|it| it.field(Field::Pattern).filter(|_| it.kind() == Syntax::Parameter).unwrap_or(it));
        let parameters = patterns.map(|pattern| self.bind(Some(pattern), OpId::NOTHING)).collect();
        let parameters = self.flow.sequence(parameters);
        let head = self.flow.statement(self.lines_before(node, body), parameters);
        let value = body.map_or(OpId::NOTHING, |body| self.statement(body));
        let code = vec![head, self.flow.tail(value)];
        let code = self.flow.sequence(code);
        self.flow.close_closure(code)
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.flow.open_scope();
        let result = lower(self);
        self.flow.close_scope();
        result
    }

    fn position(&self, node: Node) -> Position {
        self.places.position(self.offset + node.start())
    }

    fn lines(&self, node: Node) -> Lines {
        self.lines_before(node, None)
    }

    /// The lines of a node, up to the last word before one of its parts.
    fn lines_before(&self, node: Node, part: Option<Node>) -> Lines {
        let head =
            part.and_then(|part| node.text().get(..part.start() - node.start())).unwrap_or(node.text());
        let last = self.offset + node.start() + head.trim_end().len().saturating_sub(1);
        Lines::new(self.position(node).line, self.places.position(last).line)
    }

    /// The lines of a compound statement's header, which slices show with anything in `body`.
    fn header(&mut self, node: Node, body: Option<Node>) -> Lines {
        let header = self.lines_before(node, body);
        self.flow.frame(header, self.lines(node).last);
        header
    }
}
