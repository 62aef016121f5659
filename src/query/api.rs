//! Which HTTP routes lead to a symbol, and which requests ask for them.

use std::ops::Deref;

use itertools::Itertools;

use super::Found;
use crate::facts::http::Handler;
use crate::facts::{Kind, Name};
use crate::index::{DeclRef, File};
use crate::resolve::http::{Endpoint, Routes, Sent, shown, symbol_of};
use crate::resolve::{Edge, Resolver};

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
    /// Whether the URL follows a base that the source does not give.
    pub has_unknown_base: bool,
}

/// Both in order of path and line.
pub struct Impact<'s> {
    pub registrations: Vec<Registration<'s>>,
    pub consumers: Vec<Consumer<'s>>,
}

/// The project's routes, as evidence.
pub struct Api<'r, 's>(Routes<'r, 's>);

impl<'r, 's> Deref for Api<'r, 's> {
    type Target = Routes<'r, 's>;

    fn deref(&self) -> &Routes<'r, 's> {
        &self.0
    }
}

impl<'r, 's> Api<'r, 's> {
    pub fn new(resolver: &'r Resolver<'s>) -> Self {
        Api(Routes::new(resolver))
    }

    /// The symbols of the routes that go by a method and a whole path, or by the name of an inline handler.
    pub fn routes_named(&self, name: &str) -> Vec<Found<'s>> {
        let is_named = |endpoint: &&Endpoint| {
            let is_own = |it: &Handler| matches!(it, Handler::Inline { name: own, .. } if **own == *name);
            name.split_once(' ') == Some((endpoint.route.method.as_str(), &shown(&endpoint.path)))
                || endpoint.route.handlers.iter().any(is_own)
        };
        let named = self.endpoints.iter().filter(is_named);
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
        let own =
            self.endpoints.iter().filter_map(|it| Some((it, self.role(it, symbol, calls)?))).collect_vec();
        let is_shown = |endpoint: &Endpoint| {
            let is_twin = |other: &Endpoint| std::ptr::eq(other.route, endpoint.route) && !other.is_for_tests;
            !endpoint.is_for_tests || !own.iter().any(|(other, _)| is_twin(other))
        };
        let shown = own.iter().filter(|(endpoint, _)| is_shown(endpoint));
        let registrations = shown.map(|&(endpoint, role)| self.registration(endpoint, role, symbol));
        let sent = if own.is_empty() { Vec::new() } else { self.requests() };
        let consumer = |sent: &Sent<'s>| {
            let is_own = |endpoint: &&Endpoint| own.iter().any(|it| std::ptr::eq(it.0, *endpoint));
            Some(consumer(sent, self.answering(sent).into_iter().find(is_own)?))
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

    fn registration(&self, endpoint: &Endpoint<'s>, role: Role, symbol: &Found) -> Registration<'s> {
        let Endpoint { file, route, .. } = *endpoint;
        let is_rival = |other: &Endpoint| {
            other.pattern.is_some() && other.pattern == endpoint.pattern && endpoint.may_clash_with(other)
        };
        let is_own =
            matches!(role, Role::Handler | Role::GuessedHandler) && symbol.symbol.kind != Kind::Route;
        Registration {
            method: route.method,
            path: shown(&endpoint.path),
            file,
            line: route.position.line,
            handler: if is_own { symbol.symbol.name } else { self.main_handler(file, route).0 },
            role,
            is_confirmed: endpoint.is_confirmed,
            is_unmounted: endpoint.is_unmounted,
            is_duplicate: self.endpoints.iter().any(is_rival),
        }
    }
}

fn consumer<'s>(sent: &Sent<'s>, endpoint: &Endpoint) -> Consumer<'s> {
    Consumer {
        method: shown(&sent.method),
        path: shown(&endpoint.path),
        url: shown(if sent.label.is_empty() { &sent.url } else { &endpoint.path }),
        file: sent.file,
        line: sent.position.line,
        library: sent.library,
        is_exact: sent.is_literal
            && endpoint.pattern.as_ref().is_some_and(|it| it.is_literal())
            && !sent.has_unknown_base
            && sent.url == endpoint.path,
        is_test: sent.is_test(),
        has_unknown_base: sent.has_unknown_base,
    }
}
