//! The graph diff: symbols and calls that came, went or changed. Moving or reformatting code is no change.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Read;
use super::delta::{Declared, Delta, Use};
use super::edits::{Texts, removed_and_added};
use super::signature::{head_of, is_resignatured};
use super::suspects::{Quest, Suspects};
use super::tokens::Part;
use crate::facts::{Access, Kind, Name, Position};
use crate::index::language::conventions::Head;
use crate::index::{DeclRef, File, FileId, Snapshot};
use crate::project::Stale;
use crate::protocol::review::{Changed, Diff, DiffCall, DiffSymbol};
use crate::query::Found;
use crate::query::calls::is_call;
use crate::resolve::{Class, Edge, Resolver};

pub enum Scope {
    /// The files that differ, and the calls elsewhere that bind differently.
    Changed,
    /// Files, or folders, in normal form.
    Files(Vec<String>),
    /// The symbols of this qualified name on either side, their members, and the calls from and to them.
    Symbol(String),
}

impl Scope {
    fn has_file(&self, file: &File) -> bool {
        let holds = |path: &String| {
            let rest = file.path.strip_prefix(path.trim_end_matches('/'));
            path.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        !matches!(self, Scope::Files(paths) if !paths.iter().any(holds))
    }

    fn has_name(&self, qualified: &str) -> bool {
        let Scope::Symbol(wanted) = self else { return true };
        qualified
            .strip_prefix(wanted.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '.']))
    }

    fn has(&self, resolver: &Resolver, declared: Declared) -> bool {
        let symbol = resolver.symbol(declared.at);
        self.has_name(&symbol.qualified_name)
            && symbol.declarations.iter().any(|it| self.has_file(resolver.file(it.file)))
    }
}

/// Runs on the current rayon pool.
pub fn diff(before: &Snapshot, after: &Snapshot, scope: &Scope, read: Read) -> Result<Diff, Stale> {
    let delta = Delta::new(before, after).without_renames();
    let (then, now) = (Resolver::new(before), Resolver::new(after));
    let rows = |resolver: &Resolver, symbols: Vec<Declared>| {
        let shown =
            symbols.into_iter().filter(|&it| scope.has(resolver, it)).map(|it| symbol_row(resolver, it));
        shown.sorted_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line))).collect()
    };
    let [removed, added] = removed_and_added(&delta, &then, &now);
    Ok(Diff {
        bodies_changed: rows(&now, changed_bodies(&delta, &now, read)?),
        symbols_added: rows(&now, added),
        symbols_removed: rows(&then, removed),
        resignatured: resignatured(&delta, &then, &now, scope),
        ..calls(&delta, scope)
    })
}

fn changed_bodies<'s>(delta: &Delta<'s>, now: &Resolver, read: Read) -> Result<Vec<Declared<'s>>, Stale> {
    let has_body =
        |it: &Declared| it.decl.kind == Kind::Macro || it.decl.kind.is_function() && it.decl.is_definition();
    let (texts, mut changed) = (Texts::new(read), Vec::new());
    for new in delta.new_decls().filter(|new| new.is_symbol()).filter(has_body) {
        let old = delta.origin(new.at).map(|old| Declared::at(delta.before, old));
        if let Some(old) = old.filter(|&old| !is_resignatured(old, new))
            && texts.differ(old, new, Part::Whole)?
        {
            changed.push(new);
        }
    }
    Ok(changed.into_iter().unique_by(|new| now.symbol(new.at).id).collect())
}

fn resignatured(delta: &Delta, then: &Resolver, now: &Resolver, scope: &Scope) -> Vec<Changed<DiffSymbol>> {
    let pairs = delta.new_decls().filter(|new| new.is_symbol());
    let pairs = pairs.filter_map(|new| Some((Declared::at(delta.before, delta.origin(new.at)?), new)));
    let changed = pairs.filter(|&(old, new)| {
        old.is_symbol() && is_resignatured(old, new) && (scope.has(then, old) || scope.has(now, new))
    });
    // A declaration and its definition are one symbol, which the definition stands for.
    let once = changed
        .sorted_by_key(|(_, new)| !new.decl.is_definition())
        .unique_by(|(_, new)| now.symbol(new.at).id);
    let rows = once.map(|(old, new)| Changed { before: symbol_row(then, old), after: symbol_row(now, new) });
    rows.sorted_by(|one, other| (&one.after.file, one.after.line).cmp(&(&other.after.file, other.after.line)))
        .collect()
}

fn symbol_row(resolver: &Resolver, declared: Declared) -> DiffSymbol {
    let symbol = resolver.symbol(declared.at);
    let head = if symbol.kind.is_function() { head_of(declared) } else { Head::default() };
    DiffSymbol {
        file: declared.file.path.to_string(),
        short: symbol.name.to_string(),
        full: full_name(resolver, declared.at),
        kind: symbol.kind.as_str().into(),
        line: declared.decl.position.line,
        line_end: declared.decl.end_line,
        params: head.params,
        ret: head.result,
        signature: declared.signature().into(),
    }
}

fn full_name(resolver: &Resolver, decl: DeclRef) -> String {
    format!("{}::{}", resolver.file(decl.file).path, resolver.symbol(decl).qualified_name)
}

/// What the calls in one file of `after` were.
#[derive(Default)]
struct Traced {
    added: Vec<DiffCall>,
    retargeted: Vec<Changed<DiffCall>>,
    /// The sites of `before` that live on here.
    kept: Vec<(FileId, u32, u32, Name)>,
}

