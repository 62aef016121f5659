//! Finds the uses that a change breaks, and the calls that a merge hands to another function.

use std::cell::LazyCell;
use std::sync::Arc;

use rayon::prelude::*;

use super::delta::{Declared, Use};
use super::doubts::takes_all_of_library;
use super::findings::{Draft, Grounds, Spot, described};
use super::suspects::Suspects;
use super::trial::{Earlier, Judge, Past, Trial, Witness};
use super::unknown;
use crate::facts::{Access, Body, Kind, Origin, Term, TermId};
use crate::index::{DeclRef, Entry, File};
use crate::protocol::review::{Evidence, FindingClass, FindingKind, Side};
use crate::resolve::{Basis, Certainty, Class, Edge, Fault, FaultKind, last_part};

pub fn faults(trial: Trial, suspects: &Suspects) -> Vec<Draft> {
    let in_file = |judge: &mut Judge, file: &File| {
        let bodies = suspects.in_file(file);
        bodies.iter().flat_map(|(body, places)| in_body(judge, file, body, places)).collect::<Vec<_>>()
    };
    suspects.files(trial.delta).into_par_iter().map_init(|| trial.judge(), in_file).flatten_iter().collect()
}

fn in_body(judge: &Judge, file: &File, body: &Arc<Body>, places: &[usize]) -> Vec<Draft> {
    let on_before = LazyCell::new(|| judge.before.delta.site_origins(file, body));
    let on_head = LazyCell::new(|| judge.head.as_ref().map(|head| head.delta.site_origins(file, body)));
    let examine = |&place: &usize| {
        let used = Use { file: file.id, body: body.clone(), site: body.sites[place] };
        let origin = |earlier: &Earlier| match earlier.side {
            Side::Head => (*on_head).as_ref()?[place].clone(),
            _ => on_before[place].clone(),
        };
        let broken = judge.now.site_fault(file.id, body, &used.site).and_then(|fault| {
            let past = |earlier: &Earlier| match origin(earlier) {
                _ if imports_namesake(earlier, &used) => Past::Unbound,
                Some(old) => past(earlier, &old, fault),
                None => Past::Absent,
            };
            let weighed = judge.weigh(Spot::of_use(&judge.now, &used), fault, past);
            let is_new = origin(&judge.before).is_none() && used.site.origin == Origin::Written;
            // A library's own method may fit where the project's extension of its type does not.
            let may_be_library = || {
                matches!(fault.kind, FaultKind::Count | FaultKind::Types)
                    && judge.now.bind(file.id, body, &used.site).class == Class::External
            };
            match weighed {
                Some(draft) if draft.grounds.is_new && may_be_library() => None,
                Some(draft) if draft.grounds.is_new && fault.at.is_some() => {
                    Some(unknown::with_nearest_keyword(judge, &used, fault, draft))
                }
                None if is_new && fault.kind == FaultKind::Missing => unknown::name(judge, &used, fault),
                _ if fault.kind == FaultKind::Missing
                    && let Some(draft) = origin(&judge.before)
                        .and_then(|old| unknown::lost_key(judge, &used, &old, fault)) =>
                {
                    Some(draft)
                }
                weighed => weighed,
            }
        });
        let may_rebind = judge.head.is_some() && used.site.access == Access::Call && used.site.is_spelled();
        broken.or_else(|| if may_rebind { rebound(judge, &used, origin) } else { None })
    };
    places.iter().filter_map(examine).collect()
}

/// Whether an import spells a whole path that the project never had, so that it can only be a library's.
fn imports_namesake(earlier: &Earlier, import: &Use) -> bool {
    let terms = &import.body.terms;
    let outer = |&id: &TermId| {
        if let Term::Scoped { scope, .. } | Term::Member { object: scope, .. } = terms.get(id) {
            Some(scope)
        } else {
            None
        }
    };
    let path: Vec<TermId> = std::iter::successors(Some(import.site.term), outer).collect();
    let (Access::Import, [_, holder, .., root]) = (import.site.access, &path[..]) else { return false };
    let is_there = |it: &Entry| terms.last_name(*holder).is_some_and(|name| last_part(&it.scope) == &*name);
    terms.get(*root) == Term::Root && !earlier.delta.before.entries(import.site.name).iter().any(is_there)
}

