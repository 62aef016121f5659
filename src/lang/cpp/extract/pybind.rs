//! pybind11 and nanobind: the names under which a module offers functions and methods to Python.

use super::Extractor;
use super::grammar::{Node, Syntax};
use super::outline::Extent;
use crate::facts::{Decl, Name, Term, TermId};
use crate::index::language::conventions::Words;
use crate::resolve::offers::{FOREIGN, FOREIGN_CONSTRUCTOR, FOREIGN_MODULE, offer};

const DEFINERS: Words =
    Words("def def_static def_readwrite def_readonly def_rw def_ro def_property* def_prop_*");
/// No chain of definitions is followed further to its class.
const MAX_LINKS: usize = 1024;

impl Extractor<'_> {
    pub(super) fn declare_python_modules(&mut self) {
        let source = self.source;
        let heads = ["PYBIND11_MODULE(", "NB_MODULE("]
            .map(|head| memchr::memmem::find(source.as_bytes(), head.as_bytes()).map(|at| at + head.len()));
        for name in heads
            .into_iter()
            .flatten()
            .filter_map(|start| source[start..].split(|it| !super::paths::is_word(it)).next())
        {
            let qualifier = self.facts.term(Term::Name(Name::new(name.trim())));
            self.facts.declare(Decl {
                qualifier,
                position: self.repaired.source_position(0),
                ..offer(FOREIGN_MODULE, "")
            });
        }
    }

    /// Reads `class_<T>(module, "Name")`, and says which name a class has.
    pub(super) fn python_class(&mut self, ty: TermId, arguments: Node) {
        let (Some(class), Some(name)) = (self.bound_class(ty), arguments.children().nth(1).and_then(quoted))
        else {
            return;
        };
        self.python_names
            .extend(self.frame.builder.body.terms.last_name(class).map(|own| (own, Name::new(name))));
        self.python_offer(FOREIGN_CONSTRUCTOR, class, Some(Name::new(name)), arguments);
    }

    /// Reads `owner.def("name", &function)`.
    pub(super) fn python_member(&mut self, callee: TermId, args: TermId, arguments: Node) {
        let Term::Member { object, name, .. } = self.term(callee) else { return };
        let Some(offered) = name.starts_with("def").then(|| arguments.first().and_then(quoted)).flatten()
        else {
            return;
        };
        let Some(&value) = self.frame.builder.body.terms.items(args).get(1).filter(|_| DEFINERS.has(&name))
        else {
            return;
        };
        let class =
            self.class_around(object).and_then(|class| self.frame.builder.body.terms.last_name(class));
        let class = class.map(|own| self.python_names.get(&own).copied().unwrap_or(own));
        if let Some(function) = self.function_in(value) {
            self.python_offer(offered, function, class, arguments);
        }
    }

    fn python_offer(&mut self, name: &str, named: TermId, class: Option<Name>, at: Node) {
        if self.fragment.is_none() && !self.muted {
            let qualifier = class.map(|class| self.facts.term(Term::Name(class))).unwrap_or_default();
            let decl = Decl { ty: self.share(named), qualifier, ..offer(FOREIGN, name) };
            self.declare(
                decl,
                Extent { whole: at.start()..at.start(), name: at.start(), head_end: at.start() },
            );
        }
    }

    /// The `f` of `&f`, of a cast of that, or of `overload_cast<…>(&f)`.
    fn function_in(&self, value: TermId) -> Option<TermId> {
        match self.term(value) {
            Term::Unary { operand: inner, .. } | Term::Cast { value: inner, .. } => self.function_in(inner),
            Term::Call { args, .. } => self.function_in(*self.frame.builder.body.terms.items(args).first()?),
            Term::Name(_) | Term::Scoped { .. } | Term::Apply { .. } => Some(value),
            _ => None,
        }
    }

    /// The `T` of `class_<T>`.
    fn bound_class(&self, ty: TermId) -> Option<TermId> {
        let (Term::Apply { generic, args }, terms) = (self.term(ty), &self.frame.builder.body.terms) else {
            return None;
        };
        terms
            .items(args)
            .first()
            .copied()
            .filter(|_| terms.last_name(generic).is_some_and(|it| &*it == "class_"))
    }

    /// The class that a chain of definitions adds to.
    fn class_around(&self, object: TermId) -> Option<TermId> {
        let body = &self.frame.builder.body;
        let mut links = std::iter::successors(Some(object), |&link| match self.term(link) {
            Term::Call { callee: inner, .. }
            | Term::Member { object: inner, .. }
            | Term::Construct { ty: inner, .. } => Some(inner),
            Term::Local(id) => Some(body.local(id)?.value),
            _ => None,
        })
        .take(MAX_LINKS);
        links.find_map(|link| self.bound_class(link))
    }
}

fn quoted(node: Node<'_>) -> Option<&str> {
    (node.kind() == Syntax::String).then(|| node.text().trim_matches('"'))
}
