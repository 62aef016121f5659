//! JSX tags. One that names a component calls it, and each of its attributes names a property.

use super::{Context, Extractor, Field, Node, Syntax};
use crate::facts::{Access, Term, TermId};
use crate::name;
use crate::syntax::body::TermList;

impl<'t> Extractor<'t> {
    pub(super) fn jsx_tag(&mut self, tag: Node<'t>) -> TermId {
        let component = tag.component().and_then(|name| self.callee_name(name));
        let has_attributes = tag.field(Field::Attribute).is_some();
        let wanted = component
            .filter(|_| has_attributes)
            .map(|it| self.walk.prelude_call(name!("__props"), &[it.term]));
        let mut attributes = TermList::new();
        for attribute in tag.fields(Field::Attribute) {
            match attribute.first().filter(|_| attribute.kind() == Syntax::JsxAttribute) {
                Some(key) => attributes.push(self.attribute(key, attribute.children().nth(1), wanted)),
                None => {
                    self.parts(attribute);
                    attributes.push(self.any_arguments());
                }
            }
        }
        self.type_arguments(tag);
        if let Some(component) = component {
            // The runtime passes what it likes, whatever the component declares.
            let arguments = [self.walk.list(&attributes), self.any_arguments()];
            self.call_of(component, &arguments);
        }
        TermId::UNKNOWN
    }

    fn with_any_members(&mut self, value: TermId) -> TermId {
        let known = self.walk.add(Term::TypeOf(value));
        let open = self.walk.add(Term::Both(known, TermId::UNKNOWN));
        self.value_of(open)
    }

    fn attribute(&mut self, key: Node<'t>, value: Option<Node<'t>>, wanted: Option<TermId>) -> TermId {
        let name = key.as_name();
        // The runtime, or the compiler, accepts these whether or not the component declares them.
        let is_always_allowed = name == name!("ref") || name.contains('-');
        let wanted =
            wanted.map(|wanted| if is_always_allowed { self.with_any_members(wanted) } else { wanted });
        let is_property = key.kind() == Syntax::Property && name != name!("key");
        let expected =
            wanted.filter(|_| is_property).map(|wanted| self.member(wanted, name)).unwrap_or_default();
        if expected.is_known() {
            self.walk.site(name, key.start(), Access::Init, expected);
        }
        let value =
            match value.map(|it| it.first().filter(|_| it.kind() == Syntax::JsxExpression).unwrap_or(it)) {
                // The finished call types a function better, since it knows the other attributes.
                Some(function) if function.bare().is_function_value() => self.expression(function),
                Some(value) => self.expression_in(value, Context { expected, ..Context::default() }),
                None => self.literal(name!("Boolean")),
            };
        self.walk.add(Term::Named { name, value })
    }
}
