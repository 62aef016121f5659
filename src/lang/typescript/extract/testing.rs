//! Jest, Vitest, Mocha, Playwright and their kin: each `it("title", …)` is a symbol.

use super::{Extractor, Field, Heading, Node, Syntax};
use crate::facts::{Flags, Kind, Name};
use crate::index::language::conventions::Words;

const TESTS: Words = Words("it test specify fit xit xtest");
const SUITES: Words = Words("describe suite context fdescribe xdescribe");
/// What may follow those, and still take a title.
const MODIFIERS: Words =
    Words("only skip todo each for concurrent sequential serial parallel fails failing fixme skipIf runIf");
/// A name lasts as long as the process.
const MAX_TITLE_BYTES: usize = 200;

/// A call that gives a function a title.
#[derive(Clone, Copy)]
pub(super) struct Titled<'t> {
    title: Node<'t>,
    pub function: Node<'t>,
    pub is_suite: bool,
}

impl<'t> Titled<'t> {
    pub fn of(call: Node<'t>) -> Option<Titled<'t>> {
        let mut arguments = call.field(Field::Arguments)?.children();
        let title = arguments.next().filter(|it| matches!(it.kind(), Syntax::String | Syntax::Template))?;
        let function = arguments.find(|it| it.is_function_value())?;
        let (first, links) = call.field(Field::Callee)?.links();
        let members = links
            .iter()
            .rev()
            .filter(|it| it.kind() == Syntax::Member)
            .filter_map(|it| it.field(Field::Name));
        let word = [first].into_iter().chain(members).map(Node::text).rfind(|word| !MODIFIERS.has(word))?;
        let is_runner = TESTS.has(first.text()) || SUITES.has(first.text()) || first.text() == "Deno";
        (is_runner && (TESTS.has(word) || SUITES.has(word))).then(|| Titled {
            title,
            function,
            is_suite: SUITES.has(word),
        })
    }

    pub fn title(self) -> &'t str {
        let quoted = self.title.text();
        let title = quoted
            .get(1..quoted.len().saturating_sub(1))
            .unwrap_or_default()
            .lines()
            .next()
            .unwrap_or_default();
        &title[..title.floor_char_boundary(MAX_TITLE_BYTES)]
    }
}

impl<'t> Extractor<'t> {
    /// Its scope is the titles of the groups around it.
    pub(super) fn test_case(&mut self, call: Node<'t>, test: Titled<'t>) {
        let title = test.title().replace("\\'", "'").replace("\\\"", "\"");
        let name = Name::new(if title.trim().is_empty() { "(untitled)" } else { &title });
        let mut heading = Heading { name_at: test.title.start(), ..Heading::named(name, call) }
            .kind(Kind::Test)
            .flags(Flags::TEST);
        heading.decl.scope = Name::new(&self.suites.join(" "));
        self.function(heading, test.function);
    }
}
