//! The bytes of source files, kept while a tree changes faster than answers can be read from it.
//!
//! Once a question has met a file that changed under it, all that is read is kept by its hash. The next attempt then
//! answers from the state that its barrier saw.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

const MAX_BYTES: u64 = 64 << 20;
const FILES_EXPECTED: usize = 64;
/// After so long with no need for them, the texts go.
const CALM: Duration = Duration::from_secs(30);

type Texts = Cache<u128, Arc<[u8]>, Length>;

/// With when they were last needed.
#[derive(Default)]
pub(super) struct KeptTexts(RwLock<Option<(Instant, Arc<Texts>)>>);

impl KeptTexts {
    /// For a file that no longer holds this content. It starts the keeping.
    pub fn recall(&self, hash: u128) -> Option<Arc<[u8]>> {
        let mut kept = self.0.write();
        let texts = kept
            .take()
            .map_or_else(|| Arc::new(Cache::with_weighter(FILES_EXPECTED, MAX_BYTES, Length)), |it| it.1);
        kept.insert((Instant::now(), texts)).1.get(&hash)
    }

    pub fn offer(&self, hash: u128, bytes: &[u8]) {
        if let Some((_, texts)) = self.0.read().as_ref().filter(|it| it.0.elapsed() < CALM) {
            texts.insert(hash, bytes.into());
        }
    }

    pub fn shed(&self) {
        self.0.write().take_if(|it| it.0.elapsed() >= CALM);
    }
}

#[derive(Clone)]
struct Length;

impl Weighter<u128, Arc<[u8]>> for Length {
    fn weight(&self, _: &u128, bytes: &Arc<[u8]>) -> u64 {
        1 + bytes.len() as u64
    }
}
