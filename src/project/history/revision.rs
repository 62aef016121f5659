//! The grammar of revisions: turns the text of a `rev` into a commit or a tree.

use super::Runs;
use crate::git::{Id, Repository, Tree};
use crate::project::Project;
use crate::protocol::run::{Run, RunSide};
use crate::protocol::{Code, Error};

/// The revision that stands for the live files.
pub const WORKTREE: &str = "worktree";
const MAX_REV_CHARACTERS: usize = 300;

#[derive(Clone, Debug)]
pub struct Revision {
    pub requested: String,
    /// The commit, or the tree of a merge, which has none. `None` for the working tree.
    pub sha: Option<Id>,
    /// `None` for the working tree.
    pub tree: Option<Tree>,
}

/// A commit, and the full name of the ref that led to it.
#[derive(Clone, Debug)]
pub struct Tip {
    pub commit: Id,
    pub r#ref: Option<String>,
}

/// The end of `pr:N:head`, `pr:N:base` or `pr:N:merge`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PullRequestPart {
    Head,
    Base,
    Merge,
}

impl PullRequestPart {
    /// `None` for a revision of another form.
    pub fn parse(rev: &str) -> Result<Option<(u32, PullRequestPart)>, Error> {
        let Some(rest) = rev.trim().strip_prefix("pr:") else { return Ok(None) };
        let (number, part) = rest.split_once(':').unwrap_or_default();
        let part = match part {
            "head" => Some(PullRequestPart::Head),
            "base" => Some(PullRequestPart::Base),
            "merge" => Some(PullRequestPart::Merge),
            _ => None,
        };
        number.parse().ok().zip(part).map(Some).ok_or_else(|| {
            unresolved("a pull request is written pr:N:head, pr:N:base or pr:N:merge, with its number for N")
        })
    }
}

/// Where names lead: a project's repository, and its review runs.
pub struct Names {
    pub repository: Repository,
    pub runs: Runs,
}

impl Project {
    pub fn names(&self) -> Result<Names, Error> {
        let repository = self.repository()?;
        Ok(Names { runs: self.runs(&repository), repository })
    }

    /// No text at all means the working tree.
    pub fn revision(&self, rev: &str) -> Result<Revision, Error> {
        let rev = checked(rev)?;
        if rev.is_empty() || rev == WORKTREE {
            return Ok(Revision { requested: WORKTREE.into(), sha: None, tree: None });
        }
        let names = self.names()?;
        let (sha, tree) = match PullRequestPart::parse(rev)? {
            Some((number, PullRequestPart::Merge)) => {
                let run = names.run_of(number)?;
                if run.merged_tree.is_none() {
                    return Err(unresolved(format!(
                        "pull request {number} has conflicts, so it has no merge; ask about pr:{number}:head"
                    )));
                }
                names.merge_of(&run).map(|tree| (tree.id, tree))?
            }
            _ => {
                let commit = names.commit(rev)?;
                (commit, names.repository.tree_of(commit)?)
            }
        };
        Ok(Revision { requested: rev.into(), sha: Some(sha), tree: Some(tree) })
    }
}

impl Names {
    /// For a side of a merge, which must be a commit.
    pub fn tip(&self, rev: &str) -> Result<Tip, Error> {
        match (checked(rev)?, PullRequestPart::parse(rev)?) {
            (WORKTREE, _) => Err(Error::invalid(
                "a review merges commits; for uncommitted edits use `cgctl check` or check_changes",
            )),
            (_, Some((number, PullRequestPart::Head))) => self.head_of(number),
            (rev, _) => Ok(Tip { commit: self.commit(rev)?, r#ref: self.repository.ref_named(rev) }),
        }
    }

    /// The latest commit of a pull request: at its ref, or else at the branch that its latest run reviewed.
    pub fn head_of(&self, number: u32) -> Result<Tip, Error> {
        match self.repository.pull_request_ref(number).and_then(|name| self.at_ref(&name)) {
            Some(tip) => Ok(tip),
            None => self.today(
                &self
                    .runs
                    .latest_of(number)
                    .ok_or_else(|| self.runs.with_unreadable(unfetched(number)))?
                    .head,
            ),
        }
    }

    pub fn at_ref(&self, full_name: &str) -> Option<Tip> {
        Some(Tip { commit: self.repository.tip(full_name)?, r#ref: Some(full_name.into()) })
    }

    /// Where one side of a run has moved to, or where it was if it has no ref.
    pub fn today(&self, side: &RunSide) -> Result<Tip, Error> {
        let moved = side.r#ref.as_deref().and_then(|name| self.at_ref(name));
        moved.map_or_else(|| Ok(Tip { commit: self.stored(side)?, r#ref: None }), Ok)
    }

    /// The run's merge, made again from its commits.
    pub fn merge_of(&self, run: &Run) -> Result<Tree, Error> {
        Ok(self.repository.merge(self.stored(&run.target)?, self.stored(&run.head)?)?.merged)
    }

    fn commit(&self, rev: &str) -> Result<Id, Error> {
        match PullRequestPart::parse(rev)? {
            None => self.repository.commit_named(rev),
            Some((number, PullRequestPart::Head)) => Ok(self.head_of(number)?.commit),
            Some((number, PullRequestPart::Base)) => self.stored(&self.run_of(number)?.target),
            Some((number, PullRequestPart::Merge)) => Err(Error::invalid(format!(
                "`{rev}` is no commit, so it cannot be merged; give pr:{number}:head"
            ))),
        }
    }

    fn stored(&self, side: &RunSide) -> Result<Id, Error> {
        self.repository.commit_with_prefix(&side.sha)?.ok_or_else(|| {
            unresolved(format!("the repository no longer has {}, which the run saw; review again", side.sha))
        })
    }

    fn run_of(&self, number: u32) -> Result<Run, Error> {
        self.runs
            .latest_of(number)
            .ok_or_else(|| match self.repository.pull_request_ref(number) {
                Some(_) => unresolved(format!(
                    "pull request {number} has not been reviewed, so it has no base or merge yet; call \
                 graph_findings with its number, or run `cgctl review pr:{number}:head`"
                )),
                None => unfetched(number),
            })
            .map_err(|error| self.runs.with_unreadable(error))
    }
}

fn checked(rev: &str) -> Result<&str, Error> {
    if rev.chars().count() > MAX_REV_CHARACTERS {
        return Err(Error::invalid(format!("`rev` is longer than {MAX_REV_CHARACTERS} characters")));
    }
    Ok(rev.trim())
}

fn unfetched(number: u32) -> Error {
    unresolved(format!(
        "pull request {number} has no local ref and no run; run `git fetch origin \
         pull/{number}/head:refs/pull/{number}/head` (on GitLab, with merge-requests for pull), or \
         `cgctl review BRANCH --pr {number}`"
    ))
}

fn unresolved(message: impl Into<String>) -> Error {
    Error::new(Code::RevUnresolved, message)
}
