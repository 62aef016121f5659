//! Searches the files that cgd does not parse, as ripgrep would.

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::SearcherBuilder;
use grep_searcher::sinks::UTF8;

use super::{pattern_of, quote};

pub struct PlainSearch(RegexMatcher);

impl PlainSearch {
    /// The text is taken as [`super::TextSearch`] takes it.
    pub fn new(text: &str) -> Result<PlainSearch, grep_regex::Error> {
        let ignores_case = !text.contains(char::is_uppercase);
        RegexMatcherBuilder::new().case_insensitive(ignores_case).build(&pattern_of(text)).map(PlainSearch)
    }

    /// The lines on which a match starts, each with its number.
    pub fn lines(&self, text: &str, max_bytes: usize) -> Vec<(u32, String)> {
        let mut found = Vec::new();
        // Matches on lines that touch come as one block.
        let sink = UTF8(|first, block| {
            let (mut line, mut start, mut ends) =
                (first as u32, 0, memchr::memchr_iter(b'\n', block.as_bytes()).peekable());
            let searched = self.0.find_iter(block.as_bytes(), |at| {
                while let Some(end) = ends.next_if(|&end| end < at.start()) {
                    (line, start) = (line + 1, end + 1);
                }
                if found.last().is_none_or(|(last, _)| *last != line) {
                    found.push((
                        line,
                        quote(
                            block[start..].lines().next().unwrap_or_default(),
                            at.start() - start,
                            max_bytes,
                        ),
                    ));
                }
                true
            });
            Ok(searched.is_ok())
        });
        let mut searcher = SearcherBuilder::new().multi_line(true).bom_sniffing(false).build();
        searcher.search_slice(&self.0, text.as_bytes(), sink).expect("text in memory is read whole");
        found
    }
}
