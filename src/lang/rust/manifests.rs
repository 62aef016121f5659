//! What `Cargo.toml` and `.cargo/config.toml` say, as settings. Knows nothing of other files.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Value;

use crate::facts::{Facts, FactsBuilder, Name};
use crate::index::language::{Refusal, Source};
use crate::index::{DeclRef, File};
use crate::paths::file_name;
use crate::resolve::Resolver;

pub const MANIFEST: &str = "Cargo.toml";
pub const CONFIGURATION: &str = "config.toml";

/// The settings of a manifest, each with the values that it holds. An absent value is empty.
#[derive(Clone, Copy)]
pub enum Key<'n> {
    /// Name, version, and the path of a workspace that is not above it.
    Package,
    /// The folders that it excludes.
    Workspace,
    /// The root of the package's library, then the names that start a path to it.
    Library,
    /// The package's name, where code calls its library by this one.
    LibraryNamed(&'n str),
    /// The root of the program of this name, and the name as a path spells it.
    ProgramNamed(&'n str),
    BuildScript,
    /// A root with this file name that the manifest lists, then the features that it requires.
    Target(&'n str),
    /// The folders in which Cargo does not look for targets by itself.
    Unsearched,
    /// Set where `use` paths start at the crate's root.
    Edition2015,
    /// A [`Dependency`].
    Dependency(&'n str),
    /// A [`Dependency`] that a workspace offers to its members.
    Shared(&'n str),
    /// The source in which this package is replaced, and the path of what replaces it.
    Patch(&'n str),
    /// Another name under which a manifest depends on this package.
    Alias(&'n str),
    /// A feature that turns this one on. An optional dependency is the feature `dep:name`.
    EnabledBy(&'n str),
    /// Asks a dependency for a feature: on which platforms, then the asker's features that it takes.
    Request(&'n str, &'n str),
    /// A `--cfg` of this name, among the flags for the compiler.
    Flag(&'n str),
}

impl Key<'_> {
    fn name(self) -> Name {
        let (sort, package, word) = match self {
            Key::Package => ("package", "", ""),
            Key::Workspace => ("workspace", "", ""),
            Key::Library => ("library", "", ""),
            Key::LibraryNamed(name) => ("library named", name, ""),
            Key::ProgramNamed(name) => ("program named", name, ""),
            Key::BuildScript => ("build script", "", ""),
            Key::Target(name) => ("target", "", name),
            Key::Unsearched => ("unsearched", "", ""),
            Key::Edition2015 => ("edition 2015", "", ""),
            Key::Dependency(name) => ("dependency", name, ""),
            Key::Shared(name) => ("shared", name, ""),
            Key::Patch(name) => ("patch", name, ""),
            Key::Alias(name) => ("alias", name, ""),
            Key::EnabledBy(feature) => ("enabled by", "", feature),
            Key::Request(name, feature) => ("request", name, feature),
            Key::Flag(flag) => ("flag", "", flag),
        };
        Name::new(&format!("cargo {sort} {} {word}", package.replace('-', "_")))
    }

    /// Its values in every manifest.
    pub fn everywhere<'s>(self, resolver: &Resolver<'s>) -> Vec<(&'s File, Vec<&'static str>)> {
        resolver.settings(self.name())
    }

    /// Its values, for each time that one manifest sets it.
    pub fn all_in(self, resolver: &Resolver, manifest: &File) -> impl Iterator<Item = Vec<&'static str>> {
        let values = |setting: DeclRef| {
            let params = resolver.decl(setting).params.iter();
            params.filter_map(|value| Some(manifest.outline().terms.last_name(value.ty)?.as_str())).collect()
        };
        resolver.declared_under(manifest.id, None, self.name()).into_iter().map(values)
    }

    pub fn first_in<const N: usize>(self, resolver: &Resolver, manifest: &File) -> Option<[&'static str; N]> {
        self.all_in(resolver, manifest).next()?.first_chunk().copied()
    }

    pub fn is_in(self, resolver: &Resolver, manifest: &File) -> bool {
        self.first_in::<0>(resolver, manifest).is_some()
    }
}

/// One entry of a table of dependencies.
#[derive(Clone, Copy)]
pub struct Dependency<'t> {
    pub package: &'t str,
    pub path: &'t str,
    /// A registry, a repository, or [`WORKSPACE`].
    pub source: &'t str,
    pub version: &'t str,
}

/// The source of a dependency that says `workspace = true`.
pub const WORKSPACE: &str = "(workspace)";

impl<'t> Dependency<'t> {
    pub fn of(resolver: &Resolver, manifest: &File, key: Key) -> Option<Dependency<'static>> {
        let [package, path, source, version] = key.first_in(resolver, manifest)?;
        Some(Dependency { package, path, source, version })
    }

    fn read(name: &'t str, entry: &'t Value) -> Dependency<'t> {
        let source = text(entry, "git").or(text(entry, "registry")).map_or("crates-io", source_name);
        Dependency {
            package: text(entry, "package").unwrap_or(name),
            path: text(entry, "path").map_or("", |path| if path.is_empty() { "." } else { path }),
            source: if is_set(entry, "workspace") { WORKSPACE } else { source },
            version: entry.as_str().or(text(entry, "version")).unwrap_or_default(),
        }
    }
}

type Dependencies = BTreeMap<String, Value>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    #[serde(alias = "project")]
    package: Option<Value>,
    lib: Target,
    bin: Vec<Target>,
    test: Vec<Target>,
    bench: Vec<Target>,
    example: Vec<Target>,
    features: BTreeMap<String, Value>,
    workspace: Option<Workspace>,
    target: BTreeMap<String, Tables>,
    patch: BTreeMap<String, Dependencies>,
    #[serde(flatten)]
    tables: Tables,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Target {
    name: Option<String>,
    path: Option<String>,
    required_features: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    exclude: Vec<String>,
    dependencies: Dependencies,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Tables {
    dependencies: Dependencies,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: Dependencies,
    #[serde(alias = "build_dependencies")]
    build_dependencies: Dependencies,
}

pub fn extract(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let manifest: Manifest = toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Refusal::Malformed(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
    })?;
    let mut settings = Settings(FactsBuilder::new(language.id, text));
    if let Some(package) = &manifest.package {
        settings.package(package, &manifest);
    }
    settings.dependencies(&manifest);
    settings.features(&manifest);
    Ok(settings.0.finish())
}

/// Other tools have files of this name too, so one that is not Cargo's is no fault.
pub fn extract_flags(&Source { language, text, .. }: &Source) -> Result<Facts, Refusal> {
    let mut settings = Settings(FactsBuilder::new(language.id, text));
    let file: toml::Table = toml::from_str(text).unwrap_or_default();
    let targets = file.get("target").and_then(Value::as_table).into_iter().flat_map(toml::Table::values);
    for flags in targets.chain(file.get("build")).filter_map(|table| table.get("rustflags")) {
        let line = flags.as_str().into_iter().chain(texts(flags)).collect::<Vec<_>>().join(" ");
        for flag in
            line.split("--cfg").skip(1).filter_map(|it| it.split([' ', '=']).find(|it| !it.is_empty()))
        {
            settings.set(Key::Flag(flag), &[]);
        }
    }
    Ok(settings.0.finish())
}

struct Settings(FactsBuilder);

impl Settings {
    fn set(&mut self, key: Key, values: &[&str]) {
        self.0.setting(key.name(), values);
    }

    fn package(&mut self, package: &Value, manifest: &Manifest) {
        let [name, version, workspace] =
            ["name", "version", "workspace"].map(|key| text(package, key).unwrap_or_default());
        let library = manifest.lib.name.as_deref().unwrap_or(name);
        self.set(Key::Package, &[name, version, workspace]);
        self.set(
            Key::Library,
            &[manifest.lib.path.as_deref().unwrap_or("src/lib.rs"), &library.replace('-', "_"), "crate"],
        );
        self.set(Key::LibraryNamed(library), &[name]);
        self.set(Key::ProgramNamed(name), &["src/main.rs", &name.replace('-', "_")]);
        if package.get("edition").is_none_or(|edition| edition.as_str() == Some("2015")) {
            self.set(Key::Edition2015, &[]);
        }
        let is_off = |key| package.get(key).and_then(Value::as_bool) == Some(false);
        if !is_off("build") {
            self.set(Key::BuildScript, &[text(package, "build").unwrap_or("build.rs")]);
        }
        for path in manifest.lib.path.as_deref().into_iter().chain(text(package, "build")) {
            self.set(Key::Target(file_name(path)), &[path]);
        }
        for (folder, switch, targets) in [
            ("src/bin", "autobins", &manifest.bin),
            ("tests", "autotests", &manifest.test),
            ("benches", "autobenches", &manifest.bench),
            ("examples", "autoexamples", &manifest.example),
        ] {
            if is_off(switch) {
                self.set(Key::Unsearched, &[folder]);
            }
            targets.iter().for_each(|target| self.target(target, folder, name));
        }
    }

    fn target(&mut self, target: &Target, folder: &str, package: &str) {
        let (name, is_program) = (target.name.as_deref().unwrap_or(package), folder == "src/bin");
        let paths = match &target.path {
            Some(path) => vec![path.clone()],
            None if is_program && name == package => {
                vec!["src/main.rs".to_owned(), format!("{folder}/{name}.rs")]
            }
            None => vec![format!("{folder}/{name}.rs"), format!("{folder}/{name}/main.rs")],
        };
        for path in &paths {
            let values = std::iter::once(path).chain(&target.required_features);
            self.set(Key::Target(file_name(path)), &values.map(String::as_str).collect::<Vec<_>>());
            if is_program {
                self.set(Key::ProgramNamed(name), &[path, &name.replace('-', "_")]);
            }
        }
    }

    fn dependencies(&mut self, manifest: &Manifest) {
        for (platform, name, entry) in manifest.dependencies() {
            self.dependency(Key::Dependency(name), platform, name, entry);
        }
        if let Some(workspace) = &manifest.workspace {
            self.set(Key::Workspace, &workspace.exclude.iter().map(String::as_str).collect::<Vec<_>>());
            for (name, entry) in &workspace.dependencies {
                self.dependency(Key::Shared(name), "", name, entry);
            }
        }
        for (source, patches) in &manifest.patch {
            for patch in patches.iter().map(|(name, entry)| Dependency::read(name, entry)) {
                self.set(Key::Patch(patch.package), &[source_name(source), patch.path]);
            }
        }
    }

    fn dependency(&mut self, key: Key, platform: &str, name: &str, entry: &Value) {
        let Dependency { package, path, source, version } = Dependency::read(name, entry);
        self.set(key, &[package, path, source, version]);
        if package != name {
            self.set(Key::Alias(package), &[name]);
        }
        let activated = format!("dep:{name}");
        let demands = [platform, &activated];
        for feature in entry.get("features").into_iter().flat_map(texts) {
            self.set(Key::Request(name, feature), &demands[..=usize::from(is_set(entry, "optional"))]);
        }
    }

    fn features(&mut self, manifest: &Manifest) {
        let optional = manifest.dependencies().filter(|(.., entry)| is_set(entry, "optional"));
        let optional: Vec<&str> = optional.map(|(_, name, _)| name).collect();
        for &name in optional.iter().filter(|&&name| !manifest.features.contains_key(name)) {
            self.set(Key::EnabledBy(&format!("dep:{name}")), &[name]);
        }
        for (feature, list) in &manifest.features {
            for enabled in texts(list) {
                let Some((written, theirs)) = enabled.split_once('/') else {
                    self.set(Key::EnabledBy(enabled), &[feature]);
                    continue;
                };
                let name = written.trim_end_matches('?');
                let (activated, is_optional) = (format!("dep:{name}"), optional.contains(&name));
                let demands = ["", feature, &activated];
                self.set(Key::Request(name, theirs), &demands[..2 + usize::from(is_optional)]);
                if is_optional && name == written {
                    self.set(Key::EnabledBy(name), &[feature]);
                    self.set(Key::EnabledBy(&activated), &[feature]);
                }
            }
        }
    }
}

impl Manifest {
    /// Each with the platform that it is for. Cargo gives a name one source in all its tables.
    fn dependencies(&self) -> impl Iterator<Item = (&str, &str, &Value)> {
        let specific = self.target.iter().map(|(platform, tables)| (platform.as_str(), tables));
        std::iter::once(("", &self.tables)).chain(specific).flat_map(|(platform, tables)| {
            let all = [&tables.dependencies, &tables.dev_dependencies, &tables.build_dependencies];
            all.into_iter().flatten().map(move |(name, entry)| (platform, name.as_str(), entry))
        })
    }
}

fn text<'v>(table: &'v Value, key: &str) -> Option<&'v str> {
    table.get(key)?.as_str()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn is_set(table: &Value, key: &str) -> bool {
    table.get(key).and_then(Value::as_bool) == Some(true)
}

/// Cargo takes a repository's address with or without its ending.
fn source_name(written: &str) -> &str {
    written.trim_end_matches('/').trim_end_matches(".git")
}
