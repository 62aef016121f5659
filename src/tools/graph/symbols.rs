//! `graph_symbols`: the functions and types of one file.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::nodes::{Node, not_found, span};
use super::{Answer, MAX_ROWS, Question};
use crate::index::File;
use crate::query;
use crate::resolve::Resolver;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
pub struct Symbols {
    /// A file of the project.
    path: String,
    /// Rows to skip.
    #[serde(default)]
    offset: usize,
}

struct Listing<'s> {
    file: &'s File,
    nodes: Vec<Node>,
    offset: usize,
    total: usize,
}

impl Question for Symbols {
    const NAME: &str = "symbols";

    fn ask<'a>(self, context: &Context<'a>, resolver: &Resolver<'a>) -> Result<impl Answer, Failure> {
        let file = context.file(&self.path).map_err(not_found)?;
        let mut symbols = query::outline(resolver, file);
        symbols.retain(|found| found.symbol.kind.is_function() || found.symbol.kind.is_type());
        // A prototype adds nothing to a definition in the same file.
        let defined = symbols.iter().filter(|it| it.decl.is_definition()).map(|it| it.symbol.id).counts();
        let shown =
            symbols.iter().filter(|it| it.decl.is_definition() || !defined.contains_key(&it.symbol.id));
        let shown = shown.sorted_by_key(|found| found.line());
        let total = shown.len();
        let nodes = shown.skip(self.offset).take(MAX_ROWS).map(|found| Node::of(resolver, found)).collect();
        Ok(Listing { file, nodes, offset: self.offset, total })
    }
}

impl Answer for Listing<'_> {
    fn parts(&self) -> usize {
        self.nodes.len()
    }

    fn result(&self, kept: usize) -> Value {
        json!({"path": self.file.path, "symbols": self.nodes[..kept], "total": self.total})
    }

    fn markdown(&self, kept: usize) -> String {
        let row = |node: &Node| {
            format!("\n- {}-{} {} {}", node.line, node.line_end, node.kind, span(&node.full_name))
        };
        let rows: String = self.nodes[..kept].iter().map(row).collect();
        format!("# Functions and types of {}: {}{rows}", span(&self.file.path), self.total)
    }

    fn dropped(&self, kept: usize) -> Vec<&'static str> {
        Vec::from_iter((self.offset + kept < self.total).then_some("rows"))
    }

    fn advice(&self, kept: usize) -> String {
        format!("Go on with offset {}, or raise max_tokens.", self.offset + kept)
    }

    fn note(&self) -> Option<String> {
        let (line, _) = self.file.outline().gaps.first()?;
        Some(format!("Symbols may be missing where the syntax was not understood, first at line {line}."))
    }
}
