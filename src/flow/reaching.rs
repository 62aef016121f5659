//! Reaching definitions, as a bit-set fixpoint over basic blocks.
//!
//! Writes are numbered by variable and then by step, so that a kill clears one range. The pairs of a
//! definition and a use can be quadratic in number; they are tested on demand, and never stored.

use std::collections::BTreeSet;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::blocks::{BlockId, Blocks};
use super::form::{Effect, Form, VariableId};
use super::steps::{EdgeKind, Step, StepId, StepKind};
use super::{Flow, MAX_DEFINITIONS, TooLarge, Work};

/// Bounds the bits of the table, and the pairs that one slice can test.
const MAX_CELLS: usize = 1 << 29;
/// Bounds the bits that the fixpoint moves.
const MAX_SWEPT: usize = MAX_CELLS * 7;
const CARRIERS: &[EdgeKind] = &[EdgeKind::Flow, EdgeKind::Exception];

pub(super) struct Reaching {
    /// The step of each write.
    writes: Vec<StepId>,
    /// For each variable, the numbers of its writes.
    numbers: Vec<Range<usize>>,
    reads: Vec<Vec<Read>>,
    /// For each block, the writes that reach its start.
    entering: Vec<FixedBitSet>,
}

#[derive(Clone)]
struct Read {
    step: StepId,
    /// The definitions in its own block that reach it.
    near: Range<usize>,
    /// Its block, if nothing in that kills what enters it.
    open: Option<BlockId>,
}

/// One write, as the fixpoint sees it.
#[derive(Clone)]
struct Transfer {
    kills: Range<usize>,
    defines: Option<usize>,
}

impl Reaching {
    pub fn new(form: &Form, steps: &[Step], blocks: &Blocks) -> Result<Reaching, TooLarge> {
        let mut counts = vec![0; form.variables.len()];
        for step in steps {
            if let StepKind::Write(target, _) = step.kind {
                counts[target.variable.index()] += 1;
            }
        }
        let total: usize = counts.iter().sum();
        if total > MAX_DEFINITIONS {
            return Err(TooLarge::Definitions);
        }
        let next_range = |end: &mut usize, count| Some(std::mem::replace(end, *end + count)..*end);
        let mut reaching = Reaching {
            writes: vec![0; total],
            reads: vec![Vec::new(); counts.len()],
            numbers: counts.into_iter().scan(0, next_range).collect(),
            entering: Vec::new(),
        };
        let transfers = reaching.number(steps, blocks);
        let pairs =
            reaching.reads.iter().zip(&reaching.numbers).map(|(reads, writes)| reads.len() * writes.len());
        Work(MAX_CELLS).spend(pairs.sum::<usize>().max(total * blocks.count()))?;
        reaching.entering = solve(blocks, &transfers, total)?;
        Ok(reaching)
    }

    /// Numbers the writes, settles what each read sees of its own block, and returns each block's writes.
    fn number(&mut self, steps: &[Step], blocks: &Blocks) -> Vec<Vec<Transfer>> {
        let mut transfers = vec![Vec::new(); blocks.count()];
        // For each variable, its latest block and what a read would see there.
        let start = |numbers: &Range<usize>| (0, numbers.start..numbers.start, true);
        let mut states: Vec<(BlockId, Range<usize>, bool)> = self.numbers.iter().map(start).collect();
        for (step, Step { kind, .. }) in steps.iter().enumerate() {
            let (StepKind::Read(occurrence) | StepKind::Write(occurrence, _)) = kind else { continue };
            let (variable, block) = (occurrence.variable.index(), blocks.of(step));
            let (latest, near, is_open) = &mut states[variable];
            if std::mem::replace(latest, block) != block {
                (near.start, *is_open) = (near.end, true);
            }
            let &StepKind::Write(_, effect) = kind else {
                self.reads[variable].push(Read { step, near: near.clone(), open: is_open.then_some(block) });
                continue;
            };
            let number = near.end;
            self.writes[number] = step;
            near.end += 1;
            *is_open &= effect == Effect::Amend;
            let (first, kills) = match effect {
                Effect::Amend => (near.start, 0..0),
                Effect::Replace => (number, self.numbers[variable].clone()),
                Effect::Unset => (near.end, self.numbers[variable].clone()),
            };
            near.start = first;
            transfers[block].push(Transfer { kills, defines: (effect != Effect::Unset).then_some(number) });
        }
        transfers
    }

