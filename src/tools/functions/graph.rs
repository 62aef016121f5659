//! `get_function_body_graph`: the edges of one body, with what its cached graph is valid for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edges::{EdgeRow, EdgeRows};
use super::layout::{Claims, Layout, hex};
use crate::facts::PARSER_VERSION;
use crate::index::Snapshot;
use crate::project::{GraphAnswer, GraphMode, GraphOptions, GraphRequest};
use crate::query::locate::Purpose;
use crate::query::{Found, calls};
use crate::resolve::{RESOLVER_VERSION, Resolver};
use crate::tools::arguments::yes;
use crate::tools::budget::Budget;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

const EDGES: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetFunctionBodyGraph {
    /// The function: an id, a name, Class::name, path:name or path:line.
    symbol_id: String,
    #[schemars(range(max = 1000), extend("default" = EDGES))]
    max_edges: Option<usize>,
    #[serde(flatten)]
    options: Options,
    #[serde(flatten)]
    layout: Layout,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    #[serde(default)]
    pub mode: Mode,
    #[serde(default = "yes")]
    include_control_flow: bool,
    #[serde(default = "yes")]
    include_data_access: bool,
    #[serde(default = "yes")]
    include_external: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    ComputeIfMissing,
    CacheOnly,
    Refresh,
}

impl Mode {
    /// For a step that follows the one that refreshed the graph.
    pub fn without_refresh(self) -> Mode {
        if self == Mode::Refresh { Mode::ComputeIfMissing } else { self }
    }
}

impl From<Mode> for GraphMode {
    fn from(mode: Mode) -> GraphMode {
        match mode {
            Mode::ComputeIfMissing => GraphMode::ComputeIfMissing,
            Mode::CacheOnly => GraphMode::CacheOnly,
            Mode::Refresh => GraphMode::Refresh,
        }
    }
}

impl Request for GetFunctionBodyGraph {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let function = context.locate(&resolver, &self.symbol_id, Purpose::Function)?;
        let (body, rows) = (
            Body::find(context, &function, self.options, self.max_edges.unwrap_or(EDGES)),
            EdgeRows::new(&resolver),
        );
        let render = |kept| self.layout.write(&body.shown(&rows, kept));
        Ok(Budget::UNASKED.unless_given(self.max_edges).fit(body.filters.max_edges, render)?)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Graph<'s> {
    #[serde(flatten)]
    claims: Claims,
    status: &'static str,
    from_cache: bool,
    symbol_id: String,
    function_name: &'s str,
    qualified_name: String,
    file: &'s str,
    range: Value,
    parser: Value,
    resolver: Value,
    request: Asked,
    pub fingerprints: Fingerprints,
    total_edges: usize,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    edges: Vec<EdgeRow<'s>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Asked {
    #[serde(flatten)]
    options: Options,
    max_edges: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fingerprints {
    function_body: Option<String>,
    file: String,
    symbol_index: String,
    module_visibility: Option<String>,
    pub graph: Option<String>,
}

/// A function's graph, before it is cut to a size.
pub struct Body<'a, 's> {
    snapshot: &'a Snapshot,
    function: &'a Found<'s>,
    options: Options,
    filters: GraphOptions,
    answer: Option<GraphAnswer>,
}

impl<'a, 's> Body<'a, 's> {
    pub fn find(
        context: &Context<'a>,
        function: &'a Found<'s>,
        options: Options,
        max_edges: usize,
    ) -> Body<'a, 's> {
        let Options { mode, include_control_flow, include_data_access, include_external } = options;
        let filters = GraphOptions { include_control_flow, include_data_access, include_external, max_edges };
        let (snapshot, request) =
            (context.snapshot, GraphRequest { mode: mode.into(), options: Some(filters) });
        let answer = context.project.graph(snapshot, function.at, function.symbol.id, request);
        if let Some(made) = answer.as_ref().filter(|answer| !answer.from_cache) {
            let edges = calls::steps(snapshot, function.at, &made.graph, &filters).0.len();
            context.project.store_graph(function.symbol.id, filters, &made.graph, edges);
        }
        Body { snapshot, function, options, filters, answer }
    }

    pub fn shown(&self, rows: &EdgeRows<'_, 's>, kept: usize) -> Graph<'s> {
        let Body { snapshot, function, options, filters, ref answer } = *self;
        let (graph, max_edges) = (answer.as_ref().map(|answer| &answer.graph), filters.max_edges);
        let cut = GraphOptions { max_edges: kept.min(max_edges), ..filters };
        let (steps, total_edges) =
            graph.map(|graph| calls::steps(snapshot, function.at, graph, &cut)).unwrap_or_default();
        let truncated = steps.len() < total_edges;
        Graph {
            claims: Claims::new("cgd.function_body_graph.v1"),
            status: if graph.is_some() { "computed" } else { "cache_miss" },
            from_cache: answer.as_ref().is_some_and(|answer| answer.from_cache),
            symbol_id: function.symbol.id.to_string(),
            function_name: &function.decl.name,
            qualified_name: function.symbol.qualified_name.clone(),
            file: function.path(),
            range: json!({"startLine": function.decl.start_line, "endLine": function.decl.end_line}),
            parser: json!({"id": function.file.language().parser_id, "version": PARSER_VERSION}),
            resolver: json!({"version": RESOLVER_VERSION}),
            request: Asked { options, max_edges },
            fingerprints: Fingerprints {
                function_body: graph.map(|graph| hex(graph.source_fingerprint)),
                file: hex(function.file.content_hash as u64),
                symbol_index: hex(snapshot.digest()),
                module_visibility: graph.map(|graph| hex(graph.visibility_fingerprint)),
                graph: graph.map(|graph| hex(graph.fingerprint())),
            },
            total_edges,
            truncated,
            note: match graph {
                None => Some("no valid graph is stored for these options; mode compute_if_missing makes one"),
                Some(_) if truncated => {
                    Some("give a higher maxEdges, or turn off includeDataAccess or includeControlFlow")
                }
                Some(_) if !function.decl.is_definition() => {
                    Some("the project declares this function but has no body for it")
                }
                Some(_) => None,
            },
            edges: steps.iter().map(|step| rows.step(step)).collect(),
        }
    }
}
