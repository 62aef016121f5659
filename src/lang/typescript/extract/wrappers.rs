//! Functions that a constant holds through a wrapper, as in `const save = useCallback(() => {…}, [])`.
//!
//! Such a function is declared under the constant's name, so that it has callers and callees of its own.

use super::{Context, Extractor, Field, Heading, Node, Syntax};
use crate::facts::{Kind, TermId};

/// The function inside a value, if calling the value runs it.
pub(super) fn wrapped_function(value: Node) -> Option<Node> {
    let call = Some(value.bare()).filter(|it| it.kind() == Syntax::Call)?;
    let callee = call.field(Field::Callee)?;
    let mut inner = call.field(Field::Arguments)?.first()?.bare();
    match callee.field(Field::Name).unwrap_or(callee).text() {
        "useMemo" if inner.kind() == Syntax::Arrow => inner = inner.field(Field::Body)?.bare(),
        "debounce" | "throttle" | "memoize" | "memo" | "forwardRef" => {}
        hook if hook.starts_with("use")
            && ["Callback", "Event", "Fn"].iter().any(|it| hook.ends_with(it)) => {}
        _ => return None,
    }
    if inner.is_function_value() { Some(inner) } else { wrapped_function(inner) }
}

impl<'t> Extractor<'t> {
    pub(super) fn through_wrappers(&mut self, heading: Heading<'t>, value: Node<'t>, function: Node<'t>) {
        let outer = self.wrapped.replace((function, heading.kind(Kind::Function)));
        self.expression(value);
        self.wrapped = outer;
    }

    pub(super) fn is_wrapped(&self, node: Node<'t>) -> bool {
        self.wrapped.as_ref().is_some_and(|(function, _)| *function == node)
    }

    /// A function that is written as a value.
    pub(super) fn function_value(&mut self, node: Node<'t>, context: Context) -> TermId {
        let Some((_, heading)) = self.wrapped.take_if(|(function, _)| *function == node) else {
            return self.lambda(node, context.expected);
        };
        let (block, name) = (heading.decl.parent, heading.decl.name);
        self.function(Heading { expected: context.expected, ..heading }, node);
        self.path_in(block, name)
    }
}
