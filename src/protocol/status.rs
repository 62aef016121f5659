//! What the daemon says of itself and its projects. A field that one version lacks takes its default.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub daemon: DaemonStatus,
    pub projects: Vec<ProjectStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DaemonStatus {
    pub pid: u32,
    pub version: String,
    pub rss_bytes: u64,
    pub uptime_secs: u64,
    /// A service neither exits when idle nor is retired by a client.
    pub service: bool,
    pub socket: String,
    pub logs: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectStatus {
    pub root: String,
    pub state: ProjectState,
    pub files: u64,
    pub symbols: u64,
    /// Real work since the project was loaded: a cache hit adds nothing.
    pub files_parsed: u64,
    pub graphs_computed: u64,
    pub skipped: Vec<Skipped>,
    /// How many files are not parsed, by extension with no dot.
    pub unread: BTreeMap<String, u64>,
    /// Why changes are found by a stat sweep. `None` while the watcher is trusted.
    pub sweep_reason: Option<String>,
    /// What the user should know: a fault in the configuration, a store that is not in use.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProjectState {
    Ready,
    /// The last attempt to load it failed; the warnings say why.
    Failed,
    #[default]
    #[serde(other)]
    Indexing,
}

/// A source file that is not in the index.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

/// How far indexing has come within its present phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub phase: Phase,
    pub done: u64,
    /// Zero while it is not known.
    pub total: u64,
}

/// The steps of indexing, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Listing,
    Scanning,
    Parsing,
    /// Building the name tables.
    Linking,
    /// No indexing is under way.
    #[default]
    #[serde(other)]
    Idle,
}

impl Phase {
    pub fn label(self) -> &'static str {
        match self {
            Self::Listing => "listing",
            Self::Scanning => "scanning",
            Self::Parsing => "parsing",
            Self::Linking => "linking",
            Self::Idle => "waiting",
        }
    }
}

impl std::fmt::Display for Progress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.total {
            0 => formatter.write_str(self.phase.label()),
            total => write!(formatter, "{}, {} of {total} files", self.phase.label(), self.done),
        }
    }
}

/// Such as "12 files (8 .sql, 3 .y, 1 other)". `None` if there are none.
pub fn unread_summary(unread: &BTreeMap<String, u64>) -> Option<String> {
    const EXTENSIONS_NAMED: usize = 8;
    let total: u64 = unread.values().sum();
    let named = unread.iter().filter(|it| !it.0.is_empty()).sorted_by_key(|it| std::cmp::Reverse(it.1));
    let named = named.take(EXTENSIONS_NAMED).collect_vec();
    let others = total - named.iter().map(|it| it.1).sum::<u64>();
    let parts = named.iter().map(|(extension, count)| format!("{count} .{}", extension.escape_debug()));
    let parts = parts.chain((others > 0).then(|| format!("{others} other"))).join(", ");
    (total > 0).then(|| format!("{total} file{} ({parts})", if total == 1 { "" } else { "s" }))
}
