//! Reads namespaces, their aliases, and `using` in all its forms.

use std::ops::Range;

use super::Extractor;
use super::grammar::{Field, Node, Syntax};
use super::outline::{Extent, Level, qualify};
use super::paths::{Before, last_identifier, namespace_parts, spell};
use crate::facts::{Access, Decl, Flags, Kind, Name, Term};
use crate::lang::cpp::flags::{self, INHERITS_CONSTRUCTORS};

impl Extractor<'_> {
    pub(super) fn namespace(&mut self, node: Node) {
        let Some(body) = node.field(Field::Body) else { return };
        let whole = node.start()..node.end();
        self.in_namespace(node.field(Field::Name), whole, |this| this.items(body));
    }

    /// Runs `read` inside the namespace that is written over `whole`.
    pub(super) fn in_namespace(
        &mut self,
        name: Option<Node>,
        whole: Range<usize>,
        read: impl FnOnce(&mut Self),
    ) {
        let outer = self.container;
        match name {
            _ if self.fragment.is_some() => read(self),
            None => {
                self.container.flags |= flags::INTERNAL;
                read(self);
            }
            Some(name) => self.in_body(whole.clone(), |this| {
                for part in namespace_parts(name) {
                    this.enter_namespace(
                        part,
                        Extent { whole: whole.clone(), name: part.start(), head_end: name.end() },
                    );
                }
                read(this);
            }),
        }
        self.container = outer;
    }

    fn enter_namespace(&mut self, part: Node, extent: Extent) {
        let name = Name::new(part.text());
        let before = self.repaired.text.get(extent.whole.start..part.start()).unwrap_or_default();
        let is_inline =
            before.rsplit("::").next().is_some_and(|words| words.trim_start().starts_with("inline"));
        let mut flags = Flags::DEFINITION;
        flags.set(flags::INLINE, is_inline);
        let id = self.declare_owner(Decl { name, kind: Kind::Namespace, flags, ..Decl::default() }, extent);
        let scope = if is_inline { self.scope() } else { qualify(self.scope(), name) };
        self.container = self.container.inside(id, Level::Namespace);
        self.container.scope = Some(scope);
        self.container.namespace = (Some(id), scope);
    }

    pub(super) fn namespace_alias(&mut self, node: Node) {
        let (Some(name), Some(target)) = (node.field(Field::Name), node.children().nth(1)) else { return };
        let path = self.namespace_path(target);
        let ty = self.used(path, Access::Import);
        let decl = Decl { name: Name::new(name.text()), kind: Kind::Namespace, ty, ..Decl::default() };
        self.bring_in(decl, node, name);
    }

    pub(super) fn using(&mut self, node: Node) {
        let Some(target) = node.first() else { return };
        let path = self.path(target, Before::Type);
        let ty = self.used(path, Access::Import);
        let last = last_identifier(target);
        let brings_all = node.has_token("namespace") || node.has_token("enum");
        if brings_all || target.kind() == Syntax::Qualified {
            let name = if brings_all { Name::EMPTY } else { spell(last).name };
            let terms = &self.frame.builder.body.terms;
            let names_constructor =
                matches!(terms.get(ty), Term::Scoped { scope, .. } if terms.last_name(scope) == Some(name));
            if let Some(class) =
                self.container.parent.filter(|_| names_constructor && self.container.is_class())
            {
                self.facts.decl_mut(class).flags |= INHERITS_CONSTRUCTORS;
            }
            self.bring_in(Decl { name, kind: Kind::Using, ty, ..Decl::default() }, node, last);
        }
    }

    /// Adds a `using` or an alias, whose `ty` is a term of the open body, to its block or container.
    fn bring_in(&mut self, decl: Decl, node: Node, name: Node) {
        if self.container.level == Level::Block {
            return self.block_using(decl.name, decl.ty);
        }
        let extent = Extent { whole: node.start()..node.end(), name: name.start(), head_end: node.end() };
        let ty = self.share(decl.ty);
        self.declare(Decl { ty, ..decl }, extent);
    }
}
