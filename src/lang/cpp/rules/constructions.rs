//! Binds a construction to a constructor or, where the compiler supplies that, to the type.

use super::Cpp;
use super::frame::Frame;
use super::lookup::{Meaning, Member, Sought};
use super::overloads::{Arguments, Call, Choice};
use super::ty::Ty;
use crate::facts::{Access, Kind, Site, Term, TermId};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::{Basis, Binding};

impl Cpp<'_, '_> {
    /// `new T(…)`, `T{…}`, `T name(…)`, or a member initialiser.
    pub(super) fn bind_construction(
        &self,
        frame: &Frame,
        site: &Site,
        ty: TermId,
        args: TermId,
        is_braced: bool,
    ) -> Binding {
        let want = if site.access == Access::Init { Sought::Anything } else { Sought::Type };
        let named = self.type_name(frame, ty);
        let meaning = self.meaning(frame, named, want);
        let spelled = match &meaning {
            Meaning::Decls(found) => self.type_among(frame, &found.members).map(|member| member.decl),
            _ => None,
        };
        if spelled.is_none() {
            return self.bind_meaning(frame, site, named, meaning);
        }
        let ty = self.type_meant(frame, named, meaning);
        let call =
            |arguments| Call { condition: site.condition, ..Call::new(frame, Arguments::Terms(arguments)) };
        let (items, whole) = (self.terms(frame).items(args), [args]);
        let as_list = Call { checks_only_candidate: true, ..call(&whole) };
        match self.list_constructor(&as_list, &ty).filter(|_| is_braced && !items.is_empty()) {
            Some(choice) => self.bind_choice(&as_list, choice).with(Basis::CONSTRUCTOR),
            None => self.bind_constructor(call(items), &ty, spelled),
        }
    }

    pub(super) fn list_constructor(&self, call: &Call, ty: &Ty) -> Option<Choice> {
        let mut constructors = self.constructors_of(&self.complete(ty.instance()?, call.frame.file));
        constructors.retain(|member| {
            let first = self.decl(member.decl).params.first();
            let first = first.map(|param| self.declared_type(member.decl, param.ty, member.class.clone()));
            first.is_some_and(|ty| {
                ty.instance().is_some_and(|it| self.decl(it.decl).name == name!("initializer_list"))
            })
        });
        self.choose(call, &constructors).filter(|choice| choice.fits)
    }

    pub(super) fn type_name(&self, frame: &Frame, ty: TermId) -> TermId {
        match self.term(frame, ty) {
            Term::Const(inner) | Term::Array(inner) => self.type_name(frame, inner),
            _ => ty,
        }
    }

    /// Binds to the constructor that is chosen or, where the compiler supplies it, to the type.
    pub(super) fn bind_constructor(&self, call: Call, ty: &Ty, spelled: Option<DeclRef>) -> Binding {
        let (frame, condition) = (call.frame, call.condition);
        let to_type = |decl| self.bind_to(frame, condition, decl, Basis::CONSTRUCTOR);
        let Some(class) =
            ty.instance().filter(|it| !self.is_prelude(it.decl)).map(|it| self.complete(it, frame.file))
        else {
            // The project may specialise a library's template, or pass it on under the same name.
            let name = match ty.bare() {
                Ty::Outside(name, _) => Some(*name),
                other => other.instance().map(|class| self.decl(class.decl).name),
            };
            if spelled.is_some_and(|spelled| Some(self.decl(spelled).name) == name) {
                return Binding::external();
            }
            return spelled.map_or_else(|| Binding::unresolved(Basis::DEPENDENT_TYPE), to_type);
        };
        let call = Call { object: None, type_arguments: None, ..call };
        let is_copy = match call.arguments {
            Arguments::Terms(&[only]) => {
                self.same_type(self.value(frame, only).ty.bare(), ty.bare()) == Some(true)
            }
            _ => false,
        };
        let is_open = self.inherits_unknown_constructors(&class);
        let call = Call { checks_only_candidate: is_copy || is_open, ..call };
        let mut constructors = self.constructors_of(&class);
        constructors.retain(|member| !is_copy || self.is_copy_constructor(member, ty));
        let is_meant = |choice: &Choice| {
            choice.fits && !self.is_prelude(choice.member.decl) && (choice.is_sure || !is_open)
        };
        let binding = match self.choose(&call, &constructors).filter(is_meant) {
            Some(choice) => {
                self.bind_choice(&call, Choice { basis: choice.basis | Basis::CONSTRUCTOR, ..choice })
            }
            None => to_type(class.decl),
        };
        let binding = if class.guessed { binding.with(Basis::GUESSED_DEFINITION) } else { binding };
        Binding {
            through: spelled.filter(|&it| self.decl(it).kind == Kind::Type && !self.is_prelude(it)),
            ..binding
        }
    }

    pub(super) fn is_copy_constructor(&self, constructor: &Member, class: &Ty) -> bool {
        self.decl(constructor.decl).params.first().is_some_and(|param| {
            let ty = self.declared_type(constructor.decl, param.ty, constructor.class.clone());
            self.same_type(ty.bare(), class.bare()) == Some(true)
        })
    }
}
