//! The routes of `net/http`, chi, gin, echo, gorilla and gRPC's gateways, and the requests of tests.

use itertools::Itertools;

use crate::facts::Name;
use crate::facts::http::{ANY_METHOD, Certainty, Route, Routing, Value};
use crate::index::language::conventions::Words;
use crate::syntax::http::{
    self, CallParts, Code, Expr, Frameworks, Reader, is_named_like_router, is_path, is_router, may_be_path,
    method_named, text, with_holes,
};

pub static ROUTING: Routing = Routing::by(http::segment);

pub static FRAMEWORKS: Frameworks = Frameworks { may_matter, shows_router, call, name, ..Frameworks::NONE };

const LIBRARIES: Words = Words("http chi gin echo mux fiber httprouter");
const WORDS: Words =
    Words("Handle HandleFunc Method MethodFunc Add Group Route Mount NewRequest* New*Handler");

fn may_matter(_: &Code, call: CallParts) -> bool {
    call.receiver.is_some() && (WORDS.has(call.word) || verb(call.word).is_some())
}

fn shows_router(code: &Code, argument: Expr) -> bool {
    let makes = |call: CallParts| matches!(call.word, "Group" | "Subrouter") || makes_router(code, call);
    is_typed(code, argument) || code.call(code.origin(argument)).is_some_and(makes)
}

fn makes_router(code: &Code, call: CallParts) -> bool {
    matches!(call.word, "New" | "NewRouter" | "NewServeMux" | "NewMux" | "Default")
        && LIBRARIES.has(package(code, call.callee))
}

fn verb(word: &str) -> Option<Name> {
    (word.len() <= "OPTIONS".len()).then(|| method_named(&word.to_ascii_lowercase()))?
}

/// The customary name of the package that an expression is a member of.
fn package(code: &Code, member: Expr) -> &'static str {
    code.imported(member).map_or("", |(module, _)| super::packages::customary_name(module))
}

/// Whether a variable is declared as a router.
fn is_typed(code: &Code, expr: Expr) -> bool {
    const TYPES: Words = Words("ServeMux Router Mux Engine RouterGroup IRouter IRoutes Echo Group App");
    code.annotation(expr).is_some_and(|ty| TYPES.has(&code.last_name(ty)) && LIBRARIES.has(package(code, ty)))
}

fn name(reader: &mut Reader, expr: Expr) -> Option<Value> {
    Some(text(&verb(reader.last_name(expr).strip_prefix("Method")?)?))
}

fn call<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<Value> {
    let (receiver, arguments) = (call.receiver?, call.arguments().collect_vec());
    match (package(reader, call.callee), call.word, &*arguments) {
        _ if makes_router(reader, call) => Some(reader.router(call, Value::absent(), true)),
        ("fmt", "Sprintf", [template, ..]) => with_holes(&reader.value(*template), '%', |slot| slot.get(1..)),
        ("http" | "httptest", "NewRequest" | "NewRequestWithContext", [.., method, url, _]) => {
            let method = reader.value(*method);
            reader.test_request(call, Value::Unknown, method, *url);
            Some(Value::Unknown)
        }
        ("http", "Get" | "Post" | "Head", [url, ..]) => {
            reader.test_request(call, Value::Unknown, text(&verb(call.word)?), *url);
            Some(Value::Unknown)
        }
        ("connect", word, [procedure, handler, ..]) if word.ends_with("Handler") => {
            let (root, path) = (reader.router(call, Value::absent(), true), reader.value(*procedure));
            add(reader, call, Route::new(root, Name::new("POST"), path, reader.at(call)), &[*handler])
        }
        ("http", "Handle" | "HandleFunc", _) => {
            register(reader, call, reader.router(call, Value::absent(), true), Certainty::Sure)
        }
        ("", ..)
            if WORDS.has(call.word)
                || verb(call.word).is_some()
                || matches!(call.word, "With" | "PathPrefix" | "Subrouter") =>
        {
            let router = reader.value(receiver);
            let is_sure = is_router(&router) || is_typed(reader, receiver);
            let is_likely = is_named_like_router(&reader.last_name(receiver))
                || reader.last_name(receiver).to_ascii_lowercase().ends_with("mux");
            register(
                reader,
                call,
                router,
                if is_sure {
                    Certainty::Sure
                } else if is_likely {
                    Certainty::Likely
                } else {
                    Certainty::Doubtful
                },
            )
        }
        _ => None,
    }
}

