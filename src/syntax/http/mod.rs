//! Reads a file's [`HttpFacts`] in a pass of its own, which adds no site and so changes no binding.
//!
//! A language fills the [`Scopes`], and says how an expression becomes a [`Value`]. In doing so for a
//! call of a framework, it tells the [`Reader`] of the route, the mount or the request.

mod scopes;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::{Extent, Walk};
use super::{Node, NodeKind};
use crate::facts::http::{
    ANY_METHOD, Call, Certainty, Handler, HttpFacts, Mount, Request, Route, Router, Segment, Value,
};
use crate::facts::{Decl, Flags, Kind, Name, Position};
pub use scopes::{Binding, Scopes, Sort, Source};

/// No path is nested in more expressions and variables than this.
pub const MAX_DEPTH: usize = 40;
/// A larger value is not written out where it is used. That keeps facts in proportion to the file.
const MAX_WRITTEN_OUT: usize = 96;
/// A larger value is a table of data.
const MAX_DEFINED: usize = 4096;
const MAX_TEXT_BYTES: usize = 256;
/// A constant with no slash in it is kept if it is as short as a segment or a method.
const MAX_WORD_BYTES: usize = 16;
const MAX_ARGUMENTS: usize = 4;
pub const MAX_HANDLERS: usize = 32;

/// A definition that only stands for something else is kept if its name holds one of these.
const TELLING_WORDS: [&str; 14] = [
    "rout",
    "app",
    "api",
    "blueprint",
    "client",
    "agent",
    "http",
    "request",
    "url",
    "path",
    "prefix",
    "base",
    "endpoint",
    "default",
];

pub struct Reader<'t, K: NodeKind> {
    walk: &'t Walk<'t>,
    pub scopes: Scopes<'t, K>,
    /// The ids of the calls whose answers the code waits for, as it does for no registration.
    pub awaited: FxHashSet<u32>,
    lower: fn(&mut Self, Node<'t, K>) -> Value,
    /// By the id of the expression.
    values: FxHashMap<u32, Value>,
    depth: usize,
    /// The functions whose parameters are routers or go into requests, by where they start.
    wired_functions: FxHashSet<Position>,
    found: Found,
}

/// What a pass found.
#[derive(Default)]
pub struct Found {
    http: HttpFacts,
    symbols: Vec<(Name, Extent)>,
}

impl Found {
    pub fn add_to(self, walk: &mut Walk) {
        for (name, extent) in self.symbols {
            walk.declare(
                Decl { name, kind: Kind::Route, flags: Flags::DEFINITION, ..Decl::default() },
                extent,
            );
        }
        walk.facts.set_http(self.http);
    }
}

