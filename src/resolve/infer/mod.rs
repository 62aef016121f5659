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
//!
//! References, pointers and `null` are no part of a type here.

use std::sync::Arc;

use super::{Binding, Frame, Resolver, Rules, Symbol};
use crate::facts::{Decl, Facts, Name, Site};
use crate::index::{DeclRef, File, FileId, Link, Snapshot};

/// Something whose members are named through it and not through a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    File(FileId),
    /// A module or a namespace that is written inside a file.
    Inline(DeclRef),
    /// A package with no file of its own, by its path.
    Folder(Name),
    /// Standard modules all share the top level of the prelude.
    Prelude,
    /// A library's.
    Outside,
}

/// Where a name is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: FileId,
    /// The innermost declaration around it.
    pub owner: Option<DeclRef>,
}

/// What differs between these languages. Answers are remembered, and must come from the resolver's
/// recorded lookups (`file_at`, `files_ending_in`, `settings`, `entries`) alone.
pub trait Dialect: Sync {
    fn traits(&self) -> &'static Traits;

    fn prelude(&self) -> Arc<Facts>;

    /// What the specifier of a `Term::Module` means. `None` if it should be the project's and is not there.
    fn find_module(&self, resolver: &Resolver, from: Place, specifier: Name) -> Option<Module>;

    /// A module's member that it does not declare: a file of a package.
    fn submodule(&self, _resolver: &Resolver, _module: Module, _name: Name) -> Option<Module> {
        None
    }

    /// A name that no scope declares, and that needs no import: a crate.
    fn ambient_module(&self, _resolver: &Resolver, _from: Place, _name: Name) -> Option<Module> {
        None
    }
}

pub struct Traits {
    /// The name of the method that constructs; empty if there is none.
    pub constructor: &'static str,
    /// The method that makes an object callable.
    pub call_method: &'static str,
    /// The prelude's trait whose one argument has members that a value has too.
    pub deref_trait: Option<&'static str>,
    /// The prelude's class whose members every value has.
    pub root_class: Option<&'static str>,
    /// Whether other modules see only what is `EXPORTED`.
    pub needs_export: bool,
    /// Whether a method named through its class takes the receiver as its first argument.
    pub explicit_receiver: bool,
    /// Whether code in the body of a class sees the members of the class.
    pub class_body_is_scope: bool,
    /// Whether a local with a declared type has the narrower type of what was last assigned to it.
    pub narrows_on_assignment: bool,
}

/// The rules of a dialect.
pub struct Inferred<D>(pub D);

impl<D: Dialect> Rules for Inferred<D> {
    fn prelude(&self) -> Arc<Facts> {
        self.0.prelude()
    }

    fn link(&self, _: &Snapshot, _: &File, _: &Decl) -> Option<Link> {
        None
    }

    fn bind(&self, _: &Resolver, _: &Frame, _: &Site) -> Binding {
        Binding::unresolved(super::Basis::empty())
    }

    fn symbol(&self, resolver: &Resolver, decl: DeclRef) -> Symbol {
        let (Decl { name, scope, kind, .. }, file) = (resolver.decl(decl).clone(), resolver.file(decl.file));
        let separator = if scope.is_empty() { "" } else { file.language().separator };
        Symbol {
            id: super::SymbolId::new(name, file.key_of(resolver.decl(decl))),
            name,
            container: scope,
            qualified_name: format!("{scope}{separator}{name}"),
            kind,
            primary: decl,
            declarations: vec![decl],
        }
    }

    fn overridden(&self, _: &Resolver, _: DeclRef) -> Vec<DeclRef> {
        Vec::new()
    }

    fn constructors(&self, _: &Resolver, _: DeclRef) -> Vec<DeclRef> {
        Vec::new()
    }

    fn spellings(&self, _: &Resolver, symbol: &Symbol) -> Vec<Name> {
        vec![symbol.name]
    }
}
