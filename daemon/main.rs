//! `cgd`: the daemon. Takes the lock, listens, serves until it is stopped or idle, and flushes.

mod activity;
mod ask;
mod connection;
mod control;
mod lanes;
mod listener;
mod listing;
mod logs;
mod management;
mod mcp;
mod options;
mod page;
mod registry;
mod renewal;
mod repo;
mod state;
mod watcher;

use std::io::{self, Write};
use std::process::{self, ExitCode};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cgd::platform;
use cgd::protocol::home::Home;
use cgd::protocol::link::Link;
use cgd::protocol::wire::{self, Hello, Start};
use clap::Parser;
use tokio::sync::Notify;

use crate::listener::Claim;
use crate::options::Options;
use crate::state::Daemon;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Walks of syntax and types are bounded, but deep.
const STACK_BYTES: usize = 16 << 20;
/// A store that has hung must not keep the daemon. A successor waits longer than this for the lock.
const EXIT_PATIENCE: Duration = Duration::from_secs(10);

fn main() -> ExitCode {
    platform::refuse_huge_pages();
    platform::survive_file_size_limit();
    // SAFETY: nothing has been parsed, and there is one thread.
    unsafe { cgd::syntax::allocator::parse_with_mimalloc() };
    let options = Options::parse();
    if options.trial {
        cgd::project::stand_trial(cgd::lang::all());
        return ExitCode::SUCCESS;
    }
    if options.detached {
        // SAFETY: nothing has been opened.
        unsafe { platform::close_inherited_descriptors() };
    }
    let Err(error) = run(options) else { return ExitCode::SUCCESS };
    if options.detached {
        report(&Start::Failed(format!("{error:#}")));
    } else {
        eprintln!("cgd: {error:#}");
    }
    ExitCode::FAILURE
}

fn run(options: Options) -> Result<()> {
    let stop = Arc::new(Notify::new());
    let on_signal = stop.clone();
    platform::on_termination(move || on_signal.notify_one())?;
    let home = Home::locate()?;
    // Tokio's own threads only move messages, which one of them does with the fewest wake-ups.
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().thread_stack_size(STACK_BYTES).build().context("cannot start")?;
    runtime.block_on(async {
        if options.stdio {
            serve_privately(options, home, stop).await
        } else {
            serve(options, home, stop).await
        }
    })
}

async fn serve(options: Options, home: Home, stop: Arc<Notify>) -> Result<()> {
    if options.service {
        replace_ordinary_daemon(&home);
    }
    let Some(mut claim) = Claim::take(&home)? else {
        if !options.detached {
            bail!("a daemon is running already; `cgctl status` shows it and `cgctl stop` ends it");
        }
        report(&Start::LostRace);
        return Ok(());
    };
    let logs = home.folders().logs;
    logs::to_files(&logs, !options.detached);
    let daemon = Daemon::new(options, home, stop)?;
    tracing::info!(pid = process::id(), version = wire::VERSION, socket = %claim.socket().display(), "listening");
    if options.detached {
        report(&Start::Listening);
        logs::capture_output(&logs);
    }
    // An upgrade may replace the file, and the system then no longer tells its path.
    let (program, mut is_renewed) = (std::env::current_exe()?, false);
    let why = tokio::select! {
        never = claim.accept(&daemon) => match never {},
        () = claim.lost() => "its socket was removed",
        () = daemon.stop.notified() => "it was asked to",
        () = daemon.activity.idle_for(options.idle_exit), if !options.service => "it is idle",
        () = renewal::due(&daemon) => {
            is_renewed = true;
            "it starts afresh, to free the names that no project holds"
        }
    };
    tracing::info!("exiting because {why}");
    claim.stop_listening();
    close(&daemon);
    if is_renewed && !options.detached {
        drop(claim);
        renewal::start_again(&program).with_context(|| format!("cannot start {}", program.display()))?;
    }
    process::exit(0)
}

/// A client may have started one before the service manager got to this one.
fn replace_ordinary_daemon(home: &Home) {
    if let Ok(Some(link)) = Link::existing(home, &Hello::Control)
        && !link.welcome.service
    {
        link.stop();
    }
}

async fn serve_privately(options: Options, home: Home, stop: Arc<Notify>) -> Result<()> {
    logs::to_standard_error();
    let daemon = Daemon::new(options, home, stop)?;
    tokio::select! {
        () = connection::serve(daemon.clone(), tokio::io::stdin(), tokio::io::stdout()) => {}
        () = daemon.stop.notified() => {}
    }
    close(&daemon);
    process::exit(0)
}

/// The exit that follows runs no destructor: freeing an index takes long, and clients take the end of their
/// connection to mean that the stores are flushed and the lock is free.
fn close(daemon: &Daemon) {
    let (projects, (closed, closing)) = (daemon.projects.clone(), mpsc::channel());
    let close = move || {
        projects.close();
        closed.send(()).ok();
    };
    if thread::Builder::new().spawn(close).is_err() || closing.recv_timeout(EXIT_PATIENCE).is_err() {
        tracing::warn!("exiting before the stores are flushed");
    }
}

/// Tells the client that started this daemon how that went, if it is still there.
fn report(start: &Start) {
    if let Ok(line) = wire::encode(start) {
        io::stdout().write_all(&line).ok();
    }
}
