//! The types that terms spell.

use super::{Known, Sought, Typing, place_of};
use crate::facts::{Flags, Kind, Name, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::resolve::Frame;
use crate::resolve::infer::{Instance, Meaning, Member, Module, Type, Want};

impl Typing<'_, '_, '_> {
    pub(super) fn spelt_type(&self, frame: &Frame, id: TermId) -> Option<Type> {
        Some(match self.term(frame, id) {
            _ if let Some(own) = self.language.spelt_type(self, frame, id) => own,
            Term::Name(_)
            | Term::Builtin(_)
            | Term::Scoped { .. }
            | Term::Member { .. }
            | Term::Apply { .. } => self.named_type(frame, id, &self.meaning(frame, id, Want::Type)),
            Term::This => {
                self.classes_around(place_of(frame)).next().map(|it| Type::Named(self.itself(it)))?
            }
            Term::Super => self.base_class(self.classes_around(place_of(frame)).next()?),
            Term::Array(item) => self.array_of(self.type_of(frame, item)),
            Term::Unary { op: UnaryOp::Await, operand } => match self.type_of(frame, operand) {
                Type::Named(it) if !it.args.is_empty() => it.args[0].clone(),
                Type::Outside(_, args) if !args.is_empty() => args[0].clone(),
                _ => Type::Unknown,
            },
            _ => return None,
        })
    }

    /// The meaning of a name or of a member, which may have type arguments.
    pub(super) fn meaning_of(&self, frame: &Frame, id: TermId, want: Want) -> Option<Meaning> {
        if let Some(own) = self.language.meaning(self, frame, id, want) {
            return Some(own);
        }
        let (term, arity) = match self.term(frame, id) {
            Term::Apply { generic, args } => (self.term(frame, generic), self.terms(frame).items(args).len()),
            term => (term, 0),
        };
        self.sought_as(frame, term, Sought { want, arity: Some(arity) })
    }

    pub fn sought_as(&self, frame: &Frame, term: Term, sought: Sought) -> Option<Meaning> {
        let place = place_of(frame);
        Some(match term {
            Term::Name(name) => self.in_frame(frame, name, sought).unwrap_or(Meaning::Outside),
            Term::Builtin(name) => {
                let class = self.prelude_class(name, sought.arity.unwrap_or(0));
                Meaning::of(class.map(Member::free)).unwrap_or(Meaning::Outside)
            }
            Term::Scoped { scope, name } if self.term(frame, scope) == Term::Root => {
                self.member_of(&Type::Module(Module::Spanning(Name::EMPTY)), name, sought, place)
            }
            Term::Scoped { scope, name } => {
                self.member_of(&self.value(frame, scope), name, Sought::any(Want::Callee), place)
            }
            Term::Member { object, name, .. } if sought.want == Want::Type => {
                self.member_of(&self.container(frame, object), name, sought, place)
            }
            Term::Member { object, name, .. } => {
                self.member_of(&self.value(frame, object), name, sought, place)
            }
            _ => return None,
        })
    }

    pub(super) fn in_frame(&self, frame: &Frame, name: Name, sought: Sought) -> Option<Meaning> {
        let is_heading = frame.body.is_none() && frame.owner.is_some_and(|it| self.decl(it).kind.is_type());
        self.in_scope(place_of(frame), is_heading, name, sought)
    }

    /// The namespace or the class that qualifies the name of a type.
    pub fn container(&self, frame: &Frame, id: TermId) -> Type {
        match self.meaning(frame, id, Want::Type) {
            Meaning::Module(module) => Type::Module(module),
            Meaning::Outside => Type::outside(),
            meaning => self.class_named(frame, id, &meaning),
        }
    }

    /// A class itself. With no type arguments written, it says nothing of them.
    pub(super) fn class_named(&self, frame: &Frame, id: TermId, meaning: &Meaning) -> Type {
        if !matches!(self.term(frame, id), Term::Apply { .. }) {
            return self.as_container(meaning);
        }
        let ty = self.named_type(frame, id, meaning);
        let (class, is_guess) = super::surely(&ty);
        class.clone().class().guessed_if(is_guess)
    }

    /// The type that a name spells, given what lookup made of it.
    pub(super) fn named_type(&self, frame: &Frame, id: TermId, meaning: &Meaning) -> Type {
        let written = match self.term(frame, id) {
            Term::Apply { args, .. } => self.terms(frame).items(args),
            _ => &[],
        };
        let argument = |&it: &TermId| (self.term(frame, it) != Term::Infer).then(|| self.type_of(frame, it));
        match meaning {
            Meaning::Members(members, basis) if self.decl(members[0].decl).kind.is_type() => self
                .instance_of(&members[0], written.iter().map(argument).collect())
                .guessed_if(basis.is_guess()),
            Meaning::Type(ty) => ty.clone(),
            Meaning::Outside | Meaning::Module(_) => {
                let args = written.iter().map(|it| argument(it).unwrap_or_else(Type::outside));
                Type::Outside(self.terms(frame).last_name(id).unwrap_or_default(), args.collect())
            }
            _ => Type::Unknown,
        }
    }

    /// A class with the type arguments that are written. Of any other, only its bound is known.
    pub(super) fn instance_of(&self, class: &Member, written: Vec<Option<Type>>) -> Type {
        let declared = self.decl(class.decl);
        let argument = |index| {
            let erased = || self.erasure(&Type::Param(class.decl, index));
            written.get(index).cloned().flatten().unwrap_or_else(erased)
        };
        let has_arguments = |it: &std::rc::Rc<Instance>| !it.args.is_empty() || it.outer.is_some();
        let outer = class.holder.clone().filter(|it| has_arguments(it) && !declared.has(Flags::STATIC));
        Type::Named(Instance::new(class.decl, (0..declared.generics.len()).map(argument).collect(), outer))
    }

    /// The class of a type parameter's first bound, with nothing said of its own arguments. They may name the
    /// parameter again.
    pub fn erasure(&self, ty: &Type) -> Type {
        let Type::Param(of, index) = *ty else { return ty.clone() };
        let Some(mut bound) = self.decl(of).generics.get(index).map(|it| it.ty).filter(|it| it.is_known())
        else {
            return self.known_type(Known::Root);
        };
        let frame = Frame::of_decl(of);
        while let Term::Both(first, _) = self.term(&frame, bound) {
            bound = first;
        }
        self.fuel.spend(|| match self.meaning(&frame, bound, Want::Type) {
            Meaning::Members(members, _) => {
                let args = vec![Type::Nothing; self.decl(members[0].decl).generics.len()];
                Type::Named(Instance::new(members[0].decl, args, None))
            }
            Meaning::Type(ty) => self.erasure(&ty),
            _ => Type::Outside(self.terms(&frame).last_name(bound).unwrap_or_default(), [].into()),
        })
    }

    /// A type at the top of one of the prelude's namespaces.
    pub fn prelude_class(&self, name: Name, arity: usize) -> Option<DeclRef> {
        self.known.prelude.get_or((self.infer.family, name, arity), || {
            let types =
                self.named(name).filter(|it| it.kind.is_type() && self.is_prelude(it.decl)).map(|it| it.decl);
            let outermost =
                types.filter(|&it| self.parent(it).is_none_or(|it| self.decl(it).kind == Kind::Namespace));
            outermost.min_by_key(|&it| self.decl(it).generics.len() != arity)
        })
    }

    pub fn prelude_type(&self, name: Name, args: Vec<Type>) -> Type {
        let class = self.prelude_class(name, args.len());
        class.map_or_else(Type::outside, |class| Type::Named(Instance::new(class, args, None)))
    }

    pub fn known_type(&self, known: Known) -> Type {
        self.prelude_type(self.language.name_of(known), Vec::new())
    }

    pub fn array_of(&self, item: Type) -> Type {
        self.prelude_type(self.language.name_of(Known::Array), vec![item])
    }

    /// The name of a type that is the prelude's.
    pub fn standard_name(&self, ty: &Type) -> Option<Name> {
        ty.instance().filter(|it| self.is_prelude(it.decl)).map(|it| self.decl(it.decl).name)
    }

    pub fn is(&self, ty: &Type, known: Known) -> bool {
        self.standard_name(ty) == Some(self.language.name_of(known))
    }
}
