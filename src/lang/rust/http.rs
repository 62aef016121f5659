//! The routes of axum.

use super::grammar::{Field, Node, Syntax};
use crate::facts::Name;
use crate::facts::http::{Certainty, Handler, Mount, Route, Segment, Value};
use crate::syntax::http::{
    self, Binding, Found, MAX_HANDLERS, Scopes, Sort, Source, is_named_like_router, is_router, method_named,
    text,
};
use crate::syntax::walk::Walk;

type Reader<'t> = http::Reader<'t, Syntax>;

const ANY_BLOCK: &[Sort] = &[Sort::File, Sort::Class, Sort::Function, Sort::Block];
const MOUNTS: [&str; 3] = ["nest", "nest_service", "merge"];
/// Methods that give their receiver back, as far as routes and paths go.
const TRANSPARENT: [&str; 12] = [
    "layer",
    "route_layer",
    "with_state",
    "fallback",
    "fallback_service",
    "route_service",
    "clone",
    "into",
    "unwrap",
    "expect",
    "as_str",
    "to_string",
];

pub fn segment(text: &str) -> Segment {
    match text {
        _ if text.starts_with('*') || text.starts_with("{*") => Segment::Rest,
        _ if text.starts_with(':') => Segment::Parameters(vec![String::new(); 2]),
        _ if text.contains('{') => http::bracketed(text, '{', '}'),
        _ => Segment::Literal(text.to_owned()),
    }
}

pub fn read<'t>(walk: &'t Walk<'t>, root: Node<'t>) -> Found {
    let is_deep = ["Router", "axum"]
        .iter()
        .any(|word| memchr::memmem::find(root.text().as_bytes(), word.as_bytes()).is_some());
    let (mut scopes, mut calls, mut skipped_to) = (Scopes::default(), Vec::new(), 0);
    for node in root.descendants() {
        match node.kind() {
            _ if node.start() < skipped_to => {}
            Syntax::Function if !is_deep => skipped_to = node.end(),
            Syntax::Call
                if word_of(node) == "route" || MOUNTS.contains(&word_of(node)) || passes_router(node) =>
            {
                calls.push(node);
            }
            _ => _ = collect(&mut scopes, node),
        }
    }
    let mut reader = Reader::new(walk, scopes, lower);
    reader.read_calls(calls);
    reader.finish()
}

/// Items are left to the resolver, which knows modules: here they are members, which no bare name finds.
fn collect<'t>(scopes: &mut Scopes<'t, Syntax>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        Syntax::Block => scopes.open(node, Sort::Block),
        Syntax::Module | Syntax::Impl => scopes.open(node, Sort::Class),
        Syntax::Return => scopes.give(node.first()?),
        Syntax::Constant => {
            let source = Source::Value(node.field(Field::Value).filter(|it| it.kind() != Syntax::Array)?);
            scopes.bind(ANY_BLOCK, Binding { name: node.field(Field::Name)?, source, from: None });
        }
        Syntax::Let => {
            let source = node.field(Field::Value).map_or(Source::Opaque, Source::Value);
            scopes.bind(
                ANY_BLOCK,
                Binding { name: node.field(Field::Pattern)?, source, from: Some(node.end()) },
            );
        }
        // Any other assignment is taken to add to the router that the variable holds.
        Syntax::Assignment => {
            let value = node.field(Field::Right)?;
            let first = std::iter::successors(Some(value), |it| it.chained()).last()?;
            let name = node.field(Field::Left).filter(|_| first.text().ends_with("Router::new()"))?;
            scopes.bind(ANY_BLOCK, Binding { name, source: Source::Value(value), from: Some(node.end()) });
        }
        Syntax::Function => {
            let name = node.field(Field::Name)?;
            scopes
                .bind(&[Sort::File, Sort::Class], Binding { name, source: Source::Value(node), from: None });
            scopes.open(node, Sort::Function);
            let parameters = node.listed(Field::Parameters).filter(|it| it.kind() == Syntax::Parameter);
            for (index, parameter) in (0..).zip(parameters) {
                let annotation = parameter.field(Field::Type).map_or("", Node::text);
                let source = Source::Parameter { function: node, index, annotation };
                scopes
                    .bind(ANY_BLOCK, Binding { name: parameter.field(Field::Pattern)?, source, from: None });
            }
        }
        _ => {}
    }
    Some(())
}

