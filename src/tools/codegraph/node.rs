//! `codegraph_node`: all about one symbol, or the lines of one file.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::calls::{by_function, far_end, in_order_of_call};
use super::namesakes::Namesakes;
use super::size::Size;
use super::{place, read, some_of};
use crate::index::language::comments;
use crate::index::language::comments::Topic;
use crate::protocol::{Code, Error, Selection};
use crate::query::locate::{self, Purpose};
use crate::query::reach::{self, Reached};
use crate::query::{Found, kinds};
use crate::resolve::{Class, Resolver};
use crate::tools::arguments::{excerpt, number};
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

const MAX_SOURCE_BYTES: usize = 12_000;
const MAX_DOC_BYTES: usize = 400;
const CALLS_NAMED: usize = 12;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    symbol: Option<String>,
    #[serde(default)]
    include_code: bool,
    /// Picks among namesakes; alone, reads the file.
    file: Option<String>,
    line: Option<u32>,
    /// The first line to read.
    #[serde(default = "number::<1>")]
    #[schemars(range(min = 1))]
    offset: usize,
    #[serde(default = "number::<2000>")]
    #[schemars(range(min = 1))]
    limit: usize,
    #[serde(default)]
    symbols_only: bool,
}

impl Request for Node {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        match (self.symbol.as_deref().filter(|it| !it.trim().is_empty()), &self.file) {
            (Some(symbol), _) => self.symbol(context, symbol),
            (None, Some(file)) => self.file(context, file),
            (None, None) => {
                Err(Error::invalid("codegraph_node needs `symbol`, or `file` to read a file").into())
            }
        }
    }
}

impl Node {
    fn file(&self, context: &Context, path: &str) -> Result<String, Failure> {
        match context.files_like(path).as_deref() {
            Ok([file]) if self.symbols_only => Ok(read::symbols(context, file)),
            Ok([file]) => read::lines(context, file, self.offset as u32, self.limit as u32),
            Ok(files) => {
                let heading = format!("\"{}\" matches {} files; give one of:", excerpt(path), files.len());
                let rows = files.iter().map(|file| format!("- {}", file.path)).collect_vec();
                Ok(Size::LIST.headed(&heading, &rows, |kept| {
                    format!("{} more; give more of the path", rows.len() - kept)
                }))
            }
            Err(error) if error.code == Code::FileNotFound => {
                let alike =
                    error.suggestions.iter().map(|each| format!("\n- {}", excerpt(&each.path))).join("");
                Ok(format!("No indexed file matches \"{}\": {}{alike}", excerpt(path), error.message))
            }
            Err(error) => Err(error.clone().into()),
        }
    }

    fn symbol(&self, context: &Context, symbol: &str) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let mut namesakes =
            Namesakes::find(context, &resolver, symbol, self.file.as_deref(), Purpose::Anything)?;
        if let Some(line) = self.line {
            let distance = |found: &Found| {
                let decls = found.symbol.declarations.iter().map(|&at| context.snapshot.decl(at));
                decls.map(|it| it.start_line.saturating_sub(line).max(line.saturating_sub(it.end_line))).min()
            };
            locate::prefer(&mut namesakes.found, |it| {
                (it.decl.start_line..=it.decl.end_line).contains(&line)
            });
            namesakes.found = namesakes.found.drain(..).min_set_by_key(distance);
        }
        namesakes.sections(Size::LIST, |found, size| {
            let source = context.project.source(found.file)?;
            let head = head(context, found, &source)?;
            let trail = trail(context, &resolver, found, size.after(&head).divided(2))?;
            let size = size.after(&head).after(&trail);
            let members = members(context, found, size).filter(|_| self.include_code);
            let (start, end) = (found.decl.start_line, found.decl.end_line);
            let size = Size::of(size.bytes.min(MAX_SOURCE_BYTES));
            let code =
                || self.include_code.then(|| read::source(found.file, &source, start..=end, end, size));
            Ok([Some(head), members.or_else(code), Some(trail)].into_iter().flatten().join("\n"))
        })
    }
}

