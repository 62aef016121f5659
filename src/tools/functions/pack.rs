//! `get_context_pack`: four fixed steps that tell about one function. It runs no other sequence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edges::EdgeRows;
use super::graph::{Body, Graph, Options};
use super::layout::{Claims, Layout, hex};
use super::neighborhood::{Around, Neighborhood};
use super::read::Read;
use super::rows::Row;
use super::xrefs::WhichCallers;
use crate::facts::digest;
use crate::protocol::{Code, Error};
use crate::query::Found;
use crate::query::locate::Purpose;
use crate::query::search::{MatchKind, Search};
use crate::resolve::Resolver;
use crate::tools::arguments::{search_text, yes};
use crate::tools::budget::Budget as Tokens;
use crate::tools::locator::not_callable;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

const MATCHES_TRIED: usize = 8;
const MATCHES_SHOWN: usize = 5;
const MAX_PRIMITIVE_STEPS: usize = 6;
/// For all of a pack but its source.
const COMPACT: Tokens = Tokens(4000);
const NORMAL: Tokens = Tokens(5000);
/// Escapes make the source longer inside JSON.
const SOURCE: Tokens = Tokens(4000);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetContextPack {
    /// Part of a name, instead of symbolId.
    query: Option<String>,
    symbol_id: Option<String>,
    #[serde(default)]
    #[schemars(extend("alias" = "sequence"))]
    kind: PackKind,
    #[serde(default)]
    budget: Budget,
    #[serde(default = "yes")]
    include_source: bool,
    #[serde(default = "yes")]
    include_graph: bool,
    #[serde(default = "yes")]
    include_neighborhood: bool,
    #[schemars(range(min = 1, max = 500))]
    max_source_lines: Option<usize>,
    #[schemars(range(max = 300))]
    max_edges: Option<usize>,
    #[serde(flatten)]
    options: Options,
    #[serde(flatten)]
    layout: Layout,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum PackKind {
    #[default]
    FunctionContext,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Budget {
    #[default]
    Compact,
    Normal,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pack<'s> {
    #[serde(flatten)]
    claims: Claims,
    status: &'static str,
    kind: PackKind,
    budget: Budget,
    query: Option<&'s str>,
    symbol_id: String,
    selected_symbol: Row<'s>,
    candidate_count: usize,
    candidates: Vec<Row<'s>>,
    source: Option<String>,
    graph: Option<Graph<'s>>,
    neighborhood: Option<Neighborhood<'s>>,
    /// The steps share one snapshot, so none fails alone: these three are always null.
    source_error: (),
    graph_error: (),
    neighborhood_error: (),
    step_count: usize,
    steps_executed: Vec<&'static str>,
    steps_skipped: Vec<Value>,
    max_primitive_steps: usize,
    nested_sequences_allowed: bool,
    fingerprints: Value,
}

type Matches<'s> = Vec<(Found<'s>, MatchKind)>;

impl Request for GetContextPack {
    const REFUSED: &[(&str, &str)] = &[("steps", FIXED_STEPS), ("tools", FIXED_STEPS)];

    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let (function, matches) = self.select(context, &resolver)?;
        let (lines, edges, calls, tokens) = match self.budget {
            Budget::Compact => (80, 80, 20, COMPACT),
            Budget::Normal => (160, 120, 50, NORMAL),
        };
        let (rows, edges) = (EdgeRows::brief(&resolver), self.max_edges.unwrap_or(edges));
        let source_tokens = SOURCE.unless_given(self.max_source_lines);
        let read = || {
            Read::symbol(&function).write(
                context,
                self.max_source_lines.unwrap_or(lines),
                source_tokens,
                self.layout,
            )
        };
        let source = self.include_source.then(read).transpose()?;
        let body = self.include_graph.then(|| Body::find(context, &function, self.options, edges));
        let callers = WhichCallers::all(self.options.mode.without_refresh());
        let around = || Around::find(context, &resolver, &function, &callers, (calls, calls));
        let around = self.include_neighborhood.then(around).transpose()?;
        let selected = matches.iter().find(|(found, _)| found.at == function.at);
        let (steps_executed, steps_skipped) = self.steps();
        let pack = |kept: usize, source| {
            let graph = body.as_ref().map(|it| it.shown(&rows, kept));
            // The graph has the outgoing calls too, so those give way first.
            let outgoing = if kept >= edges.max(calls) || body.is_none() { kept } else { kept / 4 };
            self.layout.write(&Pack {
                claims: Claims::new("cgd.context_pack.v1"),
                status: "ok",
                kind: self.kind,
                budget: self.budget,
                query: self.query.as_deref(),
                symbol_id: function.symbol.id.to_string(),
                selected_symbol: selected.map_or_else(|| Row::of(&function), Row::matched),
                candidate_count: matches.len(),
                candidates: matches.iter().take(MATCHES_SHOWN).map(Row::matched).collect(),
                fingerprints: fingerprints(context, &function, graph.as_ref()),
                source,
                graph,
                neighborhood: around.as_ref().map(|it| {
                    it.shown(&rows, if kept >= edges { calls } else { kept.div_ceil(2) }, outgoing)
                }),
                source_error: (),
                graph_error: (),
                neighborhood_error: (),
                step_count: steps_executed.len(),
                steps_executed: steps_executed.clone(),
                steps_skipped: steps_skipped.clone(),
                max_primitive_steps: MAX_PRIMITIVE_STEPS,
                nested_sequences_allowed: false,
            })
        };
        let kept =
            tokens.unless_given(self.max_edges).meter().most(edges.max(calls), |kept| pack(kept, None))?;
        Ok(pack(kept, source))
    }
}

