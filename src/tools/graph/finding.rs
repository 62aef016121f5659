//! `graph_finding`: one finding of a run, with the slice at its line.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::findings::finding_markdown;
use super::nodes::span;
use super::{Answer, Output, Question, Slice, Subject};
use crate::project::{Names, Revision};
use crate::protocol::report::ReportedFinding;
use crate::protocol::run::{Run, RunFinding};
use crate::protocol::{Code, Error, SliceDirection};
use crate::resolve::Resolver;
use crate::tools::table::{Reply, Request};
use crate::tools::{Context, Failure};

#[derive(Deserialize, JsonSchema)]
pub struct OneFinding {
    /// From graph_findings.
    fingerprint: String,
    run: Option<String>,
    /// Default: the run's head.
    rev: Option<String>,
    #[serde(flatten)]
    output: Output,
}

struct Explained<'a> {
    row: ReportedFinding,
    run: &'a str,
    subject: &'a Subject,
    /// The error says why there is none.
    slice: Result<&'a dyn Answer, &'a str>,
}

impl Request for OneFinding {
    fn answer(self, context: &Context) -> Result<Reply, Failure> {
        let names = context.project.names()?;
        let (run, stored) = self.find(&names)?;
        let reply = |subject: &Subject, slice: Result<&dyn Answer, &str>| -> Result<Reply, Failure> {
            let explained =
                Explained { row: ReportedFinding::new(&run, &stored), run: &run.id, subject, slice };
            Ok(self.output.reply("finding", subject, &explained)?)
        };
        let (revision, line) = match self.place(context, &names, &run, &stored) {
            Ok(Some(place)) => place,
            Ok(None) => return reply(&Subject::head_of(&run), Err("the finding has no line")),
            Err(error) if self.rev.is_some() => return Err(error.into()),
            // A run outlives its commits, and its findings can still be read.
            Err(error) => return reply(&Subject::head_of(&run), Err(&error.message)),
        };
        let view = context.view_of(revision)?;
        let (context, subject) = (view.context(), Subject::of(&view));
        let resolver = Resolver::new(context.snapshot);
        let slice =
            Slice { at: format!("{}:{line}", stored.finding.file), direction: SliceDirection::Both, hops: 1 };
        match slice.ask(&context, &resolver) {
            Ok(slice) => reply(&subject, Ok(&slice)),
            Err(Failure::Error(error)) => reply(&subject, Err(&error.message)),
            Err(again) => Err(again),
        }
    }
}

impl OneFinding {
    fn find(&self, names: &Names) -> Result<(Run, RunFinding), Error> {
        let within = |run: &Run| {
            run.findings.iter().find(|it| it.finding.fingerprint == self.fingerprint.trim()).cloned()
        };
        let run = match &self.run {
            Some(id) => Some(names.runs.get(id.trim())?),
            None => names.runs.all().find(|run| within(run).is_some()),
        };
        run.and_then(|run| within(&run).map(|stored| (run, stored))).ok_or_else(|| {
            let fault = if self.run.is_some() { "that run has no finding" } else { "no run has a finding" };
            names.runs.with_unreadable(Error::new(
                Code::RunNotFound,
                format!("{fault} with that fingerprint; graph_findings lists them"),
            ))
        })
    }

    /// The revision to slice and the line there: on the head, unless only the target brought that line.
    fn place(
        &self,
        context: &Context,
        names: &Names,
        run: &Run,
        stored: &RunFinding,
    ) -> Result<Option<(Revision, u32)>, Error> {
        let Some(line) = stored.finding.line else { return Ok(None) };
        let revision = match (&self.rev, stored.head_line) {
            (Some(rev), _) => context.project.revision(rev)?,
            (None, Some(_)) => context.project.revision(&run.head.sha)?,
            (None, None) => {
                let tree = names.merge_of(run)?;
                let requested =
                    run.pull_request.map_or_else(|| "merge".into(), |number| format!("pr:{number}:merge"));
                Revision { requested, sha: Some(tree.id), tree: Some(tree) }
            }
        };
        let is_head = revision.sha.is_some_and(|sha| sha.to_string() == run.head.sha);
        Ok(Some((revision, stored.head_line.filter(|_| is_head).unwrap_or(line))))
    }
}

impl Answer for Explained<'_> {
    fn parts(&self) -> usize {
        self.slice.map_or(0, Answer::parts)
    }

    fn result(&self, kept: usize) -> Value {
        let slice = self.slice.map(|slice| slice.result(kept));
        json!({"finding": self.row, "run": self.run, "slice": slice.as_ref().ok(), "no_slice": slice.as_ref().err()})
    }

    fn markdown(&self, kept: usize) -> String {
        let slice = match self.slice {
            Ok(slice) => format!("On {}:\n{}", span(&self.subject.requested), slice.markdown(kept)),
            Err(reason) => format!("No slice: {}", span(reason)),
        };
        format!("# {}\nRun {}. {slice}", finding_markdown(&self.row), span(self.run))
    }

    fn dropped(&self, kept: usize) -> Vec<&'static str> {
        self.slice.map(|slice| slice.dropped(kept)).unwrap_or_default()
    }

    fn advice(&self, _: usize) -> String {
        "Raise max_tokens, or narrow the question with graph_slice.".into()
    }

    fn note(&self) -> Option<String> {
        self.slice.ok()?.note()
    }
}
