//! Edits JSON, with the comments and trailing commas that some hosts allow.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::{Value, json};

use super::Syntax;
use crate::setup::automation::is_own_hook;

/// The parser's defaults forgive much that no host does.
const GRAMMAR: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Json;

impl Syntax for Json {
    fn read(&self, text: &str) -> Result<Value> {
        let value = CstRootNode::parse(text, &GRAMMAR)?.to_serde_value();
        Ok(value.unwrap_or_else(|| json!({})))
    }

    fn set(&self, text: &str, path: &[&str], value: &Value) -> Result<String> {
        let root = CstRootNode::parse(text, &GRAMMAR)?;
        let (name, outer) = path.split_last().context("a path has a key")?;
        let object =
            outer.iter().fold(root.object_value_or_set(), |object, key| object.object_value_or_set(key));
        match object.get(name) {
            Some(property) => property.set_value(input(value)),
            None => drop(object.append(name, input(value))),
        }
        Ok(root.to_string())
    }

    fn remove(&self, text: &str, list: &str, name: &str, keep_empty_list: bool) -> Result<String> {
        let root = CstRootNode::parse(text, &GRAMMAR)?;
        if let Some(list) = root.object_value_or_set().get(list)
            && let Some(servers) = list.object_value()
            && let Some(entry) = servers.get(name)
        {
            entry.remove();
            if servers.properties().is_empty() && !keep_empty_list {
                let with_list = root.to_string();
                list.remove();
                // An empty list has no slash but in the comments, in or beside it, that went with it.
                if root.to_string().matches('/').count() < with_list.matches('/').count() {
                    return Ok(with_list);
                }
            }
        }
        Ok(root.to_string())
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

pub fn with_hook(text: &str, event: &str, hook: Option<&Value>, version: Option<u32>) -> Result<String> {
    let settings = Json.read(text)?;
    let (hooks, list) = (&settings["hooks"], &settings["hooks"][event]);
    let is_sound =
        settings.is_object() && (hooks.is_null() || hooks.is_object()) && (list.is_null() || list.is_array());
    anyhow::ensure!(is_sound, "`hooks.{event}` is no list of hooks");
    if list.as_array().into_iter().flatten().filter(|it| is_own_hook(it)).eq(hook) {
        return Ok(text.into());
    }
    let root = CstRootNode::parse(text, &GRAMMAR)?;
    let top = root.object_value_or_set();
    if let Some(version) = version.filter(|_| hook.is_some() && settings["version"].is_null()) {
        top.append("version", input(&json!(version)));
    }
    let hooks = top.object_value_or_set("hooks");
    let list = hooks.array_value_or_set(event);
    list.elements()
        .into_iter()
        .filter(|it| it.to_serde_value().is_some_and(|it| is_own_hook(&it)))
        .for_each(|it| it.remove());
    if let Some(hook) = hook {
        list.append(input(hook));
    }
    // With no slash, there is no comment in it to lose.
    if list.elements().is_empty() && !hooks.to_string().contains('/') {
        hooks.get(event).into_iter().for_each(|it| it.remove());
        top.get("hooks")
            .into_iter()
            .filter(|_| hooks.properties().is_empty() && version.is_none())
            .for_each(|it| it.remove());
    }
    Ok(root.to_string())
}
