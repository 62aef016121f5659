//! Joins the declarations and definitions that are one entity, as a compiler and a linker would.

use std::rc::Rc;

use itertools::Itertools;

use super::Cpp;
use super::frame::Frame;
use super::lookup::Member;
use super::scopes::{Scope, qualify};
use super::signatures::QUALIFIERS;
use crate::facts::{Flags, Kind, Name};
use crate::index::{DeclRef, FileId};
use crate::lang::cpp::flags;

pub(super) struct Entity {
    /// With the definitions, in an order that moving them does not change.
    pub declarations: Vec<DeclRef>,
    pub definitions: Vec<DeclRef>,
    /// The file that it is private to, if no header offers it to all.
    pub home: Option<FileId>,
    /// Where no header declares it: the definitions of all programs, any of which a prototype may mean.
    pub linkable: Vec<DeclRef>,
}

/// Declarations of different sorts are never one entity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Function,
    Variable,
    Class,
    Other(Kind),
}

impl Sort {
    pub fn of(kind: Kind) -> Sort {
        match kind {
            Kind::Function | Kind::Method => Sort::Function,
            Kind::Variable | Kind::Field => Sort::Variable,
            Kind::Class | Kind::Struct | Kind::Union => Sort::Class,
            other => Sort::Other(other),
        }
    }
}

impl Cpp<'_, '_> {
    pub(super) fn entity(&self, decl: DeclRef) -> Rc<Entity> {
        if let Some(known) = self.memos.entities.get(&decl) {
            return known;
        }
        // Joining resolves types, which may ask about this very declaration.
        let alone = self.register(vec![decl], Some(decl.file), Vec::new());
        let variants = group_by(self.namesakes_in_container(decl), |&it| self.variant_of(it));
        for overload in variants.into_iter().flat_map(|variant| self.split_overloads(variant)) {
            let links = |it: &DeclRef| self.decl(*it).is_definition() && !self.is_private_to_file(*it);
            let linkable: Vec<DeclRef> = overload.iter().copied().filter(links).collect();
            for (home, declarations) in self.split_by_linkage(overload) {
                let is_prototyped = |it: &DeclRef| Some(it.file) != home && self.decl(*it).is_listed();
                let has_prototypes = home.is_some() && declarations.iter().any(is_prototyped);
                let is_open = has_prototypes && !declarations.iter().any(|&it| self.is_private_to_file(it));
                self.register(declarations, home, if is_open { linkable.clone() } else { Vec::new() });
            }
        }
        self.memos.entities.get(&decl).unwrap_or(alone)
    }

    fn register(
        &self,
        declarations: Vec<DeclRef>,
        home: Option<FileId>,
        linkable: Vec<DeclRef>,
    ) -> Rc<Entity> {
        let definitions =
            declarations.iter().copied().filter(|&decl| self.decl(decl).is_definition()).collect();
        let entity = Rc::new(Entity { declarations, definitions, home, linkable });
        entity.declarations.iter().for_each(|&decl| self.memos.entities.set(decl, entity.clone()));
        entity
    }

    /// The qualified name of what holds a declaration. Only a qualifier can make the text misleading.
    pub(super) fn container_name(&self, decl: DeclRef) -> Name {
        let declared = self.decl(decl);
        if self.is_block_extern(decl) {
            let scopes = self.scopes_of(&Frame::of_decl(decl, None));
            return scopes.iter().find_map(Scope::namespace).unwrap_or_default();
        }
        let is_confirmed = || {
            let mut same_scope = self.named(declared.name).filter(|entry| entry.scope == declared.scope);
            same_scope.any(|entry| !self.decl(entry.decl).qualifier.is_known())
        };
        if !declared.qualifier.is_known() || is_confirmed() {
            return declared.scope;
        }
        match self.home_of(decl) {
            Some(Scope::Class(class)) => {
                qualify(self.fuel.spend(|| self.container_name(class)), self.decl(class).name)
            }
            Some(Scope::Namespace(path)) if !declared.has(Flags::TEST) => path,
            _ => declared.scope,
        }
    }

    /// A prototype or an `extern` inside a function declares something of the namespace around it.
    fn is_block_extern(&self, decl: DeclRef) -> bool {
        let declared = self.decl(decl);
        matches!(declared.kind, Kind::Function | Kind::Variable)
            && !declared.is_definition()
            && self.parent(decl).is_some_and(|parent| self.decl(parent).kind.is_function())
    }

