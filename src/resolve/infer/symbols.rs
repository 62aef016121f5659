//! Symbols, and how they relate: overrides, constructors, and the names that they go by.

use crate::resolve::recent::Recent;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::names::{Meaning, Want};
use super::ty::Type;
use super::{Infer, Module, Special};
use crate::facts::{Flags, Kind, Name, TermId, digest};
use crate::index::DeclRef;
use crate::resolve::{Symbol, SymbolId};

impl Infer<'_, '_> {
    fn redeclarations(&self, decl: DeclRef) -> Vec<DeclRef> {
        self.dialect.redeclarations(self, decl)
    }

    /// The declarations of one name and kind in one scope of one file: overloads, accessors, twins, assignments.
    pub fn namesakes_in_scope(&self, decl: DeclRef) -> Vec<DeclRef> {
        let declared = self.decl(decl);
        let namesakes = self.declared_under(decl.file, declared.parent, declared.name).into_iter();
        let is_same = |other: &DeclRef| {
            (declared.kind != Kind::Method
                || self.decl(*other).has(Flags::STATIC) == declared.has(Flags::STATIC))
                && self.decl(*other).kind == declared.kind
                && self.decl(*other).scope == declared.scope
        };
        // Two routers may each have a route of one name.
        let all: Vec<DeclRef> = namesakes.filter(|it| !declared.kind.is_titled() && is_same(it)).collect();
        if all.is_empty() { vec![decl] } else { all }
    }

    /// The declaration that stands for a symbol in answers; `None` for a library's or an unlisted one.
    pub fn shown(&self, decl: DeclRef) -> Option<DeclRef> {
        self.fuel.remember_if_whole(&self.memos.shown, decl, || self.best_declaration(decl))
    }

    fn best_declaration(&self, decl: DeclRef) -> Option<DeclRef> {
        let decl = self.described(decl).unwrap_or(decl);
        let listed = self.redeclarations(decl).into_iter().filter(|&it| self.decl(it).is_listed());
        let order = |&it: &DeclRef| {
            let is_built = self.is_under_built_condition(it);
            (!self.decl(it).is_definition(), is_built == Some(false), is_built.is_none())
        };
        let listed: SmallVec<[DeclRef; 2]> = listed.collect();
        let best =
            if listed.len() > 1 { listed.into_iter().min_by_key(order) } else { listed.first().copied() };
        best.filter(|_| !self.is_prelude(decl))
    }

    /// What runs for a declaration in a file that only states the types of another.
    fn described(&self, decl: DeclRef) -> Option<DeclRef> {
        let (declared, file) = (self.decl(decl), self.dialect.implementation_of(self, decl.file)?);
        let is_value =
            |kind: Kind| kind.is_function() || kind.is_data() || matches!(kind, Kind::Class | Kind::Enum);
        let namesakes: Vec<DeclRef> = match self.parent(decl) {
            _ if !is_value(declared.kind) => return None,
            Some(holder) => {
                let holder = self.described(holder)?;
                self.declared_under(holder.file, Some(holder.id), declared.name).into_vec()
            }
            None => {
                let offered = |name| {
                    let found = self.fuel.spend(|| {
                        self.offered(Module::File(file), name, Want::Value, &mut Vec::new(), &|_| true)
                    });
                    found.filter(|it| matches!(it, Meaning::Members(_, basis) if !basis.is_guess()))
                };
                let found = offered(declared.name).or_else(|| offered(self.dialect.default_export()?))?;
                found.members().iter().map(|it| it.decl).collect()
            }
        };
        let fits = |it: &DeclRef| {
            let found = self.decl(*it);
            found.name == declared.name
                && found.is_listed()
                && is_value(found.kind)
                && !self.is_prelude(*it)
                && self.dialect.implementation_of(self, it.file).is_none()
        };
        let other_side = |it: &DeclRef| self.decl(*it).has(Flags::STATIC) != declared.has(Flags::STATIC);
        namesakes.into_iter().filter(fits).min_by_key(other_side)
    }

    /// The declarations whose [`Self::described`] is one of these, which are one symbol.
    fn descriptions(&self, implementations: &[DeclRef]) -> Vec<DeclRef> {
        let declared = self.decl(implementations[0]);
        let namesakes: Vec<DeclRef> =
            match self.parent(implementations[0]).filter(|_| !declared.scope.is_empty()) {
                Some(holder) => (self.descriptions(&self.redeclarations(holder)).into_iter())
                    .flat_map(|it| self.declared_under(it.file, Some(it.id), declared.name))
                    .collect(),
                None => (self.entries(declared.name).iter())
                    .filter(|it| it.scope.is_empty() && !matches!(it.kind, Kind::Import | Kind::Using))
                    .map(|it| it.decl)
                    .collect(),
            };
        let describes = |it: &DeclRef| self.described(*it).is_some_and(|it| implementations.contains(&it));
        namesakes.into_iter().filter(describes).collect()
    }

