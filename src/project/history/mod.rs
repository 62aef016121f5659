//! Snapshots of commits and merges. Each is derived from the nearest snapshot at hand, and the last few are
//! kept.
//!
//! Asking for one never builds it: the asker gets an [`Unbuilt`] to run where waiting does no harm.

mod build;
mod contents;
mod listing;
mod revision;
mod runs;

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Project;
use super::ledger::Ledger;
use super::texts::TextTable;
use super::workers::Meter;
use crate::facts::digest;
use crate::git::{Repository, Tree, WorkTree};
use crate::index::{File, IncludePaths, Snapshot};
use crate::protocol::{Code, Error, Progress};
use crate::source::{self, Selection};
pub use contents::{Contents, Held};
use listing::Listing;
pub use revision::{Names, PullRequestPart, Revision, Tip, WORKTREE};
pub use runs::Runs;

/// A review needs four, and this leaves room for a second beside it.
const SNAPSHOTS_KEPT: usize = 8;

/// Decides what stands in for submodules and nested clones, whose files no commit holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Nothing does.
    Question,
    /// The working tree's files do. They are then the same on every side, and calls into them still bind.
    Comparison,
    /// The same, and what a sparse checkout leaves out is left out, so that it does not seem deleted.
    Edits,
}

/// The snapshot of a tree of git's.
pub struct Commit {
    pub snapshot: Arc<Snapshot>,
    recipe: Recipe,
    listing: Listing,
    ledger: Ledger,
    pub(super) texts: TextTable,
}

/// All that a commit's snapshot is a function of.
#[derive(Clone)]
struct Recipe {
    tree: Tree,
    /// The working tree's, so that one filter applies to every revision.
    config: Arc<Selection>,
    include_paths: Arc<IncludePaths>,
    /// The paths at which the working tree stands in for the commit, and a digest of its files there.
    borrowed: (BTreeSet<String>, u64),
}

/// The working tree as the last sync left it.
pub(super) struct Live {
    /// While this is shared, a save has to copy it. Keep it no longer than a build.
    pub ledger: Arc<Ledger>,
    pub snapshot: Arc<Snapshot>,
    pub config: Arc<Selection>,
    pub include_paths: Arc<IncludePaths>,
    pub nested_repositories: Vec<String>,
}

/// Snapshots that a request needs. Give it to [`Project::build`], and start the request again.
#[derive(Debug)]
pub struct Unbuilt {
    trees: Vec<Tree>,
    purpose: Purpose,
}

#[derive(Default)]
pub(super) struct History {
    /// The one used last is at the back.
    kept: Mutex<VecDeque<Arc<Commit>>>,
    /// These, and those that only a request still holds.
    alive: Mutex<Vec<Weak<Commit>>>,
    /// Held for a build, so that those who ask for one commit at once share the work.
    building: Mutex<()>,
    meter: Meter,
}

impl History {
    fn alive(&self) -> Vec<Arc<Commit>> {
        let mut alive = self.alive.lock();
        alive.retain(|commit| commit.strong_count() > 0);
        alive.iter().filter_map(Weak::upgrade).collect()
    }

    fn find(&self, recipe: &Recipe) -> Option<Arc<Commit>> {
        self.alive().into_iter().find(|commit| commit.recipe.is(recipe)).inspect(|commit| self.keep(commit))
    }

    fn keep(&self, commit: &Arc<Commit>) {
        let mut kept = self.kept.lock();
        kept.retain(|other| !Arc::ptr_eq(other, commit));
        if kept.len() == SNAPSHOTS_KEPT {
            kept.pop_front();
        }
        kept.push_back(commit.clone());
    }
}

impl Recipe {
    fn new(live: &Live, tree: &Tree, purpose: Purpose) -> Recipe {
        let nested = live.nested_repositories.iter().cloned();
        let paths = match purpose {
            Purpose::Question => BTreeSet::new(),
            Purpose::Comparison => nested.collect(),
            Purpose::Edits => nested.chain(not_checked_out(&live.ledger.shared.root)).collect(),
        };
        let files: Vec<_> = live.files_in(&paths).map(|(path, content)| (path, content.key())).collect();
        let files = digest(&files);
        Recipe {
            tree: tree.clone(),
            config: live.config.clone(),
            include_paths: live.include_paths.clone(),
            borrowed: (paths, files),
        }
    }

