//! Finds symbols by part of a name or a signature, best match first.

mod provenance;
mod ranked;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use globset::GlobSet;
use itertools::Itertools;
use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Found, kinds, names};
use crate::facts::{Decl, Kind, Name};
use crate::index::{DeclRef, File};
use crate::paths;
use crate::resolve::{Resolver, Symbol};
pub use provenance::Provenance;
pub use ranked::{Best, best};

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchKind {
    ExactQualifiedName,
    ExactShortName,
    CaseInsensitiveQualifiedName,
    CaseInsensitiveShortName,
    QualifiedNameSubstring,
    SignatureSubstring,
    /// The query is the name of the symbol's file.
    MetadataMatch,
}

#[derive(Clone, Default)]
pub struct Filter {
    /// Any kind, if empty.
    pub kinds: Vec<Kind>,
    /// The class or namespace that holds the symbol, or a tail of its name.
    pub container: Option<String>,
    pub hide_namespaces: bool,
}

impl Filter {
    pub fn admits(&self, symbol: &Symbol) -> bool {
        self.admits_kind(symbol.kind)
            && self.container.as_ref().is_none_or(|container| names::ends_in(&symbol.container, container))
    }

    /// Spares the making of a symbol. The text alone does not tell a method from a function.
    fn may_admit(&self, decl: &Decl) -> bool {
        let alike = |kinds: [Kind; 2]| {
            kinds.contains(&decl.kind) && kinds.into_iter().any(|kind| self.admits_kind(kind))
        };
        self.admits_kind(decl.kind)
            || alike([Kind::Function, Kind::Method])
            || alike([Kind::Variable, Kind::Field])
    }

    fn admits_kind(&self, kind: Kind) -> bool {
        (self.kinds.is_empty() || self.kinds.iter().any(|&wanted| kinds::covers(wanted, kind)))
            && !(self.hide_namespaces && kind == Kind::Namespace)
    }
}

pub enum Files<'s> {
    All,
    One(&'s File),
    /// Matched against the path, and against the file's name.
    Matching(GlobSet),
}

pub struct Search<'s> {
    pub query: &'s str,
    /// The loosest match that counts. Up to [`MatchKind::ExactShortName`], only the name table is read.
    pub loosest: MatchKind,
    /// False for a caller that has the matches by name already.
    pub by_name: bool,
    /// Whether an unqualified query that is part of a container's name matches all of its members.
    pub by_container: bool,
    pub files: Files<'s>,
    pub filter: Filter,
    pub limit: usize,
}

pub struct Hits<'s> {
    pub rows: Vec<(Found<'s>, MatchKind)>,
    /// Whether the limit left some out.
    pub truncated: bool,
}

impl<'s> Search<'s> {
    /// A search of the whole project, for symbols that match in their own right.
    pub fn new(query: &'s str, limit: usize) -> Search<'s> {
        Search {
            query,
            loosest: MatchKind::MetadataMatch,
            by_name: true,
            by_container: false,
            files: Files::All,
            filter: Filter::default(),
            limit,
        }
    }

    pub fn run(&self, resolver: &Resolver<'s>) -> Hits<'s> {
        let snapshot = resolver.snapshot();
        let files: Option<Vec<&File>> = match &self.files {
            Files::All => None,
            Files::One(file) => Some(vec![file]),
            Files::Matching(glob) => {
                let matches =
                    |file: &&File| glob.is_match(&*file.path) || glob.is_match(paths::file_name(&file.path));
                Some(snapshot.files().filter(matches).collect())
            }
        };
        let named = self.by_name.then(|| names::named(resolver, self.query, files.as_deref()));
        let exact = named.into_iter().flatten().map(|found| {
            let is_qualified = found.symbol.container.is_empty() || *found.symbol.name != *self.query;
            let is_qualified = is_qualified && found.symbol.kind != Kind::Import;
            (found, if is_qualified { MatchKind::ExactQualifiedName } else { MatchKind::ExactShortName })
        });
        let exact = exact.sorted_by(|one, other| rank(one).cmp(&rank(other)));
        // Each scan runs only if the better matches leave room.
        let tiers = [
            MatchKind::CaseInsensitiveQualifiedName..=MatchKind::QualifiedNameSubstring,
            MatchKind::SignatureSubstring..=MatchKind::MetadataMatch,
        ];
        let tiers =
            tiers.into_iter().skip(usize::from(!self.by_name)).filter(|tier| *tier.start() <= self.loosest);
        let loose =
            tiers.flat_map(|tier| self.scan(resolver, files.as_deref(), *tier.end().min(&self.loosest)));
        let admitted = exact.chain(loose).filter(|(found, _)| self.filter.admits(&found.symbol));
        let mut rows: Vec<_> =
            admitted.unique_by(|(found, _)| found.symbol.id).take(self.limit.saturating_add(1)).collect();
        let truncated = rows.len() > self.limit;
        rows.truncate(self.limit);
        rows.sort_by(|one, other| rank(one).cmp(&rank(other)));
        Hits { rows, truncated }
    }

    /// Ranks by their text the declarations of the files that may match, and makes a symbol only for those
    /// that are drawn.
    fn scan(
        &self,
        resolver: &Resolver<'s>,
        files: Option<&[&File]>,
        loosest: MatchKind,
    ) -> impl Iterator<Item = (Found<'s>, MatchKind)> {
        let snapshot = resolver.snapshot();
        let pieces = self.query.split([':', '.']).collect_vec();
        let named = snapshot.paths().ending_in(self.query).filter_map(|path| snapshot.file_at(path));
        let named: FxHashSet<_> = named.map(|file| file.id).collect();
        let may_match =
            |file: &File| pieces.iter().all(|piece| file.may_spell(piece)) || named.contains(&file.id);
        let ids: Vec<_> = match files {
            Some(files) => files.iter().filter(|file| may_match(file)).map(|file| file.id).collect(),
            None => snapshot.files_where(may_match).map(|file| file.id).collect(),
        };
        let matches_in = |id| {
            let file = snapshot.file(id);
            let mut matcher = Matcher::new(self, loosest, file, named.contains(&id));
            let decls = matcher.may_match().then(|| file.outline().decls()).into_iter().flatten();
            let decls = decls.filter(|(_, decl)| decl.is_listed() && self.filter.may_admit(decl));
            decls.filter_map(move |(id, decl)| {
                let kind = matcher.kind_of(decl)?;
                let at = DeclRef { file: file.id, id };
                Some(Reverse((
                    kind,
                    kinds::is_secondary(decl.kind),
                    qualified(file, decl),
                    snapshot.place(at),
                    at,
                )))
            })
        };
        let mut ranked = BinaryHeap::from(
            ids.into_par_iter().with_min_len(16).flat_map_iter(matches_in).collect::<Vec<_>>(),
        );
        let is_whole_project = files.is_none();
        std::iter::from_fn(move || {
            let Reverse((kind, .., at)) = ranked.pop()?;
            let found = Found::at(resolver, at);
            let elsewhere = !is_whole_project && found.symbol.primary.file != at.file;
            Some((if elsewhere { found } else { Found::primary(snapshot, found.symbol) }, kind))
        })
    }
}

fn rank<'a>((found, kind): &'a (Found, MatchKind)) -> impl Ord + 'a {
    (kind, kinds::is_secondary(found.symbol.kind), &found.symbol.qualified_name, found.path(), found.line())
}