fn lower<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Value {
    match node.kind() {
        Syntax::String => text(node.text().trim_start_matches('r').trim_matches('#').trim_matches('"')),
        Syntax::Identifier => reader.variable(node.text(), node.start()),
        Syntax::Scoped | Syntax::Generic | Syntax::Member => {
            node.last_name().map(|it| reader.named(it)).unwrap_or_default()
        }
        Syntax::Reference
        | Syntax::Parenthesized
        | Syntax::Try
        | Syntax::Await
        | Syntax::Else
        | Syntax::Block => reader.optional(node.operands().last()),
        Syntax::Statement if !node.has_token(";") => reader.optional(node.first()),
        Syntax::If => Value::either(
            reader.values(node.fields(Field::Consequence).chain(node.field(Field::Alternative))),
        ),
        Syntax::Match => {
            Value::either(reader.values(node.listed(Field::Body).filter_map(|arm| arm.field(Field::Value))))
        }
        Syntax::Function => reader.function(node, node.field(Field::Body)),
        Syntax::Macro => formatted(reader, node).unwrap_or_default(),
        Syntax::Call => call(reader, node).unwrap_or_default(),
        _ => Value::Unknown,
    }
}

fn call<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<Value> {
    let (callee, word) = (node.field(Field::Function)?, word_of(node));
    let arguments = Vec::from_iter(node.listed(Field::Arguments));
    if let Some(receiver) = node.chained() {
        let router = reader.value(receiver);
        match (word, &*arguments) {
            ("route", &[path, methods]) => routes(reader, node, &router, path, methods),
            ("merge", &[child]) => mount(reader, &router, None, child),
            ("nest" | "nest_service", &[prefix, child]) => mount(reader, &router, Some(prefix), child),
            _ => {}
        }
        if is_router(&router) || word == "route" || MOUNTS.contains(&word) || TRANSPARENT.contains(&word) {
            return Some(router);
        }
    }
    let made = callee.field(Field::Path).and_then(Node::last_name).map_or("", Node::text);
    if made.ends_with("Router") && matches!(word, "new" | "default") && arguments.is_empty() {
        return Some(reader.router(node, Value::absent(), true));
    }
    if matches!(word, "Ok" | "Some") {
        return Some(reader.value(*arguments.first()?));
    }
    let function = reader.named(callee.last_name()?);
    Some(reader.call(function, &arguments, callee.start(), passes_router(node)))
}

fn mount<'t>(reader: &mut Reader<'t>, parent: &Value, prefix: Option<Node<'t>>, child: Node<'t>) {
    let (prefix, child) = (Value::Join(reader.values(prefix).into()), reader.value(child));
    reader.mount(Mount { parent: parent.clone(), child, prefix, replaces_prefix: false });
}

