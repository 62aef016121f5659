//! The project's requests to its own origin, each with its method and its whole URL.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::routes::{RouterId, joined};
use super::values::{Evaluator, HOLE, Held, Place};
use super::wired_files;
use crate::facts::http::{Call, Client, Request, Value};
use crate::facts::{Name, Position};
use crate::index::{File, FileId};
use crate::name;

/// How many wrappers may stand between a path and the request that is made to it.
const MAX_WRAPPERS: usize = 3;

#[derive(Clone)]
pub struct Sent<'s> {
    pub file: &'s File,
    pub position: Position,
    pub library: Name,
    pub method: String,
    /// Starts with a slash, and has a [`HOLE`] for each part that the source does not give.
    pub url: String,
    /// Whether all of the URL is one string in the call.
    pub is_literal: bool,
    /// Whether the URL follows a base that the source does not give.
    pub has_unknown_base: bool,
    /// That of the route, where a framework makes the URL from it.
    pub label: Name,
    /// For a test's client, the applications that it is known to be aimed at.
    pub tested: Option<Vec<RouterId>>,
}

impl Sent<'_> {
    pub fn is_test(&self) -> bool {
        self.tested.is_some() || self.file.has_test_path
    }
}

/// Tells a client from all others: a library's own, or the one that is made at a place.
type ClientId = (Name, Option<(FileId, Position)>);

struct Collector<'e, 'r, 's> {
    evaluator: &'e Evaluator<'r, 's>,
    /// What is assigned to clients as their base URL.
    bases: Vec<(ClientId, Vec<String>)>,
    /// The requests that were read for the callers of their functions, and so are not read alone.
    wrapped: FxHashSet<*const Request>,
    sent: Vec<Sent<'s>>,
}

/// In order of path and line.
pub fn sent<'s>(evaluator: &Evaluator<'_, 's>) -> Vec<Sent<'s>> {
    let files = wired_files(evaluator.resolver.snapshot()).collect_vec();
    let mut collector =
        Collector { evaluator, bases: Vec::new(), wrapped: FxHashSet::default(), sent: Vec::new() };
    for &(file, http) in &files {
        for (client, base) in &http.bases {
            evaluator.each_turn(|| collector.add_base(&Place::top(file), client, base));
        }
    }
    for &(file, http) in &files {
        for call in &http.calls {
            evaluator.each_turn(|| collector.follow(&Place::top(file), call, (file, call.position), 0));
        }
    }
    for &(file, http) in &files {
        for request in &http.requests {
            if !collector.wrapped.contains(&std::ptr::from_ref(request)) {
                evaluator.each_turn(|| collector.add(&Place::top(file), request, (file, request.position)));
            }
        }
    }
    collector.sent.sort_by_key(|sent| (&*sent.file.path, sent.position, sent.has_unknown_base));
    // A request that was followed to its client needs no guess.
    let is_guess_at = |later: &Sent, first: &Sent| {
        later.has_unknown_base
            && !first.has_unknown_base
            && (later.file.id, later.position) == (first.file.id, first.position)
    };
    collector.sent.dedup_by(|later, first| is_guess_at(later, first));
    collector.sent
}

impl<'s> Collector<'_, '_, 's> {
    fn add_base(&mut self, place: &Place<'s>, client: &'s Value, base: &'s Value) {
        for held in self.evaluator.reduce(place.hold(client)) {
            if let Value::Client(client) = held.value {
                self.bases.push((identity(&held, client), self.evaluator.texts(place.hold(base))));
            }
        }
    }

    /// Reads the requests that a function makes to the path that a call gives it. They count as made at `origin`.
    fn follow(&mut self, caller: &Place<'s>, call: &'s Call, origin: (&'s File, Position), depth: usize) {
        let has_path = |it| self.evaluator.texts(caller.hold(it)).iter().any(|text| text.contains('/'));
        if depth >= MAX_WRAPPERS || !call.arguments.iter().any(has_path) {
            return;
        }
        for callee in self.evaluator.reduce(caller.hold(&call.callee)) {
            let (&Value::Function(function, _), Some(http)) =
                (callee.value, callee.place.file.outline().http())
            else {
                continue;
            };
            let inside = callee.place.entered(function, call, caller);
            for request in http.requests.iter().filter(|request| request.url.takes_from(function)) {
                self.wrapped.insert(request);
                self.add(&inside, request, origin);
            }
            for inner in http.calls.iter().filter(|it| it.arguments.iter().any(|it| it.takes_from(function)))
            {
                self.follow(&inside, inner, origin, depth + 1);
            }
        }
    }

    fn add(&mut self, place: &Place<'s>, request: &'s Request, (file, position): (&'s File, Position)) {
        let texts = |value| self.evaluator.texts(place.hold(value));
        let mut senders = Vec::new();
        for held in self.evaluator.reduce(place.hold(&request.client)) {
            let Value::Client(client) = held.value else { continue };
            let tested = client.tested.as_ref().map(|tested| {
                let routers = self.evaluator.reduce(held.place.hold(tested));
                routers.iter().filter_map(RouterId::of).filter(|id| id.is_made()).collect_vec()
            });
            let bases = or(texts(&request.base), || or(self.bases_of(&held, client), || vec![String::new()]));
            senders.push((client.library, bases, tested));
        }
        if senders.is_empty() && request.is_likely {
            senders.push((name!("client"), vec![HOLE.into()], None));
        }
        for (library, bases, tested) in senders {
            let (urls, labels) = (texts(&request.url), self.evaluator.labels(place.hold(&request.url)));
            for method in or(texts(&request.method), || vec!["GET".into()]) {
                let (method, tested, label) = (method.to_ascii_uppercase(), tested.clone(), Name::EMPTY);
                let sent = Sent {
                    file,
                    position,
                    library,
                    method,
                    url: String::new(),
                    is_literal: false,
                    has_unknown_base: false,
                    label,
                    tested,
                };
                self.sent.extend(labels.iter().map(|&label| Sent { label, ..sent.clone() }));
                for (base, written) in bases.iter().cartesian_product(&urls) {
                    let Some((url, has_unknown_base)) = relative_url(base, written) else { continue };
                    self.sent.push(Sent {
                        is_literal: request.is_literal && url == *written,
                        url,
                        has_unknown_base,
                        ..sent.clone()
                    });
                }
            }
        }
    }

    fn bases_of(&self, held: &Held<'s>, client: &'s Client) -> Vec<String> {
        let assigned = self.bases.iter().filter(|(id, _)| *id == identity(held, client));
        let assigned = assigned.flat_map(|(_, bases)| bases.iter().cloned()).unique().collect();
        or(assigned, || self.evaluator.texts(held.place.hold(&client.base)))
    }
}

fn identity(held: &Held, client: &Client) -> ClientId {
    (client.library, client.made_at.map(|at| (held.place.file.id, at)))
}

fn or(given: Vec<String>, default: impl FnOnce() -> Vec<String>) -> Vec<String> {
    if given.is_empty() { default() } else { given }
}

/// The URL and whether it follows an unknown base, unless it is of another origin or depends on the page that
/// asks for it.
fn relative_url(base: &str, url: &str) -> Option<(String, bool)> {
    let first_segment = url.split(['/', '?']).next().unwrap_or_default();
    let has_origin = url.starts_with("//") || first_segment.contains([':', HOLE]);
    let whole = if base.is_empty() || has_origin {
        url.to_owned()
    } else {
        format!("{}{}", base.trim_end_matches('/'), joined("", url))
    };
    let known = whole.trim_start_matches(HOLE);
    (known.starts_with('/') && !known.starts_with("//")).then(|| (known.to_owned(), known != whole))
}
