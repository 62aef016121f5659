//! `match` statements and their patterns.

use super::assignments::Assigned;
use super::{Extractor, name_of};
use crate::facts::{Access, Term, TermId};
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;

impl Extractor<'_> {
    pub(super) fn match_statement(&mut self, node: Node) {
        self.marker(name!("switch"), node);
        let values: TermList = node.fields(Field::Subject).map(|subject| self.expression(subject)).collect();
        let value = if let [only] = *values { only } else { self.walk.list(&values) };
        let subject = node.field(Field::Subject).filter(|_| values.len() == 1);
        let mut fork = self.fork();
        for case in node.field(Field::Body).into_iter().flat_map(Node::children) {
            self.clause(&mut fork, case, |this| this.enter_case(case, subject, value));
        }
        self.arm(&mut fork, true, |_| ());
        self.merge(fork);
    }

    fn enter_case(&mut self, case: Node, subject: Option<Node>, value: TermId) {
        let is_sequence = case.has_token(",");
        for (index, pattern) in (0..).zip(case.children().filter(|it| it.kind() == Syntax::Pattern)) {
            let value = if is_sequence { self.part(value, index) } else { value };
            let class = self.pattern(pattern, value);
            if let Some(subject) = subject.filter(|_| class.is_known() && !is_sequence) {
                self.narrow(subject, class);
            }
        }
        if let Some(guard) = case.field(Field::Guard).and_then(Node::first) {
            self.visit(guard);
            self.assume(guard, true);
        }
    }

    /// Binds what a pattern captures of a value, and gives the class that it asks for, if any.
    fn pattern(&mut self, node: Node, value: TermId) -> TermId {
        if let Some(target) = node.capture() {
            let inner = node.first().filter(|_| node.kind() == Syntax::As);
            let class = inner.map_or(TermId::UNKNOWN, |inner| self.pattern(inner, value));
            let value = match node.kind() {
                Syntax::SplatPattern => TermId::UNKNOWN,
                _ if class.is_known() => self.walk.add(Term::Unpack { value, pattern: class }),
                _ => value,
            };
            self.assign(target, Assigned::value(target, value));
            return class;
        }
        match node.kind() {
            Syntax::Pattern => {
                return node.first().map_or(TermId::UNKNOWN, |inner| self.pattern(inner, value));
            }
            Syntax::ClassPattern => return self.class_pattern(node, value),
            Syntax::UnionPattern => {
                let classes: TermList = node.children().map(|choice| self.pattern(choice, value)).collect();
                if classes.iter().all(|class| class.is_known()) {
                    return self.either(&classes);
                }
            }
            Syntax::Tuple | Syntax::List => {
                for (index, item) in (0..).zip(node.children()) {
                    let part = self.part(value, index);
                    self.pattern(item, part);
                }
            }
            Syntax::DictionaryPattern => {
                let entry = self.walk.implied_call(value, name!("__getitem__"), &[TermId::UNKNOWN]);
                node.children().for_each(|part| _ = self.pattern(part, entry));
            }
            Syntax::KeywordPattern => {
                node.children().skip(1).for_each(|inner| _ = self.pattern(inner, value))
            }
            Syntax::Dotted => _ = self.path(node, Access::Read),
            _ => {}
        }
        TermId::UNKNOWN
    }

    fn class_pattern(&mut self, node: Node, value: TermId) -> TermId {
        let class = self.annotation(node.first());
        let object = self.walk.add(Term::Unpack { value, pattern: class });
        for (index, argument) in (0..).zip(node.children().skip(1)) {
            // The grammar reads `key=pattern as name` as `(key=pattern) as name`.
            let mut inner = std::iter::successors(Some(argument), |it| it.first());
            let keyword = inner.find(|it| !matches!(it.kind(), Syntax::Pattern | Syntax::As));
            let part = match keyword.filter(|it| it.kind() == Syntax::KeywordPattern).and_then(Node::first) {
                Some(field) => {
                    let member = self.member(object, name_of(field));
                    self.site(field, Access::Read, member);
                    member
                }
                None => self.part(object, index),
            };
            self.pattern(argument, part);
        }
        class
    }
}
