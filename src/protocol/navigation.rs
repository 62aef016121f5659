//! The results of the `navigate` tools, which `cgctl` shows too, and the columns that their rows read as.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::SymbolRow;
use super::unlisted::Unlisted;

/// Some or all of the rows that answer a question.
#[derive(Debug, Serialize, Deserialize)]
pub struct Listing<Row> {
    /// What the rows are.
    pub title: String,
    /// How many rows there are before an offset, a limit or a budget applies.
    pub total: usize,
    /// Whether more rows follow these.
    pub truncated: bool,
    /// Why there are no rows, or what they leave out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub rows: Vec<Row>,
    /// The shell lines that run the tests in the rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commands: Option<Vec<String>>,
    /// The edits in the rows, for `git apply`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
    /// For a list of uses.
    #[serde(flatten)]
    pub unlisted: Option<Unlisted>,
}

/// One line of an answer in text.
#[derive(Default)]
pub struct Columns {
    pub place: String,
    pub role: String,
    pub name: String,
    pub detail: String,
    /// Why the line is less than sure, or less than direct.
    pub caveats: Vec<String>,
}

pub trait Row {
    fn lines(&self) -> Vec<Columns>;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ReferenceRow {
    pub path: String,
    pub line: u32,
    pub access: String,
    pub class: String,
    /// The qualified name of the enclosing symbol.
    pub r#in: Option<String>,
    pub text: String,
    /// The base's method that is called here, which the symbol overrides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
    /// What makes the use, if the source does not spell it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImplementationRow {
    pub path: String,
    pub line: u32,
    pub name: String,
    pub kind: String,
    pub class: String,
    /// `override`, `inheritance`, `structural` or `stored`.
    pub relation: String,
    /// The type by way of which it is related, unless directly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
    /// The `path:line` that first stores it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored_at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum DependencyRow {
    Reached(Reached),
    Folder(FolderRow),
    Landmark(Landmark),
}

/// A file, or a folder with the nearest of its files.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reached {
    pub path: String,
    /// Of the directive by which the search came to it.
    pub line: u32,
    /// Each file imports the next.
    pub chain: Vec<String>,
    /// The line on which it does.
    pub chain_lines: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
    /// Whether the chain has a directive that this platform does not compile.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub other_platform: bool,
}

/// A folder in the map of a project.
#[derive(Debug, Serialize, Deserialize)]
pub struct FolderRow {
    pub path: String,
    pub line: u32,
    pub kind: String,
    pub files: usize,
    /// The folders that its files import from, the most imported first.
    pub uses: Vec<String>,
}

/// An entry point or a much used symbol in the map of a project.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Landmark {
    pub path: String,
    pub line: u32,
    pub kind: String,
    pub name: Option<String>,
    /// At least this many other files use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used_by: Option<usize>,
}

/// Its own place is that of its first call.
#[derive(Debug, Serialize, Deserialize)]
pub struct PathRow {
    pub path: String,
    pub line: u32,
    pub steps: Vec<PathStep>,
}

