//! Takes one question from its arrival to its answer: waits until the project is current, then runs the
//! query in a lane. Dropping the future cancels the wait or the query.

use std::any::Any;
use std::future::poll_fn;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use cgd::index::Snapshot;
use cgd::project::{Commit, Project, Unbuilt};
use cgd::protocol::wire::PROJECT_PATH;
use cgd::protocol::{Code, Error, Phase, Progress, ProjectStatus, Question};
use cgd::tools::{self, Context, Failure, Family, Reply};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep, sleep_until};

use crate::lanes::{Lanes, Pace};
use crate::registry::Lease;
use crate::state::Daemon;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// How often a question about one file asks whether the scans are done.
const SCAN_CHECK_INTERVAL: Duration = Duration::from_millis(10);
/// How many times a question is started, when files keep changing as it reads them. Each
/// attempt keeps the texts that it read, so it gets further than the last.
const ATTEMPTS: usize = 64;

/// How whoever asks wants to wait for indexing.
#[derive(Clone, Copy)]
pub struct Waiting<'a> {
    pub deadline: Option<Instant>,
    pub on_progress: &'a (dyn Fn(Progress) + Sync),
}

/// Turns a panic into an error: a request whose task panicked would never be answered.
pub async fn contained<T>(request: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let mut request = pin!(request);
    poll_fn(|context| {
        let polled = catch_unwind(AssertUnwindSafe(|| request.as_mut().poll(context)));
        polled.unwrap_or_else(|panic| Poll::Ready(Err(failed(Some(&*panic)))))
    })
    .await
}

pub async fn index(daemon: &Daemon, root: &Path, waiting: Waiting<'_>) -> Result<ProjectStatus, Error> {
    let asking = Asking::new(daemon, root, waiting);
    asking.current().await?;
    Ok(asking.lease.loaded.project.status())
}

pub async fn question(
    daemon: &Daemon,
    root: &Path,
    question: Question,
    waiting: Waiting<'_>,
) -> Result<Box<RawValue>, Error> {
    let query = move |context: &Context| tools::answer(context, &question, &mut |_| ControlFlow::Break(()));
    Asking::new(daemon, root, waiting).answer(None, query).await
}

/// `send` blocks for as long as the client does not read.
pub async fn stream(
    daemon: &Daemon,
    root: &Path,
    question: Question,
    waiting: Waiting<'_>,
    send: impl Fn(String) -> ControlFlow<()> + Send + Sync + 'static,
) -> Result<Box<RawValue>, Error> {
    let query = move |context: &Context| {
        let mut begun = false;
        let result = tools::answer(context, &question, &mut |chunk| {
            begun = true;
            send(chunk)
        });
        match result {
            Err(Failure::Stale) if begun => Err(kept_changing().into()),
            result => result,
        }
    };
    Asking { pace: Pace::Reader, ..Asking::new(daemon, root, waiting) }.answer(None, query).await
}

/// Calls a tool on the project that `projectPath` names, or else on `default`.
pub async fn tool(
    daemon: &Daemon,
    default: Option<&Path>,
    name: &str,
    mut arguments: Map<String, Value>,
    waiting: Waiting<'_>,
) -> Result<Reply, Error> {
    let tool = tools::find(name)?;
    let repo = arguments
        .get("repo")
        .and_then(Value::as_str)
        .filter(|it| tool.family == Family::Graph && !it.is_empty());
    let named = repo.map(|repo| crate::repo::root(daemon, repo, default)).transpose()?;
    let default = named.as_deref().or(default);
    let root = match arguments.shift_remove(PROJECT_PATH).unwrap_or_default() {
        Value::String(path) if !path.is_empty() => named_root(daemon, Path::new(&path), default)?,
        Value::String(_) | Value::Null => default.ok_or_else(no_project)?.to_owned(),
        other => return Err(Error::invalid(format!("`{PROJECT_PATH}` must be a path, not {other}"))),
    };
    let file = tool.single_file(&arguments);
    Asking::new(daemon, &root, waiting).answer(file, move |context| tool.call(context, &arguments)).await
}

fn named_root(daemon: &Daemon, path: &Path, default: Option<&Path>) -> Result<PathBuf, Error> {
    let path = if path.is_absolute() { path.to_owned() } else { default.ok_or_else(no_project)?.join(path) };
    daemon.projects.root_around(&path, default)
}

struct Asking<'a> {
    lease: Lease,
    lanes: &'a Lanes,
    pace: Pace,
    waiting: Waiting<'a>,
}

trait Query<T>: Fn(&Context) -> Result<T, Failure> + Send + Sync + 'static {}
impl<T, F: Fn(&Context) -> Result<T, Failure> + Send + Sync + 'static> Query<T> for F {}

