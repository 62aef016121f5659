//! `fetch`, axios, Connect and the clients of tests, and the requests that are made through them.

use std::sync::Arc;

use itertools::Itertools;

use super::routers::is_like_request;
use super::{Imported, imported};
use crate::facts::http::{Client, Request, Value};
use crate::name;
use crate::syntax::http::{
    CallParts, Code, Expr, Reader, is_client, is_ever, is_named_like_client, is_named_like_router, is_path,
    is_router, may_be_made, may_be_path, method_named, option, text,
};

/// The client that a library or a global is itself.
pub fn shared(name: Imported) -> Option<Value> {
    Some(Value::client(match name {
        ("" | "undici" | "cross-fetch", "fetch")
        | ("" | "ofetch" | "#app" | "#imports", "$fetch" | "useFetch" | "ofetch") => name!("fetch"),
        ("node-fetch" | "cross-fetch" | "isomorphic-fetch" | "isomorphic-unfetch" | "ky", "") => {
            name!("fetch")
        }
        ("axios", "") => name!("axios"),
        _ => return None,
    }))
}

/// The client that a call makes.
pub fn made<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, callee: Option<Imported>) -> Option<Value> {
    let first = call.argument(0);
    let (library, base, tested) = match callee? {
        ("axios", "create") => (name!("axios"), option(reader.optional(first), "baseURL"), None),
        ("ofetch" | "$fetch", "create") => (name!("fetch"), option(reader.optional(first), "baseURL"), None),
        ("ky", "create") => (name!("fetch"), option(reader.optional(first), "prefixUrl"), None),
        ("supertest", "" | "agent") => {
            let target = reader.optional(first);
            let is_url = is_ever(&target, |it| matches!(it, Value::Text(_) | Value::Join(_)));
            (name!("supertest"), if is_url { target.clone() } else { Value::absent() }, Some(target))
        }
        // The package of the service is in generated data.
        ("@connectrpc/connect" | "@bufbuild/connect", "createClient" | "createPromiseClient") => {
            let service = text(&format!(".{}", reader.last_name(first?)));
            (name!("connect"), Value::Join([text("/"), Value::Unknown, service].into()), None)
        }
        _ => return None,
    };
    Some(Value::Client(Arc::new(Client { library, made_at: Some(reader.at(call)), base, tested })))
}

/// Reads each `client.defaults.baseURL = url`.
pub fn assigned_bases(reader: &mut Reader) {
    let holder = |place: Expr, name: &str| reader.object(place).filter(|_| *reader.last_name(place) == *name);
    let bases = reader
        .all_assignments()
        .filter_map(|(place, url)| Some((holder(holder(place, "baseURL")?, "defaults")?, url)));
    for (client, base) in bases.collect_vec() {
        let (client, base) = (reader.value(client), reader.value(base));
        reader.set_base(client, base);
    }
}

/// Whether a call may be of a method of a remote service.
pub fn may_be_procedure(code: &Code, call: CallParts) -> bool {
    let is_named_so = |name: &str| (name.ends_with("Client") || name == "client") && name != "queryClient";
    call.receiver.is_some_and(|it| is_named_so(&code.last_name(it)))
        && method_named(verb(call.word)).is_none()
        && call.word != "request"
}

/// Records a call that may be a request, and says whether it surely is one.
pub fn request<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> bool {
    if may_be_procedure(reader, call) {
        procedure(reader, call);
        return false;
    }
    let (word, Some(first)) = (verb(call.word), call.argument(0)) else { return false };
    let method = method_named(word).filter(|_| word != "all");
    let receiver = call.receiver.filter(|_| method.is_some() || matches!(word, "request" | "inject"));
    let mut client = reader.value(receiver.unwrap_or(call.callee));
    let is_served = |it: Expr| is_router(&client) || is_named_like_router(&reader.last_name(it));
    if method.is_none() && receiver.is_some_and(is_served) {
        client = Value::test_client(client);
    }
    let is_global = imported(reader, call.callee).is_some_and(|(module, _)| module.is_empty());
    let is_likely = method.is_some()
        && match receiver.map(|it| reader.last_name(it)) {
            Some(name) => {
                is_named_like_client(&name)
                    && (!is_named_like_router(&name) && &*name != "api"
                        || call.argument(1).is_none()
                        || is_like_request(reader, call))
            }
            None => !is_global && (is_path(&reader.value(first)) || reader.is_parameter(first)),
        };
    let is_sure = is_client(&client);
    let may_matter = super::may_matter(reader, call) || reader.passes_on(call);
    let is_other = receiver.is_none() && (call.receiver.is_some() || !may_matter || is_global);
    if !is_sure && !is_likely && (is_other || matches!(client, Value::Parameter(..)) || !may_be_made(&client))
    {
        return false;
    }
    let (url, method, options) = match (reader.value(first), method) {
        (url, Some(method)) => {
            let has_data = matches!(word, "post" | "put" | "patch");
            (url, text(&method), reader.optional(call.argument(1 + usize::from(has_data))))
        }
        (options @ Value::Record(_), None) => {
            (option(options.clone(), "url"), option(options.clone(), "method"), options)
        }
        (url, None) => {
            let options = reader.optional(call.argument(1));
            (url, option(options.clone(), "method"), options)
        }
    };
    if is_sure
        || may_be_path(&url)
        || is_likely && reader.is_parameter(first)
        || (receiver.is_some() && is_word(&url))
    {
        let base = stated(&options, "baseURL").unwrap_or_else(Value::absent);
        let written = reader.field(first, "url").unwrap_or(first);
        let is_literal = reader.literal(written).is_some_and(|it| it.starts_with('/'));
        reader.request(Request {
            base,
            is_literal,
            is_likely,
            ..Request::new(client, method, url, reader.at(call))
        });
    }
    is_sure
}

/// Only a client of Connect makes something of this: its base is the service, and no other's is.
fn procedure<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) {
    let (client, mut name) = (reader.optional(call.receiver), call.word.to_owned());
    name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    if may_be_made(&client) && !matches!(client, Value::Parameter(..)) {
        reader.request(Request::new(client, text("POST"), text(&name), reader.at(call)));
    }
}

/// The usual name of a client's method that has another.
pub fn verb(word: &str) -> &str {
    match word.trim_start_matches('$') {
        "del" => "delete",
        "postForm" => "post",
        "putForm" => "put",
        "patchForm" => "patch",
        word => word,
    }
}

/// An option that is written in the call.
fn stated(options: &Value, name: &str) -> Option<Value> {
    let Value::Record(fields) = options else { return None };
    fields.iter().rfind(|(field, _)| **field == *name).map(|(_, value)| value.clone())
}

/// A path of one segment needs no slash after a base URL.
fn is_word(url: &Value) -> bool {
    matches!(url, Value::Text(text) if text.starts_with(char::is_lowercase))
}
