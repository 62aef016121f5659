//! Tests of the real binaries, each with a daemon and a project of its own.

mod cli;
mod daemon;
mod files;
mod freshness;
mod harness;
mod languages;
mod layers;
mod mcp;
mod store;
