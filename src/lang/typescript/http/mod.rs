//! The routes of Express, and requests through `fetch`, axios and supertest.

mod clients;
mod express;
mod names;
mod values;

use super::grammar::{Field, Node, Syntax};
use crate::facts::http::Value;
use crate::syntax::http::{self, Found, is_address, is_named_like_router, method_named};
use crate::syntax::walk::Walk;
pub use express::segment;

type Reader<'t> = http::Reader<'t, Syntax>;

/// A file that imports one of these may have a function that makes a router or a client.
const LIBRARIES: [&str; 3] = ["express", "axios", "supertest"];

/// A promise or a request has these, and a router does not.
const REQUEST_METHODS: [&str; 6] = ["then", "catch", "finally", "expect", "send", "end"];

pub fn read<'t>(walk: &'t Walk<'t>, root: Node<'t>) -> Found {
    let (mut calls, mut bases, mut is_deep) = (Vec::new(), Vec::new(), false);
    for node in root.descendants() {
        match node.kind() {
            Syntax::Call => calls.extend(CallParts::of(node).filter(CallParts::may_matter).map(|_| node)),
            Syntax::Assignment => bases.extend(clients::assigned_base(node)),
            Syntax::String | Syntax::Template => {
                is_deep = is_deep || is_path(node) || LIBRARIES.contains(&node.unquoted())
            }
            _ => {}
        }
    }
    let (scopes, exports) = names::collect(root, is_deep || !calls.is_empty() || !bases.is_empty());
    let mut reader = Reader::new(walk, scopes, values::lower);
    if !calls.is_empty() {
        reader.awaited.extend(root.descendants().filter_map(awaited).map(Node::id));
    }
    reader.read_calls(calls);
    for (client, base) in bases {
        let (client, base) = (reader.value(client), reader.value(base));
        reader.set_base(client, base);
    }
    if reader.has_wrapper() {
        root.descendants().filter_map(CallParts::of).for_each(|call| clients::forward(&mut reader, &call));
    }
    for (name, at, value) in exports {
        let value = reader.value(value);
        reader.define(name, at, value);
    }
    reader.finish()
}

struct CallParts<'t> {
    whole: Node<'t>,
    callee: Node<'t>,
    /// The callee's last name, or else the callee.
    name: Node<'t>,
    receiver: Option<Node<'t>>,
}

impl<'t> CallParts<'t> {
    fn of(whole: Node<'t>) -> Option<CallParts<'t>> {
        let callee =
            whole.field(Field::Callee).filter(|_| matches!(whole.kind(), Syntax::Call | Syntax::New));
        let callee = values::plain(callee?);
        let receiver = callee.field(Field::Object).filter(|_| callee.kind() == Syntax::Member);
        Some(CallParts {
            whole,
            callee,
            name: receiver.and(callee.field(Field::Name)).unwrap_or(callee),
            receiver,
        })
    }

    fn arguments(&self) -> impl Iterator<Item = Node<'t>> + use<'t> {
        self.whole.fields(Field::Arguments).flat_map(Node::children)
    }

    /// A test of syntax alone, which spares most files a look at their functions.
    fn may_matter(&self) -> bool {
        let word = self.name.text();
        let is_method = self.receiver.is_some() && method_named(clients::verb(word)).is_some();
        is_method
            || matches!(word, "use" | "fetch" | "axios" | "request")
            || self.passes_on()
            || self.arguments().next().is_some_and(|first| first.kind() == Syntax::Object && names_url(first))
    }

    /// Whether it is given a path, or what is named like a router.
    fn passes_on(&self) -> bool {
        let is_router = |it: Node| {
            matches!(it.kind(), Syntax::Identifier | Syntax::Member) && is_named_like_router(it.text())
        };
        self.arguments().take(2).any(|it| is_path(it) || is_router(it))
    }

    /// What it gives when it is no framework's call.
    fn result(&self, reader: &mut Reader<'t>) -> Value {
        let is_global = self.callee.kind() == Syntax::Identifier
            && reader.scopes.find(self.callee.text(), self.callee.start()).is_empty();
        let (callee, arguments) = (reader.value(self.callee), Vec::from_iter(self.arguments()));
        let has_function = arguments.iter().any(|it| it.is_function_value());
        let passes_on = self.passes_on() && !(is_global && has_function);
        reader.call(callee, &arguments, self.name.start(), passes_on)
    }
}

/// The call whose answer an expression waits for, or that it goes on to build as a request.
fn awaited(node: Node<'_>) -> Option<Node<'_>> {
    let inner = match node.kind() {
        Syntax::Await => node.children().last(),
        Syntax::Member if REQUEST_METHODS.contains(&node.field(Field::Name)?.text()) => {
            node.field(Field::Object)
        }
        _ => None,
    };
    inner.map(values::plain).filter(|inner| inner.kind() == Syntax::Call)
}

/// Whether an expression plainly is a path, or a URL.
fn is_path(node: Node) -> bool {
    let is_string = matches!(node.kind(), Syntax::String | Syntax::Template | Syntax::Binary);
    let content = node.text().strip_prefix(['"', '\'', '`']).filter(|_| is_string);
    content.is_some_and(|it| {
        is_address(it) || (node.kind() == Syntax::Template && it.starts_with("${") && it.contains("}/"))
    })
}

fn names_url(object: Node) -> bool {
    object.children().any(|member| member.field(Field::Name).unwrap_or(member).unquoted() == "url")
}
