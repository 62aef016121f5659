//! Whether a string in the source can have made a message. The placeholders of all languages are
//! taken in any, since a library may bring its own.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::index::language::lexicon::{Passage, PassageKind};

/// Stands in a format for a value.
const HOLE: char = '\0';
/// Shorter words are in too many strings to select any.
const MIN_WORD_LETTERS: usize = 3;

/// An escape, a doubled `%` or brace, or a placeholder: printf's, or one in braces.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let printf = r"%(\(\w+\)|\d+\$)?[-+#0']*[\d*]*(\.[\d*]*)?(hh|ll|[hlLjzt])?[A-Za-z\x00]";
    let braces = r"\$?\{([^{}]|\{[^{}]*\})*\}";
    Regex::new(&format!(r"(?s)\\.|%%|\{{\{{|\}}\}}|{printf}|{braces}")).expect("the pattern is valid")
});

/// What joins two strings into one text: nothing, an operator, or those with a value or a macro between.
static JOINT: LazyLock<Regex> = LazyLock::new(|| {
    let value = r"([\w.:*&\[\]\s]|->|\([^()]*\))+";
    let pattern = format!(r"^[\s\\]*((\+|<<)((?<value>{value})(\+|<<))?|(?<macro>[A-Z]\w+))?[\s\\]*$");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// The runs of strings that each make one text.
pub fn joined<'p>(source: &'p str, passages: &'p [Passage]) -> impl Iterator<Item = &'p [Passage]> {
    let is_string = |passage: &Passage| passage.kind == PassageKind::String;
    let continues = move |one: &Passage, next: &Passage| {
        is_string(one) && is_string(next) && JOINT.is_match(&source[one.whole.end..next.whole.start])
    };
    passages.chunk_by(continues).filter(move |run| is_string(&run[0]))
}

/// The text that a run of strings gives, in the parts that lie between its values.
pub struct Format(Vec<String>);

impl Format {
    pub fn read(source: &str, strings: &[Passage]) -> Format {
        let mut written = source[strings[0].content.clone()].to_owned();
        for (one, next) in strings.iter().tuple_windows() {
            let joint = JOINT.captures(&source[one.whole.end..next.whole.start]);
            if joint.is_some_and(|joint| joint.name("value").or(joint.name("macro")).is_some()) {
                written.push(HOLE);
            }
            written.push_str(&source[next.content.clone()]);
        }
        let cooked = MARK.replace_all(&written, |mark: &regex::Captures| match &mark[0] {
            "\\n" | "\\t" | "\\r" => " ".into(),
            "\\\n" | "\\\r" => String::new(),
            "%%" | "{{" | "}}" => mark[0][1..].into(),
            escape if escape.starts_with('\\') => escape[1..].into(),
            _ => HOLE.to_string(),
        });
        Format(cooked.split(HOLE).map(fold_spaces).collect())
    }

    pub fn parts(&self) -> &[String] {
        &self.0
    }
}

/// A text that a program may have printed. It may have more around it, or be cut at either end.
pub struct Message(String);

impl Message {
    pub fn new(text: &str) -> Message {
        Message(fold_spaces(text))
    }

    /// None for a text of one word, which no format is needed to explain.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let is_phrase = !self.0.chars().all(|character| character.is_alphabetic() || character == '_');
        let words = self.0.split(|character: char| !character.is_alphabetic());
        words.filter(move |word| is_phrase && letters(word) >= MIN_WORD_LETTERS)
    }

    /// How many of its letters a format accounts for, if that is too many for chance.
    pub fn explained_by(&self, format: &Format) -> Option<usize> {
        let (parts, all) = (format.parts(), letters(&self.0));
        let is_convincing = |&(evidence, is_whole): &(usize, bool)| match is_whole {
            true if parts.len() == 1 => evidence >= 8 && evidence * 2 >= all || evidence >= 14,
            true => evidence * 2 >= all || (evidence >= 6 && evidence * 6 >= all) || evidence >= 12,
            false => evidence >= 7 && evidence * 3 >= all,
        };
        let alignments = (0..parts.len()).filter_map(|first| self.align(&parts[first..], first == 0));
        alignments
            .filter(is_convincing)
            .map(|(evidence, _)| evidence)
            .max()
            .filter(|&it| it >= MIN_WORD_LETTERS)
    }

    /// Finds the parts in order. Gives their letters, and whether none of the format had to be left out.
    fn align(&self, parts: &[String], is_start: bool) -> Option<(usize, bool)> {
        let (first, others) = parts.split_first()?;
        let (mut evidence, mut rest, is_whole) = match find_words(&self.0, first) {
            Some((before, after)) if is_start || is_one_value(before) => (letters(first), after, is_start),
            _ if others.is_empty() => return None,
            _ => {
                let mut tails = first.char_indices().map(|(at, _)| &first[at..]);
                let (tail, after) = tails.find_map(|tail| Some((tail, self.0.strip_prefix(tail)?)))?;
                (letters(tail), after, false)
            }
        };
        for part in others {
            let Some((_, after)) = find_words(rest, part) else {
                let mut heads = part.char_indices().rev().map(|(at, _)| &part[..at]);
                let head = heads.find(|head| rest.ends_with(head)).unwrap_or_default();
                return is_one_value(&rest[..rest.len() - head.len()])
                    .then(|| (evidence + letters(head), false));
            };
            (evidence, rest) = (evidence + letters(part), after);
        }
        Some((evidence, is_whole))
    }
}

/// What stands before and after the first place where `part` is in `text` without splitting a word.
fn find_words<'t>(text: &'t str, part: &str) -> Option<(&'t str, &'t str)> {
    let splits =
        |one: &str, next: &str| one.ends_with(char::is_alphabetic) && next.starts_with(char::is_alphabetic);
    let places = text.match_indices(part).map(|(at, _)| (&text[..at], &text[at + part.len()..]));
    // A value may touch a part, as in `file%s`, so a split word is second best.
    let is_clean = |&(before, after): &(&str, &str)| !splits(before, part) && !splits(part, after);
    places.clone().find(is_clean).or_else(|| places.into_iter().next().filter(|_| part.contains(' ')))
}

fn is_one_value(text: &str) -> bool {
    !text.trim().contains(' ')
}

fn letters(text: &str) -> usize {
    text.chars().filter(|character| character.is_alphabetic()).count()
}

fn fold_spaces(text: &str) -> String {
    text.split_whitespace().join(" ")
}
