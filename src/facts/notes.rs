//! What a file says about its declarations and its uses, beside them.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::{DeclId, Name};

/// An attribute, a decorator or an annotation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attribute {
    pub owner: DeclId,
    /// The last name of its path.
    pub name: Name,
    /// Those that are names, or strings without their quotes.
    pub arguments: ThinVec<Name>,
}

/// Lines whose code allows for a fault in its uses of a name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Guard {
    pub name: Name,
    pub first_line: u32,
    pub last_line: u32,
    pub allows: Allowance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Allowance {
    /// It tests whether there is a member of the name.
    Absence,
    /// It names the member in a way that privacy does not apply to.
    Privacy,
}
