//! Items: the declarations of a module, a trait, an `impl` or a block.

use super::{Extractor, name_of};
use crate::facts::{Decl, DeclId, Flags, Kind, Name, Param, Term, TermId};
use crate::lang::rust::attributes::Attribute;
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::Extent;

/// A declaration, with the attributes above it.
#[derive(Clone, Copy)]
pub(super) struct Item<'a, 't> {
    pub node: Node<'t>,
    pub attributes: &'a [Node<'t>],
}

impl<'t> Item<'_, 't> {
    pub fn attributes(self) -> impl Iterator<Item = Attribute<'t>> {
        self.attributes.iter().flat_map(|attribute| Attribute::all_in(attribute.text()))
    }

    pub fn has_attribute(self, path: &str) -> bool {
        self.attributes().any(|attribute| attribute.path == path)
    }

    /// Whether a macro is invoked among its members.
    pub fn holds_macros(self) -> bool {
        let is_macro = |node: Node| node.kind() == Syntax::Macro;
        self.node
            .listed(Field::Body)
            .any(|it| is_macro(it) || it.kind() == Syntax::Statement && it.children().any(is_macro))
    }
}

/// Visits the children of a list, each with its attributes.
pub(super) fn for_each_item<'t>(list: Node<'t>, mut visit: impl FnMut(Item<'_, 't>)) {
    let mut attributes = Vec::new();
    for node in list.children() {
        if node.kind() == Syntax::Attribute {
            attributes.push(node);
        } else {
            visit(Item { node, attributes: &attributes });
            attributes.clear();
        }
    }
}

/// Whether a `cfg` attribute stands on one of a list's parameters or fields.
pub(super) fn is_configured(list: Node) -> bool {
    list.children().any(|it| it.kind() == Syntax::Attribute && it.text().contains("cfg("))
}

