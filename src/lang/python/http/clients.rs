//! The clients of tests, and the requests that are made through them.

use crate::facts::http::{Request, Value};
use crate::syntax::http::{
    CallParts, Code, Expr, Reader, is_client, is_ever, may_be_made, may_be_path, method_named, text,
};

pub fn made<'w>(reader: &mut Reader<'w>, call: CallParts<'w>, class: &str) -> Option<Value> {
    let tested = match class {
        "TestClient" | "test_client" => call.passed(0, "app").or(call.receiver),
        "APIClient" => None,
        "Client" if reader.imported(call.callee).is_some_and(|(module, _)| module.starts_with("django")) => {
            None
        }
        "AsyncClient" | "Client" => Some(served(reader, call)?),
        _ => return None,
    };
    Some(Value::test_client(reader.optional(tested)))
}

/// The application that a client of httpx is given, itself or in a transport.
fn served(code: &Code, client: CallParts) -> Option<Expr> {
    let Some(written) = client.keyword("transport") else { return client.keyword("app") };
    code.call(code.origin(written))
        .filter(|it| matches!(it.word, "ASGITransport" | "WSGITransport"))?
        .passed(0, "app")
}

pub fn may_request(call: CallParts) -> bool {
    method_named(call.word).is_some() || call.word == "request"
}

pub fn request<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<()> {
    let receiver = call.receiver.filter(|_| may_request(call))?;
    let is_named_so = reader.last_name(receiver).ends_with("client")
        || reader.call(receiver).is_some_and(|it| it.word == "test_client");
    let mut client = reader.value(receiver);
    if !is_client(&client) && is_given(reader, receiver, is_named_so) {
        client = Value::test_client(Value::Unknown);
    } else if !is_named_so && !is_client(&client) {
        return None;
    }
    let (method, written) = match method_named(call.word) {
        Some(method) => (text(&method), call.passed(0, "url").or(call.keyword("path"))?),
        None => (reader.value(call.passed(0, "method")?), call.passed(1, "url")?),
    };
    let url = reader.value(written);
    if is_ever(&client, may_be_made) && may_be_path(&url) {
        let is_literal = reader.literal(written).is_some();
        reader.request(Request { is_literal, ..Request::new(client, method, url, reader.at(call)) });
    }
    Some(())
}

/// Whether a fixture or the base of a test gives the client, or it is annotated as a test's.
fn is_given(code: &Code, client: Expr, is_named_so: bool) -> bool {
    let outline = code.outline();
    let mut around =
        std::iter::successors(code.owner(client), |&id| outline[id].parent).map(|id| &outline[id]);
    let is_in_test =
        around.any(|it| it.name.starts_with("test") || it.kind.is_class() && it.name.contains("Test"));
    let annotation = code.annotation(client).map(|it| code.last_name(it)).unwrap_or_default();
    let is_supplied =
        code.is_parameter(client) || code.object(client).is_some_and(|it| code.class_of(it).is_some());
    annotation.ends_with("TestClient")
        || annotation.ends_with("FlaskClient")
        || is_in_test && is_supplied && (is_named_so || annotation.ends_with("AsyncClient"))
}
