//! Java's answers to the questions of a nominal language.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{EXTENDS, scopes};
use crate::facts::{Decl, Flags, Kind, Name, Term, TermId, UnaryOp};
use crate::index::language::conventions::Words;
use crate::index::{DeclRef, FileId};
use crate::name;
use crate::resolve::infer::nominal::{
    Constant, Converted, Known, Nominal, Rank, Sought, Trial, Typing, is_vague, place_of, sure, surely,
    unsure,
};
use crate::resolve::infer::{Instance, Meaning, Member, Place, Signature, Type, Want};
use crate::resolve::overloads::Conversion;
use crate::resolve::{Frame, MemberSort};

/// Each primitive type and its class. A number widens to those after it, though nothing does to a `char`.
const PRIMITIVES: [(&str, &str); 8] = [
    ("__boolean", "Boolean"),
    ("__byte", "Byte"),
    ("__short", "Short"),
    ("__char", "Character"),
    ("__int", "Integer"),
    ("__long", "Long"),
    ("__float", "Float"),
    ("__double", "Double"),
];
const CHAR: usize = 3;
const INT: usize = 4;

/// What serialisation and the launcher call.
const HOOKS: Words = Words("main readObject readObjectNoData readResolve writeObject writeReplace");

pub struct Java;

impl Nominal for Java {
    fn name_of(&self, known: Known) -> Name {
        match known {
            Known::Root => name!("Object"),
            Known::Array => name!("__array"),
            Known::Void => name!("__void"),
            Known::Indexer => name!("[]"),
        }
    }

    fn in_file(&self, typing: &Typing, place: Place, name: Name, sought: Sought) -> Option<Meaning> {
        scopes::in_file(typing, place, name, sought)
    }

    fn imports_unknown_members(&self, typing: &Typing, place: Place) -> bool {
        scopes::imports_unknown_members(typing, place)
    }

    /// Methods have names of their own.
    fn counts(&self, typing: &Typing, decl: DeclRef, sought: Sought) -> bool {
        typing.decl(decl).kind.is_function() == (sought.want == Want::Callee)
    }

    fn distance(&self, typing: &Typing, from: FileId, to: FileId) -> Option<u32> {
        scopes::distance(typing, from, to)
    }

    fn can_reach(&self, typing: &Typing, from: Place, decl: DeclRef) -> bool {
        scopes::can_reach(typing, from, decl)
    }

    /// A field goes by the names of its accessors.
    fn other_spellings(&self, typing: &Typing, decl: DeclRef) -> Vec<Name> {
        let (field, outline) = (typing.decl(decl), typing.file(decl.file).outline());
        let made =
            outline.decls().filter(|(_, it)| outline.terms.last_name(it.specialises) == Some(field.name));
        made.filter(|_| field.kind == Kind::Field).map(|(_, it)| it.name).collect()
    }

    fn is_called_implicitly(&self, typing: &Typing, method: DeclRef) -> bool {
        let declared = typing.decl(method);
        let is_of_enum = typing.parent(method).is_some_and(|it| typing.decl(it).kind == Kind::Enum);
        HOOKS.has(&declared.name)
            || declared.has(Flags::CONSTRUCTOR) && (declared.params.is_empty() || is_of_enum)
    }

    fn inherits_from_interfaces(&self) -> bool {
        true
    }

    fn may_be_class(&self, class: &Decl, place: usize, _: &str) -> bool {
        place == 0 && class.has(EXTENDS)
    }

    fn as_in_signature(&self, typing: &Typing, ty: &Type) -> Type {
        match typing.erasure(ty) {
            array if typing.is(&array, Known::Array) => array.map(&|item| self.as_in_signature(typing, item)),
            Type::Named(class) => {
                Type::Named(Instance::new(class.decl, vec![Type::Nothing; class.args.len()], None))
            }
            Type::Outside(name, _) => Type::Outside(name, [].into()),
            other => other,
        }
    }

    fn is_value_type(&self, class: &Decl) -> bool {
        PRIMITIVES.iter().any(|it| it.0 == &*class.name)
    }

    fn as_type_argument(&self, typing: &Typing, ty: &Type) -> Type {
        primitive(typing, ty)
            .map_or_else(|| ty.clone(), |at| typing.prelude_type(Name::new(PRIMITIVES[at].1), Vec::new()))
    }

