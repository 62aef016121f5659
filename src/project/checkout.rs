//! What git says from outside the project's folders: its settings, the tracked paths, and the rules in its
//! own folder, in the user's home and above the root. These are checked by stat, not watched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::facts::digest;
use crate::git::{Settings, WorkTree};
use crate::source::{self, EncodingRule, IgnoreFile, Probe, RepositoryRules, Scope, Tracked};

pub(super) const IGNORE_FILE: &str = ".gitignore";
pub(super) const ATTRIBUTES_FILE: &str = ".gitattributes";
pub(super) const MAX_IGNORE_FILE_BYTES: u64 = 8 << 20;

/// The rules that start at the root, or at a repository nested in the project.
pub(super) struct Checkout {
    pub work_tree: Option<WorkTree>,
    probes: Vec<Probe>,
    rules: RepositoryRules,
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
        let mut probes = Vec::new();
        let settings = Settings::read(work_tree.as_ref(), |path| probes.push(Probe::new(path.to_owned())));
        let ignores_case = settings.ignores_case();
        let warn =
            |fault| format!("cannot read git's configuration ({fault}), so what it ignores may be indexed");
        let mut checkout = Checkout {
            digest: digest(&(&work_tree, ignores_case)),
            work_tree: work_tree.clone(),
            probes,
            rules: RepositoryRules { ignores_case, ..RepositoryRules::default() },
            warning: settings.fault.as_ref().map(warn),
        };
        let global = settings.excludes_file().map(|path| checkout.read_rules(path)).unwrap_or_default();
        match work_tree.filter(|work_tree| checkout.read_repository(root, folder, work_tree, &global)) {
            Some(work_tree) => checkout.read_encodings(root, folder, &work_tree, &settings),
            None => {
                checkout.rules.ignore_files =
                    vec![Arc::new(IgnoreFile::within(folder, &global, ignores_case))]
            }
        }
        checkout
    }

    pub fn holds(&self) -> bool {
        self.probes.iter().all(Probe::holds)
    }

    pub fn start(&self, scope: &mut Scope) {
        scope.start_repository(self.rules.clone());
    }

    /// Says whether the repository has a say. It has none over a root that it wholly ignores.
    fn read_repository(&mut self, root: &Path, folder: &str, work_tree: &WorkTree, global: &str) -> bool {
        let way_down = work_tree.way_down(root);
        let way_down = way_down.trim_end_matches('/');
        // `git worktree add` writes this after `.git`, and it raises no event in the tree.
        self.probes.push(Probe::new(work_tree.git_folder.join("commondir")));
        let has_tracked = self.read_tracked(work_tree, folder, way_down);
        let excludes = format!("{global}\n{}", self.read_rules(work_tree.exclude_file()));
        self.rules.ignore_files.push(Arc::new(self.placed(folder, way_down, &excludes)));
        let mut outer = Scope::default();
        outer.start_repository(RepositoryRules {
            ignores_case: self.rules.ignores_case,
            ..Default::default()
        });
        if !way_down.is_empty() {
            outer.add_ignore_file("", &excludes);
        }
        let mut is_ignored = false;
        for (above, rest) in folders_above(way_down) {
            is_ignored |= !above.is_empty() && outer.ignores(above, true);
            let rules = self.read_rules(work_tree.top.join(above).join(IGNORE_FILE));
            outer.add_ignore_file(above, &rules);
            self.rules.ignore_files.push(Arc::new(self.placed(folder, rest, &rules)));
        }
        has_tracked || !is_ignored && !outer.ignores(way_down, true)
    }

    fn read_encodings(&mut self, root: &Path, folder: &str, work_tree: &WorkTree, settings: &Settings) {
        let way_down = work_tree.way_down(root);
        let way_down = way_down.trim_end_matches('/');
        let user = settings.attributes_file().map(|path| (path, way_down, false));
        let above = folders_above(way_down)
            .map(|(above, rest)| (work_tree.top.join(above).join(ATTRIBUTES_FILE), rest, false));
        let private = (work_tree.attributes_file(), way_down, true);
        for (path, way_down, is_final) in user.into_iter().chain(above).chain([private]) {
            let text = self.read_rules(path);
            for mut rule in EncodingRule::all_in(&text, |pattern| self.placed(folder, way_down, pattern)) {
                rule.is_final = is_final;
                self.rules.encodings.push(Arc::new(rule));
            }
        }
    }

    /// Patterns that start at `folder`, or else above the root, to which `way_down` leads.
    fn placed(&self, folder: &str, way_down: &str, patterns: &str) -> IgnoreFile {
        match way_down {
            "" => IgnoreFile::within(folder, patterns, self.rules.ignores_case),
            _ => IgnoreFile::above(way_down, patterns, self.rules.ignores_case),
        }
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
        self.rules.tracked = Arc::new(paths.into_iter().filter_map(in_project).collect());
        self.digest = digest(&(self.digest, &self.rules.tracked));
        *self.rules.tracked != Tracked::default()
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

/// Each folder from the top of the repository to the root's parent, with the rest of the way down.
fn folders_above(way_down: &str) -> impl Iterator<Item = (&str, &str)> {
    let below_top =
        way_down.match_indices('/').map(|(slash, _)| (&way_down[..slash], &way_down[slash + 1..]));
    [("", way_down)].into_iter().filter(|(_, rest)| !rest.is_empty()).chain(below_top)
}
