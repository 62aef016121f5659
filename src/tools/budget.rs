//! Token budgets. A budget bounds the whole text sent, as `cl100k_base` counts it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::protocol::{Code, Error};

/// For `#[serde(default = "number::<DEFAULT_TOKENS>")]`.
pub const DEFAULT_TOKENS: usize = 2000;
/// For `#[schemars(range(max = MAX_TOKENS))]`.
pub const MAX_TOKENS: usize = 8000;

/// No token of the encoding is longer.
const LONGEST_TOKEN_BYTES: usize = 128;
/// The encoder's pattern overflows its stack on a long run of one class of character.
const LONGEST_RUN_BYTES: usize = 4096;

/// The value of `max_tokens`.
#[derive(Clone, Copy, Debug)]
pub struct Budget(pub usize);

impl Budget {
    /// What no answer passes unless it is asked to: hosts cut longer ones.
    pub const UNASKED: Budget = Budget(10_000);

    /// This one, unless the caller gave a limit of its own.
    pub fn unless_given<T>(self, limit: Option<T>) -> Budget {
        if limit.is_some() { Budget(usize::MAX) } else { self }
    }

    pub fn meter(self) -> Meter {
        Meter { budget: self, known: FxHashMap::default() }
    }

    /// The fullest answer that fits. `render(kept)` is the whole text with that many of `parts` kept,
    /// and must say so itself when some are left out. With none kept it is the least answer.
    pub fn fit(self, parts: usize, mut render: impl FnMut(usize) -> String) -> Result<String, Error> {
        self.meter().most(parts, &mut render).map(render)
    }

    fn exceeded(self, least: &str) -> Error {
        let advice = match Budget(MAX_TOKENS).meter().measure(least) {
            Some(_) => format!("it takes {}, so raise max_tokens", count(least)),
            None => format!("nor can the most, {MAX_TOKENS}, so ask a narrower question"),
        };
        Error::new(
            Code::BudgetExceeded,
            format!("max_tokens {} cannot hold the least answer; {advice}", self.0),
        )
    }
}

/// Measures versions of one answer, and encodes each of their lines once.
pub struct Meter {
    budget: Budget,
    known: FxHashMap<Box<str>, usize>,
}

impl Meter {
    /// An upper bound on the text's tokens, if the text fits. It is exact unless the text has no more
    /// bytes than the budget has tokens, which spares most answers the loading of the encoding.
    pub fn measure(&mut self, text: &str) -> Option<usize> {
        let Budget(most) = self.budget;
        if text.len() <= most {
            return Some(text.len());
        }
        if text.len() > most * LONGEST_TOKEN_BYTES {
            return None;
        }
        whole_lines(text)
            .try_fold(0, |tokens, line| Some(tokens + self.count(line)).filter(|&sum| sum <= most))
    }

    fn count(&mut self, line: &str) -> usize {
        let known = self.known.get(line).copied();
        known.unwrap_or_else(|| *self.known.entry(line.into()).or_insert(count(line)))
    }

    /// How many parts [`Budget::fit`] keeps.
    pub fn most(&mut self, parts: usize, mut render: impl FnMut(usize) -> String) -> Result<usize, Error> {
        if self.measure(&render(parts)).is_some() {
            return Ok(parts);
        }
        let least = render(0);
        self.measure(&least).ok_or_else(|| self.budget.exceeded(&least))?;
        let (mut fits, mut too_many) = (0, parts);
        while too_many - fits > 1 {
            // Growing from below never renders much more than the budget holds.
            let kept = fits.midpoint(too_many).min(2 * fits + 16);
            match self.measure(&render(kept)) {
                Some(_) => fits = kept,
                None => too_many = kept,
            }
        }
        Ok(fits)
    }
}

/// Cuts a text where no token can span the cut: before each line, unless it is blank and so joins the break
/// above it.
fn whole_lines(text: &str) -> impl Iterator<Item = &str> {
    let has_text = |&start: &usize| {
        let rest = text[start..].trim_start_matches([' ', '\t']);
        rest.starts_with(|first: char| !first.is_whitespace())
    };
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1).filter(has_text);
    [0].into_iter().chain(starts).chain([text.len()]).tuple_windows().map(|(start, end)| &text[start..end])
}

/// Exact, but for a text with a run that must be cut: a token is then added for each cut.
fn count(text: &str) -> usize {
    let encoding = tiktoken_rs::cl100k_base_singleton();
    let class = |character: char| (character.is_whitespace(), character.is_alphanumeric());
    let (mut tokens, mut counted, mut run_start, mut run_class) = (0, 0, 0, (false, false));
    for (offset, character) in text.char_indices() {
        if class(character) != run_class {
            (run_start, run_class) = (offset, class(character));
        } else if offset - run_start >= LONGEST_RUN_BYTES {
            tokens += encoding.count_ordinary(&text[counted..offset]) + 1;
            (counted, run_start) = (offset, offset);
        }
    }
    tokens + encoding.count_ordinary(&text[counted..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fullest_answer_that_fits_is_chosen() {
        let render = |kept: usize| format!("rows:{}", " word".repeat(kept));
        assert_eq!(Budget(100).fit(5000, render), Ok(render(98)));
        assert_eq!(Budget(100).fit(7, render), Ok(render(7)));
        assert_eq!(Budget(1).fit(7, render).unwrap_err().code, Code::BudgetExceeded);
    }

    #[test]
    fn lines_counted_apart_add_up_to_the_whole() {
        let pieces = ["\n", "\r", " ", "\t", "\u{a0}", "};", "word", "'s", "12"];
        for text in (0..5).map(|_| pieces).multi_cartesian_product().map(|pieces| pieces.concat()) {
            assert_eq!(whole_lines(&text).map(count).sum::<usize>(), count(&text), "{text:?}");
        }
    }

    #[test]
    fn a_million_spaces_are_measured() {
        assert_eq!(Budget(DEFAULT_TOKENS).meter().measure(&" ".repeat(1_000_000)), None);
        assert!(count(&" ".repeat(1_000_000)) >= 1_000_000 / LONGEST_TOKEN_BYTES);
    }
}
