//! Follows the `#if` arms that are open at each point of a file, and how likely each is compiled.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::condition::{MacroState, evaluate, number, platform_macro};
use super::directive::{Line, Test};
use crate::facts::Name;

/// A condition names this many tests at most, so that a long `#elif` chain costs linear space.
const MAX_CONDITION_LINES: usize = 64;

/// Whether this platform compiles an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Chance {
    Never,
    /// Only with a macro that is not known to be defined.
    Unlikely,
    Likely,
    Always,
}

impl Chance {
    fn opposite(self) -> Chance {
        match self {
            Chance::Never => Chance::Always,
            Chance::Unlikely => Chance::Likely,
            Chance::Likely => Chance::Unlikely,
            Chance::Always => Chance::Never,
        }
    }
}

struct Group {
    /// How many tests the groups around it have.
    outer_tests: usize,
    /// That no arm so far is taken.
    remaining: Chance,
    own: Chance,
    /// With the groups around it.
    overall: Chance,
    is_guard: bool,
}

pub(super) struct Arms<'a> {
    is_cpp: bool,
    groups: Vec<Group>,
    tests: Vec<Test>,
    defined: FxHashMap<&'a str, MacroState>,
    may_open_guard: bool,
}

impl<'a> Arms<'a> {
    pub fn new(is_cpp: bool) -> Arms<'a> {
        Arms {
            is_cpp,
            groups: Vec::new(),
            tests: Vec::new(),
            defined: FxHashMap::default(),
            may_open_guard: true,
        }
    }

    /// Code has been seen, so no later `#ifndef` is the include guard.
    pub fn note_code(&mut self) {
        self.may_open_guard = false;
    }

    pub fn chance(&self) -> Chance {
        self.groups.last().map_or(Chance::Always, |group| group.overall)
    }

    /// The chance of the innermost arm, given that its group is reached.
    pub fn own_chance(&self) -> Chance {
        self.groups.last().map_or(Chance::Always, |group| group.own)
    }

    /// Whether the innermost arm is an `#if 0`, or the `#else` of an `#if 1`.
    pub fn is_switched_off(&self) -> bool {
        let own =
            self.groups.last().and_then(|group| self.tests.get(group.outer_tests..)).unwrap_or_default();
        own.iter()
            .any(|test| matches!((test.text.as_str(), test.holds), ("0" | "false", true) | ("1", false)))
    }

    pub fn condition(&self) -> Name {
        let mut text = String::new();
        for test in self.tests.iter().take(MAX_CONDITION_LINES) {
            text.extend([if test.holds { "\n+" } else { "\n-" }, &test.text]);
        }
        Name::new(text.trim_start())
    }

    /// Takes in a directive. Returns whether it showed the open arm to be the include guard.
    pub fn apply(&mut self, line: &Line<'a>) -> bool {
        match line {
            Line::If(test) => {
                let always = Chance::Always;
                let outer_tests = self.tests.len();
                self.groups.push(Group {
                    outer_tests,
                    remaining: always,
                    own: always,
                    overall: always,
                    is_guard: false,
                });
                self.start_arm(Some(test));
            }
            Line::Elif(test) => self.start_arm(Some(test)),
            Line::Else => self.start_arm(None),
            Line::Endif => {
                let outer_tests = self.groups.pop().map_or(0, |group| group.outer_tests);
                self.tests.truncate(outer_tests);
            }
            Line::Define(definition) => {
                let value = if let [only] = definition.body[..] { number(only.text) } else { None };
                let is_flag = definition.params.is_none() && (definition.body.is_empty() || value == Some(1));
                let is_guard = is_flag && self.take_as_guard(definition.name);
                self.set(definition.name, MacroState::Defined(value));
                return is_guard;
            }
            Line::Undef(name) => self.set(name, MacroState::Undefined),
            Line::Include { .. } | Line::Other => {}
        }
        false
    }

    fn set(&mut self, name: &'a str, state: MacroState) {
        if self.chance() >= Chance::Likely {
            self.defined.insert(name, state);
        }
    }

    fn take_as_guard(&mut self, name: &str) -> bool {
        let ([group], [test], true) = (&mut self.groups[..], &self.tests[..], self.may_open_guard) else {
            return false;
        };
        let tested = test.text.strip_prefix("defined(").and_then(|rest| rest.strip_suffix(')'));
        if test.holds || tested != Some(name) {
            return false;
        }
        (group.is_guard, group.own, group.overall) = (true, Chance::Always, Chance::Always);
        self.tests.clear();
        true
    }

    fn start_arm(&mut self, test: Option<&Test>) {
        let holds = test.map_or(Chance::Always, |test| self.chance_of(test));
        let outer = self.groups.iter().rev().nth(1).map_or(Chance::Always, |group| group.overall);
        let Some(group) = self.groups.last_mut() else { return };
        if let Some(previous) = self.tests[group.outer_tests..].last_mut().filter(|_| !group.is_guard) {
            previous.holds = !previous.holds;
        }
        self.tests.extend(test.map(|test| Test { text: test.text.clone(), holds: test.holds }));
        group.own = group.remaining.min(holds);
        group.remaining = group.remaining.min(holds.opposite());
        group.overall = outer.min(group.own);
    }

    fn chance_of(&self, test: &Test) -> Chance {
        let known = |name: &str| match name {
            "__cplusplus" if self.is_cpp => MacroState::Defined(Some(202_002)),
            "__cplusplus" => MacroState::Undefined,
            "__STDC_VERSION__" if !self.is_cpp => MacroState::Defined(Some(201_710)),
            _ => platform_macro(name),
        };
        let assumed = |name: &str| match known(name) {
            MacroState::Unknown => self.defined.get(name).copied().unwrap_or(MacroState::Undefined),
            state => state,
        };
        let chance = match evaluate(&test.text, &mut |name| known(name)) {
            Some(true) => Chance::Always,
            Some(false) => Chance::Never,
            None if evaluate(&test.text, &mut |name| assumed(name)) == Some(false) => Chance::Unlikely,
            None => Chance::Likely,
        };
        if test.holds { chance } else { chance.opposite() }
    }
}
