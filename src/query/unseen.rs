//! The places that spell a symbol's name, and that are neither bound to it nor to anything else.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::text::quote;
use crate::facts::leftovers::{Shape, Word, bare, is_in_word};
use crate::facts::{Flags, Name, Position};
use crate::index::{DeclRef, File, Snapshot};
use crate::paths::shared_folders;
use crate::project::{Project, Stale, Texts};
use crate::protocol::Selection;
use crate::protocol::unlisted::{Unlisted, UnseenPlace, Why};
use crate::resolve::{Doubt, Resolver, Symbol, last_part, may_meet, testing, uses_of};
use crate::source::Unparsed;

const PLACES_SHOWN: usize = 5;
const MAX_QUOTED_BYTES: usize = 120;

/// What is known of a symbol, which the tree that is searched may no longer have.
pub struct Sought<'s> {
    pub label: Option<String>,
    /// The word that stands for it in text.
    word: &'static str,
    /// The name of the type that holds it.
    holder: Option<Name>,
    is_data: bool,
    /// Whether only its own file can name it.
    is_confined: bool,
    home: &'s File,
}

#[derive(Clone)]
struct Place<'a> {
    sought: &'a Sought<'a>,
    path: Arc<str>,
    /// `None` stands for `count` lines of a file that is not parsed.
    line: Option<u32>,
    count: usize,
    why: Why,
    likelihood: u8,
}

/// Gathers the places of one tree, for one symbol or several.
pub struct Search<'a> {
    project: &'a Project,
    snapshot: &'a Snapshot,
    texts: Texts<'a>,
    selection: &'a Selection,
    places: Vec<Place<'a>>,
}

/// Runs on the current rayon pool. The selection's prefix must be in normal form.
pub fn of(
    project: &Project,
    snapshot: &Snapshot,
    symbol: &Symbol,
    selection: &Selection,
) -> Result<Unlisted, Stale> {
    let (resolver, uses) = (Resolver::new(snapshot), uses_of(snapshot, symbol));
    let sought = Sought::new(&resolver, symbol);
    let mut search = Search::new(project, snapshot, selection);
    if resolver.is_called_implicitly(symbol) {
        search.add_implicit(&sought, snapshot.decl(symbol.primary).position.line);
    }
    uses.doubts.iter().for_each(|doubt| search.add_doubt(&sought, snapshot.file(doubt.file), doubt));
    search.add_words(&sought);
    search
        .finish(uses.found.iter().map(|it| (&*snapshot.file(it.edge.file).path, it.edge.site.position.line)))
}

