//! `cgctl`: the command line. Parses it, runs one command, and chooses the exit code.

mod check;
mod context;
mod control;
mod diagram;
mod exploring;
mod flow;
mod history;
mod hook;
mod layout;
mod management;
mod navigation;
mod output;
mod questions;
mod revision;
mod sarif;
mod session;
mod setup;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cgd::protocol::{Code, Error};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use serde_json::{Map, Value};

use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  cgctl callers Widget::draw       who calls it
  cgctl symbols src/widget.cc      what a file declares
  cgctl -C ~/src/app search draw   ask about another project
  cgctl export calls | jq .name    every call, as JSON Lines

The first question starts the daemon and indexes the project.
Exit codes: 0 success, 1 error, 2 bad usage, 3 no daemon (status only).";

const CALL_EXAMPLES: &str = r#"Examples:
  cgctl call find_symbol '{"query": "draw"}'
  cgctl call get_context_pack '{"query": "Widget::draw"}'"#;

/// Ask about the symbols and calls of a project
#[derive(Parser)]
#[command(name = "cgctl", version, after_help = EXAMPLES, mut_subcommands(revision::offer))]
struct Arguments {
    /// The project [default: the nearest folder with .cgd.toml or .git, else the current one]
    #[arg(short = 'C', long, global = true, value_name = "DIR", display_order = 100)]
    root: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true, display_order = 101)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Ask(questions::Ask),
    #[command(flatten)]
    Navigate(navigation::Navigate),
    /// Show what to read before editing a symbol: its source, callers, callees and routes
    #[command(after_help = context::EXAMPLES)]
    Context(context::EditContext),
    #[command(flatten)]
    History(history::History),
    Check(check::Check),
    /// Call any MCP tool and print its text
    #[command(after_help = CALL_EXAMPLES)]
    Call {
        /// The tool's name
        tool: String,
        /// Its arguments, as a JSON object
        #[arg(value_name = "JSON", value_parser = parse_object)]
        arguments: Option<Map<String, Value>>,
    },
    /// Load the project and wait until its index is current
    Index,
    /// Show the daemon, its projects and the files that it skipped; starts nothing
    Status,
    /// Stop the daemon and wait for it
    Stop,
    #[command(flatten)]
    Manage(management::Management),
    #[command(flatten)]
    Setup(setup::Setup),
    /// Run by a host that `install --hooks` set up
    #[command(hide = true)]
    Hook(hook::Hook),
}

fn main() -> ExitCode {
    let matches = Arguments::command().get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let json = arguments.json;
    run(arguments, revision::given(&matches)).unwrap_or_else(|error| fail(error, json))
}

fn run(arguments: Arguments, rev: Option<String>) -> Result<ExitCode> {
    let session = &mut Session::new(arguments.root, arguments.json)?;
    session.rev = rev;
    match arguments.command {
        Command::Ask(command) => questions::run(session, command)?,
        Command::Navigate(command) => navigation::run(session, command)?,
        Command::Context(command) => context::run(session, command)?,
        Command::History(command) => return history::run(session, command),
        Command::Check(command) => return check::run(session, command),
        Command::Call { tool, arguments } => control::call(session, tool, arguments.unwrap_or_default())?,
        Command::Hook(command) => hook::run(command),
        Command::Index => control::index(session)?,
        Command::Status => return control::status(session),
        Command::Stop => control::stop(session)?,
        Command::Manage(command) => management::run(session, command)?,
        Command::Setup(command) => return setup::run(session, command),
    }
    Ok(ExitCode::SUCCESS)
}

fn fail(error: anyhow::Error, json: bool) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let error =
        error.downcast().unwrap_or_else(|other| Error::new(Code::GraphUnavailable, format!("{other:#}")));
    output::report(&error, json);
    ExitCode::FAILURE
}

fn parse_object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text)
        .map_err(|cause| format!(r#"{cause}; write an object, such as '{{"query": "draw"}}'"#))
}
