//! `check_changes`: what the uncommitted edits break.

use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Format;
use crate::protocol::review::{CheckRow, Checked, Finding};
use crate::review::{self, Check};
use crate::tools::arguments::number;
use crate::tools::budget::{Budget, DEFAULT_TOKENS, MAX_TOKENS};
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

/// So many edited symbols are named ahead of all findings but the first. The rest come after them.
const LEADING_SYMBOLS: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub struct CheckChanges {
    /// The revision to compare with; HEAD if omitted.
    base: Option<String>,
    #[serde(default)]
    offset: usize,
    #[serde(default)]
    format: Format,
    #[serde(default = "number::<DEFAULT_TOKENS>")]
    #[schemars(range(max = MAX_TOKENS))]
    max_tokens: usize,
}

/// The whole answer, with the blocking rows first.
pub fn checked(context: &Context, base: &str) -> Result<Checked, Failure> {
    let [before, edited] = context.to_compare([base, ""])?;
    let Check { changed, findings, unread, unlisted } =
        review::check(context.project, before.context().snapshot, edited.context().snapshot)?;
    let rows = findings.into_iter().sorted_by_key(|finding| !finding.blocking).map(row).collect_vec();
    Ok(Checked {
        base: base.into(),
        total: rows.len(),
        blocking_total: rows.iter().filter(|row| row.blocking).count(),
        changed_total: changed.len(),
        truncated: false,
        notes: before.note().into_iter().chain(unread_note(&unread)).collect(),
        unlisted,
        changed,
        rows,
    })
}

fn unread_note(paths: &[Arc<str>]) -> Option<String> {
    let others = match paths.len().checked_sub(1)? {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    Some(format!("Still there but no longer indexed, so uses are not checked: {}{others}.", paths[0]))
}

fn row(finding: Finding) -> CheckRow {
    let Finding { file, line, kind, subject, blocking, provenance, message, fingerprint, evidence, .. } =
        finding;
    let (line, fingerprint) = (line.unwrap_or(1), Some(fingerprint));
    CheckRow { path: file, line, kind, subject, blocking, provenance, message, fingerprint, evidence }
}

impl Request for CheckChanges {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let base = self.base.as_deref().filter(|base| !base.is_empty()).unwrap_or("HEAD");
        let mut whole = checked(context, base)?;
        let (symbols, mut rows) = (std::mem::take(&mut whole.changed), std::mem::take(&mut whole.rows));
        // A row's message says what its evidence does, in far fewer tokens.
        rows.iter_mut().for_each(|row| (row.fingerprint, row.evidence) = (None, Vec::new()));
        let rows = rows.get(self.offset..).unwrap_or_default();
        // The least answer has a row, or going on by offset would never get past a long one.
        let (least, leading) = (rows.len().min(1), symbols.len().min(LEADING_SYMBOLS));
        let places = whole.unlisted.unseen.len();
        let render = |parts: usize| {
            let kept = parts.saturating_sub(places);
            let shown = (least + kept.saturating_sub(leading)).min(rows.len());
            let named = kept - (shown - least);
            let mut answer =
                Checked { changed: symbols[..named].to_vec(), rows: rows[..shown].to_vec(), ..whole.clone() };
            answer.unlisted.unseen.truncate(parts);
            if shown < rows.len() {
                answer.notes.push(format!(
                    "truncated: {} more; go on with offset {}",
                    rows.len() - shown,
                    self.offset + shown
                ));
            }
            if named < symbols.len() {
                answer.notes.push(format!(
                    "truncated: {} more symbols were edited; raise max_tokens",
                    symbols.len() - named
                ));
            }
            answer.truncated = shown < rows.len() || named < symbols.len();
            match self.format {
                Format::Text => as_text(&answer),
                Format::Json => json!(answer).to_string(),
            }
        };
        Ok(Budget(self.max_tokens).fit(places + symbols.len() + rows.len() - least, render)?)
    }
}

fn as_text(answer: &Checked) -> String {
    let symbols = answer
        .changed
        .iter()
        .map(|it| format!("{}:{}  {}  {}", it.path, it.line, it.change.as_str(), it.name));
    let rows = answer.rows.iter().map(|row| {
        format!("{}  {}  {}  {}", row.place(), row.class().as_str(), row.kind.as_str(), row.message)
    });
    let [edited, broken] = answer.headings();
    [edited]
        .into_iter()
        .chain(symbols)
        .chain([broken])
        .chain(rows)
        .chain(answer.notes.iter().cloned())
        .chain(answer.unlisted.lines())
        .join("\n")
}
