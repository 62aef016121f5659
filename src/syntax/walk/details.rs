//! What the terms of a body leave out because no type depends on it, such as the text of a string.
//!
//! Frameworks read these once the walk is over. They are not stored.

use std::ops::Range;

use super::Walk;
use crate::facts::{DeclId, LocalId, Name, Term, TermId};
use crate::syntax::body::TermList;

/// A longer list is a table of data.
pub const MAX_ITEMS: usize = 256;

pub enum Detail {
    /// What stands between a string's quotes.
    Text(Range<usize>),
    /// A template, or texts that are added together.
    Join(Vec<Piece>),
    List(Vec<TermId>),
    /// A field with no name is spread into it.
    Record(Vec<(Name, TermId)>),
    /// It has the value of another term.
    Same(TermId),
    Awaited(TermId),
    /// Each item of a list in turn.
    Item(TermId),
    /// The first, or the second if the first is empty.
    Or(TermId, TermId),
    /// The first, or the second if the first is not given.
    Defaulted(TermId, TermId),
    Lambda(Box<Lambda>),
    /// Where a call ends.
    End(usize),
}

pub enum Piece {
    Text(Range<usize>),
    Value(TermId),
}

#[derive(Default)]
pub struct Lambda {
    pub name: Name,
    pub range: Range<usize>,
    pub results: TermList,
    parameter_count: u32,
}

#[derive(Clone, Copy)]
pub enum Source {
    Parameter {
        /// Where its lambda starts. `None` for a parameter of the body's owner.
        lambda: Option<usize>,
        index: u32,
        default: TermId,
    },
    /// A copy of a local of another body.
    Captured(Option<DeclId>, LocalId),
}

#[derive(Default)]
pub struct Details {
    pub of_terms: Vec<(TermId, Detail)>,
    pub of_locals: Vec<(LocalId, Source)>,
    /// Each place that is assigned, and its new value, in source order.
    pub assignments: Vec<(TermId, TermId)>,
    /// Each annotation as a call, and where its name stands.
    pub annotations: Vec<(TermId, usize)>,
    /// The owner, as a function: what it returns, or is initialised with.
    pub own: Lambda,
    /// The body whose terms those results are, if it is another.
    pub lender: Option<Option<DeclId>>,
    lambdas: Vec<Lambda>,
}

impl Details {
    fn function(&mut self) -> &mut Lambda {
        self.lambdas.last_mut().unwrap_or(&mut self.own)
    }
}

impl Walk<'_> {
    pub(super) fn details(&mut self) -> &mut Details {
        &mut self.top_mut().details
    }

    /// Gives back the term, which must stand for no other expression.
    pub fn describe(&mut self, term: TermId, detail: Detail) -> TermId {
        if term > TermId::EMPTY {
            self.details().of_terms.push((term, detail));
        }
        term
    }

    /// Describes a string literal, given with its prefix and its quotes.
    pub fn describe_string(&mut self, term: TermId, literal: &str, start: usize) -> TermId {
        let Some(open) = literal.find(['"', '\'', '`']) else { return term };
        let quote = char::from(literal.as_bytes()[open]);
        let inside = literal[open..].trim_start_matches(quote);
        let start = start + literal.len() - inside.len();
        let length = inside.trim_end_matches('#').trim_end_matches(quote).len();
        self.describe(term, Detail::Text(start..start + length))
    }

    /// A term of the type of `like` for `left + right`, if that may be a text.
    pub fn sum(&mut self, like: TermId, left: TermId, right: TermId) -> TermId {
        let is_number = |term| matches!(self.term(term), Term::Literal { .. });
        if is_number(left) || is_number(right) {
            return like;
        }
        let term = self.add(self.term(like));
        self.describe(term, Detail::Join(vec![Piece::Value(left), Piece::Value(right)]))
    }

    pub fn open_lambda(&mut self, name: Name, range: Range<usize>) {
        self.details().lambdas.push(Lambda { name, range, ..Lambda::default() });
    }

    pub fn close_lambda(&mut self, term: TermId) -> TermId {
        let lambda = self.details().lambdas.pop().unwrap_or_default();
        self.describe(term, Detail::Lambda(lambda.into()))
    }

    /// Notes the next parameter of the innermost function.
    pub fn parameter(&mut self, local: TermId, default: TermId) {
        let Term::Local(local) = self.term(local) else { return };
        let details = self.details();
        let (lambda, function) = (details.lambdas.last().map(|it| it.range.start), details.function());
        let source = Source::Parameter { lambda, index: function.parameter_count, default };
        function.parameter_count += 1;
        details.of_locals.push((local, source));
    }

    /// Notes what the innermost function returns, or what the open variable starts with.
    pub fn give(&mut self, value: TermId) {
        let results = &mut self.details().function().results;
        if value.is_known() && results.len() < results.inline_size() {
            results.push(value);
        }
    }

    /// Notes an assignment that makes no new local.
    pub fn assigned(&mut self, place: TermId, value: TermId) {
        self.details().assignments.push((place, value));
    }

    /// Notes an annotation or an attribute of the open declaration.
    pub fn annotate(&mut self, name: Name, whole: Range<usize>, arguments: &[TermId]) {
        let (callee, args) = (self.add(Term::Name(name)), self.list(arguments));
        let call = self.add(Term::Call { callee, args });
        self.describe(call, Detail::End(whole.end));
        self.details().annotations.push((call, whole.start));
    }
}
