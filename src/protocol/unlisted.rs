//! What an answer about uses does not list: the places that cgd could not see into, and the guesses left out.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unlisted {
    /// The first few, likeliest first.
    pub unseen: Vec<UnseenPlace>,
    pub unseen_total: usize,
    /// How many rows `minClass` left out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub guesses_left_out: usize,
    /// Only an answer in text sums guesses up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guesses_summed: Vec<SummedGuesses>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnseenPlace {
    pub path: String,
    pub line: u32,
    pub why: Why,
    pub text: String,
    /// The qualified name of what it may use, in an answer about several symbols.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// The symbol itself, which the language calls without spelling it.
    Implicit,
    /// Code that cgd read, and bound to nothing.
    Unbound,
    /// A file that cgd does not parse.
    Unread,
    String,
}

/// Guesses of one cause, beyond the first few.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SummedGuesses {
    pub cause: String,
    pub count: usize,
    pub files: usize,
}

/// The least sure class of use to list. Saying `syntactic` lists every guess, with none summed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "")]
pub enum MinClass {
    Precise,
    Syntactic,
}

impl Why {
    pub fn as_str(self) -> &'static str {
        match self {
            Why::Implicit => "implicit",
            Why::Unbound => "unbound",
            Why::Unread => "unread",
            Why::String => "string",
        }
    }
}

impl Unlisted {
    pub fn is_empty(&self) -> bool {
        self.unseen_total == 0 && self.guesses_left_out == 0 && self.guesses_summed.is_empty()
    }

    /// The same, with no more than so many places.
    pub fn first(&self, count: usize) -> Unlisted {
        Unlisted { unseen: self.unseen.iter().take(count).cloned().collect(), ..self.clone() }
    }

    /// As lines of an answer. There are none if there is nothing to say.
    pub fn lines(&self) -> Vec<String> {
        let sum = |SummedGuesses { cause, count, files }: &SummedGuesses| {
            let files = if *files == 1 { "1 file".into() } else { format!("{files} files") };
            format!("{count} more guesses ({cause}) in {files}; minClass syntactic, or --guesses, lists them")
        };
        let mut lines: Vec<String> = self.guesses_summed.iter().map(sum).collect();
        lines.extend(
            (self.guesses_left_out > 0).then(|| format!("Guesses left out: {}", self.guesses_left_out)),
        );
        lines.extend((self.unseen_total > 0).then(|| format!("Not ruled out: {}", self.unseen_total)));
        lines.extend(self.unseen.iter().map(|UnseenPlace { path, line, why, text, symbol }| {
            let symbol = symbol.as_ref().map(|it| format!("  {it}")).unwrap_or_default();
            format!("  {path}:{line}  {}{symbol}  {text}", why.as_str())
        }));
        let more = self.unseen_total.saturating_sub(self.unseen.len());
        lines.extend(
            (more > 0 && !self.unseen.is_empty())
                .then(|| format!("  and {more} less likely; a text search finds them")),
        );
        lines
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
