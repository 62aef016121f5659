//! The types of expressions.

use std::rc::Rc;

use super::Cpp;
use super::frame::Frame;
use super::lookup::{Meaning, Member, Sought};
use super::overloads::Arguments;
use super::ty::{Instance, Signature, Ty, Value};
use crate::facts::{Flags, Kind, LocalId, Name, Term, TermId, UnaryOp};
use crate::lang::cpp::flags;
use crate::name;
use crate::resolve::{Basis, MemberSort};

impl Cpp<'_, '_> {
    pub(super) fn value(&self, frame: &Frame, id: TermId) -> Value {
        let evaluate = || {
            let chain =
                std::iter::successors(Some(id), |&link| frame.body.as_ref()?.previous_link(link)).skip(1);
            let is_new = |link: &TermId| frame.values.get(link).is_none();
            self.fuel.along(chain.take_while(is_new), |link| drop(self.value(frame, link)));
            self.evaluate(frame, id)
        };
        frame.values.get_or(id, || self.fuel.spend(evaluate))
    }

    fn evaluate(&self, frame: &Frame, id: TermId) -> Value {
        let value = |id| self.value(frame, id);
        match self.term(frame, id) {
            Term::Local(local) => self.local(frame, local),
            Term::Name(_) | Term::Scoped { .. } | Term::Member { .. } | Term::Apply { .. } => {
                self.named_value(frame, id)
            }
            Term::This => Value::of(self.this_type(frame).pointer()),
            Term::Literal { ty, zero } => {
                Value { is_zero: zero && ty != name!("bool"), ..Value::of(Ty::Builtin(ty)) }
            }
            Term::Text { of } => Value::place(Ty::Array(Rc::new(Ty::Builtin(of).constant()))),
            Term::Null => Value::of(Ty::Null),
            Term::Call { callee, args } => self.call_result(frame, callee, args),
            Term::New { ty, .. } => Value::of(match self.type_of(frame, ty) {
                Ty::Array(element) => Ty::Pointer(element),
                other => other.pointer(),
            }),
            Term::Construct { ty, .. } | Term::Cast { ty, .. } => Value::of(self.type_of(frame, ty)),
            Term::Index { object, index } => self.indexed(frame, &value(object), index),
            Term::Unary { op, operand } => self.unary(frame, op, value(operand)),
            Term::Binary { op, left, right } => self.binary(frame, op, left, right),
            Term::Either(one, other) => self.either(value(one), value(other)),
            Term::Part { whole, index } => self.part(frame, &value(whole), index as usize),
            Term::Named { value: inner, .. } => value(inner),
            Term::List { .. } => {
                Value::of(Ty::List(self.terms(frame).items(id).iter().map(|&it| value(it)).collect()))
            }
            Term::Lambda { params, result } => {
                let params = self.terms(frame).items(params).iter().map(|&param| value(param).ty).collect();
                Value::of(Ty::Function(Rc::new(Signature { params, result: self.type_of(frame, result) })))
            }
            _ => Value::default(),
        }
    }

    fn local(&self, frame: &Frame, id: LocalId) -> Value {
        frame.locals.get_or_acyclic(id, || {
            let Some(local) = frame.body.as_ref().and_then(|body| body.local(id)) else {
                return Value::default();
            };
            // A long chain goes on from a local that the source does not have.
            if !local.ty.is_known() && local.name.starts_with('(') {
                return self.value(frame, local.value);
            }
            if !self.has_auto(frame, local.ty) {
                return Value::place(self.type_of(frame, local.ty));
            }
            let initial = match self.terms(frame).items(local.value) {
                [only] => self.value(frame, *only),
                _ => self.value(frame, local.value),
            };
            Value::place(self.inferred_type(frame, local.ty, &initial.ty)).guessed_if(initial.guessed)
        })
    }

    fn named_value(&self, frame: &Frame, id: TermId) -> Value {
        let term = self.term(frame, id);
        let found = match self.meaning(frame, id, Sought::Anything) {
            Meaning::Decls(found) => found,
            Meaning::Dependent => return Value::of(Ty::Dependent(Name::EMPTY)),
            missing => {
                return match term {
                    Term::Name(name) => self.macro_value(frame, name),
                    Term::Member { object, arrow, .. } if matches!(missing, Meaning::Outside) => {
                        let object = self.receiver(frame, object, arrow);
                        Value::place(self.result_from_outside(&object.ty)).guessed_if(object.guessed)
                    }
                    _ => Value::default(),
                };
            }
        };
        let Some((member, is_sure)) = self.datum_among(frame, &found.members) else {
            return Value::default();
        };
        let is_const = match term {
            Term::Member { object, arrow, .. } => self.receiver(frame, object, arrow).ty.is_const(),
            _ => found.basis.contains(Basis::CURRENT_CLASS) && self.this_type(frame).is_const(),
        };
        let is_overloaded =
            self.decl(member.decl).kind.is_function() && self.distinct(&found.members).len() > 1;
        let value = if is_overloaded { Value::default() } else { self.member_value(member, is_const) };
        value.guessed_if(found.basis.is_guess() || !is_sure)
    }

