//! Where a symbol that was removed, renamed or given another signature may still be used unseen.

use itertools::Itertools;

use super::delta::{Declared, Delta};
use super::edits::removed_and_added;
use super::signature::is_resignatured;
use crate::index::File;
use crate::project::{Project, Stale};
use crate::protocol::Selection;
use crate::protocol::review::Finding;
use crate::protocol::unlisted::Unlisted;
use crate::query::unseen::{Search, Sought};
use crate::resolve::{Basis, Binding, Class, Doubt, Resolver, may_meet, uses_of};

/// The places in the tree that a delta leads to. Findings say more of their own lines.
pub fn places(project: &Project, delta: &Delta, findings: &[Finding]) -> Result<Unlisted, Stale> {
    let (after, selection) = (delta.after, Selection::default());
    let then = Resolver::new(delta.before);
    let subject = |old: Declared| {
        let symbol = then.symbol(old.at);
        let mut sought = Sought::new(&then, &symbol);
        sought.label = Some(symbol.qualified_name.clone());
        (symbol, sought)
    };
    let subjects = changed_symbols(delta).into_iter().map(subject).unique_by(|it| it.0.id).collect_vec();

    let (mut search, now) = (Search::new(project, after, &selection), Resolver::new(after));
    for (symbol, sought) in &subjects {
        // With the symbol gone, a site that might have meant it may seem to mean a namesake, or a library's.
        for doubt in &uses_of(delta.before, symbol).doubts {
            let file = after.file_at(&delta.before.file(doubt.file).path).filter(|it| !delta.differs(it.id));
            file.into_iter().for_each(|file| search.add_doubt(sought, file, doubt));
        }
        let may_have_one = |file: &&&File| {
            file.outline().mentions(symbol.name) && may_meet(file, then.file(symbol.primary.file))
        };
        for &file in delta.new_files.iter().filter(may_have_one) {
            let edges = now.edges_named(file, &[symbol.name]).into_iter();
            let is_open = |binding: &Binding| match binding.class {
                Class::Unresolved => !binding.basis.contains(Basis::THROUGH_VARIABLE),
                _ => binding.basis.contains(Basis::NAME_ONLY) && delta.fate(symbol.primary).is_none(),
            };
            let unbound = edges.filter(|it| is_open(&it.binding));
            unbound.for_each(|edge| search.add_doubt(sought, file, &Doubt::at(&edge, false)));
        }
        search.add_words(sought);
    }
    search.finish(findings.iter().filter_map(|it| Some((it.file.as_str(), it.line?))))
}

/// As they were. What goes with the type or the function around it goes without saying.
fn changed_symbols<'s>(delta: &Delta<'s>) -> Vec<Declared<'s>> {
    let [mut changed, _] =
        removed_and_added(delta, &Resolver::new(delta.before), &Resolver::new(delta.after));
    changed.retain(|old| old.parent().is_none_or(|it| !it.is_symbol() || delta.fate(it.at).is_some()));
    let resignatured = |new: Declared<'s>| {
        Some(Declared::at(delta.before, delta.origin(new.at)?))
            .filter(|&old| old.decl.kind.is_function() && is_resignatured(old, new))
    };
    changed.extend(delta.new_decls().filter(|new| new.is_symbol()).filter_map(resignatured));
    changed
}
