//! Binds names to declarations: the machinery that languages share. Each states its own [`Rules`].
//!
//! The unit of work is one site. Receivers and locals are typed only when a site needs them.

mod binding;
mod by_name;
mod doubts;
mod edges;
mod effort;
mod fault;
mod frame;
mod graph;
mod guess;
mod hierarchy;
pub mod http;
pub mod infer;
mod lookups;
mod memo;
pub mod offers;
pub mod overloads;
mod parallel;
mod recent;
mod symbol;
pub mod testing;
mod uses;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::facts::{Access, Body, Decl, Flags, Kind, Name, Site, TermId};
use crate::index::language::{Language, Linker, Links};
use crate::index::{DeclRef, File, FileId, Link, Snapshot, View};
pub use binding::{Basis, Binding, Class};
pub use by_name::{ByName, last_part};
pub use doubts::Doubt;
pub use edges::{Cues, Edge, Entailed};
pub use effort::{Budget, Effort};
pub use fault::{Certainty, Fault, FaultKind};
pub use frame::Frame;
pub use graph::FunctionGraph;
pub use hierarchy::{Relation, Relative};
use lookups::Lookup;
pub use lookups::MemberSort;
pub use memo::{CyclicMemo, Fuel, Memo};
pub use parallel::ask_of_each;
pub use symbol::{Symbol, SymbolId};
pub use uses::{Use, Uses, Via, may_meet, uses_of, uses_with};

/// Names what made a function graph. A graph of another version is never used.
pub const RESOLVER_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("CGD_RESOLVER_HASH"));

/// How one language finds what its names mean.
pub trait Rules: Sync {
    /// The project's files that an import, or a module declaration, makes visible.
    fn links(&self, resolver: &Resolver, from: &File, import: &Decl) -> Links;

    /// Whether the project states that an import with no link is a library's, so that no file is missing.
    fn imports_library(&self, _resolver: &Resolver, _import: DeclRef) -> bool {
        false
    }

    /// Whether it knows only names and scopes, and neither imports nor types.
    fn is_light(&self) -> bool {
        false
    }

    /// The other families whose declarations its code may name.
    fn neighbours(&self) -> &[&str] {
        &[]
    }

