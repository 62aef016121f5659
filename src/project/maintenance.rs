//! Counts what a repository's store holds, and prunes it by version. Neither loads the project.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

use super::Engine;
use super::records::Records;
use crate::facts::PARSER_VERSION;
use crate::protocol::management::{
    CacheReport, CacheStats, GraphLabel, Prune, PruneReport, Pruned, VersionStats, Versions,
};
use crate::protocol::{Code, Error};
use crate::resolve::RESOLVER_VERSION;
use crate::store::{Kind, ParserMark};

impl Engine {
    pub fn cache_stats(&self, root: &Path) -> CacheReport {
        let records = self.records_for(root);
        records.store.reconnect();
        CacheReport {
            index_root: root.to_string_lossy().into_owned(),
            current_versions: current_versions(),
            stats: stats(&records),
            warning: records.store.problem(),
        }
    }

    pub fn prune_cache(&self, root: &Path, request: Prune) -> Result<PruneReport, Error> {
        let request = spelt_out(request)?;
        let records = self.records_for(root);
        records.store.reconnect();
        if let Some(problem) = records.store.problem() {
            let message = format!("cannot prune while {problem}; try again once the store is free");
            return Err(Error::new(Code::GraphUnavailable, message));
        }
        let before = stats(&records);
        let pruned = prune(&records, &request);
        Ok(PruneReport {
            index_root: root.to_string_lossy().into_owned(),
            current_versions: current_versions(),
            after: if request.dry_run { before.clone() } else { stats(&records) },
            request,
            before,
            pruned,
        })
    }
}

fn current_versions() -> Versions {
    Versions {
        parser_versions: vec![PARSER_VERSION.into()],
        resolver_versions: vec![RESOLVER_VERSION.into()],
    }
}

/// The request with every version that it keeps in its lists.
fn spelt_out(request: Prune) -> Result<Prune, Error> {
    let list = |given: &[String], current: &str| -> Vec<String> {
        let versions = given.iter().map(|version| version.trim()).filter(|version| !version.is_empty());
        versions.chain(request.keep_current.then_some(current)).sorted().dedup().map(String::from).collect()
    };
    let keep_parser_versions = list(&request.keep_parser_versions, PARSER_VERSION);
    let keep_resolver_versions = list(&request.keep_resolver_versions, RESOLVER_VERSION);
    if keep_parser_versions.is_empty() && keep_resolver_versions.is_empty() {
        return Err(Error::invalid(
            "a prune needs something to keep: set keepCurrent, or list keepParserVersions or keepResolverVersions",
        ));
    }
    Ok(Prune { keep_parser_versions, keep_resolver_versions, ..request })
}

fn prune(records: &Records, request: &Prune) -> Pruned {
    let Prune { dry_run, keep_parser_versions: parsers, keep_resolver_versions: resolvers, .. } = request;
    let mut pruned = Pruned::default();
    let admits = |kept: &[String], version: &String| kept.is_empty() || kept.contains(version);
    records.retain_graphs(|label| {
        let stays = admits(parsers, &label.parser_version) && admits(resolvers, &label.resolver_version);
        if !stays {
            pruned.graph_results_pruned += 1;
            pruned.graph_edges_pruned += label.edge_count;
        }
        stays || *dry_run
    });
    if !parsers.is_empty() {
        let kept: Vec<_> = parsers.iter().map(|version| ParserMark::of(version)).collect();
        // The others are of no use without the facts of their version.
        for kind in [Kind::Facts, Kind::Scan, Kind::Manifest, Kind::Blob] {
            records.store.retain(kind, |parser, _| {
                let stays = kept.contains(&parser);
                pruned.ast_extracts_pruned += u64::from(!stays && kind == Kind::Facts);
                stays || *dry_run
            });
        }
    }
    records.store.flush();
    pruned
}

fn stats(records: &Records) -> CacheStats {
    let mut graphs = Vec::new();
    records.retain_graphs(|label| {
        graphs.push(label);
        true
    });
    graphs.sort_by_cached_key(|label| (Reverse(label.edge_count), label.function_symbol_id.clone()));
    let mut ast_extracts = 0;
    records.store.retain(Kind::Facts, |_, _| {
        ast_extracts += 1;
        true
    });
    let (oldest_updated_at, newest_updated_at) = time_span(graphs.iter());
    CacheStats {
        graph_results: graphs.len() as u64,
        graph_edges: graphs.iter().map(|label| label.edge_count).sum(),
        ast_extracts,
        oldest_updated_at,
        newest_updated_at,
        parser_versions: by_version(&graphs, |label| &label.parser_version),
        resolver_versions: by_version(&graphs, |label| &label.resolver_version),
        edge_counts_by_graph: graphs,
    }
}

fn by_version(graphs: &[GraphLabel], version_of: fn(&GraphLabel) -> &String) -> Vec<VersionStats> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for label in graphs {
        groups.entry(version_of(label)).or_default().push(label);
    }
    let row = |(version, group): (&String, Vec<&GraphLabel>)| {
        let (oldest_updated_at, newest_updated_at) = time_span(group.iter().copied());
        let graph_results = group.len() as u64;
        VersionStats { version: version.clone(), graph_results, oldest_updated_at, newest_updated_at }
    };
    groups.into_iter().map(row).collect()
}

fn time_span<'a>(graphs: impl Iterator<Item = &'a GraphLabel>) -> (Option<String>, Option<String>) {
    graphs.filter_map(|label| label.updated_at.clone()).minmax().into_option().unzip()
}
