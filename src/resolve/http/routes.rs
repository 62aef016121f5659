//! The project's routes with their whole paths: each registration under each chain of mounts above it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::patterns::Pattern;
use super::values::{Evaluator, HOLE, Held, Place};
use super::wired_files;
use crate::facts::Position;
use crate::facts::http::{Call, Certainty, Mount, Route, Value};
use crate::index::{File, FileId};
use crate::resolve::testing;

/// Mounts can form any graph, and the ways through one multiply.
const MAX_CHAINS: usize = 32;
const MAX_MOUNT_DEPTH: usize = 16;

/// One whole path of one registration.
#[derive(Clone)]
pub struct Endpoint<'s> {
    pub file: &'s File,
    pub route: &'s Route,
    /// With a [`HOLE`] for each part that the source does not give.
    pub path: String,
    pub pattern: Option<Pattern>,
    /// Whether its receiver was shown to be a router.
    pub is_confirmed: bool,
    /// Whether its chain ends in a router that nothing was seen to mount, so that a prefix may be missing.
    pub is_unmounted: bool,
    /// Whether a test file registers or mounts it.
    pub is_for_tests: bool,
    /// The application that serves it, if that is known, and the routers on the way.
    pub served_by: Vec<RouterId>,
}

/// A router by where it is made, or by the parameter that it is passed to.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RouterId {
    /// `None` for the root that a framework shares.
    file: Option<FileId>,
    at: (u32, u32),
    parameter: Option<u32>,
}

#[derive(Clone, Default)]
struct Node {
    /// `None` for a receiver of which nothing is known.
    id: Option<RouterId>,
    prefix: String,
    is_application: bool,
}

#[derive(Clone)]
struct Link {
    parent: Node,
    prefix: String,
    replaces_prefix: bool,
    is_in_test: bool,
}

/// One way from a router up to one that is not mounted.
#[derive(Clone)]
struct Chain {
    path: String,
    nodes: Vec<Node>,
    is_for_tests: bool,
}

struct Mounts<'e, 'r, 's> {
    evaluator: &'e Evaluator<'r, 's>,
    /// A parameter is as good as mounted, with no prefix, on each router that is passed to it.
    above: FxHashMap<RouterId, Vec<Link>>,
    /// Those that routers are given after they are made.
    prefixes: FxHashMap<RouterId, String>,
}

/// In order of path and line.
pub fn endpoints<'s>(evaluator: &Evaluator<'_, 's>) -> Vec<Endpoint<'s>> {
    let files = wired_files(evaluator.resolver.snapshot()).collect_vec();
    let mut mounts = Mounts { evaluator, above: FxHashMap::default(), prefixes: FxHashMap::default() };
    for (place, (holder, prefix)) in
        files.iter().flat_map(|&(file, http)| http.bases.iter().map(move |it| (Place::top(file), it)))
    {
        evaluator.each_turn(|| {
            let routers = evaluator.reduce(place.hold(holder)).into_iter().filter_map(|it| RouterId::of(&it));
            mounts.prefixes.extend(routers.cartesian_product(evaluator.texts(place.hold(prefix))));
        });
    }
    for &(file, http) in &files {
        http.calls.iter().for_each(|call| evaluator.each_turn(|| mounts.add_call(Place::top(file), call)));
    }
    for &(file, http) in &files {
        http.mounts.iter().for_each(|mount| evaluator.each_turn(|| mounts.add(Place::top(file), mount)));
    }
    let mut endpoints = Vec::new();
    for &(file, http) in &files {
        for route in http.routes.iter().sorted_by_key(|route| route.position) {
            evaluator.each_turn(|| endpoints.extend(mounts.endpoints(file, route)));
        }
    }
    endpoints
}

impl Endpoint<'_> {
    /// Whether nothing suggests that a prefix is missing from its path.
    pub fn is_whole(&self) -> bool {
        self.is_confirmed && !self.is_unmounted && !self.path.starts_with(HOLE)
    }

    /// Whether another registration, whose path has the same pattern, competes with this one.
    pub fn may_clash_with(&self, other: &Endpoint) -> bool {
        let differs_by_slash =
            self.route.keeps_slash && self.path.ends_with('/') != other.path.ends_with('/');
        let is_comparable = (self.is_whole() && other.is_whole()) || self.file.id == other.file.id;
        !std::ptr::eq(self.route, other.route)
            && self.route.method == other.route.method
            && (self.is_for_tests || !other.is_for_tests)
            && is_comparable
            && !differs_by_slash
    }
}

