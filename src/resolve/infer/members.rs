//! The members of types, through bases, bounds and unions.

use std::rc::Rc;

use itertools::Itertools;
use smallvec::SmallVec;

use super::names::{Meaning, Want};
use super::ty::{Instance, Member, Selection, Type};
use super::{Infer, Place, Special};
use crate::facts::{Decl, Flags, Kind, Name};
use crate::resolve::Basis;

/// What a member is named through.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Instance,
    Class,
}

impl Side {
    /// Where types are static, a function that takes no receiver is no member of a value.
    pub fn offers(self, member: &Decl) -> bool {
        self == Side::Class || !member.has(Flags::STATIC)
    }
}

impl Infer<'_, '_> {
    /// The meaning of `name` in a value of type `ty`.
    pub fn member(&self, ty: &Type, name: Name, want: Want, from: Place) -> Meaning {
        self.fuel.spend(|| match ty {
            Type::Module(module) => self.in_module(*module, name, want, from),
            Type::Union(alternatives) => self.in_union(alternatives, name, want, from),
            Type::Class(of) => self.in_class_object(of, name, want, from),
            Type::Super(class) => {
                let this = Type::Named(class.clone());
                let found = self.in_lineage(class, 1, &this, name, want);
                found.unwrap_or(Meaning::Outside)
            }
            Type::Unknown | Type::Nothing | Type::This => Meaning::Unknown,
            Type::Subset(subset) if !subset.hides(name) => self.member(&subset.of, name, want, from),
            Type::Foreign(_) => self.in_library(ty, name, want, from),
            _ => self
                .of_side(self.dialect.member(self, ty, name, want, Side::Instance, from), false)
                .with(Basis::RECEIVER_TYPE),
        })
    }

    /// Where a class has both a static method and another of one name, the one for this side of it.
    fn of_side(&self, mut meaning: Meaning, is_static: bool) -> Meaning {
        let suits = |member: &Member| {
            let declared = self.decl(member.decl);
            declared.kind == Kind::Method && declared.has(Flags::STATIC) == is_static
        };
        if let Meaning::Members(members, _) = &mut meaning
            && members.iter().any(suits)
        {
            members.retain(|member| suits(member));
        }
        meaning
    }

    fn in_class_object(&self, of: &Type, name: Name, want: Want, from: Place) -> Meaning {
        let is_open = matches!(of, Type::This | Type::Param(..) | Type::Projection(..));
        if want == Want::Type && is_open {
            return Meaning::Type(Type::Projection(Rc::new(of.clone()), name));
        }
        let mut meaning = match of {
            Type::Named(_)
            | Type::Outside(..)
            | Type::Param(..)
            | Type::Projection(..)
            | Type::Both(_)
            | Type::Tuple(_) => {
                self.of_side(self.dialect.member(self, of, name, want, Side::Class, from), true)
            }
            Type::Union(all) => {
                self.in_union(&all.iter().map(|it| it.clone().class()).collect_vec(), name, want, from)
            }
            _ => self.member(of, name, want, from),
        };
        if let Meaning::Members(members, basis) = &mut meaning {
            members.iter_mut().for_each(|member| member.through_type = true);
            basis.remove(Basis::RECEIVER_TYPE);
        } else if want == Want::Type && self.dialect.has_static_types() && !matches!(of, Type::Outside(..)) {
            return Meaning::Type(self.project(of, name));
        }
        meaning.with(Basis::QUALIFIED_NAME)
    }

