//! Control flow, control dependence, reaching definitions and slices, within one function.
//!
//! A language lowers a body to a [`Form`] through a [`Builder`]; nothing here knows a language. The
//! form is wired into a graph of small steps, and [`Flow`] holds what the analyses find in it.

mod blocks;
mod builder;
mod cfg;
mod control;
mod dependence;
mod form;
mod layout;
mod nearby;
mod reaching;
mod slice;
mod steps;
#[cfg(test)]
mod tests;

use blocks::Blocks;
pub use builder::Builder;
pub use cfg::Mutations;
pub use control::{Arm, Loop, Try};
use dependence::ControlDependence;
pub use form::{Argument, Call, Form, Lines, OpId, Passing, Slot, VariableId};
pub use layout::Layout;
use reaching::Reaching;
pub use slice::{Cause, Direction, Reason, Slice};
use steps::Step;
pub use steps::{CallStep, Operand, StepId};

const MAX_STEPS: usize = 400_000;
const MAX_DEFINITIONS: usize = 20_000;
/// Bounds the recursion over a form. A block inside another is two to four operations deeper.
const MAX_DEPTH: usize = 2000;

/// Why a function is not analysed. Completes the sentence "the function has …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    #[error("more than {MAX_STEPS} operations")]
    Steps,
    #[error("more than {MAX_DEFINITIONS} definitions")]
    Definitions,
    #[error("operations nested more than {MAX_DEPTH} deep")]
    Depth,
    #[error("more dependences than the work limit allows")]
    Work,
}

/// One function's dependence graph.
pub struct Flow {
    steps: Vec<Step>,
    blocks: Blocks,
    reaching: Reaching,
    control: ControlDependence,
}

impl Flow {
    pub fn new(form: &Form, mutations: &Mutations) -> Result<Flow, TooLarge> {
        let (steps, edges) = cfg::wire(form, mutations)?;
        let blocks = Blocks::new(steps.len(), &edges);
        let reaching = Reaching::new(form, &steps, &blocks)?;
        let control = ControlDependence::new(&blocks)?;
        Ok(Flow { steps, blocks, reaching, control })
    }
}

/// What an analysis may still spend.
struct Work(usize);

impl Work {
    fn spend(&mut self, amount: usize) -> Result<(), TooLarge> {
        self.0 = self.0.checked_sub(amount).ok_or(TooLarge::Work)?;
        Ok(())
    }
}
