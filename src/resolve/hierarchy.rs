//! Which methods override which.

use std::sync::Arc;

use itertools::Itertools;

use super::{Resolver, Symbol};
use crate::facts::Kind;

impl Resolver<'_> {
    /// The methods that this one overrides, directly or not, nearest first.
    pub fn overridden(&self, method: &Symbol) -> Vec<Arc<Symbol>> {
        if method.kind != Kind::Method {
            return Vec::new();
        }
        let bases = self.rules(method.primary.file).overridden(self, method.primary);
        bases.into_iter().map(|base| self.symbol(base)).unique_by(|base| base.id).collect()
    }

    /// The methods that override this one, directly or not, in order of path and line.
    pub fn overrides(&self, method: &Symbol) -> Vec<Arc<Symbol>> {
        let namesakes = self.entries(method.name).iter().filter(|entry| entry.kind == Kind::Method);
        let mut overrides: Vec<_> = namesakes
            .filter(|entry| self.snapshot.is_listed(entry.decl))
            .map(|entry| self.symbol(entry.decl))
            .unique_by(|other| other.id)
            .filter(|other| self.overridden(other).iter().any(|base| base.id == method.id))
            .collect();
        overrides.sort_by_key(|other| self.snapshot.place(other.primary));
        overrides
    }
}
