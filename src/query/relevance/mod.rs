//! Ranks symbols for a bug report, a task or a question, with no model.
//!
//! The index picks some files. Those are read, each of their symbols gets its signals, and the leading ones lend
//! some of their score along their calls.

mod named;
mod places;
mod reading;
mod report;
mod signals;
mod survey;
mod vocabulary;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::places::Places;
use self::reading::Reading;
pub use self::report::Report;
use self::signals::{Candidate, Clues, Signal};
use self::survey::Survey;
use super::Found;
use super::paths::CallGraph;
use super::search::Provenance;
use crate::facts::{Kind, Name};
use crate::index::{DeclRef, File, FileId};
use crate::project::{Project, Stale};
use crate::resolve::Resolver;

/// How many files are read for their words: of the product, and others.
const PRODUCT_FILES: usize = 64;
const OTHER_FILES: usize = 6;
/// How many more for being named, or for having a name that no more than `FEW_FILES` have.
const NAMED_FILES: usize = 32;
const FEW_FILES: usize = 2;
/// How many symbols lend their score, and of how many the calls are bound.
const LEADERS: usize = 12;
const CALLS_BOUND: usize = 32;
/// A test says less of itself than of what it calls.
const TEST_LEADERS: usize = 2;
const FROM_TEST: f32 = 0.7;
/// The matches of a file are not independent, so many weak ones must count for less than their sum.
const SHARPNESS: f32 = 1.4;
/// Odds fall too steeply to be read as a score.
const GENTLENESS: f32 = 0.25;

pub struct Ranked<'s> {
    pub found: Found<'s>,
    /// How well it fits by itself, from 0 to 1 for the one that fits best.
    pub score: f32,
    pub why: String,
}

/// The best first. Runs on the current rayon pool.
pub fn rank<'s>(
    project: &Project,
    resolver: &Resolver<'s>,
    report: &Report,
    limit: usize,
) -> Result<Vec<Ranked<'s>>, Stale> {
    let snapshot = resolver.snapshot();
    let survey = Survey::of(snapshot, report);
    let is_product = |file: &File| Provenance::of_file(resolver, file) == Provenance::Product;
    let likeliest = survey.files.iter().map(|it| it.file).find(|it| is_product(it));
    let bound = named::symbols(resolver, report, likeliest);
    let clues = Clues {
        report,
        survey: &survey,
        places: Places::of(resolver, report),
        bound,
        namesakes: namesakes(resolver, report),
    };
    let scores: FxHashMap<_, _> = survey.files.iter().map(|it| (it.file.id, it.score)).collect();
    let read = |file: &File| {
        let reading = Reading::of(file, &project.source(file)?, report);
        Ok(clues.candidates(
            &Resolver::new(snapshot),
            file,
            scores.get(&file.id).copied().unwrap_or(0.0),
            &reading,
        ))
    };
    let files = worth_reading(resolver, &clues).into_iter().map(|id| snapshot.file(id)).collect_vec();
    let candidates: Vec<_> = files.into_par_iter().with_max_len(1).map(read).collect::<Result<_, _>>()?;
    let mut candidates = candidates.into_iter().flatten().collect_vec();
    signals::normalise(&mut candidates);

    let (shortness, wants_tests) = (report.shortness(), report.wants_tests());
    let scored = |candidates: Vec<Candidate>| {
        sorted(resolver, candidates.into_iter().map(|it| (it.score(shortness, wants_tests), it)))
    };
    let mut scored = scored(spread(resolver, scored(candidates)));
    // Agreement within a file: its best symbol stands for all of them.
    let (best, mut odds) = (scored.first().map_or(0.0, |it| it.0), FxHashMap::<FileId, f32>::default());
    scored
        .iter()
        .for_each(|(score, it)| *odds.entry(it.at.file).or_default() += ((score - best) * SHARPNESS).exp());
    scored.iter_mut().for_each(|(score, it)| {
        *score = odds.remove(&it.at.file).unwrap_or(((*score - best) * SHARPNESS).exp())
    });
    let scored = sorted(resolver, scored.into_iter());
    let row = |(_, it): &(f32, Candidate)| Ranked {
        found: Found::at(resolver, it.at),
        score: ((it.score(shortness, wants_tests) - best) * GENTLENESS).exp(),
        why: why(resolver, &clues, it),
    };
    Ok(scored.iter().take(limit).map(row).collect())
}

fn sorted(resolver: &Resolver, scored: impl Iterator<Item = (f32, Candidate)>) -> Vec<(f32, Candidate)> {
    let place = |it: &Candidate| resolver.snapshot().place(it.at);
    scored
        .sorted_by(|one, other| other.0.total_cmp(&one.0).then_with(|| place(&one.1).cmp(&place(&other.1))))
        .collect()
}

fn namesakes(resolver: &Resolver, report: &Report) -> FxHashMap<Name, Vec<DeclRef>> {
    let declared = |name: Name| {
        let entries = resolver
            .entries(name)
            .iter()
            .filter(|it| !matches!(it.kind, Kind::Import | Kind::Module | Kind::Namespace));
        let own = entries
            .map(|it| it.decl)
            .filter(|&it| resolver.snapshot().is_listed(it) && !resolver.file(it.file).has_test_path);
        Some((name, own.collect_vec())).filter(|it| !it.1.is_empty())
    };
    report.mentions.iter().filter_map(|it| declared(Name::existing(it.text)?)).collect()
}

