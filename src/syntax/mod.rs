//! What the languages share for reading a file: its tree, recovery from unfinished edits, and the walk that
//! turns the tree into facts.

pub mod allocator;
pub mod body;
pub mod data;
pub mod heads;
pub mod http;
pub mod light;
pub mod lowering;
pub mod manifest;
pub mod nominal;
pub mod recovery;
mod tree;
pub mod walk;

pub(crate) use tree::names;
pub use tree::*;
