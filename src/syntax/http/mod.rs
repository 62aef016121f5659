//! Makes a file's [`HttpFacts`] from what the walk recorded. It adds no site, and so changes no binding.
//!
//! A language's [`Frameworks`] look at calls and declarations, and tell the [`Reader`] of each route, mount and
//! request.

mod code;
mod notation;
mod signs;
mod values;

use std::ops::Deref;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::code::{CallParts, Code, Expr};
pub use self::notation::{bracketed, segment};
pub use self::signs::*;
pub use self::values::{option, with_holes};
use super::walk::details::{Detail, Piece};
use super::walk::{Extent, Walk};
use crate::facts::http::{Call, Certainty, Handler, HttpFacts, Mount, Request, Route, Router, Value};
use crate::facts::{Decl, DeclId, Flags, Kind, Name, Position, Term, UnaryOp};
use crate::index::language::conventions::Words;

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
/// How far wrappers, lists and variables are followed to a handler.
const MAX_HANDLER_DEPTH: usize = 8;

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

pub struct Frameworks {
    /// A cheap test, which spares most calls a closer look.
    pub may_matter: fn(&Code, CallParts) -> bool,
    /// Whether an argument is a router, by more than its name.
    pub shows_router: fn(&Code, Expr) -> bool,
    /// Reads a call, and gives its value if it is a framework's.
    pub call: for<'w> fn(&mut Reader<'w>, CallParts<'w>) -> Option<Value>,
    /// The value of a name that a library or the language defines.
    pub name: fn(&mut Reader, Expr) -> Option<Value>,
    /// Reads what is not a call.
    pub rest: fn(&mut Reader),
    /// The methods that pass each item of a list to a callback.
    pub loops: Words,
}

impl Frameworks {
    pub const NONE: Frameworks = Frameworks {
        may_matter: |_, _| false,
        shows_router: |_, _| false,
        call: |_, _| None,
        name: |_, _| None,
        rest: |_| (),
        loops: Words(""),
    };

    pub fn read(&'static self, walk: &mut Walk) {
        walk.sort_details();
        let Found { http, imports, symbols } = Reader::new(walk, self).read();
        for (module, name, at) in imports {
            let scope = walk.facts.term(Term::Module(module));
            let (ty, name) =
                (walk.facts.term(Term::Scoped { scope, name }), Name::new(&format!("\"{module}\"")));
            walk.declare(
                Decl { name, kind: Kind::Import, ty, ..Decl::default() },
                Extent { whole: at..at, name: at, head: 0..0 },
            );
        }
        for (name, extent) in symbols {
            walk.declare(
                Decl { name, kind: Kind::Route, flags: Flags::DEFINITION, ..Decl::default() },
                extent,
            );
        }
        walk.facts.set_http(http);
    }
}

pub struct Reader<'w> {
    code: Code<'w>,
    frameworks: &'static Frameworks,
    values: FxHashMap<Expr, Value>,
    /// The declarations that a framework gives a meaning.
    defined: FxHashMap<DeclId, Value>,
    depth: usize,
    /// The functions whose parameters are routers or go into requests, by where they start.
    wired_functions: FxHashSet<Position>,
    found: Found,
}

#[derive(Default)]
struct Found {
    http: HttpFacts,
    /// A module that a string names, its member, and the string's offset.
    imports: Vec<(Name, Name, usize)>,
    symbols: Vec<(Name, Extent)>,
}

impl<'w> Deref for Reader<'w> {
    type Target = Code<'w>;

    fn deref(&self) -> &Code<'w> {
        &self.code
    }
}

impl<'w> Reader<'w> {
    fn new(walk: &'w Walk<'w>, frameworks: &'static Frameworks) -> Self {
        let (values, defined, wired_functions, found) = Default::default();
        Reader { code: Code::new(walk), frameworks, values, defined, depth: 0, wired_functions, found }
    }

    fn read(mut self) -> Found {
        let matters = |&call: &CallParts| (self.frameworks.may_matter)(&self, call) || self.passes_on(call);
        for call in self.calls().filter(matters).collect_vec() {
            self.value(call.whole);
        }
        (self.frameworks.rest)(&mut self);
        self.forward();
        let reads_functions = !self.found.http.is_empty() || self.strings().any(|it| self.shows_path(it));
        for (id, decl) in self.outline().decls() {
            let is_wanted =
                decl.kind.is_data() || decl.kind.is_function() && (reads_functions || is_telling(decl));
            if let Some(value) = is_wanted.then(|| self.declaration(id)).flatten() {
                self.keep(decl, value);
            }
        }
        self.found.http.definitions.sort_by_key(|(position, _)| *position);
        self.found.symbols.sort_by_key(|(_, extent)| extent.name);
        self.found
    }

