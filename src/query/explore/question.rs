//! Reads a query: the symbols and files that it names outright, and the words that describe the rest.

use itertools::Itertools;

use super::vocabulary;
use crate::facts::words::{self, Stem};
use crate::facts::{Flags, Kind};
use crate::index::File;
use crate::paths;
use crate::query::locate::{self, Purpose};
use crate::query::search::Provenance;
use crate::query::{Found, kinds, names};
use crate::resolve::Resolver;

/// Later words of a question are not read.
pub const MAX_WORDS: usize = 16;
/// Nor are later names.
pub const MAX_NAMES: usize = 12;

/// How well part of a name stands for a word: `auth` for "authentication", `parser` for "parse"…
const SHORTENED: f32 = 0.65;
/// …or `internshrstr` for "interned".
const BURIED: f32 = 0.5;
/// How well another word of like meaning does.
const SYNONYM: f32 = 0.55;

pub struct Question<'s> {
    pub words: Vec<Word>,
    /// For each name, the symbols that have it, the likeliest first.
    pub named: Vec<Vec<Found<'s>>>,
    pub files: Vec<&'s File>,
    /// What is written like a name, but is that of no symbol and no file.
    pub unknown: Vec<String>,
    /// Whether there is nothing in it but names of symbols.
    pub is_only_names: bool,
    pub wants_tests: bool,
    /// Whether it has more words or names than are read.
    pub is_cut: bool,
}

/// One word of a question, in each form that counts for it.
pub struct Word {
    pub forms: Vec<Form>,
}

pub struct Form {
    /// In lower case.
    text: String,
    /// What the word starts with, whatever its ending.
    root: String,
    pub stem: Stem,
    /// From 0 to 1.
    pub worth: f32,
}

impl<'s> Question<'s> {
    pub fn read(resolver: &Resolver<'s>, query: &str) -> Question<'s> {
        let tokens = query.split([' ', '\t', '\n', '\r', ',', ';']).filter(|it| !it.is_empty()).unique();
        let (mut named, mut files, mut are_all_names) = (Vec::new(), Vec::new(), true);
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
            files.extend(in_files);
            named.extend((!symbols.is_empty()).then_some((is_code, symbols)));
        }
        // In a sentence, `open` is a word like any other.
        named.retain(|(is_code, _)| *is_code || are_all_names);
        let words =
            words::parts(query).filter_map(Word::new).unique_by(|word| word.forms[0].stem).collect_vec();
        Question {
            is_cut: words.len() > MAX_WORDS || named.len() > MAX_NAMES,
            wants_tests: words.iter().any(|word| ["test", "spec"].contains(&word.forms[0].root.as_str())),
            is_only_names: are_all_names && named.iter().any(|(is_code, _)| *is_code),
            words: words.into_iter().take(MAX_WORDS).collect(),
            named: named.into_iter().map(|(_, symbols)| symbols).take(MAX_NAMES).collect(),
            files,
            unknown,
        }
    }

    /// How much of the question a line of source has: about the number of its words.
    pub fn overlap(&self, line: &str) -> f32 {
        self.words.iter().map(|word| word.worth_in(line)).sum()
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

impl Word {
    fn new(text: &str) -> Option<Word> {
        let lower = text.to_lowercase();
        let own = Form::new(vocabulary::regular(&lower), 1.0).filter(|_| !vocabulary::is_framing(&lower))?;
        let others = vocabulary::synonyms(own.stem).filter_map(|other| Form::new(other, SYNONYM));
        Some(Word { forms: std::iter::once(own).chain(others).collect() })
    }

    /// How well the best word of a name, a path or a line stands for this one, from 0 to 1.
    pub fn worth_in(&self, text: &str) -> f32 {
        words::parts(text).map(|part| self.worth_of(part)).fold(0.0, f32::max)
    }

    pub fn worth_of(&self, part: &str) -> f32 {
        self.forms.iter().map(|form| form.worth * form.likeness(part)).fold(0.0, f32::max)
    }
}

impl Form {
    fn new(text: &str, worth: f32) -> Option<Form> {
        let stemmed = words::root(text);
        let shared = text.bytes().zip(stemmed.bytes()).take_while(|(one, other)| one == other).count();
        // The stem of "applied" is "appli", which `apply` does not start with.
        let root = text[..text.floor_char_boundary(shared)].trim_end_matches('i');
        let root = if root.len() < 3 { text } else { root };
        Some(Form { stem: Stem::of(text)?, root: root.into(), text: text.into(), worth })
    }

    /// What any name that has the form holds.
    pub fn probe(&self) -> &str {
        &self.root[..self.root.ceil_char_boundary(3)]
    }

    fn likeness(&self, part: &str) -> f32 {
        let starts =
            |text: &[u8], head: &[u8]| text.get(..head.len()).is_some_and(|it| it.eq_ignore_ascii_case(head));
        let (bytes, root) = (part.as_bytes(), self.root.as_bytes());
        let is_own = self.worth == 1.0;
        if starts(bytes, self.probe().as_bytes()) {
            if Stem::of(part) == Some(self.stem) {
                return 1.0;
            }
            let is_longer = root.len() >= 4 && starts(bytes, root);
            if is_own && (is_longer || (part.len() >= 3 && starts(self.text.as_bytes(), bytes))) {
                return SHORTENED;
            }
        }
        let is_buried =
            is_own && root.len() >= 4 && bytes.windows(root.len()).any(|it| it.eq_ignore_ascii_case(root));
        if is_buried { BURIED } else { 0.0 }
    }
}