fn register<'w>(
    reader: &mut Reader<'w>,
    call: CallParts<'w>,
    router: Value,
    certainty: Certainty,
) -> Option<Value> {
    let arguments = call.arguments().collect_vec();
    let is_function = |reader: &Reader, it: Expr| reader.lambda(it).is_some();
    let (methods, path, handlers) = match (call.word, &*arguments) {
        ("With" | "Subrouter", _) => return Some(router),
        ("Group", &[build]) if is_function(reader, build) => {
            return scope(reader, call, router, None, Some(build));
        }
        ("Group" | "PathPrefix", &[prefix, ..]) => return scope(reader, call, router, Some(prefix), None),
        ("Route", &[prefix, build]) => return scope(reader, call, router, Some(prefix), Some(build)),
        ("Mount", &[prefix, child]) => return mount(reader, router, Some(prefix), child),
        ("Handle", &[_, child])
            if let Some(strip) = reader.call(child).filter(|it| it.word == "StripPrefix") =>
        {
            return mount(reader, router, strip.argument(0), strip.argument(1)?);
        }
        ("Handle", &[_, child]) if is_router(&reader.value(child)) => {
            return mount(reader, router, None, child);
        }
        ("Handle", &[method, _, handler]) if let Some(path) = gateway_path(reader, handler) => {
            let route = Route::new(
                reader.router(call, Value::absent(), true),
                method_of(reader, method)?,
                path,
                reader.at(call),
            );
            return add(reader, call, route, &[handler]);
        }
        ("Handle" | "HandleFunc", [pattern, handler]) => match reader
            .literal(*pattern)
            .and_then(|it| it.split_once(' '))
        {
            Some((method, path)) => {
                (vec![verb(method)?], text(path.trim_start()), std::slice::from_ref(handler))
            }
            None => (chained_methods(reader, call), reader.value(*pattern), std::slice::from_ref(handler)),
        },
        ("Handle" | "Method" | "MethodFunc" | "Add", [method, path, rest @ ..]) => {
            (vec![method_of(reader, *method)?], reader.value(*path), rest)
        }
        (word, [path, rest @ ..]) => (vec![verb(word)?], reader.value(*path), rest),
        _ => return None,
    };
    // Only routers name their methods in capitals.
    let is_telling =
        is_path(&path) && (call.word.starts_with("Handle") || !call.word.contains(char::is_lowercase));
    let certainty =
        if certainty == Certainty::Doubtful && is_telling { Certainty::Likely } else { certainty };
    (certainty == Certainty::Sure || may_be_path(&path)).then_some(())?;
    for method in methods {
        add(
            reader,
            call,
            Route { certainty, ..Route::new(router.clone(), method, path.clone(), reader.at(call)) },
            handlers,
        )?;
    }
    Some(Value::Unknown)
}

/// The handler comes last, but echo has its middleware after it.
fn add(reader: &mut Reader, call: CallParts, route: Route, functions: &[Expr]) -> Option<Value> {
    let is_echo = reader
        .outline()
        .decls()
        .any(|(_, decl)| decl.kind == crate::facts::Kind::Import && &*decl.name == "echo");
    let (&handler, others) = if is_echo { functions.split_first() } else { functions.split_last() }?;
    let route = Route {
        handlers: reader.handlers([handler]),
        middleware: reader.handlers(others.iter().copied()),
        ..route
    };
    reader.route(route, Some(call), call.argument(0));
    Some(Value::Unknown)
}

fn scope(
    reader: &mut Reader,
    call: CallParts,
    parent: Value,
    prefix: Option<Expr>,
    build: Option<Expr>,
) -> Option<Value> {
    let prefix = reader.prefix(prefix);
    let group = reader.group(call, parent, prefix);
    build.into_iter().for_each(|build| reader.hand_over(group.clone(), build, reader.at(call)));
    Some(group)
}

fn mount(reader: &mut Reader, parent: Value, prefix: Option<Expr>, child: Expr) -> Option<Value> {
    let (prefix, child) = (reader.prefix(prefix), reader.value(child));
    reader.mount(parent, child, prefix);
    Some(Value::Unknown)
}

fn method_of(reader: &mut Reader, written: Expr) -> Option<Name> {
    let Value::Text(word) = reader.value(written) else { return None };
    verb(&word)
}

/// Those of gorilla's `HandleFunc(…).Methods("GET")`, or else all.
fn chained_methods(reader: &mut Reader, call: CallParts) -> Vec<Name> {
    match reader.next_call(call.whole).filter(|next| next.word == "Methods") {
        Some(next) => next.arguments().filter_map(|it| method_of(reader, it)).collect(),
        None => vec![Name::new(ANY_METHOD)],
    }
}

/// The path that a generated handler notes, with `{name=shelves/*}` as `shelves/{name}`.
fn gateway_path(code: &Code, handler: Expr) -> Option<Value> {
    let written = code.calls_inside(handler).find(|it| it.word == "WithHTTPPathPattern")?.argument(0)?;
    let mut parts = code.literal(written)?.split('{');
    let mut path = parts.next()?.to_owned();
    for part in parts {
        let (variable, after) = part.split_once('}')?;
        let (name, shape) = variable.split_once('=').unwrap_or((variable, "*"));
        path += &shape.replace("**", &format!("{{{name}...}}")).replace('*', &format!("{{{name}}}"));
        path += after;
    }
    Some(text(&path))
}
