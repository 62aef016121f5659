//! The flags of a declaration that only TypeScript and JavaScript have.

use crate::facts::Flags;

/// A `var`, which may be declared again.
pub const REDECLARABLE: Flags = Flags::own(2);
