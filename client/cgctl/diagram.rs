//! Draws callers, callees and impact as Graphviz or Mermaid text. A guess is a dashed arrow.

use std::collections::HashMap;

use cgd::protocol::explore::Impact;
use cgd::protocol::{CallRow, Calls, SymbolRow};
use clap::ValueEnum;
use itertools::Itertools;

use crate::output::safe;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    /// Rows
    #[default]
    Text,
    /// A Graphviz graph
    Dot,
    /// A Mermaid flowchart
    Mermaid,
}

/// Its first node is the symbol that was asked about.
#[derive(Default)]
pub struct Diagram {
    /// The name and the file of each.
    nodes: Vec<(String, String)>,
    numbers: HashMap<String, usize>,
    arrows: Vec<Arrow>,
    /// What was left out.
    note: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
struct Arrow {
    from: usize,
    to: usize,
    /// Empty for a plain call.
    label: String,
    is_guess: bool,
}

pub fn callers(answer: &Calls) -> Diagram {
    let mut diagram = Diagram::about(&answer.symbol);
    for call in &answer.rows {
        let name = call.caller.as_deref().unwrap_or("(top level)");
        let from = diagram.node(call.caller_id.as_ref().unwrap_or(&call.path), name, &call.path);
        let label = if call.reference {
            "references"
        } else if call.through_base {
            "through a base"
        } else {
            ""
        };
        diagram.arrows.push(Arrow {
            from,
            to: 0,
            label: label.into(),
            is_guess: is_guess(call) || call.through_base,
        });
    }
    let (shown, total) = (answer.rows.len(), answer.total);
    diagram.note = (shown < total).then(|| format!("truncated: {shown} of {total} sites are drawn"));
    diagram
}

pub fn callees(answer: &Calls) -> Diagram {
    let mut diagram = Diagram::about(&answer.symbol);
    for call in &answer.rows {
        let (to, label) = match &call.target {
            Some(target) => (diagram.symbol(target), ""),
            None => (diagram.node(&call.text, &call.text, ""), call.class.as_str()),
        };
        diagram.arrows.push(Arrow { from: 0, to, label: label.into(), is_guess: is_guess(call) });
        for candidate in &call.candidates {
            let to = diagram.symbol(candidate);
            diagram.arrows.push(Arrow { from: 0, to, label: "may call".into(), is_guess: true });
        }
    }
    diagram
}

pub fn impact(answer: &Impact) -> Diagram {
    let mut diagram = Diagram::about(&answer.symbol);
    for row in &answer.affected {
        let to = diagram.node(&row.through_id, &row.through, "");
        let from = diagram.node(row.symbol_id.as_ref().unwrap_or(&row.path), &row.qualified_name, &row.path);
        let label = if row.relation == "calls" { String::new() } else { row.relation.clone() };
        diagram.arrows.push(Arrow {
            from,
            to,
            label,
            is_guess: row.class != "precise" || row.relation == "calls a base of",
        });
    }
    diagram.note = answer.truncated.then(|| "truncated: the search reached its limit".into());
    diagram
}

fn is_guess(call: &CallRow) -> bool {
    call.ambiguous || !["precise", "external"].contains(&call.class.as_str())
}

impl Diagram {
    fn about(symbol: &SymbolRow) -> Diagram {
        let mut diagram = Diagram::default();
        diagram.symbol(symbol);
        diagram
    }

    fn symbol(&mut self, symbol: &SymbolRow) -> usize {
        self.node(&symbol.symbol_id, &symbol.qualified_name, &symbol.path)
    }

    fn node(&mut self, key: &str, name: &str, path: &str) -> usize {
        *self.numbers.entry(key.into()).or_insert_with(|| {
            self.nodes.push((name.into(), path.into()));
            self.nodes.len() - 1
        })
    }

    pub fn dot(&self) -> String {
        let nodes = self.nodes.iter().enumerate().map(|(number, (name, path))| {
            let label =
                [name, path].into_iter().filter(|it| !it.is_empty()).map(|it| dot_text(it)).join("\\n");
            format!("  n{number} [label=\"{label}\"{}];\n", if number == 0 { ", penwidth=2" } else { "" })
        });
        let arrows = self.arrows.iter().unique().map(|Arrow { from, to, label, is_guess }| {
            let label = (!label.is_empty()).then(|| format!("label=\"{}\"", dot_text(label)));
            let attributes = label.into_iter().chain(is_guess.then(|| "style=dashed".into())).join(", ");
            let attributes = if attributes.is_empty() { attributes } else { format!(" [{attributes}]") };
            format!("  n{from} -> n{to}{attributes};\n")
        });
        let note = self.note.iter().map(|note| format!("  label=\"{note}\";\n"));
        let body: String = nodes.chain(arrows).chain(note).collect();
        format!("digraph {{\n  rankdir=LR;\n  node [shape=box];\n{body}}}\n")
    }

    pub fn mermaid(&self) -> String {
        let nodes = self.nodes.iter().enumerate().map(|(number, (name, path))| {
            let place = if path.is_empty() { String::new() } else { format!(" ({})", mermaid_text(path)) };
            format!("  n{number}[\"{}{place}\"]\n", mermaid_text(name))
        });
        let arrows = self.arrows.iter().unique().map(|Arrow { from, to, label, is_guess }| {
            let label =
                if label.is_empty() { String::new() } else { format!("|\"{}\"|", mermaid_text(label)) };
            format!("  n{from} {}{label} n{to}\n", if *is_guess { "-.->" } else { "-->" })
        });
        let note = self.note.iter().map(|note| format!("  note>\"{note}\"]\n"));
        format!(
            "flowchart LR\n{}  style n0 stroke-width:3px\n",
            nodes.chain(arrows).chain(note).collect::<String>()
        )
    }
}

/// Graphviz reads entities in a label, as well as backslashes.
fn dot_text(text: &str) -> String {
    safe(text).replace('\n', "\\n").replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Mermaid reads a label as HTML and Markdown, so all but plain characters go by number.
fn mermaid_text(text: &str) -> String {
    let text = safe(text);
    let spelled = text.char_indices().map(|(offset, character)| {
        let is_inside_word = text[..offset].ends_with(char::is_alphanumeric)
            && text[offset + character.len_utf8()..].starts_with(char::is_alphanumeric);
        let is_plain = character.is_alphanumeric()
            || " .:/(),".contains(character)
            || (character == '_' && is_inside_word);
        if is_plain { character.to_string() } else { format!("#{};", u32::from(character)) }
    });
    spelled.collect()
}
