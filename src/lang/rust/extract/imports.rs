//! `mod`, `use` and `extern crate`.

use itertools::Itertools;

use super::items::Item;
use super::{Extractor, name_of};
use crate::facts::{Access, Decl, Flags, Kind, Name, Param, Term, TermId};
use crate::lang::rust::cfg::Test;
use crate::lang::rust::crates::alias_key;
use crate::lang::rust::flags::KEEPS_MACROS;
use crate::lang::rust::grammar::{Field, Node, Syntax};
use crate::lang::rust::modules::{Specifier, path_key};

/// How many of the files that one `mod` may mean are kept.
const MAX_PATHS: usize = 32;

impl Extractor<'_> {
    pub(super) fn module_item(&mut self, item: Item) {
        let Some(name) = item.node.field(Field::Name).map(name_of) else { return };
        let paths = item.attributes().filter(|attribute| attribute.path == "path");
        let mut paths = paths.filter_map(|attribute| Some((attribute.value()?, attribute.predicates)));
        let mut flags = Flags::DEFINITION;
        flags.set(KEEPS_MACROS, item.has_attribute("macro_use"));
        if item.node.field(Field::Body).is_some() {
            self.open(item, Kind::Module, flags);
            self.folders.push(paths.next().map_or(name.as_str(), |(path, _)| path).to_owned());
            self.members(item.node);
            self.folders.pop();
            return self.walk.close_decl(&[]);
        }
        // The first `path` that applies names the file, so each `cfg_attr` makes a twin of the module.
        let mut otherwise = self.condition(item.node);
        for (path, predicates) in paths.take(MAX_PATHS) {
            if predicates.is_empty() {
                return self.module_in_file(item, flags, otherwise, &name, Some(path));
            }
            let predicate = format!("all({})", predicates.join(","));
            self.module_in_file(item, flags, Test::Cfg(&predicate, true).after(otherwise), &name, Some(path));
            (otherwise, flags) = (Test::Cfg(&predicate, false).after(otherwise), flags | Flags::HIDDEN);
        }
        self.module_in_file(item, flags, otherwise, &name, None);
    }

    fn module_in_file(&mut self, item: Item, flags: Flags, condition: Name, name: &str, path: Option<&str>) {
        let id = self.open(item, Kind::Module, flags);
        self.walk.facts.decl_mut(id).condition = condition;
        let relative = self.folders.iter().map(String::as_str).chain([path.unwrap_or(name)]).join("/");
        let module = self.module(match path {
            None => Specifier::Child(&relative),
            Some(_) if self.folders.is_empty() => Specifier::Beside(&relative),
            Some(_) => Specifier::Below(&relative),
        });
        self.set_type(id, module);
        if let Some(path) = path {
            self.setting(Decl { name: path_key(path), ..Decl::default() }, item.node);
        }
        self.walk.close_decl(&[]);
    }

    /// What an `include!` names is read as a module whose items are passed on.
    pub(super) fn include(&mut self, invocation: Node, path: &str) {
        let module = self.module(Specifier::Beside(path));
        let (ty, condition) = (self.walk.share(module), self.condition(invocation));
        self.setting(Decl { name: path_key(path), ty, condition, ..Decl::default() }, invocation);
        let extent = self.extent(Item { node: invocation, attributes: &[] }, invocation);
        self.walk.declare(
            Decl { kind: Kind::Using, flags: Flags::EXPORTED, ty, condition, ..Decl::default() },
            extent,
        );
    }

    pub(super) fn extern_crate(&mut self, item: Item) {
        let Some(name) = item.node.field(Field::Name) else { return };
        let specifier = if name.text() == "self" { Specifier::Root } else { Specifier::Crate(name.text()) };
        let target = self.module(specifier);
        let alias = item.node.field(Field::Alias).unwrap_or(name);
        self.import(item, Kind::Import, name_of(alias), alias, target);
        if alias != name && self.walk.owner().is_none() {
            let original = Param { ty: self.walk.facts.term(Term::Name(name_of(name))), ..Param::default() };
            let key =
                Decl { name: alias_key(alias.identifier()), params: [original].into(), ..Decl::default() };
            self.setting(key, item.node);
        }
    }

    pub(super) fn use_item(&mut self, item: Item) {
        if let Some(tree) = item.node.field(Field::Argument) {
            self.use_tree(item, tree, &[]);
        }
    }

    /// `prefix` holds the names of the lists around it. A leading `::` is the node that has it.
    fn use_tree<'n>(&mut self, item: Item, tree: Node<'n>, prefix: &[Node<'n>]) {
        let written = match tree.kind() {
            Syntax::UseList => return tree.operands().for_each(|inner| self.use_tree(item, inner, prefix)),
            Syntax::ScopedUseList | Syntax::UseAs => tree.field(Field::Path),
            Syntax::UseGlob => tree.first(),
            kind if kind.is_path() => Some(tree),
            _ => return,
        };
        let mut path = prefix.to_vec();
        let outwards = std::iter::successors(written, |path| path.field(Field::Path));
        path.extend(
            outwards.filter_map(|it| if it.field(Field::Path).is_some() { it.last_name() } else { Some(it) }),
        );
        path[prefix.len()..].reverse();
        self.note_enum_in(tree, &path, prefix.len());

        match tree.kind() {
            Syntax::ScopedUseList => {
                tree.fields(Field::List).for_each(|list| self.use_tree(item, list, &path))
            }
            Syntax::UseGlob => {
                let target = self.use_path(&path, Name::EMPTY);
                let spelled: Vec<_> = path.iter().map(|segment| segment.text()).collect();
                self.import(item, Kind::Using, Name::EMPTY, tree, target);
                self.import(
                    item,
                    Kind::Import,
                    Name::new(&format!("\"{}::*\"", spelled.join("::"))),
                    tree,
                    target,
                );
            }
            _ => {
                let Some(last) = path.iter().rfind(|it| it.text() != "self").and_then(|it| it.last_name())
                else {
                    return;
                };
                let alias = tree.field(Field::Alias);
                let name = name_of(alias.unwrap_or(last));
                let target = self.use_path(&path, name);
                if !matches!(last.text(), "crate" | "super") {
                    self.site(last, Access::Import, target);
                }
                self.import(item, Kind::Import, name, alias.or(tree.last_name()).unwrap_or(tree), target);
            }
        }
    }

    /// A path to variants names their enum. Its first `known` segments were written before `tree`.
    fn note_enum_in(&mut self, tree: Node, path: &[Node], known: usize) {
        let mut listed = tree.fields(Field::List).flat_map(|list| list.operands());
        // With `self` in the list, the enum is imported too, and so has its site.
        if listed.any(|it| it.text() == "self" || it.text().starts_with("self ")) {
            return;
        }
        let has_leaf = !matches!(tree.kind(), Syntax::ScopedUseList | Syntax::UseGlob);
        let way = &path[..path.len().saturating_sub(usize::from(has_leaf))];
        if let Some(&last) = way.get(known..).and_then(<[_]>::last)
            && last.text().starts_with(char::is_uppercase)
            && last.text() != "Self"
        {
            let target = self.use_path(way, Name::EMPTY);
            self.site(last, Access::Import, target);
        }
    }

    fn use_path(&mut self, path: &[Node], bound: Name) -> TermId {
        let Some((&head, rest)) = path.split_first() else { return TermId::UNKNOWN };
        // In `use parse::parse`, the head is not the name that is being imported.
        let head =
            if name_of(head) == bound { self.module(Specifier::Named(&bound)) } else { self.item_path(head) };
        rest.iter().fold(head, |scope, &name| self.segment(Some(scope), name))
    }

    fn import(&mut self, item: Item, kind: Kind, name: Name, at: Node, target: TermId) {
        if target.is_known() {
            let (ty, mut flags) = (self.walk.share(target), self.visibility(item.node));
            flags.set(Flags::BRINGS_MACROS, item.has_attribute("macro_use"));
            let (extent, condition) = (self.extent(item, at), self.condition(item.node));
            self.walk.declare(Decl { name, kind, flags, ty, condition, ..Decl::default() }, extent);
        }
    }
}
