//! Makes a review run: merges in memory, has `review/` compare the four trees, and stores what it found.

use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{DiffOp, TextDiff};

use super::brief::brief;
use crate::git::{self, Id};
use crate::index::Snapshot;
use crate::project::{Names, Project, PullRequestPart, Purpose, Runs, Stale, Tip};
use crate::protocol::report::{Report, ReviewRequest};
use crate::protocol::review::Finding;
use crate::protocol::run::{Lifecycle, RUN_FORMAT, Run, RunCommit, RunFinding, RunSide};
use crate::protocol::{Code, Error};
use crate::review::{self, Scope};
use crate::tools::Failure;
use crate::tools::arguments::check_length;

const COMMITS_STORED: usize = 50;
/// Every finding repeats both titles.
const MAX_TITLE_CHARACTERS: usize = 256;

/// What is to be merged into what.
pub(super) struct Plan<'a> {
    project: &'a Project,
    names: &'a Names,
    head: Tip,
    target: Tip,
    pull_request: Option<u32>,
    title: Option<String>,
    /// The latest run of the same pull request, or else of the same head.
    previous: Option<Run>,
}

/// `cgctl review`, which always makes a new run.
pub fn review(project: &Project, request: &ReviewRequest) -> Result<Report, Failure> {
    let names = project.names()?;
    let run = Plan::new(project, &names, request)?.run()?;
    Ok(Report::new(&run, run.head.sha.clone()))
}

/// A stored run's report, which says whether its head has moved.
pub(super) fn report(names: &Names, run: &Run) -> Report {
    let head = names.today(&run.head).map_or_else(|_| run.head.sha.clone(), |tip| tip.commit.to_string());
    Report::new(run, head)
}

impl<'a> Plan<'a> {
    pub fn new(project: &'a Project, names: &'a Names, request: &ReviewRequest) -> Result<Plan<'a>, Error> {
        let named = request.head.as_deref().map(PullRequestPart::parse).transpose()?.flatten();
        let named = named.filter(|&(_, part)| part == PullRequestPart::Head).map(|(number, _)| number);
        let pull_request = request.pull_request.or(named);
        let head = match (&request.head, pull_request) {
            (Some(head), _) => names.tip(head)?,
            (None, Some(number)) => names.head_of(number)?,
            (None, None) => return Err(Error::invalid("say what to review: give `number`, `run` or `head`")),
        };
        let sha = head.commit.to_string();
        let previous = match pull_request {
            Some(number) => names.runs.latest_of(number),
            None => names
                .runs
                .latest(|run| run.head.sha == sha || head.r#ref.is_some() && run.head.r#ref == head.r#ref),
        };
        let inherited = previous.as_ref().filter(|_| pull_request.is_some());
        let target = match (&request.onto, inherited) {
            (Some(onto), _) => names.tip(onto)?,
            (None, Some(run)) => names.today(&run.target)?,
            (None, None) => default_branch(names)?,
        };
        let title = request.title.as_deref().map(str::trim).filter(|title| !title.is_empty());
        title.map(check_length).transpose().map_err(|fault| Error::invalid(format!("the title {fault}")))?;
        let title = title.or(inherited.filter(|run| run.has_given_title).map(|run| &*run.head.title));
        let title = title.map(str::to_owned);
        Ok(Plan { project, names, head, target, pull_request, title, previous })
    }

    /// The run of these very commits, which is made if there is none.
    pub fn current_run(self) -> Result<Run, Failure> {
        let shas = (self.head.commit.to_string(), self.target.commit.to_string());
        let is_current = |head: &RunSide, target: &RunSide| (&head.sha, &target.sha) == (&shas.0, &shas.1);
        // A pull request's base and merge are those of its latest run, so no older one will do.
        let stored = match self.pull_request {
            Some(_) => self.previous.clone().filter(|run| is_current(&run.head, &run.target)),
            None => self.names.runs.latest(|run| is_current(&run.head, &run.target)),
        };
        stored.map_or_else(|| self.run(), Ok)
    }

