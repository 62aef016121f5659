//! Imports, functions, and the variables and constants of a package.

use super::{Extractor, name_of};
use crate::facts::{Decl, DeclId, Flags, Kind, Name, Param, Term, TermId};
use crate::lang::go::flags::RENAMED;
use crate::lang::go::grammar::{self, Field, Node, Syntax, bare, listed};
use crate::lang::go::packages::{customary_name, is_exported};
use crate::name;
use crate::syntax::body::TermList;
use crate::syntax::walk::Extent;

/// A value longer than this is no part of a signature.
const MAX_VALUE_BYTES: usize = 80;

/// A declaration with its keyword, if it has that to itself.
#[derive(Clone, Copy)]
pub(super) struct Spec<'t> {
    pub node: Node<'t>,
    pub whole: Node<'t>,
}

impl Extractor<'_> {
    /// The declarations after one keyword.
    pub(super) fn group(&mut self, group: Node) {
        let mut repeated = None;
        for node in group.children() {
            let spec = Spec { node, whole: if group.has_token("(") { node } else { group } };
            match node.kind() {
                Syntax::Import => self.import(spec),
                Syntax::Definition | Syntax::Alias => self.type_definition(spec),
                Syntax::Variable => {
                    // A constant with nothing after its name repeats the last that has.
                    let source = repeated.filter(|_| node.field(Field::Value).is_none()).unwrap_or(node);
                    repeated = (group.kind() == Syntax::Constants).then_some(source);
                    self.variables(spec, source);
                }
                _ => self.statement(node),
            }
        }
    }

    fn import(&mut self, Spec { node, whole }: Spec) {
        let Some(literal) = node.field(Field::Path) else { return };
        let (path, alias) = (literal.text().trim_matches(['"', '`']), node.field(Field::Name));
        let (name, flags) = match alias.map(Node::text) {
            Some("_" | ".") => (Name::new(&format!("\"{path}\"")), RENAMED),
            Some(alias) => (Name::new(alias), RENAMED),
            None => (Name::new(customary_name(path)), Flags::empty()),
        };
        let ty = self.walk.facts.term(Term::Module(Name::new(path)));
        let extent = || Extent { whole: whole.range(), name: node.start(), head: whole.range() };
        self.walk.declare(Decl { name, kind: Kind::Import, flags, ty, ..Decl::default() }, extent());
        if alias.is_some_and(|it| it.text() == ".") {
            self.walk.declare(Decl { kind: Kind::Using, ty, ..Decl::default() }, extent());
        }
    }

    /// Opens the declaration of a name, whose signature ends at `head_end`.
    pub(super) fn open(&mut self, mut decl: Decl, name: Node, whole: Node, head_end: usize) -> DeclId {
        if self.walk.owner().is_none() {
            self.unnamed = 0;
        }
        decl.name = name_of(name);
        decl.flags.set(Flags::EXPORTED, is_exported(&decl.name));
        decl.flags |= if decl.name == name!("_") { Flags::HIDDEN } else { Flags::empty() };
        self.walk.open_decl(
            decl,
            Extent { whole: whole.range(), name: name.start(), head: whole.start()..head_end },
        )
    }

    fn variables(&mut self, Spec { node, whole }: Spec, source: Node) {
        let (names, values) =
            (node.fields(Field::Name).filter(|it| it.kind() != Syntax::Token), listed(source, Field::Value));
        let names: Vec<Node> = names.collect();
        if self.walk.owner().is_some() {
            let (ty, values) = self.muted_if(source != node, |this| {
                (this.type_in(source, Field::Type), this.assigned(&values, names.len()))
            });
            for (name, value) in names.into_iter().zip(values) {
                self.demand(value, ty);
                self.walk.bind(name_of(name), ty, value);
            }
            return;
        }
        let value = node
            .field(Field::Value)
            .filter(|it| it.text().len() > MAX_VALUE_BYTES || it.text().contains('\n'));
        let head = &whole.text()[..value.map_or(whole.end(), Node::start) - whole.start()];
        let head_end = whole.start() + head.trim_end().trim_end_matches('=').len();
        for (index, &name) in names.iter().enumerate() {
            let id = self.open(Decl { flags: Flags::DEFINITION, ..Decl::default() }, name, whole, head_end);
            let ty = self.muted_if(source != node || index > 0, |this| this.type_in(source, Field::Type));
            let is_shared = values.len() != names.len();
            let value = self.muted_if(source != node || is_shared && index > 0, |this| match is_shared {
                true => this.assigned(&values, names.len())[index],
                false => this.assigned(&values[index..=index], 1)[0],
            });
            self.walk.give(value);
            self.demand(value, ty);
            self.set_type(id, ty);
            self.walk.facts.decl_mut(id).flags.set(Flags::INFERRED, !ty.is_known());
            self.walk.close_decl(&[value]);
        }
    }

    pub(super) fn set_type(&mut self, id: DeclId, ty: TermId) {
        self.walk.facts.decl_mut(id).ty = self.walk.share(ty);
    }

    /// A function, a method, or a method that an interface requires.
    pub(super) fn function(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return self.parts(node) };
        let (body, receiver) = (node.field(Field::Body), node.field(Field::Receiver).and_then(Node::first));
        let written = receiver.and_then(|it| it.field(Field::Type));
        let mut decl = Decl { kind: Kind::Method, flags: Flags::DEFINITION, ..Decl::default() };
        match written.map(bare) {
            Some(ty) => {
                decl.scope = self.walk.scope_of(name_of(ty.field(Field::Type).unwrap_or(ty)));
                decl.flags.set(Flags::CONST, written == Some(ty));
            }
            None if node.kind() == Syntax::Requirement => decl.flags = Flags::ABSTRACT,
            None => decl.kind = Kind::Function,
        }
        let id = self.open(decl, name, node, body.map_or(node.end(), Node::start));
        self.type_parameters(id, node);
        if let (Some(receiver), Some(written)) = (receiver, written) {
            let ty = self.ty(bare(written));
            self.walk.facts.decl_mut(id).qualifier = self.walk.share(ty);
            self.walk.bind(receiver.field(Field::Name).map(name_of).unwrap_or_default(), ty, TermId::UNKNOWN);
        }
        let (params, result) = self.code(node);
        let params =
            params.into_iter().map(|param| Param { ty: self.walk.share(param.ty), ..param }).collect();
        self.walk.facts.decl_mut(id).params = params;
        self.set_type(id, result);
        self.walk.close_decl(&[]);
    }

    /// Reads the signature and the body of a function or a closure, and gives its parameters and its result.
    pub(super) fn code(&mut self, node: Node) -> (Vec<Param>, TermId) {
        let (params, results) = self.signature(node);
        let result = self.result_type(&results);
        let block = self.walk.builder().mark();
        self.scoped(|this| {
            for (index, param) in params.iter().chain(&results).enumerate() {
                let ty = if param.variadic { this.builtin(name!("__slice"), &[param.ty]) } else { param.ty };
                let local = this.walk.bind(param.name, ty, TermId::UNKNOWN);
                if index < params.len() {
                    this.walk.parameter(local, TermId::UNKNOWN);
                }
            }
            let outer = std::mem::replace(&mut this.results, result);
            node.fields(Field::Body).for_each(|body| this.statements(grammar::statements(body), block));
            this.results = outer;
        });
        (params, result)
    }

    /// The parameters and the results.
    pub(super) fn signature(&mut self, node: Node) -> (Vec<Param>, Vec<Param>) {
        let params = node.field(Field::Parameters).map(|list| self.parameters(list)).unwrap_or_default();
        let results = match node.field(Field::Result) {
            Some(list) if list.kind() == Syntax::Parameters => self.parameters(list),
            only => only.map(|ty| Param { ty: self.ty(ty), ..Param::default() }).into_iter().collect(),
        };
        (params, results)
    }

    pub(super) fn result_type(&mut self, results: &[Param]) -> TermId {
        match results {
            [] => self.walk.add(Term::Null),
            [only] => only.ty,
            _ => self.walk.list(&results.iter().map(|it| it.ty).collect::<TermList>()),
        }
    }

    fn parameters(&mut self, list: Node) -> Vec<Param> {
        let mut params = Vec::new();
        for group in list.children().filter(|it| it.kind() != Syntax::Error) {
            let (ty, variadic) = (self.type_in(group, Field::Type), group.kind() == Syntax::Variadic);
            let unnamed = group.field(Field::Name).is_none().then_some(Name::EMPTY);
            let names = group.fields(Field::Name).map(name_of).chain(unnamed);
            params.extend(names.map(|name| Param { name, ty, variadic, ..Param::default() }));
        }
        params
    }

    pub(super) fn type_parameters(&mut self, id: DeclId, node: Node) {
        let Some(list) = node.field(Field::TypeParameters) else { return };
        let generics =
            self.parameters(list).into_iter().map(|it| Param { ty: self.walk.share(it.ty), ..it }).collect();
        self.walk.facts.decl_mut(id).generics = generics;
    }
}
