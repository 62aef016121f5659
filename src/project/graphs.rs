//! The cache of function graphs. A graph is validated when it is used, never when a file is saved.
//!
//! Every graph goes into a bounded cache in memory. One that was asked for by name is stored too, once
//! for each combination of options.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use quick_cache::sync::Cache;

use super::Project;
use super::records::root_key;
use crate::facts::{PARSER_VERSION, digest};
use crate::index::{DeclRef, Snapshot};
use crate::protocol::management::GraphLabel;
use crate::resolve::{FunctionGraph, RESOLVER_VERSION, SymbolId};

const GRAPHS_IN_MEMORY: usize = 8192;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GraphMode {
    #[default]
    ComputeIfMissing,
    CacheOnly,
    Refresh,
}

/// Which edges the asker will show. The graph itself always holds them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GraphOptions {
    pub include_control_flow: bool,
    pub include_data_access: bool,
    pub include_external: bool,
    pub max_edges: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GraphRequest {
    pub mode: GraphMode,
    /// Present for a graph that is asked for by name. Only a stored one then counts as cached.
    pub options: Option<GraphOptions>,
}

#[derive(Clone, Debug)]
pub struct GraphAnswer {
    pub graph: Arc<FunctionGraph>,
    pub from_cache: bool,
}

pub(super) struct Graphs {
    /// By the key of the body's declaration.
    in_memory: Cache<u64, Arc<FunctionGraph>>,
    computed: AtomicU64,
}

impl Default for Graphs {
    fn default() -> Graphs {
        Graphs { in_memory: Cache::new(GRAPHS_IN_MEMORY), computed: AtomicU64::new(0) }
    }
}

impl Graphs {
    pub fn computed(&self) -> u64 {
        self.computed.load(Ordering::Relaxed)
    }

    fn recall_or_compute(&self, snapshot: &Snapshot, owner: DeclRef, mode: GraphMode) -> GraphAnswer {
        let key = snapshot.file(owner.file).key_of(snapshot.decl(owner));
        let is_usable =
            |graph: &Arc<FunctionGraph>| mode != GraphMode::Refresh && graph.is_valid(snapshot, owner);
        if let Some(graph) = self.in_memory.get(&key).filter(is_usable) {
            return GraphAnswer { graph, from_cache: true };
        }
        let graph = Arc::new(FunctionGraph::compute(snapshot, owner));
        self.computed.fetch_add(1, Ordering::Relaxed);
        self.in_memory.insert(key, graph.clone());
        GraphAnswer { graph, from_cache: false }
    }
}

impl Project {
    /// The graph of the body of `owner`, which declares `symbol`. `None` only when `CacheOnly` misses.
    pub fn graph(
        &self,
        snapshot: &Snapshot,
        owner: DeclRef,
        symbol: SymbolId,
        GraphRequest { mode, options }: GraphRequest,
    ) -> Option<GraphAnswer> {
        if options.is_none() && mode != GraphMode::CacheOnly {
            return Some(self.graphs.recall_or_compute(snapshot, owner, mode));
        }
        if mode != GraphMode::Refresh
            && let Some(graph) = self.stored_graph(snapshot, owner, &self.graph_key(symbol, options))
        {
            return Some(GraphAnswer { graph: Arc::new(graph), from_cache: true });
        }
        (mode != GraphMode::CacheOnly).then(|| GraphAnswer {
            from_cache: false,
            ..self.graphs.recall_or_compute(snapshot, owner, mode)
        })
    }

    /// Stores a graph that was asked for by name, of which `options` let `edge_count` edges through.
    pub fn store_graph(
        &self,
        symbol: SymbolId,
        options: GraphOptions,
        graph: &FunctionGraph,
        edge_count: usize,
    ) {
        let label = GraphLabel {
            function_symbol_id: Some(symbol.to_string()),
            graph_fingerprint: Some(format!("{:016x}", graph.fingerprint())),
            parser_version: PARSER_VERSION.into(),
            resolver_version: RESOLVER_VERSION.into(),
            updated_at: Some(format!("{:.3}", Timestamp::now())),
            edge_count: edge_count as u64,
        };
        if let Some(records) = self.records() {
            records.put_graph(self.graph_key(symbol, Some(options)), &label, graph);
        }
    }

    /// The key of a stored graph; with no options, what the keys of all the symbol's graphs start with.
    fn graph_key(&self, symbol: SymbolId, options: Option<GraphOptions>) -> Vec<u8> {
        let parts =
            [digest(&RESOLVER_VERSION), digest(&symbol)].into_iter().chain(options.map(|set| digest(&set)));
        root_key(self.root()).into_iter().chain(parts.flat_map(u64::to_le_bytes)).collect()
    }

    fn stored_graph(&self, snapshot: &Snapshot, owner: DeclRef, prefix: &[u8]) -> Option<FunctionGraph> {
        let records = self.records()?;
        records.graphs(prefix).find(|graph| graph.is_valid(snapshot, owner))
    }
}
