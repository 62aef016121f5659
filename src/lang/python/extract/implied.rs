//! The special methods that syntax and the built-in functions call.

use super::Extractor;
use crate::facts::{Access, Name, TermId};
use crate::lang::python::dialect::method_of_operator;
use crate::lang::python::grammar::{Node, Syntax};
use crate::name;

impl Extractor<'_> {
    pub(super) fn imply(&mut self, object: TermId, method: Name, at: Node) {
        self.walk.imply(object, method, self.quoted_at + at.start());
    }

    /// `right` is the node of the right operand.
    pub(super) fn imply_operator(&mut self, operator: &str, left: TermId, (right, at): (TermId, Node)) {
        let Some(method) = method_of_operator(operator) else { return };
        self.imply(left, Name::new(method), at);
        if operator.ends_with('=') {
            self.imply(left, Name::new(&format!("__i{}", &method[2..])), at);
        } else if self.walk.is_plain(left) {
            self.imply(right, Name::new(&format!("__r{}", &method[2..])), at);
        }
    }

    pub(super) fn comparison(&mut self, node: Node) {
        let (mut left, mut operator) = (TermId::UNKNOWN, "");
        for part in node.children_and_tokens() {
            if part.kind() == Syntax::Token {
                operator = part.text();
                continue;
            }
            let right = self.expression(part);
            match operator {
                "==" | "!=" => self.imply(left, name!("__eq__"), part),
                "<" => self.imply(left, name!("__lt__"), part),
                "<=" => self.imply(left, name!("__le__"), part),
                ">" => self.imply(left, name!("__gt__"), part),
                ">=" => self.imply(left, name!("__ge__"), part),
                _ if operator.ends_with("in") => self.imply(right, name!("__contains__"), part),
                _ => {}
            }
            if operator == "!=" {
                self.imply(left, name!("__ne__"), part);
            }
            left = right;
        }
    }

    pub(super) fn imply_unary(&mut self, node: Node, operand: TermId) {
        match node.token() {
            "-" => self.imply(operand, name!("__neg__"), node),
            "+" => self.imply(operand, name!("__pos__"), node),
            "~" => self.imply(operand, name!("__invert__"), node),
            _ => {}
        }
    }

    pub(super) fn imply_subscript(&mut self, node: Node, object: TermId, access: Access) {
        let method = match access {
            Access::Write if self.is_deleting => name!("__delitem__"),
            Access::Write => name!("__setitem__"),
            _ => name!("__getitem__"),
        };
        let bracket = node.child(Syntax::Token).unwrap_or(node);
        self.imply(object, method, bracket);
    }

    pub(super) fn imply_loop(&mut self, node: Node, items: TermId) {
        let methods = match node.token() {
            "async" => [name!("__aiter__"), name!("__anext__")],
            _ => [name!("__iter__"), name!("__next__")],
        };
        methods.into_iter().for_each(|method| self.imply(items, method, node));
    }

    pub(super) fn imply_with(&mut self, statement: Node, item: Node, manager: TermId) {
        let methods = match statement.token() {
            "async" => [name!("__aenter__"), name!("__aexit__")],
            _ => [name!("__enter__"), name!("__exit__")],
        };
        methods.into_iter().for_each(|method| self.imply(manager, method, item));
    }

    pub(super) fn imply_built_in(&mut self, word: &str, function: Node, argument: TermId) {
        let method = match word {
            "list" | "tuple" | "set" | "sorted" | "enumerate" => name!("__iter__"),
            "len" | "str" | "repr" | "iter" | "next" | "hash" | "bool" | "int" | "float" | "abs"
            | "reversed" | "bytes" | "format" => Name::new(&format!("__{word}__")),
            _ => return,
        };
        self.imply(argument, method, function);
    }
}
