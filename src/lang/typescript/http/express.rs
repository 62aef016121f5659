//! Express: applications and routers, what is registered on them, and how they are mounted.

use super::values::{Imported, plain};
use super::{CallParts, Field, Node, Reader, Syntax};
use crate::facts::Name;
use crate::facts::http::{Certainty, Handler, Mount, Route, Segment, Value};
use crate::syntax::http::{
    MAX_HANDLERS, Source, is_ever, is_named_like_router, is_router, may_be_made, may_be_path, method_named,
};

/// A first argument of `use` that is named with one of these is a prefix, even if its value is not known.
const PREFIX_WORDS: [&str; 6] = ["path", "prefix", "base", "url", "root", "endpoint"];
/// What follows the handler under one of these names is a middleware.
const ERROR_HANDLERS: [&str; 4] = ["errorHandler", "handleError", "handleErrors", "onError"];
/// How far wrappers, lists and variables are followed to a handler.
const MAX_HANDLER_DEPTH: usize = 6;

pub fn segment(text: &str) -> Segment {
    // A brace that ends a segment opens an optional one.
    let text = text.trim_end_matches('{');
    let before = text.split(':').next().unwrap_or_default();
    let is_lone = before.is_empty() && text.matches(':').count() == 1;
    match text {
        _ if text.starts_with(['*', '(']) || text.starts_with("{*") => Segment::Rest,
        _ if before == text => Segment::Literal(text.to_owned()),
        _ if text.ends_with(['*', '+']) || text.ends_with("*)") => Segment::Rest,
        _ if is_lone && text.ends_with(['?', '}']) => Segment::Optional,
        _ if is_lone && (text.ends_with(r"(\\d+)") || text.ends_with("([0-9]+)")) => Segment::Number,
        // In `export.:format?`, the dot is optional too.
        _ if text.ends_with(['?', '}']) => {
            Segment::Parameters(vec![before.trim_end_matches(['.', '-', '{']).to_owned(), String::new()])
        }
        _ => with_parameters(text),
    }
}

/// A segment with colons, each of which starts a parameter unless it is escaped.
fn with_parameters(text: &str) -> Segment {
    let (head, constraint) = text.split_once('(').unwrap_or((text, ""));
    let unconstrained = format!("{head}{}", constraint.rsplit_once(')').map_or("", |(_, tail)| tail));
    let mut parts = unconstrained.split(':');
    let (mut texts, mut last) = (Vec::new(), parts.next().unwrap_or_default().to_owned());
    for part in parts {
        if last.ends_with('\\') {
            last = format!("{}:{part}", last.trim_end_matches('\\'));
        } else {
            let after_name = part.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
            texts.push(std::mem::replace(&mut last, after_name.to_owned()));
        }
    }
    if texts.is_empty() {
        return Segment::Literal(last);
    }
    texts.push(last);
    Segment::Parameters(texts)
}

/// The application or the router that a call makes.
pub fn made<'t>(reader: &Reader<'t>, call: &CallParts<'t>, callee: Option<Imported>) -> Option<Value> {
    let is_application = match callee? {
        ("express", "") => true,
        ("express", "Router") | ("express-promise-router" | "router", "") => false,
        _ => return None,
    };
    Some(reader.router(call.whole, Value::absent(), is_application))
}

/// Reads a call that may register a route or mount a router. Gives the router if that is surely what it does.
pub fn register<'t>(reader: &mut Reader<'t>, call: &CallParts<'t>) -> Option<Value> {
    let (receiver, word) = (call.receiver?, call.name.text());
    let method = method_named(if word == "del" { "delete" } else { word });
    if method.is_none() && !matches!(word, "use" | "route" | "param" | "set" | "enable" | "disable") {
        return None;
    }
    let router = reader.value(receiver);
    if !may_be_made(&router) || is_ever(&router, |it| matches!(it, Value::Client(_))) {
        return None;
    }
    let certainty = if is_router(&router) { Certainty::Sure } else { certainty_of(reader, receiver) };
    let arguments = Vec::from_iter(call.arguments());
    // Test clients are named like servers too.
    let is_like_request = method.is_some()
        && (reader.awaited.contains(&call.whole.id())
            || arguments.last().is_some_and(|&it| holds_data(reader, it)));
    let certainty =
        if certainty == Certainty::Likely && is_like_request { Certainty::Doubtful } else { certainty };
    let is_registration = match method {
        Some(method) => route(reader, call, &arguments, (&router, certainty), method).is_some(),
        None if word == "use" => {
            mount(reader, &router, &arguments);
            true
        }
        None => word == "route" || certainty == Certainty::Sure,
    };
    (is_registration && (certainty != Certainty::Doubtful || method.is_none())).then_some(router)
}