/// One route for each link of a chain such as `get(show).post(create)`.
fn routes<'t>(reader: &mut Reader<'t>, call: Node<'t>, router: &Value, written: Node<'t>, methods: Node<'t>) {
    let Some(name) = call.field(Field::Function).and_then(Node::last_name) else { return };
    let inner =
        |&link: &Node<'t>| match reader.scopes.find(link.text(), link.start()).first().map(|it| it.source) {
            Some(Source::Value(value)) => Some(value),
            _ => link.chained(),
        };
    let links: Vec<_> = std::iter::successors(Some(methods), inner).take(MAX_HANDLERS).collect();
    let path = reader.value(written);
    for (method, handler) in links.into_iter().rev().filter_map(methods_and_handler).flatten() {
        let handlers = Vec::from_iter(match handler.kind() {
            Syntax::Closure => Some(reader.inline_handler(handler, "")),
            _ => named_handler(handler).map(|it| Handler::Named(reader.position(it.start()))),
        });
        let (router, path, position) = (router.clone(), path.clone(), reader.position(name.start()));
        let (certainty, middleware) = (Certainty::Sure, Vec::new());
        let route = Route {
            router,
            certainty,
            method,
            path,
            keeps_slash: false,
            is_tried_in_order: false,
            handlers,
            middleware,
            position,
        };
        reader.route(route, name.start()..call.end(), written);
    }
}

/// The handler of `get({ let state = …; move || … })` is the block's last expression.
fn methods_and_handler(link: Node<'_>) -> Option<Vec<(Name, Node<'_>)>> {
    let (word, mut arguments) = (word_of(link), link.listed(Field::Arguments));
    let methods = match word.strip_suffix("_service").unwrap_or(word) {
        "on" => filtered_methods(arguments.next()?),
        word => vec![method_named(word)?],
    };
    let handler = arguments.next()?;
    let handler = if handler.kind() == Syntax::Block { handler.operands().last()? } else { handler };
    Some(methods.into_iter().map(|method| (method, handler)).collect())
}

/// The methods of `MethodFilter::PUT.or(MethodFilter::PATCH)`.
fn filtered_methods(filter: Node<'_>) -> Vec<Name> {
    let paths = std::iter::once(filter).chain(filter.descendants()).filter(|it| it.kind() == Syntax::Scoped);
    let names =
        paths.filter_map(Node::last_name).map(Node::text).filter(|it| !it.contains(char::is_lowercase));
    names.filter_map(|name| method_named(&name.to_ascii_lowercase())).take(MAX_HANDLERS).collect()
}

/// The `show` of `show`, `show.layer(limit)` or `show(state)`.
fn named_handler(handler: Node) -> Option<Node> {
    let is_wrapped = |node: &Node| node.kind() == Syntax::Call;
    let first = std::iter::successors(Some(handler), |it| it.chained().filter(|_| is_wrapped(it))).last()?;
    if is_wrapped(&first) { first.field(Field::Function) } else { Some(first) }?.last_name()
}

/// The text of `format!("{BASE}/a/{}", id)`.
fn formatted<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<Value> {
    let (mut rest, arguments) =
        node.text().strip_prefix("format!(")?.trim_start().strip_prefix('"')?.split_once('"')?;
    let mut arguments = arguments.trim_end_matches(')').split(',').skip(1);
    let offset = |part: &str| node.start() + (part.as_ptr().addr() - node.text().as_ptr().addr());
    let mut parts = Vec::new();
    while let Some((before, after)) = rest.split_once('{') {
        parts.push(text(&before.replace("}}", "}")));
        if let Some(after) = after.strip_prefix('{') {
            parts.push(text("{"));
            rest = after;
            continue;
        }
        let (captured, after) = after.split_once('}')?;
        let written = if captured.is_empty() { arguments.next()?.trim() } else { captured };
        let name = written.rsplit("::").next()?;
        parts.push(reader.variable(name, offset(name)));
        rest = after;
    }
    parts.push(text(&rest.replace("}}", "}")));
    Some(Value::Join(parts.into()))
}

fn passes_router(call: Node) -> bool {
    let is_router = |it: Node| match it.kind() {
        Syntax::Identifier => is_named_like_router(it.text()),
        _ => it.text().starts_with("Router::"),
    };
    call.listed(Field::Arguments).take(2).any(is_router)
}

/// The last name of what a call calls.
fn word_of(call: Node<'_>) -> &str {
    call.field(Field::Function).and_then(Node::last_name).map_or("", Node::text)
}
