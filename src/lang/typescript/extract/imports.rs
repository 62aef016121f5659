//! Imports and exports of ES modules, and modules that a call loads.

use super::{Extractor, Field, Heading, Node, Syntax, commonjs, variables};
use crate::facts::{Access, Flags, Kind, Name, Term, TermId};
use crate::lang::typescript::modules::{LOADED, REQUIRED};
use crate::name;

/// Whether a file is a module. The declarations of any other file are global.
pub(super) fn is_module(root: Node) -> bool {
    root.children().any(|node| matches!(node.kind(), Syntax::Import | Syntax::Export))
        || root.descendants().any(|node| match node.kind() {
            Syntax::Identifier => node.text() == "require",
            Syntax::Assignment => node.field(Field::Left).is_some_and(commonjs::is_export),
            _ => false,
        })
}

/// The string in `require("a")` or `import("a")`.
pub(super) fn loaded_specifier(call: Node) -> Option<Node> {
    let callee = call.field(Field::Callee).filter(|_| call.kind() == Syntax::Call)?;
    let argument = call.field(Field::Arguments)?.first()?;
    (matches!(callee.text(), "require" | "import") && argument.kind() == Syntax::String).then_some(argument)
}

/// Whether a value is `require("a")`, `require("a").b` or `await import("a")`.
pub(super) fn is_loaded(value: Node) -> bool {
    let value = value.bare();
    let module = if value.kind() == Syntax::Member { value.field(Field::Object) } else { Some(value) };
    module.map(Node::bare).is_some_and(|module| match module.kind() {
        Syntax::Await => module.first().and_then(loaded_specifier).is_some(),
        _ => loaded_specifier(module).is_some() && module.child(Syntax::ImportKeyword).is_none(),
    })
}

impl<'t> Extractor<'t> {
    pub(super) fn import(&mut self, node: Node<'t>) {
        let required = node.child(Syntax::ImportRequire);
        let Some(source) = required.unwrap_or(node).field(Field::Source) else { return };
        let module = self.module(source, required.unwrap_or(node));
        let clause = node.child(Syntax::ImportClause).or(required);
        let parts = clause.into_iter().flat_map(Node::children);
        let mut binds_name = false;
        for part in parts.flat_map(|it| it.children().chain((it.kind() == Syntax::Identifier).then_some(it)))
        {
            binds_name = true;
            let (name, path) = match part.field(Field::Name) {
                Some(name) => {
                    (part.field(Field::Alias).unwrap_or(name), self.imported(module, name.as_name(), name))
                }
                None if required.is_none() && clause.and_then(Node::first) == Some(part) => {
                    (part, self.imported(module, name!("default"), part))
                }
                None => (part, module),
            };
            self.bind_import(name, node, path);
        }
        if !binds_name {
            self.dependency(source, node);
        }
    }

    /// `import a = b.c`.
    pub(super) fn import_alias(&mut self, node: Node<'t>, whole: Node<'t>) {
        let (Some(name), Some(path)) = (node.first(), node.children().nth(1)) else { return };
        let path = self.chain(path, Access::Import);
        self.bind_import(name, whole, path);
        if whole.kind() == Syntax::Export {
            self.offer(name.as_name(), whole, path);
        }
    }

    /// A declarator whose value [`is_loaded`].
    pub(super) fn loaded(&mut self, pattern: Node<'t>, value: Node<'t>, whole: Node<'t>) {
        let Some(call) =
            std::iter::once(value).chain(value.descendants()).find(|&it| loaded_specifier(it).is_some())
        else {
            return;
        };
        if let Some(callee) = call.field(Field::Callee).filter(|callee| callee.kind() == Syntax::Identifier) {
            let require = self.walk.prelude_call(name!("require"), &[TermId::UNKNOWN]);
            self.walk.site(name!("require"), callee.start(), Access::Call, require);
        }
        let Some(specifier) = loaded_specifier(call) else { return };
        let mut path = self.module(specifier, call);
        if let Some(name) = value.bare().field(Field::Name) {
            path = self.imported(path, name.as_name(), name);
        }
        self.destructure(pattern, path, &mut |this, name, part| {
            this.bind_import(name, whole, part);
            if whole.kind() == Syntax::Export {
                this.offer(name.as_name(), whole, part);
            }
        });
    }

    /// The module that a statement or a call asks for.
    pub(super) fn module(&mut self, specifier: Node<'t>, asker: Node<'t>) -> TermId {
        let form = match asker.kind() {
            Syntax::Call if asker.child(Syntax::ImportKeyword).is_some() => LOADED,
            Syntax::Call | Syntax::ImportRequire => REQUIRED,
            _ => "",
        };
        // Only a package tells the forms apart.
        let form = if specifier.unquoted().starts_with('.') { "" } else { form };
        self.walk.add(Term::Module(Name::new(&format!("{form}{}", specifier.unquoted()))))
    }

    /// The path of what a module exports under a name, with a site where the source spells it.
    fn imported(&mut self, module: TermId, name: Name, spelt: Node<'t>) -> TermId {
        let path = self.walk.add(Term::Scoped { scope: module, name });
        self.walk.site(spelt.as_name(), spelt.start(), Access::Import, path);
        path
    }

