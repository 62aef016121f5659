//! The commands that set cgd up and diagnose it. None of them starts a daemon of its own.

mod automation;
mod change;
mod doctor;
mod hosts;
mod install;
mod logs;
mod programs;
mod settings;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Subcommand, ValueEnum};
use clap_complete::Shell;

use self::install::{Direction, Request};
use crate::Arguments;
use crate::session::Session;
pub use hosts::Target;

const INSTALL_EXAMPLES: &str = "\
Examples:
  cgctl install claude            register the tools and the skill with Claude Code
  cgctl install claude --hooks    also check its edits as it finishes
  cgctl install codex --dry-run   show what would change
  cgctl install service           keep the daemon running

The rest of each file stays as it was, and a file that does not parse is left alone.";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  echo 'source <(cgctl completions bash)' >> ~/.bashrc
  echo 'source <(cgctl completions zsh)' >> ~/.zshrc
  echo 'cgctl completions fish | source' >> ~/.config/fish/config.fish";

#[derive(Subcommand)]
pub enum Setup {
    /// Register cgd with an agent's host, or set it up as a service
    #[command(after_help = INSTALL_EXAMPLES)]
    Install {
        #[command(flatten)]
        request: Request,
        /// Also name cgctl in its standing instructions, and run `check` when its agent is about to finish
        #[arg(long)]
        hooks: bool,
    },
    /// Undo `install`
    Uninstall(Request),
    /// Check the set-up, and give the fix for each fault
    Doctor,
    /// Print the end of the daemon's log
    Logs {
        /// How many lines
        #[arg(short = 'n', long, default_value_t = 50)]
        lines: usize,
        /// Go on printing lines as they are written
        #[arg(short, long)]
        follow: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Write a man page for each command into a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
}

pub fn run(session: &Session, command: Setup) -> Result<ExitCode> {
    match command {
        Setup::Install { request, hooks } => install::run(session, &request, Direction::Install, hooks)?,
        Setup::Uninstall(request) => install::run(session, &request, Direction::Uninstall, true)?,
        Setup::Doctor => return doctor::run(session),
        Setup::Logs { lines, follow } => logs::run(session, lines, follow)?,
        Setup::Completions { shell } => {
            // The generator panics if its output closes.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "cgctl", &mut script);
            if shell == Shell::Fish {
                // Its generator offers no values for a positional argument.
                let hosts: Vec<String> =
                    Target::value_variants().iter().map(|target| target.name()).collect();
                let condition = "__fish_seen_subcommand_from install uninstall";
                writeln!(script, "complete -c cgctl -n '{condition}' -f -a '{}'", hosts.join(" "))?;
            }
            io::stdout().write_all(&script)?;
        }
        Setup::Man { folder } => clap_mangen::generate_to(Arguments::command(), &folder)
            .with_context(|| format!("cannot write in {}", folder.display()))?,
    }
    Ok(ExitCode::SUCCESS)
}
