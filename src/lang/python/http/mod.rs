//! The routes of FastAPI and Flask, and the requests of their test clients.

mod names;

use std::sync::Arc;

use super::grammar::{Field, Node, Syntax};
use crate::facts::Name;
use crate::facts::http::{ANY_METHOD, Certainty, Client, Handler, Mount, Request, Route, Segment, Value};
use crate::name;
use crate::syntax::http::{
    self, Found, MAX_HANDLERS, Source, is_address, is_ever, is_named_like_router, is_router, may_be_made,
    may_be_path, method_named, text,
};
use crate::syntax::walk::Walk;

type Reader<'t> = http::Reader<'t, Syntax>;

const MOUNTS: [&str; 3] = ["include_router", "register_blueprint", "mount"];
/// They take a path and a handler, and are no decorators.
const ADDERS: [&str; 3] = ["add_url_rule", "add_api_route", "add_route"];
/// In a file that has one of these, a test's client may go by any name.
const CLIENT_WORDS: [&str; 4] = ["TestClient", "test_client", "FlaskClient", "AsyncClient"];

pub fn segment(text: &str) -> Segment {
    match text {
        _ if text.contains("<path:") || text.contains(":path}") => Segment::Rest,
        _ if is_number(text) => Segment::Number,
        _ if text.contains('<') => http::bracketed(text, '<', '>'),
        _ if text.contains('{') => http::bracketed(text, '{', '}'),
        _ => Segment::Literal(text.to_owned()),
    }
}

fn is_number(segment: &str) -> bool {
    let in_flask = segment.strip_prefix("<int:").and_then(|rest| rest.strip_suffix('>'));
    let name = in_flask.or_else(|| segment.strip_prefix('{')?.strip_suffix(":int}"));
    name.is_some_and(|name| !name.contains(['<', '{']))
}

pub fn read<'t>(walk: &'t Walk<'t>, root: Node<'t>) -> Found {
    let (mut calls, mut decorators) = (Vec::new(), Vec::new());
    let has_client = CLIENT_WORDS.iter().any(|&word| root.text().contains(word));
    for node in root.descendants() {
        match node.kind() {
            Syntax::Call if may_matter(node, has_client) => calls.push(node),
            Syntax::Decorated => {
                let function = node.field(Field::Definition);
                decorators.extend(
                    node.decorators().filter(|&it| is_decorator(it)).filter_map(|it| Some((it, function?))),
                );
            }
            _ => {}
        }
    }
    let scopes = names::collect(root, !calls.is_empty() || !decorators.is_empty());
    let mut reader = Reader::new(walk, scopes, lower);
    for (decorator, function) in decorators {
        let Some(name) = function.field(Field::Name) else { continue };
        let handler = Handler::Named(reader.position(name.start()));
        route(&mut reader, decorator, handler, function.field(Field::Parameters));
    }
    reader.read_calls(calls);
    reader.finish()
}

fn is_decorator(call: Node) -> bool {
    method_named(call.callee_word()).is_some()
        || matches!(call.callee_word(), "route" | "api_route" | "websocket")
}

/// A test of syntax alone, which spares most files a look at their functions.
fn may_matter(call: Node, has_client: bool) -> bool {
    let word = call.callee_word();
    let is_request = || {
        (method_named(word).is_some() || word == "request")
            && receiver(call).is_some_and(|it| has_client || is_named_like_client(it))
    };
    MOUNTS.contains(&word)
        || ADDERS.contains(&word)
        || made_by(word).is_some()
        || is_request()
        || passes_router(call)
}

fn passes_router(call: Node) -> bool {
    call.arguments()
        .next()
        .is_some_and(|it| it.kind() == Syntax::Identifier && is_named_like_router(it.text()))
}

fn is_named_like_client(node: Node) -> bool {
    node.last_word().ends_with("client") || node.callee_word() == "test_client"
}