    /// Whether a call is given a path, or what is named like a router.
    pub fn passes_on(&self, call: CallParts) -> bool {
        let tells = |argument: Expr| {
            let choices = match self.term(argument) {
                Term::Either(one, other) => [argument.beside(one), argument.beside(other)],
                _ => [argument; 2],
            };
            choices.iter().filter_map(|&it| self.detail(it)).any(|it| self.shows_path(it))
                || is_named_like_router(&self.last_name(argument))
                || (self.frameworks.shows_router)(self, argument)
        };
        call.arguments().take(2).any(tells)
    }

    fn shows_path(&self, detail: &Detail) -> bool {
        let is_path = |piece: &Piece| matches!(piece, Piece::Text(range) if is_address(self.walk.text_at(range.clone())));
        match detail {
            Detail::Text(range) => is_address(self.walk.text_at(range.clone())),
            Detail::Join(pieces) => pieces.iter().take(2).any(is_path),
            _ => false,
        }
    }

    /// Records the calls by which one wrapper of requests hands its path to another.
    fn forward(&mut self) {
        let is_open = |request: &Request| request.url.any(&mut |it| matches!(it, Value::Parameter(..)));
        if !self.found.http.requests.iter().any(is_open) {
            return;
        }
        let is_own = |call: &CallParts| match call.receiver {
            Some(object) => self.class_of(object).is_some(),
            None => self.imported(call.callee).is_none(),
        };
        for call in self.calls().filter(|call| is_own(call) && !self.passes_on(*call)).collect_vec() {
            if let Value::Result(made) = self.value(call.whole)
                && made.arguments.iter().any(|it| it.any(&mut |it| matches!(it, Value::Parameter(..))))
            {
                self.pass_on((*made).clone());
            }
        }
    }

    pub fn router(&self, made_by: CallParts, prefix: Value, is_application: bool) -> Value {
        Value::Router(Arc::new(Router { made_at: Some(self.at(made_by)), prefix, is_application }))
    }

    /// A router that is made under another.
    pub fn group(&mut self, made_by: CallParts, parent: Value, prefix: Value) -> Value {
        // What it is made under serves it, even where that is not known.
        let child = self.router(made_by, prefix, !is_router(&parent));
        self.mount(parent, child.clone(), Value::absent());
        child
    }

    /// Notes that a framework gives a router to a function.
    pub fn hand_over(&mut self, router: Value, function: Expr, position: Position) {
        let callee = self.value(function);
        self.pass_on(Call { callee, arguments: vec![router], position });
    }

    pub fn pass_on(&mut self, call: Call) {
        call.arguments.iter().for_each(|argument| self.note_parameters(argument));
        self.found.http.calls.push(call);
    }

    /// `written` is its path, if it has one in `call`.
    pub fn route(&mut self, route: Route, call: Option<CallParts>, written: Option<Expr>) {
        let route = Route { router: small(route.router), path: small(route.path), ..route };
        if route.certainty != Certainty::Doubtful && route.position != Position::default() {
            let name = written.map(|it| self.last_name(it)).filter(|name| !name.is_empty());
            let shown = spelled(&route.path);
            let shown = name.filter(|_| shown == UNKNOWN_PART).map_or(shown, |name| name.to_string());
            let shown =
                if shown.is_empty() { "/" } else { &shown[..shown.floor_char_boundary(MAX_TEXT_BYTES)] };
            let start = self.walk.offset(route.position);
            let end_of = |expr| match self.detail(expr)? {
                Detail::End(end) => Some(*end),
                Detail::Text(range) => Some(range.end + 1),
                _ => None,
            };
            let whole = start..call.and_then(|call| end_of(call.whole)).unwrap_or(start);
            let head =
                written.and_then(end_of).filter(|end| whole.contains(end)).map_or(0..0, |end| start..end);
            self.found
                .symbols
                .push((Name::new(&format!("{} {shown}", route.method)), Extent { name: start, head, whole }));
        }
        self.note_parameters(&route.router);
        self.found.http.routes.push(route);
    }

    pub fn mount(&mut self, parent: Value, child: Value, prefix: Value) {
        self.add_mount(Mount { parent, child, prefix, replaces_prefix: false });
    }