    /// Alternatives that lack the member are taken to be ruled out by a test that was not followed.
    fn in_union(&self, alternatives: &[Type], name: Name, want: Want, from: Place) -> Meaning {
        let (mut members, mut basis) = (SmallVec::<[Member; 1]>::new(), Basis::empty());
        let (mut values, mut other) = (Vec::new(), Meaning::Unknown);
        for alternative in alternatives {
            match self.member(alternative, name, want, from) {
                Meaning::Members(found, why) => {
                    basis |= why;
                    members.extend(found);
                }
                Meaning::Value(ty) => values.push(ty),
                Meaning::Unknown
                    if matches!(alternative.whole(), Type::Unknown | Type::Foreign(_))
                        || *alternative == Type::Unknown.class() =>
                {
                    basis |= Basis::GUESSED_RECEIVER;
                }
                Meaning::Unknown => {}
                found => other = found,
            }
        }
        if !members.is_empty() {
            // A literal beside an interface is taken for one of that interface.
            let holder = |it: &Member| it.holder.as_ref().map(|holder| self.decl(holder.decl));
            if members.iter().any(|it| {
                !self.is_prelude(it.decl)
                    && self.decl(it.decl).kind == Kind::Method
                    && holder(it).is_some_and(|it| it.has(Flags::STRUCTURAL))
            }) {
                members.retain(|it| {
                    holder(it).is_none_or(|it| it.has(Flags::STRUCTURAL) || !it.has(Flags::HIDDEN))
                });
            }
            members.sort_by_key(|member| self.is_prelude(member.decl));
            return Meaning::Members(members, basis);
        }
        match other {
            _ if !values.is_empty() => Meaning::Value(Type::union(values).guessed_if(basis.is_guess())),
            _ if basis.is_guess() => Meaning::Unknown,
            other => other,
        }
    }

    /// A member of a type or of its bases, else one that was added to it, else one that every value has.
    pub fn inherited_member(&self, ty: &Type, name: Name, want: Want, from: Place) -> Meaning {
        self.in_declared_types(ty, ty, name, want)
            .or_else(|| self.in_declared_types(&self.as_sequence(ty)?, ty, name, want))
            .or_else(|| self.dialect.extension(self, ty, name, want, from))
            .or_else(|| self.in_replacement(ty, name, want, from))
            .or_else(|| self.in_root_class(ty, name, want))
            .unwrap_or_else(|| self.missing_member(ty))
    }

    pub fn in_root_class(&self, ty: &Type, name: Name, want: Want) -> Option<Meaning> {
        self.in_declared_types(&self.builtin(self.dialect.name_of(Special::RootClass)?), ty, name, want)
    }

    /// A member of the object that a decorator put in a function's place.
    fn in_replacement(&self, ty: &Type, name: Name, want: Want, from: Place) -> Option<Meaning> {
        let Type::Declared(functions) = ty else { return None };
        self.member(&self.replacing_object(functions.first()?.decl)?, name, want, from).known()
    }

    /// A tuple as the sequence of its parts.
    fn as_sequence(&self, ty: &Type) -> Option<Type> {
        let Type::Tuple(parts) = ty else { return None };
        let class = self.builtin(self.dialect.name_of(Special::TupleClass).filter(|_| !self.has_names(ty))?);
        let item = Type::union(parts.iter().map(|(_, part)| part.clone()));
        Some(Type::Named(Instance::new(class.instance()?.decl, vec![item], None)))
    }

    /// A member of `ty`, of its bases or of its bounds, for a receiver of type `this`.
    pub fn in_declared_types(&self, ty: &Type, this: &Type, name: Name, want: Want) -> Option<Meaning> {
        match ty {
            Type::Named(class) => self.in_lineage(class, 0, this, name, want),
            Type::Both(parts) => self.in_parts(parts, this, name, want),
            Type::Subset(subset) if !subset.hides(name) => {
                self.in_declared_types(&subset.of, this, name, want)
            }
            Type::Union(_) => self.member(ty, name, want, self.nowhere(ty)?).known(),
            Type::Param(..) | Type::Projection(..) => {
                self.fuel.spend(|| self.in_declared_types(&self.bound(ty), this, name, want))
            }
            Type::Tuple(parts) => {
                let by_name = parts.iter().rfind(|(part, _)| *part == name);
                by_name
                    .or_else(|| parts.get(name.parse::<usize>().ok()?))
                    .map(|(_, ty)| Meaning::Value(ty.clone()))
            }
            _ => None,
        }
    }

