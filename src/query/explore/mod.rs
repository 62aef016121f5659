//! Chooses the symbols that answer a list of names or a plain question, and the calls that join them.

pub mod excerpts;
mod flow;
mod question;

use itertools::Itertools;

use super::Found;
use super::api::Api;
use super::paths::CallGraph;
use super::relevance::{Ranked, rank};
use super::search::Provenance;
use crate::facts::Kind;
use crate::project::{Project, Stale};
use crate::resolve::Resolver;
use flow::Effort;
pub use flow::Flow;
pub use question::Question;

/// How many symbols of one name are shown.
const NAMESAKES_SHOWN: usize = 3;
/// How many symbols of one name a path may start or end at.
const NAMESAKES_JOINED: usize = 16;
const BETWEEN_NAMED: Effort = Effort { calls: 16, functions: 20_000 };
/// Symbols that were only described are joined if they are near each other.
const BETWEEN_DESCRIBED: Effort = Effort { calls: 2, functions: 500 };
const DESCRIBED_JOINED: usize = 4;
/// A symbol is worth its source, or a mention, with this score.
const WORTH_SHOWING: f32 = 0.4;
const WORTH_A_MENTION: f32 = 0.2;
const MAX_DESCRIBED: usize = 48;

/// Why a symbol is in the answer. The better reason comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Named,
    /// It is on the way from one named symbol to another.
    Step,
    Described,
    /// It is worth a mention, but not its source.
    Related,
}

pub struct Pick<'s> {
    pub found: Found<'s>,
    pub role: Role,
}

pub struct Exploration<'s> {
    pub question: Question<'s>,
    /// By role, and then the best first.
    pub picks: Vec<Pick<'s>>,
    pub flow: Flow,
}

/// Runs on the current rayon pool.
pub fn explore<'s>(
    project: &Project,
    resolver: &Resolver<'s>,
    query: &'s str,
) -> Result<Exploration<'s>, Stale> {
    let (question, mut graph) = (Question::read(resolver, query), CallGraph::new(resolver.snapshot()));
    let mut described = rank(project, resolver, &question.report, MAX_DESCRIBED)?;
    described.retain(|it| it.score >= WORTH_A_MENTION);
    for prototype in described.iter_mut().filter(|it| !it.found.decl.is_definition()) {
        prototype.found = Found::primary(resolver.snapshot(), prototype.found.symbol.clone());
    }
    let flow = join(&question, &described, &mut graph);

    let mut picks = Vec::new();
    for namesakes in &question.named {
        let is_joined =
            |found: &Found| flow.steps().any(|step| [step.caller, step.callee].contains(&found.at));
        let fit =
            |found: &Found| described.iter().position(|it| it.found.at == found.at).unwrap_or(usize::MAX);
        let order = |found: &&Found| (!is_joined(found), Provenance::of(resolver, found.at), fit(found));
        let shown = namesakes.iter().filter(|found| is_joined(found)).count();
        let shown = if shown == 0 { NAMESAKES_SHOWN } else { shown };
        picks.extend(namesakes.iter().sorted_by_key(order).enumerate().map(|(place, found)| Pick {
            found: found.clone(),
            role: if place < shown { Role::Named } else { Role::Related },
        }));
    }
    if question.named.len() > 1 {
        picks.extend(
            flow.steps().map(|step| Pick { found: Found::at(resolver, step.callee), role: Role::Step }),
        );
    }
    picks.extend(described.into_iter().map(|Ranked { found, score, .. }| Pick {
        found,
        role: if score >= WORTH_SHOWING && !question.is_only_names { Role::Described } else { Role::Related },
    }));
    let mut picks = with_handlers(resolver, picks);
    picks.sort_by_key(|pick| pick.role);
    Ok(Exploration {
        picks: picks.into_iter().unique_by(|pick| pick.found.symbol.id).collect(),
        question,
        flow,
    })
}

/// Puts after each route that is shown the function that handles it, whose name may have none of its words.
fn with_handlers<'s>(resolver: &Resolver<'s>, picks: Vec<Pick<'s>>) -> Vec<Pick<'s>> {
    let is_route = |pick: &Pick| pick.role != Role::Related && pick.found.symbol.kind == Kind::Route;
    if !picks.iter().any(is_route) {
        return picks;
    }
    let (api, mut all) = (Api::new(resolver), Vec::new());
    for pick in picks {
        let handler = if is_route(&pick) { api.handler_of(&pick.found) } else { None };
        let handler = handler.map(|at| Pick { found: Found::at(resolver, at), role: pick.role });
        all.push(pick);
        all.extend(handler);
    }
    all
}

fn join(question: &Question, described: &[Ranked], graph: &mut CallGraph) -> Flow {
    let callable = |found: &[Found]| {
        found.iter().filter(|it| it.is_callable()).map(|it| it.at).take(NAMESAKES_JOINED).collect_vec()
    };
    let mut groups =
        question.named.iter().map(|namesakes| callable(namesakes)).filter(|it| !it.is_empty()).collect_vec();
    if groups.len() > 1 || question.is_only_names {
        return flow::flow(graph, &groups, BETWEEN_NAMED);
    }
    let leading = described
        .iter()
        .filter(|it| it.score >= WORTH_SHOWING && it.found.is_callable())
        .map(|it| it.found.at);
    let others = leading
        .filter(|at| !groups.iter().any(|group| group.contains(at)))
        .take(DESCRIBED_JOINED)
        .collect_vec();
    groups.extend(others.into_iter().map(|at| vec![at]));
    Flow { chains: flow::flow(graph, &groups, BETWEEN_DESCRIBED).chains, ..Flow::default() }
}
