//! One working tree, kept current. It is told where to look again, and answers with snapshots.
//!
//! Whatever it is told, in whatever order, [`Project::sync`] gives what a fresh load would. The steps
//! are: `settings` (configuration), `tree` (which files), `ledger` (their content and facts), and
//! `indexer`, which turns what changed into the next snapshot.

mod cache;
mod checkout;
mod compile_commands;
mod engine;
mod graphs;
mod hard_links;
mod history;
mod indexer;
mod kept_texts;
mod ledger;
mod loaded;
mod maintenance;
mod notices;
mod quarantine;
mod records;
mod settings;
mod stored_graphs;
mod sweep;
#[cfg(test)]
mod tests;
mod texts;
mod tree;
mod workers;

use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use crate::config::LARGEST_MAX_FILE_BYTES;
use crate::index::language::Languages;
use crate::index::{File, Snapshot};
use crate::protocol::{Code, Error, Progress, ProjectState, ProjectStatus, Skipped};
use crate::source::{self, Skip};
pub use engine::Engine;
use graphs::Graphs;
pub use graphs::{GraphAnswer, GraphMode, GraphOptions, GraphRequest};
use history::History;
pub use history::{
    Commit, Contents, Held, Names, PullRequestPart, Purpose, Revision, Runs, Tip, Unbuilt, WORKTREE,
};
use ledger::Ledger;
use loaded::Loaded;
pub use notices::Notice;
use notices::Notices;
pub use quarantine::{TRIAL_FLAG, stand_trial};
use records::Records;
use texts::TextTable;
pub use texts::Texts;
use workers::Meter;

const FLUSH_PATIENCE: Duration = Duration::from_secs(2);

/// Watches single folders, not those below them. Each `watch` that succeeds gets one `unwatch`.
pub trait FolderWatch: Send + Sync {
    fn watch(&self, folder: &Path) -> io::Result<()>;
    fn unwatch(&self, folder: &Path);
}

/// A file no longer holds what the snapshot was made from. Sync, and ask again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stale;

pub struct Project {
    shared: Arc<Shared>,
    engine: Engine,
    /// Held for the whole of a sync. Empty before the first, and after one that panicked.
    loaded: Mutex<Option<Loaded>>,
    report: Mutex<Report>,
    graphs: Graphs,
    history: History,
}

/// What the steps of a sync share with callers who must not wait for it.
struct Shared {
    languages: &'static Languages,
    root: PathBuf,
    watch: Box<dyn FolderWatch>,
    notices: Mutex<Notices>,
    /// Why the watcher is not trusted.
    sweep_reason: Mutex<Option<String>>,
    meter: Meter,
    files_parsed: AtomicU64,
    kept_texts: kept_texts::KeptTexts,
    hard_links: hard_links::HardLinks,
    /// Present while the first load is parsing.
    first_scans: Mutex<Option<Arc<Ledger>>>,
    /// By path, for the files that git checks out in another encoding than it stores them in.
    encodings: RwLock<BTreeMap<Arc<str>, Arc<str>>>,
}

impl Shared {
    /// A source file's bytes, in the encoding in which git would store them.
    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>, Skip> {
        let bytes = source::read(&self.root.join(path), limit)?;
        let encoding = self.encodings.read().get(path).cloned();
        Ok(encoding.and_then(|encoding| crate::git::as_stored(&bytes, &encoding)).unwrap_or(bytes))
    }

    fn distrust_watcher(&self, reason: String) {
        self.sweep_reason.lock().get_or_insert_with(|| {
            tracing::warn!("checking {} by stat before each answer: {reason}", self.root.display());
            reason
        });
    }

    fn trusts_watcher(&self) -> bool {
        self.sweep_reason.lock().is_none()
    }
}

/// How the last sync ended.
#[derive(Clone, Default)]
struct Report {
    state: ProjectState,
    files: usize,
    symbols: usize,
    version: u64,
    skipped: imbl::OrdMap<Arc<str>, Skip>,
    texts: TextTable,
    warnings: Vec<String>,
    records: Option<Arc<Records>>,
}

