//! Lowers Python functions to the form of `flow/`.

mod expressions;
mod statements;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{Bound, bindings};
use super::grammar::{self, Field, Node, Syntax};
use crate::facts::{Decl, Kind, Name, Position};
use crate::flow::{Builder, Form, Lines, OpId, Slot};
use crate::index::language::{Refusal, Source};

pub fn lower(source: &Source, functions: &[&Decl]) -> Result<Vec<Option<Form>>, Refusal> {
    let tree = grammar::parse(source.text)?;
    let after_newlines = memchr::memchr_iter(b'\n', source.text.as_bytes()).map(|at| at + 1);
    let line_starts: Vec<usize> = std::iter::once(0).chain(after_newlines).collect();
    let mut definitions = FxHashMap::default();
    for node in tree.root().descendants() {
        let whole = (node.kind() == Syntax::Decorated).then_some(node);
        let function = node.field_of(Syntax::Decorated, Field::Definition).unwrap_or(node);
        if let Some(name) = function.field_of(Syntax::Function, Field::Name) {
            definitions.entry(name.start()).or_insert((function, whole));
        }
    }
    let lower_one = |decl: &&Decl| {
        let start = line_starts.get(decl.position.line as usize - 1)? + decl.position.column as usize;
        let &(node, whole) = definitions.get(&start)?;
        let is_static = whole.is_some_and(|it| it.decorators().any(|it| it.last_word() == "staticmethod"));
        let mut lowering = Lowering { line_starts: &line_starts, flow: Builder::default() };
        let parameters = lowering.parameters(node, decl.kind == Kind::Method && !is_static);
        let body = lowering.function_body(node);
        let signature = Lines::new(decl.start_line, lowering.head_lines(node).last);
        Some(lowering.flow.finish(signature, parameters, body))
    };
    Ok(functions.iter().map(lower_one).collect())
}

struct Lowering<'t> {
    line_starts: &'t [usize],
    flow: Builder,
}

impl Lowering<'_> {
    fn parameters(&mut self, function: Node, has_receiver: bool) -> Vec<OpId> {
        let mut definitions = Vec::new();
        for parameter in function.parameters() {
            let pattern = parameter.parameter_pattern();
            let slot = match pattern.kind() {
                Syntax::Splat | Syntax::DoubleSplat => Slot::Rest,
                _ if has_receiver && definitions.is_empty() => Slot::Receiver,
                _ => Slot::Next(Name::new(pattern.text())),
            };
            let name = pattern.first().unwrap_or(pattern);
            // A default was computed when the function was defined, from none of its variables.
            let passed = self.flow.parameter(slot);
            definitions.push(self.flow.define(name.text(), self.position(name), passed));
        }
        definitions
    }

    /// A name that is bound anywhere in a function is local to all of it.
    fn function_body(&mut self, function: Node) -> OpId {
        let bound = function.field(Field::Body).map(bindings).unwrap_or_default();
        let outer = bound.iter().filter(|(_, how)| *how >= Bound::Nonlocal).map(|(name, _)| name.text());
        let outer: FxHashSet<&str> = outer.collect();
        for (name, _) in bound.iter().filter(|(name, _)| !outer.contains(name.text())) {
            self.flow.hoist(name.text(), self.position(*name));
        }
        self.block(function)
    }

    fn position_at(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: (offset - self.line_starts[line - 1]) as u32 }
    }

    fn position(&self, node: Node) -> Position {
        self.position_at(node.start())
    }

    fn lines(&self, node: Node) -> Lines {
        Lines::new(self.position(node).line, self.position_at(node.end_of_code().saturating_sub(1)).line)
    }

    /// The lines of a compound statement or a clause up to its colon.
    fn head_lines(&self, node: Node) -> Lines {
        Lines::new(self.position(node).line, self.position(node.colon().unwrap_or(node)).line)
    }

    /// As [`Self::head_lines`], which then frame all of the node.
    fn header(&mut self, node: Node) -> Lines {
        let head = self.head_lines(node);
        self.flow.frame(head, self.lines(node).last);
        head
    }

    fn read(&mut self, name: Node) -> OpId {
        self.flow.read(name.text(), self.position(name))
    }
}
