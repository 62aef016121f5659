//! Ranks symbols for a question: by its words, the rarer counting for more, and then by the calls among
//! those that lead.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::evidence::{self, Candidate};
use super::question::Question;
use crate::facts::{Decl, Flags, Kind, words};
use crate::index::{DeclRef, Snapshot};
use crate::query::Found;
use crate::query::paths::CallGraph;
use crate::query::search::Provenance;
use crate::resolve::Resolver;

/// How many candidates have their bodies read…
const BODIES_READ: usize = 200;
/// …and how many of those their calls bound.
const CALLS_BOUND: usize = 24;
/// With less evidence than this, a declaration does not count as having a word.
const HAS_WORD: f32 = 0.3;
/// What a name that is nothing but words of the question gains over one with none.
const WHOLE_NAME: f32 = 0.35;
/// How much of the gap to its best caller a function makes up, and of that to its best callee.
const FROM_CALLER: f32 = 0.4;
const FROM_CALLEE: f32 = 0.25;
/// What is added for being in a file that the question names.
const IN_NAMED_FILE: f32 = 0.5;
/// Below this, a symbol has too little of the question to be an answer.
const LEAST_SCORE: f32 = 0.08;

pub struct Ranked<'s> {
    pub found: Found<'s>,
    /// From 0 to 1, which is for a symbol that the question names.
    pub score: f32,
}

/// At most `limit` symbols for a name or a plain question, the best first. Runs on the current rayon pool.
pub fn rank<'s>(resolver: &Resolver<'s>, query: &str, limit: usize) -> Vec<Ranked<'s>> {
    let question = Question::read(resolver, query);
    let described = described(resolver, &question, &mut CallGraph::new(resolver.snapshot()));
    let named = question.named.into_iter().flatten().map(|found| Ranked { found, score: 1.0 });
    named.chain(described).unique_by(|each| each.found.symbol.id).take(limit).collect()
}

/// The symbols that the words of a question describe, the best first.
pub(super) fn described<'s>(
    resolver: &Resolver<'s>,
    question: &Question,
    graph: &mut CallGraph,
) -> Vec<Ranked<'s>> {
    let snapshot = resolver.snapshot();
    let candidates = evidence::candidates(snapshot, question);
    let scale = Scale::new(snapshot, question, &candidates);
    let scored = candidates.into_iter().map(|each| (scale.score(&each), each));
    let leading = scored
        .k_smallest_by(BODIES_READ, |one, other| order(snapshot, (one.1.at, one.0), (other.1.at, other.0)));
    let mut scores = Vec::new();
    for (_, mut candidate) in leading {
        candidate.read_body(snapshot, &question.words);
        scores.push((
            candidate.at,
            scale.score(&candidate) * name_share(snapshot.decl(candidate.at), question),
        ));
    }
    scores.sort_by(|&one, &other| order(snapshot, one, other));
    follow_calls(graph, &mut scores);
    scores.sort_by(|&one, &other| order(snapshot, one, other));
    let ranked = scores.into_iter().take_while(|&(_, score)| score >= LEAST_SCORE).take(2 * CALLS_BOUND);
    let ranked = ranked.map(|(at, score)| Ranked { found: Found::at(resolver, at), score: score.min(0.99) });
    ranked.unique_by(|each| each.found.symbol.id).collect()
}

fn order(snapshot: &Snapshot, one: (DeclRef, f32), other: (DeclRef, f32)) -> std::cmp::Ordering {
    other.1.total_cmp(&one.1).then_with(|| snapshot.place(one.0).cmp(&snapshot.place(other.0)))
}

/// Code that works together answers a question together, so a call draws its lesser end towards the better.
fn follow_calls(graph: &mut CallGraph, scores: &mut [(DeclRef, f32)]) {
    let leading = scores.iter().take(CALLS_BOUND).map(|&(at, _)| at).collect_vec();
    graph.bind(leading.iter().copied());
    let before: FxHashMap<_, _> = scores.iter().copied().collect();
    let mut gains = FxHashMap::<DeclRef, f32>::default();
    for step in
        leading.iter().flat_map(|&caller| graph.calls(caller)).filter(|step| step.caller != step.callee)
    {
        let (caller, Some(&callee)) = (before[&step.caller], before.get(&step.callee)) else { continue };
        // Scaled by the lesser score, so that a helper that everything calls gains little.
        let (lesser, greater) = (caller.min(callee), caller.max(callee));
        let pull = lesser * (1.0 - 0.75 * lesser / greater.max(f32::EPSILON));
        for (end, share, own) in [(step.callee, FROM_CALLER, callee), (step.caller, FROM_CALLEE, caller)] {
            let gain = gains.entry(end).or_default();
            *gain = gain.max(if own == lesser { 2.0 * share * pull } else { 0.1 * lesser });
        }
    }
    scores.iter_mut().for_each(|(at, score)| *score += gains.get(at).unwrap_or(&0.0));
}

struct Scale<'a> {
    snapshot: &'a Snapshot,
    question: &'a Question<'a>,
    /// What each word counts for. They add up to 1.
    weights: Vec<f32>,
}

impl<'a> Scale<'a> {
    fn new(snapshot: &'a Snapshot, question: &'a Question<'a>, candidates: &[Candidate]) -> Scale<'a> {
        let rarity = |word: usize| {
            let having = candidates.iter().filter(|each| each.own.0[word] >= HAS_WORD).count();
            // A word that the project hardly has is more likely the asker's own than a key to the answer.
            (1.0 + snapshot.symbol_count() as f32 / (having as f32 + 5.0)).ln()
        };
        let rarities = (0..question.words.len()).map(rarity).collect_vec();
        let total: f32 = rarities.iter().sum();
        Scale { snapshot, question, weights: rarities.iter().map(|rarity| rarity / total).collect() }
    }

    fn score(&self, candidate: &Candidate) -> f32 {
        let mut evidence = candidate.own;
        evidence.add(&candidate.setting, 1.0);
        let covered: f32 = self.weights.iter().zip(evidence.0).map(|(weight, each)| weight * each).sum();
        let is_in_named = self.question.files.iter().any(|file| file.id == candidate.at.file);
        let provenance = match candidate.provenance {
            _ if is_in_named => 1.0,
            Provenance::Test if self.question.wants_tests => 1.2,
            Provenance::Product => 1.0,
            Provenance::Aside => 0.7,
            Provenance::Test | Provenance::Generated => 0.5,
        };
        let bonus = if is_in_named { IN_NAMED_FILE } else { 0.0 };
        (covered + bonus) * provenance * substance(self.snapshot.decl(candidate.at))
    }
}

/// How likely a declaration of this sort is to show how something is done.
fn substance(decl: &Decl) -> f32 {
    match decl.kind {
        _ if decl.has(Flags::CONSTRUCTOR) => 0.8,
        kind if kind.is_function() && !decl.is_definition() => 0.7,
        kind if kind.is_function() && decl.end_line.saturating_sub(decl.start_line) < 4 => 0.85,
        kind if kind.is_function() || kind == Kind::Route => 1.0,
        kind if kind.is_class() => 0.85,
        _ => 0.65,
    }
}

fn name_share(decl: &Decl, question: &Question) -> f32 {
    let worth = |part| question.words.iter().map(|word| word.worth_of(part)).fold(0.0, f32::max);
    let worths =
        words::parts(&decl.name).filter(|part| words::Stem::of(part).is_some()).map(worth).collect_vec();
    1.0 - WHOLE_NAME + WHOLE_NAME * worths.iter().sum::<f32>() / worths.len().max(1) as f32
}
