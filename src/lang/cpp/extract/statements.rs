//! Walks lists of declarations and statements, keeping block scopes.

use super::Extractor;
use super::declarators::Shape;
use super::grammar::{Field, Node, Syntax};
use super::outline::{Level, Prefix};
use crate::facts::{Name, Term, UnaryOp};
use crate::name;

impl Extractor<'_> {
    pub(super) fn items(&mut self, node: Node) {
        if node.kind() == Syntax::Error {
            return self.salvage(node);
        }
        node.children().for_each(|child| self.item(child));
    }

    /// Reads any node for what it declares and uses. If it has a value, that is not needed.
    pub(super) fn item(&mut self, node: Node) {
        use Syntax::*;
        match node.kind() {
            Token | Ignored | Specifier | Number | Character | String | Boolean | Null | This | Auto
            | Sized => {}
            Declaration | FunctionDefinition | Template | Friend | Alias | Concept | Class | Struct
            | Union | Enum => {
                self.catch_up(node.start());
                self.prefixed(node, Prefix::none(node));
            }
            Typedef => self.typedef(node),
            Enumerator => self.enumerator(node),
            Namespace => self.namespace(node),
            NamespaceAlias => self.namespace_alias(node),
            Using => self.using(node),
            Instantiation => self.instantiation(node),
            MemberInitializers => self.member_initializers(node),
            Block => self.block(node),
            ExpressionStatement => {
                self.catch_up(node.start());
                self.items(node);
            }
            If => self.scoped(|this| this.if_chain(node)),
            Control | Do | Catch | RequiresExpression => self.scoped(|this| this.control(node)),
            RangeFor => self.scoped(|this| this.range_for(node)),
            Return => self.return_statement(node),
            Delete => self.deletion(node),
            ConditionClause => node.children().for_each(|part| self.test(part)),
            TypeDescriptor => _ = self.type_or_value(node),
            Primitive | TypeIdentifier | TemplateType | Decltype | Dependent => _ = self.named_type(node),
            MacroType => _ = self.macro_type(node),
            Parameter | ParameterPack => _ = self.reread(node),
            Identifier | Qualified | TemplateFunction | Call | Member | Subscript | Unary | Binary
            | Assignment | Comma | Cast | Sizeof | Offsetof | New | CompoundLiteral | InitializerList
            | Lambda => self.discard(node),
            _ => self.items(node),
        }
    }

    pub(super) fn block(&mut self, node: Node) {
        // A block inside a type has been read with the type's first declarator.
        if self.muted {
            return;
        }
        let outer = std::mem::replace(&mut self.container.level, Level::Block);
        self.scoped(|this| {
            this.items(node);
            this.catch_up(node.end());
        });
        self.container.level = outer;
    }

    /// What a condition declares is in scope in every later branch.
    fn if_chain(&mut self, first: Node) {
        let outer = std::mem::replace(&mut self.container.level, Level::Block);
        let mut next = Some(first);
        while let Some(node) = next.take() {
            self.marker(name!("if"), node);
            for child in node.children() {
                if child.kind() != Syntax::Else {
                    self.item(child);
                    continue;
                }
                for branch in child.children() {
                    match branch.kind() {
                        Syntax::If => next = Some(branch),
                        _ => self.item(branch),
                    }
                }
            }
        }
        self.container.level = outer;
    }

    fn control(&mut self, node: Node) {
        match node.kind() {
            Syntax::Do => self.marker(name!("while"), node),
            Syntax::RequiresExpression => {}
            _ => self.marker(Name::new(node.token()), node),
        }
        let outer = std::mem::replace(&mut self.container.level, Level::Block);
        self.parameters(node);
        node.children().filter(|child| child.role() != Field::Parameters).for_each(|child| self.item(child));
        self.container.level = outer;
    }

    fn range_for(&mut self, node: Node) {
        self.marker(name!("for"), node);
        let outer = std::mem::replace(&mut self.container.level, Level::Block);
        node.fields(Field::Initializer).for_each(|initializer| self.item(initializer));
        let ty = self.described_type(node);
        let operand = self.operand(node.field(Field::Right));
        let element = self.add(Term::Unary { op: UnaryOp::Element, operand });
        self.imply(name!("for"), node.start(), self.term(element));
        let shape = Shape::of(node.field(Field::Declarator));
        if shape.is_plain {
            self.imply_initialisation(node.start(), ty, Some(element));
            self.imply_end(node.start(), ty, self.term(element));
        }
        self.bind_declarator(shape, ty, element);
        self.errors_in(node);
        node.fields(Field::Body).for_each(|body| self.item(body));
        self.container.level = outer;
    }

    fn return_statement(&mut self, node: Node) {
        self.catch_up(node.start());
        self.marker(name!("return"), node);
        self.errors_in(node);
        if let Some(value) = node.first() {
            let value = self.value_for(self.frame.result, value);
            self.imply_result(node.start(), value);
            self.frame.returns.push(value);
        }
    }

    /// An explicit instantiation declares nothing new: it only uses names.
    fn instantiation(&mut self, node: Node) {
        self.described_type(node);
        if let Some(name) = Shape::of(node.field(Field::Declarator)).name {
            self.item(name);
        }
    }
}
