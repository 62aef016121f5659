//! Control flow, control dependence, reaching definitions and slices, within one function.
//!
//! A language lowers a body to a [`Form`] through a [`Builder`]; nothing here knows a language.

mod builder;
mod control;
mod form;

pub use builder::Builder;
pub use control::{Arm, Loop, Try};
pub use form::{Argument, Call, Form, Lines, OpId, Passing, Slot, VariableId};
