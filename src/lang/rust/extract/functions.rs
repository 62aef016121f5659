//! Functions, methods and closures.

use super::Extractor;
use super::items::{Item, is_configured};
use crate::facts::{Flags, Kind, Name, Param, Term, TermId};
use crate::lang::rust::flags;
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;

impl Extractor<'_> {
    pub(super) fn function(&mut self, item: Item) {
        let node = item.node;
        let owner = self.owner_kind();
        let is_member = matches!(owner, Some(Kind::Impl | Kind::Trait));
        let has_body = node.field(Field::Body).is_some();
        let mut flags = Flags::empty();
        flags.set(Flags::DEFINITION, has_body);
        flags.set(Flags::ABSTRACT, owner == Some(Kind::Trait) && !has_body);
        flags.set(Flags::STATIC, is_member && !node.listed(Field::Parameters).any(is_receiver));
        flags.set(Flags::TEST, item.attributes().any(|attribute| attribute.marks_test()));
        flags |= node.listed(Field::Parameters).next().map(receiver_flags).unwrap_or_default();
        flags.set(Flags::CONFIGURED, node.field(Field::Parameters).is_some_and(is_configured));

        let id = self.open(item, if is_member { Kind::Method } else { Kind::Function }, flags);
        let outer_locals = std::mem::take(&mut self.configured_locals);
        let outer_owned = std::mem::take(&mut self.owned);
        let mut params = self.parameters(node);
        for param in &mut params {
            param.ty = self.walk.share(param.ty);
        }
        self.walk.facts.decl_mut(id).params = params.into();
        let result = self.result_type(node);
        let value = self.value_in(node, Field::Body);
        self.walk.give(value);
        self.expect_type(value, result);
        let is_async = node.child(Syntax::Modifiers).is_some_and(|modifiers| modifiers.has_token("async"));
        let result = if is_async { self.future_of(result) } else { result };
        self.set_type(id, result);
        self.configured_locals = outer_locals;
        self.imply_ends(outer_owned);
        self.walk.close_decl(&[]);
    }

    /// Binds a function's parameters, and gives all but its receiver.
    pub(super) fn parameters(&mut self, function: Node) -> Vec<Param> {
        let mut params = Vec::new();
        for parameter in function.listed(Field::Parameters) {
            let ty = self.type_in(parameter, Field::Type);
            if is_receiver(parameter) {
                let this = if self.in_template { TermId::UNKNOWN } else { self.walk.add(Term::This) };
                self.walk.bind(name!("self"), TermId::UNKNOWN, this);
                continue;
            }
            let pattern = parameter.field(Field::Pattern);
            let (name, local) = self.bind_whole(pattern, ty, TermId::UNKNOWN);
            self.walk.parameter(local, TermId::UNKNOWN);
            params.push(Param {
                name,
                ty,
                variadic: parameter.kind() == Syntax::Variadic,
                ..Param::default()
            });
        }
        params
    }

    pub(super) fn closure(&mut self, node: Node) -> TermId {
        self.scoped(|this| {
            // A parameter that is just `_` is a token.
            let written = node.field(Field::Parameters).into_iter().flat_map(Node::children_and_tokens);
            let written = written.filter(|it| it.kind() != Syntax::Token || it.text() == "_");
            let params: TermList = written.map(|parameter| this.closure_parameter(parameter)).collect();
            this.walk.open_lambda(Name::EMPTY, this.range(node));
            params.iter().for_each(|&local| this.walk.parameter(local, TermId::UNKNOWN));
            let params = this.walk.list(&params);
            let value = this.value_in(node, Field::Body);
            this.walk.give(value);
            let result = match node.field(Field::Result) {
                Some(result) => this.ty(result),
                None => this.walk.add(Term::TypeOf(value)),
            };
            let result = if node.has_token("async") { this.future_of(result) } else { result };
            let lambda = this.walk.add(Term::Lambda { params, result });
            this.walk.close_lambda(lambda)
        })
    }

    pub(super) fn future_of(&mut self, output: TermId) -> TermId {
        let output = self.walk.add(Term::Named { name: name!("Output"), value: output });
        self.builtin(name!("Future"), &[output])
    }

    /// Types a call, or the parameters of a closure, by the type that is declared for it.
    pub(super) fn expect_type(&mut self, value: TermId, ty: TermId) {
        match self.walk.term(value) {
            Term::Lambda { .. } => {
                let expected = self.instance(ty);
                self.walk.expect(value, expected);
            }
            // No site uses this term. It tells a call such as `Default::default()` what is wanted of it.
            Term::Call { .. } | Term::Either(..) if ty.is_known() => {
                _ = self.walk.add(Term::Cast { ty, value })
            }
            _ => {}
        }
    }

    fn closure_parameter(&mut self, parameter: Node) -> TermId {
        let (pattern, ty) = match parameter.kind() {
            Syntax::Parameter => (parameter.field(Field::Pattern), parameter.field(Field::Type)),
            _ => (Some(parameter), None),
        };
        let is_open = |ty: &Node| ty.text().trim_start_matches('&') == "_";
        let ty = ty.filter(|ty| !is_open(ty)).map_or(TermId::UNKNOWN, |ty| self.ty(ty));
        self.bind_whole(pattern, ty, TermId::UNKNOWN).1
    }

    /// Binds a pattern through one local for the whole value. Gives that local's name, if any, and its term.
    pub(super) fn bind_whole(&mut self, pattern: Option<Node>, ty: TermId, value: TermId) -> (Name, TermId) {
        let name =
            pattern.filter(|it| it.kind() == Syntax::Identifier && it.is_binding()).map(super::name_of);
        let whole = match name.zip(pattern) {
            Some((name, pattern)) => self.bind_configured(name, pattern, ty, value),
            None => self.walk.bind(Name::EMPTY, ty, value),
        };
        if let (None, Some(pattern)) = (name, pattern) {
            self.pattern(pattern, whole);
        }
        (name.unwrap_or_default(), whole)
    }
}

fn is_receiver(parameter: Node) -> bool {
    parameter.kind() == Syntax::SelfParameter
        || parameter.field(Field::Pattern).is_some_and(|it| it.text() == "self")
}

/// How a method takes its receiver, unless that has a type of its own, as in `self: Pin<&mut Self>`.
fn receiver_flags(parameter: Node) -> Flags {
    match (parameter.kind(), parameter.has_token("&"), parameter.child(Syntax::Mutable)) {
        (Syntax::SelfParameter, true, None) => Flags::CONST,
        (Syntax::SelfParameter, true, Some(_)) => flags::BORROWS_MUTABLY,
        (Syntax::SelfParameter, false, _) => flags::CONSUMES,
        _ => Flags::empty(),
    }
}
