//! Types, bounds and type parameters.

use super::{Extractor, name_of};
use crate::facts::{Access, Param, Term, TermId};
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;

impl Extractor<'_> {
    pub(super) fn ty(&mut self, node: Node) -> TermId {
        match node.kind() {
            Syntax::Identifier if node.text() == "_" => self.walk.add(Term::Infer),
            kind if kind.is_path() => self.used_path(node, Access::Type),
            Syntax::Primitive => self.walk.add(Term::Builtin(name_of(node))),
            Syntax::Never => self.walk.add(Term::Null),
            Syntax::WrappedType | Syntax::Bracketed => {
                let inner = node.operands().last().map_or(TermId::UNKNOWN, |inner| self.ty(inner));
                if !inner.is_known() || !node.text().starts_with(['&', '*']) {
                    return inner;
                }
                let is_shared = node.child(Syntax::Mutable).is_none();
                let target = if is_shared { self.walk.add(Term::Const(inner)) } else { inner };
                self.walk.add(Term::Reference(target))
            }
            Syntax::Qualified => {
                let (ty, value) = (self.type_in(node, Field::Alias), self.type_in(node, Field::Type));
                self.walk.add(Term::Cast { ty, value })
            }
            Syntax::Bounds => node.operands().fold(TermId::UNKNOWN, |all, bound| self.add_bound(all, bound)),
            Syntax::ArrayType => {
                self.value_in(node, Field::Length);
                let element = self.type_in(node, Field::Element);
                self.builtin(name!("Slice"), &[element])
            }
            Syntax::TupleType => match &self.types(node.operands())[..] {
                &[only] if !node.has_token(",") => only,
                items => self.walk.list(items),
            },
            Syntax::FunctionType => {
                let params = self.types(node.listed(Field::Parameters));
                let (params, result) = (self.walk.list(&params), self.result_type(node));
                self.walk.add(Term::Function { params, result })
            }
            Syntax::Parameter => self.type_in(node, Field::Type),
            Syntax::TypeBinding => {
                let name = node.field(Field::Name).map(name_of).unwrap_or_default();
                let value = self.type_in(node, Field::Type);
                self.walk.add(Term::Named { name, value })
            }
            _ => {
                self.value(node);
                TermId::UNKNOWN
            }
        }
    }

    pub(super) fn type_in(&mut self, node: Node, field: Field) -> TermId {
        node.field(field).map_or(TermId::UNKNOWN, |ty| self.ty(ty))
    }

    pub(super) fn types<'n>(&mut self, nodes: impl Iterator<Item = Node<'n>>) -> TermList {
        nodes.map(|node| self.ty(node)).collect()
    }

    /// What follows `->`, else the unit type.
    pub(super) fn result_type(&mut self, function: Node) -> TermId {
        function.field(Field::Result).map_or(TermId::EMPTY, |result| self.ty(result))
    }

    pub(super) fn with_type_arguments(&mut self, generic: TermId, node: Node) -> TermId {
        let arguments = self.types(node.listed(Field::TypeArguments));
        if arguments.is_empty() { generic } else { self.apply(generic, &arguments) }
    }

    /// An item's type parameters, with the bounds of its `where` clause, as the outline holds them.
    pub(super) fn generics(&mut self, item: Node) -> Vec<Param> {
        let mut generics = Vec::new();
        for parameter in item.listed(Field::TypeParameters).filter(|it| it.kind() == Syntax::TypeParameter) {
            let bounds = parameter.field(Field::Bounds).or(parameter.field(Field::Type));
            let default = self.type_in(parameter, Field::Default);
            generics.push(Param {
                name: parameter.field(Field::Name).map(name_of).unwrap_or_default(),
                ty: bounds.map_or(TermId::UNKNOWN, |bounds| self.ty(bounds)),
                optional: default.is_known(),
                default: self.walk.share(default),
                ..Param::default()
            });
        }
        for predicate in item.child(Syntax::Where).into_iter().flat_map(Node::operands) {
            let (Some(left), Some(bounds)) = (predicate.field(Field::Left), predicate.field(Field::Bounds))
            else {
                continue;
            };
            match generics.iter_mut().find(|generic| generic.name.as_str() == left.text()) {
                Some(generic) => generic.ty = self.add_bound(generic.ty, bounds),
                None => _ = self.types([left, bounds].into_iter()),
            }
        }
        for generic in &mut generics {
            generic.ty = self.walk.share(generic.ty);
        }
        generics
    }

    fn add_bound(&mut self, earlier: TermId, bound: Node) -> TermId {
        match self.ty(bound) {
            TermId::UNKNOWN => earlier,
            bound if earlier.is_known() => self.walk.add(Term::Both(earlier, bound)),
            bound => bound,
        }
    }
}
