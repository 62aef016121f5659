//! The library behind `cgd`, `cgd-client` and `cgctl`.
//!
//! It is internal to those binaries: nothing here is a stable API. Programs should use the MCP tools
//! or `cgctl --json`. `docs/architecture.md` maps the modules.

pub mod cancel;
pub mod config;
pub mod facts;
pub mod flow;
pub mod git;
pub mod index;
pub mod lang;
pub mod paths;
pub mod platform;
pub mod project;
pub mod protocol;
pub mod query;
pub mod resolve;
pub mod review;
pub mod source;
pub mod store;
pub mod syntax;
pub mod tools;
