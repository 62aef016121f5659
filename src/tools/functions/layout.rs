//! How a JSON answer is written, and what it says that it can claim.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    #[serde(default)]
    response_format: Format,
    #[serde(default)]
    omit_nulls: bool,
    #[serde(default)]
    omit_empty: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Pretty,
    #[default]
    Minified,
}

impl Layout {
    pub fn write(self, answer: &impl Serialize) -> String {
        let text = if self.omit_nulls || self.omit_empty {
            serde_json::to_value(answer).and_then(|mut value| {
                self.prune(&mut value);
                self.response_format.write(&value)
            })
        } else {
            self.response_format.write(answer)
        };
        text.expect("an answer has only strings as keys")
    }

    fn prune(self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.prune(item)),
            Value::Object(fields) => fields.retain(|_, field| {
                self.prune(field);
                !self.omits(field)
            }),
            _ => {}
        }
    }

    fn omits(self, value: &Value) -> bool {
        match value {
            Value::Null => self.omit_nulls,
            Value::String(text) => self.omit_empty && text.is_empty(),
            Value::Array(items) => self.omit_empty && items.is_empty(),
            Value::Object(fields) => self.omit_empty && fields.is_empty(),
            _ => false,
        }
    }
}

impl Format {
    fn write(self, answer: &impl Serialize) -> serde_json::Result<String> {
        match self {
            Format::Pretty => serde_json::to_string_pretty(answer),
            Format::Minified => serde_json::to_string(answer),
        }
    }
}

/// Heads each answer that holds edges: they are structure seen in the source, and prove no behaviour.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Claims {
    schema: &'static str,
    claim_strength: &'static str,
    behavior_claims_allowed: bool,
}

impl Claims {
    pub fn new(schema: &'static str) -> Claims {
        Claims { schema, claim_strength: "source_structure_allowed", behavior_claims_allowed: false }
    }
}

/// A fingerprint as users see it.
pub fn hex(fingerprint: u64) -> String {
    format!("{fingerprint:016x}")
}
