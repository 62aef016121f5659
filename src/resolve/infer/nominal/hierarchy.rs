//! The parts of a class, its ancestors, and what its methods override.

use std::rc::Rc;

use itertools::Itertools;

use super::{Known, Typing, surely};
use crate::facts::modifiers::{HIDES, PARTIAL};
use crate::facts::{Flags, Kind, Name, Term};
use crate::index::DeclRef;
use crate::resolve::infer::{Fit, Instance, Member, Type};

const MAX_ANCESTORS: usize = 128;

/// In terms of the class's own type parameters.
#[derive(Default)]
pub struct Ancestry {
    /// The class first, in the order in which members are sought.
    pub classes: Vec<Rc<Instance>>,
    /// How many of those are the class and its base classes. The rest are interfaces.
    pub chain: usize,
    /// The ancestors that are libraries', or are not known.
    pub libraries: Vec<Type>,
    /// Whether one of those may be a base class.
    pub has_library_class: bool,
    /// Whether one of those may give it members.
    pub is_open: bool,
}

impl Typing<'_, '_, '_> {
    /// The declarations of a type, in a fixed order.
    pub fn parts(&self, class: DeclRef) -> Rc<[DeclRef]> {
        let declared = self.decl(class);
        if !declared.has(PARTIAL) || !declared.kind.is_type() {
            return Rc::new([class]);
        }
        if let Some(parts) = self.known.parts.get(&class) {
            return parts;
        }
        let holder = |it: DeclRef| self.parent(it).map_or(0, |it| self.decl(it).generics.len());
        let is_part = |&other: &DeclRef| {
            let found = self.decl(other);
            found.has(PARTIAL)
                && found.generics.len() == declared.generics.len()
                && holder(other) == holder(class)
                && [(class, other), (other, class)]
                    .iter()
                    .any(|(from, to)| self.distance(from.file, to.file) == Some(0))
        };
        let namesakes =
            self.named(declared.name).filter(|it| it.scope == declared.scope && it.kind == declared.kind);
        let parts = namesakes.map(|it| it.decl).filter(is_part);
        // `Oven.cs` comes before `Oven.Heating.cs`.
        let order = |&it: &DeclRef| (self.file(it.file).path.len(), self.stable_order(it));
        let parts: Rc<[DeclRef]> = parts.sorted_by_key(order).collect();
        self.known.parts.set(class, parts.clone());
        parts
    }

    /// The part that stands for a type. Any other declaration stands for itself.
    pub fn whole(&self, decl: DeclRef) -> DeclRef {
        if self.decl(decl).has(PARTIAL) { self.parts(decl)[0] } else { decl }
    }

    /// A class as it sees itself.
    pub fn itself(&self, class: DeclRef) -> Rc<Instance> {
        self.own_instance(self.whole(class))
    }

    /// The bases that a class names, each with whether it may be a class.
    pub fn direct_bases(&self, class: DeclRef) -> Vec<(Type, bool)> {
        let of_part = |&part: &DeclRef| {
            let written = self.file(part.file).outline().terms.items(self.decl(part).bases);
            written.iter().enumerate().map(move |(place, &id)| {
                let base = surely(&self.declared(part, id)).0.clone();
                let is_class = match &base {
                    Type::Named(it) => self.decl(it.decl).kind != Kind::Interface,
                    Type::Outside(name, _) => self.language.may_be_class(self.decl(part), place, name),
                    _ => self.language.may_be_class(self.decl(part), place, ""),
                };
                (base, is_class)
            })
        };
        self.parts(class).iter().flat_map(of_part).collect()
    }

    /// The class that a class derives from.
    pub fn base_class(&self, class: DeclRef) -> Type {
        let base = self.direct_bases(class).into_iter().find(|it| it.1);
        base.map_or_else(|| self.known_type(Known::Root), |it| it.0)
    }

    pub fn ancestry(&self, class: DeclRef) -> Rc<Ancestry> {
        self.fuel.remember(&self.known.ancestries, class, || {
            let is_interface = self.decl(class).kind == Kind::Interface;
            let inherits_all = is_interface || self.language.inherits_from_interfaces();
            let mut all = Ancestry { classes: vec![self.own_instance(class)], ..Ancestry::default() };
            let (root, mut interfaces) = (self.known_type(Known::Root).instance().cloned(), Vec::new());
            for (base, is_class) in self.direct_bases(class) {
                let Type::Named(instance) = &base else {
                    all.has_library_class |= is_class;
                    all.is_open |= is_class || inherits_all;
                    all.libraries.push(base);
                    continue;
                };
                let above = self.ancestry(instance.decl);
                let seen = above.classes.iter().filter(|it| Some(*it) != root.as_ref() && it.decl != class);
                for ancestor in seen.filter_map(|it| self.through(it, instance)) {
                    let is_in_chain = self.decl(ancestor.decl).kind != Kind::Interface;
                    if is_in_chain { all.classes.push(ancestor) } else { interfaces.push(ancestor) }
                }
                all.libraries.extend(above.libraries.iter().map(|it| self.within(it, instance)));
                all.has_library_class |= above.has_library_class;
                all.is_open |= above.is_open && (is_class || inherits_all);
            }
            let root = root.filter(|it| it.decl != class);
            all.classes.extend(root.clone().filter(|_| !is_interface));
            all.chain = all.classes.len();
            // An interface comes after all that extend it.
            let last = interfaces.iter().enumerate().filter(|(at, it)| !interfaces[at + 1..].contains(it));
            all.classes.extend(last.map(|it| it.1.clone()).chain(root.filter(|_| is_interface)));
            all.classes.truncate(MAX_ANCESTORS);
            all.libraries.truncate(MAX_ANCESTORS);
            Rc::new(all)
        })
    }

    /// A type that is written in a class, as it is for one instance of that.
    pub fn within(&self, ty: &Type, instance: &Rc<Instance>) -> Type {
        if instance.args.is_empty() && instance.outer.is_none() {
            return ty.clone();
        }
        self.substitute(ty, Some(instance), &Type::This)
    }

    /// An ancestor of a class, as it is for one instance of that.
    pub fn through(&self, ancestor: &Rc<Instance>, instance: &Rc<Instance>) -> Option<Rc<Instance>> {
        if ancestor.decl == instance.decl {
            return Some(instance.clone());
        }
        let seen = self.within(&Type::Named(ancestor.clone()), instance).instance()?.clone();
        Some(seen)
    }

    /// Each instance of a class that a type is.
    pub fn as_instances(&self, ty: &Type, class: DeclRef) -> Vec<Rc<Instance>> {
        match ty {
            Type::Named(own) if own.decl == class => vec![own.clone()],
            Type::Named(own) => {
                let ancestry = self.ancestry(own.decl);
                ancestry
                    .classes
                    .iter()
                    .filter(|it| it.decl == class)
                    .filter_map(|it| self.through(it, own))
                    .collect()
            }
            Type::Both(parts) => parts.iter().flat_map(|it| self.as_instances(it, class)).collect(),
            Type::Param(..) => self.fuel.spend(|| self.as_instances(&self.upper_bound(ty), class)),
            _ => Vec::new(),
        }
    }

    pub fn derives(&self, class: DeclRef, base: DeclRef) -> bool {
        class != base && self.ancestry(class).classes.iter().any(|it| it.decl == base)
    }

    /// Whether a member of one class would take the place of a member of another.
    pub(super) fn same_signature(&self, one: &Member, other: &Member) -> Fit {
        let (own, theirs) = (self.decl(one.decl), self.decl(other.decl));
        if own.params.len() != theirs.params.len() {
            return Fit::No;
        }
        let is_reference = |decl: DeclRef, at: usize| {
            matches!(
                self.file(decl.file).outline().terms.get(self.decl(decl).params[at].ty),
                Term::Reference(_)
            )
        };
        // The type parameters of both go by their places.
        let generics = (0..own.generics.len()).map(|at| Type::Param(one.decl, at)).collect();
        let renamed = Instance::new(other.decl, generics, other.holder.clone());
        let compare = |at: usize| {
            let own = self.type_of_member(one, own.params[at].ty);
            let theirs = self.within(&self.declared(other.decl, theirs.params[at].ty), &renamed);
            let [own, theirs] = [own, theirs].map(|it| self.language.as_in_signature(self, &it));
            if is_reference(one.decl, at) == is_reference(other.decl, at) {
                self.sameness(&own, &theirs)
            } else {
                Fit::No
            }
        };
        let is_raw = own.generics.is_empty() && self.language.infers_from_target();
        let counts = if own.generics.len() == theirs.generics.len() || is_raw { Fit::Yes } else { Fit::No };
        (0..own.params.len()).map(compare).fold(counts, Fit::min)
    }

    /// The methods and properties of a name that some ancestors of a class declare.
    pub(super) fn namesakes_among(&self, ancestors: &[Rc<Instance>], name: Name) -> Vec<Member> {
        let of = |ancestor: &Rc<Instance>| {
            let methods = self.declared_by(ancestor.decl, name).into_iter();
            let methods = methods
                .filter(|&it| self.decl(it).is_overridable() && !self.decl(it).has(Flags::CONSTRUCTOR));
            methods.map(|it| Member::of(it, ancestor, &Type::This)).collect_vec()
        };
        ancestors.iter().flat_map(of).collect()
    }

    /// The methods that a method overrides or implements, nearest first. The prelude's are among them.
    pub fn overridden_by(&self, method: DeclRef) -> Vec<DeclRef> {
        let declared = self.decl(method);
        let Some(class) = self.parent(method).filter(|_| declared.is_overridable()) else {
            return Vec::new();
        };
        let (ancestry, only) = (self.ancestry(self.whole(class)), self.declared(method, declared.qualifier));
        let Some((own, ancestors)) = ancestry.classes.split_first() else { return Vec::new() };
        let own = Member::of(method, own, &Type::This);
        let taken = self.first_taken(method);
        let is_replaced = |base: &Member| {
            let (theirs, holder) = (self.decl(base.decl), base.holder.as_ref().map(|it| it.decl));
            let is_promise = holder.is_some_and(|it| self.decl(it).kind == Kind::Interface);
            let may_replace = match &only {
                Type::Unknown => !declared.has(Flags::PRIVATE) && (is_promise || !declared.has(HIDES)),
                only => only.instance().map(|it| it.decl) == holder,
            };
            may_replace
                && taken.zip(self.first_taken(base.decl)).is_none_or(|(own, theirs)| own == theirs)
                && !self.is_private(base.decl)
                && (!theirs.has(Flags::STATIC) || theirs.has(Flags::ABSTRACT))
                && theirs.has(Flags::STATIC) == declared.has(Flags::STATIC)
                && self.same_signature(&own, base) != Fit::No
        };
        let bases = if declared.has(Flags::CONSTRUCTOR) { &[] } else { ancestors };
        self.namesakes_among(bases, declared.name)
            .into_iter()
            .filter(is_replaced)
            .map(|it| it.decl)
            .unique()
            .collect()
    }

    /// The name of the project's class that a method takes first, which tells most overloads apart at once.
    fn first_taken(&self, method: DeclRef) -> Option<Name> {
        self.fuel.remember_if_whole(&self.known.first_taken, method, || {
            let ty = self.declared(method, self.decl(method).params.first()?.ty);
            let Type::Named(class) = ty else { return None };
            (!self.is_prelude(class.decl)).then(|| self.decl(class.decl).name)
        })
    }

    /// The declarations that are one symbol with this one.
    pub(super) fn one_with(&self, decl: DeclRef) -> Vec<DeclRef> {
        let declared = self.decl(decl);
        match (declared.kind, self.parent(decl)) {
            (Kind::Namespace, _) => {
                let all = self
                    .named(declared.name)
                    .filter(|it| it.kind == Kind::Namespace && it.scope == declared.scope);
                all.map(|it| it.decl).sorted_by_key(|&it| self.stable_order(it)).collect()
            }
            (Kind::Method | Kind::Field, Some(class)) if declared.has(PARTIAL) => {
                let class = self.itself(class);
                let own = Member::of(decl, &class, &Type::This);
                let is_part = |it: &DeclRef| {
                    *it == decl
                        || self.decl(*it).has(PARTIAL)
                            && self.same_signature(&own, &Member::of(*it, &class, &Type::This)) == Fit::Yes
                };
                self.declared_by(class.decl, declared.name).into_iter().filter(is_part).collect()
            }
            _ => self.parts(decl).to_vec(),
        }
    }
}
