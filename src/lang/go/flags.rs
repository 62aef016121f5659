//! The flags of a declaration that only Go has.

use crate::facts::Flags;

/// An import that gives its package a name of its own choosing.
pub const RENAMED: Flags = Flags::own(2);
