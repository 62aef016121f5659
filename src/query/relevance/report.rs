//! Reads a bug report, a commit's subject or a question into the words and the names that it has.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::vocabulary;
use crate::facts::leftovers::words_in;
use crate::facts::words::{self, Stem};

/// A text of this many words says as much as all that a short one leaves to be guessed.
const SHORT_WORDS: f32 = 15.0;
/// A word of a listing or a trace counts for this much of one in a sentence.
const IN_CODE: f32 = 0.4;
const IN_TITLE: f32 = 1.5;
/// So many words in a row are a quotation.
pub const QUOTED_WORDS: usize = 4;
const MAX_ROOTS: usize = 24;
/// A shorter one is inside many words by chance.
const MIN_ROOT_BYTES: usize = 4;
const PROMPTS: [&str; 5] = ["    ", "\t", ">>>", "In [", "Out["];

pub struct Line<'t> {
    pub text: &'t str,
    /// Whether it is fenced, indented or typed at a prompt.
    pub is_code: bool,
}

pub struct Word<'t> {
    pub text: &'t str,
    pub stem: Stem,
    pub is_in_title: bool,
    count: f32,
}

/// An identifier that is written as code is: in a listing, in quotes, before a bracket, or in several parts.
pub struct Mention<'t> {
    pub text: &'t str,
    is_in_title: bool,
    count: f32,
}

#[derive(Default)]
pub struct Report<'t> {
    /// The first is the title.
    pub lines: Vec<Line<'t>>,
    pub words: Vec<Word<'t>>,
    pub mentions: Vec<Mention<'t>>,
    /// Neighbouring words, by their numbers, and whether the title has them so.
    pub pairs: FxHashMap<[usize; 2], bool>,
    pub quotations: rustc_hash::FxHashSet<[Stem; QUOTED_WORDS]>,
    /// The longer words of the title, by their numbers, without their endings.
    pub title_roots: Vec<(usize, String)>,
    word_numbers: FxHashMap<Stem, usize>,
    mention_numbers: FxHashMap<&'t str, usize>,
}

impl<'t> Report<'t> {
    pub fn read(text: &'t str) -> Report<'t> {
        let (mut report, mut is_fenced) = (Report::default(), false);
        for text in text.trim().lines() {
            let is_fence = ["```", "~~~"].iter().any(|it| text.trim_start().starts_with(it));
            is_fenced ^= is_fence && text.matches("```").count() < 2;
            let text = if is_fence && !text.trim().contains(' ') { "" } else { text };
            let line = Line { text, is_code: is_fenced || PROMPTS.iter().any(|it| text.starts_with(it)) };
            report.add_words(&line);
            report.add_mentions(&line);
            report.lines.push(line);
        }
        let title = report.words.iter().take_while(|it| it.is_in_title).take(MAX_ROOTS);
        report.title_roots = title
            .map(|it| words::root(&it.text.to_lowercase()))
            .enumerate()
            .filter(|it| it.1.len() >= MIN_ROOT_BYTES)
            .collect();
        report
    }

    pub fn word(&self, stem: Stem) -> Option<usize> {
        self.word_numbers.get(&stem).copied()
    }

    pub fn mention(&self, text: &str) -> Option<usize> {
        self.mention_numbers.get(text).copied()
    }

    /// The numbers of the words that a name or a path has, and how many words it has in all.
    pub fn words_of(&self, text: &str) -> (Vec<usize>, usize) {
        let stems = words::parts(text).filter_map(Stem::of).sorted_unstable().dedup().collect_vec();
        (stems.iter().filter_map(|&it| self.word(it)).collect(), stems.len())
    }

    /// Near 1 for a few words, and near 0 for a whole report.
    pub fn shortness(&self) -> f32 {
        1.0 / (1.0 + self.words.len() as f32 / SHORT_WORDS)
    }

    /// Whether it asks for tests, and does not just speak of one.
    pub fn wants_tests(&self) -> bool {
        let [Line { text, .. }] = self.lines[..] else { return false };
        let padded = format!(" {} ", words::parts(text).join(" ").to_lowercase());
        vocabulary::ASKING_FOR_TESTS.iter().any(|it| padded.contains(it))
    }

    fn add_words(&mut self, line: &Line<'t>) {
        let (is_in_title, mut numbers) = (self.lines.is_empty(), Vec::new());
        for identifier in words_in(line.text, 0..line.text.len()).map(|it| &line.text[it]) {
            for text in words::parts(identifier) {
                let is_prose = !line.is_code && text == identifier;
                let Some(stem) = (if is_prose { vocabulary::stem(text) } else { Stem::of(text) }) else {
                    continue;
                };
                let number = *self.word_numbers.entry(stem).or_insert(self.words.len());
                if number == self.words.len() {
                    self.words.push(Word { text, stem, is_in_title, count: 0.0 });
                }
                self.words[number].count += if line.is_code { IN_CODE } else { 1.0 };
                numbers.push(number);
            }
        }
        numbers.array_windows().for_each(|&pair| _ = self.pairs.entry(pair).or_insert(is_in_title));
        self.quotations.extend(numbers.array_windows().map(|run| run.map(|it| self.words[it].stem)));
    }

    fn add_mentions(&mut self, line: &Line<'t>) {
        let is_in_title = self.lines.is_empty();
        for range in words_in(line.text, 0..line.text.len()) {
            let (before, text, after) =
                (&line.text[..range.start], &line.text[range.clone()], &line.text[range.end..]);
            let is_proper =
                text.starts_with(char::is_uppercase) && !before.is_empty() && !before.ends_with(". ");
            let is_marked =
                ["`", ".", "::", "->", "--"].iter().any(|it| before.ends_with(it)) || after.starts_with('(');
            let is_code = line.is_code
                || is_marked
                || is_proper
                || text.contains('_')
                || words::parts(text).nth(1).is_some();
            if !(is_code || is_in_title && vocabulary::stem(text).is_some()) {
                continue;
            }
            let number = *self.mention_numbers.entry(text).or_insert(self.mentions.len());
            if number == self.mentions.len() {
                self.mentions.push(Mention { text, is_in_title, count: 0.0 });
            }
            self.mentions[number].count += f32::from(is_code) * if line.is_code { 1.0 } else { 2.0 };
        }
    }
}

impl Word<'_> {
    /// How much the text insists on it.
    pub fn stress(&self) -> f32 {
        self.count.ln_1p() + IN_TITLE * f32::from(self.is_in_title)
    }
}

impl Mention<'_> {
    /// As something that code spells. A plain word of the title has none.
    pub fn stress(&self) -> f32 {
        (1.0 + f32::from(self.is_in_title)) * self.count.ln_1p()
    }

    /// As the name of a symbol.
    pub fn stress_as_name(&self) -> f32 {
        (1.0 + f32::from(self.is_in_title)) * (self.count + f32::from(self.is_in_title)).ln_1p()
    }
}
