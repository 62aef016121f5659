//! Conditions: whether `cargo build` or `cargo test` compiles some code, and whether only the latter does.

use std::fmt;

use cfg_expr::Predicate;
use cfg_expr::expr::Logic;

use super::manifests::Key;
use super::{crates, features, inputs, modules, platform};
use crate::facts::Name;
use crate::index::{File, FileId};
use crate::name;
use crate::resolve::{CyclicMemo, Resolver};

/// One line of a condition.
#[derive(Clone, Copy)]
pub enum Test<'t> {
    /// A predicate, and the value that it must have.
    Cfg(&'t str, bool),
    /// The input of a macro, with the predicate that its `#![…]` hands over, if any.
    Input(&'t str, &'t str),
}

impl<'t> Test<'t> {
    pub fn all_in(condition: &'t str) -> impl Iterator<Item = Test<'t>> {
        condition.lines().filter_map(|line| {
            let (sign, rest) = line.split_at_checked(1)?;
            Some(match rest.split_once('!').filter(|(name, _)| !name.contains('"')) {
                Some((name, argument)) => Test::Input(name, argument),
                None => Test::Cfg(rest, sign == "+"),
            })
        })
    }

    /// A condition with this test at its end.
    pub fn after(self, condition: Name) -> Name {
        let line = self.to_string();
        match condition.as_str() {
            "" => Name::new(&line),
            known if known.lines().any(|other| other == line) => condition,
            known => Name::new(&format!("{known}\n{line}")),
        }
    }
}

impl fmt::Display for Test<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Test::Cfg(predicate, holds) => write!(formatter, "{}{predicate}", if holds { '+' } else { '-' }),
            Test::Input(name, argument) => write!(formatter, "+{name}!{argument}"),
        }
    }
}

