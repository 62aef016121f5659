//! The commands that ask about a project: their arguments, and the question that each sends.

use std::env;
use std::path::Path;

use anyhow::Result;
use cgd::protocol::{Export, Question, Selection, SliceDirection};
use clap::{Subcommand, ValueEnum};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::session::Session;
use crate::{flow, layout, output};

pub const SYMBOL_HELP: &str = "A name, Class::name, path:name, path:line or a symbol id";

const SYMBOLS_EXAMPLES: &str = "\
Examples:
  cgctl symbols src/widget.cc
  cgctl symbols widget.h --kind method";

const SEARCH_EXAMPLES: &str = "\
Examples:
  cgctl search draw
  cgctl search widget --kind class";

const SHOW_EXAMPLES: &str = "\
Examples:
  cgctl show Widget::draw
  cgctl show src/widget.cc:42";

const CALLERS_EXAMPLES: &str = "\
Examples:
  cgctl callers Widget::draw
  cgctl callers draw --exclude-tests --path-prefix src/";

const CALLEES_EXAMPLES: &str = "\
Examples:
  cgctl callees Widget::draw
  cgctl callees src/main.cc:main";

const DEF_USE_EXAMPLES: &str = "\
Examples:
  cgctl def-use width Widget::draw
  cgctl def-use status src/main.cc:42";

const SLICE_EXAMPLES: &str = "\
Examples:
  cgctl slice src/widget.cc:42
  cgctl slice Widget::draw --direction back --hops 0";

const EXPORT_EXAMPLES: &str = r#"Examples:
  cgctl export symbols > symbols.jsonl
  cgctl export calls | jq 'select(.class == "unresolved")'"#;

#[derive(Subcommand)]
pub enum Ask {
    /// List what a file declares
    #[command(after_help = SYMBOLS_EXAMPLES)]
    Symbols {
        /// A path, or the end of one
        file: String,
        /// Only symbols of this kind: function, method, class, variable, macro and so on
        #[arg(long)]
        kind: Option<String>,
    },
    /// Find symbols by a name or part of one
    #[command(after_help = SEARCH_EXAMPLES)]
    Search {
        /// A name, or part of a name or a signature
        query: String,
        /// Only symbols of this kind: function, method, class, variable, macro and so on
        #[arg(long)]
        kind: Option<String>,
        /// List at most this many
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
    },
    /// Print a symbol's source
    #[command(after_help = SHOW_EXAMPLES)]
    Show {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
    },
    /// List every call of a function, and the places that take its address
    #[command(after_help = CALLERS_EXAMPLES)]
    Callers {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        /// List at most this many [default: all]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Skip this many first
        #[arg(long, value_name = "N", default_value_t = 0)]
        offset: usize,
        /// Only callers whose path starts with this
        #[arg(long, value_name = "PREFIX")]
        path_prefix: Option<String>,
        /// Leave out callers in test files
        #[arg(long)]
        exclude_tests: bool,
    },
    /// List the calls that a function makes
    #[command(after_help = CALLEES_EXAMPLES)]
    Callees {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
    },
    /// List the definitions of a variable in a function, each with the uses that it reaches
    #[command(after_help = DEF_USE_EXAMPLES)]
    DefUse {
        /// A parameter, a local, or a global that the function uses
        variable: String,
        #[arg(help = SYMBOL_HELP)]
        function: String,
    },
    /// Print the lines that a statement depends on, and those that depend on it
    #[command(after_help = SLICE_EXAMPLES)]
    Slice {
        /// A statement as path:line, or a whole function
        at: String,
        /// Back to what it depends on, or forward to what depends on it
        #[arg(long, value_enum, default_value_t)]
        direction: SliceDirection,
        /// Steps into callers and callees
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=2))]
        hops: u8,
    },
    /// Print every call, reference or symbol as JSON Lines
    #[command(after_help = EXPORT_EXAMPLES)]
    Export { rows: Rows },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Rows {
    /// One row for each call written in the source
    Calls,
    /// One row for each use of a name, calls included
    References,
    /// One row for each declaration and definition
    Symbols,
}

pub fn run(session: &mut Session, command: Ask) -> Result<()> {
    match command {
        Ask::Symbols { file, kind } => {
            let file = from_current_folder(&session.root()?, &file).unwrap_or(file);
            ask(session, Question::Symbols { file, kind }, layout::symbols)
        }
        Ask::Search { query, kind, limit } => {
            ask(session, Question::Search { query, kind, limit }, layout::matches)
        }
        Ask::Show { symbol } => ask(session, Question::Show { symbol }, layout::source),
        Ask::Callers { symbol, limit, offset, path_prefix, exclude_tests } => {
            let selection = Selection { offset, limit, path_prefix, exclude_tests };
            ask(session, Question::Callers { symbol, selection }, layout::callers)
        }
        Ask::Callees { symbol } => ask(session, Question::Callees { symbol }, layout::callees),
        Ask::DefUse { variable, function } => {
            ask(session, Question::DefUse { variable, function }, flow::chains)
        }
        Ask::Slice { at, direction, hops } => {
            ask(session, Question::Slice { at, direction, hops: hops.into() }, flow::slice)
        }
        Ask::Export { rows } => {
            let rows = match rows {
                Rows::Calls => Export::Calls,
                Rows::References => Export::References,
                Rows::Symbols => Export::Symbols,
            };
            session.stream(Question::Export { rows }, output::print_data)
        }
    }
}

pub fn ask<T: DeserializeOwned>(
    session: &mut Session,
    question: Question,
    lay_out: fn(&T) -> String,
) -> Result<()> {
    if session.json {
        // A later daemon may know more fields than this client does.
        return Ok(output::print_json(&session.ask::<Value>(question)?)?);
    }
    Ok(output::print(&lay_out(&session.ask(question)?))?)
}

/// The absolute form of a path that a shell completed, when that shell stands inside the project.
pub fn from_current_folder(root: &Path, file: &str) -> Option<String> {
    let path = env::current_dir().ok().filter(|folder| folder.starts_with(root))?.join(file);
    path.to_str().filter(|_| path.exists()).map(str::to_owned)
}
