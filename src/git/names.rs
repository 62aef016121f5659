//! Finds the commit that a name stands for: a sha, a branch, a pull request, or what git would resolve.

use std::collections::HashSet;

use gix::bstr::ByteSlice;
use gix::hash::Prefix;
use itertools::Itertools;

use super::{Id, Repository};
use crate::protocol::{Code, Error};

const SHORTEST_SHA: usize = 7;
const AMBIGUOUS_SHOWN: usize = 5;
/// Tried in this order, when no remote says which branch is its default.
const USUAL_DEFAULTS: [&str; 4] = ["main", "master", "trunk", "develop"];
/// The most commits of one side of a merge that are listed.
const LONGEST_SIDE: usize = 10_000;

impl Repository {
    /// A sha, then a local branch, then git's own grammar, then a remote's branch.
    pub fn commit_named(&self, name: &str) -> Result<Id, Error> {
        self.tabled_refs()?;
        if let Some(branch) = name.strip_prefix("branch:") {
            return self.branch(branch).ok_or_else(|| self.unknown(&format!("no branch `{branch}`")));
        }
        let found = self.commit_with_prefix(name)?;
        let found = found.or_else(|| self.tip(&format!("refs/heads/{name}")));
        let found = found.or_else(|| self.parsed(name)).or_else(|| self.branch(name));
        found.ok_or_else(|| match name {
            "HEAD" => Error::new(Code::RevUnresolved, "`HEAD` names no commit yet; make the first commit"),
            _ if name.contains("..") => Error::new(
                Code::RevUnresolved,
                format!(
                    "`{name}` is a range; give each end as a revision of its own, as in `cgctl diff main feature` \
                     or `cgctl review feature --onto main`"
                ),
            ),
            _ => self.unknown(&format!("`{name}` names no commit")),
        })
    }

    /// The full name of the ref that `commit_named` follows, if the name is that of a ref.
    pub fn ref_named(&self, name: &str) -> Option<String> {
        let commit = self.commit_named(name).ok()?;
        let name = name.strip_prefix("branch:").unwrap_or(name);
        let by_git = if ["HEAD", "@"].contains(&name) { self.referent("HEAD") } else { self.full_name(name) };
        let local = format!("refs/heads/{name}");
        let mut candidates = [local].into_iter().chain(by_git).chain(self.remote_refs(name));
        candidates.find(|candidate| self.tip(candidate) == Some(commit))
    }

    /// The commit at a ref, which is given by its full name.
    pub fn tip(&self, full_name: &str) -> Option<Id> {
        let tabled = self.tabled_refs().ok()?;
        self.read(|repository| match tabled {
            Some(refs) => {
                Some(Id(repository.find_object(refs.object(full_name)?).ok()?.peel_to_commit().ok()?.id))
            }
            None => Some(Id(repository.try_find_reference(full_name).ok()??.peel_to_commit().ok()?.id)),
        })
    }

    /// The ref that holds a pull request's head, under any of the names that hosts give it.
    pub fn pull_request_ref(&self, number: u32) -> Option<String> {
        let own = [format!("refs/pull/{number}/head"), format!("refs/merge-requests/{number}/head")];
        let mut names = own.into_iter().chain(self.remote_refs(&format!("pr/{number}")));
        names.find(|name| self.tip(name).is_some())
    }

    /// The pull request whose ref is at this commit.
    pub fn pull_request_at(&self, commit: Id) -> Option<u32> {
        let number = |name: &String| name.trim_end_matches("/head").rsplit('/').next()?.parse().ok();
        let folders = ["refs/pull/", "refs/merge-requests/", "refs/remotes/"];
        let is_there = |name: &String| self.tip(name) == Some(commit);
        let mut names = folders.into_iter().flat_map(|folder| self.refs_in(folder));
        names.find_map(|name| {
            number(&name).filter(|&number| is_there(&name) && self.pull_request_ref(number) == Some(name))
        })
    }

    /// The full name of the branch that changes are merged into. The remote's is taken when it is ahead.
    pub fn default_branch(&self) -> Option<String> {
        let declared = self.remote_refs("HEAD").into_iter().find_map(|head| {
            self.referent(&head)?.strip_prefix(head.strip_suffix("HEAD")?).map(str::to_owned)
        });
        declared.iter().map(String::as_str).chain(USUAL_DEFAULTS).find_map(|name| {
            let names = [format!("refs/heads/{name}")].into_iter().chain(self.remote_refs(name));
            let tips = names.filter_map(|name| Some((self.tip(&name)?, name))).take(2);
            let is_behind = |one: Id, other: Id| {
                one != other
                    && self.read(|repository| repository.is_ancestor(one.0, other.0).unwrap_or(false))
            };
            tips.reduce(|first, second| if is_behind(first.0, second.0) { second } else { first })
                .map(|(_, name)| name)
        })
    }

