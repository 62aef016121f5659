//! Decides whether one use of a macro is expanded, or reads better as it is written.

use super::lexer::{Kind, Token};
use super::macros::Shape;
use super::output::{Output, Place};
use super::tokens::Tokens;

pub(super) struct Use<'u, 'a> {
    /// The macro's name and its arguments.
    pub tokens: &'u [Token<'a>],
    pub next: &'u Token<'a>,
    /// All that comes before it.
    pub output: &'u Output<'a>,
    /// Whether it stands in another macro's expansion.
    pub is_nested: bool,
}

pub(super) fn needs_expansion(shape: Shape, used: &Use) -> bool {
    let (frame, next) = (&used.output.frame, used.next);
    let has_arguments = used.tokens.len() > 1;
    let is_item =
        |places: &[Place]| used.output.is_at_start() && places.contains(&frame.place) && used.ends_operand();
    match shape {
        Shape::Name if frame.in_expression || frame.place == Place::Block => {
            let holds_names =
                used.tokens.iter().all(|token| token.is_word() || matches!(token.text, "(" | "," | ")"));
            used.is_nested || next.is_word() || (holds_names && matches!(next.text, "(" | "[" | "::"))
        }
        Shape::Name => true,
        Shape::Pointer => next.text == "(",
        _ if has_arguments && used.declares_function() => false,
        Shape::Blank if has_arguments => !(is_item(&[Place::Block]) || used.is_operand()),
        Shape::Blank => !(is_item(&[Place::Enum, Place::List, Place::Brackets]) || used.is_value()),
        Shape::Declaration if has_arguments => !used.is_operand() || frame.place == Place::Brackets,
        Shape::Declaration => {
            let is_declared = next.text == ";" && used.output.head().token(0).text == "typedef";
            !(is_declared || is_item(&[Place::Enum]) || used.is_value())
        }
        Shape::Sequence => !(is_item(&[Place::Block]) && next.text == ";"),
        Shape::Fragment | Shape::Forward => true,
    }
}

impl Use<'_, '_> {
    fn ends_operand(&self) -> bool {
        let next = self.next;
        matches!(next.kind, Kind::Close | Kind::Operator)
            && !next.is_pointer()
            && !matches!(next.text, "::" | "~")
    }

    fn is_operand(&self) -> bool {
        let previous = self.output.last();
        let wants_operand =
            matches!(previous.kind, Kind::Open | Kind::Operator | Kind::Control) && !previous.is_pointer();
        self.output.frame.in_expression && wants_operand && self.ends_operand()
    }

    /// Whether it can only be a value, and so is a namesake of the macro.
    fn is_value(&self) -> bool {
        self.ends_operand()
            && match self.output.last().text {
                "=" => self.output.frame.in_expression,
                previous => matches!(previous, "==" | "!=" | "return" | "case" | "::" | "|"),
            }
    }

    /// A function may share its name with the macro that stands in for it in another arm.
    fn declares_function(&self) -> bool {
        let previous = self.output.last();
        let follows_type = previous.is_pointer()
            || matches!(previous.kind, Kind::Name | Kind::Type)
            || previous.text == "::";
        follows_type && !self.tokens[0].is_macro_like() && matches!(self.next.text, ";" | "{")
    }
}
