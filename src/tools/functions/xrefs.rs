//! `get_call_xrefs_from`, `get_call_xrefs_to` and `get_symbol_neighborhood`: the calls around a symbol.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edges::{EdgeRow, EdgeRows};
use super::graph::Mode;
use super::layout::{Claims, Layout};
use super::neighborhood::Around;
use super::rows::Node;
use crate::project::{GraphMode, GraphRequest};
use crate::protocol::Selection;
use crate::protocol::unlisted::{MinClass, Unlisted};
use crate::query::locate::Purpose;
use crate::query::page::Page;
use crate::query::{Found, calls, uses};
use crate::resolve::{Edge, Resolver, Use};
use crate::tools::budget::Budget;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

const EDGES: usize = 200;
const EDGES_EACH_WAY: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetCallXrefsFrom {
    /// The function: an id, a name, Class::name, path:name or path:line.
    symbol_id: String,
    #[schemars(range(max = 1000), extend("default" = EDGES))]
    limit: Option<usize>,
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
    #[schemars(range(max = 1000), extend("default" = EDGES))]
    limit: Option<usize>,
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
    #[schemars(range(max = 1000), extend("default" = EDGES_EACH_WAY))]
    incoming_limit: Option<usize>,
    #[schemars(range(max = 1000), extend("default" = EDGES_EACH_WAY))]
    outgoing_limit: Option<usize>,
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
    min_class: Option<MinClass>,
    /// cache_only reads stored graphs alone, and so may miss calls.
    #[serde(default)]
    pub mode: Mode,
}

impl Request for GetCallXrefsFrom {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let function = context.locate(&resolver, &self.symbol_id, Purpose::Function)?;
        let limit = self.limit.unwrap_or(EDGES);
        let all = Page::of(context.callees(&function, self.mode.into()), self.offset, Some(limit));
        let rows = EdgeRows::new(&resolver);
        let render = |kept| {
            let page = all.first(kept);
            let edges = page.rows.iter().map(|edge| rows.outgoing(edge)).collect();
            self.layout.write(&Xrefs::new("from", &function, &page, self.mode, edges))
        };
        Ok(Budget::UNASKED.unless_given(self.limit).fit(all.rows.len(), render)?)
    }
}

impl Request for GetCallXrefsTo {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let callee = context.locate(&resolver, &self.symbol_id, Purpose::Callee)?;
        let all = self.callers.find(context, &resolver, &callee, self.limit.unwrap_or(EDGES))?;
        let rows = EdgeRows::new(&resolver);
        let render = |kept| {
            let page = all.first(kept);
            let (edges, note) =
                (page.rows.iter().map(|caller| rows.incoming(caller)).collect(), self.callers.note(&page));
            self.layout.write(&Xrefs { note, ..Xrefs::new("to", &callee, &page, self.callers.mode, edges) })
        };
        Ok(Budget::UNASKED.unless_given(self.limit).fit(all.rows.len(), render)?)
    }
}

impl Request for GetSymbolNeighborhood {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let function = context.locate(&resolver, &self.symbol_id, Purpose::Function)?;
        let [incoming, outgoing] = [self.incoming_limit, self.outgoing_limit];
        let limits = (incoming.unwrap_or(EDGES_EACH_WAY), outgoing.unwrap_or(EDGES_EACH_WAY));
        let (around, rows) =
            (Around::find(context, &resolver, &function, &self.callers, limits)?, EdgeRows::new(&resolver));
        let render = |kept| self.layout.write(&around.shown(&rows, kept, kept));
        Ok(Budget::UNASKED.unless_given(incoming.or(outgoing)).fit(limits.0.max(limits.1), render)?)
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

    pub fn find(
        &self,
        context: &Context,
        resolver: &Resolver,
        callee: &Found,
        limit: usize,
    ) -> Result<Page<Use>, Failure> {
        let selection = context.normal_selection(Selection {
            offset: self.offset,
            limit: Some(limit),
            path_prefix: self.path_prefix.clone(),
            exclude_tests: self.exclude_tests,
            min_class: self.min_class,
            ..Selection::default()
        })?;
        let is_stored = |owner| {
            let request = GraphRequest { mode: GraphMode::CacheOnly, options: None };
            context.project.graph(context.snapshot, owner, resolver.symbol(owner).id, request).is_some()
        };
        let mut stored = FxHashMap::default();
        let keep = |used: &Use| {
            let mut has_graph = || {
                used.edge.from().is_some_and(|owner| *stored.entry(owner).or_insert_with(|| is_stored(owner)))
            };
            uses::is_caller(&callee.symbol, used) && (self.mode != Mode::CacheOnly || has_graph())
        };
        Ok(uses::page(context.project, context.snapshot, &callee.symbol, &selection, keep)?)
    }

    pub fn note(&self, page: &Page<&Use>) -> Option<String> {
        match page.next_offset() {
            Some(next) => Some(format!(
                "more callers follow from offset {next}; pathPrefix and excludeTests narrow them"
            )),
            None if self.mode == Mode::CacheOnly => {
                Some("only callers whose graphs are stored were considered".into())
            }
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
    #[serde(flatten)]
    unlisted: Option<Unlisted>,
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
            unlisted: page.unlisted.clone(),
        }
    }
}