fn calls(delta: &Delta, scope: &Scope) -> Diff {
    let suspects = Suspects::of(delta, Quest::Rebindings);
    let others =
        suspects.files(delta).into_iter().filter(|file| !delta.differs(file.id) && scope.has_file(file));
    let files = delta.new_files.iter().copied().chain(others).sorted_by_key(|file| &file.path).collect_vec();
    let resolvers = || (Resolver::new(delta.before), Resolver::new(delta.after));
    let traced: Vec<Traced> = files
        .into_par_iter()
        .map_init(resolvers, |(then, now), file| trace(delta, &suspects, scope, (then, now), file))
        .collect();

    let kept: FxHashSet<_> = traced.iter().flat_map(|it| it.kept.iter().copied()).collect();
    let gone = |then: &mut Resolver, file: &&File| {
        let edges = then.edges_in(file, |site| {
            may_call(site.access) && !kept.contains(&key(file.id, site.position, site.name))
        });
        edges
            .iter()
            .filter(|edge| edge.binding.target.is_some())
            .filter_map(|edge| call_row(then, edge, scope))
            .collect_vec()
    };
    let old_files = delta.old_files.par_iter().filter(|file| scope.has_file(file));
    let mut removed: Vec<DiffCall> =
        old_files.map_init(|| Resolver::new(delta.before), gone).flatten_iter().collect();
    let mut diff = Diff::default();
    for Traced { added, retargeted, .. } in traced {
        diff.calls_added.extend(added);
        diff.calls_retargeted.extend(retargeted);
    }
    cancel(&mut removed, &mut diff.calls_added);
    Diff { calls_removed: removed, ..diff }
}

fn trace(
    delta: &Delta,
    suspects: &Suspects,
    scope: &Scope,
    (then, now): (&Resolver, &Resolver),
    file: &File,
) -> Traced {
    let bodies = match delta.differs(file.id) {
        true => {
            file.facts.bodies().iter().map(|body| (body.clone(), (0..body.sites.len()).collect())).collect()
        }
        false => suspects.in_file(file),
    };
    let mut traced = Traced::default();
    for (body, places) in bodies {
        let origins = delta.site_origins(file, &body);
        for place in places
            .into_iter()
            .filter(|&place| body.sites[place].is_spelled() && may_call(body.sites[place].access))
        {
            let origin = origins[place].as_ref();
            traced.kept.extend(origin.map(|old| key(old.file, old.site.position, old.site.name)));
            if !scope.has_file(file) {
                continue;
            }
            let new = edge(now, &Use { file: file.id, body: body.clone(), site: body.sites[place] });
            match origin.map(|old| edge(then, old)) {
                None if new.binding.target.is_some() => traced.added.extend(call_row(now, &new, scope)),
                Some(old) if is_retargeted(delta, (then, &old), (now, &new)) => {
                    let is_wanted =
                        call_row(then, &old, scope).is_some() || call_row(now, &new, scope).is_some();
                    traced.retargeted.extend(
                        is_wanted.then(|| Changed { before: row(then, &old), after: row(now, &new) }),
                    );
                }
                _ => {}
            }
        }
    }
    traced.added.sort_by_key(|call| call.line);
    traced.retargeted.sort_by_key(|call| call.after.line);
    traced
}

/// One guess in place of another is no change in the code.
fn is_retargeted(delta: &Delta, (then, old): (&Resolver, &Edge), (now, new): (&Resolver, &Edge)) -> bool {
    let differs = match (old.binding.target, new.binding.target) {
        (Some(old), Some(new)) => !delta.is_same_symbol(old, now, new, then),
        (old, new) => old.is_some() != new.is_some(),
    };
    differs && (old.binding.class == Class::Precise || new.binding.class == Class::Precise)
}

/// Drops the calls that are only spelled otherwise, as when a receiver is renamed.
fn cancel(removed: &mut Vec<DiffCall>, added: &mut Vec<DiffCall>) {
    let ends =
        |call: &DiffCall| (call.caller_file.clone(), call.caller_short.clone(), call.callee_full.clone());
    let (went, came) = (removed.iter().map(ends).counts(), added.iter().map(ends).counts());
    for (calls, mut opposite) in [(removed, came), (added, went)] {
        calls.retain(|call| {
            opposite.get_mut(&ends(call)).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
    }
}

fn may_call(access: Access) -> bool {
    matches!(access, Access::Call | Access::Init)
}

fn key(file: FileId, position: Position, name: Name) -> (FileId, u32, u32, Name) {
    (file, position.line, position.column, name)
}

fn edge(resolver: &Resolver, used: &Use) -> Edge {
    Edge { binding: used.bind(resolver), file: used.file, body: used.body.clone(), site: used.site }
}

/// The row of an edge, if it is a call within the scope.
fn call_row(resolver: &Resolver, edge: &Edge, scope: &Scope) -> Option<DiffCall> {
    let is_wanted =
        |decl: Option<DeclRef>| decl.is_some_and(|it| scope.has_name(&resolver.symbol(it).qualified_name));
    let is_inside =
        !matches!(scope, Scope::Symbol(_)) || is_wanted(edge.from()) || is_wanted(edge.binding.target);
    (is_inside && is_call(resolver.snapshot(), edge)).then(|| row(resolver, edge))
}

fn row(resolver: &Resolver, edge: &Edge) -> DiffCall {
    let target = edge.binding.target;
    DiffCall {
        caller_file: resolver.file(edge.file).path.to_string(),
        caller_short: Found::around(resolver, edge)
            .map(|caller| caller.symbol.name.to_string())
            .unwrap_or_default(),
        callee_full: target.map_or_else(|| edge.text(), |target| full_name(resolver, target)),
        callee_file: target.map(|target| resolver.file(target.file).path.to_string()),
        callee_line: target.map(|target| resolver.decl(target).position.line),
        line: edge.site.position.line,
        prov: edge.binding.class.as_str().into(),
    }
}
