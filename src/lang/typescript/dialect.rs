//! How TypeScript types its values.

use super::components;
use crate::facts::{Kind, Name, Site};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::infer::{
    Checks, Dialect, Infer, Instance, Meaning, Member, Module, Place, Special, Strictness, Type, Want,
};
use crate::resolve::{Binding, Frame, Resolver};

pub struct TypeScript;

impl Dialect for TypeScript {
    fn has_static_types(&self) -> bool {
        false
    }

    fn name_of(&self, special: Special) -> Option<Name> {
        Some(match special {
            Special::Constructor => name!("constructor"),
            Special::Allocator => return None,
            Special::CallMethod => name!("()"),
            Special::IndexMethod => name!("[]"),
            Special::TupleClass => name!("Array"),
            Special::RootClass => name!("Object"),
        })
    }

    fn lists_all_globals(&self) -> bool {
        false
    }

    fn extension(&self, infer: &Infer, ty: &Type, name: Name, want: Want, from: Place) -> Option<Meaning> {
        in_merged_namespace(infer, ty, name, want, from)
            .or_else(|| added_to_standard_class(infer, ty, name, want, from))
    }

    fn bind(&self, infer: &Infer, frame: &Frame, site: &Site) -> Binding {
        let binding = infer.bind_site(frame, site);
        let may_be_supplied = binding.target.is_none() && infer.file(frame.file).language().regions.is_some();
        may_be_supplied.then(|| components::supplied(infer, frame, site)).flatten().unwrap_or(binding)
    }

    fn other_spellings(&self, infer: &Infer, decl: DeclRef) -> Vec<Name> {
        components::tag_of(infer, decl).into_iter().collect()
    }

    fn calls_variables(&self) -> bool {
        true
    }

    fn names_constructor(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase)
    }

    /// Only a page's script tags, which are not read, put two plain scripts in one scope.
    fn may_miss_global(&self, resolver: &Resolver, from: Place, global: DeclRef) -> bool {
        from.file != global.file && self.strictness(resolver.file(global.file)) == Strictness::Loose
    }
}

/// The members that a function or a class gets from a namespace of its own name.
fn in_merged_namespace(infer: &Infer, ty: &Type, name: Name, want: Want, from: Place) -> Option<Meaning> {
    let decl = match ty {
        Type::Declared(functions) => functions.first()?.decl,
        _ => ty.instance()?.decl,
    };
    let declared = infer.decl(decl);
    let mut namesakes = infer.declared_under(decl.file, declared.parent, declared.name).into_iter();
    let namespace = namesakes.find(|&it| infer.decl(it).kind == Kind::Namespace)?;
    infer.in_module(Module::Inline(namespace), name, want, from).known()
}

/// A member that the project adds to a standard class, by a global interface of its name.
fn added_to_standard_class(infer: &Infer, ty: &Type, name: Name, want: Want, from: Place) -> Option<Meaning> {
    let class = ty.instance().filter(|it| infer.is_prelude(it.decl))?;
    let extensions = infer.global(from, infer.decl(class.decl).name, Want::Type)?;
    let extension = |it: &Member| Instance::new(it.decl, class.args.clone(), None);
    extensions.members().iter().find_map(|it| infer.in_class(&extension(it), ty, name, want))
}
