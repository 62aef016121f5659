//! Mends what the grammar gets wrong because it does not know which names are types.

use super::Extractor;
use super::declarations::Declared;
use super::declarators::{Shape, inner, parts};
use super::expressions::comma_operands;
use super::frame::TermList;
use super::functions::is_keyword;
use super::grammar::{Field, Node, Syntax};
use super::outline::Level;
use super::paths::{Before, Path, last_identifier};
use super::types::Specifiers;
use crate::facts::{Access, Name, Term, TermId, UnaryOp};
use crate::name;

/// Whether a parameter could also be read as an expression.
fn may_be_argument(parameter: Node) -> bool {
    let (ty, declarator) = (parameter.field(Field::Type), parameter.field(Field::Declarator));
    let innermost = parts(declarator).last().map(Node::kind);
    let is_suffix = |part: Node| matches!(part.kind(), Syntax::ArrayDeclarator | Syntax::FunctionDeclarator);
    let first = parts(declarator).find(|&part| !is_suffix(part)).map(Node::kind);
    let is_converted = parts(declarator).any(|part| part.kind() == Syntax::FunctionDeclarator)
        && first.is_none()
        || first == Some(Syntax::ParenthesizedDeclarator) && declarator.map(Node::kind) == first;
    parameter.kind() == Syntax::Parameter
        && parameter.child(Syntax::Specifier).is_none()
        && parameter.field(Field::Default).is_none()
        && ty.is_some_and(|ty| ty.kind().is_path() || ty.kind() == Syntax::Primitive && is_converted)
        && !first.is_some_and(Syntax::is_path)
        && !matches!(innermost, Some(Syntax::PointerDeclarator | Syntax::ReferenceDeclarator))
}

