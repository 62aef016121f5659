//! The implicit conversions.

use crate::facts::Kind;
use crate::index::language::conventions::Words;
use crate::name;
use crate::resolve::infer::nominal::{Constant, Converted, Known, Rank, Typing, is_vague, sure, unsure};
use crate::resolve::infer::{Member, Type};
use crate::resolve::overloads::Conversion;

/// The types that a number widens to.
fn wider_than(number: &str) -> Words {
    Words(match number {
        "SByte" => "Int16 Int32 Int64 IntPtr Single Double Decimal",
        "Byte" => "Int16 UInt16 Int32 UInt32 Int64 UInt64 IntPtr UIntPtr Single Double Decimal",
        "Int16" => "Int32 Int64 IntPtr Single Double Decimal",
        "UInt16" => "Int32 UInt32 Int64 UInt64 IntPtr UIntPtr Single Double Decimal",
        "Char" => "UInt16 Int32 UInt32 Int64 UInt64 IntPtr UIntPtr Single Double Decimal",
        "Int32" => "Int64 IntPtr Single Double Decimal",
        "UInt32" => "Int64 UInt64 UIntPtr Single Double Decimal",
        "IntPtr" => "Int64 Single Double Decimal",
        "UIntPtr" => "UInt64 Single Double Decimal",
        "Int64" | "UInt64" => "Single Double Decimal",
        "Single" => "Double",
        _ => "",
    })
}

/// What a literal `int` may be, if its value fits.
const NARROWER: Words = Words("SByte Byte Int16 UInt16 UInt32 UInt64 UIntPtr");

/// A type with a `?`, which changes only that of a value type.
pub fn nullable(typing: &Typing, ty: Type) -> Type {
    let is_struct = match &ty {
        Type::Param(..) => {
            let class = typing.prelude_class(name!("ValueType"), 0);
            class.is_some_and(|it| !typing.as_instances(&ty, it).is_empty())
        }
        _ => typing.is_value_type(&ty) && !typing.is(&ty, Known::Void) && underlying(typing, &ty).is_none(),
    };
    if is_struct { typing.prelude_type(name!("Nullable"), vec![ty]) } else { ty }
}

/// The `T` of a `T?`.
pub fn underlying<'t>(typing: &Typing, ty: &'t Type) -> Option<&'t Type> {
    ty.instance().filter(|_| typing.standard_name(ty) == Some(name!("Nullable")))?.args.first()
}

pub fn implicit(typing: &Typing, given: &Type, wanted: &Type, constant: Constant) -> Converted {
    let standard = standard(typing, given, wanted, constant);
    if standard.is_some_and(|it| it.is_sure) || is_vague(given) || is_vague(wanted) {
        return standard;
    }
    // A library's type may declare a conversion from or to one of the standard library's.
    let may_be_declared = [(given, wanted), (wanted, given)].iter().any(|(one, other)| {
        matches!(one, Type::Outside(..))
            && typing.standard_name(other).is_some()
            && !is_interface(typing, other)
    });
    declared(typing, given, wanted, constant)
        .or(standard)
        .or(unsure(Rank::Custom).filter(|_| may_be_declared))
}

fn is_interface(typing: &Typing, ty: &Type) -> bool {
    ty.instance().is_some_and(|it| matches!(typing.decl(it.decl).kind, Kind::Interface | Kind::Type))
}

fn standard(typing: &Typing, given: &Type, wanted: &Type, constant: Constant) -> Converted {
    let widened = |it: Converted| it.map(|it| Conversion { rank: Rank::Widened, ..it });
    let is_enum = || wanted.instance().is_some_and(|it| typing.decl(it.decl).kind == Kind::Enum);
    match (given, typing.standard_name(given), typing.standard_name(wanted)) {
        _ if given == wanted => sure(Rank::Exact),
        (Type::Function(_), _, Some(to)) if matches!(&*to, "Object" | "Delegate") => sure(Rank::Custom),
        (Type::Function(_), ..) => {
            unsure(Rank::Widened).filter(|_| typing.is_open(wanted) || typing.signature(wanted).is_some())
        }
        (Type::Nothing, _, Some(to)) if matches!(&*to, "Nullable" | "__pointer") => sure(Rank::Widened),
        _ if let Some(inner) = underlying(typing, wanted) => {
            widened(standard(typing, underlying(typing, given).unwrap_or(given), inner, constant))
        }
        (_, Some(from), Some(to)) if wider_than(&from).has(&to) => sure(Rank::Widened),
        (_, Some(from), Some(to)) if &*from == "Int32" && constant != Constant::No && NARROWER.has(&to) => {
            sure(Rank::Widened)
        }
        (_, Some(from), Some(to)) if from == to && &*to == "__pointer" => sure(Rank::Widened),
        (_, Some(_), _) if constant == Constant::Zero && is_enum() => sure(Rank::Widened),
        _ if is_interface(typing, wanted) => {
            typing.subtype(underlying(typing, given).unwrap_or(given), wanted)
        }
        _ => typing.subtype(given, wanted),
    }
}

/// By an operator of either type.
fn declared(typing: &Typing, given: &Type, wanted: &Type, constant: Constant) -> Converted {
    let classes =
        [given, underlying(typing, wanted).unwrap_or(wanted)].into_iter().filter_map(Type::instance);
    let mut operators = classes.flat_map(|class| {
        let ancestry = typing.ancestry(class.decl);
        let chain: Vec<_> =
            ancestry.classes.iter().take(ancestry.chain).filter_map(|it| typing.through(it, class)).collect();
        chain.into_iter().flat_map(|class| {
            let own = typing.declared_by(class.decl, name!("implicit operator")).into_iter();
            own.map(move |it| Member::of(it, &class, &Type::Unknown))
        })
    });
    operators.find_map(|operator| {
        let declared = typing.decl(operator.decl);
        let [from, to] =
            [declared.params.first()?.ty, declared.ty].map(|it| typing.type_of_member(&operator, it));
        let (before, after) =
            (standard(typing, given, &from, constant)?, standard(typing, &to, wanted, Constant::No)?);
        Some(Conversion { rank: Rank::Custom, is_sure: before.is_sure && after.is_sure })
    })
}
