//! Binds names to declarations: the machinery that languages share. Each states its own [`Rules`].
//!
//! The unit of work is one site. Receivers and locals are typed only when a site needs them.

mod binding;
mod graph;
mod hierarchy;
mod symbol;
mod uses;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Body, Decl, Facts, Name, Site};
use crate::index::{DeclRef, Entry, File, FileId, Link, Snapshot};
pub use binding::{Basis, Binding, Class};
pub use graph::FunctionGraph;
use graph::Lookup;
pub use symbol::{Symbol, SymbolId};
pub use uses::{Edge, Via, uses_of};

/// Names what made a function graph. A graph of another version is never used.
pub const RESOLVER_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("CGD_RESOLVER_HASH"));

/// How one language finds what its names mean.
pub trait Rules: Sync {
    /// Declarations for as much of the standard library as typing needs.
    fn prelude(&self) -> Arc<Facts>;

    /// The project file that an import, or a module declaration, makes visible.
    fn link(&self, snapshot: &Snapshot, from: &File, import: &Decl) -> Option<Link>;

    fn bind(&self, resolver: &Resolver, file: FileId, body: &Arc<Body>, site: &Site) -> Binding;

    fn symbol(&self, resolver: &Resolver, decl: DeclRef) -> Symbol;

    /// The methods of all bases that a method overrides, nearest first.
    fn overridden(&self, resolver: &Resolver, method: DeclRef) -> Vec<DeclRef>;

    /// The declarations that a construction of this type may bind to.
    fn constructors(&self, resolver: &Resolver, class: DeclRef) -> Vec<DeclRef>;

    /// Every name that a site bound to this symbol may have.
    fn spellings(&self, resolver: &Resolver, symbol: &Symbol) -> Vec<Name>;
}

/// Answers questions about one snapshot, on one thread, and remembers its answers. Cheap to make.
pub struct Resolver<'s> {
    snapshot: &'s Snapshot,
    /// What was asked of the snapshot, when the answers are for a function graph.
    lookups: Option<RefCell<FxHashSet<Lookup>>>,
    symbols: RefCell<FxHashMap<DeclRef, Arc<Symbol>>>,
}

impl<'s> Resolver<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Resolver<'s> {
        Resolver { snapshot, lookups: None, symbols: RefCell::default() }
    }

    fn recording(snapshot: &'s Snapshot) -> Resolver<'s> {
        Resolver { lookups: Some(RefCell::default()), ..Resolver::new(snapshot) }
    }

    fn into_lookups(self) -> Vec<Lookup> {
        let mut lookups: Vec<_> = self.lookups.into_iter().flat_map(RefCell::into_inner).collect();
        lookups.sort();
        lookups
    }

    fn record(&self, lookup: impl FnOnce() -> Lookup) {
        if let Some(lookups) = &self.lookups {
            lookups.borrow_mut().insert(lookup());
        }
    }

    pub fn snapshot(&self) -> &'s Snapshot {
        self.snapshot
    }

    pub fn bind(&self, file: FileId, body: &Arc<Body>, site: &Site) -> Binding {
        self.rules(file).bind(self, file, body, site)
    }

    /// All that is declared under a name. Rules must ask here, not the snapshot, or graphs go stale.
    pub fn entries(&self, name: Name) -> &'s [Entry] {
        self.record(|| Lookup::Name(name));
        self.snapshot.entries(name)
    }

    fn rules(&self, file: FileId) -> &'static dyn Rules {
        self.snapshot.file(file).language().rules
    }
}