    pub fn add_mount(&mut self, mount: Mount) {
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

    /// Records the request of a test's client, if `url` may be a path.
    pub fn test_request(&mut self, call: CallParts, tested: Value, method: Value, url: Expr) {
        let request = Request::new(Value::test_client(tested), method, self.value(url), self.at(call));
        if may_be_path(&request.url) {
            self.request(Request { is_literal: self.literal(url).is_some(), ..request });
        }
    }

    /// Gives a client its base URL, or a router its prefix.
    pub fn set_base(&mut self, holder: Value, base: Value) {
        self.found.http.bases.push((holder, base));
    }

    pub fn define(&mut self, decl: DeclId, value: Value) {
        self.defined.insert(decl, value);
    }

    /// The member of the module that a string names.
    pub fn import(&mut self, specifier: Expr, member: Name) -> Option<Value> {
        let Detail::Text(range) = self.detail(specifier).filter(|it| !self.shows_path(it))? else {
            return None;
        };
        let module = self.literal(specifier).filter(|it| it.len() <= MAX_TEXT_BYTES)?;
        self.found.imports.push((Name::new(module), member, range.start));
        Some(Value::Named(self.walk.position(range.start)))
    }

    /// Each function that an argument names or holds, wrappers before what they wrap.
    pub fn handlers(&self, arguments: impl IntoIterator<Item = Expr>) -> Vec<Handler> {
        let mut found = Vec::new();
        arguments.into_iter().for_each(|it| self.collect_handlers(it, 0, &mut found));
        found
    }

    fn collect_handlers(&self, expr: Expr, depth: usize, found: &mut Vec<Handler>) {
        let expr = self.plain(expr);
        if depth > MAX_HANDLER_DEPTH || found.len() >= MAX_HANDLERS {
            return;
        }
        let inner = match (self.detail(expr), self.term(expr), self.call(expr)) {
            (Some(Detail::Lambda(lambda)), ..) => {
                let [start, end] = [lambda.range.start, lambda.range.end].map(|it| self.walk.position(it));
                return found.push(Handler::Inline { name: lambda.name, start, end });
            }
            (Some(&Detail::Item(inner)), ..)
            | (_, Term::Unary { op: UnaryOp::Spread, operand: inner }, _) => vec![expr.beside(inner)],
            (.., Some(call)) if call.word == "bind" => Vec::from_iter(call.receiver),
            (.., Some(call)) => std::iter::once(call.callee).chain(call.arguments()).collect(),
            (None, Term::Local(_), _) => Vec::from_iter(self.held(expr)),
            (None, Term::Name(_) | Term::Scoped { .. } | Term::Member { .. } | Term::Module(_), _) => {
                let declared = || self.declared(expr).map(|id| self.outline()[id].position);
                found.extend(self.position(expr).or_else(declared).map(Handler::Named));
                Vec::from_iter(self.held(expr))
            }
            _ => self.items(expr).unwrap_or_default(),
        };
        inner.into_iter().take(MAX_HANDLERS).for_each(|it| self.collect_handlers(it, depth + 1, found));
    }

    /// Records the value of a declaration, if it can matter to a route.
    fn keep(&mut self, decl: &Decl, value: Value) {
        let matters = match &value {
            Value::Text(text) if text.len() <= MAX_WORD_BYTES => true,
            Value::Function(_, result) if may_be_made(result) && !is_larger(result, MAX_ARGUMENTS) => {
                self.is_wired(&value) || is_telling(decl)
            }
            Value::Join(_) | Value::Either(_) | Value::List(_) => self.is_wired(&value) || is_telling(decl),
            _ => self.is_wired(&value) || (may_be_made(&value) && is_telling(decl)),
        };
        if matters && !is_larger(&value, MAX_DEFINED) {
            self.found.http.definitions.push((decl.position, value));
        }
    }

    fn is_wired(&self, value: &Value) -> bool {
        value.any(&mut |it| match it {
            Value::Text(text) => is_address(text),
            Value::Function(at, _) => self.wired_functions.contains(at),
            _ => matches!(it, Value::Router(_) | Value::Client(_) | Value::Labelled(_)),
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
}

fn is_telling(decl: &Decl) -> bool {
    let name = decl.name.to_ascii_lowercase();
    TELLING_WORDS.iter().any(|word| name.contains(word))
}

const UNKNOWN_PART: &str = "{?}";

/// As much of a text as its own file gives.
fn spelled(value: &Value) -> String {
    match value {
        Value::Text(text) => text.to_string(),
        Value::Join(parts) => parts.iter().map(spelled).collect(),
        Value::List(paths) => paths.iter().map(spelled).join(", "),
        Value::OwnPath => ".".into(),
        _ => UNKNOWN_PART.into(),
    }
}

fn small(value: Value) -> Value {
    if is_larger(&value, MAX_WRITTEN_OUT) { Value::Unknown } else { value }
}
