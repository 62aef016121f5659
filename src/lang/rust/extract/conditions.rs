//! The condition of each place in a file: the `cfg`s and the macros that it stands in.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Extractor;
use crate::facts::{Decl, Kind, Name, Term, TermId};
use crate::lang::rust::attributes::Attribute;
use crate::lang::rust::cfg::{self, Test};
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::syntax::walk::Extent;

/// More tests than people nest. It bounds the text of a condition.
const MAX_TESTS: usize = 24;

/// Each condition holds from its offset to the next one.
#[derive(Default)]
pub(super) struct Conditions(BTreeMap<usize, Name>);

impl Conditions {
    pub fn at(&self, offset: usize) -> Name {
        self.0.range(..=offset).next_back().map_or(Name::EMPTY, |(_, &condition)| condition)
    }

    /// For an offset past all others.
    pub fn start(&mut self, offset: usize, condition: Name) {
        self.0.insert(offset, condition);
    }

    pub fn add(&mut self, range: Range<usize>, test: Test) {
        if range.is_empty() {
            return;
        }
        for edge in [range.start, range.end] {
            self.0.insert(edge, self.at(edge));
        }
        for (_, condition) in self.0.range_mut(range).filter(|(_, it)| it.lines().count() < MAX_TESTS) {
            *condition = test.after(*condition);
        }
    }
}

impl Extractor<'_> {
    /// Notes what each `cfg` of a tree stands on, before any of that is read.
    pub(super) fn read_conditions(&mut self, root: Node) {
        if !root.text().contains("cfg") {
            return;
        }
        for parent in std::iter::once(root).chain(root.descendants()) {
            for demand in parent.field(Field::Body).into_iter().flat_map(inner_demands) {
                self.conditions.add(self.range(parent), Test::Cfg(&demand, true));
            }
            let mut pending = Vec::new();
            for child in parent.children() {
                if child.kind() == Syntax::Attribute {
                    pending.extend(demands(child));
                    continue;
                }
                let holds_own = matches!(parent.kind(), Syntax::Arm | Syntax::FieldValue | Syntax::Shorthand);
                for demand in pending.drain(..) {
                    self.conditions
                        .add(self.range(if holds_own { parent } else { child }), Test::Cfg(&demand, true));
                }
            }
        }
    }

    /// A `#![cfg]` at the top of a file is recorded once, where the files of its modules can find it.
    pub(super) fn read_file_condition(&mut self, root: Node) {
        let condition =
            inner_demands(root).take(MAX_TESTS).fold(Name::EMPTY, |all, it| Test::Cfg(&it, true).after(all));
        if !condition.is_empty() {
            self.setting(Decl { name: cfg::file_key(), condition, ..Decl::default() }, root);
        }
    }

    /// Declares something that only steers lookups.
    pub(super) fn setting(&mut self, decl: Decl, at: Node) {
        let start = self.start(at);
        let extent = Extent { whole: start..start, name: start, head: start..start };
        self.walk.declare(Decl { kind: Kind::Setting, ..decl }, extent);
    }

    /// Binds a variable. After two `let`s of one name under two `cfg`s, either may be meant, so it has no type.
    pub(super) fn bind_configured(&mut self, name: Name, at: Node, ty: TermId, value: TermId) -> TermId {
        let condition = self.condition(at);
        if condition.is_empty() {
            return self.walk.bind(name, ty, value);
        }
        let in_force = self.walk.builder().local(name);
        let has_twin = self.configured_locals.get(&name).is_some_and(|&(earlier, local)| {
            Some(local) == in_force
                && !condition.starts_with(earlier.as_str())
                && !cfg::rules_out_here(earlier)
        });
        let (ty, value) = if has_twin { Default::default() } else { (ty, value) };
        let local = self.walk.builder().bind(name, ty, value);
        self.configured_locals.insert(name, (condition, local));
        self.walk.add(Term::Local(local))
    }

    pub(super) fn condition(&self, node: Node) -> Name {
        self.conditions.at(self.start(node))
    }
}

fn inner_demands(list: Node) -> impl Iterator<Item = String> {
    let first = list.children().take_while(|child| child.kind() == Syntax::Ignored);
    first.filter(|child| child.text().starts_with('#')).flat_map(demands)
}

fn demands(attribute: Node) -> Vec<String> {
    if !attribute.text().contains("cfg") {
        return Vec::new();
    }
    Attribute::all_in(attribute.text()).iter().filter_map(Attribute::demand).collect()
}
