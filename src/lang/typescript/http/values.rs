//! Lowers an expression to what it says of paths, routers and clients.

use std::sync::Arc;

use super::names::required;
use super::{CallParts, Field, Node, Reader, Syntax, clients, express};
use crate::facts::Name;
use crate::facts::http::Value;
use crate::syntax::http::{MAX_DEPTH, Source, is_router, text};

/// What a library exports under a name, which is empty for the library itself. A global has no module.
pub type Imported<'t> = (&'t str, &'t str);

pub fn lower<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Value {
    use Syntax::*;
    if plain(node) != node {
        return reader.value(plain(node));
    }
    match node.kind() {
        String => text(node.unquoted()),
        Template => template(reader, node),
        Identifier | Member if let Some(client) = imported(reader, node).and_then(clients::shared) => client,
        Identifier => reader.variable(node.text(), node.start()),
        Member | Subscript => member(reader, node).unwrap_or_default(),
        Null => Value::absent(),
        Array => Value::List(reader.values(node.children()).into()),
        Object => record(reader, node),
        Binary => binary(reader, node),
        Ternary => Value::either(reader.values(node.children().skip(1))),
        Assignment => reader.optional(node.field(Field::Right)),
        Function | FunctionValue | Arrow | Method => {
            reader.function(node, node.field(Field::Body).filter(|body| body.kind() != Block))
        }
        Call | New => CallParts::of(node).map(|parts| call(reader, &parts)).unwrap_or_default(),
        _ => Value::Unknown,
    }
}

/// The expression without casts, `await`, and the `(0, f)` and `.default` that compilers write.
pub fn plain<'t>(node: Node<'t>) -> Node<'t> {
    let inner = |node: &Node<'t>| match node.kind() {
        Syntax::Await | Syntax::Sequence => node.children().last(),
        Syntax::Member if node.field(Field::Name)?.text() == "default" => node.field(Field::Object),
        _ => node.wrapped(),
    };
    std::iter::successors(Some(node), inner).last().unwrap_or(node)
}

/// The library's function or the global that an expression names.
pub fn imported<'t>(reader: &Reader<'t>, mut node: Node<'t>) -> Option<Imported<'t>> {
    let mut member = "";
    let mut take = |name: &'t str| {
        let is_free = member.is_empty() || matches!(name, "" | "default");
        member = if matches!(name, "" | "default") { member } else { name };
        is_free.then_some(member)
    };
    for _ in 0..MAX_DEPTH {
        node = plain(node);
        node = match node.kind() {
            Syntax::Member => take(node.field(Field::Name)?.text()).and(node.field(Field::Object))?,
            Syntax::Call if let Some(module) = required(node) => return Some((module.unquoted(), take("")?)),
            Syntax::Call => interop_argument(&CallParts::of(node)?)?,
            Syntax::Identifier => {
                match reader.scopes.find(node.text(), node.start()).first().map(|it| it.source) {
                    Some(Source::Import { module, name }) => return Some((module, take(name)?)),
                    Some(Source::Value(value)) => value,
                    Some(Source::Field { whole, key, is_of_item: false }) => {
                        take(key.text()).and(Some(whole))?
                    }
                    Some(_) => return None,
                    None if matches!(node.text(), "window" | "globalThis" | "self") => {
                        return Some(("", take("")?));
                    }
                    None if node.text() == "axios" => return Some(("axios", take("")?)),
                    None => return Some(("", take(node.text())?)),
                }
            }
            _ => return None,
        };
    }
    None
}

/// The `require` that a compiler wraps in a helper such as `__importDefault`.
fn interop_argument<'t>(call: &CallParts<'t>) -> Option<Node<'t>> {
    call.arguments().next().filter(|&it| call.name.text().starts_with('_') && required(it).is_some())
}

fn call<'t>(reader: &mut Reader<'t>, call: &CallParts<'t>) -> Value {
    if let Some(specifier) = required(interop_argument(call).unwrap_or(call.whole)) {
        return clients::shared((specifier.unquoted(), "")).unwrap_or_else(|| reader.named(specifier));
    }
    let callee = imported(reader, call.callee);
    if let Some(made) = express::made(reader, call, callee).or_else(|| clients::made(reader, call, callee)) {
        return made;
    }
    if call.whole.kind() == Syntax::New {
        return constructed(reader, call, callee).unwrap_or_default();
    }
    if call.name.text() == "toString" && call.arguments().next().is_none() {
        return reader.optional(call.receiver);
    }
    if call.callee.text() == "Object.freeze" || callee == Some(("", "encodeURI")) {
        return reader.optional(call.arguments().next());
    }
    match express::register(reader, call) {
        Some(router) if is_router(&router) => router,
        // What is only named like a router may turn out to be a client.
        _ if clients::request(reader, call) => Value::Unknown,
        router => router.unwrap_or_else(|| call.result(reader)),
    }
}

/// The path of a `URL` that is made on the page's own origin, or the options of a `Request`.
fn constructed<'t>(reader: &mut Reader<'t>, call: &CallParts<'t>, class: Option<Imported>) -> Option<Value> {
    let (first, second) = (call.arguments().next()?, call.arguments().nth(1));
    match class? {
        ("", "URL") => {
            let base = second?;
            let is_own = base.text().ends_with("location.href")
                || matches!(reader.value(base), Value::Text(origin) if origin.is_empty());
            is_own.then(|| reader.value(first))
        }
        ("", "Request") => {
            let (url, options) = (reader.value(first), reader.optional(second));
            Some(Value::Record(vec![(Name::EMPTY, options), (Name::new("url"), url)].into()))
        }
        _ => None,
    }
}

fn member<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<Value> {
    let object = node.field(Field::Object)?;
    let name =
        node.field(Field::Name).or(node.field(Field::Index).filter(|it| it.kind() == Syntax::String))?;
    Some(match object.text() {
        "this" => reader.member(name),
        "location" | "window.location" if name.text() == "origin" => text(""),
        "process.env" | "import.meta.env" => Value::Unknown,
        _ => {
            let whole = reader.value(object);
            reader.field(whole, name.unquoted(), name.start())
        }
    })
}

fn template<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Value {
    let part = |part: Node<'t>| part.first().map_or_else(|| text(part.text()), |inner| reader.value(inner));
    let mut parts: Vec<Value> = node.children().map(part).collect();
    if let [Value::Text(_)] = *parts { parts.remove(0) } else { Value::Join(parts.into()) }
}

fn record<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Value {
    let field = |member: Node<'t>| match member.kind() {
        Syntax::Spread => Some((Name::EMPTY, reader.optional(member.first()))),
        Syntax::Identifier => Some((member.as_name(), reader.value(member))),
        _ => {
            let value = reader.value(member.field(Field::Value).unwrap_or(member));
            Some((member.field(Field::Name)?.as_name(), value))
        }
    };
    Value::Record(node.children().filter_map(field).collect())
}

fn binary<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Value {
    let (first, operations) = node.operations();
    let operands = first.into_iter().chain(operations.iter().filter_map(|it| it.field(Field::Right)));
    if operations.iter().all(|it| it.token() == "+") {
        Value::Join(reader.values(operands).into())
    } else if matches!(node.token(), "||" | "??") {
        let choices = reader.values(node.children());
        // What is passed to a function settles the choice for that call.
        if let [first, second] = choices.as_slice()
            && first.any(&mut |it| matches!(it, Value::Parameter(..)))
        {
            return Value::Or(Arc::new(first.clone()), Arc::new(second.clone()));
        }
        Value::either(choices)
    } else {
        Value::Unknown
    }
}
