//! Whether a build compiles an `#if` arm, by its command, this platform and the project's own macros.

use super::Cpp;
use crate::facts::{Kind, Name, Term};
use crate::index::paths::Command;
use crate::index::{DeclRef, FileId};
use crate::lang::cpp::flags::{ENDED, UNDEFINES};
use crate::lang::cpp::preprocess::condition::{MacroState, evaluate, number, platform_macro};

/// Whether the arms around a declaration are compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Never,
    /// Only if the build defines something that the project does not.
    OnRequest,
    /// Unless the build defines something that the project does not.
    #[default]
    ByDefault,
    Always,
}

/// What a macro surely is, and what it is if the build defines no more than the project states.
pub(super) type States = (MacroState, MacroState);

/// A file as it is compiled: by itself, or as part of a file that includes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Inclusion {
    file: FileId,
    unit: FileId,
}

impl Cpp<'_, '_> {
    /// Whether a declaration is compiled for a use in `viewer`, inside the arms `assumed`.
    pub(super) fn verdict(&self, viewer: FileId, assumed: Name, decl: DeclRef) -> Verdict {
        let condition = self.decl(decl).condition;
        if condition.is_empty() {
            return Verdict::Always;
        }
        let unit = if self.view(viewer).sees(decl.file) { viewer } else { decl.file };
        self.fuel.remember(&self.memos.verdicts, (decl, unit, assumed), || {
            // `#ifndef X` around `#define X` gives `X` a default, and says nothing against it.
            let own_guard = format!("defined({})", self.decl(decl).name);
            let tests = arms(condition).filter(|&arm| arm != (false, own_guard.as_str()));
            let place = Inclusion { file: decl.file, unit };
            tests.map(|arm| self.arm_verdict(place, arm, assumed)).min().unwrap_or(Verdict::Always)
        })
    }

    /// Whether a plain build on this platform compiles the arms `condition` of a file.
    pub(super) fn is_built(&self, file: FileId, condition: Name) -> bool {
        self.arms_verdict(file, condition, Name::EMPTY) >= Verdict::ByDefault
    }

    /// Whether the arms `condition` of a file are compiled, given that the arms `assumed` are.
    pub(super) fn arms_verdict(&self, file: FileId, condition: Name, assumed: Name) -> Verdict {
        let verdicts =
            arms(condition).map(|arm| self.arm_verdict(Inclusion { file, unit: file }, arm, assumed));
        verdicts.min().unwrap_or(Verdict::Always)
    }

    fn arm_verdict(&self, place: Inclusion, (holds, test): (bool, &str), assumed: Name) -> Verdict {
        let assumption = |test: &str| arms(assumed).find(|arm| arm.1 == test).map(|(holds, _)| holds);
        let assumed_state = |name: &str, state| match assumption(&format!("defined({name})")) {
            Some(false) => MacroState::Undefined,
            Some(true) if !matches!(state, MacroState::Defined(_)) => MacroState::Defined(None),
            _ => state,
        };
        let state = |name: &str| assumed_state(name, self.macro_states(place, name).0);
        let by_default = |name: &str| assumed_state(name, self.macro_states(place, name).1);
        if !holds && assumption(test).is_none() && self.is_guard(place, test) {
            return Verdict::ByDefault;
        }
        match assumption(test).or_else(|| evaluate(test, &mut |name| state(name))) {
            Some(value) if value == holds => Verdict::Always,
            Some(_) => Verdict::Never,
            None if evaluate(test, &mut |name| by_default(name)) == Some(!holds) => Verdict::OnRequest,
            None => Verdict::ByDefault,
        }
    }

    /// Whether a test asks for a macro that nothing defines but the arm for its absence.
    fn is_guard(&self, place: Inclusion, test: &str) -> bool {
        let Some(name) = test.strip_prefix("defined(").and_then(|rest| rest.strip_suffix(')')) else {
            return false;
        };
        let is_inside = |decl: DeclRef| {
            decl.file == place.file && arms(self.decl(decl).condition).any(|arm| arm == (false, test))
        };
        let mut seen = self.macros_seen(place.file, Name::new(name)).peekable();
        seen.peek().is_some()
            && seen.all(is_inside)
            && given_states(&self.view(place.unit).command, name).is_none()
    }

    fn macros_seen(&self, viewer: FileId, name: Name) -> impl Iterator<Item = DeclRef> {
        let all = self.named(name).filter(|entry| entry.kind == Kind::Macro).map(|entry| entry.decl);
        all.filter(move |decl| self.view(viewer).sees_natively(decl.file))
    }

