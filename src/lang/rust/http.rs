//! The routes of axum, and the requests of tests.

use itertools::Itertools;

use crate::facts::Name;
use crate::facts::http::{Route, Routing, Value};
use crate::index::language::conventions::Words;
use crate::syntax::http::{
    self, CallParts, Code, Expr, Frameworks, MAX_HANDLERS, Reader, is_router, method_named, text,
};

pub static ROUTING: Routing = Routing::by(http::segment);

pub static FRAMEWORKS: Frameworks = Frameworks { may_matter, shows_router, call, ..Frameworks::NONE };

const REGISTRATIONS: Words = Words("route nest nest_service merge");
/// Methods that give their receiver back, as far as routes and paths go.
const TRANSPARENT: Words = Words(
    "layer route_layer with_state fallback fallback_service route_service clone into unwrap expect as_str to_string __await",
);

fn may_matter(_: &Code, call: CallParts) -> bool {
    REGISTRATIONS.has(call.word)
}

fn shows_router(code: &Code, argument: Expr) -> bool {
    code.call(argument).is_some_and(|call| makes_router(code, call))
}

fn makes_router(code: &Code, call: CallParts) -> bool {
    matches!(call.word, "new" | "default")
        && call.argument(0).is_none()
        && qualifier(code, call).ends_with("Router")
}

fn qualifier(code: &Code, call: CallParts) -> Name {
    code.scope(call.callee).map(|it| code.last_name(it)).unwrap_or_default()
}

fn call<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<Value> {
    let Some(receiver) = call.receiver else {
        return match call.word {
            _ if makes_router(reader, call) => Some(reader.router(call, Value::absent(), true)),
            "Ok" | "Some" => Some(reader.value(call.argument(0)?)),
            word if &*qualifier(reader, call) == "Request" => request(reader, call, method_named(word)?),
            _ => None,
        };
    };
    let router = reader.value(receiver);
    match (call.word, &*call.arguments().collect_vec()) {
        ("route", &[path, methods]) => routes(reader, call, &router, path, methods),
        ("merge", &[child]) => mount(reader, &router, None, child),
        ("nest" | "nest_service", &[prefix, child]) => mount(reader, &router, Some(prefix), child),
        ("uri", &[_]) => return request(reader, call, built_method(reader, call)),
        _ => {}
    }
    (is_router(&router) || REGISTRATIONS.has(call.word) || TRANSPARENT.has(call.word)).then_some(router)
}

fn request<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, method: Name) -> Option<Value> {
    reader.test_request(call, Value::Unknown, text(&method), call.argument(0)?);
    Some(Value::Unknown)
}

/// What `method` is given in a chain such as `Request::builder().method("POST").uri(…)`.
fn built_method(code: &Code, link: CallParts) -> Name {
    let before = std::iter::successors(Some(link), |it| code.call(it.receiver?));
    let after = std::iter::successors(Some(link), |it| code.next_call(it.whole));
    let given = before
        .take(MAX_HANDLERS)
        .chain(after.take(MAX_HANDLERS))
        .find(|it| it.word == "method")
        .and_then(|it| it.argument(0));
    given.map_or(Name::new("GET"), |it| code.literal(it).map_or(code.last_name(it), Name::new))
}

fn mount(reader: &mut Reader, parent: &Value, prefix: Option<Expr>, child: Expr) {
    let (prefix, child) = (reader.prefix(prefix), reader.value(child));
    reader.mount(parent.clone(), child, prefix);
}

/// One route for each link of a chain such as `get(show).post(create)`.
fn routes<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, router: &Value, written: Expr, methods: Expr) {
    let link = |expr| reader.call(reader.origin(expr));
    let links =
        std::iter::successors(link(methods), |it| link(it.receiver?)).take(MAX_HANDLERS).collect_vec();
    let path = reader.value(written);
    for link in links.into_iter().rev() {
        let methods = match link.word.strip_suffix("_service").unwrap_or(link.word) {
            "on" => link.argument(0).map(|filter| filtered_methods(reader, filter)).unwrap_or_default(),
            word => Vec::from_iter(method_named(word)),
        };
        let handlers = reader.handlers(link.arguments().last().map(|it| handler_in(reader, it)));
        for method in methods {
            let route = Route::new(router.clone(), method, path.clone(), reader.at(call));
            reader.route(Route { handlers: handlers.clone(), ..route }, Some(call), Some(written));
        }
    }
}

/// The methods of `MethodFilter::PUT.or(MethodFilter::PATCH)`.
fn filtered_methods(code: &Code, filter: Expr) -> Vec<Name> {
    let chain = std::iter::successors(Some(filter), |&it| code.call(it)?.receiver).take(MAX_HANDLERS);
    let names = chain.map(|it| code.last_name(code.call(it).and_then(|call| call.argument(0)).unwrap_or(it)));
    names
        .filter_map(|name| method_named(&name.to_ascii_lowercase()))
        .collect_vec()
        .into_iter()
        .rev()
        .collect()
}

/// The `show` of `show`, `show.layer(limit)` or `show(state)`.
fn handler_in(code: &Code, written: Expr) -> Expr {
    let first = std::iter::successors(Some(written), |&it| code.call(it)?.receiver)
        .take(MAX_HANDLERS)
        .last()
        .unwrap_or(written);
    code.call(first).map_or(first, |call| call.callee)
}
