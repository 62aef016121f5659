//! The commands that are about the daemon: `status`, `index`, `stop` and `call`.

use std::fmt::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use cgd::protocol::link::Link;
use cgd::protocol::wire::{Hello, PROJECT_PATH, Request};
use cgd::protocol::{DaemonStatus, ProjectState, ProjectStatus, Status};
use indicatif::{HumanBytes, HumanDuration};
use serde_json::{Map, Value, json};

use crate::output::{self, DIM, GOOD, NAME, PATH, WARNING, count, paint, safe};
use crate::session::Session;

const NO_DAEMON: u8 = 3;
const SKIPPED_SHOWN: usize = 20;

pub fn status(session: &mut Session) -> Result<ExitCode> {
    if !session.attach()? {
        if session.json {
            output::print_json(&json!({"daemon": null, "projects": []}))?;
        }
        output::note("no daemon is running; any question starts one, as does `cgctl index`");
        return Ok(ExitCode::from(NO_DAEMON));
    }
    let status: Value = session.request(&Request::Status)?;
    if session.json {
        output::print_json(&status)?;
    } else {
        let status: Status = serde_json::from_value(status)?;
        let mut text = describe_daemon(&status.daemon);
        for project in &status.projects {
            write!(text, "\n{}", describe_project(project)?)?;
        }
        output::print(&text)?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn index(session: &mut Session) -> Result<()> {
    let project: ProjectStatus = session.request(&Request::Index { root: session.root()? })?;
    if session.json {
        return Ok(output::print_json(&project)?);
    }
    Ok(output::print(&describe_project(&project)?)?)
}

pub fn stop(session: &Session) -> Result<()> {
    let link = Link::existing(&session.home, &Hello::Control).context("cannot reach the daemon")?;
    let pid = link.as_ref().map(|link| link.welcome.pid);
    if let Some(link) = link {
        link.stop();
    }
    Ok(match pid {
        _ if session.json => output::print_json(&json!({"stopped": pid.is_some()})),
        Some(pid) => output::print(&format!("stopped the daemon (pid {pid})\n")),
        None => output::print("no daemon is running\n"),
    }?)
}

pub fn call(session: &mut Session, tool: String, arguments: Map<String, Value>) -> Result<()> {
    let root = if arguments.contains_key(PROJECT_PATH) { session.root().ok() } else { Some(session.root()?) };
    let mut text: String = session.request(&Request::Call { root, tool, arguments })?;
    if !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(output::print_data(&text)?)
}

fn describe_daemon(daemon: &DaemonStatus) -> String {
    format!(
        "{} {}pid {}, up {}, {} of memory\n  socket   {}\n  logs     {}\n",
        paint(NAME, format_args!("cgd {}", daemon.version)),
        if daemon.service { " service, " } else { " " },
        daemon.pid,
        HumanDuration(Duration::from_secs(daemon.uptime_secs)),
        HumanBytes(daemon.rss_bytes),
        safe(&daemon.socket),
        safe(&daemon.logs),
    )
}

fn describe_project(project: &ProjectStatus) -> Result<String> {
    let state = match project.state {
        ProjectState::Ready => paint(GOOD, "ready"),
        ProjectState::Indexing => paint(WARNING, "indexing"),
        ProjectState::Failed => paint(WARNING, "failed"),
    };
    let mut text = format!("{}  {state}\n", paint(NAME, &project.root));
    writeln!(text, "  index    {}, {}", count(project.files, "file"), count(project.symbols, "symbol"))?;
    if let Some(unread) = cgd::protocol::unread_summary(&project.unread) {
        writeln!(text, "  unread   {}", safe(&unread))?;
    }
    let (files, graphs) = (count(project.files_parsed, "file"), count(project.graphs_computed, "graph"));
    writeln!(text, "  work     {files} parsed, {graphs} computed")?;
    match &project.sweep_reason {
        None => writeln!(text, "  changes  watched")?,
        Some(reason) => writeln!(text, "  changes  found by a sweep at each question: {}", safe(reason))?,
    }
    for warning in &project.warnings {
        writeln!(text, "  {}  {}", paint(WARNING, "warning"), safe(warning))?;
    }
    for skipped in project.skipped.iter().take(SKIPPED_SHOWN) {
        writeln!(text, "  skipped  {}: {}", paint(PATH, &skipped.path), safe(&skipped.reason))?;
    }
    if project.skipped.len() > SKIPPED_SHOWN {
        let rest = format!("and {} more; --json lists them all", project.skipped.len() - SKIPPED_SHOWN);
        writeln!(text, "  skipped  {}", paint(DIM, rest))?;
    }
    Ok(text)
}
