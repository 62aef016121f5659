//! Joins the routes that files register with the requests that files make.

mod links;
mod patterns;
mod requests;
mod routes;
mod values;

use itertools::Itertools;

pub use self::links::Links;
use self::patterns::Url;
pub use self::requests::Sent;
pub use self::routes::Endpoint;
use self::values::{Evaluator, HOLE, site_at};
use super::Resolver;
use crate::facts::http::{ANY_METHOD, Handler, HttpFacts, Route};
use crate::facts::{Kind, Name, Position};
use crate::index::{DeclRef, File, Snapshot};

/// The project's routes.
pub struct Routes<'r, 's> {
    pub evaluator: Evaluator<'r, 's>,
    /// In order of path and line.
    pub endpoints: Vec<Endpoint<'s>>,
}

impl<'r, 's> Routes<'r, 's> {
    pub fn new(resolver: &'r Resolver<'s>) -> Self {
        let evaluator = Evaluator::new(resolver);
        Routes { endpoints: routes::endpoints(&evaluator), evaluator }
    }

    /// In order of path and line.
    pub fn requests(&self) -> Vec<Sent<'s>> {
        requests::sent(&self.evaluator)
    }

    /// The routes that a request fits, unless another spells out more of its URL.
    pub fn answering(&self, sent: &Sent) -> Vec<&Endpoint<'s>> {
        crate::cancel::checkpoint();
        let takers = self.endpoints.iter().filter(|endpoint| may_take(endpoint, sent));
        if !sent.label.is_empty() {
            return takers.filter(|endpoint| endpoint.route.label == sent.label).collect();
        }
        let url = Url::new(&sent.url);
        let skipped =
            |endpoint: &Endpoint| endpoint.pattern.as_ref()?.base_length(&url, sent.has_unknown_base);
        let mut fitting = takers.filter_map(|endpoint| Some((endpoint, skipped(endpoint)?))).collect_vec();
        // The shortest base is the likeliest, but a path that lacks its prefix says nothing of that.
        let shortest = fitting.iter().filter(|it| it.0.is_whole()).map(|it| it.1).min();
        fitting.retain(|it| shortest.is_none_or(|shortest| it.1 <= shortest));
        let hides = |other: &Endpoint, endpoint: &Endpoint| {
            // Where the first route to fit is taken, a later one hides nothing.
            let is_later = endpoint.route.is_tried_in_order
                && other.file.id == endpoint.file.id
                && other.route.position > endpoint.route.position;
            let specificity = |it: &Endpoint| it.pattern.as_ref().map(|pattern| pattern.specificity());
            !is_later && other.is_whole() && specificity(other) > specificity(endpoint)
        };
        fitting
            .iter()
            .map(|it| it.0)
            .filter(|endpoint| !fitting.iter().any(|other| hides(other.0, endpoint)))
            .collect()
    }

    pub fn is_function(&self, decl: DeclRef) -> bool {
        self.evaluator.resolver.decl(decl).kind.is_function()
    }

    pub fn guess(&self, file: &File, at: Position) -> Option<DeclRef> {
        let (body, site) = site_at(file, at)?;
        let binding = self.evaluator.resolver.bind(file.id, &body, &site);
        binding.target.filter(|_| !binding.ambiguous)
    }

    /// The innermost function of a route's last argument, else its first name; and that one's declaration.
    pub fn main_handler(&self, file: &File, route: &Route) -> (Name, Option<DeclRef>) {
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
}

fn may_take(endpoint: &Endpoint, sent: &Sent) -> bool {
    let is_aimed_elsewhere = |tested: &Vec<_>| {
        !tested.is_empty()
            && !endpoint.served_by.is_empty()
            && !tested.iter().any(|it| endpoint.served_by.contains(it))
    };
    (*endpoint.route.method == *sent.method || &*endpoint.route.method == ANY_METHOD)
        && (!endpoint.is_unmounted || endpoint.pattern.as_ref().is_some_and(|it| it.starts_with_literal()))
        && (!endpoint.is_for_tests || sent.is_test())
        && !sent.tested.as_ref().is_some_and(is_aimed_elsewhere)
}

/// A path or a URL, with a mark for each part that the source does not give.
pub fn shown(text: &str) -> String {
    text.replace(HOLE, "{?}")
}

/// Several routes can share a place, but no two with one method.
pub fn symbol_of(file: &File, route: &Route) -> Option<DeclRef> {
    let mut routes = file.outline().decls().rev().take_while(|(_, decl)| decl.kind == Kind::Route);
    let has_method = |name: Name| name.split(' ').next() == Some(route.method.as_str());
    let (id, _) = routes.find(|(_, decl)| decl.position == route.position && has_method(decl.name))?;
    Some(DeclRef { file: file.id, id })
}

fn wired_files(snapshot: &Snapshot) -> impl Iterator<Item = (&File, &HttpFacts)> {
    snapshot.files().filter_map(|file| Some((file, file.outline().http()?)))
}