const FIXED_STEPS: &str = "its steps are fixed; turn one off with includeSource, includeGraph or includeNeighborhood, or call the tools one by one";

impl GetContextPack {
    /// The function, and the matches of the query that it was taken from.
    fn select<'s>(
        &'s self,
        context: &Context<'s>,
        resolver: &Resolver<'s>,
    ) -> Result<(Found<'s>, Matches<'s>), Error> {
        let located = |locator| Ok((context.locate(resolver, locator, Purpose::Function)?, Vec::new()));
        let query = match (&self.symbol_id, &self.query) {
            (Some(locator), _) => return located(locator),
            (None, Some(query)) => search_text(query)?,
            (None, None) => {
                return Err(Error::invalid(
                    "get_context_pack needs `query` or `symbolId`; give a function's name",
                ));
            }
        };
        // An exact name settles it without a scan of the project, even when it names no function.
        let search = |loosest| Search { loosest, ..Search::new(query, MATCHES_TRIED) }.run(resolver).rows;
        let mut matches = search(MatchKind::ExactShortName);
        if matches.is_empty() {
            matches = search(MatchKind::SignatureSubstring);
        }
        match matches.iter().find(|(found, _)| found.is_callable()) {
            Some((function, _)) => Ok((function.clone(), matches)),
            None => located(query).map_err(|error| match matches.first() {
                Some((found, _)) if error.code == Code::SymbolNotFound => not_callable(found),
                _ => error,
            }),
        }
    }

    fn steps(&self) -> (Vec<&'static str>, Vec<Value>) {
        let steps = [
            ("find_symbol", self.symbol_id.is_none(), "symbolId was given"),
            ("read_symbol", self.include_source, "includeSource is false"),
            ("get_function_body_graph", self.include_graph, "includeGraph is false"),
            ("get_symbol_neighborhood", self.include_neighborhood, "includeNeighborhood is false"),
        ];
        let executed = steps.iter().filter(|(_, runs, _)| *runs).map(|&(step, ..)| step);
        let skipped = steps
            .iter()
            .filter(|(_, runs, _)| !runs)
            .map(|(step, _, reason)| json!({"step": step, "reason": reason}));
        (executed.collect(), skipped.collect())
    }
}

fn fingerprints(context: &Context, function: &Found, graph: Option<&Graph>) -> Value {
    json!({
        "index": hex(context.snapshot.digest()),
        "symbol": hex(digest(&(function.symbol.id, function.decl.digest))),
        "file": hex(function.file.content_hash as u64),
        "graph": graph.and_then(|graph| graph.fingerprints.graph.as_ref()),
    })
}
