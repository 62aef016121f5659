//! Qt: the members that `SIGNAL`, `SLOT` and `Q_PROPERTY` name.

use std::sync::LazyLock;

use regex::Regex;

use super::Extractor;
use super::frame::TermList;
use super::grammar::{Node, Syntax};
use crate::facts::{Access, Name, Origin, Position, Site, Term, TermId};

/// Between the two parentheses that close a use.
const MAX_SPACES: usize = 4;
const MAX_USE_BYTES: usize = 400;

static MEMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(SIGNAL|SLOT)\s*\(\s*(\w+)\s*\(([^()]*)\)").expect("a valid pattern"));
static PROPERTY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^Q_PROPERTY\s*\([^()]*").expect("a valid pattern"));
static ACCESSOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(READ|WRITE|RESET|BINDABLE|NOTIFY|MEMBER)\s+(\w+)").expect("a valid pattern")
});

impl Extractor<'_> {
    /// Reads an argument that repair has made a string of. It is a member of the object before it.
    pub(super) fn qt_member(&mut self, argument: Node, earlier: &[TermId]) -> Option<TermId> {
        let is_supplied = argument.kind() == Syntax::String && !self.repaired.is_written(argument.start());
        let end = (is_supplied && argument.text() == "\"\"" && self.fragment.is_none() && !self.muted)
            .then(|| self.repaired.source_offset(argument.start()))?;
        let from = self.source.floor_char_boundary(end.saturating_sub(MAX_USE_BYTES));
        let start = ["SIGNAL", "SLOT"]
            .iter()
            .filter_map(|word| Some(from + self.source.get(from..end)?.rfind(word)?))
            .max()?;
        let parts = MEMBER
            .captures(self.source.get(start..)?)
            .filter(|it| end <= start + it[0].len() + MAX_SPACES)?;
        let (name, is_slot) = (parts.get(2)?, &parts[1] == "SLOT");
        let sites = &self.frame.builder.body.sites;
        let is_object = |&&it: &&TermId| {
            sites.last().is_none_or(|last| last.origin != Origin::Framework || last.term != it)
        };
        let object = earlier.last().filter(is_object).copied().unwrap_or_else(|| self.add(Term::This));
        let mut term = self.add(Term::Member { object, name: Name::new(name.as_str()), arrow: true });
        if is_slot {
            let unknown: TermList = parts[3]
                .split(',')
                .filter(|it| !matches!(it.trim(), "" | "void"))
                .map(|_| TermId::UNKNOWN)
                .collect();
            let args = self.list(&unknown);
            term = self.add(Term::Call { callee: term, args });
        }
        let (access, condition) =
            (if is_slot { Access::Call } else { Access::Address }, self.repaired.source_condition(start));
        self.qt_site(name.as_str(), start + name.start(), access, term, condition);
        Some(term)
    }

    pub(super) fn qt_property(&mut self, at: Position, condition: Name) {
        let start = self.repaired.source_offset_of(at);
        let Some(property) = self.source.get(start..).and_then(|rest| PROPERTY.find(rest)) else { return };
        for name in ACCESSOR.captures_iter(property.as_str()).filter_map(|parts| parts.get(2)) {
            let term = self.add(Term::Name(Name::new(name.as_str())));
            self.qt_site(name.as_str(), start + name.start(), Access::Read, term, condition);
        }
    }

    fn qt_site(&mut self, name: &str, source_offset: usize, access: Access, term: TermId, condition: Name) {
        let (name, position) = (Name::new(name), self.repaired.source_position(source_offset));
        self.frame.builder.body.sites.push(Site {
            name,
            access,
            term,
            condition,
            position,
            origin: Origin::Framework,
        });
    }
}
