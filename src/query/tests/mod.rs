//! The tests that reach some symbols, each by its shortest way there.

mod commands;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use self::commands::{commands, runner_name};
use super::Found;
use super::impact::{Tie, users};
use crate::facts::{Flags, Kind};
use crate::index::{DeclRef, File, Snapshot};
use crate::paths::{and_above, file_name, folder};
use crate::resolve::{Budget, Class, Resolver, Symbol, SymbolId, uses_with};

pub struct Reaching<'s> {
    pub test: Found<'s>,
    pub class: Class,
    /// From what the test uses to the symbol that was asked about.
    pub via: Vec<String>,
}

/// What the search has come to.
#[derive(Clone)]
struct Stop<'s> {
    /// `None` for the top of a file.
    found: Option<Found<'s>>,
    file: &'s File,
    class: Class,
    /// The place of the stop that led here.
    from: Option<usize>,
    /// Whether it stands for the objects of a class, so that only what makes one is followed.
    is_made: bool,
}

pub struct Search<'r, 's> {
    resolver: &'r Resolver<'s>,
    stops: Vec<Stop<'s>>,
    seen: FxHashSet<Result<SymbolId, &'s str>>,
    tests: FxHashSet<SymbolId>,
    reaching: Vec<Reaching<'s>>,
    /// Whether the limit on the work ended it.
    pub is_cut: bool,
}

impl<'r, 's> Search<'r, 's> {
    pub fn new(resolver: &'r Resolver<'s>) -> Self {
        let (stops, seen, tests, reaching) = Default::default();
        Search { resolver, stops, seen, tests, reaching, is_cut: false }
    }

    /// Follows the uses of some symbols to any depth. Runs on the current rayon pool.
    pub fn follow(&mut self, starts: impl IntoIterator<Item = Found<'s>>, class: Class) {
        let (mut next, snapshot) = (self.stops.len(), self.resolver.snapshot());
        for found in starts {
            self.arrive(Stop { file: found.file, found: Some(found), class, from: None, is_made: false });
        }
        if snapshot.files_where(|file| test_decls(file).next().is_some()).next().is_none() {
            return;
        }
        let mut budget = Budget::for_project(snapshot);
        while next < self.stops.len() && !budget.is_spent() {
            let mut reached = Vec::new();
            while let Some(stop) = self.stops.get(next).filter(|_| !budget.is_spent()) {
                reached.extend(onward(self.resolver, stop, next, &mut budget));
                next += 1;
            }
            reached.sort_by_key(|stop| stop.class);
            reached.into_iter().for_each(|stop| self.arrive(stop));
        }
        self.is_cut |= next < self.stops.len();
    }

    /// Adds the tests of the files that import one, directly or not.
    pub fn widen_to_importers(&mut self, path: &str, base: &Snapshot) {
        let snapshot = self.resolver.snapshot();
        for tree in [snapshot, base] {
            let Some(edited) = tree.file_at(path) else { continue };
            let importers = super::dependencies::importers(tree);
            let (mut seen, mut pending) = (FxHashSet::from_iter([edited.id]), vec![edited.id]);
            while let Some(file) = pending.pop() {
                pending.extend(
                    importers
                        .get(&file)
                        .into_iter()
                        .flatten()
                        .map(|link| link.file)
                        .filter(|&it| seen.insert(it)),
                );
            }
            let beside = tree
                .files_in(folder(path))
                .into_iter()
                .filter(|it| it.has_test_path && folder(&it.path) == folder(path));
            let paths = seen
                .into_iter()
                .map(|id| tree.file(id))
                .chain(beside)
                .map(|file| &file.path)
                .sorted()
                .dedup();
            self.add_files(paths.filter_map(|path| snapshot.file_at(path)), path);
        }
    }

    /// Adds the tests of the files that name one which is no source, or else all in the nearest folder that has any.
    pub fn widen_to_folder(&mut self, path: &str) {
        let snapshot = self.resolver.snapshot();
        let has_tests = |file: &&File| cases_in(self.resolver, file).next().is_some();
        let is_data = snapshot.languages().is_test_path(path);
        let naming = snapshot
            .files()
            .filter(|file| is_data && file.may_spell(file_name(path)))
            .filter(has_tests)
            .collect_vec();
        let below = |above| {
            Some(files_below(snapshot, above).filter(has_tests).collect_vec()).filter(|it| !it.is_empty())
        };
        let files = if naming.is_empty() {
            and_above(folder(path)).find_map(below).unwrap_or_default()
        } else {
            naming
        };
        self.add_files(files.into_iter(), path);
    }

