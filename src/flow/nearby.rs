//! What stands in for a slice in a function too large to analyse: nearby lines that share variables.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Direction;
use super::form::{Form, Lines, VariableId};

impl Form {
    /// How many lines on each side of a statement [`Form::nearby`] reads.
    pub const NEARBY_LINES: u32 = 200;

    /// Looking back, the nearest write of each variable that the lines read, and so on from there. Looking
    /// on, the reads of what they write. Both go by the order of the text, and know nothing of control.
    pub fn nearby(&self, seed: Lines, direction: Direction) -> Vec<(u32, VariableId)> {
        let is_back = direction == Direction::Back;
        let window = match direction {
            Direction::Back => Lines::new(seed.first.saturating_sub(Form::NEARBY_LINES), seed.last),
            Direction::Forward => Lines::new(seed.first, seed.last + Form::NEARBY_LINES),
        };
        let in_window =
            self.occurrences().filter(|(occurrence, _)| window.contains(occurrence.position.line));
        let by_line = in_window.into_group_map_by(|(occurrence, _)| occurrence.position.line);
        let mut lines = by_line.into_iter().sorted_by_key(|&(line, _)| line).collect_vec();
        if is_back {
            lines.reverse();
        }
        let (mut sought, mut found) = (FxHashSet::default(), Vec::new());
        for (line, occurrences) in lines {
            let variables = |writes: bool| occurrences.iter().filter(move |it| it.1 == writes).map(|it| it.0);
            let link = variables(is_back).find(|it| sought.contains(&it.variable) && !seed.contains(line));
            found.extend(link.map(|it| (line, it.variable)));
            if !seed.contains(line) {
                variables(true).for_each(|it| _ = sought.remove(&it.variable));
            }
            if link.is_some() || seed.contains(line) {
                sought.extend(variables(!is_back).map(|it| it.variable));
            }
        }
        found
    }
}