    fn namesakes_in_container(&self, decl: DeclRef) -> Vec<DeclRef> {
        let declared = self.decl(decl);
        let sort = Sort::of(declared.kind);
        if matches!(declared.kind, Kind::Import | Kind::Module | Kind::Using)
            || declared.has(Flags::TRANSPARENT)
        {
            let own =
                self.named(declared.name).map(|entry| entry.decl).filter(|other| other.file == decl.file);
            return own
                .filter(|&it| self.decl(it).kind == declared.kind && self.decl(it).scope == declared.scope)
                .collect();
        }
        let container = self.container_name(decl);
        let tail = container.as_str().rsplit("::").next().unwrap_or_default();
        let mut namesakes: Vec<DeclRef> = self
            .named(declared.name)
            .filter(|entry| {
                Sort::of(entry.kind) == sort && self.is_prelude(entry.decl) == self.is_prelude(decl)
            })
            .filter(|entry| {
                entry.scope == container
                    || entry.scope.ends_with(tail)
                    || entry.decl == decl
                    || entry.kind != Kind::Method && self.is_block_extern(entry.decl)
            })
            .map(|entry| entry.decl)
            .filter(|&other| {
                !self.decl(other).has(Flags::TRANSPARENT) && self.container_name(other) == container
            })
            .collect();
        namesakes.sort_by_key(|&other| self.stable_order(other));
        namesakes
    }

    fn split_overloads(&self, namesakes: Vec<DeclRef>) -> Vec<Vec<DeclRef>> {
        let is_function = namesakes.first().is_some_and(|&first| self.decl(first).kind.is_function());
        if !is_function {
            let signature =
                |&decl: &DeclRef| self.decl(decl).specialises.is_known().then(|| self.signature_digest(decl));
            return group_by(namesakes, signature);
        }
        // C has no overloads, and a header that it shares may have been read as C++.
        let has_c = namesakes.iter().any(|decl| self.is_c(decl.file));
        let is_cpp_only = |decl: DeclRef| !self.is_c(decl.file) && !self.is_header(decl.file);
        if has_c
            && !namesakes.iter().any(|&decl| is_cpp_only(decl) && self.decl(decl).is_definition())
            && !self.is_overloaded_in_header(&namesakes)
        {
            return vec![namesakes];
        }
        let shape = |&decl: &DeclRef| {
            let declared = self.decl(decl);
            (declared.params.len(), declared.flags & QUALIFIERS, self.is_explicit_specialisation(decl))
        };
        group_by(namesakes, shape)
            .into_iter()
            .flat_map(|same_shape| self.split_by_types(same_shape))
            .collect()
    }

    /// Whether one header has prototypes side by side that no C compiler would take for one function.
    fn is_overloaded_in_header(&self, functions: &[DeclRef]) -> bool {
        let is_prototype = |it: &DeclRef| self.is_header(it.file) && !self.decl(*it).has(flags::UNPROTOTYPED);
        let prototypes = functions.iter().copied().filter(is_prototype).collect();
        let differ =
            |(&one, &other)| self.same_parameters(&Member::free(one), &Member::free(other)) == Some(false);
        let side_by_side = group_by(prototypes, |&it| (it.file, self.decl(it).condition));
        side_by_side.iter().any(|group| group.iter().tuple_windows().any(differ))
    }

    fn split_by_types(&self, functions: Vec<DeclRef>) -> Vec<Vec<DeclRef>> {
        let is_outside_class = |decl: &DeclRef| self.decl(*decl).qualifier.is_known();
        let (outside, inside): (Vec<_>, Vec<_>) = functions.iter().copied().partition(is_outside_class);
        // A qualified definition must match a declaration, so with only one of each there is no choice.
        if inside.len() <= 1
            && outside.len() <= 1
            && !functions.iter().any(|&it| self.is_explicit_specialisation(it))
        {
            return vec![functions];
        }
        let mut groups = group_by(functions, |&decl| self.signature_digest(decl));
        // Two files may see the same type differently, where one lacks an include or takes another arm.
        while let Some((orphan, declared)) = self.orphan_and_declaration(&groups) {
            let definitions = std::mem::take(&mut groups[orphan]);
            groups[declared].extend(definitions);
            groups.remove(orphan);
        }
        groups.into_iter().flat_map(|group| self.split_constrained(group)).collect()
    }

