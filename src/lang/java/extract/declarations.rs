//! Packages, imports, types and their members.

use super::Java;
use crate::facts::modifiers::{INTERNAL, ON_DEMAND, PROTECTED, SEALED};
use crate::facts::{Access, Decl, DeclId, Flags, Kind, Name, Term, TermId};
use crate::index::language::conventions::Words;
use crate::lang::java::grammar::{Field, Node, Syntax, annotation_name, annotations};
use crate::lang::java::shapes::{parameters, variables};
use crate::lang::java::{EXTENDS, scopes};
use crate::name;
use crate::syntax::nominal::{Reader, Reading, Shaped};
use crate::syntax::walk::Extent;

/// The annotations by which JUnit and TestNG collect a method.
const TEST_MARKS: Words = Words("Test ParameterizedTest RepeatedTest TestFactory TestTemplate Theory");
/// A longer value is no part of a field's signature.
const MAX_VALUE_BYTES: usize = 80;

impl Reader<'_, Java> {
    pub(super) fn declaration(&mut self, node: Node) {
        match node.kind() {
            Syntax::Package => self.package(node),
            Syntax::Import => self.import(node),
            Syntax::Module => {
                let services = node
                    .descendants()
                    .filter(|it| it.text().starts_with("provides ") || it.text().starts_with("uses "));
                let root = self.walk.add(Term::Root);
                for name in services.flat_map(Node::children) {
                    self.type_after(name.child(Syntax::Identifier).and(Some(root)), name, Some(Access::Type));
                }
            }
            Syntax::Fields => _ = self.fields(node),
            Syntax::Method | Syntax::Constructor => self.method(node, None),
            Syntax::Constant => self.constant(node),
            Syntax::Error => node.children().for_each(|it| self.declaration(it)),
            kind if kind.declares_type() => self.class(node),
            _ => self.statement(node),
        }
    }

    fn package(&mut self, node: Node) {
        Java::attributes(self, node);
        let Some(path) = node
            .children()
            .find(|it| it.kind() != Syntax::Annotation)
            .filter(|_| self.walk.owner().is_none())
        else {
            return;
        };
        self.walk.name_scope(Name::EMPTY);
        let package = self.namespaces(path.text().split('.').map(str::trim), path);
        self.walk.facts.setting(scopes::package_key(), &[&package]);
        self.walk.name_scope(package);
    }

    fn import(&mut self, node: Node) {
        let Some(path) = node.first() else { return };
        let (is_all, last) = (node.children().count() > 1, path.field(Field::Name).unwrap_or(path));
        let name = if is_all { Name::new(&format!("{}.*", path.text())) } else { self.name_of(last) };
        let mut decl = Decl { name, kind: Kind::Import, ..Decl::default() };
        decl.flags.set(Flags::STATIC, node.has_token("static"));
        decl.flags.set(ON_DEMAND, is_all);
        let id =
            self.walk.open_decl(decl, Extent { whole: node.range(), name: last.start(), head: node.range() });
        let is_package = is_all && last.text().starts_with(char::is_lowercase);
        let root = self.walk.add(Term::Root);
        let scope = self.type_after(Some(root), path, (!is_package).then_some(Access::Import));
        let ty = if is_all { self.walk.add(Term::Scoped { scope, name }) } else { scope };
        self.set_type(id, ty);
        self.walk.close_decl(&[]);
    }

    /// The kind of the open declaration.
    fn holder(&self) -> Option<Kind> {
        self.walk.owner().map(|id| self.walk.facts.outline()[id].kind)
    }

    /// Opens a declaration, with its modifiers and annotations. Its signature ends at `head_end`.
    fn open(&mut self, mut decl: Decl, name: Node, node: Node, head_end: usize) -> DeclId {
        let words = node.child(Syntax::Modifiers).into_iter().flat_map(Node::children_and_tokens);
        for word in words.clone().filter(|it| it.kind() == Syntax::Token) {
            decl.flags |= match word.text() {
                "public" => Flags::EXPORTED,
                "protected" => PROTECTED,
                "private" => Flags::PRIVATE,
                "static" => Flags::STATIC,
                "abstract" => Flags::ABSTRACT,
                "final" => SEALED,
                _ => Flags::empty(),
            };
        }
        if !decl.has(Flags::EXPORTED | Flags::PRIVATE | PROTECTED) {
            decl.flags |= if self.holder() == Some(Kind::Interface) { Flags::EXPORTED } else { INTERNAL };
        }
        for name in annotations(node).map(annotation_name) {
            decl.flags |= if name == "Override" { Flags::OVERRIDE } else { Flags::empty() };
            decl.flags |= if TEST_MARKS.has(name) { Flags::TEST } else { Flags::empty() };
        }
        decl.name = self.name_of(name);
        let mut parts = words.chain(node.children_and_tokens().filter(|it| it.kind() != Syntax::Modifiers));
        let start = parts.find(|it| it.kind() != Syntax::Annotation).map_or(node.start(), Node::start);
        let id = self
            .walk
            .open_decl(decl, Extent { whole: node.range(), name: name.start(), head: start..head_end });
        for annotation in annotations(node).filter(|&it| annotation_name(it) != "Override") {
            let arguments = annotation.field(Field::Arguments).into_iter().flat_map(Node::children);
            self.walk.facts.attribute(id, annotation_name(annotation), arguments.map(Node::text));
        }
        id
    }

    fn class(&mut self, node: Node) {
        let (Some(name), body) = (node.field(Field::Name), node.field(Field::Body)) else { return };
        let (kind, mut flags) = match node.kind() {
            Syntax::Class => (Kind::Class, Flags::empty()),
            Syntax::Record => (Kind::Class, Flags::STATIC | SEALED | EXTENDS),
            Syntax::Enum => (Kind::Enum, Flags::STATIC | EXTENDS),
            _ => (Kind::Interface, Flags::STATIC),
        };
        flags |= if node.child(Syntax::Superclass).is_some() { EXTENDS } else { Flags::empty() };
        flags |= if self.holder() == Some(Kind::Interface) { Flags::STATIC } else { Flags::empty() };
        let decl = Decl { kind, flags: flags | Flags::DEFINITION, ..Decl::default() };
        let id = self.open(decl, name, node, body.map_or(node.end(), Node::start));
        Java::attributes(self, node);
        self.type_parameters(id, node);
        let own = self.walk.add(Term::Name(self.name_of(name)));
        let mut bases = match node.kind() {
            Syntax::Enum => vec![self.builtin(name!("Enum"), &[own])],
            Syntax::Record => vec![self.builtin(name!("Record"), &[])],
            Syntax::AnnotationType => vec![self.builtin(name!("Annotation"), &[])],
            _ => self.types_in(node.child(Syntax::Superclass)),
        };
        bases.extend(self.types_in(node.child(Syntax::Interfaces)));
        self.set_bases(id, &bases);
        self.types_in(node.child(Syntax::TypeList));
        let mut fields = self.components(node);
        fields.extend(self.members(node, body));
        self.add_generated(id, node, &fields);
        self.walk.close_decl(&[]);
    }

    /// Declares a class that has no name, and gives the one that it goes by.
    pub(super) fn unnamed_class(&mut self, base: TermId, written: Node, whole: Node, members: Node) -> Name {
        let key = (self.walk.owner(), self.name_of(written));
        let count = *self.own.unnamed.entry(key).and_modify(|it| *it += 1).or_insert(1);
        let number = if count > 1 { format!(" {count}") } else { String::new() };
        let name = Name::new(&format!("{{new {}{number}}}", key.1));
        let base = self.walk.share(base);
        let bases = self.walk.facts.list(&[base]);
        let decl = Decl {
            name,
            kind: Kind::Class,
            flags: Flags::DEFINITION | SEALED | EXTENDS,
            bases,
            ..Decl::default()
        };
        let head = whole.start()..written.end();
        self.walk.open_decl(decl, Extent { whole: whole.range(), name: members.start(), head });
        self.members(whole, Some(members));
        self.walk.close_decl(&[]);
        name
    }

    /// Reads the members of a class, and gives its fields with their declarations.
    fn members<'n>(&mut self, class: Node, body: Option<Node<'n>>) -> Vec<(DeclId, Node<'n>)> {
        let all = body.into_iter().flat_map(Node::children).flat_map(|it| match it.kind() {
            Syntax::Members => it.children().collect(),
            _ => vec![it],
        });
        let (all, mut fields): (Vec<Node>, _) = (all.collect(), Vec::new());
        for field in all.iter().filter(|it| it.kind() == Syntax::Fields).flat_map(|&it| variables(it)) {
            field.name.into_iter().for_each(|it| self.walk.hide(self.name_of(it)));
        }
        for member in all {
            match member.kind() {
                Syntax::Fields => fields.extend(self.fields(member).into_iter().map(|id| (id, member))),
                Syntax::CompactConstructor => self.method(member, Some(class)),
                _ => self.declaration(member),
            }
        }
        fields
    }

    /// The fields that a record lists in its head.
    fn components<'n>(&mut self, record: Node<'n>) -> Vec<(DeclId, Node<'n>)> {
        let one = |component: crate::syntax::nominal::Variable<Node<'n>>| {
            let decl =
                Decl { kind: Kind::Field, flags: Flags::DEFINITION | Flags::EXPORTED, ..Decl::default() };
            self.walk.hide(self.name_of(component.name?));
            let id = self.open(decl, component.name?, component.whole, component.whole.end());
            Java::attributes(self, component.whole);
            self.field(id, &component, false);
            self.walk.close_decl(&[]);
            Some((id, component.whole))
        };
        parameters(record).into_iter().filter_map(one).collect()
    }

    fn fields(&mut self, node: Node) -> Vec<DeclId> {
        let mut declared = Vec::new();
        for field in variables(node) {
            let Some(name) = field.name else { continue };
            let mut decl = Decl { kind: Kind::Field, flags: Flags::DEFINITION, ..Decl::default() };
            decl.flags.set(Flags::STATIC, self.holder() == Some(Kind::Interface));
            let is_short = |it: &Node| it.text().len() <= MAX_VALUE_BYTES && !it.text().contains('\n');
            let id = self.open(decl, name, node, field.value.filter(is_short).unwrap_or(name).end());
            Java::attributes(self, field.whole);
            self.field(id, &field, !declared.is_empty());
            self.walk.close_decl(&[]);
            declared.push(id);
        }
        declared
    }

    fn constant(&mut self, node: Node) {
        let (Some(name), Some(holder)) = (node.field(Field::Name), self.walk.owner()) else { return };
        let flags = Flags::DEFINITION | Flags::STATIC | Flags::EXPORTED;
        self.open(Decl { kind: Kind::EnumMember, flags, ..Decl::default() }, name, node, name.end());
        Java::attributes(self, node);
        let ty = self.walk.add(Term::Name(self.walk.facts.outline()[holder].name));
        self.construction(ty, None, node.field(Field::Arguments));
        node.field(Field::Body)
            .into_iter()
            .for_each(|members| _ = self.unnamed_class(ty, name, node, members));
        self.walk.close_decl(&[]);
    }

    /// A compact constructor has the parameters of its `record`.
    fn method(&mut self, node: Node, record: Option<Node>) {
        let Some(function) = Syntax::function(node) else { return };
        let kind = if self.holder().is_some_and(Kind::is_type) { Kind::Method } else { Kind::Function };
        let mut decl = Decl { kind, ..Decl::default() };
        decl.flags.set(Flags::CONSTRUCTOR, node.kind() != Syntax::Method);
        let has_code = |it: Node| ["static", "default", "private"].iter().any(|word| it.has_token(word));
        let is_promise =
            self.holder() == Some(Kind::Interface) && !node.child(Syntax::Modifiers).is_some_and(has_code);
        decl.flags.set(Flags::ABSTRACT, is_promise && !node.has_token("default"));
        let end = function
            .bodies
            .first()
            .map_or(node.end() - usize::from(node.text().ends_with(';')), |it| it.start());
        let id = self.open(decl, function.name, node, end);
        Java::attributes(self, node);
        self.type_parameters(id, node);
        if let Some(record) = record {
            self.walk.facts.decl_mut(id).params =
                self.muted_if(true, |this| this.parameters(&parameters(record)));
        }
        self.types_in(node.child(Syntax::TypeList));
        self.optional(node.field(Field::Value));
        self.code(id, &function);
        self.walk.close_decl(&[]);
    }
}
