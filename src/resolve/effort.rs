//! Bounds a search that follows the uses of one symbol after another. It counts sites and not time, so neither load
//! nor what earlier questions left behind changes an answer.

use rustc_hash::FxHashSet;

use crate::facts::Name;
use crate::index::Snapshot;

/// Binding a site takes about as long as indexing two or three lines, so a search takes a quarter of a cold index.
const LINES_FOR_A_SITE: usize = 10;
const LEAST_SITES: usize = 30_000;
const MOST_SITES: usize = 200_000;
/// What a symbol costs before any site is bound.
const SITES_FOR_A_SYMBOL: usize = 4;
/// How much cheaper it is to look through sites that a namesake has had bound.
const SIFTED_FOR_A_SITE: usize = 32;

/// The sites that were bound to find the uses of one symbol.
#[derive(Debug, Default)]
pub struct Effort {
    pub(super) own: usize,
    /// By name, those that serve its namesakes too.
    pub(super) shared: Vec<(Name, usize)>,
}

pub struct Budget {
    sites_left: usize,
    paid_names: FxHashSet<Name>,
}

impl Budget {
    pub fn for_project(snapshot: &Snapshot) -> Budget {
        let lines: usize =
            snapshot.files_where(|_| true).map(|file| file.outline().line_count as usize).sum();
        Budget {
            sites_left: (lines / LINES_FOR_A_SITE).clamp(LEAST_SITES, MOST_SITES),
            paid_names: FxHashSet::default(),
        }
    }

    pub fn pay(&mut self, effort: &Effort) {
        let shared = effort.shared.iter().map(|&(name, sites)| match self.paid_names.insert(name) {
            true => sites,
            false => sites / SIFTED_FOR_A_SITE,
        });
        let cost = SITES_FOR_A_SYMBOL + effort.own + shared.sum::<usize>();
        self.sites_left = self.sites_left.saturating_sub(cost);
    }

    pub fn keep_at_most(&mut self, sites: usize) {
        self.sites_left = self.sites_left.min(sites);
    }

    pub fn is_spent(&self) -> bool {
        self.sites_left == 0
    }
}
