//! The members of types.

use std::rc::Rc;

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Known, Sought, Typing, surely};
use crate::facts::modifiers::PARTIAL;
use crate::facts::{Flags, Kind, Name, TermId};
use crate::index::DeclRef;
use crate::resolve::Basis;
use crate::resolve::infer::{Fit, Instance, Meaning, Member, Module, Place, Type, Want};

impl Typing<'_, '_, '_> {
    /// For a method, all its overloads. A member that a known type lacks is taken to be a library's.
    pub fn member_of(&self, ty: &Type, name: Name, sought: Sought, from: Place) -> Meaning {
        self.fuel.spend(|| match ty {
            Type::Module(Module::Spanning(namespace)) => (self.in_namespace(*namespace, name, sought, from))
                .or_else(|| self.inner_namespace(*namespace, name, &|_| true))
                .unwrap_or(Meaning::Outside)
                .with(Basis::QUALIFIED_NAME),
            Type::Union(_) => match self.member_of(surely(ty).0, name, sought, from) {
                Meaning::Value(ty) => Meaning::Value(ty.guessed_if(true)),
                Meaning::Outside => Meaning::Unknown,
                found => found.with(Basis::GUESSED_RECEIVER),
            },
            Type::Class(of) => {
                let mut found = self.member_of(of, name, sought, from);
                if let Meaning::Members(members, basis) = &mut found {
                    members.iter_mut().for_each(|member| member.through_type = true);
                    basis.remove(Basis::RECEIVER_TYPE);
                }
                found.with(Basis::QUALIFIED_NAME)
            }
            Type::Named(class) => self
                .in_instance(class, ty, name, sought, from)
                .unwrap_or(Meaning::Outside)
                .with(Basis::RECEIVER_TYPE),
            Type::Param(..) => self.member_of(&self.upper_bound(ty), name, sought, from),
            Type::Both(parts) => self.in_each(parts, name, sought, from),
            Type::Tuple(parts) => {
                let by_place =
                    || parts.get(name.strip_prefix("Item")?.parse::<usize>().ok()?.checked_sub(1)?);
                let part = parts.iter().find(|it| it.0 == name).or_else(by_place);
                part.map_or(Meaning::Outside, |it| Meaning::Value(it.1.clone()))
            }
            Type::Outside(class, _) if !class.is_empty() => Meaning::Outside,
            Type::Outside(..) | Type::Foreign(_) => self.in_library(ty, name, sought.want, from),
            Type::Module(_) | Type::Function(_) | Type::Declared(_) => Meaning::Outside,
            _ => Meaning::Unknown,
        })
    }

    fn in_each(&self, types: &[Type], name: Name, sought: Sought, from: Place) -> Meaning {
        let found = types.iter().map(|it| self.member_of(it, name, sought, from));
        let merged = found.reduce(|first, next| match (first, next) {
            (Meaning::Members(mut members, basis), Meaning::Members(more, _)) => {
                let is_new = |new: &Member| members.iter().all(|it| self.same_signature(it, new) == Fit::No);
                let more = more.into_iter().filter(is_new).collect_vec();
                members.extend(more);
                Meaning::Members(members, basis)
            }
            (first @ Meaning::Members(..), _) | (first @ Meaning::Unknown, Meaning::Outside) => first,
            (_, next) => next,
        });
        merged.unwrap_or_default()
    }

    /// What all the parts of a class declare under a name.
    pub fn declared_by(&self, class: DeclRef, name: Name) -> SmallVec<[DeclRef; 2]> {
        if !self.decl(class).has(PARTIAL) {
            return self.declared_under(class.file, Some(class.id), name);
        }
        self.parts(class)
            .iter()
            .flat_map(|part| self.declared_under(part.file, Some(part.id), name))
            .collect()
    }

    pub(super) fn in_instance(
        &self,
        class: &Rc<Instance>,
        this: &Type,
        name: Name,
        sought: Sought,
        from: Place,
    ) -> Option<Meaning> {
        let around = from.owner.map_or(Name::EMPTY, |it| self.decl(it).condition);
        let is_built = |it: DeclRef| self.language.is_built(self.decl(it).condition, around);
        // A class may name its own nested type among its bases, which are then not known yet.
        if sought.want == Want::Type {
            let own = self.declared_by(class.decl, name).into_iter().filter(|&it| self.is_sought(it, sought));
            if let Some(own) = own.min_by_key(|&it| !is_built(it)) {
                return Meaning::of([Member::of(self.whole(own), class, this)]);
            }
        }
        let all = self.inherited(class.decl, name, sought);
        let mut found = all.iter().copied().filter(|it| self.can_reach(from, it.0)).collect_vec();
        let ancestry = self.ancestry(class.decl);
        if found.is_empty() {
            // What is private to a base is not inherited, so a scope further out, or a library, may have the name.
            let is_named_bare = self.classes_around(from).any(|it| it == class.decl);
            found.extend(all.iter().filter(|_| !is_named_bare && !ancestry.is_open));
        }
        let is_method = |it: DeclRef| {
            let declared = self.decl(it);
            declared.kind.is_function() || !declared.params.is_empty()
        };
        let first = *found.iter().min_by_key(|it| (it.1, !is_built(it.0)))?;
        found.retain(|it| it.0 == first.0 || is_method(first.0) && is_method(it.0));
        let mut basis = Basis::empty();
        basis.set(Basis::BASE_CLASS, first.1 > 0);
        basis.set(Basis::GUESSED_RECEIVER, ancestry.has_library_class && first.1 >= ancestry.chain);
        let member = |(decl, place): (DeclRef, usize)| {
            let decl = if self.decl(decl).kind.is_type() { self.whole(decl) } else { decl };
            Some(Member::of(decl, &self.through(ancestry.classes.get(place)?, class)?, this))
        };
        Some(Meaning::of(found.into_iter().filter_map(member))?.with(basis))
    }

    /// The members of a name that a class has, each with its holder's place among the ancestors.
    fn inherited(&self, class: DeclRef, name: Name, sought: Sought) -> Rc<[(DeclRef, usize)]> {
        self.fuel.remember(&self.known.members, (class, name, sought), || {
            let ancestry = self.ancestry(class);
            let sees_all =
                self.decl(class).kind == Kind::Interface || self.language.inherits_from_interfaces();
            let count = if sees_all { ancestry.classes.len() } else { ancestry.chain };
            let mut found: Vec<(Member, usize)> = Vec::new();
            for (place, holder) in ancestry.classes.iter().enumerate().take(count) {
                for decl in
                    self.declared_by(holder.decl, name).into_iter().filter(|&it| self.is_sought(it, sought))
                {
                    let (declared, member) = (self.decl(decl), Member::of(decl, holder, &Type::This));
                    let is_own_to_interface = place > 0
                        && self.decl(holder.decl).kind == Kind::Interface
                        && declared.is_overridable()
                        && declared.flags & (Flags::STATIC | Flags::ABSTRACT) == Flags::STATIC;
                    let replaces = |(earlier, at): &(Member, usize)| {
                        let found = self.decl(earlier.decl);
                        (*at < place && !self.is_private(earlier.decl)
                            || found.has(PARTIAL) && declared.has(PARTIAL))
                            && found.is_overridable()
                            && declared.is_overridable()
                            && self.same_signature(earlier, &member) != Fit::No
                    };
                    if !is_own_to_interface && !found.iter().any(replaces) {
                        found.push((member, place));
                    }
                }
            }
            found.into_iter().map(|(member, place)| (member.decl, place)).collect()
        })
    }

    pub(super) fn constructors(&self, class: DeclRef) -> Vec<DeclRef> {
        let namesakes = self.declared_by(class, self.decl(class).name).into_iter();
        namesakes
            .filter(|&it| self.decl(it).has(Flags::CONSTRUCTOR) && !self.decl(it).has(Flags::STATIC))
            .collect()
    }

    /// A term of a member's declaration, as it is where the member was reached.
    pub fn type_of_member(&self, member: &Member, term: TermId) -> Type {
        let declared = self.declared(member.decl, term);
        member.holder.as_ref().map_or_else(|| declared.clone(), |holder| self.within(&declared, holder))
    }

    /// What a property, or a method that takes nothing, gives.
    pub fn result_of(&self, ty: &Type, name: Name, from: Place) -> Option<Type> {
        let wants = [Want::Callee, Want::Value].into_iter();
        wants.map(|want| self.member_of(ty, name, Sought::plain(want), from)).find_map(|found| {
            let Meaning::Members(members, basis) = found else { return None };
            let member = members.iter().find(|it| self.decl(it.decl).params.iter().all(|it| it.optional))?;
            Some(self.type_of_member(member, self.decl(member.decl).ty).guessed_if(basis.is_guess()))
        })
    }

    /// Whether a type may have members that the project does not show.
    pub fn is_open(&self, ty: &Type) -> bool {
        match ty {
            Type::Named(class) => self.ancestry(class.decl).is_open,
            Type::Class(of) => self.is_open(of),
            Type::Both(parts) => parts.iter().any(|it| self.is_open(it)),
            Type::Param(..) => self.fuel.spend(|| self.is_open(&self.upper_bound(ty))),
            Type::Tuple(_) => false,
            _ => true,
        }
    }

    /// All that is known of a type parameter.
    pub fn upper_bound(&self, param: &Type) -> Type {
        let Type::Param(of, index) = *param else { return param.clone() };
        let bound = |&part: &DeclRef| {
            let written = self.decl(part).generics.get(index).map(|it| it.ty).filter(|it| it.is_known())?;
            Some(self.declared(part, written))
        };
        // An override takes its bounds from what it overrides.
        let inherited = || {
            let base = self
                .decl(of)
                .has(Flags::OVERRIDE)
                .then(|| self.fuel.spend(|| self.nearest_namesake(of)))??;
            let generics = (0..self.decl(of).generics.len()).map(|at| Type::Param(of, at)).collect();
            Some(self.within(&bound(&base.decl)?, &Instance::new(base.decl, generics, base.holder)))
        };
        self.parts(of)
            .iter()
            .find_map(bound)
            .or_else(inherited)
            .unwrap_or_else(|| self.known_type(Known::Root))
    }

    /// The first method of an ancestor that has the name of this one, and as many parameters of both sorts.
    fn nearest_namesake(&self, method: DeclRef) -> Option<Member> {
        let shape = |it: DeclRef| (self.decl(it).params.len(), self.decl(it).generics.len());
        let ancestry = self.ancestry(self.whole(self.parent(method)?));
        let namesakes = self.namesakes_among(ancestry.classes.get(1..)?, self.decl(method).name).into_iter();
        let mut original = namesakes.filter(|it| !self.decl(it.decl).has(Flags::OVERRIDE));
        original.find(|it| shape(it.decl) == shape(method) && !self.language.infers_from_target())
    }
}
