//! HttpFacts: the HTTP routes that a file registers, the requests that it makes, and the constants that
//! either may be built from. What lies in other files is left as the position of the name that means it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Name, Position};

/// The method of a route that takes every method.
pub const ANY_METHOD: &str = "ALL";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct HttpFacts {
    pub routes: Vec<Route>,
    pub mounts: Vec<Mount>,
    pub requests: Vec<Request>,
    /// Calls that pass on a router or a path.
    pub calls: Vec<Call>,
    /// Each client that is given a base URL after it was made, and each router that is so given a prefix.
    pub bases: Vec<(Value, Value)>,
    /// The values of declarations, sorted by where their names stand.
    pub definitions: Vec<(Position, Value)>,
}

impl HttpFacts {
    pub fn is_empty(&self) -> bool {
        self.routes.len() + self.mounts.len() + self.requests.len() == 0
            && self.calls.len() + self.bases.len() + self.definitions.len() == 0
    }

    pub fn definition(&self, at: Position) -> Option<&Value> {
        let place = self.definitions.binary_search_by_key(&at, |(position, _)| *position).ok()?;
        Some(&self.definitions[place].1)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Route {
    pub router: Value,
    pub certainty: Certainty,
    /// In upper case.
    pub method: Name,
    pub path: Value,
    /// Whether the path `/` under the prefix `/a` is `/a/`, and not `/a`.
    pub keeps_slash: bool,
    /// Whether the first route to fit a request takes it, and not the one that spells most of it out.
    pub is_tried_in_order: bool,
    /// What the last argument names: a handler, after whatever wraps it.
    pub handlers: Vec<Handler>,
    pub middleware: Vec<Handler>,
    /// The name by which a framework makes its URL. Most have none.
    pub label: Name,
    /// Also that of its symbol.
    pub position: Position,
}

impl Route {
    /// One that surely is a route, and has no handler yet.
    pub fn new(router: Value, method: Name, path: Value, position: Position) -> Route {
        let (handlers, middleware, label) = Default::default();
        let (certainty, keeps_slash, is_tried_in_order) = (Certainty::Sure, false, false);
        Route {
            router,
            certainty,
            method,
            path,
            keeps_slash,
            is_tried_in_order,
            handlers,
            middleware,
            label,
            position,
        }
    }
}

/// How sure its own file is that the receiver of a registration is a router.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Certainty {
    /// It is made as one, or annotated as one.
    Sure,
    /// It is named like one.
    Likely,
    /// It counts only if another file shows that it is one, and the route has no symbol.
    Doubtful,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Handler {
    /// Where its name is used or declared.
    Named(Position),
    Inline {
        name: Name,
        start: Position,
        end: Position,
    },
}

/// Puts the routes of `child` under `parent`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mount {
    pub parent: Value,
    pub child: Value,
    /// Only a text counts, since this may be the place of a middleware too. A [`Value::Join`] is always one.
    pub prefix: Value,
    /// Whether it takes the place of the child's own prefix.
    pub replaces_prefix: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub client: Value,
    /// `GET` if it turns out to be [`Value::absent`].
    pub method: Value,
    pub url: Value,
    /// Takes the place of the client's.
    pub base: Value,
    /// Whether the URL is one string, written in the call.
    pub is_literal: bool,
    /// Whether it counts even if `client` is not shown to be one, since it is named like one.
    pub is_likely: bool,
    pub position: Position,
}

impl Request {
    pub fn new(client: Value, method: Value, url: Value, position: Position) -> Request {
        Request { client, method, url, base: Value::absent(), is_literal: false, is_likely: false, position }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub callee: Value,
    pub arguments: Vec<Value>,
    pub position: Position,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Router {
    /// `None` for the root that a framework shares among all files.
    pub made_at: Option<Position>,
    pub prefix: Value,
    /// Whether it can be served without being mounted.
    pub is_application: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Client {
    /// As evidence names it: `fetch`, `axios`.
    pub library: Name,
    /// `None` for the one that a library shares.
    pub made_at: Option<Position>,
    pub base: Value,
    /// For a test's client, the application that it is aimed at.
    pub tested: Option<Value>,
}

/// An expression, cut down to what can make a path, a router or a client. Locals are written out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Value {
    #[default]
    Unknown,
    Text(Arc<str>),
    /// Texts, one after another.
    Join(Arc<[Value]>),
    /// Any one of these.
    Either(Arc<[Value]>),
    /// The first, and the second too unless the first is known to be something.
    Or(Arc<Value>, Arc<Value>),
    /// The first, or the second if the first is not given.
    Defaulted(Arc<Value>, Arc<Value>),
    List(Arc<[Value]>),
    /// What a loop over a list binds.
    Item(Arc<Value>),
    /// A field with no name is a record that is spread into this one.
    Record(Arc<[(Name, Value)]>),
    /// The field of a record, or else whatever the name at the position means.
    Field(Arc<Value>, Name, Position),
    /// Whatever the name at a position means.
    Named(Position),
    /// A function by where it starts, and what it returns.
    Function(Position, Arc<Value>),
    /// One of the parameters of the function that starts at a position.
    Parameter(Position, u32),
    Result(Arc<Call>),
    Router(Arc<Router>),
    Client(Arc<Client>),
    /// The URL of the route that has this label.
    Labelled(Name),
    /// The path that the file's own place in the project stands for.
    OwnPath,
}

impl Value {
    /// An argument or a field that is not given.
    pub fn absent() -> Value {
        Value::Either(Arc::default())
    }

    /// The one client of a library.
    pub fn client(library: Name) -> Value {
        Value::Client(Arc::new(Client { library, made_at: None, base: Value::absent(), tested: None }))
    }

    /// A test's client, which is aimed at an application.
    pub fn test_client(tested: Value) -> Value {
        let (library, base) = (Name::new("test_client"), Value::absent());
        Value::Client(Arc::new(Client { library, made_at: None, base, tested: Some(tested) }))
    }

    pub fn either(mut choices: Vec<Value>) -> Value {
        if choices.len() == 1 { choices.remove(0) } else { Value::Either(choices.into()) }
    }

    /// Whether this value or any inside it passes a test, which sees each before those inside it.
    pub fn any(&self, test: &mut dyn FnMut(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Value::Unknown | Value::Text(_) | Value::Named(_) | Value::Parameter(..) => false,
                Value::Labelled(_) | Value::OwnPath => false,
                Value::Join(all) | Value::Either(all) | Value::List(all) => all.iter().any(|it| it.any(test)),
                Value::Item(one) | Value::Field(one, ..) | Value::Function(_, one) => one.any(test),
                Value::Or(one, other) | Value::Defaulted(one, other) => one.any(test) || other.any(test),
                Value::Record(fields) => fields.iter().any(|(_, it)| it.any(test)),
                Value::Result(call) => call.callee.any(test) || call.arguments.iter().any(|it| it.any(test)),
                Value::Router(router) => router.prefix.any(test),
                Value::Client(client) => client.base.any(test) || client.tested.iter().any(|it| it.any(test)),
            }
    }

    /// Whether it depends on what is passed to the function that starts at a position.
    pub fn takes_from(&self, function: Position) -> bool {
        self.any(&mut |it| matches!(it, Value::Parameter(of, _) if *of == function))
    }
}

/// What one part of a route's path, between two slashes, stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Literal(String),
    /// The texts around its parameters: `v:major.:minor` has `v`, `.` and an empty one.
    Parameters(Vec<String>),
    /// A parameter that takes only digits.
    Number,
    /// A parameter that may be left out.
    Optional,
    /// All that follows.
    Rest,
}

/// How a language's frameworks write paths.
pub struct Routing {
    pub segment: fn(&str) -> Segment,
    /// The route that a file is by its own path.
    pub of_file: fn(&str) -> Option<String>,
    pub ignores_case: bool,
}

impl Routing {
    pub const fn by(segment: fn(&str) -> Segment) -> Routing {
        Routing { segment, of_file: |_| None, ignores_case: false }
    }
}
