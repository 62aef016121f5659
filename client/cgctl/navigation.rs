//! The commands that put the `navigate` tools' questions, with no budget on the answers.

use std::io::{Read, Write};

use crate::layout::{PLAIN, line, table, unlisted};
use crate::output::{self, DIM, NAME, PATH, WARNING, safe};
use crate::questions::{SYMBOL_HELP, ask, from_current_folder};
use crate::session::Session;
use anyhow::Result;
use cgd::protocol::navigation::{
    Columns, DependencyRow, EditRow, ImplementationRow, Listing, LocatedRow, PathRow, ReferenceRow, Row,
    TestRow, TextRow, UnreferencedRow,
};
use cgd::protocol::unlisted::MinClass;
use cgd::protocol::{Question, Selection};
use clap::{Args, Subcommand};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Far more than the daemon takes, so that it is the one to refuse.
const MAX_INPUT_BYTES: u64 = 1 << 20;

const REFS_EXAMPLES: &str = "\
Examples:
  cgctl refs Widget::size_
  cgctl refs Options::verbose --access write --exclude-tests";

const IMPLS_EXAMPLES: &str = "\
Examples:
  cgctl impls Shape::area
  cgctl impls Circle --direction up";

const DEPS_EXAMPLES: &str = "\
Examples:
  cgctl deps
  cgctl deps src/widget.h --direction used_by --transitive
  cgctl deps src/ui --group-by folder";

const PATHS_EXAMPLES: &str = "\
Examples:
  cgctl paths main Widget::draw
  cgctl paths Store::put write_all --via flush --limit 1";

const TEXT_EXAMPLES: &str = "\
Examples:
  cgctl text 'cannot open /tmp/a.db: error 13'
  cgctl text TODO --in comments";

const TESTS_EXAMPLES: &str = "\
Examples:
  cgctl tests
  cgctl tests Cart.total";

const RENAME_EXAMPLES: &str = "\
Examples:
  cgctl rename Cart.total sum | git apply";

const UNREFERENCED_EXAMPLES: &str = "\
Examples:
  cgctl unreferenced src/ui --exclude-tests";

const LOCATE_EXAMPLES: &str = "\
Examples:
  cgctl locate 'the cart total ignores discounts'
  cgctl locate - < report.md";

#[derive(Subcommand)]
pub enum Navigate {
    /// Rank the symbols that a bug report, a stack trace or a task is about
    #[command(after_help = LOCATE_EXAMPLES)]
    Locate {
        /// Up to 64 KB of text, or - to read it from standard input
        #[arg(required = true)]
        text: Vec<String>,
        /// List at most this many
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
    /// List every use of a symbol
    #[command(after_help = REFS_EXAMPLES)]
    Refs {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        /// Only uses of this sort
        #[arg(long, value_parser = ["read", "write", "init", "address", "call", "type", "import"])]
        access: Option<String>,
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        classes: Classes,
    },
    /// List the overrides of a method, the subtypes of a type, or the functions stored in a field
    #[command(after_help = IMPLS_EXAMPLES)]
    Impls {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        /// `up` lists its bases instead
        #[arg(long, value_parser = ["down", "up"], default_value = "down")]
        direction: String,
    },
    /// List what a file imports or what imports it; with no path, map the project
    #[command(after_help = DEPS_EXAMPLES)]
    Deps {
        /// A file or a folder
        path: Option<String>,
        /// `used_by` lists what imports it
        #[arg(long, value_parser = ["uses", "used_by"], default_value = "uses")]
        direction: String,
        /// Follow imports to any depth
        #[arg(long)]
        transitive: bool,
        /// What a row stands for
        #[arg(long, value_parser = ["file", "folder"], default_value = "file")]
        group_by: String,
    },
    /// Show the shortest chains of calls from one function to another
    #[command(after_help = PATHS_EXAMPLES)]
    Paths {
        #[arg(help = SYMBOL_HELP)]
        from: String,
        /// The function to reach
        to: String,
        /// A function that each path must pass
        #[arg(long, value_name = "SYMBOL")]
        via: Option<String>,
        /// How many paths to find, at most 100
        #[arg(long, value_name = "N", default_value_t = 3)]
        limit: usize,
    },
    /// List the tests that reach a symbol or the uncommitted edits, and the commands that run them
    #[command(after_help = TESTS_EXAMPLES)]
    Tests {
        #[arg(help = SYMBOL_HELP)]
        symbol: Option<String>,
        /// The revision that the edits start from [default: HEAD]
        #[arg(long, value_name = "REV", conflicts_with = "symbol")]
        base: Option<String>,
    },
    /// Print a patch that renames a symbol; nothing is written
    #[command(after_help = RENAME_EXAMPLES)]
    Rename {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        /// One identifier
        new_name: String,
    },
    /// List the symbols for which no use is found
    #[command(after_help = UNREFERENCED_EXAMPLES)]
    Unreferenced {
        /// A file or a folder
        path: Option<String>,
        /// Do not count uses by tests
        #[arg(long)]
        exclude_tests: bool,
        /// Also list what a library would offer to others
        #[arg(long)]
        include_public: bool,
    },
    /// Search strings, comments or all text; a pasted message finds its format string
    #[command(after_help = TEXT_EXAMPLES)]
    Text {
        /// Literal text. Case counts only if it has a capital
        text: String,
        /// Where to look
        #[arg(long = "in", value_name = "PART", value_parser = ["strings", "comments", "all"], default_value = "all")]
        part: String,
        #[command(flatten)]
        files: Files,
    },
}

#[derive(Args)]
pub struct Files {
    /// List at most this many [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Skip this many first
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// Only files whose path starts with this
    #[arg(long, value_name = "PREFIX")]
    path_prefix: Option<String>,
    /// Leave out test files
    #[arg(long)]
    exclude_tests: bool,
}

#[derive(Args)]
pub struct Classes {
    /// Leave out guesses, and say how many there are
    #[arg(long)]
    precise: bool,
    /// List every guess, where many of one cause would be summed up
    #[arg(long, conflicts_with = "precise")]
    guesses: bool,
}

impl Classes {
    pub fn least(&self) -> Option<MinClass> {
        self.precise.then_some(MinClass::Precise).or(self.guesses.then_some(MinClass::Syntactic))
    }
}

impl Files {
    pub fn selection(self) -> Selection {
        let Files { limit, offset, path_prefix, exclude_tests } = self;
        Selection { offset, limit, path_prefix, exclude_tests, ..Selection::default() }
    }

