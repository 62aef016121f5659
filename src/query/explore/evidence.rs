//! Finds where the words of a question stand: in names, containers, paths, comments and bodies.

use std::cell::LazyCell;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::question::{MAX_WORDS, Question, Word};
use crate::facts::{Decl, DeclId, Kind, Name, Topic};
use crate::index::{DeclRef, File, Snapshot};
use crate::query::kinds;
use crate::query::search::Provenance;
use crate::resolve::Resolver;

// How far a word in each place shows that a declaration is about it.
const NAME: f32 = 0.85;
const SUMMARY: f32 = 0.55;
const CONTAINER: f32 = 0.5;
const REMARK: f32 = 0.45;
const BODY: f32 = 0.4;
const PATH: f32 = 0.35;
const FILE_COMMENT: f32 = 0.2;

/// A body of this many lines has twice as many words by chance as a short one.
const LONG_BODY_LINES: f32 = 150.0;

/// For each word of a question, how surely something is about it, from 0 to 1.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Evidence(pub [f32; MAX_WORDS]);

pub struct Candidate {
    pub at: DeclRef,
    pub provenance: Provenance,
    /// What it has itself.
    pub own: Evidence,
    /// What it shares with its neighbours: its container and its file.
    pub setting: Evidence,
}

impl Evidence {
    fn of_text(words: &[Word], text: &str) -> Evidence {
        let mut evidence = Evidence::default();
        evidence.0.iter_mut().zip(words).for_each(|(each, word)| *each = word.worth_in(text));
        evidence
    }

    /// Takes the other as a second, independent reason.
    pub fn add(&mut self, other: &Evidence, weight: f32) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += (1.0 - *own) * other * weight);
    }

    fn raise(&mut self, word: usize, worth: f32) {
        self.0[word] = self.0[word].max(worth);
    }

    fn is_empty(&self) -> bool {
        *self == Evidence::default()
    }
}

/// Every declaration that has a word of the question itself or in its container, or is in a file that it
/// names. A prototype gives its doc comment to its definition. Runs on the current rayon pool.
pub fn candidates(snapshot: &Snapshot, question: &Question) -> Vec<Candidate> {
    let (words, catalog) = (&question.words[..], snapshot.catalog());
    let mut names = FxHashMap::<Name, Evidence>::default();
    for (number, word) in words.iter().enumerate() {
        for name in word.forms.iter().flat_map(|form| catalog.containing(form.probe())) {
            let worth = word.worth_in(&name);
            if worth > 0.0 {
                names.entry(name).or_default().raise(number, worth);
            }
        }
    }
    let named_files = question.files.iter().map(|file| file.id).collect_vec();
    let files = snapshot.files().collect_vec().into_par_iter();
    let ask = |resolver: &mut Resolver, file: &File| {
        in_file(resolver, file, words, &names, named_files.contains(&file.id))
    };
    let found: Vec<_> = files.map_init(|| Resolver::new(snapshot), ask).flatten_iter().collect();
    let (prototypes, mut found): (Vec<_>, Vec<_>) = found.into_iter().partition(|each| {
        let decl = snapshot.decl(each.at);
        decl.kind.is_function() && !decl.is_definition()
    });
    let mut places: FxHashMap<_, _> =
        found.iter().enumerate().map(|(place, each)| (each.at, place)).collect();
    for prototype in prototypes {
        let at = definition(snapshot, prototype.at).unwrap_or(prototype.at);
        let place = *places.entry(at).or_insert(found.len());
        match found.get_mut(place) {
            Some(defined) => (0..words.len()).for_each(|word| defined.own.raise(word, prototype.own.0[word])),
            None => found.push(Candidate { at, ..prototype }),
        }
    }
    found
}

