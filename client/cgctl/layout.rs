//! Lays out answers for a person. Each row starts with a `path:line` that an editor can open.

use anstyle::Style;
use cgd::protocol::unlisted::Unlisted;
use cgd::protocol::{CallRow, Calls, FileSymbols, Matches, Shown, SymbolRow};
use itertools::Itertools;

use crate::output::{DIM, NAME, PATH, WARNING, count, paint, safe};

pub const PLAIN: Style = Style::new();
const CANDIDATES_SHOWN: usize = 5;
const GAPS_SHOWN: usize = 10;
/// A wider cell pushes the rest of its own row to the right, and no other row.
const MAX_COLUMN_WIDTH: usize = 48;

type Cell = (Style, String);

pub fn symbols(answer: &FileSymbols) -> String {
    let mut text = table("", answer.symbols.iter().map(symbol_cells).collect());
    if answer.symbols.is_empty() {
        text = format!("no symbols found in {}\n", safe(&answer.path));
    }
    if !answer.unread_lines.is_empty() {
        let range = |&(first, last): &(u32, u32)| {
            if first == last { first.to_string() } else { format!("{first}-{last}") }
        };
        let ranges = answer.unread_lines.iter().take(GAPS_SHOWN).map(range).join(", ");
        let more = if answer.unread_lines.len() > GAPS_SHOWN { " and more" } else { "" };
        text += &line(
            WARNING,
            format!("symbols may be missing where the syntax was not understood: line {ranges}{more}"),
        );
    }
    text
}

pub fn matches(answer: &Matches) -> String {
    let rows = table("", answer.symbols.iter().map(symbol_cells).collect());
    match answer {
        Matches { truncated: true, .. } => {
            rows + &line(DIM, "more symbols match; raise --limit, or narrow with --kind")
        }
        _ if rows.is_empty() => "no symbols found; try a shorter part of the name\n".into(),
        _ => rows,
    }
}

pub fn source(answer: &Shown) -> String {
    let symbol = &answer.symbol;
    let mut text = format!(
        "{}  {} {}\n",
        paint(PATH, place(symbol)),
        safe(&symbol.kind),
        paint(NAME, &symbol.qualified_name)
    );
    let others = answer.other_declarations.iter();
    for other in others.clone().take(CANDIDATES_SHOWN) {
        let role = if other.definition { "also defined here" } else { "declared here" };
        text += &format!("{}  {}\n", paint(PATH, place(other)), paint(DIM, role));
    }
    if others.len() > CANDIDATES_SHOWN {
        text += &line(DIM, format!("and {} more; --json lists them all", others.len() - CANDIDATES_SHOWN));
    }
    text.push('\n');
    let width = symbol.end_line.to_string().len();
    for (number, code) in (symbol.start_line..).zip(&answer.source) {
        let gap = if code.is_empty() { "" } else { "  " };
        text += &format!("{}{gap}{}\n", paint(DIM, format_args!("{number:>width$}")), safe(code));
    }
    text
}

pub fn callers(answer: &Calls) -> String {
    let cells = |call: &CallRow| {
        let caller = call.caller.clone().unwrap_or_else(|| "(top level)".into());
        let base = call
            .target
            .as_ref()
            .filter(|_| call.through_base)
            .map(|base| format!("through {}", base.qualified_name));
        let marks = call
            .reference
            .then(|| "reference".to_owned())
            .into_iter()
            .chain(call.origin.clone())
            .chain(base)
            .chain(doubt(call));
        vec![(PATH, format!("{}:{}", call.path, call.line)), (NAME, caller), (WARNING, bracketed(marks))]
    };
    let mut text = heading("Callers of", answer) + &table("  ", answer.rows.iter().map(cells).collect());
    let next = answer.offset.saturating_add(answer.rows.len());
    if answer.total == 0 {
        text += "  no callers found (syntactic)\n";
    } else if next < answer.total {
        text += &line(DIM, format!("  {} more; go on with --offset {next}", answer.total - next));
    } else if answer.rows.is_empty() {
        text += &line(DIM, "  the offset is past the last of them");
    }
    text.extend(answer.unlisted.iter().map(unlisted));
    text
}