    /// The commits that lead to `head` by first parents and that `other` lacks, oldest first, less merges.
    pub fn commits_beyond(&self, head: Id, other: Id) -> Vec<Id> {
        self.read(|repository| {
            let walk = repository.rev_walk([head.0]).with_hidden([other.0]).first_parent_only().all();
            let commits = walk.into_iter().flatten().map_while(Result::ok).take(LONGEST_SIDE);
            // The walk itself reports first parents only.
            let commits =
                commits.filter(|step| step.object().is_ok_and(|commit| commit.parent_ids().count() < 2));
            commits.map(|commit| Id(commit.id)).collect_vec().into_iter().rev().collect()
        })
    }

    pub fn subject(&self, commit: Id) -> String {
        let subject = self.read(|repository| {
            Some(repository.find_commit(commit.0).ok()?.message().ok()?.summary().to_str_lossy().into_owned())
        });
        subject.unwrap_or_default()
    }

    /// `None` also for a name that is no sha.
    pub fn commit_with_prefix(&self, name: &str) -> Result<Option<Id>, Error> {
        let Some(prefix) = Prefix::from_hex(name).ok().filter(|_| name.len() >= SHORTEST_SHA) else {
            return Ok(None);
        };
        let commits: Vec<Id> = self.read(|repository| {
            let mut objects = HashSet::new();
            if name.len() <= repository.object_hash().len_in_hex() {
                repository.objects.lookup_prefix(prefix, Some(&mut objects)).ok();
            }
            let commit = |id| Some(Id(repository.find_object(id).ok()?.peel_to_commit().ok()?.id));
            objects.into_iter().sorted().filter_map(commit).unique().collect()
        });
        commits.into_iter().at_most_one().map_err(|commits| {
            let commits = commits.take(AMBIGUOUS_SHOWN).join(", ");
            Error::new(
                Code::RevUnresolved,
                format!("several commits start with `{name}`; give one of {commits}"),
            )
        })
    }

    fn branch(&self, name: &str) -> Option<Id> {
        let own = [format!("refs/heads/{name}"), format!("refs/remotes/{name}")];
        own.iter().find_map(|name| self.tip(name)).or_else(|| self.tip(self.remote_refs(name).first()?))
    }

    fn parsed(&self, name: &str) -> Option<Id> {
        // To git, a leading `^` makes a range.
        let name = Some(name).filter(|name| !name.starts_with('^'))?;
        self.read(|repository| {
            let name = match self.tabled_refs().ok()? {
                Some(refs) => refs.without_refs(repository, name)?,
                None => name.to_owned(),
            };
            Some(Id(repository.rev_parse_single(&*name).ok()?.object().ok()?.peel_to_commit().ok()?.id))
        })
    }

    /// Each remote's ref of this name, that of `origin` first.
    fn remote_refs(&self, name: &str) -> Vec<String> {
        let mut refs = self.refs_in("refs/remotes/");
        refs.retain(|full_name| full_name.splitn(4, '/').nth(3) == Some(name));
        refs.sort_by_key(|full_name| !full_name.starts_with("refs/remotes/origin/"));
        refs
    }

    fn full_name(&self, short: &str) -> Option<String> {
        if let Some(refs) = self.tabled_refs().ok()? {
            return refs.full_name(short);
        }
        self.read(|repository| Some(repository.try_find_reference(short).ok()??.name().as_bstr().to_string()))
    }

    /// The ref that a symbolic one leads to.
    fn referent(&self, name: &str) -> Option<String> {
        if let Some(refs) = self.tabled_refs().ok()? {
            return refs.referent(name);
        }
        self.read(|repository| {
            Some(repository.try_find_reference(name).ok()??.target().try_name()?.as_bstr().to_string())
        })
    }

    fn refs_in(&self, folder: &str) -> Vec<String> {
        if let Ok(Some(refs)) = self.tabled_refs() {
            return refs.names_in(folder);
        }
        let names = self.read(|repository| {
            let refs = repository.references().ok()?;
            let found = refs.prefixed(folder).ok()?.flatten();
            Some(found.map(|found| found.name().as_bstr().to_string()).collect())
        });
        names.unwrap_or_default()
    }

    fn unknown(&self, fault: &str) -> Error {
        let advice = if self.is_shallow() {
            "this is a shallow clone, so run `git fetch --unshallow` if it is older than what was fetched"
        } else {
            "give a sha, a branch, a tag, a form such as HEAD~2, or pr:N:head, and fetch it if it is only on a remote"
        };
        Error::new(Code::RevUnresolved, format!("{fault} in {}; {advice}", self.work_tree.top.display()))
    }
}
