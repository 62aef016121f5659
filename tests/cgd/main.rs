//! Tests of the real binaries, each with a daemon and a project of its own.

mod harness;
