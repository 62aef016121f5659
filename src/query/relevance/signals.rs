//! What speaks for a symbol, and what each thing counts for.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use super::reading::{Counts, Reading};
use super::report::Report;
use super::survey::{Survey, saturated};
use crate::facts::{Decl, Name};
use crate::index::{DeclRef, File};
use crate::paths::{file_name, folder};
use crate::query::search::Provenance;
use crate::resolve::{Resolver, last_part};

/// In words.
const USUAL_SYMBOL: f32 = 80.0;
const USUAL_FILE: f32 = 2500.0;
/// A name in fewer files than this rarity means is no surer a sign.
const TELLING_RARITY: f32 = 3.0;
const MOST_NAMED: f32 = 2.5;
/// The files that are named after their folder.
const FOLDER_FILES: [&str; 4] = ["init", "index", "lib", "mod"];
const WORDS_SHOWN: usize = 4;

/// Those before `Named` count in proportion to the best in the product's code.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Signal {
    Words,
    WordsOfName,
    WordsOfScope,
    /// Words that a name has with nothing to part them, as `internshrstr` has "intern".
    Buried,
    Identifiers,
    FileSurvey,
    FileWords,
    FileIdentifiers,
    FilePairs,
    Folder,
    Named,
    /// It is named after a type that is named, as the method of a visitor is.
    NamedAfter,
    Frame,
    Quotations,
    Length,
    /// It is a function with a body.
    Runs,
    FileLength,
    FileHasNamed,
    FileNameInTitle,
    FolderInTitle,
    FileNamed,
    Callee,
    Caller,
}

use Signal::*;

/// For a long report, and what a short one adds. They are log odds; docs/accuracy.md says what they were fitted on.
const WEIGHTS: [(Signal, f32, f32); Caller as usize + 1] = [
    (Words, 2.1, 0.9),
    (WordsOfName, 1.4, 0.0),
    (WordsOfScope, 0.9, 0.0),
    (Buried, 0.5, 0.0),
    (Identifiers, 0.3, 0.0),
    (FileSurvey, 2.2, 0.0),
    (FileWords, 0.8, 0.0),
    (FileIdentifiers, 1.1, 0.0),
    (FilePairs, 0.8, 0.0),
    (Folder, 1.0, 0.0),
    (Named, 0.2, 0.0),
    (NamedAfter, 1.2, 0.0),
    (Frame, 2.1, 0.5),
    (Quotations, 0.5, 0.0),
    (Length, 0.3, 0.7),
    (Runs, 0.0, 0.8),
    (FileLength, -0.9, 0.8),
    (FileHasNamed, 0.5, 0.7),
    (FileNameInTitle, 0.2, 0.7),
    (FolderInTitle, 0.2, 0.0),
    (FileNamed, 0.0, 2.0),
    (Callee, 0.0, 1.5),
    (Caller, 0.0, 0.2),
];

#[derive(Clone, Copy, Default)]
pub struct Signals([f32; WEIGHTS.len()]);

impl std::ops::Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl std::ops::IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

pub struct Candidate {
    pub at: DeclRef,
    pub provenance: Provenance,
    pub signals: Signals,
    /// Those of the report's words that count most for it.
    pub words: Vec<usize>,
    /// The leading symbols that call it, and that it calls.
    pub called_by: Option<DeclRef>,
    pub calls: Option<DeclRef>,
}

impl Candidate {
    pub fn score(&self, shortness: f32, wants_tests: bool) -> f32 {
        let handicap = match self.provenance {
            Provenance::Test if wants_tests => -2.0,
            Provenance::Product => 0.0,
            Provenance::Aside => 1.5,
            Provenance::Test | Provenance::Generated => 6.0,
        };
        WEIGHTS
            .iter()
            .map(|&(signal, long, short)| self.signals[signal] * (long + short * shortness))
            .sum::<f32>()
            - handicap
    }
}

pub fn normalise(candidates: &mut [Candidate]) {
    for (signal, ..) in WEIGHTS.into_iter().filter(|it| it.0 < Named) {
        let most = |counts: &dyn Fn(&&Candidate) -> bool| {
            candidates.iter().filter(counts).map(|it| it.signals[signal]).fold(0.0, f32::max)
        };
        let most = Some(most(&|it| it.provenance == Provenance::Product))
            .filter(|&it| it > 0.0)
            .unwrap_or_else(|| most(&|_| true));
        candidates
            .iter_mut()
            .for_each(|it| it.signals[signal] = (it.signals[signal] / most.max(f32::EPSILON)).min(1.0));
    }
}

/// All that is known of a report before a file is read.
pub struct Clues<'a> {
    pub report: &'a Report<'a>,
    pub survey: &'a Survey<'a>,
    pub places: Places,
    pub bound: FxHashSet<DeclRef>,
    /// What the product declares under each name that is mentioned.
    pub namesakes: FxHashMap<Name, Vec<DeclRef>>,
}

