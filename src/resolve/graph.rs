//! Function graphs: one body's bindings, in a form that outlives the snapshot that they were made in.
//!
//! A graph holds no position. It is valid for any snapshot in which the body reads the same and
//! every lookup that resolving it made, failed ones too, would find the same.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lookups::{DeclKey, Lookup};
use super::{Binding, Edge, Resolver};
use crate::facts::{Access, Body, Marker, Site, digest};
use crate::index::{DeclRef, Snapshot};

/// Store it with [`crate::facts::packed`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionGraph {
    /// Covers the body's facts and its enclosing scope.
    pub source_fingerprint: u64,
    /// Covers the answer to each lookup.
    pub visibility_fingerprint: u64,
    lookups: Vec<Lookup>,
    /// One for each site of the body that is not a type.
    bindings: Vec<Binding<DeclKey>>,
}

impl FunctionGraph {
    /// Binds all the calls and data accesses of a declaration's body.
    pub fn compute(snapshot: &Snapshot, owner: DeclRef) -> FunctionGraph {
        // Its own resolver, or remembered answers would hide the lookups behind them.
        let resolver = Resolver::recording(snapshot);
        let body = body_of(snapshot, owner);
        let bind =
            |site| resolver.bind(owner.file, &body, site).map(|&decl| Some(DeclKey::of(snapshot, decl)));
        let bindings = graph_sites(&body).map(bind).collect();
        let lookups = resolver.into_lookups();
        FunctionGraph {
            source_fingerprint: source_fingerprint(snapshot, owner, &body),
            visibility_fingerprint: visibility_fingerprint(snapshot, owner, &body, &lookups),
            lookups,
            bindings,
        }
    }

    pub fn is_valid(&self, snapshot: &Snapshot, owner: DeclRef) -> bool {
        let body = body_of(snapshot, owner);
        self.source_fingerprint == source_fingerprint(snapshot, owner, &body)
            && self.visibility_fingerprint == visibility_fingerprint(snapshot, owner, &body, &self.lookups)
    }

    /// Covers all of the graph.
    pub fn fingerprint(&self) -> u64 {
        digest(&(self.source_fingerprint, self.visibility_fingerprint, &self.bindings))
    }

    /// The calls and data accesses in source order, at their current lines. The graph must be valid. What they
    /// entail may rest on any file, and so is never stored.
    pub fn edges(&self, snapshot: &Snapshot, owner: DeclRef) -> Vec<Edge> {
        let body = body_of(snapshot, owner);
        let edge = |(site, binding): (&Site, &Binding<DeclKey>)| Edge {
            file: owner.file,
            body: body.clone(),
            site: *site,
            binding: binding.map(|key| key.find(snapshot)),
        };
        Resolver::new(snapshot).completed(graph_sites(&body).zip(&self.bindings).map(edge))
    }

    /// The control keywords of a body, which need no resolving.
    pub fn markers(snapshot: &Snapshot, owner: DeclRef) -> Vec<Marker> {
        body_of(snapshot, owner).markers.clone()
    }
}

fn body_of(snapshot: &Snapshot, owner: DeclRef) -> Arc<Body> {
    let id = snapshot.decl(owner).body;
    id.and_then(|id| snapshot.file(owner.file).facts.bodies().get(id).cloned()).unwrap_or_default()
}

fn graph_sites(body: &Body) -> impl Iterator<Item = &Site> {
    body.sites.iter().filter(|site| !matches!(site.access, Access::Type | Access::Import))
}

fn source_fingerprint(snapshot: &Snapshot, owner: DeclRef, body: &Body) -> u64 {
    digest(&(DeclKey::of(snapshot, owner), snapshot.file(owner.file).outline().language, body.digest()))
}

fn visibility_fingerprint(snapshot: &Snapshot, owner: DeclRef, body: &Body, lookups: &[Lookup]) -> u64 {
    digest(
        &lookups.iter().map(|lookup| (lookup, lookup.digest(snapshot, owner.file, body))).collect::<Vec<_>>(),
    )
}
