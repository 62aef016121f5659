//! The routes and the requests of Python's frameworks.

mod clients;
mod django;
mod routers;

use crate::facts::http::{Routing, Segment, Value};
use crate::syntax::http::{self, CallParts, Code, Frameworks, Reader, with_holes};

pub static ROUTING: Routing = Routing::by(segment);

pub static FRAMEWORKS: Frameworks =
    Frameworks { may_matter, call, rest: django::url_patterns, ..Frameworks::NONE };

fn segment(text: &str) -> Segment {
    match text {
        _ if text.contains("<path:") || text.contains(":path}") => Segment::Rest,
        _ if text.starts_with("<int:") && text.find('>') == Some(text.len() - 1) => Segment::Number,
        _ if text.contains('<') => http::bracketed(text, '<', '>'),
        _ if text.contains('{') => http::segment(text),
        _ => Segment::Literal(text.to_owned()),
    }
}

fn may_matter(code: &Code, call: CallParts) -> bool {
    call.receiver.is_some()
        && (routers::may_register(code, call) || clients::may_request(call) || call.word == "register")
}

fn call<'w>(reader: &mut Reader<'w>, call: CallParts<'w>) -> Option<Value> {
    let class = reader.imported(call.callee).map_or(call.word, |(_, name)| name);
    match call.word {
        "__enter__" | "__aenter__" => Some(reader.optional(call.receiver)),
        "format" => {
            with_holes(&reader.optional(call.receiver), '{', |slot| slot.split_once('}').map(|it| it.1))
        }
        _ => routers::made(reader, call, class)
            .or_else(|| clients::made(reader, call, class))
            .or_else(|| django::call(reader, call, class))
            .or_else(|| {
                routers::register(reader, call)
                    .or_else(|| clients::request(reader, call))
                    .map(|()| Value::Unknown)
            }),
    }
}
