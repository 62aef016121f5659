//! `cgctl check`: what the uncommitted edits broke.

use std::process::ExitCode;

use anyhow::Result;
use cgd::protocol::Question;
use cgd::protocol::review::{CheckRow, Checked, EditedSymbol};
use clap::Args;
use serde_json::Value;

use crate::layout::{PLAIN, line, table, unlisted};
use crate::output::{self, DIM, NAME, PATH, WARNING};
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  cgctl check
  cgctl check --base main";

/// Show what the uncommitted edits broke; exit 1 on a blocking finding
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// The revision to compare the live files with
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    base: String,
}

pub fn run(session: &mut Session, Check { base }: Check) -> Result<ExitCode> {
    // A later daemon may know more fields than this client does.
    let answer: Value = session.ask(Question::Check { base })?;
    let checked: Checked = serde_json::from_value(answer.clone())?;
    let printed = if session.json { output::print_json(&answer) } else { output::print(&lay_out(&checked)) };
    // A reader that has left changes no verdict.
    if checked.blocking_total > 0 {
        return Ok(ExitCode::FAILURE);
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}

fn lay_out(checked: &Checked) -> String {
    let symbol = |it: &EditedSymbol| {
        vec![
            (PATH, format!("{}:{}", it.path, it.line)),
            (PLAIN, it.change.as_str().into()),
            (NAME, it.name.clone()),
        ]
    };
    let finding = |row: &CheckRow| {
        let class = (WARNING, row.class().as_str().into());
        vec![(PATH, row.place()), class, (DIM, row.kind.as_str().into()), (PLAIN, row.message.clone())]
    };
    let [edited, broken] = checked.headings();
    let mut text = line(PLAIN, edited) + &table("  ", checked.changed.iter().map(symbol).collect());
    text += &(line(PLAIN, broken) + &table("  ", checked.rows.iter().map(finding).collect()));
    text.extend(checked.notes.iter().map(|note| line(DIM, format!("  {note}"))));
    text + &unlisted(&checked.unlisted)
}
