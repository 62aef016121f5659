//! Types as they are written.

use super::CSharp;
use crate::facts::{Access, DeclId, Name, Param, Term, TermId};
use crate::lang::csharp::grammar::{Field, Node, Syntax};
use crate::lang::csharp::shapes::identifier;
use crate::name;
use crate::syntax::nominal::Reader;

/// The prelude's name for a type that a keyword stands for.
fn predefined(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "bool" => "Boolean",
        "byte" => "Byte",
        "sbyte" => "SByte",
        "char" => "Char",
        "short" => "Int16",
        "ushort" => "UInt16",
        "int" => "Int32",
        "uint" => "UInt32",
        "long" => "Int64",
        "ulong" => "UInt64",
        "nint" => "IntPtr",
        "nuint" => "UIntPtr",
        "float" => "Single",
        "double" => "Double",
        "decimal" => "Decimal",
        "string" => "String",
        "object" => "Object",
        "void" => "Void",
        _ => return None,
    })
}

impl Reader<'_, CSharp> {
    /// `access` is for its last name, which has no site without one.
    pub(super) fn written_type(&mut self, node: Node, access: Option<Access>) -> TermId {
        let inner = node.field(Field::Type);
        match node.kind() {
            Syntax::Predefined | Syntax::Identifier if let Some(name) = predefined(node.text()) => {
                self.builtin(Name::new(name), &[])
            }
            Syntax::Identifier if node.text() == "var" => TermId::UNKNOWN,
            // No member of such a value is bound before the program runs.
            Syntax::Identifier if node.text() == "dynamic" => self.walk.add(Term::Const(TermId::UNKNOWN)),
            Syntax::Identifier | Syntax::Generic | Syntax::Qualified | Syntax::AliasQualified => {
                self.path(node, access, true)
            }
            Syntax::Array => {
                let item = self.ty(inner);
                node.children().skip(1).flat_map(Node::children).for_each(|length| self.statement(length));
                self.array(item, 1)
            }
            Syntax::Nullable => {
                let term = Term::Either(self.ty(inner), self.walk.add(Term::Null));
                self.walk.add(term)
            }
            Syntax::Pointer => {
                let pointee = self.ty(inner);
                self.builtin(name!("__pointer"), &[pointee])
            }
            Syntax::RefType | Syntax::Explicit => self.ty(node.first()),
            Syntax::TupleType => {
                let part = |it: Node| {
                    let (name, value) =
                        (it.field(Field::Name).map(|it| self.name_of(it)), self.ty(it.field(Field::Type)));
                    name.map_or(value, |name| self.walk.add(Term::Named { name, value }))
                };
                let parts: Vec<TermId> = node.children().map(part).collect();
                self.walk.list(&parts)
            }
            _ => TermId::UNKNOWN,
        }
    }

    /// A name that may be qualified. Its qualifiers have sites if they `may_be_types`.
    pub(super) fn path(&mut self, node: Node, access: Option<Access>, may_be_types: bool) -> TermId {
        let (Some(qualifier), Some(name)) = (node.first(), node.field(Field::Name)) else {
            return self.type_name(None, identifier(node), access);
        };
        let qualifier = match node.kind() {
            Syntax::AliasQualified if qualifier.text() == "global" => self.walk.add(Term::Root),
            _ => self.path(qualifier, may_be_types.then_some(Access::Type), may_be_types),
        };
        self.type_name(Some(qualifier), identifier(name), access)
    }

    /// Adds the type parameters that a node declares to those that a declaration has so far.
    pub(super) fn type_parameters(&mut self, id: DeclId, node: Node) {
        for name in node
            .child(Syntax::TypeParameters)
            .into_iter()
            .flat_map(Node::children)
            .filter_map(|it| it.field(Field::Name))
        {
            let is_its = |it: &Node| {
                it.kind() == Syntax::Constraints && it.first().is_some_and(|it| it.text() == name.text())
            };
            let bound = |constraint: Node| match constraint.text() {
                "struct" | "unmanaged" => Some(self.builtin(name!("ValueType"), &[])),
                _ => constraint
                    .field(Field::Type)
                    .filter(|it| it.text() != "notnull")
                    .map(|it| self.ty(Some(it))),
            };
            let bounds: Vec<TermId> = node
                .children()
                .filter(is_its)
                .flat_map(|it| it.children().skip(1))
                .filter_map(bound)
                .collect();
            let generic = Param { name: self.name_of(name), ty: self.bound(&bounds), ..Param::default() };
            self.walk.facts.decl_mut(id).generics.push(generic);
        }
    }
}
