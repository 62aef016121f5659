//! Finds symbols by an exact name, short or qualified, through the name table alone.

use std::iter::once;

use itertools::Itertools;

use super::Found;
use crate::facts::Name;
use crate::index::{DeclRef, Entry, File, FileId};
use crate::resolve::Resolver;

/// What users put between the parts of a name. Either is accepted for every language.
const SEPARATORS: [&str; 2] = ["::", "."];

/// The symbols whose qualified name ends in `text`, or that code could name by it, in order of path and
/// line. A leading separator asks for the whole name. With `files`, only those declared there, and as they
/// are declared there.
pub fn named<'s>(resolver: &Resolver<'s>, text: &str, files: Option<&[&File]>) -> Vec<Found<'s>> {
    let snapshot = resolver.snapshot();
    let is_in_files = |id: FileId| files.is_none_or(|files| files.iter().any(|file| file.id == id));
    let mut found = Vec::new();
    for (qualifier, name) in readings(text) {
        let Some(name) = Name::existing(name) else { continue };
        let qualifier = Qualifier::new(qualifier);
        let entries = snapshot.entries(name).iter();
        let entries = entries.filter(|entry| is_in_files(entry.decl.file) && snapshot.is_listed(entry.decl));
        found.extend(entries.filter_map(|entry| qualifier.admit(resolver, entry)));
    }
    let along_path = at_path(resolver, text).into_iter().filter(|at| is_in_files(at.file));
    found.extend(along_path.map(|at| Found::at(resolver, at)));
    found.sort_by_key(|each| {
        (each.at != each.symbol.primary, !each.decl.is_definition(), snapshot.place(each.at))
    });
    let symbols = found.into_iter().unique_by(|each| each.symbol.id);
    let shown =
        symbols.map(|each| if files.is_some() { each } else { Found::primary(snapshot, each.symbol) });
    shown.sorted_by_key(|each| snapshot.place(each.at)).collect()
}

/// What a text means as a path through modules, in any language that has such paths.
fn at_path(resolver: &Resolver, text: &str) -> Vec<DeclRef> {
    let path: Option<Vec<Name>> = parts(text).iter().map(|part| Name::existing(part)).collect();
    let Some(path) = path.filter(|path| path.len() > 1) else { return Vec::new() };
    let families = resolver.snapshot().languages().all().unique_by(|language| language.family);
    let found =
        families.flat_map(|language| resolver.fuel.spend(|| language.rules().at_path(resolver, &path)));
    // A type's own method hides the one that it overrides.
    let mut found = found.collect_vec();
    let overridden = found.iter().flat_map(|&at| resolver.file(at.file).rules().overridden(resolver, at));
    let overridden = overridden.collect_vec();
    found.retain(|at| !overridden.contains(at));
    found
}

/// What follows the last separator.
pub fn last_part(text: &str) -> &str {
    readings(text)
        .map(|(_, name)| name)
        .filter(|name| !name.is_empty())
        .min_by_key(|name| name.len())
        .unwrap_or(text)
}

/// Whether a qualified name ends in the whole parts of `tail`.
pub fn ends_in(qualified: &str, tail: &str) -> bool {
    Qualifier::new(tail).fits(qualified)
}

/// Each way to read a text as a qualifier, with its separator, and a name. Names may hold separators
/// themselves: `operator std::string`, `a.b:part`.
fn readings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let ends =
        SEPARATORS.iter().flat_map(|mark| text.match_indices(mark).map(|(start, mark)| start + mark.len()));
    once(0).chain(ends).map(|end| text.split_at(end))
}

struct Qualifier {
    parts: Vec<String>,
    is_whole: bool,
}

impl Qualifier {
    fn new(text: &str) -> Qualifier {
        Qualifier { parts: parts(text), is_whole: SEPARATORS.iter().any(|mark| text.starts_with(mark)) }
    }

    fn fits(&self, container: &str) -> bool {
        if self.parts.is_empty() {
            return !self.is_whole || container.is_empty();
        }
        let parts = parts(container);
        if self.is_whole { parts == self.parts } else { parts.ends_with(&self.parts) }
    }

    fn admit<'s>(&self, resolver: &Resolver<'s>, entry: &Entry) -> Option<Found<'s>> {
        // Most namesakes fail on the text alone, and making a symbol is the costly step.
        let scopes = [entry.scope, resolver.snapshot().decl(entry.decl).scope];
        if self.parts.last().is_some_and(|last| !scopes.iter().any(|scope| scope.contains(last.as_str()))) {
            return None;
        }
        let found = Found::at(resolver, entry.decl);
        let is_lifted = scopes[0] != scopes[1];
        (self.fits(&found.symbol.container) || (is_lifted && self.fits(&entry.scope))).then_some(found)
    }
}

/// The names in a qualified name, without their type arguments.
fn parts(text: &str) -> Vec<String> {
    let mut depth = 0usize;
    let mut plain = text.to_owned();
    plain.retain(|character| {
        depth += usize::from(character == '<');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(character == '>'));
        is_outside
    });
    plain.split([':', '.']).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}
