//! Lookup and typing for languages of classes and overloads: members are in scope, a call chooses among overloads
//! by its arguments, and a lambda is typed by its target. A language answers the questions of [`Nominal`].
//!
//! | In the facts | Means |
//! |---|---|
//! | a constructor | a method with the name of its class |
//! | a hidden method with a `specialises` | what is made of the field of that name |
//! | a method's `qualifier` | the one interface for which it stands |
//! | `Term::Infer` | as a value or as what is constructed, whatever is wanted there; as a type argument, any |
//! | a `Term::Unpack` | its value must become the type `pattern` |
//! | `Term::Construct` | an array or a collection, with its items |
//! | `Term::Scoped` | after `Term::Root`, a name at the top; else a reference to a method |
//! | `Term::Reference` | an argument or a parameter that is passed by reference |
//! | a lambda's result | `TypeOf` its value, the type of no value, `Either` of those, or unknown if it only throws |
//! | `UnaryOp::Await` as a type | what a task or a sequence of that type gives |
//!
//! In a type, `Type::Nothing` is `null`, or a type argument that nothing has settled. Either fits any other.

mod bindings;
mod callees;
mod choice;
mod contexts;
mod conversions;
mod dialect;
mod faults;
mod functions;
mod hierarchy;
mod inference;
mod members;
mod scopes;
mod trials;
mod types;
mod units;
mod values;

use std::cmp::Ordering;
use std::ops::Deref;
use std::rc::Rc;

use super::{Infer, Instance, Meaning, Place, Signature, Type, Want};
use crate::facts::{Decl, DeclId, Name, TermId};
use crate::index::{DeclRef, FileId};
use crate::resolve::{CyclicMemo, Frame, Memo};
pub use conversions::{Constant, Converted, Rank, is_vague, sure, surely, unsure};
pub use dialect::Classes;
pub use scopes::is_out_of_sight;
pub use trials::Trial;
pub use units::{UNSTATED, UnitKeys, Units};

/// What a language has a fixed name for.
#[derive(Clone, Copy)]
pub enum Known {
    /// The prelude's class that all others derive from.
    Root,
    /// The prelude's class of arrays.
    Array,
    /// The prelude's type of no value.
    Void,
    /// The member behind an index. Empty where a type cannot declare one.
    Indexer,
}

/// What a name must be to count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sought {
    pub want: Want,
    /// How many type arguments it is written with. `None` for any number.
    pub arity: Option<usize>,
}

/// Answers are remembered, so they must come from recorded lookups alone.
pub trait Nominal: Sync {
    fn name_of(&self, known: Known) -> Name;

    // Scopes.

    /// What a name means that no class around a place has.
    fn in_file(&self, typing: &Typing, place: Place, name: Name, sought: Sought) -> Option<Meaning>;

    /// Whether a place imports all the members of a library's class.
    fn imports_unknown_members(&self, typing: &Typing, place: Place) -> bool;

    /// Whether lookup stops at a declaration that is a type, a function or data, as is sought.
    fn counts(&self, typing: &Typing, decl: DeclRef, sought: Sought) -> bool;

    /// How far a file is on the paths of the build of another. `None` if it is on none.
    fn distance(&self, typing: &Typing, from: FileId, to: FileId) -> Option<u32>;

    fn can_reach(&self, typing: &Typing, from: Place, decl: DeclRef) -> bool;

    /// Whether a build that has code under the condition `around` has what stands under `condition`.
    fn is_built(&self, _condition: Name, _around: Name) -> bool {
        true
    }

    /// The extension members of a name that a place sees, nearest scope first. `None` if the language has none.
    fn extensions(&self, _typing: &Typing, _place: Place, _name: Name) -> Option<Vec<Vec<DeclRef>>> {
        None
    }

    /// The names, beside its own, under which code may use a declaration.
    fn other_spellings(&self, typing: &Typing, decl: DeclRef) -> Vec<Name>;

    fn is_called_implicitly(&self, typing: &Typing, method: DeclRef) -> bool;

    // Types.

    /// Whether a class has the members of an interface that it implements, and does not only promise them.
    fn inherits_from_interfaces(&self) -> bool;

    /// Whether the library's type at some place among the bases of a class may be a class.
    fn may_be_class(&self, class: &Decl, place: usize, name: &str) -> bool;

    /// A type as signatures are compared.
    fn as_in_signature(&self, typing: &Typing, ty: &Type) -> Type;

