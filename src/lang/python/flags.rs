//! The flags of a declaration that only Python has.

use crate::facts::Flags;

/// A class whose constructor is made from its fields, and by nothing else.
pub const RECORD: Flags = Flags::own(60);
/// A field with no default, which such a constructor must be given.
pub const REQUIRED: Flags = Flags::own(61);