    pub fn widen_to_all(&mut self, reason: &str) {
        self.add_files(self.resolver.snapshot().files(), reason);
    }

    /// Nearest first, and the sure before the guessed.
    pub fn finish(mut self) -> Vec<Reaching<'s>> {
        self.reaching.sort_by_key(|it| (it.class, it.via.len(), it.test.path(), it.test.line()));
        self.reaching
    }

    fn add_files(&mut self, files: impl Iterator<Item = &'s File>, reason: &str) {
        for test in files.flat_map(|file| cases_in(self.resolver, file)).collect_vec() {
            self.add(Reaching { test, class: Class::Syntactic, via: vec![reason.to_owned()] });
        }
    }

    fn add(&mut self, reaching: Reaching<'s>) {
        if self.tests.insert(reaching.test.symbol.id) {
            self.reaching.push(reaching);
        }
    }

    fn arrive(&mut self, stop: Stop<'s>) {
        if !self.seen.insert(stop.found.as_ref().map(|it| it.symbol.id).ok_or(&stop.file.path)) {
            return;
        }
        if let Some(test) = stop.found.clone().filter(Found::is_test) {
            let way = std::iter::successors(stop.from, |&at| self.stops[at].from).map(|at| &self.stops[at]);
            let via = way
                .map(|it| {
                    it.found.as_ref().map_or(it.file.path.to_string(), |it| it.symbol.qualified_name.clone())
                })
                .collect();
            self.add(Reaching { test, class: stop.class, via });
        }
        self.stops.push(stop);
    }
}

/// Where a stop leads.
fn onward<'s>(resolver: &Resolver<'s>, stop: &Stop<'s>, place: usize, budget: &mut Budget) -> Vec<Stop<'s>> {
    let next = |found: Option<Found<'s>>, file, class: Class| Stop {
        found,
        file,
        class: class.max(stop.class),
        from: Some(place),
        is_made: false,
    };
    let at = |found: Found<'s>, class| next(Some(found.clone()), found.file, class);
    let Some(found) = &stop.found else {
        return sharing(resolver, stop.file, None).into_iter().map(|it| at(it, Class::Precise)).collect();
    };
    let (symbol, uses) = (&found.symbol, uses_with(resolver, &found.symbol));
    budget.pay(&uses.effort);
    let is_followed = |tie| {
        !(stop.is_made || stop.from.is_some() && symbol.kind.is_type())
            || tie != Tie::UsesType
            || !found.file.rules().has_static_types()
            || is_made_unseen(found)
    };
    let users = users(resolver, symbol, &uses).into_iter().filter(|it| is_followed(it.tie));
    let mut stops = users.map(|it| next(it.found, it.file, it.class)).collect_vec();
    for doubt in uses.doubts.iter().filter(|it| it.is_call || !symbol.kind.is_function()) {
        let file = resolver.file(doubt.file);
        stops.push(next(super::locate::enclosing(resolver, file, doubt.position), file, Class::Syntactic));
    }
    if symbol.kind.is_type() {
        let heirs = resolver
            .descendants(symbol)
            .into_iter()
            .map(|it| Stop { is_made: true, ..at(Found::at(resolver, it.at), it.class) });
        stops.extend(heirs);
    }
    let is_test_code = resolver.is_test_code(found.file.id, Some(found.at));
    let holder = holder_of(resolver, symbol);
    if is_test_code
        && !found.is_test()
        && (uses.found.is_empty() || symbol.kind.is_class())
        && is_run_by_runner(resolver, found)
    {
        let class = if symbol.kind.is_class() { Some(symbol.clone()) } else { holder.clone() };
        stops.extend(
            sharing(resolver, found.file, class.as_deref()).into_iter().map(|it| at(it, Class::Precise)),
        );
    }
    // What a library or an unseen use calls may run wherever there is an object of its class.
    let is_unseen = || {
        resolver.is_required_by_library(symbol)
            || uses.found.is_empty() && !found.file.rules().has_static_types()
            || is_in_strings(resolver, symbol)
    };
    if let Some(class) = holder.filter(|_| {
        symbol.kind.is_function() && !found.is_test() && !found.decl.has(Flags::CONSTRUCTOR) && is_unseen()
    }) {
        stops
            .push(Stop { is_made: true, ..at(Found::primary(resolver.snapshot(), class), Class::Syntactic) });
    }
    stops
}

