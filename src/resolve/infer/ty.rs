//! The types of languages that infer: unions, tuples, and classes and functions as values.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::Module;
use crate::facts::Name;
use crate::index::DeclRef;

/// A wider union says too little to be worth keeping whole.
const MAX_ALTERNATIVES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Unknown,
    /// `null`, or no value at all.
    Nothing,
    /// A library's type, with its last name where that is known, and its arguments.
    Outside(Name, Rc<[Type]>),
    /// What a library gave back: something of its own, or of one of these types, which it was given.
    Foreign(Rc<[Type]>),
    /// An instance of a class, an enum, a variant or a trait.
    Named(Rc<Instance>),
    /// An instance seen from after its own class in the method order.
    Super(Rc<Instance>),
    /// A declaration's type parameter, by its place.
    Param(DeclRef, usize),
    /// The receiver's type, in a member's declaration.
    This,
    /// `T::Name`, while `T` is not known.
    Projection(Rc<Type>, Name),
    /// With `Unknown` among its alternatives, the others are a guess.
    Union(Rc<[Type]>),
    Both(Rc<[Type]>),
    /// Some of the members of a type.
    Subset(Rc<Subset>),
    /// Its parts have names if it is a record.
    Tuple(Rc<[(Name, Type)]>),
    Function(Rc<Signature>),
    /// A class itself.
    Class(Rc<Type>),
    /// A declared function itself, with its overloads.
    Declared(Rc<[Member]>),
    Module(Module),
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
    /// How many arguments it takes, where its type says so.
    pub count: Option<RangeInclusive<usize>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Subset {
    pub of: Type,
    pub how: Selection,
    /// `None` if they are computed.
    pub keys: Option<Vec<Name>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Only,
    Without,
    /// Without the keys, and in the place of whatever else has a member of the same name.
    Spread,
}

impl Subset {
    pub fn hides(&self, name: Name) -> bool {
        self.keys.as_ref().is_some_and(|keys| keys.contains(&name) != (self.how == Selection::Only))
    }
}

/// A declaration with its type arguments, inside the instance that it is a member of.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub decl: DeclRef,
    pub args: Vec<Type>,
    pub outer: Option<Rc<Instance>>,
}

/// A declaration, as it was reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub decl: DeclRef,
    /// The class, trait or impl that it was found in.
    pub holder: Option<Rc<Instance>>,
    /// What `This` is for it.
    pub this: Type,
    /// Whether it was named through a type and not through a value.
    pub through_type: bool,
}

impl Member {
    pub fn free(decl: DeclRef) -> Member {
        Member { decl, holder: None, this: Type::Unknown, through_type: false }
    }

    pub fn of(decl: DeclRef, holder: &Rc<Instance>, this: &Type) -> Member {
        Member { decl, holder: Some(holder.clone()), this: this.clone(), through_type: false }
    }
}

impl Instance {
    pub fn new(decl: DeclRef, args: Vec<Type>, outer: Option<Rc<Instance>>) -> Rc<Instance> {
        Rc::new(Instance { decl, args, outer })
    }

    fn map(&self, replace: &dyn Fn(&Type) -> Type) -> Rc<Instance> {
        Instance::new(
            self.decl,
            self.args.iter().map(replace).collect(),
            self.outer.as_ref().map(|it| it.map(replace)),
        )
    }

    /// What this instance, or one around it, gives a type parameter.
    pub fn argument(&self, of: DeclRef, index: usize) -> Option<&Type> {
        if self.decl == of { self.args.get(index) } else { self.outer.as_ref()?.argument(of, index) }
    }
}

impl Type {
    pub fn outside() -> Type {
        Type::Outside(Name::EMPTY, Rc::default())
    }

    pub fn class(self) -> Type {
        Type::Class(Rc::new(self))
    }

