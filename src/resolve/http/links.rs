//! Requests as uses of the handlers that answer them.

use itertools::Itertools;

use super::values::site_at;
use super::{Endpoint, Routes, Sent, symbol_of};
use crate::facts::http::Handler;
use crate::facts::{Access, Kind, Origin, Position, Site};
use crate::index::{DeclRef, File, FileId};
use crate::resolve::recent::Recent;
use crate::resolve::{Basis, Binding, Edge, Resolver, Symbol, Use};

/// Each request of a snapshot with each route that it reaches, sorted by the request's place.
#[derive(Debug)]
pub struct Links(Vec<Link>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    place: (FileId, Position),
    /// `None` for one with no name.
    handler: Option<DeclRef>,
    route: Option<DeclRef>,
}

impl Links {
    fn new(resolver: &Resolver) -> Links {
        let routes = Routes::new(resolver);
        let requests = if routes.endpoints.is_empty() { Vec::new() } else { routes.requests() };
        let link = |sent: &Sent, endpoint: &Endpoint| Link {
            place: (sent.file.id, sent.position),
            handler: routes.handler_for(endpoint, &sent.method),
            route: symbol_of(endpoint.file, endpoint.route),
        };
        let links =
            requests.iter().flat_map(|sent| routes.answering(sent).into_iter().map(|it| link(sent, it)));
        Links(links.sorted().dedup().collect())
    }
}

impl Routes<'_, '_> {
    /// A class answers with its method of the request's own name.
    pub fn handler_for(&self, &Endpoint { file, route, .. }: &Endpoint, method: &str) -> Option<DeclRef> {
        let guessed = || match route.handlers.last()? {
            Handler::Named(at) => self.guess(file, *at),
            Handler::Inline { .. } => None,
        };
        let handler = self.main_handler(file, route).1.or_else(guessed)?;
        let outline = self.evaluator.resolver.file(handler.file).outline();
        let mut members = outline.children(handler.id).filter(|_| outline[handler.id].kind.is_class());
        let own =
            members.find(|(_, decl)| decl.kind == Kind::Method && decl.name.eq_ignore_ascii_case(method));
        Some(own.map_or(handler, |(id, _)| DeclRef { id, ..handler }))
    }
}

impl<'s> Resolver<'s> {
    pub fn is_request(&self, edge: &Edge) -> bool {
        edge.binding.basis.contains(Basis::CONNECTED) && self.file(edge.file).language().routing.is_some()
    }

    fn links(&self) -> &'s [Link] {
        &self.snapshot().annex::<Recent>().links.get_or_init(|| Links::new(&Resolver::new(self.snapshot()))).0
    }

    /// The uses that a call makes by being a request.
    pub(in crate::resolve) fn requested(&self, call: &Edge) -> Vec<Edge> {
        let (place, http) =
            ((call.file, call.site.position), self.snapshot().file(call.file).outline().http());
        let may_be = http.is_some_and(|http| {
            http.requests.iter().any(|it| it.position == place.1)
                || http.calls.iter().any(|it| it.position == place.1)
        });
        // What they rest on is not among the lookups that keep a function graph fresh.
        if !may_be
            || self.lookups.is_some()
            || call.site.origin != Origin::Written
            || call.site.access != Access::Call
        {
            return Vec::new();
        }
        let from = &self.links()[self.links().partition_point(|link| link.place < place)..];
        let targets =
            from.iter().take_while(|link| link.place == place).filter_map(|link| link.handler.or(link.route));
        targets.unique().filter_map(|target| self.request_edge(place, target)).collect()
    }

    /// The requests that reach a handler or a route. `others` are its other uses.
    pub(in crate::resolve) fn requests_of(&self, symbol: &Symbol, others: &[Use]) -> Vec<Edge> {
        if !self.may_handle(symbol, others) {
            return Vec::new();
        }
        let is_it = |decl: &DeclRef| symbol.declarations.contains(decl);
        let own = self
            .links()
            .iter()
            .filter_map(|link| Some((link.place, link.handler.filter(is_it).or(link.route.filter(is_it))?)));
        own.dedup_by(|one, next| one.0 == next.0)
            .filter_map(|(place, target)| self.request_edge(place, target))
            .collect()
    }

    /// Spares most symbols the joining of all routes and requests.
    fn may_handle(&self, symbol: &Symbol, uses: &[Use]) -> bool {
        let is_named_at = |file: &File, at: Position| {
            let mut handlers =
                file.outline().http().into_iter().flat_map(|http| &http.routes).flat_map(|it| &it.handlers);
            handlers.any(|handler| matches!(handler, Handler::Named(named) if *named == at))
        };
        let is_passed = |Use { edge, access, .. }: &Use| {
            let is_gathered =
                *access == Access::Read && edge.from().is_some_and(|it| self.decl(it).kind.is_data());
            symbol.kind.is_function() && is_gathered || is_named_at(self.file(edge.file), edge.site.position)
        };
        let is_verb = ["GET", "POST", "PUT", "PATCH", "DELETE"]
            .iter()
            .any(|it| it.to_ascii_lowercase() == *symbol.name);
        symbol.kind == Kind::Route
            || symbol.kind == Kind::Method && is_verb
            || symbol.declarations.iter().any(|&it| is_named_at(self.file(it.file), self.decl(it).position))
            || uses.iter().any(is_passed)
    }

    fn request_edge(&self, (file, at): (FileId, Position), target: DeclRef) -> Option<Edge> {
        let (body, site) = site_at(self.file(file), at)?;
        let site = Site {
            name: self.decl(target).name,
            access: Access::Call,
            term: Default::default(),
            origin: Origin::Framework,
            ..site
        };
        Some(Edge { file, body, site, binding: Binding::to(target, Basis::CONNECTED) })
    }

    /// The route whose registration holds a place. Routes are the last declarations of their file.
    pub fn route_around(&self, file: FileId, at: Position) -> Option<DeclRef> {
        let mut routes =
            self.file(file).outline().decls().rev().take_while(|(_, decl)| decl.kind == Kind::Route);
        let (id, _) = routes.find(|(_, decl)| decl.position < at && at.line <= decl.end_line)?;
        Some(DeclRef { file, id })
    }
}
