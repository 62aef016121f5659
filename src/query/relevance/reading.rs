//! Reads the text of one file, and counts what each of its symbols has of a report.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::report::{QUOTED_WORDS, Report};
use crate::facts::leftovers::words_in;
use crate::facts::words::{self, Stem};
use crate::facts::{Decl, DeclId, Kind};
use crate::index::File;

/// A variable this long is a table, and worth a row of its own.
const TABLE_LINES: u32 = 4;

/// What starts a comment or an attribute.
const MARKS_ABOVE: [char; 6] = ['/', '*', '#', '@', '-', '['];

#[derive(Default)]
pub struct Counts {
    /// In words.
    pub length: usize,
    pub words: FxHashMap<usize, f32>,
    pub pairs: FxHashSet<[usize; 2]>,
    pub mentions: FxHashSet<usize>,
    pub quotations: FxHashSet<[Stem; QUOTED_WORDS]>,
}

pub struct Reading {
    /// A class has only the lines that are none of its methods'.
    pub symbols: Vec<(DeclId, Counts)>,
    pub whole: Counts,
}

impl Reading {
    pub fn of(file: &File, text: &str, report: &Report) -> Reading {
        let lines: Vec<&str> = text.lines().collect();
        let (symbols, owners) = owners(file, &lines, report);
        let mut reading = Reading {
            symbols: symbols.into_iter().map(|id| (id, Counts::default())).collect(),
            whole: Counts::default(),
        };
        let (mut run, mut known) =
            (Vec::new(), FxHashMap::<&str, (Option<usize>, SmallVec<[Option<usize>; 3]>)>::default());
        for (line, owner) in lines.iter().zip(owners) {
            let counts = owner.map_or(&mut reading.whole, |it| &mut reading.symbols[it].1);
            run.clear();
            for identifier in words_in(line, 0..line.len()).map(|it| &line[it]) {
                let (mention, parts) = known.entry(identifier).or_insert_with(|| {
                    let stems = words::parts(identifier).filter_map(Stem::of);
                    (report.mention(identifier), stems.map(|stem| report.word(stem)).collect())
                });
                mention.iter().for_each(|&it| _ = counts.mentions.insert(it));
                counts.length += parts.len();
                for &part in parts.iter() {
                    match part {
                        Some(word) => counts.add(word, &mut run, report),
                        None => run.clear(),
                    }
                }
            }
        }
        for (_, Counts { length, words, pairs, mentions, .. }) in &reading.symbols {
            reading.whole.length += length;
            words.iter().for_each(|(&word, count)| *reading.whole.words.entry(word).or_default() += count);
            reading.whole.pairs.extend(pairs);
            reading.whole.mentions.extend(mentions);
        }
        reading
    }
}

impl Counts {
    /// `run` is the report's words that stand just before this one.
    fn add(&mut self, word: usize, run: &mut Vec<usize>, report: &Report) {
        *self.words.entry(word).or_default() += 1.0;
        run.push(word);
        self.pairs.extend(run.last_chunk().filter(|&it| report.pairs.contains_key(it)));
        let stems = run.last_chunk().map(|it| it.map(|word| report.words[word].stem));
        self.quotations.extend(stems.filter(|it| report.quotations.contains(it)));
    }
}

/// The symbols that may be an answer, and for each line the one that it belongs to.
fn owners(file: &File, lines: &[&str], report: &Report) -> (Vec<DeclId>, Vec<Option<usize>>) {
    let (mut symbols, mut owners, outline) = (Vec::<DeclId>::new(), vec![None; lines.len()], file.outline());
    let is_offered = |decl: &Decl| match decl.kind {
        Kind::Import | Kind::Namespace | Kind::Module => false,
        Kind::Macro | Kind::Route | Kind::Test | Kind::Enum => true,
        kind if kind.is_function() || kind.is_class() => true,
        _ => {
            decl.start_line + TABLE_LINES <= decl.end_line + 1
                || report.mention(&decl.name).is_some_and(|it| report.mentions[it].stress() > 0.0)
        }
    };
    for (id, decl) in outline.decls().filter(|(_, it)| it.is_listed() && is_offered(it)) {
        let (first, last) =
            (decl.start_line.saturating_sub(1) as usize, lines.len().min(decl.end_line as usize));
        let Some(&around) = owners.get(first).filter(|_| first < last) else { continue };
        let is_inside = |outer: &Decl| {
            outer.kind.is_function() && decl.start_line < outer.end_line && !decl.kind.is_titled()
        };
        if around.is_some_and(|it: usize| is_inside(&outline[symbols[it]])) {
            continue;
        }
        let above = (0..first)
            .rev()
            .take_while(|&it| owners[it] == around && lines[it].trim_start().starts_with(MARKS_ABOVE));
        let first = above.last().unwrap_or(first);
        owners[first..last].fill(Some(symbols.len()));
        symbols.push(id);
    }
    (symbols, owners)
}
