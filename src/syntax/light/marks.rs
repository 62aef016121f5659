//! What a query marks in a text.

use std::ops::Range;

use crate::facts::{Flags, Kind};

/// What a name is. Where several patterns mark one name, the first of these wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Declared,
    Package,
    /// A label, a key or a part of an import, which names no symbol.
    Ignored,
    Base,
    /// A call that no local can hide.
    Call,
    /// A call of the local of that name, if there is one.
    Apply,
    Type,
    Local,
    /// A name alone, which is a call unless it is a local's.
    Bare,
    Read,
}

#[derive(Clone)]
pub struct Mark {
    pub role: Role,
    pub name: Range<usize>,
    /// All of a declaration, or else the name again.
    pub whole: Range<usize>,
    pub kind: Kind,
    pub flags: Flags,
    /// What a call or a read is made on, or what a declaration is written as a member of.
    pub owner: Option<Range<usize>>,
    /// The type of a local or a variable.
    pub ty: Option<Range<usize>>,
    pub pattern: usize,
}

#[derive(Clone, Copy)]
pub enum Capture {
    Declaration(Kind, Flags),
    Use(Role),
    Name,
    Owner,
    Type,
    /// For the query's own predicates.
    Other,
}

/// One mark for each name, in the order of the text.
pub fn settle(marks: &mut Vec<Mark>) {
    marks.retain(|it| !it.name.is_empty());
    marks
        .sort_unstable_by_key(|it| (it.name.start, it.role, it.pattern, it.owner.is_none(), it.ty.is_none()));
    marks.dedup_by_key(|it| it.name.start);
    // A declaration opens before the attributes and types that are written ahead of its name.
    marks.sort_by_key(|it| (it.whole.start, it.role != Role::Declared));
}

impl Mark {
    pub fn new(pattern: usize) -> Mark {
        let (kind, flags) = Default::default();
        Mark { role: Role::Declared, name: 0..0, whole: 0..0, kind, flags, owner: None, ty: None, pattern }
    }

    pub fn take(&mut self, capture: Capture, range: Range<usize>) {
        match capture {
            Capture::Declaration(kind, flags) => (self.kind, self.flags, self.whole) = (kind, flags, range),
            Capture::Use(role) => (self.role, self.name, self.whole) = (role, range.clone(), range),
            Capture::Name => self.name = range,
            Capture::Owner => self.owner = Some(range),
            Capture::Type => self.ty = Some(range),
            Capture::Other => {}
        }
    }
}

impl Capture {
    pub fn named(name: &str) -> Capture {
        use Kind::*;
        let declaration = |kind, flags| Capture::Declaration(kind, flags | Flags::DEFINITION);
        let kinds = [
            Function, Method, Class, Struct, Union, Enum, EnumMember, Interface, Trait, Type, Variable,
            Field, Macro, Module,
        ];
        match name {
            _ if let Some(&kind) = kinds.iter().find(|kind| kind.as_str() == name) => {
                declaration(kind, Flags::empty())
            }
            "constructor" => declaration(Method, Flags::CONSTRUCTOR),
            "test" => declaration(Function, Flags::TEST),
            "extension" => declaration(Impl, Flags::empty()),
            "promised" => Capture::Declaration(Function, Flags::empty()),
            "name" => Capture::Name,
            "owner" => Capture::Owner,
            "of_type" => Capture::Type,
            "package" => Capture::Use(Role::Package),
            "ignored" => Capture::Use(Role::Ignored),
            "base" => Capture::Use(Role::Base),
            "local" => Capture::Use(Role::Local),
            "call" => Capture::Use(Role::Call),
            "apply" => Capture::Use(Role::Apply),
            "type_name" => Capture::Use(Role::Type),
            "bare" => Capture::Use(Role::Bare),
            "read" => Capture::Use(Role::Read),
            _ => {
                assert!(name.starts_with('_'), "no capture is called {name}");
                Capture::Other
            }
        }
    }
}
