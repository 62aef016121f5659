//! Wires the constructs that stop jumps on their way out: `try` and closures.

use std::mem;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{CfgBuilder, Jump};
use crate::flow::Try;
use crate::flow::form::{Label, OpId, VariableId};
use crate::flow::steps::{Edge, EdgeKind, StepId, StepKind, Value};

/// Where a region starts in the lists of jumps and of places.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    jumps: usize,
    places: usize,
}

impl CfgBuilder<'_> {
    pub(super) fn mark(&self) -> Mark {
        Mark { jumps: self.jumps.len(), places: self.places.len() }
    }

    /// Joins a region's jumps to its labels, and returns those that leave it.
    pub(super) fn settle(&mut self, start: Mark) -> Vec<Jump> {
        let places: FxHashMap<Label, StepId> = self.places.drain(start.places..).collect();
        let mut leaving = self.jumps.split_off(start.jumps);
        leaving.retain(|&Jump { label, from: (from, kind), value }| {
            let Some(&to) = places.get(&label) else { return true };
            self.edges.push(Edge { from, to, kind });
            self.steps[to].inputs.extend(value);
            false
        });
        leaving
    }

    /// A step where these jumps, and what comes before, arrive. It has the values that they carry.
    pub(super) fn arrive(&mut self, jumps: Vec<Jump>) -> StepId {
        self.exits.extend(jumps.iter().map(|jump| jump.from));
        self.plain(jumps.iter().filter_map(|jump| jump.value).collect())
    }

    pub(super) fn attempt(&mut self, parts: &Try) -> Value {
        if parts.finally == OpId::NOTHING {
            return self.handled(parts);
        }
        let (start, was_guarded) = (self.mark(), mem::replace(&mut self.is_guarded, true));
        let value = self.handled(parts);
        self.is_guarded = was_guarded;
        let by_label = self.settle(start).into_iter().into_group_map_by(|jump| jump.label);
        let normal = mem::take(&mut self.exits);
        for (label, jumps) in by_label.into_iter().sorted_by_key(|&(label, _)| label) {
            let value = Some(self.arrive(jumps));
            self.copy(parts.finally);
            self.jumps.extend(self.exits.drain(..).map(|from| Jump { label, from, value }));
        }
        self.exits = normal;
        self.copy(parts.finally);
        value
    }

    /// Each copy of a block has its own labels.
    fn copy(&mut self, block: OpId) {
        let start = self.mark();
        self.run(block);
        let leaving = self.settle(start);
        self.jumps.extend(leaving);
    }

    /// Whether a handler runs depends on what the body throws and on the calls that it makes.
    fn handled(&mut self, parts: &Try) -> Value {
        if parts.handlers.is_empty() {
            return self.run_all(&[parts.body, parts.otherwise]);
        }
        let entry = self.plain(Value::new());
        let (start, was_guarded) = (self.jumps.len(), mem::replace(&mut self.is_guarded, true));
        let mut value = self.run(parts.body);
        self.is_guarded = was_guarded;
        let thrown = self.jumps.extract_if(start.., |jump| jump.label == Label::THROW).collect();
        value.extend(self.run(parts.otherwise));

        let mut ends = mem::replace(&mut self.exits, vec![(entry, EdgeKind::Handling)]);
        let caught = self.arrive(thrown);
        for handler in &parts.handlers {
            let outcome = self.test(handler.test);
            outcome.branches.iter().for_each(|&branch| self.steps[branch].inputs.push(caught));
            self.exits = outcome.yes;
            value.extend(self.run(handler.body));
            ends.append(&mut mem::replace(&mut self.exits, outcome.no));
        }
        let unhandled = self.plain(Value::new());
        if !parts.catches_all {
            let from = (unhandled, EdgeKind::Exception);
            self.jumps.push(Jump { label: Label::THROW, from, value: Some(caught) });
        }
        ends.push((unhandled, EdgeKind::Handling));
        self.exits = ends;
        value
    }

    /// Wired as a loop that runs any number of times, so its writes kill nothing outside it.
    pub(super) fn closure(&mut self, body: OpId, first_own: VariableId) -> Value {
        let (head, start) = (self.plain(Value::new()), self.mark());
        let outer = (mem::take(&mut self.is_guarded), self.closure_outputs.replace(Value::new()));
        self.run(body);
        let leaving = self.settle(start);
        let from = self.arrive(leaving);
        self.edges.push(Edge { from, to: head, kind: EdgeKind::Flow });
        self.exits = vec![(head, EdgeKind::Flow)];
        self.is_guarded = outer.0;

        let mut inputs = mem::replace(&mut self.closure_outputs, outer.1).unwrap_or_default();
        let is_captured = |id| id < first_own || self.form.variable(id).declared.is_none();
        inputs.extend((head..from).filter(
            |&step| matches!(self.steps[step].kind, StepKind::Read(read) if is_captured(read.variable)),
        ));
        smallvec![self.plain(inputs)]
    }
}
