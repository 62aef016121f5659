//! The flags of a declaration that only Rust has.

use crate::facts::Flags;

/// A method that takes `&mut self`. One that takes `&self` is [`Flags::CONST`].
pub const BORROWS_MUTABLY: Flags = Flags::own(7);
/// A method that takes `self`.
pub const CONSUMES: Flags = Flags::own(8);
/// A type, a trait or an impl to which a macro may give members that the text does not show.
pub const OPEN: Flags = Flags::own(62);
/// On the setting of a macro: its input is expressions, statements and items.
pub const TAKES_CODE: Flags = Flags::own(49);
/// The same, but a bare name among them may be one that the macro declares or pastes.
pub const TAKES_CALLS: Flags = Flags::own(50);
/// On a `mod`: it says `#[macro_use]`, so its macros outlive it.
pub const KEEPS_MACROS: Flags = Flags::own(51);
