//! `codegraph_explore`: the source that answers a question, cut to what one answer holds.

mod markdown;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::size::Size;
use super::some_of;
use crate::index::File;
use crate::index::language::comments;
use crate::protocol::SourceLine;
use crate::protocol::explore::{BlastRow, Explored, ExploredFile, FlowRow, FlowStep};
use crate::protocol::navigation::PathStep;
use crate::query::explore::excerpts::{self, Piece, Text};
use crate::query::explore::{self, Exploration, Role};
use crate::query::paths::Step;
use crate::query::{Found, impact};
use crate::resolve::Resolver;
use crate::tools::arguments::{excerpt, search_text};
use crate::tools::questions::row;
use crate::tools::table::Request;
use crate::tools::{Context, Failure};

const MAX_FILES: usize = 20;
/// How many symbols that were only described are shown, for each file allowed.
const DESCRIBED_FOR_A_FILE: usize = 2;
/// For how many named symbols the callers are counted, or else for how many described ones.
const BLAST_OF_NAMED: usize = 5;
const BLAST_OF_DESCRIBED: usize = 2;
const UNKNOWN_NAMED: usize = 3;
const MAX_RELATED: usize = 16;
const MAX_LINE_BYTES: usize = 300;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explore {
    /// A question, a whole bug report, or symbol and file names.
    #[schemars(length(max = crate::tools::arguments::MAX_REPORT_BYTES))]
    pub query: String,
    /// Also allows a longer answer.
    #[schemars(range(min = 1, max = MAX_FILES))]
    pub max_files: Option<usize>,
}

impl Request for Explore {
    fn answer(self, context: &Context) -> Result<String, Failure> {
        Ok(markdown::render(&self.explored(context)?, self.limits(context).0))
    }
}

impl Explore {
    /// The size of the answer, and how many files it shows.
    fn limits(&self, context: &Context) -> (Size, usize) {
        let (bytes, files) = match context.snapshot.file_count() {
            ..150 => (13_000, 4),
            150..500 => (18_000, 5),
            _ => (24_000, 8),
        };
        self.max_files.map_or((Size::UNCUT, files), |files| (Size::of(bytes), files.clamp(1, MAX_FILES)))
    }

    pub fn explored(&self, context: &Context) -> Result<Explored, Failure> {
        let resolver = Resolver::new(context.snapshot);
        let query = search_text(&self.query)?;
        let exploration = explore::explore(context.project, &resolver, query)?;
        let (size, max_files) = self.limits(context);
        let offered = self.offered(&exploration, max_files);
        let files = offered.iter().map(|&pick| exploration.picks[pick].found.file).unique_by(|file| file.id);
        let sources: Vec<(&File, Arc<str>)> =
            files.map(|file| context.project.source(file).map(|source| (file, source))).try_collect()?;
        let shelf = Shelf::new(&exploration, &offered, &sources);
        let mut explored = Explored {
            query: excerpt(query),
            flows: flows(&resolver, &exploration),
            blast_radius: blast_radius(&resolver, &exploration),
            ..Explored::default()
        };
        let counts = (1..=shelf.pieces.len()).collect_vec();
        let kept = counts.partition_point(|&kept| {
            shelf.fill(&mut explored, kept);
            size.holds(&markdown::render(&explored, size))
        });
        shelf.fill(&mut explored, kept);
        Ok(explored)
    }

    /// The picks whose source may be shown. A path may take more files than the default.
    fn offered(&self, exploration: &Exploration, max_files: usize) -> Vec<usize> {
        let (mut files, mut described) = (BTreeSet::new(), 0);
        let is_on_path =
            |found: &Found| exploration.flow.steps().any(|it| [it.caller, it.callee].contains(&found.at));
        let offered = exploration.picks.iter().positions(|pick| {
            let is_exempt = self.max_files.is_none() && pick.role <= Role::Step && is_on_path(&pick.found);
            let has_room = is_exempt || files.len() < max_files || files.contains(&pick.found.file.id);
            let is_offered =
                has_room && pick.role != Role::Related && described < DESCRIBED_FOR_A_FILE * max_files;
            if is_offered {
                files.insert(pick.found.file.id);
                described += usize::from(pick.role == Role::Described);
            }
            is_offered
        });
        offered.collect()
    }
}

/// All the source that could be shown, in the order in which it is taken.
struct Shelf<'a> {
    exploration: &'a Exploration<'a>,
    texts: Vec<(&'a File, Text<'a>)>,
    pieces: Vec<Piece>,
}

