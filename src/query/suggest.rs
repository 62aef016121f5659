//! What the user may have meant by a name that finds nothing.

use itertools::Itertools;

use super::{Found, kinds, names};
use crate::index::{DeclRef, File, Snapshot};
use crate::paths;
use crate::resolve::Resolver;

const SUGGESTIONS: usize = 8;
const MAX_EDITS: usize = 2;

/// Likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    Prefix,
    Edits(usize),
    Substring,
}

/// Symbols of the same short name, then those that it begins, near spellings, and those that hold it.
pub fn symbols<'s>(resolver: &Resolver<'s>, text: &str) -> Vec<Found<'s>> {
    let snapshot = resolver.snapshot();
    let wanted = names::last_part(text).to_ascii_lowercase();
    if wanted.is_empty() {
        return Vec::new();
    }
    let catalog = snapshot.catalog();
    let near = std::iter::once_with(|| catalog.near(&wanted, MAX_EDITS)).flatten();
    let alike = catalog.starting_with(&wanted).chain(near).chain(catalog.containing(&wanted));
    let decls = alike.flat_map(|name| {
        let entries = snapshot.entries(name).iter();
        let offered =
            entries.filter(|entry| !kinds::is_secondary(entry.kind) && snapshot.is_listed(entry.decl));
        // Among namesakes, one whose container the text mentions is the likeliest.
        offered.sorted_by_key(|entry| {
            (!text.contains(names::last_part(&entry.scope)), snapshot.place(entry.decl))
        })
    });
    let symbols = decls.map(|entry| resolver.symbol(entry.decl)).unique_by(|symbol| symbol.id);
    symbols.take(SUGGESTIONS).map(|symbol| Found::primary(snapshot, symbol)).collect()
}

/// The functions and types of a file that lie nearest to a line.
pub fn near_line<'s>(resolver: &Resolver<'s>, file: &File, line: u32) -> Vec<Found<'s>> {
    let decls = file.outline().decls();
    let offered =
        decls.filter(|(_, decl)| decl.is_listed() && (decl.kind.is_function() || decl.kind.is_type()));
    let nearest =
        offered.sorted_by_key(|(_, decl)| decl.start_line.abs_diff(line).min(decl.end_line.abs_diff(line)));
    nearest.take(SUGGESTIONS).map(|(id, _)| Found::at(resolver, DeclRef { file: file.id, id })).collect()
}

/// Files whose name is like the last part of a path.
pub fn files<'s>(snapshot: &'s Snapshot, path: &str) -> Vec<&'s File> {
    let wanted = paths::file_name(path).to_ascii_lowercase();
    let alike =
        snapshot.files().filter_map(|file| Some((likeness(&wanted, paths::file_name(&file.path))?, file)));
    alike.sorted_by_key(|&(likeness, _)| likeness).take(SUGGESTIONS).map(|(_, file)| file).collect()
}

/// The first few of some items: those whose names are like the text, and then the rest in their order.
pub fn among<T>(text: &str, items: impl Iterator<Item = T>, name: fn(&T) -> &str) -> impl Iterator<Item = T> {
    let wanted = text.to_ascii_lowercase();
    items.sorted_by_cached_key(|item| likeness(&wanted, name(item)).ok_or(())).take(SUGGESTIONS)
}

/// `wanted` is in lower case.
fn likeness(wanted: &str, name: &str) -> Option<Likeness> {
    let name = name.to_ascii_lowercase();
    let edits = || {
        let edits =
            (name.len().abs_diff(wanted.len()) <= MAX_EDITS).then(|| strsim::osa_distance(wanted, &name))?;
        // Any two very short names are two edits apart.
        (edits <= MAX_EDITS && edits < wanted.len().max(name.len())).then_some(Likeness::Edits(edits))
    };
    match name.find(wanted) {
        _ if wanted.is_empty() => None,
        Some(0) if name.len() == wanted.len() => Some(Likeness::Same),
        Some(0) => Some(Likeness::Prefix),
        place => edits().or(place.map(|_| Likeness::Substring)),
    }
}
