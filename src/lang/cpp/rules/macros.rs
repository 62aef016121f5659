//! Macros that stand in expressions: which definition a use means, and the type that it gives.

use super::Cpp;
use super::configuration::Pick;
use super::namespaces::Sight;
use super::overloads::Call;
use crate::facts::{Flags, Kind, Name, Term};
use crate::index::DeclRef;
use crate::name;
use crate::resolve::{Frame, Ty, Value};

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
        let definitions: Vec<DeclRef> = self
            .named(name)
            .filter(|entry| entry.kind == Kind::Macro && Some(entry.decl) != frame.owner)
            .map(|entry| entry.decl)
            .filter(|&decl| is_called || !self.decl(decl).has(Flags::FUNCTION_LIKE))
            .filter(|&decl| self.can_see(frame.file, decl, sight))
            .collect();
        self.pick(frame.file, condition, &definitions, &[])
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
