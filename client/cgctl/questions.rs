//! The commands that ask about a project: their arguments, and the question that each sends.

use std::env;
use std::path::Path;

use anyhow::Result;
use cgd::protocol::unlisted::MinClass;
use cgd::protocol::{Export, Question, Selection, SliceDirection};
use clap::{Subcommand, ValueEnum};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::diagram::{self, Diagram, Format};
use crate::navigation::{Classes, Files};
use crate::session::Session;
use crate::{exploring, flow, layout, output};

pub const SYMBOL_HELP: &str = "A name, Class::name, path:name, path:line or a symbol id";

const FORMAT_HELP: &str = "How to print it, unless --json is given";

const EXPLORE_EXAMPLES: &str = "\
Examples:
  cgctl explore how is a widget laid out
  cgctl explore main Widget::draw";

const IMPACT_EXAMPLES: &str = "\
Examples:
  cgctl impact Widget::draw --depth 3
  cgctl impact Shape --format mermaid";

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
  cgctl callers draw --exclude-tests --path-prefix src/
  cgctl callers draw --format dot | dot -Tsvg > callers.svg";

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
    /// Show the source that answers a question, and the calls that join it
    #[command(after_help = EXPLORE_EXAMPLES)]
    Explore {
        /// A plain question, names of symbols and files, or - to read a report from standard input
        #[arg(required = true)]
        query: Vec<String>,
        /// Show source from at most this many files, and allow a longer answer
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=20))]
        max_files: Option<u8>,
    },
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
        /// A name, its start, its words, a near spelling, or part of a signature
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
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        classes: Classes,
        /// Show this many of the places that are not ruled out [default: 5]
        #[arg(long, value_name = "N")]
        unseen: Option<usize>,
        #[arg(long, value_enum, default_value_t, help = FORMAT_HELP)]
        format: Format,
    },
    /// List the calls that a function makes
    #[command(after_help = CALLEES_EXAMPLES)]
    Callees {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        #[arg(long, value_enum, default_value_t, help = FORMAT_HELP)]
        format: Format,
    },
    /// List what a change to a symbol may affect, and the tests that reach it
    #[command(after_help = IMPACT_EXAMPLES)]
    Impact {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        /// How many steps to follow
        #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=10))]
        depth: u8,
        /// Follow no guess, and say how many there are
        #[arg(long)]
        precise: bool,
        #[arg(long, value_enum, default_value_t, help = FORMAT_HELP)]
        format: Format,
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
    /// Each HTTP route with its whole path, its handler and its requests
    Routes,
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
        Ask::Explore { query, max_files } => {
            let question = Question::Explore {
                query: crate::navigation::text_or_input(&query)?,
                max_files: max_files.map(usize::from),
            };
            ask(session, question, exploring::explored)
        }
        Ask::Callers { symbol, files, classes, unseen, format } => {
            let is_for_reading = !session.json && matches!(format, Format::Text);
            let selection = Selection {
                min_class: classes.least(),
                is_for_reading,
                unseen_limit: unseen,
                ..files.selection()
            };
            let question = Question::Callers { symbol, selection };
            ask_or_draw(session, question, format, layout::callers, diagram::callers)
        }
        Ask::Callees { symbol, format } => {
            ask_or_draw(session, Question::Callees { symbol }, format, layout::callees, diagram::callees)
        }
        Ask::Impact { symbol, depth, precise, format } => {
            let question = Question::Impact {
                symbol,
                depth: depth.into(),
                min_class: precise.then_some(MinClass::Precise),
            };
            ask_or_draw(session, question, format, exploring::impact, diagram::impact)
        }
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
                Rows::Routes => Export::Routes,
            };
            session.stream(Question::Export { rows }, output::print_data)
        }
    }
}

pub fn ask<T: DeserializeOwned>(
    session: &mut Session,
    question: Question,
    lay_out: impl FnOnce(&T) -> String,
) -> Result<()> {
    if session.json {
        // A later daemon may know more fields than this client does.
        return Ok(output::print_json(&session.ask::<Box<RawValue>>(question)?)?);
    }
    Ok(output::print(&lay_out(&session.ask(question)?))?)
}

fn ask_or_draw<T: DeserializeOwned>(
    session: &mut Session,
    question: Question,
    format: Format,
    lay_out: fn(&T) -> String,
    draw: fn(&T) -> Diagram,
) -> Result<()> {
    ask(session, question, |answer: &T| match format {
        Format::Text => lay_out(answer),
        Format::Dot => draw(answer).dot(),
        Format::Mermaid => draw(answer).mermaid(),
    })
}

/// The absolute form of a path that a shell completed, when that shell stands inside the project.
pub fn from_current_folder(root: &Path, file: &str) -> Option<String> {
    let path = env::current_dir().ok().filter(|folder| folder.starts_with(root))?.join(file);
    path.to_str().filter(|_| path.exists()).map(str::to_owned)
}
