//! Lays out `cgctl explore` and `cgctl impact` for a person.

use cgd::protocol::SymbolRow;
use cgd::protocol::explore::{AffectedRow, BlastRow, Explored, ExploredFile, FlowRow, Impact};
use itertools::Itertools;

use crate::layout::{self, PLAIN, line, table};
use crate::output::{DIM, NAME, PATH, WARNING, count, paint, safe};

pub fn explored(answer: &Explored) -> String {
    if answer.files.is_empty() && answer.related.is_empty() {
        return "no relevant code found; try other words, or a symbol's name\n".into();
    }
    let titled = |title: &str, rows: String| if rows.is_empty() { rows } else { line(NAME, title) + &rows };
    let related = answer.related.iter().map(|it| vec![(PATH, place(it)), (PLAIN, it.qualified_name.clone())]);
    let closing = [
        titled("Used by", table("  ", answer.blast_radius.iter().map(blast).collect())),
        titled("Relevant, not shown", table("  ", related.collect())),
        answer.notes.iter().map(|note| line(DIM, note)).collect(),
    ];
    let sections = answer.flows.iter().map(flow).chain(answer.files.iter().map(source)).chain(closing);
    sections.filter(|section| !section.is_empty()).join("\n")
}

fn flow(flow: &FlowRow) -> String {
    let first = vec![(PATH, place(&flow.from)), (NAME, flow.from.qualified_name.clone())];
    let steps = flow.steps.iter().map(|step| {
        let through = step.call.through.iter().map(|slot| format!("[indirect, through {slot}]"));
        let marks = through.chain(doubt(&step.call.class)).join(" ");
        vec![(PATH, place(&step.callee)), (NAME, step.callee.qualified_name.clone()), (WARNING, marks)]
    });
    let title = if flow.alternative { "Another path, as short" } else { "Call path" };
    line(NAME, title) + &table("  ", std::iter::once(first).chain(steps).collect())
}

fn source(file: &ExploredFile) -> String {
    let names = file.symbols.iter().map(|symbol| &symbol.qualified_name).join(", ");
    let mut text = format!("{}  {}\n", paint(PATH, &file.path), paint(NAME, names));
    let width = file.lines.last().map_or(0, |last| last.line.to_string().len());
    for (gap, source) in file.lines_and_gaps() {
        text.extend(gap.map(|gap| line(DIM, format!("{:width$}  {gap}", ""))));
        let space = if source.text.is_empty() { "" } else { "  " };
        text += &format!(
            "{}{space}{}\n",
            paint(DIM, format_args!("{:>width$}", source.line)),
            safe(&source.text)
        );
    }
    text
}

fn blast(row: &BlastRow) -> Vec<(anstyle::Style, String)> {
    let files = count((row.files.len() + row.test_files.len()) as u64, "file");
    let users = match row.callers {
        0 => "no callers found (syntactic)".into(),
        users => {
            format!("{} in {files}, {} of them tests", count(users as u64, "symbol"), row.test_files.len())
        }
    };
    vec![(PLAIN, row.symbol.qualified_name.clone()), (DIM, users)]
}

pub fn impact(answer: &Impact) -> String {
    let Impact { symbol, depth, affected, tests, truncated, unlisted } = answer;
    let (name, total) = (paint(NAME, &symbol.qualified_name), count(affected.len() as u64, "symbol"));
    let mut text = format!("Impact of {name} ({}): {total} to depth {depth}\n", paint(PATH, place(symbol)));
    let by_file = affected.iter().sorted_by_key(|row| (&row.path, row.line));
    text += &table("  ", by_file.map(affected_cells).collect());
    if affected.is_empty() {
        text += "  no callers found (syntactic), and no other uses\n";
    }
    if *truncated {
        text += &line(WARNING, "  the search reached its limit, so more is affected; lower --depth");
    }
    text += &layout::unlisted(unlisted);
    if tests.is_empty() {
        return text + &line(DIM, "no test was found to reach it (syntactic)");
    }
    let test = |row: &AffectedRow| affected_cells(row).into_iter().take(3).collect();
    format!("{text}Tests that reach it: {}\n{}", tests.len(), table("  ", tests.iter().map(test).collect()))
}

fn affected_cells(row: &AffectedRow) -> Vec<(anstyle::Style, String)> {
    vec![
        (PATH, format!("{}:{}", row.path, row.line)),
        (NAME, row.qualified_name.clone()),
        (DIM, format!("depth {}", row.depth)),
        (PLAIN, format!("{} {}", row.relation, row.through)),
        (WARNING, doubt(&row.class).unwrap_or_default()),
    ]
}

fn doubt(class: &str) -> Option<String> {
    (class != "precise").then(|| format!("[{class}]"))
}

fn place(symbol: &SymbolRow) -> String {
    format!("{}:{}", symbol.path, symbol.line)
}
