//! Imports, and the names that a module gives to `import *`.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::ScopeKind;
use super::{Extractor, name_of};
use crate::facts::{Access, Decl, Flags, Kind, Name, Term, TermId};
use crate::lang::python::grammar::{Field, Node, Syntax};
use crate::lang::python::manifests::{Key, Settings, imported_key};
use crate::lang::python::modules::{FALLBACK, PERHAPS, is_standard};
use crate::lang::python::stated_paths;
use crate::syntax::walk::Extent;

#[derive(Default)]
pub struct Exports {
    /// What `__all__` spells out.
    listed: FxHashSet<Name>,
    /// Whether there is an `__all__`, and no part of it is computed.
    is_complete: bool,
    /// The condition of each star that may not run, by where it starts.
    conditions: FxHashMap<usize, Name>,
    /// What the file says about modules. It matters only if the file imports, so the first import declares it.
    settings: Settings,
    /// The keys of the packages that it has imported from.
    imported: FxHashSet<Name>,
}

impl Exports {
    pub fn of(module: Node) -> Exports {
        let is_all = |node: Option<Node>| node.is_some_and(|node| node.text() == "__all__");
        let additions = module.descendants().filter_map(|node| match node.kind() {
            Syntax::Assignment | Syntax::Augmented if is_all(node.first()) => node.field(Field::Right),
            Syntax::Call if matches!(node.callee_word(), "append" | "extend") => {
                node.field(Field::Arguments).filter(|_| is_all(node.first().and_then(Node::first)))
            }
            _ => None,
        });
        let (mut listed, mut is_complete) = (FxHashSet::default(), None);
        for addition in additions {
            let parts = || std::iter::once(addition).chain(addition.descendants());
            listed.extend(parts().filter(|part| part.kind() == Syntax::StringContent).map(name_of));
            *is_complete.get_or_insert(true) &= parts().all(|part| part.kind() != Syntax::Identifier);
        }
        let is_complete = is_complete.unwrap_or(false);
        let (mut settings, mut conditions) = (stated_paths::read(module), FxHashMap::default());
        let branching =
            module.children().filter(|it| matches!(it.kind(), Syntax::If | Syntax::Try | Syntax::With));
        for statement in branching.filter(|it| it.text().contains("import *")) {
            let handlers = statement.descendants().filter(|it| it.kind() == Syntax::Except);
            conditions.extend(stars_in(statement).map(|start| (start, Name::new(PERHAPS))));
            conditions.extend(handlers.flat_map(stars_in).map(|start| (start, Name::new(FALLBACK))));
        }
        if is_complete && module.text().contains("import *") {
            settings.mark(Key::All);
            settings.add(Key::All, listed.iter().map(|it| it.as_str()).sorted());
        }
        Exports { listed, is_complete, conditions, settings, imported: FxHashSet::default() }
    }
}

fn stars_in(node: Node) -> impl Iterator<Item = usize> {
    node.descendants().filter(|it| it.kind() == Syntax::Wildcard).map(Node::start)
}

