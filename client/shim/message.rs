//! Reads as much of a JSON-RPC line as the relay needs, and writes the answers that it gives itself.

use cgd::protocol::wire::MAX_MESSAGE_BYTES;
use cgd::protocol::{Code, Error};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;

pub enum FromHost {
    Request {
        id: Value,
        method: String,
    },
    Cancellation {
        id: Value,
    },
    Initialized,
    /// Another notification, or the answer to a request of the daemon's.
    Other,
    /// The daemon would leave it unanswered, so the relay sends this answer.
    Malformed(Value),
}

impl FromHost {
    pub fn read(line: &[u8]) -> Self {
        if line.len() > MAX_MESSAGE_BYTES {
            let why = format!("a message may have {} MB at most", MAX_MESSAGE_BYTES >> 20);
            return Self::Malformed(failure(&leading_id(line), INVALID_REQUEST, &why));
        }
        match serde_json::from_slice(line) {
            Ok(message) => Self::classify(&message),
            Err(cause) => Self::Malformed(failure(&Value::Null, PARSE_ERROR, &format!("not JSON: {cause}"))),
        }
    }

    /// The lines of the messages in a batch. `None` for anything else.
    pub fn split(line: &[u8]) -> Option<Vec<Vec<u8>>> {
        let is_list = line.len() <= MAX_MESSAGE_BYTES && line.trim_ascii_start().starts_with(b"[");
        let items: Vec<&serde_json::value::RawValue> =
            is_list.then(|| serde_json::from_slice(line).ok())??;
        (!items.is_empty()).then(|| items.iter().map(|it| [it.get().as_bytes(), b"\n"].concat()).collect())
    }

    fn classify(message: &Value) -> Self {
        let id = message.get("id").filter(|id| id.is_string() || id.is_i64());
        let refuse = |why| Self::Malformed(failure(id.unwrap_or(&Value::Null), INVALID_REQUEST, why));
        if message["jsonrpc"] != "2.0" {
            return refuse(r#"a message is one object, with "jsonrpc": "2.0""#);
        }
        let params = &message["params"];
        match (message["method"].as_str(), id) {
            (None, _) if message.get("result").or(message.get("error")).is_some() => Self::Other,
            (None, _) => refuse("a request needs a `method`"),
            (Some(_), None) if message.get("id").is_some() => refuse("an `id` is a string or an integer"),
            (Some(_), Some(_)) if !is_object_or_null(params) || !is_object_or_null(&params["_meta"]) => {
                refuse("`params` and its `_meta` are objects")
            }
            (Some(method), Some(id)) => Self::Request { id: id.clone(), method: method.into() },
            (Some("notifications/cancelled"), None) => Self::Cancellation { id: params["requestId"].clone() },
            (Some("notifications/initialized"), None) => Self::Initialized,
            (Some(_), None) => Self::Other,
        }
    }
}

fn is_object_or_null(value: &Value) -> bool {
    value.is_object() || value.is_null()
}

/// The id of a message that was cut short, if it came before the `params`.
fn leading_id(line: &[u8]) -> Value {
    let head = memchr::memmem::find(line, br#""params""#).map_or(&[][..], |end| &line[..end]);
    let closed = serde_json::from_slice::<Value>(&[head, br#""params":0}"#].concat());
    closed.map_or(Value::Null, |message| message["id"].clone())
}

/// The daemon's answer to a request.
pub struct Answer {
    pub id: Value,
    pub succeeded: bool,
}

impl Answer {
    pub fn read(line: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Envelope {
            id: Value,
            method: Option<IgnoredAny>,
            error: Option<IgnoredAny>,
        }
        let envelope: Envelope = serde_json::from_slice(line).ok()?;
        envelope.method.is_none().then(|| Self { id: envelope.id, succeeded: envelope.error.is_none() })
    }
}

/// The answer to a request that no daemon could be got to answer.
pub fn unavailable(id: &Value, method: &str, why: &str) -> Value {
    if method != "tools/call" {
        return failure(id, INTERNAL_ERROR, why);
    }
    let text = Error::new(Code::GraphUnavailable, why).to_json();
    let result =
        json!({"resultType": "complete", "content": [{"type": "text", "text": text}], "isError": true});
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn failure(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}
