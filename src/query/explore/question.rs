//! Reads a query: the symbols and files that it names outright, and the words that describe the rest.

use itertools::Itertools;

use crate::facts::words::{self};
use crate::facts::{Flags, Kind};
use crate::index::File;
use crate::paths;
use crate::query::locate::{self, Purpose};
use crate::query::relevance::Report;
use crate::query::search::Provenance;
use crate::query::{Found, kinds, names};
use crate::resolve::Resolver;

/// Later names count only as words.
const MAX_NAMES: usize = 12;

/// A longer text is a report, in which a name is only a sign among others.
const MAX_TOKENS: usize = 32;

pub struct Question<'s> {
    pub report: Report<'s>,
    /// For each name, the symbols that have it, the likeliest first.
    pub named: Vec<Vec<Found<'s>>>,

    /// What is written like a name, but is that of no symbol and no file.
    pub unknown: Vec<String>,
    /// Whether there is nothing in it but names of symbols.
    pub is_only_names: bool,
}

impl<'s> Question<'s> {
    pub fn read(resolver: &Resolver<'s>, query: &'s str) -> Question<'s> {
        let tokens = query.split([' ', '\t', '\n', '\r', ',', ';']).filter(|it| !it.is_empty()).unique();
        let tokens = Some(tokens.collect_vec()).filter(|it| it.len() <= MAX_TOKENS).unwrap_or_default();
        let (mut named, mut are_all_names) = (Vec::new(), true);
        let mut unknown = Vec::new();
        for token in tokens {
            let bare = token.trim_matches(|it| "`'\"()[]{}?!".contains(it)).trim_end_matches(['.', ':']);
            let is_code = token.contains('`') || token.contains("()") || looks_like_code(bare);
            let in_files = files_named(resolver, bare);
            let symbols =
                if in_files.is_empty() { symbols_named(resolver, bare, is_code) } else { Vec::new() };
            are_all_names &= !symbols.is_empty();
            if is_code && symbols.is_empty() && in_files.is_empty() && is_plain_name(bare) {
                unknown.push(bare.to_owned());
            }

            named.extend((!symbols.is_empty()).then_some((is_code, symbols)));
        }
        // In a sentence, `open` is a word like any other.
        named.retain(|(is_code, _)| *is_code || are_all_names);
        Question {
            is_only_names: are_all_names && named.iter().any(|(is_code, _)| *is_code),
            report: Report::read(query),
            named: named.into_iter().map(|(_, symbols)| symbols).take(MAX_NAMES).collect(),
            unknown,
        }
    }

    /// How much of the question a line of source has: about the number of its words.
    pub fn overlap(&self, line: &str) -> f32 {
        self.report.words_of(line).0.len() as f32
    }
}

fn looks_like_code(token: &str) -> bool {
    let has_hump = token.chars().tuple_windows().any(|(one, next)| one.is_lowercase() && next.is_uppercase());
    has_hump
        || token.contains(['_', '.', ':', '$'])
        || (words::parts(token).count() > 1 && !token.contains('-'))
}

/// Neither a path, nor a number, nor an abbreviation such as `e.g`.
fn is_plain_name(token: &str) -> bool {
    token.len() > 3
        && !token.starts_with(char::is_numeric)
        && token.chars().all(|it| it.is_alphanumeric() || "_.:$".contains(it))
}

fn files_named<'s>(resolver: &Resolver<'s>, token: &str) -> Vec<&'s File> {
    let snapshot = resolver.snapshot();
    let Some(tail) = paths::join("", token) else { return Vec::new() };
    snapshot.paths().ending_in(&tail).filter_map(|path| snapshot.file_at(path)).collect()
}

fn symbols_named<'s>(resolver: &Resolver<'s>, token: &str, is_code: bool) -> Vec<Found<'s>> {
    let in_files = || {
        let (path, rest) = token.split_once(':')?;
        let (files, rest) = (files_named(resolver, path), rest.trim_start_matches(':'));
        let line = rest.parse().ok();
        let at_line = |line| {
            files.iter().flat_map(|file| locate::at_line(resolver, file, line, Purpose::Anything)).collect()
        };
        (!files.is_empty()).then(|| line.map_or_else(|| names::named(resolver, rest, Some(&files)), at_line))
    };
    let by_id = || Some(vec![Found::primary(resolver.snapshot(), resolver.symbol_with_id(token)?)]);
    let mut found = by_id().or_else(in_files).unwrap_or_else(|| names::named(resolver, token, None));
    found.retain(|each| !kinds::is_secondary(each.symbol.kind) && each.symbol.kind != Kind::Namespace);
    found.retain(|each| is_code || !each.symbol.kind.is_data());
    locate::prefer(&mut found, |each| !each.symbol.kind.is_data());
    locate::prefer(&mut found, |each| !each.decl.has(Flags::CONSTRUCTOR | Flags::DELETED));
    found.sort_by_cached_key(|each| (Provenance::of(resolver, each.at), !each.decl.is_definition()));
    found
}
