//! What a compiler refuses.

use itertools::Itertools;

use super::callees::Callees;
use super::contexts::Context;
use super::trials::Given;
use super::{Constant, Known, Sought, Typing, place_of};
use crate::facts::modifiers::{ADDED_TO, PARTIAL, TYPE_EXTENSION};
use crate::facts::{Access, Flags, Kind, Site, Term, TermId};
use crate::index::DeclRef;
use crate::paths::folder;
use crate::resolve::infer::{Fit, Meaning, Member, Type, Want};
use crate::resolve::{Basis, Certainty, Fault, FaultKind, Frame, MemberSort};

impl Typing<'_, '_, '_> {
    pub(super) fn fault_of(&self, frame: &Frame, site: &Site) -> Option<Fault> {
        let call = self.call_at(frame, site.term);
        let (named, want) = match (&call, self.term(frame, site.term)) {
            (_, Term::Index { .. }) => return None,
            (Some(call), Term::New { .. }) => (call.callee, Want::Type),
            (Some(call), _) => (call.callee, Want::Callee),
            (None, _) => (site.term, if site.access == Access::Type { Want::Type } else { Want::Value }),
        };
        let callees = call.is_some().then(|| self.callees(frame, site.term));
        let meaning =
            callees.as_ref().map_or_else(|| self.meaning(frame, named, want), |it| it.meaning.clone());
        let is_sure = |it: &Meaning| !matches!(it, Meaning::Members(_, basis) if basis.is_guess());
        let fault = match (&meaning, &callees) {
            (Meaning::Members(_, basis), _) if basis.contains(Basis::NOT_INCLUDED) => return None,
            (_, Some(callees)) if !callees.candidates.is_empty() => self
                .unreached(frame, &meaning)
                .filter(|_| callees.candidates.iter().all(|it| it.level == 0))
                .or_else(|| self.misfit(frame, site.term, callees))
                .or_else(|| self.misused(frame, site.term))
                .or_else(|| {
                    let is_lost =
                        matches!(meaning, Meaning::Outside) && self.chosen(frame, site.term).is_none();
                    let has_namesake = callees.candidates.iter().any(|it| !self.is_prelude(it.member.decl));
                    let certainty = is_lost.then(|| self.absence(frame, named, want)).flatten()?;
                    Some(Fault::missing(certainty).doubtful_if(has_namesake))
                })?,
            (Meaning::Members(members, _), _) => self.unreached(frame, &meaning).or_else(|| {
                let is_bare = self.decl(members[0].decl).kind.is_class() && !self.is_prelude(members[0].decl);
                let is_refused = is_bare && !self.written_arguments(frame, site.term).is_empty();
                (is_refused && self.is_whole(members[0].decl))
                    .then(|| Fault::at(FaultKind::Count, members[0].decl, Certainty::Sure))
            })?,
            (Meaning::Outside, _) if self.bind(frame, site).target.is_none() => {
                Fault::missing(self.absence(frame, named, want)?)
            }
            _ => return None,
        };
        let is_everywhere = site.condition.is_empty() || fault.kind == FaultKind::Missing;
        Some(fault.doubtful_if(!is_sure(&meaning) || !is_everywhere))
    }

    fn unreached(&self, frame: &Frame, meaning: &Meaning) -> Option<Fault> {
        let is_reached = |it: &Member| match self.decl(it.decl).has(Flags::CONSTRUCTOR) {
            true => self.can_construct(place_of(frame), it.decl),
            false => self.can_reach(place_of(frame), it.decl),
        };
        let first = meaning.members().first().filter(|_| !meaning.members().iter().any(is_reached))?;
        Some(Fault::at(FaultKind::OutOfReach, first.decl, Certainty::Sure))
    }

    /// Whether nothing adds to a class that the project does not show.
    fn is_whole(&self, class: DeclRef) -> bool {
        let parts = self.parts(class);
        !parts.iter().any(|&it| self.decl(it).has(ADDED_TO))
            && (parts.len() > 1 || !self.decl(class).has(PARTIAL))
    }

    /// Whether a type is all there in the project or the prelude, so that what it converts to is known.
    fn is_known(&self, ty: &Type) -> bool {
        ty.instance().is_some_and(|it| self.ancestry(it.decl).libraries.is_empty() && self.is_whole(it.decl))
    }

    fn misfit(&self, frame: &Frame, id: TermId, callees: &Callees) -> Option<Fault> {
        let own = callees.candidates.iter().filter(|it| !self.is_prelude(it.member.decl)).collect_vec();
        let first = own.first()?.member.decl;
        let is_default = callees.made.as_ref().is_some_and(|it| self.is_value_type(it))
            && self.written_arguments(frame, id).is_empty();
        // Named bare, a member of an extension block is not given the block's parameter.
        let is_of_block = own.iter().any(|it| it.level == 0 && self.decl(it.member.decl).has(TYPE_EXTENSION));
        if is_default
            || is_of_block
            || callees.made.is_some() && self.parent(first).is_some_and(|it| !self.is_whole(it))
        {
            return None;
        }
        // Type arguments are only roughly known, so an argument is judged by its class alone.
        let mut arguments = self.arguments(frame, id, callees);
        for argument in arguments.iter_mut() {
            argument.given = match std::mem::take(&mut argument.given) {
                Given::Value(ty, constant) if self.is_known(&ty) => Given::Value(
                    ty.map(&|_| Type::Unknown),
                    if constant == Constant::No { Constant::Other } else { constant },
                ),
                lambda @ Given::Lambda(_) => lambda,
                _ => Given::Value(Type::Unknown, Constant::No),
            };
        }
        if !self.try_all(frame, callees, &arguments).is_empty() {
            return None;
        }
        // An extension that does not take the receiver is no overload of what is called.
        let takes_receiver = |decl: DeclRef| {
            let first =
                self.decl(decl).params.first().map(|it| self.declared(decl, it.ty)).unwrap_or_default();
            let wanted = self.erasure(&first).map(&|_| Type::Nothing);
            callees.receiver.as_ref().is_some_and(|it| self.subtype(it, &wanted).is_some_and(|it| it.is_sure))
        };
        let is_meant =
            |decl: DeclRef, level: usize| !self.is_prelude(decl) && (level == 0 || takes_receiver(decl));
        let meant = own.iter().find(|it| is_meant(it.member.decl, it.level))?.member.decl;
        let counted = self.by_count(frame, id, callees).into_iter().find(|it| is_meant(it.0, it.1));
        let is_common = callees.made.is_none()
            && self.is_common(self.decl(first).name)
            && own.len() < callees.candidates.len();
        let certainty = Certainty::sure_if(!callees.is_open && !is_common);
        Some(counted.map_or(Fault::at(FaultKind::Count, meant, certainty), |it| {
            Fault::at(FaultKind::Types, it.0, certainty)
        }))
    }

    /// How the result of a call fails its place.
    fn misused(&self, frame: &Frame, id: TermId) -> Option<Fault> {
        let context = self.contexts(frame).of_values.get(&id).copied()?;
        let choice = self.chosen(frame, id).filter(|it| it.rivals.is_empty() && it.best.doubts() == 0)?;
        let (decl, given) = (choice.best.member.decl, self.result_pattern(&choice.best));
        let wanted = match context {
            Context::Typed(ty) if !matches!(self.term(frame, ty), Term::TypeOf(_)) => self.type_of(frame, ty),
            Context::Argument { .. } => self.known_type(Known::Root),
            _ => return None,
        };
        if self.is_prelude(decl)
            || !self.is_known(&given)
            || !self.is_known(&wanted)
            || self.is(&wanted, Known::Void)
        {
            return None;
        }
        let [given, wanted] = [given, wanted].map(|it| it.map(&|_| Type::Unknown));
        let kind = if self.is(&given, Known::Void) { FaultKind::NoResult } else { FaultKind::Types };
        self.convert(&given, &wanted, Constant::No).is_none().then(|| Fault::at(kind, decl, Certainty::Sure))
    }

    /// How sure it is that a name means nothing, as against something that cannot be seen from here.
    fn absence(&self, frame: &Frame, id: TermId, want: Want) -> Option<Certainty> {
        let place = place_of(frame);
        match self.term(frame, id) {
            Term::Apply { generic, .. } | Term::Unary { operand: generic, .. } => {
                self.absence(frame, generic, want)
            }
            Term::Name(name) => match self.in_frame(frame, name, Sought::any(want)) {
                Some(Meaning::Members(..)) | None => {
                    let classes = self.classes_around(place).filter(|_| want != Want::Type);
                    let worst = classes.filter_map(|it| self.closedness(&Type::Named(self.itself(it)))).min();
                    Some(worst.unwrap_or(Certainty::Likely).min(Certainty::Likely))
                }
                Some(_) => None,
            },
            Term::Scoped { scope, .. } if self.term(frame, scope) == Term::Root => Some(Certainty::Likely),
            Term::Member { object, name, .. } | Term::Scoped { scope: object, name } => {
                let holder = if want == Want::Type {
                    self.container(frame, object)
                } else {
                    self.value(frame, object)
                };
                // A name of a namespace has no site, so it is missed with what it qualifies.
                let has_site = || frame.body.iter().flat_map(|it| &it.sites).any(|it| it.term == object);
                let is_path = matches!(
                    self.term(frame, object),
                    Term::Name(_) | Term::Member { .. } | Term::Scoped { .. }
                );
                match holder {
                    Type::Module(_) => Some(Certainty::Likely),
                    Type::Outside(..) if is_path && !has_site() => self.absence(frame, object, Want::Type),
                    _ => {
                        let may_be_added = self.language.extensions(self, place, name).is_some();
                        let most = if may_be_added { Certainty::Likely } else { Certainty::Sure };
                        // What an extension of the project's gave to a library's type, only another could give.
                        let of_library = (may_be_added && want == Want::Callee && !super::is_vague(&holder))
                            .then_some(most);
                        self.closedness(&holder).or(of_library).map(|it| it.min(most))
                    }
                }
            }
            _ => None,
        }
    }

    /// How sure it is that a type has no members but those that lookup sees.
    fn closedness(&self, ty: &Type) -> Option<Certainty> {
        match ty {
            Type::Class(of) => self.closedness(of),
            Type::Param(..) => self.fuel.spend(|| self.closedness(&self.upper_bound(ty))),
            Type::Named(class) if !self.is_prelude(class.decl) => {
                let ancestry = self.ancestry(class.decl);
                Some(match ancestry.classes.iter().all(|it| self.is_whole(it.decl)) {
                    true if !ancestry.is_open => Certainty::Sure,
                    true => Certainty::Likely,
                    false => Certainty::Doubtful,
                })
            }
            _ => None,
        }
    }

    pub(super) fn fault_of_declaration(&self, decl: DeclRef) -> Option<Fault> {
        let declared = self.decl(decl);
        match declared.kind {
            Kind::Method | Kind::Field if declared.has(Flags::OVERRIDE) && !declared.has(Flags::HIDDEN) => {
                self.stale(decl)
            }
            Kind::Class | Kind::Struct if !declared.has(Flags::ABSTRACT) && self.whole(decl) == decl => {
                self.unkept(decl)
            }
            _ => None,
        }
    }

    /// How a method fails to override, though it says that it does.
    fn stale(&self, method: DeclRef) -> Option<Fault> {
        let (declared, class) = (self.decl(method), self.whole(self.parent(method)?));
        let ancestry = self.ancestry(class);
        let namesakes = self.namesakes_among(ancestry.classes.get(1..)?, declared.name);
        let is_accessor = self
            .declared_by(class, declared.name)
            .iter()
            .any(|&it| it != method && self.decl(it).kind == Kind::Field);
        let is_unseen = !ancestry.libraries.is_empty() && (ancestry.is_open || declared.qualifier.is_known())
            || ancestry.classes.iter().any(|it| {
                !self.is_whole(it.decl)
                    || self.is_prelude(it.decl) && !self.declared_by(it.decl, declared.name).is_empty()
            });
        if is_unseen || !self.overridden_by(method).is_empty() {
            return None;
        }
        let count = |it: &Member| self.decl(it.decl).params.len().abs_diff(declared.params.len());
        let has_standard_base = ancestry.classes.iter().filter(|it| self.is_prelude(it.decl)).count() > 1;
        let fault = match namesakes.iter().min_by_key(|it| count(it)) {
            Some(base) if count(base) == 0 => Fault::at(FaultKind::Types, base.decl, Certainty::Sure),
            Some(base) => Fault::at(FaultKind::Count, base.decl, Certainty::Sure),
            None if is_accessor => return None,
            None => Fault::missing(if has_standard_base { Certainty::Likely } else { Certainty::Sure }),
        };
        Some(fault.doubtful_if(!declared.condition.is_empty()))
    }

    /// An abstract member that a class must implement, and does not.
    fn unkept(&self, class: DeclRef) -> Option<Fault> {
        let ancestry = self.ancestry(class);
        let is_stale =
            |it: DeclRef| self.decl(it).is_overridable() && self.fault_of_declaration(it).is_some();
        if ancestry.has_library_class
            || ancestry.classes.iter().any(|it| !self.is_whole(it.decl))
            || self.parts(class).iter().any(|&part| self.children(part).any(is_stale))
        {
            return None;
        }
        let is_kept = |promise: &Member| {
            let name = self.decl(promise.decl).name;
            ancestry.classes.iter().any(|holder| {
                self.declared_by(holder.decl, name).into_iter().any(|it| {
                    let is_class = self.decl(holder.decl).kind != Kind::Interface;
                    !self.decl(it).has(Flags::ABSTRACT)
                        && (self.is_prelude(it) && is_class
                            || self.decl(it).kind == Kind::Field
                                && self.decl(promise.decl).has(Flags::PROPERTY)
                            || self.same_signature(&Member::of(it, holder, &Type::This), promise) != Fit::No)
                })
            })
        };
        let of_project = ancestry.classes.iter().skip(1).filter(|it| !self.is_prelude(it.decl));
        let mut promises = of_project.flat_map(|holder| {
            let parts = self.parts(holder.decl).to_vec().into_iter();
            let all = parts.flat_map(|part| self.members(part, MemberSort::Flagged(Flags::ABSTRACT.bits())));
            all.filter(|&it| self.decl(it).is_overridable()).map(|it| Member::of(it, holder, &Type::This))
        });
        let unkept = promises.find(|it| !is_kept(it))?.decl;
        let is_everywhere = self.decl(unkept).condition == self.decl(class).condition;
        Some(Fault::at(
            FaultKind::Unimplemented,
            unkept,
            Certainty::sure_if(is_everywhere && !ancestry.is_open),
        ))
    }

    /// Whether two namesakes declare the same thing.
    pub(super) fn collide(&self, one: DeclRef, other: DeclRef) -> bool {
        let (this, that) = (self.decl(one), self.decl(other));
        let holder = |it: DeclRef| {
            self.parent(it).filter(|&it| self.decl(it).kind != Kind::Namespace).map(|it| self.whole(it))
        };
        let are_together = match holder(one) {
            Some(class) => holder(other) == Some(class),
            None => {
                holder(other).is_none()
                    && this.kind.is_type()
                    && folder(&self.file(one.file).path) == folder(&self.file(other.file).path)
                    && (one.file == other.file || !this.has(Flags::PRIVATE) && !that.has(Flags::PRIVATE))
            }
        };
        let are_alike = || match (this.kind, that.kind) {
            (own, theirs) if own == theirs && this.is_overridable() && that.is_overridable() => {
                let is_conversion = this.name.contains(' ');
                !is_conversion
                    && !this.qualifier.is_known()
                    && !that.qualifier.is_known()
                    && this.has(Flags::STATIC) == that.has(Flags::STATIC)
                    && this.generics.len() == that.generics.len()
                    && self.same_signature(&Member::free(one), &Member::free(other)) == Fit::Yes
                    && self.are_spelt_alike(one, other)
            }
            (own, theirs) if own.is_type() => theirs.is_type() && this.generics.len() == that.generics.len(),
            (own, theirs) => own.is_data() && theirs.is_data(),
        };
        this.scope == that.scope
            && this.condition == that.condition
            && !(this.has(PARTIAL) && that.has(PARTIAL))
            && are_together
            && are_alike()
    }

    /// Two libraries may each have a type of one name, and bounds may differ.
    fn are_spelt_alike(&self, one: DeclRef, other: DeclRef) -> bool {
        self.spelling_digest(one) == self.spelling_digest(other)
    }

    /// Covers the types of a declaration's parameters as they are written, and its type parameters.
    pub(super) fn spelling_digest(&self, decl: DeclRef) -> u64 {
        let (declared, terms) = (self.decl(decl), &self.file(decl.file).outline().terms);
        let written = declared.params.iter().chain(&declared.generics).map(|it| terms.digest_of(it.ty));
        crate::facts::digest(&(written.collect_vec(), terms.digest_of(declared.qualifier)))
    }
}
