//! What `x.name` selects: the field or the method at the shallowest depth of embedding.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Typing;
use crate::facts::{Flags, Kind, Name};
use crate::index::{DeclRef, FileId};
use crate::lang::go::builds::Build;
use crate::lang::go::packages::{Package, is_exported};
use crate::paths::folder;
use crate::resolve::infer::{Instance, Meaning, Member, Type};
use crate::resolve::{Basis, MemberSort};

/// What one search found.
#[derive(Default)]
pub struct Selection {
    pub members: Vec<Member>,
    pub basis: Basis,
    /// Whether it passed a type of a library, whose members are not known.
    pub passes_library: bool,
    /// Whether it passed a type of which nothing is known.
    pub passes_unknown: bool,
}

impl Typing<'_, '_, '_> {
    pub fn selected(&self, ty: &Type, name: Name, from: FileId) -> Meaning {
        let Selection { members, basis, passes_unknown, .. } = self.select(ty, name, from);
        let missing = if passes_unknown { Meaning::Unknown } else { Meaning::Outside };
        Meaning::of(members).map_or(missing, |found| found.with(basis))
    }

    pub fn select(&self, ty: &Type, name: Name, from: FileId) -> Selection {
        let (mut found, mut level, mut seen) = (Selection::default(), vec![ty.clone()], FxHashSet::default());
        while !level.is_empty() {
            // In code that compiles, no other type at the depth of a member has its name. One above may.
            let may_be_hidden = found.passes_library && is_exported(&name) || found.passes_unknown;
            let mut deeper = Vec::new();
            for holder in level {
                self.search(&holder, name, from, &mut found, &mut deeper);
            }
            if !found.members.is_empty() {
                found.basis.set(Basis::GUESSED_RECEIVER, may_be_hidden);
                break;
            }
            found.basis |= Basis::BASE_CLASS;
            deeper.retain(|it: &Type| it.instance().is_none_or(|it| seen.insert(it.decl)));
            level = deeper;
        }
        found
    }

    /// Looks at one type, and adds those that it embeds to `deeper`.
    fn search(&self, ty: &Type, name: Name, from: FileId, found: &mut Selection, deeper: &mut Vec<Type>) {
        let instance = match ty {
            Type::Named(instance) => instance,
            Type::Param(..) => {
                return self.fuel.spend(|| self.search(&self.bound(ty), name, from, found, deeper));
            }
            Type::Outside(..) => return found.passes_library = true,
            Type::Unknown | Type::Foreign(_) | Type::Union(_) => return found.passes_unknown = true,
            _ => return,
        };
        let (instance, before) = (self.as_built_with(instance, from), found.members.len());
        if self.may_name(from, instance.decl, name) {
            let (methods, basis) = self.methods_named(instance.decl, name, from);
            found.members.extend(methods.into_iter().map(|it| Member::of(it, &instance, ty)));
            found.basis |= basis;
        }
        if found.members.len() > before {
            return;
        }
        match self.underlying(&Type::Named(instance)) {
            Type::Named(it) if self.decl(it.decl).kind == Kind::Interface => {
                self.in_interface(&it, name, from, found)
            }
            Type::Named(it) => {
                found.members.extend(self.own_member(&it, name, from));
                let embedded = self.members(it.decl, MemberSort::Flagged(Flags::EMBEDDED.bits()));
                deeper.extend(embedded.map(|field| self.member_type(&Member::of(field, &it, ty))));
            }
            other @ (Type::Outside(..) | Type::Unknown) => self.search(&other, name, from, found, deeper),
            _ => {}
        }
    }

    /// The methods of embedded interfaces are all at one depth, and the first of a name stands for the rest.
    fn in_interface(&self, interface: &Rc<Instance>, name: Name, from: FileId, found: &mut Selection) {
        let parts = self.parts_of_interface(interface);
        let instances = parts.iter().map_while(|it| it.instance());
        let own = parts.iter().filter_map(Type::instance).find_map(|it| self.own_member(it, name, from));
        found.passes_library |= instances.count() < parts.len();
        found.passes_unknown |= parts.contains(&Type::Unknown);
        found.members.extend(own);
    }

    /// An interface and all that it embeds, in the order in which they are written.
    pub fn parts_of_interface(&self, interface: &Rc<Instance>) -> Vec<Type> {
        let (mut parts, mut pending, mut seen) =
            (Vec::new(), vec![Type::Named(interface.clone())], FxHashSet::default());
        while let Some(part) = pending.pop().map(|it| self.underlying(&it)) {
            match part.instance() {
                Some(it) if self.decl(it.decl).kind != Kind::Interface || !seen.insert(it.decl) => continue,
                Some(it) => pending.extend(self.bases(it).into_iter().rev()),
                None => {}
            }
            parts.push(part);
        }
        parts
    }

    fn own_member(&self, holder: &Rc<Instance>, name: Name, from: FileId) -> Option<Member> {
        let own = self.declared_under(holder.decl.file, Some(holder.decl.id), name);
        let decl = *own.first().filter(|_| self.may_name(from, holder.decl, name))?;
        Some(Member::of(decl, holder, &Type::Named(holder.clone())))
    }

    /// A name in lower case is another name in each package.
    fn may_name(&self, from: FileId, holder: DeclRef, name: Name) -> bool {
        is_exported(&name) || folder(&self.file(from).path) == folder(&self.file(holder.file).path)
    }

    fn methods_named(&self, ty: DeclRef, name: Name, from: FileId) -> (Vec<DeclRef>, Basis) {
        let declared = self.decl(ty);
        let is_on_it = |scope: Name| {
            scope.strip_prefix(declared.scope.as_str()).and_then(|it| it.strip_prefix('.'))
                == Some(&declared.name)
        };
        let methods = self.named(name).filter(|it| it.kind == Kind::Method && self.parent(it.decl).is_none());
        if self.is_prelude(ty) || super::super::builds::stands_alone(self, ty.file) {
            let own = methods.filter(|it| it.decl.file == ty.file && is_on_it(it.scope));
            return (own.map(|it| it.decl).collect(), Basis::empty());
        }
        let package = Package::around(self, ty, from);
        let by_alias = || {
            let mut beside =
                methods.clone().filter(|it| folder(&self.file(it.decl.file).path) == package.folder);
            beside.find(|it| self.receiver_of_method(it.decl) == Some(ty))
        };
        match methods.clone().find(|it| is_on_it(it.scope)).or_else(by_alias) {
            Some(method) if declared.parent.is_none() => package.declared(self, method.scope, name),
            _ => Default::default(),
        }
    }

    /// A type that has twins, as the one that is built with a file of another platform.
    fn as_built_with(&self, instance: &Rc<Instance>, file: FileId) -> Rc<Instance> {
        let decl = instance.decl;
        if self.is_prelude(decl) || self.parent(decl).is_some() || Build::of(self, file) == Build::here() {
            return instance.clone();
        }
        let twin = Package::around(self, decl, file).member(self, self.decl(decl).name).unwrap_or_default();
        match twin.members() {
            [only] if only.decl != decl => self.instantiate(only, &[]).instance().unwrap_or(instance).clone(),
            _ => instance.clone(),
        }
    }
}
