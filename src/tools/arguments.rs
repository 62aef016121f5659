//! A tool's arguments: one struct gives the schema that hosts see, and the schema drives the parsing.
//!
//! On a field, the doc comment is the description, `#[schemars(range(..))]` is what a number is
//! clamped to, and `#[schemars(extend("alias" = ".."))]` is a second name.

use std::borrow::Cow;

use itertools::Itertools;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::facts::Kind;
use crate::protocol::Error;
use crate::query::kinds;

pub type Object = Map<String, Value>;

/// No name, path or pattern is longer. Suggestions cost in proportion to the text.
const MAX_TEXT_BYTES: usize = 4096;
pub const MAX_REPORT_BYTES: usize = 64 << 10;

/// What tools call the one symbol that they want. The first is accepted by all of them.
const NAMES_FOR_A_SYMBOL: [&str; 5] = ["symbol", "symbolId", "at", "in", "query"];
/// Gemini CLI adds this to every tool.
const ADDED_BY_HOSTS: [&str; 1] = ["wait_for_previous"];

/// The default of a number: `#[serde(default = "number::<20>")]`.
pub fn number<const VALUE: usize>() -> usize {
    VALUE
}

/// The default of a flag that is on: `#[serde(default = "yes")]`.
pub fn yes() -> bool {
    true
}

/// A kind of symbol, as users spell it.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct KindName(pub Kind);

impl TryFrom<String> for KindName {
    type Error = Error;

    fn try_from(word: String) -> Result<KindName, Error> {
        let words = kinds::LISTED.iter().map(|kind| kind.as_str());
        let kind = kinds::LISTED.into_iter().find(|kind| kind.as_str() == word);
        kind.map(KindName).ok_or_else(|| Error::invalid(format!("the kind {}", not_a_choice(&word, words))))
    }
}

impl JsonSchema for KindName {
    fn schema_name() -> Cow<'static, str> {
        "Kind".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": kinds::LISTED.map(Kind::as_str)})
    }
}

/// What one tool accepts.
pub struct Parameters {
    properties: Object,
    required: Vec<String>,
    /// Each second name, and the name that it stands for.
    aliases: Vec<(String, String)>,
}

impl Parameters {
    pub fn of<T: JsonSchema>() -> Parameters {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
        let mut properties: Object = serde_json::from_value(schema["properties"].take()).unwrap_or_default();
        let required = serde_json::from_value(schema["required"].take()).unwrap_or_default();
        properties.insert("projectPath".into(), json!({"type": "string"}));
        let mut aliases = Vec::new();
        for (name, property) in &mut properties {
            let Some(property) = property.as_object_mut() else { continue };
            if let Some(Value::String(alias)) = property.shift_remove("alias") {
                aliases.push((alias, name.clone()));
            }
            flatten(property);
        }
        let own_name = NAMES_FOR_A_SYMBOL
            .iter()
            .find(|&&it| properties.get(it).is_some_and(|it| it.get("enum").is_none()));
        aliases.extend(own_name.filter(|&&it| it != "symbol").map(|&it| ("symbol".into(), it.into())));
        Parameters { properties, required, aliases }
    }

