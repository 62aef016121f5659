//! Finds every use of a symbol, by binding the sites that spell its name and no others.

use std::sync::Arc;

use itertools::{Either, Itertools};
use rustc_hash::FxHashMap;

use super::recent::RecentUses;
use super::{Basis, Binding, Class, Doubt, Frame, Resolver, Symbol, ask_of_each, last_part};
use crate::facts::{Access, Body, Kind, Name, Site, Term};
use crate::index::{DeclRef, File, FileId, Snapshot};

/// A site and what it binds to.
#[derive(Clone, Debug)]
pub struct Edge {
    pub file: FileId,
    pub body: Arc<Body>,
    pub site: Site,
    pub binding: Binding,
}

impl Edge {
    /// The declaration that the site is written in; `None` at the top of a file.
    pub fn from(&self) -> Option<DeclRef> {
        self.body.owner.map(|id| DeclRef { file: self.file, id })
    }

    /// Whether the site is written as a call, and is not a cast that looks like one.
    pub fn is_written_call(&self) -> bool {
        self.site.access == Access::Call && !self.binding.basis.contains(Basis::CAST)
    }

    /// The term that spells the site's name.
    pub fn named(&self) -> Term {
        let mut term = self.body.terms.get(self.site.term);
        while let Term::Call { callee: inner, .. } | Term::Apply { generic: inner, .. } = term {
            term = self.body.terms.get(inner);
        }
        term
    }

    /// Whether it names a member of some value.
    pub fn is_on_object(&self) -> bool {
        matches!(self.named(), Term::Member { object, .. } if self.body.terms.get(object) != Term::Super)
    }

    /// The callee or datum as written.
    pub fn text(&self) -> String {
        self.body.spelling(&self.site)
    }
}

/// How a use reaches the symbol that was asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Direct,
    /// A virtual call of this method, which the symbol overrides.
    Base(DeclRef),
    /// The site is bound elsewhere by a guess, and the symbol is as likely.
    Rival,
}

impl Resolver<'_> {
    /// The sites of a file that `wanted` accepts, bound, in source order.
    pub fn edges_in(&self, file: &File, wanted: impl Fn(&Site) -> bool) -> Vec<Edge> {
        self.edges_among(file, file.facts.bodies().iter(), wanted)
    }

    /// The sites of a file that have one of these names, bound, in source order.
    pub fn edges_named(&self, file: &File, names: &[Name]) -> Vec<Edge> {
        self.edges_among(file, file.facts.bodies().mentioning(names), |site| names.contains(&site.name))
    }

    fn edges_among<'b>(
        &self,
        file: &File,
        bodies: impl Iterator<Item = &'b Arc<Body>>,
        wanted: impl Fn(&Site) -> bool,
    ) -> Vec<Edge> {
        let mut edges = Vec::new();
        for body in bodies {
            for site in body.sites.iter().filter(|site| wanted(site)) {
                let binding = self.bind(file.id, body, site);
                edges.push(Edge { file: file.id, body: body.clone(), site: *site, binding });
            }
        }
        edges.sort_by_key(|edge| edge.site.position);
        edges
    }

    pub fn is_called_implicitly(&self, function: &Symbol) -> bool {
        self.rules(function.primary.file).is_called_implicitly(self, function)
    }

    /// What a use does with its target. Syntax alone takes `sizeof(T)` for a read, and `Base(…)` for a field's
    /// initialiser.
    pub fn access(&self, edge: &Edge) -> Access {
        let written = if edge.binding.basis.contains(Basis::CAST) { Access::Type } else { edge.site.access };
        let Some(target) = edge.binding.target else { return written };
        let kind = self.decl(target).kind;
        match written {
            Access::Call | Access::Import => written,
            Access::Init if kind.is_type() || kind.is_function() => Access::Call,
            _ if kind.is_type() => Access::Type,
            Access::Type if kind.is_data() || kind == Kind::Macro => Access::Read,
            _ if kind.is_data() || kind.is_function() => {
                let frame = Frame::of_body(edge.file, edge.body.clone());
                self.rules(edge.file).access(self, &frame, &edge.site, target)
            }
            _ => written,
        }
    }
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
}

