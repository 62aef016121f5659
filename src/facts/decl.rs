//! Declarations: all that a file offers to lookups from elsewhere.

use std::ops::Range;

use bitflags::bitflags;
use nonmax::NonMaxU32;
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::{BodyId, Name, Position, TermId};

/// A declaration's place in its file's outline. Means nothing in another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeclId(NonMaxU32);

impl DeclId {
    pub(super) fn at(index: usize) -> DeclId {
        DeclId(NonMaxU32::new(index as u32).unwrap_or(NonMaxU32::MAX))
    }

    pub(super) fn index(self) -> usize {
        self.0.get() as usize
    }
}

/// One word wide, since most declarations have no parameters.
pub type ParamList = ThinVec<Param>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Decl {
    /// The last name as written: `draw`, `~Widget`, `operator==`. For an import, what it asks for.
    pub name: Name,
    pub kind: Kind,
    pub flags: Flags,
    /// The declaration that this one is written inside. It comes earlier in the outline.
    pub parent: Option<DeclId>,
    /// The qualified name of the container as the text gives it: the enclosing scopes, then the
    /// names of `qualifier`. Anonymous and inline namespaces are left out.
    pub scope: Name,
    /// The `A<T>::B` of a declaration written `A<T>::B::name`.
    pub qualifier: TermId,
    /// A variable's type, a function's result, or what an alias or a `using` stands for.
    pub ty: TermId,
    pub params: ParamList,
    /// Type parameters. Those of a member defined outside its class include the class's.
    pub generics: ParamList,
    /// The list of a type's bases.
    pub bases: TermId,
    /// The list of arguments for which this specialises a template, if it does.
    pub specialises: TermId,
    /// The `#if` arms that hold it, outermost first and one to a line: `+` or `-` for whether the
    /// test holds there, then the test. An include guard is no arm. In Rust, its `cfg` attributes.
    pub condition: Name,
    /// Where the name stands.
    pub position: Position,
    /// Leaves out the comment above.
    pub start_line: u32,
    pub end_line: u32,
    /// Set through [`super::FactsBuilder::signature`].
    pub signature: Range<u32>,
    /// Set by [`super::FactsBuilder::add_body`].
    pub body: Option<BodyId>,
    /// Covers all that a lookup can learn from this declaration, and no position. It is unique in
    /// the file. Set by [`super::FactsBuilder::finish`].
    pub digest: u64,
}

impl Decl {
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn signature_in<'a>(&self, signatures: &'a str) -> &'a str {
        signatures.get(self.signature.start as usize..self.signature.end as usize).unwrap_or_default()
    }

    pub fn is_definition(&self) -> bool {
        self.has(Flags::DEFINITION)
    }

    /// Whether it is of a sort that a subclass may override: a method, or a field that stands for code.
    pub fn is_overridable(&self) -> bool {
        self.kind == Kind::Method || self.kind == Kind::Field && self.has(Flags::PROPERTY)
    }

    /// Whether reading or writing it runs its code.
    pub fn is_accessor(&self) -> bool {
        self.kind.is_function() && self.has(Flags::PROPERTY)
    }

    /// Whether users see it as a symbol. The rest only steer lookups.
    pub fn is_listed(&self) -> bool {
        !self.has(Flags::HIDDEN) && !matches!(self.kind, Kind::Using | Kind::Impl | Kind::Setting)
    }
}

/// A parameter of a function, a macro or a template.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Param {
    pub name: Name,
    /// For a type parameter, its bound; in C++ it is known only for one that takes a value.
    pub ty: TermId,
    /// Whether it has a default.
    pub optional: bool,
    /// The default of a type parameter.
    pub default: TermId,
    /// Takes any number of arguments: a pack, or `...`.
    pub variadic: bool,
    pub passing: Passing,
}