    /// The other bodies that a function has, for other platforms or features.
    pub fn rival_definitions(&self, shown: DeclRef) -> Vec<DeclRef> {
        let is_body = |&it: &DeclRef| {
            let declared = self.decl(it);
            it != shown
                && declared.is_listed()
                && declared.is_definition()
                && declared.kind.is_function()
                && !declared.has(Flags::PROPERTY)
        };
        self.redeclarations(shown).into_iter().filter(is_body).collect()
    }

    pub fn symbol_of(&self, decl: DeclRef) -> Symbol {
        let decl = self.described(decl).unwrap_or(decl);
        let declarations = self.redeclarations(decl);
        let (first, declared) = (declarations[0], self.decl(decl));
        let file = self.file(first.file);
        let (name, container, kind) = (declared.name, declared.scope, declared.kind);
        let holder = |decl| self.dialect.distinction(self, decl);
        let earlier =
            self.entries(name).iter().filter(|it| it.decl.file == first.file && it.decl.id < first.id);
        let alike =
            earlier.filter(|it| it.kind == kind && it.scope == container && holder(it.decl) == holder(decl));
        let identity = (
            file.language().family,
            &file.path,
            container,
            name,
            kind.is_function(),
            kind.is_type(),
            kind.is_data(),
        );
        let separator = if container.is_empty() { "" } else { file.language().separator };
        Symbol {
            id: SymbolId::new(
                name,
                digest(&(identity, kind == Kind::Import, kind == Kind::Macro, holder(decl), alike.count())),
            ),
            name,
            container,
            qualified_name: match file
                .language()
                .regions
                .and_then(|_| self.dialect.other_spellings(self, decl).pop())
            {
                // A component that is a whole file goes by that file's name.
                Some(tag) => tag.to_string(),
                _ => format!("{container}{separator}{name}"),
            },
            kind,
            primary: self.shown(decl).unwrap_or(decl),
            declarations: (self.descriptions(&declarations).into_iter().chain(declarations))
                .sorted_by_key(|&it| (&self.file(it.file).path, it.id))
                .collect(),
        }
    }

    /// The methods of its name that the bases of a method's class have, nearest first.
    pub fn namesakes_in_bases(&self, method: DeclRef) -> Vec<DeclRef> {
        let Some(holder) = self.parent(method).filter(|_| self.decl(method).kind == Kind::Method) else {
            return Vec::new();
        };
        let lineage = self.lineage(&self.own_instance(holder));
        self.namesakes_in(method, lineage.iter().map(|it| it.decl).filter(|&it| it != holder))
    }

    /// The project's methods of its name in some types.
    pub fn namesakes_in(&self, method: DeclRef, types: impl IntoIterator<Item = DeclRef>) -> Vec<DeclRef> {
        let declared = self.decl(method);
        if declared.kind != Kind::Method || declared.has(Flags::CONSTRUCTOR) {
            return Vec::new();
        }
        let namesakes =
            types.into_iter().flat_map(|ty| self.declared_under(ty.file, Some(ty.id), declared.name));
        namesakes.filter(|&it| self.decl(it).kind == Kind::Method && !self.is_prelude(it)).collect()
    }

    pub fn constructors_of(&self, class: DeclRef) -> Vec<DeclRef> {
        let name = self.dialect.name_of(Special::Constructor).filter(|_| self.decl(class).kind.is_class());
        name.into_iter().flat_map(|name| self.declared_under(class.file, Some(class.id), name)).collect()
    }

    /// The direct bases of a type, and the traits that it implements.
    pub fn supertypes_of(&self, class: DeclRef) -> Vec<DeclRef> {
        let bases =
            self.bases(&self.own_instance(class)).into_iter().filter_map(|base| Some(base.instance()?.decl));
        let all = bases.chain(self.dialect.interfaces_of(self, class));
        all.filter_map(|it| self.shown(it)).unique().collect()
    }

    /// The types that name this one as a base, or implement it.
    pub fn subtypes_of(&self, base: DeclRef) -> Vec<DeclRef> {
        let derivations = || {
            let is_class = |kind| {
                matches!(kind, Kind::Class | Kind::Struct | Kind::Interface | Kind::Trait | Kind::Enum)
            };
            let classes = self.decls_where(|decl| is_class(decl.kind));
            let pairs = |class| {
                self.bases(&self.own_instance(class))
                    .into_iter()
                    .filter_map(move |it| Some((it.instance()?.decl, class)))
            };
            classes.flat_map(pairs).collect()
        };
        let heirs = self
            .snapshot()
            .annex::<Recent>()
            .heirs
            .get_or(self.file(base.file).language().family, derivations);
        let derived = heirs.get(&base).into_iter().flatten().copied();
        let implementing = self.dialect.implementers_of(self, base);
        derived.chain(implementing).filter_map(|it| self.shown(it)).unique().collect()
    }

    /// Walks the whole project, so it is for queries and never for a binding.
    pub fn all_decls(&self, kind: Kind) -> impl Iterator<Item = DeclRef> {
        self.decls_where(move |decl| decl.kind == kind)
    }

