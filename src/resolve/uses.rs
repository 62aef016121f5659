//! Finds every use of a symbol, by binding the sites that spell its name or may entail a call of it, and no others.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::recent::Recent;
use super::{
    Basis, Binding, Class, Cues, Doubt, Edge, Effort, Resolver, Symbol, ask_of_each, last_part, offers,
};
use crate::facts::{Access, Body, Kind, Name, Origin, Site, Term};
use crate::index::{DeclRef, File, Snapshot};

/// With more declarations of a name than this, its sites are kept once they are bound.
const FEW_NAMESAKES: usize = 4;

/// How a use reaches the symbol that was asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Direct,
    /// A virtual call of this method, which the symbol overrides.
    Base(DeclRef),
    /// The site is bound elsewhere by a guess, and the symbol is as likely.
    Rival,
}

/// One use of a symbol. Every tool shows these, so a use has one class wherever it is shown.
#[derive(Clone, Debug)]
pub struct Use {
    pub edge: Edge,
    pub via: Via,
    pub access: Access,
    pub class: Class,
}

impl Use {
    pub fn is_call(&self) -> bool {
        self.access == Access::Call
    }
}

#[derive(Debug, Default)]
pub struct Uses {
    /// With every access, in order of path and line.
    pub found: Vec<Use>,
    /// The sites that spell the symbol's name, and that nothing binds to it or rules out.
    pub doubts: Vec<Doubt>,
    pub effort: Effort,
}

/// Runs on the current rayon pool.
pub fn uses_of(snapshot: &Snapshot, symbol: &Symbol) -> Arc<Uses> {
    uses_with(&Resolver::new(snapshot), symbol)
}

/// The same for one of many symbols, where what the resolver has learnt serves the next.
pub fn uses_with(resolver: &Resolver, symbol: &Symbol) -> Arc<Uses> {
    resolver
        .snapshot()
        .annex::<Recent>()
        .uses
        .get_or((symbol.id, symbol.primary), || find_uses(resolver, symbol))
}

fn find_uses(resolver: &Resolver, symbol: &Symbol) -> Uses {
    let snapshot = resolver.snapshot();
    let search = Search::new(resolver, symbol);
    let (home, foreign_names) = (snapshot.file(symbol.primary.file), offers::foreign_names(resolver, symbol));
    let mut haul = search.spelled(resolver);
    if symbol.kind.is_function() {
        search.add_entailed(resolver, &mut haul);
    }
    let callers = snapshot.files_mentioning(&foreign_names).into_iter().filter(|file| !may_meet(file, home));
    let foreign = callers.flat_map(|file| resolver.edges_named(file, &foreign_names));
    haul.found.extend(foreign.filter_map(|edge| search.use_by(resolver, &edge)));
    let Haul { mut found, mut doubts, effort, .. } = haul;
    doubts.sort_by_key(|it| (&snapshot.file(it.file).path, it.position));
    let requests = resolver.requests_of(symbol, &found).into_iter();
    found.extend(requests.map(|edge| Use {
        edge,
        via: Via::Direct,
        access: Access::Call,
        class: Class::Syntactic,
    }));
    found.sort_by_key(|it| (&snapshot.file(it.edge.file).path, it.edge.site.position));
    Uses { found, doubts, effort }
}

struct Search<'s, 'y> {
    snapshot: &'s Snapshot,
    symbol: &'y Symbol,
    spellings: Vec<Name>,
    /// Each way in, and the surest that a use by that way can be.
    ways: FxHashMap<DeclRef, (Via, Class)>,
}

#[derive(Default)]
struct Haul {
    found: Vec<Use>,
    doubts: Vec<Doubt>,
    /// The macros whose bodies have one of the sites that were looked at.
    macros: Vec<DeclRef>,
    effort: Effort,
}

impl Haul {
    fn add(&mut self, more: Haul) {
        self.found.extend(more.found);
        self.doubts.extend(more.doubts);
        self.macros.extend(more.macros);
        self.effort.own += more.effort.own;
    }

    fn note_macro(&mut self, file: &File, body: &Body) {
        let owner = body.owner.filter(|&id| file.outline()[id].kind == Kind::Macro);
        self.macros.extend(owner.map(|id| DeclRef { file: file.id, id }));
    }
}

impl<'s, 'y> Search<'s, 'y> {
    fn new(resolver: &Resolver<'s>, symbol: &'y Symbol) -> Self {
        let (rules, mut ways) = (resolver.rules(symbol.primary.file), FxHashMap::default());
        for base in resolver.overridden(symbol) {
            let class = resolver.class_of_relation(symbol.primary, base.primary);
            ways.extend(base.declarations.iter().map(|&decl| (decl, (Via::Base(base.primary), class))));
        }
        let direct = symbol.declarations.iter().copied().chain(rules.constructors(resolver, symbol.primary));
        ways.extend(direct.map(|decl| (decl, (Via::Direct, Class::Precise))));
        let spellings = if symbol.kind.is_titled() { Vec::new() } else { rules.spellings(resolver, symbol) };
        Search { snapshot: resolver.snapshot(), symbol, spellings, ways }
    }

