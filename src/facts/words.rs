//! The words of names and comments, and the stems by which a question meets them.

use std::cell::RefCell;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A longer run of letters is data.
const MAX_WORD_BYTES: usize = 32;
/// Stemming is slow and words repeat, so each thread remembers this many.
const STEMS_KEPT: usize = 28_000;

/// Words that say nothing of what code is for, in order.
const FILLERS: [&str; 84] = [
    "about", "against", "also", "am", "an", "and", "any", "are", "as", "at", "be", "because", "been",
    "being", "but", "by", "can", "could", "did", "do", "does", "doing", "done", "during", "each", "for",
    "from", "had", "has", "have", "here", "how", "if", "in", "into", "is", "it", "its", "just", "like",
    "many", "may", "me", "might", "much", "must", "my", "no", "not", "of", "on", "onto", "or", "our",
    "shall", "should", "so", "some", "such", "than", "that", "the", "their", "them", "then", "there",
    "these", "they", "this", "those", "to", "too", "was", "we", "were", "what", "when", "where", "which",
    "who", "why", "will", "with", "would",
];

/// What a stemmer does not know of English.
const IRREGULAR: [(&str, &str); 22] = [
    ("bound", "bind"),
    ("broken", "break"),
    ("built", "build"),
    ("caught", "catch"),
    ("children", "child"),
    ("chosen", "choose"),
    ("drawn", "draw"),
    ("found", "find"),
    ("freed", "free"),
    ("frozen", "freeze"),
    ("grown", "grow"),
    ("held", "hold"),
    ("hidden", "hide"),
    ("indices", "index"),
    ("kept", "keep"),
    ("made", "make"),
    ("ran", "run"),
    ("sent", "send"),
    ("shown", "show"),
    ("taken", "take"),
    ("thrown", "throw"),
    ("written", "write"),
];

/// A hash of a word without its case and its ending, so that `Parsed` meets `parsing`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stem(pub(super) [u8; 3]);

thread_local! {
    static STEMS: RefCell<FxHashMap<u64, Option<Stem>>> = RefCell::default();
}

impl Stem {
    /// `None` for a filler, a number or a lone letter.
    pub fn of(word: &str) -> Option<Stem> {
        if !(2..=MAX_WORD_BYTES).contains(&word.len()) || word.as_bytes()[0].is_ascii_digit() {
            return None;
        }
        STEMS.with_borrow_mut(|known| {
            if known.len() == STEMS_KEPT {
                known.clear();
            }
            *known.entry(xxh3_64(word.as_bytes())).or_insert_with(|| {
                let word = word.to_lowercase();
                let [first, second, third, ..] = xxh3_64(root(&word).as_bytes()).to_le_bytes();
                FILLERS.binary_search(&word.as_str()).is_err().then_some(Stem([first, second, third]))
            })
        })
    }
}

/// A word in lower case, without its ending.
pub fn root(word: &str) -> String {
    let word = IRREGULAR.iter().find(|(form, _)| *form == word).map_or(word, |(_, plain)| plain);
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The words of any text, with names taken apart: `parse`, `HTTP`, `Header` and `2` of `parseHTTPHeader2`.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let is_lower = |byte: &u8| byte.is_ascii_lowercase() || !byte.is_ascii();
    let run = move |from: usize, fits: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|it| fits(it)).count()
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = run(end, |byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        let capitals = run(start, u8::is_ascii_uppercase);
        end = match bytes.get(start)? {
            b'0'..=b'9' => run(start, u8::is_ascii_digit),
            _ if capitals - start <= 1 => run(capitals, is_lower),
            // The last capital of a run starts the next word.
            _ => capitals - usize::from(bytes.get(capitals).is_some_and(is_lower)),
        };
        Some(&text[start..end])
    })
}
