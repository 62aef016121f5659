//! Lookup and type inference for languages whose files are modules. A language brings a [`Dialect`].
//!
//! Syntax that needs a type is lowered to calls, so that a prelude in the language itself says what it
//! gives: a loop calls `__iter__`, `x?` calls `unwrap`, a list display calls a prelude function.
//!
//! | In the facts | Means |
//! |---|---|
//! | `Import` | binds its `name` in its parent to the path `ty`, which starts at a `Term::Module` or a name |
//! | `Using` with a name | offers `ty` to importers under that name, and binds nothing here |
//! | `Using` with no name | brings in all that the module `ty` offers; if `EXPORTED`, passes it on |
//! | `Module` | a scope that does not see the one around it; with a `ty`, it stands for that module |
//! | `Namespace` | a scope that does |
//! | `Impl` | members for the type `ty`; with `bases`, those of a trait, and then it is named `impl Trait` |
//! | `Trait` | its associated types follow its own parameters in `generics`, and are given by `Term::Named` |
//! | a method | has no parameter for its receiver; is `STATIC` if it needs no instance |
//! | a variant or tuple struct | has `params` if it can be called, and fields, hidden ones named `0`, `1` |
//! | `Term::This` | as a type, that of the receiver; as a value, the receiver |
//! | `Term::List` | a tuple or, of `Term::Named` items, a record: as a value or as a type |
//! | `Term::Literal`, `Term::Text` | an instance of the prelude's class of that name |
//! | `Term::Binary` as a type | its left side with only (`&`) or without (`-`) the listed keys, or spread (`...`) before them |
//! | `Term::Function` | a parameter that may be left out is `UnaryOp::Tested`, and one for the rest `UnaryOp::Spread` |
//! | `Term::Cast` as a type | its value, as an implementer of the trait `ty` |
//! | a `Term::Cast` that nothing uses | the type wanted of its value; `Term::Infer` stands for the function's result |
//! | a function's `bases`, a class's `specialises` | its decorators, outermost first |
//! | a function's `specialises` | the declared type of the constant that holds it |
//!
//! References, pointers and `null` are no part of a type here, though terms keep them.

mod arguments;
mod calls;
mod decorators;
mod faults;
mod finder;
mod impls;
mod libraries;
mod lineage;
mod members;
mod misfits;
mod module_faults;
mod modules;
mod names;
mod obligations;
mod receivers;
mod sites;
mod symbols;
mod twins;
mod ty;
mod types;
mod unify;
mod values;

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::{Binding, CyclicMemo, Fault, Frame, Memo, Resolver, Rules, Symbol};
use crate::facts::{Decl, DeclId, Facts, Name, Site, TermId};
use crate::index::{DeclRef, Entry, File, FileId, Link, Snapshot};
pub use finder::*;
use names::{Meaning, Want};
use ty::Type;

/// What differs between these languages in their types. [`Modules`] has the rest.
pub trait Dialect: Modules + Sync {
    fn traits(&self) -> &'static Traits;

    fn prelude(&self) -> Arc<Facts>;

    /// The method that a binary operator calls.
    fn operator_method(&self, _operator: &str) -> Option<&'static str> {
        None
    }

    /// Whether, by custom, a library's function of this name makes an object of the library's.
    fn names_constructor(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase)
    }

    /// Whether a library's function gives objects of any class from plain data, as one that unpickles does.
    fn gives_any_object(&self, _qualifier: &str, _name: &str) -> bool {
        false
    }

    /// As [`Rules::is_stray`].
    fn is_stray(&self, _resolver: &Resolver, _file: FileId) -> bool {
        false
    }

    /// Whether what stands under a condition is built only for tests.
    fn is_only_for_tests(&self, _resolver: &Resolver, _file: FileId, _condition: Name) -> bool {
        false
    }

    /// Whether nothing but its name ties a declaration that every file may see to a place.
    fn may_miss_global(&self, _resolver: &Resolver, _from: Place, _global: DeclRef) -> bool {
        false
    }

    fn strictness(&self, _file: &File) -> Strictness {
        Strictness::AtRunTime
    }

    /// Whether a value of one class may be passed for another though nothing declared says so.
    fn may_convert(&self, _from: &str, _to: &str) -> bool {
        true
    }
}

