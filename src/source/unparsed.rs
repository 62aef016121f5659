//! Which words of a file that cgd does not parse may be uses of code, as against prose.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::facts::leftovers::{Leftovers, Shape, Word, words_in};
use crate::index::language::conventions::Words;
use crate::paths::{file_name, folder};

const PROSE: Words = Words(
    "*.md *.markdown *.rst *.adoc *.asciidoc *.org *.tex *.bib *.texi *.pod *.rdoc *.dox *.man *.1 *.3 *.5 *.7 *.8 \
     .git* .mailmap .*ignore codeowners",
);
/// What a program wrote, and what cannot name code.
const NO_CODE: Words = Words(
    "*.patch *.diff *.po *.pot *.log *.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json *.sum *.resolved \
     npm-shrinkwrap.json *.map *.snap *.min.js *.svg *.css *.scss *.sass *.less compile_commands.json",
);
const PROSE_STEMS: Words =
    Words("readme changelog changes history news authors contributors license licence copying notice todo");
/// Prose, but for the lines that a template fills in.
const LETTERS: Words = Words("*.txt *.mdx");
const MANUAL_FOLDERS: Words = Words("doc docs documentation apidocs javadoc");
const BUILD_SCRIPTS: Words = Words("cmakelists.txt entry_points.txt");
/// Formats in which a name before `:` or `=` is a key, and no label or definition.
const KEYED: Words =
    Words("*.json *.jsonc *.json5 *.yml *.yaml *.toml *.ini *.cfg *.conf *.properties *.html *.htm *.xml");
const COMMENT_MARKS: [&str; 12] =
    ["# ", "##", "//", "/*", "* ", "-- ", ";", "<!--", "{#", "{{!", "% ", "dnl "];
/// So many plain words in a row make a sentence.
const SENTENCE_WORDS: usize = 5;
const NEARBY_BYTES: usize = 48;

#[derive(Clone, Copy)]
pub struct Unparsed {
    is_letter: bool,
    has_keys: bool,
}

/// Whether a file is written for people alone, so that no test can depend on it.
pub fn is_prose(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    PROSE.has(&name) || PROSE_STEMS.has(name.trim_end_matches(".txt"))
}

impl Unparsed {
    /// `None` for a file in which nothing is a use.
    pub fn at(path: &str) -> Option<Unparsed> {
        let name = file_name(path).to_ascii_lowercase();
        let is_prose = NO_CODE.has(&name) || is_prose(path);
        let is_manual = name.ends_with(".html") && folder(path).split('/').any(|it| MANUAL_FOLDERS.has(it));
        (!is_prose).then(|| Unparsed {
            is_letter: is_manual || LETTERS.has(&name) && !BUILD_SCRIPTS.has(&name),
            has_keys: KEYED.has(&name),
        })
    }

    /// For each word, how many lines have it as a key and how many otherwise, each with its likeliest shape.
    pub fn count(self, text: &str) -> Leftovers {
        let mut counts = FxHashMap::<(Word, bool), (u32, usize, Shape)>::default();
        for (number, line) in (1..).zip(text.lines()) {
            for (word, shape) in self.words(line) {
                let (count, last, best) =
                    counts.entry((Word::of(&line[word]), shape == Shape::KEY)).or_default();
                *count += u32::from(std::mem::replace(last, number) != number);
                *best = shape.max(*best);
            }
        }
        counts.into_iter().map(|((word, _), (count, _, shape))| (word, count, shape)).collect()
    }

    pub fn words(self, line: &str) -> impl Iterator<Item = (Range<usize>, Shape)> {
        let start = line.trim_start();
        let is_filled_in =
            || ["{{", "{%", "${", "<%"].iter().any(|it| line.contains(it)) || start.starts_with("import ");
        let is_code =
            !COMMENT_MARKS.iter().any(|it| start.starts_with(it)) && (!self.is_letter || is_filled_in());
        words_in(line, 0..if is_code { line.len() } else { 0 }).filter_map(move |word| {
            let before = &line[line.ceil_char_boundary(word.start.saturating_sub(NEARBY_BYTES))..word.start];
            let after = &line[word.end..line.floor_char_boundary(word.end + NEARBY_BYTES)];
            let is_tag = (before.ends_with('<') || before.ends_with("</"))
                && line[word.clone()].starts_with(char::is_lowercase);
            let is_joined = |one: &str| one.starts_with('-') && one[1..].starts_with(char::is_alphabetic);
            let mut shape = Shape::at(line, &word);
            shape.set(Shape::KEY, self.has_keys && shape.contains(Shape::KEY));
            let is_prose = || {
                shape.is_empty()
                    && (is_joined(after)
                        || plain_words(before.rsplit(' ')) + plain_words(after.split(' '))
                            >= SENTENCE_WORDS - 1)
            };
            (!is_tag && !is_prose()).then_some((word, shape))
        })
    }
}

/// How many plain words there are next to a word. The first part is what touches the word itself.
fn plain_words<'t>(mut parts: impl Iterator<Item = &'t str>) -> usize {
    let is_plain =
        |word: &&str| !word.is_empty() && word.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
    let touches = parts.next().is_some_and(|it| it.len() > 1);
    if touches { 0 } else { parts.take(SENTENCE_WORDS).take_while(is_plain).count() }
}