    pub fn writes_of(&self, variable: VariableId) -> &[StepId] {
        &self.writes[self.numbers[variable.index()].clone()]
    }

    fn reaches(&self, number: usize, read: &Read) -> bool {
        (read.near.start <= number && number < read.near.end)
            || read.open.is_some_and(|block| self.entering[block].contains(number))
    }

    /// The writes that reach a read of the variable.
    pub fn definitions(&self, variable: VariableId, read: StepId) -> Vec<StepId> {
        let reads = &self.reads[variable.index()];
        let read = &reads[reads.partition_point(|it| it.step < read)];
        let candidates = if read.open.is_some() { &self.numbers[variable.index()] } else { &read.near };
        candidates
            .clone()
            .filter(|&number| self.reaches(number, read))
            .map(|number| self.writes[number])
            .collect()
    }

    /// The reads that a write of the variable reaches.
    pub fn uses(&self, variable: VariableId, write: StepId) -> impl Iterator<Item = StepId> {
        let number =
            self.numbers[variable.index()].start + self.writes_of(variable).partition_point(|&it| it < write);
        self.reads[variable.index()]
            .iter()
            .filter(move |read| self.reaches(number, read))
            .map(|read| read.step)
    }
}

/// Code that cannot run has chains of its own, but none into code that can.
fn solve(blocks: &Blocks, transfers: &[Vec<Transfer>], total: usize) -> Result<Vec<FixedBitSet>, TooLarge> {
    let is_live = reachable(blocks);
    let mut entering = vec![FixedBitSet::with_capacity(total); blocks.count()];
    let (mut is_due, mut leaving, mut work) =
        (vec![true; blocks.count()], FixedBitSet::new(), Work(MAX_SWEPT));
    while is_due.contains(&true) {
        work.spend(blocks.count() * usize::BITS as usize)?;
        for block in 0..blocks.count() {
            if !std::mem::take(&mut is_due[block]) {
                continue;
            }
            work.spend(total)?;
            leaving.clone_from(&entering[block]);
            for Transfer { kills, defines } in &transfers[block] {
                leaving.remove_range(kills.clone());
                leaving.extend(*defines);
            }
            for next in blocks.successors(block, CARRIERS).filter(|&next| is_live[block] || !is_live[next]) {
                is_due[next] |= !leaving.is_subset(&entering[next]);
                entering[next].union_with(&leaving);
            }
        }
    }
    Ok(entering)
}

fn reachable(blocks: &Blocks) -> FixedBitSet {
    let (mut seen, mut open) = (FixedBitSet::with_capacity(blocks.count()), vec![0]);
    while let Some(block) = open.pop() {
        crate::cancel::checkpoint();
        if !seen.put(block) {
            open.extend(blocks.successors(block, CARRIERS));
        }
    }
    seen
}

impl Flow {
    /// The line of each definition of these variables with the line of each use that it reaches, in order.
    pub fn chains(&self, variables: &[VariableId]) -> impl Iterator<Item = (u32, u32)> {
        let line = |step: StepId| match self.steps[step].kind {
            StepKind::Read(occurrence) | StepKind::Write(occurrence, _) => occurrence.position.line,
            _ => 0,
        };
        let writes = variables.iter().flat_map(|&variable| {
            self.reaching.writes_of(variable).iter().map(move |&write| (line(write), (variable, write)))
        });
        writes.into_group_map().into_iter().sorted().flat_map(move |(defined, writes)| {
            let uses = writes.into_iter().flat_map(|(variable, write)| self.reaching.uses(variable, write));
            uses.map(line).collect::<BTreeSet<_>>().into_iter().map(move |used| (defined, used))
        })
    }
}
