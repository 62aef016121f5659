//! The callers and the callees of one function, as one answer.

use itertools::Itertools;
use serde::Serialize;

use super::edges::{EdgeRow, EdgeRows};
use super::graph::Mode;
use super::layout::Claims;
use super::rows::Node;
use super::xrefs::WhichCallers;
use crate::protocol::unlisted::Unlisted;
use crate::query::Found;
use crate::query::page::Page;
use crate::resolve::{Edge, Resolver, Use};
use crate::tools::{Context, Failure};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Neighborhood<'s> {
    #[serde(flatten)]
    claims: Claims,
    status: &'static str,
    symbol_id: String,
    target: Node<'s>,
    caller_count: usize,
    callee_count: usize,
    incoming_edge_count: usize,
    outgoing_edge_count: usize,
    /// Incoming edges, before the offset and the limit.
    total: usize,
    outgoing_total: usize,
    complete: bool,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    callers: Vec<Node<'s>>,
    callees: Vec<Node<'s>>,
    /// Those that take the function's address.
    referrers: Vec<Node<'s>>,
    incoming_edges: Vec<EdgeRow<'s>>,
    outgoing_edges: Vec<EdgeRow<'s>>,
    #[serde(flatten)]
    unlisted: Option<Unlisted>,
}

/// The calls into a function and out of it, before they are cut to a size.
pub struct Around<'a, 's> {
    function: &'a Found<'s>,
    which: &'a WhichCallers,
    incoming: Page<Use>,
    outgoing: Page<Edge>,
}

impl<'a, 's> Around<'a, 's> {
    pub fn find(
        context: &Context,
        resolver: &Resolver,
        function: &'a Found<'s>,
        which: &'a WhichCallers,
        (incoming_limit, outgoing_limit): (usize, usize),
    ) -> Result<Around<'a, 's>, Failure> {
        let incoming = which.find(context, resolver, function, incoming_limit)?;
        let outgoing = Page::of(context.callees(function, which.mode.into()), 0, Some(outgoing_limit));
        Ok(Around { function, which, incoming, outgoing })
    }

    pub fn shown(&self, rows: &EdgeRows<'_, 's>, incoming: usize, outgoing: usize) -> Neighborhood<'s> {
        let (Around { function, which, .. }, resolver) = (self, rows.resolver);
        let (incoming, outgoing) = (self.incoming.first(incoming), self.outgoing.first(outgoing));
        let users = |by_reference: bool| {
            let rows = incoming.rows.iter().filter(|caller| caller.is_call() != by_reference);
            nodes(rows.filter_map(|caller| Found::around(resolver, &caller.edge)))
        };
        let targets = outgoing
            .rows
            .iter()
            .filter(|edge| !edge.binding.ambiguous)
            .filter_map(|edge| edge.binding.target);
        let (callers, callees) = (users(false), nodes(targets.map(|target| Found::at(resolver, target))));
        let more_calls = outgoing
            .next_offset()
            .map(|next| format!("get_call_xrefs_from has more calls from offset {next}"));
        Neighborhood {
            claims: Claims::new("cgd.symbol_neighborhood.v1"),
            status: "ok",
            symbol_id: function.symbol.id.to_string(),
            target: Node::of(function),
            caller_count: callers.len(),
            callee_count: callees.len(),
            incoming_edge_count: incoming.rows.len(),
            outgoing_edge_count: outgoing.rows.len(),
            total: incoming.total,
            outgoing_total: outgoing.total,
            complete: incoming.is_whole() && outgoing.is_whole() && which.mode != Mode::CacheOnly,
            truncated: incoming.next_offset().is_some() || more_calls.is_some(),
            note: which
                .note(&incoming)
                .into_iter()
                .chain(more_calls)
                .reduce(|first, second| format!("{first}; {second}")),
            callers,
            callees,
            referrers: users(true),
            incoming_edges: incoming.rows.iter().map(|caller| rows.incoming(caller)).collect(),
            outgoing_edges: outgoing.rows.iter().map(|edge| rows.outgoing(edge)).collect(),
            unlisted: incoming.unlisted,
        }
    }
}

fn nodes<'s>(found: impl Iterator<Item = Found<'s>>) -> Vec<Node<'s>> {
    found.unique_by(|each| each.symbol.id).map(|each| Node::of(&each)).collect()
}
