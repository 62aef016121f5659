//! Tells when something has been idle for long enough. Only questions count, not open connections.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

pub struct Activity {
    /// How many pieces of work are under way. Waiters wake only when it comes down to none.
    busy: watch::Sender<usize>,
}

/// Holds off idleness while it lives.
pub struct Busy(Arc<Activity>);

impl Activity {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { busy: watch::Sender::new(0) })
    }

    pub fn begin(self: &Arc<Self>) -> Busy {
        self.busy.send_if_modified(|busy| {
            *busy += 1;
            false
        });
        Busy(self.clone())
    }

    pub fn is_busy(&self) -> bool {
        *self.busy.borrow() > 0
    }

    /// Returns once no work has been under way for `period`, counted from the call at the earliest.
    pub async fn idle_for(&self, period: Duration) {
        let mut ends = self.busy.subscribe();
        loop {
            ends.wait_for(|&busy| busy == 0).await.ok();
            if tokio::time::timeout(period, ends.changed()).await.is_err() && !self.is_busy() {
                return;
            }
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.busy.send_if_modified(|busy| {
            *busy -= 1;
            *busy == 0
        });
    }
}
