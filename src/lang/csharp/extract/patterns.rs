//! Patterns, and the clauses of queries: what binds a variable to a part of a value.

use super::CSharp;
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::lang::csharp::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::nominal::Reader;

impl Reader<'_, CSharp> {
    pub(super) fn matched(&mut self, pattern: Node, subject: TermId) {
        match pattern.kind() {
            Syntax::Binding | Syntax::Recursive | Syntax::ListPattern => {
                let value = match self.ty(pattern.field(Field::Type)) {
                    ty if ty.is_known() => self.instance(ty),
                    _ if pattern.kind() == Syntax::Binding => subject,
                    _ => self.walk.add(Term::Unary { op: UnaryOp::Tested, operand: subject }),
                };
                for part in pattern.children().filter(|it| it.role() != Field::Type) {
                    match part.kind() {
                        Syntax::Identifier | Syntax::Designations => {
                            self.write(part, value, Some(TermId::UNKNOWN))
                        }
                        Syntax::Positional | Syntax::Properties | Syntax::Slice => self.matched(part, value),
                        _ => {
                            let item = self.item(value);
                            self.matched(part, item);
                        }
                    }
                }
            }
            Syntax::Positional => {
                let count = self.walk.list(&vec![TermId::UNKNOWN; pattern.children().count()]);
                let whole = self.walk.add(Term::Binary { op: name!("()"), left: subject, right: count });
                for (index, part) in (0..).zip(pattern.children().filter_map(|it| it.children().last())) {
                    let value = self.walk.add(Term::Part { whole, index });
                    self.matched(part, value);
                }
            }
            Syntax::Properties => {
                for (path, part) in
                    pattern.children().filter_map(|it| Some((it.first()?, it.children().nth(1)?)))
                {
                    let names = [path]
                        .into_iter()
                        .chain(path.descendants())
                        .filter(|it| it.kind() == Syntax::Identifier);
                    let value = names.fold(subject, |object, name| {
                        let member = self.member(object, self.name_of(name));
                        self.site(name, Access::Read, member);
                        member
                    });
                    self.matched(part, value);
                }
            }
            Syntax::Patterns | Syntax::Slice => pattern.children().for_each(|it| self.matched(it, subject)),
            Syntax::Compared => _ = self.optional(pattern.first()),
            Syntax::Discard => {}
            // After `is`, a qualified name may be a constant's.
            Syntax::Qualified => _ = self.path(pattern, Some(Access::Read), true),
            _ if pattern.role() == Field::Right => _ = self.ty(Some(pattern)),
            _ => self.statement(pattern),
        }
    }

    fn item(&mut self, operand: TermId) -> TermId {
        self.walk.add(Term::Unary { op: UnaryOp::Element, operand })
    }

    /// Some value of one of the prelude's generic types, whose arguments are the types of values.
    fn holding_values(&mut self, generic: Name, values: &[TermId]) -> TermId {
        let types: Vec<TermId> = values.iter().map(|&it| self.walk.add(Term::TypeOf(it))).collect();
        let ty = self.builtin(generic, &types);
        self.instance(ty)
    }

    /// A query is taken to give a sequence, as it does for all the sources of the standard library.
    pub(super) fn query(&mut self, node: Node) -> TermId {
        let mut selected = TermId::UNKNOWN;
        for clause in node.children() {
            let name =
                if clause.kind() == Syntax::Identifier { Some(clause) } else { clause.field(Field::Name) };
            let name = name.map(|it| self.name_of(it)).unwrap_or_default();
            let mut parts =
                clause.children().filter(|it| it.role() == Field::Other && it.kind() != Syntax::Into);
            let first = self.optional(parts.next());
            let bound = match clause.kind() {
                Syntax::From => {
                    let (ty, item) = (self.ty(clause.field(Field::Type)), self.item(first));
                    self.walk.bind(name, ty, item)
                }
                Syntax::Let => self.walk.bind(name, TermId::UNKNOWN, first),
                Syntax::Identifier => self.walk.bind(name, TermId::UNKNOWN, selected),
                _ => first,
            };
            let rest: Vec<TermId> = parts.map(|it| self.expression(it)).collect();
            match (clause.kind(), clause.child(Syntax::Into).and_then(Node::first)) {
                (Syntax::Select, _) => selected = first,
                (Syntax::Group, _) => {
                    selected = self.holding_values(
                        name!("IGrouping"),
                        &[rest.first().copied().unwrap_or_default(), first],
                    )
                }
                (_, Some(group)) => {
                    let all = self.holding_values(name!("IEnumerable"), &[bound]);
                    self.walk.bind(self.name_of(group), TermId::UNKNOWN, all);
                }
                _ => {}
            }
        }
        self.holding_values(name!("IEnumerable"), &[selected])
    }
}
