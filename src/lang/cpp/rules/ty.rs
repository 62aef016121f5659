//! Types and typed values, as far as binding a name needs them.

use std::rc::Rc;

use crate::facts::Name;
use crate::index::DeclRef;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ty {
    #[default]
    Unknown,
    /// Supplied by each use of a template. The name is that of a member, as in `T::name`.
    Dependent(Name),
    Builtin(Name),
    /// A value among the arguments of a template: its digits, or the name of an enum member.
    Constant(Name),
    Null,
    /// A class or an enum of the project or of a prelude.
    Named(Rc<Instance>),
    /// A type from a library that is not in the project, with its arguments. The name may be empty.
    Outside(Name, Rc<[Ty]>),
    Const(Rc<Ty>),
    Pointer(Rc<Ty>),
    Array(Rc<Ty>),
    Reference(Rc<Ty>),
    RvalueReference(Rc<Ty>),
    Function(Rc<Signature>),
    /// A braced list, which has no type until it initialises something.
    List(Rc<[Value]>),
}

#[derive(Debug, PartialEq)]
pub struct Signature {
    pub params: Vec<Ty>,
    pub result: Ty,
}

/// A declaration with its type arguments, inside the instance that it is a member of.
#[derive(Debug, PartialEq)]
pub struct Instance {
    pub decl: DeclRef,
    pub args: Vec<Ty>,
    pub outer: Option<Rc<Instance>>,
    /// Whether `decl` is one of several that the type might mean.
    pub guessed: bool,
}

impl Instance {
    pub fn new(decl: DeclRef, args: Vec<Ty>, outer: Option<Rc<Instance>>) -> Rc<Instance> {
        Rc::new(Instance { decl, args, outer: outer.filter(|outer| outer.is_generic()), guessed: false })
    }

    pub fn guessed_if(self: Rc<Instance>, guessed: bool) -> Rc<Instance> {
        if !guessed || self.guessed {
            return self;
        }
        Rc::new(Instance { decl: self.decl, args: self.args.clone(), outer: self.outer.clone(), guessed })
    }

    /// Whether its members' types can differ from those of another instance of the declaration.
    pub fn is_generic(&self) -> bool {
        !self.args.is_empty() || self.outer.is_some()
    }

    /// This instance or the enclosing one that is of `decl`.
    pub fn find(self: &Rc<Instance>, decl: DeclRef) -> Option<&Rc<Instance>> {
        std::iter::successors(Some(self), |instance| instance.outer.as_ref()).find(|it| it.decl == decl)
    }
}

impl Ty {
    pub fn outside(name: Name) -> Ty {
        Ty::Outside(name, Rc::default())
    }

    pub fn pointer(self) -> Ty {
        Ty::Pointer(Rc::new(self))
    }

    pub fn constant(self) -> Ty {
        match self {
            Ty::Const(_) | Ty::Reference(_) | Ty::RvalueReference(_) | Ty::Unknown => self,
            Ty::Array(element) => Ty::Array(Rc::new((*element).clone().constant())),
            _ => Ty::Const(Rc::new(self)),
        }
    }

    pub fn constant_if(self, is_const: bool) -> Ty {
        if is_const { self.constant() } else { self }
    }

    pub fn is_const(&self) -> bool {
        matches!(self.referent(), Ty::Const(_))
    }

    /// Without its reference.
    pub fn referent(&self) -> &Ty {
        match self {
            Ty::Reference(inner) | Ty::RvalueReference(inner) => inner.referent(),
            _ => self,
        }
    }

    /// Without its reference and its outermost `const`.
    pub fn bare(&self) -> &Ty {
        match self.referent() {
            Ty::Const(inner) => inner,
            other => other,
        }
    }

    /// As a copy has it: bare, and a pointer where it was an array.
    pub fn decayed(&self) -> Ty {
        match self.bare() {
            Ty::Array(element) => Ty::Pointer(element.clone()),
            other => other.clone(),
        }
    }

    pub fn pointee(&self) -> Option<&Ty> {
        match self.bare() {
            Ty::Pointer(inner) | Ty::Array(inner) => Some(inner),
            _ => None,
        }
    }

    pub fn instance(&self) -> Option<&Rc<Instance>> {
        match self.bare() {
            Ty::Named(instance) => Some(instance),
            _ => None,
        }
    }

    /// Whether too little is known of it to tell it from any other type.
    pub fn is_vague(&self) -> bool {
        match self.bare() {
            Ty::Unknown | Ty::Dependent(_) => true,
            Ty::Outside(name, _) => name.is_empty(),
            _ => false,
        }
    }
}

/// What is known of an expression.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    /// Never a reference.
    pub ty: Ty,
    /// Whether it names an object that lives on, and is not a temporary.
    pub is_place: bool,
    /// Whether it is such an object, given up to be moved from.
    pub is_moved: bool,
    /// The literal `0`, which is a null pointer too.
    pub is_zero: bool,
    /// Whether a guess went into the type.
    pub guessed: bool,
}

impl Value {
    /// The result of an expression that is declared to give `ty`.
    pub fn of(ty: Ty) -> Value {
        let is_place = matches!(ty, Ty::Reference(_));
        Value {
            ty: ty.referent().clone(),
            is_place,
            is_moved: matches!(ty, Ty::RvalueReference(_)),
            ..Value::default()
        }
    }

    /// A variable of type `ty`.
    pub fn place(ty: Ty) -> Value {
        Value { is_place: true, ..Value::of(ty) }
    }

    pub fn guessed_if(self, guessed: bool) -> Value {
        Value { guessed: self.guessed || guessed, ..self }
    }
}
