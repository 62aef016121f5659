//! The places at which C++ may call a function that the source does not name.
//!
//! | A site's name | Its term | May call |
//! |---|---|---|
//! | `operator…` | the operation; for `operator bool`, the value that is tested | that operator |
//! | a type's, or `auto` | `Term::Construct`, or a `Term::Cast` for a conversion | a constructor or a conversion |
//! | a type's, or `~` | `UnaryOp::Destroy` | a destructor |
//! | a class's | `Term::This` | the default constructors of its bases and fields |
//! | `for` | what a loop runs over | `begin`, `end` and the operators of what they give |

use super::Extractor;
use super::frame::Spelled;
use super::grammar::{Node, Syntax};
use crate::facts::{Access, Name, Origin, Term, TermId, UnaryOp};
use crate::name;

impl Extractor<'_> {
    fn implies_at(&self, offset: usize) -> bool {
        !self.is_c && self.fragment.is_none() && self.written_position(offset).is_some()
    }

    pub(super) fn imply(&mut self, name: Name, offset: usize, term: Term) {
        if self.implies_at(offset) {
            let term = self.add(term);
            self.site_of(Origin::Implied, Spelled { name, offset }, Access::Call, term);
        }
    }

    /// `node` has the operator as its first token.
    pub(super) fn imply_operator(&mut self, node: Node, operation: TermId, operands: &[TermId]) {
        let Some(token) = node.child(Syntax::Token).filter(|token| self.implies_at(token.start())) else {
            return;
        };
        let operator = match token.text() {
            "&&" | "||" | "and" | "or" => {
                return operands.iter().for_each(|&it| self.imply_test(token.start(), it));
            }
            "not" => "!",
            "not_eq" => "!=",
            "co_await" => return,
            "&" if operands.len() == 1 => return,
            written => written,
        };
        if operands.iter().any(|&it| self.may_be_object(it)) {
            let name = Name::new(&format!("operator{operator}"));
            self.site_of(Origin::Implied, Spelled { name, offset: token.start() }, Access::Call, operation);
        }
    }

    pub(super) fn imply_subscript(&mut self, offset: usize, operation: TermId, object: TermId) {
        if self.implies_at(offset) && self.may_be_object(object) {
            self.site_of(
                Origin::Implied,
                Spelled { name: name!("operator[]"), offset },
                Access::Call,
                operation,
            );
        }
    }

    /// A value that is taken for true or false.
    pub(super) fn imply_test(&mut self, offset: usize, value: TermId) {
        let is_place = matches!(self.term(value), Term::Local(_) | Term::Name(_) | Term::Member { .. });
        if is_place && self.implies_at(offset) && self.may_be_object(value) {
            self.site_of(
                Origin::Implied,
                Spelled { name: name!("operator bool"), offset },
                Access::Call,
                value,
            );
        }
    }

    /// The start of a variable's life, where no constructor is named. `value` is what follows its `=`, if anything.
    pub(super) fn imply_initialisation(&mut self, offset: usize, ty: TermId, value: Option<TermId>) {
        let is_reference = matches!(self.term(ty), Term::Reference(_) | Term::RvalueReference(_));
        let Some(name) = self.class_named(self.referent(ty)) else { return };
        match value.map(|value| (value, self.term(value))) {
            None if !is_reference => self.imply(name, offset, Term::Construct { ty, args: TermId::EMPTY }),
            Some((_, made @ Term::Construct { ty: own, .. })) if own == ty => self.imply(name, offset, made),
            Some((value, _)) if value.is_known() => self.imply(name, offset, Term::Cast { ty, value }),
            _ => {}
        }
    }

    /// A local that is returned as it is needs no copy.
    pub(super) fn imply_result(&mut self, offset: usize, value: TermId) {
        let (result, body) = (self.frame.result, &self.frame.builder.body);
        let local = if let Term::Local(id) = self.term(value) { body.local(id) } else { None };
        let is_own = |ty| matches!(self.class_named(ty), Some(name) if Some(name) == self.class_named(result) || name == name!("auto"));
        if !local.is_some_and(|local| is_own(local.ty)) && !self.is_inferred(result) {
            self.imply_initialisation(offset, result, Some(value));
        }
    }

    /// The end of the life of a variable, a field or a base of some type.
    pub(super) fn imply_end(&mut self, offset: usize, ty: TermId, operand: Term) {
        let terms = &self.frame.builder.body.terms;
        let held = match self.term(self.unqualified_type(ty)) {
            Term::Apply { generic, args } if terms.last_name(generic) == Some(name!("unique_ptr")) => {
                terms.items(args).first().copied().unwrap_or_default()
            }
            _ => ty,
        };
        if let Some(name) = self.class_named(held).filter(|_| self.implies_at(offset)) {
            let operand = self.add(operand);
            self.imply(
                if name == name!("auto") { name!("~") } else { name },
                offset,
                Term::Unary { op: UnaryOp::Destroy, operand },
            );
        }
    }

    pub(super) fn deletion(&mut self, node: Node) {
        let pointer = node.children().map(|it| self.expression(it)).last().unwrap_or_default();
        if self.implies_at(node.start()) {
            let operand = self.add(Term::Unary { op: UnaryOp::Deref, operand: pointer });
            self.imply(name!("~"), node.start(), Term::Unary { op: UnaryOp::Destroy, operand });
        }
    }

    /// `make_unique<T>(…)` and its kin hand their arguments to a constructor.
    pub(super) fn imply_forwarding(&mut self, callee: Spelled, generic: TermId, args: TermId) {
        let Term::Apply { args: types, .. } = self.term(generic) else { return };
        let made = self.frame.builder.body.terms.items(types).first().copied();
        if let Some(ty) =
            made.filter(|_| matches!(&*callee.name, "make_unique" | "make_shared" | "make_optional"))
            && !matches!(self.term(ty), Term::Array(_))
            && let Some(name) = self.class_named(ty)
        {
            self.imply(name, callee.offset, Term::Construct { ty, args });
        }
    }

    fn referent(&self, ty: TermId) -> TermId {
        if let Term::Reference(to) | Term::RvalueReference(to) = self.term(ty) { to } else { ty }
    }

    fn unqualified_type(&self, ty: TermId) -> TermId {
        if let Term::Const(of) | Term::Array(of) = self.term(ty) { self.unqualified_type(of) } else { ty }
    }

    /// The last name of a type whose values are objects, if it may be a class of the project's.
    fn class_named(&self, ty: TermId) -> Option<Name> {
        let (ty, terms) = (self.unqualified_type(ty), &self.frame.builder.body.terms);
        let plain = if let Term::Apply { generic, .. } = self.term(ty) { generic } else { ty };
        match self.term(plain) {
            Term::Infer => Some(name!("auto")),
            Term::Scoped { scope, .. } if terms.last_name(scope) == Some(name!("std")) => None,
            _ => terms.last_name(ty).filter(|name| !self.generics.contains(name) && !name.ends_with("_t")),
        }
    }

    /// False where the syntax shows that a value is a number or a pointer.
    fn may_be_object(&self, value: TermId) -> bool {
        match self.term(value) {
            Term::Unknown
            | Term::Literal { .. }
            | Term::Text { .. }
            | Term::Null
            | Term::This
            | Term::New { .. } => false,
            Term::Unary { op: UnaryOp::AddressOf, .. } => false,
            Term::Local(id) => self.frame.builder.body.local(id).is_some_and(|local| {
                let ty = self.unqualified_type(self.referent(local.ty));
                let is_alias = matches!(self.term(ty), Term::Name(name) if name.ends_with("_t"));
                !is_alias && !matches!(self.term(ty), Term::Builtin(_) | Term::Pointer(_))
            }),
            _ => true,
        }
    }
}
