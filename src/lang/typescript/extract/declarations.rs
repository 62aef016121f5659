//! Statements that declare: which kind each is, and aliases, enums and namespaces in full.

use super::{Extractor, Field, Heading, Node, Syntax};
use crate::facts::{Flags, Kind, Name};

impl<'t> Extractor<'t> {
    /// `whole` is the node with the `export` or `declare` before it.
    pub(super) fn declaration(&mut self, node: Node<'t>, whole: Node<'t>) {
        use Syntax::*;
        match (node.kind(), node.field(Field::Name)) {
            (Lexical | Var, _) => self.declarators(node, whole),
            (Ambient, _) => self.ambient(node, whole),
            (ImportAlias, _) => self.import_alias(node, whole),
            (Namespace, Some(name)) => self.namespace(node, name, whole),
            (kind, Some(name)) => {
                let heading = self.placed(Heading::new(name, whole));
                match kind {
                    Function if self.prototypes.contains(name.text()) => {
                        self.constructor_function(heading, node)
                    }
                    Function => _ = self.function(heading.kind(Kind::Function), node),
                    Alias => self.type_alias(heading, node),
                    Enum => self.enumeration(heading, node),
                    _ => _ = self.class(heading, node),
                }
            }
            _ => self.parts(node),
        }
    }

    fn ambient(&mut self, node: Node<'t>, whole: Node<'t>) {
        match node.first() {
            Some(block) if block.kind() == Syntax::Block => self.module_body(block, Flags::GLOBAL),
            Some(inner) if inner.kind() != Syntax::Property => self.declaration(inner, whole),
            _ => self.parts(node),
        }
    }

    fn type_alias(&mut self, heading: Heading<'t>, node: Node<'t>) {
        self.inside(&heading.kind(Kind::Type).flags(Flags::DEFINITION), None, |this, id| {
            this.generics(id, node);
            this.level.is_aliased = true;
            let ty = this.optional_type(node.field(Field::Value));
            this.set_type(id, ty);
            Vec::new()
        });
    }

    fn enumeration(&mut self, heading: Heading<'t>, node: Node<'t>) {
        let body = node.field(Field::Body);
        self.inside(&heading.kind(Kind::Enum).flags(Flags::DEFINITION), body, |this, _| {
            for member in body.into_iter().flat_map(Node::children).filter(|it| it.kind() != Syntax::Error) {
                let name = member.field(Field::Name).filter(|_| member.kind() == Syntax::EnumAssignment);
                let heading = Heading::new(name.unwrap_or(member), member).kind(Kind::EnumMember);
                this.inside(&heading.flags(Flags::DEFINITION | Flags::STATIC), None, |this, _| {
                    let value = this.optional(member.field(Field::Value));
                    this.walk.give(value);
                    Vec::new()
                });
            }
            Vec::new()
        });
    }

    /// `namespace a.b {}` is two namespaces. `declare module "a" {}` is one, named with its quotes.
    fn namespace(&mut self, node: Node<'t>, name: Node<'t>, whole: Node<'t>) {
        const MAX_PARTS: usize = 32;
        let is_ambient = whole.kind() == Syntax::Ambient || whole.child(Syntax::Ambient).is_some();
        let is_part = |part: &Node| matches!(part.kind(), Syntax::Identifier | Syntax::Property);
        let parts = name.descendants().filter(is_part).take(MAX_PARTS);
        let mut headings: Vec<_> =
            parts.map(|part| Heading::new(part, whole).flags(Flags::EXPORTED)).collect();
        let mut outermost =
            headings.drain(..headings.len().min(1)).next().unwrap_or(Heading::new(name, whole));
        outermost.decl.flags = Flags::empty();
        if name.kind() == Syntax::String {
            outermost.decl.name = Name::new(&format!("\"{}\"", name.unquoted()));
        }
        headings.insert(0, self.placed(outermost));
        self.nested_namespaces(&headings, node, is_ambient || self.level.is_ambient);
    }

    fn nested_namespaces(&mut self, headings: &[Heading<'t>], node: Node<'t>, is_ambient: bool) {
        let body = node.field(Field::Body);
        let Some((outer, inner)) = headings.split_first() else {
            // All that an ambient namespace declares is exported.
            self.level.is_ambient = is_ambient;
            let flags = if is_ambient { Flags::EXPORTED } else { Flags::empty() };
            return body.into_iter().for_each(|body| self.module_body(body, flags));
        };
        self.inside(&outer.clone().kind(Kind::Namespace).flags(Flags::DEFINITION), body, |this, _| {
            this.nested_namespaces(inner, node, is_ambient);
            Vec::new()
        });
    }
}
