//! Stops a query whose answer nobody waits for any more, by unwinding the threads that work on it.

use std::cell::OnceCell;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a cancelled query unwinds with. It is no panic, and is not logged as one.
pub struct Cancelled;

/// Clones are one switch.
#[derive(Clone, Default)]
pub struct Switch(Arc<AtomicBool>);

thread_local! {
    static SWITCH: OnceCell<Switch> = const { OnceCell::new() };
}

impl Switch {
    /// Has the calling thread obey this switch for the rest of its life.
    pub fn govern_this_thread(&self) {
        SWITCH.with(|switch| drop(switch.set(self.clone())));
    }

    pub fn set_cancelled(&self, is_cancelled: bool) {
        self.0.store(is_cancelled, Ordering::Relaxed);
    }
}

/// Call it in each loop that a query can spend long in, and never while shared state is half changed.
pub fn checkpoint() {
    if is_cancelled() {
        resume_unwind(Box::new(Cancelled));
    }
}

pub fn is_cancelled() -> bool {
    SWITCH.with(|switch| switch.get().is_some_and(|switch| switch.0.load(Ordering::Relaxed)))
}