    fn macro_states(&self, place: Inclusion, name: &str) -> States {
        let given = given_states(&self.view(place.unit).command, name);
        match given {
            Some(states)
                if states.1 != MacroState::Undefined || platform_macro(name) != MacroState::Unknown =>
            {
                states
            }
            _ => {
                let name = Name::new(name);
                let own = self
                    .fuel
                    .remember(&self.memos.macro_states, (place, name), || self.own_states(place, name));
                own.or(given).unwrap_or_else(|| (MacroState::Unknown, self.usual_state(place, &name)))
            }
        }
    }

    /// What the project's own directives make of a macro.
    fn own_states(&self, place: Inclusion, name: Name) -> Option<States> {
        let verdict = |decl| self.verdict(place.unit, Name::EMPTY, decl);
        let seen_from = |viewer| -> Vec<DeclRef> {
            let is_left = |decl: &DeclRef| decl.file == place.file || !self.decl(*decl).has(ENDED);
            self.macros_seen(viewer, name).filter(is_left).collect()
        };
        let mut seen = seen_from(place.file);
        // What only the includer has may come before the include, or after.
        let mut is_steady = !seen.is_empty();
        if seen.is_empty() {
            seen = seen_from(place.unit);
        }
        let (ends, definitions): (Vec<DeclRef>, Vec<_>) =
            seen.iter().partition(|&&it| self.decl(it).has(UNDEFINES));
        let likeliest =
            definitions.iter().copied().max_by_key(|&decl| (verdict(decl), self.stable_order(decl)))?;
        if ends
            .iter()
            .any(|&end| verdict(end) >= Verdict::ByDefault && self.view(end.file).sees(likeliest.file))
        {
            return Some((MacroState::Unknown, MacroState::Undefined));
        }
        let value = |decl: DeclRef| match self.file(decl.file).outline().terms.get(self.decl(decl).ty) {
            Term::Name(digits) => digits.parse().ok(),
            _ => None,
        };
        let agrees =
            |&other: &DeclRef| verdict(other) < verdict(likeliest) || value(other) == value(likeliest);
        let state = MacroState::Defined(value(likeliest).filter(|_| definitions.iter().all(agrees)));
        is_steady &= !self.decl(likeliest).has(ENDED);
        Some(match verdict(likeliest) {
            Verdict::Always if is_steady => (state, state),
            Verdict::Always | Verdict::ByDefault => (MacroState::Unknown, state),
            Verdict::Never if is_steady => (MacroState::Undefined, MacroState::Undefined),
            Verdict::OnRequest | Verdict::Never => (MacroState::Unknown, MacroState::Undefined),
        })
    }

    /// What a current compiler says of a macro that the project never defines.
    fn usual_state(&self, place: Inclusion, name: &str) -> MacroState {
        let is_cpp = !self.is_c(place.unit);
        match name {
            "__cplusplus" if is_cpp => MacroState::Defined(Some(202_002)),
            "__STDC_VERSION__" if !is_cpp => MacroState::Defined(Some(201_710)),
            "__has_include" | "__has_builtin" | "__has_attribute" | "__has_cpp_attribute" => {
                MacroState::Unknown
            }
            _ if is_cpp && name.starts_with("__cpp_") => MacroState::Unknown,
            _ => MacroState::Undefined,
        }
    }
}

/// What a macro is before the first line, if the command or the platform says.
fn given_states(command: &Command, name: &str) -> Option<States> {
    let Some(define) = command.macros.get(name) else {
        let predefined = platform_macro(name);
        return (predefined != MacroState::Unknown).then_some((predefined, predefined));
    };
    let state = define.text.as_ref().map_or(MacroState::Undefined, |text| MacroState::Defined(number(text)));
    Some((if define.is_sure { state } else { MacroState::Unknown }, state))
}

/// Each arm of a condition: whether its test holds there, and the test.
pub(super) fn arms(condition: Name) -> impl Iterator<Item = (bool, &'static str)> {
    condition.as_str().lines().filter_map(|line| Some((line.starts_with('+'), line.get(1..)?)))
}

/// Whether a command may compile these arms on this platform, whatever the project's files define.
pub(super) fn is_native(condition: Name, command: &Command) -> bool {
    let mut given = |name: &str| given_states(command, name).map_or(MacroState::Unknown, |states| states.0);
    arms(condition).all(|(holds, test)| evaluate(test, &mut given) != Some(!holds))
}
