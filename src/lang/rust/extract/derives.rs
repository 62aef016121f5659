//! What attributes add to a type: the impls that it derives, and members that cannot be seen.

use super::Extractor;
use super::items::Item;
use crate::facts::{Decl, DeclId, Flags, Kind, Name, Term, TermId};
use crate::lang::rust::cfg::Test;
use crate::lang::rust::conventions::STANDARD_DERIVES;
use crate::lang::rust::flags;
use crate::lang::rust::modules::Specifier;
use crate::syntax::walk::Extent;

impl Extractor<'_> {
    /// Records the attributes that are macros or belong to one. Each derive stands by itself.
    pub(super) fn note_attributes(&mut self, id: DeclId, item: Item) {
        let is_plain = |text: &&str| !text.contains(['(', '=']);
        for attribute in item.attributes() {
            if attribute.path == "derive" {
                let foreign = attribute.arguments().into_iter().filter(|path| !is_standard(path));
                foreign.for_each(|path| self.walk.facts.attribute(id, "derive", [last_name(path)]));
            } else if !attribute.is_inert() {
                let arguments =
                    attribute.arguments().into_iter().filter(is_plain).map(|it| it.trim_matches('"'));
                self.walk.facts.attribute(id, last_name(attribute.path), arguments);
            }
        }
    }

    /// Marks a type, a trait or an impl to which a macro may add.
    pub(super) fn mark_if_open(&mut self, id: DeclId, item: Item) {
        let is_rewritten = item.attributes().any(|attribute| match attribute.path {
            "derive" => attribute.arguments().into_iter().any(|path| !is_standard(path)),
            _ => !attribute.is_inert(),
        });
        let is_open = is_rewritten || self.in_macro_that_adds || item.holds_macros();
        self.walk.facts.decl_mut(id).flags.set(flags::OPEN, is_open);
    }

    /// Declares an empty impl, inside the type, for each trait that it derives.
    pub(super) fn derives(&mut self, id: DeclId, item: Item) {
        for attribute in item.attributes().filter(|attribute| attribute.path == "derive") {
            let tests = attribute.predicates.iter().map(|predicate| Test::Cfg(predicate, true));
            let condition = tests.fold(self.condition(item.node), |all, test| test.after(all));
            for path in attribute.arguments() {
                let Decl { name, scope, generics, .. } = self.walk.facts.outline()[id].clone();
                let (implemented, facts) = (self.derived_trait(path), &mut self.walk.facts);
                let arguments: Vec<_> = generics.iter().map(|it| facts.term(Term::Name(it.name))).collect();
                let (generic, args) = (facts.term(Term::Name(name)), facts.list(&arguments));
                let decl = Decl {
                    name: Name::new(&format!("impl {}", last_name(path))),
                    kind: Kind::Impl,
                    flags: Flags::HIDDEN,
                    ty: if arguments.is_empty() {
                        generic
                    } else {
                        facts.term(Term::Apply { generic, args })
                    },
                    bases: facts.list(&[implemented]),
                    scope,
                    generics,
                    condition,
                    ..Decl::default()
                };
                let start = self.start(item.node);
                self.walk.declare(decl, Extent { whole: start..start, name: start, head: start..start });
            }
        }
    }

    /// By custom, a trait is named as its derive is.
    fn derived_trait(&mut self, path: &str) -> TermId {
        let facts = &mut self.walk.facts;
        if is_standard(path) {
            return facts.term(Term::Builtin(Name::new(last_name(path))));
        }
        let names = path.split("::").map(str::trim).filter(|name| !name.is_empty());
        names.fold(TermId::UNKNOWN, |scope, name| match name {
            "crate" => facts.term(Term::Module(Name::new(&Specifier::Root.to_string()))),
            _ if scope.is_known() => facts.term(Term::Scoped { scope, name: Name::new(name) }),
            _ => facts.term(Term::Name(Name::new(name))),
        })
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path).trim()
}

fn is_standard(path: &str) -> bool {
    let first = path.trim_start_matches("::").split("::").next().unwrap_or(path);
    STANDARD_DERIVES.has(last_name(path)) && (first == path || matches!(first, "std" | "core"))
}
