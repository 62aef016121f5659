//! The one error type that users see, and its one rendering.

use serde::{Deserialize, Serialize};

/// How long a client is told to wait before it asks again about a project that is being indexed.
const PENDING_RETRY_SECS: u32 = 2;

/// Why a question has no answer. The message names the cause and the next step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<Suggestion>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retryable: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after_secs: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidArgument,
    SymbolNotFound,
    NotCallableSymbol,
    FileNotFound,
    RevUnresolved,
    RepoNotFound,
    PrNotFound,
    RunNotFound,
    BudgetExceeded,
    GraphPending,
    Timeout,
    /// Also stands for a code that only a later version knows.
    #[serde(other)]
    GraphUnavailable,
}

/// A symbol or a file that the user may have meant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suggestion {
    pub text: String,
    pub path: String,
    pub line: u32,
}

impl Error {
    /// The code decides whether, and when, to try again.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            suggestions: Vec::new(),
            retryable: matches!(code, Code::GraphPending | Code::Timeout | Code::GraphUnavailable),
            retry_after_secs: (code == Code::GraphPending).then_some(PENDING_RETRY_SECS),
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub fn with_suggestions(self, suggestions: Vec<Suggestion>) -> Self {
        Self { suggestions, ..self }
    }

    /// The text of an MCP error result, and what `cgctl --json` prints.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an error holds only strings and numbers")
    }
}
