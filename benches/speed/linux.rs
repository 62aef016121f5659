//! One round at scale.

use std::path::Path;

use serde_json::json;

use crate::common::corpus;
use crate::daemon::Daemon;
use crate::mcp::Question;
use crate::table::{FLOORS, MEGABYTES, SECONDS, Table, Unit};
use crate::tree::Tree;
use crate::{baselines, saves};

/// About 1,000 lines long, as RocksDB's is.
const SAVED_FILE: &str = "kernel/params.c";
const DEADLINE_SECONDS: f64 = 20.0;

pub fn measure(table: &mut Table, source: &Path) {
    let (tree, daemon) = (Tree::copy(source), Daemon::with_empty_cache());
    let cold = daemon.index(&tree.root);
    let mut host = daemon.connect(&tree.root);
    let arguments = json!({"at": "include/linux/slab.h:kmalloc", "pathPrefix": "virt/"});
    let callers =
        host.time(&Question { tool: "graph_callers", arguments, expected: "virt/kvm/kvm_main.c".into() });
    let save = saves::time(&mut host, &tree, SAVED_FILE);
    let peak = daemon.peak_megabytes();
    let (small_save, floor) = (save_on_rocksdb(), baselines::floor(&tree.root, &cold.status));

    table.record("files indexed", cold.status["files"].as_f64().expect("a count"), Unit::new(""));
    table.record(
        "files skipped",
        cold.status["skipped"].as_array().map_or(0, Vec::len) as f64,
        Unit::new(""),
    );
    table.record("floor, CPU time", floor, SECONDS);
    table.record("cold `cgctl index`, CPU time", cold.cpu_seconds / floor, FLOORS.at_most(2.0));
    table.record("daemon's peak memory", peak, MEGABYTES.at_most(2500.0));
    table.record("the store on disk", daemon.stored_megabytes(), MEGABYTES);
    table.record("first query for all callers of `kmalloc`", callers, SECONDS.at_most(DEADLINE_SECONDS));
    table.record("a save, to its callers", save / small_save, Unit::new("× RocksDB's").at_most(2.0));
}

fn save_on_rocksdb() -> f64 {
    let (tree, daemon) = (Tree::copy(&corpus("rocksdb")), Daemon::with_empty_cache());
    daemon.index(&tree.root);
    saves::time(&mut daemon.connect(&tree.root), &tree, saves::ROCKSDB_FILE)
}
