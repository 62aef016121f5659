//! What comparing two or more trees gives: the graph diff, findings, and the check of uncommitted edits.

use super::unlisted::Unlisted;
use serde::{Deserialize, Serialize};

/// What differs between two trees. Each list is in order of file and line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diff {
    pub symbols_added: Vec<DiffSymbol>,
    pub symbols_removed: Vec<DiffSymbol>,
    /// Always empty: a rename is a removal and an addition.
    pub renamed: Vec<Changed<DiffSymbol>>,
    pub resignatured: Vec<Changed<DiffSymbol>>,
    /// The functions and macros that read differently under the same signature.
    #[serde(default)]
    pub bodies_changed: Vec<DiffSymbol>,
    pub calls_added: Vec<DiffCall>,
    pub calls_removed: Vec<DiffCall>,
    /// Calls that read as they did, and bind to something else.
    pub calls_retargeted: Vec<Changed<DiffCall>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changed<T> {
    pub before: T,
    pub after: T,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffSymbol {
    pub file: String,
    pub short: String,
    /// `file::qualified name`.
    pub full: String,
    pub kind: String,
    pub line: u32,
    pub line_end: u32,
    /// Each parameter's name and type, as written. Either may be empty.
    pub params: Vec<(String, String)>,
    /// A function's result type, as written.
    pub ret: Option<String>,
    pub signature: String,
}

impl DiffSymbol {
    pub fn qualified_name(&self) -> &str {
        self.full.strip_prefix(&self.file).and_then(|rest| rest.strip_prefix("::")).unwrap_or(&self.full)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffCall {
    pub caller_file: String,
    /// Empty for code at the top of a file.
    pub caller_short: String,
    /// `file::qualified name` or, for a callee that is not the project's, its text.
    pub callee_full: String,
    pub callee_file: Option<String>,
    /// Where the callee's name is declared.
    pub callee_line: Option<u32>,
    pub line: u32,
    /// The binding's class: `precise`, `syntactic`, `external` or `unresolved`.
    pub prov: String,
}

/// A fault or a hazard that a change brings. The file and the line are those of the tree that was examined.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// A number in decimal. It covers no line and no commit, so a rebase keeps it.
    pub fingerprint: String,
    pub layer: u8,
    pub kind: FindingKind,
    pub class: FindingClass,
    /// True exactly for [`FindingClass::Blocking`].
    pub blocking: bool,
    pub provenance: Provenance,
    pub precise: bool,
    pub subject: Subject,
    pub file: String,
    pub line: Option<u32>,
    pub language: Option<String>,
    /// The qualified name of the symbol that it is about.
    pub symbol: Option<String>,
    pub message: String,
    pub evidence: Vec<Evidence>,
    /// The conflicted file that it rests on.
    pub shadowed_by: Option<String>,
}

impl Finding {
    /// Whether it should fail a pipeline.
    pub fn gates(&self) -> bool {
        self.blocking || (self.class == FindingClass::Review && self.precise)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    TextualConflict,
    /// A reference binds to something else, or to nothing though its definition still exists.
    BrokenReference,
    DeletedDependency,
    SignatureDrift,
    DuplicateDefinition,
    /// A request whose route is gone.
    BrokenRoute,
    /// New code names what does not exist.
    UnknownName,
    /// One side changes a function, and the other adds a caller.
    InterferenceDataflow,
    /// Both sides change one function.
    InterferenceConfluence,
    /// One side changes a method, and the other adds an override.
    InterferenceOverride,
}

impl FindingKind {
    pub fn as_str(self) -> &'static str {
        match self {
            FindingKind::TextualConflict => "textual-conflict",
            FindingKind::BrokenReference => "broken-reference",
            FindingKind::DeletedDependency => "deleted-dependency",
            FindingKind::SignatureDrift => "signature-drift",
            FindingKind::DuplicateDefinition => "duplicate-definition",
            FindingKind::BrokenRoute => "broken-route",
            FindingKind::UnknownName => "unknown-name",
            FindingKind::InterferenceDataflow => "interference-dataflow",
            FindingKind::InterferenceConfluence => "interference-confluence",
            FindingKind::InterferenceOverride => "interference-override",
        }
    }

    /// 0 for text, 1 for names and signatures, 2 for behaviour.
    pub fn layer(self) -> u8 {
        match self {
            FindingKind::TextualConflict => 0,
            FindingKind::BrokenReference
            | FindingKind::DeletedDependency
            | FindingKind::SignatureDrift
            | FindingKind::DuplicateDefinition
            | FindingKind::BrokenRoute
            | FindingKind::UnknownName => 1,
            _ => 2,
        }
    }
}

/// Gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingClass {
    Blocking,
    /// The head has the fault by itself.
    Review,
    /// It would block, but there is a guess in it.
    Warning,
    /// It rests on a file that has a conflict.
    Shadowed,
    Advisory,
}

impl FindingClass {
    pub fn as_str(self) -> &'static str {
        match self {
            FindingClass::Blocking => "blocking",
            FindingClass::Review => "review",
            FindingClass::Warning => "warning",
            FindingClass::Shadowed => "shadowed",
            FindingClass::Advisory => "advisory",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    Precise,
    Syntactic,
    Git,
}

impl Provenance {
    pub fn as_str(self) -> &'static str {
        match self {
            Provenance::Precise => "precise",
            Provenance::Syntactic => "syntactic",
            Provenance::Git => "git",
        }
    }
}

/// What stands at a finding's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Call,
    Reference,
    Import,
    Override,
    Definition,
    File,
}

