//! Measures cgd against a baseline in the same run, and prints the table of `docs/performance.md`.
//!
//! `cargo bench --bench speed [-- CORPUS]`; the corpus is `rocksdb` unless named.

mod floor;
mod usage;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use usage::Usage;

const RUNS: usize = 3;
const MAX_TIMES_FLOOR: f64 = 4.0;
const MAX_MEGABYTES: f64 = 500.0;

fn main() -> ExitCode {
    let name = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let root = corpus(name.as_deref().unwrap_or("rocksdb"));
    let (mut floors, mut ratios, mut peaks) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let (files, floor) = floor::parse_all(&root);
        let index = cold_index(&root, files);
        floors.push(floor);
        ratios.push(index.cpu_seconds / floor);
        peaks.push(index.peak_megabytes);
    }
    let (floor, ratio, peak) = (median(floors), median(ratios), median(peaks));
    println!("| Measure | Median of {RUNS} | Target |\n|---|--:|--:|");
    println!("| floor: parse every file once, CPU time | {floor:.1} s | |");
    println!("| cold `cgctl index`, CPU time | {ratio:.2} × floor | ≤ {MAX_TIMES_FLOOR} × |");
    println!("| daemon's peak memory | {peak:.0} MB | ≤ {MAX_MEGABYTES} MB |");
    if ratio <= MAX_TIMES_FLOOR && peak <= MAX_MEGABYTES { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// What the daemon and `cgctl` use together, from the daemon's start until it has stored all and gone.
fn cold_index(root: &Path, files: usize) -> Usage {
    let daemon = Daemon::start();
    let before = Usage::of_children();
    let status: Value =
        serde_json::from_str(&run(daemon.cgctl().arg("-C").arg(root).args(["index", "--json"])))
            .expect("cgctl prints JSON");
    assert_eq!(status["files"], files, "cgd and the floor read the same files: {status}");
    daemon.stop();
    let after = Usage::of_children();
    Usage { cpu_seconds: after.cpu_seconds - before.cpu_seconds, ..after }
}

/// A daemon with an empty cache. It is our child, so that the kernel tells us what it used.
struct Daemon {
    home: TempDir,
    process: Child,
}

impl Daemon {
    fn start() -> Daemon {
        let home = tempfile::tempdir().expect("a temporary folder");
        let mut command = Command::new(env!("CARGO_BIN_EXE_cgd"));
        let process = command.env("CGD_HOME", home.path()).stderr(Stdio::null()).spawn().expect("cgd starts");
        let mut daemon = Daemon { home, process };
        while !daemon.cgctl().arg("status").output().expect("cgctl starts").status.success() {
            assert!(matches!(daemon.process.try_wait(), Ok(None)), "cgd ended before it listened");
        }
        daemon
    }

    fn cgctl(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cgctl"));
        command.env("CGD_HOME", self.home.path());
        command
    }

    fn stop(mut self) {
        run(self.cgctl().arg("stop"));
        self.process.wait().expect("cgd ends");
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.process.kill().ok();
    }
}

fn corpus(name: &str) -> PathBuf {
    run(Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/get_corpus.py")).arg(name)).trim().into()
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