impl<'a> Asking<'a> {
    fn new(daemon: &'a Daemon, root: &Path, waiting: Waiting<'a>) -> Self {
        Self { lease: daemon.projects.lease(root), lanes: &daemon.queries, pace: Pace::Own, waiting }
    }

    /// `file` is given for a query that needs no other file.
    async fn answer<T: Send + 'static>(
        &self,
        file: Option<String>,
        query: impl Fn(&Context) -> Result<T, Failure> + Send + Sync + 'static,
    ) -> Result<T, Error> {
        let query = Arc::new(query);
        // Held so that no other request's commits push them out before the next attempt.
        let mut commits = Vec::new();
        for _ in 0..ATTEMPTS {
            let snapshot = tokio::select! {
                biased;
                snapshot = self.current() => snapshot?,
                Some(answer) = self.answer_early(file.as_deref(), &query) => return Ok(answer),
            };
            match self.run(snapshot, query.clone()).await {
                Ok(answer) => return Ok(answer),
                Err(Failure::Error(error)) => return Err(error),
                Err(Failure::Stale) => {}
                Err(Failure::Unbuilt(unbuilt)) => commits.extend(self.build(unbuilt).await?),
            }
        }
        Err(kept_changing())
    }

    /// Passes the barrier and waits for indexing, reporting its progress.
    async fn current(&self) -> Result<Arc<Snapshot>, Error> {
        let loaded = self.lease.loaded.clone();
        self.wait_for(move || loaded.sync(), Project::progress).await
    }

    async fn build(&self, unbuilt: Unbuilt) -> Result<Vec<Arc<Commit>>, Error> {
        let project = self.lease.loaded.project.clone();
        self.wait_for(move || project.build(unbuilt), Project::build_progress).await
    }

    /// Waits for indexing until the deadline. After that the work goes on, for whoever asks next.
    async fn wait_for<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Error> + Send + 'static,
        progress: fn(&Project) -> Progress,
    ) -> Result<T, Error> {
        let mut syncing = spawn_blocking(work);
        let project = &self.lease.loaded.project;
        let mut expired = pin!(async {
            match self.waiting.deadline {
                Some(deadline) => sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        });
        loop {
            tokio::select! {
                biased;
                synced = &mut syncing => {
                    return synced.unwrap_or_else(|ended| Err(failed(ended.try_into_panic().ok().as_deref())));
                }
                () = &mut expired => return Err(pending(progress(project))),
                () = sleep(PROGRESS_INTERVAL) => (self.waiting.on_progress)(progress(project)),
            }
        }
    }

    /// An answer from one file, during the first load. An error is left for the whole index to word.
    async fn answer_early<T: Send + 'static>(
        &self,
        file: Option<&str>,
        query: &Arc<impl Query<T>>,
    ) -> Option<T> {
        let file = file?.to_owned();
        let loaded = self.lease.loaded.clone();
        // By the first check, a loaded project has usually answered.
        sleep(SCAN_CHECK_INTERVAL).await;
        while matches!(loaded.project.progress().phase, Phase::Idle | Phase::Listing | Phase::Scanning) {
            sleep(SCAN_CHECK_INTERVAL).await;
        }
        let snapshot = spawn_blocking(move || loaded.single_file(&file)).await.ok()??;
        self.run(snapshot, query.clone()).await.ok()
    }

    async fn run<T: Send + 'static>(
        &self,
        snapshot: Arc<Snapshot>,
        query: Arc<impl Query<T>>,
    ) -> Result<T, Failure> {
        let project = self.lease.loaded.project.clone();
        let query = move || query(&Context { project: &project, snapshot: &snapshot });
        let no_threads = |cause| Error::new(Code::GraphUnavailable, format!("no threads: {cause}"));
        let result = self.lanes.run(&self.lease.loaded.turns, self.pace, query).await.map_err(no_threads)?;
        result.unwrap_or_else(|panic| Err(failed(Some(&*panic)).into()))
    }
}

fn no_project() -> Error {
    let message = format!(
        "no project is chosen: pass an absolute path in one as `{PROJECT_PATH}`, or start cgd-client with --root"
    );
    Error::new(Code::RepoNotFound, message)
}

fn pending(progress: Progress) -> Error {
    let message = format!("the project is still being indexed ({progress}); ask again in a moment");
    Error::new(Code::GraphPending, message)
}

fn kept_changing() -> Error {
    Error::new(Code::GraphUnavailable, "files kept changing while the answer was read from them; ask again")
}

pub fn failed(panic: Option<&(dyn Any + Send)>) -> Error {
    let text = panic.and_then(|panic| {
        panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied())
    });
    let cause = text.unwrap_or("no cause is known");
    Error::invalid(format!("graph_failed: a bug in cgd ended this request ({cause}); please report it"))
}
