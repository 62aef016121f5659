//! Scores every file by the words that the index has of it, which also shows how rare each word is.

use itertools::Itertools;
use rayon::prelude::*;

use super::report::Report;
use crate::facts::Name;
use crate::facts::leftovers::Word;
use crate::index::{File, Snapshot};

/// BM25's k1.
const SATURATION: f32 = 1.2;
/// A word of a file's path counts as this many of its names.
const IN_PATH: f32 = 5.0;
/// No more identifiers are looked for in every file.
const MAX_MENTIONS: usize = 128;

/// BM25's share of a word's weight, in a text so many times as long as is usual.
pub fn saturated(count: f32, relative_length: f32, by_length: f32) -> f32 {
    count / (count + SATURATION * (1.0 - by_length + by_length * relative_length))
}

pub struct Surveyed<'s> {
    pub file: &'s File,
    pub score: f32,
    /// The numbers of the mentions that it spells.
    pub mentions: Vec<usize>,
}

pub struct Survey<'s> {
    /// Those that have anything of the report, the best first.
    pub files: Vec<Surveyed<'s>>,
    /// The inverse frequency of each word, and that times its stress.
    pub rarities: Vec<f32>,
    pub weights: Vec<f32>,
    /// In how many files each mention is.
    pub spreads: Vec<usize>,
    file_count: usize,
}

impl<'s> Survey<'s> {
    /// Runs on the current rayon pool.
    pub fn of(snapshot: &'s Snapshot, report: &Report) -> Survey<'s> {
        let sought = report
            .mentions
            .iter()
            .take(MAX_MENTIONS)
            .map(|it| (Name::existing(it.text), Word::of(it.text)))
            .collect_vec();
        let read = |file: &'s File| {
            crate::cancel::checkpoint();
            let (outline, counts) = (file.outline(), file.vocabulary().counts.iter());
            let mut words = counts
                .filter_map(|&(stem, count)| Some((report.word(stem)?, f32::from(count))))
                .collect_vec();
            for word in report.words_of(file.path.rsplit_once('.').map_or(&*file.path, |it| it.0)).0 {
                match words.iter_mut().find(|it| it.0 == word) {
                    Some(known) => known.1 += IN_PATH,
                    None => words.push((word, IN_PATH)),
                }
            }
            let is_spelled = |&(name, word): &(Option<Name>, Word)| {
                name.is_some_and(|it| outline.mentions(it)) || outline.leftovers.of(word).next().is_some()
            };
            (file, words, sought.iter().positions(is_spelled).collect_vec())
        };
        let all: Vec<_> = snapshot.files().collect_vec().into_par_iter().map(read).collect();
        let (mut having, mut spreads) = (vec![0; report.words.len()], vec![0; report.mentions.len()]);
        for (_, words, mentions) in &all {
            words.iter().for_each(|&(word, _)| having[word] += 1);
            mentions.iter().for_each(|&mention| spreads[mention] += 1);
        }
        let (files, rarities, weights) = Default::default();
        let mut survey = Survey { files, rarities, weights, spreads, file_count: all.len() };
        survey.rarities = having.into_iter().map(|it| survey.rarity(it)).collect();
        survey.weights =
            report.words.iter().zip(&survey.rarities).map(|(word, rarity)| word.stress() * rarity).collect();
        let usual =
            all.iter().map(|it| it.0.vocabulary().length + 1).sum::<usize>() as f32 / all.len() as f32;
        for (file, words, mentions) in all.into_iter().filter(|it| !it.1.is_empty() || !it.2.is_empty()) {
            let length = file.vocabulary().length as f32 / usual;
            let score =
                words.iter().map(|&(word, count)| survey.weights[word] * saturated(count, length, 0.5)).sum();
            survey.files.push(Surveyed { file, score, mentions });
        }
        survey.files.sort_by(|one, other| other.score.total_cmp(&one.score));
        survey
    }

    /// Of what is in so many files.
    pub fn rarity(&self, files: usize) -> f32 {
        ((self.file_count.saturating_sub(files) as f32 + 0.5) / (files as f32 + 0.5)).ln_1p()
    }
}
