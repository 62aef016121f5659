//! Groups steps into basic blocks, over which the analyses run.

use std::ops::Range;

use smallvec::SmallVec;

use super::steps::{Edge, EdgeKind, StepId};

/// The first is the entry, and the last holds the exit.
pub(super) type BlockId = usize;

pub(super) struct Blocks {
    /// Each block's first step, and then the number of steps.
    starts: Vec<StepId>,
    of_step: Vec<BlockId>,
    successors: Vec<SmallVec<[(BlockId, EdgeKind); 2]>>,
}

impl Blocks {
    pub fn new(step_count: usize, edges: &[Edge]) -> Blocks {
        let (mut is_led_to, mut is_cut) = (vec![false; step_count + 1], vec![false; step_count + 1]);
        for &Edge { from, to, kind } in edges {
            if kind == EdgeKind::Flow && to == from + 1 {
                is_led_to[to] = true;
            } else {
                (is_cut[from + 1], is_cut[to]) = (true, true);
            }
        }
        let starts: Vec<_> = (0..=step_count).filter(|&step| is_cut[step] || !is_led_to[step]).collect();
        let mut of_step = vec![0; step_count];
        for (block, ends) in starts.windows(2).enumerate() {
            of_step[ends[0]..ends[1]].fill(block);
        }
        let mut successors = vec![SmallVec::new(); starts.len() - 1];
        for edge in edges.iter().filter(|edge| starts[of_step[edge.to]] == edge.to) {
            successors[of_step[edge.from]].push((of_step[edge.to], edge.kind));
        }
        Blocks { starts, of_step, successors }
    }

    pub fn count(&self) -> usize {
        self.successors.len()
    }

    pub fn of(&self, step: StepId) -> BlockId {
        self.of_step[step]
    }

    pub fn steps(&self, block: BlockId) -> Range<StepId> {
        self.starts[block]..self.starts[block + 1]
    }

    pub fn last_step(&self, block: BlockId) -> StepId {
        self.starts[block + 1] - 1
    }

    pub fn successors(&self, block: BlockId, kinds: &[EdgeKind]) -> impl Iterator<Item = BlockId> {
        self.successors[block].iter().filter(|(_, kind)| kinds.contains(kind)).map(|&(to, _)| to)
    }
}
