//! Terms: expressions and types, cut down to what is needed to type them later.
//!
//! One form serves both, since syntax alone cannot always tell them apart (`A::b`, `T(x)`). A term
//! has no position, and its children come before it in their [`Terms`].

use serde::{Deserialize, Serialize};

use super::{LocalId, Name};

/// A term's place in one [`Terms`]. Means nothing in another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TermId(u32);

impl TermId {
    /// Stands for what is absent or could not be read. Valid in every [`Terms`].
    pub const UNKNOWN: TermId = TermId(0);
    /// The empty [`Term::List`]. Valid in every [`Terms`].
    pub const EMPTY: TermId = TermId(1);
    const FIRST_STORED: u32 = 2;

    pub fn is_known(self) -> bool {
        self != TermId::UNKNOWN
    }

    /// A key for tables that hold something for each term. Ids are dense.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Unknown,
    /// Arguments, a braced list or a tuple. Read it with [`Terms::items`].
    List {
        start: u32,
        len: u32,
    },

    /// An unqualified name that is not a local of this body.
    Name(Name),
    Local(LocalId),
    This,
    /// The bases of the enclosing class, as one object.
    Super,
    /// The module that a specifier means, by the rules of the file's language.
    Module(Name),
    /// The outermost scope: the left side of `::name`.
    Root,
    /// `scope::name`.
    Scoped {
        scope: TermId,
        name: Name,
    },
    /// `object.name` or `object->name`.
    Member {
        object: TermId,
        name: Name,
        arrow: bool,
    },
    /// `generic<args>`.
    Apply {
        generic: TermId,
        args: TermId,
    },

    /// A number, character or truth value, and the [`Term::Builtin`] name of its type.
    Literal {
        ty: Name,
        zero: bool,
    },
    /// A string literal, and the [`Term::Builtin`] name of its characters.
    Text {
        of: Name,
    },
    Null,
    /// `callee(args)`, which may turn out to construct or convert.
    Call {
        callee: TermId,
        args: TermId,
    },
    /// `new ty(args)`.
    New {
        ty: TermId,
        args: TermId,
    },
    /// A value made without a call expression: `ty{args}`, or the declaration `ty name(args)`.
    Construct {
        ty: TermId,
        args: TermId,
    },
    Cast {
        ty: TermId,
        value: TermId,
    },
    Index {
        object: TermId,
        index: TermId,
    },
    Unary {
        op: UnaryOp,
        operand: TermId,
    },
    /// `op` is the operator as written.
    Binary {
        op: Name,
        left: TermId,
        right: TermId,
    },
    /// One of two: the arms of `c ? a : b`, or of a union type.
    Either(TermId, TermId),
    /// The part of a value that a destructuring binds.
    Part {
        whole: TermId,
        index: u32,
    },
    /// A value seen as the variant or the type that a pattern names, so that its fields can be read.
    Unpack {
        value: TermId,
        pattern: TermId,
    },
    /// A value of the type that a call expects for one of its arguments.
    Expected {
        call: TermId,
        argument: u32,
    },
    /// The value that a function of some type is passed as one of its parameters.
    ParamOf {
        function: TermId,
        index: u32,
    },
    /// A designated initialiser or an argument passed by name.
    Named {
        name: Name,
        value: TermId,
    },
    /// `params` lists its [`Term::Local`]s. `result` is its declared result type, or the
    /// [`Term::TypeOf`] the first value that it returns.
    Lambda {
        params: TermId,
        result: TermId,
    },

