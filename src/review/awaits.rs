//! The calls that go on as before, though their function now gives only a promise of its result.

use itertools::Itertools;

use super::Read;
use super::delta::{Declared, Use};
use super::findings::{Draft, Grounds, Spot, declaration};
use super::signature::is_deferred;
use super::trial::Trial;
use super::unread::words;
use crate::index::language::conventions::Deferral;
use crate::project::Stale;
use crate::protocol::review::{FindingClass, FindingKind, Side};
use crate::resolve::{Class, Resolver, uses_of};

pub fn unawaited(trial: Trial, read: Read) -> Result<Vec<Draft>, Stale> {
    let mut drafts = Vec::new();
    for delta in std::iter::once(trial.delta).chain(trial.head) {
        let now = Resolver::new(delta.after);
        let was_direct = |new: &Declared| {
            delta.origin(new.at).is_some_and(|old| !is_deferred(Declared::at(delta.before, old)))
        };
        for function in delta.new_decls().filter(|it| is_deferred(*it)).filter(was_direct) {
            let Some(deferral) = function.file.language().conventions.deferral else { continue };
            let symbol = now.symbol(function.at);
            let uses = uses_of(delta.after, &symbol);
            let calls = uses
                .found
                .iter()
                .filter(|it| it.is_call() && it.class == Class::Precise && it.edge.site.is_spelled());
            for (file, calls) in &calls.chunk_by(|it| it.edge.file) {
                let file = delta.after.file(file);
                let Some(old) = delta.file_origin(file) else { continue };
                let (text, before) = (read(file)?, read(old)?);
                for call in
                    calls.map(|it| Use { file: file.id, body: it.edge.body.clone(), site: it.edge.site })
                {
                    let line = text.lines().nth(call.site.position.line as usize - 1).unwrap_or_default();
                    let is_as_before = before.lines().any(|old| old.trim() == line.trim());
                    if is_as_before
                        && takes_result(deferral, line, call.site.position.column as usize)
                        && !was_promise(delta, function, deferral)
                    {
                        drafts.push(Draft {
                            spot: Spot::of_use(&now, &call),
                            kind: FindingKind::SignatureDrift,
                            class: FindingClass::Warning,
                            is_precise: false,
                            message: format!(
                                "`{}` is now `{}`, but this call does not wait for it",
                                symbol.qualified_name, deferral.mark
                            ),
                            symbol: symbol.qualified_name.clone(),
                            evidence: vec![declaration(
                                if trial.head.is_some() { Side::Head } else { Side::Worktree },
                                function,
                            )],
                            grounds: Grounds::NONE,
                        });
                    }
                }
            }
        }
    }
    Ok(drafts)
}

/// Whether a function gave a promise already, by what it declared.
fn was_promise(delta: &super::delta::Delta, function: Declared, deferral: Deferral) -> bool {
    let Some(old) = delta.origin(function.at).map(|old| Declared::at(delta.before, old)) else {
        return false;
    };
    let result = super::signature::head_of(old).result.unwrap_or_default();
    words(&result).any(|word| deferral.promises.has(word))
}

/// Whether a line needs more of the call at a column than that it starts.
fn takes_result(deferral: Deferral, line: &str, column: usize) -> bool {
    let before = line.get(..column).unwrap_or_default().trim();
    let is_statement = !before.contains(['=', '(', ' ', '!', ':', '['])
        && line.trim_end().trim_end_matches(';').ends_with(')');
    let is_handed_on =
        before.ends_with("=>") || words(before).next() == Some(deferral.exit) && !before.contains(['(', '!']);
    !words(line).any(|word| deferral.waits.has(word)) && (deferral.is_lazy || !is_statement && !is_handed_on)
}