impl RouterId {
    fn new(file: &File, at: Position, parameter: Option<u32>) -> RouterId {
        RouterId { file: Some(file.id), at: (at.line, at.column), parameter }
    }

    /// That of a reduced value, if it is a router or a parameter.
    pub fn of(held: &Held) -> Option<RouterId> {
        match held.value {
            Value::Router(router) => Some(
                router.made_at.map_or(RouterId::default(), |at| RouterId::new(held.place.file, at, None)),
            ),
            &Value::Parameter(function, index) => Some(RouterId::new(held.place.file, function, Some(index))),
            _ => None,
        }
    }

    pub fn is_made(self) -> bool {
        self.parameter.is_none()
    }
}

impl<'s> Mounts<'_, '_, 's> {
    fn add_call(&mut self, place: Place<'s>, call: &'s Call) {
        let is_in_test = self.evaluator.resolver.is_test_code(place.file.id, None);
        for (index, argument) in (0..).zip(&call.arguments) {
            let is_data = matches!(
                argument,
                Value::Text(_) | Value::Join(_) | Value::Record(_) | Value::Function(..) | Value::Unknown
            );
            for parent in if is_data { Vec::new() } else { self.nodes(place.hold(argument)) }
                .into_iter()
                .filter(|node| node.id.is_some())
            {
                for callee in self.evaluator.reduce(place.hold(&call.callee)) {
                    let &Value::Function(function, _) = callee.value else { continue };
                    let link = Link {
                        parent: parent.clone(),
                        prefix: String::new(),
                        replaces_prefix: false,
                        is_in_test,
                    };
                    self.link(RouterId::new(callee.place.file, function, Some(index)), link);
                }
            }
        }
    }

    fn add(&mut self, place: Place<'s>, mount: &'s Mount) {
        let children = self.children(place.hold(&mount.child));
        if children.is_empty() {
            return;
        }
        let is_text = |held: &Held| match held.value {
            Value::List(items) => items.iter().any(|it| matches!(it, Value::Text(_) | Value::Join(_))),
            value => matches!(value, Value::Text(_) | Value::Join(_)),
        };
        let written = self.evaluator.reduce(place.hold(&mount.prefix)).into_iter().filter(is_text);
        let mut prefixes = written.flat_map(|held| self.evaluator.texts(held)).collect_vec();
        prefixes.extend(prefixes.is_empty().then(String::new));
        let replaces_prefix = mount.replaces_prefix;
        let is_in_test = self.evaluator.resolver.is_test_code(place.file.id, None);
        for (parent, prefix) in self.nodes(place.hold(&mount.parent)).into_iter().cartesian_product(prefixes)
        {
            let link = Link { parent, prefix, replaces_prefix, is_in_test };
            children.iter().for_each(|&child| self.link(child, link.clone()));
        }
    }

    fn link(&mut self, child: RouterId, link: Link) {
        let links = self.above.entry(child).or_default();
        let is_same = |it: &Link| (it.parent.id, &it.prefix) == (link.parent.id, &link.prefix);
        if links.len() < MAX_CHAINS && !links.iter().any(is_same) {
            links.push(link);
        }
    }

