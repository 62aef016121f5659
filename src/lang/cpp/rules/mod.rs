//! How C and C++ bind names: a small front end over the facts, which types only what a site needs.
//!
//! `sites` is the way in. It asks `calls` and `lookup` what a name means, they ask `values` and `types`
//! about receivers and arguments, and `configuration` picks among the definitions that remain.
//! The standard library is `prelude.hpp`, read like any header.

mod accesses;
mod calls;
mod classes;
mod conditions;
mod configuration;
mod constructions;
mod conversions;
mod entailed;
mod faults;
mod frame;
mod implied;
mod instances;
mod linking;
mod links;
mod lookup;
mod macros;
mod misfits;
mod namespaces;
mod obligations;
mod operators;
mod overloads;
mod redeclarations;
mod scopes;
mod signals;
mod signatures;
mod sites;
mod specialisations;
mod stores;
mod symbols;
mod templates;
mod ty;
mod types;
mod values;

use std::ops::Deref;
use std::rc::Rc;

use super::{C, CPP};
use crate::facts::{Access, Decl, Name, Site, TermId};
use crate::index::language::Links;
use crate::index::{DeclRef, Entry, File, FileId};
use crate::resolve::{
    Basis, Binding, Cues, CyclicMemo, Edge, Entailed, Fault, Frame, Memo, Resolver, Rules, Symbol,
};

pub(super) struct CppRules;

impl Rules for CppRules {
    fn links(&self, resolver: &Resolver, from: &File, import: &Decl) -> Links {
        links::link(resolver.snapshot(), from, import).into_iter().collect()
    }

