//! `get_call_xrefs_from`, `get_call_xrefs_to` and `get_symbol_neighborhood`: the calls around a symbol.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edges::{EdgeRow, EdgeRows};
use super::graph::Mode;
use super::layout::{Claims, Layout};
use super::rows::Node;
use crate::project::{GraphMode, GraphRequest};
use crate::protocol::{Error, Selection};
use crate::query::callers::{self, Caller, Page};
use crate::query::locate::Purpose;
use crate::query::{Found, calls};
use crate::resolve::{Edge, Resolver};
use crate::tools::arguments::number;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetCallXrefsFrom {
    /// The function: an id, a name, Class::name, path:name or path:line.
    symbol_id: String,
    #[serde(default = "number::<200>")]
    #[schemars(range(max = 1000))]
    limit: usize,
    /// How many edges to skip.
    #[serde(default)]
    offset: usize,
    /// cache_only reads stored graphs alone, and so may miss calls.
    #[serde(default)]
    mode: Mode,
    #[serde(flatten)]
    layout: Layout,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetCallXrefsTo {
    /// The function, macro or class: an id, a name, Class::name, path:name or path:line.
    symbol_id: String,
    #[serde(default = "number::<200>")]
    #[schemars(range(max = 1000))]
    limit: usize,
    #[serde(flatten)]
    callers: WhichCallers,
    #[serde(flatten)]
    layout: Layout,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetSymbolNeighborhood {
    /// The function: an id, a name, Class::name, path:name or path:line.
    symbol_id: String,
    #[serde(default = "number::<100>")]
    #[schemars(range(max = 1000))]
    incoming_limit: usize,
    #[serde(default = "number::<100>")]
    #[schemars(range(max = 1000))]
    outgoing_limit: usize,
    #[serde(flatten)]
    callers: WhichCallers,
    #[serde(flatten)]
    layout: Layout,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WhichCallers {
    /// How many incoming edges to skip.
    #[serde(default)]
    offset: usize,
    /// Only callers whose path starts with this.
    path_prefix: Option<String>,
    /// Leave out callers in test files.
    #[serde(default)]
    exclude_tests: bool,
    /// cache_only reads stored graphs alone, and so may miss calls.
    #[serde(default)]
    mode: Mode,
}

impl Request for GetCallXrefsFrom {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let function = context.locate(&resolver, &self.symbol_id, Purpose::Function)?;
        let page = Page::of(context.callees(&function, self.mode.into()), self.offset, Some(self.limit));
        let rows = EdgeRows::new(&resolver);
        let edges = page.rows.iter().map(|edge| rows.outgoing(edge)).collect();
        Ok(self.layout.write(&Xrefs::new("from", &function, &page, self.mode, edges)))
    }
}

impl Request for GetCallXrefsTo {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let callee = context.locate(&resolver, &self.symbol_id, Purpose::Callee)?;
        let page = self.callers.find(context, &resolver, &callee, self.limit)?;
        let rows = EdgeRows::new(&resolver);
        let edges = page.rows.iter().map(|caller| rows.incoming(caller)).collect();
        let note = self.callers.note(&page);
        Ok(self.layout.write(&Xrefs { note, ..Xrefs::new("to", &callee, &page, self.callers.mode, edges) }))
    }
}

impl Request for GetSymbolNeighborhood {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let function = context.locate(&resolver, &self.symbol_id, Purpose::Function)?;
        let limits = (self.incoming_limit, self.outgoing_limit);
        Ok(self.layout.write(&Neighborhood::of(
            context,
            &EdgeRows::new(&resolver),
            &function,
            &self.callers,
            limits,
        )?))
    }
}

impl Context<'_> {
    /// The calls in a function, in source order. None if the mode wants a stored graph and there is none.
    pub(in crate::tools) fn callees(&self, function: &Found, mode: GraphMode) -> Vec<Edge> {
        let request = GraphRequest { mode, options: None };
        let answer = self.project.graph(self.snapshot, function.at, function.symbol.id, request);
        answer.map(|answer| calls::callees(self.snapshot, function.at, &answer.graph)).unwrap_or_default()
    }
}

