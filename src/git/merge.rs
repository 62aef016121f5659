//! Merges two commits in memory. It writes no object, and runs no driver or filter.

use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::merge::blob::builtin_driver::text::Labels;
use gix::merge::tree::{FileFavor, Resolution, ResolutionFailure, TreatAsUnresolved};
use gix::worktree::stack::state::attributes::Source;
use itertools::Itertools;

use super::repository::open_with;
use super::{Id, Repository, Settings, Tree};
use crate::protocol::{Code, Error};

const TARGET_LABEL: &str = "target";
/// How many files `git merge` follows by likeness. gix stops at 1,000.
const RENAME_LIMIT: u32 = 7000;

pub struct Merge {
    /// The best common ancestor, or the first of them.
    pub base_commit: Id,
    /// What both sides started from: where there are several best ancestors, their merge.
    pub base: Tree,
    /// Where lines conflict it has the head's, so that the file still parses.
    pub merged: Tree,
    pub conflicts: Vec<Conflict>,
}

pub struct Conflict {
    /// From the top of the repository.
    pub path: String,
    /// Of the first marker that git would write. `None` if the conflict is not one of lines.
    pub line: Option<u32>,
    /// The end of the sentence "git cannot merge the file, since …".
    pub reason: &'static str,
    /// The merge driver that git would hand the file to, and that may settle the conflict.
    pub driver: Option<String>,
    /// Whether both sides have the file, and only its content clashes.
    is_of_content: bool,
}

impl Repository {
    pub fn merge(&self, target: Id, head: Id) -> Result<Merge, Error> {
        let failed = |cause: gix::Error| self.lacks(&format!("all that merging {head} needs"), &cause);
        // With no index, gix seeks attributes through `HEAD`.
        if self.work_tree.has_reftable() && !self.work_tree.index_file().is_file() {
            let message = "nothing is checked out, and a merge needs an index here; run `git checkout`";
            return Err(Error::new(Code::RevUnresolved, message));
        }
        let settings = Settings::read(Some(&self.work_tree), |_| {});
        // Drivers and filters are named only in the sections that files hold.
        let options = gix::open::Options::isolated()
            .config_overrides(merge_settings(&settings))
            .filter_config_section(|section| section.source == gix::config::Source::Api);
        let mut repository = open_with(&self.work_tree, options)?.to_thread_local().with_object_memory();
        let base_commit = repository.merge_base(target.0, head.0).map_err(failed)?;
        let base_commit = Id(base_commit.ok_or_else(|| self.unrelated(target, head))?.detach());

        let mut outcome = merge(&repository, target, head, None).map_err(failed)?;
        if !outcome.conflicts.is_empty() {
            outcome.merged =
                merge(&repository, target, head, Some(FileFavor::Theirs)).map_err(failed)?.merged;
            for side in [target, head] {
                name_drivers(&repository, &settings, self.tree_of(side)?.id, &mut outcome.conflicts);
            }
        }
        let unwritten = Arc::new(repository.objects.take_object_memory().unwrap_or_default());
        let tree = |id| Tree { id, unwritten: unwritten.clone() };
        Ok(Merge {
            base_commit,
            base: tree(outcome.base),
            merged: tree(outcome.merged),
            conflicts: outcome.conflicts,
        })
    }

    fn unrelated(&self, target: Id, head: Id) -> Error {
        let advice = if self.is_shallow() {
            "this is a shallow clone, so run `git fetch --unshallow`"
        } else {
            "name another target"
        };
        Error::new(Code::RevUnresolved, format!("{head} and {target} have no common ancestor; {advice}"))
    }
}

/// What steers a merge from any level of the configuration, and names no program.
fn merge_settings(settings: &Settings) -> Vec<String> {
    let limit = settings.text("merge.renameLimit").or_else(|| settings.text("diff.renameLimit"));
    let limit = limit.and_then(|limit| limit.parse().ok()).filter(|&limit| limit > 0).unwrap_or(RENAME_LIMIT);
    let folders = settings.text("merge.directoryRenames").map(|it| format!("merge.directoryRenames={it}"));
    let attributes = settings.attributes_file().map(|it| format!("core.attributesFile={}", it.display()));
    [format!("merge.renameLimit={limit}")].into_iter().chain(folders).chain(attributes).collect()
}