    /// All that both are, the nearest first.
    fn common_type(&self, typing: &Typing, one: &Type, other: &Type) -> Option<Type> {
        let [one, other] = [one, other].map(|it| typing.upper_bound(&self.as_type_argument(typing, it)));
        let (own, _) = (one.instance()?, other.instance()?);
        let mut shared: Vec<Rc<Instance>> = Vec::new();
        for ancestor in typing.ancestry(own.decl).classes.iter().filter_map(|it| typing.through(it, own)) {
            let is_implied = typing.is(&Type::Named(ancestor.clone()), Known::Root)
                || shared.iter().any(|it| typing.derives(it.decl, ancestor.decl));
            if let Some(theirs) = typing.as_instances(&other, ancestor.decl).first().filter(|_| !is_implied) {
                let args = ancestor.args.iter().zip(&theirs.args);
                let args = args.map(|(own, theirs)| {
                    if own == theirs || *theirs == Type::Nothing { own.clone() } else { Type::Nothing }
                });
                shared.push(Instance::new(ancestor.decl, args.collect(), ancestor.outer.clone()));
            }
        }
        Some(if shared.is_empty() {
            typing.known_type(Known::Root)
        } else {
            Type::both(shared.into_iter().map(Type::Named))
        })
    }

    /// An interface with one abstract method, those of every object aside.
    fn function_of(&self, typing: &Typing, class: &Rc<Instance>) -> Option<Rc<Signature>> {
        if typing.decl(class.decl).kind != Kind::Interface {
            return None;
        }
        typing.signature_by(class, || {
            let (own, ancestry) = (Type::Named(typing.itself(class.decl)), typing.ancestry(class.decl));
            let place = Place { file: class.decl.file, owner: Some(class.decl) };
            let all = ancestry
                .classes
                .iter()
                .flat_map(|it| typing.members(it.decl, MemberSort::Flagged(Flags::ABSTRACT.bits())));
            let asked = all.filter(|&it| !Words("equals hashCode toString").has(&typing.decl(it).name));
            let mut left = asked.filter_map(|method| {
                let found =
                    typing.member_of(&own, typing.decl(method).name, Sought::any(Want::Callee), place);
                found.members().iter().find(|it| it.decl == method).cloned()
            });
            left.next().filter(|_| left.next().is_none())
        })
    }

    fn item_of(&self, typing: &Typing, ty: &Type, _: Place) -> Type {
        let (whole, is_guess) = surely(ty);
        let seen =
            typing.prelude_class(name!("Iterable"), 1).and_then(|it| typing.as_instances(whole, it).pop());
        seen.map_or_else(|| typing.left_to_library(whole), |it| it.args[0].clone().guessed_if(is_guess))
    }

    fn convert(&self, typing: &Typing, given: &Type, wanted: &Type, _: Constant) -> Converted {
        let boxed = |it: Converted| it.map(|it| Conversion { rank: Rank::Boxed, ..it });
        match (primitive(typing, given), primitive(typing, wanted)) {
            (Some(from), Some(to)) => widening(from, to),
            (Some(_), None) => boxed(typing.subtype(&self.as_type_argument(typing, given), wanted)),
            (None, Some(_)) if is_vague(given) => unsure(Rank::Exact),
            (None, Some(to)) => boxed(widening(unboxed(typing, given)?, to)),
            (None, None) if matches!(given, Type::Function(_)) => {
                unsure(Rank::Widened).filter(|_| typing.is_open(wanted))
            }
            (None, None) => typing.subtype(given, wanted),
        }
    }

    /// Overloads are sought with no boxing, then with it, and then with a variable number of arguments.
    fn precedence(&self, _: &Typing, one: &Trial, other: &Trial) -> Ordering {
        let phase = |it: &Trial| {
            (it.is_expanded, !it.is_expanded && it.conversions.iter().any(|it| it.rank == Rank::Boxed))
        };
        phase(one).cmp(&phase(other))
    }

    fn as_in_choice(&self, typing: &Typing, trial: &Trial, argument: usize) -> Type {
        self.as_in_signature(typing, &trial.params[argument])
    }

    fn infers_from_target(&self) -> bool {
        true
    }