impl<'a> Shelf<'a> {
    fn new(exploration: &'a Exploration, offered: &[usize], sources: &'a [(&File, Arc<str>)]) -> Shelf<'a> {
        let (mut texts, mut pieces) = (Vec::new(), Vec::new());
        for (file, source) in sources {
            let notes = comments::notes(file.language().lexicon, source, file.outline());
            let text = Text { lines: source.lines().collect(), notes };
            let own = offered.iter().filter(|&&pick| exploration.picks[pick].found.file.id == file.id);
            pieces.extend(own.flat_map(|&pick| excerpts::pieces(exploration, pick, &text)));
            texts.push((*file, text));
        }
        pieces.sort_by(|one, other| one.turn.total_cmp(&other.turn).then(one.pick.cmp(&other.pick)));
        Shelf { exploration, texts, pieces }
    }

    /// Puts the first so many pieces in the answer, and says what that leaves out.
    fn fill(&self, explored: &mut Explored, kept: usize) {
        let mut shown = BTreeMap::<usize, Vec<u32>>::new();
        self.pieces[..kept]
            .iter()
            .for_each(|piece| shown.entry(piece.pick).or_default().extend(&piece.lines));
        explored.files = self.texts.iter().filter_map(|(file, text)| self.file(file, text, &shown)).collect();
        let picks = self.exploration.picks.iter().enumerate();
        let left_out =
            picks.filter(|(number, _)| !shown.contains_key(number)).map(|(_, pick)| pick).collect_vec();
        explored.related = left_out.iter().take(MAX_RELATED).map(|pick| row(&pick.found)).collect();
        let missing = left_out.iter().filter(|pick| pick.role != Role::Related).count();
        explored.notes = self.notes(explored.files.iter().any(ExploredFile::is_cut), missing);
    }

    fn file(&self, file: &File, text: &Text, shown: &BTreeMap<usize, Vec<u32>>) -> Option<ExploredFile> {
        let own = shown.iter().map(|(&pick, lines)| (&self.exploration.picks[pick].found, lines));
        let own = own
            .filter(|(found, _)| found.file.id == file.id)
            .sorted_by_key(|(found, _)| found.line())
            .collect_vec();
        let mut numbers: BTreeSet<u32> = own.iter().flat_map(|(_, lines)| lines.iter().copied()).collect();
        // Saying that a line or two were cut would take as much room as they do.
        let short_gaps = numbers.iter().tuple_windows().filter(|&(one, next)| next - one <= 3);
        numbers.extend(short_gaps.flat_map(|(&one, &next)| one + 1..next).collect_vec());
        let line = |line: u32| {
            let text = text.lines.get((line as usize).checked_sub(1)?)?;
            Some(SourceLine { line, text: crate::tools::text::shortened(text, MAX_LINE_BYTES).into() })
        };
        (!own.is_empty()).then(|| ExploredFile {
            path: file.path.to_string(),
            language: file.language().name.into(),
            symbols: own.iter().map(|(found, _)| row(found)).collect(),
            lines: numbers.into_iter().filter_map(line).collect(),
        })
    }

    fn notes(&self, is_source_cut: bool, missing: usize) -> Vec<String> {
        let Exploration { question, flow, .. } = self.exploration;
        let unknown = question.unknown.iter().map(|name| excerpt(name));
        let functions = question.named.iter().filter(|all| all.iter().any(Found::is_callable)).count();
        let notes = [
            (functions > 1 && flow.chains.is_empty() && !flow.is_cut)
                .then(|| "no call path was found between the named functions (syntactic)".to_owned()),
            (!question.unknown.is_empty()).then(|| {
                format!(
                    "read as words, since no definition has the name: {}",
                    some_of(unknown, UNKNOWN_NAMED)
                )
            }),
            is_source_cut
                .then(|| "truncated: lines were cut where marked; ask for one symbol by name".into()),
            (missing > 0).then(|| {
                format!("truncated: no room for {missing} more that match; name them, or allow more files")
            }),
            flow.is_cut.then(|| {
                "truncated: the search for a call path reached its limit; call_paths goes further".into()
            }),
        ];
        notes.into_iter().flatten().collect()
    }
}

fn flows(resolver: &Resolver, exploration: &Exploration) -> Vec<FlowRow> {
    let step = |step: &Step| {
        let callee = row(&Found::at(resolver, step.callee));
        let call = PathStep {
            name: callee.qualified_name.clone(),
            path: resolver.snapshot().file(step.caller.file).path.to_string(),
            line: step.line,
            class: step.class.as_str().into(),
            indirect: step.through.is_some(),
            through: step.through.map(|slot| resolver.symbol(slot).qualified_name.clone()),
        };
        FlowStep { call, callee }
    };
    let flow = &exploration.flow;
    let chains =
        flow.chains.iter().map(|it| (it, false)).chain(flow.alternatives.iter().map(|it| (it, true)));
    let flow_row = |(steps, alternative): (&Vec<Step>, bool)| FlowRow {
        from: row(&Found::at(resolver, steps[0].caller)),
        steps: steps.iter().map(step).collect(),
        alternative,
    };
    chains.map(flow_row).collect()
}

fn blast_radius<'s>(resolver: &Resolver<'s>, exploration: &Exploration<'s>) -> Vec<BlastRow> {
    let Some(first) = exploration.picks.first() else { return Vec::new() };
    let count = if first.role == Role::Named { BLAST_OF_NAMED } else { BLAST_OF_DESCRIBED };
    let blast_row = |found: &Found| {
        let users =
            impact::users(resolver, &found.symbol, &crate::resolve::uses_with(resolver, &found.symbol));
        let files = |in_tests: bool| {
            let uses = users.iter().filter(|user| user.is_test == in_tests).counts_by(|user| &user.file.path);
            let ranked = uses.into_iter().sorted_by_key(|&(path, uses)| (Reverse(uses), path));
            ranked.map(|(path, _)| path.to_string()).collect()
        };
        let callers = users.iter().unique_by(|user| user.key()).count();
        BlastRow { symbol: row(found), callers, files: files(false), test_files: files(true) }
    };
    let leading = exploration.picks.iter().take_while(|pick| pick.role == first.role);
    leading.take(count).map(|pick| blast_row(&pick.found)).collect()
}
