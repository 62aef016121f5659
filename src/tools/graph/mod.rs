//! The `graph` family. Its tools share their last arguments, their envelope and their way with a budget.

mod brief;
mod calls;
mod def_use;
mod diff;
mod finding;
mod findings;
mod intent;
mod nodes;
mod runs;
mod slice;
mod symbols;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::number;
use super::budget::{Budget, DEFAULT_TOKENS, MAX_TOKENS};
use super::revisions::View;
use super::table::{Reply, Request};
use super::{Context, Failure};
use crate::index::language::Language;
use crate::project::Revision;
use crate::protocol::Error;
use crate::protocol::run::Run;
use crate::protocol::unlisted::Unlisted;
use crate::resolve::Resolver;
pub(super) use calls::{Callees, Callers};
pub(super) use def_use::DefUse;
pub(super) use diff::{GraphDiff, compare};
pub(super) use finding::OneFinding;
pub(super) use findings::Findings;
pub(super) use intent::Intent;
pub(super) use runs::review;
pub(super) use slice::Slice;
pub(super) use symbols::Symbols;

const MAX_ROWS: usize = 200;

/// The own arguments of a tool that asks about one revision.
pub(super) trait Question: DeserializeOwned + JsonSchema {
    /// The tool's name without its family's.
    const NAME: &str;

    /// Says that the answer will be read, and not parsed.
    fn for_reading(&mut self) {}

    fn ask<'a>(self, context: &Context<'a>, resolver: &Resolver<'a>) -> Result<impl Answer, Failure>;
}

/// An answer in parts, of which a budget keeps the first so many.
pub(super) trait Answer {
    fn parts(&self) -> usize;

    fn result(&self, kept: usize) -> Value;

    fn markdown(&self, kept: usize) -> String;

    /// What kinds of thing are left out, in the order in which they went.
    fn dropped(&self, kept: usize) -> Vec<&'static str>;

    /// How to ask so that nothing is left out.
    fn advice(&self, kept: usize) -> String;

    /// What the analysis behind the answer cannot see.
    fn note(&self) -> Option<String>;
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Graph<Q> {
    #[serde(flatten)]
    question: Q,
    rev: Option<String>,
    #[serde(flatten)]
    output: Output,
}

// The last arguments of every tool of the family.
#[derive(Deserialize, JsonSchema)]
struct Output {
    #[expect(dead_code, reason = "the daemon chooses the project by it")]
    repo: Option<String>,
    #[serde(default)]
    format: Format,
    #[serde(default = "number::<DEFAULT_TOKENS>")]
    #[schemars(range(max = MAX_TOKENS))]
    max_tokens: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Markdown,
    Json,
}

impl<Q: Question> Request for Graph<Q> {
    fn answer(mut self, context: &Context) -> Result<Reply, Failure> {
        if self.output.format == Format::Markdown {
            self.question.for_reading();
        }
        let view = context.at(self.rev.as_deref().unwrap_or_default())?;
        let context = view.context();
        let resolver = Resolver::new(context.snapshot);
        let answer = self.question.ask(&context, &resolver)?;
        Ok(self.output.reply(Q::NAME, &Subject::of(&view), &answer)?)
    }
}

/// The revision that an answer is about.
struct Subject {
    requested: String,
    /// `None` for the working tree.
    sha: Option<String>,
    /// What its snapshot lacks.
    note: Option<String>,
}

impl Subject {
    fn of(view: &View) -> Subject {
        let Revision { requested, sha, .. } = &view.revision;
        Subject { requested: requested.clone(), sha: sha.map(|sha| sha.to_string()), note: view.note() }
    }

    fn head_of(run: &Run) -> Subject {
        let requested =
            run.pull_request.map_or_else(|| run.head.name().into(), |number| format!("pr:{number}:head"));
        Subject { requested, sha: Some(run.head.sha.clone()), note: None }
    }
}

impl Output {
    fn reply(&self, tool: &str, subject: &Subject, answer: &impl Answer) -> Result<Reply, Error> {
        let note = [answer.note(), subject.note.clone()].into_iter().flatten().join(" ");
        let envelope = |kept, tokens| envelope(tool, subject, answer, &note, kept, tokens);
        let render = |kept, tokens| match self.format {
            Format::Markdown => markdown(answer, &note, kept),
            Format::Json => envelope(kept, tokens).to_string(),
        };
        // The count is part of what it counts. A smaller number takes no more tokens than the budget's.
        let budget = Budget(self.max_tokens);
        let mut meter = budget.meter();
        let kept = meter.most(answer.parts(), |kept| render(kept, budget.0))?;
        let mut measure =
            |tokens: usize| meter.measure(&render(kept, tokens)).map_or(tokens, |it| it.min(tokens));
        let estimate = measure(budget.0);
        let tokens = measure(estimate);
        Ok(Reply { text: render(kept, tokens), envelope: Some(envelope(kept, tokens)) })
    }
}

fn envelope(
    tool: &str,
    subject: &Subject,
    answer: &impl Answer,
    note: &str,
    kept: usize,
    tokens: usize,
) -> Value {
    let dropped = answer.dropped(kept);
    let mut envelope = json!({
        "tool": tool,
        "rev": {"requested": subject.requested, "sha": subject.sha},
        "result": answer.result(kept),
        "tokens": tokens,
        "truncated": !dropped.is_empty(),
    });
    if !dropped.is_empty() {
        envelope["dropped"] = json!(dropped);
        envelope["advice"] = json!(answer.advice(kept));
    }
    if !note.is_empty() {
        envelope["provenance_note"] = json!(note);
    }
    envelope
}

fn markdown(answer: &impl Answer, note: &str, kept: usize) -> String {
    let (mut text, dropped) = (answer.markdown(kept), answer.dropped(kept));
    if !dropped.is_empty() {
        text += &format!("\n\nTruncated; dropped: {}. {}", dropped.join(", "), answer.advice(kept));
    }
    if note.is_empty() { text } else { format!("{text}\n\n{note}") }
}

fn binding_note(language: &Language) -> String {
    format!("Calls are bound from source alone, so {}.", language.blind_spots)
}

/// It quotes files, so it stands in a block.
fn unlisted_markdown(unlisted: &Unlisted) -> String {
    let lines: String = unlisted.lines().into_iter().map(|line| line + "\n").collect();
    if lines.is_empty() { lines } else { format!("\n\n{}", super::text::fenced("text", &lines)) }
}
