//! One round of a cold index of some corpora.

use crate::baselines;
use crate::common::corpus;
use crate::daemon::Daemon;
use crate::table::{FLOORS, MEGABYTES, SECONDS, Table};
use crate::tree::Tree;

pub fn measure(table: &mut Table, corpora: &[String]) {
    for name in corpora {
        let folder = if name.contains('/') { name.into() } else { corpus(name) };
        let (tree, daemon) = (Tree::copy(&folder), Daemon::with_empty_cache());
        let cold = daemon.index(&tree.root);
        let floor = baselines::floor(&tree.root, &cold.status);
        table.record(&format!("{name}: floor, CPU time"), floor, SECONDS);
        table.record(
            &format!("{name}: cold `cgctl index`, CPU time"),
            cold.cpu_seconds / floor,
            FLOORS.at_most(1.75),
        );
        table.record(&format!("{name}: daemon's peak memory"), daemon.peak_megabytes(), MEGABYTES);
    }
}