impl Extractor<'_> {
    pub(super) fn item(&mut self, item: Item) {
        self.depth += 1;
        match item.node.kind() {
            _ if self.in_template => self.template_item(item.node),
            _ if self.is_read_already(item) => {}
            Syntax::Function => self.function(item),
            Syntax::Struct => self.record(item, Kind::Struct),
            Syntax::Union => self.record(item, Kind::Union),
            Syntax::Variant => self.record(item, Kind::EnumMember),
            Syntax::Enum => self.record(item, Kind::Enum),
            Syntax::FieldDeclaration => self.datum(item, Kind::Field),
            Syntax::Constant => self.datum(item, Kind::Variable),
            Syntax::Alias => self.alias(item),
            Syntax::Trait => self.trait_item(item),
            Syntax::Impl => self.impl_item(item),
            Syntax::Module => self.module_item(item),
            Syntax::Use => self.use_item(item),
            Syntax::ExternCrate => self.extern_crate(item),
            Syntax::MacroRules => self.macro_rules(item),
            _ => self.members(item.node),
        }
        self.depth -= 1;
    }

    pub(super) fn members(&mut self, item: Node) {
        if let Some(body) = item.field(Field::Body) {
            self.statements(body);
        }
    }

    pub(super) fn owner_kind(&self) -> Option<Kind> {
        self.walk.owner().map(|owner| self.walk.facts.outline()[owner].kind)
    }

    pub(super) fn extent(&self, item: Item, name: Node) -> Extent {
        let (node, range) = (item.node, self.range(item.node));
        let content = node.field(Field::Body).filter(|body| body.kind() != Syntax::TupleFields);
        let head = match content.or(node.field(Field::Value)) {
            Some(content) => node.text().get(..content.start() - node.start()).unwrap_or_default(),
            None => node.text(),
        };
        Extent {
            whole: item.attributes.first().map_or(range.start, |&first| self.start(first))..range.end,
            name: self.start(name),
            head: range.start..range.start + head.trim_end().trim_end_matches([';', '=']).len(),
        }
    }

    /// Whether other modules may name an item. What belongs to a trait or an enum is as public as that.
    pub(super) fn visibility(&self, item: Node) -> Flags {
        let owner = self.walk.owner().map(|owner| &self.walk.facts.outline()[owner]);
        let inherits = owner.is_some_and(|owner| match owner.kind {
            Kind::Impl => owner.name != name!("impl"),
            kind => matches!(kind, Kind::Trait | Kind::Enum | Kind::EnumMember),
        });
        if inherits || item.child(Syntax::Visibility).is_some() { Flags::EXPORTED } else { Flags::empty() }
    }

    /// Opens the declaration of a named item, with its type parameters.
    pub(super) fn open(&mut self, item: Item, kind: Kind, flags: Flags) -> DeclId {
        let name = item.node.field(Field::Name).filter(|name| !matches!(name.text(), "" | "_"));
        let hidden = if name.is_none() { Flags::HIDDEN } else { Flags::empty() };
        let flags = flags | hidden | self.visibility(item.node);
        let condition = self.condition(item.node);
        let decl = Decl { name: name.map_or(name!("_"), name_of), kind, flags, condition, ..Decl::default() };
        let id = self.walk.open_decl(decl, self.extent(item, name.unwrap_or(item.node)));
        self.note_attributes(id, item);
        self.functions_in_attributes(item);
        self.offer_to_python(id, item);
        self.walk.facts.decl_mut(id).generics = self.generics(item.node).into();
        id
    }

    pub(super) fn set_type(&mut self, id: DeclId, ty: TermId) {
        self.walk.facts.decl_mut(id).ty = self.walk.share(ty);
    }

    /// A struct, a union, an enum or a variant.
    fn record(&mut self, item: Item, kind: Kind) {
        let id = self.open(item, kind, Flags::DEFINITION);
        self.value_in(item.node, Field::Value);
        match item.node.field(Field::Body) {
            Some(fields) if fields.kind() == Syntax::TupleFields => self.tuple_fields(id, fields),
            Some(members) => for_each_item(members, |member| match member.node.kind() {
                Syntax::Variant | Syntax::FieldDeclaration => self.item(member),
                _ => {}
            }),
            None => {}
        }
        if kind != Kind::EnumMember {
            self.mark_if_open(id, item);
            self.derives(id, item);
        }
        self.walk.close_decl(&[]);
    }

    fn tuple_fields(&mut self, owner: DeclId, fields: Node) {
        let mut params = Vec::new();
        for (index, field) in fields.fields(Field::Type).enumerate() {
            let (name, ty) = (Name::new(&index.to_string()), self.ty(field));
            let (ty, flags) = (self.walk.share(ty), Flags::DEFINITION | Flags::HIDDEN);
            let extent =
                Extent { whole: self.range(field), name: self.start(field), head: self.range(field) };
            let condition = self.condition(field);
            self.walk
                .declare(Decl { name, kind: Kind::Field, flags, ty, condition, ..Decl::default() }, extent);
            params.push(Param { name, ty, ..Param::default() });
        }
        self.walk.facts.decl_mut(owner).params = params.into();
        self.walk.facts.decl_mut(owner).flags.set(Flags::CONFIGURED, is_configured(fields));
    }

    /// A field, a constant or a static.
    fn datum(&mut self, item: Item, kind: Kind) {
        let mut flags = Flags::empty();
        flags.set(Flags::DEFINITION, kind == Kind::Field || item.node.field(Field::Value).is_some());
        flags.set(Flags::STATIC, matches!(self.owner_kind(), Some(Kind::Impl | Kind::Trait)));
        let id = self.open(item, kind, flags);
        let ty = self.type_in(item.node, Field::Type);
        let value = self.value_in(item.node, Field::Value);
        self.walk.give(value);
        self.expect_type(value, ty);
        if let Some(name) = item.node.field(Field::Name).filter(|_| kind == Kind::Field) {
            self.imply_end_of_field(name, ty);
        }
        let is_key = self.in_thread_local && kind == Kind::Variable;
        let ty = if is_key { self.builtin(name!("LocalKey"), &[ty]) } else { ty };
        self.set_type(id, ty);
        self.walk.close_decl(&[]);
    }

    /// An alias or an associated type. One that a trait leaves open stands for the trait's parameter.
    fn alias(&mut self, item: Item) {
        let target = item.node.field(Field::Type);
        let id =
            self.open(item, Kind::Type, if target.is_some() { Flags::DEFINITION } else { Flags::empty() });
        let ty = match target {
            Some(target) => self.ty(target),
            None => {
                let scope = self.walk.add(Term::This);
                self.walk.add(Term::Scoped { scope, name: self.walk.facts.outline()[id].name })
            }
        };
        self.set_type(id, ty);
        self.walk.close_decl(&[]);
    }

    fn trait_item(&mut self, item: Item) {
        let id = self.open(item, Kind::Trait, Flags::DEFINITION);
        let bases = self.types(item.node.listed(Field::Bounds));
        let bases = self.walk.list(&bases);
        self.walk.facts.decl_mut(id).bases = self.walk.share(bases);

        let mut generics = std::mem::take(&mut self.walk.facts.decl_mut(id).generics);
        for associated in item.node.listed(Field::Body).filter(|member| member.kind() == Syntax::Alias) {
            let name = associated.field(Field::Name).map(name_of).unwrap_or_default();
            let bound = self.type_in(associated, Field::Bounds);
            generics.push(Param { name, ty: self.walk.share(bound), optional: true, ..Param::default() });
        }
        self.walk.facts.decl_mut(id).generics = generics;
        self.mark_if_open(id, item);
        self.members(item.node);
        self.walk.close_decl(&[]);
    }

    fn impl_item(&mut self, item: Item) {
        let Some(target) = item.node.field(Field::Type) else { return };
        let implemented = item.node.field(Field::Trait);
        let name = match implemented.and_then(Node::last_name) {
            Some(name) => Name::new(&format!("impl {}", name_of(name))),
            None => name!("impl"),
        };
        let condition = self.condition(item.node);
        let decl = Decl { name, kind: Kind::Impl, flags: Flags::DEFINITION, condition, ..Decl::default() };
        let id = self.walk.open_decl(decl, self.extent(item, target));
        self.note_attributes(id, item);
        self.walk.facts.decl_mut(id).generics = self.generics(item.node).into();
        let ty = self.ty(target);
        self.set_type(id, ty);
        self.walk.name_scope(scope_name(target));
        self.mark_if_open(id, item);
        self.members(item.node);
        if let Some(implemented) = implemented {
            self.set_trait(id, implemented);
        }
        self.walk.close_decl(&[]);
    }

    /// Gives an `impl` its trait, applied to its arguments and then to the associated types read so far.
    fn set_trait(&mut self, id: DeclId, implemented: Node) {
        let written = self.ty(implemented);
        let written = self.walk.share(written);
        let outline = self.walk.facts.outline();
        let (generic, mut arguments) = match outline.terms.get(written) {
            Term::Apply { generic, args } => (generic, TermList::from_slice(outline.terms.items(args))),
            _ => (written, TermList::new()),
        };
        let aliases = outline.children(id).filter(|(_, member)| member.kind == Kind::Type);
        let named: Vec<_> =
            aliases.map(|(_, alias)| Term::Named { name: alias.name, value: alias.ty }).collect();
        let facts = &mut self.walk.facts;
        arguments.extend(named.into_iter().map(|named| facts.term(named)));
        let args = facts.list(&arguments);
        let base = facts.term(Term::Apply { generic, args });
        facts.decl_mut(id).bases = facts.list(&[base]);
    }
}

/// What the members of an `impl` are qualified by: the type's last name, else the type as written.
fn scope_name(mut target: Node) -> Name {
    while let (Syntax::WrappedType, Some(inner)) = (target.kind(), target.operands().last()) {
        target = inner;
    }
    target
        .last_name()
        .map_or_else(|| Name::new(&target.text().split_whitespace().collect::<String>()), name_of)
}