    /// The first part that has a member gives it, unless that part may turn out to lack it.
    fn in_parts(&self, parts: &[Type], this: &Type, name: Name, want: Want) -> Option<Meaning> {
        let (mut found, mut is_guess) = (None::<Meaning>, false);
        for part in parts {
            let subset = if let Type::Subset(subset) = part { Some(subset) } else { None };
            let is_spread = subset.is_some_and(|it| it.how == Selection::Spread && !it.hides(name));
            let Some(own) = self.fuel.spend(|| self.in_declared_types(part, this, name, want)) else {
                let is_closed =
                    matches!(part.whole(), Type::Named(_) | Type::Tuple(_) | Type::Both(_) | Type::Nothing);
                is_guess |= is_spread && !is_closed && found.is_none();
                continue;
            };
            let may_lack = subset.is_some_and(|it| it.keys.is_none())
                || is_spread && own.members().iter().any(|it| self.decl(it.decl).has(Flags::OPTIONAL));
            match (&mut found, own) {
                (Some(Meaning::Members(members, _)), Meaning::Members(more, _)) => members.extend(more),
                (Some(_), _) => {}
                (None, own) => found = Some(own),
            }
            if !may_lack {
                break;
            }
        }
        Some(found?.with(if is_guess { Basis::GUESSED_RECEIVER } else { Basis::empty() }))
    }

    /// Any place will do where no import can matter.
    fn nowhere(&self, ty: &Type) -> Option<Place> {
        ty.alternatives().iter().find_map(Type::instance).map(|it| Place { file: it.decl.file, owner: None })
    }

    pub fn in_class(&self, class: &Rc<Instance>, this: &Type, name: Name, want: Want) -> Option<Meaning> {
        let mut own = self.declared_under(class.decl.file, Some(class.decl.id), name);
        // Where a field is not called like a method, a method further on is meant.
        own.retain(|decl| {
            want != Want::Callee || self.dialect.calls_fields() || self.decl(*decl).kind != Kind::Field
        });
        // An attribute that is only assigned to may be a base's, or a property's.
        let is_assigned = |decl| self.decl(decl).kind == Kind::Field && self.decl(decl).has(Flags::INFERRED);
        if own.iter().any(|&decl| self.decl(decl).kind.is_function()) {
            own.retain(|decl| !is_assigned(*decl));
        }
        let mut meaning = self.follow(own.into_iter(), want)?;
        if let Meaning::Members(members, _) = &mut meaning {
            for member in members.iter_mut().filter(|member| self.parent(member.decl) == Some(class.decl)) {
                *member = Member::of(member.decl, class, this);
            }
        }
        Some(meaning)
    }

    /// A type that is the project's all the way up may have gained the member at run time.
    pub fn missing_member(&self, ty: &Type) -> Meaning {
        let is_closed = self.dialect.has_static_types();
        match ty {
            Type::Named(class) if !is_closed => {
                // A base that only marks a class, as an abstract one, has no members to give.
                let is_standard = self.is_prelude(class.decl) || self.has_foreign_base(class.decl);
                let is_foreign = |class: &Rc<Instance>| {
                    self.is_prelude(class.decl) && is_standard
                        || self.bases(class).iter().any(|base| matches!(base, Type::Outside(..)))
                };
                if self.lineage(class).iter().any(is_foreign) { Meaning::Outside } else { Meaning::Unknown }
            }
            Type::Param(..) | Type::Projection(..) if !is_closed => {
                self.fuel.spend(|| self.missing_member(&self.bound(ty)))
            }
            Type::Both(parts) if !is_closed => parts
                .iter()
                .find_map(|part| self.fuel.spend(|| self.missing_member(part)).known())
                .unwrap_or_default(),
            Type::Subset(subset) => self.fuel.spend(|| self.missing_member(&subset.of)),
            Type::Tuple(_) | Type::Declared(_) if !is_closed && self.has_names(ty) => Meaning::Unknown,
            Type::Unknown | Type::Foreign(_) | Type::Projection(..) => Meaning::Unknown,
            _ => Meaning::Outside,
        }
    }

    fn has_names(&self, ty: &Type) -> bool {
        matches!(ty, Type::Tuple(parts) if parts.is_empty() || parts.iter().any(|(name, _)| !name.is_empty()))
    }
}
