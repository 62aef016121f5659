//! Lowers the code that repair set aside, such as an `#if` arm that opens a brace and does not close it.
//! It has no syntax tree, so each of its lines is an opaque statement that reads the locals it names.

use super::Lowering;
use crate::flow::{Arm, Lines, OpId};

impl Lowering<'_> {
    /// The asides that stood before an offset of the repaired text and are not lowered yet. They may not run.
    pub(super) fn asides_before(&mut self, offset: usize) -> OpId {
        let (due, later) = self.asides.split_at(self.asides.partition_point(|aside| aside.offset < offset));
        self.asides = later;
        let mut statements = Vec::new();
        for aside in due {
            let mut start = aside.source.start;
            for line in self.source.get(aside.source.clone()).unwrap_or_default().split_inclusive('\n') {
                statements.extend(self.opaque_line(line, start));
                start += line.len();
            }
        }
        if statements.is_empty() {
            return OpId::NOTHING;
        }
        let body = self.flow.sequence(statements);
        self.flow.choice(vec![Arm { test: OpId::NOTHING, body }], OpId::NOTHING)
    }

    fn opaque_line(&mut self, line: &str, start: usize) -> Option<OpId> {
        let position = self.repaired.source_position(start);
        let words = line.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
        words.clone().next()?;
        let locals: Vec<&str> = words.filter(|word| self.flow.local(word).is_some()).collect();
        let reads = locals.into_iter().map(|name| self.flow.read(name, position)).collect();
        let opaque = self.flow.opaque(reads);
        Some(self.flow.statement(Lines::new(position.line, position.line), opaque))
    }
}
