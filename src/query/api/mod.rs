//! Which HTTP routes lead to a symbol, and which requests ask for them. None of this is a call edge.

mod patterns;
mod requests;
mod routes;
mod values;

use itertools::Itertools;

use super::Found;
use crate::facts::http::{ANY_METHOD, Handler, HttpFacts, Route};
use crate::facts::{Kind, Name, Position};
use crate::index::{DeclRef, File, Snapshot};
use crate::resolve::{Edge, Resolver};
use patterns::Pattern;
use requests::Sent;
use routes::Endpoint;
use values::{Evaluator, HOLE, site_at};

/// A route that leads to the symbol.
pub struct Registration<'s> {
    pub method: Name,
    /// With every prefix.
    pub path: String,
    pub file: &'s File,
    pub line: u32,
    /// Empty for a function that has no name.
    pub handler: Name,
    pub role: Role,
    /// Whether its receiver was shown to be a router, and is not just named like one.
    pub is_confirmed: bool,
    pub is_unmounted: bool,
    /// Whether another registration has the same method and path.
    pub is_duplicate: bool,
}

/// What the symbol is to a route.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Handler,
    /// A handler by its name alone, since the type of what holds it is not known.
    GuessedHandler,
    Middleware,
    CalledByInlineHandler,
}

/// A request that fits one of those routes.
pub struct Consumer<'s> {
    pub method: String,
    /// The route's.
    pub path: String,
    pub url: String,
    pub file: &'s File,
    pub line: u32,
    pub library: Name,
    /// Whether the URL is one literal, and the same as the route's path.
    pub is_exact: bool,
    pub is_test: bool,
}

/// Both in order of path and line.
pub struct Impact<'s> {
    pub registrations: Vec<Registration<'s>>,
    pub consumers: Vec<Consumer<'s>>,
}

/// The project's routes.
pub struct Api<'r, 's> {
    evaluator: Evaluator<'r, 's>,
    endpoints: Vec<(Endpoint<'s>, Option<Pattern>)>,
}

impl<'r, 's> Api<'r, 's> {
    pub fn new(resolver: &'r Resolver<'s>) -> Self {
        let evaluator = Evaluator::new(resolver);
        let with_pattern = |endpoint: Endpoint<'s>| {
            let pattern = Pattern::new(endpoint.file, &endpoint.path);
            (endpoint, pattern)
        };
        Api { endpoints: routes::endpoints(&evaluator).into_iter().map(with_pattern).collect(), evaluator }
    }