fn route<'t>(
    reader: &mut Reader<'t>,
    call: &CallParts<'t>,
    arguments: &[Node<'t>],
    (router, certainty): (&Value, Certainty),
    method: Name,
) -> Option<()> {
    let (written, arguments) = match chained_path(reader, call.receiver?) {
        Some(path) => (path, arguments),
        None => (*arguments.first()?, &arguments[1..]),
    };
    let is_for_errors = |it: &Node| {
        let name = if it.kind() == Syntax::Identifier { Some(*it) } else { it.field(Field::Name) };
        name.is_some_and(|name| ERROR_HANDLERS.iter().any(|known| name.text().eq_ignore_ascii_case(known)))
    };
    let place = arguments.iter().rposition(|it| !is_for_errors(it)).or(arguments.len().checked_sub(1))?;
    let last = arguments[place];
    let others = arguments.iter().filter(|&&it| it != arguments[place]);
    let path = reader.value(written);
    if is_data(last) || (certainty != Certainty::Sure && !may_be_path(&path)) {
        return None;
    }
    let (mut middleware, mut handlers) = (Vec::new(), Vec::new());
    let listed = Vec::from_iter(last.children().filter(|_| last.kind() == Syntax::Array));
    let (&last, listed) = listed.split_last().unwrap_or((&last, &[]));
    others.chain(listed).for_each(|&it| collect_handlers(reader, it, 0, &mut middleware));
    collect_handlers(reader, last, 0, &mut handlers);
    let (router, position) = (router.clone(), reader.position(call.name.start()));
    let route = Route {
        router,
        certainty,
        method,
        path,
        keeps_slash: false,
        is_tried_in_order: true,
        handlers,
        middleware,
        position,
    };
    reader.route(route, call.name.start()..call.whole.end(), written);
    Some(())
}

fn is_data(node: Node) -> bool {
    use Syntax::*;
    matches!(node.kind(), Object | String | Template | Number | Boolean | Null)
}

/// Whether an argument, or what its variable was set to, is likelier a body than a handler.
fn holds_data<'t>(reader: &Reader<'t>, argument: Node<'t>) -> bool {
    let inner = |&node: &Node<'t>| match node.kind() {
        Syntax::Identifier => held(reader, node),
        Syntax::Member => {
            node.field(Field::Object).and_then(|it| held(reader, it)).filter(|it| it.kind() == Syntax::Await)
        }
        Syntax::Array => node.children().last(),
        _ => node.wrapped(),
    };
    std::iter::successors(Some(argument), inner).take(MAX_HANDLER_DEPTH).any(|node| match node.kind() {
        Syntax::Await => !node.text().contains("import("),
        Syntax::New => true,
        Syntax::Call => node.text().starts_with("JSON.stringify("),
        _ => is_data(node),
    })
}

fn mount<'t>(reader: &mut Reader<'t>, parent: &Value, arguments: &[Node<'t>]) {
    let prefix = match *arguments {
        [first, _, ..] => {
            let written = first.text().to_ascii_lowercase();
            let is_name = matches!(first.kind(), Syntax::Identifier | Syntax::Member);
            let is_named_so = is_name && PREFIX_WORDS.iter().any(|word| written.contains(word));
            let value = reader.value(first);
            if is_named_so || first.kind() == Syntax::Regex { Value::Join([value].into()) } else { value }
        }
        _ => Value::absent(),
    };
    for &argument in arguments {
        let is_list = matches!(argument.kind(), Syntax::Array | Syntax::Spread);
        let children =
            if is_list { reader.values(argument.children()) } else { vec![reader.value(argument)] };
        for child in children {
            reader.mount(Mount {
                parent: parent.clone(),
                child,
                prefix: prefix.clone(),
                replaces_prefix: false,
            });
        }
    }
}

