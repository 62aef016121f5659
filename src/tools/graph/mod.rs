//! The `graph` family. Its tools share their last arguments, their envelope and their way with a budget.

mod calls;
mod def_use;
mod nodes;
mod slice;
mod symbols;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::{excerpt, number};
use super::budget::{Budget, DEFAULT_TOKENS, MAX_TOKENS};
use super::table::{Reply, Request};
use super::{Context, Failure};
use crate::lang::Language;
use crate::protocol::{Code, Error};
use crate::resolve::Resolver;
pub(super) use calls::{Callees, Callers};
pub(super) use def_use::DefUse;
pub(super) use slice::Slice;
pub(super) use symbols::Symbols;

const WORKTREE: &str = "worktree";
const MAX_REV_CHARACTERS: usize = 300;
const MAX_ROWS: usize = 200;

/// A tool's own arguments.
pub(super) trait Question: DeserializeOwned + JsonSchema {
    /// The tool's name without its family's.
    const NAME: &str;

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
    /// Default: worktree, the live files.
    rev: Option<String>,
    /// A path, or owner/name of a known project's remote.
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

/// The tree that a question is about.
struct Revision<'a> {
    context: Context<'a>,
    requested: String,
    /// `None` for the working tree.
    sha: Option<String>,
}

/// The one place where a revision becomes a snapshot.
fn revision<'a>(live: &Context<'a>, rev: Option<&str>) -> Result<Revision<'a>, Error> {
    match rev.map(str::trim).filter(|rev| !rev.is_empty()).unwrap_or(WORKTREE) {
        WORKTREE => Ok(Revision { context: *live, requested: WORKTREE.into(), sha: None }),
        rev if rev.chars().count() > MAX_REV_CHARACTERS => {
            Err(Error::invalid(format!("`rev` is longer than {MAX_REV_CHARACTERS} characters")))
        }
        rev => Err(Error::new(
            Code::RevUnresolved,
            format!(
                "cannot answer about `{}`: cgd reads only the working tree; leave out `rev`",
                excerpt(rev)
            ),
        )),
    }
}

impl<Q: Question> Request for Graph<Q> {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        self.reply(context).map(|reply| reply.text)
    }

    fn reply(self, context: &Context) -> Result<Reply, Failure> {
        let revision = revision(context, self.rev.as_deref())?;
        let resolver = Resolver::new(revision.context.snapshot);
        let answer = self.question.ask(&revision.context, &resolver)?;
        let envelope = |kept, tokens| envelope(Q::NAME, &revision, &answer, kept, tokens);
        let render = |kept, tokens| match self.format {
            Format::Markdown => markdown(&answer, kept),
            Format::Json => envelope(kept, tokens).to_string(),
        };
        // The count is part of what it counts. A smaller number takes no more tokens than the budget's.
        let budget = Budget(self.max_tokens);
        let kept = budget.most(answer.parts(), |kept| render(kept, budget.0))?;
        let measure =
            |tokens| budget.measure(&render(kept, tokens)).map_or(tokens, |it: usize| it.min(tokens));
        let tokens = measure(measure(budget.0));
        Ok(Reply { text: render(kept, tokens), envelope: Some(envelope(kept, tokens)) })
    }
}

fn envelope(tool: &str, revision: &Revision, answer: &impl Answer, kept: usize, tokens: usize) -> Value {
    let dropped = answer.dropped(kept);
    let mut envelope = json!({
        "tool": tool,
        "rev": {"requested": revision.requested, "sha": revision.sha},
        "result": answer.result(kept),
        "tokens": tokens,
        "truncated": !dropped.is_empty(),
    });
    if !dropped.is_empty() {
        envelope["dropped"] = json!(dropped);
        envelope["advice"] = json!(answer.advice(kept));
    }
    if let Some(note) = answer.note() {
        envelope["provenance_note"] = json!(note);
    }
    envelope
}

fn markdown(answer: &impl Answer, kept: usize) -> String {
    let (mut text, dropped) = (answer.markdown(kept), answer.dropped(kept));
    if !dropped.is_empty() {
        text += &format!("\n\nTruncated; dropped: {}. {}", dropped.join(", "), answer.advice(kept));
    }
    text + &answer.note().map(|note| format!("\n\n{note}")).unwrap_or_default()
}

fn binding_note(language: &Language) -> String {
    format!("Calls are bound from source alone, so {}.", language.blind_spots)
}
