//! What git says from outside the project's folders: the tracked paths, and the ignore files in its own
//! folder, in the user's home and above the root. These are checked by stat, not watched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::facts::digest;
use crate::git::{self, WorkTree};
use crate::source::{self, IgnoreFile, Probe, Scope, Tracked};

pub(super) const IGNORE_FILE: &str = ".gitignore";
pub(super) const MAX_IGNORE_FILE_BYTES: u64 = 8 << 20;

/// The rules that start at the root, or at a repository nested in the project.
pub(super) struct Checkout {
    pub work_tree: Option<WorkTree>,
    probes: Vec<Probe>,
    ignore_files: Vec<Arc<IgnoreFile>>,
    tracked: Arc<Tracked>,
    /// Covers the rules. Git rewrites its index far more often than it changes the paths in it.
    pub digest: u64,
    pub warning: Option<String>,
}

impl Checkout {
    /// The tree that governs a folder of the project from the outside, or from that folder on.
    pub fn locate(root: &Path, folder: &str) -> Option<WorkTree> {
        if folder.is_empty() { WorkTree::around(root) } else { WorkTree::at(&root.join(folder)) }
    }

    pub fn read(root: &Path, folder: &str, work_tree: Option<WorkTree>) -> Checkout {
        let mut checkout = Checkout {
            digest: digest(&work_tree),
            work_tree: work_tree.clone(),
            probes: Vec::new(),
            ignore_files: Vec::new(),
            tracked: Arc::default(),
            warning: None,
        };
        let global = git::global_exclude_file().map(|path| checkout.read_rules(path)).unwrap_or_default();
        let is_governed =
            work_tree.is_some_and(|work_tree| checkout.read_repository(root, folder, &work_tree, &global));
        if !is_governed {
            checkout.ignore_files = vec![Arc::new(IgnoreFile::within(folder, &global))];
        }
        checkout
    }

    pub fn holds(&self) -> bool {
        self.probes.iter().all(Probe::holds)
    }

    pub fn start(&self, scope: &mut Scope) {
        scope.start_repository(self.ignore_files.clone(), self.tracked.clone());
    }

    /// Says whether the repository has a say. It has none over a root that it wholly ignores.
    fn read_repository(&mut self, root: &Path, folder: &str, work_tree: &WorkTree, global: &str) -> bool {
        let way_down = root.strip_prefix(&work_tree.top).ok().and_then(Path::to_str).unwrap_or_default();
        // `git worktree add` writes this after `.git`, and it raises no event in the tree.
        self.probes.push(Probe::new(work_tree.git_folder.join("commondir")));
        let has_tracked = self.read_tracked(work_tree, folder, way_down);
        let excludes = format!("{global}\n{}", self.read_rules(work_tree.exclude_file()));
        if way_down.is_empty() {
            self.ignore_files.push(Arc::new(IgnoreFile::within(folder, &excludes)));
            return true;
        }

        let mut outer = Scope::default();
        outer.add_ignore_file(IgnoreFile::within("", &excludes));
        self.ignore_files.push(Arc::new(IgnoreFile::above(way_down, &excludes)));
        let mut is_ignored = false;
        let mut above = "";
        for end in way_down.match_indices('/').map(|(slash, _)| slash).chain([way_down.len()]) {
            let rules = self.read_rules(work_tree.top.join(above).join(IGNORE_FILE));
            outer.add_ignore_file(IgnoreFile::within(above, &rules));
            let rest = way_down[above.len()..].trim_start_matches('/');
            self.ignore_files.push(Arc::new(IgnoreFile::above(rest, &rules)));
            above = &way_down[..end];
            is_ignored |= outer.ignores(above, true);
        }
        has_tracked || !is_ignored
    }

    /// Says whether any path of the project is tracked.
    fn read_tracked(&mut self, work_tree: &WorkTree, folder: &str, way_down: &str) -> bool {
        self.probes.push(Probe::new(work_tree.index_file()));
        let paths = work_tree.tracked().unwrap_or_else(|reason| {
            let index = work_tree.index_file();
            self.warning = Some(format!(
                "cannot read {} ({reason}), so tracked files that match an ignore rule are left out",
                index.display()
            ));
            Vec::new()
        });
        let in_project = |path: String| match (folder, way_down) {
            ("", "") => Some(path),
            ("", _) => Some(path.strip_prefix(way_down)?.strip_prefix('/')?.to_owned()),
            _ => Some(format!("{folder}/{path}")),
        };
        self.tracked = Arc::new(paths.into_iter().filter_map(in_project).collect());
        self.digest = digest(&(self.digest, &self.tracked));
        *self.tracked != Tracked::default()
    }

    fn read_rules(&mut self, path: PathBuf) -> String {
        let probe = Probe::new(path);
        let rules =
            source::read_linked(probe.path(), MAX_IGNORE_FILE_BYTES).ok().flatten().unwrap_or_default();
        self.digest = digest(&(self.digest, &rules));
        self.probes.push(probe);
        rules
    }
}
