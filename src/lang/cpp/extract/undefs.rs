//! Follows a file's own `#undef`s: which of its macros they end, and which uses come after one.

use rustc_hash::FxHashMap;

use crate::facts::{Flags, Name, Position};
use crate::lang::cpp::flags::{ENDED, UNDEFINES};
use crate::lang::cpp::preprocess::{Directive, DirectiveKind};

#[derive(Default)]
pub struct Undefs<'a> {
    /// For each name that the file undefines, its `#define`s and `#undef`s in order.
    histories: FxHashMap<Name, Vec<&'a Directive>>,
    includes: Vec<Position>,
}

impl<'a> Undefs<'a> {
    pub fn new(directives: &'a [Directive]) -> Undefs<'a> {
        let histories = directives.iter().filter(|it| is_undef(it)).map(|it| (it.name, Vec::new())).collect();
        let mut undefs = Undefs { histories, includes: Vec::new() };
        for directive in directives {
            match (&directive.kind, undefs.histories.get_mut(&directive.name)) {
                (DirectiveKind::Include { .. }, _) => undefs.includes.push(directive.position),
                (DirectiveKind::Define { .. } | DirectiveKind::Undefine, Some(history)) => {
                    history.push(directive)
                }
                _ => {}
            }
        }
        undefs
    }

    /// The flags of a `#define` or an `#undef`. `None` for an `#undef` that tells other files nothing.
    pub fn flags(&self, directive: &Directive) -> Option<Flags> {
        let history = self.histories.get(&directive.name).map_or(&[][..], Vec::as_slice);
        if is_undef(directive) {
            return (history.len() == 1).then_some(UNDEFINES | Flags::HIDDEN);
        }
        let later = &history[history.partition_point(|other| other.position <= directive.position)..];
        let mut ends = later.iter().take(MAX_STEPS).filter(|other| is_undef(other));
        Some(if ends.any(|end| encloses(end.condition, directive.condition)) {
            ENDED
        } else {
            Flags::empty()
        })
    }

    pub fn has(&self, name: Name) -> bool {
        self.histories.contains_key(&name)
    }

    /// Whether a name is surely no macro at a place inside the arms `condition`.
    pub fn is_undefined(&self, name: Name, position: Position, condition: Name) -> bool {
        let Some(history) = self.histories.get(&name) else { return false };
        let earlier = &history[..history.partition_point(|other| other.position < position)];
        // A later header may define it again, though hardly one that is named like a function.
        let may_return = |end: &Directive| {
            let next = self.includes.get(self.includes.partition_point(|&include| include < end.position));
            !name.contains(char::is_lowercase) && next.is_some_and(|&include| include < position)
        };
        let is_compiled = |end: &Directive| {
            let guard = format!("+defined({name})");
            let around = end
                .condition
                .strip_suffix(&guard)
                .map_or(end.condition, |around| Name::new(around.trim_end()));
            encloses(around, condition)
        };
        earlier.last().is_some_and(|last| is_undef(last) && is_compiled(last) && !may_return(last))
    }
}

/// A definition is weighed against this many later directives, which bounds the work.
const MAX_STEPS: usize = 16;

fn is_undef(directive: &Directive) -> bool {
    matches!(directive.kind, DirectiveKind::Undefine)
}

/// Whether the arms `outer` are compiled whenever `inner` are.
fn encloses(outer: Name, inner: Name) -> bool {
    outer.lines().all(|arm| inner.lines().any(|other| other == arm))
}
