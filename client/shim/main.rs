//! `cgd-client`: an MCP server on stdio that relays to the daemon. Blocking, with no runtime.

mod batches;
mod message;
mod relay;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cgd::protocol::home::Home;
use cgd::protocol::wire::Hello;
use cgd::protocol::{Error, root};
use clap::Parser;

use crate::relay::Relay;

const BAD_USAGE: u8 = 2;

const EXAMPLES: &str = "\
Register it with an MCP host, which runs it. For example:
  cgctl install claude
  claude mcp add cgd -- cgd-client --root ~/src/app --tools functions";

/// Serve the code graph over MCP, on standard input and output
#[derive(Parser)]
#[command(name = "cgd-client", version, after_help = EXAMPLES)]
struct Arguments {
    /// The project [default: the nearest folder with .cgd.toml or .git, else the current one]
    #[arg(short = 'C', long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The tools to list: `core`, `all`, families or tool names, separated by commas [default: the main ones]
    #[arg(long, value_name = "SET")]
    tools: Option<String>,
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    log(&format!("{error:#}"));
    if error.is::<Error>() { ExitCode::from(BAD_USAGE) } else { ExitCode::FAILURE }
}

fn run(arguments: Arguments) -> Result<()> {
    let is_named = arguments.root.is_some();
    let root = match arguments.root {
        Some(named) => Some(root::choose(Some(&named))?),
        // Outside any project, the host's roots or `projectPath` will name one.
        None => root::choose(None).ok(),
    };
    let is_guess = !is_named && !root.as_deref().is_some_and(root::is_marked);
    Relay::start(Home::locate()?, Hello::Mcp { root, is_guess, tools: arguments.tools })?.run()
}

/// Hosts keep a server's standard error as its log.
fn log(message: &str) {
    writeln!(io::stderr(), "cgd-client: {message}").ok();
}
