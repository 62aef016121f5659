//! The flags of a declaration that only C and C++ have.

use crate::facts::Flags;

/// A macro that its own file undefines again.
pub const ENDED: Flags = Flags::own(34);
/// An `#undef` of a macro from elsewhere, kept as a hidden macro.
pub const UNDEFINES: Flags = Flags::own(35);
/// A macro that stands for a list, and so for several arguments.
pub const SPREADS: Flags = Flags::own(36);
/// A definition that the linker drops if there is another.
pub const WEAK: Flags = Flags::own(37);
/// A class with a `using` that takes over the constructors of a base.
pub const INHERITS_CONSTRUCTORS: Flags = Flags::own(38);
/// A function template that some arguments rule out, by `enable_if` or a constraint.
pub const CONSTRAINED: Flags = Flags::own(39);
/// Cannot be named from another translation unit: `static`, or in an anonymous namespace.
pub const INTERNAL: Flags = Flags::own(2);
/// Says `virtual`, `override` or `final`.
pub const VIRTUAL: Flags = Flags::own(4);
/// A method qualified with `&`.
pub const LVALUE: Flags = Flags::own(7);
/// A method qualified with `&&`.
pub const RVALUE: Flags = Flags::own(8);
/// `operator T()`. Its `ty` is `T`.
pub const CONVERSION: Flags = Flags::own(10);
pub const EXPLICIT: Flags = Flags::own(11);
/// A function declared as a friend. Its `scope` is the enclosing namespace.
pub const FRIEND: Flags = Flags::own(13);
/// An inline namespace.
pub const INLINE: Flags = Flags::own(15);
/// An include in angle brackets.
pub const SYSTEM: Flags = Flags::own(18);
/// A macro that does nothing: it is empty, or a constant that ignores its parameters.
pub const STUB: Flags = Flags::own(21);
/// A function whose parameters the language does not check: C's `f()`, or an old-style list.
pub const UNPROTOTYPED: Flags = Flags::own(23);
/// A template, even one with no parameters of its own.
pub const TEMPLATE: Flags = Flags::own(24);
/// An enum that does not convert to a number.
pub const SCOPED: Flags = Flags::own(30);
/// A field that is not `const` even in a constant.
pub const MUTABLE: Flags = Flags::own(29);
/// A field that its own declaration gives a value.
pub const INITIALISED: Flags = Flags::own(40);
/// A class that lets others name its private members.
pub const BEFRIENDS: Flags = Flags::own(57);