    fn added_to(&self, mut arguments: Value) -> Value {
        arguments["offset"] = json!(self.offset);
        arguments["pathPrefix"] = json!(self.path_prefix);
        arguments["excludeTests"] = json!(self.exclude_tests);
        arguments
    }
}

pub fn run(session: &mut Session, command: Navigate) -> Result<()> {
    match command {
        Navigate::Locate { text, limit } => list::<LocatedRow>(
            session,
            "locate_code",
            json!({"query": text_or_input(&text)?, "limit": limit}),
            None,
        ),
        Navigate::Refs { symbol, access, files, classes } => {
            let arguments =
                files.added_to(json!({"symbol": symbol, "access": access, "minClass": classes.least()}));
            list::<ReferenceRow>(session, "find_references", arguments, files.limit)
        }
        Navigate::Impls { symbol, direction } => {
            let arguments = json!({"symbol": symbol, "direction": direction});
            list::<ImplementationRow>(session, "find_implementations", arguments, None)
        }
        Navigate::Deps { path, direction, transitive, group_by } => {
            let root = session.root()?;
            let path = path.map(|path| from_current_folder(&root, &path).unwrap_or(path));
            let arguments =
                json!({"path": path, "direction": direction, "transitive": transitive, "groupBy": group_by});
            list::<DependencyRow>(session, "file_dependencies", arguments, None)
        }
        Navigate::Paths { from, to, via, limit } => list::<PathRow>(
            session,
            "call_paths",
            json!({"from": from, "to": to, "via": via, "limit": limit}),
            None,
        ),
        Navigate::Tests { symbol, base } => {
            list::<TestRow>(session, "find_tests", json!({"symbol": symbol, "base": base}), None)
        }
        Navigate::Rename { symbol, new_name } => {
            rename(session, json!({"symbol": symbol, "newName": new_name}))
        }
        Navigate::Unreferenced { path, exclude_tests, include_public } => {
            let root = session.root()?;
            let path = path.map(|path| from_current_folder(&root, &path).unwrap_or(path));
            let arguments =
                json!({"path": path, "excludeTests": exclude_tests, "includePublic": include_public});
            list::<UnreferencedRow>(session, "find_unreferenced", arguments, None)
        }
        Navigate::Text { text, part, files } => {
            let arguments = files.added_to(json!({"text": text, "in": part}));
            list::<TextRow>(session, "find_text", arguments, files.limit)
        }
    }
}

/// The words as one text; for a lone `-`, the standard input.
pub fn text_or_input(words: &[String]) -> Result<String> {
    if words != ["-"] {
        return Ok(words.join(" "));
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The patch alone goes to standard output.
fn rename(session: &mut Session, arguments: Value) -> Result<()> {
    if session.json {
        return list::<EditRow>(session, "plan_rename", arguments, None);
    }
    let question = Question::Navigate {
        tool: "plan_rename".into(),
        arguments: serde_json::from_value(arguments)?,
        limit: None,
    };
    let listing: Listing<EditRow> = session.ask(question)?;
    // It applies only if it is exact. A file that could command a terminal has a binary patch.
    std::io::stdout().write_all(listing.patch.as_deref().unwrap_or_default().as_bytes())?;
    let places = listing.unlisted.iter().flat_map(|it| it.lines());
    std::iter::once(format!("{}: {}", listing.title, listing.total))
        .chain(places)
        .for_each(|line| output::note(&safe(&line)));
    Ok(())
}

fn list<R: Row + DeserializeOwned>(
    session: &mut Session,
    tool: &str,
    mut arguments: Value,
    limit: Option<usize>,
) -> Result<()> {
    arguments["format"] = json!(if session.json { "json" } else { "text" });
    let question =
        Question::Navigate { tool: tool.into(), arguments: serde_json::from_value(arguments)?, limit };
    ask(session, question, lay_out::<R>)
}

fn lay_out<R: Row>(listing: &Listing<R>) -> String {
    let cells = |line: Columns| {
        let marks = (WARNING, line.marks());
        let cells = [(PATH, line.place), (PLAIN, line.role), (NAME, line.name), (PLAIN, line.detail), marks];
        cells.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    };
    let mut text = format!("{}: {}\n", safe(&listing.title), listing.total);
    text += &table("  ", listing.rows.iter().flat_map(Row::lines).map(cells).collect());
    if listing.truncated && listing.rows.len() < listing.total {
        text += &line(DIM, "  there are more; go on with --offset, or raise --limit");
    }
    text.extend(listing.commands.iter().flatten().map(|command| line(PLAIN, format!("$ {command}"))));
    text.extend(listing.notes.iter().map(|note| line(DIM, format!("  {note}"))));
    text.extend(listing.unlisted.iter().map(unlisted));
    text
}
