//! The search for a half-remembered name. Each tier is tried only if the better ones leave room.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Filter, Provenance, Search, holds};
use crate::facts::{Name, words};
use crate::index::{DeclRef, Entry};
use crate::query::{Found, kinds, names};
use crate::resolve::{Resolver, SymbolId};

/// A shorter name may be wrong by one edit, and one this long by two.
const LONG_NAME_BYTES: usize = 6;

pub struct Best<'s> {
    pub rows: Vec<Found<'s>>,
    /// Whether the limit left some out.
    pub truncated: bool,
}

/// Exact and qualified names, prefixes, words of a name, substrings, near spellings, and then signatures.
/// Within a tier, product code comes first, then definitions, then shorter names.
pub fn best<'s>(resolver: &Resolver<'s>, query: &'s str, filter: Filter, limit: usize) -> Best<'s> {
    let mut tiers =
        Tiers { resolver, filter, limit, rows: Vec::new(), seen: FxHashSet::default(), last: Vec::new() };
    tiers.by_name(query);
    let last = std::mem::take(&mut tiers.last);
    tiers.add(last);
    if !tiers.is_full() {
        // The catalog knows short names, but not a part of a qualified one.
        let by_name = query.contains([':', '.']);
        let rest =
            Search { by_name, filter: tiers.filter.clone(), ..Search::new(query, limit.saturating_add(1)) };
        tiers.add(rest.run(resolver).rows.iter().map(|(found, _)| found.at));
    }
    let truncated = tiers.is_full();
    tiers.rows.truncate(limit);
    Best { rows: tiers.rows, truncated }
}

struct Tiers<'r, 's> {
    resolver: &'r Resolver<'s>,
    filter: Filter,
    limit: usize,
    rows: Vec<Found<'s>>,
    seen: FxHashSet<SymbolId>,
    /// Imports and the like, which follow every definition whose name matches at all.
    last: Vec<DeclRef>,
}

impl Tiers<'_, '_> {
    fn by_name(&mut self, query: &str) {
        let catalog = self.resolver.snapshot().catalog();
        let name = names::last_part(query);
        let holder = names::last_part(query[..query.len() - name.len()].trim_end_matches([':', '.']));
        let is_held = |entry: &Entry| holds(&entry.scope, holder);
        let (folded, whole) = (name.to_ascii_lowercase(), query.to_ascii_lowercase());

        self.tier(Name::existing(query).into_iter(), |_| true);
        if name != query {
            self.rank(names::named(self.resolver, query, None).iter().map(|found| found.at).collect());
        }
        self.tier(catalog.equal_to(&folded), is_held);
        self.tier(catalog.starting_with(&folded), is_held);
        self.by_words(query);
        self.tier(catalog.containing(&whole), |_| true);
        if self.rows.is_empty() {
            let edits = 1 + usize::from(name.len() >= LONG_NAME_BYTES);
            self.tier(catalog.near(&folded, edits).into_iter(), is_held);
        }
    }

    /// Names in which each word of the query starts a word. For a phrase, the container may supply some.
    fn by_words(&mut self, query: &str) {
        let catalog = self.resolver.snapshot().catalog();
        let wanted = words::parts(query).map(str::to_ascii_lowercase).unique().collect_vec();
        let (Some(longest), Some(last)) = (wanted.iter().max_by_key(|word| word.len()), wanted.last()) else {
            return;
        };
        let has_all = |name: &Name| wanted.iter().all(|word| starts_a_word(name, word));
        self.tier(catalog.containing(longest).filter(has_all), |_| true);
        if query.contains(char::is_whitespace) {
            let named = catalog.containing(last).filter(|name| starts_a_word(name, last));
            let snapshot = self.resolver.snapshot();
            self.tier(named, |entry| {
                let texts = [snapshot.decl(entry.decl).name, entry.scope];
                wanted.iter().all(|word| texts.iter().any(|text| starts_a_word(text, word)))
            });
        }
    }

    /// Stops at the name whose definitions in the product fill the limit.
    fn tier(&mut self, mut names: impl Iterator<Item = Name>, admits: impl Fn(&Entry) -> bool) {
        let snapshot = self.resolver.snapshot();
        let mut later = Vec::new();
        while !self.is_full() {
            let Some(name) = names.next() else { break };
            let entries = snapshot.entries(name).iter().filter(|entry| admits(entry)).map(|entry| entry.decl);
            let offered =
                entries.filter(|&at| snapshot.is_listed(at) && self.filter.may_admit(snapshot.decl(at)));
            let (first, rest): (Vec<_>, Vec<_>) = (offered.sorted_by_key(|&at| snapshot.place(at)))
                .partition(|&at| self.merit(at) == (false, Provenance::Product, false));
            self.add(first);
            later.extend(rest);
        }
        self.rank(later);
    }

    fn rank(&mut self, mut decls: Vec<DeclRef>) {
        if !self.is_full() {
            decls.sort_by_cached_key(|&at| self.merit(at));
            let secondary = decls.partition_point(|&at| !self.merit(at).0);
            self.last.extend(decls.drain(secondary..));
            self.add(decls);
        }
    }

    /// Less is better.
    fn merit(&self, at: DeclRef) -> (bool, Provenance, bool) {
        let decl = self.resolver.decl(at);
        (kinds::is_secondary(decl.kind), Provenance::of(self.resolver, at), !decl.is_definition())
    }

    fn add(&mut self, decls: impl IntoIterator<Item = DeclRef>) {
        for at in decls {
            if self.is_full() {
                return;
            }
            let symbol = self.resolver.symbol(at);
            if self.filter.admits(&symbol) && self.seen.insert(symbol.id) {
                self.rows.push(Found::primary(self.resolver.snapshot(), symbol));
            }
        }
    }

    fn is_full(&self) -> bool {
        self.rows.len() > self.limit
    }
}

fn starts_a_word(name: &str, start: &str) -> bool {
    words::parts(name)
        .any(|word| word.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start)))
}
