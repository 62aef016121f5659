//! Why a site would fail: its name means nothing there, or cannot be reached from there.

use std::rc::Rc;
use std::sync::Arc;

use super::names::{Meaning, Want};
use super::ty::{Selection, Type};
use super::{Infer, Instance, Place, Strictness};
use crate::facts::{Access, Body, Kind, Name, Site, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::{Certainty, Fault, FaultKind, Frame};

impl Infer<'_, '_> {
    pub fn fault_of_site(&self, frame: &Frame, site: &Site) -> Option<Fault> {
        let fault = self.fault_in_this_build(frame, site)?;
        let is_sound_elsewhere =
            || self.other_builds().any(|other| other.fault_in_this_build(frame, site).is_none());
        if self.is_site_left_out(frame, site) && is_sound_elsewhere() {
            return None;
        }
        if self.dialect.is_code(self, frame.file, site) {
            Some(fault)
        } else {
            (fault.kind == FaultKind::Missing).then(|| fault.doubtful_if(true))
        }
    }

    fn fault_in_this_build(&self, frame: &Frame, site: &Site) -> Option<Fault> {
        let call = self.call_at(frame, site.term);
        let want = if site.access == Access::Type { Want::Type } else { Want::Value };
        let (named, meaning) = match &call {
            Some(call) => (call.callee, self.callee_meaning(call)),
            None => (site.term, self.meaning(frame, site.term, want)),
        };
        if self.is_unchecked(frame, named) {
            return None;
        }
        let fault = match meaning.members().first() {
            Some(first) if self.is_prelude(first.decl) => return None,
            Some(_)
                if let Some(owner) =
                    self.dialect.lacking_type(self, frame, named, call.as_ref(), &meaning) =>
            {
                Fault::missing(self.closedness(&owner, site.name)?)
            }
            // What came out of a library is more likely the library's than a misuse of the project's.
            Some(_)
                if self.receiver_of(frame, named).is_some_and(|it| {
                    it.alternatives().iter().any(|it| matches!(it, Type::Outside(..) | Type::Foreign(_)))
                }) =>
            {
                return None;
            }
            Some(first) => {
                let place = Place { file: frame.file, owner: frame.owner };
                let is_reached =
                    meaning.members().iter().any(|it| self.dialect.can_reach(self, place, it.decl));
                let is_checked = self.strictness(frame.file) == Strictness::Compiled;
                let fault = match is_reached || !is_checked {
                    true => (call.as_ref().and_then(|call| self.call_misfit(call, &meaning)))
                        .or_else(|| self.dialect.own_fault(self, frame, site))?,
                    false => Fault::at(FaultKind::OutOfReach, first.decl, Certainty::Sure),
                };
                fault.doubtful_if(matches!(meaning, Meaning::Members(_, basis) if basis.is_guess()))
            }
            // Where nothing is compiled, assigning to a member makes it.
            None if site.access == Access::Init && self.strictness(frame.file) == Strictness::Loose => {
                return None;
            }
            None if site.access == Access::Write && self.strictness(frame.file) != Strictness::Compiled => {
                return None;
            }
            None if site.access == Access::Init && self.is_for_constructor(frame, named) => return None,
            None if site.access == Access::Import && self.is_found(frame, named, Want::Macro) => return None,
            None => Fault::missing(self.absence(
                frame,
                named,
                if call.is_some() { Want::Callee } else { want },
            )?),
        };
        // A pattern that names nothing makes a variable, which compiles and matches everything.
        let tested = Term::Unary { op: UnaryOp::Tested, operand: site.term };
        let is_pattern =
            frame.body.iter().any(|body| body.terms.ids().any(|id| body.terms.get(id) == tested));
        Some(fault.doubtful_if(is_pattern || self.is_in_unused_macro(frame)))
    }

    /// Whether a keyword of a construction goes to a constructor that is written, and so needs no field.
    fn is_for_constructor(&self, frame: &Frame, keyword: TermId) -> bool {
        let Term::Member { object, .. } = self.term(frame, keyword) else { return false };
        let Type::Named(class) = self.value(frame, object) else { return false };
        let has_one = |class: DeclRef| !self.is_prelude(class) && !self.constructors_of(class).is_empty();
        self.strictness(frame.file) == Strictness::AtRunTime
            && (self.lineage(&class).iter().any(|it| has_one(it.decl)) || self.has_allocator(class.decl))
    }

    /// Whether a term is a member of something cast to no type. Binding looks through such a cast; a compiler
    /// does not.
    fn is_unchecked(&self, frame: &Frame, named: TermId) -> bool {
        let object = |&id: &TermId| match self.term(frame, id) {
            Term::Member { object, .. } => Some(object),
            _ => None,
        };
        let is_erased = |id: TermId| {
            let written = match self.term(frame, id) {
                Term::Local(local) => {
                    let local = frame.body.as_ref().and_then(|body| body.local(local));
                    local.filter(|local| !local.ty.is_known()).map_or(id, |local| local.value)
                }
                _ => id,
            };
            matches!(self.term(frame, written), Term::Cast { ty, .. } if !ty.is_known())
        };
        !self.dialect.has_static_types() && std::iter::successors(Some(named), object).skip(1).any(is_erased)
    }

    fn is_found(&self, frame: &Frame, id: TermId, want: Want) -> bool {
        !self.meaning(frame, id, want).members().is_empty()
    }

    /// How sure it is that a name means nothing, as against something that cannot be seen from here.
    fn absence(&self, frame: &Frame, id: TermId, want: Want) -> Option<Certainty> {
        let place = Place { file: frame.file, owner: frame.owner };
        self.fuel.spend(|| match self.term(frame, id) {
            Term::Apply { generic, .. } => self.absence(frame, generic, want),
            Term::Unary { op: UnaryOp::Macro, operand } => self.absence(frame, operand, Want::Macro),
            Term::Module(specifier) => {
                self.find_module(place, specifier).is_none().then_some(Certainty::Likely)
            }
            Term::Name(name) => self.absence_in_scope(place, name, want),
            Term::Member { object, name, .. } if want != Want::Type => {
                self.absence_in(&self.value(frame, object), name, want, place)
            }
            Term::Member { object: scope, name, .. } | Term::Scoped { scope, name } => {
                let container = self.meaning(frame, scope, Want::Type);
                if let Some(module) = self.module_meant(&container) {
                    return self.absence_in(&Type::Module(module), name, want, place);
                }
                if !matches!(container, Meaning::Outside | Meaning::Unknown) {
                    return self.absence_in(
                        &self.type_meant(frame, scope, &container).class(),
                        name,
                        want,
                        place,
                    );
                }
                // A qualifier that has a site of its own is reported there.
                let has_site = frame.body.iter().flat_map(|body| &body.sites).any(|site| site.term == scope);
                self.absence(frame, scope, Want::Type).filter(|_| !has_site)
            }
            _ => None,
        })
    }

    fn absence_in_scope(&self, place: Place, name: Name, want: Want) -> Option<Certainty> {
        let imports = self.named(name).filter(|entry| entry.kind == Kind::Import).map(|entry| entry.decl);
        match self.visible(place, name, want) {
            // An import is in scope, and leads nowhere.
            Meaning::Unknown => imports
                .filter(|import| import.file == place.file)
                .map(|import| self.absence(&Frame::of_decl(import), self.decl(import).ty, want))
                .min()?,
            Meaning::Outside => {
                let has_stars = !self.file(place.file).directives.is_empty();
                let mut in_sight = imports.filter(|import| import.file == place.file || has_stars);
                let is_library = in_sight.any(|import| {
                    matches!(self.imported(import, want), Meaning::Outside)
                        && self.absence(&Frame::of_decl(import), self.decl(import).ty, want).is_none()
                });
                (!is_library).then_some(Certainty::Likely)
            }
            _ => None,
        }
    }

    fn absence_in(&self, ty: &Type, name: Name, want: Want, from: Place) -> Option<Certainty> {
        if let Type::Module(module) = ty {
            return self.absence_in_module(*module, name, want, from);
        }
        // Where nothing is compiled, a record is a table that any key may be asked of.
        if matches!(ty, Type::Tuple(_)) && self.strictness(from.file) != Strictness::Compiled {
            return None;
        }
        let is_found = !matches!(
            self.member(ty, name, want, from),
            Meaning::Outside | Meaning::Unknown | Meaning::Type(Type::Unknown)
        );
        self.closedness(ty, name).filter(|_| !is_found)
    }

    /// How sure it is that a type has no members but those that lookup sees.
    fn closedness(&self, ty: &Type, name: Name) -> Option<Certainty> {
        self.fuel.spend(|| match ty {
            Type::Class(of) => self.closedness(of, name),
            Type::Subset(subset) if subset.how != Selection::Spread => self.closedness(&subset.of, name),
            Type::Super(class) => self.closedness(&Type::Named(class.clone()), name),
            Type::Param(..) => self.closedness(&self.bound(ty), name),
            Type::Both(parts) => parts.iter().map(|part| self.closedness(part, name)).min()?,
            Type::Named(_) if let Some(target) = self.deref_target(ty) => self.closedness(&target, name),
            Type::Named(class) => self.dialect.closedness(self, class, name),
            Type::Tuple(members)
                if !self.dialect.has_static_types() && members.iter().any(|it| !it.0.is_empty()) =>
            {
                self.dialect.closedness_of_records()
            }
            _ => None,
        })
    }

    pub fn closedness_of_lineage(&self, class: &Rc<Instance>, name: Name) -> Option<Certainty> {
        let lineage = self.lineage(class);
        let takes_any = |class: DeclRef| {
            let declares = |name| !self.declared_under(class.file, Some(class.id), name).is_empty();
            !self.is_prelude(class) && self.dialect.catch_all_member().is_some_and(declares)
        };
        let is_open = self.is_prelude(class.decl)
            || lineage.iter().any(|it| takes_any(it.decl))
            || self.is_left_to_subclass(class.decl, name);
        let is_described =
            lineage.iter().all(|it| self.bases(it).iter().all(|base| base.instance().is_some()));
        (!is_open).then(|| match self.has_foreign_base(class.decl) {
            _ if lineage.iter().any(|it| self.may_gain(it.decl, name)) => Certainty::Doubtful,
            false => Certainty::Sure,
            true if is_described => Certainty::Likely,
            true => Certainty::Doubtful,
        })
    }

    /// Where nothing is compiled, a class may set members by computed names, and its file may set one from
    /// outside.
    fn may_gain(&self, class: DeclRef, name: Name) -> bool {
        if self.is_prelude(class) || self.strictness(class.file) == Strictness::Compiled {
            return false;
        }
        let file = self.file(class.file);
        let gives = |body: &Arc<Body>, site: &Site| {
            let is_method = body.owner.is_some_and(|owner| file.outline()[owner].parent == Some(class.id));
            match body.terms.get(site.term) {
                _ if self.dialect.sets_unknown_members(self.decl(class), is_method, body, site) => true,
                Term::Member { object, .. } if site.access == Access::Write && site.name == name => {
                    let frame = Frame::of_body(class.file, body.clone());
                    matches!(self.value(&frame, object), Type::Named(it) if it.decl == class)
                }
                _ => false,
            }
        };
        let bodies = file.facts.bodies();
        bodies.iter().any(|body| body.sites.iter().any(|site| gives(body, site)))
    }

    /// Whether a class has a base that is not the project's, and that may give it members.
    pub fn has_foreign_base(&self, class: DeclRef) -> bool {
        self.lineage(&self.own_instance(class)).iter().filter(|it| !self.is_prelude(it.decl)).any(|class| {
            let outline = self.file(class.decl.file).outline();
            let written = outline.terms.items(self.decl(class.decl).bases);
            let is_marker = |&base: &TermId| {
                outline.terms.last_name(base).is_some_and(|name| self.dialect.is_marker_base(&name))
            };
            let is_foreign = |base: &Type| base.instance().is_none_or(|base| self.is_prelude(base.decl));
            !written.iter().all(is_marker) && self.bases(class).iter().any(is_foreign)
        })
    }

    /// Where nothing is compiled, a class may use a member that only its subclasses have.
    fn is_left_to_subclass(&self, class: DeclRef, name: Name) -> bool {
        let holders = self.named(name).filter_map(|entry| self.parent(entry.decl));
        self.strictness(class.file) != Strictness::Compiled
            && holders
                .filter(|&holder| self.decl(holder).kind.is_class())
                .any(|holder| self.lineage(&self.own_instance(holder)).iter().any(|base| base.decl == class))
    }
}
