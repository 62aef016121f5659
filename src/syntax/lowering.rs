//! What every lowering of a tree to the form of `flow/` needs: the lines of nodes, and the frames around them.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;

use super::walk::Walk;
use super::{Node, NodeKind};
use crate::facts::{Decl, Position};
use crate::flow::{Builder, Form, Lines, OpId};
use crate::index::language::Source;

/// A [`Builder`] that knows where nodes are.
pub struct Flow<'t> {
    places: &'t Walk<'t>,
    builder: Builder,
}

/// Lowers each of some functions. `name_of` gives the name that a node declares, if it is a function's.
pub fn lower_each<'t, K: NodeKind>(
    source: &Source,
    root: Node<'t, K>,
    functions: &[&Decl],
    name_of: impl Fn(Node<'t, K>) -> Option<Node<'t, K>>,
    lower: impl Fn(Flow, &Decl, Node<'t, K>) -> Option<Form>,
) -> Vec<Option<Form>> {
    let places = Walk::new(source.language, source.text);
    let key = |position: Position| (position.line, position.column);
    let named =
        root.descendants().filter_map(|node| Some((key(places.position(name_of(node)?.start())), node)));
    let by_name: FxHashMap<_, _> = named.collect();
    let one = |decl: &&Decl| {
        lower(Flow { places: &places, builder: Builder::default() }, decl, *by_name.get(&key(decl.position))?)
    };
    functions.iter().map(one).collect()
}

impl Flow<'_> {
    /// `body` is the node that follows the function's signature.
    pub fn finish<K: NodeKind>(
        self,
        decl: &Decl,
        [node, body]: [Node<K>; 2],
        parameters: Vec<OpId>,
        code: OpId,
    ) -> Form {
        let signature = Lines::new(decl.start_line, self.lines_before(node, Some(body)).last);
        self.builder.finish(signature, parameters, code)
    }

    pub fn position<K: NodeKind>(&self, node: Node<K>) -> Position {
        self.places.position(node.start())
    }

    pub fn lines<K: NodeKind>(&self, node: Node<K>) -> Lines {
        self.lines_before(node, None)
    }

    /// The lines of a node, up to the last word before one of its parts.
    pub fn lines_before<K: NodeKind>(&self, node: Node<K>, part: Option<Node<K>>) -> Lines {
        let head =
            part.and_then(|part| node.text().get(..part.start() - node.start())).unwrap_or(node.text());
        let last = node.start() + head.trim_end().len().saturating_sub(1);
        Lines::new(self.position(node).line, self.places.position(last).line)
    }

    /// The lines of a compound statement that come before its body. They frame all of it.
    pub fn header<K: NodeKind>(&mut self, node: Node<K>, body: Option<Node<K>>) -> Lines {
        let (header, last) = (self.lines_before(node, body), self.lines(node).last);
        self.builder.frame(header, last);
        header
    }

    /// Shows the first and the last line of a block with any line of it.
    pub fn brace<K: NodeKind>(&mut self, block: Node<K>) {
        let lines = self.lines(block);
        self.builder.braces(lines);
    }

    /// Makes a statement of all the lines of a node.
    pub fn statement_at<K: NodeKind>(&mut self, node: Node<K>, inner: OpId) -> OpId {
        let lines = self.lines(node);
        self.builder.statement(lines, inner)
    }

    pub fn read_at<K: NodeKind>(&mut self, identifier: Node<K>) -> OpId {
        let position = self.position(identifier);
        self.builder.read(identifier.text(), position)
    }

    pub fn define_at<K: NodeKind>(&mut self, identifier: Node<K>, value: OpId) -> OpId {
        let position = self.position(identifier);
        self.builder.define(identifier.text(), position, value)
    }
}

impl Deref for Flow<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Flow<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}