    pub fn schema(&self) -> Object {
        // Some hosts reject a limit on a length.
        let mut shown = self.properties.clone();
        shown.values_mut().filter_map(Value::as_object_mut).for_each(|it| _ = it.shift_remove("maxLength"));
        let fields =
            [("type", json!("object")), ("properties", json!(shown)), ("required", json!(self.required))];
        fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// The arguments under their first names, of their declared types, and within their ranges.
    pub fn normalise(&self, tool: &str, given: &Object) -> Result<Object, Error> {
        let mut normal = Object::new();
        for (key, value) in
            given.iter().filter(|(key, value)| !value.is_null() && !ADDED_BY_HOSTS.contains(&key.as_str()))
        {
            let name = self.aliases.iter().find(|(alias, _)| alias == key).map_or(key, |(_, name)| name);
            let property = self.properties.get(name).ok_or_else(|| self.unknown(tool, key))?;
            // Some models fill in every argument.
            let is_filled = |other: &String| given.get(other).is_some_and(|it| it != "" && !it.is_null());
            let has_other =
                is_filled(name) || self.aliases.iter().any(|(alias, own)| own == name && is_filled(alias));
            if value == "" && (has_other || !self.required.contains(name)) {
                continue;
            }
            let value = coerce(property, value)
                .map_err(|fault| Error::invalid(format!("`{key}` of {tool} {fault}")))?;
            if normal.insert(name.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
                return Err(Error::invalid(format!(
                    "`{name}` of {tool} was given under two names; keep one"
                )));
            }
        }
        match self.required.iter().find(|name| !normal.contains_key(*name)) {
            Some(name) => {
                let about = self.properties[name]["description"].as_str().unwrap_or_default();
                Err(Error::invalid(format!("{tool} needs the argument `{name}`. {about}").trim_end()))
            }
            None => Ok(normal),
        }
    }

    fn unknown(&self, tool: &str, key: &str) -> Error {
        let names = || self.properties.keys().map(String::as_str);
        Error::invalid(format!(
            "unknown argument `{}` for {tool}; did you mean `{}`? It takes: {}",
            excerpt(key),
            nearest(key, names()),
            names().join(", "),
        ))
    }
}

/// Takes out what an `Option` or a Rust type adds to a schema, and some hosts reject; and what goes without
/// saying, since a model pays for the list in every conversation.
fn flatten(property: &mut Object) {
    let is_plain =
        |key: &str, value: &Value| ["default", "minimum"].contains(&key) && (value == 0 || value == false);
    property.retain(|key, value| key != "format" && !value.is_null() && !is_plain(key, value));
    if let Some(Value::Array(types)) = property.get("type") {
        property["type"] = types.iter().find(|&name| name != "null").cloned().unwrap_or_default();
    }
    if let Some(Value::Array(choices)) = property.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::Object(fields)) = property.get_mut("properties") {
        fields.values_mut().filter_map(Value::as_object_mut).for_each(flatten);
    }
    if let Some(Value::String(description)) = property.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// The value as the property wants it, or the end of a sentence that says why it cannot be.
fn coerce(property: &Value, value: &Value) -> Result<Value, String> {
    let wrong = |wanted: &str| format!("must be {wanted}, not {}", excerpt(&value.to_string()));
    let text = value.as_str().map(str::trim);
    match property["type"].as_str() {
        Some("integer") => {
            let number = value.as_f64().or_else(|| text?.parse().ok()).filter(|number| number.fract() == 0.0);
            let bound = |key: &str, otherwise: u32| property[key].as_f64().unwrap_or(otherwise.into());
            let number = number.ok_or_else(|| wrong("a whole number"))?;
            Ok(json!(number.clamp(bound("minimum", 0), bound("maximum", u32::MAX)) as u32))
        }
        Some("boolean") => {
            let flag = value.as_bool().or_else(|| text?.to_ascii_lowercase().parse().ok());
            flag.map(Value::Bool).ok_or_else(|| wrong("true or false"))
        }
        Some("array") => {
            let split = |text: &str| text.split(',').map(|item| json!(item.trim())).collect();
            let from_text = |text| serde_json::from_str(text).unwrap_or_else(|_| split(text));
            let items =
                value.as_array().cloned().or_else(|| text.map(from_text)).ok_or_else(|| wrong("a list"))?;
            items.iter().map(|item| coerce(&property["items"], item)).collect()
        }
        Some("object") => {
            let names =
                || property["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
            let fields = value.as_object().cloned().or_else(|| serde_json::from_str(text?).ok());
            let fields = fields.ok_or_else(|| wrong(&format!("an object with {}", names().join(" or "))))?;
            let field = |(name, value): (String, Value)| match property["properties"].get(&name) {
                Some(field) => Ok((name, coerce(field, &value)?)),
                None => {
                    Err(format!("has a key that {}", not_a_choice(&name, names().collect_vec().into_iter())))
                }
            };
            fields.into_iter().filter(|(_, value)| !value.is_null()).map(field).collect()
        }
        _ => match value {
            Value::String(text) => check_text(property, text).map(|()| value.clone()),
            Value::Number(number) => coerce(property, &json!(number.to_string())),
            _ => Err(wrong("a string")),
        },
    }
}

fn check_text(property: &Value, text: &str) -> Result<(), String> {
    check_within(text, property["maxLength"].as_u64().map_or(MAX_TEXT_BYTES, |it| it as usize))?;
    let Some(choices) = property["enum"].as_array() else { return Ok(()) };
    let choices = choices.iter().filter_map(Value::as_str);
    if choices.clone().any(|choice| choice == text) { Ok(()) } else { Err(not_a_choice(text, choices)) }
}

/// Refuses with the end of a sentence about the text.
pub fn check_length(text: &str) -> Result<(), String> {
    check_within(text, MAX_TEXT_BYTES)
}

pub fn check_within(text: &str, limit: usize) -> Result<(), String> {
    if text.len() > limit {
        return Err(format!("is {} bytes long; the limit is {limit}", text.len()));
    }
    Ok(())
}

/// The end of a sentence about a word that is none of the choices.
fn not_a_choice<'a>(text: &str, mut choices: impl Iterator<Item = &'a str> + Clone) -> String {
    let nearest = nearest(text, choices.clone());
    format!(
        "cannot be `{}`; did you mean `{nearest}`? The choices are: {}",
        excerpt(text),
        choices.join(", ")
    )
}

/// The word most like the one given.
pub fn nearest<'a>(given: &str, words: impl Iterator<Item = &'a str>) -> &'a str {
    let fold = |word: &str| word.to_lowercase().replace(['_', '-'], "");
    let given = fold(&excerpt(given));
    let scored = words.map(|word| (strsim::jaro_winkler(&given, &fold(word)), word));
    scored.min_by(|one, other| other.0.total_cmp(&one.0)).map_or("", |(_, word)| word)
}

/// Enough of a user's text to know it by.
pub fn excerpt(text: &str) -> String {
    const KEPT: usize = 120;
    text.char_indices().nth(KEPT).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// What to search for. Nothing at all would match every symbol.
pub fn search_text(query: &str) -> Result<&str, Error> {
    match query.trim() {
        "" => Err(Error::invalid("the query is empty; give a name or part of one")),
        query => Ok(query),
    }
}
