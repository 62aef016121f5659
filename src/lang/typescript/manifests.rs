//! Reads `tsconfig.json` and `package.json` into the settings that steer the search for modules.

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::facts::{Facts, FactsBuilder, Kind, LanguageId, Name};
use crate::index::File;
use crate::lang::{MacroContext, Refusal, Scan};

/// What a manifest may say. The values of a mapping are its pattern, then its targets.
#[derive(Clone, Copy)]
pub enum Key {
    Extends,
    References,
    BaseUrl,
    /// A mapping of `compilerOptions.paths`.
    Paths,
    /// The files that stand for a package that has no `exports`, best first.
    Entries,
    /// A mapping of a package's `exports` or `imports`.
    Subpath,
}

impl Key {
    fn name(self) -> Name {
        Name::new(match self {
            Key::Extends => "tsconfig extends",
            Key::References => "tsconfig references",
            Key::BaseUrl => "tsconfig baseUrl",
            Key::Paths => "tsconfig paths",
            Key::Entries => "package entries",
            Key::Subpath => "package subpath",
        })
    }

    /// Each list of values that one manifest gives to this key.
    pub fn of(self, manifest: &File) -> Vec<Vec<&'static str>> {
        let (outline, name) = (manifest.outline(), self.name());
        let settings = outline.decls().filter(|(_, decl)| decl.kind == Kind::Setting && decl.name == name);
        let values =
            settings.map(|(_, decl)| decl.params.iter().filter_map(|it| outline.terms.last_name(it.ty)));
        values.map(|values| values.map(Name::as_str).collect()).collect()
    }
}

/// The key under which the manifest of a package is found by the package's name.
pub fn package_key(package: &str) -> Name {
    Name::new(&format!("package named {package}"))
}

pub fn is_tsconfig(name: &str) -> bool {
    name.ends_with(".json") && (name.contains("tsconfig") || name.starts_with("jsconfig"))
}

/// The usual names in a package of configurations for others to extend.
pub fn is_shared_tsconfig(name: &str) -> bool {
    const STEMS: [&str; 14] = [
        "base",
        "common",
        "library",
        "nestjs",
        "next",
        "nextjs",
        "node",
        "node-library",
        "react",
        "react-app",
        "react-library",
        "react-native",
        "strict",
        "vite",
    ];
    name.strip_suffix(".json").is_some_and(|stem| STEMS.contains(&stem))
}

/// A file of such a name may be anything else, and then it gives nothing and is not at fault.
pub fn shared_tsconfig(
    language: LanguageId,
    text: &str,
    scan: &Scan,
    macros: &MacroContext,
) -> Result<Facts, Refusal> {
    let may_be_one = text.contains("\"compilerOptions\"") || text.contains("\"extends\"");
    let facts = may_be_one.then(|| tsconfig(language, text, scan, macros).ok()).flatten();
    Ok(facts.unwrap_or_else(|| FactsBuilder::new(language, text).finish()))
}

pub fn tsconfig(language: LanguageId, text: &str, _: &Scan, _: &MacroContext) -> Result<Facts, Refusal> {
    let (json, mut facts) = (parse(text)?, FactsBuilder::new(language, text));
    let options = &json["compilerOptions"];
    facts.setting(Key::Extends.name(), &strings(&json["extends"]));
    facts.setting(Key::References.name(), &strings(&json["references"]));
    facts.setting(Key::BaseUrl.name(), &strings(&options["baseUrl"]));
    for (pattern, targets) in options["paths"].as_object().into_iter().flatten() {
        mapping(&mut facts, Key::Paths, pattern, targets);
    }
    Ok(facts.finish())
}

pub fn package(language: LanguageId, text: &str, _: &Scan, _: &MacroContext) -> Result<Facts, Refusal> {
    let (json, mut facts) = (parse(text)?, FactsBuilder::new(language, text));
    if let Some(name) = json["name"].as_str() {
        facts.setting(package_key(name), &[]);
    }
    let entries = ["source", "types", "typings", "module", "main"].map(|key| json[key].as_str());
    facts.setting(Key::Entries.name(), &entries.into_iter().flatten().collect::<Vec<_>>());

    let exports = &json["exports"];
    let subpaths = exports.as_object().filter(|map| map.keys().any(|key| key.starts_with('.')));
    if subpaths.is_none() && !exports.is_null() {
        mapping(&mut facts, Key::Subpath, ".", exports);
    }
    for (pattern, targets) in subpaths.into_iter().chain(json["imports"].as_object()).flatten() {
        mapping(&mut facts, Key::Subpath, pattern, targets);
    }
    Ok(facts.finish())
}

fn mapping(facts: &mut FactsBuilder, key: Key, pattern: &str, targets: &Value) {
    facts.setting(key.name(), &[vec![pattern], strings(targets)].concat());
}

/// Every string in a value, in order. So a target is tried under whichever condition it stands.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(members) => members.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn parse(text: &str) -> Result<Value, Refusal> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| Refusal::Malformed(error.to_string()))
}