/// One call: where it is written, and the function that it leads to.
#[derive(Debug, Serialize, Deserialize)]
pub struct PathStep {
    pub name: String,
    pub path: String,
    pub line: u32,
    pub class: String,
    /// Whether what runs is settled only at run time.
    pub indirect: bool,
    /// The virtual method or the function pointer that an indirect call names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TextRow {
    pub path: String,
    pub line: u32,
    /// `code`, `comment`, `string`, `format` for a string that can have made the text, or `text` in a file that is
    /// not parsed.
    pub kind: String,
    /// The qualified name of the enclosing symbol.
    pub r#in: Option<String>,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TestRow {
    pub path: String,
    pub line: u32,
    /// As its runner knows it.
    pub name: String,
    pub class: String,
    /// From what the test uses to what was asked about.
    pub via: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct EditRow {
    pub path: String,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
    /// What takes the place of the name.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct UnreferencedRow {
    #[serde(flatten)]
    pub symbol: SymbolRow,
    /// Shared by the symbols that only use each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LocatedRow {
    #[serde(flatten)]
    pub symbol: SymbolRow,
    pub why: String,
}

impl Row for LocatedRow {
    fn lines(&self) -> Vec<Columns> {
        let SymbolRow { path, line, kind, qualified_name, .. } = &self.symbol;
        vec![Columns { detail: self.why.clone(), ..Columns::new(path, *line, kind, qualified_name) }]
    }
}

impl Row for TestRow {
    fn lines(&self) -> Vec<Columns> {
        let detail = match &self.via[..] {
            [] => String::new(),
            [first, between @ .., last] if between.len() > 2 => {
                format!("via {first} -> {} more -> {last}", between.len())
            }
            via => format!("via {}", via.join(" -> ")),
        };
        vec![Columns {
            detail,
            caveats: caveats(&self.class, &None),
            ..Columns::new(&self.path, self.line, "", &self.name)
        }]
    }
}

impl Row for EditRow {
    fn lines(&self) -> Vec<Columns> {
        vec![Columns {
            place: format!("{}:{}:{}", self.path, self.line, self.column),
            name: self.text.clone(),
            ..Columns::default()
        }]
    }
}

impl Row for UnreferencedRow {
    fn lines(&self) -> Vec<Columns> {
        let (SymbolRow { path, line, kind, qualified_name, .. }, group) = (&self.symbol, self.group);
        vec![Columns {
            detail: group.map(|it| format!("group {it}")).unwrap_or_default(),
            ..Columns::new(path, *line, kind, qualified_name)
        }]
    }
}

impl Row for ReferenceRow {
    fn lines(&self) -> Vec<Columns> {
        vec![Columns {
            detail: self.text.clone(),
            caveats: self.origin.iter().cloned().chain(caveats(&self.class, &self.through)).collect(),
            ..Columns::new(&self.path, self.line, &self.access, enclosing(&self.r#in))
        }]
    }
}

impl Row for ImplementationRow {
    fn lines(&self) -> Vec<Columns> {
        let detail = match (&self.stored_at, &self.through) {
            (Some(place), _) => format!("stored at {place}"),
            (_, Some(ty)) => format!("through {ty}"),
            _ if self.relation == "structural" && self.class == "precise" => "fits by its methods".into(),
            _ if self.relation == "structural" => "fits by the names of its members".into(),
            _ => String::new(),
        };
        let caveats = caveats(&self.class, &None);
        vec![Columns { detail, caveats, ..Columns::new(&self.path, self.line, &self.kind, &self.name) }]
    }
}

impl Row for DependencyRow {
    fn lines(&self) -> Vec<Columns> {
        vec![match self {
            DependencyRow::Reached(reached) => reached.columns(),
            DependencyRow::Folder(FolderRow { path, files, uses, .. }) => Columns {
                place: format!("{path}/"),
                role: counted_files(*files),
                detail: if uses.is_empty() { String::new() } else { format!("uses {}", uses.join(", ")) },
                ..Columns::default()
            },
            DependencyRow::Landmark(Landmark { path, line, kind, name, used_by }) => Columns {
                detail: used_by.map(|files| format!("in {}", counted_files(files))).unwrap_or_default(),
                ..Columns::new(path, *line, &kind.replace('_', " "), name.as_deref().unwrap_or_default())
            },
        }]
    }
}

impl Reached {
    fn columns(&self) -> Columns {
        let hops = self.chain.iter().zip(&self.chain_lines).map(|(path, line)| format!("{path}:{line}"));
        Columns {
            place: if self.files.is_some() { format!("{}/", self.path) } else { self.path.clone() },
            role: self.files.map(counted_files).unwrap_or_default(),
            detail: hops.chain(self.chain.last().cloned()).join(" -> "),
            caveats: self.other_platform.then(|| "other platform".into()).into_iter().collect(),
            ..Columns::default()
        }
    }
}

impl Row for PathRow {
    fn lines(&self) -> Vec<Columns> {
        let step = |(number, step): (usize, &PathStep)| {
            let through = step.through.iter().map(|slot| format!("indirect, through {slot}"));
            Columns {
                caveats: through.chain(caveats(&step.class, &None)).collect(),
                ..Columns::new(&step.path, step.line, &format!("{number}."), &step.name)
            }
        };
        std::iter::once(Columns::default()).chain((1..).zip(&self.steps).map(step)).collect()
    }
}

impl Row for TextRow {
    fn lines(&self) -> Vec<Columns> {
        let around = if self.kind == "text" { "" } else { enclosing(&self.r#in) };
        let columns = Columns::new(&self.path, self.line, &self.kind, around);
        vec![Columns { detail: self.text.clone(), ..columns }]
    }
}

impl Columns {
    fn new(path: &str, line: u32, role: &str, name: &str) -> Columns {
        Columns {
            place: format!("{path}:{line}"),
            role: role.into(),
            name: name.into(),
            ..Columns::default()
        }
    }

    /// The caveats, each in brackets.
    pub fn marks(&self) -> String {
        self.caveats.iter().map(|caveat| format!("[{caveat}]")).join(" ")
    }
}

fn caveats(class: &str, through: &Option<String>) -> Vec<String> {
    let doubt = (class != "precise").then(|| class.to_owned());
    through.iter().map(|base| format!("through {base}")).chain(doubt).collect()
}

fn enclosing(symbol: &Option<String>) -> &str {
    symbol.as_deref().unwrap_or("(top level)")
}

fn counted_files(files: usize) -> String {
    format!("{files} file{}", if files == 1 { "" } else { "s" })
}