/// The likely definition of a prototype. Making the symbol of each of thousands would cost far more.
fn definition(snapshot: &Snapshot, prototype: DeclRef) -> Option<DeclRef> {
    let declared = snapshot.decl(prototype);
    let namesakes = snapshot.entries(declared.name).iter();
    let namesakes = namesakes.filter(|entry| entry.scope == declared.scope && entry.kind.is_function());
    let defined = namesakes
        .map(|entry| entry.decl)
        .filter(|&at| snapshot.decl(at).is_definition() && snapshot.is_listed(at));
    defined.min_by_key(|&at| (snapshot.decl(at).params.len() != declared.params.len(), snapshot.place(at)))
}

fn in_file(
    resolver: &Resolver,
    file: &File,
    words: &[Word],
    names: &FxHashMap<Name, Evidence>,
    is_named: bool,
) -> Vec<Candidate> {
    let (comments, head) = comments(file, words);
    let mut place = Evidence::default();
    place.add(
        &Evidence::of_text(words, file.path.rsplit_once('.').map_or(&*file.path, |(stem, _)| stem)),
        PATH,
    );
    place.add(&head, FILE_COMMENT);
    let (provenance, mut scope) =
        (LazyCell::new(|| Provenance::of_file(resolver, file)), (Name::EMPTY, Evidence::default()));
    let offered = file.outline().decls().filter(|(_, decl)| {
        decl.is_listed()
            && decl.kind != Kind::Namespace
            && (decl.kind == Kind::Route || !kinds::is_secondary(decl.kind))
    });
    let candidate = |(id, decl): (DeclId, &Decl)| {
        if scope.0 != decl.scope {
            let holder = decl.scope.rsplit([':', '.']).next().unwrap_or_default();
            scope = (decl.scope, Evidence::of_text(words, holder));
        }
        let mut own = Evidence::default();
        if let Some(name) = names.get(&decl.name) {
            own.add(name, NAME);
        }
        if let Some([summary, remarks]) = comments.get(&id) {
            own.add(summary, SUMMARY);
            own.add(remarks, REMARK * brevity(decl));
        }
        let is_member = decl.kind == Kind::Method && !scope.1.is_empty();
        (is_named || is_member || !own.is_empty()).then(|| {
            let mut setting = place;
            (0..words.len()).for_each(|word| setting.raise(word, scope.1.0[word] * CONTAINER));
            let at = DeclRef { file: file.id, id };
            Candidate { at, provenance: provenance.within(resolver, at), own, setting }
        })
    };
    offered.filter_map(candidate).collect()
}

/// What the summary and the remarks of each declaration have, and what the head of the file has.
fn comments(file: &File, words: &[Word]) -> (FxHashMap<DeclId, [Evidence; 2]>, Evidence) {
    let (mut comments, mut head) = (FxHashMap::<_, [Evidence; 2]>::default(), Evidence::default());
    for (number, word) in words.iter().enumerate() {
        for form in &word.forms {
            for topic in file.outline().comment_index.topics(form.stem) {
                let evidence = match topic {
                    Topic::Summary(id) => &mut comments.entry(id).or_default()[0],
                    Topic::Remark(id) => &mut comments.entry(id).or_default()[1],
                    Topic::File => &mut head,
                };
                evidence.raise(number, form.worth);
            }
        }
    }
    (comments, head)
}

impl Candidate {
    /// Adds the names that its body uses. It unpacks the file's bodies, so it is for the few that lead.
    pub fn read_body(&mut self, snapshot: &Snapshot, words: &[Word]) {
        let (decl, bodies) = (snapshot.decl(self.at), snapshot.file(self.at.file).facts.bodies());
        let Some(body) = decl.body.and_then(|id| bodies.get(id)) else { return };
        let names =
            body.spelled_sites().map(|site| site.name).chain(body.locals.iter().map(|local| local.name));
        let text = names.unique().map(Name::as_str).join(" ");
        self.own.add(&Evidence::of_text(words, &text), BODY * brevity(decl));
    }
}

fn brevity(decl: &Decl) -> f32 {
    LONG_BODY_LINES / (LONG_BODY_LINES + decl.end_line.saturating_sub(decl.start_line) as f32)
}
