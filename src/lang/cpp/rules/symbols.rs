//! Entities as the symbols that users see.

use itertools::Itertools;

use super::Cpp;
use super::redeclarations::Sort;
use super::scopes::{Scope, qualify};
use crate::facts::{Flags, Kind, Name, digest};
use crate::index::DeclRef;
use crate::lang::cpp::flags;
use crate::name;
use crate::resolve::{Symbol, SymbolId};

impl Cpp<'_, '_> {
    pub(super) fn symbol_of(&self, decl: DeclRef) -> Symbol {
        let entity = self.entity(decl);
        let declarations: Vec<_> =
            entity.declarations.iter().copied().sorted_by_key(|&it| self.snapshot().place(it)).collect();
        // A header's word on the types and the kind holds, however a definition spells them.
        let rank = |&it: &DeclRef| {
            (self.decl(it).qualifier.is_known(), !self.decl(it).is_listed(), !self.is_header(it.file))
        };
        let first = declarations.iter().copied().min_by_key(rank).unwrap_or(decl);
        let (name, container) = (self.decl(first).name, self.container_name(first));
        let definitions =
            if self.decl(first).kind == Kind::Namespace { &[][..] } else { &entity.definitions };
        let pick = self.pick(first.file, Name::EMPTY, definitions, &[first]);
        let primary = pick.map_or(first, |pick| pick.best);

        let sort = Sort::of(self.decl(first).kind);
        // A header of nothing but overloaded functions is read as C.
        let has_overloads = !declarations.iter().any(|it| self.is_c(it.file))
            || (self.decl(first).kind.is_function()
                && self.is_header(first.file)
                && self.namesakes(first).next().is_some());
        let signature = has_overloads.then(|| (self.signature_digest(first), self.twins_before(first)));
        let home = entity.home.map(|file| &self.file(file).path);
        let identity = digest(&(super::CPP.family, container, name, sort, signature, home));
        Symbol {
            id: SymbolId::new(
                name,
                self.variant_of(first).map_or(identity, |variant| digest(&(identity, variant))),
            ),
            name,
            container,
            qualified_name: if container.is_empty() {
                name.to_string()
            } else {
                format!("{container}::{name}")
            },
            kind: self.kind_of(if sort == Sort::Class { primary } else { first }),
            primary,
            declarations,
        }
    }

    /// How many other entities before this one in its file have its very signature, as far as types show.
    fn twins_before(&self, decl: DeclRef) -> usize {
        let earlier = self.namesakes(decl).filter(|other| other.id < decl.id);
        let shape = |decl| (self.signature_digest(decl), self.variant_of(decl));
        earlier.filter(|&other| shape(other) == shape(decl)).count()
    }

    /// The declarations of other entities that have its file, scope, kind and name.
    fn namesakes(&self, decl: DeclRef) -> impl Iterator<Item = DeclRef> {
        let declared = self.decl(decl);
        let beside = self.named(declared.name).filter(move |entry| entry.decl.file == decl.file);
        let alike = beside.filter(move |entry| entry.kind == declared.kind && entry.scope == declared.scope);
        alike.map(|entry| entry.decl).filter(move |other| !self.entity(decl).declarations.contains(other))
    }

    fn kind_of(&self, decl: DeclRef) -> Kind {
        let declared = self.decl(decl);
        let is_in_namespace =
            || declared.qualifier.is_known() && matches!(self.home_of(decl), Some(Scope::Namespace(_)));
        match declared.kind {
            Kind::Method if is_in_namespace() => Kind::Function,
            Kind::Field if is_in_namespace() => Kind::Variable,
            kind => kind,
        }
    }

    pub(super) fn constructor_declarations(&self, class: DeclRef) -> Vec<DeclRef> {
        if !self.decl(class).kind.is_class() {
            return Vec::new();
        }
        let own = qualify(self.container_name(class), self.decl(class).name);
        let constructors =
            self.constructors_of(&self.own_instance(class)).into_iter().map(|member| member.decl);
        let declared_here = constructors.filter(|&decl| self.container_name(decl) == own);
        declared_here.flat_map(|decl| self.entity(decl).declarations.clone()).collect()
    }

    /// A class is constructed under its aliases' names too, and under those of classes that inherit
    /// its constructors.
    pub(super) fn spellings_of(&self, symbol: &Symbol) -> Vec<Name> {
        let mut spellings = vec![symbol.name];
        if symbol.name.starts_with('~') {
            // An override runs at the end of any of its bases.
            let class = self.owner_of(symbol);
            let bases = class.iter().flat_map(|class| self.ancestors(class)).map(|base| self.symbol(base.at));
            spellings.extend(
                class
                    .clone()
                    .into_iter()
                    .chain(bases)
                    .flat_map(|it| self.spellings_of(&it))
                    .chain([name!("~")]),
            );
            return spellings;
        }
        if self.decl(symbol.primary).has(flags::CONVERSION) {
            spellings.extend(
                self.file(symbol.primary.file).outline().terms.last_name(self.decl(symbol.primary).ty),
            );
            spellings.push(name!("operator!"));
        }
        if symbol.name == name!("operator==") || symbol.name == name!("operator<=>") {
            spellings.extend(
                ["!=", "<", ">", "<=", ">="].map(|operator| Name::new(&format!("operator{operator}"))),
            );
        }
        if !symbol.kind.is_class()
            && !symbol.declarations.iter().any(|&it| self.decl(it).has(Flags::CONSTRUCTOR))
        {
            return spellings;
        }
        let mut next = 0;
        while let Some(&name) = spellings.get(next) {
            for outline in self.snapshot().files_mentioning(&[name]).into_iter().map(|file| file.outline()) {
                for (_, decl) in
                    outline.decls().filter(|(_, decl)| outline.terms.last_name(decl.ty) == Some(name))
                {
                    let alias = match decl.kind {
                        Kind::Type => Some(decl.name),
                        Kind::Using => decl
                            .parent
                            .map(|it| &outline[it])
                            .filter(|it| it.kind.is_class())
                            .map(|it| it.name),
                        _ => None,
                    };
                    spellings.extend(alias.filter(|alias| !spellings.contains(alias)));
                }
            }
            next += 1;
        }
        // A copy may start a variable whose type is not written.
        spellings.extend((self.decl(symbol.primary).params.len() == 1).then(|| name!("auto")));
        spellings
    }
}
