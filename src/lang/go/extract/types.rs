//! Types: as they are written, and the declarations of those that have a name or members.

use super::declarations::Spec;
use super::{Extractor, name_of};
use crate::facts::{Access, Decl, DeclId, Flags, Kind, Name, Param, Term, TermId, UnaryOp};
use crate::lang::go::grammar::{Field, Node, Syntax, bare};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::Extent;

impl Extractor<'_> {
    pub(super) fn type_in(&mut self, node: Node, field: Field) -> TermId {
        node.field(field).map_or(TermId::UNKNOWN, |ty| self.ty(ty))
    }

    pub(super) fn ty(&mut self, node: Node) -> TermId {
        use Syntax::*;
        match node.kind() {
            Identifier | Qualified | Generic => {
                let (ty, last) = self.type_name(node);
                last.into_iter().for_each(|(identifier, named)| self.site(identifier, Access::Type, named));
                ty
            }
            Pointer => {
                let target = node.first().map_or(TermId::UNKNOWN, |it| self.ty(it));
                self.walk.add(Term::Pointer(target))
            }
            Slice | Array => {
                node.fields(Field::Length).for_each(|length| _ = self.expression(length));
                let item = self.type_in(node, Field::Element);
                self.builtin(if node.kind() == Slice { name!("__slice") } else { name!("__array") }, &[item])
            }
            Map => {
                let parts = [Field::Key, Field::Value].map(|field| self.type_in(node, field));
                self.builtin(name!("__map"), &parts)
            }
            Channel => {
                let item = self.type_in(node, Field::Value);
                self.builtin(name!("__chan"), &[item])
            }
            FunctionType => {
                let (params, results) = self.signature(node);
                let result = self.result_type(&results);
                self.function_type(&params, result)
            }
            Struct | Interface => self.unnamed_type(node),
            Union | Approximate | Parenthesized => {
                let choices: TermList = node.children().map(|it| self.ty(it)).collect();
                // A choice of types has no member and no element to speak of.
                if let [only] = *choices { only } else { self.walk.add(Term::Builtin(name!("any"))) }
            }
            _ => {
                let value = self.expression(node);
                if matches!(self.walk.term(value), Term::Name(_) | Term::Member { .. }) {
                    value
                } else {
                    TermId::UNKNOWN
                }
            }
        }
    }

    /// A type by its name, with the last identifier and its term. That has no site yet.
    pub(super) fn type_name<'n>(&mut self, node: Node<'n>) -> (TermId, Option<(Node<'n>, TermId)>) {
        let (identifier, named) = match (node.kind(), node.field(Field::Type), node.field(Field::Name)) {
            (Syntax::Generic, Some(generic), _) => {
                let (generic, last) = self.type_name(generic);
                let arguments = self.type_arguments(node);
                return (self.apply(generic, &arguments), last);
            }
            (Syntax::Qualified, _, Some(name)) => {
                let package = self.value_in(node, Field::Operand);
                (name, self.member(package, name_of(name)))
            }
            (Syntax::Identifier, ..) => (node, self.walk.add(Term::Name(name_of(node)))),
            _ => return (TermId::UNKNOWN, None),
        };
        (named, Some((identifier, named)))
    }

    pub(super) fn type_arguments(&mut self, node: Node) -> TermList {
        node.field(Field::TypeArguments).into_iter().flat_map(Node::children).map(|it| self.ty(it)).collect()
    }

    pub(super) fn function_type(&mut self, params: &[Param], result: TermId) -> TermId {
        let one = |param: &Param| match param.variadic {
            true => self.walk.add(Term::Unary { op: UnaryOp::Spread, operand: param.ty }),
            false => param.ty,
        };
        let params: TermList = params.iter().map(one).collect();
        let params = self.walk.list(&params);
        self.walk.add(Term::Function { params, result })
    }

    pub(super) fn type_definition(&mut self, Spec { node, whole }: Spec) {
        let (Some(name), Some(ty)) = (node.field(Field::Name), node.field(Field::Type)) else {
            return self.parts(node);
        };
        let (kind, flags) = match (node.kind(), kind_of(ty)) {
            (Syntax::Alias, _) => (Kind::Type, Flags::empty()),
            (_, Some(kind)) => (kind, Flags::empty()),
            _ => (Kind::Type, Flags::NOMINAL),
        };
        let head_end = kind_of(ty).and(ty.child(Syntax::Token)).map_or(node.end(), Node::end);
        let id = self.open(
            Decl { kind, flags: flags | Flags::DEFINITION, ..Decl::default() },
            name,
            whole,
            head_end,
        );
        self.type_parameters(id, node);
        if kind == Kind::Type {
            let ty = self.ty(ty);
            self.set_type(id, ty);
        } else {
            self.members(id, ty);
        }
        self.walk.close_decl(&[]);
    }

    fn unnamed_type(&mut self, node: Node) -> TermId {
        let (Some(kind), Some(_)) = (kind_of(node), self.walk.owner()) else { return TermId::UNKNOWN };
        if node.child(Syntax::Fields).unwrap_or(node).first().is_none() {
            return self.walk.add(Term::Builtin(if kind == Kind::Struct {
                name!("__empty")
            } else {
                name!("any")
            }));
        }
        self.unnamed += 1;
        let name = Name::new(&format!("{{{}}}", self.unnamed));
        let decl = Decl { name, kind, flags: Flags::DEFINITION | Flags::HIDDEN, ..Decl::default() };
        let id = self.walk.open_decl(
            decl,
            Extent { whole: node.range(), name: node.start(), head: node.start()..node.start() },
        );
        self.walk.name_scope(Name::EMPTY);
        self.members(id, node);
        self.walk.close_decl(&[]);
        self.walk.add(Term::Name(name))
    }

    fn members(&mut self, id: DeclId, node: Node) {
        let mut embedded = TermList::new();
        for member in node.child(Syntax::Fields).unwrap_or(node).children() {
            match member.kind() {
                Syntax::FieldDeclaration => self.fields(member),
                Syntax::Requirement => self.function(member),
                Syntax::Union => {
                    let ty = self.ty(member);
                    let is_name = |it: Node| {
                        matches!(it.kind(), Syntax::Identifier | Syntax::Qualified | Syntax::Generic)
                    };
                    if member.children().all(is_name) { embedded.push(ty) } else { self.set_type(id, ty) }
                }
                _ => self.statement(member),
            }
        }
        let bases = self.walk.list(&embedded);
        self.walk.facts.decl_mut(id).bases = self.walk.share(bases);
    }

    fn fields(&mut self, node: Node) {
        let Some(written) = node.field(Field::Type) else { return };
        let named =
            bare(written.field(Field::Type).filter(|_| written.kind() == Syntax::Generic).unwrap_or(written));
        let embedded = node.field(Field::Name).is_none().then(|| named.field(Field::Name).unwrap_or(named));
        let mut flags = Flags::DEFINITION;
        flags.set(Flags::EMBEDDED, embedded.is_some());
        flags.set(Flags::HIDDEN, self.is_muted);
        let head_end =
            if kind_of(written).is_some() { written.child(Syntax::Token).map(Node::end) } else { None };
        for (index, name) in node.fields(Field::Name).chain(embedded).enumerate() {
            let decl = Decl { kind: Kind::Field, flags, ..Decl::default() };
            let id = self.open(decl, name, node, head_end.unwrap_or(written.end()));
            let ty = self.muted_if(index > 0, |this| this.ty(written));
            self.set_type(id, ty);
            self.walk.close_decl(&[]);
        }
    }
}

fn kind_of(ty: Node) -> Option<Kind> {
    match ty.kind() {
        Syntax::Struct => Some(Kind::Struct),
        Syntax::Interface => Some(Kind::Interface),
        _ => None,
    }
}
