//! The commands that look after the cache, and `ui`. Each about the cache is one management payload.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use cgd::protocol::Error;
use cgd::protocol::management::{
    CLEAR, CacheReport, CacheStats, Cleared, Managed, PRUNE, Prune, PruneReport, STATS, VersionStats,
};
use cgd::protocol::wire::Request;
use clap::{Args, Subcommand};
use indicatif::HumanBytes;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::layout::{PLAIN, line, table};
use crate::output::{self, DIM, GOOD, NAME, WARNING, count, paint};
use crate::session::Session;

const GRAPHS_SHOWN: usize = 5;

const MANAGE_EXAMPLES: &str = r#"Examples:
  cgctl manage '{"command": "function_graph_cache_stats"}'
  cgctl manage '{"command": "function_graph_cache_prune_versions", "keepCurrent": true}'"#;

#[derive(Subcommand)]
pub enum Management {
    /// Look into the cache, or remove from it
    #[command(subcommand)]
    Cache(Cache),
    /// Run a management command and print its JSON
    #[command(after_help = MANAGE_EXAMPLES)]
    Manage {
        /// An object with `command` and its arguments
        #[arg(value_name = "JSON", value_parser = crate::parse_object)]
        payload: Map<String, Value>,
    },
    /// Serve the management page on loopback, and print its address
    Ui {
        /// Start no browser
        #[arg(long)]
        no_open: bool,
    },
}

#[derive(Subcommand)]
pub enum Cache {
    /// Count the stored graphs, by parser and resolver version
    Stats,
    /// Show what other versions of cgd left in the cache; remove it with --apply
    Prune(PruneOptions),
    /// Delete the stores of all projects, which are then indexed anew; review runs stay
    Clear,
}

#[derive(Args)]
pub struct PruneOptions {
    /// Keep what the running parser and resolver made
    #[arg(long)]
    keep_current: bool,
    /// Keep what this parser version made; may be repeated
    #[arg(long, value_name = "VERSION")]
    keep_parser: Vec<String>,
    /// Keep what this resolver version made; may be repeated
    #[arg(long, value_name = "VERSION")]
    keep_resolver: Vec<String>,
    /// Remove the rest; without this it is a dry run
    #[arg(long)]
    apply: bool,
}

pub fn run(session: &mut Session, command: Management) -> Result<()> {
    match command {
        Management::Cache(Cache::Stats) => show(session, STATS, json!({}), describe_cache),
        Management::Cache(Cache::Prune(options)) => {
            show(session, PRUNE, json!(options.request()?), describe_prune)
        }
        Management::Cache(Cache::Clear) => show(session, CLEAR, json!({}), describe_cleared),
        Management::Manage { payload } => Ok(output::print_json(&send(session, payload)?)?),
        Management::Ui { no_open } => ui(session, no_open),
    }
}

impl PruneOptions {
    fn request(self) -> Result<Prune, Error> {
        if !self.keep_current && self.keep_parser.is_empty() && self.keep_resolver.is_empty() {
            return Err(Error::invalid(
                "a prune needs something to keep: give --keep-current, --keep-parser or --keep-resolver",
            ));
        }
        Ok(Prune {
            dry_run: !self.apply,
            keep_current: self.keep_current,
            keep_parser_versions: self.keep_parser,
            keep_resolver_versions: self.keep_resolver,
        })
    }
}

fn send(session: &mut Session, payload: Map<String, Value>) -> Result<Value> {
    session.request(&Request::Manage { root: project(session)?, payload })
}

/// `None` in a folder that is too wide to be a project, where what needs none still works.
fn project(session: &Session) -> Result<Option<PathBuf>, Error> {
    if session.named_root.is_some() { session.root().map(Some) } else { Ok(session.root().ok()) }
}

fn show<T: DeserializeOwned>(
    session: &mut Session,
    command: &str,
    mut payload: Value,
    describe: fn(&T) -> Result<String>,
) -> Result<()> {
    payload["command"] = json!(command);
    let answer = send(session, serde_json::from_value(payload)?)?;
    if session.json {
        return Ok(output::print_json(&answer)?);
    }
    let answer: Managed<T> = serde_json::from_value(answer)?;
    Ok(output::print(&describe(&answer.function_graph_cache)?)?)
}