    fn run(self) -> Result<Run, Failure> {
        let (started, repository) = (Timestamp::now(), &self.names.repository);
        let merge = repository.merge(self.target.commit, self.head.commit)?;
        let (target, head) = (repository.tree_of(self.target.commit)?, repository.tree_of(self.head.commit)?);
        let commits =
            self.project.commits(&[&merge.base, &target, &head, &merge.merged], Purpose::Comparison)?;
        let [base, target, head, merged] = std::array::from_fn(|place| &*commits[place].snapshot);
        let conflicts = self.conflicts(&merge);
        let trees = review::Merge { base, target, head, merged, conflicts: &conflicts };
        let (findings, unlisted) = review::review(self.project, trees)?;
        let findings = self.placed(findings, merged, head)?;
        let brief = brief(&review::diff(base, head, &Scope::Changed, &|file| self.project.source(file))?);

        let own_commits = repository.commits_beyond(self.head.commit, self.target.commit);
        let row = |&commit: &Id| RunCommit { sha: commit.to_string(), subject: self.subject(commit) };
        let finished = Timestamp::now();
        let run = Run {
            format: RUN_FORMAT,
            id: Runs::new_id(finished),
            started_at: format!("{started:.3}"),
            finished_at: format!("{finished:.3}"),
            pull_request: self.pull_request,
            head: self.side(&self.head, &self.target, self.title.clone()),
            target: self.side(&self.target, &self.head, None),
            has_given_title: self.title.is_some(),
            merge_base: merge.base_commit.to_string(),
            merged_tree: conflicts.is_empty().then(|| merge.merged.id.to_string()),
            commits: own_commits.iter().take(COMMITS_STORED).map(row).collect(),
            findings,
            brief,
            unlisted,
        };
        self.names.runs.put(&run)?;
        Ok(run)
    }

    /// Those inside the project's folder.
    fn conflicts(&self, merge: &git::Merge) -> Vec<review::Conflict> {
        let way_down = self.names.repository.work_tree().way_down(self.project.root());
        let in_project = |conflict: &git::Conflict| {
            let path = conflict.path.strip_prefix(&way_down)?.to_owned();
            Some(review::Conflict {
                path,
                line: conflict.line,
                reason: conflict.reason.into(),
                driver: conflict.driver.clone(),
            })
        };
        merge.conflicts.iter().filter_map(in_project).collect()
    }

    fn side(&self, tip: &Tip, other: &Tip, title: Option<String>) -> RunSide {
        let first = || self.names.repository.commits_beyond(tip.commit, other.commit).first().copied();
        let title = title.unwrap_or_else(|| self.subject(first().unwrap_or(tip.commit)));
        RunSide { sha: tip.commit.to_string(), r#ref: tip.r#ref.clone(), title }
    }

    fn subject(&self, commit: Id) -> String {
        self.names.repository.subject(commit).chars().take(MAX_TITLE_CHARACTERS).collect()
    }

    /// Adds to each finding its line on the head, and whether the previous run had it.
    fn placed(
        &self,
        findings: Vec<Finding>,
        merged: &Snapshot,
        head: &Snapshot,
    ) -> Result<Vec<RunFinding>, Stale> {
        let known = self.previous.iter().flat_map(|run| &run.findings);
        let known: FxHashSet<&str> = known.map(|stored| &*stored.finding.fingerprint).collect();
        let mut edits = FxHashMap::default();
        for path in findings.iter().map(|finding| &finding.file).unique() {
            let text = |tree: &Snapshot| tree.file_at(path).map(|file| self.project.source(file)).transpose();
            let texts: Option<(Arc<str>, Arc<str>)> = text(merged)?.zip(text(head)?);
            let operations =
                texts.map(|(merged, head)| TextDiff::from_lines(&*merged, &*head).ops().to_vec());
            edits.insert(path.clone(), operations.unwrap_or_default());
        }
        let place = |finding: Finding| RunFinding {
            head_line: finding.line.and_then(|line| line_after(&edits[&finding.file], line)),
            lifecycle: if known.contains(&*finding.fingerprint) {
                Lifecycle::StillOpen
            } else {
                Lifecycle::NewOpen
            },
            finding,
        };
        Ok(findings.into_iter().map(place).collect())
    }
}

/// Where a line is after some edits. `None` if they change it.
fn line_after(edits: &[DiffOp], line: u32) -> Option<u32> {
    let index = (line as usize).checked_sub(1)?;
    edits.iter().find_map(|edit| match *edit {
        DiffOp::Equal { old_index, new_index, len } if (old_index..old_index + len).contains(&index) => {
            u32::try_from(new_index + (index - old_index) + 1).ok()
        }
        _ => None,
    })
}

fn default_branch(names: &Names) -> Result<Tip, Error> {
    names.repository.default_branch().and_then(|name| names.at_ref(&name)).ok_or_else(|| {
        let message = "cannot tell which branch is the default; name the target with `onto` or --onto";
        Error::new(Code::RevUnresolved, message)
    })
}