    fn decls_where(
        &self,
        passes: impl Fn(&crate::facts::Decl) -> bool + Copy,
    ) -> impl Iterator<Item = DeclRef> {
        let files = self.snapshot().files().filter(|file| self.is_of_family(file));
        files.flat_map(move |file| {
            file.outline()
                .decls()
                .filter(move |(_, decl)| passes(decl))
                .map(|(id, _)| DeclRef { file: file.id, id })
        })
    }

    /// A symbol also goes by the names of the imports, aliases and constants that stand for it, and a
    /// constructor by those of the classes that it makes.
    pub fn spellings_of(&self, symbol: &Symbol) -> Vec<Name> {
        let mut meant = symbol.declarations.clone();
        let mut spellings = vec![symbol.name];
        if self.decl(symbol.primary).has(Flags::CONSTRUCTOR) {
            meant.extend(self.parent(symbol.primary));
            let mut next = symbol.declarations.len();
            while let Some(&class) = meant.get(next) {
                spellings.push(self.decl(class).name);
                let heirs = self.dialect.inherits_constructors().then(|| self.subtypes_of(class));
                meant.extend(heirs.into_iter().flatten().filter(|it| !meant.contains(it)).collect_vec());
                next += 1;
            }
        }
        if meant.iter().any(|&it| self.decl(it).kind.is_type()) {
            let conventions = self.file(symbol.primary.file).language().conventions;
            spellings.extend(conventions.own_type_names.iter().map(Name::new));
        }
        spellings.extend(self.dialect.other_spellings(self, symbol.primary));
        let (recent, family) =
            (self.snapshot().annex::<Recent>(), self.file(symbol.primary.file).language().family);
        let by_source = recent
            .renames
            .get_or(family, || self.renames().map(|it| (self.spelled_source(it), it)).collect());
        let unspelled = recent.unspelled_renames.get_or(family, || {
            let aliases = by_source.get(&Name::EMPTY).into_iter().flatten();
            aliases
                .flat_map(|&alias| {
                    self.meant_by(alias).into_iter().map(move |it| (it, self.decl(alias).name))
                })
                .collect()
        });
        spellings.extend(meant.iter().filter_map(|it| unspelled.get(it)).flatten());
        let (mut spellings, mut holders, mut next) =
            (spellings.into_iter().unique().collect_vec(), Vec::new(), 0);
        let meant: FxHashSet<DeclRef> = meant.into_iter().collect();
        while let Some(&name) = spellings.get(next) {
            let held = self.memos.holders.get_or(name, || self.holders_of(name));
            for &alias in held.iter().chain([&name]).filter_map(|it| by_source.get(it)).flatten() {
                let own = self.decl(alias).name;
                if !spellings.contains(&own) && self.meant_by(alias).iter().any(|it| meant.contains(it)) {
                    spellings.push(own);
                }
            }
            holders.extend(held);
            next += 1;
        }
        spellings.into_iter().chain(holders).unique().collect()
    }

    fn renames(&self) -> impl Iterator<Item = DeclRef> {
        let files = self.snapshot().files().filter(|file| self.is_of_family(file));
        files.flat_map(|file| file.renames.iter().map(|&id| DeclRef { file: file.id, id }))
    }

    /// The name that a rename spells for what it stands for. Empty if it spells none, as for a module's default.
    fn spelled_source(&self, alias: DeclRef) -> Name {
        let name = self.file(alias.file).outline().terms.last_name(self.decl(alias).ty);
        name.filter(|&it| Some(it) != self.dialect.default_export()).unwrap_or_default()
    }

    fn meant_by(&self, alias: DeclRef) -> Vec<DeclRef> {
        let mut meant = Vec::new();
        for meaning in [Want::Value, Want::Type, Want::Macro].map(|want| self.imported(alias, want)) {
            meant.extend(meaning.members().iter().map(|it| it.decl));
            match self.value_meant(&meaning) {
                Type::Declared(members) => meant.extend(members.iter().map(|it| it.decl)),
                Type::Class(of) => meant.extend(of.instance().map(|it| it.decl)),
                Type::Module(module) => {
                    meant.extend(self.default_of(module).iter().flat_map(|it| it.members()).map(|it| it.decl))
                }
                _ => {}
            }
        }
        meant.into_iter().unique().collect()
    }

    /// The variables, fields and locals that are set to something of this name.
    fn holders_of(&self, name: Name) -> Vec<Name> {
        let mut holders = Vec::new();
        let files = self.snapshot().files_mentioning(&[name]).into_iter();
        for file in files.filter(|file| self.is_of_family(file)) {
            for body in file.facts.bodies().mentioning(&[name]) {
                let is_it = |&value: &TermId| body.terms.last_name(value) == Some(name);
                holders
                    .extend(body.locals.iter().filter(|local| is_it(&local.value)).map(|local| local.name));
                let owner = body.owner.map(|id| &file.outline()[id]).filter(|owner| owner.kind.is_data());
                holders.extend(owner.filter(|_| body.results.iter().any(is_it)).map(|owner| owner.name));
            }
        }
        holders.into_iter().unique().collect()
    }
}