fn head(context: &Context, found: &Found, source: &str) -> Result<String, Failure> {
    let symbol = &found.symbol;
    let holder =
        if symbol.container.is_empty() { String::new() } else { format!(" in {}", symbol.container) };
    let mut lines = vec![
        format!("**{}** ({}){holder}", symbol.name, symbol.kind.as_str()),
        format!("**Location:** {}", place(found)),
    ];
    lines.extend((!found.signature().is_empty()).then(|| format!("**Signature:** {}", found.signature())));
    let mut doc = doc(found, source);
    // A function is often described where it is declared.
    if let Some(&at) =
        symbol.declarations.iter().find(|&&at| at != found.at && context.snapshot.is_listed(at))
        && doc.is_none()
    {
        let declared = Found { at, file: context.snapshot.file(at.file), ..found.clone() };
        doc = self::doc(&declared, &context.project.source(declared.file)?);
    }
    Ok(lines.into_iter().chain(doc).join("\n"))
}

/// The first paragraph of the doc comment, on one line.
fn doc(found: &Found, source: &str) -> Option<String> {
    let notes = comments::notes(found.file.language().lexicon, source, found.file.outline());
    let note = notes.into_iter().find(|note| note.topic == Topic::Summary(found.at.id))?;
    let lines = source[note.bytes]
        .lines()
        .map(|line| line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '#', '!']).trim());
    let paragraph = lines.skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty()).join(" ");
    let (kept, cut) = paragraph.split_at(paragraph.floor_char_boundary(MAX_DOC_BYTES));
    (!kept.is_empty()).then(|| format!("> {kept}{}", if cut.is_empty() { "" } else { "…" }))
}

/// `None` for anything but a class that has some.
fn members(context: &Context, class: &Found, size: Size) -> Option<String> {
    let outline = class.file.outline();
    let named = context.snapshot.decl(class.at).kind.is_class().then(|| outline.children(class.at.id))?;
    let listed =
        named.map(|(_, decl)| decl).filter(|decl| decl.is_listed() && !kinds::is_secondary(decl.kind));
    let rows = listed.map(|decl| {
        let signature = excerpt(outline.signature(decl));
        format!("- {} ({}):{} {signature}", decl.name, decl.kind.as_str(), decl.position.line)
            .trim_end()
            .to_owned()
    });
    let rows = rows.collect_vec();
    let heading = format!("**Members ({}):**", rows.len());
    let notice = |kept: usize| format!("{} more; codegraph_file_symbols lists them", rows.len() - kept);
    (!rows.is_empty()).then(|| format!("{heading}\n{}", size.after(&heading).list(&rows, notice)))
}

/// Its calls each way: as many as fit, up to a dozen.
fn trail<'s>(
    context: &Context<'s>,
    resolver: &Resolver<'s>,
    found: &Found,
    size: Size,
) -> Result<String, Failure> {
    let callees = in_order_of_call(reach::callees_of(context.project, resolver, found).0);
    let (callers, unlisted) = reach::listed_callers(context.project, resolver, found, &Selection::default())?;
    let callers = by_function(callers);
    let label = |calls: &Vec<Reached>| {
        let (name, place) = far_end(context, &calls[0], |found| found.symbol.name.to_string());
        let is_guess = calls.iter().all(|call| call.class != Class::Precise);
        format!(
            "{name} ({place}){}",
            if is_guess {
                " [syntactic]"
            } else if calls.iter().all(|call| call.is_through_base) {
                " [through a base]"
            } else {
                ""
            }
        )
    };
    let render = |named: usize| {
        let calls = (!callees.is_empty())
            .then(|| format!("**Calls →** {}", some_of(callees.iter().map(label), named)));
        let called_by = match callers.len() {
            0 => "no callers found (syntactic)".into(),
            _ => some_of(callers.iter().map(label), named),
        };
        calls
            .into_iter()
            .chain([format!("**Called by ←** {called_by}")])
            .chain(unlisted.first(named / 4).lines())
            .join("\n")
    };
    Ok((1..=CALLS_NAMED).rev().map(render).find(|text| size.holds(text)).unwrap_or_else(|| render(0)))
}