/// Finds the drivers by the attributes of one side. Git merges by lines if a driver is not configured.
fn name_drivers(repository: &gix::Repository, settings: &Settings, side: Id, conflicts: &mut [Conflict]) {
    let Ok(index) = repository.index_from_tree(&side.0) else { return };
    let Ok(mut attributes) = repository.attributes_only(&index, Source::IdMapping) else { return };
    let mut found = attributes.selected_attribute_matches(["merge"]);
    for conflict in conflicts.iter_mut().filter(|it| it.is_of_content && it.driver.is_none()) {
        let Ok(entry) = attributes.at_path(&conflict.path, None) else { continue };
        entry.matching_attributes(&mut found);
        let named = found.iter_selected().find_map(|it| match it.assignment.state {
            state if state.is_unspecified() => settings.text("merge.default"),
            state => state.as_bstr().map(ToString::to_string),
        });
        conflict.driver =
            named.filter(|name| name == "union" || settings.text(&format!("merge.{name}.driver")).is_some());
    }
}

struct Outcome {
    base: Id,
    merged: Id,
    conflicts: Vec<Conflict>,
}

fn merge(
    repository: &gix::Repository,
    target: Id,
    head: Id,
    favor: Option<FileFavor>,
) -> gix::Result<Outcome> {
    let labels = Labels { ancestor: None, current: Some(TARGET_LABEL.into()), other: Some("head".into()) };
    let options = repository.tree_merge_options()?.with_file_favor(favor);
    let mut outcome = repository.merge_commits(target.0, head.0, labels, options.into())?;
    let merged = Id(outcome.tree_merge.tree.write()?.detach());
    let unresolved =
        outcome.tree_merge.conflicts.iter().filter(|it| it.is_unresolved(TreatAsUnresolved::git()));
    let conflicts = unresolved.map(|conflict| describe(repository, conflict));
    Ok(Outcome {
        base: Id(outcome.merge_base_tree_id),
        merged,
        conflicts: conflicts.unique_by(|conflict| conflict.path.clone()).collect(),
    })
}

fn describe(repository: &gix::Repository, conflict: &gix::merge::tree::Conflict) -> Conflict {
    let is_marker = |line: &[u8]| {
        line.starts_with(b"<")
            && line.trim_start_with(|mark| mark == '<').trim().starts_with_str(TARGET_LABEL)
    };
    let line = conflict.content_merge().and_then(|content| {
        let marked = repository.find_object(content.merged_blob_id).ok()?;
        (1..).zip(marked.data.lines()).find(|(_, line)| is_marker(line)).map(|(number, _)| number)
    });
    // After a rename on one side, the file is where that side put it.
    let moved =
        [&conflict.theirs, &conflict.ours].into_iter().find(|it| it.source_location() != it.location());
    let path = moved.unwrap_or(&conflict.theirs).location().to_string();
    Conflict {
        path,
        line,
        reason: reason(&conflict.resolution, line.is_some()),
        driver: None,
        is_of_content: conflict.resolution.is_ok() && conflict.content_merge().is_some(),
    }
}

fn reason(resolution: &Result<Resolution, ResolutionFailure>, has_markers: bool) -> &'static str {
    use ResolutionFailure as Failure;
    match resolution {
        Ok(_) if has_markers => "both sides changed the same lines",
        Ok(_) => "both sides changed it, and it cannot be merged by lines",
        Err(Failure::OursModifiedTheirsDeleted) => "one side changed it and the other deleted it",
        Err(Failure::OursDeletedTheirsRenamed) => "one side renamed it and the other deleted it",
        Err(Failure::OursRenamedTheirsRenamedDifferently { .. }) => "the sides gave it different names",
        Err(Failure::OursRenamedTheirsRenamedToSameLocation) => "the sides moved different files there",
        Err(Failure::SubmoduleMerge | Failure::SubmoduleAddAdd) => {
            "the sides put the submodule at different commits"
        }
        Err(Failure::DirectoryRename { .. }) => "one side put it in a folder that the other renamed",
        Err(_) => "the sides disagree on what is at that path",
    }
}
