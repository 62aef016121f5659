//! The loaded projects: opens each on first use, keeps it current in the background, unloads it when idle.

use std::mem;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cgd::index::Snapshot;
use cgd::platform;
use cgd::project::{Engine, Project};
use cgd::protocol::management::Cleared;
use cgd::protocol::{Error, ProjectStatus, root};
use dashmap::DashMap;
use itertools::Itertools;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use crate::activity::{Activity, Busy};
use crate::options::Options;
use crate::watcher::{Subscription, Watcher};

/// Background work waits for this much quiet, but no longer than the limit. Questions never wait for it.
const SETTLE: Duration = Duration::from_millis(100);
const SETTLE_LIMIT: Duration = Duration::from_secs(2);
/// How long after a change the store is flushed and measured. Further changes do not put that off.
const TIDY_DELAY: Duration = Duration::from_secs(1);

pub struct Registry {
    pub engine: Engine,
    /// Told when the projects may have come to hold less than before.
    pub shrunk: Notify,
    watcher: Arc<Watcher>,
    loaded: DashMap<PathBuf, Arc<Loaded>>,
    options: Options,
    daemon_activity: Arc<Activity>,
}

pub struct Loaded {
    pub project: Arc<Project>,
    pub turns: Arc<tokio::sync::Semaphore>,
    last_used: parking_lot::Mutex<Instant>,
    subscription: Subscription,
    changed: Arc<Notify>,
    /// It has left the registry before its time.
    dismissed: Notify,
    activity: Arc<Activity>,
}

/// Keeps a project loaded, and the daemon running.
pub struct Lease {
    pub loaded: Arc<Loaded>,
    _busy: [Busy; 2],
}

impl Registry {
    pub fn new(engine: Engine, options: Options, daemon_activity: Arc<Activity>) -> Arc<Self> {
        Arc::new(Self {
            engine,
            shrunk: Notify::new(),
            watcher: Watcher::new(),
            loaded: DashMap::new(),
            options,
            daemon_activity,
        })
    }

    /// Returns at once. A project that was not loaded starts to index. `root` is canonical.
    pub fn lease(self: &Arc<Self>, root: &Path) -> Lease {
        let loaded = self.loaded.entry(root.to_owned()).or_insert_with(|| {
            let loaded = self.open(root);
            tokio::spawn(self.clone().keep(self.hold(&loaded)));
            loaded
        });
        // Under the entry's lock, which unloading takes too.
        self.hold(&loaded)
    }

    /// The project that a file or folder is part of. `default` is the project of whoever asks.
    pub fn root_around(&self, path: &Path, default: Option<&Path>) -> Result<PathBuf, Error> {
        let path = root::canonical(path)?;
        let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        let marked = folder.ancestors().find(|&folder| Some(folder) == default || root::is_marked(folder));
        let loaded = || folder.ancestors().find(|&folder| self.loaded.contains_key(folder));
        let root = marked.or_else(loaded).unwrap_or(folder);
        if root == path || Some(root) == default { Ok(root.to_owned()) } else { root::refuse_too_wide(root) }
    }

    pub fn statuses(&self) -> Vec<ProjectStatus> {
        let mut statuses: Vec<_> = self.projects().iter().map(|project| project.status()).collect();
        statuses.sort_by(|left, right| left.root.cmp(&right.root));
        statuses
    }

    /// Deletes the stores and unloads every project. Questions under way are answered from memory. Blocks.
    pub fn clear_cache(&self) -> Cleared {
        let cleared = self.engine.clear_cache();
        self.loaded.retain(|_, loaded| {
            loaded.dismissed.notify_one();
            false
        });
        cleared
    }

    /// Saves what a restart needs, and ends the use of the stores. Blocks.
    pub fn close(&self) {
        self.flush();
        self.engine.freeze_stores();
    }

    fn flush(&self) {
        self.projects().iter().for_each(|project| project.flush());
    }

    pub fn projects(&self) -> Vec<Arc<Project>> {
        self.loaded.iter().map(|loaded| loaded.project.clone()).collect()
    }

    /// Over the budget, unloads the project that has been unused for longest. The one used last always stays.
    fn keep_memory_budget(&self) {
        if platform::resident_bytes().is_none_or(|bytes| bytes <= self.options.memory_budget_bytes()) {
            return;
        }
        let by_use =
            self.loaded.iter().map(|it| it.value().clone()).sorted_by_cached_key(|it| *it.last_used.lock());
        for loaded in by_use.dropping_back(1) {
            if let Some((root, loaded)) =
                self.loaded.remove_if(loaded.project.root(), |_, it| !it.activity.is_busy())
            {
                tracing::info!(root = %root.display(), "unloading, to keep the memory budget");
                return loaded.dismissed.notify_one();
            }
        }
    }

    fn hold(&self, loaded: &Arc<Loaded>) -> Lease {
        *loaded.last_used.lock() = Instant::now();
        Lease { loaded: loaded.clone(), _busy: [loaded.activity.begin(), self.daemon_activity.begin()] }
    }