enum Made {
    Application,
    /// With the keyword that gives its prefix.
    Router(&'static str),
    TestClient,
}

/// Subclasses are known by the ends of their names.
fn made_by(class: &str) -> Option<Made> {
    match class {
        "FastAPI" | "Flask" => Some(Made::Application),
        "TestClient" | "test_client" => Some(Made::TestClient),
        _ if class.ends_with("APIRouter") => Some(Made::Router("prefix")),
        _ => class.ends_with("Blueprint").then_some(Made::Router("url_prefix")),
    }
}

fn lower<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Value {
    match node.kind() {
        Syntax::String => string(reader, node),
        Syntax::Strings => Value::Join(reader.values(node.children()).into()),
        Syntax::Identifier => reader.variable(node.text(), node.start()),
        Syntax::Attribute => attribute(reader, node).unwrap_or_default(),
        Syntax::None => Value::absent(),
        Syntax::Parenthesized | Syntax::Await => reader.optional(node.first()),
        Syntax::Assignment => reader.optional(node.field(Field::Right)),
        Syntax::List | Syntax::Tuple | Syntax::Set => Value::List(reader.values(node.children()).into()),
        Syntax::Conditional => Value::either(reader.values(node.children().step_by(2))),
        Syntax::Boolean if node.token() == "or" => Value::either(reader.values(node.children())),
        Syntax::Binary if node.operands().iter().all(|(operator, _)| matches!(*operator, "" | "+")) => {
            Value::Join(reader.values(node.operands().into_iter().map(|(_, operand)| operand)).into())
        }
        Syntax::Binary if node.token() == "%" => {
            let template = reader.optional(node.field(Field::Left));
            with_holes(&template, '%', |slot| slot.get(1..)).unwrap_or_default()
        }
        Syntax::Call if node.callee_word() == "format" => {
            let template = reader.optional(receiver(node));
            with_holes(&template, '{', |slot| slot.split_once('}').map(|it| it.1)).unwrap_or_default()
        }
        Syntax::Function => reader.function(node, None),
        Syntax::Call => call(reader, node).unwrap_or_default(),
        _ => Value::Unknown,
    }
}

fn string<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Value {
    let is_formatted = node.text().starts_with(['f', 'F']);
    let part = |part: Node<'t>| match part.kind() {
        Syntax::StringContent if is_formatted => {
            Some(text(&part.text().replace("{{", "{").replace("}}", "}")))
        }
        Syntax::StringContent => Some(text(part.text())),
        _ => part.first().map(|inner| reader.value(inner)),
    };
    let mut parts: Vec<Value> = node.children().filter_map(part).collect();
    match *parts {
        [] => text(""),
        [Value::Text(_) | Value::Unknown] => parts.remove(0),
        _ => Value::Join(parts.into()),
    }
}

/// A format string, with nothing known of what fills its slots. `after` skips the rest of a slot.
fn with_holes(template: &Value, opener: char, after: fn(&str) -> Option<&str>) -> Option<Value> {
    let Value::Text(template) = template else { return None };
    let mut pieces = template.split(opener);
    let mut parts = vec![text(pieces.next()?)];
    for piece in pieces {
        parts.extend([Value::Unknown, text(after(piece)?)]);
    }
    Some(Value::Join(parts.into()))
}

fn attribute<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<Value> {
    let (object, name) = (node.field(Field::Value)?, node.field(Field::Attribute)?);
    if object.text() == "self" {
        return Some(reader.member(name));
    }
    let whole = reader.value(object);
    Some(reader.field(whole, name.text(), name.start()))
}

fn call<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<Value> {
    let (callee, word) = (node.field(Field::Value)?, node.callee_word());
    match made_by(original_name(reader, callee)) {
        Some(Made::Application) => return Some(reader.router(node, Value::absent(), true)),
        Some(Made::Router(keyword)) => {
            let prefix = prefix(reader, keyword_argument(node, keyword));
            return Some(reader.router(node, prefix, false));
        }
        Some(Made::TestClient) => {
            let tested = reader.optional(argument(node, 0, "app").or(receiver(node)));
            return Some(test_client(tested));
        }
        None => {}
    }
    if matches!(word, "AsyncClient" | "Client")
        && let Some(application) = served(reader, node)
    {
        return Some(test_client(reader.value(application)));
    }
    if MOUNTS.contains(&word) {
        mount(reader, node);
    } else if ADDERS.contains(&word) {
        let view = view_class(reader, node).or(added_view(node))?;
        route(reader, node, Handler::Named(reader.position(view.last_identifier()?.start())), None);
    } else if request(reader, node).is_none() {
        let (function, arguments) = (reader.value(callee), Vec::from_iter(positional(node)));
        return Some(reader.call(function, &arguments, callee.start(), passes_router(node)));
    }
    None
}

