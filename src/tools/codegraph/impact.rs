//! `codegraph_impact`: what a change to a symbol may reach, by file, and the tests that reach it.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::namesakes::Namesakes;
use super::size::Size;
use super::{TOP_LEVEL, counted, some_of};
use crate::protocol::Selection;
use crate::protocol::explore::{self, AffectedRow};
use crate::protocol::unlisted::{MinClass, Unlisted};
use crate::query::impact::{self, Affected};
use crate::query::locate::Purpose;
use crate::query::{Found, unseen};
use crate::resolve::{Class, Resolver};
use crate::tools::arguments::{excerpt, number};
use crate::tools::questions::row;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

const MAX_DEPTH: usize = 10;
const NAMED_IN_A_FILE: usize = 30;
const TESTS_NAMED_IN_A_FILE: usize = 8;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Impact {
    symbol: String,
    file: Option<String>,
    #[serde(default = "number::<2>")]
    #[schemars(range(min = 1, max = MAX_DEPTH))]
    depth: usize,
    min_class: Option<MinClass>,
}

impl Request for Impact {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let namesakes =
            Namesakes::find(context, &resolver, &self.symbol, self.file.as_deref(), Purpose::Anything)?;
        namesakes.sections(Size::UNCUT, |found, size| {
            let impact = impact_of(context, &resolver, found, self.depth, self.min_class)?;
            let (name, affected) = (excerpt(self.symbol.trim()), impact.affected.len());
            let heading =
                format!("**Impact: \"{name}\" affects {affected} symbols**{}", namesakes.distinction(found));
            Ok(render(&heading, &impact, size))
        })
    }
}

pub fn impact_of(
    context: &Context,
    resolver: &Resolver,
    found: &Found,
    depth: usize,
    min_class: Option<MinClass>,
) -> Result<explore::Impact, Failure> {
    let depth = depth.clamp(1, MAX_DEPTH);
    let impact = impact::impact(resolver, &found.symbol, depth, min_class == Some(MinClass::Precise));
    let unseen = unseen::of(context.project, context.snapshot, &found.symbol, &Selection::default())?;
    Ok(explore::Impact {
        unlisted: Unlisted { guesses_left_out: impact.guesses_left_out, ..unseen },
        symbol: row(found),
        depth,
        affected: impact.affected.iter().map(affected_row).collect(),
        tests: impact.tests.iter().map(affected_row).collect(),
        truncated: impact.is_cut,
    })
}

fn affected_row(affected: &Affected) -> AffectedRow {
    let symbol = affected.found.as_ref().map(|found| &found.symbol);
    AffectedRow {
        path: affected.file.path.to_string(),
        line: affected.line(),
        name: symbol.map_or(TOP_LEVEL, |symbol| symbol.name.as_str()).into(),
        qualified_name: symbol.map_or(TOP_LEVEL, |symbol| symbol.qualified_name.as_str()).into(),
        symbol_id: symbol.map(|symbol| symbol.id.to_string()),
        depth: affected.depth,
        relation: affected.tie.as_str().into(),
        through: affected.through.qualified_name.clone(),
        through_id: affected.through.id.to_string(),
        site_line: affected.site_line,
        class: affected.class.as_str().into(),
    }
}

fn render(heading: &str, impact: &explore::Impact, size: Size) -> String {
    let mut ending = tests(impact, size.divided(3));
    if impact.truncated {
        ending += "\n... truncated: the search reached its limit, so more is affected; lower `depth`";
    }
    ending.extend(impact.unlisted.first(size.lines / 20).lines().iter().map(|line| format!("\n{line}")));
    let is_in_tests = |rows: &Vec<&AffectedRow>| impact.tests.iter().any(|test| test.path == rows[0].path);
    let files = by_file(&impact.affected).into_iter().sorted_by_cached_key(is_in_tests).collect_vec();
    let file = |rows: &Vec<&AffectedRow>| {
        format!("**{}:**\n{}", rows[0].path, some_of(rows.iter().map(|row| reached(row)), NAMED_IN_A_FILE))
    };
    let mut rows = files.iter().map(file).collect_vec();
    if rows.is_empty() {
        rows.push("no callers found (syntactic), and no other uses".into());
    }
    let notice = |kept: usize| {
        let (files, symbols) =
            (files.len().saturating_sub(kept), files.iter().skip(kept).map(Vec::len).sum());
        format!(
            "{} in {} more; lower `depth`, or list all with `cgctl impact`",
            counted(symbols, "symbol"),
            counted(files, "file")
        )
    };
    format!("{}\n\n{ending}", size.after(&ending).after("").headed(heading, &rows, notice))
}

/// Files in the order of their nearest rows.
fn by_file(rows: &[AffectedRow]) -> Vec<Vec<&AffectedRow>> {
    let files = rows.iter().into_group_map_by(|row| &row.path).into_values();
    files.sorted_by_key(|rows| (rows[0].depth, &rows[0].path)).collect()
}

fn reached(row: &AffectedRow) -> String {
    let through = row.through_id.rsplit_once('@').map_or(&*row.through, |(name, _)| name);
    let doubt = if row.class == Class::Precise.as_str() { String::new() } else { format!("; {}", row.class) };
    format!("{}:{} ({} {}{doubt})", excerpt(&row.name), row.line, row.relation, excerpt(through))
}

fn tests(impact: &explore::Impact, size: Size) -> String {
    let Some(nearest) = impact.tests.first() else {
        return "No test was found to reach it (syntactic).".into();
    };
    let beyond = if nearest.depth > impact.depth {
        format!(", the nearest, at depth {}", nearest.depth)
    } else {
        String::new()
    };
    let heading = format!("**Tests that reach it ({}{beyond}):**", impact.tests.len());
    let file = |rows: Vec<&AffectedRow>| {
        let names = rows.iter().map(|row| format!("{}:{}", excerpt(&row.name), row.line));
        format!("- {}: {}", rows[0].path, some_of(names, TESTS_NAMED_IN_A_FILE))
    };
    let rows = by_file(&impact.tests).into_iter().map(file).collect_vec();
    let notice =
        |kept: usize| format!("{} more; `cgctl impact` lists them", counted(rows.len() - kept, "test file"));
    format!("{heading}\n{}", size.after(&heading).list(&rows, notice))
}
