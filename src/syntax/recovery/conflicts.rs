//! Patches for the markers that a merge leaves.

use std::ops::Range;

use super::Patch;

/// The marker lines of one conflict.
struct Conflict {
    opening: Range<usize>,
    /// With the common ancestor's text before it, where that is shown.
    divider: Range<usize>,
    closing: Range<usize>,
}

/// One patch keeps both sides. The other keeps the first, for sides that each open or close a block.
pub(super) fn patches(text: &str) -> Vec<Patch> {
    let conflicts = conflicts(text);
    if conflicts.is_empty() {
        return Vec::new();
    }
    let markers = conflicts.iter().flat_map(|it| [&it.opening, &it.divider, &it.closing]).cloned();
    let patch = |blanked| Patch { blanked, gaps: markers.clone().collect(), ..Patch::default() };
    let second_sides = conflicts.iter().map(|it| it.divider.end..it.closing.start);
    vec![patch(markers.clone().collect()), patch(markers.clone().chain(second_sides).collect())]
}

fn conflicts(text: &str) -> Vec<Conflict> {
    let mut conflicts = Vec::new();
    let (mut opening, mut ancestor, mut divider) = (None, None, None);
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let range = start..start + line.trim_end().len();
        match line.get(..7) {
            Some("<<<<<<<") => (opening, ancestor, divider) = (Some(range), None, None),
            Some("|||||||") if divider.is_none() => ancestor = Some(start),
            Some("=======") if divider.is_none() => divider = Some(ancestor.unwrap_or(start)..range.end),
            Some(">>>>>>>") => {
                let found = opening.take().zip(divider.take());
                conflicts.extend(found.map(|(opening, divider)| Conflict {
                    opening,
                    divider,
                    closing: range,
                }));
            }
            _ => {}
        }
        start += line.len();
    }
    conflicts
}
