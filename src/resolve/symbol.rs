//! Symbols: the declarations that mean one thing, under an id that survives edits.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Resolver;
use crate::facts::{Kind, Name};
use crate::index::DeclRef;

/// Written `name@hash`. With the name in it, an id is found through the name table and needs no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SymbolId {
    name: Name,
    hash: u64,
}

const HASH_DIGITS: usize = 12;

impl SymbolId {
    /// `identity` is a digest of all that tells the symbol from its namesakes.
    pub fn new(name: Name, identity: u64) -> SymbolId {
        SymbolId { name, hash: identity >> (u64::BITS as usize - 4 * HASH_DIGITS) }
    }

    /// The name and the hash of a text that has the shape of an id.
    pub fn split(text: &str) -> Option<(&str, u64)> {
        let (name, hash) = text.rsplit_once('@').filter(|(_, hash)| hash.len() == HASH_DIGITS)?;
        Some((name, u64::from_str_radix(hash, 16).ok()?))
    }
}

impl fmt::Display for SymbolId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}@{:0HASH_DIGITS$x}", self.name, self.hash)
    }
}

#[derive(Debug)]
pub struct Symbol {
    pub id: SymbolId,
    pub name: Name,
    /// The qualified name of what holds it, as lookup finds that; empty at the top level.
    pub container: Name,
    pub qualified_name: String,
    /// Surer than a declaration's own kind: the text `void a::b() {}` may define a method or a function.
    pub kind: Kind,
    /// What to show: the likeliest definition, else the first declaration.
    pub primary: DeclRef,
    /// All its declarations and definitions, hidden ones too, in order of path and line.
    pub declarations: Vec<DeclRef>,
}

impl Resolver<'_> {
    /// The symbol that a declaration declares.
    pub fn symbol(&self, decl: DeclRef) -> Arc<Symbol> {
        if let Some(known) = self.symbols.get(&decl) {
            return known;
        }
        crate::cancel::checkpoint();
        let find = || self.rules(decl.file).symbol(self, decl);
        // A graph must record the lookups, and within a binding the answer may be cut short.
        let symbol = match self.lookups.is_none() && self.fuel.is_idle() {
            true => self.snapshot.annex::<super::recent::Recent>().symbols.get_or(decl, find),
            false => Arc::new(find()),
        };
        symbol.declarations.iter().for_each(|&each| self.symbols.set(each, symbol.clone()));
        symbol
    }

    pub fn symbol_with_id(&self, id: &str) -> Option<Arc<Symbol>> {
        let (name, hash) = SymbolId::split(id)?;
        let listed =
            self.entries(Name::existing(name)?).iter().filter(|entry| self.snapshot.is_listed(entry.decl));
        listed.map(|entry| self.symbol(entry.decl)).find(|symbol| symbol.id.hash == hash)
    }
}