    /// The routers that a value is or lists. To mount a parameter is to mount what is passed to it.
    fn children(&self, held: Held<'s>) -> Vec<RouterId> {
        let listed = |held: Held<'s>| match held.value {
            Value::List(items) => {
                items.iter().flat_map(|it| self.evaluator.reduce(held.place.hold(it))).collect()
            }
            _ => vec![held],
        };
        let passed = |id: RouterId| match self.above.get(&id) {
            _ if id.is_made() => vec![id],
            links => links.into_iter().flatten().filter_map(|link| link.parent.id).collect(),
        };
        let all = self.evaluator.reduce(held).into_iter().flat_map(listed);
        all.filter_map(|it| RouterId::of(&it)).flat_map(passed).collect()
    }

    /// The routers that a value may be; or one of which nothing is known, unless it is known to be no router.
    fn nodes(&self, held: Held<'s>) -> Vec<Node> {
        let (reduced, mut nodes) = (self.evaluator.reduce(held), Vec::new());
        for held in &reduced {
            let id = RouterId::of(held);
            if let Value::Router(router) = held.value {
                let given = id.and_then(|id| self.prefixes.get(&id).cloned());
                let prefix = given
                    .or_else(|| self.evaluator.texts(held.place.hold(&router.prefix)).pop())
                    .unwrap_or_default();
                nodes.push(Node { id, prefix, is_application: router.is_application });
            } else if id.is_some() {
                nodes.push(Node { id, ..Node::default() });
            }
        }
        let is_unknown = nodes.is_empty() && reduced.iter().all(|held| matches!(held.value, Value::Unknown));
        if is_unknown { vec![Node::default()] } else { nodes }
    }

    fn endpoints(&self, file: &'s File, route: &'s Route) -> Vec<Endpoint<'s>> {
        let (place, mut chains) = (Place::top(file), Vec::new());
        let is_by_place = matches!(route.path, Value::OwnPath);
        let (nodes, paths) = match file.language().routing.filter(|_| is_by_place) {
            Some(routing) => (
                vec![Node { is_application: true, ..Node::default() }],
                Vec::from_iter((routing.of_file)(&file.path)),
            ),
            None => (self.nodes(place.hold(&route.router)), self.evaluator.texts(place.hold(&route.path))),
        };
        let is_for_tests = testing::holds_place(self.evaluator.resolver, file, route.position);
        for (node, path) in nodes.into_iter().cartesian_product(paths) {
            let path = if path == "/" && !route.keeps_slash { String::new() } else { path };
            self.climb(Chain { path, nodes: vec![node], is_for_tests }, &mut chains);
        }
        let endpoint = |chain: Chain| {
            let ids = chain.nodes.iter().filter_map(|node| node.id).collect_vec();
            let path = if chain.path.is_empty() { "/".into() } else { chain.path.clone() };
            let is_confirmed =
                route.certainty == Certainty::Sure || is_by_place || ids.iter().any(|id| id.is_made());
            let top = chain.nodes.last()?;
            (is_confirmed || route.certainty == Certainty::Likely).then(|| Endpoint {
                file,
                route,
                pattern: Pattern::new(file, &path),
                path,
                is_confirmed,
                is_unmounted: !top.is_application && top.id.is_some_and(RouterId::is_made),
                is_for_tests: chain.is_for_tests,
                served_by: if top.is_application { ids } else { Vec::new() },
            })
        };
        let mut endpoints: Vec<Endpoint> = Vec::new();
        for new in chains.into_iter().filter_map(endpoint) {
            let key = |it: &Endpoint<'s>| (it.is_for_tests, it.is_whole(), it.served_by.is_empty());
            match endpoints.iter_mut().find(|it| it.path == new.path && key(it) == key(&new)) {
                Some(twin) => twin.served_by.extend(new.served_by),
                None => endpoints.push(new),
            }
        }
        endpoints
    }

    /// Each way up ends in a chain, so the limit on chains bounds the work.
    fn climb(&self, chain: Chain, chains: &mut Vec<Chain>) {
        let Some(node) = chain.nodes.last().filter(|_| chains.len() < MAX_CHAINS) else { return };
        let is_new =
            |link: &&Link| link.parent.id.is_none() || chain.nodes.iter().all(|it| it.id != link.parent.id);
        let links =
            node.id.filter(|_| chain.nodes.len() < MAX_MOUNT_DEPTH).and_then(|id| self.above.get(&id));
        let links = links.into_iter().flatten().filter(is_new).collect_vec();
        let own = joined(&node.prefix, &chain.path);
        // What a test mounts for its own ends leaves the product as it was.
        if links.iter().all(|link| link.is_in_test && !chain.is_for_tests) {
            chains.push(Chain { path: own.clone(), ..chain.clone() });
        }
        for link in links {
            let path = joined(&link.prefix, if link.replaces_prefix { &chain.path } else { &own });
            let nodes = chain.nodes.iter().chain([&link.parent]).cloned().collect();
            self.climb(Chain { path, nodes, is_for_tests: chain.is_for_tests || link.is_in_test }, chains);
        }
    }
}

/// A path under a prefix, with one slash between them and one before.
pub fn joined(prefix: &str, path: &str) -> String {
    let slash = |text: &str| if text.is_empty() || text.starts_with(['/', HOLE]) { "" } else { "/" };
    let prefix = prefix.trim_end_matches('/');
    format!("{}{prefix}{}{path}", slash(prefix), slash(path))
}
