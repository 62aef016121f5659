//! The results of `cgctl explore` and `cgctl impact`, from which their tools' text is made too.

use serde::{Deserialize, Serialize};

use super::navigation::PathStep;
use super::unlisted::Unlisted;
use super::{SourceLine, SymbolRow};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Explored {
    pub query: String,
    pub flows: Vec<FlowRow>,
    pub blast_radius: Vec<BlastRow>,
    /// Those of the best symbols first.
    pub files: Vec<ExploredFile>,
    /// What matched too, but whose source is not shown.
    pub related: Vec<SymbolRow>,
    /// What was cut, and how to get it.
    pub notes: Vec<String>,
}

/// A chain of calls.
#[derive(Debug, Serialize, Deserialize)]
pub struct FlowRow {
    pub from: SymbolRow,
    pub steps: Vec<FlowStep>,
    /// Whether it is another way between two symbols that an earlier row joins.
    pub alternative: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FlowStep {
    pub call: PathStep,
    pub callee: SymbolRow,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BlastRow {
    pub symbol: SymbolRow,
    /// How many functions call it or hand it on; for a type or a variable, use it.
    pub callers: usize,
    /// Those with the most calls first. Tests are apart.
    pub files: Vec<String>,
    pub test_files: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExploredFile {
    pub path: String,
    pub language: String,
    pub symbols: Vec<SymbolRow>,
    /// In order. Where a number is skipped inside a symbol, lines were cut.
    pub lines: Vec<SourceLine>,
}

impl ExploredFile {
    /// Each line, after what to say of the lines skipped before it.
    pub fn lines_and_gaps(&self) -> impl Iterator<Item = (Option<String>, &SourceLine)> {
        let previous = std::iter::once(None).chain(self.lines.iter().map(|line| Some(line.line)));
        previous.zip(&self.lines).map(|(previous, line)| {
            let first = previous.map(|number| number + 1).filter(|&first| first < line.line);
            let gap = first.map(|first| match self.is_inside_a_symbol(first) {
                true => format!("... lines {first}-{} cut", line.line - 1),
                false => "...".to_owned(),
            });
            (gap, line)
        })
    }

    pub fn is_cut(&self) -> bool {
        self.lines
            .windows(2)
            .any(|pair| pair[0].line + 1 < pair[1].line && self.is_inside_a_symbol(pair[0].line + 1))
    }

    fn is_inside_a_symbol(&self, line: u32) -> bool {
        self.symbols.iter().any(|symbol| (symbol.start_line..=symbol.end_line).contains(&line))
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Impact {
    pub symbol: SymbolRow,
    pub depth: usize,
    /// Nearest first, then by path and line.
    pub affected: Vec<AffectedRow>,
    /// The affected that are tests. If there are none, the nearest tests past the depth.
    pub tests: Vec<AffectedRow>,
    /// Whether a limit on the work ended the search early.
    pub truncated: bool,
    #[serde(flatten)]
    pub unlisted: Unlisted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AffectedRow {
    pub path: String,
    pub line: u32,
    pub name: String,
    pub qualified_name: String,
    /// `None` for code at the top of a file.
    pub symbol_id: Option<String>,
    pub depth: usize,
    /// `calls`, `overrides`, `extends`, `uses type` and so on: what it does to `through`.
    pub relation: String,
    /// The qualified name of the symbol one step nearer.
    pub through: String,
    pub through_id: String,
    /// The line of the call or the use.
    pub site_line: u32,
    pub class: String,
}
