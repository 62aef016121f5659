//! Numbered source in a fence, and `codegraph_node` on a whole file.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::size::Size;
use super::{counted, some_of};
use crate::index::File;
use crate::query::{self, dependencies};
use crate::resolve::Resolver;
use crate::tools::arguments::excerpt;
use crate::tools::budget::Budget;
use crate::tools::{Context, Failure, text};

const FILE: Size = Size::of(38_000);
const USERS_NAMED: usize = 8;
const SYMBOLS_LISTED: usize = 200;
/// Room for the line that says where to go on.
const NOTICE_BYTES: usize = 160;

/// The lines that fit. `last` is where the whole ends, which may be past the range.
pub fn source(file: &File, source: &str, range: RangeInclusive<u32>, last: u32, size: Size) -> String {
    let (mut next, mut numbered) = (*range.start(), String::new());
    let (mut room, mut fence_bytes) =
        (size.bytes.saturating_sub(NOTICE_BYTES + file.language().name.len()), 0);
    for (number, line) in text::lines(source, range) {
        let row = format!("{number}\t{line}\n");
        // Both fences are longer than any run of backticks.
        fence_bytes = fence_bytes.max(2 * (3 + line.matches('`').count()) + 1);
        if row.len() + fence_bytes > room {
            break;
        }
        (room, next) = (room - row.len(), number + 1);
        numbered += &row;
    }
    let block = (!numbered.is_empty()).then(|| text::fenced(file.language().name, &numbered));
    let notice = (next <= last).then(|| {
        format!("... truncated: lines {next}-{last}; read on with codegraph_node, `file` and `offset` {next}")
    });
    block.into_iter().chain(notice).join("\n")
}

pub fn lines(context: &Context, file: &File, offset: u32, limit: u32) -> Result<String, Failure> {
    let (heading, last) = (heading(context, file), file.outline().line_count);
    if offset > last {
        return Ok(format!("{heading}\n\nThere is no line {offset}."));
    }
    let (size, text) = (FILE.after(&heading).after(""), context.project.source(file)?);
    let render = |lines: usize| {
        let range = offset..=offset.saturating_add(lines as u32);
        format!("{heading}\n\n{}", source(file, &text, range, last, size))
    };
    Ok(Budget::UNASKED.fit((limit - 1).min(last - offset) as usize, render)?)
}

pub fn symbols(context: &Context, file: &File) -> String {
    let symbols = query::sketch(&Resolver::new(context.snapshot), file);
    let more = |kept: usize| {
        let cut = symbols.len().saturating_sub(kept.min(SYMBOLS_LISTED));
        format!("{cut} more; codegraph_file_symbols lists them, by `kind`")
    };
    let rows = symbols.iter().take(SYMBOLS_LISTED).map(|(decl, kind)| {
        let signature = excerpt(file.outline().signature(decl));
        format!("- {} ({}):{} {signature}", decl.name, kind.as_str(), decl.position.line)
            .trim_end()
            .to_owned()
    });
    let notice = (symbols.len() > SYMBOLS_LISTED).then(|| format!("... truncated: {}", more(SYMBOLS_LISTED)));
    Size::LIST.headed(&heading(context, file), &rows.chain(notice).collect_vec(), more)
}

fn heading(context: &Context, file: &File) -> String {
    let users =
        dependencies::reach(context.snapshot, &[file], dependencies::Direction::UsedBy, false).files();
    let names = some_of(users.iter().map(|user| excerpt(&user.path)), USERS_NAMED);
    let names = if users.is_empty() { String::new() } else { format!(": {names}") };
    let (lines, symbols) = (file.outline().line_count, file.symbol_count());
    format!(
        "**{}** — {lines} lines, {symbols} symbols · used by {}{names}",
        file.path,
        counted(users.len(), "file")
    )
}
