//! What a change to a symbol may reach: its callers, overrides, subtypes and users, and theirs.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Found;
use crate::facts::{Access, Kind};
use crate::index::{File, FileId};
use crate::resolve::{
    Budget, Class, Relation, Relative, Resolver, Symbol, SymbolId, Use, Uses, Via, testing, uses_with,
};

/// How many more sites are bound to find tests, when none is within the depth.
const SITES_FOR_TESTS: usize = 5_000;

/// What one symbol does to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    Overrides,
    Extends,
    Fits,
    StoredIn,
    Calls,
    CallsThroughBase,
    Writes,
    UsesType,
    Reads,
    References,
}

#[derive(Clone)]
pub struct Affected<'s> {
    /// `None` for code at the top of a file.
    pub found: Option<Found<'s>>,
    pub file: &'s File,
    /// Where the call or the use is written.
    pub site_line: u32,
    /// Whether it exists only for tests.
    pub is_test: bool,
    pub depth: usize,
    pub tie: Tie,
    pub class: Class,
    /// What it is tied to, which is one step nearer.
    pub through: Arc<Symbol>,
}

pub struct Impact<'s> {
    /// Nearest first, then by path and line. Each is there once, by its surest shortest way.
    pub affected: Vec<Affected<'s>>,
    /// The affected that are tests. If they are only helpers, the nearest past the depth too.
    pub tests: Vec<Affected<'s>>,
    /// Whether the limit on the work ended the search within the depth.
    pub is_cut: bool,
    /// How many ties were not followed for being guesses.
    pub guesses_left_out: usize,
}

struct Search<'r, 's> {
    resolver: &'r Resolver<'s>,
    seen: FxHashSet<Result<SymbolId, FileId>>,
    /// The symbols to follow next, and whether what stands in for each is affected too.
    ring: Vec<(Arc<Symbol>, bool)>,
    depth: usize,
    budget: Budget,
    is_cut: bool,
    /// `None` if guesses are followed.
    guesses_left_out: Option<usize>,
}

/// Runs on the current rayon pool.
pub fn impact<'s>(
    resolver: &Resolver<'s>,
    symbol: &Arc<Symbol>,
    depth: usize,
    is_precise: bool,
) -> Impact<'s> {
    let (seen, ring) = (FxHashSet::from_iter([Ok(symbol.id)]), vec![(symbol.clone(), true)]);
    let mut search = Search {
        resolver,
        seen,
        ring,
        depth: 0,
        budget: Budget::for_project(resolver.snapshot()),
        is_cut: false,
        guesses_left_out: is_precise.then_some(0),
    };
    let affected = (0..depth).flat_map(|_| search.widen()).collect_vec();
    let mut tests = affected.iter().filter(|each| each.is_test).cloned().collect_vec();
    let (is_cut, guesses_left_out) = (search.is_cut, search.guesses_left_out.unwrap_or(0));
    search.budget.keep_at_most(SITES_FOR_TESTS);
    while !tests.iter().any(Affected::is_test_case) && !search.ring.is_empty() {
        tests.extend(search.widen().into_iter().filter(|each| each.is_test));
    }
    Impact { affected, tests, is_cut, guesses_left_out }
}

/// All that uses a symbol, once for each use. Imports are left out.
pub fn users<'s>(resolver: &Resolver<'s>, symbol: &Arc<Symbol>, uses: &Uses) -> Vec<Affected<'s>> {
    let snapshot = resolver.snapshot();
    let user = |&Use { ref edge, via, access, class }: &Use, found| Affected {
        found,
        file: snapshot.file(edge.file),
        site_line: edge.site.position.line,
        is_test: testing::holds_use(resolver, edge),
        depth: 1,
        tie: match access {
            _ if matches!(via, Via::Base(_)) => Tie::CallsThroughBase,
            Access::Call => Tie::Calls,
            _ if symbol.kind.is_type() => Tie::UsesType,
            Access::Write | Access::Init if symbol.kind.is_data() => Tie::Writes,
            Access::Read if symbol.kind.is_data() => Tie::Reads,
            _ => Tie::References,
        },
        class,
        through: symbol.clone(),
    };
    let users = |used: &Use| {
        let holder = Found::around(resolver, &used.edge)
            .filter(|it| !matches!(it.symbol.kind, Kind::Namespace | Kind::Module));
        let route =
            resolver.route_around(used.edge.file, used.edge.site.position).map(|it| Found::at(resolver, it));
        match (holder, route) {
            (Some(holder), Some(route)) => vec![user(used, Some(holder)), user(used, Some(route))],
            (holder, route) => vec![user(used, holder.or(route))],
        }
    };
    uses.found.iter().filter(|it| it.access != Access::Import).flat_map(users).collect()
}