/// The name of the setting whose condition is that of its whole file.
pub fn file_key() -> Name {
    name!("cfg of the file")
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Build {
    Product,
    Tests,
    /// A build of the product, on any platform and with any features.
    AnyProduct,
}

#[derive(Default)]
struct Memos {
    files: CyclicMemo<(FileId, Build), Option<bool>>,
    conditions: CyclicMemo<(FileId, Name, Build), Option<bool>>,
}

pub fn is_built(resolver: &Resolver, file: FileId, condition: Name) -> Option<bool> {
    let has = |build| Judge { resolver, build }.has(resolver.file(file), condition);
    match has(Build::Tests) {
        Some(true) => Some(true),
        in_tests => Logic::or(in_tests, has(Build::Product)),
    }
}

pub fn is_only_for_tests(resolver: &Resolver, file: FileId, condition: Name) -> bool {
    Judge { resolver, build: Build::AnyProduct }.has(resolver.file(file), condition) == Some(false)
}

/// Whether a file of a package is no crate's root, and no `mod` can name it.
pub fn is_stray(resolver: &Resolver, file: &File) -> bool {
    !crates::is_root(resolver, file)
        && modules::declarers(resolver, file).is_empty()
        && Judge { resolver, build: Build::Tests }.has_stray(file) == Some(false)
}

/// Whether this platform leaves out what stands under a condition, in any project.
pub fn rules_out_here(condition: Name) -> bool {
    Test::all_in(&condition).any(|test| {
        matches!(test, Test::Cfg(predicate, wanted) if platform::evaluate(predicate, platform::holds) == Some(!wanted))
    })
}

struct Judge<'r, 's> {
    resolver: &'r Resolver<'s>,
    build: Build,
}

impl Judge<'_, '_> {
    fn has(&self, file: &File, condition: Name) -> Option<bool> {
        if file.is_prelude {
            return Some(true);
        }
        let memos = self.resolver.memos::<Memos>();
        let has_file =
            self.resolver.fuel.remember(&memos.files, (file.id, self.build), || self.has_file(file));
        Logic::and(has_file, self.holds(file, condition))
    }

    fn has_file(&self, file: &File) -> Option<bool> {
        let resolver = self.resolver;
        let declarers = modules::declarers(resolver, file);
        let as_module =
            declarers.iter().map(|&it| self.has(resolver.file(it.file), resolver.decl(it).condition));
        let is_reached = match crates::is_root(resolver, file) {
            true => as_module.fold(self.has_root(file), Logic::or),
            false => as_module.reduce(Logic::or).unwrap_or_else(|| self.has_stray(file)),
        };
        let own = resolver.declared_under(file.id, None, file_key());
        own.iter()
            .map(|&setting| self.holds(file, resolver.decl(setting).condition))
            .fold(is_reached, Logic::and)
    }

    fn has_root(&self, root: &File) -> Option<bool> {
        let Some(package) = crates::package_of(self.resolver, root) else { return Some(true) };
        if self.build == Build::AnyProduct {
            return Some(!crates::is_test_root(self.resolver, root));
        }
        let required = crates::required_features(self.resolver, package, root).into_iter();
        let own = required.filter(|feature| !feature.contains('/'));
        own.map(|feature| features::is_on(self.resolver, package, feature)).fold(Some(true), Logic::and)
    }

    /// A file that is no root, and that no `mod` names.
    fn has_stray(&self, file: &File) -> Option<bool> {
        let resolver = self.resolver;
        if crates::package_of(resolver, file).is_none() {
            return Some(true);
        }
        (self.build != Build::AnyProduct && !modules::may_be_declared_by_macro(resolver, file))
            .then_some(false)
    }

    fn holds(&self, file: &File, condition: Name) -> Option<bool> {
        if condition.is_empty() {
            return Some(true);
        }
        let memos = self.resolver.memos::<Memos>();
        self.resolver.fuel.remember(&memos.conditions, (file.id, condition, self.build), || {
            Test::all_in(&condition).map(|test| self.passes(file, test)).fold(Some(true), Logic::and)
        })
    }

    fn passes(&self, file: &File, test: Test) -> Option<bool> {
        match test {
            Test::Cfg(predicate, wanted) => {
                platform::evaluate(predicate, |part| self.part(file, part)).map(|value| value == wanted)
            }
            Test::Input(name, argument) => self.keeps_input(file, name, argument),
        }
    }

    /// A macro that is the project's may put a `cfg` on all that it is given.
    fn keeps_input(&self, file: &File, name: &str, argument: &str) -> Option<bool> {
        let definitions = inputs::definitions(self.resolver, file, name).into_iter();
        let mut verdicts = definitions.map(|definition| {
            let added = self.resolver.decl(definition).condition;
            self.holds(file, Name::new(&added.replace(inputs::ARGUMENT, argument)))
        });
        match verdicts.next() {
            Some(first) => first.filter(|_| verdicts.all(|other| other == first)),
            None => (!name.contains("cfg")).then_some(true),
        }
    }

    fn part(&self, file: &File, predicate: &Predicate) -> Option<bool> {
        let resolver = self.resolver;
        match *predicate {
            Predicate::Test => Some(self.build == Build::Tests),
            _ if self.build == Build::AnyProduct => None,
            Predicate::Feature(feature) => {
                features::is_on(resolver, crates::package_of(resolver, file)?, feature)
            }
            Predicate::Flag(name) | Predicate::KeyValue { key: name, .. } => {
                platform::holds(predicate).or_else(|| (!self.may_be_set(file, name)).then_some(false))
            }
            _ => platform::holds(predicate),
        }
    }

    /// A name of the project's own is set by a build script, or among the compiler's flags.
    fn may_be_set(&self, file: &File, name: &str) -> bool {
        let resolver = self.resolver;
        crates::package_of(resolver, file).is_none_or(|package| crates::has_build_script(resolver, package))
            || crates::files_above(resolver, file, ".cargo/config.toml")
                .any(|it| Key::Flag(name).is_in(resolver, it))
    }
}
