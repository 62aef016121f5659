//! Fields, and all that has code: methods, operators, properties and their kin.

use super::CSharp;
use crate::facts::modifiers::{EXTENSION, HIDES, SEALED, TYPE_EXTENSION};
use crate::facts::{Decl, DeclId, Flags, Kind, Name, TermId};
use crate::lang::csharp::grammar::{Field, Node, Syntax, assigned, says};
use crate::lang::csharp::shapes::{parameter, variables};
use crate::name;
use crate::syntax::nominal::{Function, Reader, Reading, Shaped};

/// A longer value is no part of a field's signature.
const MAX_VALUE_BYTES: usize = 80;

impl Reader<'_, CSharp> {
    pub(super) fn fields(&mut self, node: Node) {
        let all = node.child(Syntax::Variables).map(variables).unwrap_or_default();
        for (at, (field, name)) in all.iter().filter_map(|it| Some((it, it.name?))).enumerate() {
            let decl = match node.kind() {
                Syntax::Events => Decl {
                    kind: Kind::Field,
                    flags: Flags::PROPERTY | self.dispatch(node, false),
                    ..Decl::default()
                },
                _ => Decl { kind: Kind::Field, flags: Flags::DEFINITION, ..Decl::default() },
            };
            let is_short = |it: &Node| it.text().len() <= MAX_VALUE_BYTES && !it.text().contains('\n');
            let id = self.open(decl, name, node, field.value.filter(is_short).unwrap_or(name).end());
            self.muted_if(at > 0, |this| CSharp::attributes(this, node));
            self.field(id, field, at > 0);
            self.walk.close_decl(&[]);
        }
    }

    pub(super) fn constant(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return };
        let flags = Flags::DEFINITION | Flags::STATIC | Flags::EXPORTED;
        self.open(Decl { kind: Kind::EnumMember, flags, ..Decl::default() }, name, node, node.end());
        CSharp::attributes(self, node);
        self.optional(node.field(Field::Value));
        self.walk.close_decl(&[]);
    }

    /// The flags that say how a member overrides and is overridden.
    fn dispatch(&self, node: Node, has_code: bool) -> Flags {
        let is_promise =
            self.holder() == Some(Kind::Interface) && (!says(node, "static") || says(node, "virtual"));
        let is_abstract = says(node, "abstract") || is_promise && !has_code;
        let is_virtual = is_promise || ["abstract", "virtual", "override"].iter().any(|it| says(node, it));
        let mut flags = if is_abstract { Flags::ABSTRACT } else { Flags::DEFINITION };
        flags.set(Flags::DEFINITION, !is_abstract && (has_code || !says(node, "partial")));
        flags.set(SEALED, !is_virtual);
        flags.set(HIDES, !says(node, "override"));
        flags.set(Flags::OVERRIDE, node.child(Syntax::Explicit).is_some());
        flags
    }

    /// `block` is the extension block that it is written in.
    pub(super) fn function(&mut self, node: Node, block: Option<Node>) {
        let Some(function) = Syntax::function(node) else { return };
        let is_property = matches!(node.kind(), Syntax::Property | Syntax::Indexer);
        let kind = match node.kind() {
            Syntax::LocalFunction => Kind::Function,
            _ if is_property => Kind::Field,
            _ => Kind::Method,
        };
        let mut decl = Decl { kind, name: special_name(node, &function), ..Decl::default() };
        decl.flags = self.dispatch(node, !function.bodies.is_empty());
        decl.flags.set(Flags::PROPERTY, is_property);
        decl.flags.set(Flags::CONSTRUCTOR, node.kind() == Syntax::Constructor);
        decl.flags.set(
            EXTENSION,
            block.is_some()
                || function
                    .params
                    .first()
                    .is_some_and(|it| it.whole.children().any(|it| it.text() == "this")),
        );
        decl.flags.set(TYPE_EXTENSION, block.is_some() && says(node, "static"));
        let is_automatic = function.bodies.is_empty() && is_property;
        let code = node
            .field(Field::Accessors)
            .filter(|_| !is_automatic)
            .or(function.delegation)
            .or(function.bodies.first().copied());
        let end = node
            .field(Field::Accessors)
            .map_or(node.end() - usize::from(node.text().ends_with(';')), Node::end);
        let id = self.open(decl, function.name, node, code.map_or(end, Node::start));
        CSharp::attributes(self, node);
        block.into_iter().for_each(|block| self.receiver(id, block));
        self.type_parameters(id, node);
        let interface = self.ty(node.child(Syntax::Explicit));
        self.walk.facts.decl_mut(id).qualifier = self.walk.share(interface);
        if is_property {
            self.property(id, node, function)
        } else {
            self.code(id, &function)
        }
        self.walk.close_decl(&[]);
    }

    /// Each member of an extension block has its type parameters, and its receiver as a first parameter.
    fn receiver(&mut self, id: DeclId, block: Node) {
        self.type_parameters(id, block);
        let receiver: Vec<_> = block.child(Syntax::Receiver).map(parameter).into_iter().collect();
        self.walk.facts.decl_mut(id).params = self.parameters(&receiver);
    }

    fn property<'n>(&mut self, id: DeclId, node: Node<'n>, mut function: Function<Node<'n>>) {
        let ty = self.ty(function.result);
        self.set_type(id, ty);
        let params = self.parameters(&function.params);
        self.walk.facts.decl_mut(id).params.extend(params);
        let value = self.optional(assigned(node));
        self.demand(value, ty);
        for accessor in
            [node].into_iter().chain(node.field(Field::Accessors).into_iter().flat_map(Node::children))
        {
            let gets = accessor == node || accessor.has_token("get");
            function.bodies =
                accessor.child(Syntax::Block).or(accessor.child(Syntax::Arrow)).into_iter().collect();
            self.scoped(|this| {
                this.walk.bind(if gets { Name::EMPTY } else { name!("value") }, ty, TermId::UNKNOWN);
                this.bodies(&function, if gets { ty } else { TermId::UNKNOWN });
            });
        }
    }
}

/// Empty for what has a plain name.
fn special_name(node: Node, function: &Function<Node>) -> Name {
    let after = || {
        node.children_and_tokens()
            .skip_while(|it| *it != function.name)
            .skip(1)
            .find(|it| it.text() != "checked")
    };
    match node.kind() {
        Syntax::Indexer => name!("this[]"),
        Syntax::Destructor => Name::new(&format!("~{}", function.name.text())),
        Syntax::Operator if node.has_token("implicit") => name!("implicit operator"),
        Syntax::Operator if node.has_token("explicit") => name!("explicit operator"),
        Syntax::Operator => Name::new(&format!("operator {}", after().map_or("", Node::text))),
        _ => Name::EMPTY,
    }
}
