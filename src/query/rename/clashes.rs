//! Why a symbol cannot take a name.

use itertools::Itertools;

use super::Renaming;
use crate::facts::{Access, Body, Flags, Kind, Term};
use crate::index::{DeclRef, File};
use crate::paths::folder;
use crate::resolve::{Class, Edge, Resolver, Symbol};

const MAX_NAME_BYTES: usize = 200;

pub fn check_name(resolver: &Resolver, symbol: &Symbol, new: &str) -> Result<(), String> {
    let (file, decl) = (resolver.file(symbol.primary.file), resolver.decl(symbol.primary));
    let (own, at) = (&symbol.qualified_name, place(resolver, symbol.primary));
    let is_name = |text: &str| {
        let word = text.strip_prefix('#').unwrap_or(text);
        word.chars().all(|it| it.is_alphanumeric() || "_$".contains(it))
            && word.starts_with(|it: char| !it.is_numeric())
    };
    match symbol.kind {
        _ if !is_name(new)
            || new.len() > MAX_NAME_BYTES
            || new.starts_with('#') != symbol.name.starts_with('#') =>
        {
            Err("the new name must be one identifier, with no scope before it".into())
        }
        _ if file.language().lexicon.keywords.has(new) => {
            Err(format!("`{new}` is a keyword in {at}; choose another name"))
        }
        _ if *symbol.name == *new => Err(format!("`{own}` has that name already")),
        _ if file.rules().is_light() => Err(format!(
            "cgd binds {} by name alone, so it renames nothing there; `cgctl refs` lists the likely uses",
            file.language().name
        )),
        Kind::Module | Kind::Namespace | Kind::Import | Kind::Route | Kind::Test => {
            Err(format!("`{own}` ({at}) is of the kind `{}`, which is not renamed", symbol.kind.as_str()))
        }
        _ if decl.has(Flags::CONSTRUCTOR | Flags::EMBEDDED) || symbol.name.starts_with('~') => {
            Err(format!("`{own}` ({at}) is named after a type; rename that"))
        }
        _ if !is_name(&symbol.name)
            || file.language().lexicon.keywords.has(&symbol.name) && !symbol.kind.is_member() =>
        {
            Err(format!("the language gives `{own}` ({at}) its name"))
        }
        _ => Ok(()),
    }
}

fn place(resolver: &Resolver, decl: DeclRef) -> String {
    format!("{}:{}", resolver.file(decl.file).path, resolver.decl(decl).position.line)
}

impl Renaming<'_, '_> {
    pub(super) fn check(&self) -> Result<(), String> {
        let (resolver, new) = (self.resolver, self.new);
        let is_fixed = |it: &&std::sync::Arc<Symbol>| {
            let is_special = resolver.decl(it.primary).has(Flags::CONSTRUCTOR) || it.name.starts_with('~');
            let is_entry = it.kind == Kind::Function && &*it.name == "main";
            is_entry
                || it.kind.is_function()
                    && !is_special
                    && !resolver.file(it.primary.file).is_prelude
                    && resolver.is_required_by_library(it)
        };
        if let Some(fixed) = self.family.iter().find(is_fixed) {
            return Err(format!(
                "a library or the language calls `{}` ({}) by that name, so it must keep it",
                fixed.qualified_name,
                place(resolver, fixed.primary)
            ));
        }
        let namesakes = resolver
            .entries(new)
            .iter()
            .map(|it| it.decl)
            .filter(|&it| !resolver.file(it.file).is_prelude)
            .collect_vec();
        if let Some(&taken) = namesakes.iter().find(|&&it| self.clashes_with(it)) {
            return Err(format!("`{new}` is taken at {}; choose another name", place(resolver, taken)));
        }
        let at = |edge: &Edge| format!("{}:{}", resolver.file(edge.file).path, edge.site.position.line);
        if let Some(used) = self.uses.iter().find(|it| self.is_shadowed(&it.edge, &namesakes)) {
            return Err(format!(
                "another `{new}` would hide the symbol from its use at {}; choose another name",
                at(&used.edge)
            ));
        }
        let mut files =
            resolver.snapshot().files_mentioning(&[new]).into_iter().filter(|file| self.is_seen_in(file));
        if let Some(edge) = files
            .find_map(|file| resolver.edges_named(file, &[new]).into_iter().find(|it| self.would_capture(it)))
        {
            return Err(format!(
                "the `{new}` at {} would come to mean the renamed symbol; choose another name",
                at(&edge)
            ));
        }
        let (home, is_exported) =
            (self.home(), |name: &str| (self.home().language().conventions.exports_by_name)(name));
        let is_outside = |edge: &&Edge| folder(&resolver.file(edge.file).path) != folder(&home.path);
        match self
            .uses
            .iter()
            .map(|it| &it.edge)
            .find(is_outside)
            .filter(|_| is_exported(&self.old) && !is_exported(&new))
        {
            Some(edge) => {
                Err(format!("`{new}` would not be exported to its use at {}; choose another name", at(edge)))
            }
            None => Ok(()),
        }
    }

