//! Lookup and type inference, for any language that brings a [`Dialect`].
//!
//! Syntax that needs a type is lowered to calls, so that a prelude in the language itself says what it
//! gives: a loop calls the method that iterates, and a list display calls a function of the prelude.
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
mod bounds;
mod calls;
mod checks;
mod decorators;
mod dialect;
mod faults;
mod finder;
mod libraries;
mod lineage;
mod members;
mod misfits;
mod module_faults;
mod modules;
mod names;
pub mod nominal;
mod obligations;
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

use super::{Basis, Binding, Class, CyclicMemo, Fault, Frame, Memo, Resolver, Rules, Symbol};
use crate::facts::{Access, Decl, DeclId, Kind, LanguageId, Name, Origin, Site, Term, TermId};
use crate::index::language::Links;
use crate::index::{DeclRef, Entry, File, FileId};

/// How many pointers or wrappers are looked through for a type of the project's.
const MAX_POINTERS: usize = 4;
pub use calls::{Call, Form, Target};
pub use checks::{Checks, Strictness};
pub use dialect::{Dialect, Special};
pub use finder::*;
pub use members::Side;
pub use names::{Meaning, Want};
pub use ty::{Instance, Member, Signature, Type};
pub use unify::{Fit, Unifier};

/// The rules of a dialect.
pub struct Inferred<D>(pub D);

impl<D: Dialect> Rules for Inferred<D> {
    fn links(&self, resolver: &Resolver, from: &File, import: &Decl) -> Links {
        self.on(resolver, from.id).links_of(from, import)
    }

    fn imports_library(&self, resolver: &Resolver, import: DeclRef) -> bool {
        self.on(resolver, import.file).is_of_stated_library(import)
    }

