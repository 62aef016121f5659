//! Rust's answers to the questions of inference.

use std::rc::Rc;

use super::typing::Typing;
use crate::facts::{Access, Kind, Name, Site, Term, TermId, UnaryOp};
use crate::index::{DeclRef, FileId};
use crate::name;
use crate::resolve::infer::{
    Call, Dialect, Infer, Instance, Meaning, Place, Side, Special, Target, Type, Want,
};
use crate::resolve::{Basis, Binding, Frame, Resolver};

pub struct Rust;

impl Dialect for Rust {
    fn narrowed_callee(&self, infer: &Infer, call: &crate::resolve::infer::Call) -> Option<Meaning> {
        Typing(infer).by_first_argument(call)
    }

    fn has_static_types(&self) -> bool {
        true
    }

    fn name_of(&self, special: Special) -> Option<Name> {
        matches!(special, Special::RootClass).then(|| name!("__Any"))
    }

    /// Each impl of a trait has its own methods.
    fn distinction(&self, infer: &Infer, decl: DeclRef) -> Option<u64> {
        let block = infer.decl(infer.parent(decl)?);
        (block.kind == Kind::Impl && block.bases.is_known()).then_some(block.digest)
    }

    fn member(&self, infer: &Infer, ty: &Type, name: Name, want: Want, side: Side, from: Place) -> Meaning {
        Typing(infer).member_of(ty, name, want, side, from)
    }

    fn extension(&self, infer: &Infer, ty: &Type, name: Name, _: Want, from: Place) -> Option<Meaning> {
        Typing(infer).in_extension_trait(ty, name, Side::Instance, from)
    }

    fn calls_fields(&self) -> bool {
        false
    }

    fn associated_type(&self, infer: &Infer, ty: &Type, name: Name) -> Option<Type> {
        Typing(infer).associated_in_impls(ty, name)
    }

    fn pointee(&self, infer: &Infer, ty: &Type) -> Option<Type> {
        let deref = infer.builtin(name!("Deref"));
        let target = infer.upcast(ty, deref.instance()?.decl)?.args.first()?.clone();
        (target != *ty).then_some(target)
    }

    fn conformance(&self, infer: &Infer, ty: &Type, of: DeclRef) -> Option<Rc<Instance>> {
        if infer.decl(of).kind != Kind::Trait || ty.says_nothing() {
            return None;
        }
        Some(infer.fuel.spend(|| Typing(infer).implementation(ty, of))?.instance)
    }

    fn interfaces_of(&self, infer: &Infer, ty: DeclRef) -> Vec<DeclRef> {
        let typing = Typing(infer);
        let blocks = infer.all_decls(Kind::Impl).filter(|&block| typing.impl_target(block) == Some(ty));
        blocks.filter_map(|block| typing.trait_of(block)).collect()
    }

    fn implementers_of(&self, infer: &Infer, of: DeclRef) -> Vec<DeclRef> {
        let typing = Typing(infer);
        typing.impls_of(of).into_iter().filter_map(|block| typing.impl_target(block)).collect()
    }

    fn overridden(&self, infer: &Infer, method: DeclRef) -> Vec<DeclRef> {
        infer.namesakes_in(method, infer.parent(method).and_then(|block| Typing(infer).trait_of(block)))
    }

    fn is_called_implicitly(&self, infer: &Infer, method: DeclRef) -> bool {
        Typing(infer).implements_for_library(method)
    }

    /// `<Type as Trait>::name`.
    fn meaning(&self, infer: &Infer, frame: &Frame, term: TermId, want: Want) -> Option<Meaning> {
        let Term::Scoped { scope, name } = infer.term(frame, term) else { return None };
        let Term::Cast { ty: of, value } = infer.term(frame, scope) else { return None };
        let this = (want != Want::Type).then(|| infer.type_of(frame, value))?;
        Some(Typing(infer).in_trait_as(frame, &this, of, name, want)?.with(Basis::QUALIFIED_NAME))
    }

    fn value(&self, infer: &Infer, frame: &Frame, term: TermId) -> Option<Type> {
        match infer.term(frame, term) {
            Term::Unary { op: UnaryOp::Deref, operand } => Some(Typing(infer).dereferenced(frame, operand)),
            Term::Name(_)
            | Term::Builtin(_)
            | Term::Scoped { .. }
            | Term::Member { .. }
            | Term::Apply { .. } => {
                // A struct with no fields is its own value.
                let is_unit =
                    |ty: &Type| ty.instance().is_some_and(|it| infer.decl(it.decl).params.is_empty());
                Some(match infer.named_value(frame, term) {
                    Type::Class(of) if is_unit(&of) => (*of).clone(),
                    value => infer.with_type_arguments(frame, term, value),
                })
            }
            _ => None,
        }
    }

    fn bind_implied(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Binding> {
        Typing(infer).bind_implied(frame, site)
    }

    fn access(&self, infer: &Infer, frame: &Frame, site: &Site) -> Access {
        Typing(infer).access_of(frame, site)
    }

    fn passes_receiver_through_type(&self) -> bool {
        true
    }

    fn callee(&self, infer: &Infer, call: &Call, found: Meaning) -> Meaning {
        match infer.term(call.frame, call.callee) {
            Term::Member { object, .. } => Typing(infer).by_holding(call, object, found),
            _ => Typing(infer).by_trait_path(call, &found).unwrap_or(found),
        }
    }

    fn bind_targets(&self, infer: &Infer, call: &Call, targets: &[Target], basis: Basis) -> Option<Binding> {
        Typing(infer).bind_past_own_impls(call, targets, basis)
    }

    fn is_only_itself(&self, infer: &Infer, ty: DeclRef) -> bool {
        !infer.is_prelude(ty) && matches!(infer.decl(ty).kind, Kind::Struct | Kind::Enum)
    }

    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        super::traits::called_by(operator.trim_end_matches('=')).map(|(_, method)| method)
    }

    fn names_constructor(&self, name: &str) -> bool {
        matches!(name, "new" | "parse" | "parse_from") || name.starts_with(char::is_uppercase)
    }

    fn is_stray(&self, resolver: &Resolver, file: FileId) -> bool {
        super::cfg::is_stray(resolver, resolver.file(file))
    }

    fn is_only_for_tests(&self, resolver: &Resolver, file: FileId, condition: Name) -> bool {
        super::cfg::is_only_for_tests(resolver, file, condition)
    }

    fn may_miss_global(&self, resolver: &Resolver, from: Place, global: DeclRef) -> bool {
        !super::macro_scope::is_seen(resolver, from, global)
    }

    /// A literal without a suffix is typed `i32` or `f64` here, and takes any type of its sort.
    fn converts(&self, from: &str, to: &str) -> bool {
        matches!((from, to.chars().next()), ("i32", Some('i' | 'u')) | ("f64", Some('f')))
    }
}
