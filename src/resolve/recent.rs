//! What questions have worked out about one snapshot, so that the next page, a narrower question or a namesake binds
//! nothing again.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use rustc_hash::FxHashMap;

use super::http::Links;
use super::{Edge, Resolver, Symbol, SymbolId, Uses};
use crate::facts::{Name, digest};
use crate::index::DeclRef;

/// An edge keeps its body unpacked, so it weighs as many sites as that has. They come to some 10 MB.
const SITES_KEPT: u64 = 100_000;
/// Few enough for one shard, which can then hold one large item.
const ITEMS_EXPECTED: usize = 32;

/// Belongs to one snapshot, so it is never stale.
#[derive(Debug, Default)]
pub struct Recent {
    pub(super) uses: Weighed<(SymbolId, DeclRef), Uses>,
    /// The bound sites of a name that several symbols have, for a family and for whether a function is sought.
    pub(super) sites: Weighed<(Name, &'static str, bool), Vec<Edge>>,
    pub(super) symbols: Weighed<DeclRef, Symbol>,
    /// By the type and the digest of a key.
    tables: DashMap<(TypeId, u64), Arc<dyn Any + Send + Sync>>,
    pub links: OnceLock<Links>,
    /// By family, the renames that spell each name as their source.
    pub(super) renames: ByFamily<Name, DeclRef>,
    /// By family, the names that renames give to a declaration without spelling its own.
    pub(super) unspelled_renames: ByFamily<DeclRef, Name>,
    /// By family, the classes that name each type as a base.
    pub(super) heirs: ByFamily<DeclRef, DeclRef>,
}

impl Resolver<'_> {
    /// A table that takes long to make, and that every resolver of the snapshot would make alike.
    pub fn shared<T: Any + Send + Sync>(&self, key: impl Hash, make: impl FnOnce() -> T) -> Arc<T> {
        // A graph must record the lookups behind it.
        if self.lookups.is_some() {
            return Arc::new(make());
        }
        let (tables, key) = (&self.snapshot().annex::<Recent>().tables, (TypeId::of::<T>(), digest(&key)));
        tables.get(&key).and_then(|it| it.clone().downcast().ok()).unwrap_or_else(|| {
            let (table, is_whole) = self.fuel.with_wholeness(|| Arc::new(make()));
            if is_whole {
                tables.insert(key, table.clone());
            }
            table
        })
    }
}

#[derive(Debug)]
pub(super) struct ByFamily<K, V>(DashMap<&'static str, Arc<FxHashMap<K, Vec<V>>>>);

impl<K, V> Default for ByFamily<K, V> {
    fn default() -> Self {
        ByFamily(DashMap::new())
    }
}

impl<K: Eq + Hash, V> ByFamily<K, V> {
    pub fn get_or(
        &self,
        family: &'static str,
        pairs: impl FnOnce() -> Vec<(K, V)>,
    ) -> Arc<FxHashMap<K, Vec<V>>> {
        let known = self.0.get(family).map(|it| it.clone());
        known.unwrap_or_else(|| {
            let mut table = FxHashMap::<K, Vec<V>>::default();
            pairs().into_iter().for_each(|(key, value)| table.entry(key).or_default().push(value));
            self.0.entry(family).or_insert(Arc::new(table)).clone()
        })
    }
}

pub(super) trait Heavy {
    fn sites(&self) -> usize;
}

#[derive(Debug)]
pub(super) struct Weighed<K, V>(OnceLock<Cache<K, Arc<V>, Sites>>);

impl<K, V> Default for Weighed<K, V> {
    fn default() -> Self {
        Weighed(OnceLock::new())
    }
}

impl<K: Eq + Hash, V: Heavy> Weighed<K, V> {
    pub fn get_or(&self, key: K, find: impl FnOnce() -> V) -> Arc<V> {
        let cache = self.0.get_or_init(|| Cache::with_weighter(ITEMS_EXPECTED, SITES_KEPT, Sites));
        cache.get(&key).unwrap_or_else(|| {
            let found = Arc::new(find());
            cache.insert(key, found.clone());
            found
        })
    }
}

#[derive(Clone, Debug)]
struct Sites;

impl<K, V: Heavy> Weighter<K, Arc<V>> for Sites {
    fn weight(&self, _: &K, value: &Arc<V>) -> u64 {
        // What is too heavy for its place is still kept, at the cost of the rest.
        (1 + value.sites() as u64).min(SITES_KEPT / 2)
    }
}

fn sites_of<'e>(edges: impl Iterator<Item = &'e Edge>) -> usize {
    let mut last = None;
    let weight = |edge: &'e Edge| {
        let is_new = last.replace(&edge.body).is_none_or(|it| !Arc::ptr_eq(it, &edge.body));
        1 + if is_new { edge.body.sites.len() } else { 0 }
    };
    edges.map(weight).sum()
}

impl Heavy for Symbol {
    fn sites(&self) -> usize {
        4 + self.declarations.len() / 8
    }
}

impl Heavy for Uses {
    fn sites(&self) -> usize {
        self.doubts.len() + sites_of(self.found.iter().map(|it| &it.edge))
    }
}

impl Heavy for Vec<Edge> {
    fn sites(&self) -> usize {
        sites_of(self.iter())
    }
}
