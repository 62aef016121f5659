//! What `cgctl` asks about a project, and the results. `cgctl --json` prints a result as it is here.

use serde::{Deserialize, Serialize};

use super::SliceDirection;
use super::unlisted::{MinClass, Unlisted};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "about", rename_all = "snake_case")]
pub enum Question {
    /// Answered by a [`FileSymbols`].
    Symbols { file: String, kind: Option<String> },
    /// Answered by a [`Matches`].
    Search { query: String, kind: Option<String>, limit: usize },
    /// Answered by a [`Shown`].
    Show { symbol: String },
    /// Answered by a [`Calls`].
    Callers { symbol: String, selection: Selection },
    /// Answered by a [`Calls`].
    Callees { symbol: String },
    /// Answered by a [`super::explore::Explored`].
    Explore { query: String, max_files: Option<usize> },
    /// Answered by a [`super::explore::Impact`].
    Impact { symbol: String, depth: usize, min_class: Option<MinClass> },
    /// The arguments of a `navigate` tool. Answered by a [`super::navigation::Listing`] of its rows.
    Navigate { tool: String, arguments: serde_json::Map<String, serde_json::Value>, limit: Option<usize> },
    /// Answered by a [`super::review::Checked`].
    Check { base: String },
    /// The lines around one that is in no symbol. Answered by a [`Shown`], with the file for its symbol.
    Around { file: String, line: u32 },
    /// Answered by a [`Chains`].
    DefUse { variable: String, function: String },
    /// Answered by a [`SliceLines`].
    Slice { at: String, direction: SliceDirection, hops: usize },
    /// Answered by chunks of whole JSON lines, and then `null`.
    Export { rows: Export },
    /// Answered by the tool's text.
    Tool { tool: String, arguments: serde_json::Map<String, serde_json::Value> },
    /// Answered by a [`super::review::Diff`]. An empty revision is the working tree.
    Diff { from: String, to: String, scope: super::report::DiffScope },
    /// Answered by a [`super::report::Report`].
    Review { request: super::report::ReviewRequest },
    /// Answered as the question is, but about a revision. A daemon that knows no revisions refuses it.
    At { rev: String, question: Box<Question> },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Export {
    Routes,
    Calls,
    References,
    Symbols,
}

/// Which rows of a list of uses are wanted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Selection {
    pub offset: usize,
    pub limit: Option<usize>,
    pub path_prefix: Option<String>,
    pub exclude_tests: bool,
    pub min_class: Option<MinClass>,
    /// Whether the answer is for reading, so that many guesses of one cause are summed up.
    pub is_for_reading: bool,
    /// How many unseen places to give, if not the usual few.
    pub unseen_limit: Option<usize>,
}

/// One declaration or definition of a symbol.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SymbolRow {
    pub path: String,
    pub name: String,
    pub qualified_name: String,
    pub kind: String,
    /// Where the name stands.
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub definition: bool,
    pub symbol_id: String,
    pub signature: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub test: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileSymbols {
    pub path: String,
    pub symbols: Vec<SymbolRow>,
    /// Lines that the parser could not make sense of, as inclusive ranges.
    pub unread_lines: Vec<(u32, u32)>,
}

/// Best first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Matches {
    pub symbols: Vec<SymbolRow>,
    pub truncated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    pub symbol: SymbolRow,
    /// The symbol's lines, from its `start_line`.
    pub source: Vec<String>,
    pub other_declarations: Vec<SymbolRow>,
}

/// The calls into a symbol, or out of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Calls {
    pub symbol: SymbolRow,
    /// How many rows there are before the offset and the limit apply.
    pub total: usize,
    pub offset: usize,
    pub rows: Vec<CallRow>,
    /// For callers.
    #[serde(flatten)]
    pub unlisted: Option<Unlisted>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallRow {
    pub path: String,
    pub line: u32,
    /// The callee as written.
    pub text: String,
    /// The qualified name of the enclosing symbol.
    pub caller: Option<String>,
    pub caller_id: Option<String>,
    pub class: String,
    pub basis: Vec<String>,
    /// What makes the call, if the source does not spell it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// Whether a candidate is as likely as the target.
    pub ambiguous: bool,
    /// Whether the function is named here without being called.
    pub reference: bool,
    /// Whether the target is a base's method, which the symbol asked about overrides.
    pub through_base: bool,
    pub target: Option<SymbolRow>,
    /// Overrides, rival overloads and other definitions. Given for callees only.
    pub candidates: Vec<SymbolRow>,
}
