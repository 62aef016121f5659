//! Measures cgd against baselines taken in the same run, and prints the tables of `docs/performance.md`.
//! It checks every answer that it times, and fails if a figure misses its target. Linux only.

mod baselines;
mod cold;
#[path = "../common/mod.rs"]
mod common;
mod daemon;
mod linux;
mod mcp;
mod peer;
mod rocksdb;
mod saves;
mod table;
mod tree;
mod usage;
mod warm;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use table::Table;

#[derive(Parser)]
struct Options {
    /// How many times each figure is measured. The table gives the median.
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Measure at scale instead, on a copy of this unpacked Linux source.
    #[arg(long, value_name = "DIR")]
    linux: Option<PathBuf>,
    /// Compare with this `codegraph` program instead, on LevelDB and RxJS.
    #[arg(long, value_name = "PROGRAM", conflicts_with = "linux")]
    codegraph: Option<PathBuf>,
    /// Measure only a cold index, of each of these corpora or folders.
    #[arg(long, value_name = "CORPUS", num_args = 1.., conflicts_with_all = ["linux", "codegraph"])]
    cold: Vec<String>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let mut table = Table::default();
    for round in 1..=options.rounds {
        eprintln!("round {round} of {}", options.rounds);
        match (&options.linux, &options.codegraph) {
            (Some(source), _) => linux::measure(&mut table, source),
            (_, Some(program)) => peer::measure(&mut table, program),
            _ if !options.cold.is_empty() => cold::measure(&mut table, &options.cold),
            _ => rocksdb::measure(&mut table),
        }
    }
    print!("{table}");
    if table.meets_targets() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