    fn bind_import(&mut self, name: Node<'t>, whole: Node<'t>, path: TermId) {
        let heading = self.within(self.level.block, Heading::new(name, whole).kind(Kind::Import));
        self.declare_path(heading, path);
    }

    /// Records an import that binds no name, and returns its module.
    pub(super) fn dependency(&mut self, specifier: Node<'t>, whole: Node<'t>) -> TermId {
        let module = self.module(specifier, whole);
        let mut heading = Heading::new(specifier, whole).kind(Kind::Import);
        heading.decl.name = Name::new(&format!("\"{}\"", specifier.unquoted()));
        self.declare_path(heading, module);
        module
    }

    /// Offers a path to importers under a name; with no name, all that the path holds.
    pub(super) fn offer(&mut self, name: Name, whole: Node<'t>, path: TermId) {
        self.declare_path(Heading::named(name, whole).kind(Kind::Using).flags(Flags::EXPORTED), path);
    }

    fn declare_path(&mut self, mut heading: Heading<'t>, path: TermId) {
        heading.decl.ty = self.walk.share(path);
        let mut extent = heading.extent(None);
        if heading.decl.kind == Kind::Using {
            extent.head = 0..0;
        }
        self.walk.declare(heading.decl, extent);
    }

    pub(super) fn export(&mut self, node: Node<'t>) {
        if let Some(declaration) = node.field(Field::Declaration) {
            return self.export_declaration(declaration, node);
        }
        let module = node.field(Field::Source).map(|source| self.dependency(source, node));
        match (node.child(Syntax::Specifiers), module) {
            (Some(list), _) => list.children().for_each(|specifier| self.export_specifier(specifier, module)),
            (None, Some(module)) => {
                let name = node
                    .child(Syntax::WholeModule)
                    .map(|whole| whole.first().map_or(name!("default"), Node::as_name));
                self.offer(name.unwrap_or_default(), node, module);
            }
            // `export as namespace a` names a global that only scripts can use.
            (None, None) if node.has_token("namespace") => {}
            (None, None) => {
                if let Some(value) = node.field(Field::Value).or(node.first()) {
                    self.export_value(Heading::named(name!("default"), node), node, value);
                }
            }
        }
    }

    fn export_declaration(&mut self, declaration: Node<'t>, whole: Node<'t>) {
        if let Some(name) = declaration.field(Field::Name).filter(|_| whole.has_token("default")) {
            self.declaration(declaration, whole);
            let path = self.walk.add(Term::Name(name.as_name()));
            return self.offer(name!("default"), whole, path);
        }
        let outer = self.level.flags;
        self.level.flags |= Flags::EXPORTED;
        self.declaration(declaration, whole);
        self.level.flags = outer;
    }

    fn export_specifier(&mut self, specifier: Node<'t>, module: Option<TermId>) {
        // JavaScript's grammar has `default` as a keyword here.
        let spelt =
            specifier.children_and_tokens().filter(|it| it.kind() != Syntax::Token || it.text() == "default");
        let (Some(name), Some(alias)) = (spelt.clone().next(), spelt.last()) else { return };
        let path = match module {
            Some(module) => self.imported(module, name.as_name(), name),
            None => self.chain(name, Access::Import),
        };
        self.offer(alias.as_name(), specifier, path);
    }

    /// Exports the value of an expression under the heading's name, and returns its path.
    pub(super) fn export_value(
        &mut self,
        mut heading: Heading<'t>,
        whole: Node<'t>,
        value: Node<'t>,
    ) -> TermId {
        let offered = heading.decl.name;
        let path = if self.is_path(value) {
            self.expression(value)
        } else {
            let own_name = value.bare().field(Field::Name).filter(|_| variables::is_held(value));
            if let Some(name) = own_name.filter(|_| offered == name!("default")) {
                (heading.decl.name, heading.name_at) = (name.as_name(), name.start());
            }
            // Exporting a name does not bind it, and the members of a class are not in scope.
            let aside = if value.bare().kind() == Syntax::ClassValue { Kind::Namespace } else { Kind::Class };
            let block = (heading.decl.name != name!("default")).then(|| self.hidden(aside, whole));
            let (name, heading) = (heading.decl.name, self.within(block, heading));
            match value.kind() {
                Syntax::Method => self.held(heading.kind(Kind::Function), value),
                _ => self.holder(heading, Some(value)),
            }
            self.path_in(block, name)
        };
        self.offer(offered, whole, path);
        path
    }

    /// Whether an expression only names something that is declared: `a`, `a.b` or `require("a").b`.
    fn is_path(&mut self, value: Node<'t>) -> bool {
        let objects = std::iter::successors(Some(value), |it| {
            it.field(Field::Object).filter(|_| it.kind() == Syntax::Member)
        });
        objects.last().is_some_and(|first| match first.kind() {
            Syntax::Identifier => !self.is_local(first.as_name()),
            _ => is_loaded(first),
        })
    }
}