    /// Whether a type has no `null`, and no subtypes.
    fn is_value_type(&self, class: &Decl) -> bool;

    /// What a type parameter stands for, given a value of this type.
    fn as_type_argument(&self, _typing: &Typing, ty: &Type) -> Type {
        ty.clone()
    }

    /// The type of two values, neither of which converts to the other's.
    fn common_type(&self, _typing: &Typing, _one: &Type, _other: &Type) -> Option<Type> {
        None
    }

    /// The signature of the lambdas that may stand for an instance.
    fn function_of(&self, typing: &Typing, class: &Rc<Instance>) -> Option<Rc<Signature>>;

    /// What an asynchronous lambda must return to have this result. `None` if none can.
    fn promised_by(&self, _typing: &Typing, _result: &Type) -> Option<Type> {
        None
    }

    /// The result of an asynchronous lambda that returns this, where nothing asks for another.
    fn promise_of(&self, _typing: &Typing, _value: Type) -> Type {
        Type::Unknown
    }

    /// What a loop over a value binds.
    fn item_of(&self, typing: &Typing, ty: &Type, from: Place) -> Type;

    // Calls.

    /// How a value becomes another type. [`Typing::subtype`] knows the ways that all languages have.
    fn convert(&self, typing: &Typing, given: &Type, wanted: &Type, constant: Constant) -> Converted;

    /// Which of two overloads that both fit comes first, whatever their parameters are.
    fn precedence(&self, typing: &Typing, one: &Trial, other: &Trial) -> Ordering;

    /// The type of a parameter, as overloads are compared.
    fn as_in_choice(&self, typing: &Typing, trial: &Trial, argument: usize) -> Type;

    /// Whether an overload fits though its arguments say nothing of one of its type parameters.
    fn infers_from_target(&self) -> bool;

    // Terms that a language reads in a way of its own.

    fn meaning(&self, typing: &Typing, frame: &Frame, term: TermId, want: Want) -> Option<Meaning>;

    fn value(&self, typing: &Typing, frame: &Frame, term: TermId) -> Option<Type>;

    fn spelt_type(&self, _typing: &Typing, _frame: &Frame, _term: TermId) -> Option<Type> {
        None
    }
}

/// An [`Infer`] that knows a nominal language.
pub struct Typing<'a, 'r, 's> {
    infer: &'a Infer<'r, 's>,
    language: &'a dyn Nominal,
    known: Rc<Memos>,
}

/// A term of a body.
type TermKey = (FileId, Option<DeclId>, TermId);

type FoundMembers = Rc<[(DeclRef, usize)]>;

#[derive(Default)]
struct Memos {
    prelude: Memo<(crate::facts::LanguageId, Name, usize), Option<DeclRef>>,
    parts: Memo<DeclRef, Rc<[DeclRef]>>,
    ancestries: CyclicMemo<DeclRef, Rc<hierarchy::Ancestry>>,
    members: CyclicMemo<(DeclRef, Name, Sought), FoundMembers>,
    functions: CyclicMemo<DeclRef, Option<Rc<Signature>>>,
    names: CyclicMemo<(Place, bool, Name, Sought), Option<Meaning>>,
    contexts: Memo<(FileId, Option<DeclId>), Rc<contexts::Contexts>>,
    wanted: CyclicMemo<TermKey, Vec<Type>>,
    callees: CyclicMemo<TermKey, Rc<callees::Callees>>,
    applicable: CyclicMemo<TermKey, Rc<trials::Applicable>>,
    chosen: CyclicMemo<TermKey, Option<Rc<choice::Choice>>>,
    first_taken: Memo<DeclRef, Option<Name>>,
    /// Without the imports of a name, which may be thousands.
    types: Memo<(crate::facts::LanguageId, Name), Rc<[crate::index::Entry]>>,
    units: Memo<Name, Rc<Units>>,
}

impl<'r, 's> Deref for Typing<'_, 'r, 's> {
    type Target = Infer<'r, 's>;

    fn deref(&self) -> &Infer<'r, 's> {
        self.infer
    }
}

impl Sought {
    pub fn any(want: Want) -> Sought {
        Sought { want, arity: None }
    }

    pub fn plain(want: Want) -> Sought {
        Sought { want, arity: Some(0) }
    }
}

pub fn place_of(frame: &Frame) -> Place {
    Place { file: frame.file, owner: frame.owner }
}

fn key_of(frame: &Frame, term: TermId) -> TermKey {
    (frame.file, frame.owner.map(|it| it.id), term)
}
