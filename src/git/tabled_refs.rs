//! The refs of a repository that keeps them in reftables, which gix cannot read. The part of a revision that
//! names a ref is resolved here, and gix is given the rest.

use std::io;

use gix::ObjectId;
use gix::refs::FullName;
use gix::remote::Direction;
use itertools::Itertools;

use super::WorkTree;
use super::reftable::{Move, Stack, Target};

/// As far as git follows one ref to another.
const MAX_LINKS: usize = 5;
const PER_WORKTREE: [&str; 3] = ["refs/bisect/", "refs/rewritten/", "refs/worktree/"];
/// After `@`, a number this large is a time.
const EARLIEST_TIME: u64 = 100_000_000;

pub(super) struct TabledRefs {
    work_tree: WorkTree,
    shared: Stack,
    /// That of a linked worktree.
    own: Option<Stack>,
}

impl TabledRefs {
    pub fn read(work_tree: &WorkTree) -> io::Result<TabledRefs> {
        Ok(TabledRefs {
            shared: Stack::read(&work_tree.common_folder)?,
            own: work_tree.is_linked().then(|| Stack::read(&work_tree.git_folder)).transpose()?,
            work_tree: work_tree.clone(),
        })
    }

    fn stack_of(&self, name: &str) -> &Stack {
        let is_own = !name.starts_with("refs/") || PER_WORKTREE.iter().any(|folder| name.starts_with(folder));
        self.own.as_ref().filter(|_| is_own).unwrap_or(&self.shared)
    }

    fn target(&self, name: &str) -> Option<Target> {
        if let Some(name) = name.strip_prefix("main-worktree/") {
            return self.shared.refs.get(name).cloned();
        }
        match name.strip_prefix("worktrees/").and_then(|rest| rest.split_once('/')) {
            Some((tree, name)) => {
                let folder = self.work_tree.common_folder.join("worktrees").join(tree);
                Stack::read(&folder).ok()?.refs.remove(name)
            }
            None => self.stack_of(name).refs.get(name).cloned(),
        }
    }

    /// The ref that a symbolic one leads to.
    pub fn referent(&self, name: &str) -> Option<String> {
        match self.target(name)? {
            Target::Symbolic(other) => Some(other),
            Target::Object(_) => None,
        }
    }

    pub fn object(&self, name: &str) -> Option<ObjectId> {
        let targets = std::iter::successors(self.target(name), |target| match target {
            Target::Symbolic(other) => self.target(other),
            Target::Object(_) => None,
        });
        match targets.take(MAX_LINKS + 1).last()? {
            Target::Object(id) => Some(id),
            Target::Symbolic(_) => None,
        }
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let from_there = self.shared.refs.range(folder.to_owned()..).map(|(name, _)| name);
        from_there.take_while(|name| name.starts_with(folder)).cloned().collect()
    }

    /// The ref that a short name means, in git's order.
    pub fn full_name(&self, short: &str) -> Option<String> {
        let folders = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
        let names = folders.map(|folder| format!("{folder}{short}")).into_iter();
        names.chain([format!("refs/remotes/{short}/HEAD")]).find(|name| self.object(name).is_some())
    }

    /// The revision with an object's id in place of the ref that it starts from.
    pub fn without_refs(&self, repository: &gix::Repository, rev: &str) -> Option<String> {
        if rev.starts_with(":/") {
            return self.youngest_match(repository, &rev[1..]).map(|id| id.to_string());
        }
        let end = rev.find(['~', '^', ':']).into_iter().chain(rev.find("@{")).min().unwrap_or(rev.len());
        let (name, mut rest) = rev.split_at(end);
        let mut name = match if name == "@" { "HEAD" } else { name } {
            "" if rest.starts_with("@{") => self.referent("HEAD").unwrap_or_else(|| "HEAD".into()),
            name => match self.full_name(name) {
                Some(full_name) => full_name,
                // An id, or one of the few refs that are still files, such as `FETCH_HEAD`.
                None => return Some(rev.to_owned()),
            },
        };
        while let Some((mark, after)) = rest.strip_prefix("@{").and_then(|rest| rest.split_once('}')) {
            rest = after;
            name = match &*mark.to_ascii_lowercase() {
                "u" | "upstream" => self.tracked_by(repository, &name, Direction::Fetch)?,
                "push" => self.tracked_by(repository, &name, Direction::Push)?,
                _ => match mark.strip_prefix('-') {
                    Some(count) => self.checked_out_before(count.parse().ok()?)?,
                    None => return Some(format!("{}{rest}", self.earlier(&name, mark)?)),
                },
            };
        }
        let id = self.object(&name).map_or(name, |id| id.to_string());
        Some(format!("{id}{rest}"))
    }

    fn tracked_by(&self, repository: &gix::Repository, name: &str, direction: Direction) -> Option<String> {
        let branch = FullName::try_from(self.referent(name).unwrap_or_else(|| name.into())).ok()?;
        let remote = repository.branch_remote_name(branch.shorten(), direction);
        let tracked = match remote.is_some_and(|remote| remote.as_bstr() == ".") {
            true => repository.branch_remote_ref_name(branch.as_ref(), direction),
            false => repository.branch_remote_tracking_ref_name(branch.as_ref(), direction),
        };
        Some(tracked?.ok()?.as_bstr().to_string())
    }

    /// The branch, or the id, that was left so many checkouts ago.
    fn checked_out_before(&self, count: usize) -> Option<String> {
        let log = self.stack_of("HEAD").log("HEAD")?;
        let mut left = log.iter().filter_map(|it| it.message.strip_prefix("checkout: moving from "));
        let (name, _) = left.nth(count.checked_sub(1)?)?.split_once(" to ")?;
        Some(self.full_name(&format!("refs/heads/{name}")).unwrap_or_else(|| name.into()))
    }

    /// Where a ref was a number of moves ago, or at a time.
    fn earlier(&self, name: &str, when: &str) -> Option<ObjectId> {
        let log = self.stack_of(name).log(name)?;
        let before = |it: &Move| Some(it.from).filter(|id| !id.is_null());
        let seconds = match when.parse::<u64>() {
            Ok(0) => return self.object(name),
            Ok(count) if count < EARLIEST_TIME => {
                let count = count as usize;
                return log.get(count).map(|it| it.to).or_else(|| before(log.get(count - 1)?));
            }
            Ok(seconds) => seconds,
            Err(_) => {
                gix::date::parse(when, Some(gix::date::ZonedDateTime::now())).ok()?.seconds.try_into().ok()?
            }
        };
        let then = log.iter().find(|it| it.seconds <= seconds).map(|it| it.to);
        then.or_else(|| log.last().map(|first| before(first).unwrap_or(first.to)))
    }

    /// The newest commit, from any ref, whose message matches a search of the form `/text`.
    fn youngest_match(&self, repository: &gix::Repository, search: &str) -> Option<ObjectId> {
        let names = self.names_in("refs/").into_iter().chain(["HEAD".into()]);
        let found = names.filter_map(|name| self.object(&name)).unique().filter_map(|tip| {
            let found = repository.rev_parse_single(&*format!("{tip}^{{commit}}^{{{search}}}")).ok()?;
            Some((repository.find_commit(found).ok()?.time().ok()?.seconds, found.detach()))
        });
        found.max().map(|(_, id)| id)
    }
}