/// What is checked of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// The number of its arguments, and their types.
    Compiled,
    /// The number and the names of its arguments.
    AtRunTime,
    /// Nothing.
    Loose,
}

pub struct Traits {
    /// Whether each value has one type, whose members all come from its declaration and from impls.
    pub is_statically_typed: bool,
    /// The name of the method that constructs; empty if there is none.
    pub constructor: &'static str,
    /// A static method that a construction runs first, and that is given the class as an argument.
    pub allocator: Option<&'static str>,
    /// The method that makes an object callable.
    pub call_method: &'static str,
    /// The method that gives an item by its index; empty if there is none.
    pub index_method: &'static str,
    /// The prelude's class whose members a tuple has.
    pub tuple_class: Option<&'static str>,
    /// The prelude's trait whose one argument has members that a value has too.
    pub deref_trait: Option<&'static str>,
    /// The prelude's class whose members every value has.
    pub root_class: Option<&'static str>,
    /// Whether other modules see only what is `EXPORTED`.
    pub needs_export: bool,
    /// Whether a method named through its class takes the receiver as its first argument.
    pub explicit_receiver: bool,
    /// Whether the prelude has every name that needs no import.
    pub lists_all_globals: bool,
    /// Whether a local with a declared type has the narrower type of what was last assigned to it.
    pub narrows_on_assignment: bool,
}

/// The rules of a dialect.
pub struct Inferred<D>(pub D);

impl<D: Dialect> Rules for Inferred<D> {
    fn prelude(&self) -> Arc<Facts> {
        self.0.prelude()
    }

    fn link(&self, snapshot: &Snapshot, from: &File, import: &Decl) -> Option<Link> {
        self.on(&Resolver::new(snapshot), from.id).link_of(from, import)
    }

    fn imports_library(&self, resolver: &Resolver, import: DeclRef) -> bool {
        self.on(resolver, import.file).is_of_stated_library(import)
    }

