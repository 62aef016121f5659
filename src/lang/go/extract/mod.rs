//! Turns the syntax tree of a Go file into facts. Knows nothing of other files.
//!
//! | In the facts | Means |
//! |---|---|
//! | a scope | starts with the name of the package |
//! | a method's `qualifier` | its receiver's type, with the names that it gives the type parameters |
//! | an interface's `ty` | the types that it restricts a type parameter to |
//! | a type named `{n}` | a struct or an interface that has no name |
//! | `Term::Member` with an arrow | a key in a composite literal |
//! | `UnaryOp::Await`, `UnaryOp::Element` | what a channel gives, and the values of a round of `range` |
//! | a `Term::Unpack` that nothing uses | its value must be assignable to the type `pattern` |

mod declarations;
mod expressions;
mod literals;
mod statements;
mod types;

use super::builds;
use super::grammar::{self, Node, Syntax};
use super::manifests::Key;
use crate::facts::{Access, Facts, Name, Term, TermId};
use crate::index::language::{Refusal, Source};
use crate::syntax::walk::Walk;

pub(super) fn extract(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let tree = grammar::parse(text)?;
    let mut extractor =
        Extractor { walk: Walk::new(language, text), results: TermId::UNKNOWN, unnamed: 0, is_muted: false };
    let clause = tree.root().child(Syntax::PackageClause);
    let package = clause.and_then(Node::first).map_or("main", Node::text);
    extractor.walk.facts.setting(Key::Package.name(), &[package]);
    if let Some(constraint) = constraint(&text[..clause.map_or(0, Node::start)]) {
        extractor.walk.facts.setting(Key::Constraint.name(), &[&constraint]);
    }
    extractor.walk.name_scope(Name::new(package));
    for node in tree.root().children().filter(|node| node.kind() != Syntax::PackageClause) {
        extractor.statement(node);
    }
    super::http::FRAMEWORKS.read(&mut extractor.walk);
    Ok(extractor.walk.finish(&tree.errors))
}

/// The build constraint among the comments before a package clause.
fn constraint(head: &str) -> Option<String> {
    let comments = || head.lines().filter_map(|line| line.trim().strip_prefix("//"));
    let old: Vec<&str> = comments().filter_map(|line| line.trim_start().strip_prefix("+build ")).collect();
    let new = comments().find_map(|line| line.strip_prefix("go:build ")).map(str::to_owned);
    new.or_else(|| (!old.is_empty()).then(|| builds::from_old_lines(&old)))
}

struct Extractor<'t> {
    walk: Walk<'t>,
    /// The result type of the innermost function or closure.
    results: TermId,
    /// How many types with no name the open declaration at the top of the file has had.
    unnamed: u32,
    /// Set while syntax is read a second time, whose sites are known already.
    is_muted: bool,
}

impl Extractor<'_> {
    fn site(&mut self, identifier: Node, access: Access, term: TermId) {
        if !self.is_muted && identifier.text() != "_" {
            self.walk.site(name_of(identifier), identifier.start(), access, term);
        }
    }

    fn member(&mut self, object: TermId, name: Name) -> TermId {
        self.walk.add(Term::Member { object, name, arrow: false })
    }

    fn apply(&mut self, generic: TermId, arguments: &[TermId]) -> TermId {
        let args = self.walk.list(arguments);
        self.walk.add(Term::Apply { generic, args })
    }

    /// A generic type of the prelude.
    fn builtin(&mut self, name: Name, arguments: &[TermId]) -> TermId {
        let generic = self.walk.add(Term::Builtin(name));
        self.apply(generic, arguments)
    }

    /// Some value of a type.
    fn instance(&mut self, ty: TermId) -> TermId {
        self.walk.add(Term::Cast { ty, value: TermId::UNKNOWN })
    }

    fn demand(&mut self, value: TermId, ty: TermId) {
        if ty.is_known()
            && matches!(
                self.walk.term(value),
                Term::Call { .. }
                    | Term::Construct { .. }
                    | Term::Local(_)
                    | Term::Name(_)
                    | Term::Member { .. }
            )
        {
            self.walk.add(Term::Unpack { value, pattern: ty });
        }
    }

    fn muted_if<T>(&mut self, is_muted: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_muted;
        self.is_muted |= is_muted;
        let result = read(self);
        self.is_muted = outer;
        result
    }

    /// Runs `read`, and then ends the scope of the locals that it bound.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.walk.builder().mark();
        let result = read(self);
        self.walk.builder().restore(mark);
        result
    }
}

fn name_of(identifier: Node) -> Name {
    Name::new(identifier.text())
}
