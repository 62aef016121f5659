//! The uses of the symbols last asked about, so that the next page or a narrower question binds nothing.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;

use super::http::Links;
use super::{Symbol, SymbolId, Uses};
use crate::index::DeclRef;

/// A use keeps its body unpacked, so it weighs as many sites as that has. They come to some 10 MB.
const SITES_KEPT: u64 = 100_000;
const SYMBOLS_EXPECTED: usize = 64;

type Key = (SymbolId, DeclRef);

/// Belongs to one snapshot, so it is never stale.
#[derive(Debug, Default)]
pub struct Recent {
    uses: Mutex<Option<Cache<Key, Arc<Uses>, Sites>>>,
    pub links: OnceLock<Links>,
}

impl Recent {
    pub(super) fn get_or(&self, symbol: &Symbol, find: impl FnOnce() -> Uses) -> Arc<Uses> {
        let key = (symbol.id, symbol.primary);
        let known = self.uses.lock().as_ref().and_then(|cache| cache.get(&key).cloned());
        known.unwrap_or_else(|| {
            let uses = Arc::new(find());
            let empty = || Cache::with_weighter(SYMBOLS_EXPECTED, SITES_KEPT, Sites);
            self.uses.lock().get_or_insert_with(empty).insert(key, uses.clone());
            uses
        })
    }
}

#[derive(Clone, Debug)]
struct Sites;

impl Weighter<Key, Arc<Uses>> for Sites {
    fn weight(&self, _: &Key, uses: &Arc<Uses>) -> u64 {
        let by_body = uses.found.chunk_by(|one, next| Arc::ptr_eq(&one.edge.body, &next.edge.body));
        (1 + uses.found.len()
            + uses.doubts.len()
            + by_body.map(|run| run[0].edge.body.sites.len()).sum::<usize>()) as u64
    }
}
