//! The `working-tree-encoding` attribute, by which git checks a file out in another encoding than it stores.

use std::sync::Arc;

use super::IgnoreFile;

const ATTRIBUTE: &str = "working-tree-encoding";

/// A line of an attributes file that speaks of the encoding.
#[derive(Debug)]
pub struct EncodingRule {
    pattern: IgnoreFile,
    /// `None` where the line takes an encoding back.
    encoding: Option<Arc<str>>,
    /// Whether it wins over the rules in the tree, as the repository's private ones do.
    pub is_final: bool,
}

impl EncodingRule {
    /// `place` makes a pattern apply where the file does.
    pub fn all_in(text: &str, place: impl Fn(&str) -> IgnoreFile) -> Vec<EncodingRule> {
        let rule = |line: &str| {
            let (pattern, attributes) = match line.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"')?,
                None => line.split_once(char::is_whitespace)?,
            };
            let mut states = attributes.split_whitespace().rev().map(|it| it.trim_start_matches(['-', '!']));
            let encoding = states.find_map(|it| it.strip_prefix(ATTRIBUTE))?.strip_prefix('=').map(Arc::from);
            Some(EncodingRule { pattern: place(pattern), encoding, is_final: false })
        };
        text.lines().map(str::trim).filter_map(rule).collect()
    }
}

/// `rules` are weakest first.
pub(super) fn encoding_of(rules: &[Arc<EncodingRule>], path: &str) -> Option<Arc<str>> {
    let matching = rules.iter().filter(|rule| rule.pattern.ignores(path, false) == Some(true));
    matching.max_by_key(|rule| rule.is_final)?.encoding.clone()
}
