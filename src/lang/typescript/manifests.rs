//! Reads configurations, packages and lists of workspaces into the settings that steer the search for modules.

use serde_json::Value;

use crate::facts::{Facts, FactsBuilder, Name};
use crate::index::File;
use crate::index::language::{Refusal, Source};
use crate::name;
use crate::syntax::manifest::{parse_json, settings_in};

pub const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";

/// What a manifest may say. An option that is `null` or empty is there with no values, and hides a base's.
#[derive(Clone, Copy)]
pub enum Key {
    Extends,
    References,
    Files,
    Include,
    Exclude,
    BaseUrl,
    /// A pattern of `paths`, then its targets.
    Paths,
    RootDir,
    RootDirs,
    OutDir,
    DeclarationDir,
    NoEmit,
    Module,
    ModuleResolution,
    ModuleSuffixes,
    CustomConditions,
    /// Each field at the top of a package, such as `main`, then its value.
    Field,
    /// A pattern of `exports`, then the conditions and the path of each target. An empty path is `null`.
    Exports,
    /// The same for `imports`.
    Imports,
    /// The name of each dependency, then what is asked for.
    Dependencies,
    /// The same for what a workspace puts in the place of a dependency.
    Overrides,
    /// Patterns for the folders of a workspace's packages.
    Members,
    /// pnpm's `linkWorkspacePackages`.
    LinksMembers,
}

impl Key {
    pub fn name(self) -> Name {
        match self {
            Key::Extends => name!("tsconfig extends"),
            Key::References => name!("tsconfig references"),
            Key::Files => name!("tsconfig files"),
            Key::Include => name!("tsconfig include"),
            Key::Exclude => name!("tsconfig exclude"),
            Key::BaseUrl => name!("tsconfig baseUrl"),
            Key::Paths => name!("tsconfig paths"),
            Key::RootDir => name!("tsconfig rootDir"),
            Key::RootDirs => name!("tsconfig rootDirs"),
            Key::OutDir => name!("tsconfig outDir"),
            Key::DeclarationDir => name!("tsconfig declarationDir"),
            Key::NoEmit => name!("tsconfig noEmit"),
            Key::Module => name!("tsconfig module"),
            Key::ModuleResolution => name!("tsconfig moduleResolution"),
            Key::ModuleSuffixes => name!("tsconfig moduleSuffixes"),
            Key::CustomConditions => name!("tsconfig customConditions"),
            Key::Field => name!("package field"),
            Key::Exports => name!("package exports"),
            Key::Imports => name!("package imports"),
            Key::Dependencies => name!("package dependencies"),
            Key::Overrides => name!("package overrides"),
            Key::Members => name!("workspace members"),
            Key::LinksMembers => name!("workspace links members"),
        }
    }

    /// Each list of values that one manifest gives to this key.
    pub fn lists_in(self, manifest: &File) -> impl Iterator<Item = Vec<&'static str>> {
        settings_in(manifest, self.name())
    }

    pub fn values_in(self, manifest: &File) -> Option<Vec<&'static str>> {
        self.lists_in(manifest).next()
    }

    /// For a key whose values are pairs, the second of the one that starts with `name`.
    pub fn entry_in(self, manifest: &File, name: &str) -> Option<&'static str> {
        let pairs = self.values_in(manifest)?;
        pairs.chunks_exact(2).find(|pair| pair[0] == name).map(|pair| pair[1])
    }
}

/// The key under which the manifest of a package is found by the package's name.
pub fn package_key(package: &str) -> Name {
    Name::new(&format!("package named {package}"))
}

pub fn is_tsconfig(name: &str) -> bool {
    name.ends_with(".json") && (name.contains("tsconfig") || name.starts_with("jsconfig"))
}

/// `extends` may name any JSON file.
pub fn may_be_extended(name: &str) -> bool {
    (name.ends_with(".json") || name.ends_with(".jsonc")) && !name.ends_with("-lock.json")
}

/// Such a file may be anything else, and then it gives nothing and is not at fault.
pub fn extended(source: &Source) -> Result<Facts, Refusal> {
    let Source { language, text, .. } = *source;
    let may_be_one =
        ["\"compilerOptions\"", "\"extends\"", "\"include\""].iter().any(|key| text.contains(key));
    let facts = may_be_one.then(|| tsconfig(source).ok()).flatten();
    Ok(facts.unwrap_or_else(|| FactsBuilder::new(language.id, text).finish()))
}

