//! The expressions that only C# has.

use super::CSharp;
use crate::facts::{Access, Term, TermId, UnaryOp};
use crate::lang::csharp::grammar::{Field, Node, Syntax};
use crate::lang::csharp::shapes::{constructed, fields_of, last_name};
use crate::name;
use crate::syntax::nominal::{Reader, Shaped};
use crate::syntax::walk::details::{Detail, Piece};

impl Reader<'_, CSharp> {
    fn interpolated(&mut self, node: Node) -> TermId {
        let (mut pieces, mut start) =
            (Vec::new(), node.start() + node.text().find('"').map_or(0, |at| at + 1));
        for slot in node.children().filter(|it| it.kind() == Syntax::Interpolation) {
            let parts = slot.children().filter(|it| !matches!(it.role(), Field::Name | Field::Type));
            let values: Vec<TermId> = parts.map(|it| self.expression(it)).collect();
            let value = values.into_iter().find(|it| it.is_known()).unwrap_or_default();
            pieces.extend((start < slot.start()).then(|| Piece::Text(start..slot.start())));
            pieces.push(Piece::Value(value));
            start = slot.end();
        }
        pieces.push(Piece::Text(start..start.max(node.end() - 1)));
        let term = self.literal(name!("String"));
        self.walk.describe(term, Detail::Join(pieces))
    }

    pub(super) fn own_expression(&mut self, node: Node) -> TermId {
        let (written, items) = (node.field(Field::Type), node.child(Syntax::Initializer));
        match node.kind() {
            Syntax::Predefined | Syntax::Qualified | Syntax::AliasQualified => {
                self.written_type(node, Some(Access::Read))
            }
            Syntax::New => {
                let ty = match written {
                    Some(written) => self.written_type(written, None),
                    None => self.walk.add(Term::Infer),
                };
                let made = self.construction(ty, constructed(node), node.child(Syntax::Arguments));
                items.into_iter().for_each(|items| self.initialise(made, items.children()));
                made
            }
            Syntax::Delegation => {
                let ty = self.optional(constructed(node));
                self.construction(ty, constructed(node), node.child(Syntax::Arguments))
            }
            Syntax::With => {
                let object = self.optional(node.first());
                self.initialise(object, node.children().skip(1));
                object
            }
            Syntax::NewArray => {
                let ty = self.ty(written);
                self.collection(ty, items.into_iter().flat_map(Node::children))
            }
            Syntax::InferredArray => {
                let values: Vec<TermId> =
                    items.into_iter().flat_map(Node::children).map(|it| self.expression(it)).collect();
                let any = self.one_of(&values[..values.len().min(4)]);
                let item = self.walk.add(Term::TypeOf(any));
                let ty = self.array(item, 1);
                self.instance(ty)
            }
            Syntax::Initializer | Syntax::Collection => {
                let ty = self.walk.add(Term::Infer);
                self.collection(ty, node.children())
            }
            Syntax::Anonymous => self.record(fields_of(node)),
            Syntax::Tuple => {
                self.record(node.children().map(Syntax::argument).filter_map(|it| Some((it.name, it.value?))))
            }
            Syntax::Default if written.is_none() => self.walk.add(Term::Infer),
            Syntax::Default => {
                let ty = self.ty(written);
                self.instance(ty)
            }
            Syntax::TypeOf => {
                self.ty(written);
                self.literal(if node.token() == "typeof" { name!("Type") } else { name!("Int32") })
            }
            Syntax::Query => self.scoped(|this| this.query(node)),
            Syntax::Invocation => {
                self.arguments(node.field(Field::Arguments));
                self.literal(name!("String"))
            }
            Syntax::Interpolated => self.interpolated(node),
            Syntax::Range | Syntax::Prefix | Syntax::Spread => {
                Syntax::operands(node).into_iter().for_each(|it| self.statement(it));
                match node.kind() {
                    Syntax::Range => self.literal(name!("Range")),
                    Syntax::Prefix => self.literal(name!("Index")),
                    _ => TermId::UNKNOWN,
                }
            }
            Syntax::Designations => TermId::UNKNOWN,
            _ => {
                self.declaration(node);
                TermId::UNKNOWN
            }
        }
    }

    /// A tuple or an object of no named type. A part that is given no name has that of its value.
    fn record<'n>(&mut self, parts: impl Iterator<Item = (Option<Node<'n>>, Node<'n>)>) -> TermId {
        let part = |(name, node): (Option<Node>, Node)| {
            let implied = matches!(node.kind(), Syntax::Identifier | Syntax::Access).then(|| last_name(node));
            let (name, value) = (
                name.map(|it| self.name_of(it)).or(implied.map(|it| self.name_of(it))),
                self.expression(node),
            );
            name.map_or(value, |name| self.walk.add(Term::Named { name, value }))
        };
        let parts: Vec<TermId> = parts.map(part).collect();
        self.walk.list(&parts)
    }

    /// The members and the items that an object is given in braces.
    fn initialise<'n>(&mut self, object: TermId, entries: impl Iterator<Item = Node<'n>>) {
        for entry in entries {
            let target = entry.first().filter(|_| entry.kind() == Syntax::Assignment);
            let (place, given) = match target {
                Some(name) if name.kind() == Syntax::Identifier => {
                    let member = self.member(object, self.name_of(name));
                    self.site(name, Access::Init, member);
                    (member, entry.children().last())
                }
                Some(key) if key.kind() == Syntax::BoundIndex => {
                    (self.index(object, key, Access::Init), entry.children().last())
                }
                // The arguments of one call of `Add`.
                _ if entry.kind() == Syntax::Initializer => {
                    let (callee, args) = (self.member(object, name!("Add")), self.arguments(Some(entry)));
                    self.walk.add(Term::Call { callee, args });
                    continue;
                }
                _ => (self.walk.add(Term::Unary { op: UnaryOp::Element, operand: object }), Some(entry)),
            };
            match given {
                Some(inner) if inner.kind() == Syntax::Initializer => {
                    self.initialise(place, inner.children())
                }
                _ => {
                    let value = self.optional(given);
                    self.store(value, place);
                }
            }
        }
    }

    pub(super) fn attribute(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return };
        let operand = self.written_type(name, None);
        let class = self.walk.add(Term::Unary { op: UnaryOp::Macro, operand });
        self.site(last_name(name), Access::Type, class);
        let mut given = Vec::new();
        for argument in node.child(Syntax::Arguments).into_iter().flat_map(Node::children) {
            if let Some(key) = argument.field(Field::Name).filter(|_| argument.has_token("=")) {
                let member = self.member(class, self.name_of(key));
                self.site(key, Access::Init, member);
            }
            given.push((
                argument.field(Field::Name).map(|it| self.name_of(it)),
                self.optional(argument.children().last()),
            ));
        }
        self.annotate(self.name_of(last_name(name)), node, given);
    }
}
