//! Lowers the specifiers that a declaration starts with: its base type and its keywords.

use super::Extractor;
use super::frame::Spelled;
use super::grammar::{Field, Node, Syntax};
use super::literals::{keyword_type, sized_type};
use super::paths::{Before, Path};
use crate::facts::{Access, Name, Term, TermId};
use crate::lang::cpp::preprocess::TYPEOF;

/// The specifiers of one declaration.
#[derive(Clone, Copy, Default)]
pub struct Specifiers<'t> {
    pub ty: Option<Node<'t>>,
    /// The name given to a type that they define and leave unnamed.
    pub made_up: Option<Name>,
    pub is_const: bool,
    pub is_constexpr: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_inline: bool,
    pub is_virtual: bool,
    pub is_explicit: bool,
    pub is_mutable: bool,
}

impl<'t> Specifiers<'t> {
    pub fn of(node: Node<'t>) -> Specifiers<'t> {
        let mut found = Specifiers::default();
        for child in node.children_and_tokens().take_while(|child| child.role() != Field::Declarator) {
            match (child.kind(), child.role()) {
                (kind, Field::Type) => {
                    found.ty = Some(child);
                    found.is_const |= kind == Syntax::Sized && has_const(child);
                }
                (Syntax::Specifier | Syntax::Token, _) => match child.text() {
                    "const" => found.is_const = true,
                    "constexpr" => found.is_constexpr = true,
                    "static" => found.is_static = true,
                    "extern" => found.is_extern = true,
                    "inline" => found.is_inline = true,
                    "virtual" => found.is_virtual = true,
                    "mutable" => found.is_mutable = true,
                    word => found.is_explicit |= word.starts_with("explicit"),
                },
                _ => {}
            }
        }
        found
    }
}

pub fn has_const(node: Node) -> bool {
    node.children().any(|child| child.kind() == Syntax::Specifier && child.text() == "const")
}

impl Extractor<'_> {
    /// The type that specifiers name, without its `const`.
    pub(super) fn base_path(&mut self, specifiers: &Specifiers) -> Path {
        match specifiers.made_up {
            Some(name) => self.add(Term::Name(name)).into(),
            None => specifiers.ty.map(|ty| self.type_path(ty)).unwrap_or_default(),
        }
    }

    pub(super) fn base_type(&mut self, specifiers: &Specifiers) -> TermId {
        let path = self.base_path(specifiers);
        let ty = self.used(path, Access::Type);
        self.const_if(specifiers.is_const, ty)
    }

    pub(super) fn const_if(&mut self, is_const: bool, ty: TermId) -> TermId {
        if is_const { self.add(Term::Const(ty)) } else { ty }
    }

    /// The type of a node that has specifiers and at most one declarator.
    pub(super) fn described_type(&mut self, node: Node) -> TermId {
        let base = self.base_type(&Specifiers::of(node));
        self.derive_type(base, node.field(Field::Declarator), None)
    }

    pub(super) fn named_type(&mut self, node: Node) -> TermId {
        let path = self.type_path(node);
        self.used(path, Access::Type)
    }

    pub(super) fn type_path(&mut self, node: Node) -> Path {
        match node.kind() {
            Syntax::Primitive | Syntax::TypeIdentifier => match keyword_type(node.text(), self.is_c) {
                Some(name) => self.add(Term::Builtin(name)).into(),
                None if node.text() == TYPEOF => self.type_of_operand(node.start()).into(),
                None if node.text() == "__auto_type" => self.add(Term::Infer).into(),
                None => self.name(Spelled::of(node), Before::Type),
            },
            Syntax::Sized => self.add(Term::Builtin(sized_type(node.text()))).into(),
            Syntax::Auto => self.add(Term::Infer).into(),
            Syntax::Decltype => {
                let value = self.operand(node.first());
                self.add(Term::TypeOf(value)).into()
            }
            Syntax::MacroType => self.macro_type(node).into(),
            Syntax::TypeDescriptor => self.described_type(node).into(),
            Syntax::Dependent => node.first().map(|inner| self.type_path(inner)).unwrap_or_default(),
            kind if kind.is_path() => self.path(node, Before::Type),
            kind if kind.is_tagged() => {
                // A definition's name is no use of it.
                let is_definition = node.field(Field::Body).is_some();
                let name = node.field(Field::Name);
                let path =
                    self.muted_if(is_definition, |this| name.map(|name| this.path(name, Before::Type)));
                path.map(|path| if is_definition { path.term.into() } else { path }).unwrap_or_default()
            }
            _ => Path::default(),
        }
    }

    /// Restores the stars after a type that repair takes out where the grammar allows none.
    pub(super) fn with_lost_stars(&mut self, mut path: Path, node: Node) -> Path {
        let last = node.end().saturating_sub(1);
        let is_saved = self.fragment.is_none() && self.repaired.is_written(last);
        let after = is_saved.then(|| self.source.get(self.repaired.source_offset(last) + 1..)).flatten();
        for _ in after.unwrap_or_default().trim_start().chars().take_while(|&it| it == '*') {
            let pointee = self.used(path, Access::Type);
            path = self.add(Term::Pointer(pointee)).into();
        }
        path
    }

    /// C's grammar reads `name(word)` as a type wherever one may stand.
    pub(super) fn macro_type(&mut self, node: Node) -> TermId {
        let (Some(name), Some(argument)) = (node.field(Field::Name), node.field(Field::Type)) else {
            return TermId::UNKNOWN;
        };
        let argument = self.type_or_value(argument);
        if matches!(name.text(), "typeof" | "__typeof" | "__typeof__") {
            return self.add(Term::TypeOf(argument));
        }
        let (callee, args) = (self.path(name, Before::Value), self.list(&[argument]));
        self.called(callee, Term::Call { callee: callee.term, args })
    }

    /// Whether a type holds an `auto` that a value must settle.
    pub(super) fn is_inferred(&self, ty: TermId) -> bool {
        match self.term(ty) {
            Term::Infer => true,
            Term::Const(inner)
            | Term::Pointer(inner)
            | Term::Reference(inner)
            | Term::RvalueReference(inner) => self.is_inferred(inner),
            _ => false,
        }
    }
}
