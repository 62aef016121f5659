//! pytest and `unittest.mock`: the fixtures that a function offers or asks for, and what a patch names.

use super::{Extractor, name_of};
use crate::facts::leftovers::is_in_word;
use crate::facts::{Access, Name, Origin, Term, TermId, UnaryOp};
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::lang::python::pytest::FIXTURE;
use crate::resolve::offers::offer;
use crate::syntax::walk::Extent;

/// No module is nested deeper.
const MAX_PARTS: usize = 16;

impl Extractor<'_> {
    /// Reads the function that is open, and gives the value of each parameter that asks for a fixture.
    pub(super) fn fixtures_of(&mut self, whole: Node, function: Node) -> Vec<(Name, TermId)> {
        let own = function.field(Field::Name).map_or("", Node::text);
        let fixture =
            whole.decorators().find(|it| it.last_word() == "fixture" || it.callee_word() == "fixture");
        if let Some(decorator) = fixture {
            let name =
                decorator.keyword_argument("name").and_then(Node::string_content).map_or(own, Node::text);
            let start = function.start();
            self.walk.declare(
                offer(FIXTURE, name),
                Extent { whole: start..start, name: start, head: start..start },
            );
        } else if !own.starts_with("test") {
            return Vec::new();
        }
        self.used_fixtures(whole);
        let given = whole
            .decorators()
            .filter(|it| it.callee_word() == "parametrize" && it.keyword_argument("indirect").is_none());
        let given: Vec<&str> = given
            .filter_map(|it| it.arguments().next())
            .flat_map(|it| it.text().split(|it| !is_in_word(it)))
            .collect();
        let gives_mock = |it: &Node| match it.callee_word() {
            "patch" => it.positional_arguments().count() == 1 && it.keyword_argument("new").is_none(),
            "object" => it.positional_arguments().count() == 2 && it.keyword_argument("new").is_none(),
            _ => false,
        };
        let filled = usize::from(self.scope().is_class()) + whole.decorators().filter(gives_mock).count();
        let plain = function
            .parameters()
            .skip(filled)
            .filter(|it| it.field(Field::Value).is_none())
            .map(Node::parameter_pattern);
        let asking = plain.filter(|it| it.kind() == Syntax::Identifier && !given.contains(&it.text()));
        asking.map(|name| (name_of(name), self.request(name))).collect()
    }

    pub(super) fn used_fixtures(&mut self, whole: Node) {
        let marks = whole.decorators().filter(|it| it.callee_word() == "usefixtures");
        marks
            .flat_map(Node::arguments)
            .filter_map(Node::string_content)
            .for_each(|name| _ = self.request(name));
    }

    fn request(&mut self, name: Node) -> TermId {
        let operand = self.walk.add(Term::Name(name_of(name)));
        let fixture = self.walk.add(Term::Unary { op: UnaryOp::Macro, operand });
        self.walk.site_of(Origin::Framework, name_of(name), name.start(), Access::Call, fixture);
        fixture
    }

    /// Reads `patch("a.b.c")`, `patch.object(a, "b")`, and both forms of `monkeypatch.setattr`.
    pub(super) fn patched(&mut self, call: Node, arguments: &[TermId]) -> Option<()> {
        let written = call.field(Field::Value)?.text();
        let takes_path = call.callee_word() == "patch" || written.ends_with("patch.setattr");
        let takes_object =
            ["patch.object", "patch.setattr", "mocker.spy"].iter().any(|it| written.ends_with(it));
        let mut given = call.positional_arguments().filter(|_| takes_path || takes_object);
        let (text, mut term) = match given.next()?.string_content() {
            Some(path) if takes_path && path.text().contains('.') => (path, TermId::UNKNOWN),
            _ => (given.next().filter(|_| takes_object)?.string_content()?, *arguments.first()?),
        };
        let is_path = text.text().split('.').all(|part| !part.is_empty() && part.chars().all(is_in_word));
        let mut offset = text.start();
        for part in text.text().split('.').take(if is_path { MAX_PARTS } else { 0 }) {
            let name = Name::new(part);
            if term.is_known() {
                term = self.member(term, name);
                self.walk.site_of(Origin::Framework, name, offset, Access::Read, term);
            } else {
                term = self.walk.add(Term::Module(name));
            }
            offset += part.len() + 1;
        }
        Some(())
    }
}