fn qualified(file: &File, decl: &Decl) -> String {
    let separator = if decl.scope.is_empty() { "" } else { file.language().separator };
    [&decl.scope, separator, &decl.name].concat()
}

/// Compares one query with the declarations of one file, whatever the case of their letters.
struct Matcher<'a> {
    query: &'a str,
    loosest: MatchKind,
    by_name: bool,
    by_container: bool,
    file: &'a File,
    /// Where the query starts in the text of the file's signatures.
    in_signatures: Vec<u32>,
    is_qualified: bool,
    names_file: bool,
    /// The latest scope, and whether it holds the query. Neighbours mostly share theirs.
    scope: (Name, bool),
}

impl<'a> Matcher<'a> {
    fn new(search: &Search<'a>, loosest: MatchKind, file: &'a File, names_file: bool) -> Matcher<'a> {
        let Search { query, by_name, by_container, .. } = *search;
        let in_signatures = match loosest >= MatchKind::SignatureSubstring {
            true => starts_of(query, file.outline().opened_signatures()),
            false => Vec::new(),
        };
        let is_qualified = query.contains(|character| file.language().separator.contains(character));
        let scope = (Name::EMPTY, false);
        Matcher {
            query,
            loosest,
            by_name,
            by_container,
            file,
            in_signatures,
            is_qualified,
            names_file,
            scope,
        }
    }

    fn may_match(&self) -> bool {
        self.by_name || self.names_file || !self.in_signatures.is_empty()
    }

    fn kind_of(&mut self, decl: &Decl) -> Option<MatchKind> {
        let in_signature = |this: &Self| {
            let next = this.in_signatures.partition_point(|&start| start < decl.signature.start);
            this.in_signatures
                .get(next)
                .is_some_and(|start| start + this.query.len() as u32 <= decl.signature.end)
        };
        let kind = self.by_name(decl).or_else(|| in_signature(self).then_some(MatchKind::SignatureSubstring));
        kind.or(self.names_file.then_some(MatchKind::MetadataMatch)).filter(|&kind| kind <= self.loosest)
    }

    fn by_name(&mut self, decl: &Decl) -> Option<MatchKind> {
        if !self.by_name {
            return None;
        }
        if decl.name.eq_ignore_ascii_case(self.query) {
            let is_whole = decl.scope.is_empty() && decl.kind != Kind::Import;
            return Some(if is_whole {
                MatchKind::CaseInsensitiveQualifiedName
            } else {
                MatchKind::CaseInsensitiveShortName
            });
        }
        if self.is_qualified {
            let name = qualified(self.file, decl);
            let is_tail = || names::ends_in(&name.to_ascii_lowercase(), &self.query.to_ascii_lowercase());
            let kind = || {
                if is_tail() {
                    MatchKind::CaseInsensitiveQualifiedName
                } else {
                    MatchKind::QualifiedNameSubstring
                }
            };
            return holds(&name, self.query).then(kind);
        }
        if self.by_container && self.scope.0 != decl.scope {
            self.scope = (decl.scope, holds(&decl.scope, self.query));
        }
        (self.scope.1 || holds(&decl.name, self.query)).then_some(MatchKind::QualifiedNameSubstring)
    }
}

/// Whatever the case. Matches may overlap, since one may run on from the signature before.
fn starts_of(part: &str, text: &str) -> Vec<u32> {
    let (part, text) = (part.to_ascii_lowercase(), text.to_ascii_lowercase().into_bytes());
    let finder = Finder::new(&part);
    let next = |from: usize| Some(from + finder.find(text.get(from..)?)?);
    std::iter::successors(next(0), |start| next(start + 1)).map(|start| start as u32).collect()
}

fn holds(text: &str, part: &str) -> bool {
    let (text, part) = (text.as_bytes(), part.as_bytes());
    let Some(first) = part.first() else { return true };
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text).any(|start| {
        text.get(start..start + part.len()).is_some_and(|window| window.eq_ignore_ascii_case(part))
    })
}