    fn meaning(&self, typing: &Typing, frame: &Frame, term: TermId, want: Want) -> Option<Meaning> {
        let (place, owner) = (place_of(frame), frame.owner.map(|it| typing.decl(it)));
        match typing.term(frame, term) {
            Term::Scoped { scope, name } if name == name!("new") => {
                match surely(&typing.value(frame, scope)).0 {
                    Type::Class(class) => Some(typing.makers_of(
                        class,
                        class.instance().is_some_and(|it| it.args.contains(&Type::Nothing)),
                        place,
                    )),
                    _ => Some(Meaning::Outside),
                }
            }
            Term::Member { object, name, arrow: true } => {
                let subject = typing.value(frame, object);
                let constant = typing.member_of(&subject, name, Sought::any(want), place);
                let is_constant = constant
                    .members()
                    .first()
                    .is_some_and(|it| typing.decl(it.decl).kind == Kind::EnumMember);
                let named = || typing.sought_as(frame, Term::Name(name), Sought::any(want));
                if is_constant {
                    Some(constant)
                } else {
                    named().filter(|it| !it.members().is_empty()).or(Some(constant))
                }
            }
            // A static import takes methods too.
            Term::Member { object, name, .. }
                if want == Want::Value
                    && owner.is_some_and(|it| it.kind == Kind::Import && it.name == name) =>
            {
                let found =
                    typing.member_of(&typing.value(frame, object), name, Sought::any(Want::Callee), place);
                Some(found).filter(|it| !it.members().is_empty())
            }
            _ => None,
        }
    }

    fn value(&self, typing: &Typing, frame: &Frame, term: TermId) -> Option<Type> {
        let value = |id| typing.value(frame, id);
        Some(match typing.term(frame, term) {
            Term::Member { object, name, .. } if matches!(&*name, "this" | "super") => {
                let class = typing.meaning(frame, object, Want::Type).members().first()?.decl;
                let around = typing
                    .classes_around(place_of(frame))
                    .find(|&it| it == class || typing.derives(it, class))?;
                match (&*name, typing.classes_around(place_of(frame)).any(|it| it == class)) {
                    ("this", _) => Type::Named(typing.itself(class)),
                    (_, true) => typing.base_class(class),
                    (_, false) => {
                        Type::Named(typing.as_instances(&Type::Named(typing.itself(around)), class).pop()?)
                    }
                }
            }
            Term::Binary { op, left, right } if &*op == "()" => {
                components(typing, &value(left), &typing.type_of(frame, right))
            }
            Term::Binary { op, left, right } => {
                let right = if op.starts_with(['<', '>']) { numeric(typing, INT) } else { value(right) };
                operated(typing, &op, &value(left), &right)
            }
            Term::Unary { op: UnaryOp::Arithmetic, operand } => {
                operated(typing, "-", &value(operand), &numeric(typing, INT))
            }
            _ => return None,
        })
    }
}

/// A primitive type's place in [`PRIMITIVES`].
fn primitive(typing: &Typing, ty: &Type) -> Option<usize> {
    let name = typing.standard_name(ty).filter(|it| it.starts_with('_'))?;
    PRIMITIVES.iter().position(|it| it.0 == &*name)
}

/// The same, for one or its class.
fn unboxed(typing: &Typing, ty: &Type) -> Option<usize> {
    let name = typing.standard_name(&typing.upper_bound(ty))?;
    PRIMITIVES.iter().position(|it| it.0 == &*name || it.1 == &*name)
}

fn numeric(typing: &Typing, place: usize) -> Type {
    typing.prelude_type(Name::new(PRIMITIVES[place].0), Vec::new())
}

fn widening(from: usize, to: usize) -> Converted {
    match from.cmp(&to) {
        Ordering::Equal => sure(Rank::Exact),
        Ordering::Less if from > 0 && to != CHAR => sure(Rank::Widened),
        _ => None,
    }
}

fn operated(typing: &Typing, op: &str, left: &Type, right: &Type) -> Type {
    let operands = [left, right].map(surely);
    if let Some((text, is_guess)) =
        operands.iter().find(|it| op == "+" && typing.standard_name(it.0) == Some(name!("String")))
    {
        return (*text).clone().guessed_if(*is_guess);
    }
    match operands.map(|it| unboxed(typing, it.0)) {
        [Some(0), _] | [_, Some(0)] if op != "+" => numeric(typing, 0),
        [Some(one), Some(other)] => {
            numeric(typing, one.max(other).max(INT)).guessed_if(operands.iter().any(|it| it.1))
        }
        [Some(known), None] | [None, Some(known)] if op != "+" => {
            numeric(typing, known.max(INT)).guessed_if(true)
        }
        _ => Type::outside(),
    }
}

/// The components of a record, which has the type arguments of the value that is matched.
fn components(typing: &Typing, subject: &Type, record: &Type) -> Type {
    let Some(class) = record.instance() else { return record.clone() };
    let class = subject.instance().filter(|it| it.decl == class.decl).unwrap_or(class);
    let part = |field| {
        (Name::EMPTY, typing.type_of_member(&Member::of(field, class, record), typing.decl(field).ty))
    };
    Type::Tuple(typing.members(class.decl, MemberSort::Fields).map(part).collect())
}
