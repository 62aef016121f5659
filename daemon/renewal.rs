//! Frees the names that no project holds, by starting the daemon afresh at a quiet moment.
//!
//! A name is a bare number in every table, so nothing can tell which ones are unused. A new daemon reads only the
//! others from the stores, and clients reach it as they do after any exit.

use std::convert::Infallible;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use cgd::facts::Name;
use cgd::platform;

use crate::state::Daemon;

/// With its text and its places in the tables.
const BYTES_FOR_A_NAME: u64 = 80;
/// Fewer do not repay a new start, unless the budget is small.
const MAX_UNHELD_BYTES: u64 = 16 << 20;
const QUIET: Duration = Duration::from_secs(2);

pub async fn due(daemon: &Daemon) {
    let limit = MAX_UNHELD_BYTES.min(daemon.options.memory_budget_bytes() / 4);
    loop {
        daemon.projects.shrunk.notified().await;
        // The page's address and token end with the daemon.
        let quiet = if daemon.page.initialized() { daemon.options.idle_unload } else { QUIET };
        daemon.activity.idle_for(quiet).await;
        let held =
            daemon.projects.projects().iter().map(|it| it.most_names_held()).fold(0, usize::saturating_add);
        if Name::count().saturating_sub(held) as u64 * BYTES_FOR_A_NAME > limit {
            return;
        }
    }
}

/// For a daemon that no client would start again as it was. It keeps its process, where the system can do that.
pub fn start_again(program: &Path) -> io::Result<Infallible> {
    platform::become_program(Command::new(program).args(env::args_os().skip(1)))
}
