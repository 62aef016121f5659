//! What the compiler refuses.

use std::rc::Rc;

use super::Typing;
use crate::facts::{Decl, Flags, Kind, Name, Site, Term, TermId};
use crate::index::DeclRef;
use crate::lang::rust::dialect::Rust;
use crate::resolve::infer::{Call, Checks, Dialect, Form, Infer, Instance, Meaning, Target, Type};
use crate::resolve::{Basis, Certainty, Fault, FaultKind, Frame};

impl Checks for Rust {
    fn implied_fault(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
        Typing(infer).implied_fault(frame, site)
    }

    fn closedness(&self, infer: &Infer, class: &Rc<Instance>, name: Name) -> Option<Certainty> {
        if infer.is_prelude(class.decl) {
            return (infer.decl(class.decl).kind == Kind::Trait).then_some(Certainty::Likely);
        }
        // A derive writes the methods that a library's trait requires.
        let is_derivable =
            infer.named(name).any(|it| infer.is_prelude(it.decl) && infer.decl(it.decl).has(Flags::ABSTRACT));
        Some(if is_derivable { Certainty::Doubtful } else { Certainty::Likely })
    }

    fn lacking_type(
        &self,
        infer: &Infer,
        frame: &Frame,
        named: TermId,
        call: Option<&Call>,
        found: &Meaning,
    ) -> Option<Type> {
        let first = found.members().first()?;
        let Some(call) = call else {
            // A field and its getter are apart, but what a pointer leads to may have the field.
            let Term::Member { object, .. } = infer.term(frame, named) else { return None };
            let object = (infer.decl(first.decl).kind == Kind::Method).then(|| infer.value(frame, object));
            return object.filter(|ty| infer.deref_target(ty).is_none());
        };
        // A trait's method was guessed for lack of the type's own, and is not the one.
        let is_wrong_guess = first.holder.is_none()
            && first.this.instance().is_some()
            && matches!(found, Meaning::Members(_, basis) if basis.contains(Basis::GUESSED_RECEIVER))
            && infer.call_misfit(call, found).is_some_and(|it| it.kind == FaultKind::Count);
        is_wrong_guess.then(|| first.this.clone())
    }

    fn may_run_another(&self, infer: &Infer, targets: &[Target]) -> bool {
        Typing(infer).may_run_unseen_impl(targets)
    }

    fn takes(&self, infer: &Infer, call: &Call, target: &Target) -> bool {
        if call.form == Form::Literal {
            return Typing(infer).sets_all_fields(call, target.member.decl);
        }
        let declared = infer.decl(target.member.decl);
        let lacks_receiver = declared.kind == Kind::Method
            && declared.has(Flags::STATIC)
            && matches!(infer.term(call.frame, call.callee), Term::Member { .. });
        !lacks_receiver && infer.fills_parameters(call, target)
    }

    fn refuses(&self, infer: &Infer, given: &Type, wanted: &Type) -> bool {
        let is_concrete = |it: &Decl| matches!(it.kind, Kind::Struct | Kind::Enum | Kind::Union);
        infer.are_unrelated(given, wanted, |from, to| {
            is_concrete(from) && is_concrete(to) && !self.converts(&from.name, &to.name)
        })
    }

    fn declaration_fault(&self, infer: &Infer, decl: DeclRef) -> Option<Fault> {
        match infer.decl(decl).kind {
            Kind::Impl => Typing(infer).unimplemented(decl),
            _ => Typing(infer).stale_method(decl),
        }
    }

    fn must_be_unique(&self, infer: &Infer, decl: DeclRef) -> bool {
        let decl = infer.decl(decl);
        match decl.kind {
            Kind::Impl => decl.bases.is_known(),
            Kind::Import => !decl.name.starts_with('"'),
            kind => kind.is_data() || decl.is_definition(),
        }
    }

    fn collide(&self, infer: &Infer, one: DeclRef, other: DeclRef) -> bool {
        let typing = Typing(infer);
        if infer.decl(one).kind == Kind::Impl {
            return typing.is_same_block(one, other);
        }
        let are_inherent =
            |(one, other)| !infer.decl(one).bases.is_known() && typing.is_same_block(one, other);
        (infer.share_parent(one, other)
            || infer.parent(one).zip(infer.parent(other)).is_some_and(are_inherent))
            && infer.are_of_one_sort(one, other)
    }
}

impl Typing<'_, '_, '_> {
    fn stale_method(&self, method: DeclRef) -> Option<Fault> {
        let of = self.trait_of(self.parent(method)?).filter(|&of| !self.is_prelude(of));
        let is_unasked = self.decl(method).kind == Kind::Method && Rust.overridden(self, method).is_empty();
        if of.is_some() && is_unasked {
            Some(Fault::missing(Certainty::Sure))
        } else {
            self.stale_override(method)
        }
    }

    /// A required member that an impl lacks. A stale method is reported by itself.
    fn unimplemented(&self, block: DeclRef) -> Option<Fault> {
        let is_promise = |member| self.decl(member).has(Flags::ABSTRACT) || self.is_left_to_impls(member);
        let is_required = |member| self.decl(member).kind == Kind::Method || self.is_left_to_impls(member);
        let open = self.unkept_promise(&[block, self.trait_of(block)?], is_promise, is_required)?;
        // An attribute on an impl may write its types.
        let may_be_written =
            self.is_left_to_impls(open) && !self.file(block.file).outline().attributes(block.id).is_empty();
        (!self.is_excused(block))
            .then(|| Fault::at(FaultKind::Unimplemented, open, Certainty::sure_if(!may_be_written)))
    }

    fn is_same_block(&self, one: DeclRef, other: DeclRef) -> bool {
        let head = |decl: DeclRef| self.file(decl.file).outline().signature(self.decl(decl));
        self.decl(one).kind == Kind::Impl
            && head(one) == head(other)
            && self.decl(one).condition == self.decl(other).condition
            && self.impl_target(one).is_some_and(|target| self.impl_target(other) == Some(target))
    }

    /// Whether it is a trait's type or constant that every impl must give.
    fn is_left_to_impls(&self, member: DeclRef) -> bool {
        let declared = self.decl(member);
        matches!(declared.kind, Kind::Type | Kind::Variable)
            && !declared.is_definition()
            && self.parent(member).is_some_and(|parent| self.decl(parent).kind == Kind::Trait)
            && !self.file(member.file).outline().signature(declared).contains("Self: Sized")
    }

    fn sets_all_fields(&self, call: &Call, record: DeclRef) -> bool {
        let names: Vec<Name> = self.argument_names(call).collect();
        let mut fields = self.file(record.file).outline().children(record.id).map(|(_, decl)| decl);
        self.decl(record).kind == Kind::Union
            || fields.all(|it| {
                it.kind != Kind::Field
                    || !it.is_listed()
                    || it.condition != self.decl(record).condition
                    || names.contains(&it.name)
            })
    }
}
