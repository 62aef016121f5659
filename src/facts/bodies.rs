//! A file's bodies, unpacked one at a time. They are most of the bulk of facts, and few questions need
//! many of them.

use std::sync::{Arc, LazyLock, OnceLock};

use itertools::Itertools;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use xxhash_rust::xxh3::xxh3_128;

use super::packed::{Packer, Record};
use super::{Body, BodyId, DeclId, Name};

/// The most memory that opened bodies may take, over all projects.
const OPENED_BYTES: u64 = 48 << 20;
/// How many times its size a decompressed record takes once all its bodies are unpacked.
const GROWTH: u64 = 5;
/// Few enough for one shard, which can then hold a large record.
const FILES_EXPECTED: usize = 32;

static OPENED: LazyLock<Cache<u128, Arc<Bodies>, FullSize>> =
    LazyLock::new(|| Cache::with_weighter(FILES_EXPECTED, OPENED_BYTES, FullSize));

/// A record with two parts for each body: the prints of its sites' names, then the body.
#[derive(Debug)]
pub(super) struct PackedBodies {
    pub bytes: Box<[u8]>,
    key: u128,
}

impl PackedBodies {
    pub fn new(bytes: Box<[u8]>) -> PackedBodies {
        PackedBodies { key: xxh3_128(&bytes), bytes }
    }

    pub fn pack(bodies: &[Body]) -> PackedBodies {
        let mut packer = Packer::default();
        for body in bodies {
            packer.add_bytes(
                body.sites.iter().map(|site| print(site.name)).sorted_unstable().dedup().flatten(),
            );
            packer.add(body);
        }
        // A copy, since shrinking in place may keep the compressor's whole buffer.
        PackedBodies::new(packer.finish().as_slice().into())
    }

    pub fn open(&self) -> Arc<Bodies> {
        crate::cancel::checkpoint();
        let open = || {
            let record = Record::open(&self.bytes).unwrap_or_default();
            let unpacked = (0..record.part_count() / 2).map(|_| OnceLock::new()).collect();
            Ok::<_, ()>(Arc::new(Bodies { record, unpacked }))
        };
        OPENED.get_or_insert_with(&self.key, open).unwrap_or_default()
    }
}

impl Drop for PackedBodies {
    /// Old versions of a file would otherwise fill the cache.
    fn drop(&mut self) {
        OPENED.remove(&self.key);
    }
}

#[derive(Default)]
pub struct Bodies {
    record: Record,
    unpacked: Box<[OnceLock<Arc<Body>>]>,
}

impl Bodies {
    pub fn get(&self, id: BodyId) -> Option<&Arc<Body>> {
        self.at(id.index())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Body>> {
        (0..self.unpacked.len()).filter_map(|place| self.at(place))
    }

    /// The bodies with a site of one of these names, and by chance a few others.
    pub fn mentioning(&self, names: &[Name]) -> impl Iterator<Item = &Arc<Body>> {
        let wanted: Vec<_> = names.iter().copied().map(print).collect();
        let mentions = move |&place: &usize| {
            let (prints, _) = self.record.bytes(2 * place).unwrap_or_default().as_chunks();
            wanted.iter().any(|print| prints.binary_search(print).is_ok())
        };
        (0..self.unpacked.len()).filter(mentions).filter_map(|place| self.at(place))
    }

    /// Unpacks no others.
    pub fn owned_by(&self, is_wanted: impl Fn(Option<DeclId>) -> bool) -> impl Iterator<Item = &Arc<Body>> {
        let has_owner = move |&place: &usize| self.record.get(2 * place + 1).is_some_and(&is_wanted);
        (0..self.unpacked.len()).filter(has_owner).filter_map(|place| self.at(place))
    }

    fn at(&self, place: usize) -> Option<&Arc<Body>> {
        let unpack = || Arc::new(self.record.get(2 * place + 1).unwrap_or_default());
        Some(self.unpacked.get(place)?.get_or_init(unpack))
    }
}

fn print(name: Name) -> [u8; 2] {
    (name.digest() as u16).to_le_bytes()
}

#[derive(Clone)]
struct FullSize;

impl Weighter<u128, Arc<Bodies>> for FullSize {
    fn weight(&self, _: &u128, bodies: &Arc<Bodies>) -> u64 {
        // One that is too heavy for its place is still kept, or each use would open it again.
        (size_of::<Bodies>() as u64 + GROWTH * bodies.record.size() as u64).min(OPENED_BYTES / 3)
    }
}
