//! What stands in for what: overrides, subtypes, classes that fit a protocol, and stored functions.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Class, Resolver, Symbol, SymbolId};
use crate::facts::{Decl, Flags, Kind, Name};
use crate::index::{DeclRef, FileId};

/// A symbol above or below another in a hierarchy.
#[derive(Clone, Debug)]
pub struct Relative {
    /// The definition, where there is one.
    pub at: DeclRef,
    pub class: Class,
    pub relation: Relation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Override,
    /// Related by inheritance, by way of this type unless directly.
    Inheritance(Option<DeclRef>),
    /// Has the protocol's members, without naming it.
    Structural,
    /// Stored in the field or variable, first at this file and line.
    Stored(FileId, u32),
}

impl Resolver<'_> {
    /// The methods that this one overrides, directly or not, nearest first.
    pub fn overridden(&self, method: &Symbol) -> Vec<Arc<Symbol>> {
        if !self.decl(method.primary).is_overridable() {
            return Vec::new();
        }
        let bases = self.rules(method.primary.file).overridden(self, method.primary);
        bases.into_iter().map(|base| self.symbol(base)).unique_by(|base| base.id).collect()
    }

    /// The methods that override this one, directly or not, in order of path and line.
    pub fn overrides(&self, method: &Symbol) -> Vec<Arc<Symbol>> {
        let mut names = self.rules(method.primary.file).other_names_of_overrides(self, method);
        names.push(method.name);
        let of_name = |name| self.overrides_named(name).get(&method.id).cloned().unwrap_or_default();
        let all = names.into_iter().flat_map(of_name).map(|it| self.symbol(it));
        let mut overrides = all.unique_by(|other| other.id).collect_vec();
        overrides.sort_by_key(|other| self.snapshot.place(other.primary));
        overrides
    }

    /// The methods of a name, by each that they override. A visitor has hundreds to be asked about in turn.
    fn overrides_named(&self, name: Name) -> Arc<HashMap<SymbolId, Vec<DeclRef>>> {
        self.shared(name, || {
            let namesakes = self.entries(name).iter().map(|entry| entry.decl);
            let methods =
                namesakes.filter(|&it| self.decl(it).is_overridable() && self.snapshot.is_listed(it));
            let bases = |method: Arc<Symbol>| {
                self.overridden(&method).into_iter().map(move |it| (it.id, method.primary))
            };
            methods.map(|it| self.symbol(it)).unique_by(|it| it.id).flat_map(bases).into_group_map()
        })
    }

    /// All that implements a method, a type or a function pointer, in order of path and line.
    pub fn implementations(&self, symbol: &Symbol) -> Vec<Relative> {
        let mut found = match symbol.kind {
            _ if self.decl(symbol.primary).is_overridable() => {
                let overrides = self
                    .overrides(symbol)
                    .into_iter()
                    .map(|method| self.by_shape(overriding(&method), [method.primary, symbol.primary]));
                overrides.chain(self.fitting_methods(symbol)).collect()
            }
            kind if kind.is_type() => [self.descendants(symbol), self.fitting_classes(symbol)].concat(),
            kind if kind.is_data() => [self.stored_functions(symbol), self.fitting_methods(symbol)].concat(),
            _ => Vec::new(),
        };
        found.sort_by_key(|each| (self.snapshot.place(each.at), each.class));
        found.dedup_by_key(|each| each.at);
        found
    }

    /// What a method overrides or a type inherits from, nearest first.
    pub fn ancestors(&self, symbol: &Symbol) -> Vec<Relative> {
        if symbol.kind.is_type() {
            let above = self.closure(symbol, |ty| self.rules(ty.primary.file).supertypes(self, ty.primary));
            return above.into_iter().map(|it| self.by_shape(it.clone(), [symbol.primary, it.at])).collect();
        }
        self.overridden(symbol)
            .iter()
            .map(|method| self.by_shape(overriding(method), [symbol.primary, method.primary]))
            .collect()
    }

    /// The types that have `ty` among their direct bases, for a language where bases are written with the type.
    pub fn naming_as_base(&self, ty: &Symbol) -> Vec<DeclRef> {
        let spellings = self.rules(ty.primary.file).spellings(self, ty);
        let mut subtypes = Vec::new();
        for file in self.snapshot.files_mentioning(&spellings) {
            let outline = file.outline();
            let may_name_it = |decl: &Decl| {
                let mut bases = outline.terms.items(decl.bases).iter();
                bases.any(|&base| outline.terms.last_name(base).is_none_or(|name| spellings.contains(&name)))
            };
            let candidates = outline.decls().filter(|(_, decl)| may_name_it(decl));
            subtypes.extend(candidates.map(|(id, _)| DeclRef { file: file.id, id }).filter(|&candidate| {
                let bases = self.rules(file.id).supertypes(self, candidate);
                bases.iter().any(|base| ty.declarations.contains(base))
            }));
        }
        subtypes
    }

    pub fn descendants(&self, ty: &Symbol) -> Vec<Relative> {
        let below = self.closure(ty, |ty| self.rules(ty.primary.file).subtypes(self, ty));
        below.into_iter().map(|it| self.by_shape(it.clone(), [it.at, ty.primary])).collect()
    }

    /// How sure it is that a method overrides another.
    pub(super) fn class_of_relation(&self, below: DeclRef, above: DeclRef) -> Class {
        self.by_shape(
            Relative { at: above, class: Class::Precise, relation: Relation::Override },
            [below, above],
        )
        .class
    }

    /// Marks a relative that nothing but its shape relates.
    fn by_shape(&self, relative: Relative, [below, above]: [DeclRef; 2]) -> Relative {
        match self.rules(below.file).structural_fit(self, below, above) {
            Some(class) => Relative { class, relation: Relation::Structural, ..relative },
            None if self.rules(below.file).is_light() => Relative { class: Class::Syntactic, ..relative },
            None => relative,
        }
    }

    /// The project's types that repeated steps lead to, nearest first.
    fn closure(&self, start: &Symbol, step: impl Fn(&Symbol) -> Vec<DeclRef>) -> Vec<Relative> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::from_iter([start.id]));
        let mut pending: VecDeque<_> = step(start).into_iter().map(|next| (next, None)).collect();
        while let Some((decl, through)) = pending.pop_front() {
            if !self.snapshot.is_listed(decl) {
                continue;
            }
            let ty = self.symbol(decl);
            if seen.insert(ty.id) {
                let at = if self.decl(decl).is_definition() { decl } else { ty.primary };
                found.push(Relative { at, class: Class::Precise, relation: Relation::Inheritance(through) });
                pending.extend(step(&ty).into_iter().map(|next| (next, Some(at))));
            }
        }
        found
    }

    fn stored_functions(&self, holder: &Symbol) -> Vec<Relative> {
        let stores = self.rules(holder.primary.file).stored_in(self, holder).into_iter();
        let relative = |store: super::Edge| {
            let relation = Relation::Stored(store.file, store.site.position.line);
            Some(Relative { at: store.binding.target?, class: store.binding.class, relation })
        };
        stores.filter_map(relative).collect()
    }

    /// The classes that have a member for each that a protocol requires. Names alone are compared.
    fn fitting_classes(&self, protocol: &Symbol) -> Vec<Relative> {
        let is_protocol = |ty: DeclRef| self.decl(ty).has(Flags::STRUCTURAL);
        if !is_protocol(protocol.primary) {
            return Vec::new();
        }
        let required =
            self.lineage(protocol).into_iter().flat_map(|ty| self.required_members(ty)).collect_vec();
        let Some(&rarest) = required.iter().min_by_key(|&&name| self.entries(name).len()) else {
            return Vec::new();
        };
        let family = self.file(protocol.primary.file).language().family;
        let declaring = self.entries(rarest).iter().filter_map(|entry| self.parent(entry.decl));
        let declaring = declaring.filter(|&class| {
            self.snapshot.is_listed(class)
                && self.decl(class).kind == Kind::Class
                && self.file(class.file).language().family == family
        });
        let with_heirs = |class| {
            let heirs = self.descendants(&self.symbol(class));
            std::iter::once(class).chain(heirs.into_iter().map(|heir| heir.at))
        };
        let fits = |&class: &DeclRef| {
            let lineage = self.lineage(&self.symbol(class));
            self.decl(class).kind == Kind::Class
                && !is_protocol(class)
                && required.iter().all(|&name| self.member_among(&lineage, name).is_some())
        };
        declaring.unique().flat_map(with_heirs).unique().filter(fits).map(structural).collect()
    }

    /// The members that stand for a protocol's member in the classes that fit it.
    fn fitting_methods(&self, member: &Symbol) -> Vec<Relative> {
        let classes = self.owner_of(member).map(|protocol| self.fitting_classes(&protocol));
        let own = |class: Relative| self.member_among(&self.lineage(&self.symbol(class.at)), member.name);
        let members = classes.into_iter().flatten().filter_map(own).map(|decl| self.symbol(decl).primary);
        members.filter(|&other| other != member.primary).map(structural).collect()
    }

    fn required_members(&self, protocol: DeclRef) -> impl Iterator<Item = Name> {
        let members = self.file(protocol.file).outline().children(protocol.id).map(|(_, decl)| decl);
        let is_required = |decl: &&Decl| {
            matches!(decl.kind, Kind::Method | Kind::Field)
                && decl.is_listed()
                && !decl.has(Flags::CONSTRUCTOR | Flags::OPTIONAL)
        };
        members.filter(is_required).map(|decl| decl.name)
    }

    /// Whether a type or an ancestor has a base that is not the project's.
    pub fn has_library_base(&self, ty: &Symbol) -> bool {
        self.lineage(ty).into_iter().any(|it| {
            let own = self
                .rules(it.file)
                .supertypes(self, it)
                .into_iter()
                .filter(|&base| !self.file(base.file).is_prelude);
            self.file(it.file).outline().terms.items(self.decl(it).bases).len() > own.count()
        })
    }

    /// Whether a method is there because a library or the language asks for it under this name.
    pub fn is_required_by_library(&self, method: &Symbol) -> bool {
        let is_of_block = self
            .parent(method.primary)
            .map(|it| self.decl(it))
            .is_some_and(|it| it.kind == Kind::Impl && it.bases.is_known());
        let says_so = is_of_block || method.declarations.iter().any(|&it| self.decl(it).has(Flags::OVERRIDE));
        let bases = self.overridden(method);
        self.is_called_implicitly(method)
            || says_so && bases.is_empty()
            || bases.iter().any(|it| self.file(it.primary.file).is_prelude)
    }

    /// A type, then its ancestors.
    pub fn lineage(&self, ty: &Symbol) -> Vec<DeclRef> {
        std::iter::once(ty.primary).chain(self.ancestors(ty).into_iter().map(|base| base.at)).collect()
    }

    fn member_among(&self, lineage: &[DeclRef], name: Name) -> Option<DeclRef> {
        lineage.iter().find_map(|&class| self.declared_in(class, name).next()).map(|entry| entry.decl)
    }

    pub fn owner_of(&self, member: &Symbol) -> Option<Arc<Symbol>> {
        let mut parents = member.declarations.iter().filter_map(|&decl| self.parent(decl));
        parents.find(|&parent| self.decl(parent).kind.is_type()).map(|ty| self.symbol(ty))
    }
}

fn overriding(method: &Symbol) -> Relative {
    Relative { at: method.primary, class: Class::Precise, relation: Relation::Override }
}

fn structural(at: DeclRef) -> Relative {
    Relative { at, class: Class::Syntactic, relation: Relation::Structural }
}
