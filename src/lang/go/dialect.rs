//! Go's answers to the questions of inference.

use std::rc::Rc;

use super::builds;
use super::packages::{Package, import_named, is_exported};
use super::typing::Typing;
use crate::facts::{Kind, Name, Term, TermId};
use crate::index::{DeclRef, FileId};
use crate::resolve::infer::{
    Call, Dialect, Form, Infer, Instance, Meaning, Member, Place, Side, Target, Type, Want,
};
use crate::resolve::{Basis, Binding, Class, Frame, Resolver};

pub struct Go;

impl Dialect for Go {
    fn has_static_types(&self) -> bool {
        true
    }

    fn look_up(&self, infer: &Infer, place: Place, name: Name, want: Want) -> Option<Meaning> {
        let mut around = std::iter::successors(place.owner, |&decl| infer.parent(decl));
        let in_declaration = |decl| {
            let own = infer.in_declaration(place, decl, name, want);
            own.or_else(|| Some(Meaning::Type(Typing(infer).parameter_of_receiver(decl, name)?)))
        };
        let in_lone_file = || {
            let own = builds::stands_alone(infer, place.file)
                .then(|| infer.declared_under(place.file, None, name))?;
            let own =
                own.into_iter().filter(|&it| !matches!(infer.decl(it).kind, Kind::Method | Kind::Import));
            Meaning::of(own.map(Member::free))
        };
        let through_dots = || {
            let dots = infer.directives_under(place.file, None).into_iter().filter(|_| is_exported(&name));
            let modules = dots.filter_map(|dot| infer.module_meant(&infer.imported(dot, Want::Type)));
            let found = modules.filter_map(|module| infer.in_module(module, name, want, place).known());
            found.min_by_key(|meaning| meaning.members().is_empty())
        };
        around
            .find_map(in_declaration)
            .or_else(in_lone_file)
            .or_else(|| Package::of_file(infer, place.file).member(infer, name))
            .or_else(|| Meaning::of(import_named(infer, place.file, name).map(Member::free)))
            .or_else(through_dots)
            .or_else(|| {
                infer
                    .in_prelude(name, want)
                    .filter(|it| !it.members().iter().any(|it| infer.decl(it.decl).kind == Kind::Method))
            })
    }

    /// Even two `init` functions of one file are two.
    fn redeclarations(&self, _: &Infer, decl: DeclRef) -> Vec<DeclRef> {
        vec![decl]
    }

    fn member(&self, infer: &Infer, ty: &Type, name: Name, _: Want, _: Side, from: Place) -> Meaning {
        match ty {
            Type::Outside(..) => Meaning::Outside,
            _ => Typing(infer).selected(ty, name, from.file),
        }
    }

    /// A function of a defined type is called as its underlying one is.
    fn pointee(&self, infer: &Infer, ty: &Type) -> Option<Type> {
        ty.instance()?;
        Some(Typing(infer).underlying(ty)).filter(|it| matches!(it, Type::Function(_)))
    }

    fn conformance(&self, infer: &Infer, ty: &Type, to: DeclRef) -> Option<Rc<Instance>> {
        let typing = Typing(infer);
        match infer.decl(to).kind {
            Kind::Interface => typing.as_generic_interface(ty, to),
            _ => typing.underlying(ty).instance().filter(|it| it.decl == to).cloned(),
        }
    }

    fn interfaces_of(&self, infer: &Infer, ty: DeclRef) -> Vec<DeclRef> {
        let interfaces = infer
            .shared((super::GO.id, Kind::Interface), || infer.all_decls(Kind::Interface).collect::<Vec<_>>());
        interfaces
            .iter()
            .copied()
            .filter(|&interface| Typing(infer).satisfies(ty, interface).is_some())
            .collect()
    }

    fn implementers_of(&self, infer: &Infer, interface: DeclRef) -> Vec<DeclRef> {
        Typing(infer).implementers(interface)
    }

    fn overridden(&self, infer: &Infer, method: DeclRef) -> Vec<DeclRef> {
        let met = Typing(infer).requirements_met_by(method).into_iter().map(|(it, _)| it);
        met.filter(|&it| !infer.is_prelude(it)).collect()
    }

    fn structural_fit(&self, infer: &Infer, below: DeclRef, above: DeclRef) -> Option<Class> {
        let typing = Typing(infer);
        match infer.decl(below).kind {
            Kind::Method => {
                typing.requirements_met_by(below).into_iter().find(|it| it.0 == above).map(|it| it.1)
            }
            _ => typing.satisfies(below, above),
        }
    }

    fn is_called_implicitly(&self, infer: &Infer, function: DeclRef) -> bool {
        let declared = infer.decl(function);
        declared.kind == Kind::Function && &*declared.name == "init"
            || Typing(infer).requirements_met_by(function).iter().any(|&(it, _)| infer.is_prelude(it))
    }

    /// A key in a literal names a field, unless the literal is of a map or a slice.
    fn meaning(&self, infer: &Infer, frame: &Frame, term: TermId, want: Want) -> Option<Meaning> {
        let Term::Member { object, name, arrow: true } = infer.term(frame, term) else { return None };
        Typing(infer).key_and_item(&infer.value(frame, object))?;
        let place = Place { file: frame.file, owner: frame.owner };
        Some(self.look_up(infer, place, name, want).unwrap_or(Meaning::Value(Type::Unknown)))
    }

    fn value(&self, infer: &Infer, frame: &Frame, term: TermId) -> Option<Type> {
        Typing(infer).own_value(frame, term)
    }

    fn passes_receiver_through_type(&self) -> bool {
        true
    }

    /// What looks like a call of a type converts.
    fn bind_targets(&self, infer: &Infer, call: &Call, targets: &[Target], basis: Basis) -> Option<Binding> {
        let converts = call.form == Form::Plain && targets[0].makes.is_some();
        converts.then(|| infer.bind_members(targets.iter().map(|it| it.member.decl), basis | Basis::CAST))
    }

    fn calls_variables(&self) -> bool {
        true
    }

    fn is_stray(&self, resolver: &Resolver, file: FileId) -> bool {
        resolver.file(file).path.split('/').any(|part| part == "testdata")
    }
}