/// The handler that one of the [`ADDERS`] is given.
fn added_view(call: Node<'_>) -> Option<Node<'_>> {
    match call.callee_word() {
        "add_url_rule" => argument(call, 2, "view_func"),
        _ => argument(call, 1, "endpoint"),
    }
}

/// The `Cart` of a handler `Cart.as_view(…)`, which is written in the call or held by a variable.
fn view_class<'t>(reader: &Reader<'t>, call: Node<'t>) -> Option<Node<'t>> {
    let view = assigned(reader, added_view(call)?);
    receiver(view).filter(|_| view.callee_word() == "as_view")
}

/// `parameters` are the handler's, where it stands under a decorator.
fn route<'t>(
    reader: &mut Reader<'t>,
    call: Node<'t>,
    handler: Handler,
    parameters: Option<Node<'t>>,
) -> Option<()> {
    let (receiver, word) = (receiver(call)?, call.callee_word());
    let written = argument(call, 0, "path").or(keyword_argument(call, "rule"))?;
    let (router, path) = (reader.value(receiver), reader.value(written));
    let certainty = match &path {
        _ if is_router(&router) => Certainty::Sure,
        _ if !may_be_made(&router) => return None,
        Value::Text(path) if is_address(path) => Certainty::Likely,
        Value::Text(path) if !path.is_empty() => return None,
        _ if is_named_like_router(receiver.text()) => Certainty::Likely,
        _ => Certainty::Doubtful,
    };
    let dependencies = keyword_argument(call, "dependencies").into_iter().flat_map(Node::children);
    let injected = parameters.into_iter().flat_map(Node::descendants);
    let dependencies =
        dependencies.chain(injected.filter(|it| matches!(it.callee_word(), "Depends" | "Security")));
    let names = dependencies.filter_map(|it| it.arguments().next()?.last_identifier()).take(MAX_HANDLERS);
    let middleware: Vec<_> = names.map(|name| Handler::Named(reader.position(name.start()))).collect();
    let name = call.field(Field::Value)?.last_identifier()?.start();
    // Order matters only to a path with parameters, whose notation tells Flask from FastAPI.
    let is_tried_in_order = !path.any(&mut |it| matches!(it, Value::Text(text) if text.contains('<')));
    for method in method_named(word).map_or_else(|| listed_methods(reader, call), |method| vec![method]) {
        let (router, path, middleware) = (router.clone(), path.clone(), middleware.clone());
        let (handlers, position) = (vec![handler], reader.position(name));
        let route = Route {
            router,
            certainty,
            method,
            path,
            keeps_slash: true,
            is_tried_in_order,
            handlers,
            middleware,
            position,
        };
        reader.route(route, name..call.end(), written);
    }
    Some(())
}

/// A view that is a class takes whichever methods it defines.
fn listed_methods<'t>(reader: &mut Reader<'t>, call: Node<'t>) -> Vec<Name> {
    let any = Name::new(ANY_METHOD);
    let method = |item: &Value| match item {
        Value::Text(word) => Name::new(&word.to_ascii_uppercase()),
        _ => any,
    };
    match keyword_argument(call, "methods").map(|list| reader.value(list)) {
        Some(Value::List(items)) => items.iter().take(MAX_HANDLERS).map(method).collect(),
        Some(_) => vec![any],
        None if call.callee_word() == "websocket" => vec![name!("WEBSOCKET")],
        None if view_class(reader, call).is_some() => vec![any],
        None => vec![name!("GET")],
    }
}

fn mount<'t>(reader: &mut Reader<'t>, call: Node<'t>) -> Option<()> {
    let (child, written) = match call.callee_word() {
        "include_router" => (argument(call, 0, "router")?, keyword_argument(call, "prefix")),
        "register_blueprint" => (argument(call, 0, "blueprint")?, keyword_argument(call, "url_prefix")),
        _ => (argument(call, 1, "app")?, argument(call, 0, "path")),
    };
    let replaces_prefix = call.callee_word() == "register_blueprint" && written.is_some();
    let (parent, child, prefix) =
        (reader.value(receiver(call)?), reader.value(child), prefix(reader, written));
    reader.mount(Mount { parent, child, prefix, replaces_prefix });
    Some(())
}

