//! The types of the expressions that only C# has: operators, `await`, deconstruction and attributes.

use super::conversions::{nullable, underlying};
use crate::facts::{Name, Term, TermId, UnaryOp};
use crate::index::language::conventions::Words;
use crate::name;
use crate::resolve::Frame;
use crate::resolve::infer::nominal::{Constant, Known, Sought, Typing, is_vague, place_of, surely};
use crate::resolve::infer::{Meaning, Place, Type, Want};

/// What arithmetic gives: the first that both operands convert to.
const PROMOTED: Words = Words("Int32 UInt32 IntPtr UIntPtr Int64 UInt64 Single Double Decimal");

pub fn meaning(typing: &Typing, frame: &Frame, term: TermId, want: Want) -> Option<Meaning> {
    match typing.term(frame, term) {
        Term::Unary { op: UnaryOp::Macro, operand } => {
            let (mut named, arity) = match typing.term(frame, operand) {
                Term::Apply { generic, args } => {
                    (typing.term(frame, generic), typing.terms(frame).items(args).len())
                }
                named => (named, 0),
            };
            if let Term::Name(name) | Term::Member { name, .. } | Term::Scoped { name, .. } = &mut named {
                *name = Name::new(&format!("{name}Attribute"));
            }
            let long = typing.sought_as(frame, named, Sought { want: Want::Type, arity: Some(arity) });
            // A class of the short name is meant only if it is an attribute.
            let is_attribute = |it: &Meaning| {
                let (class, root) =
                    (it.members().first().map(|it| it.decl), typing.prelude_class(name!("Attribute"), 0));
                class.zip(root).is_some_and(|(class, root)| {
                    typing.derives(class, root) || typing.ancestry(class).has_library_class
                })
            };
            let short = || Some(typing.meaning(frame, operand, Want::Type)).filter(is_attribute);
            long.clone().filter(|it| !it.members().is_empty()).or_else(short).or(Some(Meaning::Outside))
        }
        Term::Member { object, name, .. } if want != Want::Type => {
            let pointee = pointee(typing, &typing.value(frame, object))?;
            Some(typing.member_of(&pointee, name, Sought::plain(want), place_of(frame)))
        }
        _ => None,
    }
}

fn pointee(typing: &Typing, ty: &Type) -> Option<Type> {
    ty.instance().filter(|_| typing.standard_name(ty) == Some(name!("__pointer")))?.args.first().cloned()
}

pub fn value(typing: &Typing, frame: &Frame, term: TermId) -> Option<Type> {
    let (value, place) = (|id| typing.value(frame, id), place_of(frame));
    let mapped = |id, read: &dyn Fn(&Type) -> Type| {
        let whole = value(id);
        let (ty, is_guess) = surely(&whole);
        read(ty).guessed_if(is_guess)
    };
    Some(match typing.term(frame, term) {
        Term::Local(local) => {
            let declared = frame.body.as_ref()?.local(local)?.ty;
            return matches!(typing.term(frame, declared), Term::Const(_)).then_some(Type::Unknown);
        }
        Term::Unary { op, operand } => match op {
            UnaryOp::Macro => match typing.as_container(&typing.meaning(frame, term, Want::Type)) {
                Type::Class(attribute) => (*attribute).clone(),
                other => other,
            },
            UnaryOp::Tested => mapped(operand, &|it| underlying(typing, it).unwrap_or(it).clone()),
            UnaryOp::Await => mapped(operand, &|it| awaited(typing, it, place)),
            UnaryOp::AddressOf => typing.prelude_type(name!("__pointer"), vec![value(operand)]),
            UnaryOp::Deref => pointee(typing, &value(operand)).unwrap_or_default(),
            UnaryOp::Arithmetic => {
                mapped(operand, &|it| promoted(typing, it, it, Constant::No).unwrap_or(it.clone()))
            }
            _ => return None,
        },
        Term::Index { object, index } => {
            let is_range =
                |&it: &TermId| typing.term(frame, it) == Term::Literal { ty: name!("Range"), zero: false };
            return typing.terms(frame).items(index).iter().any(is_range).then(|| value(object));
        }
        Term::Binary { op, left, right } => match &*op {
            "?." => mapped(right, &|it| nullable(typing, it.clone())),
            "??" => {
                let present = mapped(left, &|it| underlying(typing, it).unwrap_or(it).clone());
                if typing.has_own_type(frame, right) {
                    typing.either_of(present, value(right))
                } else {
                    present
                }
            }
            "()" => {
                mapped(left, &|it| deconstructed(typing, it, typing.terms(frame).items(right).len(), place))
            }
            _ => {
                let is_literal =
                    [left, right].iter().any(|&it| matches!(typing.term(frame, it), Term::Literal { .. }));
                operated(
                    typing,
                    frame,
                    &op,
                    [value(left), value(right)],
                    if is_literal { Constant::Other } else { Constant::No },
                )
            }
        },
        _ => return None,
    })
}

