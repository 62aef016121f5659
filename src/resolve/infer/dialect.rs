//! The questions that inference asks a language about its scopes, its types and its calls.
//!
//! Each is given the [`Infer`] that asks, and may ask it others in turn. Answers are remembered, so they must
//! come from its recorded lookups alone.

use std::rc::Rc;

use super::{Call, Checks, Infer, Instance, Meaning, Modules, Place, Side, Target, Type, Want};
use crate::facts::{Access, Name, Site, TermId};
use crate::index::{DeclRef, FileId};
use crate::resolve::{Basis, Binding, Class, Frame, Resolver};

/// What a language may have a fixed name for.
#[derive(Clone, Copy)]
pub enum Special {
    Constructor,
    /// A static method that a construction runs first, and that is given the class as an argument.
    Allocator,
    /// The method that makes an object callable.
    CallMethod,
    /// The method that gives an item by its index.
    IndexMethod,
    /// The prelude's class whose members a tuple has.
    TupleClass,
    /// The prelude's class whose members every value has.
    RootClass,
}

pub trait Dialect: Modules + Checks + Sync {
    /// Whether a compiler gives each value one type, whose members are all declared. Otherwise a value may be of
    /// any type in a union, tests narrow it, and code may give it more members.
    fn has_static_types(&self) -> bool;

    fn name_of(&self, _special: Special) -> Option<Name> {
        None
    }

    // Scopes and symbols.

    /// What a bare name means, by the chain of scopes at a place. `None` if nothing declares or imports it.
    fn look_up(&self, infer: &Infer, place: Place, name: Name, want: Want) -> Option<Meaning> {
        infer.in_lexical_scopes(place, name, want)
    }

    /// Whether the prelude has every name that needs no import.
    fn lists_all_globals(&self) -> bool {
        true
    }

    /// Whether nothing but its name ties a declaration that every file may see to a place.
    fn may_miss_global(&self, _resolver: &Resolver, _from: Place, _global: DeclRef) -> bool {
        false
    }

    /// All the declarations that are one symbol with this one, in a fixed order.
    fn redeclarations(&self, infer: &Infer, decl: DeclRef) -> Vec<DeclRef> {
        infer.namesakes_in_scope(decl)
    }

    /// A digest of what tells a symbol from the others of its file, scope, name and kind. With none, only their
    /// order does.
    fn distinction(&self, _infer: &Infer, _decl: DeclRef) -> Option<u64> {
        None
    }

    /// The names, beside its own and those of imports, under which code may use a declaration.
    fn other_spellings(&self, _infer: &Infer, _decl: DeclRef) -> Vec<Name> {
        Vec::new()
    }

    /// The files that an import depends on, if they are not those of the last module on its path.
    fn imported_files(&self, _infer: &Infer, _import: DeclRef) -> Option<Vec<FileId>> {
        None
    }

    // Members.

    /// As [`crate::resolve::Rules::constructors`].
    fn constructors(&self, infer: &Infer, class: DeclRef) -> Vec<DeclRef> {
        infer.constructors_of(class)
    }

    /// Whether a class that declares no constructor has those of its base.
    fn inherits_constructors(&self) -> bool {
        true
    }

    /// A member of a value of some type, or of the type itself.
    fn member(&self, infer: &Infer, ty: &Type, name: Name, want: Want, _side: Side, from: Place) -> Meaning {
        infer.inherited_member(ty, name, want, from)
    }

    /// A member that code outside a type's declaration gives it, where it has none of its own.
    fn extension(
        &self,
        _infer: &Infer,
        _ty: &Type,
        _name: Name,
        _want: Want,
        _from: Place,
    ) -> Option<Meaning> {
        None
    }

    /// Whether `object.name(…)` can mean a field, which then hides a method further on.
    fn calls_fields(&self) -> bool {
        true
    }

    /// The type that `ty::name` is, where no declaration of the type or of its bounds says.
    fn associated_type(&self, _infer: &Infer, _ty: &Type, _name: Name) -> Option<Type> {
        None
    }

    /// What a pointer or a wrapper leads to, and lends its members.
    fn pointee(&self, _infer: &Infer, _ty: &Type) -> Option<Type> {
        None
    }

    // Hierarchies.

    /// As [`crate::resolve::Rules::supertypes`].
    fn supertypes(&self, infer: &Infer, class: DeclRef) -> Vec<DeclRef> {
        infer.supertypes_of(class)
    }

    /// As [`crate::resolve::Rules::subtypes`].
    fn subtypes(&self, infer: &Infer, class: DeclRef) -> Vec<DeclRef> {
        infer.subtypes_of(class)
    }

