//! Asks one question of many files or declarations on all cores.

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::Resolver;

/// A worker starts by learning again what the others know, which fewer items do not repay.
const ITEMS_PER_WORKER: usize = 6;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// The answers, in the order of the items. Helpers come from the current rayon pool.
///
/// Workers draw from one queue, so that each keeps its resolver however the work falls.
pub fn ask_of_each<'s, I: Copy + Sync, T: Send>(
    resolver: &Resolver<'s>,
    items: &[I],
    ask: impl Fn(&Resolver<'s>, I) -> T + Sync,
) -> Vec<T> {
    let (snapshot, next, answers) = (resolver.snapshot(), AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = |resolver: &Resolver<'s>| {
        let draw = || {
            let place = next.fetch_add(1, Ordering::Relaxed);
            Some((place, ask(resolver, *items.get(place)?)))
        };
        std::iter::from_fn(draw).for_each(|answer| answers.lock().push(answer));
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..CORES.min(items.len() / ITEMS_PER_WORKER) {
            scope.spawn(|_| work(&Resolver::new(snapshot)));
        }
        work(resolver);
    });
    let mut answers = answers.into_inner();
    answers.sort_unstable_by_key(|&(place, _)| place);
    answers.into_iter().map(|(_, answer)| answer).collect()
}