    fn bind(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Binding {
        let cpp = Cpp::new(resolver);
        cpp.bind_site(&cpp.frame_at(frame), site)
    }

    fn holder(&self, resolver: &Resolver, frame: &Frame, member: TermId) -> Option<DeclRef> {
        let cpp = Cpp::new(resolver);
        cpp.holder_of(&cpp.frame_at(frame), member)
    }

    fn site_fault(&self, resolver: &Resolver, frame: &Frame, site: &Site) -> Option<Fault> {
        let cpp = Cpp::new(resolver);
        cpp.fault_of_site(&cpp.frame_at(frame), site)
    }

    fn declaration_fault(&self, resolver: &Resolver, decl: DeclRef) -> Option<Fault> {
        Cpp::new(resolver).fault_of_declaration(decl)
    }

    fn clashes(&self, resolver: &Resolver, decl: DeclRef) -> Vec<Fault> {
        Cpp::new(resolver).clashes_of(decl)
    }

    fn symbol(&self, resolver: &Resolver, decl: DeclRef) -> Symbol {
        Cpp::new(resolver).symbol_of(decl)
    }

    fn overridden(&self, resolver: &Resolver, method: DeclRef) -> Vec<DeclRef> {
        Cpp::new(resolver).overridden_by(method)
    }

    /// A destructor overrides one of another name.
    fn other_names_of_overrides(&self, resolver: &Resolver, method: &Symbol) -> Vec<Name> {
        let class = resolver.owner_of(method).filter(|_| method.name.starts_with('~'));
        let heirs = class.into_iter().flat_map(|class| resolver.descendants(&class));
        heirs.filter_map(|heir| Name::existing(&format!("~{}", resolver.decl(heir.at).name))).collect()
    }

    fn supertypes(&self, resolver: &Resolver, ty: DeclRef) -> Vec<DeclRef> {
        Cpp::new(resolver).direct_bases(ty)
    }

    fn access(&self, resolver: &Resolver, frame: &Frame, site: &Site, target: DeclRef) -> Access {
        let cpp = Cpp::new(resolver);
        cpp.access_of(&cpp.frame_at(frame), site, target)
    }

    fn stored_in(&self, resolver: &Resolver, holder: &Symbol) -> Vec<Edge> {
        Cpp::new(resolver).functions_stored_in(holder)
    }

    fn referent(&self, resolver: &Resolver, frame: &Frame, term: TermId) -> Option<DeclRef> {
        let cpp = Cpp::new(resolver);
        let frame = cpp.frame_at(frame);
        let first = cpp.meaning(&frame, term, lookup::Sought::Anything).into_members().first()?.decl;
        cpp.bind_to(&frame, Name::EMPTY, first, Basis::empty()).target
    }

    fn entailed(&self, resolver: &Resolver, edge: &Edge, wanted: Option<&[Name]>) -> Vec<Entailed> {
        Cpp::new(resolver).entailed_by(edge, wanted)
    }

    fn cues(&self, resolver: &Resolver, function: &Symbol) -> Cues {
        Cpp::new(resolver).cues_of(function)
    }

    fn instances(&self, resolver: &Resolver, edge: &Edge) -> Vec<DeclRef> {
        Cpp::new(resolver).instances_of_call(edge)
    }

    fn is_called_implicitly(&self, _: &Resolver, function: &Symbol) -> bool {
        let is_operator = |rest: &str| rest.starts_with(|next: char| !next.is_alphanumeric() && next != '_');
        function.name.starts_with('~') || function.name.strip_prefix("operator").is_some_and(is_operator)
    }

    fn constructors(&self, resolver: &Resolver, class: DeclRef) -> Vec<DeclRef> {
        Cpp::new(resolver).constructor_declarations(class)
    }

    fn spellings(&self, resolver: &Resolver, symbol: &Symbol) -> Vec<Name> {
        Cpp::new(resolver).spellings_of(symbol)
    }
}

/// A resolver that knows C and C++.
struct Cpp<'r, 's> {
    resolver: &'r Resolver<'s>,
    memos: Rc<Memos>,
}

#[derive(Default)]
struct Memos {
    last_frame: frame::LastFrame,
    scopes: Memo<DeclRef, Rc<[scopes::Scope]>>,
    directives: Memo<FileId, Rc<[namespaces::Directive]>>,
    unqualified: Memo<(DeclRef, Name, lookup::Sought), lookup::Meaning>,
    common_names: Memo<(FileId, Name, Name, lookup::Sought), Option<lookup::Meaning>>,
    declared_types: CyclicMemo<(DeclRef, TermId), ty::Ty>,
    bases: CyclicMemo<DeclRef, Rc<[ty::Ty]>>,
    /// By address. Each instance is kept, so that no other can take that.
    instance_bases: Memo<*const ty::Instance, (Rc<ty::Instance>, Rc<[ty::Ty]>)>,
    /// What a class with no arguments inherits under a name, as a file sees it.
    inherited: Memo<(DeclRef, Name, lookup::Sought, FileId), lookup::Meaning>,
    path_fits: Memo<(FileId, FileId), configuration::PathFit>,
    entities: Memo<DeclRef, Rc<redeclarations::Entity>>,
    virtuals: CyclicMemo<DeclRef, bool>,
    macro_states: CyclicMemo<(conditions::Inclusion, Name), Option<conditions::States>>,
    macro_accesses: CyclicMemo<(DeclRef, usize), Option<Access>>,
    surroundings: accesses::LastSurroundings,
    verdicts: CyclicMemo<(DeclRef, FileId, Name), conditions::Verdict>,
    specialisations: Memo<DeclRef, Rc<[DeclRef]>>,
    instances: CyclicMemo<DeclRef, Rc<[Rc<ty::Instance>]>>,
    slots: Memo<DeclRef, Rc<[DeclRef]>>,
    /// Whether the project declares anything of a name.
    own_names: Memo<Name, bool>,
}

impl<'r, 's> Cpp<'r, 's> {
    fn new(resolver: &'r Resolver<'s>) -> Cpp<'r, 's> {
        Cpp { resolver, memos: resolver.memos() }
    }

    /// What C and C++ declare under a name.
    fn named(&self, name: Name) -> impl Iterator<Item = &'s Entry> + Clone + use<'s> {
        self.entries(name).iter().filter(|entry| entry.language == CPP.id || entry.language == C.id)
    }

    fn is_prelude(&self, decl: DeclRef) -> bool {
        self.file(decl.file).is_prelude
    }

    fn is_c(&self, file: FileId) -> bool {
        self.file(file).outline().language == C.id
    }

    /// Whether a file is there for others to use: a header or a module's interface.
    fn is_header(&self, file: FileId) -> bool {
        const UNITS: &[&str] = &["c", "cc", "cpp", "cxx", "c++"];
        let file = self.file(file);
        let extension = file.path.rsplit_once('.').map_or("", |(_, extension)| extension);
        !UNITS.iter().any(|unit| unit.eq_ignore_ascii_case(extension)) || links::is_interface(file)
    }
}

impl<'s> Deref for Cpp<'_, 's> {
    type Target = Resolver<'s>;

    fn deref(&self) -> &Resolver<'s> {
        self.resolver
    }
}