    pub fn union(types: impl IntoIterator<Item = Type>) -> Type {
        let mut all: Vec<Type> = Vec::new();
        for ty in types {
            for alternative in ty.alternatives().iter().filter(|it| **it != Type::Nothing) {
                let alternative = if all.len() < MAX_ALTERNATIVES { alternative } else { &Type::Unknown };
                if !all.contains(alternative) {
                    all.push(alternative.clone());
                }
            }
        }
        if all.len() > 1 { Type::Union(all.into()) } else { all.pop().unwrap_or(Type::Nothing) }
    }

    pub fn both(types: impl IntoIterator<Item = Type>) -> Type {
        let mut all: Vec<Type> = types.into_iter().collect();
        if all.len() > 1 { Type::Both(all.into()) } else { all.pop().unwrap_or_default() }
    }

    pub fn guessed_if(self, is_guess: bool) -> Type {
        if is_guess { Type::union([self, Type::Unknown]) } else { self }
    }

    pub fn alternatives(&self) -> &[Type] {
        match self {
            Type::Union(all) => all,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn instance(&self) -> Option<&Rc<Instance>> {
        match self {
            Type::Named(instance) => Some(instance),
            _ => None,
        }
    }

    /// The type that it is a subset of, or itself.
    pub fn whole(&self) -> &Type {
        match self {
            Type::Subset(subset) => subset.of.whole(),
            _ => self,
        }
    }

    /// Whether it is a library's, or came out of one.
    pub fn is_from_library(&self) -> bool {
        match self {
            Type::Outside(..) | Type::Foreign(_) => true,
            Type::Class(of) => of.is_from_library(),
            Type::Subset(subset) => subset.of.is_from_library(),
            Type::Union(all) | Type::Both(all) => all.iter().any(Type::is_from_library),
            _ => false,
        }
    }

    pub fn says_nothing(&self) -> bool {
        matches!(self, Type::Unknown | Type::Nothing)
    }

    /// The type with each of the types directly inside it replaced.
    pub fn map(&self, replace: &dyn Fn(&Type) -> Type) -> Type {
        let all = |types: &[Type]| types.iter().map(replace).collect::<Vec<_>>();
        match self {
            Type::Outside(name, args) => Type::Outside(*name, all(args).into()),
            Type::Foreign(given) => Type::Foreign(all(given).into()),
            Type::Subset(it) => {
                Type::Subset(Rc::new(Subset { of: replace(&it.of), how: it.how, keys: it.keys.clone() }))
            }
            Type::Named(it) if !it.args.is_empty() || it.outer.is_some() => Type::Named(it.map(replace)),
            Type::Union(types) => Type::union(all(types)),
            Type::Both(types) => Type::both(all(types)),
            Type::Tuple(parts) => Type::Tuple(parts.iter().map(|(name, ty)| (*name, replace(ty))).collect()),
            Type::Function(it) => Type::Function(Rc::new(Signature {
                params: all(&it.params),
                result: replace(&it.result),
                count: it.count.clone(),
            })),
            Type::Class(of) => replace(of).class(),
            _ => self.clone(),
        }
    }

    /// Whether it has more than `limit` parts. Substitution can double a type's size at each step.
    pub fn is_larger_than(&self, limit: &mut usize) -> bool {
        let Some(left) = limit.checked_sub(1) else { return true };
        *limit = left;
        match self {
            Type::Outside(_, types) | Type::Foreign(types) | Type::Union(types) | Type::Both(types) => {
                types.iter().any(|it| it.is_larger_than(limit))
            }
            Type::Named(it) => {
                let around = std::iter::successors(Some(it), |it| it.outer.as_ref());
                around.flat_map(|it| &it.args).any(|arg| arg.is_larger_than(limit))
            }
            Type::Tuple(parts) => parts.iter().any(|(_, ty)| ty.is_larger_than(limit)),
            Type::Function(it) => it.params.iter().chain([&it.result]).any(|ty| ty.is_larger_than(limit)),
            Type::Class(of) | Type::Projection(of, _) => of.is_larger_than(limit),
            Type::Subset(it) => it.of.is_larger_than(limit),
            Type::Declared(members) => members.iter().any(|member| member.this.is_larger_than(limit)),
            _ => false,
        }
    }
}
