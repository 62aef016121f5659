//! Asks one question of every file: in parallel, in order of path, and in bounded memory.

use std::ops::ControlFlow;

use itertools::Itertools;

use crate::index::{File, Snapshot};
use crate::resolve::{Resolver, ask_of_each};

/// The results of a batch are held until it ends, and so is all that its resolvers remember.
const FILES_PER_BATCH: usize = 192;

/// Hands the result for each file to `sink`, until that breaks. Runs on the current rayon pool.
pub fn each_file<'s, T: Send>(
    snapshot: &'s Snapshot,
    ask: impl Fn(&Resolver<'s>, &'s File) -> T + Sync,
    mut sink: impl FnMut(T) -> ControlFlow<()>,
) -> ControlFlow<()> {
    for batch in &snapshot.files().chunks(FILES_PER_BATCH) {
        ask_of_each(&Resolver::new(snapshot), &batch.collect_vec(), &ask)
            .into_iter()
            .try_for_each(&mut sink)?;
    }
    ControlFlow::Continue(())
}
