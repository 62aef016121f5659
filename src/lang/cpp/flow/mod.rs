//! Lowers C and C++ functions to the form of `flow/`, from the same repaired text that gave their facts.

mod asides;
mod declarations;
mod expressions;
mod statements;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::extract::declarators::Shape;
use super::extract::grammar::{Field, Node, Syntax};
use super::extract::parse;
use super::extract::paths::last_identifier;
use super::preprocess::{self, Aside, Repaired};
use crate::facts::{Decl, Position};
use crate::flow::{Builder, Form, Lines, OpId, VariableId};
use crate::index::language::{Refusal, Source};

pub(super) fn lower(source: &Source, functions: &[&Decl]) -> Result<Vec<Option<Form>>, Refusal> {
    let repaired = preprocess::repair_source(source);
    let tree = parse(source.text, &repaired)?;
    // One macro may define several functions, which then share a position.
    let mut definitions: FxHashMap<(u32, u32), Vec<(&str, Node)>> = FxHashMap::default();
    for node in tree.root().descendants().filter(|node| node.kind() == Syntax::FunctionDefinition) {
        if let Some(name) = Shape::of(node.field(Field::Declarator)).name.map(last_identifier) {
            let Position { line, column } = repaired.position(name.start());
            definitions.entry((line, column)).or_default().push((name.text(), node));
        }
    }
    let lower_one = |decl: &&Decl| {
        let found = definitions.get(&(decl.position.line, decl.position.column))?;
        let &(_, node) = found.iter().find(|(name, _)| *name == &*decl.name).or(found.first())?;
        Lowering::new(source.text, &repaired, node).function(decl)
    };
    Ok(functions.iter().map(lower_one).collect())
}

struct Lowering<'t> {
    /// The text as saved.
    source: &'t str,
    repaired: &'t Repaired,
    /// Those from the statement being lowered onwards.
    asides: &'t [Aside],
    definition: Node<'t>,
    flow: Builder,
    /// An array's name is an address.
    arrays: FxHashSet<VariableId>,
    /// Where a computed `goto` may arrive.
    labels: OnceCell<Vec<&'t str>>,
}

impl<'t> Lowering<'t> {
    fn new(source: &'t str, repaired: &'t Repaired, definition: Node<'t>) -> Lowering<'t> {
        let mut flow = Builder::default();
        flow.trust_signatures();
        let start = definition.field(Field::Declarator).map_or(definition.end(), Node::end);
        let asides = &repaired.asides[repaired.asides.partition_point(|aside| aside.offset < start)..];
        Lowering {
            source,
            repaired,
            asides,
            definition,
            flow,
            arrays: FxHashSet::default(),
            labels: OnceCell::new(),
        }
    }

    fn function(mut self, decl: &Decl) -> Option<Form> {
        let node = self.definition;
        let declarator = node.field(Field::Declarator)?;
        let body = node.field(Field::Body).or_else(|| node.child(Syntax::Control))?;
        let parameters = self.parameters(Shape::of(Some(declarator)).function, true);
        let code = vec![self.member_initializers(node), self.statement(body)];
        let code = self.flow.sequence(code);
        // An annotation after the parameters is gone from the repaired text.
        let erased = &self.repaired.erased;
        let before = erased[..erased.partition_point(|it| it.offset <= body.start())].last();
        let annotated = before.filter(|_| node.child(Syntax::MemberInitializers).is_none());
        let last = self.lines(declarator).last.max(annotated.map_or(0, |it| it.position.line));
        let signature = Lines::new(decl.start_line, last);
        Some(self.flow.finish(signature, parameters, code))
    }

    fn position(&self, node: Node) -> Position {
        self.repaired.position(node.start())
    }

    fn lines(&self, node: Node) -> Lines {
        self.lines_between(node, node)
    }

    fn lines_between(&self, first: Node, last: Node) -> Lines {
        let end = last.end().saturating_sub(1).max(first.start());
        let mut last_line = self.repaired.position(end).line;
        // A macro's own tokens stand at its name, and its arguments may run on below that.
        if !self.repaired.is_written(end) {
            last_line = last.descendants().map(|node| self.position(node).line).fold(last_line, u32::max);
        }
        Lines::new(self.position(first).line, last_line)
    }

    /// The lines of a compound statement that come before its body. They frame all of it.
    fn header(&mut self, node: Node<'t>, body: Option<Node<'t>>) -> Lines {
        let last = node.children_and_tokens().take_while(|&child| Some(child) != body).last();
        let header = self.lines_between(node, last.unwrap_or(node));
        self.flow.frame(header, self.lines(node).last);
        header
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> OpId) -> OpId {
        self.flow.open_scope();
        let op = lower(self);
        self.flow.close_scope();
        op
    }

    /// Reads the locals named in syntax that the grammar took for a type or a declarator.
    fn locals_in(&mut self, node: Node<'t>) -> OpId {
        let names = std::iter::once(node).chain(node.descendants()).filter(|it| it.kind().is_identifier());
        let locals: Vec<_> = names.filter(|name| self.flow.local(name.text()).is_some()).collect();
        let reads = locals.into_iter().map(|name| self.read(name)).collect();
        self.flow.compute(reads)
    }

    fn read(&mut self, name: Node) -> OpId {
        self.flow.read(name.text(), self.position(name))
    }
}
