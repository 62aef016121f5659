//! `graph_diff` and `cgctl diff`: the symbols and calls that differ between two revisions.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::brief::summary;
use super::nodes::{not_found, span};
use super::{Answer, Output, Subject};
use crate::protocol::report::DiffScope;
use crate::protocol::review::{Changed, Diff, DiffCall, DiffSymbol};
use crate::protocol::run::CHANGED_BODIES;
use crate::protocol::{Code, Error};
use crate::query::locate::Purpose;
use crate::resolve::Resolver;
use crate::review::{self, Scope};
use crate::tools::revisions::View;
use crate::tools::table::{Reply, Request};
use crate::tools::{Context, Failure, normal_path};

/// More rows than the largest budget holds.
const MAX_ROWS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct GraphDiff {
    /// The old revision.
    rev: Option<String>,
    /// The new one; worktree is the live files.
    to: String,
    scope: Option<DiffScope>,
    #[serde(flatten)]
    output: Output,
}

struct Compared {
    diff: Diff,
    /// The old revision and the new, each as it was asked for.
    names: [String; 2],
    to_sha: Option<String>,
}

impl Request for GraphDiff {
    fn answer(self, context: &Context) -> Result<Reply, Failure> {
        let views = context.to_compare([self.rev.as_deref().unwrap_or_default(), &self.to])?;
        let compared = Compared {
            diff: compare(&views, &self.scope.unwrap_or_default())?,
            names: views.each_ref().map(|view| view.revision.requested.clone()),
            to_sha: views[1].revision.sha.map(|sha| sha.to_string()),
        };
        let subject = Subject { note: views[1].note().or_else(|| views[0].note()), ..Subject::of(&views[0]) };
        Ok(self.output.reply("diff", &subject, &compared)?)
    }
}

pub fn compare([before, after]: &[View; 2], scope: &DiffScope) -> Result<Diff, Failure> {
    let (before, after) = (before.context(), after.context());
    let scope = match (scope.files.as_deref().unwrap_or_default(), &scope.symbol) {
        ([], None) => Scope::Changed,
        ([], Some(symbol)) => {
            Scope::Symbol(on_either([&after, &before], |side| qualified_name(side, symbol))?)
        }
        (files, None) => {
            let known = |file: &String| on_either([&after, &before], |side| file_or_folder(side, file));
            Scope::Files(files.iter().map(known).try_collect()?)
        }
        (_, Some(_)) => {
            return Err(Error::invalid("a scope has `files` or `symbol`; give one of them").into());
        }
    };
    Ok(review::diff(before.snapshot, after.snapshot, &scope, &|file| after.project.source(file))?)
}

/// What a scope names may exist on one side only.
fn on_either<T>(sides: [&Context; 2], find: impl Fn(&Context) -> Result<T, Error>) -> Result<T, Error> {
    find(sides[0]).or_else(|error| match error.code {
        Code::SymbolNotFound => {
            find(sides[1]).map_err(|other| if other.code == error.code { error } else { other })
        }
        _ => Err(error),
    })
}

fn qualified_name(side: &Context, locator: &str) -> Result<String, Error> {
    let found = side.locate_node(&Resolver::new(side.snapshot), locator, Purpose::Anything)?;
    Ok(found.symbol.qualified_name.clone())
}

fn file_or_folder(side: &Context, given: &str) -> Result<String, Error> {
    let path = normal_path(side.project.root(), given)?;
    let folder = format!("{path}/");
    if path.is_empty() || side.snapshot.files().any(|file| file.path.starts_with(&folder)) {
        return Ok(path);
    }
    side.file(given).map(|file| file.path.to_string()).map_err(not_found)
}

impl Compared {
    fn symbol_count(&self) -> usize {
        let Diff { symbols_added, symbols_removed, resignatured, bodies_changed, .. } = &self.diff;
        symbols_added.len() + symbols_removed.len() + resignatured.len() + bodies_changed.len()
    }

