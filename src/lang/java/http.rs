//! The routes of Spring, and the requests of its tests.

use itertools::Itertools;

use crate::facts::http::{ANY_METHOD, Handler, Route, Routing, Value};
use crate::facts::{DeclId, Name};
use crate::syntax::http::{self, CallParts, Code, Expr, Frameworks, Reader, method_named, text};

pub static ROUTING: Routing = Routing::by(http::segment);

pub static FRAMEWORKS: Frameworks = Frameworks { may_matter, call, ..Frameworks::NONE };

fn may_matter(_: &Code, call: CallParts) -> bool {
    call.word.ends_with("Mapping")
        || matches!(call.word, "perform" | "uri" | "exchange")
        || template_method(call.word).is_some()
}

/// The method of `getForObject` and its kin.
fn template_method(word: &str) -> Option<Name> {
    method_named(word.split_once("For").filter(|it| matches!(it.1, "Object" | "Entity" | "Location"))?.0)
}

fn call<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<Value> {
    if let Some(method) = reader.decorated(call).filter(|&it| reader.outline()[it].kind.is_function()) {
        return mapping(reader, call, method);
    }
    let (request, method) = match call.word {
        "perform" => {
            let first = std::iter::successors(reader.call(reader.origin(call.argument(0)?)), |it| {
                reader.call(it.receiver?)
            })
            .take(http::MAX_HANDLERS)
            .last()?;
            (first, method_named(if first.word == "multipart" { "post" } else { first.word })?)
        }
        "uri" => (call, method_named(reader.call(call.receiver?)?.word)?),
        "exchange" => (call, method_named(&reader.last_name(call.argument(1)?).to_ascii_lowercase())?),
        word => (call, template_method(word)?),
    };
    reader.test_request(request, Value::Unknown, text(&method), request.argument(0)?);
    Some(Value::Unknown)
}

fn mapping<'w>(reader: &mut Reader<'w>, annotation: CallParts<'w>, handler: DeclId) -> Option<Value> {
    let methods = match annotation.word.strip_suffix("Mapping")? {
        "Request" => annotation.keywords("method").map(|it| reader.last_name(it)).collect_vec(),
        word => vec![method_named(&word.to_ascii_lowercase())?],
    };
    let class = reader.outline()[handler].parent?;
    // A client's interface is annotated as the controller is that it asks.
    reader.decorators(class).all(|it| it.word != "FeignClient").then_some(())?;
    let shared = reader.decorators(class).find(|it| it.word == "RequestMapping");
    let prefix = reader.prefix(shared.and_then(|it| paths(it).next()));
    let (router, handlers) = (
        reader.router(shared.unwrap_or(annotation), prefix, true),
        vec![Handler::Named(reader.outline()[handler].position)],
    );
    let mut all = reader.values(paths(annotation));
    let path = if all.len() > 1 { Value::List(all.into()) } else { all.pop().unwrap_or_else(|| text("")) };
    for method in if methods.is_empty() { vec![Name::new(ANY_METHOD)] } else { methods } {
        let route = Route::new(router.clone(), method, path.clone(), reader.at(annotation));
        reader.route(
            Route { handlers: handlers.clone(), ..route },
            Some(annotation),
            paths(annotation).next(),
        );
    }
    Some(Value::Unknown)
}

fn paths(annotation: CallParts) -> impl Iterator<Item = Expr> {
    annotation.arguments().chain(annotation.keywords("value")).chain(annotation.keywords("path"))
}
