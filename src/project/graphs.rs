//! The cache of function graphs. A graph is validated when it is used, never when a file is saved.
//!
//! Every graph goes into a bounded cache in memory. One that was asked for by name is stored too, once
//! for each combination of options.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use quick_cache::sync::Cache;

use super::Project;
use super::records::root_key;
use crate::facts::digest;
use crate::facts::packed::{pack, unpack};
use crate::index::{DeclRef, Snapshot};
use crate::resolve::{FunctionGraph, RESOLVER_VERSION, SymbolId};
use crate::store::Kind;

const GRAPHS_IN_MEMORY: usize = 8192;
const UNSTORED_GRAPHS: usize = 2048;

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
    /// Present for a graph that is asked for by name.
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
    /// The records that the store could not take.
    unstored: Cache<Vec<u8>, Vec<u8>>,
    computed: AtomicU64,
}

impl Default for Graphs {
    fn default() -> Graphs {
        Graphs {
            in_memory: Cache::new(GRAPHS_IN_MEMORY),
            unstored: Cache::new(UNSTORED_GRAPHS),
            computed: AtomicU64::new(0),
        }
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
        let key = self.graph_key(symbol, options);
        if mode != GraphMode::Refresh
            && let Some(graph) = self.stored_graphs(&key).find(|graph| graph.is_valid(snapshot, owner))
        {
            return Some(GraphAnswer { graph: Arc::new(graph), from_cache: true });
        }
        if mode == GraphMode::CacheOnly {
            return None;
        }
        let graph = self.graphs.recall_or_compute(snapshot, owner, mode).graph;
        let record = pack(&*graph);
        if self.records().is_some_and(|records| records.store.put(Kind::Graph, &key, &record)) {
            self.graphs.unstored.remove(&key);
        } else {
            self.graphs.unstored.insert(key, record);
        }
        Some(GraphAnswer { graph, from_cache: false })
    }

    /// The key of a stored graph; with no options, what the keys of all the symbol's graphs start with.
    fn graph_key(&self, symbol: SymbolId, options: Option<GraphOptions>) -> Vec<u8> {
        let parts =
            [digest(&RESOLVER_VERSION), digest(&symbol)].into_iter().chain(options.map(|set| digest(&set)));
        root_key(self.root()).into_iter().chain(parts.flat_map(u64::to_le_bytes)).collect()
    }

    fn stored_graphs(&self, prefix: &[u8]) -> impl Iterator<Item = FunctionGraph> {
        let stored =
            self.records().map(|records| records.store.list(Kind::Graph, prefix)).unwrap_or_default();
        let unstored = self.graphs.unstored.iter().filter(|(key, _)| key.starts_with(prefix));
        stored.into_iter().chain(unstored.map(|(_, record)| record)).filter_map(|record| unpack(&record))
    }
}
