//! What the files of such projects look like by custom.

use crate::lang::conventions::Conventions;

pub static CONVENTIONS: Conventions = Conventions {};
