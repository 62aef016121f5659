//! Finds the declarations that a change breaks: stale overrides, second definitions, and imports of a file
//! that is gone.

use itertools::Itertools;

use super::delta::Declared;
use super::doubts::is_vendored;
use super::findings::{Draft, Grounds, Spot, described, evidence};
use super::signature::is_resignatured;
use super::suspects::Suspects;
use super::trial::{Earlier, Judge, Past, Trial, Witness};
use crate::facts::{Name, Term, TermId};
use crate::index::{DeclRef, File};
use crate::paths::{file_name, folder};
use crate::protocol::review::{Evidence, FindingClass, FindingKind, Side, Subject};
use crate::resolve::{Certainty, Fault, FaultKind};

/// `uses` are the drafts about sites, which say more than one about the whole import would.
pub fn faults(trial: Trial, suspects: &Suspects, uses: &[Draft]) -> Vec<Draft> {
    let (judge, delta) = (trial.judge(), trial.delta);
    let is_changed = |new: &Declared| {
        delta.origin(new.at).is_none_or(|old| delta.before.decl(old).digest != new.decl.digest)
    };
    let namesakes = suspects.names.iter().flat_map(|&name| delta.after.entries(name)).map(|entry| entry.decl);
    let candidates =
        namesakes.chain(suspects.heirs.iter().copied()).chain(delta.new_decls().map(|new| new.at));
    let candidates =
        candidates.unique().map(|at| Declared::at(delta.after, at)).filter(|it| !it.file.is_prelude);
    let is_told = |import: &Draft| {
        uses.iter()
            .any(|it| it.spot.path == import.spot.path && it.spot.position.line == import.spot.position.line)
    };
    (candidates.filter_map(|declared| stale(&judge, declared)))
        .chain(delta.new_decls().filter(is_changed).filter_map(|new| duplicate(&judge, new)))
        .chain(lost_imports(&judge).into_iter().filter(|import| !is_told(import)))
        .collect()
}

fn stale(judge: &Judge, declared: Declared) -> Option<Draft> {
    let fault = judge.now.declaration_fault(declared.at)?;
    let is_override = declared.decl.is_overridable() && !declared.decl.qualifier.is_known();
    let past = |earlier: &Earlier| {
        let Some(old) = earlier.delta.origin(declared.at) else { return Past::Absent };
        if earlier.resolver.declaration_fault(old).is_some_and(|it| it.kind == fault.kind) {
            return Past::Faulty;
        }
        let symbol = earlier.resolver.symbol(old);
        let target = match fault.kind {
            FaultKind::Unimplemented => Some(old),
            _ if is_override => earlier.resolver.overridden(&symbol).last().map(|base| base.primary),
            _ => symbol.declarations.iter().copied().find(|&other| other != old),
        };
        let line = earlier.delta.before.decl(old).position.line;
        // Where nothing refuses it, an author who changes an override may mean it to depart from its base.
        let may_be_meant = fault.kind == FaultKind::Count
            && fault.certainty != Certainty::Sure
            && is_resignatured(Declared::at(earlier.delta.before, old), declared);
        target.map_or(Past::Unbound, |target| {
            Past::Sound(Witness { file: old.file, line, target, is_precise: !may_be_meant })
        })
    };
    let subject = if is_override { Subject::Override } else { Subject::Definition };
    judge.weigh(Spot::of_declaration(&judge.now, declared, subject), fault, past)
}

fn duplicate(judge: &Judge, new: Declared) -> Option<Draft> {
    let snapshot = judge.now.snapshot();
    let has_both = |earlier: &Earlier, other: DeclRef| {
        let origins = earlier.delta.origin(new.at).zip(earlier.delta.origin(other));
        origins.is_some_and(|(one, other)| {
            earlier.resolver.clashes(one).iter().any(|clash| clash.at == Some(other))
        })
    };
    // The members of a type that is defined twice go without saying.
    let is_implied = |other: Declared| {
        let holders = new.parent().zip(other.parent());
        holders.is_some_and(|(one, other)| {
            one.at != other.at && one.decl.kind.is_type() && one.decl.name == other.decl.name
        })
    };
    let clashes = judge.now.clashes(new.at).into_iter();
    let clashes =
        clashes.filter_map(|Fault { certainty, at, .. }| Some((certainty, Declared::at(snapshot, at?))));
    let (certainty, other) = clashes
        .filter(|&(_, other)| !is_implied(other) && !has_both(&judge.before, other.at))
        .min_by_key(|&(certainty, other)| (std::cmp::Reverse(certainty), snapshot.place(other.at)))?;

    // One author who writes both has seen both.
    let is_own = judge.head.as_ref().is_none_or(|head| has_both(head, other.at));
    if is_own && certainty != Certainty::Sure {
        return None;
    }
    let (first, second) =
        if snapshot.place(new.at) < snapshot.place(other.at) { (new, other) } else { (other, new) };
    let shown = |earlier: &Earlier| {
        let old = [second, first].iter().find_map(|it| earlier.delta.origin(it.at))?;
        Some(evidence(earlier.side, Declared::at(earlier.delta.before, old), "defines it".into()))
    };
    let edited = judge.head.is_none().then(|| evidence(Side::Worktree, new, "defines it too".into()));
    let spot = Spot::of_declaration(&judge.now, second, Subject::Definition);
    let (symbol, is_precise) = (spot.owner.clone().unwrap_or_default(), certainty != Certainty::Doubtful);
    Some(Draft {
        kind: FindingKind::DuplicateDefinition,
        class: if is_own && judge.head.is_some() {
            FindingClass::Review
        } else {
            FindingClass::of_fault(is_precise)
        },
        message: format!("`{symbol}` is defined twice: here, and as {}", described(first)),
        evidence: judge.earlier().filter_map(shown).chain(edited).collect(),
        grounds: Grounds::NONE,
        is_precise,
        symbol,
        spot,
    })
}

