//! `cgctl diff` and `cgctl review`: their arguments, and their layout for a person.

use std::process::ExitCode;

use anstyle::Style;
use anyhow::Result;
use cgd::protocol::Question;
use cgd::protocol::report::{DiffScope, Report, ReviewRequest, place};
use cgd::protocol::review::{Changed, Diff, DiffCall, DiffSymbol, Finding};
use cgd::protocol::run::{CHANGED_BODIES, short_sha};
use clap::Subcommand;
use serde_json::Value;

use crate::output::{self, DIM, FAULT, GOOD, NAME, PATH, WARNING, paint, safe};
use crate::questions::{SYMBOL_HELP, ask, from_current_folder};
use crate::sarif;
use crate::session::Session;

const DIFF_EXAMPLES: &str = "\
Examples:
  cgctl diff                          from HEAD to the live files
  cgctl diff main feature
  cgctl diff v1.2 --symbol Widget::draw";

const REVIEW_EXAMPLES: &str = "\
Examples:
  cgctl review feature --onto main
  cgctl review pr:42:head --sarif > cgd.sarif

Exits with 1 on a blocking finding, or a precise one that the head causes by itself.";

#[derive(Subcommand)]
pub enum History {
    /// List the symbols, signatures, bodies and calls that differ between two revisions
    #[command(after_help = DIFF_EXAMPLES)]
    Diff {
        /// The old revision [default: HEAD]
        from: Option<String>,
        /// The new revision [default: the live files]
        #[arg(conflicts_with = "old")]
        to: Option<String>,
        /// The old revision, as in other commands; the new one may follow
        #[arg(long = "rev", value_name = "REV")]
        old: Option<String>,
        /// Only this file or folder; may be repeated
        #[arg(long, value_name = "PATH", conflicts_with = "symbol")]
        file: Vec<String>,
        #[arg(long, help = format!("Only this symbol. {SYMBOL_HELP}"))]
        symbol: Option<String>,
    },
    /// Merge two commits in memory, and list what that breaks
    #[command(after_help = REVIEW_EXAMPLES)]
    Review {
        /// The branch or commit to merge [default: the head of --pr]
        #[arg(required_unless_present = "pr")]
        head: Option<String>,
        /// What to merge it into [default: the default branch]
        #[arg(long, value_name = "TARGET")]
        onto: Option<String>,
        /// Keep the run as that of this pull request, for pr:N:head, pr:N:base and pr:N:merge
        #[arg(long, value_name = "N")]
        pr: Option<u32>,
        /// What the change is for [default: the subject of its first commit]
        #[arg(long, allow_hyphen_values = true)]
        title: Option<String>,
        /// Print SARIF 2.1.0, for code scanning
        #[arg(long)]
        sarif: bool,
    },
}

pub fn run(session: &mut Session, command: History) -> Result<ExitCode> {
    match command {
        History::Diff { from, to, old, file, symbol } => {
            let root = session.root()?;
            let files = file.into_iter().map(|file| from_current_folder(&root, &file).unwrap_or(file));
            let scope = DiffScope { files: Some(files.collect()), symbol };
            let mut revs = [old, from, to].into_iter().flatten();
            let (from, to) = (revs.next().unwrap_or_else(|| "HEAD".into()), revs.next().unwrap_or_default());
            ask(session, Question::Diff { from, to, scope }, diff)?;
            Ok(ExitCode::SUCCESS)
        }
        History::Review { head, onto, pr, title, sarif } => {
            review(session, ReviewRequest { head, onto, pull_request: pr, title }, sarif)
        }
    }
}

