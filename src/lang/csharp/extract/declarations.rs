//! Namespaces, usings and types.

use super::CSharp;
use crate::facts::modifiers::{ADDED_TO, ON_DEMAND, PARTIAL, PROTECTED, SEALED};
use crate::facts::{Access, Decl, DeclId, Flags, Kind, Name, Param, Term, TermId};
use crate::index::language::conventions::Words;
use crate::lang::csharp::grammar::{Field, Node, Syntax, attributes, says};
use crate::lang::csharp::manifests::using_key;
use crate::lang::csharp::shapes::{last_name, parameters, variables};
use crate::name;
use crate::syntax::nominal::{Reader, Reading, Shaped, Variable};
use crate::syntax::walk::Extent;

/// The attributes by which xUnit, NUnit and MSTest collect a method.
const TEST_MARKS: Words = Words("*Fact *Theory Test TestCase TestCaseSource *TestMethod UnityTest");

impl Reader<'_, CSharp> {
    pub(super) fn declaration(&mut self, node: Node) {
        use Syntax::*;
        match node.kind() {
            Using => self.using(node),
            Namespace => self.namespace(node),
            Attributes => {
                node.children().filter(|it| it.kind() == Attribute).for_each(|it| self.attribute(it))
            }
            Extension => node
                .child(Members)
                .into_iter()
                .flat_map(Node::children)
                .for_each(|it| self.function(it, Some(node))),
            Fields | Events => self.fields(node),
            Constant => self.constant(node),
            Method | LocalFunction | Constructor | Destructor | Operator | Property | Indexer => {
                self.function(node, None)
            }
            Members | Error => node.children().for_each(|it| self.declaration(it)),
            kind if kind.declares_type() => self.class(node),
            _ => self.statement(node),
        }
    }

    fn namespace(&mut self, node: Node) {
        let Some(path) = node.field(Field::Name) else { return };
        let mut parts: Vec<&str> =
            path.text().split('.').map(|it| it.trim().trim_start_matches('@')).collect();
        let name = Name::new(parts.pop().unwrap_or_default());
        let outer = self.namespaces(parts.into_iter(), path);
        let decl = Decl { name, kind: Kind::Namespace, scope: self.walk.scope_of(outer), ..Decl::default() };
        let extent =
            Extent { whole: node.range(), name: last_name(path).start(), head: node.start()..path.end() };
        self.walk.open_decl(decl, extent);
        node.children().filter(|&it| it != path).for_each(|it| self.declaration(it));
        self.walk.close_decl(&[]);
    }

    fn using(&mut self, node: Node) {
        let (alias, Some(target)) = (node.field(Field::Name), node.children().last()) else { return };
        let name = alias.map_or_else(|| Name::new(target.text()), |it| self.name_of(it));
        let mut decl = Decl { name, kind: Kind::Import, ..Decl::default() };
        decl.flags.set(Flags::STATIC, node.has_token("static"));
        decl.flags.set(Flags::GLOBAL, node.has_token("global"));
        decl.flags.set(ON_DEMAND, alias.is_none());
        if decl.has(Flags::GLOBAL) && !std::mem::replace(&mut self.own.has_global_usings, true) {
            self.walk.facts.setting(using_key(), &[]);
        }
        let names_type = decl.has(Flags::STATIC) || alias.is_some();
        let extent =
            Extent { whole: node.range(), name: alias.unwrap_or(target).start(), head: node.range() };
        let id = self.walk.open_decl(decl, extent);
        let scope = match target.kind() {
            Syntax::Identifier | Syntax::Qualified => {
                self.path(target, names_type.then_some(Access::Import), false)
            }
            _ => self.written_type(target, names_type.then_some(Access::Import)),
        };
        let ty = if alias.is_none() { self.walk.add(Term::Scoped { scope, name }) } else { scope };
        self.set_type(id, ty);
        self.walk.close_decl(&[]);
    }

    /// The kind of the open declaration.
    pub(super) fn holder(&self) -> Option<Kind> {
        self.walk.owner().map(|id| self.walk.facts.outline()[id].kind)
    }

    /// Opens a declaration, with its modifiers. Its signature ends at `head_end`.
    pub(super) fn open(&mut self, mut decl: Decl, name: Node, node: Node, head_end: usize) -> DeclId {
        for word in node.children().filter(|it| it.kind() == Syntax::Modifier) {
            decl.flags |= match word.text() {
                "public" | "internal" => Flags::EXPORTED,
                "protected" => PROTECTED,
                "private" | "file" => Flags::PRIVATE,
                "static" | "const" if !decl.kind.is_type() => Flags::STATIC,
                "abstract" => Flags::ABSTRACT,
                "override" => Flags::OVERRIDE,
                "sealed" => SEALED,
                "partial" => PARTIAL,
                _ => Flags::empty(),
            };
        }
        let is_member = matches!(self.holder(), Some(Kind::Class | Kind::Struct));
        let may_be_said_elsewhere = decl.has(PARTIAL) && decl.kind.is_type();
        match (decl.has(Flags::EXPORTED), decl.has(PROTECTED)) {
            (true, _) => decl.flags.remove(PROTECTED),
            (_, true) => decl.flags.remove(Flags::PRIVATE),
            _ if is_member && !may_be_said_elsewhere => decl.flags |= Flags::PRIVATE,
            _ => {}
        }
        let names = || attributes(node).filter_map(|it| Some((last_name(it.field(Field::Name)?).text(), it)));
        decl.flags |= if names().any(|it| TEST_MARKS.has(it.0)) { Flags::TEST } else { Flags::empty() };
        if decl.name.is_empty() {
            decl.name = self.name_of(name);
        }
        let start = node
            .children_and_tokens()
            .find(|it| it.kind() != Syntax::Attributes)
            .map_or(node.start(), Node::start);
        let id = self
            .walk
            .open_decl(decl, Extent { whole: node.range(), name: name.start(), head: start..head_end });
        for (name, attribute) in names() {
            let arguments = attribute.child(Syntax::Arguments).into_iter().flat_map(Node::children);
            self.walk.facts.attribute(id, name, arguments.map(Node::text));
        }
        id
    }

    fn class(&mut self, node: Node) {
        let (Some(name), body) = (node.field(Field::Name), node.child(Syntax::Members)) else { return };
        let (kind, implied) = match node.kind() {
            Syntax::Interface => (Kind::Interface, None),
            Syntax::Enum => (Kind::Enum, Some(name!("Enum"))),
            Syntax::Delegate => (Kind::Type, Some(name!("Delegate"))),
            kind if kind == Syntax::Struct || node.has_token("struct") => {
                (Kind::Struct, Some(name!("ValueType")))
            }
            _ => (Kind::Class, None),
        };
        let mut decl = Decl { kind, flags: Flags::DEFINITION, ..Decl::default() };
        decl.flags |= if implied.is_some() { SEALED | Flags::NOMINAL } else { Flags::empty() };
        // An attribute may ask a generator for another part.
        let marked = [node].into_iter().chain(body.into_iter().flat_map(Node::children));
        let mut marked = marked.filter(|it| it.kind() != Syntax::Method || it.field(Field::Body).is_none());
        decl.flags.set(ADDED_TO, says(node, "partial") && marked.any(|it| attributes(it).next().is_some()));
        let id = self.open(decl, name, node, body.map_or(node.end() - 1, Node::start));
        CSharp::attributes(self, node);
        self.type_parameters(id, node);
        match Syntax::function(node) {
            Some(delegate) => {
                let (result, params) = (self.ty(delegate.result), self.parameters(&delegate.params));
                let ty = self.walk.share(result);
                self.hidden(
                    Decl { name: name!("Invoke"), kind: Kind::Method, ty, params, ..Decl::default() },
                    name,
                );
            }
            None => {
                parameters(node).into_iter().for_each(|params| self.primary_constructor(node, name, &params))
            }
        }
        let written = node.child(Syntax::Bases).filter(|_| kind != Kind::Enum);
        let mut bases: Vec<TermId> = implied.map(|it| self.builtin(it, &[])).into_iter().collect();
        bases.extend(written.into_iter().flat_map(Node::children).filter_map(|it| self.base(it, written)));
        self.set_bases(id, &bases);
        body.into_iter().for_each(|it| self.declaration(it));
        self.walk.close_decl(&[]);
    }

    /// One of a list of bases. The first may be followed by the arguments of its constructor.
    fn base(&mut self, node: Node, list: Option<Node>) -> Option<TermId> {
        let (written, arguments) = match node.kind() {
            Syntax::Arguments => return None,
            Syntax::BaseCall => (node.first()?, node.child(Syntax::Arguments)),
            _ => {
                (node, list.filter(|it| it.first() == Some(node)).and_then(|it| it.child(Syntax::Arguments)))
            }
        };
        let ty = self.written_type(written, arguments.is_none().then_some(Access::Type));
        if arguments.is_some() {
            self.construction(ty, Some(last_name(written)), arguments);
        }
        Some(ty)
    }

    /// Each parameter is a field too, unless a member has its name: a public one in a record, else a private one.
    fn primary_constructor(&mut self, class: Node, name: Node, written: &[Variable<Node>]) {
        let members = class.child(Syntax::Members).into_iter().flat_map(Node::children);
        let taken: Vec<&str> = members
            .flat_map(|it| {
                it.child(Syntax::Variables)
                    .map(variables)
                    .into_iter()
                    .flatten()
                    .filter_map(|it| it.name)
                    .chain(it.field(Field::Name))
            })
            .map(Node::text)
            .collect();
        let is_record = class.kind() == Syntax::Record;
        let mut params = crate::facts::ParamList::new();
        for param in written {
            let field = param.name.filter(|it| !taken.contains(&it.text()));
            let one = std::slice::from_ref(param);
            params.extend(self.muted_if(field.is_some(), |this| this.scoped(|this| this.parameters(one))));
            let Some(field) = field else { continue };
            let flags = Flags::DEFINITION | if is_record { Flags::EXPORTED } else { Flags::PRIVATE };
            let id = self.open(
                Decl { kind: Kind::Field, flags, ..Decl::default() },
                field,
                param.whole,
                param.whole.end(),
            );
            CSharp::attributes(self, param.whole);
            self.field(id, param, false);
            self.walk.close_decl(&[]);
        }
        if is_record {
            let outs = params
                .iter()
                .map(|it| Param { ty: self.walk.facts.term(Term::Reference(it.ty)), ..Param::default() });
            let decl = Decl {
                name: name!("Deconstruct"),
                kind: Kind::Method,
                params: outs.collect(),
                ..Decl::default()
            };
            self.hidden(decl, name);
        }
        self.hidden(
            Decl {
                name: self.name_of(name),
                kind: Kind::Method,
                flags: Flags::CONSTRUCTOR,
                params,
                ..Decl::default()
            },
            name,
        );
    }
}