    /// The declaration that gives a name its type, and whether its twins in other arms leave no doubt of that.
    fn datum_among<'m>(&self, frame: &Frame, members: &'m [Member]) -> Option<(&'m Member, bool)> {
        let first = members.first()?;
        let ty = |it: &Member| self.declared_type(it.decl, self.decl(it.decl).ty, it.class.clone()).decayed();
        let differs = |other: &Member| self.same_type(&ty(first), &ty(other)) == Some(false);
        if !self.decl(first.decl).kind.is_data() || !members[1..].iter().any(differs) {
            return Some((first, true));
        }
        let decls: Vec<_> = members.iter().map(|member| member.decl).collect();
        let condition = frame.owner.map(|owner| self.decl(owner).condition).unwrap_or_default();
        let pick = self.pick(frame.file, condition, &decls, &[])?;
        Some((members.iter().find(|member| member.decl == pick.best)?, pick.is_sure))
    }

    /// A variable, an enum member or a function as a value. `in_constant` says its object is `const`.
    pub(super) fn member_value(&self, member: &Member, in_constant: bool) -> Value {
        let declared = self.decl(member.decl);
        match declared.kind {
            Kind::EnumMember => {
                let of_enum = |decl| Ty::Named(Instance::new(decl, Vec::new(), None));
                Value::of(self.parent(member.decl).map(of_enum).unwrap_or_default())
            }
            Kind::Variable | Kind::Field => {
                let value = self.declared_value(member, member.class.clone());
                let is_const =
                    in_constant && !value.is_place && !declared.has(Flags::STATIC | flags::MUTABLE);
                Value::place(value.ty.constant_if(is_const)).guessed_if(value.guessed)
            }
            Kind::Function | Kind::Method => {
                let ty = |id| self.declared_type(member.decl, id, member.class.clone());
                let params = declared.params.iter().map(|param| ty(param.ty)).collect();
                Value::place(Ty::Function(Rc::new(Signature { params, result: ty(declared.ty) })))
            }
            _ => Value::default(),
        }
    }

    /// What a variable holds or a function returns.
    pub(super) fn declared_value(&self, member: &Member, instance: Option<Rc<Instance>>) -> Value {
        let declared = self.decl(member.decl);
        if !declared.has(Flags::INFERRED) {
            return Value::of(self.declared_type(member.decl, declared.ty, instance));
        }
        let Some((frame, results)) = self.results_of(member.decl, instance) else { return Value::default() };
        let mut values = results.iter().map(|&result| self.value(&frame, result));
        let value = values.find(|value| !value.ty.is_vague()).unwrap_or_default();
        let ty = self.inferred_type(&Frame::of_decl(member.decl, None), declared.ty, &value.ty);
        Value::of(ty).guessed_if(value.guessed)
    }

    /// The object whose member is named after `.` or `->`.
    pub(super) fn receiver(&self, frame: &Frame, object: TermId, arrow: bool) -> Value {
        const MAX_ARROWS: usize = 8;
        let mut value = self.value(frame, self.cast_operand(frame, object).unwrap_or(object));
        for _ in (0..MAX_ARROWS).filter(|_| arrow) {
            if let Some(pointee) = value.ty.pointee() {
                return Value::place(pointee.clone()).guessed_if(value.guessed);
            }
            match self.member_call(frame, &value, name!("operator->"), Arguments::Values(&[])) {
                Some(next) => value = next,
                None => return self.held_by_outsider(&value, <[Ty]>::first),
            }
        }
        value
    }

    /// The `p` of `(T)(p)->m`, which reads as a call until `T` is known to be a type, and casts all of `p->m`.
    fn cast_operand(&self, frame: &Frame, id: TermId) -> Option<TermId> {
        let Term::Call { callee, args } = self.term(frame, id) else { return None };
        let &[operand] = self.terms(frame).items(args) else { return None };
        let is_parenthesised =
            matches!(self.term(frame, callee), Term::Unary { op: UnaryOp::Parenthesised, .. });
        let names_scalar = || matches!(self.type_of(frame, callee).bare(), Ty::Builtin(_));
        (is_parenthesised && names_scalar()).then_some(operand)
    }

    /// What a pointer or a container from an unknown library probably holds: one of its type arguments.
    pub(super) fn held_by_outsider(&self, holder: &Value, which: fn(&[Ty]) -> Option<&Ty>) -> Value {
        match holder.ty.bare() {
            Ty::Outside(_, args) => match which(args) {
                Some(held) => Value::place(held.clone()).guessed_if(true),
                None => Value::place(Ty::outside(Name::EMPTY)).guessed_if(true),
            },
            Ty::Dependent(_) => Value::place(Ty::Dependent(Name::EMPTY)),
            _ => Value::default(),
        }
    }

    /// The type of an unknown member of a library's type: the library's too, unless it holds the project's.
    pub(super) fn result_from_outside(&self, object: &Ty) -> Ty {
        if self.is_all_outside(object) { Ty::outside(Name::EMPTY) } else { Ty::Unknown }
    }

    pub(super) fn is_all_outside(&self, ty: &Ty) -> bool {
        match ty.bare() {
            Ty::Builtin(_) | Ty::Constant(_) | Ty::Null => true,
            Ty::Pointer(inner) | Ty::Array(inner) => self.is_all_outside(inner),
            Ty::Outside(_, args) => args.iter().all(|arg| self.is_all_outside(arg)),
            Ty::Named(class) => {
                self.is_prelude(class.decl) && class.args.iter().all(|arg| self.is_all_outside(arg))
            }
            _ => false,
        }
    }

    fn part(&self, frame: &Frame, whole: &Value, index: usize) -> Value {
        let part = match whole.ty.bare() {
            Ty::Array(element) => Value::place((**element).clone()),
            Ty::Named(tuple) if self.is_prelude(tuple.decl) => Value::place(
                tuple.args.get(index).cloned().unwrap_or_default().constant_if(whole.ty.is_const()),
            ),
            Ty::Named(class) => {
                let class = self.complete(class, frame.file);
                let field = self.members(class.decl, MemberSort::Fields).nth(index);
                let member = field.map(|decl| Member { decl, class: Some(class) });
                member.map(|member| self.member_value(&member, whole.ty.is_const())).unwrap_or_default()
            }
            _ => Value::default(),
        };
        part.guessed_if(whole.guessed)
    }
}
