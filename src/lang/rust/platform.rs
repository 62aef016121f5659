//! The predicates of `cfg`, and what this platform makes of them.

use std::env::consts::{ARCH, OS};
use std::sync::LazyLock;

use cfg_expr::targets::{ALL_BUILTINS, TargetInfo};
use cfg_expr::{Expression, Predicate};

/// The parser counts the operators of a list in one byte.
const MAX_OPERATORS: usize = 255;

/// The target that rustup installs by default here, whichever one cgd was built for.
static HOST: LazyLock<Option<&TargetInfo>> = LazyLock::new(|| {
    let is_here =
        |it: &&TargetInfo| it.arch.as_str() == ARCH && it.os.as_ref().is_some_and(|os| os.as_str() == OS);
    let is_of = |target: &TargetInfo, env| target.env.as_ref().is_some_and(|it| it.as_str() == env);
    let strangeness = |it: &&TargetInfo| {
        let vendor = it.vendor.as_ref().map(|vendor| vendor.as_str());
        let is_usual_vendor = matches!(vendor, None | Some("unknown" | "pc" | "apple"));
        (!is_usual_vendor, !is_of(it, "msvc"), !is_of(it, "gnu"), it.triple.as_str().len())
    };
    ALL_BUILTINS.iter().filter(is_here).min_by_key(strangeness)
});

/// The value of a predicate, given those of its parts. `None` stands for one that is not known.
pub fn evaluate(predicate: &str, part: impl FnMut(&Predicate) -> Option<bool>) -> Option<bool> {
    if predicate.matches('(').count() > MAX_OPERATORS {
        return None;
    }
    Expression::parse(predicate).ok()?.eval(part)
}

/// What the compiler says of a predicate in a debug build, whatever the project.
pub fn holds(predicate: &Predicate) -> Option<bool> {
    match predicate {
        Predicate::Target(target) => Some(target.matches((*HOST)?)),
        Predicate::DebugAssertions | Predicate::Flag("true") => Some(true),
        // Only a tool sets these.
        Predicate::Flag(
            "false" | "doc" | "docsrs" | "doctest" | "miri" | "clippy" | "fuzzing" | "kani" | "loom",
        ) => Some(false),
        _ => None,
    }
}

/// Whether the key of a `[target]` table means this platform. An empty one means all.
pub fn is_target(key: &str) -> Option<bool> {
    match key {
        "" => Some(true),
        _ if key.starts_with("cfg(") => evaluate(key, holds),
        triple => Some((*HOST)?.triple.as_str() == triple),
    }
}