    fn is(&self, other: &Recipe) -> bool {
        (self.tree.id, &self.borrowed) == (other.tree.id, &other.borrowed)
            && Arc::ptr_eq(&self.config, &other.config)
            && Arc::ptr_eq(&self.include_paths, &other.include_paths)
    }
}

/// The files and folders of the project that a sparse checkout leaves out.
fn not_checked_out(root: &Path) -> Vec<String> {
    let Some(work_tree) = WorkTree::around(root) else { return Vec::new() };
    let way_down = work_tree.way_down(root);
    work_tree
        .not_checked_out()
        .iter()
        .filter_map(|path| path.strip_prefix(&way_down))
        .map(str::to_owned)
        .collect()
}

impl Project {
    pub(super) fn repository(&self) -> Result<Repository, Error> {
        let work_tree = WorkTree::around(self.root()).ok_or_else(|| {
            let root = self.root().display();
            let message =
                format!("{root} is in no git repository, so it has no commits; ask about its files");
            Error::new(Code::RevUnresolved, message)
        })?;
        Repository::open(&work_tree)
    }

    /// The snapshots of these trees, if all are at hand.
    pub fn commits(&self, trees: &[&Tree], purpose: Purpose) -> Result<Vec<Arc<Commit>>, Unbuilt> {
        let found = self.live().and_then(|live| {
            trees.iter().map(|tree| self.history.find(&Recipe::new(&live, tree, purpose))).collect()
        });
        found.ok_or_else(|| Unbuilt { trees: trees.iter().copied().cloned().collect(), purpose })
    }

    /// Blocks. While the result is held, [`Project::commits`] finds what is in it.
    pub fn build(&self, Unbuilt { trees, purpose }: Unbuilt) -> Result<Vec<Arc<Commit>>, Error> {
        let History { building, alive, meter, .. } = &self.history;
        let _building = building.lock();
        let Some(live) = self.live() else { return Ok(Vec::new()) };
        let repository = self.repository()?;
        let find_or_build = |tree| {
            let recipe = Recipe::new(&live, tree, purpose);
            if let Some(commit) = self.history.find(&recipe) {
                return Ok(commit);
            }
            let builder = build::Builder { repository: &repository, live: &live, recipe: &recipe, meter };
            let commit = Arc::new(builder.build(&self.history.alive())?);
            alive.lock().push(Arc::downgrade(&commit));
            self.history.keep(&commit);
            Ok(commit)
        };
        let commits = trees.iter().map(find_or_build).collect();
        meter.finish();
        commits
    }

    /// How far [`Project::build`] has come.
    pub fn build_progress(&self) -> Progress {
        self.history.meter.read()
    }

    /// `None` for a snapshot of the working tree.
    pub fn commit_of(&self, snapshot: &Snapshot) -> Option<Arc<Commit>> {
        self.history.alive().into_iter().find(|commit| std::ptr::eq(&*commit.snapshot, snapshot))
    }

    /// The text of a file that some commit's snapshot has.
    pub(super) fn committed_source(&self, file: &File) -> Option<String> {
        self.history.alive().iter().find_map(|commit| {
            commit.ledger.content_at(&file.path).filter(|content| content.hash == file.content_hash)?;
            let (blob, _) = commit.listing.files.get(&file.path)?;
            let bytes = self.repository().ok()?.blob(&commit.recipe.tree, *blob, &file.path).ok()?;
            (source::content_hash(&bytes) == file.content_hash).then(|| source::decode(&bytes))
        })
    }

    fn live(&self) -> Option<Live> {
        self.loaded.lock().as_ref()?.live()
    }
}

impl Commit {
    pub(super) fn tree(&self) -> &Tree {
        &self.recipe.tree
    }

    /// The submodules that the tree names, and whose files the snapshot lacks.
    pub fn submodules(&self) -> impl Iterator<Item = &str> {
        self.listing.submodules.iter().map(String::as_str)
    }

    /// Why a path that the tree has, or may have, is not in the snapshot.
    pub fn why_unindexed(&self, path: &str) -> Option<String> {
        let is_around = |folder: &&str| crate::paths::and_above(path).any(|above| above == *folder);
        let in_submodule = self.submodules().find(is_around).map(|folder| {
            format!("it is in the submodule {folder}, whose files no commit here holds; ask that repository")
        });
        in_submodule.or_else(|| self.listing.skipped.get(path).map(ToString::to_string))
    }
}
