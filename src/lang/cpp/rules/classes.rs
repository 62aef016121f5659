//! Classes: their definitions, bases, members and overrides.

use std::rc::Rc;

use super::Cpp;
use super::frame::Frame;
use super::lookup::{Found, Meaning, Member, Sought};
use super::scopes::Scope;
use super::ty::{Instance, Ty};
use crate::facts::{Flags, Kind, Name, TermId};
use crate::index::{DeclRef, FileId};
use crate::lang::cpp::flags::{self, INHERITS_CONSTRUCTORS};
use crate::resolve::Basis;

impl Cpp<'_, '_> {
    /// The class as defined, for one that may have been only declared where its type was written.
    pub(super) fn complete(&self, class: &Rc<Instance>, viewer: FileId) -> Rc<Instance> {
        if self.decl(class.decl).is_definition() {
            return class.clone();
        }
        let entity = self.entity(class.decl);
        let Some(pick) = self.pick(viewer, Name::EMPTY, &entity.definitions, &[class.decl]) else {
            return class.clone();
        };
        let (args, outer) = (class.args.clone(), class.outer.clone());
        Rc::new(Instance { decl: pick.best, args, outer, guessed: class.guessed || !pick.is_sure })
    }

    pub(super) fn member_of_type(&self, ty: &Ty, name: Name, want: Sought, viewer: FileId) -> Meaning {
        match ty.bare() {
            Ty::Named(class) => self.in_class(&self.complete(class, viewer), name, want, viewer),
            Ty::Outside(..) => Meaning::Outside,
            Ty::Dependent(_) => Meaning::Dependent,
            _ => Meaning::Unknown,
        }
    }

    /// A member of a class or, if the class has none of that name to hide it, of its bases.
    pub(super) fn in_class(&self, class: &Rc<Instance>, name: Name, want: Sought, viewer: FileId) -> Meaning {
        let basis = if class.guessed { Basis::GUESSED_RECEIVER } else { Basis::empty() };
        if name == self.decl(class.decl).name {
            // A class names itself, with the arguments that it has.
            let members = [Member { decl: class.decl, class: Some(class.clone()) }].into_iter().collect();
            return Meaning::Decls(Found { members, basis, unbuilt: None });
        }
        let own = self.declared_in(class.decl, name).filter(|entry| want.accepts(entry.kind));
        let own = own.filter(|entry| !self.is_nameless_member(entry.decl));
        let members = own.map(|entry| Member { decl: entry.decl, class: Some(class.clone()) }).collect();
        if let Some(meaning) = self.found(members, want, basis) {
            return meaning;
        }
        let is_foreign = self.is_prelude(class.decl) || !self.decl(class.decl).is_definition();
        let missing = if is_foreign { Meaning::Outside } else { Meaning::Unknown };
        if matches!(self.decl(class.decl).bases, TermId::UNKNOWN | TermId::EMPTY) {
            return missing;
        }
        let better =
            |best, base: &Ty| match (best, self.fuel.spend(|| self.member_of_type(base, name, want, viewer)))
            {
                (Meaning::Decls(first), Meaning::Decls(second)) => {
                    Meaning::Decls(self.dominant(first, second, viewer))
                }
                (_, found @ Meaning::Decls(_)) | (Meaning::Unknown, found) | (found, _) => found,
            };
        let inherited = || self.bases(class).iter().fold(missing, better);
        let best = match class.is_generic() {
            true => inherited(),
            false => self.fuel.remember_if_whole(
                &self.memos.inherited,
                (class.decl, name, want, viewer),
                inherited,
            ),
        };
        best.with(Basis::BASE_CLASS | basis)
    }

    /// Of what two bases offer through a shared virtual base, that of the more derived class.
    fn dominant(&self, first: Found, second: Found, viewer: FileId) -> Found {
        let class = |found: &Found| found.members.first().and_then(|member| member.class.clone());
        let distance =
            class(&second).zip(class(&first)).and_then(|(one, other)| self.distance(&one, &other, viewer));
        if distance.is_some_and(|steps| steps > 0) { second } else { first }
    }

    pub(super) fn bases(&self, class: &Rc<Instance>) -> Rc<[Ty]> {
        let list = self.decl(class.decl).bases;
        if list == TermId::UNKNOWN || list == TermId::EMPTY {
            return Rc::default();
        }
        let evaluate = |instance| {
            let frame = Frame::of_head(class.decl, instance);
            self.terms(&frame).items(list).iter().map(|&base| self.type_of(&frame, base)).collect()
        };
        if class.is_generic() {
            let kept = || (class.clone(), self.fuel.spend(|| evaluate(Some(class.clone()))));
            self.fuel.remember_if_whole(&self.memos.instance_bases, Rc::as_ptr(class), kept).1
        } else {
            self.fuel.remember(&self.memos.bases, class.decl, || evaluate(None))
        }
    }