    /// `ty` as an interface that it satisfies, though it does not name it among its bases.
    fn conformance(&self, _infer: &Infer, _ty: &Type, _interface: DeclRef) -> Option<Rc<Instance>> {
        None
    }

    /// All such interfaces of a type. It may walk the whole project, so it is never asked for a binding.
    fn interfaces_of(&self, _infer: &Infer, _ty: DeclRef) -> Vec<DeclRef> {
        Vec::new()
    }

    /// The reverse of [`Self::interfaces_of`].
    fn implementers_of(&self, _infer: &Infer, _interface: DeclRef) -> Vec<DeclRef> {
        Vec::new()
    }

    /// The methods that a method overrides, nearest first.
    fn overridden(&self, infer: &Infer, method: DeclRef) -> Vec<DeclRef> {
        infer.namesakes_in_bases(method)
    }

    /// As [`crate::resolve::Rules::structural_fit`].
    fn structural_fit(&self, _infer: &Infer, _below: DeclRef, _above: DeclRef) -> Option<Class> {
        None
    }

    /// Whether a method is one that the language or a library calls without naming it.
    fn is_called_implicitly(&self, _infer: &Infer, _method: DeclRef) -> bool {
        false
    }

    // Values and calls.

    /// The meaning of a term that this language reads in a way of its own.
    fn meaning(&self, _infer: &Infer, _frame: &Frame, _term: TermId, _want: Want) -> Option<Meaning> {
        None
    }

    /// The same for the type of a value.
    fn value(&self, _infer: &Infer, _frame: &Frame, _term: TermId) -> Option<Type> {
        None
    }

    /// The same for the type that a term spells.
    fn spelt_type(&self, _infer: &Infer, _frame: &Frame, _term: TermId) -> Option<Type> {
        None
    }

    fn bind(&self, infer: &Infer, frame: &Frame, site: &Site) -> Binding {
        infer.bind_site(frame, site)
    }

    /// What the language calls at a site that it implies.
    fn bind_implied(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Binding> {
        infer.bind_implied_method(frame, site)
    }

    /// As [`crate::resolve::Rules::access`].
    fn access(&self, _infer: &Infer, _frame: &Frame, site: &Site) -> Access {
        site.access
    }

    /// Whether a local with a declared type has the narrower type of what was last assigned to it.
    fn narrows_on_assignment(&self) -> bool {
        false
    }

    /// The method that a binary operator calls.
    fn operator_method(&self, _operator: &str) -> Option<&'static str> {
        None
    }

    /// Whether a method that is named through its class takes the receiver as its first argument.
    fn passes_receiver_through_type(&self) -> bool {
        false
    }

    /// What a callee with very many namesakes means, if the call's arguments spare a look at most of them.
    fn narrowed_callee(&self, _infer: &Infer, _call: &Call) -> Option<Meaning> {
        None
    }

    /// What a callee means, given what lookup found with no regard to the call.
    fn callee(&self, _infer: &Infer, _call: &Call, found: Meaning) -> Meaning {
        found
    }

    /// The binding of a call that this language does not leave to the best of its targets.
    fn bind_targets(
        &self,
        _infer: &Infer,
        _call: &Call,
        _targets: &[Target],
        _basis: Basis,
    ) -> Option<Binding> {
        None
    }

    /// Whether a call of a variable at the top of a module counts as a call of that symbol, whatever it holds.
    fn calls_variables(&self) -> bool {
        false
    }

    /// Whether an argument of one class becomes a parameter of another, though nothing declared says so.
    fn converts(&self, _from: &str, _to: &str) -> bool {
        false
    }

    /// Whether no other type is ever one of a type of the project's, and it is never one of a library's.
    fn is_only_itself(&self, _infer: &Infer, _ty: DeclRef) -> bool {
        false
    }

    // Libraries.

    /// Whether, by custom, a library's function of this name makes an object of the library's.
    fn names_constructor(&self, _name: &str) -> bool {
        false
    }

    /// Whether a library's function gives objects of any class from plain data, as one that unpickles does.
    fn gives_any_object(&self, _qualifier: &str, _name: &str) -> bool {
        false
    }

    // Builds.

    /// As [`crate::resolve::Rules::is_stray`].
    fn is_stray(&self, _resolver: &Resolver, _file: FileId) -> bool {
        false
    }

    /// Whether what stands under a condition is built only for tests.
    fn is_only_for_tests(&self, _resolver: &Resolver, _file: FileId, _condition: Name) -> bool {
        false
    }
}