/// Whether values of a type come about with no call: as those of an enum do, or from a literal.
fn is_made_unseen(ty: &Found) -> bool {
    ty.symbol.kind != Kind::Class
}

fn is_in_strings(resolver: &Resolver, symbol: &Symbol) -> bool {
    let (word, family) = (
        crate::facts::leftovers::Word::of(&symbol.name),
        resolver.file(symbol.primary.file).language().family,
    );
    let spells = |file: &File| file.language().family == family && !file.rules().has_static_types();
    crate::facts::words::parts(&symbol.name).nth(1).is_some()
        && resolver.snapshot().files_leaving(word).any(spells)
}

fn holder_of(resolver: &Resolver, member: &Symbol) -> Option<Arc<Symbol>> {
    resolver.owner_of(member).or_else(|| {
        let named = resolver
            .entries(crate::facts::Name::existing(crate::resolve::last_part(&member.container))?)
            .iter();
        let types = named.filter(|it| {
            it.kind.is_type() && member.kind.is_member() && resolver.snapshot().is_listed(it.decl)
        });
        Some(resolver.symbol(types.min_by_key(|it| it.decl.file != member.primary.file)?.decl))
    })
}

/// Whether a runner calls a helper around its tests, with no use that shows it.
fn is_run_by_runner(resolver: &Resolver, helper: &Found) -> bool {
    let (outline, conventions) = (helper.file.outline(), helper.file.language().conventions);
    let is_marked = outline
        .attributes(helper.at.id)
        .iter()
        .any(|it| !conventions.plain_attributes.has(&it.name) && !(conventions.is_requested)(it));
    is_marked
        || conventions.entry_names.has(&helper.symbol.name)
        || helper.symbol.kind.is_class()
        || helper.decl.has(Flags::CONSTRUCTOR)
        || helper.symbol.kind.is_member() && resolver.is_required_by_library(&helper.symbol)
}

/// The tests that share a class or, with none, a file of test code. A file with no tests of its own serves its folder.
fn sharing<'s>(resolver: &Resolver<'s>, file: &'s File, class: Option<&Symbol>) -> Vec<Found<'s>> {
    let Some(class) = class else {
        let own = cases_in(resolver, file).collect_vec();
        let below = || {
            files_below(resolver.snapshot(), folder(&file.path))
                .flat_map(|it| cases_in(resolver, it))
                .collect()
        };
        return if own.is_empty()
            && file.has_test_path
            && file.language().conventions.shared_test_files.has(file_name(&file.path))
        {
            below()
        } else {
            own
        };
    };
    let classes =
        std::iter::once(class.primary).chain(resolver.descendants(class).into_iter().map(|it| it.at));
    let is_of = |test: &Found, class: DeclRef| {
        test.decl.parent == Some(class.id)
            || test.file.outline().terms.last_name(test.decl.qualifier) == Some(resolver.decl(class).name)
    };
    classes
        .flat_map(|class| {
            cases_in(resolver, resolver.file(class.file)).filter(move |test| is_of(test, class))
        })
        .collect()
}

fn files_below<'s>(snapshot: &'s Snapshot, folder: &str) -> impl Iterator<Item = &'s File> + use<'s> {
    snapshot.files_starting_with(&if folder.is_empty() { String::new() } else { format!("{folder}/") })
}

fn cases_in<'s>(resolver: &Resolver<'s>, file: &'s File) -> impl Iterator<Item = Found<'s>> {
    test_decls(file).map(|at| Found::at(resolver, at))
}

fn test_decls(file: &File) -> impl Iterator<Item = DeclRef> {
    let (outline, is_test) = (file.outline(), file.language().conventions.is_test);
    let tests = outline.decls().filter(move |(_, decl)| {
        decl.is_listed() && (decl.has(Flags::TEST) || is_test(&file.path, outline, decl))
    });
    tests.map(|(id, _)| DeclRef { file: file.id, id })
}
