//! The types that operators give, built in or overloaded.

use super::Cpp;
use super::frame::Frame;
use super::lookup::Sought;
use super::overloads::{Arguments, Call, Choice};
use super::ty::{Ty, Value};
use crate::facts::{Kind, Name, TermId, UnaryOp};
use crate::name;

/// The types that arithmetic is done in, each absorbing those before it. Narrower ones become `int`.
const ARITHMETIC: &[&str] = &[
    "int",
    "unsigned int",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "float",
    "double",
    "long double",
];

impl Cpp<'_, '_> {
    pub(super) fn unary(&self, frame: &Frame, op: UnaryOp, operand: Value) -> Value {
        let overloaded = |name| self.member_call(frame, &operand, name, Arguments::Values(&[]));
        let result = match op {
            UnaryOp::Deref => match operand.ty.pointee() {
                Some(pointee) => Value::place(pointee.clone()),
                None if matches!(operand.ty, Ty::Function(_)) => operand.clone(),
                None => overloaded(name!("operator*"))
                    .unwrap_or_else(|| self.held_by_outsider(&operand, <[Ty]>::first)),
            },
            UnaryOp::AddressOf => Value::of(operand.ty.clone().pointer()),
            UnaryOp::Not => Value::of(Ty::Builtin(name!("bool"))),
            UnaryOp::Arithmetic => {
                Value::of(self.arithmetic(&operand.ty, &operand.ty).unwrap_or(operand.ty.decayed()))
            }
            UnaryOp::Step | UnaryOp::Spread | UnaryOp::Parenthesised | UnaryOp::Braced | UnaryOp::Tested => {
                operand.clone()
            }
            UnaryOp::Element => match (operand.ty.bare(), overloaded(name!("begin"))) {
                (Ty::Array(element), _) => Value::place((**element).clone()),
                (Ty::List(items), _) => {
                    items.first().map(|item| Value::place(item.ty.decayed())).unwrap_or_default()
                }
                (_, Some(iterator)) => self.unary(frame, UnaryOp::Deref, iterator),
                (_, None) => self.held_by_outsider(&operand, <[Ty]>::last),
            },
            UnaryOp::Await | UnaryOp::Macro | UnaryOp::Destroy => Value::default(),
        };
        result.guessed_if(operand.guessed)
    }

    pub(super) fn indexed(&self, frame: &Frame, object: &Value, index: TermId) -> Value {
        if let Some(element) = object.ty.pointee() {
            return Value::place(element.clone()).guessed_if(object.guessed);
        }
        let overloaded = self.member_call(frame, object, name!("operator[]"), Arguments::Terms(&[index]));
        overloaded.unwrap_or_else(|| self.held_by_outsider(object, <[Ty]>::last))
    }

    pub(super) fn binary(&self, frame: &Frame, op: Name, left: TermId, right: TermId) -> Value {
        match op.as_str() {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" | "and" | "or" | "not_eq" => {
                return Value::of(Ty::Builtin(name!("bool")));
            }
            "," => return self.value(frame, right),
            ".*" | "->*" | "<=>" => return Value::default(),
            assignment if assignment.ends_with('=') => return self.value(frame, left),
            _ => {}
        }
        let operands = [self.value(frame, left), self.value(frame, right)];
        let [left, right] = [&operands[0].ty, &operands[1].ty];
        let ty = match (left.pointee(), right.pointee()) {
            _ if self.is_class(left) || self.is_class(right) => {
                return self.overloaded_binary(frame, op, &operands);
            }
            _ if let Some(flags) = self.combined_flags(frame, op, &operands) => return flags,
            (Some(_), Some(_)) => Ty::Builtin(name!("long")),
            (Some(_), None) => left.decayed(),
            (None, Some(_)) if !left.is_vague() => right.decayed(),
            _ if matches!(op.as_str(), "<<" | ">>") => self.arithmetic(left, left).unwrap_or_default(),
            _ => self.arithmetic(left, right).unwrap_or_default(),
        };
        Value::of(ty).guessed_if(operands.iter().any(|operand| operand.guessed))
    }

    /// Two values of an enum whose own operator keeps their type, where the language would give a number.
    fn combined_flags(&self, frame: &Frame, op: Name, operands: &[Value; 2]) -> Option<Value> {
        let flags = operands[0].ty.instance()?.decl;
        let is_flags = |value: &Value| value.ty.instance().is_some_and(|it| it.decl == flags);
        let may_be_overloaded = is_flags(&operands[1]) && !self.is_c(frame.file);
        may_be_overloaded.then(|| self.overloaded_binary(frame, op, operands)).filter(is_flags)
    }

    fn overloaded_binary(&self, frame: &Frame, op: Name, operands: &[Value; 2]) -> Value {
        let name = Name::new(&format!("operator{op}"));
        self.member_call(frame, &operands[0], name, Arguments::Values(&operands[1..])).unwrap_or_else(|| {
            self.free_operator(frame, name, operands)
                .map(|(call, choice)| self.result_of(&call, &choice))
                .unwrap_or_default()
        })
    }

    /// The operator that is no member, and that takes these operands.
    pub(super) fn free_operator<'a>(
        &self,
        frame: &'a Frame,
        name: Name,
        operands: &'a [Value],
    ) -> Option<(Call<'a>, Choice)> {
        let mut candidates = self.unqualified(frame, TermId::UNKNOWN, name, Sought::Anything).into_members();
        candidates.retain(|member| self.decl(member.decl).kind == Kind::Function);
        candidates.extend(self.argument_dependent(frame, name, &candidates, || operands.to_vec()));
        let call = Call { checks_only_candidate: true, ..Call::new(frame, Arguments::Values(operands)) };
        let choice = self.choose(&call, &candidates).filter(|choice| choice.fits)?;
        Some((call, choice))
    }

    /// The type of `c ? one : other`.
    pub(super) fn either(&self, one: Value, other: Value) -> Value {
        let says_little = |value: &Value| value.ty.is_vague() || value.ty == Ty::Null;
        let guessed = one.guessed || other.guessed;
        let value = match self.arithmetic(&one.ty, &other.ty) {
            Some(common) if one.ty.bare() != other.ty.bare() => Value::of(common),
            _ if says_little(&one) || self.is_class(&other.ty) && !self.is_class(&one.ty) => other,
            _ => Value { is_place: one.is_place && other.is_place, ..one },
        };
        Value { is_zero: false, ..value }.guessed_if(guessed)
    }

    /// The type that the usual arithmetic conversions give, if both operands are numbers.
    fn arithmetic(&self, left: &Ty, right: &Ty) -> Option<Ty> {
        let rank = |ty: &Ty| match ty.bare() {
            Ty::Builtin(name) => Some(ARITHMETIC.iter().position(|wide| *wide == name.as_str()).unwrap_or(0)),
            Ty::Named(named) if self.decl(named.decl).kind == Kind::Enum => Some(0),
            _ => None,
        };
        Some(Ty::Builtin(Name::new(ARITHMETIC[rank(left)?.max(rank(right)?)])))
    }

    pub(super) fn is_scalar(&self, ty: &Ty) -> bool {
        matches!(ty.bare(), Ty::Builtin(_) | Ty::Pointer(_)) || ty.instance().is_some() && !self.is_class(ty)
    }

    pub(super) fn is_class(&self, ty: &Ty) -> bool {
        ty.instance().is_some_and(|named| self.decl(named.decl).kind.is_class())
    }
}

/// Whether a builtin type is narrower than `int`.
pub(super) fn is_narrow(builtin: Name) -> bool {
    !ARITHMETIC.contains(&builtin.as_str())
}