/// The application that a client of httpx is given, itself or in a transport.
fn served<'t>(reader: &Reader<'t>, client: Node<'t>) -> Option<Node<'t>> {
    let Some(written) = keyword_argument(client, "transport") else { return keyword_argument(client, "app") };
    let transport = assigned(reader, written);
    argument(transport, 0, "app")
        .filter(|_| matches!(transport.callee_word(), "ASGITransport" | "WSGITransport"))
}

/// Whether a parameter is a client that a fixture gives to a test, or is annotated as a test's client.
fn is_fixture(source: Source<Syntax>, is_named_so: bool) -> bool {
    let Source::Parameter { function, annotation, .. } = source else { return false };
    let is_in_test = function.field(Field::Name).is_some_and(|it| it.text().starts_with("test"));
    annotation.ends_with("TestClient")
        || annotation.ends_with("FlaskClient")
        || (is_in_test && (is_named_so || annotation.ends_with("AsyncClient")))
}

fn request<'t>(reader: &mut Reader<'t>, call: Node<'t>) -> Option<()> {
    let (method, written) = match call.callee_word() {
        "request" => (reader.value(argument(call, 0, "method")?), argument(call, 1, "url")?),
        word => (text(&method_named(word)?), argument(call, 0, "url")?),
    };
    let receiver = receiver(call)?;
    let is_named_so = is_named_like_client(receiver);
    let bindings = reader.scopes.find(receiver.text(), receiver.start());
    let is_given = bindings.iter().any(|it| is_fixture(it.source, is_named_so));
    let client = if is_given { test_client(Value::Unknown) } else { reader.value(receiver) };
    if !is_named_so && !is_ever(&client, |it| matches!(it, Value::Client(_))) {
        return None;
    }
    let url = reader.value(written);
    if is_ever(&client, may_be_made) && may_be_path(&url) {
        let is_literal = written.kind() == Syntax::String && matches!(url, Value::Text(_));
        let position = reader.position(call.field(Field::Value)?.last_identifier()?.start());
        reader.request(Request { client, method, url, base: Value::absent(), is_literal, position });
    }
    Some(())
}

fn test_client(tested: Value) -> Value {
    let (library, base) = (name!("test_client"), Value::absent());
    Value::Client(Arc::new(Client { library, made_at: None, base, tested: Some(tested) }))
}

fn prefix<'t>(reader: &mut Reader<'t>, written: Option<Node<'t>>) -> Value {
    Value::Join(reader.values(written).into())
}

/// What a variable was last given; any other expression stands for itself.
fn assigned<'t>(reader: &Reader<'t>, written: Node<'t>) -> Node<'t> {
    match reader.scopes.find(written.text(), written.start()).first().map(|it| it.source) {
        Some(Source::Value(value)) => value,
        _ => written,
    }
}

/// The last word of a callee, as its own module spells it.
fn original_name<'t>(reader: &Reader<'t>, callee: Node<'t>) -> &'t str {
    match reader.scopes.find(callee.text(), callee.start()).first().map(|it| it.source) {
        Some(Source::Import { name, .. }) => name,
        _ => callee.last_word(),
    }
}

fn receiver(call: Node) -> Option<Node> {
    call.field(Field::Value)?.field_of(Syntax::Attribute, Field::Value)
}

fn positional(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.arguments().filter(|it| it.kind() != Syntax::Keyword)
}

fn argument<'t>(call: Node<'t>, place: usize, keyword: &str) -> Option<Node<'t>> {
    positional(call).nth(place).or_else(|| keyword_argument(call, keyword))
}

fn keyword_argument<'t>(call: Node<'t>, keyword: &str) -> Option<Node<'t>> {
    let is_it =
        |it: &Node| it.field_of(Syntax::Keyword, Field::Name).is_some_and(|name| name.text() == keyword);
    call.arguments().find(is_it)?.field(Field::Value)
}
