//! Asks one question of every file: in parallel, in order of path, and in bounded memory.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use crate::index::{File, Snapshot};
use crate::resolve::Resolver;

/// The results of a batch are held until it ends, and so is all that its resolvers remember.
const FILES_PER_BATCH: usize = 192;

/// Hands the result for each file to `sink`, until that breaks. Runs on the current rayon pool.
pub fn each_file<'s, T: Send>(
    snapshot: &'s Snapshot,
    ask: impl Fn(&Resolver<'s>, &'s File) -> T + Sync,
    mut sink: impl FnMut(T) -> ControlFlow<()>,
) -> ControlFlow<()> {
    for batch in &snapshot.files().chunks(FILES_PER_BATCH) {
        let batch: Vec<&File> = batch.collect();
        // Workers draw from one queue, so that each keeps its resolver however the work falls.
        let next = AtomicUsize::new(0);
        let work = |_| {
            let resolver = Resolver::new(snapshot);
            let draw = || {
                let place = next.fetch_add(1, Ordering::Relaxed);
                Some((place, ask(&resolver, batch.get(place)?)))
            };
            std::iter::from_fn(draw).collect::<Vec<_>>()
        };
        let mut results: Vec<_> =
            (0..rayon::current_num_threads()).into_par_iter().flat_map_iter(work).collect();
        results.sort_by_key(|&(place, _)| place);
        results.into_iter().try_for_each(|(_, result)| sink(result))?;
    }
    ControlFlow::Continue(())
}