impl<'s> Search<'_, 's> {
    fn widen(&mut self) -> Vec<Affected<'s>> {
        self.depth += 1;
        let mut reached = Vec::new();
        for (symbol, has_heirs) in std::mem::take(&mut self.ring) {
            if self.budget.is_spent() {
                self.is_cut = true;
                break;
            }
            let uses = uses_with(self.resolver, &symbol);
            self.budget.pay(&uses.effort);
            let users = users(self.resolver, &symbol, &uses);
            let heirs = if has_heirs { self.resolver.implementations(&symbol) } else { Vec::new() };
            reached.extend(heirs.iter().filter_map(|heir| self.heir(heir, &symbol)).chain(users));
        }
        if let Some(count) = &mut self.guesses_left_out {
            *count += reached.extract_if(.., |each| each.class != Class::Precise).count();
        }
        // A prototype that names a type is shown at its definition only if that uses it too.
        reached.sort_by_key(|each| {
            let is_prototype = each.found.as_ref().is_some_and(|found| !found.decl.is_definition());
            (each.class, each.tie, is_prototype)
        });
        reached.retain(|each| self.seen.insert(each.key()));
        reached.sort_by_key(|each| (&each.file.path, each.line()));
        for each in &mut reached {
            each.depth = self.depth;
            self.ring
                .extend(each.found.as_ref().map(|found| (found.symbol.clone(), each.tie == Tie::Extends)));
        }
        reached
    }

    /// `None` for a subtype of a subtype, which the next ring finds.
    fn heir(&self, heir: &Relative, of: &Arc<Symbol>) -> Option<Affected<'s>> {
        let tie = match heir.relation {
            Relation::Override => Tie::Overrides,
            Relation::Inheritance(None) => Tie::Extends,
            Relation::Inheritance(Some(_)) => return None,
            Relation::Structural => Tie::Fits,
            Relation::Stored(..) => Tie::StoredIn,
        };
        let found = Found::at(self.resolver, heir.at);
        let (file, site_line) = (found.file, found.line());
        Some(Affected {
            found: Some(found),
            file,
            site_line,
            is_test: self.resolver.is_test_code(file.id, Some(heir.at)),
            depth: 1,
            tie,
            class: heir.class,
            through: of.clone(),
        })
    }
}

impl Affected<'_> {
    pub fn line(&self) -> u32 {
        self.found.as_ref().map_or(self.site_line, Found::line)
    }

    /// The same for all uses in one symbol, or at the top of one file.
    pub fn key(&self) -> Result<SymbolId, FileId> {
        self.found.as_ref().map(|found| found.symbol.id).ok_or(self.file.id)
    }

    /// Whether code among the tests is run as one, and is not just a helper.
    fn is_test_case(&self) -> bool {
        self.found
            .as_ref()
            .is_none_or(|found| found.is_test() || found.symbol.name.to_ascii_lowercase().starts_with("test"))
    }
}

impl Tie {
    pub fn as_str(self) -> &'static str {
        match self {
            Tie::Overrides => "overrides",
            Tie::Extends => "extends",
            Tie::Fits => "fits",
            Tie::StoredIn => "is stored in",
            Tie::Calls => "calls",
            Tie::CallsThroughBase => "calls a base of",
            Tie::Writes => "writes",
            Tie::UsesType => "uses type",
            Tie::Reads => "reads",
            Tie::References => "references",
        }
    }
}
