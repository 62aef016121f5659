//! The daemon's command line.

use std::time::Duration;

use clap::Parser;

/// Far enough to mean never, and near enough to add to any instant.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

/// The code-graph daemon. `cgctl` and `cgd-client` start it when they need it
#[derive(Clone, Copy, Parser)]
#[command(name = "cgd", version)]
pub struct Options {
    /// Never exit when idle, and let no client replace this daemon with a newer one
    #[arg(long, conflicts_with = "stdio")]
    pub service: bool,
    /// Serve one `cgctl` or `cgd-client` on standard input and output, with no socket
    #[arg(long)]
    pub stdio: bool,
    /// Unload a project after this long without a question about it
    #[arg(long, value_name = "SECONDS", default_value = "900", value_parser = seconds)]
    pub idle_unload: Duration,
    /// Exit after this long without a question
    #[arg(long, value_name = "SECONDS", default_value = "1800", value_parser = seconds)]
    pub idle_exit: Duration,
    /// How long an MCP call waits for indexing before it gets `graph_pending`
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub deadline: Duration,
    /// How often to look for writes that raise no event
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    pub sweep_every: Duration,
    /// Over this, unload the projects unused for longest [default: a quarter of the machine's memory]
    #[arg(long, value_name = "MB", env = "CGD_MEMORY_BUDGET")]
    memory_budget: Option<u64>,
    /// Started by a client, which reads one line of standard output
    #[arg(long, hide = true, conflicts_with = "stdio")]
    pub detached: bool,
    /// Started by a daemon, to parse one suspect file
    #[arg(long = cgd::project::TRIAL_FLAG, hide = true)]
    pub trial: bool,
}

impl Options {
    pub fn memory_budget_bytes(&self) -> u64 {
        let share = || cgd::platform::total_memory().map(|bytes| bytes / 4);
        self.memory_budget
            .map(|megabytes| megabytes.saturating_mul(1 << 20))
            .or_else(share)
            .unwrap_or(u64::MAX)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.map(|duration| duration.min(LONGEST)).ok_or("give a number of seconds, such as 30 or 0.5")
}
