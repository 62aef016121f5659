//! A review run as it is stored: format 1.
//!
//! Runs cannot be rebuilt, so every later version reads this format. Add a field only with a default, here
//! and in [`Finding`]; any other change is a new format. `tests/samples/run-format-1.json` holds it to that.

use serde::{Deserialize, Serialize};

use super::review::Finding;
use super::unlisted::Unlisted;

pub const RUN_FORMAT: u32 = 1;
/// The title of a section of a brief.
pub const CHANGED_BODIES: &str = "Bodies changed";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub format: u32,
    /// Letters, digits and hyphens. A later run has a greater one.
    pub id: String,
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub finished_at: String,
    pub pull_request: Option<u32>,
    pub head: RunSide,
    pub target: RunSide,
    /// Whether the head's title came from the user, so that the pull request's next run keeps it.
    pub has_given_title: bool,
    pub merge_base: String,
    /// `None` if there were conflicts.
    pub merged_tree: Option<String>,
    /// The first of the head's own commits, oldest first.
    pub commits: Vec<RunCommit>,
    pub findings: Vec<RunFinding>,
    pub brief: Brief,
    #[serde(default, skip_serializing_if = "Unlisted::is_empty")]
    pub unlisted: Unlisted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSide {
    pub sha: String,
    /// The full name of the ref that it was named by, which tells whether it has moved since.
    pub r#ref: Option<String>,
    pub title: String,
}

impl RunSide {
    /// As a person would name it.
    pub fn name(&self) -> &str {
        let short = |name| ["refs/heads/", "refs/remotes/"].iter().find_map(|it| str::strip_prefix(name, it));
        self.r#ref.as_deref().map_or(short_sha(&self.sha), |name| short(name).unwrap_or(name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunCommit {
    pub sha: String,
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunFinding {
    /// Its line is that of the merge.
    #[serde(flatten)]
    pub finding: Finding,
    /// The same line on the head. `None` if the head does not have it.
    pub head_line: Option<u32>,
    pub lifecycle: Lifecycle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lifecycle {
    NewOpen,
    /// The previous run of the same pull request or branch had it too.
    StillOpen,
}

/// What the head changes, from the graph diff against the merge base.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brief {
    pub summary: String,
    pub sections: Vec<BriefSection>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BriefSection {
    pub title: String,
    pub markdown: String,
}

pub fn short_sha(sha: &str) -> &str {
    sha.get(..10).unwrap_or(sha)
}