fn past(earlier: &Earlier, old: &Use, fault: Fault) -> Past {
    if earlier.resolver.site_fault(old.file, &old.body, &old.site).is_some_and(|it| it.kind == fault.kind) {
        return Past::Faulty;
    }
    let binding = old.bind(&earlier.resolver);
    let is_missing = fault.kind == FaultKind::Missing;
    let is_by_name = binding.basis.contains(Basis::NAME_ONLY);
    match binding.named() {
        // The receiver's type has become known, and shows that the guess was wrong.
        (Some(target), _) if is_missing && is_by_name && earlier.delta.fate(target).is_some() => {
            Past::Unbound
        }
        (Some(target), _)
            if is_missing && fault.certainty != Certainty::Sure && extends_library(earlier, target) =>
        {
            Past::Unbound
        }
        (Some(target), class) => Past::Sound(Witness {
            file: old.file,
            line: old.site.position.line,
            target,
            is_precise: class == Class::Precise,
        }),
        (None, _) => match dropped_import(earlier, old).filter(|_| is_missing) {
            // The platform may offer the name with no import, so this is never precise.
            Some(target) => Past::Sound(Witness {
                file: old.file,
                line: old.site.position.line,
                target,
                is_precise: false,
            }),
            None => Past::Unbound,
        },
    }
}

/// Whether a method called a library's method of its own name through its base, which is left when it goes.
fn extends_library(earlier: &Earlier, method: DeclRef) -> bool {
    let Declared { file, decl, .. } = Declared::at(earlier.delta.before, method);
    let is_of_base = |edge: &Edge| {
        let terms = &edge.body.terms;
        let Term::Call { callee, .. } = terms.get(edge.site.term) else { return false };
        matches!(terms.get(callee), Term::Member { object, .. } if terms.get(object) == Term::Super)
    };
    let calls = earlier.resolver.edges_named(file, &[decl.name]);
    calls.iter().any(|it| it.from() == Some(method) && it.binding.class == Class::External && is_of_base(it))
}

/// The import that gave a use a library's name, if its file no longer has it.
fn dropped_import(earlier: &Earlier, old: &Use) -> Option<DeclRef> {
    let (delta, file) = (earlier.delta, earlier.delta.before.file(old.file));
    let is_dropped = |&import: &DeclRef| {
        let declared = delta.before.decl(import);
        declared.kind == Kind::Import
            && declared.name == old.site.name
            && delta.fate(import).is_none_or(|new| delta.after.file(new.file).path != file.path)
    };
    let import = file.imports.iter().map(|&id| DeclRef { file: old.file, id }).find(is_dropped)?;
    delta.after.file_at(&file.path).is_none_or(|now| !takes_all_of_library(delta, now)).then_some(import)
}

/// A call that one side adds, and that the other's change binds to something else.
fn rebound(judge: &Judge, call: &Use, origin: impl Fn(&Earlier) -> Option<Use>) -> Option<Draft> {
    let mut authors = judge.earlier().filter_map(|earlier| Some((earlier, origin(earlier)?)));
    let (author, old) = authors.next().filter(|_| authors.next().is_none())?;
    let (Some(target), Class::Precise) = call.bind(&judge.now).named() else { return None };
    let is_bare = matches!(old.body.terms.get(old.site.term),
        Term::Call { callee, .. } if matches!(old.body.terms.get(callee), Term::Name(_)));
    let was = match old.bind(&author.resolver).named() {
        (Some(was), Class::Precise)
            if !author.delta.is_same_symbol(was, &judge.now, target, &author.resolver) =>
        {
            described(Declared::at(author.delta.before, was))
        }
        (None, Class::External) if is_bare && author.delta.origin(target).is_none() => {
            "something outside the project".into()
        }
        _ => return None,
    };
    let new = Declared::at(judge.now.snapshot(), target);
    let before = Evidence {
        side: author.side,
        file: author.delta.before.file(old.file).path.to_string(),
        line: Some(old.site.position.line),
        text: format!("binds to {was}"),
    };
    Some(Draft {
        spot: Spot::of_use(&judge.now, call),
        kind: FindingKind::BrokenReference,
        class: FindingClass::Advisory,
        is_precise: true,
        grounds: Grounds::NONE,
        symbol: judge.now.symbol(target).qualified_name.clone(),
        message: format!(
            "the call of `{}` bound to {was}, and binds to {} after the merge",
            call.site.name,
            described(new)
        ),
        evidence: vec![before, judge.cause(author, new, Some(target))],
    })
}
