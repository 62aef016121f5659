//! The flags of a declaration that only C and C++ have.

use crate::facts::Flags;

/// A macro that its own file undefines again.
pub const ENDED: Flags = Flags::from_bits_retain(1 << 34);
/// An `#undef` of a macro from elsewhere, kept as a hidden macro.
pub const UNDEFINES: Flags = Flags::from_bits_retain(1 << 35);
/// A macro that stands for a list, and so for several arguments.
pub const SPREADS: Flags = Flags::from_bits_retain(1 << 36);
/// A definition that the linker drops if there is another.
pub const WEAK: Flags = Flags::from_bits_retain(1 << 37);
/// A class with a `using` that takes over the constructors of a base.
pub const INHERITS_CONSTRUCTORS: Flags = Flags::from_bits_retain(1 << 38);
/// A function template that some arguments rule out, by `enable_if` or a constraint.
pub const CONSTRAINED: Flags = Flags::from_bits_retain(1 << 39);