    fn bind(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Binding;

    /// Why a compiler would refuse a site, as far as the source shows.
    fn site_fault(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Option<Fault>;

    /// The type of the project's whose member a site names.
    fn holder(&self, _resolver: &Resolver, _frame: &Frame, _member: TermId) -> Option<DeclRef> {
        None
    }

    /// Whether every value has one type, so that what cgd infers of it is what a compiler does.
    fn has_static_types(&self) -> bool {
        true
    }

    /// Whether a compiler checks a file before it runs, so that no test in it can excuse a missing name.
    fn is_compiled(&self, _file: &File) -> bool {
        true
    }

    /// Whether no build on any platform has a file, so that nothing in it can break.
    fn is_stray(&self, _resolver: &Resolver, _file: FileId) -> bool {
        false
    }

    /// How a declaration fails what it overrides, implements or defines.
    fn declaration_fault(&self, resolver: &Resolver, decl: DeclRef) -> Option<Fault>;

    /// A fault for each other definition that cannot stand beside this one.
    fn clashes(&self, resolver: &Resolver, decl: DeclRef) -> Vec<Fault>;

    fn symbol(&self, resolver: &Resolver, decl: DeclRef) -> Symbol;

    /// The methods of all bases that a method overrides, nearest first.
    fn overridden(&self, resolver: &Resolver, method: DeclRef) -> Vec<DeclRef>;

    /// The names, other than its own, under which a method may be overridden.
    fn other_names_of_overrides(&self, _resolver: &Resolver, _method: &Symbol) -> Vec<Name> {
        Vec::new()
    }

    /// The types of the project that a type directly extends or implements.
    fn supertypes(&self, _resolver: &Resolver, _ty: DeclRef) -> Vec<DeclRef> {
        Vec::new()
    }

    /// The types that directly extend or implement a type.
    fn subtypes(&self, resolver: &Resolver, ty: &Symbol) -> Vec<DeclRef> {
        resolver.naming_as_base(ty)
    }

    /// How sure it is that a type or a method stands for one above it, if only its shape says so.
    fn structural_fit(&self, _resolver: &Resolver, _below: DeclRef, _above: DeclRef) -> Option<Class> {
        None
    }

    /// What a use of data or of a function does, where types tell more than the site's syntax did.
    fn access(&self, _resolver: &Resolver, _frame: &Frame, site: &Site, _target: DeclRef) -> Access {
        site.access
    }

    /// The functions that the source stores in a field or a variable.
    fn stored_in(&self, _resolver: &Resolver, _holder: &Symbol) -> Vec<Edge> {
        Vec::new()
    }

    /// The declaration that a name or the callee of a call means, through imports and default exports.
    fn referent(&self, _resolver: &Resolver, _frame: &Frame, _term: TermId) -> Option<DeclRef> {
        None
    }

    /// The calls that a bound site brings with it: conversions of its arguments, or those in its macro. It may
    /// leave out any whose callee has none of the `wanted` names.
    fn entailed(&self, _resolver: &Resolver, _edge: &Edge, _wanted: Option<&[Name]>) -> Vec<Entailed> {
        Vec::new()
    }

    /// The sites that may entail a call of a function.
    fn cues(&self, _resolver: &Resolver, _function: &Symbol) -> Cues {
        Cues::default()
    }

    /// What a call in a template means for each set of arguments that the project gives the template.
    fn instances(&self, _resolver: &Resolver, _edge: &Edge) -> Vec<DeclRef> {
        Vec::new()
    }

    /// Whether the language or a library may call a function in ways that have no site.
    fn is_called_implicitly(&self, resolver: &Resolver, function: &Symbol) -> bool;

    /// The declarations that a construction of this type may bind to.
    fn constructors(&self, resolver: &Resolver, class: DeclRef) -> Vec<DeclRef>;

    /// Whether what is written in `owner`, or at the top of the file, exists only for tests.
    fn is_test_code(&self, resolver: &Resolver, file: FileId, owner: Option<DeclRef>) -> bool {
        resolver.is_marked_as_test(file, owner)
    }

    /// Whether what stands under a condition, as a site may, is built only for tests.
    fn is_only_for_tests(&self, _resolver: &Resolver, _file: FileId, _condition: Name) -> bool {
        false
    }

    /// What a path names as code would write it: from the name of a package, through modules and re-exports.
    fn at_path(&self, _resolver: &Resolver, _path: &[Name]) -> Vec<DeclRef> {
        Vec::new()
    }

    /// Every name that a site bound to this symbol may have.
    fn spellings(&self, resolver: &Resolver, symbol: &Symbol) -> Vec<Name>;
}

/// Carries a language's rules through the index, which knows only their links.
pub struct Binder(pub &'static dyn Rules);

impl Linker for Binder {
    fn links(&self, snapshot: &Snapshot, from: &File, import: &Decl) -> Links {
        self.0.links(&Resolver::new(snapshot), from, import)
    }

    fn all_links(&self, snapshot: &Snapshot, from: &File) -> Box<[Link]> {
        Resolver::new(snapshot).find_links(from)
    }
}

impl Language {
    pub fn rules(&self) -> &'static dyn Rules {
        (self.binder as &dyn Any).downcast_ref::<Binder>().expect("every language has a binder").0
    }
}

impl File {
    pub fn rules(&self) -> &'static dyn Rules {
        self.language().rules()
    }
}

/// Answers questions about one snapshot, on one thread, and remembers its answers. Cheap to make.
pub struct Resolver<'s> {
    snapshot: &'s Snapshot,
    /// What was asked of the snapshot, when the answers are for a function graph.
    lookups: Option<RefCell<FxHashSet<Lookup>>>,
    pub fuel: Fuel,
    symbols: Memo<DeclRef, Arc<Symbol>>,
    /// Whether reading a name may run code.
    active_names: Memo<Name, bool>,
    views: Memo<FileId, Arc<View>>,
    language_memos: RefCell<Vec<Rc<dyn Any>>>,
}