/// How an argument may be given for a parameter, in a language that can name arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    #[default]
    Any,
    ByPlace,
    ByName,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Method,
    Class,
    Struct,
    Union,
    Enum,
    EnumMember,
    Interface,
    Trait,
    /// An alias of a type.
    Type,
    #[default]
    Variable,
    Field,
    Macro,
    Namespace,
    Module,
    /// An `#include`, or the import of a module.
    Import,
    Route,
    Component,
    /// A test that is written as a call, under its title.
    Test,
    /// Brings the name `ty` into its scope or, when it has no name itself, all the names in `ty`.
    Using,
    /// Gives the type `ty` members from outside its own declaration, and the trait in `bases` if any.
    Impl,
    /// A value that a manifest gives to the key `name`.
    Setting,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Kind::Function => "function",
            Kind::Method => "method",
            Kind::Class => "class",
            Kind::Struct => "struct",
            Kind::Union => "union",
            Kind::Enum => "enum",
            Kind::EnumMember => "enum_member",
            Kind::Interface => "interface",
            Kind::Trait => "trait",
            Kind::Type => "type",
            Kind::Variable => "variable",
            Kind::Field => "field",
            Kind::Macro => "macro",
            Kind::Namespace => "namespace",
            Kind::Module => "module",
            Kind::Import => "import",
            Kind::Route => "route",
            Kind::Component => "component",
            Kind::Test => "test",
            Kind::Using => "using",
            Kind::Impl => "impl",
            Kind::Setting => "setting",
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self, Kind::Function | Kind::Method | Kind::Component)
    }

    /// A type that has members and may have bases.
    pub fn is_class(self) -> bool {
        matches!(self, Kind::Class | Kind::Struct | Kind::Union | Kind::Interface | Kind::Trait)
    }

    pub fn is_type(self) -> bool {
        self.is_class() || matches!(self, Kind::Enum | Kind::Type)
    }

    pub fn is_member(self) -> bool {
        matches!(self, Kind::Method | Kind::Field)
    }

    /// Whether its name is a label, by which no code can name it.
    pub fn is_titled(self) -> bool {
        matches!(self, Kind::Route | Kind::Test)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Kind::Variable | Kind::Field | Kind::EnumMember)
    }
}

bitflags! {
    /// Digests cover these bits, so moving one changes the ids of symbols.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct Flags: u64 {
        /// Has a body, storage or members. `= default` and `= delete` define too.
        const DEFINITION = 1 << 0;
        /// No symbol of its own: a forward declaration of a type, a friend's prototype, an unnamed type.
        const HIDDEN = 1 << 1;
        /// A member that needs no object.
        const STATIC = 1 << 3;
        /// Pure virtual.
        const ABSTRACT = 1 << 5;
        /// A method that may be called on a constant.
        const CONST = 1 << 6;
        const CONSTRUCTOR = 1 << 9;
        const DELETED = 1 << 12;
        /// Named from its parent's scope too: a member of an unscoped enum or of an anonymous union.
        const TRANSPARENT = 1 << 14;
        /// Exported from its module. On an import, passed on to importers.
        const EXPORTED = 1 << 16;
        /// An import that names a module and not a file.
        const MODULE = 1 << 17;
        /// Its type is that of its body's `results`: `auto`, or a macro that is an expression.
        const INFERRED = 1 << 19;
        /// A macro with parameters.
        const FUNCTION_LIKE = 1 << 20;
        /// A function that a test macro defines. Its `qualifier` may name a fixture class.
        const TEST = 1 << 22;
        /// Says `override` or `final`.
        const OVERRIDE = 1 << 25;
        /// Code that is read or written like data.
        const PROPERTY = 1 << 31;
        /// Named from every file of its language with no import.
        const GLOBAL = 1 << 32;
        /// A type that a class fits by having its members, without naming it.
        const STRUCTURAL = 1 << 33;
        /// A member that a class may leave out and still fit its interface.
        const OPTIONAL = 1 << 48;
        /// A member that only its own class may name.
        const PRIVATE = 1 << 56;
        /// A type of its own that is made of the type `ty`, and no alias of it.
        const NOMINAL = 1 << 26;
        /// A field whose own members are named through the object that holds it, too.
        const EMBEDDED = 1 << 27;
        /// Made by the expansion of a macro.
        const SUPPLIED = 1 << 55;
        /// Has a parameter that only some builds have.
        const CONFIGURED = 1 << 58;
        /// An import that gives all files beside and below it all the macros of another.
        const BRINGS_MACROS = 1 << 59;
        /// A macro that makes other names out of its arguments.
        const PASTES = 1 << 63;
    }
}

impl Flags {
    /// A flag of one language. Any bit will do that no shared flag has.
    pub const fn own(bit: u32) -> Flags {
        assert!(Flags::all().bits() & 1 << bit == 0, "a shared flag has this bit");
        Flags::from_bits_retain(1 << bit)
    }
}
