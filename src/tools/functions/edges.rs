//! The form in which this family shows an edge.

use serde::Serialize;

use super::rows::Row;
use crate::facts::Marker;
use crate::query::Found;
use crate::query::calls::{Alternatives, Step};
use crate::resolve::{Binding, Class, Edge, Resolver, Use, Via};

/// Confidences name a grade of binding. They are not measured probabilities.
const EXACT: f64 = 0.95;
const PROBABLE: f64 = 0.82;
const DATA: f64 = 0.74;
const EVEN: f64 = 0.5;
const ALTERNATIVE: f64 = 0.3;

const CANDIDATES_SHOWN: usize = 24;
const CANDIDATES_SHOWN_BRIEFLY: usize = 4;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EdgeRow<'s> {
    #[serde(flatten)]
    origin: Option<Origin<'s>>,
    edge_kind: &'static str,
    to_text: String,
    to_symbol_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_qualified_name: Option<String>,
    resolution_status: &'static str,
    confidence: f64,
    basis: Vec<String>,
    candidates: Vec<Row<'s>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    candidates_omitted: Option<usize>,
    line: u32,
    class: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Origin<'s> {
    from_symbol_id: Option<String>,
    from_qualified_name: Option<String>,
    file: &'s str,
}

/// Makes the edge rows of one answer.
pub struct EdgeRows<'r, 's> {
    pub resolver: &'r Resolver<'s>,
    alternatives: Alternatives<'r, 's>,
    candidates_shown: usize,
}

impl<'r, 's> EdgeRows<'r, 's> {
    pub fn new(resolver: &'r Resolver<'s>) -> Self {
        EdgeRows { resolver, alternatives: Alternatives::new(resolver), candidates_shown: CANDIDATES_SHOWN }
    }

    /// For an answer that has more than edges to make room for.
    pub fn brief(resolver: &'r Resolver<'s>) -> Self {
        EdgeRows { candidates_shown: CANDIDATES_SHOWN_BRIEFLY, ..EdgeRows::new(resolver) }
    }

    pub fn step(&self, step: &Step) -> EdgeRow<'s> {
        match step {
            Step::Call(edge) => self.call(edge, &self.alternatives.of(edge)),
            Step::Read(edge) => self.data("reads_data_candidate", edge),
            Step::Write(edge) => self.data("writes_data_candidate", edge),
            Step::Control(marker) => control(marker),
        }
    }

    pub fn outgoing(&self, edge: &Edge) -> EdgeRow<'s> {
        EdgeRow { origin: Some(self.origin(edge)), ..self.call(edge, &self.alternatives.of(edge)) }
    }

    /// Lists no overrides: they would be the same on every row.
    pub fn incoming(&self, caller: &Use) -> EdgeRow<'s> {
        let edge = &caller.edge;
        let rivals: Vec<_> =
            edge.binding.rivals.iter().map(|&rival| Found::at(self.resolver, rival)).collect();
        let call = self.call(edge, &rivals);
        EdgeRow {
            origin: Some(self.origin(edge)),
            edge_kind: if caller.is_call() { call.edge_kind } else { "function_reference" },
            class: caller.class.as_str(),
            via: matches!(caller.via, Via::Base(_)).then_some("base"),
            ..call
        }
    }

    fn call(&self, edge: &Edge, alternatives: &[Found<'s>]) -> EdgeRow<'s> {
        let Binding { class, ambiguous, ref rivals, .. } = edge.binding;
        let (edge_kind, resolution_status, confidence) = match class {
            _ if ambiguous => ("calls_ambiguous", "ambiguous", EVEN),
            Class::Precise => ("calls_resolved", "exact", EXACT),
            Class::Syntactic => ("calls_candidate", "probable", PROBABLE),
            Class::External => ("calls_external", "external", 0.0),
            Class::Unresolved => ("calls_unresolved", "unresolved", 0.0),
        };
        let target = self.target(edge);
        let settled = target.as_ref().filter(|_| !ambiguous);
        let guessed =
            target.iter().filter(|_| ambiguous || class != Class::Precise).map(|found| (found, confidence));
        let score = |found: &Found| if ambiguous && rivals.contains(&found.at) { EVEN } else { ALTERNATIVE };
        let candidates: Vec<_> =
            guessed.chain(alternatives.iter().map(|found| (found, score(found)))).collect();
        EdgeRow {
            to_symbol_id: settled.map(|found| found.symbol.id.to_string()),
            to_qualified_name: settled.map(|found| found.symbol.qualified_name.clone()),
            candidates: candidates
                .iter()
                .take(self.candidates_shown)
                .map(|&(found, score)| Row::scored(found, score))
                .collect(),
            candidates_omitted: candidates
                .len()
                .checked_sub(self.candidates_shown)
                .filter(|&omitted| omitted > 0),
            ..site(edge_kind, edge, resolution_status, confidence)
        }
    }

    fn data(&self, edge_kind: &'static str, edge: &Edge) -> EdgeRow<'s> {
        match self.target(edge) {
            Some(datum) => EdgeRow {
                to_qualified_name: Some(datum.symbol.qualified_name.clone()),
                ..site(edge_kind, edge, "probable", DATA)
            },
            None => site(edge_kind, edge, "unresolved", 0.0),
        }
    }

    fn target(&self, edge: &Edge) -> Option<Found<'s>> {
        edge.binding.target.map(|target| Found::at(self.resolver, target))
    }

    fn origin(&self, edge: &Edge) -> Origin<'s> {
        let from = Found::around(self.resolver, edge).map(|from| from.symbol);
        Origin {
            from_symbol_id: from.as_ref().map(|from| from.id.to_string()),
            from_qualified_name: from.map(|from| from.qualified_name.clone()),
            file: &self.resolver.snapshot().file(edge.file).path,
        }
    }
}

fn site<'s>(
    edge_kind: &'static str,
    edge: &Edge,
    resolution_status: &'static str,
    confidence: f64,
) -> EdgeRow<'s> {
    EdgeRow {
        resolution_status,
        confidence,
        basis: edge.binding.basis.words(),
        class: edge.binding.class.as_str(),
        ..seen(edge_kind, edge.text(), edge.site.position.line)
    }
}

fn control<'s>(marker: &Marker) -> EdgeRow<'s> {
    seen("control_flow_marker", marker.keyword.to_string(), marker.position.line)
}

/// An edge that the syntax alone shows.
fn seen<'s>(edge_kind: &'static str, to_text: String, line: u32) -> EdgeRow<'s> {
    EdgeRow {
        origin: None,
        edge_kind,
        to_text,
        to_symbol_id: None,
        to_qualified_name: None,
        resolution_status: "exact",
        confidence: 1.0,
        basis: vec!["syntax".into()],
        candidates: Vec::new(),
        candidates_omitted: None,
        line,
        class: Class::Precise.as_str(),
        via: None,
    }
}