    /// The symbols of the routes that go by a method and a whole path, or by the name of an inline handler.
    pub fn routes_named(&self, name: &str) -> Vec<Found<'s>> {
        let is_named = |endpoint: &&Endpoint| {
            let is_own = |it: &Handler| matches!(it, Handler::Inline { name: own, .. } if **own == *name);
            name.split_once(' ') == Some((endpoint.route.method.as_str(), &shown(&endpoint.path)))
                || endpoint.route.handlers.iter().any(is_own)
        };
        let named = self.endpoints.iter().map(|(endpoint, _)| endpoint).filter(is_named);
        let decls = named.filter_map(|endpoint| symbol_of(endpoint.file, endpoint.route)).unique();
        decls.map(|decl| Found::at(self.evaluator.resolver, decl)).collect()
    }

    /// The one function of the project that handles a route, given the route's symbol.
    pub fn handler_of(&self, symbol: &Found) -> Option<DeclRef> {
        let routes = &symbol.file.outline().http()?.routes;
        let route = routes.iter().find(|route| symbol_of(symbol.file, route) == Some(symbol.at))?;
        self.main_handler(symbol.file, route).1
    }

    /// `calls` are those of the symbol, by which an inline handler may reach it.
    pub fn impact(&self, symbol: &Found<'s>, calls: &[Edge]) -> Impact<'s> {
        let reaching = |entry: &'_ (Endpoint<'s>, Option<Pattern>)| self.role(&entry.0, symbol, calls);
        let own = self.endpoints.iter().filter_map(|entry| Some((entry, reaching(entry)?))).collect_vec();
        let is_shown = |endpoint: &Endpoint| {
            let is_twin = |other: &Endpoint| std::ptr::eq(other.route, endpoint.route) && !other.is_for_tests;
            !endpoint.is_for_tests || !own.iter().any(|((other, _), _)| is_twin(other))
        };
        let shown = own.iter().filter(|((endpoint, _), _)| is_shown(endpoint));
        let registrations = shown.map(|&(entry, role)| self.registration(entry, role, symbol));
        let sent = if own.is_empty() { Vec::new() } else { requests::sent(&self.evaluator) };
        let consumer = |sent: &Sent<'s>| {
            let ((endpoint, pattern), _) = own.iter().find(|(entry, _)| self.answers(entry, sent))?;
            Some(consumer(sent, endpoint, pattern.as_ref()?))
        };
        let consumers = sent.iter().filter_map(consumer);
        Impact {
            registrations: registrations
                .unique_by(|it| (it.file.id, it.line, it.method, it.path.clone()))
                .collect(),
            consumers: consumers
                .unique_by(|it| (it.file.id, it.line, it.method.clone(), it.path.clone()))
                .collect(),
        }
    }

    fn role(&self, endpoint: &Endpoint<'s>, symbol: &Found, calls: &[Edge]) -> Option<Role> {
        let (file, route) = (endpoint.file, endpoint.route);
        if symbol.symbol.kind == Kind::Route {
            return (file.id == symbol.file.id && symbol_of(file, route) == Some(symbol.at))
                .then_some(Role::Handler);
        }
        let is_it = |decl: Option<DeclRef>| decl.is_some_and(|it| symbol.symbol.declarations.contains(&it));
        let role = |handler: &Handler, as_named: Role| match *handler {
            Handler::Named(at) => match self.evaluator.handler(file, at) {
                None if as_named == Role::Handler => {
                    is_it(self.guess(file, at)).then_some(Role::GuessedHandler)
                }
                referent => is_it(referent).then_some(as_named),
            },
            Handler::Inline { start, end, .. } => {
                let is_inside =
                    |call: &Edge| call.file == file.id && (start..end).contains(&call.site.position);
                calls.iter().any(is_inside).then_some(Role::CalledByInlineHandler)
            }
        };
        let is_function = |handler: &Handler| match *handler {
            Handler::Named(at) => self.evaluator.handler(file, at).is_some_and(|it| self.is_function(it)),
            Handler::Inline { .. } => true,
        };
        // A function that is given the handler only wraps it.
        let innermost =
            route.handlers.iter().rposition(is_function).filter(|_| symbol.symbol.kind.is_function());
        let (wrappers, handlers) = route.handlers.split_at(innermost.unwrap_or(0));
        let handling = handlers.iter().find_map(|handler| role(handler, Role::Handler));
        handling.or_else(|| route.middleware.iter().chain(wrappers).find_map(|it| role(it, Role::Middleware)))
    }

    fn is_function(&self, decl: DeclRef) -> bool {
        self.evaluator.resolver.decl(decl).kind.is_function()
    }

    fn guess(&self, file: &File, at: Position) -> Option<DeclRef> {
        let (body, site) = site_at(file, at)?;
        let binding = self.evaluator.resolver.bind(file.id, &body, &site);
        binding.target.filter(|_| !binding.ambiguous)
    }

    /// The innermost function of a route's last argument, else its first name; and that one's declaration.
    fn main_handler(&self, file: &File, route: &Route) -> (Name, Option<DeclRef>) {
        let resolver = self.evaluator.resolver;
        let described = |handler: &Handler| match *handler {
            Handler::Inline { name, .. } => (true, name, None),
            Handler::Named(at) => match self.evaluator.handler(file, at) {
                Some(decl) => (self.is_function(decl), resolver.decl(decl).name, Some(decl)),
                None => (false, site_at(file, at).map_or(Name::EMPTY, |(_, site)| site.name), None),
            },
        };
        let all = route.handlers.iter().map(described).collect_vec();
        let is_held = |(_, _, decl): &&(bool, Name, Option<DeclRef>)| {
            decl.is_some_and(|decl| resolver.decl(decl).kind.is_data())
        };
        // A variable that is registered by name is the handler, whatever it was made from.
        let main = all.first().filter(is_held).or(all.iter().rfind(|it| it.0)).or(all.last());
        main.map_or((Name::EMPTY, None), |&(_, name, decl)| (name, decl))
    }

    fn registration(
        &self,
        entry: &(Endpoint<'s>, Option<Pattern>),
        role: Role,
        symbol: &Found,
    ) -> Registration<'s> {
        let Endpoint { file, route, .. } = entry.0;
        let is_rival = |(other, pattern): &(Endpoint, Option<Pattern>)| {
            pattern.is_some() && *pattern == entry.1 && entry.0.may_clash_with(other)
        };
        let is_own =
            matches!(role, Role::Handler | Role::GuessedHandler) && symbol.symbol.kind != Kind::Route;
        Registration {
            method: route.method,
            path: shown(&entry.0.path),
            file,
            line: route.position.line,
            handler: if is_own { symbol.symbol.name } else { self.main_handler(file, route).0 },
            role,
            is_confirmed: entry.0.is_confirmed,
            is_unmounted: entry.0.is_unmounted,
            is_duplicate: self.endpoints.iter().any(is_rival),
        }
    }

    /// Whether a request fits a route, and no other route that spells out more of its URL.
    fn answers(&self, (endpoint, pattern): &(Endpoint<'s>, Option<Pattern>), sent: &Sent) -> bool {
        let Some(pattern) = pattern.as_ref().filter(|pattern| fits(endpoint, pattern, sent)) else {
            return false;
        };
        let is_better = |(other, better): &(Endpoint, Option<Pattern>)| {
            // Where the first route to fit is taken, a later one hides nothing.
            let is_later = endpoint.route.is_tried_in_order
                && other.file.id == endpoint.file.id
                && other.route.position > endpoint.route.position;
            let wins =
                |better: &Pattern| fits(other, better, sent) && better.specificity() > pattern.specificity();
            !is_later && other.is_whole() && better.as_ref().is_some_and(wins)
        };
        pattern.is_literal() || !self.endpoints.iter().any(is_better)
    }
}

