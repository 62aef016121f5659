//! Lays out def-use chains and slices for a person.

use cgd::protocol::{Chains, SliceLine, SliceLines, SourceLine};

use crate::output::{DIM, NAME, PATH, WARNING, paint, safe};

pub fn chains(answer: &Chains) -> String {
    if answer.chains.is_empty() {
        return format!(
            "no definition of {} in {} reaches a use\n",
            safe(&answer.variable),
            safe(&answer.function)
        );
    }
    let row = |indent: &str, role: &str, end: &SourceLine| {
        let place = paint(PATH, format_args!("{}:{}", answer.path, end.line));
        format!("{indent}{place}  {}  {}\n", paint(DIM, role), safe(&end.text))
    };
    let mut text = String::new();
    for run in answer.chains.chunk_by(|one, next| one.def.line == next.def.line) {
        text += &row("", "def", &run[0].def);
        text.extend(run.iter().map(|chain| row("  ", "use", &chain.r#use)));
    }
    if answer.truncated {
        text += &format!(
            "{}\n",
            paint(WARNING, "more chains follow; slice from one line to narrow the question")
        );
    }
    text
}

pub fn slice(answer: &SliceLines) -> String {
    let label = |line: &SliceLine| match (line.role.as_str(), line.provenance.as_str()) {
        ("structure", _) => String::new(),
        (role, "syntactic") => format!("{role} (syntactic)"),
        (role, _) => role.to_owned(),
    };
    let label_width = answer.lines.iter().map(|line| label(line).chars().count()).max().unwrap_or(0);
    let number_width = answer.lines.iter().map(|line| line.line).max().unwrap_or(0).to_string().len();
    let mut blocks = Vec::new();
    for run in answer.lines.chunk_by(|one, next| one.path == next.path && one.line < next.line) {
        let mut text = format!("{}\n", paint(PATH, format_args!("{}:{}", run[0].path, run[0].line)));
        for line in run {
            let gutter = format!("{:>number_width$}  {:label_width$}", line.line, label(line));
            text += &format!(
                "{}  {}\n",
                paint(if line.role == "seed" { NAME } else { DIM }, gutter),
                safe(&line.text)
            );
        }
        blocks.push(text);
    }
    blocks.extend(answer.incomplete.iter().map(|reason| format!("{}\n", paint(WARNING, reason))));
    blocks.join("\n")
}