impl WhichCallers {
    pub fn all(mode: Mode) -> WhichCallers {
        WhichCallers { mode, ..WhichCallers::default() }
    }

    fn find(
        &self,
        context: &Context,
        resolver: &Resolver,
        callee: &Found,
        limit: usize,
    ) -> Result<Page<Caller>, Error> {
        let selection = context.normal_selection(Selection {
            offset: self.offset,
            limit: Some(limit),
            path_prefix: self.path_prefix.clone(),
            exclude_tests: self.exclude_tests,
        })?;
        let is_stored = |owner| {
            let request = GraphRequest { mode: GraphMode::CacheOnly, options: None };
            context.project.graph(context.snapshot, owner, resolver.symbol(owner).id, request).is_some()
        };
        let mut stored = FxHashMap::default();
        let keep = |edge: &Edge| {
            self.mode != Mode::CacheOnly
                || edge.from().is_some_and(|owner| *stored.entry(owner).or_insert_with(|| is_stored(owner)))
        };
        Ok(callers::callers(context.snapshot, &callee.symbol, &selection, keep))
    }

    fn note(&self, page: &Page<Caller>) -> Option<String> {
        match page.next_offset() {
            Some(next) => Some(format!(
                "more callers follow from offset {next}; pathPrefix and excludeTests narrow them"
            )),
            None if self.mode == Mode::CacheOnly => {
                Some("only callers whose graphs are stored were considered".into())
            }
            None if page.has_unseen => Some(
                "only calls that spell its name are listed; an operator or the language may call it too"
                    .into(),
            ),
            None => (page.total == 0).then(|| "no callers found (syntactic)".into()),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Xrefs<'s> {
    #[serde(flatten)]
    claims: Claims,
    status: &'static str,
    direction: &'static str,
    symbol_id: String,
    symbol: Node<'s>,
    total: usize,
    offset: usize,
    returned_edges: usize,
    complete: bool,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    edges: Vec<EdgeRow<'s>>,
}

impl<'s> Xrefs<'s> {
    fn new<T>(
        direction: &'static str,
        about: &Found<'s>,
        page: &Page<T>,
        mode: Mode,
        edges: Vec<EdgeRow<'s>>,
    ) -> Self {
        Xrefs {
            claims: Claims::new("cgd.call_xrefs.v1"),
            status: "ok",
            direction,
            symbol_id: about.symbol.id.to_string(),
            symbol: Node::of(about),
            total: page.total,
            offset: page.offset,
            returned_edges: edges.len(),
            complete: page.is_whole() && mode != Mode::CacheOnly,
            truncated: page.next_offset().is_some(),
            note: page.next_offset().map(|next| format!("more calls follow from offset {next}")),
            edges,
        }
    }
}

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
}

impl<'s> Neighborhood<'s> {
    pub fn of(
        context: &Context,
        rows: &EdgeRows<'_, 's>,
        function: &Found<'s>,
        which: &WhichCallers,
        (incoming_limit, outgoing_limit): (usize, usize),
    ) -> Result<Neighborhood<'s>, Error> {
        let resolver = rows.resolver;
        let incoming = which.find(context, resolver, function, incoming_limit)?;
        let outgoing = Page::of(context.callees(function, which.mode.into()), 0, Some(outgoing_limit));
        let users = |by_reference: bool| {
            let rows = incoming.rows.iter().filter(|caller| caller.is_reference == by_reference);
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
        Ok(Neighborhood {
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
        })
    }
}

fn nodes<'s>(found: impl Iterator<Item = Found<'s>>) -> Vec<Node<'s>> {
    found.unique_by(|each| each.symbol.id).map(|each| Node::of(&each)).collect()
}
