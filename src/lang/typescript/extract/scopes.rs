//! Block scopes and hoisting: what an unqualified name means at each point of the walk.
//!
//! Functions, classes and imports are declarations wherever they stand. Those of an inner block or a
//! lambda are put in a hidden namespace, so that two blocks may each have their own `helper`. Such a
//! name is also bound as an *alias*: a local that only says which declaration is meant, so that it
//! shadows and is shadowed like any other.

use super::{Extractor, Field, Heading, Level, Node, Syntax, variables};
use crate::facts::{Decl, DeclId, Flags, Kind, Local, Name, Term, TermId};

pub(super) enum Meaning {
    Local(TermId),
    /// A path for the resolver to look up.
    Declared(TermId),
}

impl<'t> Extractor<'t> {
    pub(super) fn meaning(&mut self, name: Name) -> Meaning {
        let term = self.walk.name(name);
        let Term::Local(id) = self.walk.term(term) else { return Meaning::Declared(term) };
        match self.walk.body().local(id) {
            Some(local) if self.walk.term(local.ty) == Term::Infer => Meaning::Declared(local.value),
            _ => Meaning::Local(term),
        }
    }

    pub(super) fn is_local(&mut self, name: Name) -> bool {
        self.walk.is_local(name) && matches!(self.meaning(name), Meaning::Local(_))
    }

    pub(super) fn alias(&mut self, name: Name, path: TermId) {
        let mark = self.walk.add(Term::Infer);
        self.walk.bind(name, mark, path);
    }

    /// Reads the statements of a file or a namespace.
    pub(super) fn module_body(&mut self, body: Node<'t>, flags: Flags) {
        let outer = self.level;
        self.level = Level { is_module: true, block: None, flags, ..outer };
        body.children().for_each(|statement| self.statement(statement));
        self.level = outer;
    }

