//! The types of expressions.

use super::{Constant, Known, Typing, is_vague, place_of, surely};
use crate::facts::{Kind, Term, TermId, UnaryOp};
use crate::resolve::Frame;
use crate::resolve::infer::{Meaning, Type, Want};

impl Typing<'_, '_, '_> {
    pub(super) fn value_of(&self, frame: &Frame, id: TermId) -> Option<Type> {
        Some(match self.term(frame, id) {
            _ if let Some(own) = self.language.value(self, frame, id) => own,
            Term::Name(_)
            | Term::Builtin(_)
            | Term::Scoped { .. }
            | Term::Member { .. }
            | Term::Apply { .. } => self.value_named(frame, id),
            Term::This | Term::Super | Term::ClassOf(_) => self.type_of(frame, id),
            Term::Literal { ty, .. } => self.prelude_type(ty, Vec::new()),
            Term::Local(local) => self.passed_to_lambda(frame, local)?,
            Term::Infer => self.settled(frame, id),
            Term::Construct { ty, .. } if self.term(frame, ty) == Term::Infer => self.settled(frame, id),
            Term::Construct { ty, .. } => self.type_of(frame, ty),
            Term::Index { object, .. } if let Some(item) = self.item_of_array(&self.value(frame, object)) => {
                item
            }
            Term::Call { .. } | Term::New { .. } | Term::Index { .. } => self.result_of_call(frame, id),
            Term::Reference(inner) => self.value(frame, inner),
            Term::Unary { op: UnaryOp::Element, operand } => {
                let (whole, place) = (self.value(frame, operand), place_of(frame));
                self.item_of_array(&whole).unwrap_or_else(|| self.language.item_of(self, &whole, place))
            }
            Term::Either(one, other) => match [one, other].map(|it| self.has_own_type(frame, it)) {
                [true, true] => self.either_of(self.value(frame, one), self.value(frame, other)),
                [true, false] => self.value(frame, one),
                [false, true] => self.value(frame, other),
                [false, false] => Type::Nothing,
            },
            Term::Lambda { params, result } => self.natural_type(frame, params, result),
            Term::Array(_) => self.type_of(frame, id).class(),
            _ => return None,
        })
    }

    /// Whether a value has a type, whatever is wanted of it.
    pub fn has_own_type(&self, frame: &Frame, id: TermId) -> bool {
        match self.term(frame, id) {
            Term::New { ty, .. } | Term::Construct { ty, .. } => self.term(frame, ty) != Term::Infer,
            term => !matches!(term, Term::Infer | Term::Unknown),
        }
    }

    pub fn item_of_array(&self, ty: &Type) -> Option<Type> {
        let (array, is_guess) = surely(ty);
        let item = array.instance().filter(|_| self.is(array, Known::Array))?.args.first()?;
        Some(item.clone().guessed_if(is_guess))
    }

    /// The type of a value that is one of two.
    pub fn either_of(&self, one: Type, other: Type) -> Type {
        let converts = |given, wanted| {
            self.language.convert(self, given, wanted, Constant::No).is_some_and(|it| it.is_sure)
        };
        match (&one, &other) {
            (Type::Nothing, _) => self.language.as_type_argument(self, &other),
            (_, Type::Nothing) => self.language.as_type_argument(self, &one),
            _ if is_vague(&one) => other,
            _ if is_vague(&other) || converts(&other, &one) => one,
            _ if converts(&one, &other) => other,
            _ => self.language.common_type(self, &one, &other).unwrap_or_else(|| one.guessed_if(true)),
        }
    }

    fn value_named(&self, frame: &Frame, id: TermId) -> Type {
        let meaning = self.meaning(frame, id, Want::Value);
        let named = match self.term(frame, id) {
            Term::Apply { generic, .. } => self.term(frame, generic),
            term => term,
        };
        match (&meaning, named) {
            (Meaning::Members(members, _), _) if self.decl(members[0].decl).kind.is_type() => {
                self.class_named(frame, id, &meaning)
            }
            (Meaning::Members(..), _) => self.held_by(&meaning),
            (Meaning::Outside | Meaning::Unknown, Term::Member { object, name, .. }) => {
                let object = self.value(frame, object);
                match self.extension_property(&object, name, place_of(frame)) {
                    Some((_, ty)) => ty,
                    None if matches!(meaning, Meaning::Outside) || object.is_from_library() => {
                        self.left_to_library(&object)
                    }
                    None => Type::Unknown,
                }
            }
            (Meaning::Outside, Term::Name(_)) if named == self.term(frame, id) => {
                let class = self.classes_around(place_of(frame)).next();
                class.map_or_else(Type::outside, |it| self.left_to_library(&Type::Named(self.itself(it))))
            }
            (Meaning::Outside, _) => self.named_type(frame, id, &meaning).class(),
            _ => self.value_meant(&meaning),
        }
    }

    /// The value of the field, the property or the methods that were found.
    pub(super) fn held_by(&self, meaning: &Meaning) -> Type {
        let Meaning::Members(members, basis) = meaning else { return self.value_meant(meaning) };
        let declared = self.decl(members[0].decl);
        let ty = match declared.kind {
            Kind::EnumMember => {
                self.parent(members[0].decl).map(|it| Type::Named(self.itself(it))).unwrap_or_default()
            }
            kind if kind.is_function() => {
                return Type::Declared(members.as_slice().into());
            }
            _ => self.type_of_member(&members[0], declared.ty),
        };
        ty.guessed_if(basis.is_guess())
    }

    /// The value of a member that only a library can have given to an object.
    pub fn left_to_library(&self, object: &Type) -> Type {
        let Some(class) = object.instance().filter(|it| !self.is_prelude(it.decl)) else {
            return match object {
                Type::Module(_) => Type::outside(),
                Type::Unknown => Type::Unknown,
                _ => self.part_of_library(object),
            };
        };
        let ancestry = self.ancestry(class.decl);
        let bases = ancestry.libraries.iter().filter(|it| ancestry.is_open && **it != Type::Unknown);
        self.part_of_library(&Type::Outside(
            Default::default(),
            bases.map(|it| self.within(it, class)).collect(),
        ))
    }
}
