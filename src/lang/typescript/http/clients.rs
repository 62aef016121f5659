//! `fetch`, axios and supertest: their clients, and the requests that are made through them.

use std::sync::Arc;

use super::values::{Imported, imported, plain};
use super::{CallParts, Field, Node, Reader, Syntax};
use crate::facts::http::{Client, Request, Value};
use crate::facts::{Name, Position};
use crate::name;
use crate::syntax::http::{is_ever, may_be_made, may_be_path, method_named, text};

/// The client that a library or a global is itself.
pub fn shared(name: Imported) -> Option<Value> {
    let library = match name {
        ("" | "undici" | "cross-fetch", "fetch") => name!("fetch"),
        ("node-fetch" | "cross-fetch" | "isomorphic-fetch" | "isomorphic-unfetch", "") => name!("fetch"),
        ("axios", "") => name!("axios"),
        _ => return None,
    };
    Some(Value::Client(Arc::new(Client { library, made_at: None, base: Value::absent(), tested: None })))
}

/// The client that a call makes.
pub fn made<'t>(reader: &mut Reader<'t>, call: &CallParts<'t>, callee: Option<Imported>) -> Option<Value> {
    let (library, base, tested) = match callee? {
        ("axios", "create") => {
            (name!("axios"), option(reader.optional(call.arguments().next()), "baseURL"), None)
        }
        ("supertest", "" | "agent") => {
            let target = reader.optional(call.arguments().next());
            let is_url = is_ever(&target, |it| matches!(it, Value::Text(_) | Value::Join(_)));
            (name!("supertest"), if is_url { target.clone() } else { Value::absent() }, Some(target))
        }
        _ => return None,
    };
    let made_at = Some(reader.position(call.whole.start()));
    Some(Value::Client(Arc::new(Client { library, made_at, base, tested })))
}

/// The client and the URL of `client.defaults.baseURL = url`.
pub fn assigned_base(assignment: Node) -> Option<(Node, Node)> {
    let target = assignment.field(Field::Left).filter(|it| it.text().ends_with(".defaults.baseURL"))?;
    Some((target.field(Field::Object)?.field(Field::Object)?, assignment.field(Field::Right)?))
}

/// Records a call that may be a request, and says whether it surely is one.
pub fn request<'t>(reader: &mut Reader<'t>, call: &CallParts<'t>) -> bool {
    let (word, arguments) = (verb(call.name.text()), Vec::from_iter(call.arguments().take(3)));
    let Some(&first) = arguments.first() else { return false };
    let method = method_named(word).filter(|_| word != "all");
    let receiver = call.receiver.filter(|_| method.is_some() || word == "request");
    let client = reader.value(receiver.unwrap_or(call.callee));
    let is_sure = is_ever(&client, |it| matches!(it, Value::Client(_)));
    let is_parameter = matches!(client, Value::Parameter(..));
    let is_global = || imported(reader, call.callee).is_some_and(|(module, _)| module.is_empty());
    let is_other = receiver.is_none() && (call.receiver.is_some() || !call.may_matter() || is_global());
    if !is_sure && (is_other || is_parameter || !may_be_made(&client)) {
        return false;
    }
    let (url, method, options) = match (reader.value(first), method.filter(|_| receiver.is_some())) {
        (url, Some(method)) => {
            let has_data = matches!(word, "post" | "put" | "patch");
            (url, text(&method), reader.optional(arguments.get(1 + usize::from(has_data)).copied()))
        }
        (options @ Value::Record(_), None) => {
            (option(options.clone(), "url"), option(options.clone(), "method"), options)
        }
        (url, None) => {
            let options = reader.optional(arguments.get(1).copied());
            (url, option(options.clone(), "method"), options)
        }
    };
    if is_sure || may_be_path(&url) || (receiver.is_some() && is_word(&url)) {
        let base = stated(&options, "baseURL").unwrap_or_else(Value::absent);
        let is_literal =
            is_literal(first) || first.children().filter_map(|it| it.field(Field::Value)).any(is_literal);
        let position = reader.position(call.name.start());
        reader.request(Request { client, method, url, base, is_literal, position });
    }
    is_sure
}

/// The usual name of a client's method that has another.
pub fn verb(word: &str) -> &str {
    match word {
        "del" => "delete",
        "postForm" => "post",
        "putForm" => "put",
        "patchForm" => "patch",
        _ => word,
    }
}

/// Records a call by which one wrapper of requests hands its path to another.
pub fn forward<'t>(reader: &mut Reader<'t>, call: &CallParts<'t>) {
    let is_own = call.receiver.is_none_or(|it| it.kind() == Syntax::This);
    if is_own
        && !call.passes_on()
        && imported(reader, call.callee).is_none()
        && let Value::Result(made) = reader.value(call.whole)
        && made.arguments.iter().any(|it| it.any(&mut |it| matches!(it, Value::Parameter(..))))
    {
        reader.pass_on((*made).clone());
    }
}

/// One of the options of a call. The others are dropped, since they may be of any size.
fn option(options: Value, name: &str) -> Value {
    let name = Name::new(name);
    let options = match options {
        Value::Record(fields) => Value::Record(
            fields.iter().filter(|(field, _)| *field == name || field.is_empty()).cloned().collect(),
        ),
        other => other,
    };
    Value::Field(options.into(), name, Position::default())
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

fn is_literal(node: Node) -> bool {
    let node = plain(node);
    let is_string =
        node.kind() == Syntax::String || (node.kind() == Syntax::Template && !node.text().contains("${"));
    is_string && node.text().get(1..).is_some_and(|content| content.starts_with('/'))
}