fn worth_reading(resolver: &Resolver, clues: &Clues) -> FxHashSet<FileId> {
    let (Clues { survey, report, .. }, by_path) = (clues, |id: &FileId| &resolver.file(*id).path);
    let leading = |is_product: bool, count| {
        let is_of_sort =
            move |file: &&File| (Provenance::of_file(resolver, file) == Provenance::Product) == is_product;
        survey.files.iter().map(|it| it.file).filter(is_of_sort).take(count).map(|it| it.id)
    };
    let placed = clues
        .places
        .files
        .iter()
        .copied()
        .sorted_by_key(by_path)
        .chain(clues.bound.iter().map(|it| it.file).sorted_by_key(by_path));
    let namesakes = report.mentions.iter().filter_map(|it| clues.namesakes.get(&Name::existing(it.text)?));
    let declaring = namesakes
        .map(|all| all.iter().map(|it| it.file).dedup().sorted_by_key(by_path).collect_vec())
        .filter(|it| it.len() <= FEW_FILES);
    let is_rare =
        |&mention: &usize| survey.spreads[mention] <= FEW_FILES && report.mentions[mention].stress() > 0.0;
    let spelling = survey
        .files
        .iter()
        .filter(|it| !it.file.has_test_path && it.mentions.iter().any(is_rare))
        .map(|it| it.file.id);
    let others = if report.wants_tests() { PRODUCT_FILES } else { OTHER_FILES };
    let mut files: FxHashSet<_> = leading(true, PRODUCT_FILES).chain(leading(false, others)).collect();
    let more = placed.chain(declaring.flatten()).chain(spelling).unique().filter(|it| !files.contains(it));
    files.extend(more.take(NAMED_FILES).collect_vec());
    files
}

/// The fault is often a call away from what a report names. A call of a base's method leads to its overrides too.
fn spread(resolver: &Resolver, scored: Vec<(f32, Candidate)>) -> Vec<Candidate> {
    let best = scored.first().map_or(0.0, |it| it.0);
    let leaders = scored.iter().take(LEADERS).map(|(score, it)| (it.at, ((score - best) / 2.0).exp()));
    let tests =
        scored.iter().skip(LEADERS).filter(|it| it.1.provenance == Provenance::Test).take(TEST_LEADERS);
    let leaders =
        leaders.chain(tests.map(|(_, it)| (it.at, FROM_TEST * it.signals[Signal::Words]))).collect_vec();
    let mut candidates = scored.into_iter().map(|it| it.1).collect_vec();
    let places: FxHashMap<_, _> = candidates.iter().enumerate().map(|(place, it)| (it.at, place)).collect();
    let callers = candidates
        .iter()
        .take(CALLS_BOUND)
        .map(|it| it.at)
        .chain(leaders.iter().map(|it| it.0))
        .unique()
        .collect_vec();
    let mut graph = CallGraph::new(resolver.snapshot());
    graph.bind(callers.iter().copied());
    for step in callers.iter().flat_map(|&it| graph.calls(it)).filter(|it| it.caller != it.callee) {
        for (leader, other, signal) in
            [(step.caller, step.callee, Signal::Callee), (step.callee, step.caller, Signal::Caller)]
        {
            let (Some(&(_, share)), Some(&place)) =
                (leaders.iter().find(|it| it.0 == leader), places.get(&other))
            else {
                continue;
            };
            let it = &mut candidates[place];
            if share > it.signals[signal] {
                it.signals[signal] = share;
                *(if signal == Signal::Callee { &mut it.called_by } else { &mut it.calls }) = Some(leader);
            }
        }
    }
    candidates
}

fn why(resolver: &Resolver, clues: &Clues, candidate: &Candidate) -> String {
    let Candidate { at, signals, words, called_by, calls, .. } = candidate;
    let name = |at: DeclRef| resolver.symbol(at).qualified_name.clone();
    let has = |signal, text: &str| (signals[signal] > 0.0).then(|| text.to_owned());
    let words = words.iter().map(|&it| clues.report.words[it].text.to_lowercase()).join(", ");
    let reasons =
        [
            clues.places.frames.get(at).map(|&depth| {
                if depth == 0 { "the innermost frame" } else { "a frame of the trace" }.to_owned()
            }),
            has(
                Signal::Named,
                if clues.bound.contains(at) { "the text's code means it" } else { "the text has its name" },
            ),
            has(Signal::NamedAfter, "named after a type in the text"),
            has(Signal::Quotations, "the text quotes it"),
            has(Signal::FileNamed, "its file is named").filter(|_| signals[Signal::Frame] == 0.0),
            (!words.is_empty()).then(|| format!("words: {words}")),
            called_by
                .map(|it| format!("called by {}", name(it)))
                .or_else(|| calls.map(|it| format!("calls {}", name(it)))),
        ];
    Some(reasons.into_iter().flatten().join("; "))
        .filter(|it| !it.is_empty())
        .unwrap_or("its file or its class has words of the text".into())
}
