//! Tests of the real binaries, each with a daemon and a project of its own.

mod cli;
mod daemon;
mod harness;
mod layers;
mod mcp;