    fn open(&self, root: &Path) -> Arc<Loaded> {
        let subscription = self.watcher.subscribe();
        let project = self.engine.open(root.to_owned(), Box::new(subscription.clone()));
        let changed = Arc::new(Notify::new());
        let (noticing, waking) = (project.clone(), changed.clone());
        subscription.open(move |notice| {
            noticing.notice(notice);
            waking.notify_one();
        });
        Arc::new(Loaded {
            project,
            turns: Arc::new(tokio::sync::Semaphore::new(crate::lanes::RUNNING_AT_ONCE)),
            last_used: Instant::now().into(),
            subscription,
            changed,
            dismissed: Notify::new(),
            activity: Activity::new(),
        })
    }

    /// A project's life, from its first load to its unloading.
    async fn keep(self: Arc<Self>, first_load: Lease) {
        let loaded = first_load.loaded.clone();
        let root = loaded.project.root().to_owned();
        let started = Instant::now();
        loaded.sync_in_background().await;
        tracing::info!(root = %root.display(), elapsed = ?started.elapsed(), "loaded");
        drop(first_load);
        self.in_background(Self::enforce_cap).await;
        let is_unloadable =
            |_: &PathBuf, it: &Arc<Loaded>| Arc::ptr_eq(it, &loaded) && !it.activity.is_busy();
        let until_unloaded = async {
            loop {
                self.follow_changes_until_idle(&loaded).await;
                if self.loaded.remove_if(&root, is_unloadable).is_some() {
                    break;
                }
            }
        };
        tokio::select! {
            () = until_unloaded => {}
            // A question that has yet to pass the barrier still needs the watches.
            () = loaded.dismissed.notified() => loaded.activity.idle_for(Duration::ZERO).await,
        }
        let unload = move || {
            loaded.subscription.close();
            loaded.project.flush();
            drop(loaded);
            // SAFETY: it has no preconditions. Left to itself, an idle allocator returns nothing.
            unsafe { libmimalloc_sys::mi_collect(true) };
            tracing::info!(root = %root.display(), "unloaded");
            self.shrunk.notify_one();
            self.keep_memory_budget();
        };
        spawn_blocking(unload);
    }

    async fn follow_changes_until_idle(self: &Arc<Self>, loaded: &Arc<Loaded>) {
        let Options { idle_unload, sweep_every, .. } = self.options;
        let mut idle = pin!(loaded.activity.idle_for(idle_unload));
        let mut sweep = pin!(sleep(sweep_every));
        let mut tidy = pin!(sleep(TIDY_DELAY));
        let mut is_untidy = false;
        loop {
            let project = loaded.project.clone();
            tokio::select! {
                biased;
                () = &mut idle => return,
                () = &mut tidy, if is_untidy => {
                    is_untidy = false;
                    self.in_background(move |registry| {
                        project.tidy_store();
                        registry.enforce_cap();
                        tracing::debug!(root = %project.root().display(), "tidied");
                    })
                    .await;
                }
                () = &mut sweep => {
                    self.in_background(move |registry| {
                        project.sweep();
                        registry.enforce_cap();
                        tracing::debug!(root = %project.root().display(), "swept");
                        registry.shrunk.notify_one();
                    })
                    .await;
                    sweep.set(sleep(sweep_every));
                }
                () = loaded.changed.notified() => {
                    if !mem::replace(&mut is_untidy, true) {
                        tidy.set(sleep(TIDY_DELAY));
                    }
                    loaded.settle().await;
                    loaded.sync_in_background().await;
                }
            }
        }
    }

    fn enforce_cap(&self) {
        self.engine.enforce_cap(|| self.flush());
        self.keep_memory_budget();
    }

    async fn in_background(self: &Arc<Self>, work: impl FnOnce(&Self) + Send + 'static) {
        let registry = self.clone();
        spawn_blocking(move || work(&registry)).await.ok();
    }
}

impl Loaded {
    /// A snapshot with every write that returned before the call. Blocks.
    pub fn sync(&self) -> Result<Arc<Snapshot>, Error> {
        self.pass_barrier();
        self.project.sync()
    }

    /// During the first load, a snapshot of one file that is as fresh as that of `sync`. Blocks.
    pub fn single_file(&self, path: &str) -> Option<Arc<Snapshot>> {
        self.pass_barrier();
        self.project.single_file(path)
    }

    fn pass_barrier(&self) {
        if let Err(reason) = self.subscription.drain() {
            self.project.distrust_watcher(reason);
        }
    }

    async fn settle(&self) {
        let quiet = async { while timeout(SETTLE, self.changed.notified()).await.is_ok() {} };
        timeout(SETTLE_LIMIT, quiet).await.ok();
    }

    /// A failure is for the next question to report.
    async fn sync_in_background(self: &Arc<Self>) {
        let loaded = self.clone();
        if let Ok(Err(error)) = spawn_blocking(move || loaded.sync().map(drop)).await {
            tracing::debug!(root = %self.project.root().display(), "cannot sync: {error}");
        }
    }
}
