//! `codebase_edit_context`: what to read before editing one symbol, within a budget.

mod calls;
mod evidence;
mod target;

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{excerpt, number, search_text};
use super::budget::Budget;
use super::table::Request;
use super::{Context, Failure, text};
use crate::protocol::Error;
use crate::query::Found;
use crate::query::api::Api;
use crate::resolve::Resolver;
use target::Target;

/// How much of the budget the source may take, in percent.
const SOURCE_SHARE: usize = 60;
const CUT: &str = "Raise tokenBudget for the rest.\n...[truncated to context token budget]";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EditContext {
    /// The change in words, or a name.
    #[schemars(length(max = super::arguments::MAX_REPORT_BYTES))]
    query: String,
    /// The symbol, if known; or a route, as `GET /users`.
    symbol: Option<String>,
    file_path: Option<String>,
    #[serde(default = "number::<5>")]
    #[schemars(range(min = 1, max = 20))]
    caller_limit: usize,
    #[serde(default = "number::<5>")]
    #[schemars(range(min = 1, max = 20))]
    callee_limit: usize,
    #[serde(default = "number::<1200>")]
    #[schemars(range(min = 128, max = 4000))]
    token_budget: usize,
    /// Add its HTTP routes and their consumers.
    #[serde(default)]
    include_api_impact: bool,
}

/// An answer before it is fitted to its budget.
#[derive(Default)]
struct Draft {
    /// Each is kept or cut whole.
    parts: Vec<String>,
    is_cut: bool,
}

impl Request for EditContext {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let draft = match self.target(context, &resolver, search_text(&self.query)?)? {
            Target::Found { found, note } => self.draft(context, &resolver, &found, note)?,
            Target::Missing(draft) => draft,
        };
        Ok(draft.fit(Budget(self.token_budget))?)
    }
}

impl EditContext {
    fn draft<'s>(
        &self,
        context: &Context<'s>,
        resolver: &Resolver<'s>,
        found: &Found<'s>,
        note: Option<String>,
    ) -> Result<Draft, Failure> {
        let mut draft = Draft::default();
        draft.parts.push(format!("# Pre-edit context for {}", excerpt(&found.symbol.qualified_name)));
        draft.implementation(found, &context.project.source(found.file)?, self.token_budget);
        draft.parts.extend(note);
        let callers = calls::Callers::of(context, resolver, found)?;
        draft.section("## Direct callers", callers.rows(resolver, self.caller_limit));
        draft.section("## Direct callees", calls::callees(context, resolver, found, self.callee_limit));
        if self.include_api_impact {
            let calls: Vec<_> = callers.calls.into_iter().map(|it| it.edge).collect();
            evidence::add(&mut draft, found, &Api::new(resolver).impact(found, &calls));
        }
        Ok(draft)
    }
}

impl Draft {
    /// A heading is cut with its first row, so that none stands over nothing.
    fn section(&mut self, heading: &str, rows: impl IntoIterator<Item = String>) {
        let mut rows = rows.into_iter();
        self.parts.extend(rows.next().map(|first| format!("\n{heading}\n{first}")).into_iter().chain(rows));
    }

    fn implementation(&mut self, found: &Found, source: &str, tokens: usize) {
        let (first, last) = (found.decl.start_line, found.decl.end_line);
        let (kind, name) = (found.symbol.kind.as_str(), excerpt(&found.symbol.name));
        let head = format!("{}:{first}-{last} ({kind} {name})", found.path());
        // No line takes less than a token, and one more than fits is enough to show the cut.
        let lines: Vec<_> =
            text::lines(source, first..=last).take(tokens).map(|(_, line)| line + "\n").collect();
        let render = |kept: usize| {
            let mut block = head.clone();
            if kept > 0 {
                block =
                    format!("{block}\n{}", text::fenced(found.file.language().name, &lines[..kept].concat()));
            }
            match first + kept as u32 {
                next if next <= last => format!("{block}\n...[lines {next}-{last} are cut]"),
                _ => block,
            }
        };
        let kept = Budget(tokens * SOURCE_SHARE / 100).meter().most(lines.len(), render).unwrap_or(0);
        self.is_cut |= kept < lines.len();
        self.section("## Target implementation", [render(kept)]);
    }

    fn fit(&self, budget: Budget) -> Result<String, Error> {
        budget.fit(self.parts.len(), |kept| {
            let is_cut = self.is_cut || kept < self.parts.len();
            let parts = self.parts[..kept].iter().map(String::as_str).chain(is_cut.then_some(CUT));
            itertools::join(parts, "\n")
        })
    }
}