    /// A group of definitions alone, and a group of declarations alone that it may well define.
    fn orphan_and_declaration(&self, groups: &[Vec<DeclRef>]) -> Option<(usize, usize)> {
        let all = |is_definition| {
            (0..groups.len()).filter(move |&it| {
                groups[it].iter().all(|&decl| self.decl(decl).is_definition() == is_definition)
            })
        };
        all(true).cartesian_product(all(false)).find(|&(orphan, declared)| {
            let (definition, declaration) = (groups[orphan][0], groups[declared][0]);
            let is_inline_member =
                self.decl(definition).kind == Kind::Method && !self.decl(definition).qualifier.is_known();
            let spells_arguments = |decl| self.decl(decl).specialises.is_known();
            // Of one specialisation, the declaration or the definition may leave the arguments to be deduced.
            let is_other_specialisation = self.is_explicit_specialisation(definition)
                && (spells_arguments(definition) == spells_arguments(declaration)
                    || self.decl(definition).params.is_empty());
            !is_inline_member
                && !is_other_specialisation
                && self.same_parameters(&Member::free(definition), &Member::free(declaration)) != Some(false)
        })
    }

    /// Templates that differ only in their constraints stand side by side, and are not one function.
    fn split_constrained(&self, group: Vec<DeclRef>) -> Vec<Vec<DeclRef>> {
        let place = |&decl: &DeclRef| (decl.file, self.decl(decl).condition, self.decl(decl).is_definition());
        let side_by_side = group
            .iter()
            .all(|&it| self.decl(it).has(Flags::DEFINITION | flags::TEMPLATE) && self.decl(it).is_listed())
            && group.iter().map(place).all_equal();
        if side_by_side { group.into_iter().map(|decl| vec![decl]).collect() } else { vec![group] }
    }

    fn split_by_linkage(&self, overload: Vec<DeclRef>) -> Vec<(Option<FileId>, Vec<DeclRef>)> {
        let is_private = |decl: DeclRef| self.is_private_to_file(decl);
        let private_files: Vec<FileId> =
            overload.iter().filter(|&&it| is_private(it)).map(|it| it.file).collect();
        let (shared, rest): (Vec<DeclRef>, Vec<DeclRef>) = overload.iter().partition(|decl| {
            let is_namespace = self.decl(**decl).kind == Kind::Namespace;
            is_namespace || self.is_header(decl.file) && !private_files.contains(&decl.file)
        });
        let definitions: Vec<DeclRef> = rest
            .iter()
            .copied()
            .filter(|it| self.decl(*it).is_definition() && !private_files.contains(&it.file))
            .collect();
        let sees_header = |decl: &DeclRef| shared.iter().any(|header| self.view(decl.file).sees(header.file));
        // Of several programs that define a name, a header speaks for those that include it.
        let is_contested = definitions.len() > 1 && definitions.iter().any(sees_header);

        let home = |decl: &DeclRef| {
            let own_definition = definitions.iter().find(|definition| definition.file == decl.file);
            match own_definition {
                _ if shared.contains(decl) => None,
                _ if private_files.contains(&decl.file) => Some(self.private_home(*decl, &overload)),
                Some(own) if shared.is_empty() || is_contested && !sees_header(own) => Some(decl.file),
                _ if !shared.is_empty() => None,
                _ => Some(
                    self.pick(decl.file, Name::EMPTY, &definitions, &[])
                        .map_or(decl.file, |pick| pick.best.file),
                ),
            }
        };
        let homes = overload.iter().map(|decl| (home(decl), *decl)).collect();
        let unzip =
            |group: Vec<(Option<FileId>, DeclRef)>| (group[0].0, group.into_iter().map(|it| it.1).collect());
        group_by(homes, |it| it.0).into_iter().map(unzip).collect()
    }

    /// Whether no other file can declare or define the same thing.
    fn is_private_to_file(&self, decl: DeclRef) -> bool {
        let declared = self.decl(decl);
        let is_in_class_of_unit = !self.is_header(decl.file)
            && self.parent(decl).is_some_and(|parent| self.decl(parent).kind.is_class());
        // A friend belongs to a namespace or to another class, whatever its host's linkage.
        declared.kind != Kind::Namespace
            && !declared.has(flags::FRIEND)
            && (declared.has(flags::INTERNAL | Flags::TEST)
                || declared.kind == Kind::Macro
                || is_in_class_of_unit)
    }

    /// A `static` prototype in a header belongs with the definition of a file that includes it.
    fn private_home(&self, decl: DeclRef, overload: &[DeclRef]) -> FileId {
        let defines = |other: &&DeclRef| self.decl(**other).is_definition();
        if !self.is_header(decl.file) || overload.iter().filter(defines).any(|other| other.file == decl.file)
        {
            return decl.file;
        }
        let includer = overload.iter().filter(defines).find(|other| self.view(other.file).sees(decl.file));
        includer.unwrap_or(&decl).file
    }
}

/// Groups of equal keys, in order of first appearance.
fn group_by<T, K: Eq + std::hash::Hash>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut places = rustc_hash::FxHashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}
