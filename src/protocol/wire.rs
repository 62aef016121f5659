//! The messages on a connection, one JSON value a line.
//!
//! A client sends [`Hello`] and reads [`Welcome`]. Then it speaks MCP, or sends [`Request`]s one at a
//! time. Unknown fields are ignored, so that versions can meet: add to these types, never rename.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Error, Progress};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The argument by which any tool call may name its project.
pub const PROJECT_PATH: &str = "projectPath";

/// The longest line that the daemon reads.
pub const MAX_MESSAGE_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "speak", rename_all = "snake_case")]
pub enum Hello {
    Control,
    Mcp {
        root: Option<PathBuf>,
        tools: Option<String>,
        /// Whether the root is only the working folder, with no mark of a project.
        #[serde(default)]
        is_guess: bool,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Welcome {
    pub build: Build,
    pub pid: u32,
    pub service: bool,
    /// What was wrong with the hello. The connection ends after it.
    pub refusal: Option<Error>,
}

/// Builds are ordered by version, then by the time of the daemon's file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Build {
    pub version: Vec<u64>,
    pub modified_millis: u64,
}

impl Build {
    /// The build of a `cgd` that came with the running program.
    pub fn of(program: &Path) -> Self {
        let modified = program.metadata().and_then(|metadata| metadata.modified());
        let age = modified.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self {
            version: VERSION.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect(),
            modified_millis: age.map_or(0, |age| age.as_millis() as u64),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Answered with a `Status`.
    Status,
    /// Answered by the end of the connection, when the daemon exits.
    Stop,
    /// Answered with a `ProjectStatus`, once the project is current.
    Index { root: PathBuf },
    /// Answered with the tool's text.
    Call { root: Option<PathBuf>, tool: String, arguments: Map<String, Value> },
    /// Answered with the question's result.
    Ask { root: PathBuf, question: Value },
    /// Answered with chunks, at the pace at which the client reads them, and then the result.
    Stream { root: PathBuf, question: Value },
    /// Answered with the management command's JSON.
    Manage { root: Option<PathBuf>, payload: Map<String, Value> },
    /// Answered with the address of the management page.
    Page {
        root: Option<PathBuf>,
        /// Whether the address is to work once, since others may see it.
        #[serde(default)]
        once: bool,
    },
}

/// `Done` or `Failed` ends the answer to a request.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Progress(Progress),
    /// Whole lines of JSON.
    Chunk(String),
    /// Text, so that a long answer is never built as a tree.
    Done(Box<RawValue>),
    Failed(Error),
}

/// The one line that a detached daemon prints for the client that started it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    Listening,
    LostRace,
    Failed(String),
}

pub fn encode(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// The content of [`Reply::Done`].
pub fn raw(answer: impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(&answer).expect("an answer holds only strings and numbers")
}