impl<'t, K: NodeKind> Reader<'t, K> {
    pub fn new(
        walk: &'t Walk<'t>,
        scopes: Scopes<'t, K>,
        lower: fn(&mut Self, Node<'t, K>) -> Value,
    ) -> Self {
        let (values, wired_functions) = Default::default();
        Reader {
            awaited: FxHashSet::default(),
            walk,
            scopes,
            lower,
            values,
            depth: 0,
            wired_functions,
            found: Found::default(),
        }
    }

    /// Reads calls from the inside out, so that a long chain needs no deep recursion.
    pub fn read_calls(&mut self, mut calls: Vec<Node<'t, K>>) {
        calls.sort_by_key(|call| call.end());
        calls.into_iter().for_each(|call| _ = self.value(call));
    }

    /// Keeps the definitions that other files may need.
    pub fn finish(mut self) -> Found {
        for (name, bindings) in self.scopes.outer() {
            if !bindings.iter().any(|it| matches!(it.source, Source::Import { .. })) {
                let value = self.bound(&bindings, name.start());
                self.define(name.text(), name.start(), value);
            }
        }
        self.found.http.definitions.sort_by_key(|(position, _)| *position);
        self.found.symbols.sort_by_key(|(_, extent)| extent.name);
        self.found
    }

    /// Each expression is lowered once, so what it registers is recorded once.
    pub fn value(&mut self, node: Node<'t, K>) -> Value {
        let key = node.id();
        if let Some(known) = self.values.get(&key) {
            return if is_larger(known, MAX_DEFINED) { Value::Unknown } else { known.clone() };
        }
        if self.depth >= MAX_DEPTH {
            return Value::Unknown;
        }
        self.values.insert(key, Value::Unknown);
        self.depth += 1;
        let value = (self.lower)(self, node);
        self.depth -= 1;
        let value = if matches!(value, Value::Result(_) | Value::Field(..)) { small(value) } else { value };
        self.values.insert(key, value.clone());
        value
    }

    pub fn optional(&mut self, node: Option<Node<'t, K>>) -> Value {
        node.map_or_else(Value::absent, |node| self.value(node))
    }

    pub fn values(&mut self, nodes: impl IntoIterator<Item = Node<'t, K>>) -> Vec<Value> {
        nodes.into_iter().map(|node| self.value(node)).collect()
    }

    pub fn position(&self, offset: usize) -> Position {
        self.walk.position(offset)
    }

    pub fn named(&self, name: Node<'t, K>) -> Value {
        Value::Named(self.position(name.start()))
    }

    /// The value of the name that is used at an offset.
    pub fn variable(&mut self, name: &'t str, at: usize) -> Value {
        let bindings = self.scopes.find(name, at);
        self.written_out(&bindings, at)
    }

    /// The value of a member of the enclosing class.
    pub fn member(&mut self, name: Node<'t, K>) -> Value {
        let bindings = self.scopes.member(name.text(), name.start());
        self.written_out(&bindings, name.start())
    }

    pub fn field(&self, whole: Value, name: &str, at: usize) -> Value {
        if let Value::Record(fields) = &whole
            && let Some((_, value)) = fields.iter().rfind(|(field, _)| **field == *name)
            && !matches!(value, Value::Function(..))
        {
            return value.clone();
        }
        Value::Field(whole.into(), Name::new(name), self.position(at))
    }

    /// A function that gives `last`, or whatever its `return` statements do.
    pub fn function(&mut self, function: Node<'t, K>, last: Option<Node<'t, K>>) -> Value {
        let returned = self.scopes.returned(function);
        let results = self.values(returned.into_iter().chain(last));
        Value::Function(self.position(function.start()), Value::either(results).into())
    }

    pub fn router(&self, made_at: Node<'t, K>, prefix: Value, is_application: bool) -> Value {
        Value::Router(Arc::new(Router { made_at: self.position(made_at.start()), prefix, is_application }))
    }

    /// The result of a call that is no framework's. One that `passes_on` a router or a path is recorded.
    pub fn call(&mut self, callee: Value, arguments: &[Node<'t, K>], at: usize, passes_on: bool) -> Value {
        if matches!(callee, Value::Unknown) {
            return Value::Unknown;
        }
        let arguments = self.values(arguments.iter().copied().take(MAX_ARGUMENTS));
        let call = Call { callee, arguments, position: self.position(at) };
        if passes_on {
            self.pass_on(call.clone());
        }
        Value::Result(call.into())
    }

    pub fn pass_on(&mut self, call: Call) {
        call.arguments.iter().for_each(|argument| self.note_parameters(argument));
        self.found.http.calls.push(call);
    }

    /// `whole` starts where the route's symbol is named, and `path` is the path as written.
    pub fn route(&mut self, route: Route, whole: Range<usize>, path: Node<'t, K>) {
        let route = Route { router: small(route.router), path: small(route.path), ..route };
        if route.certainty != Certainty::Doubtful {
            let shown = spelled(&route.path).unwrap_or_else(|| path.text().split_whitespace().collect());
            let shown =
                if shown.is_empty() { "/" } else { &shown[..shown.floor_char_boundary(MAX_TEXT_BYTES)] };
            let head = if whole.contains(&path.start()) { whole.start..path.end() } else { 0..0 };
            let extent = Extent { name: whole.start, head, whole };
            self.found.symbols.push((Name::new(&format!("{} {shown}", route.method)), extent));
        }
        self.note_parameters(&route.router);
        self.found.http.routes.push(route);
    }

    pub fn mount(&mut self, mount: Mount) {
        let mount = Mount { parent: small(mount.parent), prefix: small(mount.prefix), ..mount };
        if may_be_made(&mount.parent) && may_be_made(&mount.child) {
            self.note_parameters(&mount.parent);
            self.found.http.mounts.push(mount);
        }
    }

    pub fn request(&mut self, request: Request) {
        self.note_parameters(&request.url);
        self.found.http.requests.push(request);
    }

    pub fn set_base(&mut self, client: Value, base: Value) {
        self.found.http.bases.push((client, base));
    }

    /// Whether a function of this file makes a request to a URL that depends on what it is given.
    pub fn has_wrapper(&self) -> bool {
        let is_open = |request: &Request| request.url.any(&mut |it| matches!(it, Value::Parameter(..)));
        self.found.http.requests.iter().any(is_open)
    }

    pub fn inline_handler(&self, function: Node<'t, K>, name: &str) -> Handler {
        let (start, end) = (self.position(function.start()), self.position(function.end()));
        Handler::Inline { name: Name::new(name), start, end }
    }

    /// Records the value of the declaration that is named at an offset, if it can matter to a route.
    pub fn define(&mut self, name: &str, at: usize, value: Value) {
        let is_telling = || {
            let name = name.to_ascii_lowercase();
            TELLING_WORDS.iter().any(|word| name.contains(word))
        };
        let matters = match &value {
            Value::Text(text) if text.len() <= MAX_WORD_BYTES => true,
            Value::Function(_, result) if may_be_made(result) && !is_larger(result, MAX_ARGUMENTS) => {
                self.is_wired(&value) || is_telling()
            }
            Value::Join(_) | Value::Either(_) | Value::List(_) => self.is_wired(&value) || is_telling(),
            _ => self.is_wired(&value) || (may_be_made(&value) && is_telling()),
        };
        if matters && !is_larger(&value, MAX_DEFINED) {
            self.found.http.definitions.push((self.position(at), value));
        }
    }

    fn is_wired(&self, value: &Value) -> bool {
        value.any(&mut |it| match it {
            Value::Text(text) => is_address(text),
            Value::Function(at, _) => self.wired_functions.contains(at),
            _ => matches!(it, Value::Router(_) | Value::Client(_)),
        })
    }

    fn note_parameters(&mut self, value: &Value) {
        value.any(&mut |it| {
            if let Value::Parameter(function, _) = it {
                self.wired_functions.insert(*function);
            }
            false
        });
    }

    fn written_out(&mut self, bindings: &[Binding<'t, K>], at: usize) -> Value {
        match self.bound(bindings, at) {
            value if is_larger(&value, MAX_WRITTEN_OUT) => Value::Named(self.position(at)),
            value => value,
        }
    }

    fn bound(&mut self, bindings: &[Binding<'t, K>], at: usize) -> Value {
        let mut choices: Vec<Value> = Vec::new();
        for binding in bindings {
            let value = match binding.source {
                Source::Value(node) => self.value(node),
                Source::Appended(node) => {
                    Value::Join([choices.first().cloned().unwrap_or_default(), self.value(node)].into())
                }
                Source::Changed { key, value } => {
                    Value::Record(vec![(Name::new(key.text()), self.value(value))].into())
                }
                Source::Item(list) => Value::Item(self.value(list).into()),
                Source::Field { whole, key, is_of_item } => {
                    let whole = self.value(whole);
                    let whole = if is_of_item { Value::Item(whole.into()) } else { whole };
                    self.field(whole, key.text(), key.start())
                }
                Source::Parameter { function, index, .. } => {
                    Value::Parameter(self.position(function.start()), index)
                }
                Source::Passed { function, index, key } => {
                    let whole = Value::Parameter(self.position(function.start()), index);
                    self.field(whole, key.text(), key.start())
                }
                Source::Import { .. } => Value::Named(self.position(at)),
                Source::Unset => continue,
                Source::Opaque => Value::Unknown,
            };
            choices.push(match self.scopes.default_of(binding.name) {
                Some(default) => Value::Defaulted(Arc::new(value), Arc::new(self.value(default))),
                None => value,
            });
        }
        if choices.is_empty() { Value::Named(self.position(at)) } else { Value::either(choices) }
    }
}

/// The value of a string literal, given what stands between its quotes.
pub fn text(content: &str) -> Value {
    let before_query = content.split('?').next().unwrap_or_default();
    let is_plain = content.len() <= MAX_TEXT_BYTES && !content.contains(char::is_control);
    if is_plain && !before_query.contains(' ') { Value::Text(content.into()) } else { Value::Unknown }
}

/// The HTTP method that frameworks and clients name a function after.
pub fn method_named(word: &str) -> Option<Name> {
    match word {
        "get" | "post" | "put" | "patch" | "delete" | "head" | "options" | "trace" => {
            Some(Name::new(&word.to_ascii_uppercase()))
        }
        "all" | "any" => Some(Name::new(ANY_METHOD)),
        _ => None,
    }
}

/// A segment whose parameters stand in brackets.
pub fn bracketed(text: &str, open: char, close: char) -> Segment {
    let mut parts = text.split(open);
    let first = parts.next().unwrap_or_default();
    let others = parts.map(|part| part.rsplit_once(close).map_or("", |(_, after)| after));
    Segment::Parameters(std::iter::once(first).chain(others).map(str::to_owned).collect())
}

pub fn is_address(text: &str) -> bool {
    (text.starts_with('/') && !text.starts_with("/*"))
        || text.starts_with("http://")
        || text.starts_with("https://")
}

/// Whether a value may turn out to be a router or a client.
pub fn may_be_made(value: &Value) -> bool {
    match value {
        Value::Either(choices) => choices.iter().any(may_be_made),
        Value::Or(one, other) => may_be_made(one) || may_be_made(other),
        Value::Unknown | Value::Text(_) | Value::Join(_) | Value::List(_) => false,
        Value::Record(_) | Value::Function(..) => false,
        _ => true,
    }
}

/// Whether the file itself shows a value to be of some sort, on any branch.
pub fn is_ever(value: &Value, is_of_sort: fn(&Value) -> bool) -> bool {
    match value {
        Value::Either(choices) => choices.iter().any(|it| is_ever(it, is_of_sort)),
        Value::Or(one, other) => is_ever(one, is_of_sort) || is_ever(other, is_of_sort),
        _ => is_of_sort(value),
    }
}

pub fn is_router(value: &Value) -> bool {
    is_ever(value, |it| matches!(it, Value::Router(_)))
}

/// Whether a value has a path in it, or is made of what another file may define as one.
pub fn may_be_path(value: &Value) -> bool {
    let has_slash = value.any(&mut |it| matches!(it, Value::Text(text) if text.contains(['/', '*'])));
    has_slash || (!matches!(value, Value::Text(_)) && value.any(&mut |it| matches!(it, Value::Named(_))))
}

/// Whether the last word of an expression is one that people give to a router.
pub fn is_named_like_router(expression: &str) -> bool {
    let ends_in = |word: &str| {
        let tail = expression.get(expression.len().saturating_sub(word.len())..);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(word))
    };
    ["app", "application", "router", "routes", "server", "blueprint", "bp"].into_iter().any(ends_in)
}

/// The text of a value, if its own file gives all of it.
fn spelled(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.to_string()),
        Value::Join(parts) => parts.iter().map(spelled).collect(),
        _ => None,
    }
}

fn small(value: Value) -> Value {
    if is_larger(&value, MAX_WRITTEN_OUT) { Value::Unknown } else { value }
}

fn is_larger(value: &Value, limit: usize) -> bool {
    let mut count = 0;
    value.any(&mut |_| {
        count += 1;
        count > limit
    })
}
