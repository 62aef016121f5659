//! Declarations that a framework offers under a name of its own: a fixture, or a function for another language.
//!
//! An offer is a [`Kind::Setting`] named `key:name`, so that only a lookup of that key finds it, and is recorded.

use itertools::Itertools;

use super::{Frame, Resolver, Symbol};
use crate::facts::{Decl, Kind, Name, TermId};
use crate::index::DeclRef;

/// Its `ty` names what is offered, unless that is its parent. Its `qualifier` names the class that it is in there.
pub const FOREIGN: &str = "foreign";
/// It has no name. Its `qualifier` is that under which another language imports what the project builds.
pub const FOREIGN_MODULE: &str = "foreign module";
/// The name of the offer of a class's constructor.
pub const FOREIGN_CONSTRUCTOR: &str = "()";

pub fn offer(key: &str, name: &str) -> Decl {
    Decl { name: Name::new(&format!("{key}:{name}")), kind: Kind::Setting, ..Decl::default() }
}

/// The name that a setting offers something under.
pub fn keyed_name(setting: &Decl) -> Option<Name> {
    Name::existing(setting.name.split_once(':')?.1)
}

impl Resolver<'_> {
    /// In a fixed order.
    pub fn offers(&self, key: &str, name: &str) -> Vec<DeclRef> {
        let all = self.entries(Name::new(&format!("{key}:{name}"))).iter().map(|entry| entry.decl);
        all.sorted_by_key(|&it| self.stable_order(it)).collect()
    }

    pub fn has_foreign_modules(&self) -> bool {
        !self.entries(crate::name!("foreign module:")).is_empty()
    }

    /// The declaration that an offer is of.
    pub fn offered_by(&self, offer: DeclRef) -> Option<DeclRef> {
        match self.decl(offer).ty {
            TermId::UNKNOWN => self.parent(offer),
            named => self.fuel.spend(|| self.rules(offer.file).referent(self, &Frame::of_decl(offer), named)),
        }
    }

    /// The name of the class that an offer is in, for those who take it up.
    pub fn class_of_offer(&self, offer: DeclRef) -> Option<Name> {
        self.file(offer.file).outline().terms.last_name(self.decl(offer).qualifier)
    }
}

/// The names by which code in other languages, or a framework, reaches a symbol.
pub fn foreign_names(resolver: &Resolver, symbol: &Symbol) -> Vec<Name> {
    let snapshot = resolver.snapshot();
    if !resolver.has_foreign_modules() {
        return Vec::new();
    }
    let mut files = snapshot.files_mentioning(&[symbol.name]);
    files.push(snapshot.file(symbol.primary.file));
    let settings =
        files.into_iter().flat_map(|file| file.imports.iter().map(|&id| DeclRef { file: file.id, id }));
    let name_of = |offer: DeclRef| {
        let (declared, terms) = (resolver.decl(offer), &resolver.file(offer.file).outline().terms);
        let name = declared
            .name
            .strip_prefix(FOREIGN)?
            .strip_prefix(':')
            .filter(|_| declared.kind == Kind::Setting)?;
        let may_be_it = terms.last_name(declared.ty).is_none_or(|named| named == symbol.name);
        resolver.offered_by(offer).filter(|it| may_be_it && symbol.declarations.contains(it))?;
        if name == FOREIGN_CONSTRUCTOR { resolver.class_of_offer(offer) } else { Name::existing(name) }
    };
    settings.filter(|&it| resolver.decl(it).kind == Kind::Setting).filter_map(name_of).unique().collect()
}