impl Project {
    fn new(engine: Engine, root: PathBuf, watch: Box<dyn FolderWatch>) -> Project {
        let shared = Shared {
            languages: engine.languages,
            root,
            watch,
            notices: Mutex::default(),
            sweep_reason: Mutex::default(),
            meter: Meter::default(),
            files_parsed: AtomicU64::new(0),
            kept_texts: Default::default(),
            hard_links: Default::default(),
            first_scans: Mutex::default(),
            encodings: RwLock::default(),
        };
        Project {
            shared: Arc::new(shared),
            engine,
            loaded: Mutex::default(),
            report: Mutex::default(),
            graphs: Graphs::default(),
            history: History::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.shared.root
    }

    /// Asks the next sync to look at something again. It touches no file.
    pub fn notice(&self, notice: Notice) {
        self.shared.notices.lock().add(self.root(), &notice);
    }

    /// From now on, every sync checks every file by stat.
    pub fn distrust_watcher(&self, reason: impl Into<String>) {
        if self.shared.trusts_watcher() {
            self.shared.notices.lock().sweep();
        }
        self.shared.distrust_watcher(reason.into());
    }

    /// The tree as it is, given that every change to it has been noticed. It blocks while indexing.
    pub fn sync(&self) -> Result<Arc<Snapshot>, Error> {
        let asked = std::time::Instant::now();
        let mut slot = self.loaded.lock();
        // A panic drops the half-changed state, so the next sync loads afresh.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut loaded = slot.take().unwrap_or_else(|| Loaded::new(&self.engine, self.shared.clone()));
            let result = loaded.sync(asked);
            *self.report.lock() = loaded.report();
            *slot = Some(loaded);
            result
        }));
        self.shared.meter.finish();
        self.shared.first_scans.lock().take();
        let result = outcome.unwrap_or_else(|_| {
            let message = "indexing failed, which is a bug in cgd; the log has the details";
            Err(Error::new(Code::GraphUnavailable, message))
        });
        if let Err(error) = &result {
            let mut report = self.report.lock();
            report.state = ProjectState::Failed;
            report.warnings = vec![error.message.clone()];
        }
        result
    }

    /// Finds by stat the writes that raise no event, and then saves what a restart needs.
    pub fn sweep(&self) {
        self.shared.kept_texts.shed();
        self.shared.notices.lock().sweep();
        if self.sync().is_ok() {
            self.flush();
        }
    }

    /// Saves what a restart needs. It waits for a short sync that is under way, but not for a first load.
    pub fn flush(&self) {
        let patience = if self.records().is_some() { FLUSH_PATIENCE } else { Duration::ZERO };
        if let Some(Some(loaded)) = self.loaded.try_lock_for(patience).as_deref_mut() {
            loaded.save();
        }
        let parsing = self.shared.first_scans.lock().as_ref().map(|ledger| ledger.records.clone());
        if let Some(records) = parsing.or_else(|| self.records()) {
            records.store.flush();
        }
    }

    /// Makes what edits have put in the store outlast a crash. It holds up no sync.
    pub fn tidy_store(&self) {
        if let Some(records) = self.records() {
            records.store.flush();
            records.store.shed_memory();
        }
    }

    /// While the first load is parsing, a snapshot of one file alone, parsed out of turn.
    pub fn single_file(&self, path: &str) -> Option<Arc<Snapshot>> {
        let ledger = self.shared.first_scans.lock().clone()?;
        // What has changed since the scans may be a macro that this file uses.
        if !self.shared.notices.lock().is_empty() || !self.shared.trusts_watcher() {
            return None;
        }
        let path = Path::new(path).strip_prefix(self.root()).ok().and_then(Path::to_str).unwrap_or(path);
        let path = crate::paths::join("", path).filter(|_| !path.starts_with('/'))?;
        workers::on_large_stack(|| ledger.snapshot_of(&path)).flatten().map(Arc::new)
    }

    /// The decoded text that a file of a snapshot was made from: from disk, or else from a commit.
    pub fn source(&self, file: &File) -> Result<Arc<str>, Stale> {
        crate::cancel::checkpoint();
        match self.shared.read(&file.path, LARGEST_MAX_FILE_BYTES) {
            Ok(bytes) if source::content_hash(&bytes) == file.content_hash => {
                self.shared.kept_texts.offer(file.content_hash, &bytes);
                Ok(source::decode(&bytes).into())
            }
            _ => {
                self.notice(Notice::Path(self.root().join(&*file.path)));
                let kept = || self.shared.kept_texts.recall(file.content_hash).map(|it| source::decode(&it));
                self.committed_source(file).or_else(kept).map(Arc::from).ok_or(Stale)
            }
        }
    }

    /// A file of the working tree, as it is stored.
    pub fn bytes(&self, file: &File) -> Result<Vec<u8>, Stale> {
        let bytes = self.shared.read(&file.path, LARGEST_MAX_FILE_BYTES).ok();
        bytes.filter(|it| source::content_hash(it) == file.content_hash).ok_or(Stale)
    }

    /// Why a path, or a folder above it, was skipped.
    pub fn skip_reason(&self, path: &str) -> Option<String> {
        let report = self.report.lock();
        crate::paths::and_above(path).find_map(|path| report.skipped.get(path)).map(Skip::to_string)
    }

    /// Changes with each snapshot.
    pub fn version(&self) -> u64 {
        self.report.lock().version
    }

    /// About as many [`crate::facts::Name`]s as it needs, or more: one that several files have counts for each.
    pub fn most_names_held(&self) -> usize {
        let Some(loaded) = self.loaded.try_lock() else { return usize::MAX };
        loaded.as_ref().map_or(0, Loaded::most_names_held)
    }

    pub fn progress(&self) -> Progress {
        self.shared.meter.read()
    }

    pub fn status(&self) -> ProjectStatus {
        let Report { state, files, symbols, skipped, texts, mut warnings, records, .. } =
            self.report.lock().clone();
        warnings.extend(records.and_then(|records| records.store.problem()));
        let row = |(path, skip): (&Arc<str>, &Skip)| Skipped {
            path: path.replace('\n', "\\n").replace('\r', "\\r"),
            reason: skip.to_string(),
        };
        ProjectStatus {
            root: self.root().to_string_lossy().into_owned(),
            state,
            files: files as u64,
            symbols: symbols as u64,
            files_parsed: self.shared.files_parsed.load(Ordering::Relaxed),
            graphs_computed: self.graphs.computed(),
            skipped: skipped.iter().map(row).collect(),
            unread: texts.unread(),
            sweep_reason: self.shared.sweep_reason.lock().clone(),
            warnings,
        }
    }

    fn records(&self) -> Option<Arc<Records>> {
        self.report.lock().records.clone()
    }
}
