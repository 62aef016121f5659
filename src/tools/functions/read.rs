//! `read_symbol` and `read_range`: a JSON header, then numbered source.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::layout::Layout;
use crate::index::File;
use crate::protocol::Error;
use crate::query::Found;
use crate::query::locate::Purpose;
use crate::resolve::Resolver;
use crate::tools::arguments::number;
use crate::tools::budget::Budget;
use crate::tools::table::Request;
use crate::tools::{Context, Failure, text};

const LINES: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadSymbol {
    /// The symbol: an id, a name, Class::name, path:name or path:line.
    symbol_id: String,
    #[schemars(range(min = 1, max = 2000), extend("default" = LINES))]
    max_lines: Option<usize>,
    /// The first line, counted from 0 at the symbol's start.
    start_offset: Option<u32>,
    /// The last line, counted likewise.
    end_offset: Option<u32>,
    /// The first line, counted in the file. Wins over the offsets.
    start_line: Option<u32>,
    end_line: Option<u32>,
    #[serde(flatten)]
    layout: Layout,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadRange {
    /// A path relative to the project root.
    file: String,
    /// With endLine, the range to read.
    #[schemars(range(min = 1))]
    start_line: Option<u32>,
    #[schemars(range(min = 1))]
    end_line: Option<u32>,
    /// Instead of a range, the line to read around.
    #[schemars(range(min = 1))]
    line: Option<u32>,
    #[serde(default = "number::<5>")]
    #[schemars(range(max = 2000))]
    before_lines: usize,
    #[serde(default = "number::<5>")]
    #[schemars(range(max = 2000))]
    after_lines: usize,
    #[schemars(range(min = 1, max = 2000), extend("default" = LINES))]
    max_lines: Option<usize>,
    #[serde(flatten)]
    layout: Layout,
}

impl Request for ReadSymbol {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let found = context.locate(&Resolver::new(context.snapshot), &self.symbol_id, Purpose::Anything)?;
        let (first, last) = (found.decl.start_line, found.decl.end_line);
        let by_offset = |offset: Option<u32>| offset.map(|offset| first.saturating_add(offset));
        let (start, end) = match (self.start_line, self.end_line) {
            (None, None) => (by_offset(self.start_offset), by_offset(self.end_offset)),
            lines => lines,
        };
        if let (Some(start), Some(end)) = (start, end) {
            check_order(start, end)?;
        }
        let within = |line: u32| line.min(last).max(first);
        let lines = (start.map_or(first, within), end.map_or(last, within));
        Read { lines, ..Read::symbol(&found) }.write(
            context,
            self.max_lines.unwrap_or(LINES),
            Budget::UNASKED.unless_given(self.max_lines),
            self.layout,
        )
    }
}

impl Request for ReadRange {
    const SINGLE_FILE: bool = true;

    fn answer(self, context: &Context) -> Result<String, Failure> {
        let file = context.file(&self.file)?;
        let (mode, anchor, lines) = match (self.start_line, self.end_line, self.line) {
            (Some(start), Some(end), None) => ("range", start, (start, end)),
            (None, None, Some(line)) => {
                let start = line.saturating_sub(self.before_lines as u32).max(1);
                ("around_line", line, (start, line.saturating_add(self.after_lines as u32)))
            }
            _ => {
                return Err(Error::invalid(
                    "read_range needs either `startLine` and `endLine`, or `line` alone",
                )
                .into());
            }
        };
        check_order(lines.0, lines.1)?;
        let (path, last) = (&*file.path, file.outline().line_count);
        if anchor > last.max(1) {
            return Err(Error::invalid(format!(
                "{path} ends at line {last}, so it has no line {anchor}; ask for an earlier one"
            ))
            .into());
        }
        Read { file, about: json!({"file": path, "mode": mode}), lines }.write(
            context,
            self.max_lines.unwrap_or(LINES),
            Budget::UNASKED.unless_given(self.max_lines),
            self.layout,
        )
    }
}

fn check_order(start: u32, end: u32) -> Result<(), Error> {
    if end < start {
        return Err(Error::invalid(format!(
            "the range ends at line {end}, before its start at line {start}; swap the two"
        )));
    }
    Ok(())
}

pub struct Read<'s> {
    file: &'s File,
    /// The first fields of the header.
    about: Value,
    /// The first and the last that were asked for.
    lines: (u32, u32),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    #[serde(flatten)]
    about: Value,
    requested_start_line: u32,
    requested_end_line: u32,
    returned_start_line: u32,
    returned_end_line: u32,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl<'s> Read<'s> {
    pub fn symbol(found: &Found<'s>) -> Read<'s> {
        let about = json!({
            "symbolId": found.symbol.id.to_string(),
            "relativePath": found.path(),
            "type": found.symbol.kind.as_str(),
            "qualifiedName": found.symbol.qualified_name,
            "startLine": found.decl.start_line,
            "endLine": found.decl.end_line,
        });
        Read { file: found.file, about, lines: (found.decl.start_line, found.decl.end_line) }
    }

    pub fn write(
        self,
        context: &Context,
        max_lines: usize,
        budget: Budget,
        layout: Layout,
    ) -> Result<String, Failure> {
        let (start, end) = self.lines;
        let source = context.project.source(self.file)?;
        let lines: Vec<_> = text::lines(&source, start..=end).take(max_lines + 1).collect();
        let render = |kept: usize| {
            let (shown, next) = (&lines[..kept], lines.get(kept).map(|(number, _)| number));
            let header = Header {
                about: self.about.clone(),
                requested_start_line: start,
                requested_end_line: end,
                returned_start_line: start,
                returned_end_line: shown.last().map_or(start.saturating_sub(1), |&(number, _)| number),
                truncated: next.is_some(),
                note: next.map(|next| format!("cut at {kept} lines; read on from startLine {next}")),
            };
            let numbered: String =
                shown.iter().map(|(number, line)| format!("{number:04}: {line}\n")).collect();
            format!(
                "{}\n\nSOURCE:\n{}",
                layout.write(&header),
                text::fenced(self.file.language().name, &numbered)
            )
        };
        Ok(budget.fit(lines.len().min(max_lines), render)?)
    }
}
