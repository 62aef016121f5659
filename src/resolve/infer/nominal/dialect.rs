//! A nominal language's answers to the questions of inference.

use itertools::Itertools;

use super::{Nominal, Sought, Typing};
use crate::facts::modifiers::ON_DEMAND;
use crate::facts::{Kind, Name, Site, TermId};
use crate::index::{DeclRef, FileId};
use crate::resolve::infer::{Checks, Dialect, Infer, Meaning, Module, Modules, Place, Side, Type, Want};
use crate::resolve::{Binding, Fault, Frame, Resolver};

pub struct Classes<L>(pub L);

impl<L: Nominal> Classes<L> {
    fn on<'a, 'r, 's>(&'a self, infer: &'a Infer<'r, 's>) -> Typing<'a, 'r, 's> {
        Typing { infer, language: &self.0, known: infer.memos() }
    }
}

impl<L: Nominal> Dialect for Classes<L> {
    fn has_static_types(&self) -> bool {
        true
    }

    fn look_up(&self, infer: &Infer, place: Place, name: Name, want: Want) -> Option<Meaning> {
        self.on(infer).in_scope(place, false, name, Sought::any(want))
    }

    fn redeclarations(&self, infer: &Infer, decl: DeclRef) -> Vec<DeclRef> {
        self.on(infer).one_with(decl)
    }

    fn distinction(&self, infer: &Infer, decl: DeclRef) -> Option<u64> {
        let (typing, kind) = (self.on(infer), infer.decl(decl).kind);
        let generics = infer.decl(decl).generics.len() as u64;
        if kind.is_function() || kind == Kind::Field && !infer.decl(decl).params.is_empty() {
            Some(typing.spelling_digest(typing.one_with(decl)[0]))
        } else {
            Some(generics)
        }
    }

    fn other_spellings(&self, infer: &Infer, decl: DeclRef) -> Vec<Name> {
        self.0.other_spellings(&self.on(infer), decl)
    }

    fn member(&self, infer: &Infer, ty: &Type, name: Name, want: Want, _: Side, from: Place) -> Meaning {
        self.on(infer).member_of(ty, name, Sought::any(want), from)
    }

    fn constructors(&self, infer: &Infer, class: DeclRef) -> Vec<DeclRef> {
        if infer.decl(class).kind.is_type() { self.on(infer).constructors(class) } else { Vec::new() }
    }

    fn inherits_constructors(&self) -> bool {
        false
    }

    fn supertypes(&self, infer: &Infer, class: DeclRef) -> Vec<DeclRef> {
        let bases =
            self.on(infer).direct_bases(class).into_iter().filter_map(|it| Some(it.0.instance()?.decl));
        bases.filter_map(|it| infer.shown(it)).unique().collect()
    }

    fn subtypes(&self, infer: &Infer, class: DeclRef) -> Vec<DeclRef> {
        infer.naming_as_base(&infer.symbol(class))
    }

    fn overridden(&self, infer: &Infer, method: DeclRef) -> Vec<DeclRef> {
        let mut bases = self.on(infer).overridden_by(method);
        bases.retain(|&it| infer.decl(it).is_listed() && !infer.is_prelude(it));
        bases
    }

    fn is_called_implicitly(&self, infer: &Infer, method: DeclRef) -> bool {
        let typing = self.on(infer);
        let bases = typing.overridden_by(method);
        bases.iter().any(|&it| infer.is_prelude(it))
            || bases.is_empty() && infer.decl(method).has(crate::facts::Flags::OVERRIDE)
            || self.0.is_called_implicitly(&typing, method)
    }

    fn meaning(&self, infer: &Infer, frame: &Frame, term: TermId, want: Want) -> Option<Meaning> {
        self.on(infer).meaning_of(frame, term, want)
    }

    fn value(&self, infer: &Infer, frame: &Frame, term: TermId) -> Option<Type> {
        self.on(infer).value_of(frame, term)
    }

    fn spelt_type(&self, infer: &Infer, frame: &Frame, term: TermId) -> Option<Type> {
        self.on(infer).spelt_type(frame, term)
    }

    fn bind(&self, infer: &Infer, frame: &Frame, site: &Site) -> Binding {
        self.on(infer).bind(frame, site)
    }

    fn bind_implied(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Binding> {
        infer.declares(site.name).then(|| self.on(infer).bind_implied(frame, site))?
    }

    fn imported_files(&self, infer: &Infer, import: DeclRef) -> Option<Vec<FileId>> {
        let (typing, frame) = (self.on(infer), Frame::of_decl(import));
        let path = typing.imported_path(import);
        let files = match infer.meaning(&frame, path, Want::Value) {
            Meaning::Module(Module::Spanning(namespace)) => {
                let (scope, name) = namespace.rsplit_once('.').unwrap_or(("", &namespace));
                let blocks = infer
                    .named(Name::new(name))
                    .filter(|it| it.kind == Kind::Namespace && &*it.scope == scope);
                let has_types = |file: &FileId| {
                    infer
                        .file(*file)
                        .outline()
                        .decls()
                        .any(|(_, it)| it.kind.is_type() && it.scope == namespace)
                };
                let files = blocks.map(|it| it.decl.file).dedup().filter(has_types);
                files.filter(|&it| typing.distance(import.file, it).is_some()).collect()
            }
            found => found
                .members()
                .iter()
                .flat_map(|it| typing.parts(it.decl).to_vec())
                .map(|it| it.file)
                .collect_vec(),
        };
        Some(files.into_iter().unique().sorted_by_key(|&it| &infer.file(it).path).collect())
    }
}

impl Typing<'_, '_, '_> {
    /// The path that an import names. That of an import on demand is followed by the import's own name.
    pub fn imported_path(&self, import: DeclRef) -> TermId {
        let declared = self.decl(import);
        match self.file(import.file).outline().terms.get(declared.ty) {
            crate::facts::Term::Scoped { scope, .. } if declared.has(ON_DEMAND) => scope,
            _ => declared.ty,
        }
    }
}

impl<L: Nominal> Modules for Classes<L> {
    fn find_module(&self, _: &Resolver, _: Place, _: Name) -> Option<Module> {
        Some(Module::Outside)
    }

    /// An import that leads to no file of the project's is a library's.
    fn is_stated_library(&self, _: &Resolver, _: Place, _: Name) -> bool {
        true
    }

    fn can_reach(&self, resolver: &Resolver, from: Place, decl: DeclRef) -> bool {
        !resolver.decl(decl).has(crate::facts::Flags::PRIVATE) || from.file == decl.file
    }
}

impl<L: Nominal> Checks for Classes<L> {
    fn site_fault(&self, infer: &Infer, frame: &Frame, site: &Site) -> Option<Fault> {
        self.on(infer).fault_of(frame, site)
    }

    fn declaration_fault(&self, infer: &Infer, decl: DeclRef) -> Option<Fault> {
        self.on(infer).fault_of_declaration(decl)
    }

    fn must_be_unique(&self, infer: &Infer, decl: DeclRef) -> bool {
        infer.decl(decl).kind != Kind::Import
    }

    fn collide(&self, infer: &Infer, one: DeclRef, other: DeclRef) -> bool {
        self.on(infer).collide(one, other)
    }
}
