//! Compares snapshots: the graph diff, what an edit breaks, and what a merge breaks. It never
//! branches on a language.
//!
//! All work starts from the files that differ. `delta` pairs their declarations, `suspects` picks the
//! sites that the difference can reach, and only those are bound. A language's rules say whether a use
//! is faulty; it is a finding when the same use was sound before.

mod awaits;
mod declarations;
mod delta;
mod diff;
mod doubts;
mod edits;
mod expectations;
mod findings;
mod guards;
mod interference;
mod lingering;
mod pairing;
mod routes;
mod signature;
mod suspects;
mod tokens;
mod touched;
mod trial;
mod unknown;
mod unread;
mod uses;

use std::sync::Arc;

use crate::index::{File, Snapshot};
use crate::project::{Project, Stale};
use crate::protocol::review::{Edit, EditedSymbol, Finding};
use crate::protocol::unlisted::Unlisted;
use crate::resolve::Resolver;
use delta::Delta;
pub use diff::{Scope, diff};
use findings::Draft;
use suspects::{Quest, Suspects};
pub use touched::{Touched, touched};
use trial::Trial;
use unread::Trees;

/// Gives the text of a file of any of the snapshots. Facts leave out the values of literals, so only
/// text tells whether a body was edited.
pub type Read<'a> = &'a dyn Fn(&File) -> Result<Arc<str>, Stale>;

pub struct Check {
    /// In order of path and line, as the findings are.
    pub changed: Vec<EditedSymbol>,
    pub findings: Vec<Finding>,
    /// The files that are still there and no longer indexed, so that their uses were not checked.
    pub unread: Vec<Arc<str>>,
    pub unlisted: Unlisted,
}

/// The four trees of a merge, and the files that could not be merged.
#[derive(Clone, Copy)]
pub struct Merge<'s> {
    pub base: &'s Snapshot,
    pub target: &'s Snapshot,
    pub head: &'s Snapshot,
    /// A conflicted file may hold either side's text, or both.
    pub merged: &'s Snapshot,
    pub conflicts: &'s [Conflict],
}

#[derive(Clone, Debug)]
pub struct Conflict {
    pub path: String,
    /// Where the first conflicting hunk starts.
    pub line: Option<u32>,
    /// What clashes, as a clause: "both sides changed the same lines".
    pub reason: String,
    /// The merge driver that git would try, and cgd does not run.
    pub driver: Option<String>,
}

/// What was edited since `base`, and what that breaks. Runs on the current rayon pool.
pub fn check(project: &Project, base: &Snapshot, edited: &Snapshot) -> Result<Check, Stale> {
    let read: Read = &|file| project.source(file);
    let delta = Delta::new(base, edited);
    let trial = Trial { delta: &delta, head: None };
    let trees = Trees::new(trial, |tree| project.contents(tree));
    let drafts = faults(trial, Quest::Faults, read, &trees)?;
    let paths = delta.old_files.iter().map(|file| file.path.clone());
    let unread: Vec<Arc<str>> = paths.filter(|path| trees.has_unread(path)).collect();
    let mut changed = edits::edited_symbols(&delta, read)?;
    changed.retain(|it| {
        it.change != Edit::Removed || unread.binary_search_by(|path| (**path).cmp(&it.path)).is_err()
    });
    let findings = findings::finish(drafts, &[], delta.after.languages());
    Ok(Check { changed, unlisted: lingering::places(project, &delta, &findings)?, findings, unread })
}

/// What a merge breaks, and what its reviewer should see, in order of file and line. Runs on the
/// current rayon pool.
pub fn review(project: &Project, merge: Merge) -> Result<(Vec<Finding>, Unlisted), Stale> {
    let read: Read = &|file| project.source(file);
    let (from_target, from_head) =
        (Delta::new(merge.target, merge.merged), Delta::new(merge.head, merge.merged));
    // A fault that the target has is no finding, so only what differs from the target is examined.
    let trial = Trial { delta: &from_target, head: Some(&from_head) };
    let mut drafts =
        faults(trial, Quest::Rebindings, read, &Trees::new(trial, |tree| project.contents(tree)))?;
    drafts.extend(interference::hazards(merge, &from_target, &from_head, read)?);
    let findings = findings::finish(drafts, merge.conflicts, merge.base.languages());
    let unlisted = lingering::places(project, &from_target, &findings)?;
    Ok((findings, unlisted))
}

fn faults(trial: Trial, quest: Quest, read: Read, trees: &Trees) -> Result<Vec<Draft>, Stale> {
    let suspects = Suspects::of(trial.delta, quest);
    let mut drafts = uses::faults(trial, &suspects);
    drafts.extend(declarations::faults(trial, &suspects, &drafts));
    let (after, resolver) = (trial.delta.after, Resolver::new(trial.delta.after));
    drafts.retain(|it| {
        after.file_at(&it.spot.path).is_none_or(|file| !file.rules().is_stray(&resolver, file.id))
    });
    trees.excuse(&mut drafts);
    unknown::excuse(&mut drafts, after, trees);
    guards::lower(&mut drafts, trial, read, &trees.now)?;
    drafts.extend(routes::broken(trial));
    drafts.extend(awaits::unawaited(trial, read)?);
    Ok(drafts)
}
