//! The brief of a change: its graph diff, told in a few lines. Nothing in it comes from a commit message.

use itertools::Itertools;

use super::diff::{call_line, resignatured_line, symbol_line};
use super::nodes::span;
use crate::protocol::review::Diff;
use crate::protocol::run::{Brief, BriefSection, CHANGED_BODIES};

const ROWS_IN_A_SECTION: usize = 8;

pub(super) fn brief(diff: &Diff) -> Brief {
    let calls = diff.calls_added.iter().chain(&diff.calls_removed);
    let callers = calls.map(|call| (&call.caller_file, &call.caller_short)).unique();
    let caller_line = |(file, name): (&String, &String)| match name.as_str() {
        "" => format!("the top of {}", span(file)),
        name => format!("{} in {}", span(name), span(file)),
    };
    let sections = [
        section("Added", diff.symbols_added.iter().map(symbol_line)),
        section("Removed", diff.symbols_removed.iter().map(symbol_line)),
        section("Signatures changed", diff.resignatured.iter().map(resignatured_line)),
        section(CHANGED_BODIES, diff.bodies_changed.iter().map(symbol_line)),
        section("Calls changed in", callers.map(caller_line)),
        section("Calls that now bind elsewhere", diff.calls_retargeted.iter().map(|it| call_line(&it.after))),
    ];
    Brief { summary: summary(diff), sections: sections.into_iter().flatten().collect() }
}

/// One sentence of counts.
pub(super) fn summary(diff: &Diff) -> String {
    let counts = [
        (diff.symbols_added.len(), "symbol", "added"),
        (diff.symbols_removed.len(), "symbol", "removed"),
        (diff.resignatured.len(), "signature", "changed"),
        (diff.bodies_changed.len(), "function", "edited"),
        (diff.calls_added.len(), "call", "added"),
        (diff.calls_removed.len(), "call", "removed"),
        (diff.calls_retargeted.len(), "call", "retargeted"),
    ];
    let phrase = |(count, noun, verb)| format!("{count} {noun}{} {verb}", if count == 1 { "" } else { "s" });
    match counts.into_iter().filter(|&(count, ..)| count > 0).map(phrase).join(", ") {
        phrases if phrases.is_empty() => "No symbol, signature or call changed.".into(),
        phrases => phrases + ".",
    }
}

fn section(title: &str, mut rows: impl Iterator<Item = String>) -> Option<BriefSection> {
    let mut markdown = rows.by_ref().take(ROWS_IN_A_SECTION).map(|row| format!("- {row}")).join("\n");
    if let more @ 1.. = rows.count() {
        markdown += &format!("\n- and {more} more, which graph_diff lists");
    }
    (!markdown.is_empty()).then(|| BriefSection { title: title.into(), markdown })
}

pub(super) fn markdown(brief: &Brief) -> String {
    let sections =
        brief.sections.iter().map(|section| format!("\n### {}\n{}", section.title, section.markdown));
    format!("## Brief\n{}{}", brief.summary, sections.collect::<String>())
}
