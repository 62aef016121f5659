//! The types of Go's own expressions: indices, ranges, channels, operators and what libraries return.

use super::Typing;
use crate::facts::{Name, Term, TermId, UnaryOp};
use crate::name;
use crate::resolve::Frame;
use crate::resolve::infer::{Call, Meaning, Module, Target, Type};

impl Typing<'_, '_, '_> {
    pub fn own_value(&self, frame: &Frame, id: TermId) -> Option<Type> {
        let value = |id| self.value(frame, id);
        let inside = |whole, read: &dyn Fn(&Type) -> Option<Type>| {
            let part = |whole: &Type| read(whole).unwrap_or_else(|| self.part_of_unknown(whole));
            Type::union(value(whole).alternatives().iter().map(part))
        };
        Some(match self.term(frame, id) {
            Term::Name(_) | Term::Member { .. } | Term::Apply { .. } => match self.named_value(frame, id) {
                // Any function of its type may be in a variable by the time that it is called.
                function if function.alternatives().iter().any(|it| matches!(it, Type::Declared(_))) => {
                    self.signature_of(&function).map(Type::Function).unwrap_or_default()
                }
                // A name in brackets was taken for a type argument, and is an index.
                whole
                    if matches!(self.term(frame, id), Term::Apply { .. })
                        && !matches!(whole, Type::Class(_)) =>
                {
                    self.key_and_item(&whole).map_or_else(|| self.part_of_unknown(&whole), |it| it.1)
                }
                other => self.with_type_arguments(frame, id, other).or_outside(),
            },
            Term::Index { object, .. } => inside(object, &|whole| match whole {
                Type::Function(_) | Type::Class(_) => Some(whole.clone()),
                _ => Some(self.key_and_item(whole)?.1),
            }),
            Term::Unary { op: UnaryOp::Await, operand } => inside(operand, &|it| self.received(it)),
            Term::Unary { op: UnaryOp::Element, operand } => inside(operand, &|it| self.ranged(it)),
            Term::Binary { op, left, right } => match value(left) {
                left if self.is_untyped(&left) && !matches!(&*op, "<<" | ">>") => value(right),
                left => left,
            },
            Term::Construct { ty, .. } => self.type_of(frame, ty),
            Term::Call { .. } => self.own_result(&self.call_at(frame, id)?)?,
            _ => return None,
        })
    }

    /// Whether it is that of a constant which takes the type that its place wants.
    pub fn is_untyped(&self, ty: &Type) -> bool {
        self.built_in(ty).is_some_and(|name| name.starts_with("__untyped"))
    }

    pub fn key_and_item(&self, container: &Type) -> Option<(Type, Type)> {
        let underlying = self.underlying(container);
        match (self.built_in(&underlying)?, &underlying.instance()?.args[..]) {
            ("__slice" | "__array", [item]) => Some((self.builtin(name!("int")), item.clone())),
            ("__map", [key, item]) => Some((key.clone(), item.clone())),
            ("string" | "__untyped_string", _) => {
                Some((self.builtin(name!("int")), self.builtin(name!("byte"))))
            }
            _ => None,
        }
    }

    fn received(&self, channel: &Type) -> Option<Type> {
        let underlying = self.underlying(channel);
        underlying.instance().filter(|_| self.built_in(&underlying) == Some("__chan"))?.args.first().cloned()
    }

    /// The two values of each round of a `range`.
    fn ranged(&self, subject: &Type) -> Option<Type> {
        let underlying = self.underlying(subject);
        let values = match (&underlying, self.built_in(&underlying)) {
            (Type::Function(iterator), _) => self.signature_of(iterator.params.first()?)?.params.clone(),
            (_, Some("string" | "__untyped_string")) => {
                vec![self.builtin(name!("int")), self.builtin(name!("rune"))]
            }
            _ if let Some((key, item)) = self.key_and_item(subject) => vec![key, item],
            (_, built_in) => vec![self.received(subject).or_else(|| built_in.map(|_| subject.clone()))?],
        };
        Some(Type::Tuple(values.into_iter().map(|it| (Name::EMPTY, it)).collect()))
    }

    fn part_of_unknown(&self, whole: &Type) -> Type {
        let whole = self.underlying(whole);
        if whole.is_from_library() { self.part_of_library(&whole) } else { Type::Unknown }
    }

    fn own_result(&self, call: &Call) -> Option<Type> {
        let meaning = self.callee_meaning(call);
        if let [only] = meaning.members()
            && self.is_prelude(only.decl)
            && matches!(&*self.decl(only.decl).name, "make" | "new")
        {
            return Some(match self.value(call.frame, *call.arguments.first()?) {
                Type::Class(made) => (*made).clone(),
                other => other,
            });
        }
        if self.may_be_of_library(call, &meaning) {
            return Some(self.library_result(call));
        }
        match self.callee_type(call, &meaning) {
            // The brackets before the arguments were an index, too.
            whole
                if matches!(self.term(call.frame, call.callee), Term::Apply { .. })
                    && !matches!(meaning, Meaning::Type(_)) =>
            {
                Some(self.signature_of(&self.key_and_item(&whole)?.1)?.result.clone())
            }
            callee if let Some(result) = self.result_for_spread_results(call, &callee) => Some(result),
            callee => Some(self.underlying(&callee))
                .filter(Type::is_from_library)
                .map(|it| self.part_of_library(&it)),
        }
    }

    /// What a generic function gives when the results of another call are its arguments.
    fn result_for_spread_results(&self, call: &Call, callee: &Type) -> Option<Type> {
        let (Type::Declared(functions), &[only]) = (callee, call.arguments) else { return None };
        let function = functions.first().filter(|it| !self.decl(it.decl).generics.is_empty())?;
        let Type::Tuple(results) = self.value(call.frame, only) else { return None };
        let target = Target { member: function.clone(), makes: None };
        let mut unifier = self.unifier_for(call, &target);
        for (index, (_, given)) in results.iter().enumerate() {
            unifier.unify(&self.declared_parameter(function.decl, index), given);
        }
        Some(self.finish(call, &target, unifier, 0, &self.declared_result(function.decl)))
    }

    /// Only a generic function or type of a library can give back a type of the project's. The prelude has those
    /// of the standard library, and another is taken to be one if it is given a collection or a function.
    fn library_result(&self, call: &Call) -> Type {
        let may_be_generic = match self.receiver_of(call.frame, call.callee) {
            Some(Type::Module(Module::Spanning(_))) => false,
            Some(Type::Module(_)) | None => {
                let is_telling =
                    |ty: Type| matches!(ty, Type::Function(_)) || self.key_and_item(&ty).is_some();
                matches!(self.term(call.frame, call.callee), Term::Apply { .. })
                    || call.arguments.iter().any(|&it| is_telling(self.value(call.frame, it)))
            }
            Some(receiver) => return self.attribute_from_library(&receiver).or_outside(),
        };
        if may_be_generic { self.result_from_library(call, None) } else { Type::outside() }
    }
}

impl Type {
    /// What came out of a library that was given nothing is the library's own.
    fn or_outside(self) -> Type {
        if matches!(&self, Type::Foreign(given) if given.is_empty()) { Type::outside() } else { self }
    }
}
