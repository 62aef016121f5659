//! Which lines are each statement's, and which others a set of lines needs to read as code.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::form::{Form, Lines, Occurrence, Op, OpId, VariableId};
use crate::facts::Name;

/// A statement has its first line, and those of its others that no statement inside it has.
pub struct Layout {
    own_lines: FxHashMap<OpId, Vec<u32>>,
}

impl Layout {
    pub fn new(form: &Form) -> Layout {
        let spans = form.statements().sorted_by_key(|(_, lines)| (lines.first, Reverse(lines.last)));
        let groups = spans.chunk_by(|&(_, lines)| lines);
        let groups = groups.into_iter().map(|(lines, group)| (lines, group.map(|(id, _)| id).collect_vec()));
        let groups = groups.collect_vec();
        let mut own_lines = FxHashMap::default();
        for (index, (lines, ids)) in groups.iter().enumerate() {
            let later = groups[index + 1..].iter().map(|&(inner, _)| inner);
            let (mut own, mut next) = (vec![lines.first], lines.first + 1);
            for inner in later.take_while(|inner| inner.first < lines.last).filter(|it| it.last < lines.last)
            {
                own.extend(next..inner.first);
                next = next.max(inner.last + 1);
            }
            own.extend(next..=lines.last);
            own_lines.extend(ids.iter().map(|&id| (id, own.clone())));
        }
        Layout { own_lines }
    }

    /// In order, and never empty.
    pub fn lines(&self, statement: OpId) -> &[u32] {
        &self.own_lines[&statement]
    }

    pub fn statements_at(&self, line: u32) -> Vec<OpId> {
        let found = self.own_lines.iter().filter(|(_, lines)| lines.binary_search(&line).is_ok());
        found.map(|(&id, _)| id).sorted_by_key(|id| id.0).collect()
    }
}

impl Form {
    pub fn statements(&self) -> impl Iterator<Item = (OpId, Lines)> {
        self.ops.iter().enumerate().filter_map(|(index, op)| match *op {
            Op::Statement { lines, .. } => Some((OpId(index as u32), lines)),
            _ => None,
        })
    }

    /// Each place where a variable is spelt, and whether it is written there.
    pub(super) fn occurrences(&self) -> impl Iterator<Item = (Occurrence, bool)> {
        self.ops.iter().filter_map(|op| match *op {
            Op::Read(occurrence) => Some((occurrence, false)),
            Op::Write { target, .. } => Some((target, true)),
            _ => None,
        })
    }

    /// Each variable with its name and the first line that spells it.
    pub fn named_variables(&self) -> Vec<(VariableId, Name, u32)> {
        let places =
            self.occurrences().map(|(occurrence, _)| occurrence).sorted().unique_by(|it| it.variable);
        places.map(|it| (it.variable, self.variable(it.variable).name, it.position.line)).collect()
    }

    pub fn first_variable_on(&self, line: u32) -> Option<Name> {
        let first = self
            .occurrences()
            .map(|(occurrence, _)| occurrence)
            .filter(|it| it.position.line == line)
            .min()?;
        Some(self.variable(first.variable).name)
    }

    /// The lines that declare the variables spelt on these.
    pub fn declarations(&self, lines: &BTreeSet<u32>) -> BTreeSet<u32> {
        let used = self.occurrences().filter(|(occurrence, _)| lines.contains(&occurrence.position.line));
        used.filter_map(|(occurrence, _)| Some(self.variable(occurrence.variable).declared?.line)).collect()
    }

    /// These lines, with the signature and the headers and braces around them.
    pub fn framed(&self, mut all: BTreeSet<u32>) -> BTreeSet<u32> {
        all.extend(self.signature.first..=self.signature.last);
        let mut waiting = self.frames.iter().sorted_by_key(|frame| frame.extent).collect_vec();
        loop {
            let before = waiting.len();
            waiting.retain(|frame| {
                let is_needed = all.range(frame.extent.first..=frame.extent.last).next().is_some();
                all.extend((frame.shown.first..=frame.shown.last).filter(|_| is_needed));
                !is_needed
            });
            if waiting.len() == before {
                return all;
            }
            // One `} else {` brings in the next, in both directions.
            waiting.reverse();
        }
    }
}