pub fn unlisted(unlisted: &Unlisted) -> String {
    unlisted
        .lines()
        .into_iter()
        .map(|it| line(if it.starts_with(' ') { PLAIN } else { WARNING }, it))
        .collect()
}

pub fn callees(answer: &Calls) -> String {
    let rows = answer.rows.iter().flat_map(|call| {
        let site = (PATH, format!("{}:{}", call.path, call.line));
        let first = match &call.target {
            Some(target) => vec![
                site,
                (NAME, target.qualified_name.clone()),
                (PLAIN, place(target)),
                (WARNING, bracketed(call.origin.clone().into_iter().chain(doubt(call)))),
            ],
            None => vec![site, (PLAIN, call.text.clone()), (DIM, bracketed([call.class.clone()]))],
        };
        std::iter::once(first).chain(candidate_rows(&call.candidates))
    });
    let none =
        if answer.symbol.definition { "  no calls found\n" } else { "  the project has no body for it\n" };
    heading("Calls in", answer) + &table("  ", rows.collect()) + if answer.total == 0 { none } else { "" }
}

fn candidate_rows(candidates: &[SymbolRow]) -> impl Iterator<Item = Vec<Cell>> {
    let row = |name: String, place: String| vec![(PLAIN, String::new()), (DIM, name), (DIM, place)];
    let shown = candidates
        .iter()
        .take(CANDIDATES_SHOWN)
        .map(move |each| row(format!("or {}", each.qualified_name), place(each)));
    let rest = candidates.len().saturating_sub(CANDIDATES_SHOWN);
    shown.chain((rest > 0).then(|| row(format!("or {rest} more; --json lists them"), String::new())))
}

fn heading(title: &str, answer: &Calls) -> String {
    let Calls { symbol, total, .. } = answer;
    let sites = if *total == 0 { String::new() } else { format!(": {}", count(*total as u64, "site")) };
    format!("{title} {} ({}){sites}\n", paint(NAME, &symbol.qualified_name), paint(PATH, place(symbol)))
}

/// Why a call may not go where its row says.
fn doubt(call: &CallRow) -> Option<String> {
    let word = if call.ambiguous { "ambiguous" } else { "guess" };
    (call.ambiguous || call.class != "precise").then(|| format!("{word}: {}", call.basis.join(" ")))
}

fn bracketed(marks: impl IntoIterator<Item = String>) -> String {
    marks.into_iter().map(|mark| format!("[{mark}]")).join(" ")
}

fn symbol_cells(symbol: &SymbolRow) -> Vec<Cell> {
    vec![
        (PATH, place(symbol)),
        (PLAIN, symbol.kind.clone()),
        (NAME, symbol.qualified_name.clone()),
        (DIM, symbol.signature.clone()),
    ]
}

fn place(symbol: &SymbolRow) -> String {
    format!("{}:{}", symbol.path, symbol.line)
}

pub fn line(style: Style, text: impl std::fmt::Display) -> String {
    paint(style, text) + "\n"
}

/// Rows in aligned columns. The last cell of a row takes no part in the alignment.
pub fn table(indent: &str, mut rows: Vec<Vec<Cell>>) -> String {
    let width_of = |(_, text): &Cell| text.chars().count();
    let mut widths = Vec::new();
    for row in &mut rows {
        while row.pop_if(|(_, text)| text.is_empty()).is_some() {}
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row.iter().dropping_back(1)) {
            *width = width_of(cell).clamp(*width, MAX_COLUMN_WIDTH);
        }
    }
    let mut text = String::new();
    for row in &rows {
        let mut gap = indent.len();
        for (cell, width) in row.iter().zip(&widths) {
            text += &format!("{:gap$}{}", "", paint(cell.0, &cell.1));
            gap = width.saturating_sub(width_of(cell)) + 2;
        }
        text.push('\n');
    }
    text
}
