//! The one file watcher that all projects share: routes its events, and drains it before an answer.
//!
//! Each folder is watched by itself, for as long as any project wants it. An event only means "look at
//! this path again".

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use cgd::platform;
use cgd::project::{FolderWatch, Notice};
use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub struct Watcher {
    /// Its methods wait for the thread that reads `routes`: never call one with `routes` locked.
    system: Result<Mutex<RecommendedWatcher>, String>,
    routes: Arc<RwLock<Routes>>,
    subscriptions: AtomicU64,
    /// When the latest drain that succeeded began.
    drained: Mutex<Option<Instant>>,
}

/// One project's share of the watcher.
#[derive(Clone)]
pub struct Subscription {
    watcher: Arc<Watcher>,
    id: SubscriberId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SubscriberId(u64);

#[derive(Default)]
struct Routes {
    subscribers: FxHashMap<SubscriberId, Box<dyn Fn(Notice) + Send + Sync>>,
    folders: FxHashMap<PathBuf, SmallVec<[SubscriberId; 1]>>,
}

impl Watcher {
    /// Where the system grants no watcher, each attempt to watch fails, and projects sweep.
    pub fn new() -> Arc<Self> {
        let routes = Arc::new(RwLock::new(Routes::default()));
        let reader = routes.clone();
        // The defaults would report our own reads.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let system = RecommendedWatcher::new(move |event| reader.read().deliver(event), config);
        let system = system.map(Mutex::new).map_err(|cause| format!("the system grants no watcher: {cause}"));
        Arc::new(Self { system, routes, subscriptions: AtomicU64::new(0), drained: Mutex::default() })
    }

    pub fn subscribe(self: &Arc<Self>) -> Subscription {
        Subscription {
            watcher: self.clone(),
            id: SubscriberId(self.subscriptions.fetch_add(1, Ordering::Relaxed)),
        }
    }
}

impl Subscription {
    /// `deliver` runs on the watcher's thread: it must be quick, and must not watch or unwatch.
    pub fn open(&self, deliver: impl Fn(Notice) + Send + Sync + 'static) {
        self.watcher.routes.write().subscribers.insert(self.id, Box::new(deliver));
    }

    /// The freshness barrier: returns once every write that returned before the call has been delivered.
    pub fn drain(&self) -> Result<(), String> {
        let Ok(system) = &self.watcher.system else { return Ok(()) };
        let (asked, mut drained) = (Instant::now(), self.watcher.drained.lock());
        // Questions that wait together share one.
        if drained.is_some_and(|begun| begun > asked) {
            return Ok(());
        }
        let (begun, mut system) = (Instant::now(), system.lock());
        // Each call reads the kernel's queue dry, but replies before it delivers what it read. The second
        // is served only after the first has delivered.
        (0..2).try_for_each(|_| {
            system.update_paths(Vec::new()).map_err(|cause| format!("the watcher failed: {cause}"))
        })?;
        *drained = Some(begun);
        Ok(())
    }

    /// Gives up all of this project's watches.
    pub fn close(&self) {
        let subscriber = self.watcher.routes.write().subscribers.remove(&self.id);
        drop(subscriber);
        let routes = self.watcher.routes.read();
        let own = routes.folders.iter().filter(|(_, subscribers)| subscribers.contains(&self.id));
        let folders: Vec<PathBuf> = own.map(|(folder, _)| folder.clone()).collect();
        drop(routes);
        folders.iter().for_each(|folder| self.unwatch(folder));
    }
}

impl FolderWatch for Subscription {
    fn watch(&self, folder: &Path) -> io::Result<()> {
        if let Some(reason) = platform::unreliable_events(folder) {
            return Err(io::Error::other(reason));
        }
        let mut system = self.watcher.system.as_ref().map_err(|why| io::Error::other(why.clone()))?.lock();
        if !self.watcher.routes.write().add(folder, self.id) {
            return Ok(());
        }
        // Even if another project watches this path: the folder there may be a new one.
        system.watch(folder, RecursiveMode::NonRecursive).map_err(|error| {
            self.watcher.routes.write().remove(folder, self.id);
            match error.kind {
                ErrorKind::Io(cause) => cause,
                ErrorKind::PathNotFound => io::ErrorKind::NotFound.into(),
                ErrorKind::MaxFilesWatch => {
                    io::Error::other("the limit on watches is reached; raise fs.inotify.max_user_watches")
                }
                _ => io::Error::other(error),
            }
        })
    }

    fn unwatch(&self, folder: &Path) {
        let Ok(system) = &self.watcher.system else { return };
        let mut system = system.lock();
        if self.watcher.routes.write().remove(folder, self.id) {
            // A folder that was deleted or moved has lost its watch already.
            system.unwatch(folder).ok();
        }
    }
}

impl Routes {
    /// False if the subscription is closed.
    fn add(&mut self, folder: &Path, id: SubscriberId) -> bool {
        if !self.subscribers.contains_key(&id) {
            return false;
        }
        let subscribers = self.folders.entry(folder.to_owned()).or_default();
        if !subscribers.contains(&id) {
            subscribers.push(id);
        }
        true
    }

    /// True if nobody wants the folder any more.
    fn remove(&mut self, folder: &Path, id: SubscriberId) -> bool {
        let Some(subscribers) = self.folders.get_mut(folder) else { return false };
        subscribers.retain(|subscriber| *subscriber != id);
        subscribers.is_empty() && self.folders.remove(folder).is_some()
    }

    fn deliver(&self, event: notify::Result<Event>) {
        match event {
            Ok(event) if !event.need_rescan() => event.paths.iter().for_each(|path| self.deliver_path(path)),
            lost => {
                let why = lost.map_or_else(|cause| cause.to_string(), |_| "the queue overflowed".into());
                tracing::warn!("events were lost, so every project is scanned again: {why}");
                self.subscribers.values().for_each(|deliver| deliver(Notice::Rescan));
            }
        }
    }

    /// To those who watch the folder that holds the path, or the path itself.
    fn deliver_path(&self, path: &Path) {
        let watchers = |folder| self.folders.get(folder).map_or(&[][..], SmallVec::as_slice);
        let of_parent = path.parent().map_or(&[][..], watchers);
        let of_itself = watchers(path).iter().filter(|id| !of_parent.contains(id));
        for deliver in of_parent.iter().chain(of_itself).filter_map(|id| self.subscribers.get(id)) {
            deliver(Notice::Path(path.to_owned()));
        }
    }
}