fn lost_imports(judge: &Judge) -> Vec<Draft> {
    let after = judge.now.snapshot();
    let old_files = judge.earlier().flat_map(|earlier| &earlier.delta.old_files);
    let gone = old_files.filter(|file| after.file_at(&file.path).is_none());
    // A module may go by the name of its folder.
    let words = gone.flat_map(|file| [file_name(&file.path), file_name(folder(&file.path))]);
    let stems: Vec<&str> =
        words.filter_map(|word| word.split('.').next()).filter(|it| !it.is_empty()).unique().collect();
    let imports = after.files().filter(|_| !stems.is_empty()).flat_map(|file| {
        file.imports.iter().map(move |&id| Declared::at(after, DeclRef { file: file.id, id }))
    });
    let may_name_one = |import: &Declared| stems.iter().any(|stem| import.signature().contains(stem));
    imports.filter(may_name_one).filter_map(|import| lost_import(judge, import)).collect()
}

fn lost_import(judge: &Judge, import: Declared) -> Option<Draft> {
    let after = judge.now.snapshot();
    if !import.file.links(after, import.decl).is_empty()
        || import.file.rules().imports_library(&judge.now, import.at)
    {
        return None;
    }
    let link = |earlier: &Earlier| {
        let old = Declared::at(earlier.delta.before, earlier.delta.origin(import.at)?);
        Some((old.at, old.file.links(earlier.delta.before, old.decl).first().copied()))
    };
    let (on_before, on_head) = (link(&judge.before), judge.head.as_ref().and_then(link));
    let (sound, old, link) = match (on_before, on_head) {
        (Some((old, link)), _) => (&judge.before, old, link?),
        (None, Some((old, link))) => (judge.head.as_ref()?, old, link?),
        (None, None) => return None,
    };
    let was = Declared::at(sound.delta.before, old);
    // A module that is now written in place names no file.
    if was.decl.ty.is_known() && !import.decl.ty.is_known() {
        return None;
    }
    // An import that now starts from another package asks for a namesake.
    if root_of(was) != root_of(import) {
        return None;
    }
    let gone: &File =
        Some(sound.delta.before.file(link.file)).filter(|file| after.file_at(&file.path).is_none())?;
    let other =
        judge.earlier().find(|other| other.side != sound.side).map_or(Side::Worktree, |other| other.side);
    let may_be_installed = is_vendored(folder(&gone.path)) && !is_vendored(import.signature());
    let is_precise = link.is_needed() && !may_be_installed;
    Some(Draft {
        spot: Spot { owner: None, ..Spot::of_declaration(&judge.now, import, Subject::Import) },
        kind: FindingKind::DeletedDependency,
        class: if matches!(on_head, Some((_, None))) {
            FindingClass::Review
        } else {
            FindingClass::of_fault(is_precise)
        },
        is_precise,
        grounds: Grounds { lost_files: vec![gone.path.clone()], ..Grounds::NONE },
        symbol: gone.path.to_string(),
        message: format!("`{}` is removed or renamed, but this file imports it", gone.path),
        evidence: vec![
            evidence(sound.side, Declared::at(sound.delta.before, old), format!("imports {}", gone.path)),
            Evidence {
                side: other,
                file: gone.path.to_string(),
                line: None,
                text: "no longer has this file".into(),
            },
        ],
    })
}

/// The first name of the dotted path that an import spells.
fn root_of(import: Declared) -> Option<Name> {
    let terms = &import.file.outline().terms;
    let outer = |&id: &TermId| match terms.get(id) {
        Term::Scoped { scope: outer, .. } | Term::Member { object: outer, .. } => {
            Some(outer).filter(|&it| terms.get(it) != Term::Root)
        }
        _ => None,
    };
    terms.last_name(std::iter::successors(Some(import.decl.ty), outer).skip(1).last()?)
}