impl Clues<'_> {
    pub fn candidates(
        &self,
        resolver: &Resolver,
        file: &File,
        survey: f32,
        reading: &Reading,
    ) -> Vec<Candidate> {
        let (shared, provenance) =
            (self.of_file(file, survey, &reading.whole), Provenance::of_file(resolver, file));
        let mut candidates = Vec::new();
        for (id, counts) in &reading.symbols {
            let (at, decl, mut signals) = (DeclRef { file: file.id, id: *id }, &file.outline()[*id], shared);
            let holder = last_part(&decl.scope);
            signals[Words] = self.words(counts, USUAL_SYMBOL, 0.5);
            signals[WordsOfName] = self.share(&decl.name);
            signals[WordsOfScope] = self.share(holder);
            signals[Buried] = self.buried(&decl.name);
            signals[Runs] = f32::from(decl.kind.is_function() && decl.is_definition());
            signals[Identifiers] = self.identifiers(counts);
            signals[Named] =
                self.naming(&decl.name, self.bound.contains(&at)).max(f32::from(self.bound.contains(&at)));
            signals[NamedAfter] = self.named_after(decl);
            signals[Frame] = self.places.frames.get(&at).map_or(0.0, |&depth| 1.0 / (1 + depth) as f32);
            signals[Quotations] = (counts.quotations.len() as f32).ln_1p();
            signals[Length] = (counts.length as f32).ln_1p();
            if [Words, Buried, WordsOfScope, Named, Frame, FileNamed, FileNameInTitle]
                .iter()
                .any(|&it| signals[it] > 0.0)
            {
                let by_weight = |one: &usize, other: &usize| {
                    self.survey.weights[*other].total_cmp(&self.survey.weights[*one]).then(one.cmp(other))
                };
                let words = counts.words.keys().copied().k_smallest_by(WORDS_SHOWN, by_weight).collect();
                candidates.push(Candidate {
                    at,
                    provenance: provenance.within(resolver, at),
                    signals,
                    words,
                    called_by: None,
                    calls: None,
                });
            }
        }
        let most = candidates.iter().map(|it| it.signals[Named]).fold(0.0, f32::max);
        candidates.iter_mut().for_each(|it| it.signals[FileHasNamed] = most);
        candidates
    }

    fn of_file(&self, file: &File, survey: f32, counts: &Counts) -> Signals {
        let (report, mut signals) = (self.report, Signals::default());
        let (folders, name) = match file_name(&file.path).split('.').next().unwrap_or_default() {
            name if FOLDER_FILES.contains(&name.trim_matches('_')) => {
                (folder(folder(&file.path)), file_name(folder(&file.path)))
            }
            name => (folder(&file.path), name),
        };
        let ((of_name, all), (of_folders, _)) = (report.words_of(name), report.words_of(folders));
        let in_title =
            |words: &[usize]| words.iter().filter(|&&it| report.words[it].is_in_title).count() as f32;
        let of_pair = |pair: &[usize; 2]| {
            pair.iter().map(|&it| self.survey.rarities[it]).sum::<f32>()
                * (1.0 + f32::from(report.pairs[pair]))
        };
        signals[FileSurvey] = survey;
        signals[FileWords] = self.words(counts, USUAL_FILE, 0.75);
        signals[FileIdentifiers] = self.identifiers(counts);
        signals[FilePairs] = counts.pairs.iter().map(of_pair).sum();
        signals[Folder] = of_folders.iter().map(|&it| self.survey.weights[it]).sum();
        signals[FileLength] = (counts.length as f32).ln_1p();
        signals[FileNameInTitle] = in_title(&of_name) / all.max(1) as f32;
        signals[FolderInTitle] = in_title(&of_folders).min(1.0);
        signals[FileNamed] = f32::from(self.places.files.contains(&file.id));
        signals
    }

    fn words(&self, counts: &Counts, usual: f32, by_length: f32) -> f32 {
        let length = counts.length as f32 / usual;
        counts
            .words
            .iter()
            .map(|(&word, &count)| self.survey.weights[word] * saturated(count, length, by_length))
            .sum()
    }

    fn identifiers(&self, counts: &Counts) -> f32 {
        counts
            .mentions
            .iter()
            .map(|&it| self.survey.rarity(self.survey.spreads[it]) * self.report.mentions[it].stress())
            .sum()
    }

    /// The weight of the report's words in a name, for as much of the name as they are.
    fn share(&self, name: &str) -> f32 {
        let (words, all) = self.report.words_of(name);
        words.iter().map(|&it| self.survey.weights[it]).sum::<f32>() * words.len() as f32 / all.max(1) as f32
    }

    fn buried(&self, name: &str) -> f32 {
        let name = name.to_ascii_lowercase();
        self.report
            .title_roots
            .iter()
            .filter(|(_, root)| name.contains(root))
            .map(|it| self.survey.weights[it.0])
            .sum()
    }

    /// How surely a mention means one symbol of its name.
    fn naming(&self, name: &str, is_bound: bool) -> f32 {
        let namesakes = Name::existing(name).and_then(|it| self.namesakes.get(&it));
        let (Some(mention), Some(namesakes)) = (self.report.mention(name), namesakes) else { return 0.0 };
        let telling = (self.survey.rarity(self.survey.spreads[mention]) / TELLING_RARITY).min(1.0);
        let rivals = if is_bound { 1.0 } else { (namesakes.len() as f32).sqrt() };
        (self.report.mentions[mention].stress_as_name() * telling / rivals).min(MOST_NAMED)
    }

    fn named_after(&self, decl: &Decl) -> f32 {
        let parts = decl
            .name
            .split('_')
            .skip(1)
            .filter(|it| it.starts_with(char::is_uppercase) && it.contains(char::is_lowercase));
        parts.map(|it| self.naming(it, false)).fold(0.0, f32::max)
    }
}