impl Extractor<'_> {
    fn is_local(&self, node: Node) -> bool {
        node.kind().is_identifier() && self.frame.builder.local(Name::new(node.text())).is_some()
    }

    /// Whether a name is that of a local, or of a variable that the file has declared.
    fn is_known_value(&self, node: Node) -> bool {
        let is_declared = || {
            let name = Name::new(node.text());
            self.values.contains(&name) && !self.types.contains(&name) && !self.generics.contains(&name)
        };
        self.is_local(node) || node.kind().is_identifier() && is_declared()
    }

    /// Whether a name is a type by the file's own declarations, or by the suffix that POSIX reserves.
    pub(super) fn is_known_type(&self, node: Node) -> bool {
        let is_declared = || self.types.contains(&Name::new(node.text()));
        node.kind().is_identifier() && (node.text().ends_with("_t") || is_declared()) && !self.is_local(node)
    }

    /// Whether what was read as a node's type is a variable.
    pub(super) fn starts_with_value(&self, node: Node) -> bool {
        node.field(Field::Type).is_some_and(|ty| self.is_known_value(ty))
            && parts(node.field(Field::Declarator)).all(|part| part.kind() != Syntax::PointerDeclarator)
    }

    /// Whether a declaration in a block is really `f(x);` or `a * b;`.
    pub(super) fn is_expression(&self, specifiers: &Specifiers, declarator: Node) -> bool {
        let Some(ty) = specifiers.ty.filter(|ty| ty.kind().is_path()) else { return false };
        if specifiers.is_const || specifiers.is_static || specifiers.is_extern {
            return false;
        }
        let is_outside = |part: &Node| {
            matches!(
                part.kind(),
                Syntax::InitDeclarator | Syntax::ArrayDeclarator | Syntax::FunctionDeclarator
            )
        };
        let Some(first) = parts(Some(declarator)).find(|part| !is_outside(part)) else { return false };
        match first.kind() {
            // `T (*name)(…)`, `T (&name)[…]` and `T (name)(…)` declare; `f(x)` and `f(x) = y` do not.
            Syntax::ParenthesizedDeclarator => {
                let has_suffix = parts(Some(declarator))
                    .take_while(is_outside)
                    .any(|it| it.kind() != Syntax::InitDeclarator);
                let names_local = Shape::of(Some(first)).name.is_some_and(|name| self.is_local(name));
                let is_bare = inner(first).is_some_and(|it| it.kind().is_path());
                !has_suffix || self.container.level == Level::Block && (names_local || is_bare)
            }
            Syntax::PointerDeclarator | Syntax::ReferenceDeclarator
                if self.container.level == Level::Block =>
            {
                let is_condition = first == declarator && first.token() == "&&";
                is_condition
                    || match &self.fragment {
                        // With no semicolon, it is the value of a macro.
                        Some(fragment) => {
                            first == declarator && fragment.source_offset(declarator.end()).is_none()
                        }
                        None => self.is_local(ty),
                    }
            }
            // A block cannot declare a member, so the "type" is a macro: `RETURN Status::Ok();`.
            Syntax::Qualified => {
                self.container.level == Level::Block && self.fragment.is_none() && inner(first).is_none()
            }
            _ => false,
        }
    }

    /// Whether `T name(…);` declares a function and not a variable.
    pub(super) fn is_prototype(&self, declared: &Declared, function: Node) -> bool {
        let Some(list) = function.field(Field::Parameters) else { return true };
        let returns_nothing =
            declared.specifiers.ty.is_none_or(|ty| ty.text() == "void") && declared.declarator == function;
        let is_certain = self.is_c
            || self.container.is_class()
            || returns_nothing
            || declared.specifiers.is_extern
            || declared.declarator.kind() == Syntax::InitDeclarator
            || !declared.shape.name.is_some_and(|name| last_identifier(name).kind() == Syntax::Identifier)
            || !function.text_after(list).is_empty()
            || list.first().is_none()
            || !list.children().all(may_be_argument);
        let is_argument = |parameter: Node| {
            let declarator = parameter.field(Field::Declarator);
            let is_call = declarator.is_some_and(|it| match it.kind() {
                Syntax::FunctionDeclarator => inner(it).is_none(),
                kind => kind == Syntax::ParenthesizedDeclarator,
            });
            is_call || self.starts_with_value(parameter)
        };
        // A constant result is far rarer than a constant object.
        let is_constant = declared.specifiers.is_const && declared.declarator == function;
        is_certain
            || self.container.level != Level::Block && !is_constant && !list.children().any(is_argument)
    }

    pub(super) fn reread_declaration(&mut self, node: Node) {
        self.reread(node);
        for declarator in node.fields(Field::Declarator).skip(1) {
            let path = self.reread_parts(None, Some(declarator));
            self.used(path, Access::Read);
        }
    }

    /// Lowers a node that has a type and a declarator as the expression that it is.
    pub(super) fn reread(&mut self, node: Node) -> TermId {
        let path = self.reread_parts(node.field(Field::Type), node.field(Field::Declarator));
        node.fields(Field::Default).for_each(|value| self.item(value));
        self.used(path, Access::Read)
    }

    /// Lowers the parameters of a declarator as arguments.
    pub(super) fn reread_arguments(&mut self, function: Node) -> TermId {
        let parameters = function.field(Field::Parameters).into_iter().flat_map(Node::children);
        let items: TermList = parameters
            .map(|it| if it.kind() == Syntax::Parameter { self.reread(it) } else { self.expression(it) })
            .collect();
        self.list(&items)
    }

    fn reread_parts(&mut self, head: Option<Node>, declarator: Option<Node>) -> Path {
        let Some(part) = declarator else {
            return match head {
                Some(head) if head.kind().is_path() => self.path(head, Before::Value),
                Some(head) => self.named_type(head).into(),
                None => Path::default(),
            };
        };
        let term = match part.kind() {
            Syntax::FunctionDeclarator => {
                let (callee, args) = (self.reread_parts(head, inner(part)), self.reread_arguments(part));
                return self.called(callee, Term::Call { callee: callee.term, args }).into();
            }
            Syntax::ParenthesizedDeclarator if head.is_some() => {
                let (callee, argument) =
                    (self.reread_parts(head, None), self.reread_value(None, inner(part)));
                let args = self.list(&[argument]);
                return self.called(callee, Term::Call { callee: callee.term, args }).into();
            }
            Syntax::ParenthesizedDeclarator | Syntax::WrappedDeclarator => {
                return self.reread_parts(head, inner(part));
            }
            Syntax::ArrayDeclarator => Term::Index {
                object: self.reread_value(head, inner(part)),
                index: self.operand(part.field(Field::Index)),
            },
            Syntax::InitDeclarator => {
                let left = self.reread_value(head, inner(part));
                Term::Binary { op: name!("="), left, right: self.operand(part.field(Field::Value)) }
            }
            Syntax::PointerDeclarator | Syntax::ReferenceDeclarator => {
                let (left, right) = (self.reread_value(head, None), self.reread_value(None, inner(part)));
                match (head, part.token()) {
                    (Some(_), op) => Term::Binary { op: Name::new(op), left, right },
                    (None, "*") => Term::Unary { op: UnaryOp::Deref, operand: right },
                    (None, _) => Term::Unary { op: UnaryOp::AddressOf, operand: right },
                }
            }
            _ => {
                self.reread_value(head, None);
                return self.path(part, Before::Value);
            }
        };
        self.add(term).into()
    }

    fn reread_value(&mut self, head: Option<Node>, declarator: Option<Node>) -> TermId {
        let path = self.reread_parts(head, declarator);
        self.used(path, Access::Read)
    }

    /// Reads what has the form of a function and is none, most often the use of an unknown macro.
    pub(super) fn false_function(&mut self, declared: &Declared) {
        let Declared { node, shape, .. } = *declared;
        let is_keyword = shape.name.is_some_and(|name| is_keyword(name.text()));
        match shape.function {
            Some(function) if is_keyword => _ = self.reread_arguments(function),
            // A deduction guide.
            Some(function) if function.child(Syntax::TrailingReturn).is_some() => {}
            Some(_) => _ = self.reread_value(None, Some(declared.declarator)),
            None if declared.declarator.kind() == Syntax::ParenthesizedDeclarator => _ = self.reread(node),
            None => self.misparse(node.start()..declared.declarator.end()),
        }
        self.function_code(node);
    }

    /// Lowers `(f)(x)` and `(x) - y`, which the grammar takes for casts.
    pub(super) fn false_cast(&mut self, descriptor: Node, value: Node) -> Option<TermId> {
        let head = descriptor
            .field(Field::Type)
            .filter(|ty| ty.kind().is_path() && descriptor.first() == Some(*ty))?;
        let is_value = self.starts_with_value(descriptor);
        match value.kind() {
            Syntax::Parenthesized
                if descriptor.field(Field::Declarator).is_none() && !self.is_known_type(head) =>
            {
                let callee = self.path(head, Before::Value);
                let operands = value.first().map(comma_operands).unwrap_or_default();
                let items: TermList = operands.into_iter().map(|operand| self.expression(operand)).collect();
                let args = self.list(&items);
                Some(self.called(callee, Term::Call { callee: callee.term, args }))
            }
            Syntax::Unary if is_value => {
                let (left, right) = (self.reread(descriptor), self.operand(value.field(Field::Argument)));
                Some(self.add(Term::Binary { op: Name::new(value.token()), left, right }))
            }
            Syntax::Number if is_value => {
                let (left, right) = (self.reread(descriptor), self.expression(value));
                Some(self.add(Term::Binary { op: name!("+"), left, right }))
            }
            _ => None,
        }
    }

    /// Whether `name<…>` is really two comparisons, as in `a < b && c > (d)`.
    pub(super) fn is_comparison(&self, node: Node, name: Path) -> bool {
        let is_logical = |argument: Node| {
            argument.kind() == Syntax::Binary
                && matches!(argument.token(), "&&" | "||")
                && argument.descendants().any(|it| self.is_local(it))
        };
        matches!(self.term(name.term), Term::Local(_))
            || node.kind() == Syntax::TemplateFunction
                && node.field(Field::Arguments).and_then(Node::first).is_some_and(is_logical)
    }

    pub(super) fn comparison(&mut self, node: Node, name: Path) -> TermId {
        let left = self.used(name, Access::Read);
        node.fields(Field::Arguments).for_each(|operands| self.items(operands));
        self.add(Term::Binary { op: name!("<"), left, right: TermId::UNKNOWN })
    }
}
