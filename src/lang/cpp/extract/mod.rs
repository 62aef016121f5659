//! Turns the syntax tree of repaired text into facts. Knows nothing of other files.
//!
//! One [`Extractor`] walks the tree once. Everything is first lowered into the terms of the body
//! that is open; what a declaration offers to others is then copied to the outline.

mod braces;
mod classes;
mod declarations;
pub(super) mod declarators;
mod directives;

mod disguises;
mod expressions;
mod frame;
mod functions;
pub(super) mod grammar;
mod implied;
mod initializers;
mod literals;
mod misreads;
mod namespaces;
mod pybind;
mod qt;

mod outline;
pub(super) mod paths;
mod salvage;
mod statements;
#[cfg(test)]
mod tests;
mod types;
mod undefs;

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::preprocess::{self, Repaired};
use crate::facts::{DeclId, Facts, FactsBuilder, Name, Position};
use crate::index::language::{Refusal, Source};
use crate::syntax::Tree;
use crate::syntax::recovery::Draft;
use directives::{Fragment, Pending};
pub(super) use expressions::comma_operands;
use frame::Frame;
use grammar::Syntax;
use outline::Container;

pub(super) fn extract(source: &Source) -> Result<Facts, Refusal> {
    let repaired = preprocess::repair_source(source);
    let mut extractor = Extractor::new(source.text, &repaired);
    let tree = extractor.parse(&repaired.text)?;
    extractor.items(tree.root());
    extractor.record_gaps(&tree.errors);
    Ok(extractor.finish())
}

/// The tree that [`extract`] walks.
pub(super) fn parse<'t>(text: &str, repaired: &'t Repaired) -> Result<Tree<'t, Syntax>, Refusal> {
    Extractor::new(text, repaired).parse(&repaired.text)
}

struct Extractor<'a> {
    /// The text as saved.
    source: &'a str,
    repaired: &'a Repaired,
    is_c: bool,
    facts: FactsBuilder,
    pending: Pending<'a>,
    undefs: undefs::Undefs<'a>,
    /// Set while the tree being walked is not that of the repaired text.
    fragment: Option<Fragment>,
    frame: Frame,
    container: Container,
    /// The latest declaration that is no directive.
    last_declared: Option<DeclId>,
    /// The template parameters in scope.
    generics: Vec<Name>,
    /// The variables and the types that the file has declared so far, to settle ambiguous syntax.
    values: FxHashSet<Name>,
    types: FxHashSet<Name>,
    /// Set while syntax is lowered a second time, whose sites are already known.
    muted: bool,
    /// Lines that parsed without an error, but as nothing that makes sense.
    misparsed: Vec<(u32, u32)>,
    /// The name that each class has in Python.
    python_names: FxHashMap<Name, Name>,
}

impl<'a> Extractor<'a> {
    fn new(source: &'a str, repaired: &'a Repaired) -> Extractor<'a> {
        Extractor {
            source,
            repaired,
            is_c: repaired.language == super::C.id,
            facts: FactsBuilder::new(repaired.language, source),
            pending: Pending::new(repaired),
            undefs: undefs::Undefs::new(&repaired.directives),
            fragment: None,
            frame: Frame::default(),
            container: Container::file(),
            last_declared: None,
            generics: Vec::new(),
            values: FxHashSet::default(),
            types: FxHashSet::default(),
            muted: false,
            misparsed: Vec::new(),
            python_names: FxHashMap::default(),
        }
    }

    /// Parses once, or again where code is unfinished or braces do not match.
    fn parse<'t>(&self, text: &'t str) -> Result<Tree<'t, Syntax>, Refusal> {
        let (grammar, mut shown) = match self.is_c {
            true => (&grammar::C, Cow::from(text.as_bytes())),
            false => (&grammar::CPP, Cow::from(disguises::disguise(text))),
        };
        let tree = grammar.parse(text, &shown)?;
        if tree.errors.is_empty() {
            return Ok(tree);
        }
        let column = |offset| if self.fragment.is_some() { 0 } else { self.repaired.position(offset).column };
        if self.fragment.is_none()
            && let Some(mended) =
                (Draft { grammar, tree: &tree, text, shown: &shown }).recovered(|at| column(at) as usize)
        {
            return Ok(mended);
        }
        let mended = braces::balance(tree.root(), text, column, shown.to_mut());
        if mended.is_empty() {
            return Ok(tree);
        }
        let mut tree = grammar.parse(text, &shown)?;
        tree.errors.extend(mended);
        Ok(tree)
    }

    fn finish(mut self) -> Facts {
        self.catch_up(usize::MAX);
        self.declare_directives_before(Position { line: u32::MAX, column: 0 });
        if !self.is_c {
            self.declare_python_modules();
        }
        self.facts.add_body(self.frame.builder.body);
        self.facts.finish()
    }
}