fn promoted(typing: &Typing, left: &Type, right: &Type, constant: Constant) -> Option<Type> {
    let takes = |wanted: &Type| {
        [left, right].iter().all(|it| {
            typing.standard_name(it).is_some()
                && typing.convert(it, wanted, constant).is_some_and(|it| it.is_sure)
        })
    };
    PROMOTED.iter().map(|it| typing.prelude_type(Name::new(it), Vec::new())).find(takes)
}

fn operated(typing: &Typing, frame: &Frame, op: &str, operands: [Type; 2], constant: Constant) -> Type {
    let is_guess = operands.iter().any(|it| surely(it).1);
    let [left, right] = [&operands[0], &operands[1]].map(|it| surely(it).0);
    let is_lifted = underlying(typing, left).or(underlying(typing, right)).is_some();
    let [left, right] = [left, right].map(|it| underlying(typing, it).unwrap_or(it));
    let declared = || {
        let name = Name::existing(&format!("operator {op}"))?;
        let of = |it: &Type| {
            it.instance().map(|_| {
                typing.member_of(it, name, Sought::any(Want::Callee), place_of(frame)).members().to_vec()
            })
        };
        let mut all = of(left).unwrap_or_default();
        all.extend(of(right).filter(|_| left != right).unwrap_or_default());
        typing.result_among(frame, &all, &[left.clone(), right.clone()])
    };
    let text = || {
        [left, right]
            .into_iter()
            .find(|it| op == "+" && typing.standard_name(it) == Some(name!("String")))
            .cloned()
    };
    let shifted = if op.starts_with(['<', '>']) { left } else { right };
    let result = promoted(typing, left, shifted, constant).or_else(text).or_else(declared).unwrap_or_else(
        || match left {
            _ if is_vague(left) && is_vague(right) => left.clone(),
            _ if is_vague(left) => right.clone().guessed_if(true),
            _ => left.clone().guessed_if(is_vague(right) && typing.standard_name(left).is_some()),
        },
    );
    if is_lifted { nullable(typing, result) } else { result }.guessed_if(is_guess)
}

fn awaited(typing: &Typing, ty: &Type, from: Place) -> Type {
    match ty.instance().filter(|it| typing.is_prelude(it.decl)) {
        Some(task) => task.args.first().cloned().unwrap_or(typing.known_type(Known::Void)),
        None => {
            let awaiter = typing.result_of(ty, name!("GetAwaiter"), from);
            let result = awaiter.and_then(|it| typing.result_of(&it, name!("GetResult"), from));
            result.unwrap_or_else(|| {
                if ty.is_from_library() { typing.part_of_library(ty) } else { Type::Unknown }
            })
        }
    }
}

pub fn item_of(typing: &Typing, ty: &Type, from: Place) -> Type {
    let by_interface = [name!("IEnumerable"), name!("IAsyncEnumerable")].into_iter().find_map(|name| {
        Some(typing.as_instances(ty, typing.prelude_class(name, 1)?).first()?.args.first()?.clone())
    });
    let by_pattern = || {
        let mut ways = [name!("GetEnumerator"), name!("GetAsyncEnumerator")].into_iter();
        ways.find_map(|name| typing.result_of(&typing.result_of(ty, name, from)?, name!("Current"), from))
    };
    let of_view = || ty.instance().filter(|it| typing.is_prelude(it.decl))?.args.first().cloned();
    by_interface.or_else(of_view).or_else(by_pattern).unwrap_or_else(|| typing.left_to_library(ty))
}

/// A value as a tuple of some number of parts.
fn deconstructed(typing: &Typing, ty: &Type, count: usize, from: Place) -> Type {
    let found = typing.member_of(ty, name!("Deconstruct"), Sought::plain(Want::Callee), from);
    let Some(method) = found.members().iter().find(|it| typing.decl(it.decl).params.len() == count) else {
        return if ty.instance().is_some() {
            Type::Unknown
        } else {
            underlying(typing, ty).unwrap_or(ty).clone()
        };
    };
    Type::Tuple(
        typing
            .decl(method.decl)
            .params
            .iter()
            .map(|it| (it.name, typing.type_of_member(method, it.ty)))
            .collect(),
    )
}
