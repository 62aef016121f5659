//! The words of a sentence that say nothing of its subject.

use crate::facts::words::Stem;

/// Words that make a sentence a question about code, whatever its subject.
const FRAMING: [&str; 22] = [
    "actually",
    "code",
    "codebase",
    "defined",
    "explain",
    "function",
    "gets",
    "happen",
    "happens",
    "implementation",
    "implemented",
    "implements",
    "logic",
    "look",
    "please",
    "responsible",
    "tell",
    "used",
    "uses",
    "way",
    "work",
    "works",
];

/// In a name they have a meaning, but not in a sentence.
const LINKING: [&str; 12] = [
    "after", "before", "between", "even", "only", "since", "still", "through", "under", "until", "while",
    "without",
];

pub const ASKING_FOR_TESTS: [&str; 7] =
    [" tests of ", " tests for ", " tests that ", " test for ", " which test", " what test", " tested "];

/// Of a word that stands alone in a sentence. `None` if it says nothing of the subject.
pub fn stem(word: &str) -> Option<Stem> {
    let lower = &*word.to_lowercase();
    Stem::of(word).filter(|_| !FRAMING.contains(&lower) && !LINKING.contains(&lower))
}
