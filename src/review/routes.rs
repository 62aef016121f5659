//! The requests that a route of an earlier tree would answer, and that none answers now.

use rustc_hash::FxHashSet;

use super::findings::{Draft, Grounds, Spot};
use super::trial::{Earlier, Trial};
use crate::protocol::review::{Evidence, FindingClass, FindingKind, Subject};
use crate::resolve::http::{Routes, Sent, shown};

pub fn broken(trial: Trial) -> Vec<Draft> {
    let judge = trial.judge();
    let is_wired =
        |earlier: &&Earlier| earlier.delta.old_files.iter().any(|file| file.outline().http().is_some());
    let earlier: Vec<_> =
        judge.earlier().filter(is_wired).map(|it| (it, Routes::new(&it.resolver))).collect();
    if earlier.is_empty() {
        return Vec::new();
    }
    let now = Routes::new(&judge.now);
    let served: FxHashSet<_> =
        now.endpoints.iter().map(|it| (it.route.method, &it.path, it.route.label)).collect();
    if earlier
        .iter()
        .flat_map(|it| &it.1.endpoints)
        .all(|it| served.contains(&(it.route.method, &it.path, it.route.label)))
    {
        return Vec::new();
    }
    let draft = |sent: Sent| {
        // Applications are told apart by their places, which differ from tree to tree.
        let anywhere = Sent { tested: sent.tested.as_ref().map(|_| Vec::new()), ..sent };
        now.answering(&anywhere).is_empty().then_some(())?;
        let (side, route) =
            earlier.iter().find_map(|(it, routes)| Some((it.side, *routes.answering(&anywhere).first()?)))?;
        let (symbol, Sent { file, position, library, .. }) =
            (format!("{} {}", route.route.method, shown(&route.path)), anywhere);
        let (line, text) = (Some(route.route.position.line), format!("serves `{symbol}`"));
        Some(Draft {
            spot: Spot {
                path: file.path.to_string(),
                position,
                language: file.language().name,
                subject: Subject::Call,
                name: library,
                owner: None,
            },
            kind: FindingKind::BrokenRoute,
            class: FindingClass::Warning,
            is_precise: false,
            message: format!("the route `{symbol}` is removed or renamed, but this file requests it"),
            evidence: vec![Evidence { side, file: route.file.path.to_string(), line, text }],
            grounds: Grounds::NONE,
            symbol,
        })
    };
    now.requests().into_iter().filter_map(draft).collect()
}