impl<'s> Sought<'s> {
    pub fn new(resolver: &Resolver<'s>, symbol: &Symbol) -> Sought<'s> {
        let (home, holder) =
            (resolver.file(symbol.primary.file), Name::existing(last_part(&symbol.container)));
        let is_constructor = resolver.decl(symbol.primary).has(Flags::CONSTRUCTOR);
        let own = symbol.name.as_str();
        let word = match home.language().regions {
            // A component goes by the name of its file.
            Some(_) if home.language().lexicon.keywords.has(own) => {
                Name::new(crate::paths::file_name(&home.path).split('.').next().unwrap_or(own)).as_str()
            }
            _ => holder.filter(|_| is_constructor).map_or(own, Name::as_str),
        };
        let holder = holder.filter(|it| !it.is_empty());
        Sought {
            label: None,
            word: bare(word),
            holder,
            is_data: symbol.kind.is_data(),
            is_confined: is_of_one_test(resolver, symbol.primary),
            home,
        }
    }

    /// A key can name only data.
    fn may_have(&self, shape: Shape) -> bool {
        self.is_data || !shape.contains(Shape::KEY)
    }

    fn likelihood(&self, shape: Shape) -> u8 {
        let form = match shape {
            _ if shape.contains(Shape::KEY) => 1,
            _ if shape.contains(Shape::CALLED) && !self.is_data || shape.contains(Shape::MEMBER) => 5,
            _ => 3,
        };
        form - u8::from(shape.contains(Shape::IN_STRING))
    }

    /// Code that names the type around a member, or lies beside it, more likely means that member.
    fn affinity(&self, file: &File) -> u8 {
        2 * u8::from(file.path == self.home.path || self.holder.is_some_and(|it| file.outline().mentions(it)))
    }
}

impl<'a> Search<'a> {
    pub fn new(project: &'a Project, snapshot: &'a Snapshot, selection: &'a Selection) -> Search<'a> {
        Search { project, snapshot, texts: project.texts(snapshot), selection, places: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn add_implicit(&mut self, sought: &'a Sought, line: u32) {
        let (path, why) = (sought.home.path.clone(), Why::Implicit);
        self.places.push(Place { sought, path, line: Some(line), count: 1, why, likelihood: u8::MAX });
    }

    pub fn add_doubt(&mut self, sought: &'a Sought, file: &File, doubt: &Doubt) {
        let likelihood = 3 + 2 * u8::from(doubt.is_call != sought.is_data) + u8::from(doubt.is_candidate);
        self.add_in_source(sought, file, doubt.position.line, Why::Unbound, likelihood);
    }

    /// The places that have no site: in strings, in code that no extractor read, and in other files.
    pub fn add_words(&mut self, sought: &'a Sought) {
        if !sought.word.chars().all(is_in_word) {
            return;
        }
        let word = Word::of(sought.word);
        for file in self.snapshot.files_leaving(word) {
            for (line, shape) in file.outline().leftovers.of(word).filter(|it| sought.may_have(it.1)) {
                let why = if shape.contains(Shape::IN_STRING) { Why::String } else { Why::Unbound };
                // A script may hand a name to a program as a bare word.
                if why == Why::String
                    || may_meet(file, sought.home)
                    || file.rules().is_light() && is_compound(sought.word)
                {
                    self.add_in_source(sought, file, line, why, sought.likelihood(shape));
                }
            }
        }
        let unread = self
            .texts
            .spelling(word)
            .filter(|(path, _, shape)| sought.may_have(*shape) && self.selects(sought, path));
        let place = |(path, count, shape): (&Arc<str>, u32, Shape)| {
            let (path, likelihood) = (path.clone(), sought.likelihood(shape));
            Place { sought, path, line: None, count: count as usize, why: Why::Unread, likelihood }
        };
        let places = unread.map(place).collect_vec();
        self.places.extend(places);
    }

    fn add_in_source(&mut self, sought: &'a Sought, file: &File, line: u32, why: Why, likelihood: u8) {
        let is_in_test =
            || testing::holds_place(&Resolver::new(self.snapshot), file, Position { line, column: 0 });
        if self.selects(sought, &file.path) && !(self.selection.exclude_tests && is_in_test()) {
            let (path, likelihood) = (file.path.clone(), likelihood + sought.affinity(file));
            self.places.push(Place { sought, path, line: Some(line), count: 1, why, likelihood });
        }
    }

    fn selects(&self, sought: &Sought, path: &str) -> bool {
        let Selection { path_prefix, exclude_tests, .. } = self.selection;
        (!sought.is_confined || *sought.home.path == *path)
            && path.starts_with(path_prefix.as_deref().unwrap_or_default())
            && !(*exclude_tests && self.snapshot.languages().is_test_path(path))
    }

    /// `listed` are the lines that the answer has already.
    pub fn finish<'l>(mut self, listed: impl Iterator<Item = (&'l str, u32)>) -> Result<Unlisted, Stale> {
        if self.places.is_empty() {
            return Ok(Unlisted::default());
        }
        let (limit, listed) =
            (self.selection.unseen_limit.unwrap_or(PLACES_SHOWN), listed.collect::<FxHashSet<_>>());
        let mut places = std::mem::take(&mut self.places);
        places.retain(|it| {
            it.why == Why::Implicit || it.line.is_none_or(|line| !listed.contains(&(&*it.path, line)))
        });
        places.sort_by_cached_key(order);
        let mut met = FxHashSet::default();
        places.retain(|it| {
            met.insert((it.path.clone(), it.line, it.sought.word, it.line.is_none().then_some(it.likelihood)))
        });
        let total: usize = places.iter().map(|it| it.count).sum();
        places.truncate(limit);

        let mut shown = Vec::new();
        for place in places.iter().unique_by(|it| (&it.path, it.line, it.sought.word)) {
            match (place.line, self.snapshot.file_at(&place.path)) {
                (Some(line), Some(file)) => {
                    let source = self.project.source(file)?;
                    let text = source.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
                    shown.push((
                        place.clone(),
                        quote(text, text.find(place.sought.word).unwrap_or(0), MAX_QUOTED_BYTES),
                    ));
                }
                _ => shown.extend(self.lines_of(place, limit)),
            }
        }
        shown.sort_by_cached_key(|it| order(&it.0));
        let row = |(Place { sought, path, line, why, .. }, text): (Place, String)| UnseenPlace {
            path: path.to_string(),
            line: line.unwrap_or(1),
            why,
            text,
            symbol: sought.label.clone(),
        };
        let unseen = shown.into_iter().take(limit).map(row).collect_vec();
        // A line that has the word both as a key and as a value was counted twice.
        let unseen_total = if unseen.len() < limit { unseen.len() } else { total.max(limit) };
        Ok(Unlisted { unseen, unseen_total, ..Unlisted::default() })
    }

    /// The likeliest lines of a file that is not parsed.
    fn lines_of(&self, file: &Place<'a>, limit: usize) -> Vec<(Place<'a>, String)> {
        let (Some(format), Some(text)) = (Unparsed::at(&file.path), self.texts.read(&file.path)) else {
            return Vec::new();
        };
        let sought = file.sought;
        let best_on = |(number, line): (u32, &str)| {
            let own = format
                .words(line)
                .filter(|(word, shape)| line[word.clone()] == *sought.word && sought.may_have(*shape));
            let (word, shape) = own.max_by_key(|it| it.1)?;
            let place = Place { line: Some(number), likelihood: sought.likelihood(shape), ..file.clone() };
            Some((place, quote(line, word.start, MAX_QUOTED_BYTES)))
        };
        let lines =
            (1..).zip(text.lines()).filter(|(_, line)| line.contains(sought.word)).filter_map(best_on);
        lines.k_smallest_by_key(limit, |it| (Reverse(it.0.likelihood), it.0.line)).collect()
    }
}

/// Whether a word is made of several, as no plain word is.
fn is_compound(word: &str) -> bool {
    crate::facts::words::parts(word).nth(1).is_some()
}

fn order(place: &Place) -> impl Ord + use<> {
    let nearness = shared_folders(&place.path, &place.sought.home.path);
    (Reverse(place.likelihood), place.why, Reverse(nearness), place.path.clone(), place.line)
}

/// Whether a test declares it inside a function or a value of its own, as it does a mock.
fn is_of_one_test(resolver: &Resolver, decl: DeclRef) -> bool {
    let is_inside_code = |it: DeclRef| {
        let holder = resolver.decl(it);
        holder.kind.is_function() || holder.kind.is_data() || !holder.is_listed() && holder.kind.is_class()
    };
    let mut around = std::iter::successors(resolver.parent(decl), |&it| resolver.parent(it));
    let is_exported = around
        .clone()
        .last()
        .is_some_and(|it| resolver.decl(it).has(Flags::EXPORTED) && !resolver.decl(it).kind.is_function());
    resolver.file(decl.file).has_test_path && !is_exported && around.any(is_inside_code)
}
