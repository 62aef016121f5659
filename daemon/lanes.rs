//! Gives each running query a pool of threads to itself.
//!
//! In a shared pool a short query would wait for the pieces of a long one, and no thread could tell
//! whether the piece in its hands is still wanted.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;

use cgd::cancel::{Cancelled, Switch};
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::STACK_BYTES;

/// More queries than this about one project wait their turn. Those about another do not wait for them.
pub const RUNNING_AT_ONCE: usize = 8;

pub struct Lanes {
    idle: Arc<Mutex<Vec<Lane>>>,
}

/// What sets the pace of a query.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Own,
    /// It may stand still for as long as its client does not read, so it takes no turn from others.
    Reader,
}

#[derive(Clone)]
struct Lane {
    pool: Arc<ThreadPool>,
    switch: Switch,
}

/// Shared by a query and whoever waits for it, so that neither can touch the lane's next query.
struct Loan {
    lane: Lane,
    idle: Arc<Mutex<Vec<Lane>>>,
    _turn: Option<OwnedSemaphorePermit>,
}

struct CancelOnDrop(Arc<Loan>);

impl Lanes {
    pub fn new() -> Self {
        Self { idle: Arc::default() }
    }

    /// The inner error is a panic. Dropping the future stops the query at its next checkpoint.
    pub async fn run<T: Send + 'static>(
        &self,
        turns: &Arc<Semaphore>,
        pace: Pace,
        query: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<thread::Result<T>> {
        let turn = if pace == Pace::Own { turns.clone().acquire_owned().await.ok() } else { None };
        let idle = self.idle.lock().pop();
        let lane = idle.map_or_else(Lane::new, Ok)?;
        lane.switch.set_cancelled(false);
        let loan = Arc::new(Loan { lane, idle: self.idle.clone(), _turn: turn });
        let waiter = CancelOnDrop(loan.clone());
        let (sender, receiver) = oneshot::channel();
        waiter.0.lane.pool.spawn(move || {
            tracing::debug!("a query has begun");
            let result = catch_unwind(AssertUnwindSafe(query));
            drop(loan);
            if result.as_ref().is_err_and(|cause| cause.is::<Cancelled>()) {
                tracing::debug!("a cancelled query has stopped");
            }
            sender.send(result).ok();
        });
        receiver.await.map_err(io::Error::other)
    }
}

impl Lane {
    fn new() -> io::Result<Self> {
        let switch = Switch::default();
        let governor = switch.clone();
        let pool = ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .thread_name(|number| format!("query-{number}"))
            .start_handler(move |_| governor.govern_this_thread());
        Ok(Self { pool: Arc::new(pool.build().map_err(io::Error::other)?), switch })
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut idle = self.idle.lock();
        if idle.len() < RUNNING_AT_ONCE {
            idle.push(self.lane.clone());
        }
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.lane.switch.set_cancelled(true);
    }
}