    /// Ends the scope of whatever `read` binds.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, level) = (self.walk.builder().mark(), std::mem::take(&mut self.level));
        let result = read(self);
        self.walk.builder().restore(mark);
        self.level = level;
        result
    }

    pub(super) fn block(&mut self, block: Node<'t>) {
        self.scoped(|this| {
            this.hoist(block, block.children(), false);
            block.children().for_each(|statement| this.statement(statement));
        });
    }

    /// Brings into scope all that these statements declare, since a closure may name it earlier.
    /// `is_own` says that they are the body of the open declaration itself.
    pub(super) fn hoist(
        &mut self,
        block: Node<'t>,
        statements: impl Iterator<Item = Node<'t>>,
        is_own: bool,
    ) {
        let (mut locals, mut declared) = (Vec::new(), Vec::new());
        let statements: Vec<_> = statements.collect();
        statements.iter().for_each(|&statement| sort_names(statement, &mut locals, &mut declared));
        for local in locals {
            self.walk.bind(local.as_name(), TermId::UNKNOWN, TermId::UNKNOWN);
        }
        if !is_own && !declared.is_empty() {
            self.level.block = Some(self.hidden(Kind::Namespace, block));
        }
        for name in declared.into_iter().map(Node::as_name) {
            if !is_own || self.walk.is_local(name) {
                let path = self.path_in(self.level.block, name);
                self.alias(name, path);
            }
        }
        for declarator in
            statements.into_iter().filter(|it| it.kind() == Syntax::Lexical).flat_map(Node::children)
        {
            self.foretell(declarator);
        }
    }

    /// A function that is read before a local's declaration captures the local as it is then. So it
    /// gets early what type it plainly has: the class that it is annotated with or constructed from.
    fn foretell(&mut self, declarator: Node<'t>) -> Option<()> {
        let name = declarator.field(Field::Name).filter(|_| !variables::is_declaration(declarator))?;
        let class = match declarator.field(Field::Type) {
            Some(annotation) => annotation
                .first()
                .map(|ty| ty.field(Field::Name).filter(|_| ty.kind() == Syntax::GenericType).unwrap_or(ty)),
            None => {
                declarator.field(Field::Value).filter(|it| it.kind() == Syntax::New)?.field(Field::Callee)
            }
        };
        let ty = self.silent_path(class.filter(|_| name.kind() == Syntax::Identifier)?)?;
        self.initialise(name.as_name(), ty, TermId::UNKNOWN, false);
        Some(())
    }

    /// Gives a hoisted local its type and first value. A `var` may be declared many times.
    pub(super) fn initialise(&mut self, name: Name, ty: TermId, value: TermId, is_var: bool) {
        let builder = self.walk.builder();
        match builder.local(name).and_then(|id| builder.body.local_mut(id)) {
            Some(local) if !is_var || !(local.ty.is_known() || local.value.is_known()) => {
                *local = Local { name, ty, value }
            }
            Some(_) if !value.is_known() => {}
            Some(_) => self.assign(name, value),
            None => _ = self.walk.bind(name, ty, value),
        }
    }

    pub(super) fn assign(&mut self, name: Name, value: TermId) {
        if self.is_local(name) {
            self.walk.assign(name, value);
        }
    }

    /// Declares a namespace or a class that the source does not name. Its name is made up after the
    /// declaration around it, so edits elsewhere in the file leave it as it was.
    pub(super) fn hidden(&mut self, kind: Kind, node: Node<'t>) -> DeclId {
        let heading = Heading::named(self.made_up_name(), node).kind(kind);
        let extent = heading.extent(Some(node));
        self.walk.declare(heading.flags(Flags::HIDDEN | Flags::DEFINITION).decl, extent)
    }

    pub(super) fn made_up_name(&mut self) -> Name {
        let label = self.walk.owner().map_or(Name::EMPTY, |owner| self.walk.facts.outline()[owner].name);
        let count = self.made_up.entry(label).or_default();
        *count += 1;
        Name::new(&format!("{{{label} {count}}}"))
    }

    /// The path of a declaration from inside it, or from beside it.
    pub(super) fn path_of(&mut self, id: DeclId) -> TermId {
        let Decl { name, parent, .. } = *self.decl(id);
        let is_literal = |parent: &Decl| parent.kind == Kind::Class && parent.has(Flags::HIDDEN);
        let literal = parent.filter(|&parent| is_literal(self.decl(parent)));
        self.path_in(literal, name)
    }

    /// The path of a name that is declared in a hidden namespace or class, or else right here.
    pub(super) fn path_in(&mut self, block: Option<DeclId>, name: Name) -> TermId {
        let Some(block) = block else { return self.walk.add(Term::Name(name)) };
        let scope = Term::Name(self.decl(block).name);
        let scope = self.walk.add(scope);
        self.walk.add(Term::Scoped { scope, name })
    }

    /// Makes a declaration the child of a hidden one, whose name is no part of its own.
    pub(super) fn within(&mut self, parent: Option<DeclId>, mut heading: Heading<'t>) -> Heading<'t> {
        if let Some(parent) = parent {
            let Decl { scope, kind, .. } = *self.decl(parent);
            heading.decl = Decl { parent: Some(parent), scope, ..heading.decl };
            // A path reaches only what a namespace exports.
            heading.decl.flags.set(Flags::EXPORTED, kind == Kind::Namespace);
        }
        heading
    }

    /// Puts what a statement declares where the statement stands.
    pub(super) fn placed(&mut self, heading: Heading<'t>) -> Heading<'t> {
        self.within(self.level.block, heading.flags(self.level.flags))
    }
}

/// Sorts the names that a statement binds in its block into locals and declarations.
fn sort_names<'t>(statement: Node<'t>, locals: &mut Vec<Node<'t>>, declared: &mut Vec<Node<'t>>) {
    use Syntax::*;
    match statement.kind() {
        Function | Class | Interface | Alias | Enum => declared.extend(statement.field(Field::Name)),
        Lexical | Var => {
            for declarator in statement.children() {
                let Some(pattern) = declarator.field(Field::Name) else { continue };
                if variables::is_declaration(declarator) {
                    pattern.bound_names(declared);
                } else if statement.kind() == Lexical {
                    pattern.bound_names(locals);
                }
            }
        }
        _ => {}
    }
}
