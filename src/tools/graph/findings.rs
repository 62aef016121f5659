//! `graph_findings`: the report of a run, which is made if there is no current one.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::nodes::span;
use super::runs::{self, Plan};
use super::{Answer, MAX_ROWS, Output, Subject, brief, unlisted_markdown};
use crate::project::Names;
use crate::protocol::report::{Report, ReportedFinding, ReviewRequest, place};
use crate::protocol::review::{Finding, FindingClass};
use crate::protocol::run::{Lifecycle, Run};
use crate::protocol::{Code, Error};
use crate::tools::table::{Reply, Request};
use crate::tools::text::fenced;
use crate::tools::{Context, Failure};

const RULES: &str =
    "Only a conflict or a precise binding blocks. A fault that the target already has is not listed.";
const STALE: &str = "The head has moved since this run; ask by `number` or `head` for a current one.";

#[derive(Deserialize, JsonSchema)]
pub struct Findings {
    /// A pull request.
    number: Option<u32>,
    /// Or a branch or commit.
    head: Option<String>,
    /// Default: the default branch.
    onto: Option<String>,
    /// Or an earlier run.
    run: Option<String>,
    #[serde(default)]
    include_report: bool,
    #[serde(default)]
    offset: usize,
    #[serde(flatten)]
    output: Output,
}

/// Its parts are the findings, gravest first; then their evidence; then the prose.
struct Listed {
    report: Report,
    /// Places in the report's findings.
    page: Vec<usize>,
    offset: usize,
    include_report: bool,
}

impl Request for Findings {
    fn answer(self, context: &Context) -> Result<Reply, Failure> {
        let names = context.project.names()?;
        let run = self.find_run(context, &names)?;
        let report = runs::report(&names, &run);
        let finding = |place: &usize| report.findings[*place].finding();
        let by_gravity =
            (0..report.findings.len()).sorted_by_key(|it| (!finding(it).gates(), finding(it).class));
        let page = by_gravity.skip(self.offset).take(MAX_ROWS).collect();
        let listed = Listed { report, page, offset: self.offset, include_report: self.include_report };
        Ok(self.output.reply("findings", &Subject::head_of(&run), &listed)?)
    }
}

impl Findings {
    fn find_run(&self, context: &Context, names: &Names) -> Result<Run, Failure> {
        if let Some(id) = &self.run {
            let run = names.runs.get(id.trim())?;
            if self.head.is_some()
                || self.onto.is_some()
                || self.number.is_some_and(|it| run.pull_request != Some(it))
            {
                return Err(Error::invalid("`run` names a review that is done; give it alone").into());
            }
            return Ok(run);
        }
        if let (Some(number), None) = (self.number, &self.head) {
            names.head_of(number).map_err(|error| Error::new(Code::PrNotFound, error.message))?;
        }
        let request = ReviewRequest {
            head: self.head.clone(),
            onto: self.onto.clone(),
            pull_request: self.number,
            title: None,
        };
        Plan::new(context.project, names, &request)?.current_run()
    }
}

impl Listed {
    fn has_evidence(&self, kept: usize) -> bool {
        kept > self.page.len()
    }

    fn has_prose(&self, kept: usize) -> bool {
        kept == self.parts()
    }

    /// In order of file and line.
    fn shown(&self, kept: usize) -> Vec<ReportedFinding> {
        let mut shown =
            self.page.iter().take(kept).sorted().map(|&it| self.report.findings[it].clone()).collect_vec();
        if !self.has_evidence(kept) {
            shown.iter_mut().for_each(|row| row.stored.finding.evidence.clear());
        }
        shown
    }

    fn next_steps(&self) -> Vec<&'static str> {
        let Report { verdict, findings, run, .. } = &self.report;
        let steps = [
            (run.stale, STALE),
            (verdict.conflict_count > 0, "Resolve the conflicts, then review again."),
            (verdict.status.gates(), "Merge the target into the head, and fix what blocks there."),
            (verdict.warning_count > 0, "Read the code at each warning: its binding is a guess."),
            (!findings.is_empty(), "graph_finding shows a fingerprint's slice."),
        ];
        steps.into_iter().filter_map(|(applies, step)| applies.then_some(step)).collect()
    }

    fn interpretation(&self) -> Value {
        let classes =
            self.report.run.counts.keys().map(|&class| (class.as_str().into(), json!(meaning(class))));
        json!({
            "rules": [RULES],
            "by_class": classes.collect::<Map<String, Value>>(),
            "lifecycle": {"new_open": "first seen in this run", "still_open": "the previous run had it too"},
            "next_steps": self.next_steps(),
        })
    }
}

