//! How C and C++ bind names.

use std::sync::Arc;

use crate::facts::{Body, Decl, Facts, FactsBuilder, Flags, Kind, Name, Site, digest};
use crate::index::{DeclRef, File, FileId, Link, Snapshot};
use crate::resolve::{Basis, Binding, Resolver, Rules, Symbol, SymbolId};

pub(super) struct CppRules;

impl Rules for CppRules {
    fn prelude(&self) -> Arc<Facts> {
        Arc::new(FactsBuilder::new(super::CPP.id, "").finish())
    }

    fn link(&self, snapshot: &Snapshot, from: &File, import: &Decl) -> Option<Link> {
        let angled = import.has(Flags::SYSTEM);
        let path = super::includes::find_include(
            snapshot.paths(),
            snapshot.include_paths(),
            &from.path,
            &import.name,
            angled,
        )?;
        Some(Link { file: snapshot.file_at(path)?.id, passes_on: true })
    }

    fn bind(&self, resolver: &Resolver, _: FileId, _: &Arc<Body>, site: &Site) -> Binding {
        let snapshot = resolver.snapshot();
        let named = resolver.entries(site.name).iter().filter(|entry| entry.kind != Kind::Import);
        match named
            .map(|entry| entry.decl)
            .filter(|&decl| snapshot.is_listed(decl))
            .min_by_key(|&decl| snapshot.place(decl))
        {
            Some(decl) => Binding::to(resolver.symbol(decl).primary, Basis::NAME_ONLY),
            None => Binding::external(),
        }
    }

    fn symbol(&self, resolver: &Resolver, decl: DeclRef) -> Symbol {
        let snapshot = resolver.snapshot();
        let Decl { name, scope, kind, ref params, .. } = *snapshot.decl(decl);
        let namesakes = resolver.entries(name).iter().map(|entry| entry.decl);
        let mut declarations: Vec<_> = namesakes
            .filter(|&other| {
                snapshot.decl(other).scope == scope && snapshot.decl(other).params.len() == params.len()
            })
            .collect();
        declarations.sort_by_key(|&other| snapshot.place(other));
        let primary = declarations.iter().copied().find(|&other| snapshot.decl(other).is_definition());
        Symbol {
            id: SymbolId::new(name, digest(&(scope, params.len()))),
            name,
            container: scope,
            qualified_name: if scope.is_empty() { name.to_string() } else { format!("{scope}::{name}") },
            kind,
            primary: primary.unwrap_or(declarations[0]),
            declarations,
        }
    }

    fn overridden(&self, _: &Resolver, _: DeclRef) -> Vec<DeclRef> {
        Vec::new()
    }

    fn constructors(&self, _: &Resolver, _: DeclRef) -> Vec<DeclRef> {
        Vec::new()
    }

    fn spellings(&self, _: &Resolver, symbol: &Symbol) -> Vec<Name> {
        vec![symbol.name]
    }
}