impl Extractor<'_> {
    /// Whether `import *` takes a name that is declared in the open scope.
    pub(super) fn export_flag(&self, name: Name) -> Flags {
        let is_public =
            self.exports.listed.contains(&name) || !(self.exports.is_complete || name.starts_with('_'));
        if is_public && self.scope().kind == ScopeKind::Module { Flags::EXPORTED } else { Flags::empty() }
    }

    pub(super) fn import(&mut self, statement: Node) {
        for item in statement.fields(Field::Name) {
            let path = item.field(Field::Name).unwrap_or(item);
            let (Some(first), Some(last)) = (path.first(), path.last_identifier()) else { continue };
            let specifier = specifier(path);
            let module = self.imported_module(specifier);
            self.site(last, Access::Import, module);
            match item.field(Field::Alias) {
                None if first != last => {
                    let package = self.walk.add(Term::Module(name_of(first)));
                    self.bind_import(statement, first, package);
                    self.declare_dependency(statement, path, module);
                    let ends =
                        specifier.match_indices('.').skip(1).map(|(end, _)| end).chain([specifier.len()]);
                    self.dotted_imports
                        .extend(ends.take(MAX_PACKAGE_DEPTH).map(|end| Name::new(&specifier[..end])));
                }
                alias => self.bind_import(statement, alias.unwrap_or(first), module),
            }
        }
    }

    pub(super) fn import_from(&mut self, statement: Node) {
        let Some(path) = statement.field(Field::Module) else { return };
        let module = self.imported_module(specifier(path));
        if let Some(wildcard) = statement.child(Syntax::Wildcard) {
            self.declare_dependency(statement, path, module);
            let ty = self.walk.share(module);
            let condition = self.exports.conditions.get(&wildcard.start()).copied().unwrap_or_default();
            let star = Decl { kind: Kind::Using, flags: Flags::EXPORTED, ty, condition, ..Decl::default() };
            self.walk.declare(star, extent(statement, path));
        }
        for item in statement.fields(Field::Name) {
            let Some(original) = item.field(Field::Name).unwrap_or(item).last_identifier() else { continue };
            let imported = self.walk.add(Term::Scoped { scope: module, name: name_of(original) });
            self.site(original, Access::Import, imported);
            let bound = item.field(Field::Alias).unwrap_or(original);
            self.bind_import(statement, bound, imported);
            if is_spelled_as_type_variable(original.text()) {
                self.type_variables.insert(name_of(bound), TermId::UNKNOWN);
            }
        }
    }

    /// The term for the module of an import, which also shows that the folder it starts with is a package.
    fn imported_module(&mut self, specifier: Name) -> TermId {
        std::mem::take(&mut self.exports.settings).write(&mut self.walk.facts);
        let start = specifier.split('.').next_tuple().filter(|(top, _)| !top.is_empty() && !is_standard(top));
        if let Some(key) = start.map(|(top, inner)| Name::new(&imported_key(top, inner)))
            && self.exports.imported.insert(key)
        {
            self.walk.facts.setting(key, &[]);
        }
        self.walk.add(Term::Module(specifier))
    }

    /// The module that `a.b.c` spells, if it is imported so. Its packages then need no `__init__.py`.
    pub(super) fn dotted_module(&mut self, attribute: Node) -> Option<TermId> {
        if self.dotted_imports.is_empty() || attribute.text().len() > MAX_DOTTED_BYTES {
            return None;
        }
        let path = Name::existing(attribute.text()).filter(|path| self.dotted_imports.contains(path))?;
        let is_hidden = self.walk.is_local(Name::new(path.split('.').next()?));
        (!is_hidden).then(|| self.walk.add(Term::Module(path)))
    }

    fn bind_import(&mut self, statement: Node, identifier: Node, imported: TermId) {
        let (name, ty) = (name_of(identifier), self.walk.share(imported));
        let import = Decl { name, kind: Kind::Import, flags: self.export_flag(name), ty, ..Decl::default() };
        self.walk.declare(import, extent(statement, identifier));
        self.note_declared(name);
    }

    /// Declares an import of a module that no name is bound to.
    fn declare_dependency(&mut self, statement: Node, path: Node, module: TermId) {
        let (name, ty) = (Name::new(&format!("\"{}\"", specifier(path))), self.walk.share(module));
        self.walk.declare(Decl { name, kind: Kind::Import, ty, ..Decl::default() }, extent(statement, path));
    }
}

/// Longer paths are followed one attribute at a time, so that the work stays linear.
const MAX_PACKAGE_DEPTH: usize = 16;
const MAX_DOTTED_BYTES: usize = 256;

fn specifier(path: Node) -> Name {
    Name::new(&path.text().replace(|letter: char| letter.is_whitespace() || letter == '\\', ""))
}

fn extent(statement: Node, name: Node) -> Extent {
    Extent {
        whole: statement.start()..statement.end(),
        name: name.start(),
        head: statement.start()..statement.end(),
    }
}

/// Another file's `TypeVar` shows only in the customary names: `T`, `_KT`, `ItemT`, `T_co`.
fn is_spelled_as_type_variable(word: &str) -> bool {
    let word = word.trim_start_matches('_').trim_end_matches("_co").trim_end_matches("_contra");
    word.strip_suffix('T').is_some_and(|stem| stem.len() < 2 || stem.ends_with(char::is_lowercase))
}
