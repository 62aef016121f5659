//! The routes and the requests of JavaScript's frameworks.

mod clients;
mod folders;
mod nest;
mod notation;
mod routers;

use crate::facts::http::{Routing, Value};
use crate::facts::{Name, Term};
use crate::index::language::conventions::Words;
use crate::syntax::http::{CallParts, Code, Expr, Frameworks, Reader, is_router, method_named, text};

pub static ROUTING: Routing = Routing { of_file: folders::route_of, ..Routing::by(notation::segment) };

pub static FRAMEWORKS: Frameworks =
    Frameworks { may_matter, call, name, rest, loops: Words("forEach map"), ..Frameworks::NONE };

/// What a library exports under a name, which is empty for the library itself. A global has no module.
type Imported = (&'static str, &'static str);

fn may_matter(code: &Code, call: CallParts) -> bool {
    const WORDS: Words =
        Words("use route register prefix on fetch $fetch useFetch axios request inject setGlobalPrefix");
    WORDS.has(call.word)
        || method_named(clients::verb(call.word)).is_some()
        || clients::may_be_procedure(code, call)
        || call
            .argument(0)
            .and_then(|first| code.fields(first))
            .is_some_and(|mut it| it.any(|it| &*it.0 == "url"))
}

fn call<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<Value> {
    let (callee, first) = (imported(reader, call.callee), call.argument(0));
    if let Some(made) = routers::made(reader, call, callee).or_else(|| clients::made(reader, call, callee)) {
        return Some(made);
    }
    match (callee, call.word) {
        _ if matches!(reader.term(call.whole), Term::New { .. }) => {
            Some(constructed(reader, call, callee).unwrap_or_default())
        }
        (_, "toString" | "routes" | "middleware") if first.is_none() && call.receiver.is_some() => {
            Some(reader.optional(call.receiver))
        }
        (Some(("Object", "freeze") | ("", "encodeURI") | ("fastify-plugin", _)), _) | (_, "useCallback") => {
            Some(reader.optional(first))
        }
        (_, "setGlobalPrefix") => nest::global_prefix(reader, first?),
        _ if let Some(argument) =
            first.filter(|&it| call.word.starts_with('_') && matches!(reader.term(it), Term::Module(_))) =>
        {
            Some(reader.value(argument))
        }
        _ => match routers::register(reader, call) {
            Some(router) if is_router(&router) => Some(router),
            // What is only named like a router may turn out to be a client.
            _ if clients::request(reader, call) => Some(Value::Unknown),
            router => router,
        },
    }
}

fn name(reader: &mut Reader, expr: Expr) -> Option<Value> {
    let (object, name) = (reader.object(expr), reader.last_name(expr));
    match (&*object.map_or(Name::EMPTY, |it| reader.last_name(it)), &*name) {
        ("location", "origin") => Some(text("")),
        ("env", _) if object.and_then(|it| reader.object(it)).is_some() => Some(Value::Unknown),
        (_, "default") if object.is_some() => Some(reader.optional(object)),
        _ => clients::shared(imported(reader, expr)?),
    }
}

fn rest(reader: &mut Reader) {
    clients::assigned_bases(reader);
    nest::controllers(reader);
    folders::exported_handlers(reader);
}

fn imported(code: &Code, expr: Expr) -> Option<Imported> {
    Some(match code.imported(expr)? {
        ("window" | "globalThis" | "self", name) => ("", name),
        ("", "axios") => ("axios", ""),
        other => other,
    })
}

/// The path of a `URL` that is made on the page's own origin, or the options of a `Request`.
fn constructed<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, class: Option<Imported>) -> Option<Value> {
    let (first, second) = (call.argument(0)?, call.argument(1));
    match class? {
        ("", "URL") => {
            let is_own = &*reader.last_name(second?) == "href"
                || matches!(reader.value(second?), Value::Text(origin) if origin.is_empty());
            is_own.then(|| reader.value(first))
        }
        ("", "Request") => {
            let (url, options) = (reader.value(first), reader.optional(second));
            Some(Value::Record([(Name::EMPTY, options), (Name::new("url"), url)].into()))
        }
        _ => None,
    }
}
