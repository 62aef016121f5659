//! Express, Koa, Fastify and Hono: their routers, what is registered on them, and how they are mounted.

use itertools::Itertools;

use super::{Imported, imported};
use crate::facts::http::{Certainty, Route, Value};
use crate::facts::{Name, Term};
use crate::index::language::conventions::Words;
use crate::syntax::http::{
    CallParts, Code, Expr, MAX_HANDLERS, Reader, is_client, is_named_like_router, is_router, may_be_made,
    may_be_path, method_named,
};

/// A first argument of `use` that is named with one of these is a prefix, even if its value is not known.
const PREFIX_WORDS: [&str; 6] = ["path", "prefix", "base", "url", "root", "endpoint"];
/// What follows the handler under one of these names is a middleware.
const ERROR_HANDLERS: [&str; 4] = ["errorHandler", "handleError", "handleErrors", "onError"];
/// A promise or a request has these, and a router does not.
const REQUEST_METHODS: Words = Words("then catch finally expect send end");
/// They give their router back.
const SETTERS: Words =
    Words("use route register prefix basePath on param set enable disable withTypeProvider");

/// The application or the router that a call makes.
pub fn made<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, callee: Option<Imported>) -> Option<Value> {
    let (prefix, is_application) = match callee? {
        ("express" | "koa" | "fastify", "") | ("fastify", "fastify") | (_, "Hono" | "OpenAPIHono") => {
            (Value::absent(), true)
        }
        ("express", "Router") | ("express-promise-router" | "router", "") => (Value::absent(), false),
        ("koa-router" | "@koa/router", "" | "Router") => (stated_prefix(reader, call.argument(0)), false),
        ("koa-mount", "") => {
            let (child, prefix) = (
                reader.value(call.arguments().last()?),
                reader.optional(call.argument(1).and(call.argument(0))),
            );
            let holder = reader.router(call, Value::absent(), false);
            reader.mount(holder.clone(), child, prefix);
            return Some(holder);
        }
        _ => return None,
    };
    Some(reader.router(call, prefix, is_application))
}

fn stated_prefix(reader: &mut Reader, options: Option<Expr>) -> Value {
    reader.prefix(options.and_then(|it| reader.field(it, "prefix")))
}

/// Reads a call that may register a route or mount a router. Gives the router if that is surely what it does.
pub fn register<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<Value> {
    let (receiver, method) =
        (call.receiver?, method_named(if call.word == "del" { "delete" } else { call.word }));
    if method.is_none() && !SETTERS.has(call.word) {
        return None;
    }
    let router = reader.value(receiver);
    if !may_be_made(&router) || is_client(&router) {
        return None;
    }
    let arguments = call.arguments().collect_vec();
    let certainty = match if is_router(&router) { Certainty::Sure } else { certainty_of(reader, receiver) } {
        // Test clients are named like servers too.
        Certainty::Likely if method.is_some() && is_like_request(reader, call) => Certainty::Doubtful,
        certainty => certainty,
    };
    let on = Registration { call, router: &router, certainty };
    let is_registration = match (method, call.word, &*arguments) {
        (Some(method), ..) => on.listed(reader, method, &arguments).is_some(),
        (_, "use", _) | (_, "route", [_, _]) => {
            mount(reader, &router, &arguments);
            true
        }
        (_, "route", &[options]) if reader.fields(options).is_some() => {
            on.described(reader, options).is_some()
        }
        (_, "on", &[methods, _, _, ..]) if certainty == Certainty::Sure => {
            methods_in(reader, methods)
                .into_iter()
                .filter_map(|method| on.listed(reader, method, &arguments[1..]))
                .count()
                > 0
        }
        (_, "register", &[plugin, ..]) if certainty != Certainty::Doubtful => {
            let prefix = stated_prefix(reader, arguments.get(1).copied());
            let scope = reader.group(call, router.clone(), prefix);
            reader.hand_over(scope, plugin, reader.at(call));
            true
        }
        (_, "basePath", &[path]) => {
            let prefix = reader.prefix(Some(path));
            return Some(reader.group(call, router, prefix));
        }
        (_, "prefix", &[path]) if certainty != Certainty::Doubtful => {
            let prefix = reader.value(path);
            reader.set_base(router.clone(), prefix);
            true
        }
        _ => call.word == "route" || certainty == Certainty::Sure,
    };
    (is_registration && (certainty != Certainty::Doubtful || method.is_none())).then_some(router)
}

struct Registration<'r, 'w> {
    call: CallParts<'w>,
    router: &'r Value,
    certainty: Certainty,
}

impl Registration<'_, '_> {
    /// A path, then middleware and a handler.
    fn listed(&self, reader: &mut Reader, method: Name, arguments: &[Expr]) -> Option<()> {
        let (written, arguments) = match (chained_path(reader, self.call.receiver?), arguments) {
            (Some(path), _) => (path, arguments),
            // Koa lets a name stand before the path.
            (None, [_, path, rest @ ..]) if !rest.is_empty() && reader.literal(*path).is_some() => {
                (*path, rest)
            }
            (None, [path, rest @ ..]) => (*path, rest),
            _ => return None,
        };
        let is_for_errors = |&it: &Expr| {
            let name = reader.lambda(it).map_or(reader.last_name(it), |lambda| lambda.name);
            ERROR_HANDLERS.iter().any(|known| name.eq_ignore_ascii_case(known))
        };
        let place = arguments.iter().rposition(|it| !is_for_errors(it)).or(arguments.len().checked_sub(1))?;
        let last = reader.field(arguments[place], "handler").unwrap_or(arguments[place]);
        let mut listed = reader.items(last).unwrap_or_default();
        let handler = listed.pop().unwrap_or(last);
        let others = arguments.iter().copied().filter(|&it| it != arguments[place]).chain(listed).collect();
        (!is_data(reader, last)).then(|| self.add(reader, method, written, handler, others))?
    }