fn review(session: &mut Session, request: ReviewRequest, wants_sarif: bool) -> Result<ExitCode> {
    let answer: Value = session.ask(Question::Review { request })?;
    let report: Report = serde_json::from_value(answer.clone())?;
    let printed = match (wants_sarif, session.json) {
        (true, _) => output::print_json(&sarif::log(&report, &session.root()?)),
        (false, true) => output::print_json(&answer),
        (false, false) => output::print(&lay_out(&report)),
    };
    match printed {
        // A reader that has gone must not open the gate.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ if report.verdict.status.gates() => Ok(ExitCode::FAILURE),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn lay_out(report: &Report) -> String {
    let Report { pull_request, run, verdict, findings, brief, unlisted } = report;
    let side = |name: &str, sha| {
        format!("{} {}", paint(NAME, name), paint(DIM, format_args!("({})", short_sha(sha))))
    };
    let (head, target) =
        (side(&pull_request.head_ref, &run.head_sha), side(&pull_request.base_ref, &run.base_sha));
    let mut text = format!("Review of {head} onto {target}: {}\n", safe(&pull_request.title));
    text.extend(brief.iter().map(|brief| format!("{}\n", safe(&brief.summary))));
    let bodies = brief.iter().flat_map(|brief| &brief.sections).filter(|it| it.title == CHANGED_BODIES);
    text.extend(bodies.map(|it| format!("{CHANGED_BODIES}:\n{}\n", safe(&it.markdown))));
    text.extend(findings.iter().map(|row| format!("\n{}", finding(row.finding()))));
    text.extend((!unlisted.is_empty()).then(|| format!("\n{}", crate::layout::unlisted(unlisted))));
    let style = if verdict.status.gates() { FAULT } else { GOOD };
    text + &format!("\n{}  {}\n", paint(style, report.outcome()), paint(DIM, format_args!("run {}", run.id)))
}

fn finding(finding: &Finding) -> String {
    let Finding { class, kind, provenance, fingerprint, .. } = finding;
    let mut text = format!(
        "{}  {} {}  {}\n  {}\n",
        paint(PATH, place(&finding.file, finding.line)),
        paint(if finding.gates() { FAULT } else { WARNING }, class.as_str()),
        kind.as_str(),
        paint(DIM, format_args!("({}, {fingerprint})", provenance.as_str())),
        safe(&finding.message),
    );
    for evidence in &finding.evidence {
        let side = paint(DIM, format_args!("{:6}", evidence.side.as_str()));
        text += &format!(
            "  {side} {}  {}\n",
            paint(PATH, place(&evidence.file, evidence.line)),
            safe(&evidence.text)
        );
    }
    text
}

fn diff(diff: &Diff) -> String {
    let resignatured = |Changed { before, after }: &Changed<DiffSymbol>| {
        format!("{}\n    was {}\n    now {}", symbol(after), safe(&before.signature), safe(&after.signature))
    };
    let retargeted = |Changed { before, after }: &Changed<DiffCall>| {
        format!("{}\n    was {}", call(after), safe(&before.callee_full))
    };
    let text = [
        rows(FAULT, '-', &diff.symbols_removed, symbol),
        rows(GOOD, '+', &diff.symbols_added, symbol),
        rows(WARNING, '~', &diff.resignatured, resignatured),
        rows(WARNING, '~', &diff.bodies_changed, |it| format!("{}  {}", symbol(it), paint(DIM, "(body)"))),
        rows(FAULT, '-', &diff.calls_removed, call),
        rows(GOOD, '+', &diff.calls_added, call),
        rows(WARNING, '~', &diff.calls_retargeted, retargeted),
    ]
    .concat();
    if text.is_empty() { "no symbol, signature or call changed\n".into() } else { text }
}

fn rows<T>(style: Style, mark: char, rows: &[T], line: impl Fn(&T) -> String) -> String {
    rows.iter().map(|row| format!("{} {}\n", paint(style, mark), line(row))).collect()
}

fn symbol(symbol: &DiffSymbol) -> String {
    let at = paint(PATH, place(&symbol.file, Some(symbol.line)));
    format!("{at}  {} {}", safe(&symbol.kind), paint(NAME, symbol.qualified_name()))
}

fn call(call: &DiffCall) -> String {
    let at = paint(PATH, place(&call.caller_file, Some(call.line)));
    let caller = if call.caller_short.is_empty() { "the top level" } else { &call.caller_short };
    let class = if call.prov == "precise" { String::new() } else { format!(" ({})", call.prov) };
    format!("{at}  {} calls {}{}", safe(caller), paint(NAME, &call.callee_full), safe(&class))
}
