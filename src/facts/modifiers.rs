//! The flags that only languages of classes and overloads have. See `resolve::infer::nominal`.

use super::Flags;

/// Seen by the classes that derive from its own.
pub const PROTECTED: Flags = Flags::own(2);
/// Seen within its package or its assembly.
pub const INTERNAL: Flags = Flags::own(4);
/// One of several parts of a type or of a method.
pub const PARTIAL: Flags = Flags::own(7);
/// A type that nothing derives from, or a method that nothing overrides.
pub const SEALED: Flags = Flags::own(8);
/// A method that takes the name of one of a base class, and does not override it.
pub const HIDES: Flags = Flags::own(10);
/// May be called as a member of its first parameter.
pub const EXTENSION: Flags = Flags::own(11);
/// The same, of that parameter's type and not of a value.
pub const TYPE_EXTENSION: Flags = Flags::own(13);
/// A type to which a generator may add members.
pub const ADDED_TO: Flags = Flags::own(15);
/// An import of all that its target holds.
pub const ON_DEMAND: Flags = Flags::own(18);