fn fits(endpoint: &Endpoint, pattern: &Pattern, sent: &Sent) -> bool {
    let is_aimed_elsewhere = |tested: &Vec<_>| {
        !tested.is_empty()
            && !endpoint.served_by.is_empty()
            && !tested.iter().any(|it| endpoint.served_by.contains(it))
    };
    (*endpoint.route.method == *sent.method || &*endpoint.route.method == ANY_METHOD)
        && (!endpoint.is_unmounted || pattern.starts_with_literal())
        && pattern.fits(&sent.url)
        && (!endpoint.is_for_tests || is_test(sent))
        && !sent.tested.as_ref().is_some_and(is_aimed_elsewhere)
}

fn consumer<'s>(sent: &Sent<'s>, endpoint: &Endpoint, pattern: &Pattern) -> Consumer<'s> {
    Consumer {
        method: shown(&sent.method),
        path: shown(&endpoint.path),
        url: shown(&sent.url),
        file: sent.file,
        line: sent.position.line,
        library: sent.library,
        is_exact: sent.is_literal && pattern.is_literal() && sent.url == endpoint.path,
        is_test: is_test(sent),
    }
}

fn is_test(sent: &Sent) -> bool {
    sent.tested.is_some() || sent.file.has_test_path
}

fn shown(text: &str) -> String {
    text.replace(HOLE, "{?}")
}

/// Several routes can share a place, but no two with one method.
fn symbol_of(file: &File, route: &Route) -> Option<DeclRef> {
    let mut routes = file.outline().decls().rev().take_while(|(_, decl)| decl.kind == Kind::Route);
    let has_method = |name: Name| name.split(' ').next() == Some(route.method.as_str());
    let (id, _) = routes.find(|(_, decl)| decl.position == route.position && has_method(decl.name))?;
    Some(DeclRef { file: file.id, id })
}

fn wired_files(snapshot: &Snapshot) -> impl Iterator<Item = (&File, &HttpFacts)> {
    snapshot.files().filter_map(|file| Some((file, file.outline().http()?)))
}