    fn bind(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Binding {
        self.on(resolver, frame.file).bind_site(frame, site)
    }

    fn site_fault(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Option<Fault> {
        self.on(resolver, frame.file).fault_of_site(frame, site)
    }

    fn is_compiled(&self, file: &File) -> bool {
        self.0.strictness(file) == Strictness::Compiled
    }

    fn is_stray(&self, resolver: &Resolver, file: FileId) -> bool {
        self.0.is_stray(resolver, file)
    }

    fn declaration_fault(&self, resolver: &Resolver, decl: DeclRef) -> Option<Fault> {
        self.on(resolver, decl.file).fault_of_declaration(decl)
    }

    fn clashes(&self, resolver: &Resolver, decl: DeclRef) -> Vec<Fault> {
        self.on(resolver, decl.file).clashes_of(decl)
    }

    fn symbol(&self, resolver: &Resolver, decl: DeclRef) -> Symbol {
        self.on(resolver, decl.file).symbol_of(decl)
    }

    fn overridden(&self, resolver: &Resolver, method: DeclRef) -> Vec<DeclRef> {
        self.on(resolver, method.file).overridden_by(method)
    }

    fn supertypes(&self, resolver: &Resolver, ty: DeclRef) -> Vec<DeclRef> {
        self.on(resolver, ty.file).supertypes_of(ty)
    }

    fn subtypes(&self, resolver: &Resolver, ty: &Symbol) -> Vec<DeclRef> {
        self.on(resolver, ty.primary.file).subtypes_of(ty.primary)
    }

    fn referent(&self, resolver: &Resolver, frame: &Frame, term: TermId) -> Option<DeclRef> {
        self.on(resolver, frame.file).referent_of(frame, term)
    }

    fn is_called_implicitly(&self, resolver: &Resolver, function: &Symbol) -> bool {
        self.on(resolver, function.primary.file).is_protocol_method(function.primary)
    }

    fn constructors(&self, resolver: &Resolver, class: DeclRef) -> Vec<DeclRef> {
        self.on(resolver, class.file).constructors_of(class)
    }

    fn is_test_code(&self, resolver: &Resolver, file: FileId, owner: Option<DeclRef>) -> bool {
        self.0.is_test_code(resolver, Place { file, owner })
    }

    fn is_only_for_tests(&self, resolver: &Resolver, file: FileId, condition: Name) -> bool {
        self.0.is_only_for_tests(resolver, file, condition)
    }

    fn at_path(&self, resolver: &Resolver, path: &[Name]) -> Vec<DeclRef> {
        let Some((&first, rest)) = path.split_first() else { return Vec::new() };
        let from = |module| {
            let Some((file, _)) = modules::inside(module) else { return Vec::new() };
            self.on(resolver, file).along_path(module, rest, Place { file, owner: None })
        };
        self.0.top_modules(resolver, first).into_iter().flat_map(from).collect()
    }

    fn spellings(&self, resolver: &Resolver, symbol: &Symbol) -> Vec<Name> {
        self.on(resolver, symbol.primary.file).spellings_of(symbol)
    }
}

impl<D: Dialect> Inferred<D> {
    fn on<'r, 's>(&'r self, resolver: &'r Resolver<'s>, file: FileId) -> Infer<'r, 's> {
        let family = resolver.file(file).language().family;
        Infer {
            resolver,
            dialect: &self.0,
            traits: self.0.traits(),
            family,
            build: 0,
            memos: resolver.memos(),
        }
    }
}

/// A resolver that knows one dialect.
struct Infer<'r, 's> {
    resolver: &'r Resolver<'s>,
    dialect: &'r dyn Dialect,
    traits: &'static Traits,
    family: &'static str,
    /// Which build is tried where there are twins. This platform's is the first.
    build: usize,
    memos: Rc<Memos>,
}

#[derive(Default)]
struct Memos {
    modules: Memo<(Place, Name), Option<Module>>,
    names: CyclicMemo<(Place, Name, Want), Meaning>,
    imports: CyclicMemo<(DeclRef, Want), Meaning>,
    /// The terms of declarations, with their type parameters left in them.
    declared: CyclicMemo<(DeclRef, TermId), Type>,
    inferred: CyclicMemo<DeclRef, Type>,
    /// The terms of a body, by its file and its owner.
    values: CyclicMemo<(FileId, Option<DeclId>, TermId), Type>,
    locals: CyclicMemo<(FileId, Option<DeclId>, usize), Type>,
    impls: Memo<DeclRef, Rc<[DeclRef]>>,
    /// What holds each term of a body.
    parents: Memo<(FileId, Option<DeclId>), Rc<[TermId]>>,
    /// The scopes in which this platform leaves out something of a name.
    left_out: Memo<Name, Rc<[Name]>>,
    other_builds: [OnceCell<Rc<Memos>>; twins::OTHER_BUILDS],
}

impl<'s> Infer<'_, 's> {
    /// What this family of languages declares under a name.
    fn named(&self, name: Name) -> impl Iterator<Item = &'s Entry> + Clone + use<'s> {
        let family = self.family;
        self.entries(name).iter().filter(move |entry| crate::lang::by_id(entry.language).family == family)
    }

    fn strictness(&self, file: FileId) -> Strictness {
        self.dialect.strictness(self.file(file))
    }

    fn is_prelude(&self, decl: DeclRef) -> bool {
        self.file(decl.file).is_prelude
    }
}

impl<'s> Deref for Infer<'_, 's> {
    type Target = Resolver<'s>;

    fn deref(&self) -> &Resolver<'s> {
        self.resolver
    }
}