    /// The definitions of a class's direct bases.
    pub(super) fn direct_bases(&self, class: DeclRef) -> Vec<DeclRef> {
        let bases = self.bases(&self.own_instance(class));
        bases.iter().filter_map(Ty::instance).map(|base| self.complete(base, class.file).decl).collect()
    }

    /// A class and all its bases that are known, nearest first, each with its distance.
    pub(super) fn lineage(&self, class: &Rc<Instance>, viewer: FileId) -> Vec<(Rc<Instance>, u8)> {
        const MAX_CLASSES: usize = 64;
        let mut lineage = vec![(self.complete(class, viewer), 0)];
        let mut next = 0;
        while let Some((class, distance)) = lineage.get(next).cloned().filter(|_| next < MAX_CLASSES) {
            let bases = self.bases(&class);
            lineage.extend(
                bases.iter().filter_map(Ty::instance).map(|base| (self.complete(base, viewer), distance + 1)),
            );
            next += 1;
        }
        lineage
    }

    /// How many steps of inheritance lead from `derived` to `base`.
    pub(super) fn distance(&self, derived: &Rc<Instance>, base: &Rc<Instance>, viewer: FileId) -> Option<u8> {
        if self.same_class(derived, base) != Some(false) {
            return Some(0);
        }
        let mut lineage = self.lineage(derived, viewer).into_iter();
        lineage.find(|(class, _)| self.same_class(class, base) != Some(false)).map(|(_, distance)| distance)
    }

    /// Whether a class has a base of which nothing is known.
    pub(super) fn has_unknown_base(&self, class: &Rc<Instance>, viewer: FileId) -> bool {
        self.lineage(class, viewer).iter().any(|(class, _)| {
            !self.decl(class.decl).is_definition()
                || self.bases(class).iter().any(|base| base.instance().is_none())
        })
    }

    /// The constructors that a class declares or inherits.
    pub(super) fn constructors_of(&self, class: &Rc<Instance>) -> Vec<Member> {
        let own = self.declared_in(class.decl, self.decl(class.decl).name).map(|entry| entry.decl);
        let own = own.filter(|&decl| self.decl(decl).has(Flags::CONSTRUCTOR));
        let mut constructors: Vec<_> = own.map(|decl| Member { decl, class: Some(class.clone()) }).collect();
        if !self.decl(class.decl).has(INHERITS_CONSTRUCTORS) {
            return constructors;
        }
        let bases = self.bases(class);
        for base in bases.iter().filter_map(Ty::instance) {
            // The `using` may name the only base by an alias.
            let mut usings = self.declared_in(class.decl, self.decl(base.decl).name);
            if bases.len() == 1 || usings.any(|entry| entry.kind == Kind::Using) {
                constructors.extend(self.fuel.spend(|| self.constructors_of(base)));
            }
        }
        constructors
    }

    /// Whether a class takes over a library's constructors, of which few are known.
    pub(super) fn inherits_unknown_constructors(&self, class: &Rc<Instance>) -> bool {
        let is_open = |base: &Ty| {
            base.instance().is_none_or(|base| {
                self.is_prelude(base.decl) || self.fuel.spend(|| self.inherits_unknown_constructors(base))
            })
        };
        self.decl(class.decl).has(INHERITS_CONSTRUCTORS) && self.bases(class).iter().any(is_open)
    }

    pub(super) fn is_virtual(&self, method: DeclRef) -> bool {
        let declared = self.decl(method);
        let may_override = declared.kind == Kind::Method && !declared.has(Flags::STATIC | Flags::CONSTRUCTOR);
        declared.has(flags::VIRTUAL)
            || may_override
                && self.fuel.remember(&self.memos.virtuals, method, || !self.overridden_by(method).is_empty())
    }

    pub(super) fn overridden_by(&self, method: DeclRef) -> Vec<DeclRef> {
        let Some(Scope::Class(class)) = self.home_of(method) else { return Vec::new() };
        let (declared, own) = (self.decl(method), Member::free(method));
        let mut overridden = Vec::new();
        for (base, _) in self.lineage(&self.own_instance(class), method.file).into_iter().skip(1) {
            let is_destructor = declared.name.starts_with('~');
            let name = if is_destructor {
                Name::new(&format!("~{}", self.decl(base.decl).name))
            } else {
                declared.name
            };
            let namesakes = self.declared_in(base.decl, name).filter(|entry| entry.kind == Kind::Method);
            let namesakes = namesakes.map(|entry| Member { decl: entry.decl, class: Some(base.clone()) });
            let same = namesakes.filter(|other| self.same_parameters(&own, other) != Some(false));
            overridden.extend(same.map(|other| other.decl).filter(|&other| self.is_virtual(other)));
        }
        overridden
    }
}
