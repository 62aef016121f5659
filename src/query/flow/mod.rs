//! Questions about flow inside functions. Each parses its files again, and keeps nothing.

mod hops;
pub mod slice;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Found, calls};
use crate::facts::{Access, Flags, Name, Position, Term};
use crate::flow::{Flow, Form, Layout, Mutations, TooLarge};
use crate::index::Snapshot;
use crate::index::language::Source;
use crate::project::{GraphMode, GraphRequest, Project, Stale};
use crate::resolve::Edge;

/// A function with its body lowered and analysed.
pub struct Function<'s> {
    pub found: Found<'s>,
    pub form: Form,
    pub layout: Layout,
    pub flow: Result<Flow, TooLarge>,
    /// In source order.
    edges: Vec<Edge>,
}

impl<'s> Function<'s> {
    /// Those of the functions that have a body in a language with flow graphs. Each file is parsed once.
    pub fn load(
        project: &Project,
        snapshot: &'s Snapshot,
        functions: Vec<Found<'s>>,
    ) -> Result<Vec<Function<'s>>, Stale> {
        let load_file = |functions: Vec<Found<'s>>| {
            let file = functions[0].file;
            let Some(lower) = file.language().lower else { return Ok(Vec::new()) };
            let text = project.source(file)?;
            let text = file.language().code(&text);
            let source = Source { context: &file.context, ..Source::alone(file.language(), &text) };
            // The same text gave facts, so it is not refused now.
            let forms = lower(&source, &functions.iter().map(|it| it.decl).collect_vec()).unwrap_or_default();
            let lowered = functions.into_iter().zip(forms).filter_map(|(found, form)| Some((found, form?)));
            Ok(lowered.map(|(found, form)| Function::new(project, snapshot, found, form)).collect())
        };
        let by_file =
            functions.into_iter().into_group_map_by(|found| found.at.file).into_values().collect_vec();
        let loaded: Vec<Vec<_>> = by_file.into_par_iter().map(load_file).collect::<Result<_, Stale>>()?;
        Ok(loaded.into_iter().flatten().collect())
    }

    fn new(project: &Project, snapshot: &Snapshot, found: Found<'s>, form: Form) -> Function<'s> {
        let edges = edges(project, snapshot, &found);
        let mutations =
            if form.trusts_signatures { mutations(snapshot, &edges) } else { Mutations::default() };
        Function { flow: Flow::new(&form, &mutations), layout: Layout::new(&form), found, form, edges }
    }

    pub fn first_call_on(&self, line: u32) -> Option<Name> {
        let mut sites = self.edges.iter().map(|edge| edge.site);
        sites.find(|site| site.position.line == line && site.access == Access::Call).map(|site| site.name)
    }

    /// The call whose name stands at a position.
    fn call_at(&self, snapshot: &Snapshot, position: Position) -> Option<&Edge> {
        let later = &self.edges[self.edges.partition_point(|edge| edge.site.position < position)..];
        later
            .iter()
            .take_while(|edge| edge.site.position == position)
            .find(|edge| calls::is_call(snapshot, edge))
    }
}

/// The calls and data accesses of a function, in source order.
pub(super) fn edges(project: &Project, snapshot: &Snapshot, function: &Found) -> Vec<Edge> {
    let request = GraphRequest { mode: GraphMode::ComputeIfMissing, options: None };
    let answer = project.graph(snapshot, function.at, function.symbol.id, request);
    answer.map(|answer| answer.graph.edges(snapshot, function.at)).unwrap_or_default()
}

/// What the signature of each call's target lets it write.
fn mutations(snapshot: &Snapshot, edges: &[Edge]) -> Mutations {
    let mut mutations = Mutations::default();
    for edge in edges.iter().filter(|edge| calls::is_call(snapshot, edge)) {
        let Some(target) = edge.binding.target.filter(|&it| snapshot.decl(it).kind.is_function()) else {
            continue;
        };
        let (decl, terms) = (snapshot.decl(target), &snapshot.file(target.file).outline().terms);
        let written = decl.params.iter().positions(|param| match terms.get(param.ty) {
            Term::Reference(referent) => !matches!(terms.get(referent), Term::Const(_)),
            _ => false,
        });
        mutations.insert(edge.site.position, !decl.has(Flags::CONST | Flags::STATIC), written.collect());
    }
    mutations
}
