//! C#'s answers to the questions of a nominal language.

mod conversions;
mod values;

use std::cmp::Ordering;
use std::rc::Rc;

use super::{directives, scopes};
use crate::facts::{Decl, Flags, Kind, Name, Term, TermId};
use crate::index::language::conventions::Words;
use crate::index::{DeclRef, FileId};
use crate::name;
use crate::resolve::Frame;
use crate::resolve::infer::nominal::{Constant, Converted, Known, Nominal, Sought, Trial, Typing, surely};
use crate::resolve::infer::{Instance, Meaning, Member, Place, Signature, Type, Want};

/// What the language calls by a pattern, or the runtime by custom.
const PATTERNS: Words = Words(
    "Main Add Deconstruct Dispose DisposeAsync GetEnumerator GetAsyncEnumerator MoveNext MoveNextAsync Current \
     GetAwaiter GetResult IsCompleted GetPinnableReference ~* *operator operator*",
);

pub struct CSharp;

impl Nominal for CSharp {
    fn name_of(&self, known: Known) -> Name {
        match known {
            Known::Root => name!("Object"),
            Known::Array => name!("__array"),
            Known::Void => name!("Void"),
            Known::Indexer => name!("this[]"),
        }
    }

    fn in_file(&self, typing: &Typing, place: Place, name: Name, sought: Sought) -> Option<Meaning> {
        scopes::in_file(typing, place, name, sought)
    }

    fn imports_unknown_members(&self, typing: &Typing, place: Place) -> bool {
        scopes::imports_unknown_members(typing, place)
    }

    /// Types of one name differ by their numbers of type parameters, and a call passes over what cannot be called.
    fn counts(&self, typing: &Typing, decl: DeclRef, sought: Sought) -> bool {
        let declared = typing.decl(decl);
        if declared.kind.is_type() {
            return sought.arity.is_none_or(|it| it == declared.generics.len());
        }
        let may_be_called = || {
            let ty = typing.declared(decl, declared.ty);
            declared.kind != Kind::EnumMember
                && (typing.signature(&ty).is_some() || matches!(ty, Type::Outside(..) | Type::Unknown))
        };
        declared.kind.is_function()
            || sought.arity.unwrap_or(0) == 0 && (sought.want != Want::Callee || may_be_called())
    }

    fn distance(&self, typing: &Typing, from: FileId, to: FileId) -> Option<u32> {
        scopes::distance(typing, from, to)
    }

    fn can_reach(&self, typing: &Typing, from: Place, decl: DeclRef) -> bool {
        scopes::can_reach(typing, from, decl)
    }

    fn is_built(&self, condition: Name, around: Name) -> bool {
        condition.is_empty() || directives::is_built(&condition, &around)
    }

    fn extensions(&self, typing: &Typing, place: Place, name: Name) -> Option<Vec<Vec<DeclRef>>> {
        Some(scopes::extensions(typing, place, name))
    }

    fn other_spellings(&self, typing: &Typing, decl: DeclRef) -> Vec<Name> {
        typing.decl(decl).name.strip_suffix("Attribute").map(Name::new).into_iter().collect()
    }

    fn is_called_implicitly(&self, typing: &Typing, method: DeclRef) -> bool {
        let declared = typing.decl(method);
        PATTERNS.has(&declared.name) || declared.has(Flags::CONSTRUCTOR) && declared.params.is_empty()
    }

    fn inherits_from_interfaces(&self) -> bool {
        false
    }

    /// Only the first base may be a class, and by custom the name of an interface starts with an `I` of its own.
    fn may_be_class(&self, class: &Decl, place: usize, name: &str) -> bool {
        let is_interface = name.strip_prefix('I').is_some_and(|it| it.starts_with(char::is_uppercase));
        class.kind == Kind::Class && place == 0 && !is_interface
    }

    fn as_in_signature(&self, _: &Typing, ty: &Type) -> Type {
        ty.clone()
    }

    fn is_value_type(&self, class: &Decl) -> bool {
        matches!(class.kind, Kind::Struct | Kind::Enum)
    }

    fn function_of(&self, typing: &Typing, class: &Rc<Instance>) -> Option<Rc<Signature>> {
        let declared = typing.decl(class.decl);
        if typing.is_prelude(class.decl) && declared.name == name!("Expression") {
            return typing.signature(class.args.first()?);
        }
        let invoke = || typing.declared_by(class.decl, name!("Invoke")).first().map(|&it| Member::free(it));
        (declared.kind == Kind::Type).then(|| typing.signature_by(class, invoke))?
    }

    fn promised_by(&self, typing: &Typing, result: &Type) -> Option<Type> {
        let (name, args) = match surely(result).0 {
            Type::Named(class) => (typing.decl(class.decl).name, &class.args[..]),
            Type::Outside(name, args) => (*name, &args[..]),
            _ => return Some(Type::Unknown),
        };
        let is_built_by_attribute = || {
            let class = result.instance().map(|it| it.decl);
            class.is_some_and(|it| !typing.declared_by(it, name!("GetAwaiter")).is_empty())
        };
        (name.contains("Task") || is_built_by_attribute())
            .then(|| args.first().cloned().unwrap_or(typing.known_type(Known::Void)))
    }

    fn promise_of(&self, typing: &Typing, value: Type) -> Type {
        typing.prelude_type(
            name!("Task"),
            if typing.is(&value, Known::Void) { Vec::new() } else { vec![value] },
        )
    }

    fn item_of(&self, typing: &Typing, ty: &Type, from: Place) -> Type {
        let (whole, is_guess) = surely(ty);
        values::item_of(typing, whole, from).guessed_if(is_guess)
    }

    fn convert(&self, typing: &Typing, given: &Type, wanted: &Type, constant: Constant) -> Converted {
        conversions::implicit(typing, given, wanted, constant)
    }

    /// A method that fits hides all those of its class's bases. An override belongs to where it was first declared.
    fn precedence(&self, typing: &Typing, one: &Trial, other: &Trial) -> Ordering {
        let home = |trial: &Trial| {
            let method = trial.member.decl;
            let bases = if typing.decl(method).has(Flags::OVERRIDE) {
                typing.overridden_by(method)
            } else {
                Vec::new()
            };
            let first = bases.into_iter().find(|&it| !typing.decl(it).has(Flags::OVERRIDE));
            typing
                .parent(first.unwrap_or(method))
                .map(|it| typing.whole(it))
                .filter(|&it| typing.decl(it).kind.is_type())
        };
        match (home(one), home(other)) {
            (Some(own), Some(theirs)) => typing.derives(theirs, own).cmp(&typing.derives(own, theirs)),
            _ => Ordering::Equal,
        }
    }

    fn as_in_choice(&self, _: &Typing, trial: &Trial, argument: usize) -> Type {
        trial.settled(argument)
    }

    fn infers_from_target(&self) -> bool {
        false
    }

    fn meaning(&self, typing: &Typing, frame: &Frame, term: TermId, want: Want) -> Option<Meaning> {
        values::meaning(typing, frame, term, want)
    }

    fn value(&self, typing: &Typing, frame: &Frame, term: TermId) -> Option<Type> {
        values::value(typing, frame, term)
    }

    fn spelt_type(&self, typing: &Typing, frame: &Frame, term: TermId) -> Option<Type> {
        let Term::Either(inner, _) = typing.term(frame, term) else { return None };
        Some(conversions::nullable(typing, typing.type_of(frame, inner)))
    }
}