    fn home(&self) -> &File {
        self.resolver.file(self.family[0].primary.file)
    }

    /// The types whose members the family's are, with all above and below them.
    fn holders(&self) -> Vec<DeclRef> {
        let owners =
            self.family.iter().filter(|it| !it.kind.is_type()).filter_map(|it| self.resolver.owner_of(it));
        let kin = |owner: &Symbol| {
            self.resolver
                .descendants(owner)
                .into_iter()
                .map(|it| it.at)
                .chain(self.resolver.lineage(owner))
                .collect_vec()
        };
        owners.filter(|_| !self.family[0].kind.is_type()).flat_map(|it| kin(&it)).collect()
    }

    fn clashes_with(&self, other: DeclRef) -> bool {
        let (resolver, file, decl) =
            (self.resolver, self.resolver.file(other.file), self.resolver.decl(other));
        if !crate::resolve::may_meet(file, self.home()) {
            return false;
        }
        let container = resolver.symbol(other).container;
        let is_beside = |member: &Symbol| {
            let is_shared = file.language().conventions.shares_scopes
                || !container.is_empty() && member.kind.is_member() && file.rules().has_static_types();
            let is_near = member.declarations.iter().any(|it| it.file == other.file);
            container == member.container && (is_near || is_shared && decl.kind != Kind::Import)
        };
        let is_imported_beside = || {
            decl.parent.is_none()
                && self.uses.iter().any(|it| {
                    it.edge.file == other.file
                        && it.access == Access::Import
                        && it.edge.site.name == self.old
                        && !self.is_aliased(&it.edge)
                })
        };
        decl.kind == Kind::Macro
            && file.language().expansion.is_some()
            && file.language().conventions.shares_scopes
            || self.family.iter().any(|it| is_beside(it))
            || is_imported_beside()
            || decl.kind.is_member() && resolver.parent(other).is_some_and(|it| self.holders().contains(&it))
    }

    /// Whether an import binds no name, or another than the one that it asks for.
    fn is_aliased(&self, import: &Edge) -> bool {
        let file = self.resolver.file(import.file);
        !file.imports.iter().any(|&id| file.outline()[id].name == self.old)
    }

    fn is_shadowed(&self, used: &Edge, namesakes: &[DeclRef]) -> bool {
        if !matches!(used.named(), Term::Name(name) if name == self.old) {
            return false;
        }
        let (resolver, bodies) = (self.resolver, self.resolver.file(used.file).facts.bodies());
        let has_local = |body: &Body| body.locals.iter().any(|it| it.name == self.new);
        let declares = |owner: DeclRef| {
            let decl = resolver.decl(owner);
            let is_in_scope =
                !decl.kind.is_class() || resolver.file(used.file).language().conventions.shares_scopes;
            decl.params.iter().chain(&decl.generics).any(|it| it.name == self.new)
                || decl.body.and_then(|id| bodies.get(id)).is_some_and(|it| has_local(it))
                || is_in_scope && namesakes.iter().any(|&it| resolver.parent(it) == Some(owner))
        };
        let is_at_top = namesakes.iter().any(|&it| it.file == used.file && resolver.parent(it).is_none());
        is_at_top
            || has_local(&used.body)
            || std::iter::successors(used.from(), |&it| resolver.parent(it)).any(declares)
    }

    fn is_seen_in(&self, file: &File) -> bool {
        file.id == self.home().id
            || self.uses.iter().any(|it| {
                it.edge.file == file.id && !it.edge.is_on_object() && !self.is_aliased(&it.edge)
                    || it.edge.file == file.id && matches!(it.edge.named(), Term::Name(_))
            })
    }

    /// Whether a bare name that means something from further away would find the symbol first.
    fn would_capture(&self, other: &Edge) -> bool {
        let is_inside = || {
            std::iter::successors(other.from(), |&it| self.resolver.parent(it))
                .any(|it| self.holders().contains(&it))
        };
        let is_in_scope = !self.family[0].kind.is_member()
            || self.home().language().conventions.shares_scopes && is_inside();
        let is_nearer = other.binding.class == Class::Precise
            && other.binding.target.is_some_and(|it| self.resolver.decl(it).kind.is_member())
            && !self.family[0].kind.is_member();
        matches!(other.named(), Term::Name(_)) && is_in_scope && !is_nearer
    }
}