pub fn tsconfig(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let (json, mut facts) = (parse_json(text)?, FactsBuilder::new(language.id, text));
    let options = &json["compilerOptions"];
    let stated = [
        (Key::Extends, json.get("extends")),
        (Key::Files, json.get("files")),
        (Key::Include, json.get("include")),
        (Key::Exclude, json.get("exclude")),
        (Key::BaseUrl, options.get("baseUrl")),
        (Key::RootDir, options.get("rootDir")),
        (Key::RootDirs, options.get("rootDirs")),
        (Key::OutDir, options.get("outDir")),
        (Key::DeclarationDir, options.get("declarationDir")),
        (Key::NoEmit, options.get("noEmit")),
        (Key::Module, options.get("module")),
        (Key::ModuleResolution, options.get("moduleResolution")),
        (Key::ModuleSuffixes, options.get("moduleSuffixes")),
        (Key::CustomConditions, options.get("customConditions")),
    ];
    for (key, value) in stated {
        value.into_iter().for_each(|value| facts.setting(key.name(), &strings(value)));
    }
    if let Some(references) = json["references"].as_array() {
        let paths = references.iter().filter_map(|it| it["path"].as_str());
        facts.setting(Key::References.name(), &paths.collect::<Vec<_>>());
    }
    if let Some(paths) = options.get("paths") {
        facts.setting(Key::Paths.name(), &[]);
        for (pattern, targets) in members(paths) {
            facts.setting(Key::Paths.name(), &[vec![pattern], strings(targets)].concat());
        }
    }
    Ok(facts.finish())
}

pub fn package(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let (json, mut facts) = (parse_json(text)?, FactsBuilder::new(language.id, text));
    if let Some(name) = json["name"].as_str() {
        facts.setting(package_key(name), &[]);
    }
    let fields = ["name", "version", "type", "source", "types", "typings", "module", "main", "tsconfig"];
    let fields = fields.into_iter().filter_map(|field| Some([field, json[field].as_str()?]));
    facts.setting(Key::Field.name(), &fields.flatten().collect::<Vec<_>>());

    let exports = &json["exports"];
    if members(exports).any(|(key, _)| key.starts_with('.')) {
        members(exports).for_each(|(pattern, targets)| mapping(&mut facts, Key::Exports, pattern, targets));
    } else if !exports.is_null() {
        mapping(&mut facts, Key::Exports, ".", exports);
    }
    members(&json["imports"])
        .for_each(|(pattern, targets)| mapping(&mut facts, Key::Imports, pattern, targets));

    // A peer is whichever copy the others have installed, so it comes last.
    let needed = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
    facts.setting(Key::Dependencies.name(), &pairs(&needed.map(|it| &json[it])));
    let overrides = [&json["pnpm"]["overrides"], &json["overrides"], &json["resolutions"]];
    facts.setting(Key::Overrides.name(), &pairs(&overrides));
    if let Some(workspaces) = json.get("workspaces") {
        facts.setting(Key::Members.name(), &strings(workspaces.get("packages").unwrap_or(workspaces)));
    }
    Ok(facts.finish())
}

pub fn lerna(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let (json, mut facts) = (parse_json(text)?, FactsBuilder::new(language.id, text));
    facts.setting(Key::Members.name(), &json.get("packages").map_or(vec!["packages/*"], strings));
    Ok(facts.finish())
}

/// Reads the little YAML that such a file has: keys at the margin, each with a value, a list or a mapping.
pub fn pnpm_workspace(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    fn unquoted(text: &str) -> &str {
        text.trim_matches([' ', '\t', '"', '\'', '[', ']'])
    }
    let (mut members, mut overrides, mut links) = (Vec::new(), Vec::new(), Vec::new());
    let mut section = "";
    for mut line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        line = line.split(" #").next().unwrap_or_default();
        if let Some((key, value)) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-'])) {
            (section, line) = (unquoted(key), value);
        }
        match (section, line.trim().strip_prefix("- ")) {
            ("packages", Some(item)) => members.push(unquoted(item)),
            ("packages", None) => members.extend(line.split(',').map(unquoted).filter(|it| !it.is_empty())),
            ("overrides", _) => overrides
                .extend(line.split_once(": ").into_iter().flat_map(|(name, it)| [name, it].map(unquoted))),
            ("linkWorkspacePackages", _) => links.push(unquoted(line)),
            _ => {}
        }
    }
    let mut facts = FactsBuilder::new(language.id, text);
    facts.setting(Key::Members.name(), &members);
    facts.setting(Key::Overrides.name(), &overrides);
    facts.setting(Key::LinksMembers.name(), &links);
    Ok(facts.finish())
}

fn mapping(facts: &mut FactsBuilder, key: Key, pattern: &str, targets: &Value) {
    fn flatten(value: &Value, conditions: &str, values: &mut Vec<String>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| flatten(item, conditions, values)),
            Value::Object(arms) => {
                arms.iter().for_each(|(it, arm)| flatten(arm, &format!("{conditions} {it}"), values))
            }
            _ => values.extend([conditions, value.as_str().unwrap_or_default()].map(str::to_owned)),
        }
    }
    let mut values = vec![pattern.to_owned()];
    flatten(targets, "", &mut values);
    facts.setting(key.name(), &values.iter().map(String::as_str).collect::<Vec<_>>());
}

fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn pairs<'v>(tables: &[&'v Value]) -> Vec<&'v str> {
    let all = tables.iter().flat_map(|table| members(table));
    all.filter_map(|(name, value)| Some([name, value.as_str()?])).flatten().collect()
}

/// A string, or those of an array. `true` is one too.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Bool(true) => vec!["true"],
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::from_iter(value.as_str()),
    }
}