    /// Fastify's `route({ method, url, handler })`.
    fn described(&self, reader: &mut Reader, options: Expr) -> Option<()> {
        let (url, handler) = (
            reader.field(options, "url").or(reader.field(options, "path"))?,
            reader.field(options, "handler")?,
        );
        let hooks =
            ["onRequest", "preHandler"].iter().filter_map(|hook| reader.field(options, hook)).collect_vec();
        methods_in(reader, reader.field(options, "method")?)
            .into_iter()
            .try_for_each(|method| self.add(reader, method, url, handler, hooks.clone()))
    }

    fn add(
        &self,
        reader: &mut Reader,
        method: Name,
        written: Expr,
        handler: Expr,
        others: Vec<Expr>,
    ) -> Option<()> {
        let path = Some(reader.value(written))
            .filter(|path| self.certainty == Certainty::Sure || may_be_path(path))?;
        let route = Route {
            certainty: self.certainty,
            is_tried_in_order: true,
            handlers: reader.handlers([handler]),
            middleware: reader.handlers(others),
            ..Route::new(self.router.clone(), method, path, reader.at(self.call))
        };
        reader.route(route, Some(self.call), Some(written));
        Some(())
    }
}

fn methods_in(code: &Code, written: Expr) -> Vec<Name> {
    let all = code.items(written).unwrap_or_else(|| vec![written]);
    all.into_iter().filter_map(|it| method_named(&code.literal(it)?.to_ascii_lowercase())).collect()
}

fn is_data(code: &Code, expr: Expr) -> bool {
    code.fields(expr).is_some()
        || matches!(
            code.term(code.plain(expr)),
            Term::Text { .. } | Term::Literal { .. } | Term::Null | Term::List { .. }
        )
}

/// Whether the code waits for a call's answer, or its last argument is likelier a body than a handler.
pub fn is_like_request(code: &Code, call: CallParts) -> bool {
    let is_fetched = |expr: Expr| code.call(expr).is_some_and(|call| code.is_awaited(call.whole));
    let holds_data = |argument: Expr| {
        let value = code.origin(code.items(argument).and_then(|mut it| it.pop()).unwrap_or(argument));
        is_data(code, value) && code.field(value, "handler").is_none()
            || is_fetched(code.object(value).map_or(value, |it| code.origin(it)))
            || code
                .call(value)
                .is_some_and(|it| it.word == "stringify" || matches!(code.term(value), Term::New { .. }))
    };
    code.is_awaited(call.whole)
        || code.next_call(call.whole).is_some_and(|next| REQUEST_METHODS.has(next.word))
        || call.arguments().last().is_some_and(holds_data)
}

fn mount(reader: &mut Reader, parent: &Value, arguments: &[Expr]) {
    let prefix = match *arguments {
        [first, _, ..] => {
            let names = [Some(first), reader.object(first)]
                .into_iter()
                .flatten()
                .map(|it| reader.last_name(it).to_ascii_lowercase());
            let is_named_so =
                names.into_iter().any(|name| PREFIX_WORDS.iter().any(|word| name.contains(word)));
            let is_pattern = matches!(reader.term(first), Term::Literal { .. });
            if is_named_so || is_pattern { reader.prefix(Some(first)) } else { reader.value(first) }
        }
        _ => Value::absent(),
    };
    let children =
        arguments.iter().flat_map(|&it| reader.items(it).unwrap_or_else(|| vec![it])).collect_vec();
    for child in reader.values(children) {
        reader.mount(parent.clone(), child, prefix.clone());
    }
}

/// The `/a` of a receiver such as `router.route("/a").get(show)`, or of a variable that holds one.
fn chained_path(code: &Code, receiver: Expr) -> Option<Expr> {
    let inner = |&expr: &Expr| {
        code.held(expr).or_else(|| code.call(expr).filter(|call| method_named(call.word).is_some())?.receiver)
    };
    let first = code.call(std::iter::successors(Some(receiver), inner).take(MAX_HANDLERS).last()?)?;
    first.arguments().exactly_one().ok().filter(|&path| first.word == "route" && code.fields(path).is_none())
}

/// How sure the name and the annotation at the start of a chain make it that this is a router.
fn certainty_of(code: &Code, receiver: Expr) -> Certainty {
    let chain = std::iter::successors(Some(receiver), |&it| code.call(it)?.receiver);
    let first = code.plain(chain.take(MAX_HANDLERS).last().unwrap_or(receiver));
    match code.annotation(first).and_then(|ty| imported(code, ty)) {
        Some(
            ("express", "Express" | "Application" | "Router" | "IRouter")
            | ("koa-router" | "@koa/router", "" | "Router"),
        )
        | Some((_, "FastifyInstance" | "Hono")) => Certainty::Sure,
        _ if is_named_like_router(&code.last_name(first)) => Certainty::Likely,
        _ => Certainty::Doubtful,
    }
}