    fn bind(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Binding {
        let infer = self.on(resolver, frame.file);
        match site.origin {
            Origin::Implied => {
                self.0.bind_implied(&infer, frame, site).unwrap_or(Binding::unresolved(Basis::empty()))
            }
            _ => self.0.bind(&infer, frame, site),
        }
    }

    fn holder(&self, resolver: &Resolver, frame: &Frame, member: TermId) -> Option<DeclRef> {
        let infer = self.on(resolver, frame.file);
        let ty = match infer.term(frame, member) {
            Term::Member { object, .. } => infer.value(frame, object),
            Term::Scoped { scope, .. } => infer.type_of(frame, scope),
            _ => return None,
        };
        let inner =
            |ty: &Type| if let Type::Class(of) = ty { Some((**of).clone()) } else { infer.deref_target(ty) };
        let types = std::iter::successors(Some(ty), inner).take(MAX_POINTERS);
        types.filter_map(|ty| Some(ty.instance()?.decl)).find(|&it| !infer.is_prelude(it))
    }

    fn has_static_types(&self) -> bool {
        self.0.has_static_types()
    }

    fn site_fault(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Option<Fault> {
        let infer = self.on(resolver, frame.file);
        match site.origin {
            Origin::Implied => self.0.implied_fault(&infer, frame, site),
            _ => self.0.site_fault(&infer, frame, site),
        }
    }

    fn access(&self, resolver: &Resolver, frame: &Frame, site: &Site, _target: DeclRef) -> Access {
        self.0.access(&self.on(resolver, frame.file), frame, site)
    }

    fn is_compiled(&self, file: &File) -> bool {
        self.0.strictness(file) == Strictness::Compiled
    }

    fn is_stray(&self, resolver: &Resolver, file: FileId) -> bool {
        self.0.is_stray(resolver, file)
    }

    fn declaration_fault(&self, resolver: &Resolver, decl: DeclRef) -> Option<Fault> {
        let infer = self.on(resolver, decl.file);
        (infer.strictness(decl.file) != Strictness::Loose).then(|| self.0.declaration_fault(&infer, decl))?
    }

    fn clashes(&self, resolver: &Resolver, decl: DeclRef) -> Vec<Fault> {
        self.on(resolver, decl.file).clashes_of(decl)
    }

    fn symbol(&self, resolver: &Resolver, decl: DeclRef) -> Symbol {
        self.on(resolver, decl.file).symbol_of(decl)
    }

    fn overridden(&self, resolver: &Resolver, method: DeclRef) -> Vec<DeclRef> {
        self.0.overridden(&self.on(resolver, method.file), method)
    }

    fn supertypes(&self, resolver: &Resolver, ty: DeclRef) -> Vec<DeclRef> {
        self.0.supertypes(&self.on(resolver, ty.file), ty)
    }

    fn subtypes(&self, resolver: &Resolver, ty: &Symbol) -> Vec<DeclRef> {
        self.0.subtypes(&self.on(resolver, ty.primary.file), ty.primary)
    }

    fn structural_fit(&self, resolver: &Resolver, below: DeclRef, above: DeclRef) -> Option<Class> {
        self.0.structural_fit(&self.on(resolver, below.file), below, above)
    }

    fn referent(&self, resolver: &Resolver, frame: &Frame, term: TermId) -> Option<DeclRef> {
        self.on(resolver, frame.file).referent_of(frame, term)
    }

    fn is_called_implicitly(&self, resolver: &Resolver, function: &Symbol) -> bool {
        self.0.is_called_implicitly(&self.on(resolver, function.primary.file), function.primary)
    }

    fn constructors(&self, resolver: &Resolver, class: DeclRef) -> Vec<DeclRef> {
        self.0.constructors(&self.on(resolver, class.file), class)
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
        let family = resolver.snapshot().languages().family_of(resolver.file(file).outline().language);
        // A name means something else in each family.
        let memos = resolver.memos::<Memo<LanguageId, Rc<Memos>>>().get_or(family, Rc::default);
        Infer { resolver, dialect: &self.0, family, build: 0, star_depth: 0, memos }
    }
}

/// A resolver that knows one dialect.
pub struct Infer<'r, 's> {
    resolver: &'r Resolver<'s>,
    dialect: &'r dyn Dialect,
    family: LanguageId,
    /// Which build is tried where there are twins. This platform's is the first.
    pub build: usize,
    /// How many paths of stars are being resolved, each for the one before.
    star_depth: usize,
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
    /// Whether the prelude has a name, and what the project declares under it, in stable order.
    namesakes: Memo<Name, (bool, Rc<[DeclRef]>)>,
    shown: Memo<DeclRef, Option<DeclRef>>,
    offered: Memo<(Module, Name, Want), Option<Meaning>>,
    /// What is set to something of a name.
    holders: Memo<Name, Vec<Name>>,
    /// What the stars of a scope bring in.
    starred: Memo<(FileId, Option<DeclId>, Name, Want), Option<Meaning>>,
    built: Memo<DeclRef, Option<bool>>,
    /// The scopes in which this platform leaves out something of a name.
    left_out: Memo<Name, Rc<[Name]>>,
    other_builds: [OnceCell<Rc<Memos>>; twins::OTHER_BUILDS],
    for_star_paths: OnceCell<Rc<Memos>>,
}

impl<'s> Infer<'_, 's> {
    /// What this family of languages declares under a name.
    pub fn named(&self, name: Name) -> impl Iterator<Item = &'s Entry> + Clone + use<'s> {
        let (family, languages) = (self.family, self.snapshot().languages());
        self.entries(name)
            .iter()
            .filter(move |entry| languages.family_of(entry.language) == family && entry.kind != Kind::Test)
    }

    pub fn is_of_family(&self, file: &File) -> bool {
        self.snapshot().languages().family_of(file.outline().language) == self.family
    }

    pub fn strictness(&self, file: FileId) -> Strictness {
        self.dialect.strictness(self.file(file))
    }

    pub fn is_prelude(&self, decl: DeclRef) -> bool {
        self.file(decl.file).is_prelude
    }
}

impl<'s> Deref for Infer<'_, 's> {
    type Target = Resolver<'s>;

    fn deref(&self) -> &Resolver<'s> {
        self.resolver
    }
}
