//! Lowers what makes an object: argument lists, braced lists with their designators, and `new`.

use super::Extractor;
use super::frame::TermList;
use super::grammar::{Field, Node, Syntax};
use super::paths::{Before, Path};
use crate::facts::{Access, Term, TermId};

impl Extractor<'_> {
    /// The value that initialises an object of a type.
    pub(super) fn value_for(&mut self, ty: TermId, value: Node) -> TermId {
        if value.kind() != Syntax::InitializerList {
            return self.expression(value);
        }
        let args = self.arguments_for(ty, value);
        if self.is_inferred(ty) { args } else { self.add(Term::Construct { ty, args }) }
    }

    /// The list of the items in parentheses or braces. Designators name members of `ty`.
    pub(super) fn arguments_for(&mut self, ty: TermId, list: Node) -> TermId {
        let is_nested = |item: Node| matches!(item.kind(), Syntax::InitializerPair | Syntax::InitializerList);
        let needs_object =
            ty.is_known() && list.kind() == Syntax::InitializerList && list.children().any(is_nested);
        let object = if needs_object {
            self.add(Term::Construct { ty, args: TermId::EMPTY })
        } else {
            TermId::UNKNOWN
        };
        self.braced(object, list)
    }

    /// The list of the items that initialise `object`.
    pub(super) fn braced(&mut self, object: TermId, list: Node) -> TermId {
        let mut items = TermList::new();
        let mut element = None;
        for item in list.children() {
            match item.kind() {
                Syntax::InitializerPair => items.push(self.designated(object, item)),
                Syntax::InitializerList if object.is_known() => {
                    let index = Term::Index { object, index: TermId::UNKNOWN };
                    let element = *element.get_or_insert_with(|| self.add(index));
                    items.push(self.braced(element, item));
                }
                Syntax::Error => self.salvage(item),
                _ if let Some(member) = self.qt_member(item, &items) => items.push(member),
                _ => items.push(self.expression(item)),
            }
        }
        self.list(&items)
    }

    fn designated(&mut self, mut object: TermId, pair: Node) -> TermId {
        let mut names = Vec::new();
        for designator in pair.fields(Field::Designator) {
            object = match designator.kind() {
                Syntax::FieldDesignator | Syntax::Identifier => {
                    let name = designator.first().unwrap_or(designator);
                    let member = self.path(name, Before::Object { object, arrow: false });
                    names.push(member.last);
                    self.used(member, Access::Init)
                }
                _ => {
                    self.items(designator);
                    names.push(None);
                    self.add(Term::Index { object, index: TermId::UNKNOWN })
                }
            };
        }
        let mut value = match pair.field(Field::Value) {
            Some(list) if list.kind() == Syntax::InitializerList => self.braced(object, list),
            value => self.operand(value),
        };
        // `.a.b = v` is `.a = {.b = v}`.
        for (depth, name) in names.into_iter().enumerate().rev() {
            value = name.map_or(value, |it| self.add(Term::Named { name: it.name, value }));
            if depth > 0 {
                value = self.list(&[value]);
            }
        }
        value
    }

    /// The name of a type that is being made, if it may have a constructor.
    fn class_path(&mut self, ty: Option<Node>) -> Path {
        match ty {
            Some(ty) if ty.kind() == Syntax::Primitive => self.named_type(ty).into(),
            Some(ty) => self.type_path(ty),
            None => Path::default(),
        }
    }

    /// Lowers `T{…}` and C's `(T){…}`.
    pub(super) fn compound_literal(&mut self, node: Node) -> TermId {
        let class = self.class_path(node.field(Field::Type));
        let args =
            node.field(Field::Value).map(|list| self.arguments_for(class.term, list)).unwrap_or_default();
        self.constructed(class, Term::Construct { ty: class.term, args }, node.field(Field::Value))
    }

    pub(super) fn new_expression(&mut self, node: Node) -> TermId {
        let ty = node.field(Field::Type);
        let class = self.class_path(ty);
        let class = ty.map_or(class, |ty| self.with_lost_stars(class, ty));
        let is_size_or_place =
            |it: &Node| it.kind() != Syntax::Error && !matches!(it.role(), Field::Type | Field::Arguments);
        node.children().filter(is_size_or_place).for_each(|child| self.item(child));
        let args =
            node.field(Field::Arguments).map_or(TermId::EMPTY, |list| self.arguments_for(class.term, list));
        self.called(class, Term::New { ty: class.term, args })
    }
}
