//! Every use of a symbol, with what the use does to it.

use rayon::prelude::*;

use crate::facts::Access;
use crate::index::{DeclRef, Snapshot};
use crate::resolve::{Basis, Binding, Class, Edge, Resolver, Symbol, Via, uses_and_doubts};

pub struct Reference {
    pub edge: Edge,
    pub via: Via,
    pub access: Access,
    pub class: Class,
}

pub struct References {
    /// In order of path and line.
    pub found: Vec<Reference>,
    /// Sites of the symbol's name that could not be bound to anything.
    pub unbound: Vec<Edge>,
}

/// The uses in the files whose paths `keeps` accepts. Runs on the current rayon pool.
pub fn references(snapshot: &Snapshot, symbol: &Symbol, keeps: impl Fn(&str) -> bool + Sync) -> References {
    let (uses, unbound) = uses_and_doubts(snapshot, symbol, |file| keeps(&file.path));
    let reference = |resolver: &mut Resolver, (edge, via): (Edge, Via)| Reference {
        access: resolver.access(&edge),
        class: named(&edge.binding).1,
        edge,
        via,
    };
    let found =
        uses.into_par_iter().with_min_len(64).map_init(|| Resolver::new(snapshot), reference).collect();
    References { found, unbound }
}

/// What a site names, and how surely. A call of a variable names it, though what runs is not known.
pub fn named(binding: &Binding) -> (Option<DeclRef>, Class) {
    match binding.through.filter(|_| binding.basis.contains(Basis::THROUGH_VARIABLE)) {
        Some(variable) if binding.basis.is_guess() => (Some(variable), Class::Syntactic),
        Some(variable) => (Some(variable), Class::Precise),
        None => (binding.target, binding.class),
    }
}
