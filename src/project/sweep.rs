//! Finds by stat alone what may have changed, for a tree that has no watches and for files that raise no event.
//!
//! A folder whose stamp holds has the entries that it had, so it is not listed, and what is ignored in it costs nothing.

use std::fs;
use std::path::Path;

use super::notices::{Look, Notices};
use super::workers::Meter;
use crate::protocol::Phase;
use crate::source::Stamp;

/// Fewer paths do not repay a thread.
const PATHS_PER_BATCH: usize = 512;
const MAX_BATCHES: usize = 32;

/// Notes each path that no longer has its stamp, or never had one.
pub(super) fn note_changed(root: &Path, known: &[(&str, Option<Stamp>)], notices: &mut Notices) {
    let changed = |batch: &&[(&str, Option<Stamp>)]| {
        let mut absolute = root.to_owned();
        let mut holds = |&&(path, stamp): &&(&str, Option<Stamp>)| {
            root.clone_into(&mut absolute);
            absolute.push(path);
            stamp.is_some_and(|stamp| fs::symlink_metadata(&absolute).is_ok_and(|it| stamp.is_of(&it)))
        };
        batch.iter().filter(|it| !holds(it)).map(|it| it.0.to_owned()).collect::<Vec<_>>()
    };
    let batches: Vec<_> = known.chunks(PATHS_PER_BATCH.max(known.len().div_ceil(MAX_BATCHES))).collect();
    let found = match batches.len() {
        0 | 1 => batches.iter().map(|it| Some(changed(it))).collect(),
        _ => Meter::default().map(Phase::Listing, &batches, changed),
    };
    for paths in found {
        paths.unwrap_or_else(|| vec![String::new()]).iter().for_each(|path| notices.look(path, Look::Again));
    }
}