impl<'s> Resolver<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Resolver<'s> {
        Resolver {
            snapshot,
            lookups: None,
            fuel: Fuel::default(),
            symbols: Memo::default(),
            active_names: Memo::default(),
            views: Memo::default(),
            language_memos: RefCell::default(),
        }
    }

    fn recording(snapshot: &'s Snapshot) -> Resolver<'s> {
        Resolver { lookups: Some(RefCell::default()), ..Resolver::new(snapshot) }
    }

    fn into_lookups(self) -> Vec<Lookup> {
        let mut lookups: Vec<_> = self.lookups.into_iter().flat_map(RefCell::into_inner).collect();
        lookups.sort();
        lookups
    }

    /// For queries. Rules use the recorded lookups, or graphs would go stale.
    pub fn snapshot(&self) -> &'s Snapshot {
        self.snapshot
    }

    pub fn bind(&self, file: FileId, body: &Arc<Body>, site: &Site) -> Binding {
        crate::cancel::checkpoint();
        let frame = Frame::of_body(file, body.clone());
        let binding = self.fuel.spend(|| Some(self.rules(file).bind(self, &frame, site)));
        binding.unwrap_or_else(|| Binding::unresolved(Basis::empty()))
    }

    /// What a site names, where no guess is needed. Unlike a binding, it sees through a module to its value.
    pub fn referent_of_site(&self, file: FileId, body: &Arc<Body>, site: &Site) -> Option<DeclRef> {
        self.fuel.spend(|| self.rules(file).referent(self, &Frame::of_body(file, body.clone()), site.term))
    }

    /// The declaration itself, or what it imports.
    pub fn referent_of_decl(&self, decl: DeclRef) -> Option<DeclRef> {
        if self.decl(decl).kind != Kind::Import {
            return Some(decl);
        }
        self.fuel.spend(|| self.rules(decl.file).referent(self, &Frame::of_decl(decl), self.decl(decl).ty))
    }

    /// As [`Snapshot::links`], for one of many files.
    pub fn file_links(&self, file: &File) -> &'s [Link] {
        self.snapshot.links_or(file.id, || self.find_links(file))
    }

    fn find_links(&self, file: &File) -> Box<[Link]> {
        file.imports
            .iter()
            .flat_map(|&import| file.rules().links(self, file, &file.outline()[import]))
            .collect()
    }

    pub fn is_test_code(&self, file: FileId, owner: Option<DeclRef>) -> bool {
        self.rules(file).is_test_code(self, file, owner)
    }

    /// Whether a place is in a test, or in a file whose path is that of one.
    pub fn is_marked_as_test(&self, file: FileId, owner: Option<DeclRef>) -> bool {
        let mut around = std::iter::successors(owner, |&decl| self.parent(decl));
        self.file(file).has_test_path || around.any(|decl| self.decl(decl).has(Flags::TEST))
    }

    /// What one language remembers for as long as this resolver lives.
    pub fn memos<T: Default + 'static>(&self) -> Rc<T> {
        let mut all = self.language_memos.borrow_mut();
        all.iter().find_map(|memos| memos.clone().downcast().ok()).unwrap_or_else(|| {
            let memos = Rc::new(T::default());
            all.push(memos.clone());
            memos
        })
    }

    /// Breaks a tie between declarations in the same way wherever they move in their files.
    pub fn stable_order(&self, decl: DeclRef) -> (&'s str, u64) {
        (&self.file(decl.file).path, self.decl(decl).digest)
    }

    fn rules(&self, file: FileId) -> &'static dyn Rules {
        self.file(file).rules()
    }
}