fn ui(session: &mut Session, no_open: bool) -> Result<()> {
    let address: String = session.request(&Request::Page { root: project(session)?, once: false })?;
    if session.json {
        output::print_json(&json!({"url": address}))?;
    } else {
        output::print_data(&format!("{address}\n"))?;
    }
    // Other users can list a browser's arguments.
    if !no_open
        && open::that_detached(session.request::<String>(&Request::Page { root: None, once: true })?).is_err()
    {
        output::warn("cannot start a browser; open the address yourself");
    }
    Ok(())
}

fn describe_cache(report: &CacheReport) -> Result<String> {
    let CacheReport { index_root, current_versions: current, stats, warning } = report;
    let mut text = format!("{}\n  stored    {}\n", paint(NAME, index_root), totals(stats));
    if let Some(warning) = warning {
        writeln!(text, "  {}   {}", paint(WARNING, "warning"), output::safe(warning))?;
    }
    let parsers = version_rows("parser", &stats.parser_versions, &current.parser_versions);
    let resolvers = version_rows("resolver", &stats.resolver_versions, &current.resolver_versions);
    text += &table("  ", parsers.chain(resolvers).collect());
    for graph in stats.edge_counts_by_graph.iter().take(GRAPHS_SHOWN) {
        let symbol = output::safe(graph.function_symbol_id.as_deref().unwrap_or("(unknown)"));
        writeln!(text, "  graph     {symbol}: {}", count(graph.edge_count, "edge"))?;
    }
    if let Some(rest @ 1..) = stats.edge_counts_by_graph.len().checked_sub(GRAPHS_SHOWN) {
        text += &line(DIM, format!("            and {rest} more; --json lists them all"));
    }
    Ok(text)
}

fn version_rows(
    part: &str,
    versions: &[VersionStats],
    current: &[String],
) -> impl Iterator<Item = Vec<(anstyle::Style, String)>> {
    versions.iter().map(move |row| {
        let times = row.oldest_updated_at.as_ref().zip(row.newest_updated_at.as_ref());
        let (style, role) =
            if current.contains(&row.version) { (GOOD, "current") } else { (WARNING, "other") };
        vec![
            (PLAIN, part.to_owned()),
            (PLAIN, row.version.clone()),
            (style, role.to_owned()),
            (PLAIN, count(row.graph_results, "graph")),
            (
                DIM,
                times.map(|(oldest, newest)| format!("{oldest:.19}Z to {newest:.19}Z")).unwrap_or_default(),
            ),
        ]
    })
}

fn describe_prune(report: &PruneReport) -> Result<String> {
    let PruneReport { index_root, request, before, after, pruned, .. } = report;
    let removed = amounts(pruned.graph_results_pruned, pruned.graph_edges_pruned, pruned.ast_extracts_pruned);
    let mut text = format!("{}\n", paint(NAME, index_root));
    if !request.dry_run {
        writeln!(text, "  removed  {removed}\n  left     {}", totals(after))?;
    } else if pruned.graph_results_pruned + pruned.ast_extracts_pruned == 0 {
        writeln!(
            text,
            "  stored  {}\n{}",
            totals(before),
            paint(DIM, "a dry run: there is nothing to remove")
        )?;
    } else {
        writeln!(text, "  stored        {}\n  would remove  {removed}", totals(before))?;
        text += &line(DIM, "a dry run: add --apply to remove them");
    }
    Ok(text)
}

fn describe_cleared(cleared: &Cleared) -> Result<String> {
    let stores = count(cleared.stores_deleted, "store");
    let mut text = format!("deleted {stores}, and freed {}\n", HumanBytes(cleared.bytes_freed));
    for kept in &cleared.stores_kept {
        writeln!(text, "{} {}", paint(WARNING, "kept"), output::safe(kept))?;
    }
    Ok(text)
}

fn totals(stats: &CacheStats) -> String {
    amounts(stats.graph_results, stats.graph_edges, stats.ast_extracts)
}

fn amounts(graphs: u64, edges: u64, files: u64) -> String {
    format!("{}, {}, {}", count(graphs, "graph"), count(edges, "edge"), count(files, "parsed file"))
}
