//! `codegraph_file_symbols`: the outline of one file.

use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::counted;
use super::size::Size;
use crate::index::File;
use crate::paths;
use crate::protocol::{Code, Error};
use crate::query::{self, kinds};
use crate::resolve::Resolver;
use crate::tools::arguments::{KindName, excerpt};
use crate::tools::table::Request;
use crate::tools::{Context, Failure, normal_path};

#[derive(Deserialize, JsonSchema)]
pub struct FileSymbols {
    file: String,
    kind: Option<KindName>,
}

struct Row<'a> {
    start: u32,
    end: u32,
    kind: &'a str,
    name: &'a str,
}

impl Request for FileSymbols {
    const SINGLE_FILE: bool = true;

    fn answer(self, context: &Context) -> Result<String, Failure> {
        let file = match context.file(&self.file) {
            Err(error) if error.code == Code::FileNotFound => {
                return Ok(no_file(context, &self.file, &error)?);
            }
            file => file?,
        };
        let symbols = query::sketch(&Resolver::new(context.snapshot), file);
        let mut rows: Vec<Row> = symbols
            .iter()
            .filter(|&&(_, kind)| self.kind.is_none_or(|wanted| kinds::covers(wanted.0, kind)))
            .map(|(decl, kind)| Row {
                start: decl.start_line,
                end: decl.end_line,
                kind: kind.as_str(),
                name: &decl.name,
            })
            .collect();
        let path = &file.path;
        let count = match self.kind.map(|kind| kind.0.as_str()) {
            _ if symbols.is_empty() => return Ok(format!("No symbols found in \"{path}\".")),
            Some(kind) if rows.is_empty() => {
                return Ok(format!("No symbols of kind \"{kind}\" in \"{path}\"."));
            }
            Some(kind) => counted(rows.len(), kind),
            None => {
                rows.insert(0, file_row(file));
                format!("{} total", rows.len())
            }
        };
        Ok(render(&format!("Symbols in {path} ({count}):"), &rows))
    }
}

fn file_row(file: &File) -> Row<'_> {
    Row { start: 1, end: file.outline().line_count, kind: "file", name: paths::file_name(&file.path) }
}

fn no_file(context: &Context, given: &str, error: &Error) -> Result<String, Error> {
    let path = normal_path(context.project.root(), given)?;
    let hint = match context.why_unindexed(&path) {
        Some(reason) => format!("\nIt is not indexed: {reason}."),
        None if error.suggestions.is_empty() => String::new(),
        None => format!(
            "\nThere is no such file; did you mean {}?",
            error.suggestions.iter().map(|each| &each.path).join(", ")
        ),
    };
    Ok(format!("No symbols found in \"{}\".{hint}", excerpt(&path)))
}

fn render(heading: &str, rows: &[Row]) -> String {
    let counts = rows
        .iter()
        .counts_by(|row| row.kind)
        .into_iter()
        .sorted_by_key(|&(kind, count)| (Reverse(count), kind));
    let summary =
        format!("\n--- By kind ---\n{}", counts.map(|(kind, count)| format!("  {kind}: {count}")).join("\n"));
    let lines =
        rows.iter().map(|Row { start, end, kind, name }| format!("{start:>6}-{end:<6}  {kind:<10}  {name}"));
    let notice = |kept: usize| {
        let (cut, start) = (rows.len() - kept, rows[kept].start);
        format!("{cut} more from line {start} on; narrow with `kind`, or use list_file_symbols")
    };
    format!("{}\n{summary}", Size::LIST.after(&summary).headed(heading, &lines.collect_vec(), notice))
}
