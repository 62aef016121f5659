//! What is asked of a review, and its report: what `cgctl review --json` prints and `graph_findings` gives.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::review::{Finding, FindingClass, FindingKind};
use super::run::{Brief, Run, RunFinding};
use super::unlisted::Unlisted;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReviewRequest {
    /// By default, the pull request's.
    pub head: Option<String>,
    /// By default, the target of the pull request's latest run, or else the default branch.
    pub onto: Option<String>,
    pub pull_request: Option<u32>,
    pub title: Option<String>,
}

/// Only these files, or this symbol.
#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
pub struct DiffScope {
    pub files: Option<Vec<String>>,
    pub symbol: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub pull_request: PullRequest,
    pub run: RunSummary,
    pub verdict: Verdict,
    /// In order of file and line.
    pub findings: Vec<ReportedFinding>,
    pub brief: Option<Brief>,
    #[serde(flatten)]
    pub unlisted: Unlisted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PullRequest {
    /// `None` for the review of a branch alone.
    pub number: Option<u32>,
    pub title: String,
    pub head_sha: String,
    pub head_ref: String,
    pub base_ref: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunSummary {
    pub id: String,
    pub status: Status,
    pub head_sha: String,
    /// The target's tip, not the merge base.
    pub base_sha: String,
    pub merge_base_sha: String,
    /// The id of the merged tree. `None` if there were conflicts.
    pub prepared_head: Option<String>,
    /// Whether the head has moved since.
    pub stale: bool,
    pub started_at: String,
    pub finished_at: String,
    /// The findings of each class that has any.
    pub counts: BTreeMap<FindingClass, usize>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    /// Conflicts are among them.
    pub blocking_count: usize,
    pub review_count: usize,
    pub warning_count: usize,
    pub advisory_count: usize,
    pub shadowed_count: usize,
    pub conflict_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Clean,
    /// There are findings, and none of them fails a pipeline.
    Advisory,
    Blocked,
    Conflicts,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Status::Clean => "clean",
            Status::Advisory => "advisory",
            Status::Blocked => "blocked",
            Status::Conflicts => "conflicts",
        }
    }

    pub fn gates(self) -> bool {
        matches!(self, Status::Blocked | Status::Conflicts)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReportedFinding {
    #[serde(flatten)]
    pub stored: RunFinding,
    /// `review` for a finding of that class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<FindingClass>,
    /// The head's title.
    pub intent_a: String,
    /// The target's.
    pub intent_b: String,
}

impl ReportedFinding {
    pub fn new(run: &Run, stored: &RunFinding) -> ReportedFinding {
        ReportedFinding {
            stored: stored.clone(),
            scope: Some(stored.finding.class).filter(|&class| class == FindingClass::Review),
            intent_a: run.head.title.clone(),
            intent_b: run.target.title.clone(),
        }
    }

    pub fn finding(&self) -> &Finding {
        &self.stored.finding
    }
}

impl Report {
    /// `head_now` is where the run's head is today.
    pub fn new(run: &Run, head_now: String) -> Report {
        let mut counts = BTreeMap::new();
        for stored in &run.findings {
            *counts.entry(stored.finding.class).or_default() += 1;
        }
        let verdict = Verdict::new(run, &counts);
        Report {
            run: RunSummary {
                id: run.id.clone(),
                status: verdict.status,
                head_sha: run.head.sha.clone(),
                base_sha: run.target.sha.clone(),
                merge_base_sha: run.merge_base.clone(),
                prepared_head: run.merged_tree.clone(),
                stale: head_now != run.head.sha,
                started_at: run.started_at.clone(),
                finished_at: run.finished_at.clone(),
                counts,
            },
            pull_request: PullRequest {
                number: run.pull_request,
                title: run.head.title.clone(),
                head_sha: head_now,
                head_ref: run.head.name().into(),
                base_ref: run.target.name().into(),
            },
            verdict,
            findings: run.findings.iter().map(|stored| ReportedFinding::new(run, stored)).collect(),
            brief: Some(run.brief.clone()),
            unlisted: run.unlisted.clone(),
        }
    }

    /// Such as "blocked (2 blocking, 1 advisory)".
    pub fn outcome(&self) -> String {
        let counts = self.run.counts.iter().map(|(class, count)| format!("{count} {}", class.as_str()));
        match (self.verdict.status.as_str(), counts.collect::<Vec<_>>().join(", ")) {
            (status, counts) if counts.is_empty() => status.into(),
            (status, counts) => format!("{status} ({counts})"),
        }
    }
}

impl Verdict {
    fn new(run: &Run, counts: &BTreeMap<FindingClass, usize>) -> Verdict {
        let findings = || run.findings.iter().map(|stored| &stored.finding);
        let count = |class| counts.get(&class).copied().unwrap_or(0);
        let conflict_count =
            findings().filter(|it| it.kind == FindingKind::TextualConflict && it.blocking).count();
        Verdict {
            status: match findings().next() {
                None => Status::Clean,
                Some(_) if conflict_count > 0 => Status::Conflicts,
                Some(_) if findings().any(Finding::gates) => Status::Blocked,
                Some(_) => Status::Advisory,
            },
            blocking_count: count(FindingClass::Blocking),
            review_count: count(FindingClass::Review),
            warning_count: count(FindingClass::Warning),
            advisory_count: count(FindingClass::Advisory),
            shadowed_count: count(FindingClass::Shadowed),
            conflict_count,
        }
    }
}

/// `file:line`, or the file alone.
pub fn place(file: &str, line: Option<u32>) -> String {
    line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}"))
}