    fn in_files(
        &self,
        resolver: &Resolver<'s>,
        files: &[&'s File],
        search: impl Fn(&Resolver<'s>, &'s File) -> Haul + Sync,
    ) -> Haul {
        let mut all = Haul::default();
        ask_of_each(resolver, files, search).into_iter().for_each(|haul| all.add(haul));
        all
    }

    /// The sites that have one of the symbol's names. Where namesakes may ask for them too, they are bound once.
    fn spelled(&self, resolver: &Resolver<'s>) -> Haul {
        let (home, is_function) =
            (self.snapshot.file(self.symbol.primary.file), self.symbol.kind.is_function());
        let files_with = |names: &[Name]| {
            self.snapshot
                .files_mentioning(names)
                .into_iter()
                .filter(|file| may_meet(file, home))
                .collect_vec()
        };
        let (shared, own): (Vec<Name>, Vec<Name>) = self.spellings.iter().partition(|&&name| {
            resolver.entries(name).iter().filter(|it| it.kind != Kind::Import).nth(FEW_NAMESAKES).is_some()
        });
        let mut haul = self.in_files(resolver, &files_with(&own), |resolver, file| {
            let edges = bound(resolver, file, &own, is_function);
            Haul { effort: Effort { own: edges.len(), ..Effort::default() }, ..self.sift(resolver, &edges) }
        });
        for name in shared {
            let bind_all = || {
                let bind = |resolver: &Resolver, file: &File| bound(resolver, file, &[name], is_function);
                ask_of_each(resolver, &files_with(&[name]), bind).into_iter().flatten().collect()
            };
            let edges = self
                .snapshot
                .annex::<Recent>()
                .sites
                .get_or((name, home.language().family, is_function), bind_all);
            haul.add(self.sift(resolver, &edges));
            haul.effort.shared.push((name, edges.len()));
        }
        haul
    }

    fn sift(&self, resolver: &Resolver, edges: &[Edge]) -> Haul {
        let mut haul = Haul::default();
        for edge in edges {
            crate::cancel::checkpoint();
            haul.note_macro(self.snapshot.file(edge.file), &edge.body);
            match self.use_by(resolver, edge) {
                Some(used) => haul.found.push(used),
                None if edge.site.is_spelled() => {
                    let is_candidate = edge.binding.rivals.iter().any(|it| self.ways.contains_key(it));
                    haul.doubts.extend(Doubt::about(resolver, self.symbol, edge, is_candidate));
                }
                None => {}
            }
        }
        haul
    }

    /// Follows the language's cues, and then each macro that calls the symbol to where it is used.
    fn add_entailed(&self, resolver: &Resolver<'s>, haul: &mut Haul) {
        let (snapshot, home) = (self.snapshot, self.snapshot.file(self.symbol.primary.file));
        let mut wanted = self.spellings.clone();
        let mut cues = match home.rules().cues(resolver, self.symbol) {
            Cues::None => Vec::new(),
            Cues::Named(names) => names,
            Cues::CallsSeeing(seen) => {
                let sees = |file: &&File| may_meet(file, home) && snapshot.view(file.id).sees(seen);
                let files = snapshot.files().filter(sees).collect_vec();
                return haul.add(self.in_files(resolver, &files, |resolver, file| {
                    self.entailing(resolver, file, file.outline().mentioned(), None)
                }));
            }
        };
        let (own_cues, mut seen) = (cues.iter().copied().collect::<FxHashSet<_>>(), FxHashSet::default());
        let mut searched = FxHashSet::default();
        loop {
            let macros = haul.macros.drain(..).filter(|&it| seen.insert(it)).collect_vec();
            let by_name = macros.into_iter().into_group_map_by(|&it| snapshot.decl(it).name);
            wanted.extend(by_name.keys());
            cues.extend(by_name.keys());
            if cues.is_empty() {
                return;
            }
            let mut files = snapshot.files_mentioning(&cues);
            let (mut names, all) = (FxHashMap::default(), cues.drain(..).collect::<FxHashSet<_>>());
            files.retain(|file| {
                let is_cue = |name: &Name| own_cues.contains(name) || may_use(resolver, file, &by_name[name]);
                let mentioned = file.outline().mentioned().iter().filter(|it| all.contains(it)).copied();
                let new = mentioned.filter(is_cue).filter(|&it| searched.insert((file.id, it)));
                may_meet(file, home) && !names.entry(file.id).or_insert(new.collect_vec()).is_empty()
            });
            haul.add(self.in_files(resolver, &files, |resolver, file| {
                self.entailing(resolver, file, &names[&file.id], Some(&wanted))
            }));
        }
    }

    fn entailing(&self, resolver: &Resolver, file: &File, cues: &[Name], wanted: Option<&[Name]>) -> Haul {
        let (names, mut haul) = (cues.iter().collect::<FxHashSet<_>>(), Haul::default());
        for body in file.facts.bodies().mentioning(cues) {
            for site in body.sites.iter().filter(|site| names.contains(&site.name) && resolver.may_call(site))
            {
                if wanted.is_some_and(|wanted| wanted.contains(&site.name)) {
                    haul.note_macro(file, body);
                }
                let entailed = resolver.entailed(&resolver.edge(file.id, body, site), wanted);
                haul.effort.own += 1 + entailed.len();
                haul.found.extend(entailed.into_iter().filter_map(|edge| self.use_by(resolver, &edge)));
            }
        }
        haul
    }

    fn use_by(&self, resolver: &Resolver, edge: &Edge) -> Option<Use> {
        let instantiated = || {
            let is_it = resolver.instances(edge).iter().any(|it| self.ways.contains_key(it));
            is_it.then_some((Via::Rival, Class::Syntactic))
        };
        let (via, class) =
            self.way(&edge.binding).or_else(|| self.by_heir(resolver, edge)).or_else(instantiated)?;
        Some(Use { access: resolver.access(edge), edge: resolver.under_own_name(edge.clone()), via, class })
    }

    fn way(&self, binding: &Binding) -> Option<(Via, Class)> {
        let is_direct = |decl: &DeclRef| self.ways.get(decl).is_some_and(|it| it.0 == Via::Direct);
        match binding.target.and_then(|target| self.ways.get(&target)) {
            Some((Via::Base(_), _)) if !binding.basis.contains(Basis::VIRTUAL_CALL) => None,
            Some(&(via, class)) => Some((via, class.max(binding.class))),
            None if binding.through.as_ref().is_some_and(is_direct) => Some((Via::Direct, binding.named().1)),
            None => (binding.ambiguous && binding.rivals.iter().any(is_direct))
                .then_some((Via::Rival, Class::Syntactic)),
        }
    }

    /// A constructor that is inherited is a use of the class that was named.
    fn by_heir(&self, resolver: &Resolver, edge: &Edge) -> Option<(Via, Class)> {
        let symbol = self.symbol;
        let holder = edge.binding.target.filter(|_| {
            edge.binding.basis.contains(Basis::CONSTRUCTOR)
                && edge.site.name == symbol.name
                && symbol.kind.is_class()
        })?;
        let holder = resolver.symbol(holder).container;
        let is_base =
            resolver.ancestors(symbol).iter().any(|it| *resolver.symbol(it.at).qualified_name == *holder);
        (is_base && last_part(&holder) != &*symbol.name).then_some((Via::Direct, edge.binding.class))
    }
}

/// Whether the code of either file may name what the other declares.
pub fn may_meet(one: &File, other: &File) -> bool {
    let reaches = |from: &File, to: &File| from.rules().neighbours().contains(&to.language().family);
    one.language().family == other.language().family || reaches(one, other) || reaches(other, one)
}

/// Whether a file may mean one of some macros of one name: not if it sees only others.
fn may_use(resolver: &Resolver, file: &File, macros: &[DeclRef]) -> bool {
    let namesakes =
        resolver.entries(resolver.decl(macros[0]).name).iter().filter(|it| it.kind == Kind::Macro);
    let is_seen = |it: &DeclRef| resolver.view(file.id).sees(it.file);
    let is_defined = |it: &DeclRef| resolver.decl(*it).body.is_some();
    let mut others = namesakes.map(|it| it.decl).filter(|it| !macros.contains(it) && is_defined(it));
    !others.any(|it| is_seen(&it)) || macros.iter().any(is_seen)
}

fn bound(resolver: &Resolver, file: &File, names: &[Name], is_function: bool) -> Vec<Edge> {
    let mut edges = Vec::new();
    for body in file.facts.bodies().mentioning(names) {
        // A type is used by what makes one, and not by each end or conversion of one.
        let may_be_use = |site: &&Site| {
            names.contains(&site.name)
                && (site.origin != Origin::Implied
                    || is_function
                    || matches!(body.terms.get(site.term), Term::Construct { .. }))
        };
        edges.extend(body.sites.iter().filter(may_be_use).map(|site| resolver.edge(file.id, body, site)));
    }
    edges
}
