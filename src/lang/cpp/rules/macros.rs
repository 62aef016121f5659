//! Macros that stand in expressions: which definition a use means, and the type that it gives.

use super::Cpp;
use super::conditions::Verdict;
use super::configuration::Pick;
use super::frame::Frame;
use super::namespaces::Sight;
use super::overloads::{Call, narrow};
use super::ty::{Ty, Value};
use crate::facts::{Flags, Kind, Name, Term, TermId, UnaryOp};
use crate::index::DeclRef;
use crate::lang::cpp::flags::{ENDED, SPREADS, UNDEFINES};
use crate::name;

impl Cpp<'_, '_> {
    /// The definition of the macro that a name is here, if it is one. A macro with parameters is
    /// one only where it `is_called`.
    pub(super) fn macro_named(
        &self,
        frame: &Frame,
        name: Name,
        is_called: bool,
        condition: Name,
        sight: Sight,
    ) -> Option<Pick> {
        let (ends, mut definitions): (Vec<DeclRef>, Vec<DeclRef>) = self
            .named(name)
            .filter(|entry| entry.kind == Kind::Macro && Some(entry.decl) != frame.owner)
            .map(|entry| entry.decl)
            .filter(|&decl| is_called || !self.decl(decl).has(Flags::FUNCTION_LIKE))
            .filter(|&decl| self.can_see(frame.file, decl, sight))
            .partition(|&decl| self.decl(decl).has(UNDEFINES));
        // The uses after a file's own `#undef` were marked when it was read.
        let ends = ends.into_iter().filter(|end| end.file != frame.file && sight != Sight::Plausible);
        let ends: Vec<(DeclRef, Verdict)> =
            ends.map(|end| (end, self.verdict(frame.file, condition, end))).collect();
        let is_ended = |decl: DeclRef| {
            let is_ended_by = |&(end, verdict): &(DeclRef, Verdict)| {
                verdict == Verdict::Always && self.view(end.file).sees(decl.file)
            };
            let is_in_macro = || frame.owner.is_some_and(|owner| self.decl(owner).kind == Kind::Macro);
            let is_left_behind =
                self.decl(decl).has(ENDED) && !is_in_macro() && !self.view(decl.file).sees(frame.file);
            decl.file != frame.file && (is_left_behind || ends.iter().any(is_ended_by))
        };
        definitions.retain(|&decl| !is_ended(decl));
        if definitions.len() > 1 && frame.owner.is_none_or(|owner| self.decl(owner).kind != Kind::Macro) {
            narrow(&mut definitions, |decl| !self.is_later(frame, decl));
        }
        let pick = self.pick(frame.file, condition, &definitions, &[])?;
        let may_be_ended =
            pick.best.file != frame.file && ends.iter().any(|&(_, verdict)| verdict >= Verdict::ByDefault);
        Some(Pick {
            is_sure: pick.is_sure && !may_be_ended && !self.is_seen_by_guess(frame.file, pick.best),
            ..pick
        })
    }

    /// Whether an argument may stand for any number of them: a pack, or a macro that is a list.
    pub(super) fn spreads(&self, frame: &Frame, argument: TermId) -> bool {
        let name = match self.term(frame, argument) {
            Term::Call { callee, .. } => self.term(frame, callee),
            other => other,
        };
        let Term::Name(name) = name else { return self.is_pack(frame, argument) };
        let stands_for_list = |decl: DeclRef| {
            let passes_one_on = || {
                let (own, results) = self.results_of(decl, None)?;
                Some(self.fuel.spend(|| results.iter().any(|&result| self.spreads(&own, result))))
            };
            Some(decl) != frame.owner && (self.decl(decl).has(SPREADS) || passes_one_on() == Some(true))
        };
        self.named(name).any(|entry| entry.kind == Kind::Macro && stands_for_list(entry.decl))
    }

    /// Whether an argument is a pack's expansion, or the further arguments of a macro.
    pub(super) fn is_pack(&self, frame: &Frame, argument: TermId) -> bool {
        match self.term(frame, argument) {
            Term::Unary { op: UnaryOp::Spread, .. } => true,
            Term::Local(local) => frame.owner.map(|owner| self.decl(owner)).is_some_and(|owner| {
                owner.kind == Kind::Macro
                    && owner.params.get(local.index()).is_some_and(|param| param.variadic)
            }),
            _ => false,
        }
    }

    /// The value of a macro without parameters.
    pub(super) fn macro_value(&self, frame: &Frame, name: Name) -> Value {
        let Some(pick) = self.macro_named(frame, name, false, Name::EMPTY, Sight::Included) else {
            return Value::default();
        };
        let own = Frame::of_decl(pick.best, None);
        let value = match self.term(&own, self.decl(pick.best).ty) {
            Term::Name(digits)
                if digits.starts_with(|first: char| first.is_ascii_digit() || first == '-') =>
            {
                Value::of(Ty::Builtin(name!("int")))
            }
            Term::Name(_) => self.value(&own, self.decl(pick.best).ty),
            _ => self.expansion_value(pick.best, &[]),
        };
        value.guessed_if(!pick.is_sure)
    }

    pub(super) fn macro_result(&self, call: &Call, name: Name) -> Option<Value> {
        let pick = self.macro_named(call.frame, name, true, Name::EMPTY, Sight::Included)?;
        let is_expression = self.decl(pick.best).flags.contains(Flags::FUNCTION_LIKE | Flags::INFERRED);
        is_expression
            .then(|| self.expansion_value(pick.best, &self.argument_values(call)).guessed_if(!pick.is_sure))
    }

    fn expansion_value(&self, definition: DeclRef, arguments: &[Value]) -> Value {
        let Some((frame, results)) = self.results_of(definition, None) else { return Value::default() };
        // A macro's parameters are its first locals.
        let params =
            frame.body.iter().flat_map(|body| body.local_ids()).take(self.decl(definition).params.len());
        for (param, argument) in params.zip(arguments) {
            frame.locals.set(param, argument.clone());
        }
        results.first().map(|&result| self.value(&frame, result)).unwrap_or_default()
    }
}