/// The `/a` of a receiver such as `router.route("/a").get(show)`, or of a variable that holds one.
fn chained_path<'t>(reader: &Reader<'t>, receiver: Node<'t>) -> Option<Node<'t>> {
    let inner = |&node: &Node<'t>| match node.kind() {
        Syntax::Identifier => held(reader, node).map(plain),
        _ => CallParts::of(node).filter(|call| method_named(call.name.text()).is_some())?.receiver.map(plain),
    };
    let first = std::iter::successors(Some(plain(receiver)), inner).take(MAX_HANDLERS).last()?;
    CallParts::of(first).filter(|call| call.name.text() == "route")?.arguments().next()
}

/// How sure the name and the annotation at the start of a chain make it that this is a router.
fn certainty_of<'t>(reader: &Reader<'t>, receiver: Node<'t>) -> Certainty {
    let inner = |&node: &Node<'t>| CallParts::of(node)?.receiver.map(plain);
    let first =
        std::iter::successors(Some(plain(receiver)), inner).take(MAX_HANDLERS).last().unwrap_or(receiver);
    let bindings = reader.scopes.find(first.text(), first.start());
    let is_annotated = bindings.iter().any(|it| match it.source {
        Source::Parameter { annotation, .. } => {
            let word = annotation.rsplit([':', '.', ' ']).next().unwrap_or_default();
            let is_express = |it: Source<Syntax>| matches!(it, Source::Import { module: "express", .. });
            let head = annotation.trim_start_matches([':', ' ']).split('.').next().unwrap_or_default();
            matches!(word, "Express" | "Application" | "Router" | "IRouter")
                && reader.scopes.find(head, first.start()).iter().any(|it| is_express(it.source))
        }
        _ => false,
    });
    match first.kind() {
        _ if is_annotated => Certainty::Sure,
        Syntax::Identifier | Syntax::Member if is_named_like_router(first.text()) => Certainty::Likely,
        _ => Certainty::Doubtful,
    }
}

/// Each function that an argument names or holds, wrappers before what they wrap.
fn collect_handlers<'t>(reader: &Reader<'t>, node: Node<'t>, depth: usize, found: &mut Vec<Handler>) {
    if depth > MAX_HANDLER_DEPTH || found.len() >= MAX_HANDLERS {
        return;
    }
    let node = plain(node);
    let named = |name: Node| Handler::Named(reader.position(name.start()));
    let mut inner = Vec::new();
    match node.kind() {
        Syntax::Identifier => {
            found.push(named(node));
            match reader.scopes.find(node.text(), node.start()).first().map(|it| it.source) {
                Some(Source::Field { key, .. }) => found.push(named(key)),
                Some(Source::Value(value))
                    if value.kind() != Syntax::Function && !value.bare().is_function_value() =>
                {
                    inner.push(value);
                }
                _ => {}
            }
        }
        Syntax::Member => found.extend(node.field(Field::Name).map(named)),
        Syntax::Arrow | Syntax::FunctionValue => {
            found.push(reader.inline_handler(node, node.field(Field::Name).map_or("", Node::text)));
        }
        Syntax::Array | Syntax::Spread => inner.extend(node.children()),
        _ => match CallParts::of(node) {
            Some(_) if let Some(specifier) = super::names::required(node) => found.push(named(specifier)),
            Some(call) if call.name.text() == "bind" => inner.extend(call.receiver),
            Some(call) => inner.extend(std::iter::once(call.callee).chain(call.arguments())),
            None => {}
        },
    }
    inner.into_iter().take(MAX_HANDLERS).for_each(|it| collect_handlers(reader, it, depth + 1, found));
}

fn held<'t>(reader: &Reader<'t>, name: Node<'t>) -> Option<Node<'t>> {
    match reader.scopes.find(name.text(), name.start()).first()?.source {
        Source::Value(value) => Some(value),
        _ => None,
    }
}