impl Subject {
    pub fn as_str(self) -> &'static str {
        match self {
            Subject::Call => "call",
            Subject::Reference => "reference",
            Subject::Import => "import",
            Subject::Override => "override",
            Subject::Definition => "definition",
            Subject::File => "file",
        }
    }
}

/// What one tree shows, at a file and line of that tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub side: Side,
    pub file: String,
    pub line: Option<u32>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Base,
    Target,
    Head,
    Worktree,
}

impl Side {
    pub fn as_str(self) -> &'static str {
        match self {
            Side::Base => "base",
            Side::Target => "target",
            Side::Head => "head",
            Side::Worktree => "worktree",
        }
    }
}

/// What the uncommitted edits are, and what they break.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    pub base: String,
    /// How many rows there are before an offset or a budget applies.
    pub total: usize,
    pub blocking_total: usize,
    pub changed_total: usize,
    pub truncated: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub unlisted: Unlisted,
    pub changed: Vec<EditedSymbol>,
    pub rows: Vec<CheckRow>,
}

impl Checked {
    /// For the symbols, and for the rows.
    pub fn headings(&self) -> [String; 2] {
        let findings = match self.total {
            0 => "Findings: 0; nothing was found broken, from source alone".into(),
            total => format!("Findings: {total}, of which {} blocking", self.blocking_total),
        };
        [format!("Symbols edited since {}: {}", self.base, self.changed_total), findings]
    }
}

/// A finding, with less than a review says of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckRow {
    pub path: String,
    pub line: u32,
    pub kind: FindingKind,
    pub subject: Subject,
    pub blocking: bool,
    pub provenance: Provenance,
    pub message: String,
    /// A tool's answer leaves out this and the evidence, to hold more rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
}

impl CheckRow {
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    pub fn class(&self) -> FindingClass {
        if self.blocking { FindingClass::Blocking } else { FindingClass::Warning }
    }
}

/// A symbol whose text an edit changed, comments and layout aside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditedSymbol {
    /// For a removed symbol, its place in the base.
    pub path: String,
    pub line: u32,
    /// Qualified.
    pub name: String,
    pub kind: String,
    pub change: Edit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Added,
    Removed,
    Signature,
    /// A body, or a value.
    Body,
}

impl Edit {
    pub fn as_str(self) -> &'static str {
        match self {
            Edit::Added => "added",
            Edit::Removed => "removed",
            Edit::Signature => "signature",
            Edit::Body => "body",
        }
    }
}
