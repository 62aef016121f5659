//! Function graphs: one body's bindings, in a form that outlives the snapshot that they were made in.
//!
//! A graph holds no position. It is valid for any snapshot in which the body reads the same and
//! every lookup that resolving it made, failed ones too, would find the same.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Binding, Edge, Resolver};
use crate::facts::{Access, Body, Marker, Name, Site, digest};
use crate::index::{DeclRef, Snapshot};

/// Something that resolving asked of the snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Lookup {
    /// What is declared under a name.
    Name(Name),
    /// Which declarations of a name come before the body in its own file.
    Earlier(Name),
    /// Which files the file at a path sees.
    View(Name),
}

impl Lookup {
    fn digest(self, snapshot: &Snapshot, owner: DeclRef) -> u64 {
        match self {
            Lookup::Name(name) => snapshot.name_digest(name),
            Lookup::Earlier(name) => {
                let decls = snapshot.entries(name).iter().map(|entry| entry.decl);
                let earlier = decls.filter(|decl| decl.file == owner.file && decl.id <= owner.id);
                earlier.fold(0, |sum, decl| sum.wrapping_add(snapshot.decl(decl).digest))
            }
            Lookup::View(path) => snapshot.file_at(&path).map_or(0, |file| snapshot.view(file.id).digest),
        }
    }
}

/// Finds a declaration again in any snapshot where nothing under its name has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct DeclKey {
    name: Name,
    key: u64,
}

impl DeclKey {
    fn of(snapshot: &Snapshot, decl: DeclRef) -> DeclKey {
        let declared = snapshot.decl(decl);
        DeclKey { name: declared.name, key: snapshot.file(decl.file).key_of(declared) }
    }

    fn find(self, snapshot: &Snapshot) -> Option<DeclRef> {
        snapshot
            .entries(self.name)
            .iter()
            .map(|entry| entry.decl)
            .find(|&decl| DeclKey::of(snapshot, decl) == self)
    }
}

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
            visibility_fingerprint: visibility_fingerprint(snapshot, owner, &lookups),
            lookups,
            bindings,
        }
    }

    pub fn is_valid(&self, snapshot: &Snapshot, owner: DeclRef) -> bool {
        self.source_fingerprint == source_fingerprint(snapshot, owner, &body_of(snapshot, owner))
            && self.visibility_fingerprint == visibility_fingerprint(snapshot, owner, &self.lookups)
    }

    /// Covers all of the graph.
    pub fn fingerprint(&self) -> u64 {
        digest(&(self.source_fingerprint, self.visibility_fingerprint, &self.bindings))
    }

    /// The calls and data accesses in source order, at their current lines. The graph must be valid.
    pub fn edges(&self, snapshot: &Snapshot, owner: DeclRef) -> Vec<Edge> {
        let body = body_of(snapshot, owner);
        let edge = |(site, binding): (&Site, &Binding<DeclKey>)| Edge {
            file: owner.file,
            body: body.clone(),
            site: *site,
            binding: binding.map(|key| key.find(snapshot)),
        };
        graph_sites(&body).zip(&self.bindings).map(edge).collect()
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

fn visibility_fingerprint(snapshot: &Snapshot, owner: DeclRef, lookups: &[Lookup]) -> u64 {
    digest(&lookups.iter().map(|lookup| (lookup, lookup.digest(snapshot, owner))).collect::<Vec<_>>())
}
