//! `codegraph_callers` and `codegraph_callees`: a row for each function, with the lines of its calls.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::namesakes::Namesakes;
use super::size::Size;
use super::{TOP_LEVEL, place, some_of};
use crate::protocol::Selection;
use crate::protocol::unlisted::MinClass;
use crate::query::Found;
use crate::query::locate::Purpose;
use crate::query::page::Page;
use crate::query::reach::{self, Reached};
use crate::resolve::Resolver;
use crate::tools::arguments::{excerpt, number};
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

const LINES_NAMED: usize = 6;
/// A section shows one unseen place for each so many bytes that it may take.
const BYTES_FOR_A_PLACE: usize = 1000;
const UNBOUND_NAMED: usize = 12;

#[derive(Deserialize, JsonSchema)]
pub struct Callees {
    symbol: String,
    file: Option<String>,
    #[serde(default = "number::<20>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Callers {
    #[serde(flatten)]
    list: Callees,
    path_prefix: Option<String>,
    #[serde(default)]
    exclude_tests: bool,
    min_class: Option<MinClass>,
}

impl Request for Callers {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let Callers { list, path_prefix, exclude_tests, min_class } = self;
        let selection = context.normal_selection(Selection {
            path_prefix,
            exclude_tests,
            min_class,
            is_for_reading: true,
            ..Selection::default()
        })?;
        let resolver = Resolver::new(context.snapshot);
        let namesakes =
            Namesakes::find(context, &resolver, &list.symbol, list.file.as_deref(), Purpose::Callee)?;
        namesakes.sections(Size::LIST, |found, size| {
            let (callers, unlisted) = reach::listed_callers(context.project, &resolver, found, &selection)?;
            let callers = by_function(callers);
            let heading = list.heading("Callers", callers.len()) + &namesakes.distinction(found);
            let note = Some(unlisted.first(size.bytes / BYTES_FOR_A_PLACE).lines().join("\n"))
                .filter(|it| !it.is_empty());
            Ok(list.section(context, &heading, callers, "no callers found (syntactic)", note, size))
        })
    }
}

impl Request for Callees {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let namesakes =
            Namesakes::find(context, &resolver, &self.symbol, self.file.as_deref(), Purpose::Callee)?;
        namesakes.sections(Size::LIST, |found, size| {
            let (bound, unbound) = reach::callees_of(context.project, &resolver, found);
            let callees = in_order_of_call(bound);
            let heading = self.heading("Callees", callees.len()) + &namesakes.distinction(found);
            let names = unbound.iter().map(|edge| edge.site.name).unique().collect_vec();
            let names =
                (!names.is_empty()).then(|| some_of(names.iter().map(|name| excerpt(name)), UNBOUND_NAMED));
            let note = names.map(|names| format!("External or unresolved: {names}"));
            Ok(self.section(
                context,
                &heading,
                callees,
                "no callees found in the project (syntactic)",
                note,
                size,
            ))
        })
    }
}

impl Callees {
    fn heading(&self, title: &str, total: usize) -> String {
        format!("**{title} of {} ({total} found)**", excerpt(self.symbol.trim()))
    }

    fn section(
        &self,
        context: &Context,
        heading: &str,
        functions: Vec<Vec<Reached>>,
        if_none: &str,
        note: Option<String>,
        size: Size,
    ) -> String {
        let page = Page::of(functions, self.offset, Some(self.limit));
        let more = |kept: usize| {
            let next = self.offset + kept.min(page.rows.len());
            format!("{} more; go on with `offset` {next}", page.total.saturating_sub(next))
        };
        let mut rows = page.rows.iter().map(|calls| row(context, calls)).collect_vec();
        rows.extend(page.next_offset().map(|_| format!("... truncated: {}", more(page.rows.len()))));
        if rows.is_empty() {
            rows.push(if page.total == 0 { if_none } else { "the offset is past the last row" }.into());
        }
        let size = note.iter().fold(size, |size, note| size.after(note));
        std::iter::once(size.headed(heading, &rows, more)).chain(note).join("\n")
    }
}

/// The calls of each function together, in the order of their first.
pub fn by_function(calls: Vec<Reached>) -> Vec<Vec<Reached>> {
    let key = |call: &Reached| call.function.as_ref().map(|found| found.symbol.id).ok_or(call.edge.file);
    let groups = calls.into_iter().enumerate().into_group_map_by(|(_, call)| key(call)).into_values();
    groups
        .sorted_by_key(|group| group[0].0)
        .map(|group| group.into_iter().map(|(_, call)| call).collect())
        .collect()
}

pub fn in_order_of_call(mut calls: Vec<Reached>) -> Vec<Vec<Reached>> {
    calls.sort_by_key(|call| call.edge.site.position);
    by_function(calls)
}

/// The name and the place of the far end of a call.
pub fn far_end(context: &Context, call: &Reached, name: fn(&Found) -> String) -> (String, String) {
    let site = || format!("{}:{}", context.snapshot.file(call.edge.file).path, call.edge.site.position.line);
    call.function.as_ref().map_or_else(|| (TOP_LEVEL.into(), site()), |found| (name(found), place(found)))
}

fn row(context: &Context, calls: &[Reached]) -> String {
    let first = &calls[0];
    let (name, place) = far_end(context, first, |found| found.symbol.name.to_string());
    let kind = first.function.as_ref().map_or("file", |found| found.symbol.kind.as_str());
    let manner = match calls {
        _ if calls.iter().all(|call| call.is_reference) => " — via callback registration",
        _ if calls.iter().all(|call| call.is_through_base) => " — through a base",
        _ => "",
    };
    let holder = first.function.as_ref().map(|found| found.symbol.container).filter(|it| !it.is_empty());
    let holder = holder.map(|holder| format!(" · in {holder}")).unwrap_or_default();
    let grounds = |call: &&Reached| (call.class, call.edge.binding.basis.bits());
    let sites = calls.iter().sorted_by_key(grounds).chunk_by(grounds);
    let mut sites = sites.into_iter().map(|((class, _), alike)| {
        let alike = alike.collect_vec();
        let lines = alike.iter().map(|call| call.edge.site.position.line).dedup().collect_vec();
        let basis = alike[0].edge.binding.basis.words().join(" ");
        format!("line {} [{}: {basis}]", some_of(lines.iter(), LINES_NAMED), class.as_str())
    });
    format!("- {name} ({kind}) - {place}{manner}{holder} · {}", sites.join("; "))
}