    /// A type that the language provides, in its one normal spelling (`unsigned long`); or, outside
    /// C and C++, whatever the prelude declares under the name, which nothing can shadow.
    Builtin(Name),
    /// A type that is both: an intersection, or two bounds.
    Both(TermId, TermId),
    /// The type of a class itself, not of its instances.
    ClassOf(TermId),
    /// A type left for the compiler to work out: `auto`.
    Infer,
    TypeOf(TermId),
    Const(TermId),
    Pointer(TermId),
    Reference(TermId),
    RvalueReference(TermId),
    Array(TermId),
    /// A function type. `params` lists types.
    Function {
        params: TermId,
        result: TermId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Deref,
    AddressOf,
    Not,
    /// `-`, `+` or `~`.
    Arithmetic,
    /// `++` or `--`.
    Step,
    Await,
    /// What a loop over the operand binds.
    Element,
    /// The name of a macro, in a language where macros have names of their own.
    Macro,
    /// A callee's name in parentheses, which keeps macros and the arguments' namespaces out of its lookup.
    Parenthesised,
    /// A construction with braces, which prefers a constructor that takes a list.
    Braced,
    /// A pack expansion, which stands for any number of items.
    Spread,
    /// The end of the operand's life.
    Destroy,
    /// A name that need not be defined: one that a directive asks about, or that is a whole pattern.
    Tested,
}

impl Term {
    /// The name that a use of this term spells last: `c` in `a->b.c<T>`.
    fn own_name(self) -> Option<Name> {
        match self {
            Term::Name(name) | Term::Scoped { name, .. } | Term::Member { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The term with each child replaced. The items of a list are not children.
    pub fn map_children(mut self, mut replace: impl FnMut(TermId) -> TermId) -> Term {
        use Term::*;
        match &mut self {
            Unknown | List { .. } | Name(_) | Local(_) | This | Super | Module(_) | Root => {}
            Literal { .. } | Text { .. } | Null | Builtin(_) | Infer => {}
            Scoped { scope: only, .. }
            | Member { object: only, .. }
            | Unary { operand: only, .. }
            | Part { whole: only, .. }
            | Named { value: only, .. }
            | Expected { call: only, .. }
            | ParamOf { function: only, .. }
            | ClassOf(only)
            | TypeOf(only)
            | Const(only)
            | Pointer(only)
            | Reference(only)
            | RvalueReference(only)
            | Array(only) => *only = replace(*only),
            Apply { generic: first, args: second }
            | Call { callee: first, args: second }
            | New { ty: first, args: second }
            | Construct { ty: first, args: second }
            | Cast { ty: first, value: second }
            | Index { object: first, index: second }
            | Binary { left: first, right: second, .. }
            | Either(first, second)
            | Both(first, second)
            | Unpack { value: first, pattern: second }
            | Lambda { params: first, result: second }
            | Function { params: first, result: second } => {
                *first = replace(*first);
                *second = replace(*second);
            }
        }
        self
    }
}

/// The terms of one body, or of one file's declarations.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Terms {
    terms: Vec<Term>,
    items: Vec<TermId>,
}

impl Terms {
    pub fn add(&mut self, term: Term) -> TermId {
        if term == Term::Unknown {
            return TermId::UNKNOWN;
        }
        let id = self.next_id();
        self.terms.push(term);
        id
    }

    pub fn add_list(&mut self, items: &[TermId]) -> TermId {
        if items.is_empty() {
            return TermId::EMPTY;
        }
        let list = Term::List { start: self.items.len() as u32, len: items.len() as u32 };
        self.items.extend_from_slice(items);
        self.add(list)
    }

    /// The id that the next term added will get.
    pub fn next_id(&self) -> TermId {
        TermId(self.terms.len() as u32 + TermId::FIRST_STORED)
    }

    pub fn get(&self, id: TermId) -> Term {
        match id.0.checked_sub(TermId::FIRST_STORED) {
            Some(index) => self.terms.get(index as usize).copied().unwrap_or(Term::Unknown),
            None if id == TermId::EMPTY => Term::List { start: 0, len: 0 },
            None => Term::Unknown,
        }
    }

    /// The items of a list; none for any other term.
    pub fn items(&self, list: TermId) -> &[TermId] {
        match self.get(list) {
            Term::List { start, len } => {
                self.items.get(start as usize..(start + len) as usize).unwrap_or(&[])
            }
            _ => &[],
        }
    }

    /// The last name that a term spells, type arguments aside: `c` in `a->b.c<T>`.
    pub fn last_name(&self, id: TermId) -> Option<Name> {
        match self.get(id) {
            Term::Apply { generic, .. } => self.last_name(generic),
            term => term.own_name(),
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = TermId> + use<> {
        (TermId::FIRST_STORED..self.next_id().0).map(TermId)
    }

    /// For each term, by [`TermId::index`], the first term or list that holds it; unknown if none does.
    pub fn parents(&self) -> Vec<TermId> {
        self.parents_but(&[])
    }

    /// The same, where some terms, in order, hold nothing.
    pub fn parents_but(&self, ignored: &[TermId]) -> Vec<TermId> {
        let mut parents = vec![TermId::UNKNOWN; self.next_id().index()];
        for id in self.ids().rev().filter(|id| ignored.binary_search(id).is_err()) {
            let mut adopt = |child: TermId| {
                if child.0 >= TermId::FIRST_STORED && child < id {
                    parents[child.index()] = id;
                }
                child
            };
            self.items(id).iter().for_each(|&item| _ = adopt(item));
            self.get(id).map_children(adopt);
        }
        parents
    }

    /// As [`Self::digests`], for one small term.
    pub fn digest_of(&self, id: TermId) -> u64 {
        let mut children: Vec<u64> = self.items(id).iter().map(|&item| self.digest_of(item)).collect();
        let shape = match self.get(id) {
            Term::List { .. } => Term::Unknown,
            term => term.map_children(|child| {
                children.push(self.digest_of(child));
                TermId::UNKNOWN
            }),
        };
        super::digest(&(shape, children))
    }

    /// A digest of each term that does not depend on where the term or its children are stored.
    pub(super) fn digests(&self) -> TermDigests {
        self.digests_as(|term| term)
    }

    /// The same, with each term first put in another form.
    pub(super) fn digests_as(&self, form: impl Fn(Term) -> Term) -> TermDigests {
        let mut digests = TermDigests(vec![0, 1]);
        for id in (TermId::FIRST_STORED..self.next_id().0).map(TermId) {
            let mut children: smallvec::SmallVec<[u64; 4]> =
                self.items(id).iter().map(|&item| digests.of(item)).collect();
            let shape = match form(self.get(id)) {
                Term::List { .. } => Term::Unknown,
                term => term.map_children(|child| {
                    children.push(digests.of(child));
                    TermId::UNKNOWN
                }),
            };
            digests.0.push(super::digest(&(shape, children)));
        }
        digests
    }
}

pub(super) struct TermDigests(Vec<u64>);

impl TermDigests {
    pub fn of(&self, id: TermId) -> u64 {
        self.0.get(id.0 as usize).copied().unwrap_or_default()
    }
}
