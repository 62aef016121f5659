//! The `navigate` family: every use of a symbol, and what leads to what. Each tool makes a [`Listing`],
//! which is cut to a budget here, or handed to `cgctl` whole.

mod changes;
mod dependencies;
mod implementations;
mod locate;
mod paths;
mod references;
mod rename;
mod sources;
mod tests;
mod text;
mod unreferenced;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arguments::number;
use super::budget::{Budget, DEFAULT_TOKENS, MAX_TOKENS};
use super::table::Request;
use super::{Context, Failure};
use crate::protocol::navigation::{Listing, Row};
use crate::query::Found;
use crate::query::page::Page;
pub(super) use changes::{CheckChanges, checked};
pub(super) use dependencies::FileDependencies;
pub(super) use implementations::FindImplementations;
pub(super) use locate::LocateCode;
pub(super) use paths::CallPaths;
pub(super) use references::FindReferences;
pub(super) use rename::PlanRename;
pub(super) use tests::FindTests;
pub(super) use text::FindText;
pub(super) use unreferenced::FindUnreferenced;

/// No row takes fewer, so a budget bounds how many rows are worth making.
const LEAST_TOKENS_A_ROW: usize = 5;
/// Low enough to leave room for the rest of an answer.
const BYTES_A_TOKEN_OF_CODE: usize = 2;

/// The arguments of one tool of this family.
pub(super) trait Navigation: DeserializeOwned + JsonSchema {
    type Row: Row + Serialize;
    /// How to ask for fewer rows.
    const NARROWING: &str;

    /// Makes no more rows than `window` shows.
    fn list(&self, context: &Context, window: Window) -> Result<Listing<Self::Row>, Failure>;
}

/// A tool's own arguments, with those that the family shares.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Budgeted<T> {
    #[serde(flatten)]
    question: T,
    #[serde(default)]
    offset: usize,
    #[serde(default)]
    format: Format,
    #[serde(default = "number::<DEFAULT_TOKENS>")]
    #[schemars(range(max = MAX_TOKENS))]
    max_tokens: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy)]
pub(super) struct Window {
    offset: usize,
    limit: Option<usize>,
    is_for_reading: bool,
}

impl Window {
    /// Makes a row of each item that is in the window. `if_none` is the note for no items at all.
    fn listing<T, R>(
        self,
        title: String,
        if_none: &str,
        items: Vec<T>,
        row: impl FnMut(T) -> Result<R, Failure>,
    ) -> Result<Listing<R>, Failure> {
        self.listing_of(title, if_none, Page::of(items, self.offset, self.limit), row)
    }

    fn listing_of<T, R>(
        self,
        title: String,
        if_none: &str,
        page: Page<T>,
        row: impl FnMut(T) -> Result<R, Failure>,
    ) -> Result<Listing<R>, Failure> {
        let note = match page.total {
            0 => Some(if_none),
            total => (self.offset >= total).then_some("the offset is past the last row"),
        };
        Ok(Listing {
            title,
            total: page.total,
            truncated: page.next_offset().is_some(),
            notes: note.into_iter().map(str::to_owned).collect(),
            unlisted: page.unlisted,
            commands: None,
            patch: None,
            rows: page.rows.into_iter().map(row).try_collect()?,
        })
    }
}

impl<T: Navigation> Request for Budgeted<T> {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        let window = self.window(Some(self.max_tokens / LEAST_TOKENS_A_ROW + 1));
        let Listing { title, total, truncated, mut notes, rows, unlisted, mut commands, mut patch } =
            self.question.list(context, window)?;
        // Neither is of use in part.
        let room = self.max_tokens * BYTES_A_TOKEN_OF_CODE;
        if patch.take_if(|it| it.len() > room).is_some()
            || commands.take_if(|it| it.concat().len() > room).is_some()
        {
            notes
                .push("the patch or the commands are too long for max_tokens; raise it, or use cgctl".into());
        }
        // The least answer has a row, or going on by offset would never get past a long one.
        let least = rows.len().min(1);
        // The likeliest unseen places come before the later rows.
        let places = unlisted.as_ref().map_or(0, |it| it.unseen.len());
        let render = |more: usize| {
            let (shown, unlisted) =
                (&rows[..least + more.saturating_sub(places)], unlisted.as_ref().map(|it| it.first(more)));
            let (mut notes, next) = (notes.clone(), self.offset + shown.len());
            if next < total {
                notes.push(format!(
                    "truncated: {} more; go on with offset {next}, or {}",
                    total - next,
                    T::NARROWING
                ));
            }
            let (title, truncated) = (title.clone(), truncated || next < total);
            let listing = Listing {
                title,
                total,
                truncated,
                notes,
                unlisted,
                rows: shown.iter().collect(),
                commands: commands.clone(),
                patch: patch.clone(),
            };
            match self.format {
                Format::Text => as_text(&listing),
                Format::Json => json!(listing).to_string(),
            }
        };
        Ok(Budget(self.max_tokens).fit(places + rows.len() - least, render)?)
    }

    fn rows(self, context: &Context, limit: Option<usize>) -> Result<Option<Value>, Failure> {
        Ok(Some(json!(self.question.list(context, self.window(limit))?)))
    }
}

impl<T> Budgeted<T> {
    fn window(&self, limit: Option<usize>) -> Window {
        Window { offset: self.offset, limit, is_for_reading: matches!(self.format, Format::Text) }
    }
}

fn as_text(listing: &Listing<&impl Row>) -> String {
    // A patch says all that its rows do.
    let rows =
        listing.rows.iter().filter(|_| listing.patch.is_none()).flat_map(|row| row.lines()).map(|line| {
            let marks = line.marks();
            [line.place, line.role, line.name, marks, line.detail]
                .iter()
                .filter(|it| !it.is_empty())
                .join("  ")
        });
    let heading = format!("{}: {}", listing.title, listing.total);
    std::iter::once(heading)
        .chain(rows)
        .chain(listing.patch.iter().map(|it| super::text::fenced("diff", it)))
        .chain(listing.commands.iter().flatten().map(|it| format!("$ {it}")))
        .chain(listing.notes.iter().cloned())
        .chain(listing.unlisted.iter().flat_map(|it| it.lines()))
        .join("\n")
}

/// `ui::Widget::size (field, ui/widget.h:12)`.
fn described(found: &Found) -> String {
    format!(
        "{} ({}, {}:{})",
        found.symbol.qualified_name,
        found.symbol.kind.as_str(),
        found.path(),
        found.line()
    )
}
