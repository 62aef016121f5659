//! The places at which Rust may call a trait's method that the source does not name.
//!
//! Such a site has the method's name. Its term is a `Term::Binary` of the syntax, as `traits` spells it, and its operands.

use super::Extractor;
use crate::facts::{Access, LocalId, Name, Origin, Term, TermId};
use crate::lang::rust::grammar::{Node, Syntax};
use crate::lang::rust::tokens::{Sort, Tokens};
use crate::lang::rust::{inputs, traits};

impl Extractor<'_> {
    pub(super) fn imply(&mut self, syntax: &str, offset: usize, [left, right]: [TermId; 2]) {
        if let Some((_, method)) = traits::called_by(syntax).filter(|_| left.is_known() && !self.in_template)
        {
            let term = self.walk.add(Term::Binary { op: Name::new(syntax), left, right });
            self.site_of(Origin::Implied, Name::new(method), offset, Access::Call, term);
        }
    }

    pub(super) fn imply_operator(&mut self, node: Node, operator: &str, operands: [TermId; 2]) {
        if !self.is_primitive(operands[0])
            || operands[1].is_known() && operator.len() == 1 && !self.is_primitive(operands[1])
        {
            self.imply(operator, self.start(node.child(Syntax::Token).unwrap_or(node)), operands);
        }
    }

    /// The right operand is the method's own term, by which its call is found.
    pub(super) fn imply_by_method(&mut self, name: Node, object: TermId, callee: TermId) {
        if matches!(
            name.text(),
            "into" | "try_into" | "parse" | "to_string" | "collect" | "unwrap_or_default"
        ) {
            self.imply(&format!(".{}", name.text()), self.start(name), [object, callee]);
        }
    }

    /// `values` are those of the macro's arguments.
    pub(super) fn imply_formatting(&mut self, invocation: Node, name: &str, values: &[TermId]) -> Option<()> {
        let text = Some(invocation.text())
            .filter(|text| text.contains('{') && inputs::is_known_to_take_code(name))?;
        let group = Tokens::new(text).trees().last().filter(|last| last.sort == Sort::Group)?;
        let tokens: Vec<_> = Tokens::inside(text, &group.range).trees().collect();
        let is_template = |argument: &[_]| matches!(argument, [crate::lang::rust::tokens::Token { sort: Sort::Literal, range }] if text[range.clone()].contains('{'));
        let (place, template) = tokens
            .split(|token| token.sort == Sort::Mark(b','))
            .enumerate()
            .find(|(_, it)| is_template(it))?;
        let (offset, template) = (self.start(invocation), text[template[0].range.clone()].replace("{{", ""));
        let (listed, mut next) = (values.get(place + 1..).unwrap_or_default(), 0..);
        for field in template.split('{').skip(1).filter_map(|rest| rest.split('}').next()) {
            let (argument, style) = field.split_once(':').unwrap_or((field, ""));
            let value =
                match argument.parse::<usize>().ok().or_else(|| argument.is_empty().then(|| next.next())?) {
                    Some(index) => listed.get(index).copied(),
                    None => Name::existing(argument)
                        .filter(|&it| self.walk.is_local(it))
                        .map(|it| self.walk.name(it)),
                };
            let syntax = if style.ends_with('?') { "{:?}" } else { "{}" };
            if let Some(value) =
                value.filter(|&it| !self.is_primitive(it) && !style.ends_with(char::is_alphabetic))
            {
                self.imply(syntax, offset, [value, TermId::UNKNOWN]);
            }
        }
        Some(())
    }

    /// The variables that the function which ends has kept. `outer` are those of the one around it.
    pub(super) fn imply_ends(&mut self, outer: Vec<(LocalId, usize)>) {
        for (id, offset) in std::mem::replace(&mut self.owned, outer) {
            let Some(&local) = self.walk.body().local(id) else { continue };
            let is_made = local.ty.is_known()
                || matches!(
                    self.walk.term(local.value),
                    Term::Call { .. } | Term::Construct { .. } | Term::Name(_)
                );
            if is_made && !self.moved.contains(&(self.walk.owner(), id)) && self.is_named_type(local.ty) {
                let value = self.walk.add(Term::Local(id));
                self.imply("drop", offset, [value, TermId::UNKNOWN]);
            }
        }
    }

    pub(super) fn imply_end_of_field(&mut self, name: Node, ty: TermId) {
        if ty.is_known() && self.is_named_type(ty) {
            let value = self.instance(ty);
            self.imply("drop", self.start(name), [value, TermId::UNKNOWN]);
        }
    }

    fn is_named_type(&self, ty: TermId) -> bool {
        !matches!(self.walk.term(ty), Term::Builtin(_) | Term::Reference(_) | Term::List { .. })
    }

    /// Whether the syntax shows that a value is a number or the like.
    fn is_primitive(&self, value: TermId) -> bool {
        match self.walk.term(value) {
            Term::Local(id) => self.walk.body().local(id).is_some_and(|it| {
                matches!(self.walk.term(it.ty), Term::Builtin(_))
                    || !it.ty.is_known() && self.walk.is_plain(it.value)
            }),
            Term::Cast { ty, .. } => matches!(self.walk.term(ty), Term::Builtin(_)),
            _ => self.walk.is_plain(value),
        }
    }
}
