//! The routes of ASP.NET Core, by attributes and by `MapGet` and its kin, and the requests of `HttpClient`.

use itertools::Itertools;

use crate::facts::http::{ANY_METHOD, Handler, Request, Route, Routing, Value};
use crate::facts::{DeclId, Name};
use crate::syntax::http::{self, CallParts, Code, Frameworks, Reader, is_router, method_named, text};

pub static ROUTING: Routing = Routing { ignores_case: true, ..Routing::by(http::segment) };

pub static FRAMEWORKS: Frameworks = Frameworks { may_matter, call, ..Frameworks::NONE };

fn may_matter(_: &Code, call: CallParts) -> bool {
    call.word == "Route"
        || verb_after("Http", call.word).or(verb_after("Map", call.word)).or(requested(call.word)).is_some()
}

fn verb_after(prefix: &str, word: &str) -> Option<Name> {
    method_named(&word.strip_prefix(prefix)?.to_ascii_lowercase())
}

/// The method of `GetAsync`, `PostAsJsonAsync` and their kin.
fn requested(word: &str) -> Option<Name> {
    let word = word.strip_suffix("Async")?;
    let forms = ["AsJson", "FromJson", "String", "Stream", "ByteArray"];
    verb_after("", forms.iter().find_map(|form| word.strip_suffix(form)).unwrap_or(word))
}

fn call<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<Value> {
    if let Some(method) = reader.decorated(call).filter(|&it| reader.outline()[it].kind.is_function()) {
        return action(reader, call, method);
    }
    let (receiver, first) = (call.receiver?, call.argument(0));
    if let Some(method) =
        requested(call.word).filter(|_| reader.last_name(receiver).to_ascii_lowercase().contains("client"))
    {
        // A path with no slash before it follows the client's base address.
        let url = match reader.value(first?) {
            url if http::is_path(&url) => url,
            url => Value::Join([text("/"), url].into()),
        };
        let request = Request::new(Value::Unknown, text(&method), url, reader.at(call));
        reader.request(Request { is_likely: true, is_literal: reader.literal(first?).is_some(), ..request });
        return Some(Value::Unknown);
    }
    let router = reader.value(receiver);
    match verb_after("Map", call.word) {
        Some(method) => {
            let route = Route::new(router, method, reader.value(first?), reader.at(call));
            reader.route(Route { handlers: reader.handlers(call.argument(1)), ..route }, Some(call), first);
            Some(Value::Unknown)
        }
        None if call.word == "MapGroup" => {
            let prefix = reader.prefix(first);
            Some(reader.group(call, router, prefix))
        }
        // Whatever else is said of a group gives it back.
        None => is_router(&router).then_some(router),
    }
}

fn action<'w>(reader: &mut Reader<'w>, attribute: CallParts<'w>, action: DeclId) -> Option<Value> {
    let (outline, beside) = (reader.outline(), reader.decorators(action).collect_vec());
    let method = match verb_after("Http", attribute.word) {
        Some(method) => method,
        None if attribute.word == "Route"
            && beside.iter().all(|it| verb_after("Http", it.word).is_none()) =>
        {
            Name::new(ANY_METHOD)
        }
        None => return None,
    };
    let class = outline[action].parent?;
    let shared = reader.decorators(class).find(|it| it.word == "Route");
    let written = attribute.argument(0).or_else(|| beside.iter().find(|it| it.word == "Route")?.argument(0));
    let names = [
        ("[controller]", outline[class].name.trim_end_matches("Controller")),
        ("[action]", outline[action].name.trim_end_matches("Async")),
    ];
    let filled = |value| match value {
        Value::Text(path) => text(
            &names.iter().fold(path.trim_start_matches('~').to_owned(), |path, it| path.replace(it.0, it.1)),
        ),
        other => other,
    };
    let path = match (written, shared) {
        (Some(written), _) => filled(reader.value(written)),
        (None, Some(_)) => text(""),
        (None, None) => filled(text("[controller]/[action]")),
    };
    let is_rooted = http::is_path(&path);
    let prefix = filled(reader.optional(shared.filter(|_| !is_rooted).and_then(|it| it.argument(0))));
    let route = Route::new(reader.router(attribute, prefix, true), method, path, reader.at(attribute));
    reader.route(
        Route { handlers: vec![Handler::Named(outline[action].position)], ..route },
        Some(attribute),
        written,
    );
    Some(Value::Unknown)
}
