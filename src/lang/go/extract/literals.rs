//! Composite literals, in which the type of an inner one may be left out.

use super::{Extractor, name_of};
use crate::facts::{Access, Term, TermId, UnaryOp};
use crate::lang::go::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;

impl Extractor<'_> {
    pub(super) fn composite(&mut self, node: Node) -> TermId {
        let (Some(written), Some(elements)) = (node.field(Field::Type), node.field(Field::Body)) else {
            self.parts(node);
            return TermId::UNKNOWN;
        };
        let is_named = matches!(written.kind(), Syntax::Identifier | Syntax::Qualified | Syntax::Generic);
        let (ty, last) = if is_named { self.type_name(written) } else { (self.ty(written), None) };
        let whole = self.instance(ty);
        let values = self.elements(elements, whole, is_named || written.kind() == Syntax::Struct);
        let Some((identifier, _)) = last else { return whole };
        let args = self.walk.list(&values);
        let literal = self.walk.add(Term::Construct { ty, args });
        self.site(identifier, Access::Init, literal);
        literal
    }

    /// Reads the elements of a literal that has the type of `whole`.
    fn elements(&mut self, elements: Node, whole: TermId, may_have_fields: bool) -> TermList {
        let mut values = TermList::new();
        for element in elements.children() {
            let (Some(key), Some(value)) = (element.field(Field::Key), element.field(Field::Value)) else {
                values.push(self.element(element, whole, false));
                continue;
            };
            let field = key.first().filter(|it| it.kind() == Syntax::Identifier && may_have_fields);
            let name = field.map_or(name!("_"), name_of);
            match field {
                Some(field) => {
                    let key = self.walk.add(Term::Member { object: whole, name, arrow: true });
                    self.site(field, Access::Init, key);
                    let (value, ty) = (self.element(value, whole, false), self.walk.add(Term::TypeOf(key)));
                    self.walk.assigned(key, value);
                    self.demand(value, ty);
                }
                None => _ = (self.element(key, whole, true), self.element(value, whole, false)),
            }
            if values.is_empty() {
                values.push(self.walk.add(Term::Named { name, value: TermId::UNKNOWN }));
            }
        }
        values
    }

    fn element(&mut self, node: Node, whole: TermId, is_key: bool) -> TermId {
        let Some(inner) = node.child(Syntax::Elements) else { return self.expression(node) };
        let own = if is_key {
            let round = self.walk.add(Term::Unary { op: UnaryOp::Element, operand: whole });
            self.walk.add(Term::Part { whole: round, index: 0 })
        } else {
            self.walk.add(Term::Index { object: whole, index: TermId::UNKNOWN })
        };
        self.elements(inner, own, true);
        own
    }
}
