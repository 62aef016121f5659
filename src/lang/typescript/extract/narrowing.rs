//! What a condition says about the types of the locals that it tests.

use super::scopes::Meaning;
use super::{Extractor, Field, Node, Syntax, types};
use crate::facts::{Term, TermId, UnaryOp};
use crate::name;

impl<'t> Extractor<'t> {
    /// Narrows locals by a condition, read already, that came out as `holds`.
    pub(super) fn assume(&mut self, condition: Option<Node<'t>>, holds: bool) {
        let mut pending = Vec::from_iter(condition.map(|condition| (condition, holds)));
        while let Some((node, holds)) = pending.pop() {
            let node = node.bare();
            match (node.kind(), node.token(), holds) {
                (Syntax::Unary, "!", _) => pending.extend(node.first().map(|operand| (operand, !holds))),
                (Syntax::Binary, "&&", true) | (Syntax::Binary, "||", false) => {
                    let operands =
                        [Field::Right, Field::Left].into_iter().filter_map(|side| node.field(side));
                    pending.extend(operands.map(|operand| (operand, holds)));
                }
                (Syntax::Binary, "instanceof", _) => _ = self.assume_instance(node, holds),
                (Syntax::Binary, "===" | "==", _) => _ = self.assume_primitive(node, holds),
                (Syntax::Binary, "!==" | "!=", _) => _ = self.assume_primitive(node, !holds),
                (Syntax::Call, ..) => _ = self.assume_guarded(node, holds),
                _ => {}
            }
        }
    }

    fn assume_instance(&mut self, test: Node<'t>, holds: bool) -> Option<()> {
        let class = self.silent_path(test.field(Field::Right)?)?;
        self.narrow(test.field(Field::Left)?, class, holds)
    }

    /// `isShape(x)`, which narrows only if it turns out to be a type guard.
    fn assume_guarded(&mut self, test: Node<'t>, holds: bool) -> Option<()> {
        let subject = test.field(Field::Arguments)?.first()?;
        let guard = self.silent_path(test.field(Field::Callee)?)?;
        let result = self.walk.call(guard, &[TermId::UNKNOWN]);
        let proven = self.member(result, name!("proven"));
        let ty = self.walk.add(Term::TypeOf(proven));
        self.narrow(subject, ty, holds)
    }

    /// `typeof x === "string"`.
    fn assume_primitive(&mut self, test: Node<'t>, holds: bool) -> Option<()> {
        let left =
            test.field(Field::Left).filter(|it| it.kind() == Syntax::Unary && it.token() == "typeof")?;
        let right = test.field(Field::Right).filter(|it| it.kind() == Syntax::String)?;
        let class = self.walk.add(Term::Builtin(types::primitive_class(right.unquoted())?));
        self.narrow(left.first()?, class, holds)
    }

    fn narrow(&mut self, subject: Node<'t>, ty: TermId, holds: bool) -> Option<()> {
        let ty = if holds { ty } else { self.walk.add(Term::Unary { op: UnaryOp::Not, operand: ty }) };
        let name = Some(subject.bare()).filter(|it| it.kind() == Syntax::Identifier)?.as_name();
        self.is_local(name).then(|| self.walk.narrow(name, ty))
    }

    /// The term of a declared `a` or `a.b` whose sites are recorded elsewhere.
    pub(super) fn silent_path(&mut self, node: Node<'t>) -> Option<TermId> {
        let (first, member) = match node.kind() {
            Syntax::Member => (node.field(Field::Object)?, node.field(Field::Name)),
            _ => (node, None),
        };
        let first = Some(first).filter(|it| matches!(it.kind(), Syntax::Identifier | Syntax::TypeName))?;
        let Meaning::Declared(path) = self.meaning(first.as_name()) else { return None };
        Some(member.map_or(path, |member| self.member(path, member.as_name())))
    }
}
