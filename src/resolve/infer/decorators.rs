//! What a decorated name holds. A decorator is taken to keep the function, unless the project shows otherwise.

use super::Infer;
use super::ty::Type;
use crate::facts::Flags;
use crate::index::DeclRef;
use crate::resolve::Frame;

impl Infer<'_, '_> {
    /// What each decorator that is plainly understood puts in a function's place, innermost first.
    fn replacements(&self, function: DeclRef) -> Vec<Type> {
        let declared = self.decl(function);
        let decorators = if declared.kind.is_function() { declared.bases } else { declared.specialises };
        if declared.has(Flags::PROPERTY) || !decorators.is_known() {
            return Vec::new();
        }
        // A decorator is named from outside the function.
        let frame = Frame { owner: self.parent(function), ..Frame::of_decl(function) };
        let made = |&decorator| Some(self.signature_of(&self.value(&frame, decorator))?.result.clone());
        let is_plain = |ty: &Type| match ty {
            Type::Named(class) => !self.is_prelude(class.decl),
            _ => matches!(ty, Type::Function(_) | Type::Declared(_)),
        };
        let decorators = self.terms(&frame).items(decorators).iter().rev();
        self.fuel.spend(|| decorators.filter_map(made).filter(is_plain).collect())
    }

    /// The object of the project's that stands in the place of a function or a class, if one does.
    pub fn replacing_object(&self, function: DeclRef) -> Option<Type> {
        self.replacements(function).pop().filter(|ty| ty.instance().is_some())
    }

    /// Whether something with parameters of its own stands in a function's place.
    pub fn has_other_parameters(&self, function: DeclRef) -> bool {
        !self.replacements(function).is_empty()
    }

    /// What a call gives, where the function itself would give `own`. What a wrapper passes on is not known to it.
    pub fn decorated_result(&self, function: DeclRef, own: Type) -> Type {
        self.replacements(function).iter().fold(own, |inner, wrapper| {
            let Some(outer) = self.signature_of(wrapper).filter(|it| !it.result.says_nothing()) else {
                return inner;
            };
            Type::union(outer.result.alternatives().iter().map(|result| match (result, inner.instance()) {
                (Type::Unknown, _) => inner.clone(),
                (Type::Foreign(_), _) => inner.clone().guessed_if(true),
                (Type::Named(it), Some(own)) if it.decl == own.decl && !it.args.is_empty() => inner.clone(),
                _ => result.clone(),
            }))
        })
    }
}
