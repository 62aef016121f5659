//! What a call expression calls, and what it gives.

use std::rc::Rc;

use super::Cpp;
use super::frame::Frame;
use super::lookup::{Found, Meaning, Member, Sought};
use super::overloads::{Arguments, Call, Choice};
use super::ty::{Signature, Ty, Value};
use crate::facts::{Kind, Name, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::lang::cpp::flags;
use crate::name;
use crate::resolve::Basis;

pub(super) enum Callee {
    Function(Choice),
    /// A construction or a conversion, and the declaration of the name that spells the type.
    Type(Ty, Option<DeclRef>),
    /// A pointer to a function, or an object that can be called; and its declaration, unless it is a local.
    Value(Value, Option<DeclRef>),
    Outside,
    Dependent,
    Unknown,
}

impl Cpp<'_, '_> {
    /// A call of `callee`, with its object and its type arguments filled in.
    pub(super) fn call_of<'a>(&self, frame: &'a Frame, callee: TermId, arguments: &'a [TermId]) -> Call<'a> {
        let object = match self.term(frame, self.without_arguments(frame, callee)) {
            Term::Member { object, arrow, .. } => Some(self.receiver(frame, object, arrow)),
            _ => frame
                .owner
                .is_some_and(|it| self.decl(it).kind.is_function())
                .then(|| Value::place(self.this_type(frame))),
        };
        let type_arguments = self.type_arguments(frame, callee);
        Call { object, type_arguments, ..Call::new(frame, Arguments::Terms(arguments)) }
    }

    pub(super) fn without_arguments(&self, frame: &Frame, id: TermId) -> TermId {
        match self.term(frame, id) {
            Term::Apply { generic: name, .. } | Term::Unary { op: UnaryOp::Parenthesised, operand: name } => {
                self.without_arguments(frame, name)
            }
            _ => id,
        }
    }

    pub(super) fn callee(&self, call: &Call, id: TermId) -> Callee {
        let frame = call.frame;
        let term = self.term(frame, self.without_arguments(frame, id));
        if !matches!(term, Term::Name(_) | Term::Scoped { .. } | Term::Member { .. }) {
            return Callee::Value(self.value(frame, id), None);
        }
        let mut meaning = self.meaning(frame, id, Sought::Anything);
        if let Term::Name(name) = term
            && !matches!(self.term(frame, id), Term::Unary { .. })
        {
            meaning = self.with_argument_dependent(call, name, meaning);
        }
        match meaning {
            Meaning::Decls(found) => self.callee_among(call, id, found),
            Meaning::Type(ty) => Callee::Type(ty, None),
            Meaning::Outside => Callee::Outside,
            Meaning::Dependent => Callee::Dependent,
            Meaning::Namespace(_) | Meaning::Unknown => Callee::Unknown,
        }
    }

    pub(super) fn with_argument_dependent(&self, call: &Call, name: Name, meaning: Meaning) -> Meaning {
        let ordinary = match &meaning {
            _ if self.is_c(call.frame.file) => return meaning,
            Meaning::Decls(found) if found.basis.contains(Basis::NOT_INCLUDED) => Found::default(),
            Meaning::Decls(found)
                if found.members.iter().all(|it| self.decl(it.decl).kind == Kind::Function) =>
            {
                found.clone()
            }
            Meaning::Outside | Meaning::Unknown => Found::default(),
            _ => return meaning,
        };
        let added =
            self.argument_dependent(call.frame, name, &ordinary.members, || self.argument_values(call));
        if added.is_empty() {
            return meaning;
        }
        let members = ordinary.members.into_iter().chain(added).collect();
        Meaning::Decls(Found { members, basis: ordinary.basis | Basis::ARGUMENT_DEPENDENT, unbuilt: None })
    }

    fn callee_among(&self, call: &Call, id: TermId, found: Found) -> Callee {
        if let Some(mut choice) = self.choose(call, &found.members) {
            if self.is_library_overload(call, &choice.member) {
                return Callee::Outside;
            }
            choice.basis |= found.basis;
            return Callee::Function(choice);
        }
        match self.type_among(call.frame, &found.members).map(|member| member.decl) {
            Some(spelled) => {
                Callee::Type(self.type_meant(call.frame, id, Meaning::Decls(found)), Some(spelled))
            }
            None => {
                Callee::Value(self.value(call.frame, id), found.members.first().map(|member| member.decl))
            }
        }
    }

    /// A project may add overloads to `std` for its own types. The rest of that name are the library's.
    fn is_library_overload(&self, call: &Call, function: &Member) -> bool {
        let declared = self.decl(function.decl);
        if declared.scope != name!("std") || self.is_prelude(function.decl) {
            return false;
        }
        let param = declared.params.first().map(|param| self.declared_type(function.decl, param.ty, None));
        let class = |ty: &Ty| Some(self.decl(ty.instance()?.decl).name);
        param.and_then(|param| class(&param))
            != self.argument_values(call).first().and_then(|first| class(&first.ty))
    }

    pub(super) fn call_result(&self, frame: &Frame, callee: TermId, args: TermId) -> Value {
        let call = self.call_of(frame, callee, self.terms(frame).items(args));
        match self.callee(&call, callee) {
            Callee::Function(choice) => self.result_of(&call, &choice),
            Callee::Type(ty, _) => Value::of(ty),
            Callee::Value(value, _) => match self.signature_of(&value.ty) {
                Some(signature) => Value::of(signature.result.clone()).guessed_if(value.guessed),
                None => {
                    self.member_call(frame, &value, name!("operator()"), call.arguments).unwrap_or_default()
                }
            },
            Callee::Outside | Callee::Unknown if let Term::Name(name) = self.term(frame, callee) => {
                self.macro_result(&call, name).unwrap_or_default()
            }
            Callee::Outside => {
                match (self.term(frame, self.without_arguments(frame, callee)), &call.object) {
                    (Term::Member { .. }, Some(object)) if call.type_arguments.is_none() => {
                        Value::of(self.result_from_outside(&object.ty)).guessed_if(object.guessed)
                    }
                    _ if self
                        .argument_values(&call)
                        .iter()
                        .map(|it| &it.ty)
                        .chain(call.type_arguments.iter().flatten())
                        .all(|ty| self.is_all_outside(ty)) =>
                    {
                        Value::of(Ty::outside(Name::EMPTY))
                    }
                    _ => Value::default(),
                }
            }
            Callee::Dependent => Value::of(Ty::Dependent(Name::EMPTY)),
            Callee::Unknown => Value::default(),
        }
    }

    pub(super) fn result_of(&self, call: &Call, choice: &Choice) -> Value {
        let (member, declared) = (&choice.member, self.decl(choice.member.decl));
        let instance = match declared.has(flags::TEMPLATE) {
            true => self.deduce_call(
                member,
                call.type_arguments.as_deref().unwrap_or_default(),
                &self.argument_values(call),
            ),
            false => member.class.clone(),
        };
        let value = self.declared_value(member, instance);
        // A guess among overloads that all give the same type costs the result nothing.
        let agrees = |&rival: &DeclRef| {
            let theirs = self.declared_type(rival, self.decl(rival).ty, member.class.clone());
            self.same_type(theirs.bare(), value.ty.bare()) == Some(true)
        };
        let is_moot = (choice.fits || self.is_prelude(member.decl)) && choice.rivals.iter().all(agrees);
        let guessed =
            if is_moot { choice.basis.difference(Basis::GUESSED_OVERLOAD) } else { choice.basis }.is_guess();
        value.guessed_if(guessed)
    }

    /// The result of calling a method that is implied, not written. `None` if the object has no such method.
    pub(super) fn member_call(
        &self,
        frame: &Frame,
        object: &Value,
        name: Name,
        arguments: Arguments,
    ) -> Option<Value> {
        let Meaning::Decls(found) = self.member_of(frame, object, name) else { return None };
        let call = Call { object: Some(object.clone()), ..Call::new(frame, arguments) };
        let choice = self.choose(&call, &found.members)?;
        Some(self.result_of(&call, &choice).guessed_if(found.basis.is_guess()))
    }

    /// The signature of a function, of a pointer to one, or of a wrapper such as `std::function<R(A)>`.
    pub(super) fn signature_of<'t>(&self, ty: &'t Ty) -> Option<&'t Rc<Signature>> {
        let inner = match ty.bare() {
            Ty::Pointer(inner) => inner.bare(),
            Ty::Named(wrapper) => wrapper.args.first()?,
            Ty::Outside(_, args) => args.first()?,
            other => other,
        };
        match inner {
            Ty::Function(signature) => Some(signature),
            _ => None,
        }
    }
}