    fn total(&self) -> usize {
        let Diff { calls_added, calls_removed, calls_retargeted, .. } = &self.diff;
        self.symbol_count() + calls_added.len() + calls_removed.len() + calls_retargeted.len()
    }

    /// The first rows, in the order of what a reviewer can least do without.
    fn first(&self, mut kept: usize) -> Diff {
        fn take<T: Clone>(rows: &[T], kept: &mut usize) -> Vec<T> {
            let taken = rows[..rows.len().min(*kept)].to_vec();
            *kept -= taken.len();
            taken
        }
        Diff {
            resignatured: take(&self.diff.resignatured, &mut kept),
            symbols_removed: take(&self.diff.symbols_removed, &mut kept),
            symbols_added: take(&self.diff.symbols_added, &mut kept),
            bodies_changed: take(&self.diff.bodies_changed, &mut kept),
            calls_retargeted: take(&self.diff.calls_retargeted, &mut kept),
            calls_added: take(&self.diff.calls_added, &mut kept),
            calls_removed: take(&self.diff.calls_removed, &mut kept),
            renamed: Vec::new(),
        }
    }
}

impl Answer for Compared {
    fn parts(&self) -> usize {
        self.total().min(MAX_ROWS)
    }

    fn result(&self, kept: usize) -> Value {
        let mut result = json!(self.first(kept));
        result["to"] = json!({"requested": self.names[1], "sha": self.to_sha});
        result["total"] = json!(self.total());
        result
    }

    fn markdown(&self, kept: usize) -> String {
        fn section<T>(title: &str, rows: &[T], line: impl Fn(&T) -> String) -> String {
            let rows: String = rows.iter().map(|row| format!("\n- {}", line(row))).collect();
            if rows.is_empty() { rows } else { format!("\n## {title}{rows}") }
        }
        let retargeted = |call: &Changed<DiffCall>| {
            format!("{}, was {}", call_line(&call.after), span(&call.before.callee_full))
        };
        let (diff, [before, after]) = (self.first(kept), &self.names);
        [
            format!("# Graph diff from {} to {}\n{}", span(before), span(after), summary(&self.diff)),
            section("Signatures changed", &diff.resignatured, resignatured_line),
            section("Symbols removed", &diff.symbols_removed, symbol_line),
            section("Symbols added", &diff.symbols_added, symbol_line),
            section(CHANGED_BODIES, &diff.bodies_changed, symbol_line),
            section("Calls retargeted", &diff.calls_retargeted, retargeted),
            section("Calls added", &diff.calls_added, call_line),
            section("Calls removed", &diff.calls_removed, call_line),
        ]
        .concat()
    }

    fn dropped(&self, kept: usize) -> Vec<&'static str> {
        let loses_calls = kept.max(self.symbol_count()) < self.total();
        loses_calls
            .then_some("calls")
            .into_iter()
            .chain((kept < self.symbol_count()).then_some("symbols"))
            .collect()
    }

    fn advice(&self, _: usize) -> String {
        "Narrow with scope, or raise max_tokens.".into()
    }

    fn note(&self) -> Option<String> {
        None
    }
}

pub(super) fn symbol_line(symbol: &DiffSymbol) -> String {
    format!(
        "{} {} at {}",
        symbol.kind,
        span(symbol.qualified_name()),
        span(&format!("{}:{}", symbol.file, symbol.line))
    )
}

pub(super) fn resignatured_line(Changed { before, after }: &Changed<DiffSymbol>) -> String {
    format!("{}: {}, was {}", symbol_line(after), span(&after.signature), span(&before.signature))
}

pub(super) fn call_line(call: &DiffCall) -> String {
    let caller = if call.caller_short.is_empty() { "the top level".into() } else { span(&call.caller_short) };
    let place = span(&format!("{}:{}", call.caller_file, call.line));
    format!("{caller} at {place} calls {} ({})", span(&call.callee_full), call.prov)
}
