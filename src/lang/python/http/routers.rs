//! FastAPI and Flask: their routers, what is registered on them, and how they are mounted.

use crate::facts::Name;
use crate::facts::http::{ANY_METHOD, Certainty, Handler, Mount, Route, Value};
use crate::index::language::conventions::Words;
use crate::name;
use crate::syntax::http::{
    CallParts, Code, Expr, MAX_HANDLERS, Reader, is_address, is_named_like_router, is_router, may_be_made,
    method_named,
};

const MOUNTS: Words = Words("include_router register_blueprint mount");
/// They take a path and a handler, and are no decorators.
const ADDERS: Words = Words("add_url_rule add_api_route add_route");

/// Subclasses are known by the ends of their names.
pub fn made<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, class: &str) -> Option<Value> {
    let keyword = match class {
        "FastAPI" | "Flask" => return Some(reader.router(call, Value::absent(), true)),
        _ if class.ends_with("APIRouter") => "prefix",
        _ => class.ends_with("Blueprint").then_some("url_prefix")?,
    };
    let prefix = reader.prefix(call.keyword(keyword));
    Some(reader.router(call, prefix, false))
}

pub fn may_register(code: &Code, call: CallParts) -> bool {
    let is_route =
        method_named(call.word).is_some() || matches!(call.word, "route" | "api_route" | "websocket");
    MOUNTS.has(call.word) || ADDERS.has(call.word) || is_route && code.decorated(call).is_some()
}

pub fn register<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<()> {
    if !may_register(reader, call) {
        return None;
    }
    if MOUNTS.has(call.word) {
        return mount(reader, call);
    }
    let handler = match reader.decorated(call) {
        Some(function) => reader.outline()[function].position,
        None => reader.position(view_class(reader, call).or(added_view(call))?)?,
    };
    route(reader, call, Handler::Named(handler))
}

/// The handler that one of the [`ADDERS`] is given.
fn added_view(call: CallParts) -> Option<Expr> {
    if call.word == "add_url_rule" { call.passed(2, "view_func") } else { call.passed(1, "endpoint") }
}

/// The `Cart` of a handler `Cart.as_view(…)`, which is written in the call or held by a variable.
fn view_class(code: &Code, call: CallParts) -> Option<Expr> {
    code.call(code.origin(added_view(call)?)).filter(|view| view.word == "as_view")?.receiver
}

fn route<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, handler: Handler) -> Option<()> {
    let (receiver, written) = (call.receiver?, call.passed(0, "path").or(call.keyword("rule"))?);
    let (router, path) = (reader.value(receiver), reader.value(written));
    let certainty = match &path {
        _ if is_router(&router) => Certainty::Sure,
        _ if !may_be_made(&router) => return None,
        Value::Text(path) if is_address(path) => Certainty::Likely,
        Value::Text(path) if !path.is_empty() => return None,
        _ if is_named_like_router(&reader.last_name(receiver)) => Certainty::Likely,
        _ => Certainty::Doubtful,
    };
    let listed = call
        .keyword("dependencies")
        .and_then(|it| reader.items(it))
        .into_iter()
        .flatten()
        .filter_map(|it| reader.call(it));
    let owner = reader.decorated(call);
    let injected = owner
        .into_iter()
        .flat_map(|it| reader.calls_in(Some(it)))
        .filter(|&it| reader.decorated(it).is_none());
    let dependencies = listed.chain(injected.filter(|it| matches!(it.word, "Depends" | "Security")));
    let names = dependencies.filter_map(|it| reader.position(it.argument(0)?));
    let middleware: Vec<_> = names.map(Handler::Named).take(MAX_HANDLERS).collect();
    // Order matters only to a path with parameters, whose notation tells Flask from FastAPI.
    let is_tried_in_order = !path.any(&mut |it| matches!(it, Value::Text(text) if text.contains('<')));
    for method in method_named(call.word).map_or_else(|| listed_methods(reader, call), |method| vec![method])
    {
        let route = Route::new(router.clone(), method, path.clone(), reader.at(call));
        let (handlers, middleware) = (vec![handler], middleware.clone());
        reader.route(
            Route { certainty, keeps_slash: true, is_tried_in_order, handlers, middleware, ..route },
            Some(call),
            Some(written),
        );
    }
    Some(())
}

/// A view that is a class takes whichever methods it defines.
fn listed_methods<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Vec<Name> {
    let any = Name::new(ANY_METHOD);
    let method = |item: &Value| match item {
        Value::Text(word) => Name::new(&word.to_ascii_uppercase()),
        _ => any,
    };
    match call.keyword("methods").map(|list| reader.value(list)) {
        Some(Value::List(items)) => items.iter().take(MAX_HANDLERS).map(method).collect(),
        Some(_) => vec![any],
        None if call.word == "websocket" => vec![name!("WEBSOCKET")],
        None if view_class(reader, call).is_some() => vec![any],
        None => vec![name!("GET")],
    }
}

fn mount<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<()> {
    let (child, written) = match call.word {
        "include_router" => (call.passed(0, "router")?, call.keyword("prefix")),
        "register_blueprint" => (call.passed(0, "blueprint")?, call.keyword("url_prefix")),
        _ => (call.passed(1, "app")?, call.passed(0, "path")),
    };
    let replaces_prefix = call.word == "register_blueprint" && written.is_some();
    let (parent, child, prefix) = (reader.value(call.receiver?), reader.value(child), reader.prefix(written));
    reader.add_mount(Mount { parent, child, prefix, replaces_prefix });
    Some(())
}