/// Runs on the current rayon pool.
pub fn uses_of(snapshot: &Snapshot, symbol: &Symbol) -> Arc<Uses> {
    snapshot.annex::<RecentUses>().get_or(symbol, || find_uses(snapshot, symbol))
}

fn find_uses(snapshot: &Snapshot, symbol: &Symbol) -> Uses {
    let resolver = Resolver::new(snapshot);
    let (home, rules) = (snapshot.file(symbol.primary.file), resolver.rules(symbol.primary.file));
    // Each way in, and the surest that a use by that way can be.
    let mut ways: FxHashMap<DeclRef, (Via, Class)> = FxHashMap::default();
    for base in resolver.overridden(symbol) {
        let class = resolver.class_of_relation(symbol.primary, base.primary);
        ways.extend(base.declarations.iter().map(|&decl| (decl, (Via::Base(base.primary), class))));
    }
    let direct = symbol.declarations.iter().copied().chain(rules.constructors(&resolver, symbol.primary));
    ways.extend(direct.map(|decl| (decl, (Via::Direct, Class::Precise))));
    let spellings: Vec<Name> = rules.spellings(&resolver, symbol);

    let way = |binding: &Binding| {
        let is_direct = |decl: &DeclRef| ways.get(decl).is_some_and(|it| it.0 == Via::Direct);
        match binding.target.and_then(|target| ways.get(&target)) {
            Some((Via::Base(_), _)) if !binding.basis.contains(Basis::VIRTUAL_CALL) => None,
            Some(&(via, class)) => Some((via, class.max(binding.class))),
            None if binding.through.as_ref().is_some_and(is_direct) => Some((Via::Direct, binding.named().1)),
            None => (binding.ambiguous && binding.rivals.iter().any(is_direct))
                .then_some((Via::Rival, Class::Syntactic)),
        }
    };
    // A constructor that is inherited is a use of the class that was named.
    let makes_it = |resolver: &Resolver, edge: &Edge| {
        let holder = edge.binding.target.filter(|_| {
            edge.binding.basis.contains(Basis::CONSTRUCTOR)
                && edge.site.name == symbol.name
                && symbol.kind.is_class()
        })?;
        let holder = resolver.symbol(holder).container;
        let is_base =
            resolver.ancestors(symbol).iter().any(|it| *resolver.symbol(it.at).qualified_name == *holder);
        (is_base && last_part(&holder) != &*symbol.name).then_some((Via::Direct, edge.binding.class))
    };
    let sort = |resolver: &Resolver, edge: Edge| match way(&edge.binding)
        .or_else(|| makes_it(resolver, &edge))
    {
        Some((via, class)) => Some(Either::Left(Use { access: resolver.access(&edge), edge, via, class })),
        None => {
            let is_candidate = edge.binding.rivals.iter().any(|it| ways.contains_key(it));
            Doubt::about(resolver, symbol, &edge, is_candidate).map(Either::Right)
        }
    };
    let mut files = snapshot.files_mentioning(&spellings);
    files.retain(|file| may_meet(file, home));
    let uses_in = |resolver: &Resolver, file: &File| {
        resolver.edges_named(file, &spellings).into_iter().filter_map(|it| sort(resolver, it)).collect_vec()
    };
    let (found, doubts) = ask_of_each(resolver, &files, uses_in).into_iter().flatten().partition_map(|it| it);
    Uses { found, doubts }
}

/// Whether the code of either file may name what the other declares.
pub fn may_meet(one: &File, other: &File) -> bool {
    let reaches = |from: &File, to: &File| from.rules().neighbours().contains(&to.language().family);
    one.language().family == other.language().family || reaches(one, other) || reaches(other, one)
}
