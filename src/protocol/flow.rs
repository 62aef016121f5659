//! The results of `cgctl def-use` and `cgctl slice`.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which way a slice goes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum SliceDirection {
    #[default]
    Both,
    Back,
    Fwd,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Chains {
    pub variable: String,
    pub function: String,
    pub path: String,
    /// By the line of the definition, then by that of the use.
    pub chains: Vec<Chain>,
    pub truncated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Chain {
    pub def: SourceLine,
    pub r#use: SourceLine,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SourceLine {
    pub line: u32,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SliceLines {
    pub function: String,
    /// The function's own lines, then the declarations that they use, then the hops.
    pub lines: Vec<SliceLine>,
    /// Why lines may be missing.
    pub incomplete: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SliceLine {
    pub path: String,
    pub line: u32,
    pub role: String,
    pub provenance: String,
    pub text: String,
}