fn meaning(class: FindingClass) -> &'static str {
    match class {
        FindingClass::Blocking => "the merge conflicts, or breaks something that each side alone does not",
        FindingClass::Review => "the head breaks it by itself",
        FindingClass::Warning => "it would block, but the binding is a guess",
        FindingClass::Shadowed => "it rests on a file that has a conflict",
        FindingClass::Advisory => "it should still build, and may behave otherwise",
    }
}

impl Answer for Listed {
    fn parts(&self) -> usize {
        self.page.len() + 2
    }

    fn result(&self, kept: usize) -> Value {
        let (Report { pull_request, run, verdict, brief, findings, unlisted }, has_prose) =
            (&self.report, self.has_prose(kept));
        let mut result = json!({
            "pull_request": pull_request,
            "run": run,
            "verdict": verdict,
            "findings": self.shown(kept),
            "total": findings.len(),
        "unseen": unlisted.first(if has_prose { usize::MAX } else { 0 }).unseen,
        "unseenTotal": unlisted.unseen_total,
            "brief": brief.as_ref().filter(|_| has_prose),
            "interpretation": has_prose.then(|| self.interpretation()),
        });
        if self.include_report {
            result["report"] = json!(has_prose.then(|| self.markdown(kept)));
        }
        result
    }

    fn markdown(&self, kept: usize) -> String {
        let Report { pull_request, run, brief, .. } = &self.report;
        let number = pull_request.number.map(|number| format!("pull request {number}, ")).unwrap_or_default();
        let (head, target) = (span(&pull_request.head_ref), span(&pull_request.base_ref));
        let mut text = format!("# Review of {number}{head} onto {target}: {}", self.report.outcome());
        text += &format!("\nRun {}{}", span(&run.id), if run.stale { ", which is stale" } else { "" });
        for row in self.shown(kept) {
            text += &format!("\n## {}", finding_markdown(&row));
        }
        text += &unlisted_markdown(&self.report.unlisted.first(if self.has_prose(kept) {
            usize::MAX
        } else {
            0
        }));
        if self.has_prose(kept) {
            text += &format!("\n{}", quoted("Title", &pull_request.title));
            text.extend(brief.iter().map(|it| format!("\n{}", brief::markdown(it))));
            text.extend(
                Some(self.next_steps().join(" ")).filter(|it| !it.is_empty()).map(|it| format!("\n\n{it}")),
            );
        }
        text
    }

    fn dropped(&self, kept: usize) -> Vec<&'static str> {
        let loses_findings = self.offset + kept.min(self.page.len()) < self.report.findings.len();
        let losses = [
            (!self.has_prose(kept), "prose"),
            (!self.has_evidence(kept) && !self.page.is_empty(), "evidence"),
            (loses_findings, "findings"),
        ];
        losses.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)).collect()
    }

    fn advice(&self, kept: usize) -> String {
        match self.offset + kept.min(self.page.len()) {
            next if next < self.report.findings.len() => {
                format!("Go on with offset {next}, or raise max_tokens.")
            }
            _ => "Raise max_tokens; graph_finding and graph_intent give the rest too.".into(),
        }
    }

    fn note(&self) -> Option<String> {
        None
    }
}

/// The text of a heading, and a block.
pub(super) fn finding_markdown(row: &ReportedFinding) -> String {
    let Finding { class, kind, provenance, file, line, fingerprint, message, evidence, .. } = row.finding();
    let age = if row.stored.lifecycle == Lifecycle::StillOpen { ", still open" } else { "" };
    let evidence =
        evidence.iter().map(|it| format!("{} {}: {}\n", it.side.as_str(), place(&it.file, it.line), it.text));
    format!(
        "{} {} at {} ({}{age}), fingerprint {fingerprint}\n{}",
        class.as_str(),
        kind.as_str(),
        span(&place(file, *line)),
        provenance.as_str(),
        fenced("text", &format!("{message}\n{}", evidence.collect::<String>())),
    )
}

/// What an author wrote, as data.
pub(super) fn quoted(heading: &str, text: &str) -> String {
    format!("## {heading} (quoted)\n{}", fenced("text", &format!("{text}\n")))
}
