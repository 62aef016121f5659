//! Lowers to warnings the faults that the code allows for, and drops those that it is meant to have. It reads
//! only files that a finding concerns.

use itertools::Itertools;

use super::Read;
use super::delta::Delta;
use super::expectations::{Expectation, Reading};
use super::findings::Draft;
use super::trial::Trial;
use crate::facts::{Allowance, Attribute, Name};
use crate::index::File;
use crate::project::{Contents, Stale};
use crate::protocol::review::{FindingClass, FindingKind};

pub fn lower(drafts: &mut Vec<Draft>, trial: Trial, read: Read, tree: &Contents) -> Result<(), Stale> {
    for (path, mut in_file) in std::mem::take(drafts).into_iter().into_group_map_by(|it| it.spot.path.clone())
    {
        if let Some(file) = trial.delta.after.file_at(&path) {
            let text = read(file)?;
            let reading = Reading::new(file, &text, tree);
            in_file.retain_mut(|draft| {
                if draft.class == FindingClass::Advisory {
                    return true;
                }
                let expectation = reading.expectation(draft);
                let mut deltas = std::iter::once(trial.delta).chain(trial.head);
                let is_supplied = draft.kind == FindingKind::DeletedDependency
                    && deltas.any(|delta| may_be_written(&draft.symbol, delta));
                if expectation == Expectation::Allowed
                    || draft.is_precise && (is_supplied || is_guarded(draft, file))
                {
                    draft.doubt();
                }
                // New code that asks whether a name is there knows that it may not be.
                let is_foreseen = draft.kind == FindingKind::UnknownName
                    && (expectation == Expectation::Allowed || is_guarded(draft, file));
                expectation != Expectation::Meant && !is_foreseen
            });
        }
        drafts.extend(in_file);
    }
    Ok(())
}

/// Whether the type that a member is gone from has gained an attribute that may write it.
fn may_be_written(member: &str, delta: &Delta) -> bool {
    let holder = member.rsplit([':', '.']).filter(|name| !name.is_empty()).nth(1).and_then(Name::existing);
    let types = holder.into_iter().flat_map(|holder| delta.after.entries(holder));
    types.filter(|it| it.kind.is_type() && delta.differs(it.decl.file)).any(|entry| {
        let Some(old) = delta.origin(entry.decl) else { return false };
        let (file, had) =
            (delta.after.file(entry.decl.file), delta.before.file(old.file).outline().attributes(old.id));
        let is_new =
            |it: &&Attribute| had.iter().all(|old| (old.name, &old.arguments) != (it.name, &it.arguments));
        file.outline()
            .attributes(entry.decl.id)
            .iter()
            .filter(is_new)
            .any(file.language().conventions.writes_members)
    })
}

fn is_guarded(draft: &Draft, file: &File) -> bool {
    file.outline().guards.iter().any(|guard| {
        let is_allowed = match guard.allows {
            Allowance::Absence => draft.kind != FindingKind::SignatureDrift,
            Allowance::Privacy => draft.kind == FindingKind::BrokenReference,
        };
        is_allowed
            && guard.name == draft.spot.name
            && (guard.first_line..=guard.last_line).contains(&draft.spot.position.line)
    })
}
