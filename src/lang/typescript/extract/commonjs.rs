//! What older JavaScript declares by assignment: the exports of CommonJS.

use super::{Extractor, Field, Heading, Node, Syntax, imports};
use crate::facts::{Name, Term, TermId};
use crate::name;

/// Whether the target of an assignment is `module.exports`, or a member of it or of `exports`.
pub(super) fn is_export(target: Node) -> bool {
    target.text() == "module.exports" || exported_key(target).is_some()
}

fn exported_key(target: Node) -> Option<Node> {
    let object = target.field(Field::Object).filter(|it| matches!(it.text(), "exports" | "module.exports"));
    object.and(target.field(Field::Name))
}

impl<'t> Extractor<'t> {
    /// The module that is being read.
    pub(super) fn own_module(&mut self) -> TermId {
        self.walk.add(Term::Module(Name::EMPTY))
    }

    /// Reads an assignment if it exports, and returns its value.
    pub(super) fn commonjs_export(
        &mut self,
        node: Node<'t>,
        target: Node<'t>,
        value: Node<'t>,
    ) -> Option<TermId> {
        if node.kind() != Syntax::Assignment || self.walk.owner().is_some() || !is_export(target) {
            return None;
        }
        let heading = match exported_key(target) {
            Some(key) => Heading::new(key, node),
            None => Heading::named(name!("default"), node),
        };
        Some(match value.kind() {
            Syntax::Assignment => {
                let path = self.expression(value);
                if value.field(Field::Right).is_some_and(|it| it.kind() != Syntax::Assignment && !is_void(it))
                {
                    self.offer(heading.decl.name, node, path);
                }
                path
            }
            _ if is_void(value) => TermId::UNKNOWN,
            Syntax::Object if exported_key(target).is_none() => self.export_members(value),
            _ => self.export_value(heading, node, value),
        })
    }

    fn export_members(&mut self, object: Node<'t>) -> TermId {
        for member in object.children() {
            match (member.kind(), member.field(Field::Name)) {
                (Syntax::Identifier, _) => {
                    _ = self.export_value(Heading::new(member, member), member, member)
                }
                (Syntax::Pair | Syntax::Method, Some(key)) => {
                    self.parts(key);
                    self.export_value(
                        Heading::new(key, member),
                        member,
                        member.field(Field::Value).unwrap_or(member),
                    );
                }
                (Syntax::Spread, _) if member.first().is_some_and(imports::is_loaded) => {
                    let module = self.optional(member.first());
                    self.offer(Name::EMPTY, member, module);
                }
                _ => self.parts(member),
            }
        }
        self.own_module()
    }

    /// In `var name = module.exports = value`, exports the variable. Returns the variable's value.
    pub(super) fn exported_too(&mut self, name: Name, mut value: Node<'t>) -> Node<'t> {
        while self.level.is_module
            && value.kind() == Syntax::Assignment
            && let (Some(target), Some(source)) = (value.field(Field::Left), value.field(Field::Right))
            && (is_export(target) || target.text() == "exports")
        {
            if is_export(target) {
                let path = self.walk.add(Term::Name(name));
                self.offer(exported_key(target).map_or(name!("default"), Node::as_name), value, path);
            }
            value = source;
        }
        value
    }
}

/// Compilers announce each export with `exports.a = void 0` before they give it a value.
fn is_void(value: Node) -> bool {
    value.kind() == Syntax::Unary && value.token() == "void"
}
