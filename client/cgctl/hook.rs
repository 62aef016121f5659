//! `cgctl hook HOST`: what a host runs as its agent is about to finish. It hands the agent each new finding of `check`.
//!
//! Whatever goes wrong, it says nothing and succeeds, so that it can never fail or stall the host.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, sync::mpsc, thread};

use cgd::protocol::home::HOME_VARIABLE;
use cgd::protocol::review::{CheckRow, Checked};
use cgd::protocol::{Question, root};
use clap::Args;
use itertools::Itertools;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::output::{self, safe};
use crate::session::Session;
use crate::setup::Target;

/// Less than the hosts are told to wait.
const PATIENCE: Duration = Duration::from_secs(10);
pub const HOST_PATIENCE_SECONDS: u64 = 20;
const MAX_INPUT_BYTES: u64 = 16 << 20;
const FINDINGS_SHOWN: usize = 20;

#[derive(Args)]
pub struct Hook {
    host: Target,
    /// Stands for CGD_HOME, which a host does not pass on
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
}

pub fn run(Hook { host, home }: Hook) {
    if let Some(home) = home {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var(HOME_VARIABLE, home) };
    }
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(news())).ok();
    let reply = match (receiver.recv_timeout(PATIENCE).ok().flatten(), host) {
        (Some(news), Target::Cursor) => json!({"followup_message": news}),
        (Some(news), _) => json!({"decision": "block", "reason": news}),
        (None, Target::Codex) => json!({}),
        (None, _) => return,
    };
    output::print_data(&format!("{reply}\n")).ok();
}

fn news() -> Option<String> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes).ok()?;
    let event: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).ok()?;
    // The agent has had its one more turn, or the user has stopped it.
    if event["stop_hook_active"] == true
        || event["loop_count"].as_u64() > Some(0)
        || event["status"] == "aborted"
    {
        return None;
    }
    let folder = event["cwd"].as_str().or(event["workspace_roots"][0].as_str()).unwrap_or(".");
    let root = root::around(&root::canonical(Path::new(folder)).ok()?).ok()?;
    root::repository_top(&root)?;
    let mut session = Session::new(Some(root.clone()), true).ok()?;
    let checked: Checked = session.ask(Question::Check { base: "HEAD".into() }).ok()?;
    let record =
        session.home.run_folder().join(format!("told-{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes())));
    let told = fs::read_to_string(&record).unwrap_or_default();
    // A line's number moves as the agent works, and the finding is still the same.
    let key =
        |row: &CheckRow| format!("{:016x}", xxh3_64(format!("{} {}", row.path, row.message).as_bytes()));
    match checked.rows.as_slice() {
        [] => fs::remove_file(&record).ok()?,
        rows => fs::write(&record, rows.iter().map(key).join("\n")).ok()?,
    }
    let new = checked.rows.iter().filter(|row| !told.contains(&key(row))).collect_vec();
    let line = |row: &&CheckRow| {
        safe(&format!("- {} ({}): {}", row.place(), row.class().as_str(), row.message)).to_string()
    };
    let lines = new.iter().take(FINDINGS_SHOWN).map(line).join("\n");
    (!new.is_empty()).then(|| {
        format!("The uncommitted edits seem to break the following (`cgctl check` lists all). Fix what is yours, or say why it is right.\n{lines}")
    })
}
